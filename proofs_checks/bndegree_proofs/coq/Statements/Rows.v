(* Section 4.4: the events on which each row of a table is learned, and the mass shift. *)
From BnDegree.Model Require Export Recurrence.

(** For any P, any threshold τ and any topological order, S_k consists of the cells (x, b) with x in
    S_(k−1) and P(a, b) ≥ factor·τ, where a is the parents' states in x. *)
Definition support_sets_statement (factor : R) : Prop :=
  forall arities graph (p : list nat -> R) (tau : R) v earlier,
    is_initial_segment (length arities) graph (v :: earlier) ->
    let support := partial_support arities graph (threshold_mask arities graph p tau) in
    forall y, In y (support (v :: earlier)) <->
      exists x b, y = update x v b /\ In x (support earlier) /\ In b (states arities v) /\
        factor * tau <= family_mass arities graph p v (project (parents graph v) x) b.

(** As printed, the two definitions of B(a) are equivalent for Markov P: P(a, b) ≥ τ exactly when
    (x, b) is in S_k for all states x of the first k − 1 variables in which the parents are a. *)
Definition support_sets_printed_statement : Prop :=
  forall arities graph (p : cpt_family) (tau : R) v earlier a b,
    is_dag (length arities) graph -> are_cpts arities graph p -> 0 < tau ->
    is_initial_segment (length arities) graph (v :: earlier) ->
    In a (configurations arities graph v) -> In b (states arities v) ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    mask v a b = true <->
    forall x, In x (assignments arities earlier) -> project (parents graph v) x = a ->
      in_support (v :: earlier) graph mask (update x v b) = true.

(** For any distribution P, a row a in which some state has P(a, b) ≥ τ has P(a) ≥ factor·τ. *)
Definition parent_mass_statement (factor : R) : Prop :=
  forall arities graph (p : list nat -> R) (tau : R) v a,
    is_distribution (cells arities) p -> 0 <= tau ->
    has_kept_state arities (threshold_mask arities graph p tau) v a = true ->
    factor * tau <= parent_mass arities graph p v a.

(** As printed: for Markov P, every row that a cell of S uses has P(a) ≥ 2τ. *)
Definition parent_mass_printed_statement : Prop :=
  forall arities graph (cpts : cpt_family) (tau : R) v x,
    let p := joint arities graph cpts in
    is_dag (length arities) graph -> are_cpts arities graph cpts -> 0 < tau ->
    (v < length arities)%nat -> In x (cells arities) ->
    in_support (variables arities) graph (threshold_mask arities graph p tau) x = true ->
    2 * tau <= parent_mass arities graph p v (project (parents graph v) x).

(** Equations 4.5 and 4.6. Let P be a network on a DAG with n ≥ 1 variables of at most s states,
    whose tables have at most W entries. Let K > 0 and β > 0, and let Q be the add-K network from
    m ≥ 2·add_k_factor·(s − 1)·K/β draws. Each row with P(a) ≥ n·β has
    χ²(P(· | a), Q(· | a)) ≤ β/P(a) except with probability (2s + 1)·e^(−K), which includes the
    event that the row gets too few draws. If K ≥ ln(3·W·n/learning_failure), all of these rows do
    except with probability learning_failure. *)
Definition eq_4_6_statement (add_k_factor learning_failure : R) : Prop :=
  forall arities graph (s W m : nat) (cpts : cpt_family) (K beta : R),
    let n := INR (length arities) in
    let p := joint arities graph cpts in
    let q := add_k_cpts arities graph K in
    is_bounded_dag arities graph s W -> are_cpts arities graph cpts -> 0 < K -> 0 < beta ->
    2 * add_k_factor * (INR s - 1) * K <= INR m * beta ->
    (forall v a, (v < length arities)%nat -> In a (configurations arities graph v) ->
       n * beta <= parent_mass arities graph p v a ->
       probability (cells arities) p m (fun sample =>
         negb (is_row_accurate arities graph cpts (q sample) beta v a))
       <= (2 * INR s + 1) * exp (- K)) /\
    (ln (3 * (INR W * n) / learning_failure) <= K ->
     probability (cells arities) p m (fun sample =>
       has_inaccurate_row arities graph cpts (q sample) (n * beta) beta) <= learning_failure).

(** p and q are distributions on the states 0, ..., s − 1, and q is positive. *)
Definition is_row_pair (s : nat) (p q : nat -> R) : Prop :=
  is_distribution (seq 0 s) p /\ is_distribution (seq 0 s) q /\
  forall b, In b (seq 0 s) -> 0 < q b.

(** Equation 4.7. For distributions p and q > 0 on s states and any set B of states,
    −1 + the sum over B of p²/q is at most factor·χ²(p, q). *)
Definition eq_4_7_statement (factor : R) : Prop :=
  forall s p q (is_kept : nat -> bool), is_row_pair s p q ->
    -1 + kept_ratio s p q is_kept <= factor * chi2 (seq 0 s) p q.

(** Equation 4.9. The same holds with the shifted row q̃ in the denominator: q̃ is positive on B,
    and −1 + the sum over B of p²/q̃ is at most factor·χ²(p, q). *)
Definition eq_4_9_statement (factor : R) : Prop :=
  forall s p q (is_kept : nat -> bool), is_row_pair s p q ->
    (forall b, In b (seq 0 s) -> is_kept b = true -> 0 < shift_row s q is_kept b) /\
    -1 + kept_ratio s p (shift_row s q is_kept) is_kept <= factor * chi2 (seq 0 s) p q.

(** Equation 4.8, repaired. Take any network Q on a DAG and any mask. Condition each row on its kept
    states, and where they have no mass, give the weight [fallback] to the row's first mode. This is
    the mass shift of the model. Its rows are distributions, so Q̃ is a Bayesian network on the DAG
    and has total mass 1. *)
Definition eq_4_8_statement (fallback : R) : Prop :=
  forall arities graph (q : cpt_family) (mask : support_mask),
    is_dag (length arities) graph -> are_cpts arities graph q ->
    let shifted := shift_mass arities q mask in
    (forall v a b,
       let s := value arities v in
       shifted v a b =
       if Rltb 0 (mass (seq 0 s) (q v a) (mask v a)) then condition_row s (q v a) (mask v a) b
       else fallback * indicator (Nat.eqb b (first_mode s (q v a)))) /\
    are_cpts arities graph shifted /\
    is_distribution (cells arities) (joint arities graph shifted).

(** Q̃ by equation 4.8 as printed, in which a row with no kept state is all zero. *)
Definition printed_shift arities graph (q : cpt_family) (mask : support_mask) : list nat -> R :=
  joint arities graph (fun v a => condition_row (value arities v) (q v a) (mask v a)).

(** As printed: for networks P and Q > 0 on one DAG, τ > 0, and every output of Algorithm 1 that
    keeps the entries with P(a, b) ≥ 4τ and drops those below τ, Q̃ is a distribution. *)
Definition eq_4_8_printed_statement : Prop :=
  forall arities graph (p q : cpt_family) (tau : R) (mask : support_mask),
    is_network_pair arities graph p q -> 0 < tau ->
    is_sandwiched arities graph (joint arities graph p) tau mask ->
    is_distribution (cells arities) (printed_shift arities graph q mask).

(** The last part of Theorem 4.1, for the Q̃ of equation 4.8 as printed: under the same hypotheses,
    Q̃(S̃) = 1. *)
Definition theorem_4_1_printed_statement : Prop :=
  forall arities graph (p q : cpt_family) (tau : R) (mask : support_mask),
    is_network_pair arities graph p q -> 0 < tau ->
    is_sandwiched arities graph (joint arities graph p) tau mask ->
    mass (cells arities) (printed_shift arities graph q mask)
      (in_support (variables arities) graph mask) = 1.
