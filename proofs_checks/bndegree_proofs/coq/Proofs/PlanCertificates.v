(* Lemmas and tactics that verify the side conditions of a plan with rational parameters. *)
From BnDegree.Library Require Export Enclosures.
From BnDegree.Model Require Export Testers.
From BnDegree.Proofs Require Export LibraryPlan.

Lemma INR_to_nat z : (0 <= z)%Z -> INR (Z.to_nat z) = IZR z.
Proof. intro Hz. now rewrite INR_IZR_INZ, Z2Nat.id. Qed.

Lemma exp_le_of_exponent L x bound : x <= - L -> 1 <= bound * exp L -> exp x <= bound.
Proof.
  intros Hx%exp_monotone Hbound. apply (Rle_trans _ _ _ Hx). rewrite exp_Ropp.
  rewrite <- (Rmult_1_l (/ _)). apply div_le_iff; [apply exp_pos | easy].
Qed.

(* For a large whole exponent, a power of a bound on e is much cheaper than [enclose_exp]. *)
Lemma exp_ge_power k x : x = INR k -> (2718281 / 1000000) ^ k <= exp x.
Proof.
  intros ->. rewrite <- (Rmult_1_r (INR k)), <- exp_pow. apply pow_incr.
  pose proof exp_1_bounds. lra.
Qed.

Ltac bound_exp_below k x := pose proof (exp_ge_power k x ltac:(simpl; lra)).

Lemma scaled_ln_le L factor x bound :
  0 <= factor -> 0 < x -> factor * L <= bound -> x <= exp L -> factor * ln x <= bound.
Proof. intros Hfactor Hx Hbound Hexp%ln_le_iff; [nra | easy]. Qed.

(* Unfolds the side conditions of a literal plan on binary variables. Sample sizes are written
   with [Z.to_nat], and are never expanded to unary numbers. *)
Ltac unfold_side_conditions :=
  unfold is_sufficient_test_plan, is_sufficient_plan, is_valid_identity_plan,
    bounds_false_acceptance, bounds_false_rejection, bounds_low_outside_count,
    bounds_high_outside_count;
  cbv beta iota zeta delta [plan_distance plan_of_learner plan_of_tester max_outside_fraction
    plan_threshold plan_smoothing plan_row_error support_row_count learning_row_count
    test_row_count plan_accuracy plan_floor_factor plan_light_weight plan_threshold_factor];
  rewrite binary_cell_count, length_binary_arities, !INR_to_nat by easy;
  rewrite !INR_IZR_INZ; cbn [Z.of_nat Pos.of_succ_nat Pos.succ].
