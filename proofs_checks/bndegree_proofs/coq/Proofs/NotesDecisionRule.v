(** The exact p-value given the margins is valid, and the printed decision rule is not.

    Under independence, all samples with the same margins have the same probability. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Divergences NetworkMarginals.
From BnDegree.Model Require Import Notes.
From BnDegree.Statements Require Import Notes.
From BnDegree.Proofs Require Import NotesTables.

Lemma expectation_all_samples {A} (space : list A) p m :
  forall f, expectation space p m f = sum (all_samples space m) (fun s => product s p * f s).
Proof.
  induction m as [|m IH]; intro f; simpl; [ring|]. rewrite sum_flat_map. apply sum_ext. intros x _.
  rewrite IH, sum_map, <- sum_scale. apply sum_ext. intros. simpl. ring.
Qed.

Lemma all_samples_is_sample {A} (space : list A) m :
  forall s, In s (all_samples space m) -> is_sample space m s.
Proof.
  induction m as [|m IH]; simpl; intro s; [intros [<-|[]]; apply is_sample_nil|].
  intros (x & Hx & (tail & <- & Htail)%in_map_iff)%in_flat_map. apply is_sample_cons; auto.
Qed.

Lemma has_same_margins_spec sample other :
  has_same_margins sample other = true <->
  Permutation (map fst sample) (map fst other) /\ Permutation (map snd sample) (map snd other).
Proof.
  unfold has_same_margins. rewrite forallb_forall, !(Permutation_count_occ Nat.eq_dec). split.
  - intro Hall.
    assert (Hmargin : forall (f : nat * nat -> nat) x,
      (forall draw, In draw (sample ++ other) ->
         count_occ Nat.eq_dec (map f sample) (f draw) = count_occ Nat.eq_dec (map f other) (f draw))
      -> count_occ Nat.eq_dec (map f sample) x = count_occ Nat.eq_dec (map f other) x).
    { intros f x Hequal. destruct (in_dec Nat.eq_dec x (map f (sample ++ other))) as [Hin|Hout].
      - apply in_map_iff in Hin as (draw & <- & Hin). auto.
      - rewrite map_app, in_app_iff, !(count_occ_In Nat.eq_dec) in Hout. lia. }
    split; intro x; apply Hmargin; intros [a b] Hdraw%Hall;
      now rewrite andb_true_iff, !Nat.eqb_eq in Hdraw.
  - intros [Hfirst Hsecond] [x y] _. now rewrite Hfirst, Hsecond, !Nat.eqb_refl.
Qed.

Section Ranks.
  Context {A : Type} (statistic : A -> R).

  Let rank (class : list A) x := count (fun y => Rleb (statistic x) (statistic y)) class.

  Lemma exists_minimizer (l : list A) :
    l = [] \/ exists x, In x l /\ forall y, In y l -> statistic x <= statistic y.
  Proof.
    induction l as [|a l [->|(x & Hx & Hminimum)]]; [now left|right..].
    - exists a. split; [now left|]. intros y [<-|[]]. lra.
    - destruct (Rle_dec (statistic a) (statistic x)).
      + exists a. split; [now left|]. intros y [<-|Hy%Hminimum]; lra.
      + exists x. split; [now right|]. intros y [<-|Hy%Hminimum]; lra.
  Qed.

  Lemma count_low_ranks class c : 0 <= c -> count (fun x => Rleb (rank class x) c) class <= c.
  Proof.
    intro Hc. destruct (exists_minimizer (filter (fun x => Rleb (rank class x) c) class))
      as [Hempty|(x & [_ Hx%Rleb_true]%filter_In & Hminimum)].
    - now rewrite count_filter, Hempty.
    - eapply Rle_trans; [|exact Hx]. apply sum_le. intros y Hy. apply indicator_le. intro.
      apply Rleb_true, Hminimum, filter_In. now split.
  Qed.

  (** The p-value within a class of equally likely outcomes is valid. *)
  Lemma conditional_p_value_valid (outcomes : list A) (same : A -> A -> bool) weight t :
    (forall x, same x x = true) ->
    (forall x y, same x y = true -> weight x = weight y /\ forall z, same x z = same y z) ->
    is_nonneg outcomes weight -> 0 <= t ->
    let class x := filter (same x) outcomes in
    sum outcomes (fun x =>
      weight x * indicator (Rleb (rank (class x) x / INR (length (class x))) t)) <=
    t * sum outcomes weight.
  Proof.
    intros Hreflexive Hsame Hweight Ht class. set (size x := INR (length (class x))).
    assert (Hsize : forall x, In x outcomes -> 0 < size x).
    { intros x Hx. assert (Hin : In x (class x)) by now apply filter_In.
      apply lt_0_INR. destruct (class x); [easy|simpl; lia]. }
    assert (Hsymmetric : forall x y, same x y = same y x).
    { intros x y. apply eq_true_iff_eq. split; intros [_ Hrow]%Hsame; now rewrite <- Hrow. }
    apply Rle_trans with (sum outcomes (fun x => sum outcomes (fun y =>
      weight y / size y *
      (indicator (same y x) * indicator (Rleb (rank (class y) x) (t * size y)))))).
    - apply sum_le. intros x Hx%Hsize. fold (size x).
      rewrite (sum_ext _ _ (fun y => weight x / size x *
                 indicator (Rleb (rank (class x) x) (t * size x)) * indicator (same x y))).
      + rewrite sum_scale. fold (count (same x) outcomes). rewrite count_filter.
        fold (class x) (size x). right.
        replace (Rleb (rank (class x) x / size x) t) with (Rleb (rank (class x) x) (t * size x)).
        * field. lra.
        * apply eq_true_iff_eq. now rewrite !Rleb_true, div_le_iff.
      + intros y _. rewrite (Hsymmetric y x). destruct (same x y) eqn:Hxy; [|simpl; ring].
        apply Hsame in Hxy as [-> Hrow]. unfold size, class. rewrite (filter_ext _ _ Hrow). ring.
    - rewrite sum_swap, <- sum_scale. apply sum_le. intros y Hy. specialize (Hsize y Hy).
      rewrite sum_scale, <- sum_filter.
      replace (t * weight y) with (weight y / size y * (t * size y)) by (field; lra).
      apply Rmult_le_compat_l; [apply div_nonneg; [auto|lra]|]. apply count_low_ranks. nra.
  Qed.
End Ranks.

Lemma notes_decision_rule_general factor : factor <= 1 -> notes_decision_rule_statement factor.
Proof.
  intros Hfactor r c m p q t Hp Hq Ht. pose proof (product_distribution _ _ p q Hp Hq) as Hjoint.
  set (cells := list_prod _ _) in *. set (joint := fun cell : nat * nat => _) in *.
  apply Rle_trans with (probability cells joint m (fun s => Rleb (exact_p_value r c s) t)).
  { apply probability_le; [easy|]. intros s _. rewrite !Rleb_true. nra. }
  apply Rle_trans with (t * expectation cells joint m (fun _ => 1));
    [|rewrite expectation_const by easy; lra].
  unfold probability. rewrite !expectation_all_samples.
  eapply Rle_trans; [|apply (conditional_p_value_valid (sample_pearson r c) _ has_same_margins)].
  - right. apply sum_ext. intros s [Hlength _]%all_samples_is_sample. unfold exact_p_value.
    now rewrite Hlength, Rmult_1_r.
  - intro s. now apply has_same_margins_spec.
  - intros s1 s2 [Hfirst Hsecond]%has_same_margins_spec. split.
    + unfold joint. rewrite !product_mult, <- !(product_map fst), <- !(product_map snd).
      now rewrite (product_permutation _ _ p Hfirst), (product_permutation _ _ q Hsecond).
    + intro s3. apply eq_true_iff_eq. now rewrite !has_same_margins_spec, Hfirst, Hsecond.
  - intros s [_ Hs]%all_samples_is_sample. rewrite Rmult_1_r. apply product_nonneg.
    intros x Hx. now apply Hjoint, Hs.
  - easy.
Qed.

Theorem notes_decision_rule_holds : notes_decision_rule_statement notes_decision_rule_factor.
Proof. apply notes_decision_rule_general. autounfold with constants. lra. Qed.

Example notes_decision_rule_instance : exists (r : nat) (p : nat -> R), is_distribution (seq 0 r) p.
Proof. exists 2%nat, (fun _ => 1 / 2). split; intros; simpl; lra. Qed.

(** Two fair bits and t = 1/20: the sample (0, 0), (1, 1) has statistic 2 and probability 1/16. *)
Theorem notes_decision_rule_printed_is_false : ~ notes_decision_rule_printed_statement.
Proof.
  intro Hprinted.
  assert (Hfair : is_distribution (seq 0 2) (fun _ => 1 / 2)) by (split; intros; simpl; lra).
  specialize (Hprinted 2%nat 2%nat 2%nat _ _ (1 / 20) Hfair Hfair ltac:(lra)).
  apply (Rle_not_lt _ _ Hprinted). unfold probability. rewrite expectation_all_samples.
  eapply Rlt_le_trans; [|apply (term_le_sum _ _ [(0, 0); (1, 1)]%nat); [|simpl; tauto]].
  - cbv beta. rewrite (proj2 (Rltb_true _ _)); [simpl; lra|].
    replace (sample_pearson _ _ _) with 2; [lra|].
    unfold sample_pearson, pearson_statistic, margin_product, table_total, row_total, column_total,
      pair_counts, count.
    simpl. field.
  - intros. apply Rmult_le_pos; [apply product_nonneg; intros; lra|apply indicator_nonneg].
Qed.
