(* The predictive distribution of the likelihood test sums to at most 1. *)
From BnDegree.Library Require Import Sampling Elementary NetworkMarginals PValues Grouping.
From BnDegree.Library Require Import Coarsening ConditionalIndependence.
From BnDegree.Model Require Import Likelihood.

Notation sum_sequences outcomes := (expectation outcomes (fun _ => 1)).

Lemma sum_sequences_le {A} (outcomes : list A) m f g :
  (forall s, is_sample outcomes m s -> f s <= g s) ->
  sum_sequences outcomes m f <= sum_sequences outcomes m g.
Proof.
  intro H. apply expectation_le_possible; [intros; lra|]. eauto using possible_is_sample.
Qed.

Lemma sum_sequences_nonneg {A} (outcomes : list A) m f :
  (forall s, is_sample outcomes m s -> 0 <= f s) -> 0 <= sum_sequences outcomes m f.
Proof. intros H%sum_sequences_le. now rewrite expectation_zero in H. Qed.

Lemma sequential_is_predictive {A} (outcomes : list A) predict :
  (forall seen, incl seen outcomes ->
     (forall x, In x outcomes -> 0 <= predict seen x) /\ sum outcomes (predict seen) <= 1) ->
  forall seen, incl seen outcomes -> is_predictive outcomes (sequential_probability predict seen).
Proof.
  intros Hpredict seen Hseen m. revert seen Hseen. induction m as [|m IH]; intros seen Hseen.
  - split; [|simpl; lra]. intros [|] []; [simpl; lra | easy].
  - destruct (Hpredict seen Hseen) as [Hsign Htotal]. split.
    + intros [|x s] [Hlength Hincl]; [easy|]. apply incl_cons_inv in Hincl as [Hx Hincl].
      apply Rmult_le_pos; [auto|]. apply IH; [now apply incl_cons | split; auto].
    + eapply Rle_trans; [|apply Htotal]. apply sum_le. intros x Hx.
      cbn [sequential_probability]. rewrite expectation_scale, Rmult_1_l.
      rewrite <- (Rmult_1_r (predict seen x)) at 2.
      apply Rmult_le_compat_l; [auto | now apply IH, incl_cons].
Qed.

Lemma predictive_sum {A I} (outcomes : list A) (indices : list I) predictive m :
  (forall i, In i indices -> is_predictive outcomes (predictive i)) ->
  (forall s, is_sample outcomes m s -> 0 <= sum indices (fun i => predictive i s)) /\
  sum_sequences outcomes m (fun s => sum indices (fun i => predictive i s)) <= INR (length indices).
Proof.
  intro H. split.
  - intros s Hs. apply sum_nonneg. intros i Hi. now apply (H i Hi m).
  - rewrite expectation_sum, <- Rmult_1_r. apply sum_le_const. intros i Hi. apply (H i Hi m).
Qed.

Lemma urn_is_predictive outcomes added base concentration seen :
  NoDup outcomes -> is_distribution outcomes base -> 0 <= added <= 1 -> 0 < concentration ->
  incl seen outcomes ->
  is_predictive outcomes (sequential_probability (urn_predictor added base concentration) seen).
Proof.
  intros Hunique [Hsign Htotal] Hadded Hconcentration. apply sequential_is_predictive.
  clear seen. intros seen Hseen. pose proof (pos_INR (length seen)). unfold urn_predictor. split.
  - intros x Hx%Hsign. pose proof (pos_INR (count_occ cell_dec seen x)). apply div_nonneg; nra.
  - rewrite sum_div, sum_plus, !sum_scale, Htotal, sum_count_occ by easy. apply div_le_iff; nra.
Qed.

Lemma smoothed_row {A} (seen : list A) (is_context : A -> bool) child state_count pseudocount :
  0 < pseudocount -> (0 < state_count)%nat ->
  (forall x, In x seen -> (child x < state_count)%nat) ->
  is_distribution (seq 0 state_count) (fun b =>
    (count (fun x => is_context x && Nat.eqb (child x) b) seen + pseudocount)
    / (count is_context seen + pseudocount * INR state_count)).
Proof.
  intros Hpseudocount Hstates%lt_0_INR Hseen. pose proof (count_nonneg is_context seen). split.
  - intros b _. apply div_nonneg; [|nra]. apply Rplus_le_le_0_compat; [apply count_nonneg | lra].
  - rewrite sum_div, sum_plus, sum_const, seq_length.
    replace (sum _ _) with (count is_context seen); [field; nra|].
    unfold count. rewrite sum_swap. apply sum_ext. intros x Hx.
    rewrite <- (sum_select_nat state_count (child x) (fun _ => indicator (is_context x))) by auto.
    apply sum_ext. intros. rewrite indicator_and, Nat.eqb_sym. ring.
Qed.

Section Mixture.
  Variables (known : list nat) (graph : list (list nat)).
  Hypothesis Hdag : is_dag (length known) graph.
  Hypothesis Hknown : forall v, (v < length known -> 0 < value known v)%nat.

  Lemma network_predictor_is_distribution pseudocount seen :
    (forall v, (v < length known)%nat -> 0 < pseudocount v) -> incl seen (cells known) ->
    is_distribution (cells known) (network_predictor known graph pseudocount seen).
  Proof.
    intros Hpseudocount Hseen. apply joint_is_distribution; [|easy]. intros v a Hv _.
    apply (smoothed_row seen (has_values (parents graph v) a) (fun x => value x v)); auto.
    intros x Hx%Hseen%in_cells. now apply Hx.
  Qed.

  Lemma cpt_size_positive v : (v < length known)%nat -> 0 < INR (cpt_size known graph v).
  Proof.
    intro Hv. apply lt_0_INR, Nat.mul_pos_pos; [|auto]. unfold configurations.
    rewrite length_cells. pose proof (fun u => dag_parents _ _ v u Hdag) as Hparents.
    induction (parents graph v) as [|u rest IH]; simpl; [lia|].
    apply Nat.mul_pos_pos; [apply Hknown, Hparents; now left | auto with datatypes].
  Qed.

  Lemma mixture_is_predictive added concentrations training :
    0 <= added <= 1 -> incl training (cells known) -> (forall k, In k concentrations -> 0 < k) ->
    is_predictive (cells known) (mixture_predictive added known graph concentrations training).
  Proof.
    intros Hadded Htraining Hconcentrations m. unfold mixture_predictive.
    set (base := network_predictor _ _ _ training).
    destruct (predictive_sum (cells known) concentrations
      (fun k => sequential_probability (urn_predictor added base k) training) m)
        as [Hurns Hurn_total].
    { intros k Hk. apply urn_is_predictive; auto using NoDup_cells.
      apply network_predictor_is_distribution; [intros; lra | easy]. }
    destruct (predictive_sum (cells known) [fun _ => 1; fun v => 1 / INR (cpt_size known graph v)]
      (fun c => sequential_probability (network_predictor known graph c) training) m)
      as [Hnetworks Hnetwork_total].
    { intros pseudocount Hin. apply sequential_is_predictive; [|easy]. intros seen Hseen.
      destruct (network_predictor_is_distribution pseudocount seen) as [? ->]; auto with real.
      destruct Hin as [<-|[<-|[]]]; intros; [lra|].
      apply Rdiv_lt_0_compat; [lra | now apply cpt_size_positive]. }
    pose proof (pos_INR (length concentrations)) as Hcount. split.
    - intros s Hs. apply Rplus_le_le_0_compat; apply div_nonneg; auto; lra.
    - unfold Rdiv at 1 3. rewrite expectation_plus, !expectation_scale_r.
      apply Rle_trans with (2 * / 4 + / 2); [apply Rplus_le_compat | lra].
      + apply Rmult_le_compat_r; [lra | apply Hnetwork_total].
      + destruct Hcount as [Hcount| <-]; [apply div_le_iff; lra|]. rewrite Rmult_0_r, Rinv_0. lra.
  Qed.
End Mixture.

Lemma outside_probability_nonneg k l : 0 <= outside_probability k l.
Proof.
  apply div_nonneg; [|lra]. apply Rplus_le_le_0_compat; [|apply indicator_nonneg].
  apply div_nonneg; [apply Rmult_le_pos|]; apply pos_INR.
Qed.

Lemma outside_probability_step k l :
  outside_probability (S k) l + outside_probability k (S l) = outside_probability k l.
Proof.
  unfold outside_probability. rewrite Nat.add_succ_r, Nat.add_succ_l.
  rewrite (fact_simpl k), (fact_simpl l), (fact_simpl (S (k + l))), !mult_INR, !S_INR, plus_INR.
  cbn [Nat.eqb indicator]. generalize (pos_INR k) (pos_INR l) (INR_fact_lt_0 (S (k + l))). intros.
  field. lra.
Qed.

Lemma with_outside_total {A} (inside : list A) m :
  forall k l predictive,
    (forall j, sum_sequences inside j predictive <= 1) ->
    sum_sequences (coarse_outcomes inside) m (fun s =>
      outside_probability (k + outside_count s) (l + length (inside_rows s))
      * predictive (inside_rows s))
    <= outside_probability k l.
Proof.
  induction m as [|m IH]; intros k l predictive Htotal.
  - specialize (Htotal 0%nat). cbn in *. rewrite !Nat.add_0_r.
    pose proof (outside_probability_nonneg k l). nra.
  - rewrite <- (outside_probability_step k l). cbn [expectation coarse_outcomes sum].
    fold (coarse_outcomes inside). apply Rplus_le_compat.
    + eapply Rle_trans; [|apply (IH (S k) l predictive Htotal)]. rewrite Rmult_1_l. right.
      apply expectation_ext. intro s. now rewrite Nat.add_succ_comm.
    + eapply Rle_trans; [|apply (IH k (S l) (fun s => sum inside (fun x => predictive (x :: s))))].
      * rewrite sum_map, sum_scale, Rmult_1_l, <- expectation_sum. right.
        apply expectation_ext. intro s. now rewrite Nat.add_succ_comm, <- sum_scale.
      * intro j. specialize (Htotal (S j)). cbn [expectation] in Htotal.
        rewrite sum_scale in Htotal. rewrite expectation_sum. lra.
Qed.

Lemma with_outside_is_predictive {A} (inside : list A) predictive :
  is_predictive inside predictive ->
  is_predictive (coarse_outcomes inside) (with_outside predictive).
Proof.
  intros H m. split.
  - intros s [_ Hs]. apply Rmult_le_pos; [apply outside_probability_nonneg|].
    apply (H (length (inside_rows s))). split; [easy|].
    intros x ([y|] & Hy & Hx)%in_flat_map; [|easy]. destruct Hx as [->|[]].
    now destruct (Hs _ Hy) as [|(z & [= ->] & Hz)%in_map_iff].
  - eapply Rle_trans; [apply (with_outside_total inside m 0 0 predictive), H|].
    unfold outside_probability. simpl. lra.
Qed.
