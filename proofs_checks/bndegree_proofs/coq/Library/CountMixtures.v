(* Joint concentration of the counts of all states in a sample. A function of one count is bounded
   by a mixture of Poisson likelihood ratios, and a product of such ratios has mean at most 1. *)
From Coq Require Import Classical Wf_nat.
From BnDegree.Library Require Export Ceiling Chernoff.

Definition state_count (sample : list nat) (i : nat) : R :=
  count (fun state => Nat.eqb state i) sample.

(* The log-likelihood ratio at T of Poisson(mean·exp t) to Poisson(mean). *)
Definition log_ratio (mean t T : R) : R := t * T - mean * (exp t - 1).

(* The count T is within [level] of its mean, in the divergence of Poisson distributions. *)
Definition is_within (mean level T : R) : Prop := forall t, log_ratio mean t T <= level.

(* g is at most a mixture, of (weight, tilt) pairs, whose weights sum to at most [total]. *)
Definition is_below_mixture (mean : R) (g : R -> R) (total : R) : Prop :=
  exists components : list (R * R),
    (forall c, In c components -> 0 <= fst c) /\ sum components fst <= total /\
    forall k, g (INR k) <= sum components (fun c => fst c * exp (log_ratio mean (snd c) (INR k))).

Definition root_deviation (mean T : R) : R := (sqrt T - sqrt mean) ^ 2.

Lemma within_bernstein_rate mean level T :
  0 <= mean -> 0 <= T -> is_within mean level T -> bernstein_rate mean T <= level.
Proof.
  intros Hmean HT H. destruct (bernstein_tilt mean T Hmean HT) as (t & _ & _ & Ht).
  specialize (H t). unfold log_ratio in H. lra.
Qed.

Lemma within_zero mean level : is_within mean level 0 -> mean <= level.
Proof.
  intro H. pose proof (H 0) as Hlevel. unfold log_ratio in Hlevel. rewrite exp_0 in Hlevel.
  apply Rnot_lt_le. intro Hlarge. specialize (H (ln ((mean - level) / (2 * mean)))).
  unfold log_ratio in H. rewrite exp_ln in H by (apply Rdiv_lt_0_compat; lra).
  replace (mean * _) with (- (mean + level) / 2) in H by (field; lra). lra.
Qed.

Lemma within_root_deviation mean level T :
  0 <= mean -> 0 <= T -> is_within mean level T -> root_deviation mean T <= level.
Proof.
  unfold root_deviation. intros Hmean HT H.
  pose proof (pow2_sqrt _ Hmean) as Hmean_root. pose proof (pow2_sqrt _ HT) as HT_root.
  destruct HT as [Hx%sqrt_lt_R0 | <-]; [|apply within_zero in H; rewrite sqrt_0; lra].
  destruct Hmean as [Hm%sqrt_lt_R0 | <-].
  2: { specialize (H 1). unfold log_ratio in H. rewrite sqrt_0. lra. }
  revert Hx Hm Hmean_root HT_root. generalize (sqrt T) (sqrt mean). intros x m Hx Hm <- <-.
  assert (Hratio : 0 < x / m) by now apply Rdiv_lt_0_compat.
  eapply Rle_trans; [|apply (H (ln (x / m)))]. unfold log_ratio. rewrite exp_ln by easy.
  eapply Rle_trans; [|apply Rplus_le_compat_r, Rmult_le_compat_r, ln_ge_1_minus_inverse, Hratio].
  - right. field. lra.
  - apply pow2_ge_0.
Qed.

(* The smallest count that needs a positive tilt supplies one for all such counts. *)
Lemma upper_tilt_exists mean level :
  exists t, forall k u,
    0 <= u -> level < log_ratio mean u (INR k) -> level < log_ratio mean t (INR k).
Proof.
  set (exceeds k := exists u, 0 <= u /\ level < log_ratio mean u (INR k)).
  destruct (classic (exists k, exceeds k)) as [Hsome | Hnone].
  - destruct (dec_inh_nat_subset_has_unique_least_element exceeds (fun k => classic _) Hsome)
      as (first & ((t & Ht & Hfirst) & Hleast) & _).
    exists t. intros k u Hu Hk. assert (INR first <= INR k) by (apply le_INR, Hleast; now exists u).
    unfold log_ratio in *. nra.
  - exists 0. intros k u Hu Hk. destruct Hnone. now exists k, u.
Qed.

Lemma lower_tilt_exists mean level :
  0 <= mean -> 0 <= level ->
  exists t, forall k u,
    u <= 0 -> level < log_ratio mean u (INR k) -> level < log_ratio mean t (INR k).
Proof.
  intros Hmean Hlevel.
  assert (Hbounded : forall bound, exists t, forall k u, (k < bound)%nat ->
    u <= 0 -> level < log_ratio mean u (INR k) -> level < log_ratio mean t (INR k)).
  { induction bound as [|last [t IH]]; [now exists 0|].
    destruct (classic (exists u, u <= 0 /\ level < log_ratio mean u (INR last)))
      as [(u & Hu & Hlast) | Hnone].
    - exists u. intros k _ Hk _ _. assert (INR k <= INR last) by (apply le_INR; lia).
      unfold log_ratio in *. nra.
    - exists t. intros k u Hk Hu H. destruct (Nat.eq_dec k last) as [-> | Hne].
      + destruct Hnone. now exists u.
      + apply (IH k u); (easy || lia). }
  pose proof (le_ceiling mean) as Hbound. destruct (Hbounded (ceiling mean)) as [t Ht].
  exists t. intros k u Hu H. apply (Ht k u); try easy. apply INR_lt.
  unfold log_ratio in H. generalize (exp_ineq1_le u). clear - H Hu Hbound Hmean Hlevel. intro Hexp.
  assert (Hlinear : 0 < u * (INR k - mean)) by nra. clear H Hexp. nra.
Qed.

Lemma indicator_below_mixture mean level (event : R -> bool) :
  0 <= mean -> 0 <= level -> (forall k, is_within mean level (INR k) -> event (INR k) = false) ->
  is_below_mixture mean (fun T => indicator (event T)) (2 * exp (- level)).
Proof.
  intros Hmean Hlevel Hevent. destruct (upper_tilt_exists mean level) as [upper Hupper].
  destruct (lower_tilt_exists mean level Hmean Hlevel) as [lower Hlower].
  exists [(exp (- level), upper); (exp (- level), lower)].
  split; [intros c [<- | [<- | []]]; left; apply exp_pos|]. split; [simpl; lra|]. intro k. simpl.
  rewrite <- !exp_plus. pose proof (exp_pos (- level + log_ratio mean upper (INR k))).
  pose proof (exp_pos (- level + log_ratio mean lower (INR k))).
  destruct (classic (is_within mean level (INR k)))
    as [->%Hevent | [u Hu%Rnot_le_lt]%not_all_ex_not];
    [simpl; lra|].
  eapply Rle_trans; [apply indicator_range|]. destruct (Rle_dec 0 u) as [Hsign | Hsign].
  - generalize (Hupper k u Hsign Hu) (exp_ge_1 (- level + log_ratio mean upper (INR k))). lra.
  - generalize (Hlower k u ltac:(lra) Hu) (exp_ge_1 (- level + log_ratio mean lower (INR k))). lra.
Qed.

Lemma one_below_mixture mean g total :
  (forall T, g T <= 1) -> 1 <= total -> is_below_mixture mean g total.
Proof.
  intros Hg Htotal. exists [(1, 0)]. split; [intros c [<- | []]; simpl; lra|]. split; [simpl; lra|].
  intro k. simpl. replace (log_ratio _ _ _) with 0 by (unfold log_ratio; rewrite exp_0; ring).
  rewrite exp_0. generalize (Hg (INR k)). lra.
Qed.

Lemma below_mixture_combine mean f g h weight f_total g_total total :
  is_below_mixture mean f f_total -> is_below_mixture mean g g_total -> 0 <= weight ->
  (forall T, h T <= f T + weight * g T) -> f_total + weight * g_total <= total ->
  is_below_mixture mean h total.
Proof.
  intros (first & Hfirst_sign & Hfirst_total & Hf) (second & Hsecond_sign & Hsecond_total & Hg)
    Hweight Hh Htotal.
  exists (first ++ map (fun c => (weight * fst c, snd c)) second). split; [|split].
  - intros c [Hc | (d & <- & Hd)%in_map_iff]%in_app_or; simpl; auto using Rmult_le_pos.
  - rewrite sum_app, sum_map. simpl. rewrite sum_scale.
    apply (Rmult_le_compat_l weight) in Hsecond_total; [|easy].
    eapply Rle_trans; [apply Rplus_le_compat; eassumption | easy].
  - intro k. rewrite sum_app, sum_map.
    eapply Rle_trans; [apply Hh | apply Rplus_le_compat; [easy|]].
    eapply Rle_trans; [apply Rmult_le_compat_l, Hg; easy|]. rewrite <- sum_scale.
    apply sum_le. intros. simpl. lra.
Qed.

Lemma exp_increment_le x y : exp y - exp x <= (y - x) * exp y.
Proof.
  replace x with (y + (x - y)) at 1 by ring. rewrite exp_plus.
  generalize (exp_pos y) (exp_ineq1_le (x - y)). nra.
Qed.

Lemma layer_weight_le rate (j : nat) :
  0 <= rate -> rate * (INR j + 1) <= 1 / 4 ->
  (exp (rate * (INR j + 1) ^ 2) - exp (rate * INR j ^ 2)) * exp (- INR j)
  <= rate * (2 * INR j + 1) * (4 / 3 * (1 / 2) ^ j).
Proof.
  intros Hrate Hsmall. pose proof (pos_INR j) as Hj.
  eapply Rle_trans; [apply Rmult_le_compat_r, exp_increment_le; left; apply exp_pos|].
  rewrite Rmult_assoc, <- exp_plus. replace (_ - _) with (rate * (2 * INR j + 1)) by ring.
  apply Rmult_le_compat_l; [nra|].
  apply Rle_trans with (exp (1 / 4 + INR j * - (3 / 4))); [apply exp_monotone; nra|].
  rewrite exp_plus, <- exp_pow. apply Rmult_le_compat; auto using pow_le, Rlt_le, exp_pos.
  - generalize (exp_le_inverse (1 / 4)). lra.
  - apply pow_incr. generalize (exp_pos (- (3 / 4))) (exp_mult_opp (3 / 4)).
    generalize (exp_ge_quadratic (3 / 4) ltac:(lra)). clear. nra.
Qed.

(* The function is a sum of layers, one for each integer level of the deviation. *)
Lemma truncated_square_below_mixture mean rate (j : nat) :
  0 <= mean -> 0 <= rate -> rate * INR j <= 1 / 4 ->
  is_below_mixture mean (fun T => exp (rate * Rmin (root_deviation mean T) (INR j) ^ 2))
    (1 + rate * (16 - 8 / 3 * (4 * INR j + 6) * (1 / 2) ^ j)).
Proof.
  intros Hmean Hrate. induction j as [|j IH].
  { intros _. apply one_below_mixture; [|simpl; lra]. intro T. apply exp_le_1.
    rewrite Rmin_right by apply pow2_ge_0. simpl. lra. }
  rewrite S_INR. intro Hsmall. pose proof (pos_INR j) as Hj.
  assert (Hmonotone : forall x y, 0 <= x <= y -> exp (rate * x ^ 2) <= exp (rate * y ^ 2)).
  { intros. now apply exp_monotone, Rmult_le_compat_l, pow_incr. }
  eapply (below_mixture_combine mean _ _ _ (exp (rate * (INR j + 1) ^ 2) - exp (rate * INR j ^ 2))).
  - apply IH. lra.
  - apply (indicator_below_mixture mean (INR j) (fun T => Rltb (INR j) (root_deviation mean T)));
      try easy.
    intros k H. apply Rltb_false, within_root_deviation; auto using pos_INR.
  - generalize (Hmonotone (INR j) (INR j + 1)). lra.
  - intro T. cbv beta. destruct (Rltb_spec (INR j) (root_deviation mean T)); cbn [indicator].
    + rewrite (Rmin_right _ (INR j)) by lra.
      unshelve epose proof (Hmonotone (Rmin (root_deviation mean T) (INR j + 1)) (INR j + 1) _);
        [split; [apply Rmin_glb; lra | apply Rmin_r] | lra].
    + rewrite !Rmin_left; lra.
  - generalize (layer_weight_le rate j Hrate Hsmall).
    change ((1 / 2) ^ S j) with (1 / 2 * (1 / 2) ^ j).
    lra.
Qed.

Section Counts.
  Variables (s N : nat) (p : nat -> R).
  Hypothesis Hp : is_distribution (seq 0 s) p.
  Notation E := (expectation (seq 0 s) p N).
  Notation Pr := (probability (seq 0 s) p N).

  Lemma state_mean_nonneg i : In i (seq 0 s) -> 0 <= INR N * p i.
  Proof. intro. apply Rmult_le_pos; [apply pos_INR | now apply Hp]. Qed.

  Let joint_ratio (tilt : nat -> R) sample : R :=
    exp (sum sample tilt - INR N * (sum (seq 0 s) (fun i => p i * exp (tilt i)) - 1)).

  Local Lemma joint_ratio_mean tilt : E (joint_ratio tilt) <= 1.
  Proof.
    unfold joint_ratio. set (moment := sum (seq 0 s) _).
    rewrite (expectation_ext _ _ _ _
      (fun sample => product sample (fun i => exp (tilt i)) * exp (- (INR N * (moment - 1)))))
      by (intro; now rewrite <- exp_sum, <- exp_plus).
    rewrite expectation_scale_r, expectation_product. fold moment.
    rewrite <- (exp_mult_opp (INR N * (moment - 1))) at 2.
    apply Rmult_le_compat_r; [left; apply exp_pos|].
    replace moment with (1 + (moment - 1)) at 1 by ring. apply pow_le_exp.
    enough (0 <= moment) by lra.
    apply sum_nonneg. intros. apply Rmult_le_pos; [now apply Hp | left; apply exp_pos].
  Qed.

  Local Lemma joint_ratio_add tilt i t sample :
    In i (seq 0 s) -> tilt i = 0 ->
    joint_ratio (fun j => tilt j + t * indicator (Nat.eqb j i)) sample =
    exp (log_ratio (INR N * p i) t (state_count sample i)) * joint_ratio tilt sample.
  Proof.
    intros Hi%in_seq Hzero. unfold joint_ratio. rewrite <- exp_plus. f_equal.
    rewrite (sum_ext (seq 0 s) _
      (fun j => p j * exp (tilt j) + indicator (Nat.eqb j i) * (p i * (exp t - 1)))).
    - rewrite !sum_plus, sum_scale, (sum_select_nat s i (fun _ => p i * (exp t - 1))) by lia.
      unfold log_ratio, state_count, count. ring.
    - intros j _. destruct (Nat.eqb_spec j i) as [-> | _]; cbn [indicator].
      + rewrite Hzero, exp_0, Rplus_0_l, Rmult_1_r. ring.
      + rewrite Rmult_0_r, Rplus_0_r. ring.
  Qed.

  Theorem expectation_count_product (g : nat -> R -> R) total states :
    NoDup states -> incl states (seq 0 s) -> 0 <= total -> (forall i T, 0 <= g i T) ->
    (forall i, In i states -> is_below_mixture (INR N * p i) (g i) total) ->
    E (fun sample => product states (fun i => g i (state_count sample i))) <= total ^ length states.
  Proof.
    intros Hunique Hincl Htotal Hsign Hmixtures.
    enough (H : forall tilt, (forall i, In i states -> tilt i = 0) ->
      E (fun sample =>
        product states (fun i => g i (state_count sample i)) * joint_ratio tilt sample)
      <= total ^ length states).
    { eapply Rle_trans; [right | now apply (H (fun _ => 0))]. apply expectation_ext. intro sample.
      unfold joint_ratio. rewrite sum_scale_r, sum_const, (proj2 Hp), exp_0.
      replace (_ - _) with 0 by ring. rewrite exp_0. ring. }
    induction Hunique as [|i others Hnew _ IH]; intros tilt Hzero; cbn [product length pow].
    { rewrite expectation_scale, Rmult_1_l. apply joint_ratio_mean. }
    apply incl_cons_inv in Hincl as [Hi Hincl].
    destruct (Hmixtures i (or_introl eq_refl)) as (components & Hweights & Hsum & Hbelow).
    apply Rle_trans with (E (fun sample => sum components (fun c =>
      fst c * (product others (fun j => g j (state_count sample j)) *
               joint_ratio (fun j => tilt j + snd c * indicator (Nat.eqb j i)) sample)))).
    - apply expectation_le; [easy|]. intros sample _. rewrite Rmult_assoc.
      specialize (Hbelow (length (filter (fun state => Nat.eqb state i) sample))).
      rewrite <- count_filter in Hbelow. eapply Rle_trans; [apply Rmult_le_compat_r, Hbelow|].
      + apply Rmult_le_pos; [now apply product_nonneg | left; apply exp_pos].
      + rewrite <- sum_scale_r. apply sum_le. intros c _.
        rewrite joint_ratio_add by auto with datatypes. unfold state_count. lra.
    - rewrite expectation_sum. eapply Rle_trans; [|apply Rmult_le_compat_r, Hsum; now apply pow_le].
      rewrite <- sum_scale_r. apply sum_le. intros c Hc. rewrite expectation_scale.
      apply Rmult_le_compat_l; [auto|]. apply IH; auto with datatypes.
      intros j Hj. rewrite Hzero by now right.
      destruct (Nat.eqb_spec j i); [congruence | simpl; ring].
  Qed.

  Theorem probability_some_count_outside level (event : nat -> R -> bool) :
    0 <= level ->
    (forall i k,
       In i (seq 0 s) -> is_within (INR N * p i) level (INR k) -> event i (INR k) = false) ->
    Pr (fun sample => existsb (fun i => event i (state_count sample i)) (seq 0 s))
    <= INR s * (2 * exp (- level)).
  Proof.
    intros Hlevel Hevent.
    eapply Rle_trans;
      [apply (union_bound _ _ Hp N _ (fun i sample => event i (state_count sample i)))|].
    replace (INR s) with (INR (length (seq 0 s))) by now rewrite seq_length.
    apply sum_le_const. intros i Hi.
    unshelve epose proof (expectation_count_product (fun i T => indicator (event i T))
                            (2 * exp (- level)) [i] _ _ _ _ _) as H.
    - now repeat constructor.
    - now intros j [<- | []].
    - generalize (exp_pos (- level)). lra.
    - intros. apply indicator_nonneg.
    - intros j [<- | []]. apply indicator_below_mixture; auto using state_mean_nonneg.
    - simpl in H. now rewrite expectation_scale_r, !Rmult_1_r in H.
  Qed.

  Notation deviation sample i := (root_deviation (INR N * p i) (state_count sample i)).

  Corollary probability_large_deviation level :
    0 <= level ->
    Pr (fun sample => existsb (fun i => Rltb level (deviation sample i)) (seq 0 s))
    <= INR s * (2 * exp (- level)).
  Proof.
    intro Hlevel.
    apply (probability_some_count_outside level
             (fun i T => Rltb level (root_deviation (INR N * p i) T)) Hlevel).
    intros i k Hi H. apply Rltb_false, within_root_deviation; auto using pos_INR, state_mean_nonneg.
  Qed.

  Lemma probability_truncated_squares (cutoff : nat) level :
    0 < INR cutoff ->
    Pr (fun sample => Rltb (16 * INR s + 4 * INR cutoff * level)
                        (sum (seq 0 s) (fun i => Rmin (deviation sample i) (INR cutoff) ^ 2)))
    <= exp (- level).
  Proof.
    intro Hcutoff. set (rate := 1 / (4 * INR cutoff)).
    assert (Hrate : 0 < rate) by (apply Rdiv_lt_0_compat; lra).
    assert (Hquarter : rate * INR cutoff = 1 / 4) by (unfold rate; field; lra).
    set (g i T := exp (rate * Rmin (root_deviation (INR N * p i) T) (INR cutoff) ^ 2)).
    eapply Rle_trans.
    { apply (markov_inequality _ _ Hp N
               (fun sample => product (seq 0 s) (fun i => g i (state_count sample i)))
               (exp (level + INR s * (16 * rate)))); [apply exp_pos | |].
      - intros. apply product_nonneg. intros. left. apply exp_pos.
      - intros sample _ H%Rltb_true%(Rmult_lt_compat_l rate); [|easy]. unfold g.
        rewrite <- exp_sum, sum_scale. apply exp_monotone.
        eapply Rle_trans; [right | left; exact H].
        unfold rate. field. lra. }
    apply div_le_iff; [apply exp_pos|].
    rewrite <- exp_plus, <- Rplus_assoc, Rplus_opp_l, Rplus_0_l, <- exp_pow.
    replace (_ ^ s) with (exp (16 * rate) ^ length (seq 0 s)) by now rewrite seq_length.
    apply expectation_count_product; auto using seq_NoDup, incl_refl, Rlt_le, exp_pos.
    - intros. left. apply exp_pos.
    - intros i Hi.
      destruct (truncated_square_below_mixture (INR N * p i) rate cutoff)
        as (components & Hweights & Hsum & Hbelow); auto using state_mean_nonneg, Rlt_le, Req_le.
      exists components. repeat split; try easy. apply (Rle_trans _ _ _ Hsum).
      eapply Rle_trans; [apply Rplus_le_compat_l | apply exp_ineq1_le].
      assert (H : 0 <= (4 * INR cutoff + 6) * (1 / 2) ^ cutoff).
      { apply Rmult_le_pos; [|apply pow_le]; lra. }
      generalize (Rmult_le_pos _ _ (Rlt_le _ _ Hrate) H). lra.
  Qed.

  Theorem probability_squared_deviations (cutoff : nat) level bound :
    0 < INR cutoff -> 16 * INR s + 4 * INR cutoff * level <= bound ->
    Pr (fun sample => Rltb bound (sum (seq 0 s) (fun i => deviation sample i ^ 2)))
    <= exp (- level) + INR s * (2 * exp (- INR cutoff)).
  Proof.
    intros Hcutoff Hbound.
    eapply Rle_trans; [|apply Rplus_le_compat;
      [apply (probability_truncated_squares cutoff), Hcutoff
      | apply probability_large_deviation; lra]].
    eapply Rle_trans; [|now apply probability_or]. apply probability_le; [easy|].
    intros sample _ Hlarge%Rltb_true. destruct existsb eqn:Hnone; [apply orb_true_r|].
    rewrite orb_false_r. apply Rltb_true. eapply Rle_lt_trans; [exact Hbound|].
    apply (Rlt_le_trans _ _ _ Hlarge), sum_le. intros i Hi. rewrite Rmin_left; [lra|].
    apply Rnot_lt_le. intros H%Rltb_true. apply not_true_iff_false in Hnone.
    apply Hnone, existsb_exists. now exists i.
  Qed.
End Counts.
