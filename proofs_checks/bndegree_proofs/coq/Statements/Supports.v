(* Sections 4.2 and 4.3: the effective support, and Algorithms 1 and 2. *)
From BnDegree.Model Require Export Recurrence.

(** Equations 4.2 to 4.4. Take any distribution P, Markov or not, any DAG on n variables whose
    tables have at most W entries, and τ ≥ 0. The cells that have an entry with P(a, b) < τ have a
    total mass of at most factor·n·W·τ. So for τ = cε²/(W·n) the set S misses at most cε², and S′,
    which has the threshold 4τ, at most 4cε². *)
Definition eq_4_4_statement (factor : R) : Prop :=
  forall arities graph (W : nat) (p : list nat -> R) (tau : R),
    is_dag (length arities) graph -> is_distribution (cells arities) p -> 0 <= tau ->
    (forall v, (v < length arities)%nat -> (cpt_size arities graph v <= W)%nat) ->
    1 - mass (cells arities) p
          (in_support (variables arities) graph (threshold_mask arities graph p tau))
    <= factor * (INR (length arities) * INR W * tau).

(** For two networks P and Q on one DAG, with Q positive, let worst(v) ≥ 0 bound
    χ²(P(· | a), Q(· | a)) for every row a of the table of v. Then 1 + χ²(P, Q) is at most the
    product over v of 1 + factor·worst(v). *)
Definition product_bound_statement (factor : R) : Prop :=
  forall arities graph (p q : cpt_family) (worst : nat -> R),
    is_network_pair arities graph p q ->
    (forall v, (v < length arities)%nat ->
       0 <= worst v /\
       forall a, In a (configurations arities graph v) -> row_chi2 arities p q v a <= worst v) ->
    1 + chi2 (cells arities) (joint arities graph p) (joint arities graph q) <=
    product (variables arities) (fun v => 1 + factor * worst v).

(** For every n ≥ 1 and 0 < t ≤ 1, (1 + t/n)ⁿ ≤ 1 + factor·t. *)
Definition compound_growth_statement (factor : R) : Prop :=
  forall (n : nat) (t : R), (1 <= n)%nat -> 0 < t <= 1 -> (1 + t / INR n) ^ n <= 1 + factor * t.

(** As printed: the same with the factor 1. *)
Definition compound_growth_printed_statement : Prop := compound_growth_statement 1.

(** S′_k ⊆ S̃_k ⊆ S_k for all k, where S̃ comes from [mask], S from the threshold τ and S′ from the
    threshold [upper]. In place of the first k variables, any list of variables is allowed. *)
Definition has_nested_supports arities graph p (tau upper : R) (mask : support_mask) : Prop :=
  forall vars x, incl vars (variables arities) -> In x (cells arities) ->
    (in_support vars graph (threshold_mask arities graph p upper) x = true ->
     in_support vars graph mask x = true) /\
    (in_support vars graph mask x = true ->
     in_support vars graph (threshold_mask arities graph p tau) x = true).

(** Algorithm 1. Take any P, DAG, τ ≥ 0 and sample. Suppose that each entry with P(a, b) < τ has a
    frequency below 2τ in the sample, and each with P(a, b) ≥ 4τ has one above 2τ. Then the output
    satisfies S′_k ⊆ S̃_k ⊆ S_k for all k, where S′ has the threshold gap·τ. *)
Definition algorithm_1_statement (gap : R) : Prop :=
  forall arities graph (p : list nat -> R) (tau : R) (sample : list (list nat)),
    is_dag (length arities) graph -> 0 <= tau ->
    has_misclassified_entry arities graph p tau sample = false ->
    has_nested_supports arities graph p tau (gap * tau) (frequent_mask graph tau sample).

(** Lemma 4.2. Take any distribution P, Markov or not, any DAG on n ≥ 1 variables whose tables have
    at most W entries, F = W·n, τ > 0, and m ≥ support_factor·ln(F/support_failure)/τ draws.
    Each entry is misclassified with probability at most support_failure/F, and some entry is with
    probability at most support_failure. If none is, then S′_k ⊆ S̃_k ⊆ S_k for all k, for every
    rule that keeps the frequencies above 2τ and drops those below, whatever it does with ties. *)
Definition lemma_4_2_statement (support_factor support_failure : R) : Prop :=
  forall arities graph (s W m : nat) (p : list nat -> R) (tau : R),
    let F := INR W * INR (length arities) in
    is_bounded_dag arities graph s W -> is_distribution (cells arities) p -> 0 < tau ->
    support_factor * ln (F / support_failure) <= INR m * tau ->
    (forall v a b,
       probability (cells arities) p m (fun sample =>
         is_misclassified arities graph p tau sample v a b) <= support_failure / F) /\
    probability (cells arities) p m (has_misclassified_entry arities graph p tau)
      <= support_failure /\
    forall sample (mask : support_mask),
      has_misclassified_entry arities graph p tau sample = false ->
      for_all_entries arities graph (fun v a b =>
        let excess := count (has_family graph v a b) sample - 2 * tau * INR (length sample) in
        if mask v a b then 0 <= excess else excess <= 0) ->
      has_nested_supports arities graph p tau (4 * tau) mask.

(** Algorithm 2. For any DAG, K > 0 and sample, the tables of Q are those of a Bayesian network on
    the DAG, so Q is a distribution. Each row is the add-K estimate from the draws with those parent
    states. For a binary variable that is line 8, (K + N(a, b))/(copies·K + N(a)). *)
Definition algorithm_2_statement (copies : R) : Prop :=
  forall arities graph (K : R) (sample : list (list nat)),
    is_dag (length arities) graph ->
    (forall v, (v < length arities)%nat -> (1 <= value arities v)%nat) ->
    0 < K -> incl sample (cells arities) ->
    let q := add_k_cpts arities graph K sample in
    are_cpts arities graph q /\ is_distribution (cells arities) (joint arities graph q) /\
    forall v a b,
      q v a b = add_k (value arities v) K (row_sample graph v a sample) b /\
      (value arities v = 2%nat ->
       q v a b = (K + count (has_family graph v a b) sample) /
                 (copies * K + count (has_values (parents graph v) a) sample)).
