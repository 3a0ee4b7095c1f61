(* The triangle inequality for the angles between the roots of Q, the frequencies and P. *)
From BnDegree.Library Require Import Sampling Divergences Jensen PValues Grouping Coarsening.
From BnDegree.Library Require Import MultinomialMoment.
From BnDegree.Model Require Import TailBounds Affinity.
From BnDegree.Statements Require Import Affinity.
From BnDegree.Proofs Require Import TailBounds.

Section Angles.
  Context {A : Type} (space : list A).
  Notation dot f g := (sum space (fun x => f x * g x)).

  Lemma residual_dot (a b c : A -> R) :
    dot b b = 1 ->
    sum space (fun x => (a x - dot b a * b x) * (c x - dot b c * b x)) =
      dot a c - dot b a * dot b c.
  Proof.
    intro Hb. rewrite (sum_ext _ _ (fun x =>
      a x * c x - dot b a * (b x * c x) - dot b c * (b x * a x) + dot b a * dot b c * (b x * b x)))
      by (intros; ring).
    rewrite sum_plus, !sum_minus, !sum_scale, Hb. ring.
  Qed.

  Lemma angle_triangle (a b c : A -> R) lower :
    dot a a = 1 -> dot b b = 1 -> dot c c = 1 -> 0 <= dot b a -> 0 <= lower <= dot b c ->
    cosine_of_sum (dot b a) lower <= dot a c.
  Proof.
    intros Ha Hb Hc Hsign Hlower.
    assert (Hnorm : forall f, dot f f = 1 ->
                    sum space (fun x => (f x - dot b f * b x) ^ 2) = 1 - dot b f ^ 2).
    { intros f Hf. erewrite sum_ext by (intros; symmetry; apply Rsqr_pow2). unfold Rsqr.
      rewrite residual_dot, Hf by easy. ring. }
    pose proof (cauchy_schwarz space (fun x => a x - dot b a * b x) (fun x => c x - dot b c * b x))
      as Hgram.
    pose proof (sum_squares_nonneg space (fun x => a x - dot b a * b x)) as Hresidual.
    cbv beta in Hgram, Hresidual. rewrite residual_dot, !Hnorm in Hgram by easy.
    rewrite Hnorm in Hresidual by easy. revert Hsign Hlower Hgram Hresidual.
    generalize (dot b a) (dot b c) (dot a c). clear. intros u v w Hu Hv Hgram Hresidual.
    unfold cosine_of_sum. enough (u * v - w <= sqrt ((1 - u ^ 2) * (1 - lower ^ 2))) by nra.
    apply le_sqrt_of_square_le. apply Rle_trans with ((1 - u ^ 2) * (1 - v ^ 2)); [lra|].
    apply Rmult_le_compat_l; nra.
  Qed.

  Lemma root_dot f :
    is_nonneg space f -> sum space (fun x => sqrt (f x) * sqrt (f x)) = sum space f.
  Proof. intro H. apply sum_ext. intros. now apply sqrt_sqrt, H. Qed.

  Variables (eq_dec : forall x y : A, {x = y} + {x <> y}) (p : A -> R) (m : nat) (s : list A).
  Hypotheses (Hspace : NoDup space) (Hp : is_distribution space p) (Hm : 0 < INR m).
  Hypothesis Hs : is_possible_sample space p m s.
  Let frequency x := INR (count_occ eq_dec s x) / INR m.

  Lemma frequency_is_distribution : is_distribution space frequency.
  Proof.
    destruct (possible_is_sample _ _ _ _ Hs) as [Hlength Hincl].
    split; [intros; apply div_nonneg; apply pos_INR|]. unfold frequency.
    rewrite sum_div, sum_count_occ, Hlength by easy. field. lra.
  Qed.

  Lemma frequency_affinity :
    exp (- sample_divergence eq_dec space p s / (2 * INR m)) <= affinity space frequency p.
  Proof.
    assert (Hseen : forall x, 0 < frequency x -> 0 < p x).
    { intros x Hx. apply Hs, (count_occ_In eq_dec). unfold frequency in Hx.
      destruct (count_occ eq_dec s x); [simpl in Hx; lra | lia]. }
    eapply Rle_trans; [|apply (exp_mean_log_ratio_le space frequency _ frequency_is_distribution)].
    - right. f_equal. unfold sample_divergence. rewrite <- sum_opp, <- sum_div, (proj1 Hs).
      apply sum_ext. intros x Hx.
      replace (INR (count_occ eq_dec s x)) with (INR m * frequency x)
        by (unfold frequency; field; lra).
      destruct (proj1 frequency_is_distribution x Hx) as [Hfrequency| <-]; [|field; lra].
      specialize (Hseen x Hfrequency).
      rewrite <- (exp_ln (frequency x)), <- (exp_ln (p x)), <- (exp_ln (INR m)) by easy.
      rewrite !sqrt_exp, <- !exp_plus, !ln_quotient, !ln_exp, exp_plus by apply exp_pos.
      field. apply Rgt_not_eq, exp_pos.
    - intros x _. split; [apply Rmult_le_pos; apply sqrt_pos|].
      intro. apply Rmult_lt_0_compat; apply sqrt_lt_R0; auto.
  Qed.

  Lemma well_filled_le_affinity q x :
    is_nonneg space q -> sample_divergence eq_dec space p s <= x ->
    well_filled_affinity space (count_occ eq_dec s) q m x <= affinity space p q.
  Proof.
    intros Hq Hx. unfold well_filled_affinity. pose proof (affinity_nonneg space p q).
    pose proof (sqrt_sqrt _ (sum_nonneg _ _ Hq)) as Hsquare.
    destruct (sqrt_pos (sum space q)) as [Hnorm| <-]; [|lra]. set (norm := sqrt (sum space q)) in *.
    rewrite Rmult_comm. apply le_div_iff; [easy|]. apply Rmax_lub; [|apply div_nonneg; lra].
    eapply Rle_trans; [|eapply Rle_trans; [apply (angle_triangle (fun c => sqrt (q c) / norm)
      (fun c => sqrt (frequency c)) (fun c => sqrt (p c)) (exp (- x / (2 * INR m))))|]].
    - right. f_equal. rewrite <- sum_div. apply sum_ext. intros. apply Rmult_assoc.
    - rewrite (sum_ext _ _ (fun c => sqrt (q c) * sqrt (q c) / (norm * norm)))
        by (intros; field; lra).
      rewrite sum_div, root_dot, <- Hsquare by easy. field. lra.
    - rewrite root_dot; apply frequency_is_distribution || exact (proj1 frequency_is_distribution).
    - rewrite root_dot; [apply Hp | exact (proj1 Hp)].
    - apply sum_nonneg. intros. apply Rmult_le_pos, div_nonneg; (apply sqrt_pos || lra).
    - split; [apply Rlt_le, exp_pos|]. eapply Rle_trans; [|apply frequency_affinity].
      apply exp_monotone, Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat|]; lra.
    - right. unfold affinity. rewrite <- sum_div. apply sum_ext. intros. field. lra.
  Qed.
End Angles.

Lemma cosine_of_sum_angles a b :
  0 <= a <= 1 -> 0 <= b <= 1 -> cosine_of_sum a b = cos (acos a + acos b).
Proof.
  intros Ha Hb. rewrite cos_plus, !cos_acos, !sin_acos, !Rsqr_pow2, <- sqrt_mult by nra. easy.
Qed.

Lemma well_filled_bound_general factor : 1 <= factor -> well_filled_bound_statement factor.
Proof.
  intro Hfactor. split; [|exact cosine_of_sum_angles].
  intros A eq_dec space inside p q m x delta Hspace Hinside Hincl Hp Hq Hm%lt_0_INR Hdelta Htail.
  pose (coarse_p := coarse_distribution eq_dec inside space p).
  pose (coarse_q y := match y with Some c => q c | None => 0 end).
  pose proof (coarse_is_distribution eq_dec _ _ Hspace Hinside Hincl p Hp) as Hcoarse.
  pose proof (NoDup_coarse_outcomes inside Hinside) as Houtcomes.
  assert (Hlog : ln delta < 0) by (rewrite <- ln_1; apply ln_increasing; lra).
  pose proof (log_tail_bound_negative _ _ (Rle_lt_trans _ _ _ Htail Hlog)) as Hrange.
  apply le_ln_iff in Htail; [|lra].
  apply Rle_trans with (exp (log_tail_bound x (INR (length inside)))); [|nra].
  eapply Rle_trans;
    [|apply (divergence_tail (option_dec eq_dec) _ coarse_p m _ _ Houtcomes Hcoarse);
                      [simpl; rewrite map_length, Nat.sub_0_r; lra | easy]].
  pose (fails s := Rltb (affinity space p q)
    (well_filled_affinity (coarse_outcomes inside) (count_occ (option_dec eq_dec) s) coarse_q m x)).
  apply Rle_trans with (probability (coarse_outcomes inside) coarse_p m fails).
  - right. unfold probability.
    rewrite <- (expectation_map _ _ _ _ _
      (sum_coarse_distribution eq_dec _ _ Hspace Hinside Hincl p)).
    apply expectation_ext. intro s. unfold fails, well_filled_affinity.
    cbn [coarse_outcomes sum coarse_q]. rewrite !sum_map, sqrt_0, Rmult_0_r, !Rplus_0_l.
    do 6 f_equal. apply sum_ext. intros c Hc. now rewrite count_occ_coarsen.
  - apply probability_le_possible; [easy|]. intros s Hs Hfails%Rltb_true.
    apply Rleb_true, Rnot_lt_le.
    intros Hsmall%Rlt_le. apply (Rlt_not_le _ _ Hfails). eapply Rle_trans.
    + apply (well_filled_le_affinity _ _ coarse_p); auto.
      intros y [<-|(c & <- & Hc)%in_map_iff]; [simpl; lra | now apply Hq, Hincl].
    + unfold affinity. cbn [coarse_outcomes sum coarse_q].
      rewrite sum_map, sqrt_0, Rmult_0_r, Rplus_0_l, <- (sum_inside eq_dec inside space) by easy.
      apply sum_le. intros c _. pose proof (Rmult_le_pos _ _ (sqrt_pos (p c)) (sqrt_pos (q c))).
      destruct (is_inside eq_dec inside c); simpl; lra.
Qed.
