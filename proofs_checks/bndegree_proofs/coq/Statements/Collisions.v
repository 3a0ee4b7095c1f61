(* The collision test. *)
From BnDegree.Library Require Import Sampling Networks ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Likelihood Collisions.

(** Draw m ≥ 2 rows from P. If P is positive on each of k cells, then U = Σ N(N − 1)/(m(m − 1)·P)
    has mean 1 and variance [two]·(k − 1)/(m(m − 1)), where [two] = 2. For any P and any set S of
    cells, the sum over S alone is at most a statistic of mean 1 and variance at most
    [two]·|S|/(m(m − 1)), namely U with one more cell for all rows outside S. *)
Definition collision_moments_statement (two : R) : Prop :=
  forall (A : Type) eq_dec (space : list A) p m,
    NoDup space -> is_distribution space p -> (2 <= m)%nat ->
    let variance f := expectation space p m (fun sample => (f sample - 1) ^ 2) in
    ((forall x, In x space -> 0 < p x) ->
     expectation space p m (collision_statistic eq_dec space p) = 1 /\
     variance (collision_statistic eq_dec space p)
     = two * (INR (length space) - 1) / (INR m * (INR m - 1)))
    /\
    forall inside, NoDup inside -> incl inside space ->
      exists upper,
        (forall sample, collision_statistic eq_dec inside p sample <= upper sample) /\
        expectation space p m upper = 1 /\
        variance upper <= two * INR (length inside) / (INR m * (INR m - 1)).

(** A statistic of m independent draws whose variance is at most V exceeds its mean by t > 0 or more
    with probability at most V′/(V′ + t²), where V′ = [factor]·V and [factor] = 1. With m = 1 this
    covers every finite distribution. *)
Definition collision_cantelli_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) p m statistic variance t,
    is_distribution space p -> 0 < t ->
    let mean := expectation space p m statistic in
    expectation space p m (fun sample => (statistic sample - mean) ^ 2) <= variance ->
    probability space p m (fun sample => Rleb (mean + t) (statistic sample))
    <= factor * variance / (factor * variance + t ^ 2).

(** Let r be any distribution on a list of cells, with zeros allowed. Let w, Q ≥ 0, both positive
    where r is. Then Σ r·ln(w/r) − Σ r·ln Q ≤ ln([factor]·Σ w/Q), where [factor] = 1. This holds for
    all values, so r may be chosen from the data.

    Secondly, the p-value that the code derives from it is valid. Let P be Markov to a DAG of the
    class, fix a set S of cells, and draw m ≥ 2 rows. Suppose that the test rejects only if there
    are weights on the repeated rows in S, and a bound on the class's log-likelihood under those
    weights, for which V/(V + (u − 1)²) ≤ α < 1 and u > 1. Then it rejects with probability at most
    α. *)
Definition collision_jensen_statement (factor : R) : Prop :=
  (forall (A : Type) (rows : list A) r w q,
     is_distribution rows r ->
     (forall x, In x rows -> 0 <= w x /\ 0 <= q x /\ (0 < r x -> 0 < w x /\ 0 < q x)) ->
     sum rows (fun x => r x * ln (w x / r x)) - sum rows (fun x => r x * ln (q x))
     <= ln (factor * sum rows (fun x => w x / q x)))
  /\
  (forall arities graphs p inside m alpha (rejects : list (list nat) -> bool),
     is_in_class arities graphs p -> NoDup inside -> incl inside (cells arities) ->
     (2 <= m)%nat -> 0 < alpha < 1 ->
     (forall sample, is_sample (cells arities) m sample -> rejects sample = true ->
        exists mixture bound,
          (forall x, In x inside ->
             0 <= mixture x /\ (0 < mixture x -> (2 <= count_occ cell_dec sample x)%nat)) /\
          0 < sum inside mixture /\
          is_likelihood_bound (length arities) graphs inside mixture bound /\
          cantelli_tail
            (exp (log_least_statistic inside (collision_weight cell_dec sample) mixture bound) - 1)
            (collision_variance (length inside) m) <= alpha) ->
     probability (cells arities) p m rejects <= alpha).
