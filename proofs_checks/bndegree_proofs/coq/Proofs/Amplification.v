(** Proofs of the majority bound and of the number of DAGs. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Sampling Elementary Enclosures Majority.
From BnDegree.Statements Require Import Amplification.
From BnDegree.Proofs Require Import Dags.

Lemma amplification_general failure runs_per_log :
  0 < failure <= 1 / 2 -> 4 * failure * (1 - failure) <= exp (- 2 / runs_per_log) ->
  amplification_statement failure runs_per_log.
Proof.
  intros Hfailure Hrate A outcomes p is_wrong runs _ Hp Hmass.
  split; [apply probability_majority_le; [easy|lra]|now apply majority_failure_le_exp].
Qed.

Theorem amplification_holds : amplification_statement failure amplification_runs_per_log.
Proof.
  apply amplification_general; autounfold with constants; [lra|].
  match goal with |- _ <= exp ?exponent => enclose_exp exponent end. lra.
Qed.

Lemma dag_count_general factor : 1 <= factor -> dag_count_statement factor.
Proof.
  intros Hfactor n d Hn%le_INR. simpl in Hn.
  pose proof (le_INR _ _ (all_dags_length n d)) as Hcount. rewrite pow_INR in Hcount.
  split; [apply all_dags_sound|]. split; [apply all_dags_complete|]. split.
  - apply (Rle_trans _ _ _ Hcount). rewrite <- Rpower_pow by lra. apply Rle_Rpower; [easy|].
    rewrite Rmult_assoc, <- mult_INR. pose proof (pos_INR (d * n)). nra.
  - assert (0 < INR n ^ (d * n)) by (apply pow_lt; lra).
    rewrite sum_div, sum_const. apply div_le_iff; lra.
Qed.

Theorem dag_count_holds : dag_count_statement dag_count_factor.
Proof. apply dag_count_general. autounfold with constants. lra. Qed.

(** There are 3 DAGs on two variables, and 3/4 > 1/3. *)
Theorem dag_count_printed_is_false : ~ dag_count_printed_statement.
Proof.
  intro Hprinted. specialize (Hprinted 2%nat 1%nat ltac:(lia)). rewrite sum_const in Hprinted.
  change (length (all_dags 2 1)) with 3%nat in Hprinted. simpl in Hprinted. lra.
Qed.

Example amplification_instance :
  exists (p : bool -> R) (runs : nat),
    Nat.Odd runs /\ is_distribution [true; false] p /\
    0 < mass [true; false] p (fun b => b) <= failure.
Proof.
  exists (fun b : bool => if b then failure else 1 - failure), 3%nat. split; [now exists 1%nat|].
  unfold mass. autounfold with constants. repeat split; [intros [] _|..]; simpl; lra.
Qed.
