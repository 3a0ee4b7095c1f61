(* The Besag-Clifford p-value is valid, ties included. *)
From BnDegree.Library Require Import Sampling Elementary Ceiling PValues Selections.
From BnDegree.Model Require Import TailBounds.

(* At most c elements of a list have c or fewer elements at or above them. *)
Lemma top_rank_count {A} (statistic : A -> R) (s : list A) c :
  0 <= c ->
  sum s (fun x => indicator (Rleb (count (fun y => Rleb (statistic x) (statistic y)) s) c)) <= c.
Proof.
  intro Hc. pose (is_top x := Rleb (count (fun y => Rleb (statistic x) (statistic y)) s) c).
  change (sum s (fun x => indicator (is_top x)) <= c).
  destruct (maximal_element s is_top (fun x => - statistic x))
    as [Hnone|(lowest & _ & Hrank%Rleb_true & Hlowest)].
  - rewrite sum_zero; [easy|]. now intros x ->%Hnone.
  - eapply Rle_trans; [|apply Hrank]. apply sum_le. intros x Hx. apply indicator_le.
    intros Htop%Hlowest; [|easy]. apply Rleb_true. lra.
Qed.

Lemma rank_tail {A} (space : list A) p statistic l c :
  is_distribution space p -> 0 <= c ->
  sum space (fun x => p x * probability space p l (fun s =>
    Rleb (1 + count (fun y => Rleb (statistic x) (statistic y)) s) c)) <= c / INR (S l).
Proof.
  intros Hp Hc. apply le_div_iff; [apply lt_0_INR; lia|]. unfold probability.
  rewrite Rmult_comm, <- (expectation_selections space p l (fun x s =>
    indicator (Rleb (1 + count (fun y => Rleb (statistic x) (statistic y)) s) c))).
  apply expectation_le_const; [easy|]. intros s _.
  eapply Rle_trans; [|apply (top_rank_count statistic s c Hc)].
  rewrite <- sum_selections_elements. apply sum_selections_le. intros before x after ->.
  right. do 2 f_equal. unfold count. rewrite !sum_app. cbn [sum].
  rewrite (proj2 (Rleb_true (statistic x) (statistic x))) by lra. simpl. ring.
Qed.

Section Sequential.
  Variables (own alpha : R) (h : nat).
  Notation match_count := (count (fun outcome : bool => outcome)).

  (* If stopping within l permutations gives p > alpha, then p <= alpha excludes that. *)
  Lemma small_p_value_prefix outcomes :
    forall done matches l,
      (matches < h)%nat -> alpha * INR (done + l) < INR h ->
      sequential_p_value own h done matches outcomes <= alpha ->
      0 <= alpha -> 1 + INR matches + match_count (firstn l outcomes) <= INR h.
  Proof.
    unfold count. induction outcomes as [|outcome rest IH]; intros done matches l Hmatches Hl Hp Ha;
      pose proof (le_INR _ _ Hmatches) as Hbelow; rewrite S_INR in Hbelow.
    - rewrite firstn_nil. simpl. lra.
    - destruct l as [|l]; [simpl; lra|]. rewrite <- Nat.add_succ_comm in Hl.
      cbn [firstn sum sequential_p_value] in *. destruct outcome; cbn [indicator].
      + destruct (Nat.leb_spec h (S matches)) as [|Hnext].
        * apply div_le_iff in Hp; [|apply lt_0_INR; lia].
          rewrite plus_INR in Hl. pose proof (pos_INR l). nra.
        * specialize (IH _ _ _ Hnext Hl Hp Ha). rewrite S_INR in IH. lra.
      + specialize (IH _ _ _ Hmatches Hl Hp Ha). lra.
  Qed.

  Lemma small_p_value_complete outcomes :
    forall done matches,
      alpha * INR (done + length outcomes) < INR h -> 0 <= alpha ->
      sequential_p_value own h done matches outcomes <= alpha ->
      (own + INR matches + match_count outcomes) / (own + INR (done + length outcomes)) <= alpha.
  Proof.
    unfold count. induction outcomes as [|outcome rest IH]; intros done matches Hl Ha Hp.
    - simpl. now rewrite Nat.add_0_r, Rplus_0_r.
    - cbn [length sum sequential_p_value] in *. rewrite <- Nat.add_succ_comm in *.
      destruct outcome; cbn [indicator]; [destruct (Nat.leb h (S matches))|].
      + apply div_le_iff in Hp; [|apply lt_0_INR; lia].
        rewrite plus_INR in Hl. pose proof (pos_INR (length rest)). nra.
      + specialize (IH _ _ Hl Ha Hp). rewrite S_INR in IH. lra.
      + specialize (IH _ _ Hl Ha Hp). lra.
  Qed.

  Lemma small_stopped_p_value outcomes later :
    forall done matches l,
      (matches < h)%nat -> alpha * INR (done + l) < INR h ->
      stopped_p_value h done matches outcomes <= alpha ->
      0 <= alpha -> 1 + INR matches + match_count (firstn l (outcomes ++ later)) <= INR h.
  Proof.
    induction outcomes as [|outcome rest IH]; intros done matches l Hmatches Hl Hp Ha;
      pose proof (le_INR _ _ Hmatches) as Hbelow; rewrite S_INR in Hbelow.
    - pose proof (pos_INR done). apply div_le_iff in Hp; [|lra]. rewrite plus_INR in Hl.
      assert (Hfew : (matches + l < h)%nat) by (apply INR_lt; rewrite plus_INR; nra).
      apply le_INR in Hfew. rewrite S_INR, plus_INR in Hfew. cbn [app].
      pose proof (count_le_length (fun outcome => outcome) (firstn l later)).
      pose proof (le_INR _ _ (firstn_le_length l later)). lra.
    - unfold count in *. destruct l as [|l]; [simpl; lra|]. rewrite <- Nat.add_succ_comm in Hl.
      cbn [app firstn sum stopped_p_value] in *. destruct outcome; cbn [indicator].
      + destruct (Nat.leb_spec h (S matches)) as [|Hnext].
        * apply div_le_iff in Hp; [|apply lt_0_INR; lia].
          rewrite plus_INR in Hl. pose proof (pos_INR l). nra.
        * specialize (IH _ _ _ Hnext Hl Hp Ha). rewrite S_INR in IH. lra.
      + specialize (IH _ _ _ Hmatches Hl Hp Ha). lra.
  Qed.
End Sequential.

Lemma threshold_crossing alpha h total :
  0 < h -> h <= alpha * INR total ->
  exists l, (l < total)%nat /\ alpha * INR l < h <= alpha * INR (S l).
Proof.
  intro Hh. induction total as [|total IH]; intro Htotal; [simpl in Htotal; lra|].
  destruct (Rle_lt_dec h (alpha * INR total)) as [(l & Hl & Hcrossing)%IH|].
  - exists l. split; [lia | easy].
  - exists total. split; [lia | easy].
Qed.

Lemma probability_firstn {A} (space : list A) p l total event :
  is_distribution space p -> (l <= total)%nat ->
  probability space p total (fun s => event (firstn l s)) = probability space p l event.
Proof.
  intros Hp Hl. unfold probability. replace total with (l + (total - l))%nat by lia.
  rewrite (expectation_split _ _ _ _ (fun prefix _ => indicator (event prefix))).
  apply expectation_ext. intro. now apply expectation_const.
Qed.

Section Validity.
  Context {A : Type} (space : list A) (p statistic : A -> R) (is_match : A -> A -> bool).
  Variables (total h : nat) (alpha : R).
  Hypotheses (Hp : is_distribution space p) (Hh : (0 < h)%nat) (Halpha : 0 < alpha).
  Hypothesis Hmatch : forall x y, statistic x <= statistic y -> is_match x y = true.

  (* An event that implies few matches among the first l permutations is rare. *)
  Lemma few_matches_tail l c event :
    0 <= c <= alpha * INR (S l) ->
    (forall x s, (total <= length s)%nat -> event x (firstn total s) = true ->
       1 + count (fun outcome => outcome) (firstn l (map (is_match x) s)) <= c) ->
    sum space (fun x => p x * probability space p total (event x)) <= alpha.
  Proof.
    intros Hc Hevent.
    apply Rle_trans with (c / INR (S l)); [|apply div_le_iff; [apply lt_0_INR; lia | easy]].
    eapply Rle_trans; [|now apply (rank_tail space p statistic)].
    apply sum_le. intros x Hx. apply Rmult_le_compat_l; [now apply Hp|].
    rewrite <- (probability_firstn _ _ l (total + l)), <- (probability_firstn _ _ total (total + l))
      by (easy || lia).
    apply probability_le; [easy|]. intros s [Hlength _] Hfew%Hevent; [|lia]. apply Rleb_true.
    eapply Rle_trans; [|apply Hfew]. unfold count. rewrite firstn_map, sum_map.
    apply Rplus_le_compat_l, sum_le. intros. apply indicator_le. intros ?%Rleb_true. auto.
  Qed.

  Lemma stopped_p_value_valid stop :
    sum space (fun x => p x * probability space p total (fun s =>
      Rleb (stopped_p_value h 0 0 (map (is_match x) (firstn (stop x s) s))) alpha)) <= alpha.
  Proof.
    destruct (threshold_crossing alpha (INR h) (ceiling (INR h / alpha)) (lt_0_INR _ Hh))
      as (l & _ & Hbefore & Hafter).
    { rewrite Rmult_comm. now apply div_le_iff, le_ceiling. }
    apply (few_matches_tail l (INR h)); [auto using pos_INR|]. intros x s _ Hreject%Rleb_true.
    rewrite firstn_firstn in Hreject. set (used := Nat.min _ _) in Hreject.
    apply (small_stopped_p_value _ _ _ (map (is_match x) (skipn used s)) _ _ l) in Hreject;
      auto with real.
    rewrite <- map_app, firstn_skipn in Hreject. simpl in Hreject. lra.
  Qed.

  Lemma sequential_p_value_valid own :
    1 <= own ->
    sum space (fun x => p x * probability space p total (fun s =>
      Rleb (sequential_p_value own h 0 0 (map (is_match x) s)) alpha)) <= alpha.
  Proof.
    intro Hown. pose proof (pos_INR total) as Htotal.
    destruct (Rle_lt_dec 1 alpha) as [Hlarge|Hsmall].
    { eapply Rle_trans; [|apply Hlarge]. rewrite <- (proj2 Hp). apply sum_le. intros x Hx.
      rewrite <- Rmult_1_r. apply Rmult_le_compat_l; [now apply Hp | now apply probability_range]. }
    destruct (Rle_lt_dec (INR h) (alpha * INR total)) as [Hstops|Hcompletes].
    - destruct (threshold_crossing _ _ _ (lt_0_INR _ Hh) Hstops) as (l & Hl & Hbefore & Hafter).
      apply (few_matches_tail l (INR h)); [auto using pos_INR|]. intros x s _ Hreject%Rleb_true.
      apply (small_p_value_prefix _ _ _ _ _ _ l) in Hreject; auto with real.
      rewrite <- firstn_map, firstn_firstn, Nat.min_l in Hreject by lia. simpl in Hreject. lra.
    - apply (few_matches_tail total (alpha * INR (S total))); [rewrite S_INR; nra|].
      intros x s Hlength Hreject%Rleb_true.
      apply small_p_value_complete in Hreject; rewrite ?map_length, ?firstn_length_le in *;
        auto with real.
      simpl in Hreject. apply div_le_iff in Hreject; [|lra]. rewrite firstn_map, S_INR. nra.
  Qed.
End Validity.
