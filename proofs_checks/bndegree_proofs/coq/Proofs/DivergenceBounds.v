(* The misfit bound by a change of measure, and the promise bound by Markov's inequality. *)
From BnDegree.Library Require Import Sampling Divergences Networks Jensen PValues Coarsening.
From BnDegree.Library Require Import ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Likelihood DivergenceBounds.
From BnDegree.Statements Require Import DivergenceBounds.
From BnDegree.Proofs Require Import TailBounds SplitLikelihood.

Section ChangeOfMeasure.
  Context {A : Type} (space : list A) (p q : A -> R).
  Hypotheses (Hp : is_distribution space p) (Hq : is_distribution space q).
  Hypothesis Hdominated : is_dominated space p q.
  Let moment := 1 + chi2 space p q.

  Lemma chi2_moment_ge_1 : 1 <= moment.
  Proof. pose proof (chi2_nonneg space p q (proj1 Hq)). unfold moment. lra. Qed.

  Lemma change_of_measure m :
    forall event, probability space p m event ^ 2 <= probability space q m event * moment ^ m.
  Proof.
    induction m as [|m IH]; intro event; [unfold probability; simpl; destruct event; simpl; lra|].
    assert (Hmoment : moment = sum space (fun x => p x ^ 2 / q x)).
    { unfold moment. rewrite chi2_expansion, (proj2 Hp), (proj2 Hq) by easy. ring. }
    change (moment ^ S m) with (moment * moment ^ m).
    rewrite (Rmult_comm moment), <- Rmult_assoc. rewrite Hmoment at 2.
    unfold probability in *. cbn [expectation]. rewrite <- (sum_scale_r _ (moment ^ m)).
    apply cauchy_schwarz_general. intros x Hx. specialize (IH (fun s => event (x :: s))).
    cbv beta in IH. set (under_p := expectation _ p _ _) in *. rewrite Rmult_assoc.
    set (under_q := expectation _ q _ _ * _) in *. pose proof (proj1 Hq x Hx) as Hqx.
    pose proof (pow2_ge_0 under_p). pose proof (pow2_ge_0 (p x)).
    repeat split; [nra | now apply div_nonneg|]. destruct Hqx as [Hqx|Hqx].
    - apply Rle_trans with (p x ^ 2 * under_q); [nra | right; field; lra].
    - rewrite (Hdominated x Hx) by easy. lra.
  Qed.

  Lemma seeded_change_of_measure {Seed} (seeds : list Seed) u m event :
    is_distribution seeds u ->
    seeded_probability seeds u space p m event ^ 2 <=
    seeded_probability seeds u space q m event * moment ^ m.
  Proof.
    intros [Hsign Htotal]. unfold seeded_probability.
    rewrite <- (sum_scale_r _ (moment ^ m)). rewrite <- Rmult_1_r, <- Htotal.
    apply cauchy_schwarz_general. intros seed Hseed%Hsign.
    pose proof (change_of_measure m (event seed)).
    pose proof (pow2_ge_0 (probability space p m (event seed))). pose proof (pow2_ge_0 (u seed)).
    rewrite Rmult_assoc. set (under_q := probability _ q _ _ * _) in *. repeat split; nra.
  Qed.
End ChangeOfMeasure.

Lemma misfit_lower_bound_general two : 2 <= two -> misfit_lower_bound_statement two.
Proof.
  intros Htwo Seed A seeds u space in_class p m delta log_p choice Hu Hp Hm%lt_0_INR Hdelta
    Hvalid Hchoice.
  set (fails := fun seed sample => Rltb _ _).
  destruct (samples_finite space m) as [samples Hsamples].
  destruct (maximal_element (list_prod seeds samples) (fun w => fails (fst w) (snd w))
              (fun w => log_p (fst w) (snd w))) as [Hnone|([seed top] & _ & Hfails & Htop)].
  { unfold seeded_probability. rewrite sum_zero; [lra|]. intros seed Hseed.
    rewrite probability_zero; [ring|]. intros s Hs%Hsamples. now apply (Hnone (seed, s)), in_prod. }
  cbn [fst snd] in *. apply Rltb_true in Hfails.
  destruct (Hchoice seed top) as [[Hq Hlevel]%Hvalid Hdominated]. set (q := choice seed top) in *.
  pose proof (chi2_moment_ge_1 space p q Hq) as Hmoment. pose proof (ln_nonneg _ Hmoment) as Hrenyi.
  assert (Hlog : ln delta < 0) by (rewrite <- ln_1; apply ln_increasing; lra).
  unfold renyi_lower_bound, Rmax in Hfails. destruct Rle_dec in Hfails; [lra|].
  apply Rlt_le, le_div_iff in Hfails; [|easy].
  rewrite ln_quotient, ln_1 in Hfails by lra.
  specialize (Hlevel (exp (log_p seed top))). rewrite ln_exp in Hlevel.
  set (rejects := fun other sample => Rleb _ _) in Hlevel.
  apply Rle_trans with (seeded_probability seeds u space p m rejects).
  - apply sum_le. intros other Hother. apply Rmult_le_compat_l; [now apply Hu|].
    apply probability_le; [easy|]. intros s Hs%Hsamples Hevent.
    apply Rleb_true, (Htop (other, s)); [now apply in_prod | easy].
  - apply le_of_square_le; [lra|]. eapply Rle_trans; [now apply (seeded_change_of_measure _ p q)|].
    eapply Rle_trans; [apply Rmult_le_compat_r; [apply pow_le; lra | apply Hlevel]|].
    + split; [apply exp_pos|]. rewrite <- exp_0. apply exp_increasing. nra.
    + rewrite <- (exp_ln (1 + _)), <- (exp_ln delta), !exp_pow, <- exp_plus by lra.
      apply exp_monotone. simpl. nra.
Qed.

Section Promise.
  Context {A : Type} (space : list A) (p q : A -> R) (is_kept : A -> bool).
  Hypotheses (Hp : is_distribution space p) (Hq : is_distribution space q).
  Hypothesis Hsupport : forall x, In x space -> (0 < q x <-> is_kept x = true).
  Let half_log_ratio x := indicator (is_kept x) * ((ln (q x) - ln (p x)) / 2).
  Let total := affinity space p q + mass space p (fun x => negb (is_kept x)).

  Lemma root_ratio_mean : sum space (fun x => p x * exp (half_log_ratio x)) = total.
  Proof.
    unfold total, affinity, mass, half_log_ratio. rewrite <- sum_plus. apply sum_ext. intros x Hx.
    specialize (Hsupport x Hx). destruct (is_kept x); cbn [negb indicator].
    - destruct (proj1 Hp x Hx) as [Hpx| <-]; [|rewrite sqrt_0; ring].
      rewrite Rmult_0_l, Rplus_0_r. rewrite <- (exp_ln (p x)) at 1 3 by easy.
      rewrite <- (exp_ln (q x)) at 2 by tauto. rewrite !sqrt_exp, <- !exp_plus. f_equal. lra.
    - destruct (proj1 Hq x Hx) as [Hqx%Hsupport| <-]; [easy|]. rewrite Rmult_0_l, exp_0, sqrt_0.
      ring.
  Qed.

  Lemma root_ratio_tail m delta :
    0 < INR m -> 0 < delta ->
    probability space p m (fun s =>
      Rltb total (exp
        ((ln delta + sum (filter is_kept s) (fun x => ln (q x) - ln (p x)) / 2) / INR m)))
    <= delta.
  Proof.
    intros Hm Hdelta. assert (Htotal : 0 < total).
    { rewrite <- root_ratio_mean. eapply Rlt_le_trans; [apply exp_pos | now apply jensen_exp]. }
    eapply Rle_trans; [apply (markov_inequality _ _ Hp m (fun s => exp (sum s half_log_ratio))
                                (exp (INR m * ln total - ln delta))); [apply exp_pos| |]|].
    - intros. apply Rlt_le, exp_pos.
    - intros s _ Hevent%Rltb_true%Rlt_le%ln_le_iff%le_div_iff; try easy.
      rewrite <- sum_div, sum_filter in Hevent. apply exp_monotone. unfold half_log_ratio. lra.
    - rewrite (expectation_ext _ _ _ _ _ (fun s => exp_sum s _)), expectation_product,
        root_ratio_mean.
      unfold Rminus. rewrite exp_plus, exp_Ropp, <- exp_pow, !exp_ln by easy.
      right. field. pose proof (pow_lt _ m Htotal). lra.
  Qed.
End Promise.

Lemma promise_bound_general two : two = 2 -> promise_bound_statement two.
Proof.
  intros -> arities graphs p q inside m delta outside_delta bound outside_mass space is_kept
    Hclass Hq Hsupport Hm Hdelta Houtside Hbounds.
  pose proof (class_is_distribution _ _ _ Hclass) as Hp. pose proof (lt_0_INR _ Hm) as Hrows.
  assert (Hkept : forall x, In x space -> (0 < q x <-> is_kept x = true))
    by (intros; unfold is_kept; rewrite is_inside_true; auto).
  pose proof (root_ratio_tail space p q is_kept Hp Hq Hkept m delta Hrows Hdelta) as Hratio.
  pose proof (bounded_mean_general 1 (Rle_refl 1) _ space p (fun x => indicator (negb (is_kept x)))
    m outside_delta outside_mass Hp (fun _ _ => indicator_range _) Hm Houtside
    (fun s Hs => proj2 (Hbounds s Hs))) as Hmass.
  rewrite Rmult_1_l in Hmass. eapply Rle_trans; [|apply (Rplus_le_compat _ _ _ _ Hratio Hmass)].
  eapply Rle_trans; [|now apply probability_or]. apply probability_le_possible; [easy|].
  intros s Hs Hevent%Rltb_true. rewrite orb_true_iff, !Rltb_true.
  rewrite (sum_ext space _ _ (fun x _ => Rmult_comm (p x) _)).
  fold (mass space p (fun x => negb (is_kept x))).
  rewrite hellinger_squared_affinity in Hevent by easy. unfold promised_affinity in Hevent.
  destruct (class_likelihood arities graphs p m s is_kept (bound s) Hclass Hs) as [_ Hlikelihood].
  { apply Hbounds. eapply possible_is_sample, Hs. }
  rewrite product_as_exp in Hlikelihood by (intros x [Hx _]%filter_In; now apply Hs).
  apply le_ln_iff in Hlikelihood; [|apply exp_pos]. rewrite ln_exp in Hlikelihood.
  set (computed := exp _) in Hevent. set (actual := exp _). pose proof (Rmin_l computed 1).
  enough (computed <= actual) by lra.
  apply exp_monotone, Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat|].
  rewrite sum_minus. lra.
Qed.
