(* Jensen's and Cantelli's inequalities give the collision test a valid p-value. *)
From BnDegree.Library Require Import Sampling Elementary Networks Jensen PValues.
From BnDegree.Library Require Import ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Likelihood Collisions.
From BnDegree.Statements Require Import Collisions.
From BnDegree.Proofs Require Import SplitLikelihood CollisionMoments.

Lemma collision_cantelli_general factor : 1 <= factor -> collision_cantelli_statement factor.
Proof.
  intros Hfactor A space p m statistic variance t Hp Ht mean Hvariance.
  apply cantelli_inequality; auto. fold mean.
  pose proof (expectation_nonneg space p Hp m (fun s => (statistic s - mean) ^ 2)
                (fun _ _ => pow2_ge_0 _)). nra.
Qed.

Lemma weighted_jensen {A} (rows : list A) r w q :
  is_distribution rows r ->
  (forall x, In x rows -> 0 <= w x /\ 0 <= q x /\ (0 < r x -> 0 < w x /\ 0 < q x)) ->
  exp (sum rows (fun x => r x * ln (w x / r x)) - sum rows (fun x => r x * ln (q x)))
  <= sum rows (fun x => w x / q x).
Proof.
  intros Hr H. eapply Rle_trans; [|apply (exp_mean_log_ratio_le rows r); [easy|]].
  - right. f_equal. rewrite <- sum_minus. apply sum_ext. intros x Hx.
    destruct (proj1 Hr x Hx) as [Hrx| <-]; [|ring]. destruct (H x Hx) as (_ & _ & []); [easy|].
    rewrite !ln_quotient; auto using Rdiv_lt_0_compat. ring.
  - intros x (Hw & Hq & Hpositive)%H. split; [now apply div_nonneg|].
    intros []%Hpositive. now apply Rdiv_lt_0_compat.
Qed.

Lemma least_statistic_le arities graphs p inside m s mixture bound :
  is_in_class arities graphs p -> incl inside (cells arities) -> (2 <= m)%nat ->
  is_possible_sample (cells arities) p m s ->
  (forall x, In x inside ->
     0 <= mixture x /\ (0 < mixture x -> (2 <= count_occ cell_dec s x)%nat)) ->
  0 < sum inside mixture -> is_likelihood_bound (length arities) graphs inside mixture bound ->
  exp (log_least_statistic inside (collision_weight cell_dec s) mixture bound)
  <= collision_statistic cell_dec inside p s.
Proof.
  intros Hclass Hincl Hm [Hlength Hs] Hmixture Htotal Hbound. unfold log_least_statistic.
  set (total := sum inside mixture) in *.
  assert (Hseen : forall x, In x inside -> 0 < mixture x -> 0 < p x).
  { intros x Hx Hcount%Hmixture; [|easy]. apply Hs, (count_occ_In cell_dec). lia. }
  eapply Rle_trans; [|apply (weighted_jensen inside (fun x => mixture x / total))].
  - apply exp_monotone, Rplus_le_compat_l, Ropp_le_contravar, le_div_iff; [easy|].
    rewrite <- sum_scale_r, (sum_ext _ _ (fun x => mixture x * ln (p x))) by (intros; field; lra).
    apply (class_log_likelihood arities graphs); auto.
    intros x Hx. repeat split; auto. now apply Hmixture.
  - split; [intros x []%Hmixture; apply div_nonneg; lra|]. rewrite sum_div. fold total. field. lra.
  - intros x Hx. split; [apply collision_weight_nonneg|].
    split; [now apply (class_is_distribution _ _ _ Hclass), Hincl|]. intro Hshare.
    assert (0 < mixture x)
      by (apply Rnot_le_lt; intro; apply (Rlt_not_le _ _ Hshare), div_le_iff; lra).
    split; [|auto]. apply Rdiv_lt_0_compat; apply pair_count_positive; [now apply Hmixture | lia].
Qed.

Lemma cantelli_tail_small excess variance alpha :
  0 < alpha < 1 -> cantelli_tail excess variance <= alpha ->
  0 < variance /\ sqrt (variance * (1 - alpha) / alpha) <= excess.
Proof.
  intro Halpha. unfold cantelli_tail.
  destruct (Rltb_spec 0 excess), (Rltb_spec 0 variance); cbn [andb]; try lra.
  intros Htail%div_le_iff; [|nra]. split; [easy|].
  apply sqrt_le_of_le_square, div_le_iff; lra.
Qed.

Lemma collision_jensen_general factor : 1 <= factor -> collision_jensen_statement factor.
Proof.
  intro Hfactor. split.
  - intros A rows r w q Hr H. pose proof (weighted_jensen rows r w q Hr H) as Hjensen.
    set (least := _ - _) in *. pose proof (exp_pos least). apply le_ln_iff; nra.
  - intros arities graphs p inside m alpha rejects Hclass Hinside Hincl Hm Halpha Hrejects.
    pose proof (class_is_distribution _ _ _ Hclass) as Hp.
    destruct (coarse_collision_moments cell_dec _ inside p
      (NoDup_cells arities) Hp Hinside Hincl m Hm)
      as (upper & Hupper & Hmean & Hvariance).
    set (variance := collision_variance _ m) in *.
    destruct (maximal_sample (cells arities) m rejects (fun _ => 0))
      as [Hnone|(example & Hexample & Hrejected & _)]; [rewrite probability_zero; auto; lra|].
    destruct (Hrejects _ Hexample Hrejected) as (? & ? & _ & _ & _ & Htail).
    apply cantelli_tail_small in Htail as [Hpositive _]; [|easy].
    assert (Hsquare : 0 < variance * (1 - alpha) / alpha) by (apply Rdiv_lt_0_compat; nra).
    eapply Rle_trans; [|eapply Rle_trans;
      [apply (cantelli_inequality _ p m Hp upper variance _ (sqrt_lt_R0 _ Hsquare))|]];
      rewrite ?Hmean.
    + apply probability_le_possible; [easy|]. intros s Hs Hevent.
      destruct (Hrejects s (possible_is_sample _ _ _ _ Hs) Hevent)
        as (mixture & bound & Hmixture & Htotal & Hbound & Htail).
      apply cantelli_tail_small in Htail as [_ Hexcess]; [|easy]. apply Rleb_true.
      pose proof (least_statistic_le _ _ _ _ _ _ _ _ Hclass Hincl Hm Hs Hmixture Htotal Hbound).
      specialize (Hupper s). lra.
    + easy.
    + rewrite pow2_sqrt by lra. right. field. lra.
Qed.
