(* The weighted Bonferroni argument, and the coverage of the scan. *)
From BnDegree.Library Require Import Sums Elementary.
From BnDegree.Model Require Import Decision.
From BnDegree.Statements Require Import Decision.

Lemma outer_union_bound {Outcome I} (Pr : (Outcome -> bool) -> R) (indices : list I) event bound :
  is_outer_probability Pr -> (forall i, In i indices -> Pr (event i) <= bound i) ->
  Pr (fun w => existsb (fun i => event i w) indices) <= sum indices bound.
Proof.
  intros (Hempty & _ & Hunion). induction indices as [|i rest IH]; simpl; intro H; [easy|].
  eapply Rle_trans; [apply Hunion | apply Rplus_le_compat; auto].
Qed.

Lemma sum_nth (weights : list R) :
  sum (seq 0 (length weights)) (fun i => nth i weights 0) = sum weights (fun weight => weight).
Proof.
  induction weights as [|weight rest IH]; [easy|]. cbn [length seq sum].
  rewrite <- seq_shift, sum_map. simpl. now rewrite IH.
Qed.

Lemma bonferroni_p_value_small tests alpha :
  alpha < 1 -> bonferroni_p_value tests <= alpha ->
  exists weight p, In (weight, p) tests /\ p / weight <= alpha.
Proof.
  intro Halpha. induction tests as [|[weight p] rest IH]; simpl; [lra|].
  apply Rmin_case; [eauto|]. intros (weight' & p' & Hin & Hsmall)%IH. eauto.
Qed.

Theorem bonferroni_weights weights :
  Forall (Rlt 0) weights -> sum weights (fun weight => weight) <= 1 ->
  are_bonferroni_weights weights.
Proof.
  rewrite Forall_forall. intros Hpositive Htotal. do 2 (split; [easy|]).
  intros Outcome Pr HPr indices.
  assert (Hunion : forall alpha fails, 0 <= alpha ->
    (forall i, In i indices -> Pr (fails i) <= alpha * nth i weights 0) ->
    Pr (fun w => existsb (fun i => fails i w) indices) <= alpha).
  { intros alpha fails Halpha H. eapply Rle_trans; [apply (outer_union_bound _ _ _ _ HPr H)|].
    unfold indices. rewrite sum_scale, sum_nth. nra. }
  split; [easy|]. intros p alpha Halpha Hvalid.
  assert (Hweight : forall i, In i indices -> 0 < nth i weights 0)
    by (intros i Hi%in_seq; apply Hpositive, nth_In; lia).
  eapply Rle_trans; [|apply (Hunion alpha (fun i w => Rleb (p i w) (alpha * nth i weights 0)))].
  - apply HPr. intros w (weight & value & Hin & Hsmall)%Rleb_true%bonferroni_p_value_small; [|lra].
    apply in_map_iff in Hin as (i & [= <- <-] & Hi). apply existsb_exists. exists i.
    split; [easy|]. apply Rleb_true, div_le_iff; auto.
  - lra.
  - intros i Hi. apply (Hvalid i Hi), Rmult_lt_0_compat; [lra | auto].
Qed.

Lemma first_not_rejected_above is_rejected degree count :
  forall d, (d <= degree < first_not_rejected is_rejected d count)%nat -> is_rejected degree = true.
Proof.
  induction count as [|count IH]; simpl; intro d; [lia|].
  destruct (is_rejected d) eqn:Hd; [|lia]. intro H.
  destruct (Nat.eq_dec d degree) as [<-|]; [easy|]. apply (IH (S d)). lia.
Qed.

Lemma scan_coverage_general factor : 2 <= factor -> scan_coverage_statement factor.
Proof.
  intros Hfactor Outcome Pr rejects degree degree_count fails k alpha HPr Hk%lt_0_INR Halpha
    Hrejects Hfails is_above any_fails.
  assert (Habove : Pr is_above <= alpha).
  { eapply Rle_trans; [|apply Hrejects]. apply HPr. intros w Hw%Nat.ltb_lt.
    apply (first_not_rejected_above (fun d => rejects d w) degree degree_count 0). lia. }
  assert (Hany : Pr any_fails <= alpha).
  { eapply Rle_trans; [apply (outer_union_bound _ _ _ (fun _ => alpha / INR k) HPr)|].
    - intros i Hi%in_seq. apply Hfails. lia.
    - rewrite sum_const, seq_length. right. field. lra. }
  repeat split; try easy. destruct HPr as (_ & _ & Hunion).
  specialize (Hunion is_above any_fails). nra.
Qed.
