(* Instances that meet the hypotheses of the testers' theorems, on both sides of each test. *)
From BnDegree.Library Require Import Evaluation NetworkMarginals.
From BnDegree.Statements Require Import Testers.
From BnDegree.Proofs Require Import ColliderExample Dags LibraryPlan LibraryTester Testers.
From BnDegree Require Import Constants.

Definition fair_cpts : cpt_family := fun _ _ _ => 1 / 2.

Definition equal_bits (x : list nat) : R :=
  match x with
  | [0; 0]%nat | [1; 1]%nat => 1 / 2
  | _ => 0
  end.

Local Notation arities := (binary_arities 2).
Local Notation empty_graph := ([[]; []] : list (list nat)).
Local Notation fair_bits := (joint arities empty_graph fair_cpts).

Lemma empty_graph_is_dag : is_dag 2 empty_graph /\ has_in_degree empty_graph 0.
Proof. apply maximal_dags_sound. now left. Qed.

Lemma fair_bits_markov : is_markov arities empty_graph fair_bits.
Proof.
  apply joint_is_markov. intros [|[|v]] a Hv _; [| | simpl in Hv; lia];
    (split; [intros|]; unfold_to_reals; lra).
Qed.

Lemma fair_bits_distribution : is_distribution (cells arities) fair_bits.
Proof.
  exact (markov_is_distribution _ _ _ (proj1 empty_graph_is_dag : is_dag (length arities) _)
    fair_bits_markov).
Qed.

Lemma equal_bits_distribution : is_distribution (cells arities) equal_bits.
Proof.
  split; [|unfold_to_reals; lra]. intros x Hx. simpl in Hx.
  repeat destruct Hx as [<- | Hx]; simpl; (lra || easy).
Qed.

Lemma equal_bits_far kind q :
  is_markov arities empty_graph q -> 1 / 4 <= distance kind arities equal_bits q.
Proof.
  intro Hmarkov. pose proof equal_bits_distribution as Hp.
  assert (Hq : is_distribution (cells arities) q).
  { apply (markov_is_distribution _ empty_graph); [apply empty_graph_is_dag | easy]. }
  enough (Hsquared : 1 / 4 <= hellinger_squared (cells arities) equal_bits q).
  { destruct kind; [apply le_sqrt_of_square_le; lra|].
    apply (Rle_trans _ _ _ Hsquared).
    exact (hellinger_squared_le_total_variation _ _ _ (proj1 Hp) (proj1 Hq)). }
  rewrite hellinger_squared_affinity by easy. destruct Hmarkov as (cpts & Hcpts & Hjoint).
  destruct (binary_row (cpts 0%nat [])) as (Hu0 & Hu1 & Hu); [apply (Hcpts 0%nat); simpl; auto|].
  destruct (binary_row (cpts 1%nat [])) as (Hv0 & Hv1 & Hv); [apply (Hcpts 1%nat); simpl; auto|].
  assert (Hterm : forall a b, 0 <= a -> 0 <= b ->
    sqrt (1 / 2) * sqrt (a * (b * 1)) <= 3 / 4 * ((a + b) / 2)).
  { intros a b Ha Hb. pose proof (pow2_ge_0 (a - b)).
    apply Rmult_le_compat; try apply sqrt_pos; apply sqrt_le_of_le_square; lra. }
  unfold affinity. erewrite sum_ext by (intros x Hx; rewrite (Hjoint x Hx); reflexivity).
  unfold_to_reals. rewrite sqrt_0. pose proof (Hterm _ _ Hu0 Hv0). pose proof (Hterm _ _ Hu1 Hv1).
  lra.
Qed.

(* A DAG, a distribution that is Markov to it, and one that is far from it in both distances. *)
Example algorithm_3_instance :
  exists arities graph s W epsilon near far,
    is_bounded_dag arities graph s W /\ (2 <= length (cells arities))%nat /\ 0 < epsilon <= 1 /\
    is_distribution (cells arities) near /\ is_markov arities graph near /\
    is_distribution (cells arities) far /\
    forall kind q, is_markov arities graph q -> epsilon <= distance kind arities far q.
Proof.
  exists arities, empty_graph, 2%nat, 2%nat, (1 / 4), fair_bits, equal_bits.
  split; [apply (binary_dag_bounded 2 0); [lia | |]; apply empty_graph_is_dag|].
  split; [simpl; lia|]. split; [lra|].
  auto using fair_bits_distribution, fair_bits_markov, equal_bits_distribution, equal_bits_far.
Qed.

(* A hypothesis Q, a distribution that meets Theorem 4.1 for it, and one that is far from it. *)
Example identity_tester_instance :
  exists (space : list (list nat)) q near far epsilon m,
    NoDup space /\ is_distribution space q /\ is_distribution space near /\
    is_distribution space far /\ epsilon <= hellinger space far q /\ 0 < epsilon /\
    test_factor * sqrt (INR (length space)) / epsilon ^ 2 <= INR m /\
    1 - 4 * mass_factor * epsilon ^ 2 <= mass space near (fun x => Rltb 0 (q x)) /\
    chi2 (filter (fun x => Rltb 0 (q x)) space) near q <= chi2_factor * mass_factor * epsilon ^ 2.
Proof.
  exists (cells arities), fair_bits, fair_bits, equal_bits, (1 / 4). eexists.
  split; [apply NoDup_cells|]. do 2 (split; [apply fair_bits_distribution|]).
  split; [apply equal_bits_distribution|].
  split; [apply (equal_bits_far Hellinger), fair_bits_markov|].
  split; [lra|]. split; [apply le_ceiling|]. rewrite chi2_self.
  rewrite (mass_ext _ _ _ (fun _ => true)), (mass_true _ _ fair_bits_distribution).
  - autounfold with constants. lra.
  - intros x _. apply Rltb_true, product_pos. intros. unfold fair_cpts. lra.
Qed.

(* A Bayesian network of in-degree d, and a distribution that is far from all of them. *)
Example theorem_5_1_instance :
  exists n d epsilon near far,
    (1 <= n)%nat /\ 0 < epsilon <= 1 /\
    is_distribution (cells (binary_arities n)) near /\ is_bayes_net (binary_arities n) d near /\
    is_distribution (cells (binary_arities n)) far /\
    forall kind q, is_bayes_net (binary_arities n) d q ->
      epsilon <= distance kind (binary_arities n) far q.
Proof.
  exists 2%nat, 0%nat, (1 / 4), fair_bits, equal_bits. split; [lia|]. split; [lra|].
  split; [apply fair_bits_distribution|]. split.
  - apply bayes_net_iff_maximal_dag. exists empty_graph. split; [now left | apply fair_bits_markov].
  - split; [apply equal_bits_distribution|].
    intros kind q (graph & [<- | []] & Hq)%bayes_net_iff_maximal_dag. now apply equal_bits_far.
Qed.

Example theorem_1_1_instance : exists n d, (30 <= n)%nat /\ 4 ^ d * INR n ^ 6 <= 2 ^ n.
Proof.
  exists 40%nat, 4%nat. split; [lia|]. replace (INR 40) with 40 by (simpl; lra). lra.
Qed.

(* In each distance, a plan that meets the side conditions for all DAGs with an error of 1/3. *)
Example all_dags_tester_instance :
  forall kind, exists arities d s W epsilon false_acceptance plan,
    let graphs := maximal_dags (length arities) d in
    plan_distance plan = kind /\
    (forall graph, In graph graphs -> is_bounded_dag arities graph s W) /\
    INR (length graphs) * false_acceptance <= failure <= 1 /\
    is_sufficient_library_plan arities s W epsilon plan false_acceptance failure.
Proof.
  intro kind. destruct (tester_accuracy_range kind (1 / 4) ltac:(lra)) as [He _].
  assert (HD : 2 <= INR (length (cells arities))) by (rewrite binary_cell_count; lra).
  destruct (one_graph_size (INR (length (cells arities))) _ ltac:(lra) (le_ceiling_mult _ _ He))
    as (L & Hsize & Herror).
  exists arities, 0%nat, 2%nat, 2%nat, (1 / 4), (exp (- L)),
    (plan_test library_constants kind arities 2 2 (1 / 4)).
  split; [easy|]. split; [|split].
  - intros graph [Hdag Hdegree]%maximal_dags_sound. apply (binary_dag_bounded 2 0); auto.
  - change (INR (length (maximal_dags _ _))) with 1. autounfold with constants in Herror |- *. lra.
  - apply library_plan_sufficient; auto; simpl; lra.
Qed.
