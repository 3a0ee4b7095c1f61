(* The permutation test of one query, and its conditional e-value. *)
From BnDegree.Library Require Import Sampling ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Witness Permutations.

(** [is_permutation_p_value own h is_match p_value]: [p_value] is the Besag–Clifford p-value of
    all the permutations, or the stopped form of it on any prefix of them. The rule that chooses
    the prefix may see every draw. *)
Definition is_permutation_p_value {A} (own : R) (h : nat) (is_match : A -> A -> bool)
    (p_value : A -> list A -> R) : Prop :=
  (forall observed permuted,
     p_value observed permuted = sequential_p_value own h 0 0 (map (is_match observed) permuted))
  \/ exists stop, forall observed permuted,
     p_value observed permuted =
     stopped_p_value h 0 0 (map (is_match observed) (firstn (stop observed permuted) permuted)).

(** A permutation matches if its statistic is at least the observed one, ties included; [is_match]
    may count further ones too, as the code does for near ties. Stop at the h-th match (h ≥ 1),
    after l permutations, with p = h/l. Otherwise stop after all B, with p = ([own] +
    matches)/([own] + B), where [own] = 1; or by any rule after t permutations with L < h matches,
    with p = h/(t + h − L). Then p ≤ α has probability at most α, for every α > 0, in each of two
    settings.

    In the first, the observed value and the B others are independent draws from any one
    distribution. In the second, m rows are drawn from a P under which a variable is independent of
    some others given Π, and each permutation rearranges that variable uniformly within each state
    of Π. *)
Definition witness_permutation_statement (own : R) : Prop :=
  forall permutation_count h alpha, (0 < h)%nat -> 0 < alpha ->
    (forall (A : Type) (space : list A) p (statistic : A -> R) is_match p_value,
       is_distribution space p ->
       (forall x y, statistic x <= statistic y -> is_match x y = true) ->
       is_permutation_p_value own h is_match p_value ->
       sum space (fun observed =>
         p observed * probability space p permutation_count (fun permuted =>
           Rleb (p_value observed permuted) alpha))
       <= alpha)
    /\
    (forall (A : Type) (space : list A) p child others given state_count m
            (statistic : list observation -> R) is_match p_value,
       is_distribution space p -> is_conditionally_independent space p child others given ->
       (forall x, In x space -> (child x < state_count)%nat) ->
       (forall x y, statistic x <= statistic y -> is_match x y = true) ->
       is_permutation_p_value own h is_match p_value ->
       expectation space p m (fun sample =>
         let observed := map (observe child others given) sample in
         let outcomes := arrangements state_count observed in
         probability outcomes (fun _ => / INR (length outcomes)) permutation_count (fun permuted =>
           Rleb (p_value observed permuted) alpha))
       <= alpha).

(** Let a variable be independent of some others given Π, and draw m rows. Write its state in
    digits, such as the bits of its rank. The rule [code] that gives the digits may depend on which
    of the variable's [states] occur in the sample. For each digit, and each state of Π and of the
    earlier digits, take exp(s·T)/E[exp(s·T) | margins], where T is the log-likelihood ratio of that
    digit against the others. The product of all these factors has mean 1, for every tilt s. So if E
    is its average over a fixed list of tilts, 1/E ≤ α has probability at most α. *)
Definition conditional_e_value_statement : Prop :=
  forall (A : Type) (space : list A) p child others given states
      (code : list bool -> list (nat -> nat)) m,
    is_distribution space p -> is_conditionally_independent space p child others given ->
    let e_value tilt sample :=
      let digits := code (map (fun b => existsb (fun x => Nat.eqb (child x) b) sample) states) in
      conditional_e_value (tilted_likelihood_ratio tilt) (length digits)
        (map (fun x => (map (fun digit => digit (child x)) digits ++ given x, others x)) sample) in
    (forall tilt, expectation space p m (e_value tilt) = 1) /\
    forall tilts alpha, tilts <> [] -> 0 < alpha ->
      probability space p m (fun sample =>
        Rleb (1 / alpha) (sum tilts (fun tilt => e_value tilt sample) / INR (length tilts)))
      <= alpha.
