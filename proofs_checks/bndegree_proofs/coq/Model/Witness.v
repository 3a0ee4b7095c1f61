(* The statistics of one conditional independence query. *)
From BnDegree.Library Require Import Sampling Networks Grouping ConditionalIndependence.
From BnDegree.Model Require Import TailBounds.

(** An observation of a query is ((states of the parents Π, states of the others), state of the
    child). *)
Definition observation : Type := list nat * list nat * nat.

(** [observe child others given x] is the observation of the row x. *)
Definition observe {A} (child : A -> nat) (others given : A -> list nat) (x : A) : observation :=
  (given x, others x, child x).

(** [null_log_likelihood sample] is the child's maximum log-likelihood given Π alone. *)
Definition null_log_likelihood (sample : list observation) : R :=
  family_log_likelihood cell_dec sample (fun _ => 1) (fun o => fst (fst o)) snd.

(** [log_likelihood_ratio sample] is G/2, the gain in the child's maximum log-likelihood from adding
    the others to Π. *)
Definition log_likelihood_ratio (sample : list observation) : R :=
  family_log_likelihood context_dec sample (fun _ => 1) fst snd - null_log_likelihood sample.

(** [context_count sample] is the number of joint states of Π and the others that occur. *)
Definition context_count (sample : list observation) : nat :=
  length (nodup context_dec (map fst sample)).

(** [closed_form_log_p freedom r sample] is ln of e^(−x)·(e·x/j)^j, or 0 unless x > j > 0. Here x is
    [log_likelihood_ratio], and j = freedom·[context_count]·(r − 1). The code has freedom = 1. *)
Definition closed_form_log_p (freedom : R) (state_count : nat) (sample : list observation) : R :=
  log_tail_bound (log_likelihood_ratio sample)
    (freedom * (INR (context_count sample) * INR (state_count - 1))).

(** [is_witness n d witness]: the list has more than d distinct variables, all below n. *)
Definition is_witness (n d : nat) (witness : list nat) : Prop :=
  NoDup witness /\ incl witness (seq 0 n) /\ (d < length witness)%nat.

(** [is_query n size witness v separator]: v is in [witness], and [separator] lists exactly [size]
    distinct variables other than v, from all n. *)
Definition is_query (n : nat) (size : R) (witness : list nat) (v : nat) (separator : list nat) :=
  In v witness /\ NoDup separator /\ incl separator (seq 0 n) /\ ~ In v separator /\
  INR (length separator) = size.

(** [is_separated arities p witness v separator]: under P, the variable v is independent of the rest
    of [witness] given the variables [separator]. *)
Definition is_separated arities p (witness : list nat) (v : nat) (separator : list nat) : Prop :=
  is_conditionally_independent (cells arities) p
    (fun x => value x v) (project (remove Nat.eq_dec v witness)) (project separator).
