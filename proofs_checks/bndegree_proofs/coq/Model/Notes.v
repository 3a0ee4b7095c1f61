(** The statistics and scores of the notes on structure learning. *)
From BnDegree.Library Require Export Sampling.

Section ContingencyTable.
  (** A contingency table: [counts x y] is M[x, y], for x in [xs] and y in [ys]. *)
  Context {X Y : Type} (xs : list X) (ys : list Y) (counts : X -> Y -> R).

  (** M[x], the sum of M[x, y] over y. *)
  Definition row_total (x : X) : R := sum ys (counts x).

  (** M[y], the sum of M[x, y] over x. *)
  Definition column_total (y : Y) : R := sum xs (fun x => counts x y).

  (** M, the sum of all counts. *)
  Definition table_total : R := sum xs row_total.

  (** The frequency M[x, y]/M of a cell. *)
  Definition table_frequency (cell : X * Y) : R := counts (fst cell) (snd cell) / table_total.

  (** The product (M[x]/M)·(M[y]/M) of the marginal frequencies of a cell. *)
  Definition margin_product (cell : X * Y) : R :=
    row_total (fst cell) / table_total * (column_total (snd cell) / table_total).

  (** Pearson's statistic Σ (M[x, y] − E)²/E, with E = M[x]·M[y]/M. A cell with E = 0 adds 0. *)
  Definition pearson_statistic : R :=
    sum (list_prod xs ys) (fun cell =>
      let expected := table_total * margin_product cell in
      (counts (fst cell) (snd cell) - expected) ^ 2 / expected).

  (** (1/M)·Σ M[x, y]·ln(M^power·M[x, y]/(M[x]·M[y])): the mutual information if power is 1. *)
  Definition mutual_information (power : R) : R :=
    sum (list_prod xs ys) (fun '(x, y) =>
      counts x y * ln (Rpower table_total power * counts x y / (row_total x * column_total y)))
    / table_total.
End ContingencyTable.

(** M[x, y] of a sample of pairs of states. *)
Definition pair_counts (sample : list (nat * nat)) (x y : nat) : R :=
  count (fun draw => (fst draw =? x)%nat && (snd draw =? y)%nat) sample.

(** Every list of m elements of [space]. *)
Fixpoint all_samples {A} (space : list A) (m : nat) : list (list A) :=
  match m with
  | O => [[]]
  | S rest => flat_map (fun x => map (cons x) (all_samples space rest)) space
  end.

(** Two samples of pairs have the same count of each first state and of each second state. *)
Definition has_same_margins (sample other : list (nat * nat)) : bool :=
  forallb
    (fun '(x, y) =>
      (count_occ Nat.eq_dec (map fst sample) x =? count_occ Nat.eq_dec (map fst other) x)%nat &&
      (count_occ Nat.eq_dec (map snd sample) y =? count_occ Nat.eq_dec (map snd other) y)%nat)
    (sample ++ other).

(** Pearson's statistic of a sample of pairs, for variables with r and c states. *)
Definition sample_pearson (r c : nat) (sample : list (nat * nat)) : R :=
  pearson_statistic (seq 0 r) (seq 0 c) (pair_counts sample).

(** The exact p-value given the margins: among all samples with the same margins, the fraction
    whose Pearson statistic is at least that of [sample]. *)
Definition exact_p_value (r c : nat) (sample : list (nat * nat)) : R :=
  let samples := all_samples (list_prod (seq 0 r) (seq 0 c)) (length sample) in
  let class := filter (has_same_margins sample) samples in
  count (fun other => Rleb (sample_pearson r c sample) (sample_pearson r c other)) class /
  INR (length class).

(** Two rows of a table have the same state of each variable in [variables]. *)
Definition agree_on (variables : list nat) (row other : list nat) : bool :=
  forallb (fun v => (nth v row O =? nth v other O)%nat) variables.

(** The frequency of the state of [child] in [row], among the rows of [data] that have the same
    states of [parents] as [row]. *)
Definition conditional_frequency (data : list (list nat)) (child : nat) (parents row : list nat) :=
  count (agree_on (child :: parents) row) data / count (agree_on parents row) data.

(** The log-likelihood score of a graph on n variables, given as the list of parents of each:
    the sum over variables and rows of the logarithm of [conditional_frequency]. *)
Definition likelihood_score (n : nat) (graph data : list (list nat)) : R :=
  sum (seq 0 n) (fun child =>
    sum data (fun row => ln (conditional_frequency data child (nth child graph []) row))).

(** The probability (N + K)/(M + K·r) that the add-K estimate from [history] gives to [state],
    where r is [state_count], M is the length of [history] and N the count of [state] in it. *)
Definition add_k_prediction (K : R) (state_count : nat) (history : list nat) (state : nat) : R :=
  (INR (count_occ Nat.eq_dec history state) + K) / (INR (length history) + K * INR state_count).

(** The product of the add-K predictions of each draw from the draws before it. The head of
    [sample] is the last draw. *)
Fixpoint sequential_prediction (K : R) (state_count : nat) (sample : list nat) : R :=
  match sample with
  | [] => 1
  | state :: history =>
      add_k_prediction K state_count history state * sequential_prediction K state_count history
  end.

(** (r − 1)!·Π N!/(M + r − 1)!, for a list of r counts N with sum M. *)
Definition uniform_marginal_likelihood (counts : list nat) : R :=
  INR (fact (length counts - 1)) * product counts (fun n => INR (fact n)) /
  INR (fact (list_sum counts + (length counts - 1))).
