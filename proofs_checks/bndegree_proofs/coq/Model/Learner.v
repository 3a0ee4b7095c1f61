(* Section 4 of the paper: the add-K estimator, Algorithms 1 and 2, and the mass shift. *)
From BnDegree.Library Require Export Ceiling Networks Sampling.

(** Equation 4.1. [add_k s K sample i] is (Nᵢ + K)/(N + s·K), where Nᵢ of the N draws in the sample
    are the state i, and there are s states. *)
Definition add_k (s : nat) (K : R) (sample : list nat) (i : nat) : R :=
  (count (fun state => Nat.eqb state i) sample + K) / (INR (length sample) + INR s * K).

(** A support mask: [mask v a b] says whether the table entry of variable v, parent states a and
    state b is kept. *)
Definition support_mask : Type := nat -> list nat -> nat -> bool.

(** [in_support vars graph mask x] says that the mask keeps the table entry of each variable of
    [vars] in the cell x. With all variables, these cells are the support; with the first k, they
    are the paper's S_k. *)
Definition in_support (vars : list nat) graph (mask : support_mask) (x : list nat) : bool :=
  forallb (fun v => mask v (project (parents graph v) x) (value x v)) vars.

(** Equations 4.2 to 4.4. [threshold_mask arities graph p τ] keeps the entries with P(a, b) ≥ τ.
    Its support is the paper's S; with 4τ it is S′. *)
Definition threshold_mask arities graph (p : list nat -> R) (tau : R) : support_mask :=
  fun v a b => Rleb tau (family_mass arities graph p v a b).

(** Algorithm 1. [frequent_mask graph τ sample] keeps the entries whose frequency in the sample is
    above 2τ. *)
Definition frequent_mask graph (tau : R) (sample : list (list nat)) : support_mask :=
  fun v a b => Rltb (2 * tau * INR (length sample)) (count (has_family graph v a b) sample).

(** Algorithm 2, lines 5 to 12. The tables of Q: (N(a, b) + K)/(N(a) + s·K), where N counts the
    rows of the sample with these states, and the variable has s states. *)
Definition add_k_cpts arities graph (K : R) (sample : list (list nat)) : cpt_family :=
  fun v a b =>
    (count (has_family graph v a b) sample + K) /
    (count (has_values (parents graph v) a) sample + INR (value arities v) * K).

(** [first_mode s row] is the first of the states 0, ..., s − 1 at which [row] is largest. *)
Fixpoint first_mode (s : nat) (row : nat -> R) : nat :=
  match s with
  | O => O
  | S last => let mode := first_mode last row in if Rltb (row mode) (row last) then last else mode
  end.

(** Equation 4.8 as printed: a row of s entries, conditioned on its kept states. If none is kept
    the result is all zero, since x/0 = 0 in Coq. *)
Definition condition_row (s : nat) (row : nat -> R) (is_kept : nat -> bool) (b : nat) : R :=
  indicator (is_kept b) * row b / mass (seq 0 s) row is_kept.

(** Equation 4.8, repaired: a row with no kept mass puts all of its mass on its first mode. *)
Definition shift_row (s : nat) (row : nat -> R) (is_kept : nat -> bool) (b : nat) : R :=
  if Rltb 0 (mass (seq 0 s) row is_kept) then condition_row s row is_kept b
  else indicator (Nat.eqb b (first_mode s row)).

(** The mass shift: the tables of Q̃, from those of Q and a mask. *)
Definition shift_mass arities (cpts : cpt_family) (mask : support_mask) : cpt_family :=
  fun v a => shift_row (value arities v) (cpts v a) (mask v a).

(** [is_positive q x] says that q(x) > 0. For Q̃, these cells are the repaired S̃. *)
Definition is_positive (q : list nat -> R) (x : list nat) : bool := Rltb 0 (q x).

(** The parameters of Algorithms 1 and 2: the threshold τ, the smoothing K, the row error β (each
    row that matters is learned to χ² ≤ β/P(a)), and the sizes of the two samples. *)
Record learner_plan : Type := {
  plan_threshold : R;
  plan_smoothing : R;
  plan_row_error : R;
  support_row_count : nat;
  learning_row_count : nat;
}.

(** Algorithm 1's S̃, from the first sample. The test in total variation uses it as it is. *)
Definition frequent_support arities graph plan (support_sample : list (list nat)) :=
  in_support (variables arities) graph (frequent_mask graph (plan_threshold plan) support_sample).

(** Algorithm 2's Q before the mass shift, from the second sample. *)
Definition learn_unshifted arities graph plan (learning_sample : list (list nat)) :=
  joint arities graph (add_k_cpts arities graph (plan_smoothing plan) learning_sample).

(** Algorithm 2's Q̃, from both samples. *)
Definition learn_shifted arities graph plan (support_sample learning_sample : list (list nat)) :=
  joint arities graph
    (shift_mass arities (add_k_cpts arities graph (plan_smoothing plan) learning_sample)
       (frequent_mask graph (plan_threshold plan) support_sample)).

(** [graph] is a DAG on at least one variable, each variable has between 1 and s states, s ≥ 2, and
    no table has more than W entries. The paper has s = 2 and W = 2^(d+1). *)
Definition is_bounded_dag arities graph (s W : nat) : Prop :=
  is_dag (length arities) graph /\ (1 <= length arities)%nat /\ (2 <= s)%nat /\
  forall v, (v < length arities)%nat ->
    (1 <= value arities v <= s)%nat /\ (cpt_size arities graph v <= W)%nat.

Section SampleSizes.
  Variables add_k_factor support_factor support_failure learning_failure : R.

  (** The plan that the library takes for s states, F = W·n table entries, τ and β:
      K = ⌈ln(3F/learning_failure)⌉, ⌈support_factor·⌈ln(F/support_failure)⌉/τ⌉ rows for
      Algorithm 1, and ⌈2·add_k_factor·(s − 1)·K/β⌉ rows for Algorithm 2. *)
  Definition plan_learner (s : nat) (F tau beta : R) : learner_plan :=
    let K := INR (ceiling (ln (3 * F / learning_failure))) in
    {| plan_threshold := tau;
       plan_smoothing := K;
       plan_row_error := beta;
       support_row_count :=
         ceiling (support_factor * INR (ceiling (ln (F / support_failure))) / tau);
       learning_row_count := ceiling (2 * add_k_factor * (INR s - 1) * K / beta) |}.

  (** τ and β are positive, and K and both sample sizes are at least what [plan_learner] has before
      it rounds up. *)
  Definition is_sufficient_plan (s : nat) (F : R) (plan : learner_plan) : Prop :=
    0 < plan_threshold plan /\ 0 < plan_row_error plan /\
    ln (3 * F / learning_failure) <= plan_smoothing plan /\
    support_factor * ln (F / support_failure) <=
      INR (support_row_count plan) * plan_threshold plan /\
    2 * add_k_factor * (INR s - 1) * plan_smoothing plan <=
      INR (learning_row_count plan) * plan_row_error plan.
End SampleSizes.

(** The probability of [event] over the learner's two independent samples from P. *)
Definition learner_probability arities (p : list nat -> R) plan
    (event : list (list nat) -> list (list nat) -> bool) : R :=
  expectation (cells arities) p (support_row_count plan) (fun support_sample =>
    probability (cells arities) p (learning_row_count plan) (event support_sample)).
