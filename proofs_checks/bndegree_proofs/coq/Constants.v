(* Generated from the Python constants by `python -m bndegree_proofs.formal --write`.
   Do not edit. `autounfold with constants` unfolds every definition of this file. *)
From Coq Require Import Reals.
Local Open Scope R_scope.

Definition test_alpha_weights_likelihood : R := 1 / 10.
Definition test_alpha_weights_witness : R := 1 / 2.
Definition test_alpha_weights_collisions : R := 2 / 5.
Definition full_set_alpha_weight : R := 3 / 4.
Definition node_alpha_weights_1 : R := 1 / 2.
Definition node_alpha_weights_2 : R := 1 / 8.
Definition node_alpha_weights_3 : R := 1 / 8.
Definition node_alpha_weights_all : R := 1 / 4.
Definition query_alpha_weights_closed_form : R := 1 / 10.
Definition query_alpha_weights_moment_bound : R := 1 / 10.
Definition query_alpha_weights_permutation : R := 4 / 5.
Definition wide_alpha_weights_summary : R := 1 / 2.
Definition wide_alpha_weights_full_query : R := 1 / 2.
Definition distance_alpha_weights_cell_inequality : R := 13 / 20.
Definition distance_alpha_weights_mass_left_out : R := 1 / 10.
Definition distance_alpha_weights_effective_cells : R := 1 / 20.
Definition distance_alpha_weights_well_filled_cells : R := 1 / 5.
Definition promise_alpha_weights_likelihood_ratio : R := 1 / 20.
Definition promise_alpha_weights_outside_mass : R := 1 / 20.
Definition promise_alpha_weights_assumption_free_bound : R := 9 / 10.
Definition misfit_alpha_weights_likelihood : R := 1 / 2.
Definition misfit_alpha_weights_selected_witness : R := 1 / 4.
Definition misfit_alpha_weights_non_pilot_sample : R := 1 / 4.
Definition cell_max_tilt : R := 1 / 2.
Definition cell_constant_at_zero : R := 9 / 2.
Definition cell_constant_slope : R := 5 / 2.
Definition mgf_correction_intercept : R := 4 / 5.
Definition mgf_correction_slope : R := 1.
Definition max_cell_cost : R := 16 / 15.
Definition max_cell_spread : R := 3 / 5.
Definition add_k_factor : R := 19 / 8.
Definition mass_factor : R := 1 / 100.
Definition support_factor : R := 3.
Definition support_failure : R := 1 / 60.
Definition learning_failure : R := 1 / 60.
Definition chi2_factor : R := 14.
Definition cell_floor : R := 1 / 10.
Definition light_weight : R := 3 / 2.
Definition test_factor : R := 9.
Definition test_cut : R := 7 / 5.
Definition tv_accuracy : R := 2 / 25.
Definition tv_row_factor : R := 8.
Definition tv_mass_cut : R := 1 / 10.
Definition failure : R := 1 / 3.
Definition row_error_factor : R := 1.
Definition eq_4_1_floor : R := 1.
Definition count_deviation_factor : R := 2.
Definition add_k_printed_smoothing_factor : R := 200.
Definition laplace_rate_factor : R := 1.
Definition add_k_deviance_bound_factor : R := 1.
Definition chi2_minimax_lower_bound_factor : R := 1.
Definition chi2_minimax_upper_bound_factor : R := 35.
Definition eq_4_4_factor : R := 1.
Definition product_bound_factor : R := 1.
Definition compound_growth_factor : R := 43 / 25.
Definition algorithm_1_gap : R := 4.
Definition algorithm_2_copies : R := 2.
Definition support_sets_factor : R := 1.
Definition parent_mass_factor : R := 1.
Definition eq_4_7_factor : R := 1.
Definition eq_4_8_fallback : R := 1.
Definition eq_4_9_factor : R := 1.
Definition chi2_expansion_two : R := 2.
Definition eq_4_11_factor : R := 1.
Definition lemma_4_3_factor : R := 2.
Definition lemma_4_4_factor : R := 1.
Definition eq_4_12_factor : R := 1.
Definition learning_rows_factor : R := 4.
Definition lemma_4_1_factor : R := 18 / 5.
Definition definition_4_1_spike : R := 1.
Definition fact_4_1_factor : R := 1.
Definition fact_4_2_factor : R := 1.
Definition eq_4_16_factor : R := 1.
Definition eq_4_17_factor : R := 1.
Definition eq_4_19_factor : R := 2.
Definition eq_4_27_factor : R := 2.
Definition unseen_chance_factor : R := 1.
Definition closing_steps_divisor : R := 4.
Definition proposition_4_2_divisor : R := 4.
Definition bayes_risk_factor : R := 1.
Definition identity_moments_two : R := 2.
Definition hellinger_split_factor : R := 1 / 2.
Definition section_5_1_factor : R := 9 / 2.
Definition kept_row_recurrence_factor : R := 1.
Definition amplification_runs_per_log : R := 17.
Definition dag_count_factor : R := 1.
Definition theorem_5_1_runs_per_log : R := 17.
Definition theorem_1_1_factor : R := 310.
Definition notes_parameter_count_spare : R := 1.
Definition notes_maximum_likelihood_pseudocount : R := 0.
Definition notes_pearson_factor : R := 4.
Definition notes_mutual_information_power : R := 1.
Definition notes_decision_rule_factor : R := 1.
Definition notes_likelihood_score_factor : R := 1.
Definition notes_bayesian_score_pseudocount : R := 1.
Definition notes_bic_dimension : R := 1.
Definition multinomial_kl_freedom : R := 1.
Definition bounded_mean_factor : R := 1.
Definition well_filled_bound_factor : R := 1.
Definition hellinger_to_tv_two : R := 2.
Definition scan_coverage_factor : R := 2.
Definition misfit_lower_bound_two : R := 2.
Definition promise_bound_two : R := 2.
Definition last_variable_missing : R := 0.
Definition witness_closed_form_freedom : R := 1.
Definition witness_permutation_own : R := 1.
Definition permutation_g_divisor : R := 4.
Definition split_likelihood_added : R := 1.
Definition collision_moments_two : R := 2.
Definition collision_jensen_factor : R := 1.
Definition collision_cantelli_factor : R := 1.
Definition cluster_bound_factor : R := 1.

Create HintDb constants.
#[export] Hint Unfold test_alpha_weights_likelihood test_alpha_weights_witness
  test_alpha_weights_collisions full_set_alpha_weight node_alpha_weights_1 node_alpha_weights_2
  node_alpha_weights_3 node_alpha_weights_all query_alpha_weights_closed_form
  query_alpha_weights_moment_bound query_alpha_weights_permutation wide_alpha_weights_summary
  wide_alpha_weights_full_query distance_alpha_weights_cell_inequality
  distance_alpha_weights_mass_left_out distance_alpha_weights_effective_cells
  distance_alpha_weights_well_filled_cells promise_alpha_weights_likelihood_ratio
  promise_alpha_weights_outside_mass promise_alpha_weights_assumption_free_bound
  misfit_alpha_weights_likelihood misfit_alpha_weights_selected_witness
  misfit_alpha_weights_non_pilot_sample cell_max_tilt cell_constant_at_zero cell_constant_slope
  mgf_correction_intercept mgf_correction_slope max_cell_cost max_cell_spread add_k_factor
  mass_factor support_factor support_failure learning_failure chi2_factor cell_floor light_weight
  test_factor test_cut tv_accuracy tv_row_factor tv_mass_cut failure row_error_factor eq_4_1_floor
  count_deviation_factor add_k_printed_smoothing_factor laplace_rate_factor
  add_k_deviance_bound_factor chi2_minimax_lower_bound_factor chi2_minimax_upper_bound_factor
  eq_4_4_factor product_bound_factor compound_growth_factor algorithm_1_gap algorithm_2_copies
  support_sets_factor parent_mass_factor eq_4_7_factor eq_4_8_fallback eq_4_9_factor
  chi2_expansion_two eq_4_11_factor lemma_4_3_factor lemma_4_4_factor eq_4_12_factor
  learning_rows_factor lemma_4_1_factor definition_4_1_spike fact_4_1_factor fact_4_2_factor
  eq_4_16_factor eq_4_17_factor eq_4_19_factor eq_4_27_factor unseen_chance_factor
  closing_steps_divisor proposition_4_2_divisor bayes_risk_factor identity_moments_two
  hellinger_split_factor section_5_1_factor kept_row_recurrence_factor amplification_runs_per_log
  dag_count_factor theorem_5_1_runs_per_log theorem_1_1_factor notes_parameter_count_spare
  notes_maximum_likelihood_pseudocount notes_pearson_factor notes_mutual_information_power
  notes_decision_rule_factor notes_likelihood_score_factor notes_bayesian_score_pseudocount
  notes_bic_dimension multinomial_kl_freedom bounded_mean_factor well_filled_bound_factor
  hellinger_to_tv_two scan_coverage_factor misfit_lower_bound_two promise_bound_two
  last_variable_missing witness_closed_form_freedom witness_permutation_own permutation_g_divisor
  split_likelihood_added collision_moments_two collision_jensen_factor collision_cantelli_factor
  cluster_bound_factor : constants.
