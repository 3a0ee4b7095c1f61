(* Section 4.5: the recurrence of Lemma 4.1 and its solution. *)
From BnDegree.Model Require Export Recurrence.

(** For any p and q, and any set S on which q > 0, χ²(p, q, S) is the sum over S of p²/q, minus
    two·p(S), plus q(S). *)
Definition chi2_expansion_statement (two : R) : Prop :=
  forall (A : Type) (space : list A) (p q : A -> R) (support : A -> bool),
    (forall x, In x space -> support x = true -> 0 < q x) ->
    chi2 (filter support space) p q =
    sum (filter support space) (fun x => p x ^ 2 / q x)
    - two * mass space p support + mass space q support.

(** The setting of one step: P and Q > 0 are networks on one DAG, τ > 0, v :: earlier is
    X_k, ..., X_1 in some topological order, and the table of X_k has at most W entries. *)
Definition is_recurrence_step arities graph (p q : cpt_family) (tau : R) (W v : nat) earlier :=
  is_network_pair arities graph p q /\ 0 < tau /\
  is_initial_segment (length arities) graph (v :: earlier) /\ (cpt_size arities graph v <= W)%nat.

(** Equation 4.11, repaired. Let P and Q > 0 be networks on one DAG, S_k the support for a threshold
    τ > 0 on the first k variables of any topological order, and χ_k = χ²(P, Q, S_k). Then
    χ_k ≤ χ_(k−1) + the row term + factor·the mass term, where the row term sums over the rows that
    have a kept state. *)
Definition eq_4_11_statement (factor : R) : Prop :=
  forall arities graph p q tau W v earlier,
    is_recurrence_step arities graph p q tau W v earlier ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    let chi := partial_chi2 arities graph p q mask in
    chi (v :: earlier) <=
    chi earlier + row_term arities graph p q mask v earlier
    + factor * mass_term arities graph p q mask v earlier.

(** As printed, the row term sums over the rows with P(a) ≥ 2τ, and the two sides are equal. This
    statement asks only for the ≤ that Lemma 4.1 needs. *)
Definition eq_4_11_printed_statement : Prop :=
  forall arities graph p q tau W v earlier,
    is_recurrence_step arities graph p q tau W v earlier ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    let chi := partial_chi2 arities graph p q mask in
    let rows a := Rleb (2 * tau) (parent_mass arities graph (joint arities graph p) v a) in
    chi (v :: earlier) <=
    chi earlier + row_term_over arities graph p q mask rows v earlier
    + mass_term arities graph p q mask v earlier.

(** Lemma 4.3. For networks P and Q > 0 on one DAG, a threshold τ > 0, and a variable X_k whose
    table has at most W entries, 2P(S) − Q(S) decreases by at most factor·W·τ from S_(k−1) to S_k.
    For τ = cε²/(W·n) that is factor·cε²/n. *)
Definition lemma_4_3_statement (factor : R) : Prop :=
  forall arities graph p q tau W v earlier,
    is_recurrence_step arities graph p q tau W v earlier ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    mass_term arities graph p q mask v earlier <= factor * INR W * tau.

(** Lemma 4.4. For networks P and Q > 0 on one DAG, τ > 0 and β ≥ 0, suppose that every row with a
    kept state has χ² ≤ β/P(a). If the table of X_k has at most W entries, its row term is at most
    (β/τ)·χ_(k−1) + factor·W·β. The paper has β/(2τ), for its smaller set of rows. *)
Definition lemma_4_4_statement (factor : R) : Prop :=
  forall arities graph p q tau beta W v earlier,
    is_recurrence_step arities graph p q tau W v earlier -> 0 <= beta ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    are_kept_rows_accurate arities graph p q mask beta ->
    row_term arities graph p q mask v earlier <=
    beta / tau * partial_chi2 arities graph p q mask earlier + factor * INR W * beta.

(** Equation 4.12, repaired. For networks P and Q > 0 on one DAG, τ > 0 and β ≥ 0, suppose that
    every row with a kept state has χ² ≤ β/P(a). If the table of X_k has at most W entries, then
    χ_k ≤ (1 + β/τ)·χ_(k−1) + factor·W·(β + 2τ). For τ = cε²/(W·n), 2Wτ is 2cε²/n. *)
Definition eq_4_12_statement (factor : R) : Prop :=
  forall arities graph p q tau beta W v earlier,
    is_recurrence_step arities graph p q tau W v earlier -> 0 <= beta ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    let chi := partial_chi2 arities graph p q mask in
    are_kept_rows_accurate arities graph p q mask beta ->
    chi (v :: earlier) <= (1 + beta / tau) * chi earlier + factor * INR W * (beta + 2 * tau).

(** Under the hypotheses of equation 4.12, the recurrence holds without the term for lost mass:
    χ_k ≤ (1 + β/τ)·χ_(k−1) + factor·W·β. *)
Definition kept_row_recurrence_statement (factor : R) : Prop :=
  forall arities graph p q tau beta W v earlier,
    is_recurrence_step arities graph p q tau W v earlier -> 0 <= beta ->
    let mask := threshold_mask arities graph (joint arities graph p) tau in
    let chi := partial_chi2 arities graph p q mask in
    are_kept_rows_accurate arities graph p q mask beta ->
    chi (v :: earlier) <= (1 + beta / tau) * chi earlier + factor * INR W * beta.

(** For positive n, c, c′, ε and L, which stands for log(2^d·n), let τ = cε²/(2^(d+1)·n), and let
    β = 2c′L/m as in equation 4.6. Then m ≥ factor·(c′/c)·2^d·n²·L/ε² gives β/τ ≤ 1/n. *)
Definition learning_rows_statement (factor : R) : Prop :=
  forall (d : nat) (n c c' epsilon L m : R),
    0 < n -> 0 < c -> 0 < c' -> 0 < epsilon -> 0 < L ->
    factor * (c' / c * 2 ^ d * n ^ 2 * L / epsilon ^ 2) <= m ->
    (2 * c' * L / m) / (c * epsilon ^ 2 / (2 ^ (d + 1) * n)) <= 1 / n.

(** Lemma 4.1. Let P be a network on a DAG with n ≥ 1 variables of at most s states, whose tables
    have at most W entries. Let τ > 0, β = τ/n and u = W·n·τ, which is the paper's cε².
    First, let Q > 0 be any network on the DAG whose rows with a kept state have χ² ≤ β/P(a). Then
    χ_k ≤ (1 + 1/n)·χ_(k−1) + 3u/n in every topological order, and χ²(P, Q, S) ≤ factor·u.
    Second, let Q be Algorithm 2's add-K network, with K ≥ ln(3·W·n/learning_failure) and
    m ≥ 2·add_k_factor·(s − 1)·K/β draws. Then χ²(P, Q, S) ≤ factor·u with probability at least
    1 − learning_failure. *)
Definition lemma_4_1_statement (factor add_k_factor learning_failure : R) : Prop :=
  forall arities graph (s W : nat) (cpts : cpt_family) (tau : R),
    let n := INR (length arities) in
    let p := joint arities graph cpts in
    let mask := threshold_mask arities graph p tau in
    let unit := INR W * n * tau in
    let error q :=
      chi2 (filter (in_support (variables arities) graph mask) (cells arities))
        p (joint arities graph q) in
    is_bounded_dag arities graph s W -> are_cpts arities graph cpts -> 0 < tau ->
    (forall q, is_network_pair arities graph cpts q ->
       are_kept_rows_accurate arities graph cpts q mask (tau / n) ->
       let chi := partial_chi2 arities graph cpts q mask in
       (forall v earlier, is_initial_segment (length arities) graph (v :: earlier) ->
          chi (v :: earlier) <= (1 + 1 / n) * chi earlier + 3 * unit / n) /\
       error q <= factor * unit) /\
    forall (m : nat) (K : R),
      ln (3 * (INR W * n) / learning_failure) <= K ->
      2 * add_k_factor * (INR s - 1) * K <= INR m * (tau / n) ->
      1 - learning_failure <=
      probability (cells arities) p m (fun sample =>
        Rleb (error (add_k_cpts arities graph K sample)) (factor * unit)).
