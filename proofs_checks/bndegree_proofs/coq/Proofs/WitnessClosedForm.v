(* The closed-form p-value of one conditional independence query. *)
From BnDegree.Library Require Import Sampling Elementary PValues Grouping MultinomialMoment.
From BnDegree.Library Require Import LabelledSampling ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Witness.
From BnDegree.Statements Require Import Witness.
From BnDegree.Proofs Require Import TailBounds.

Section GivenContexts.
  Variables (state_count : nat) (cpt : list nat -> nat -> R).
  Hypothesis Hcpt : forall context : list nat * list nat,
    is_distribution (seq 0 state_count) (cpt (fst context)).
  Notation child_states := (fun _ : list nat * list nat => seq 0 state_count).
  Notation row := (fun context : list nat * list nat => cpt (fst context)).

  Lemma null_log_likelihood_maximal labels s :
    In s (labelled_samples child_states labels) ->
    (forall o, In o s -> 0 < cpt (fst (fst o)) (snd o)) ->
    sum s (fun o => ln (cpt (fst (fst o)) (snd o))) <= null_log_likelihood s.
  Proof.
    intros [_ Hstates]%in_labelled_samples Hpositive.
    rewrite <- (Rmult_1_l (sum _ _)), <- sum_scale.
    apply (family_log_likelihood_maximal cell_dec s (fun _ => 1) (fun o => fst (fst o)) snd
             state_count cpt); auto.
    intros o Ho%Hstates%in_seq. split; [lra | lia].
  Qed.

  Lemma log_likelihood_ratio_le_divergence labels s :
    In s (labelled_samples child_states labels) ->
    (forall o, In o s -> 0 < cpt (fst (fst o)) (snd o)) ->
    log_likelihood_ratio s <=
    sum (nodup context_dec labels) (fun c =>
      sample_divergence Nat.eq_dec (seq 0 state_count) (row c) (draws_with_label context_dec c s)).
  Proof.
    intros Hs Hpositive. pose proof (null_log_likelihood_maximal _ _ Hs Hpositive) as Hnull.
    apply in_labelled_samples in Hs as [Hlabels Hstates]. eapply Rle_trans.
    { apply Rplus_le_compat_l, Ropp_le_contravar, Hnull. }
    right. unfold family_log_likelihood, observation. rewrite <- sum_opp, <- sum_plus.
    rewrite (sum_by_label context_dec (nodup context_dec labels));
      [|apply NoDup_nodup | rewrite Hlabels; intro; apply nodup_In].
    apply sum_ext. intros c _. set (draws := draws_with_label context_dec c s).
    assert (Hdraws : forall b, In b draws -> In (c, b) s).
    { now intros b ([c' b'] & <- & [Hin <-%equals_true]%filter_In)%in_map_iff. }
    unfold sample_divergence. rewrite <- sum_by_count;
      [|apply seq_NoDup | now intros b Hb%Hdraws%Hstates].
    apply sum_ext. intros b Hb. cbn [fst snd].
    replace (mass s _ (fun y => _ && _)) with (INR (count_occ Nat.eq_dec draws b)).
    2: { rewrite count_occ_count. unfold count, draws, draws_with_label.
         rewrite sum_map, sum_filter. apply sum_ext. intros o _. rewrite indicator_and.
         destruct (equals_spec Nat.eq_dec (snd o) b), (Nat.eqb_spec (snd o) b); (easy || ring). }
    replace (mass s _ _) with (INR (length draws)).
    2: { unfold draws, draws_with_label, mass. rewrite map_length, <- count_filter, sum_scale_r.
         now rewrite Rmult_1_r. }
    assert (0 < INR (count_occ Nat.eq_dec draws b)) by now apply lt_0_INR, count_occ_In.
    assert (0 < INR (length draws)) by (apply lt_0_INR; destruct draws; [easy | simpl; lia]).
    specialize (Hpositive _ (Hdraws b Hb)). cbn [fst snd] in Hpositive.
    rewrite !ln_quotient, ln_mult by nra. ring.
  Qed.

  Lemma closed_form_given_contexts freedom alpha labels :
    1 <= freedom -> 0 < alpha < 1 ->
    labelled_expectation child_states row labels (fun s =>
      indicator (Rleb (closed_form_log_p freedom state_count s) (ln alpha))) <= alpha.
  Proof.
    intros Hfreedom Halpha.
    destruct (maximal_element (labelled_samples child_states labels)
      (fun s => Rleb (closed_form_log_p freedom state_count s) (ln alpha))
      (fun s => - log_likelihood_ratio s)) as [Hnone|(least & Hleast & Htail%Rleb_true & Hminimal)].
    { rewrite labelled_expectation_sum, sum_zero; [lra|]. intros s ->%Hnone. simpl. ring. }
    unfold closed_form_log_p, context_count in Htail.
    destruct (in_labelled_samples _ _ _ Hleast) as [Hlabels _]. unfold observation in *.
    rewrite Hlabels in Htail.
    assert (Hlog : ln alpha < 0) by (rewrite <- ln_1; apply ln_increasing; lra).
    pose proof (log_tail_bound_negative _ _ (Rle_lt_trans _ _ _ Htail Hlog)) as Hrange.
    apply le_ln_iff in Htail; [|lra]. eapply Rle_trans; [|apply Htail]. eapply Rle_trans.
    2: { apply (labelled_divergence_tail context_dec Nat.eq_dec child_states row
                  (nodup context_dec labels) labels); auto using NoDup_nodup, seq_NoDup.
         - intro. apply nodup_In.
         - rewrite sum_const, seq_length, <- Rmult_1_l at 1.
           apply Rmult_le_compat_r; [apply Rmult_le_pos; apply pos_INR | easy]. }
    apply labelled_expectation_le; [auto|]. intros s Hs Hpositive. apply indicator_le.
    intros Hevent%Hminimal; [|easy]. apply Rleb_true.
    eapply Rle_trans; [|now apply log_likelihood_ratio_le_divergence]. lra.
  Qed.
End GivenContexts.

Lemma witness_closed_form_general freedom : 1 <= freedom -> witness_closed_form_statement freedom.
Proof.
  intros Hfreedom A space p child others given merge summarize state_count m alpha
    Hp Hindependent Hstates Halpha merged summary.
  apply (conditional_independence_map _ _ _ _ _ merge summarize) in Hindependent.
  split; [easy|].
  destruct (conditional_independence_cpt space p merged summary given state_count Hp Hstates
              Hindependent) as [cpt Hdrawn].
  eapply Rle_trans; [right|].
  - apply (expectation_given_contexts _ _ _ _ _ _ Hdrawn m
      (fun s => indicator (Rleb (closed_form_log_p freedom state_count s) (ln alpha)))).
  - apply expectation_le_const; [easy|]. intros s _.
    apply closed_form_given_contexts; auto. apply Hdrawn.
Qed.
