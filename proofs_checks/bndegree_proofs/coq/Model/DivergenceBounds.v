(* The lower confidence bound on the misfit, and the distance bound under an assumed in-degree. *)
From BnDegree.Library Require Import Sampling.

(** [seeded_probability seeds u space p m event] is the probability of event(seed, sample), for a
    seed drawn from u on [seeds] and, independently of it, m draws from p. *)
Definition seeded_probability {Seed A} (seeds : list Seed) (u : Seed -> R) (space : list A)
    (p : A -> R) (m : nat) (event : Seed -> list A -> bool) : R :=
  sum seeds (fun seed => u seed * probability space p m (event seed)).

(** [renyi_lower_bound two log_p m delta] is (ln(1/p) − two·ln(1/δ))/m, or 0 if that is negative.
    The code has two = 2. *)
Definition renyi_lower_bound (two log_p : R) (m : nat) (delta : R) : R :=
  Rmax ((- log_p - two * ln (1 / delta)) / INR m) 0.

(** [promised_affinity two log_ratio m outside_mass delta] is
    min(exp((ln δ + log_ratio/two)/m), 1) − outside_mass. The code has two = 2. *)
Definition promised_affinity (two log_ratio : R) (m : nat) (outside_mass delta : R) : R :=
  Rmin (exp ((ln delta + log_ratio / two) / INR m)) 1 - outside_mass.
