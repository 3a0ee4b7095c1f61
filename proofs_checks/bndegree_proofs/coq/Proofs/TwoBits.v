(* Networks on two binary variables, for instances and counterexamples. *)
From BnDegree.Library Require Export Evaluation.
From BnDegree.Model Require Export Recurrence.

Definition two_bits : list nat := [2; 2]%nat.

(* The graph X_0 → X_1. *)
Definition one_arc : list (list nat) := [[]; [0%nat]].

Definition bernoulli_row (one : R) (b : nat) : R := match b with O => 1 - one | _ => one end.

(* The arguments are P(X_0 = 1), P(X_1 = 1 | X_0 = 0) and P(X_1 = 1 | X_0 = 1). *)
Definition arc_cpts (root given_zero given_one : R) : cpt_family :=
  fun v a =>
    bernoulli_row match v, a with O, _ => root | _, [O] => given_zero | _, _ => given_one end.

Lemma bernoulli_row_is_distribution one :
  0 <= one <= 1 -> is_distribution (seq 0 2) (bernoulli_row one).
Proof. split; [intros [|b] _|]; simpl; lra. Qed.

Lemma two_bits_order graph :
  parents graph 0 = [] -> incl (parents graph 1) [0%nat] -> is_topological_order 2 graph [1; 0]%nat.
Proof.
  intros Hroot Hchild. split; simpl; [|lia]. rewrite Hroot. repeat split; (easy || lia).
Qed.

Lemma one_arc_order : is_topological_order 2 one_arc [1; 0]%nat.
Proof. now apply two_bits_order. Qed.

Lemma one_arc_is_dag : is_dag 2 one_arc.
Proof. split; eauto using one_arc_order. Qed.

Lemma one_arc_is_bounded : is_bounded_dag two_bits one_arc 2 4.
Proof.
  split; [apply one_arc_is_dag|]. do 2 (split; [simpl; lia|]). intros [|[|v]]; cbn; lia.
Qed.

Lemma arc_cpts_are_cpts graph root given_zero given_one :
  0 <= root <= 1 -> 0 <= given_zero <= 1 -> 0 <= given_one <= 1 ->
  are_cpts two_bits graph (arc_cpts root given_zero given_one).
Proof.
  intros ? ? ? [|[|v]] a Hv _; [| | simpl in Hv; lia]; apply bernoulli_row_is_distribution; [easy|].
  now destruct a as [|[|?] [|? ?]].
Qed.

Lemma arc_network_pair p root given_zero given_one :
  are_cpts two_bits one_arc p -> 0 < root < 1 -> 0 < given_zero < 1 -> 0 < given_one < 1 ->
  is_network_pair two_bits one_arc p (arc_cpts root given_zero given_one).
Proof.
  intros. split; [apply one_arc_is_dag|]. split; [easy|]. split; [apply arc_cpts_are_cpts; lra|].
  intros [|v] [|[|?] [|? ?]] [|b] _ _ _; simpl; lra.
Qed.

(* Splits a goal about a row a of the variable v into the three rows of X_0 → X_1. *)
Ltac destruct_row v Hv Ha :=
  destruct v as [|[|v]];
    [destruct Ha as [<- | []] | destruct Ha as [<- | [<- | []]] | simpl in Hv; lia].
