(** The Bayes risk of the hard family, and Proposition 4.2.

    One draw with X1 = 1 reveals P. Without one, the best estimate is proportional to the root mean
    square of P(x) over the hidden points. *)
From Coq Require Import Classical_Prop.
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Risk.
From BnDegree.Model Require Import HiddenPoint.
From BnDegree.Statements Require Import LowerBound.
From BnDegree.Proofs Require Import LowerBoundFacts HiddenPoint.

Section BayesRisk.
  Variables (k : nat) (rare : R).
  Hypothesis Hrare : 0 <= rare <= 1.

  Local Notation points := (binary_cells k).
  Local Notation space := (binary_cells (S k)).
  Local Notation P hidden := (hidden_point_network (S k) hidden rare).

  Let root := sqrt (2 ^ k).
  Let normalizer := 1 + rare * (root - 1).
  Let root_mean_square (x : list nat) := if is_common x then (1 - rare) / 2 ^ k else rare / root.

  Local Lemma root_spec : 1 <= root /\ 2 ^ k = root ^ 2.
  Proof.
    pose proof (pow_R1_Rle 2 k ltac:(lra)). unfold root.
    split; [apply le_sqrt_of_square_le|rewrite pow2_sqrt]; lra.
  Qed.

  Local Lemma root_mean_square_nonneg x : 0 <= root_mean_square x.
  Proof.
    destruct root_spec as [Hroot Hsize]. unfold root_mean_square.
    destruct (is_common x); apply div_nonneg; nra.
  Qed.

  Local Lemma sum_root_mean_square : sum space root_mean_square = normalizer.
  Proof.
    destruct root_spec as [Hroot Hsize]. rewrite sum_binary_cells.
    unfold root_mean_square, is_common, normalizer. simpl.
    rewrite !sum_binary_cells_const, Hsize. field. lra.
  Qed.

  Local Lemma sum_squares_over_hidden x :
    In x space -> sum points (fun hidden => P hidden x ^ 2) = 2 ^ k * root_mean_square x ^ 2.
  Proof.
    destruct root_spec as [Hroot Hsize]. intros (y & Hy & [->| ->])%in_binary_cells.
    - rewrite <- sum_binary_cells_const. apply sum_ext. intros.
      now rewrite hidden_point_network_common.
    - rewrite (sum_ext _ _ (fun hidden => hidden_point_mass y hidden * rare ^ 2)).
      + rewrite sum_hidden_point_mass, Hsize by easy.
        change (root_mean_square _) with (rare / root). field. lra.
      + intros hidden Hin. rewrite hidden_point_network_rare by easy. unfold hidden_point_mass.
        do 2 destruct list_eq_dec; (congruence || (simpl; ring)).
  Qed.

  Local Lemma dominated_by_root_mean_square hidden :
    In hidden points -> is_dominated space (P hidden) root_mean_square.
  Proof.
    intros Hin x Hx Hzero.
    pose proof (term_le_sum points (fun h => P h x ^ 2) hidden (fun h _ => pow2_ge_0 _) Hin) as Hle.
    rewrite sum_squares_over_hidden, Hzero in Hle by easy. nra.
  Qed.

  Local Lemma mean_chi2_expansion q :
    is_distribution space q ->
    (forall hidden, In hidden points -> is_dominated space (P hidden) q) ->
    sum points (fun hidden => chi2 space (P hidden) q) / 2 ^ k =
    sum space (fun x => root_mean_square x ^ 2 / q x) - 1.
  Proof.
    intros [_ Hq1] Hdominated.
    rewrite (sum_ext _ _ (fun hidden => sum space (fun x => P hidden x ^ 2 / q x) - 1)).
    - rewrite sum_minus, sum_binary_cells_const, sum_swap.
      rewrite (sum_ext _ _ (fun x => 2 ^ k * (root_mean_square x ^ 2 / q x))).
      + rewrite sum_scale. field. apply pow_nonzero. lra.
      + intros x Hx. rewrite sum_div, sum_squares_over_hidden by easy. lra.
    - intros hidden Hin. rewrite chi2_expansion, Hq1 by auto.
      rewrite (proj2 (hidden_point_network_distribution k rare Hrare hidden Hin)). ring.
  Qed.

  Local Lemma mean_chi2_ge q :
    is_distribution space q ->
    (forall hidden, In hidden points -> is_dominated space (P hidden) q) ->
    normalizer ^ 2 - 1 <= sum points (fun hidden => chi2 space (P hidden) q) / 2 ^ k.
  Proof.
    intros Hq Hdominated. rewrite mean_chi2_expansion by easy. destruct Hq as [Hq Hq1].
    assert (Hfinite : is_dominated space root_mean_square q).
    { intros x Hx Hzero. pose proof (sum_squares_over_hidden x Hx) as Hsquares.
      rewrite sum_zero in Hsquares by (intros; rewrite Hdominated by easy; ring).
      symmetry in Hsquares. apply Rmult_integral in Hsquares as [Hsize|]; [|nra].
      destruct (pow_nonzero 2 k); [lra|easy]. }
    apply cauchy_schwarz_div in Hfinite; [|easy]. rewrite sum_root_mean_square, Hq1 in Hfinite. lra.
  Qed.

  Lemma bayes_risk_lower_bound m learner :
    is_estimator space m learner ->
    (forall hidden, In hidden points -> has_finite_risk space (P hidden) m learner) ->
    (1 - rare) ^ m * ((1 + rare * (sqrt (2 ^ k) - 1)) ^ 2 - 1) <=
    sum points (fun hidden => chi2_risk space (P hidden) m learner) / 2 ^ k.
  Proof.
    intros Hlearner Hfinite. eapply Rle_trans.
    - apply (mean_expectation_common_ge k rare Hrare m (fun h s => chi2 space (P h) (learner s))).
      intros s Hs Hpos. apply mean_chi2_ge; [auto|]. intros hidden Hin. now apply Hfinite.
    - apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat, pow_lt; lra|]. apply sum_le.
      intros hidden Hin. apply expectation_le; [now apply hidden_point_network_distribution|].
      intros s Hs. pose proof (chi2_nonneg space (P hidden) _ (proj1 (Hlearner s Hs))).
      destruct forallb; cbn [indicator]; lra.
  Qed.

  Let blind_estimate x := root_mean_square x / normalizer.

  Definition bayes_learner (sample : list (list nat)) : list nat -> R :=
    match find (fun x => negb (is_common x)) sample with
    | Some x => P (tl x)
    | None => blind_estimate
    end.

  Local Lemma normalizer_ge_1 : 1 <= normalizer.
  Proof. destruct root_spec as [Hroot _]. unfold normalizer. nra. Qed.

  Local Lemma blind_estimate_distribution : is_distribution space blind_estimate.
  Proof.
    pose proof normalizer_ge_1. unfold blind_estimate. split.
    - intros. apply div_nonneg; [apply root_mean_square_nonneg|lra].
    - rewrite sum_div, sum_root_mean_square. field. lra.
  Qed.

  Local Lemma blind_estimate_dominates hidden :
    In hidden points -> is_dominated space (P hidden) blind_estimate.
  Proof.
    intros Hin x Hx Hzero. apply dominated_by_root_mean_square; [easy..|].
    pose proof normalizer_ge_1.
    replace (root_mean_square x) with (blind_estimate x * normalizer)
      by (unfold blind_estimate; field; lra).
    rewrite Hzero. ring.
  Qed.

  Local Lemma bayes_learner_spec m hidden s :
    In hidden points -> is_sample space m s -> 0 < product s (P hidden) ->
    bayes_learner s = if forallb is_common s then blind_estimate else P hidden.
  Proof.
    intros Hin [_ Hs] Hweight.
    destruct (hidden_point_network_distribution k rare Hrare hidden Hin) as [Hnonneg _].
    pose proof (product_pos_factors _ s (fun y Hy => Hnonneg y (Hs y Hy)) Hweight) as Hpos.
    clear Hweight. unfold bayes_learner. induction s as [|x s IH]; [easy|].
    apply incl_cons_inv in Hs as [(y & Hy & [->| ->])%in_binary_cells Hs].
    - apply IH; [easy|]. intros. apply Hpos. now right.
    - specialize (Hpos _ (or_introl eq_refl)). rewrite hidden_point_network_rare in Hpos by easy.
      destruct (hidden_point_mass_cases hidden y) as [[-> _]|[_ Hzero]]; [easy|].
      rewrite Hzero in Hpos. lra.
  Qed.

  Lemma bayes_learner_is_estimator m : is_estimator space m bayes_learner.
  Proof.
    intros s [_ Hs]. unfold bayes_learner.
    destruct find as [x|] eqn:Hfind; [|apply blind_estimate_distribution].
    apply find_some in Hfind as [(y & Hy & [->| ->])%Hs%in_binary_cells _];
      now apply hidden_point_network_distribution.
  Qed.

  Lemma bayes_learner_finite_risk m hidden :
    In hidden points -> has_finite_risk space (P hidden) m bayes_learner.
  Proof.
    intros Hin s Hs Hweight. rewrite (bayes_learner_spec m hidden) by easy.
    destruct forallb; [now apply blind_estimate_dominates|easy].
  Qed.

  Lemma bayes_learner_risk m :
    sum points (fun hidden => chi2_risk space (P hidden) m bayes_learner) / 2 ^ k =
    (1 - rare) ^ m * ((1 + rare * (sqrt (2 ^ k) - 1)) ^ 2 - 1).
  Proof.
    rewrite (sum_ext _ _ (fun hidden => (1 - rare) ^ m * chi2 space (P hidden) blind_estimate)).
    - rewrite sum_scale. unfold Rdiv at 1. rewrite Rmult_assoc. f_equal.
      etransitivity.
      { apply mean_chi2_expansion;
          [apply blind_estimate_distribution|apply blind_estimate_dominates]. }
      rewrite (sum_ext _ _ _ (fun x _ => square_div_self (root_mean_square x) normalizer)).
      rewrite sum_scale_r, sum_root_mean_square. unfold normalizer, root. ring.
    - intros hidden Hin. rewrite <- (expectation_common_const k rare hidden).
      destruct (hidden_point_network_distribution k rare Hrare hidden Hin) as [Hnonneg _].
      apply Rle_antisym; apply (expectation_le_on_support _ _ _ Hnonneg); intros s Hs Hweight;
        rewrite (bayes_learner_spec m hidden) by easy;
        destruct forallb; rewrite ?chi2_self; cbn [indicator]; lra.
  Qed.
End BayesRisk.

Ltac split_first_variable n k :=
  destruct n as [|k]; [lia|];
  unfold hidden_point_mean, hidden_point_risk in *; replace (S k - 1)%nat with k in * by lia.

Lemma bayes_risk_general factor : factor = 1 -> bayes_risk_statement factor.
Proof.
  intros -> n m rare Hn Hrare. cbv zeta. rewrite Rmult_1_l. split_first_variable n k. split.
  - intros learner [Hlearner Hfinite]. now apply bayes_risk_lower_bound.
  - exists (bayes_learner k rare). split; [split|].
    + now apply bayes_learner_is_estimator.
    + now apply bayes_learner_finite_risk.
    + now apply bayes_learner_risk.
Qed.

Theorem bayes_risk_holds : bayes_risk_statement bayes_risk_factor.
Proof. apply bayes_risk_general. autounfold with constants. lra. Qed.

Lemma definition_4_1_general spike : spike = 1 -> definition_4_1_statement spike.
Proof.
  intros -> n hidden rare Hn Hin Hrare. cbv zeta. split_first_variable n k.
  split; [now apply hidden_point_network_bayes_net|]. intros y Hy.
  now rewrite hidden_point_network_common, hidden_point_network_rare, Rmult_1_l.
Qed.

Theorem definition_4_1_holds : definition_4_1_statement definition_4_1_spike.
Proof. apply definition_4_1_general. autounfold with constants. lra. Qed.

Lemma unseen_chance_general factor : 1 <= factor -> unseen_chance_statement factor.
Proof.
  intros Hfactor n m hidden rare Hn Hin Hrare. split_first_variable n k. split.
  - rewrite <- Rmult_1_r, <- (expectation_common_const k rare hidden). apply expectation_ext.
    intros. ring.
  - eapply Rle_trans; [|apply (bernoulli_inequality (- rare)); lra].
    assert (0 <= rare * INR m) by (apply Rmult_le_pos; [lra|apply pos_INR]). nra.
Qed.

Theorem unseen_chance_holds : unseen_chance_statement unseen_chance_factor.
Proof. apply unseen_chance_general. autounfold with constants. lra. Qed.

Lemma chi2_hidden_point_mass k hidden q :
  In hidden (binary_cells k) -> is_distribution (binary_cells k) q ->
  (forall y, In y (binary_cells k) -> 0 < q y) ->
  1 + chi2 (binary_cells k) (hidden_point_mass hidden) q = / q hidden.
Proof.
  intros Hin [_ Hq1] Hq. rewrite chi2_expansion by now apply is_dominated_of_pos.
  rewrite sum_hidden_point_mass_1, Hq1, (sum_ext _ _ (fun y => hidden_point_mass hidden y * / q y)).
  - rewrite sum_hidden_point_mass by easy. ring.
  - intros y _. destruct (hidden_point_mass_cases hidden y) as [[_ ->]|[_ ->]]; lra.
  - easy.
Qed.

Lemma eq_4_27_general factor : factor <= 2 -> eq_4_27_statement factor.
Proof.
  intros Hfactor n m rare learner. cbv zeta. intros Hn Hrare Hlearner. split_first_variable n k.
  apply mean_expectation_common_ge; [easy|]. intros s _ _. destruct (Hlearner s) as [Hq Hpos].
  pose proof (fact_4_2_general 1 (Rle_refl 1) _ _ _ Hq Hpos) as Hmean.
  rewrite length_binary_cells in Hmean. pose proof (pow_R1_Rle 2 k ltac:(lra)) as Hsize.
  rewrite sum_scale, sum_minus, sum_binary_cells_const.
  rewrite (sum_ext _ _ (fun y => 1 / sqrt (learner s y)))
    by (intros; rewrite chi2_hidden_point_mass, sqrt_inv by easy; lra).
  set (total := sum _ _) in *.
  replace (2 * rare * (total - 2 ^ k * 1) / 2 ^ k) with (2 * rare * (total / 2 ^ k - 1))
    by (field; lra).
  assert (1 <= sqrt (2 ^ k)) by (apply le_sqrt_of_square_le; lra).
  apply Rle_trans with (2 * rare * (sqrt (2 ^ k) - 1)).
  - repeat apply Rmult_le_compat_r; lra.
  - apply Rmult_le_compat_l; lra.
Qed.

Theorem eq_4_27_holds : eq_4_27_statement eq_4_27_factor.
Proof. apply eq_4_27_general. autounfold with constants. lra. Qed.

Lemma hidden_point_risk_ge_first_order k rare m :
  0 <= rare <= 1 ->
  2 * rare * (sqrt (2 ^ k) - 1) * (1 - rare * INR m) <=
  (1 - rare) ^ m * ((1 + rare * (sqrt (2 ^ k) - 1)) ^ 2 - 1).
Proof.
  intro Hrare. pose proof (pow_R1_Rle 2 k ltac:(lra)).
  assert (Hroot : 1 <= sqrt (2 ^ k)) by (apply le_sqrt_of_square_le; lra).
  apply Rle_trans with (2 * rare * (sqrt (2 ^ k) - 1) * (1 - rare) ^ m).
  - apply Rmult_le_compat_l; [nra|].
    eapply Rle_trans; [|apply (bernoulli_inequality (- rare))]; lra.
  - rewrite Rmult_comm. apply Rmult_le_compat_l; [apply pow_le; lra|].
    pose proof (pow2_ge_0 (rare * (sqrt (2 ^ k) - 1))). lra.
Qed.

Lemma proposition_4_2_general divisor : 4 <= divisor -> proposition_4_2_statement divisor.
Proof.
  intros Hdivisor n m epsilon learner Hn Hepsilon Hm Hlearner.
  assert (Hroot : 5 <= sqrt (2 ^ n)).
  { apply le_sqrt_of_square_le. pose proof (Rle_pow 2 5 n ltac:(lra) Hn). lra. }
  pose proof (closing_steps_general divisor Hdivisor _ Hroot epsilon m (proj1 Hepsilon) Hm)
    as Hclosing.
  cbv zeta in Hclosing. set (rare := 2 * epsilon / sqrt (2 ^ n)) in *.
  assert (Hrare : 0 <= rare <= 1) by (split; [apply div_nonneg|apply div_le_iff]; lra).
  clearbody rare. destruct n as [|k]; [lia|].
  replace (sqrt (2 ^ S k) / sqrt 2) with (sqrt (2 ^ k)) in Hclosing
    by (rewrite <- sqrt_div_alt by lra; f_equal; simpl; lra).
  pose (p hidden := hidden_point_network (S k) hidden rare).
  destruct (classic (exists hidden,
    In hidden (binary_cells k) /\ ~ has_finite_risk (binary_cells (S k)) (p hidden) m learner))
    as [(hidden & Hin & Hinfinite)|Hfinite].
  { exists (p hidden). split; [now apply hidden_point_network_bayes_net|now left]. }
  pose proof (pow_lt 2 k ltac:(lra)) as Hsize.
  destruct (exists_ge_mean (binary_cells k)
              (fun hidden => chi2_risk (binary_cells (S k)) (p hidden) m learner) epsilon)
    as (hidden & Hin & Hrisk).
  - intro Hempty. rewrite <- length_binary_cells, Hempty in Hsize. simpl in Hsize. lra.
  - rewrite length_binary_cells, Rmult_comm. apply le_div_iff; [easy|].
    apply (Rle_trans _ _ _ Hclosing),
      (Rle_trans _ _ _ (hidden_point_risk_ge_first_order k rare m Hrare)).
    apply bayes_risk_lower_bound; [easy..|]. intros hidden Hin. apply NNPP. eauto.
  - exists (p hidden). split; [now apply hidden_point_network_bayes_net|now right].
Qed.

Theorem proposition_4_2_holds : proposition_4_2_statement proposition_4_2_divisor.
Proof. apply proposition_4_2_general. autounfold with constants. lra. Qed.

(** * Instances of the hypotheses *)

Example hard_family_instance :
  exists (n : nat) (hidden : list nat) (rare : R),
    (1 <= n)%nat /\ In hidden (binary_cells (n - 1)) /\ 0 < rare < 1.
Proof. exists 3%nat, [0; 1]%nat, (1 / 2). repeat split; [lia|simpl; tauto|lra..]. Qed.

Example eq_4_27_instance :
  exists learner : list (list nat) -> list nat -> R,
    forall sample,
      is_distribution (binary_cells 2) (learner sample) /\ forall y, 0 < learner sample y.
Proof. exists (fun _ _ => 1 / 4). repeat split; intros; simpl; lra. Qed.

(** The learner has finite risk on the hard family, so there the bound is not met by infinity. *)
Example proposition_4_2_instance :
  exists (n m : nat) (epsilon : R) learner,
    (5 <= n)%nat /\ 0 < epsilon <= 1 /\
    0 < INR m <= sqrt (2 ^ n) / (proposition_4_2_divisor * epsilon) /\
    is_estimator (binary_cells n) m learner /\
    forall hidden,
      In hidden (binary_cells (n - 1)) ->
      has_finite_risk (binary_cells n) (hidden_point_network n hidden (1 / 40)) m learner.
Proof.
  exists 6%nat, 10%nat, (1 / 10), (bayes_learner 5 (1 / 40)).
  replace (2 ^ 6) with (8 ^ 2) by ring. rewrite sqrt_pow2 by lra. autounfold with constants.
  split; [lia|]. split; [lra|]. split; [simpl; lra|].
  split; [apply bayes_learner_is_estimator|apply bayes_learner_finite_risk]; lra.
Qed.
