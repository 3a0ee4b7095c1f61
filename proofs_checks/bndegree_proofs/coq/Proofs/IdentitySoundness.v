(* The identity tester rejects a distribution that is far from its hypothesis. *)
From BnDegree.Library Require Import Divergences.
From BnDegree.Model Require Import IdentityTester.
From BnDegree.Proofs Require Import CellInequality.

Lemma light_cell_log_mgf_bound mu nu lambda s :
  0 <= mu -> 0 <= nu -> 0 <= lambda -> 0 < s <= 1 / 2 ->
  1 <= (1 - s) * (1 + lambda * s + (lambda * s) ^ 2 / 2) ->
  has_log_mgf_bound mu (fun n => - s * (lambda * INR n + nu)) (- s * (sqrt mu - sqrt nu) ^ 2).
Proof.
  intros Hmu Hnu Hlambda Hs Hweight.
  apply (linear_log_mgf_bound mu (- (lambda * s)) (- s * nu)); [intro; ring|].
  assert (Hexp : exp (- (lambda * s)) <= 1 - s).
  { assert (Hsign : 0 <= lambda * s) by (apply Rmult_le_pos; lra).
    pose proof (exp_opp_mult_le_1 _ _ (exp_ge_quadratic _ Hsign)).
    pose proof (pow2_ge_0 (lambda * s)).
    apply Rmult_le_reg_r with (1 + lambda * s + (lambda * s) ^ 2 / 2); lra. }
  apply (Rmult_le_compat_l mu _ _ Hmu) in Hexp.
  replace ((sqrt mu - sqrt nu) ^ 2) with (sqrt mu ^ 2 + sqrt nu ^ 2 - 2 * (sqrt mu * sqrt nu))
    by ring.
  rewrite !pow2_sqrt by easy.
  pose proof (Rmult_le_pos s _ ltac:(lra) (Rmult_le_pos _ _ (sqrt_pos mu) (sqrt_pos nu))). lra.
Qed.

(* TV(P, Q) ≤ P(not S) + 2·√(Σ over S of (√p − √q)²). *)
Lemma total_variation_split {A} (space : list A) p q support :
  is_distribution space p -> is_distribution space q ->
  total_variation space p q <=
  mass space p (fun x => negb (support x)) +
  2 * sqrt (sum space (fun x => indicator (support x) * (sqrt (p x) - sqrt (q x)) ^ 2)).
Proof.
  intros [Hp Hp_total] [Hq Hq_total].
  set (gap x := indicator (support x) * Rabs (p x - q x)).
  set (squares := sum space (fun x => indicator (support x) * _)).
  assert (Hinside : sum space gap ^ 2 <= squares * sum space (fun x => 2 * (p x + q x))).
  { apply cauchy_schwarz_general. intros x Hx. specialize (Hp x Hx). specialize (Hq x Hx).
    pose proof (pow2_ge_0 (sqrt (p x) - sqrt (q x))) as Hsquare.
    unfold gap. destruct (support x); cbn [indicator]; repeat split; try lra.
    rewrite !Rmult_1_l, pow2_abs. rewrite <- (pow2_sqrt _ Hp), <- (pow2_sqrt _ Hq) at 1.
    rewrite <- (pow2_sqrt _ Hp) at 3. rewrite <- (pow2_sqrt _ Hq) at 3.
    pose proof (Rmult_le_pos _ _ Hsquare Hsquare). lra. }
  rewrite sum_scale, sum_plus, Hp_total, Hq_total in Hinside.
  pose proof (le_sqrt_of_square_le (sum space gap / 2) squares ltac:(lra)).
  assert (Hsplit : sum space (fun x => Rabs (p x - q x) + (p x - q x)) <=
                   sum space (fun x => 2 * (indicator (negb (support x)) * p x + gap x))).
  { apply sum_le. intros x Hx. specialize (Hp x Hx). specialize (Hq x Hx).
    unfold gap, Rabs. destruct (support x), Rcase_abs; simpl; lra. }
  rewrite sum_scale, !sum_plus, sum_minus in Hsplit. unfold total_variation, mass.
  change (sum space (fun x => p x)) with (sum space p) in Hsplit. lra.
Qed.

Section Soundness.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}).
  Variables (space : list A) (plan : identity_plan) (p q : A -> R) (at_zero slope error : R).
  Hypotheses (Hzero : 9 / 2 <= at_zero) (Hslope : 5 / 2 <= slope).
  Hypotheses (Hunique : NoDup space) (Hp : is_distribution space p) (Hq : is_distribution space q).
  Hypothesis Hplan : is_valid_identity_plan plan.
  Hypothesis Herror : bounds_false_acceptance plan (INR (length space)) at_zero slope error.
  Notation m := (INR (test_row_count plan)).
  Notation Pr := (poisson_probability space p m).

  Lemma statistic_lower_tail is_included :
    2 * plan_accuracy plan <=
      sum space (fun x => indicator (is_included x) * (sqrt (p x) - sqrt (q x)) ^ 2) ->
    Pr (is_below_threshold eq_dec space plan q is_included) <= error.
  Proof.
    intro Hfar. destruct Hplan as (Hm & _ & _ & Hlambda), Herror as (s & Hs & Hweight & Hbound).
    set (cost := (at_zero + slope * s) * s ^ 2) in *.
    assert (Hcost : 0 <= cost).
    { apply Rmult_le_pos; [clear - Hzero Hslope Hs; nra | apply pow2_ge_0]. }
    set (floor := plan_floor_factor plan * plan_accuracy plan / INR (length space)).
    eapply Rle_trans; [|exact Hbound]. eapply Rle_trans; [|apply exp_monotone].
    - apply (poisson_chernoff eq_dec space p m Hunique Hp (pos_INR _)
        (fun x n =>
           - s * (indicator (is_included x) * cell_term m floor (plan_light_weight plan) (q x) n))
        (fun x => cost - s * m * (indicator (is_included x) * (sqrt (p x) - sqrt (q x)) ^ 2))
        (- s * (plan_threshold_factor plan * m * plan_accuracy plan))).
      + intros x Hx. pose proof (proj1 Hp x Hx) as Hpx. pose proof (proj1 Hq x Hx) as Hqx.
        assert (Hmu : 0 <= m * p x) by (apply Rmult_le_pos; lra).
        assert (Hroots : (sqrt (m * p x) - sqrt (m * q x)) ^ 2 = m * (sqrt (p x) - sqrt (q x)) ^ 2).
        { rewrite !sqrt_mult, <- Rmult_minus_distr_l, Rpow_mult_distr, pow2_sqrt; lra. }
        destruct (is_included x); cbn [indicator].
        2: { apply (linear_log_mgf_bound _ 0 0); [intro; ring | rewrite exp_0; lra]. }
        unfold cell_term. destruct (is_heavy floor (q x)) eqn:Hheavy.
        * apply andb_prop in Hheavy as [_ Hpositive%Rltb_true].
          eapply log_mgf_bound_weaken with (shift := 0).
          -- apply (cell_log_mgf_bound at_zero slope _ (m * q x) s); auto using Rmult_lt_0_compat.
          -- intro n. cbv beta. ring.
          -- rewrite Hroots. unfold cost. lra.
        * eapply log_mgf_bound_weaken with (shift := 0).
          -- apply (light_cell_log_mgf_bound _ (m * q x) (plan_light_weight plan) s);
               auto using Rmult_le_pos, pos_INR.
          -- intro n. cbv beta. ring.
          -- rewrite Hroots. lra.
      + intros sample _ Haccept%Rleb_true. unfold additive_statistic. rewrite sum_scale.
        apply Rmult_le_compat_neg_l; [lra | exact Haccept].
    - rewrite sum_minus, sum_const, sum_scale.
      apply (Rmult_le_compat_l (s * m)) in Hfar; [lra | apply Rmult_le_pos; lra].
  Qed.

  Theorem hellinger_tester_soundness :
    plan_accuracy plan <= hellinger_squared space p q ->
    Pr (hellinger_tester_accepts eq_dec space plan q) <= error.
  Proof.
    unfold hellinger_squared. intro Hfar. apply statistic_lower_tail. rewrite sum_scale.
    cbn [indicator]. lra.
  Qed.

  Theorem tv_tester_soundness epsilon k support :
    bounds_low_outside_count plan epsilon k error -> epsilon <= total_variation space p q ->
    Pr (tv_tester_accepts eq_dec space plan q k support) <= error.
  Proof.
    intros (w & Hk & Hw & Haccuracy & Hbound) Hfar. pose proof Hplan as [Hm _].
    pose proof (total_variation_split space p q support Hp Hq) as Hsplit.
    set (squares := sum space (fun x => indicator (support x) * _)) in Hsplit.
    destruct (Rle_lt_dec (2 * plan_accuracy plan) squares) as [Hinside | Houtside].
    - eapply Rle_trans; [|exact (statistic_lower_tail support Hinside)].
      apply (poisson_probability_le _ _ _ Hp (pos_INR _)). now intros sample _ [? _]%andb_prop.
    - pose proof (sqrt_le_of_le_square squares ((epsilon - w) / 2) ltac:(lra) ltac:(lra)).
      eapply Rle_trans; [|exact Hbound].
      replace (m * _ / _) with ((w * m - k * m) ^ 2 / (2 * (w * m))) by (field; lra).
      eapply Rle_trans;
        [|apply (poisson_count_lower_tail space p m (fun x => negb (support x)) Hp (pos_INR _))].
      + apply (poisson_probability_le _ _ _ Hp (pos_INR _)). now intros sample _ [_ ?]%andb_prop.
      + split; [now apply Rmult_lt_0_compat|]. rewrite Rmult_comm. apply Rmult_le_compat_l; lra.
      + apply Rmult_le_compat_r; lra.
  Qed.
End Soundness.
