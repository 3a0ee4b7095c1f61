(* The claims about the degree test, for the constants of the library. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Sums.
From BnDegree.Statements Require Import TailBounds Likelihood Collisions Witness ContingencyTables.
From BnDegree.Statements Require Import Affinity DivergenceBounds Decision Permutations.
From BnDegree.Proofs Require Import TailBounds WitnessPermutation SplitLikelihood ClusterBound.
From BnDegree.Proofs Require Import CollisionMoments Collisions LastVariable WitnessClosedForm.
From BnDegree.Proofs Require Import ContingencyTables AffinityBound WellFilledBound.
From BnDegree.Proofs Require Import DivergenceBounds Decision.

Theorem multinomial_kl_holds : multinomial_kl_statement multinomial_kl_freedom.
Proof. apply multinomial_kl_general; autounfold with constants; lra. Qed.

Theorem bounded_mean_holds : bounded_mean_statement bounded_mean_factor.
Proof. apply bounded_mean_general; autounfold with constants; lra. Qed.

Theorem witness_permutation_holds : witness_permutation_statement witness_permutation_own.
Proof. apply witness_permutation_general; autounfold with constants; lra. Qed.

Theorem split_likelihood_holds : split_likelihood_statement split_likelihood_added.
Proof. apply split_likelihood_general; autounfold with constants; lra. Qed.

Theorem cluster_bound_holds : cluster_bound_statement cluster_bound_factor.
Proof. apply cluster_bound_general; autounfold with constants; lra. Qed.

Theorem collision_moments_holds : collision_moments_statement collision_moments_two.
Proof. apply collision_moments_general; autounfold with constants; lra. Qed.

Theorem collision_cantelli_holds : collision_cantelli_statement collision_cantelli_factor.
Proof. apply collision_cantelli_general; autounfold with constants; lra. Qed.

Theorem collision_jensen_holds : collision_jensen_statement collision_jensen_factor.
Proof. apply collision_jensen_general; autounfold with constants; lra. Qed.

Theorem last_variable_holds : last_variable_statement last_variable_missing.
Proof. apply last_variable_general; autounfold with constants; lra. Qed.

Theorem witness_closed_form_holds : witness_closed_form_statement witness_closed_form_freedom.
Proof. apply witness_closed_form_general; autounfold with constants; lra. Qed.

Theorem permutation_g_holds : permutation_g_statement permutation_g_divisor.
Proof. apply permutation_g_general; autounfold with constants; lra. Qed.

Theorem affinity_bound_holds :
  affinity_bound_statement mgf_correction_intercept mgf_correction_slope cell_max_tilt
    max_cell_cost max_cell_spread.
Proof. apply affinity_bound_general; autounfold with constants; lra. Qed.

Theorem well_filled_bound_holds : well_filled_bound_statement well_filled_bound_factor.
Proof. apply well_filled_bound_general; autounfold with constants; lra. Qed.

Theorem misfit_lower_bound_holds : misfit_lower_bound_statement misfit_lower_bound_two.
Proof. apply misfit_lower_bound_general; autounfold with constants; lra. Qed.

Theorem promise_bound_holds : promise_bound_statement promise_bound_two.
Proof. apply promise_bound_general; autounfold with constants; lra. Qed.

Theorem scan_coverage_holds : scan_coverage_statement scan_coverage_factor.
Proof. apply scan_coverage_general; autounfold with constants; lra. Qed.

Theorem alpha_shares_holds :
  alpha_shares_statement
    test_alpha_weights_likelihood test_alpha_weights_witness test_alpha_weights_collisions
    full_set_alpha_weight
    node_alpha_weights_1 node_alpha_weights_2 node_alpha_weights_3 node_alpha_weights_all
    query_alpha_weights_closed_form query_alpha_weights_moment_bound query_alpha_weights_permutation
    distance_alpha_weights_cell_inequality distance_alpha_weights_mass_left_out
    distance_alpha_weights_effective_cells distance_alpha_weights_well_filled_cells
    promise_alpha_weights_likelihood_ratio promise_alpha_weights_outside_mass
    promise_alpha_weights_assumption_free_bound
    misfit_alpha_weights_likelihood misfit_alpha_weights_selected_witness
    misfit_alpha_weights_non_pilot_sample
    wide_alpha_weights_summary wide_alpha_weights_full_query.
Proof.
  unfold alpha_shares_statement.
  apply (Forall_impl _ (fun weights => and_ind (bonferroni_weights weights))).
  repeat match goal with
         | |- Forall _ _ => constructor
         | |- _ /\ _ => split
         end; cbn [sum]; autounfold with constants; lra.
Qed.
