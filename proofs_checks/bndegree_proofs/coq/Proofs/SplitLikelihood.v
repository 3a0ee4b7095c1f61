(* The split likelihood ratio has mean at most 1 under the null hypothesis. *)
From BnDegree.Library Require Import Sampling Elementary NetworkMarginals PValues Grouping.
From BnDegree.Library Require Import Coarsening ConditionalIndependence.
From BnDegree.Model Require Import Likelihood.
From BnDegree.Statements Require Import Likelihood.
From BnDegree.Proofs Require Import Predictive.

Lemma product_as_exp {A} (l : list A) f :
  (forall x, In x l -> 0 < f x) -> product l f = exp (sum l (fun x => ln (f x))).
Proof. intro H. rewrite exp_sum. apply product_ext. intros. now rewrite exp_ln by auto. Qed.

Lemma class_is_distribution arities graphs p :
  is_in_class arities graphs p -> is_distribution (cells arities) p.
Proof. intros (graph & Hdag & _ & Hmarkov). now apply (markov_is_distribution _ graph). Qed.

Lemma class_log_likelihood arities graphs p rows weight bound :
  is_in_class arities graphs p -> is_likelihood_bound (length arities) graphs rows weight bound ->
  (forall x, In x rows -> In x (cells arities) /\ 0 <= weight x /\ (0 < weight x -> 0 < p x)) ->
  sum rows (fun x => weight x * ln (p x)) <= bound.
Proof.
  intros (graph & Hdag & Hclass & cpts & Hcpts & Hjoint) Hbound Hrows.
  eapply Rle_trans; [|now apply (Hbound graph)].
  pose (entry v x := cpts v (project (parents graph v) x) (value x v)).
  assert (Hrow : forall x v, In x rows -> In v (variables arities) ->
                 is_distribution (states arities v) (cpts v (project (parents graph v) x))).
  { intros x v Hx Hv%in_variables. apply Hcpts; [easy|].
    apply project_in_configurations; [easy | now apply Hrows]. }
  assert (Hentry : forall x v, In x rows -> 0 < weight x -> In v (variables arities) ->
                   0 < entry v x).
  { intros x v Hx Hweight Hv. destruct (Hrows x Hx) as (Hcell & _ & Hpositive%(fun H => H Hweight)).
    destruct (proj1 (Hrow x v Hx Hv) (value x v)); [|easy|].
    - apply value_in_states; [easy | now apply in_variables].
    - rewrite Hjoint in Hpositive by easy. unfold joint, partial_joint in Hpositive.
      rewrite (product_zero _ _ v) in Hpositive; auto. lra. }
  rewrite (sum_ext _ _ (fun x => sum (variables arities) (fun v => weight x * ln (entry v x)))).
  - rewrite sum_swap. apply sum_le. intros v Hv.
    apply (family_log_likelihood_maximal cell_dec rows weight (project (parents graph v))
             (fun x => value x v) (value arities v) (cpts v)).
    + intros x (Hcell%in_cells & Hweight & _)%Hrows. split; [easy | now apply Hcell, in_variables].
    + intros. now apply Hrow.
    + intros. now apply Hentry.
  - intros x Hx. rewrite sum_scale. destruct (Hrows x Hx) as (Hcell & [Hweight| <-] & _); [|ring].
    rewrite Hjoint by easy. unfold joint, partial_joint. rewrite product_as_exp, ln_exp; [easy|].
    intros. now apply Hentry.
Qed.

Lemma class_likelihood arities graphs p m sample is_kept bound :
  is_in_class arities graphs p -> is_possible_sample (cells arities) p m sample ->
  is_likelihood_bound (length arities) graphs (filter is_kept sample) (fun _ => 1) bound ->
  0 < product (filter is_kept sample) p <= exp bound.
Proof.
  intros Hclass [_ Hsample] Hbound.
  rewrite product_as_exp by (intros x [Hx _]%filter_In; now apply Hsample).
  split; [apply exp_pos|]. apply exp_monotone. rewrite <- (Rmult_1_l (sum _ _)), <- sum_scale.
  apply (class_log_likelihood arities graphs p _ (fun _ => 1)); auto.
  intros x [[]%Hsample _]%filter_In. repeat split; auto. lra.
Qed.

Lemma coarsened_is_sample {A} eq_dec (inside : list A) s :
  is_sample (coarse_outcomes inside) (length s) (map (coarsen eq_dec inside) s).
Proof. split; [apply map_length|]. intros y (x & <- & _)%in_map_iff. apply coarsen_in_outcomes. Qed.

Lemma true_likelihood_ratio_mean {A} eq_dec (space inside : list A) p m :
  NoDup space -> NoDup inside -> incl inside space -> is_distribution space p ->
  forall predictive, (forall s, is_sample (coarse_outcomes inside) m s -> 0 <= predictive s) ->
  expectation space p m (fun s =>
    predictive (map (coarsen eq_dec inside) s) * / product (filter (is_inside eq_dec inside) s) p)
  <= sum_sequences (coarse_outcomes inside) m predictive.
Proof.
  intros Hspace Hinside Hincl Hp. induction m as [|m IH]; intros predictive Hsign; [simpl; lra|].
  pose (total y := sum_sequences (coarse_outcomes inside) m (fun s => predictive (y :: s))).
  assert (Htotal : forall y, In y (coarse_outcomes inside) -> 0 <= total y)
    by (intros; apply sum_sequences_nonneg; auto using is_sample_cons).
  pose (scaled y := match y with Some x => / p x | None => 1 end * total y).
  apply Rle_trans with (sum space (fun x => p x * scaled (coarsen eq_dec inside x))).
  - cbn [expectation]. apply sum_le. intros x Hx. destruct (proj1 Hp x Hx) as [Hpx| <-]; [|lra].
    apply Rmult_le_compat_l; [lra|].
    specialize (IH (fun s => predictive (coarsen eq_dec inside x :: s)) (fun s Hs =>
      Hsign _ (is_sample_cons _ _ _ _ (coarsen_in_outcomes eq_dec inside x) Hs))).
    unfold scaled, total. cbn [map filter]. set (coarse := map (coarsen eq_dec inside)) in *.
    unfold coarsen in *. destruct (is_inside eq_dec inside x); [|lra].
    eapply Rle_trans; [|apply Rmult_le_compat_l; [now apply Rlt_le, Rinv_0_lt_compat | apply IH]].
    rewrite <- expectation_scale. right. apply expectation_ext. intro s. cbn [product].
    rewrite Rinv_mult. ring.
  - rewrite sum_coarsen by easy.
    change (sum_sequences _ _ _) with
      (1 * total None + sum (map Some inside) (fun y => 1 * total y)).
    rewrite sum_map. unfold scaled. apply Rplus_le_compat.
    + rewrite !Rmult_1_l. rewrite <- Rmult_1_l.
      apply Rmult_le_compat_r; [apply Htotal; now left | now apply mass_le_1].
    + apply sum_le. intros x Hx. specialize (Htotal (Some x) (or_intror (in_map _ _ _ Hx))).
      destruct (Req_dec (p x) 0) as [->|]; [lra | right; now field].
Qed.

Lemma split_likelihood_ratio_nonneg inside predictive bound s :
  is_predictive (coarse_outcomes inside) predictive ->
  0 <= split_likelihood_ratio inside predictive bound s.
Proof.
  intro H. apply div_nonneg; [apply (H (length s)), coarsened_is_sample | apply Rlt_le, exp_pos].
Qed.

Lemma split_likelihood_mean arities graphs p inside predictive m bound :
  is_in_class arities graphs p -> NoDup inside -> incl inside (cells arities) ->
  is_predictive (coarse_outcomes inside) predictive ->
  (forall s, is_sample (cells arities) m s ->
     is_likelihood_bound (length arities) graphs
       (filter (is_inside cell_dec inside) s) (fun _ => 1) (bound s)) ->
  expectation (cells arities) p m (fun s => split_likelihood_ratio inside predictive (bound s) s) <=
    1.
Proof.
  intros Hclass Hinside Hincl Hpredictive Hbound.
  pose proof (class_is_distribution _ _ _ Hclass) as Hp.
  eapply Rle_trans; [|apply (Hpredictive m)].
  eapply Rle_trans; [|apply (true_likelihood_ratio_mean cell_dec (cells arities) inside p);
                      auto using NoDup_cells; apply Hpredictive].
  apply expectation_le_possible; [apply Hp|]. intros s Hs.
  apply Rmult_le_compat_l; [apply (Hpredictive (length s)), coarsened_is_sample|].
  apply Rinv_le_contravar;
    apply (class_likelihood arities graphs p m s _ (bound s)); eauto using possible_is_sample.
Qed.

Lemma split_likelihood_general added : 0 <= added <= 1 -> split_likelihood_statement added.
Proof.
  intro Hadded. split.
  - intros arities graphs p inside predictive m bound Hclass Hinside Hincl Hpredictive Hbound ratio.
    assert (Hmean : expectation (cells arities) p m ratio <= 1)
      by now apply (split_likelihood_mean _ graphs).
    split; [easy|]. intros alpha Halpha.
    apply e_value_tail; eauto using class_is_distribution.
    intros. now apply split_likelihood_ratio_nonneg.
  - intros. now apply with_outside_is_predictive, mixture_is_predictive.
Qed.
