(* The χ² error of the add-K estimator: at most 19/8·(s − 1)·K/N unless some count deviates. *)
From BnDegree.Library Require Export Divergences.
From BnDegree.Model Require Export Learner.
From BnDegree.Proofs Require Export CountDeviation.
From BnDegree.Proofs Require Import AddKPolynomials.

Lemma existsb_false {A} (f : A -> bool) l : existsb f l = false -> forall x, In x l -> f x = false.
Proof.
  intros H%not_true_iff_false x Hx. apply not_true_is_false. intro. apply H, existsb_exists. eauto.
Qed.

Lemma Rleb_negb_Rltb x y : Rleb x y = negb (Rltb y x).
Proof. destruct (Rleb_spec x y), (Rltb_spec y x); (easy || lra). Qed.

Lemma tangent_bound d w y slope curvature offset :
  0 <= w -> y <= 1 -> 0 < offset -> d ^ 2 <= 2 * w * (1 - y) ->
  slope ^ 2 <= 2 * offset * curvature -> slope * d <= curvature * w + offset * (1 - y).
Proof.
  intros Hw Hy Hoffset Hd Hslope.
  assert (0 <= curvature) by (generalize (pow2_ge_0 slope); clear - Hoffset Hslope; nra).
  apply le_of_square_le; [apply Rplus_le_le_0_compat; apply Rmult_le_pos; lra|].
  pose proof (Rmult_le_compat _ _ _ _ (pow2_ge_0 _) (pow2_ge_0 _) Hslope Hd).
  generalize (pow2_ge_0 (curvature * w - offset * (1 - y))). lra.
Qed.

Lemma state_linear_bound u l d w y :
  0 <= u -> 0 < l < 1 -> 0 <= w -> 0 <= y <= 1 -> y <= (1 - l) / (2 * l) * w ->
  d ^ 2 <= 2 * w * (1 - y) ->
  deviation_coefficient u l * d - weight_coefficient u l * w + 19 * l / 8 * y
  <= constant_coefficient u l.
Proof.
  intros Hu Hl Hw [Hy_sign Hy] Hratio Hd.
  assert (Hoffset : 0 < constant_coefficient u l).
  { unfold constant_coefficient. generalize (pow2_ge_0 u) (pow2_ge_0 l). lra. }
  pose proof (tangent_condition u l Hu ltac:(lra) ltac:(lra)) as Hplain.
  pose proof (corrected_tangent_condition u l Hu ltac:(lra) ltac:(lra)) as Hcorrected.
  revert Hoffset Hplain Hcorrected.
  generalize (deviation_coefficient u l) (weight_coefficient u l) (constant_coefficient u l).
  intros slope curvature offset Hoffset Hplain Hcorrected.
  destruct (Rle_dec (19 * l / 8) offset) as [Hcase | Hcase].
  - pose proof (tangent_bound d w y _ _ _ Hw Hy Hoffset Hd Hplain) as Htangent.
    assert (0 <= (offset - 19 * l / 8) * y) by (apply Rmult_le_pos; lra). lra.
  - set (correction := (19 * l / 8 - offset) * ((1 - l) / (2 * l))).
    assert (Hslope : slope ^ 2 <= 2 * offset * (curvature - correction)).
    { apply Rmult_le_reg_l with l; [lra|].
      replace (l * (2 * offset * (curvature - correction)))
        with (l * (2 * offset * curvature) - offset * (19 * l / 8 - offset) * (1 - l))
        by (unfold correction; field; lra).
      lra. }
    pose proof (tangent_bound d w y _ _ _ Hw Hy Hoffset Hd Hslope) as Htangent.
    apply (Rmult_le_compat_l (19 * l / 8 - offset)) in Hratio; [|lra].
    unfold correction in Htangent. lra.
Qed.

(* One state, in units of K: it has the count t and the mean mu, out of n draws. *)
Lemma state_bound s n mu t :
  2 <= s -> 0 < n -> 0 <= mu <= n -> 0 <= t <= n ->
  let w := (2 * mu + t) / 3 in
  let l := n / (n + s) in
  (t - mu) ^ 2 <= 2 * w * (1 - w / n) ->
  mu ^ 2 / (t + 1) <=
  2 * mu - t + 11 / 8 * l - 19 / 8 * l * (w / n) + deviation_multiplier l * (t - mu)
  + weight_multiplier l * (w - n / s).
Proof.
  intros Hs Hn Hmu Ht w l Hd. assert (Hw : 0 <= w <= n) by (unfold w; lra).
  assert (Hl : 0 < l < 1).
  { assert (0 < s / (n + s)) by (apply Rdiv_lt_0_compat; lra).
    split; [apply Rdiv_lt_0_compat; lra|].
    replace l with (1 - s / (n + s)) by (unfold l; field; lra). lra. }
  assert (Hy : 0 <= w / n <= 1) by (split; [apply div_nonneg | apply div_le_iff]; lra).
  assert (Hratio : w / n <= (1 - l) / (2 * l) * w).
  { replace ((1 - l) / (2 * l) * w) with (s / 2 * (w / n)) by (unfold l; field; lra).
    clear - Hs Hy. nra. }
  pose proof (state_linear_bound (mu / (t + 1)) l (t - mu) w (w / n)
    ltac:(apply div_nonneg; lra) Hl (proj1 Hw) Hy Hratio Hd) as H.
  apply Rle_minus in H. apply Rminus_le. eapply Rle_trans; [right | exact H].
  replace (n / s) with (l / (1 - l)) by (unfold l; field; lra).
  unfold deviation_coefficient, weight_coefficient, constant_coefficient, weight_multiplier, w.
  field. lra.
Qed.

Lemma add_k_deterministic {A} (space : list A) p T N K :
  let s := INR (length space) in
  is_distribution space p -> 2 <= s -> 0 < N -> 0 < K -> sum space T = N ->
  (forall i, In i space -> 0 <= T i /\ is_deviating N (p i) K (T i) = false) ->
  chi2 space p (fun i => (T i + K) / (N + s * K)) <= 19 / 8 * (s - 1) * K / N.
Proof.
  intros s Hp Hs HN HK Htotal HT.
  set (n := N / K). set (l := n / (n + s)).
  assert (Hn : 0 < n) by now apply Rdiv_lt_0_compat.
  assert (HsK : 0 < s * K) by (apply Rmult_lt_0_compat; lra).
  set (scale := (n + s) / n ^ 2).
  set (p_factor := scale * n * (2 - 19 / 12 * l / n - deviation_multiplier l
                                + 2 / 3 * weight_multiplier l) - 2).
  set (T_factor := scale / K * (-1 - 19 / 24 * l / n + deviation_multiplier l
                                + weight_multiplier l / 3) + 1 / (N + s * K)).
  set (offset := scale * (11 / 8 * l - weight_multiplier l * n / s) + K / (N + s * K)).
  apply Rle_trans with (sum space (fun i => p_factor * p i + T_factor * T i + offset)).
  - apply sum_le. intros i Hi. destruct (HT i Hi) as [Hsign Hdeviation%Rltb_false].
    pose proof (proj1 Hp i Hi) as Hp_sign. pose proof (distribution_le_1 _ _ Hp i Hi) as Hp_one.
    assert (HT_le : T i <= N) by (rewrite <- Htotal; apply term_le_sum; [apply HT | easy]).
    assert (Hscale : 0 <= scale) by (apply div_nonneg; [lra | apply pow2_ge_0]).
    unshelve epose proof (state_bound s n (n * p i) (T i / K) Hs Hn _ _ _) as H.
    + clear - Hn Hp_sign Hp_one. nra.
    + split; [apply div_nonneg; lra|]. apply Rmult_le_compat_r; auto using Rlt_le, Rinv_0_lt_compat.
    + apply Rmult_le_reg_r with (K ^ 2); [now apply pow_lt|].
      eapply Rle_trans; [|eapply Rle_trans; [exact Hdeviation|]]; right; unfold n; field; lra.
    + fold l in H. apply (Rmult_le_compat_l scale), Rle_minus in H; [|easy].
      apply Rminus_le. eapply Rle_trans; [right | exact H].
      unfold p_factor, T_factor, offset, scale. clearbody l. unfold n. field. lra.
  - rewrite !sum_plus, !sum_scale, sum_const, (proj2 Hp), Htotal. fold s. right.
    unfold p_factor, T_factor, offset, scale.
    generalize (deviation_multiplier l) (weight_multiplier l). intros.
    unfold l, n. field. lra.
Qed.

Lemma mass_state s p i : In i (seq 0 s) -> mass (seq 0 s) p (fun state => Nat.eqb state i) = p i.
Proof. intros Hi%in_seq. apply sum_select_nat. lia. Qed.

Lemma sum_state_counts s sample :
  incl sample (seq 0 s) ->
  sum (seq 0 s) (fun i => count (fun state => Nat.eqb state i) sample) = INR (length sample).
Proof.
  intro H. unfold count. rewrite sum_swap, <- Rmult_1_r, <- sum_const.
  apply sum_ext. intros x Hx%H%in_seq. rewrite <- (sum_select_nat s x (fun _ => 1)) by lia.
  apply sum_ext. intros. rewrite Nat.eqb_sym. ring.
Qed.

Lemma add_k_denominator_pos s K (sample : list nat) :
  (1 <= s)%nat -> 0 < K -> 0 < INR (length sample) + INR s * K.
Proof. intros Hs%le_INR HK. generalize (pos_INR (length sample)). simpl in Hs. nra. Qed.

Lemma add_k_pos s K sample i : (1 <= s)%nat -> 0 < K -> 0 < add_k s K sample i.
Proof.
  intros Hs HK. apply Rdiv_lt_0_compat; [|now apply add_k_denominator_pos].
  apply Rplus_le_lt_0_compat; auto using count_nonneg.
Qed.

Lemma add_k_is_distribution s K sample :
  (1 <= s)%nat -> 0 < K -> incl sample (seq 0 s) -> is_distribution (seq 0 s) (add_k s K sample).
Proof.
  intros Hs HK Hsample. split; [auto using Rlt_le, add_k_pos|].
  unfold add_k. rewrite sum_div, sum_plus, sum_const, seq_length, sum_state_counts by easy.
  apply Rinv_r, Rgt_not_eq. now apply add_k_denominator_pos.
Qed.

Lemma chi2_single_state p q :
  is_distribution (seq 0 1) p -> is_distribution (seq 0 1) q -> chi2 (seq 0 1) p q = 0.
Proof.
  intros [_ Hp] [_ Hq]. cbn in *. replace (p 0%nat - q 0%nat) with 0 by lra. unfold Rdiv. ring.
Qed.

Theorem add_k_tail s N p K bound :
  is_distribution (seq 0 s) p -> (1 <= s)%nat -> 0 < INR N -> 0 < K ->
  19 / 8 * (INR s - 1) * K / INR N <= bound ->
  probability (seq 0 s) p N (fun sample => Rltb bound (chi2 (seq 0 s) p (add_k s K sample)))
  <= 2 * INR s * exp (- K).
Proof.
  intros Hp Hs HN HK Hbound.
  set (deviates i sample :=
    is_deviating (INR N) (p i) K (count (fun state => Nat.eqb state i) sample)).
  apply Rle_trans with
    (probability (seq 0 s) p N (fun sample => existsb (fun i => deviates i sample) (seq 0 s))).
  - apply probability_le; [easy|]. intros sample [Hlength Hincl] Hlarge%Rltb_true.
    apply not_false_is_true. intro Hnone. apply (Rlt_not_le _ _ Hlarge).
    eapply Rle_trans; [|exact Hbound]. destruct (Nat.eq_dec s 1) as [-> | Hne].
    + rewrite chi2_single_state by auto using add_k_is_distribution. simpl. lra.
    + pose proof (add_k_deterministic (seq 0 s) p
        (fun i => count (fun state => Nat.eqb state i) sample) (INR N) K) as H.
      unfold add_k. rewrite Hlength. rewrite seq_length in H. apply H; try easy.
      * apply (le_INR 2). lia.
      * now rewrite sum_state_counts, Hlength.
      * intros i Hi. split; [apply count_nonneg | apply (existsb_false _ _ Hnone i Hi)].
  - eapply Rle_trans; [now apply union_bound|].
    eapply Rle_trans; [apply (sum_le_const _ _ (2 * exp (- K))) | rewrite seq_length; lra].
    intros i Hi. unfold deviates. rewrite <- (mass_state s p i Hi). now apply probability_deviating.
Qed.
