(** The formulas of the notes on structure learning. *)
Local Set Warnings "-ambiguous-paths". (* Raised by the coercions of Coquelicot.Rbar. *)
From Coquelicot Require Import Hierarchy RInt.
From BnDegree.Library Require Import Divergences.
From BnDegree.Model Require Import Notes.

(** For all k and n, a complete network on n variables of k states has Σ over j < n of
    (k − 1)·k^j free parameters, and that equals kⁿ − spare. *)
Definition notes_parameter_count_statement (spare : R) : Prop :=
  forall k n : nat, sum (seq 0 n) (fun j => (INR k - 1) * INR k ^ j) = INR k ^ n - spare.

(** For every distribution q on s states and all counts N with sum M > 0,
    Π q^N ≤ Π ((N + pseudocount)/(M + pseudocount·s))^N. *)
Definition notes_maximum_likelihood_statement (pseudocount : R) : Prop :=
  forall (A : Type) (states : list A) (counts : A -> nat) (q : A -> R),
    let total := sum states (fun x => INR (counts x)) in
    is_distribution states q -> 0 < total ->
    product states (fun x => q x ^ counts x) <=
    product states (fun x =>
      ((INR (counts x) + pseudocount) / (total + pseudocount * INR (length states))) ^ counts x).

(** The counts are nonnegative and not all 0. *)
Definition is_contingency_table {X Y} (xs : list X) (ys : list Y) (counts : X -> Y -> R) : Prop :=
  (forall x y, 0 <= counts x y) /\ 0 < table_total xs ys counts.

(** For every contingency table, of any shape and with M > 0 observations, Pearson's statistic is
    at least factor·M·TV², where TV is the distance from the frequencies to the product of their
    margins. *)
Definition notes_pearson_statement (factor : R) : Prop :=
  forall (X Y : Type) (xs : list X) (ys : list Y) (counts : X -> Y -> R),
    is_contingency_table xs ys counts ->
    factor * table_total xs ys counts *
      total_variation (list_prod xs ys) (table_frequency xs ys counts)
        (margin_product xs ys counts) ^ 2 <=
    pearson_statistic xs ys counts.

(** For every contingency table, of any shape and with M > 0 observations,
    I = (1/M)·Σ M[x, y]·ln(M^power·M[x, y]/(M[x]·M[y])) lies between 0 and Pearson's statistic
    divided by M. It is 0 if the frequencies equal the product of their margins. *)
Definition notes_mutual_information_statement (power : R) : Prop :=
  forall (X Y : Type) (xs : list X) (ys : list Y) (counts : X -> Y -> R),
    is_contingency_table xs ys counts ->
    0 <= mutual_information xs ys counts power <=
      pearson_statistic xs ys counts / table_total xs ys counts /\
    ((forall cell, In cell (list_prod xs ys) ->
        table_frequency xs ys counts cell = margin_product xs ys counts cell) ->
     mutual_information xs ys counts power = 0).

(** The printed formula has no factor M inside the logarithm. *)
Definition notes_mutual_information_printed_statement : Prop :=
  notes_mutual_information_statement 0.

(** The rule [rejects] has level t. For all independent variables X and Y, with any numbers r and c
    of states, every sample size m and every t ≥ 0, it rejects with probability at most t. *)
Definition has_valid_level (rejects : nat -> nat -> R -> list (nat * nat) -> bool) : Prop :=
  forall (r c m : nat) (p q : nat -> R) (t : R),
    is_distribution (seq 0 r) p -> is_distribution (seq 0 c) q -> 0 <= t ->
    probability (list_prod (seq 0 r) (seq 0 c)) (fun cell => p (fst cell) * q (snd cell)) m
      (rejects r c t) <= t.

(** For all independent variables X and Y with any numbers of states, every sample size and every
    t ≥ 0, the exact p-value of Pearson's statistic given the margins is at most factor·t with
    probability at most t. *)
Definition notes_decision_rule_statement (factor : R) : Prop :=
  has_valid_level (fun r c t sample => Rleb (exact_p_value r c sample) (factor * t)).

(** The printed rule rejects if the statistic itself exceeds t. *)
Definition notes_decision_rule_printed_statement : Prop :=
  has_valid_level (fun r c t sample => Rltb t (sample_pearson r c sample)).

(** For every table and all graphs on its n variables, with any numbers of states: if [larger] has
    every arc of [smaller], then exp(score of [smaller]) ≤ factor·exp(score of [larger]). *)
Definition notes_likelihood_score_statement (factor : R) : Prop :=
  forall (n : nat) (smaller larger data : list (list nat)),
    (forall child, (child < n)%nat -> incl (nth child smaller []) (nth child larger [])) ->
    exp (likelihood_score n smaller data) <= factor * exp (likelihood_score n larger data).

(** The iterated integral of Π θ^N over all nonnegative θ with sum [total], for the counts N in
    [counts]. The last θ is determined by the others. *)
Fixpoint simplex_integral (counts : list nat) (total : R) : R :=
  match counts with
  | [] => 0
  | [n] => total ^ n
  | n :: rest => RInt (fun theta => theta ^ n * simplex_integral rest (total - theta)) 0 total
  end.

(** For every sequence of M draws from r ≥ 1 states, with counts N, three values are equal: the
    mean of the likelihood Π θ^N under the uniform distribution on the simplex,
    (r − 1)!·Π N!/(M + r − 1)!, and the product of the add-pseudocount predictions. *)
Definition notes_bayesian_score_statement (pseudocount : R) : Prop :=
  forall (r : nat) (sample : list nat),
    (1 <= r)%nat -> incl sample (seq 0 r) ->
    let counts := map (count_occ Nat.eq_dec sample) (seq 0 r) in
    simplex_integral counts 1 / simplex_integral (repeat O r) 1 =
      uniform_marginal_likelihood counts /\
    uniform_marginal_likelihood counts = sequential_prediction pseudocount r sample.

(** For one bit with at least one 1 and one 0 among M draws and frequency p, let
    BIC = ln(maximum likelihood) − dimension·(ln M)/2. The square of the ratio of the marginal
    likelihood under a uniform prior to exp(BIC) lies between 2p(1 − p) and 8p(1 − p). *)
Definition notes_bic_statement (dimension : R) : Prop :=
  forall ones zeros : nat,
    (1 <= ones)%nat -> (1 <= zeros)%nat ->
    let M := INR ones + INR zeros in
    let p := INR ones / M in
    let bic := ln (p ^ ones * (1 - p) ^ zeros) - dimension * ln M / 2 in
    2 * p * (1 - p) <= (uniform_marginal_likelihood [ones; zeros] / exp bic) ^ 2 <= 8 * p * (1 - p).
