(* The identity tester accepts a distribution that is close to its hypothesis in χ². *)
From BnDegree.Library Require Import Divergences.
From BnDegree.Model Require Import IdentityTester.

Definition cell_term_mean (m floor lambda p q : R) : R :=
  m * (if is_heavy floor q then (p - q) ^ 2 / q else lambda * p + q).

Definition cell_term_variance (m floor lambda p q : R) : R :=
  if is_heavy floor q then 2 * (p / q) ^ 2 + 4 * m * (p / q) * ((p - q) ^ 2 / q)
  else m * lambda ^ 2 * p.

Lemma cell_term_moments weight m floor lambda p q :
  0 < m ->
  has_poisson_moments (m * p) (fun n => weight * cell_term m floor lambda q n)
    (weight * cell_term_mean m floor lambda p q)
    (weight ^ 2 * cell_term_variance m floor lambda p q).
Proof.
  intro Hm. unfold cell_term, cell_term_mean, cell_term_variance, cell_statistic.
  destruct (is_heavy floor q) eqn:Hheavy.
  - apply andb_prop in Hheavy as [_ Hq%Rltb_true].
    apply (poisson_quadratic_moments _ (weight / (m * q)) (-2 * weight) (weight * m * q));
      intros; field; lra.
  - apply (poisson_quadratic_moments _ 0 (weight * lambda) (weight * m * q)); intros; ring.
Qed.

Section OneCell.
  Variables m floor lambda r max_ratio : R.
  Hypotheses (Hm : 0 < m) (Hfloor : 0 < floor) (Hlambda : 0 <= lambda) (Hr : 0 < r).
  Hypothesis Hratio : 0 <= max_ratio.

  (* Bounds for a cell that adds [error] to χ² and [outside] to the mass outside of the support. *)
  Definition cell_mean_bound error outside : R :=
    m * (error + (1 + lambda / 2) ^ 2 * floor + lambda * outside).

  Definition cell_variance_bound error outside : R :=
    2 * (1 + r) + (2 * (1 + 1 / r) / floor + 4 * m * (1 + max_ratio)) * error +
    lambda * cell_mean_bound error outside.

  Lemma cell_bounds_nonneg error outside :
    0 <= error -> 0 <= outside ->
    m * (error + lambda * outside) <= cell_mean_bound error outside /\
    0 <= cell_mean_bound error outside /\
    lambda * cell_mean_bound error outside <= cell_variance_bound error outside.
  Proof.
    intros Herror Houtside. pose proof (Rmult_le_pos _ _ Hlambda Houtside).
    pose proof (Rmult_le_pos _ floor (pow2_ge_0 (1 + lambda / 2)) ltac:(lra)).
    repeat split; [apply Rmult_le_compat_l; lra | apply Rmult_le_pos; lra|].
    pose proof (div_nonneg 1 r ltac:(lra) ltac:(lra)).
    pose proof (div_nonneg (2 * (1 + 1 / r)) floor ltac:(lra) ltac:(lra)).
    pose proof (Rmult_le_pos m max_ratio ltac:(lra) Hratio).
    pose proof (Rmult_le_pos (2 * (1 + 1 / r) / floor + 4 * m * (1 + max_ratio)) error
      ltac:(lra) Herror).
    unfold cell_variance_bound. lra.
  Qed.

  Lemma outside_cell_bounds p :
    0 <= p ->
    cell_term_mean m floor lambda p 0 <= cell_mean_bound 0 p /\
    cell_term_variance m floor lambda p 0 <= cell_variance_bound 0 p.
  Proof.
    intro Hp. destruct (cell_bounds_nonneg 0 p (Rle_refl 0) Hp) as (Hmean & _ & Hvariance).
    unfold cell_term_mean, cell_term_variance, is_heavy.
    rewrite (proj2 (Rleb_false floor 0)) by easy. cbn [andb].
    pose proof (Rmult_le_compat_l _ _ _ Hlambda Hmean). lra.
  Qed.

  Lemma heavy_variance_bound ratio error :
    0 <= error -> (ratio - 1) ^ 2 <= error / floor -> error / floor <= max_ratio ^ 2 ->
    2 * ratio ^ 2 + 4 * m * ratio * error <=
    2 * (1 + r) + (2 * (1 + 1 / r) / floor + 4 * m * (1 + max_ratio)) * error.
  Proof.
    intros Herror Hgap Hmax.
    pose proof (le_of_square_le (ratio - 1) max_ratio Hratio ltac:(lra)) as Hlinear.
    apply (Rmult_le_compat_l (m * error)) in Hlinear; [|apply Rmult_le_pos; lra].
    pose proof (square_div_tangent (ratio - 1) r 1 Hr).
    pose proof (div_nonneg 1 r ltac:(lra) ltac:(lra)).
    apply (Rmult_le_compat_l (1 + 1 / r)) in Hgap; lra.
  Qed.

  Lemma support_cell_bounds p q :
    let error := (p - q) ^ 2 / q in
    0 <= p -> 0 < q -> error <= max_ratio ^ 2 * floor ->
    cell_term_mean m floor lambda p q <= cell_mean_bound error 0 /\
    cell_term_variance m floor lambda p q <= cell_variance_bound error 0.
  Proof.
    intros error Hp Hq Hmax.
    assert (Herror : 0 <= error) by (apply div_nonneg; [apply pow2_ge_0 | lra]).
    destruct (cell_bounds_nonneg error 0 Herror (Rle_refl 0)) as (Hmean & Hsign & Hvariance).
    unfold cell_term_mean, cell_term_variance, is_heavy. fold error.
    rewrite (proj2 (Rltb_true 0 q)), andb_true_r by easy.
    destruct (Rleb_spec floor q) as [Hheavy | Hlight].
    - split; [lra|]. pose proof (Rmult_le_pos _ _ Hlambda Hsign).
      eapply Rle_trans; [apply heavy_variance_bound | unfold cell_variance_bound; lra].
      + easy.
      + apply le_div_iff; [easy|].
        replace error with ((p / q - 1) ^ 2 * q) by (unfold error; field; lra).
        apply Rmult_le_compat_l; [apply pow2_ge_0 | easy].
      + now apply div_le_iff.
    - assert (Hlinear : m * (lambda * p + q) <= cell_mean_bound error 0).
      { apply Rmult_le_compat_l; [lra|].
        pose proof (square_div_tangent (p - q) q (lambda / 2) Hq) as Htangent.
        fold error in Htangent.
        pose proof (Rmult_le_compat_l _ q floor (pow2_ge_0 (1 + lambda / 2)) ltac:(lra)).
        pose proof (Rmult_le_pos _ q (pow2_ge_0 lambda) ltac:(lra)). lra. }
      split; [easy|]. apply (Rmult_le_compat_l _ _ _ Hlambda) in Hlinear.
      pose proof (Rmult_le_pos lambda (m * q) Hlambda ltac:(apply Rmult_le_pos; lra)). lra.
  Qed.
End OneCell.

Lemma cell_count_ge_1 {A} (space : list A) p : is_distribution space p -> 1 <= INR (length space).
Proof.
  intros [_ Htotal]. destruct space; [simpl in Htotal; lra|].
  apply (le_INR 1). simpl. lia.
Qed.

Section Completeness.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}).
  Variables (space : list A) (plan : identity_plan) (p q : A -> R) (support : A -> bool) (a : R).
  Hypotheses (Hunique : NoDup space) (Hp : is_distribution space p).
  Hypothesis Hplan : is_valid_identity_plan plan.
  Hypothesis Hpositive : forall x, In x space -> support x = true -> 0 < q x.
  Hypothesis Hchi2 : chi2 (filter support space) p q <= a * plan_accuracy plan.
  Notation m := (INR (test_row_count plan)).
  Notation D := (INR (length space)).
  Notation e := (plan_accuracy plan).
  Notation f := (plan_floor_factor plan).
  Notation lambda := (plan_light_weight plan).
  Notation Pr := (poisson_probability space p m).

  Lemma statistic_upper_tail is_included o error :
    (forall x, In x space -> is_included x = true -> support x = false -> q x = 0) ->
    mass space p (fun x => is_included x && negb (support x)) <= o * e ->
    bounds_false_rejection plan D a o error ->
    Pr (fun sample => negb (is_below_threshold eq_dec space plan q is_included sample)) <= error.
  Proof.
    intros Hzero Houtside (Hmu & r & Hr & Hratio & Hbound). cbv zeta in Hbound.
    destruct Hplan as (Hm & He & Hf & Hlambda). pose proof (cell_count_ge_1 space p Hp) as HD.
    set (mu := a + _ + _) in *. set (floor := f * e / D).
    assert (Hfloor : 0 < floor) by (apply Rdiv_lt_0_compat; [now apply Rmult_lt_0_compat | lra]).
    assert (Hroot : 0 <= r * sqrt D) by (apply Rmult_le_pos; [lra | apply sqrt_pos]).
    set (cell_error x := indicator (support x) * ((p x - q x) ^ 2 / q x)).
    set (cell_outside x := indicator (is_included x && negb (support x)) * p x).
    assert (Herrors : sum space cell_error <= a * e).
    { unfold cell_error. now rewrite <- sum_filter. }
    assert (Herrors_floor : sum space cell_error <= r ^ 2 * D * floor).
    { replace (_ * floor) with (r ^ 2 * f * e) by (unfold floor; field; lra).
      apply (Rmult_le_compat_r e) in Hratio; lra. }
    assert (Hsign : forall x, In x space -> 0 <= cell_error x).
    { intros x Hx. unfold cell_error. destruct (support x) eqn:Hsupport; cbn [indicator]; [|lra].
      rewrite Rmult_1_l. apply div_nonneg; [apply pow2_ge_0 | now apply Rlt_le, Hpositive]. }
    set (mean x := indicator (is_included x) * cell_term_mean m floor lambda (p x) (q x)).
    set (variance x :=
      indicator (is_included x) ^ 2 * cell_term_variance m floor lambda (p x) (q x)).
    set (mean_bound x := cell_mean_bound m floor lambda (cell_error x) (cell_outside x)).
    assert (Hcells : forall x, In x space -> mean x <= mean_bound x /\
      variance x <=
        cell_variance_bound m floor lambda r (r * sqrt D) (cell_error x) (cell_outside x)).
    { intros x Hx. pose proof (proj1 Hp x Hx) as Hpx.
      pose proof (term_le_sum _ _ x Hsign Hx) as Hterm. specialize (Hsign x Hx).
      unfold mean, variance, mean_bound, cell_outside.
      destruct (is_included x) eqn:Hincluded; cbn [indicator andb].
      - unfold cell_error at 1 2. unfold cell_error at 1 in Hterm.
        destruct (support x) eqn:Hsupport; cbn [indicator negb] in *;
          rewrite pow1, !Rmult_1_l, Rmult_0_l.
        + apply support_cell_bounds; auto. rewrite Rpow_mult_distr, pow2_sqrt; lra.
        + rewrite (Hzero x) by easy. now apply outside_cell_bounds.
      - rewrite (Rmult_0_l (p x)).
        destruct (cell_bounds_nonneg m floor lambda r (r * sqrt D) Hm Hfloor Hlambda Hr Hroot
          (cell_error x) 0 Hsign (Rle_refl 0)) as (_ & Hmean & Hvariance).
        pose proof (Rmult_le_pos _ _ Hlambda Hmean). lra. }
    assert (Hmean : sum space mean_bound <= m * e * mu).
    { unfold mean_bound, cell_mean_bound.
      rewrite sum_scale, !sum_plus, sum_const, sum_scale, (Rmult_assoc m).
      apply Rmult_le_compat_l; [lra|].
      replace (D * _) with ((1 + lambda / 2) ^ 2 * f * e) by (unfold floor; field; lra).
      apply (Rmult_le_compat_l _ _ _ Hlambda) in Houtside.
      change (mass _ _ _) with (sum space cell_outside) in Houtside. unfold mu. lra. }
    eapply Rle_trans; [|exact Hbound].
    apply (poisson_cantelli eq_dec space p m Hunique Hp (pos_INR _)
      (fun x n => indicator (is_included x) * cell_term m floor lambda (q x) n) mean variance).
    - intros x _. now apply cell_term_moments.
    - eapply Rle_trans; [apply sum_le; intros x Hx; apply (proj2 (Hcells x Hx))|].
      unfold cell_variance_bound. rewrite 2!sum_plus, sum_const, !sum_scale. fold mean_bound.
      apply (Rmult_le_compat_l _ _ _ Hlambda) in Hmean.
      apply (Rmult_le_compat_l (m * (1 + r * sqrt D))) in Herrors; [|apply Rmult_le_pos; lra].
      pose proof (div_nonneg 1 r ltac:(lra) ltac:(lra)).
      apply (Rmult_le_compat_l ((1 + 1 / r) / floor)) in Herrors_floor; [|apply div_nonneg; lra].
      replace (_ * (r ^ 2 * D * floor)) with (r * (1 + r) * D) in Herrors_floor by (field; lra).
      lra.
    - repeat apply Rmult_lt_0_compat; lra.
    - intros sample _ Hreject%negb_true_iff%Rleb_false. unfold identity_statistic in Hreject.
      fold floor in Hreject.
      pose proof (sum_le space mean mean_bound (fun x Hx => proj1 (Hcells x Hx))). lra.
  Qed.

  Theorem hellinger_tester_completeness o error :
    (forall x, In x space -> support x = false -> q x = 0) ->
    1 - o * e <= mass space p support -> bounds_false_rejection plan D a o error ->
    1 - error <= Pr (hellinger_tester_accepts eq_dec space plan q).
  Proof.
    intros Hzero Hmass Herror.
    pose proof (statistic_upper_tail (fun _ => true) o error) as Htail. cbn [andb] in Htail.
    rewrite (poisson_probability_negb _ _ _ Hp (pos_INR _)), (mass_negb _ _ Hp) in Htail.
    enough (1 - Pr (hellinger_tester_accepts eq_dec space plan q) <= error) by lra.
    apply Htail; [auto | lra | easy].
  Qed.

  Theorem tv_tester_completeness o k statistic_error count_error :
    1 - o <= mass space p support -> bounds_false_rejection plan D a 0 statistic_error ->
    bounds_high_outside_count plan o k count_error ->
    1 - statistic_error - count_error <= Pr (tv_tester_accepts eq_dec space plan q k support).
  Proof.
    intros Hmass Hstatistic [Ho Hcount]. pose proof Hplan as [Hm _].
    apply (statistic_upper_tail support) in Hstatistic; [|congruence|].
    2: { unfold mass. rewrite sum_zero; [lra|]. intros x _. destruct (support x); simpl; ring. }
    replace (m * _ / _) with ((k * m - o * m) ^ 2 / (k * m + o * m)) in Hcount
      by (field; clear - Ho Hm; split; nra).
    pose proof (poisson_count_upper_tail space p m (fun x => negb (support x)) Hp (pos_INR _)
      (o * m) (k * m) ltac:(rewrite (mass_negb _ _ Hp); clear - Hmass Hm; nra)
      ltac:(clear - Ho Hm; nra)) as Htail.
    enough (Hreject : Pr (fun s => negb (tv_tester_accepts eq_dec space plan q k support s))
                      <= statistic_error + count_error)
      by (rewrite (poisson_probability_negb _ _ _ Hp (pos_INR _)) in Hreject; lra).
    eapply Rle_trans; [|exact (Rplus_le_compat _ _ _ _ Hstatistic (Rle_trans _ _ _ Htail Hcount))].
    eapply Rle_trans; [|apply (poisson_probability_or _ _ _ Hp (pos_INR _))].
    apply (poisson_probability_le _ _ _ Hp (pos_INR _)). intros sample _.
    unfold tv_tester_accepts. destruct is_below_threshold; [|easy].
    intros Houtside%negb_true_iff%Rleb_false. now apply Rltb_true.
  Qed.
End Completeness.
