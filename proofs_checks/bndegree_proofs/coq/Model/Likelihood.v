(* The likelihood of a class of networks, and the predictive distributions that compete with it. *)
From BnDegree.Library Require Import Sampling Networks Grouping Coarsening ConditionalIndependence.

(** [is_in_class arities graphs p]: P is Markov to some DAG that satisfies [graphs]. The null
    hypothesis takes the graphs of in-degree at most d, or one given graph. *)
Definition is_in_class arities (graphs : list (list nat) -> Prop) (p : list nat -> R) : Prop :=
  exists graph, is_dag (length arities) graph /\ graphs graph /\ is_markov arities graph p.

(** [graph_log_likelihood n graph rows weight] is the sum, over the n variables, of the maximum
    weighted log-likelihood of each given its parents. *)
Definition graph_log_likelihood n graph (rows : list (list nat)) (weight : list nat -> R) : R :=
  sum (seq 0 n) (fun v =>
    family_log_likelihood cell_dec rows weight (project (parents graph v)) (fun x => value x v)).

(** [is_likelihood_bound n graphs rows weight bound]: no DAG of the class has a larger
    [graph_log_likelihood] than [bound]. So [bound] is L_d, or any upper bound on it. *)
Definition is_likelihood_bound n (graphs : list (list nat) -> Prop) rows weight (bound : R) :
  Prop :=
  forall graph, is_dag n graph -> graphs graph -> graph_log_likelihood n graph rows weight <= bound.

(** [is_predictive outcomes predictive]: for each m, [predictive] is nonnegative on the sequences of
    m outcomes, and its sum over them is at most 1. *)
Definition is_predictive {A} (outcomes : list A) (predictive : list A -> R) : Prop :=
  forall m,
    (forall sequence, is_sample outcomes m sequence -> 0 <= predictive sequence) /\
    expectation outcomes (fun _ => 1) m predictive <= 1.

(** [sequential_probability predict seen rows] is the product, over [rows] in order, of the
    probability that [predict] gives each row from [seen] and the rows before it. *)
Fixpoint sequential_probability {A} (predict : list A -> A -> R) (seen rows : list A) : R :=
  match rows with
  | [] => 1
  | x :: rest => predict seen x * sequential_probability predict (x :: seen) rest
  end.

(** The Pólya urn predicts x with (κ·base(x) + added·N_x)/(κ + N), after N rows of which N_x equal
    x. The code has added = 1. *)
Definition urn_predictor (added : R) (base : list nat -> R) (concentration : R)
    (seen : list (list nat)) (x : list nat) : R :=
  (concentration * base x + added * INR (count_occ cell_dec seen x))
  / (concentration + INR (length seen)).

(** [smoothed_cpts arities graph pseudocount seen] are the tables fitted to the rows [seen], with
    pseudocount(v) added to each entry of the table of v. *)
Definition smoothed_cpts arities graph (pseudocount : nat -> R) seen : cpt_family :=
  fun v a b =>
    (count (has_family graph v a b) seen + pseudocount v)
    / (count (has_values (parents graph v) a) seen + pseudocount v * INR (value arities v)).

(** [network_predictor] predicts a row by the network whose tables are fitted to the rows so far. *)
Definition network_predictor arities graph pseudocount seen : list nat -> R :=
  joint arities graph (smoothed_cpts arities graph pseudocount seen).

(** [mixture_predictive added arities graph concentrations training rows] gives half of its weight
    to two networks that are refitted after every row, with the pseudocounts 1 and 1/(table size).
    The other half goes evenly to Pólya urns, one for each concentration κ, whose base is the
    network fitted to [training] with the pseudocount ½. *)
Definition mixture_predictive added arities graph (concentrations : list R) training rows : R :=
  let base := network_predictor arities graph (fun _ => 1 / 2) training in
  sum [fun _ => 1; fun v => 1 / INR (cpt_size arities graph v)] (fun pseudocount =>
    sequential_probability (network_predictor arities graph pseudocount) training rows) / 4
  + sum concentrations (fun concentration =>
      sequential_probability (urn_predictor added base concentration) training rows)
    / (2 * INR (length concentrations)).

(** [outside_probability k l] predicts which k of k + l rows fall outside S: half of the weight is
    on k = 0, and half on ∫ η^k·(1 − η)^l dη = k!·l!/(k + l + 1)!. *)
Definition outside_probability (k l : nat) : R :=
  (INR (fact k) * INR (fact l) / INR (fact (S (k + l))) + indicator (Nat.eqb k 0)) / 2.

(** [inside_rows outcomes] lists the rows that are not the outcome "outside S". *)
Definition inside_rows {A} (outcomes : list (option A)) : list A :=
  flat_map (fun outcome => match outcome with Some x => [x] | None => [] end) outcomes.

(** [outside_count outcomes] is the number of rows outside S. *)
Definition outside_count {A} (outcomes : list (option A)) : nat :=
  length (filter (fun outcome => match outcome with Some _ => false | None => true end) outcomes).

(** [with_outside predictive] predicts which rows fall outside S by [outside_probability], and the
    other rows by [predictive]. *)
Definition with_outside {A} (predictive : list A -> R) (outcomes : list (option A)) : R :=
  outside_probability (outside_count outcomes) (length (inside_rows outcomes))
  * predictive (inside_rows outcomes).

(** [split_likelihood_ratio inside predictive bound sample] is E = R(sample)/exp(bound), where R
    sees all rows outside the list [inside] as one outcome. *)
Definition split_likelihood_ratio inside (predictive : list (option (list nat)) -> R) (bound : R)
    (sample : list (list nat)) : R :=
  predictive (map (coarsen cell_dec inside) sample) / exp bound.
