(* The claims on one cell's statistic, at the library's constants. *)
From Coq Require Import Reals Lra.
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Poisson.
From BnDegree.Statements Require Import Cells.
From BnDegree.Proofs Require Import CellInequality RefinedCellInequality.
Open Scope R_scope.

Theorem cell_inequality_holds :
  cell_inequality_statement cell_constant_at_zero cell_constant_slope cell_max_tilt.
Proof.
  intros mu nu s Hmu Hnu Hs. apply (log_mgf_bound_ln mu Hmu), cell_log_mgf_bound;
    autounfold with constants in *; lra.
Qed.

Theorem refined_cell_inequality_holds :
  refined_cell_inequality_statement mgf_correction_intercept mgf_correction_slope cell_max_tilt.
Proof.
  intros mu nu s Hmu Hnu Hs. apply (log_mgf_bound_ln mu Hmu), refined_cell_log_mgf_bound;
    autounfold with constants in *; lra.
Qed.

Example cell_inequality_instance : exists mu nu s, 0 <= mu /\ 0 < nu /\ 0 < s <= cell_max_tilt.
Proof. exists 1, 1, cell_max_tilt. autounfold with constants. lra. Qed.

Theorem identity_moments_holds : identity_moments_statement identity_moments_two.
Proof. intros mu nu _. apply cell_moments. Qed.
