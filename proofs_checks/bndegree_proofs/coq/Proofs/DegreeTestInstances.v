(* Values that meet the hypotheses of the claims about the degree test. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Sampling Divergences Enclosures NetworkMarginals PValues.
From BnDegree.Library Require Import Grouping Coarsening ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Likelihood Collisions Witness Decision.
From BnDegree.Proofs Require Import TailBounds Predictive SplitLikelihood LastVariable.

Definition coin (b : nat) : R := if Nat.eqb b 0 then 1 / 4 else 3 / 4.

Lemma coin_is_distribution : is_distribution [0; 1]%nat coin.
Proof. split; [intros [|b] _|]; unfold coin; simpl; lra. Qed.

Lemma two_states_unique : NoDup [0; 1]%nat.
Proof. apply (seq_NoDup 2 0). Qed.

#[local] Hint Resolve coin_is_distribution two_states_unique NoDup_cells incl_refl : core.

(* The chain 2 -> 1 -> 0, whose labels are not in topological order. *)
Definition chain_arities := [2; 2; 2]%nat.
Definition chain_graph := [[1]; [2]; []]%nat.
Definition chain_cpts : cpt_family := fun _ a b => if Nat.eqb (value a 0) 0 then coin b else 1 / 2.
Definition chain := joint chain_arities chain_graph chain_cpts.

Lemma chain_is_dag : is_dag 3 chain_graph.
Proof.
  split; [easy|]. exists [0; 1; 2]%nat. split; [|simpl; lia].
  cbv - [In]. simpl. intuition (easy || lia).
Qed.

Lemma chain_is_markov : is_markov chain_arities chain_graph chain.
Proof.
  apply joint_is_markov. intros v a Hv _. replace (states chain_arities v) with [0; 1]%nat
    by (destruct v as [|[|[|v]]]; (reflexivity || simpl in Hv; lia)).
  unfold chain_cpts. destruct (Nat.eqb _ _); [easy|]. split; [intros|simpl]; lra.
Qed.

Lemma chain_is_bayes_net : is_bayes_net chain_arities 1 chain.
Proof.
  exists chain_graph. split; [apply chain_is_dag|]. split; [|apply chain_is_markov].
  intros [|[|[|[|v]]]]; simpl; lia.
Qed.

Lemma chain_is_in_class : is_in_class chain_arities (eq chain_graph) chain.
Proof. exists chain_graph. auto using chain_is_dag, chain_is_markov. Qed.

Lemma given_graph_bound n graph rows weight :
  is_likelihood_bound n (eq graph) rows weight (graph_log_likelihood n graph rows weight).
Proof. intros other _ <-. lra. Qed.

Lemma chain_has_witness : is_witness 3 1 (seq 0 3).
Proof. split; [apply seq_NoDup | split; [easy | simpl; lia]]. Qed.

Example agrawal_moment_instance :
  exists (space : list nat) p t, NoDup space /\ is_distribution space p /\ 0 < t < 1.
Proof. exists [0; 1]%nat, coin, (1 / 2). do 2 (split; [easy|]). lra. Qed.

Example multinomial_kl_instance :
  exists (states : nat -> list nat) p (groups labels : list nat) j x,
    NoDup groups /\ incl labels groups /\ labels <> [] /\
    (forall c, In c groups -> NoDup (states c) /\ is_distribution (states c) (p c)) /\
    multinomial_kl_freedom * sum groups (fun c => INR (length (states c) - 1)) <= j /\ 0 < j < x.
Proof.
  exists (fun _ => [0; 1]%nat), (fun _ => coin), [0; 1]%nat, [0; 1]%nat, 2, 3.
  do 4 (split; [easy|]). autounfold with constants. simpl. lra.
Qed.

(* The bound 1/2 is admissible at a mean of 0, for two draws and delta = 1/4. *)
Example bounded_mean_instance :
  exists (space : list nat) p value n delta bound,
    is_distribution space p /\ (forall x, In x space -> 0 <= value x <= 1) /\
    (0 < n)%nat /\ 0 < delta < 1 /\ bound [0; 0]%nat < sum space (fun x => p x * value x) /\
    forall sample, is_mean_upper_bound n delta (sum sample value / INR n) (bound sample).
Proof.
  exists [0; 1]%nat, coin, INR, 2%nat, (1 / 4), (fun s => if Rleb (sum s INR) 0 then 1 / 2 else 1).
  split; [easy|]. split; [intros x [<-|[<-|[]]]; simpl; lra|]. split; [lia|]. split; [lra|]. split.
  - unfold coin. simpl. destruct (Rleb_spec (0 + (0 + 0)) 0); lra.
  - intro s. destruct (Rleb_spec (sum s INR) 0); [right | left; lra]. exists 0.
    split; [simpl; lra|]. unfold binary_divergence.
    replace (1 / (1 / 4)) with (2 * 2) by lra. replace ((1 - 0) / (1 - 1 / 2)) with 2 by lra.
    rewrite ln_mult by lra. simpl. lra.
Qed.

Example witness_permutation_instance :
  exists (space : list nat) p (statistic : nat -> R) is_match,
    is_distribution space p /\ is_match 1%nat 0%nat = false /\
    forall x y, statistic x <= statistic y -> is_match x y = true.
Proof.
  exists [0; 1]%nat, coin, INR, Nat.leb. do 2 (split; [easy|]).
  intros x y H%INR_le. now apply Nat.leb_le.
Qed.

Example split_likelihood_instance :
  exists arities graphs p inside predictive bound,
    is_in_class arities graphs p /\ NoDup inside /\ incl inside (cells arities) /\
    is_predictive (coarse_outcomes inside) predictive /\
    forall sample,
      is_likelihood_bound (length arities) graphs
        (filter (is_inside cell_dec inside) sample) (fun _ => 1) (bound sample).
Proof.
  exists chain_arities, (eq chain_graph), chain, (cells [2; 2; 1]%nat),
    (with_outside (mixture_predictive 1 [2; 2; 1]%nat chain_graph [4] [])).
  eexists (fun sample => _). split; [apply chain_is_in_class|]. split; [easy|].
  split; [intro x; simpl; tauto|]. split; [|intro; apply given_graph_bound].
  apply with_outside_is_predictive, mixture_is_predictive; try easy.
  - apply chain_is_dag.
  - intros [|[|[|v]]]; cbn; lia.
  - lra.
  - intros k [<-|[]]. lra.
Qed.

Example cluster_bound_instance :
  exists n graph (cluster : list nat) k,
    is_dag n graph /\ NoDup cluster /\ incl cluster (seq 0 n) /\ (0 < k <= length cluster)%nat.
Proof.
  exists 3%nat, chain_graph, (seq 0 3), 1%nat. split; [apply chain_is_dag|].
  split; [apply seq_NoDup|]. split; [easy | simpl; lia].
Qed.

Example collision_moments_instance :
  exists (space : list nat) p, NoDup space /\ is_distribution space p /\ forall x, 0 < p x.
Proof. exists [0; 1]%nat, coin. do 2 (split; [easy|]). intros [|x]; unfold coin; simpl; lra. Qed.

Example collision_cantelli_instance :
  exists (space : list nat) p statistic,
    is_distribution space p /\
    expectation space p 1 (fun s => (statistic s - expectation space p 1 statistic) ^ 2) = 3 / 16.
Proof. exists [0; 1]%nat, coin, (fun s => sum s INR). split; [easy|]. unfold coin. simpl. lra. Qed.

(* Six rows on which two bits agree reject their independence, at alpha = 1/2. *)
Example collision_jensen_instance :
  exists arities graphs p inside sample mixture bound,
    is_in_class arities graphs p /\ NoDup inside /\ incl inside (cells arities) /\
    is_sample (cells arities) 6 sample /\
    (forall x, In x inside -> 0 < mixture x /\ (2 <= count_occ cell_dec sample x)%nat) /\
    is_likelihood_bound (length arities) graphs inside mixture bound /\
    cantelli_tail
      (exp (log_least_statistic inside (collision_weight cell_dec sample) mixture bound) - 1)
      (collision_variance (length inside) 6) <= 1 / 2.
Proof.
  pose (inside := [[0; 0]; [1; 1]]%nat). pose (graph := [[]; []] : list (list nat)).
  exists [2; 2]%nat, (eq graph), (joint [2; 2]%nat graph (fun _ _ => coin)), inside,
    (inside ++ inside ++ inside), (fun _ => 1), (4 * ln (1 / 2)).
  split; [|split; [|split; [|split; [|split; [|split]]]]].
  - exists graph. repeat split.
    + exists [0; 1]%nat. split; [|simpl; lia]. cbv - [In]. simpl. intuition (easy || lia).
    + apply joint_is_markov. intros [|[|v]] a Hv _; [easy | easy | simpl in Hv; lia].
  - repeat constructor; simpl; intuition easy.
  - intro x. simpl. tauto.
  - split; [easy|]. intro x. simpl. tauto.
  - intros x [<-|[<-|[]]]; (split; [lra | cbv; lia]).
  - intros other _ <-. cbv - [Rle Rplus Rmult Rdiv ln IZR].
    repeat match goal with |- context [ln ?x] => progress replace x with (1 / 2) by lra end. lra.
  - replace (log_least_statistic _ _ _ _) with (ln (2 / 5 * 2 * 2)).
    + rewrite exp_ln by lra. unfold cantelli_tail, collision_variance. simpl.
      rewrite !(proj2 (Rltb_true _ _)) by lra. apply div_le_iff; lra.
    + cbv - [Rplus Rminus Rmult Rdiv ln IZR]. rewrite (ln_quotient 1 2), ln_1, 2 ln_mult by lra.
      match goal with |- context [_ * ln (?x / ?y)] => replace (x / y) with (2 / 5) by field end.
      lra.
Qed.

Example last_variable_instance :
  exists arities d p witness, is_bayes_net arities d p /\ is_witness (length arities) d witness.
Proof.
  exists chain_arities, 1%nat, chain, (seq 0 3). auto using chain_is_bayes_net, chain_has_witness.
Qed.

Example witness_closed_form_instance :
  exists (space : list (list nat)) p child others given,
    is_distribution space p /\ is_conditionally_independent space p child others given /\
    forall x, In x space -> (Nat.min (child x) 1 < 2)%nat.
Proof.
  destruct (separated_variable_exists _ _ _ _ chain_is_bayes_net chain_has_witness)
    as (v & separator & _ & Hseparated).
  do 5 eexists. split; [apply (class_is_distribution _ _ _ chain_is_in_class)|].
  split; [apply Hseparated | lia].
Qed.

Example permutation_g_instance :
  exists columns urn row_sizes : list nat,
    NoDup columns /\ incl urn columns /\ (forall size, In size row_sizes -> (0 < size)%nat) /\
    list_sum row_sizes = length urn /\ length row_sizes = 2%nat.
Proof.
  exists [0; 1]%nat, [0; 1; 1]%nat, [1; 2]%nat. repeat split; [easy | intro x |]; simpl; lia.
Qed.

Example affinity_bound_instance :
  exists (space : list nat) p q weight s,
    0 < s <= cell_max_tilt /\ NoDup space /\ is_distribution space p /\ is_nonneg space q /\
    forall x, In x space -> 0 <= weight x <= 1 /\ (q x = 0 -> weight x = 0).
Proof.
  exists [0; 1]%nat, coin, INR, INR, cell_max_tilt. split; [autounfold with constants; lra|].
  do 2 (split; [easy|]). split; intros x [<-|[<-|[]]]; simpl; lra.
Qed.

Example well_filled_bound_instance :
  exists (space inside : list nat) p q x delta,
    NoDup space /\ NoDup inside /\ incl inside space /\ is_distribution space p /\
    is_nonneg space q /\ 0 < delta < 1 /\ log_tail_bound x (INR (length inside)) <= ln delta.
Proof.
  exists [0; 1]%nat, [0; 1]%nat, coin, INR, 4, (exp (- (1 / 2))). do 4 (split; [easy|]).
  split; [intros x _; apply pos_INR|]. split; [enclose_exp (- (1 / 2)); lra|].
  rewrite ln_exp, log_tail_bound_inside by (simpl; lra). simpl.
  replace (4 / (1 + 1)) with 2 by lra. pose proof ln_2_bounds. lra.
Qed.

(* The p-value is 1/4 if one draw is 0, which has probability 1/4 under the class. *)
Example misfit_lower_bound_instance :
  exists (space : list nat) p q (log_p : list nat -> R),
    is_distribution space p /\ is_distribution space q /\ is_dominated space p q /\
    log_p [0%nat] < 0 /\
    forall alpha, 0 < alpha < 1 ->
      probability space q 1 (fun sample => Rleb (log_p sample) (ln alpha)) <= alpha.
Proof.
  exists [0; 1]%nat, (fun _ => 1 / 2), coin,
    (fun s => if Nat.eqb (value s 0) 0 then ln (1 / 4) else 0).
  split; [split; [intros|simpl]; lra|]. split; [easy|].
  split; [intros [|x] _; unfold coin; simpl; lra|].
  assert (Hnegative : forall x, 0 < x < 1 -> ln x < 0)
    by (intros; rewrite <- ln_1; apply ln_increasing; lra).
  split; [apply Hnegative; lra|]. intros alpha Halpha. unfold probability, coin. simpl.
  rewrite (proj2 (Rleb_false 0 _)) by auto.
  destruct (Rleb_spec (ln (1 / 4)) (ln alpha)) as [H%le_ln_iff|]; simpl; try lra.
  rewrite exp_ln in H; lra.
Qed.

Example promise_bound_instance :
  exists arities graphs p q inside bound outside_mass,
    is_in_class arities graphs p /\ is_distribution (cells arities) q /\
    (forall x, In x (cells arities) -> (0 < q x <-> In x inside)) /\
    forall m delta sample,
      is_likelihood_bound (length arities) graphs
        (filter (is_inside cell_dec inside) sample) (fun _ => 1) (bound sample) /\
      is_mean_upper_bound m delta
        (count (fun x => negb (is_inside cell_dec inside x)) sample / INR m) (outside_mass sample).
Proof.
  exists chain_arities, (eq chain_graph), chain, (fun _ => 1 / 8), (cells chain_arities).
  eexists (fun sample => _), (fun _ => 1). split; [apply chain_is_in_class|].
  split; [split; [intros|simpl]; lra|]. split; [intros; split; intro; (easy || lra)|].
  intros. split; [apply given_graph_bound | left; lra].
Qed.

Lemma mass_is_outer_probability {A} (space : list A) p :
  is_distribution space p -> is_outer_probability (mass space p).
Proof.
  intro Hp. repeat split.
  - right. apply sum_zero. intros. simpl. ring.
  - intros. apply mass_le; auto.
  - intros a b. unfold mass. rewrite <- sum_plus. apply sum_le. intros x Hx%Hp.
    destruct (a x), (b x); simpl; lra.
Qed.

Example alpha_shares_instance :
  exists (Pr : (nat -> bool) -> R) p,
    is_outer_probability Pr /\ Pr (fun _ => true) = 1 /\ is_p_value Pr p /\ p 0%nat < 1.
Proof.
  exists (mass [0; 1]%nat coin), (fun b => if Nat.eqb b 0 then 1 / 4 else 1).
  split; [now apply mass_is_outer_probability|]. split; [now apply mass_true|].
  split; [|simpl; lra]. intros alpha Halpha. unfold mass, coin. simpl.
  destruct (Rleb_spec (1 / 4) alpha), (Rleb_spec 1 alpha); simpl; lra.
Qed.

Example scan_coverage_instance :
  exists (Pr : (nat -> bool) -> R) event alpha,
    is_outer_probability Pr /\ alpha < 1 /\ 0 < Pr event <= alpha / INR 2.
Proof.
  exists (mass [0; 1]%nat coin), (Nat.eqb 0), (1 / 2).
  split; [now apply mass_is_outer_probability|]. unfold mass, coin. simpl. lra.
Qed.

Example conditional_e_value_instance :
  exists (space : list (list nat)) p child others given,
    is_distribution space p /\ is_conditionally_independent space p child others given.
Proof.
  destruct witness_closed_form_instance as (space & p & child & others & given & Hp & H & _).
  now exists space, p, child, others, given.
Qed.
