(* The division of the significance level, within one test and over a scan. *)
From BnDegree.Library Require Import Sums.
From BnDegree.Model Require Import Decision.

(** [are_bonferroni_weights weights]: the weights are positive and sum to at most 1. If event i has
    probability at most α times weight i, then their union has probability at most α. If each p_i is
    a p-value, then so is the least of 1 and every p_i/(weight i). Nothing is assumed about
    dependence. *)
Definition are_bonferroni_weights (weights : list R) : Prop :=
  (forall weight, In weight weights -> 0 < weight) /\ sum weights (fun weight => weight) <= 1 /\
  forall (Outcome : Type) (Pr : (Outcome -> bool) -> R), is_outer_probability Pr ->
    let indices := seq 0 (length weights) in
    (forall alpha fails, 0 <= alpha ->
       (forall i, In i indices -> Pr (fails i) <= alpha * nth i weights 0) ->
       Pr (fun w => existsb (fun i => fails i w) indices) <= alpha)
    /\
    (forall p alpha, 0 < alpha < 1 ->
       (forall i, In i indices -> is_p_value Pr (p i)) ->
       Pr (fun w =>
         Rleb (bonferroni_p_value (map (fun i => (nth i weights 0, p i w)) indices)) alpha)
       <= alpha).

(** Each of the library's divisions of α is a list of positive weights that sum to at most 1. For
    each, the least p-value over its weight is a p-value, and bounds that each fail with their part
    of α all hold except with probability α, whatever their dependence. The divisions are: among the
    component tests; between the set of all variables and the selected witness; among the sizes of
    the sets tested against a given graph; among the methods for one query; among the failure events
    of the distance bound, without and with an assumed in-degree; among the bounds on χ²;
    and, on a wide table, between a query and its 2 × 2 summary. *)
Definition alpha_shares_statement (likelihood witness collisions full_set
    against_1 against_2 against_3 against_all closed_form moment_bound permutation
    cell_inequality mass_left_out effective_cells well_filled_cells
    promise_ratio promise_outside_mass assumption_free
    misfit_likelihood misfit_witness misfit_non_pilot wide_summary wide_full_query : R) : Prop :=
  Forall are_bonferroni_weights [
    [likelihood; witness; collisions];
    [full_set; 1 - full_set];
    [against_1; against_2; against_3; against_all];
    [closed_form; moment_bound; permutation];
    [cell_inequality; mass_left_out; effective_cells; well_filled_cells];
    [promise_ratio; promise_outside_mass; assumption_free];
    [misfit_likelihood; misfit_witness; misfit_non_pilot];
    [wide_summary; wide_full_query]].

(** Scan the degrees 0, 1, ..., and suppose that the test at the true in-degree rejects with
    probability at most α. Then the first degree that is not rejected exceeds the true one with
    probability at most α. If each of k ≥ 1 distance bounds fails with probability at most α/k, then
    all hold except with probability α. Both statements hold together except with probability
    [factor]·α, where [factor] = 2. Nothing is assumed about dependence. *)
Definition scan_coverage_statement (factor : R) : Prop :=
  forall (Outcome : Type) (Pr : (Outcome -> bool) -> R) rejects degree degree_count fails k alpha,
    is_outer_probability Pr -> (0 < k)%nat -> 0 <= alpha ->
    Pr (rejects degree) <= alpha -> (forall i, (i < k)%nat -> Pr (fails i) <= alpha / INR k) ->
    let is_above w := Nat.ltb degree (first_not_rejected (fun d => rejects d w) 0 degree_count) in
    let any_fails w := existsb (fun i => fails i w) (seq 0 k) in
    Pr is_above <= alpha /\ Pr any_fails <= alpha /\
    Pr (fun w => is_above w || any_fails w) <= factor * alpha.
