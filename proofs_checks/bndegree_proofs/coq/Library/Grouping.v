(* Sums grouped by a key, and the maximum likelihood of a conditional probability table. *)
From BnDegree.Library Require Import Sampling Elementary.

(** [equals eq_dec x y] is the truth value of x = y. *)
Definition equals {K} (eq_dec : forall x y : K, {x = y} + {x <> y}) (x y : K) : bool :=
  if eq_dec x y then true else false.

Lemma equals_spec {K} eq_dec (x y : K) : BoolSpec (x = y) (x <> y) (equals eq_dec x y).
Proof. unfold equals. destruct eq_dec; now constructor. Qed.

Lemma equals_true {K} eq_dec (x y : K) : equals eq_dec x y = true <-> x = y.
Proof. now destruct (equals_spec eq_dec x y). Qed.

Lemma equals_refl {K} eq_dec (x : K) : equals eq_dec x x = true.
Proof. now apply equals_true. Qed.

Lemma mass_nonneg_weights {A} (rows : list A) weight event :
  (forall x, In x rows -> 0 <= weight x) -> 0 <= mass rows weight event.
Proof. intro H. apply sum_nonneg. intros. apply Rmult_le_pos; auto using indicator_nonneg. Qed.

Lemma weight_le_mass {A} (rows : list A) weight event x :
  (forall y, In y rows -> 0 <= weight y) -> In x rows -> event x = true ->
  weight x <= mass rows weight event.
Proof.
  intros H Hx Hevent. eapply Rle_trans; [|apply (term_le_sum _ _ x); [|easy]].
  - cbv beta. rewrite Hevent. simpl. lra.
  - intros. apply Rmult_le_pos; auto using indicator_nonneg.
Qed.

Section Grouping.
  Context {A K : Type} (eq_dec : forall x y : K, {x = y} + {x <> y}).

  Lemma sum_by_key (rows : list A) weight (key : A -> K) keys g :
    NoDup keys -> (forall x, In x rows -> In (key x) keys) ->
    sum rows (fun x => weight x * g (key x)) =
    sum keys (fun k => mass rows weight (fun x => equals eq_dec (key x) k) * g k).
  Proof.
    intros Hunique Hkeys. unfold mass.
    erewrite (sum_ext keys) by (intros; symmetry; apply sum_scale_r).
    rewrite sum_swap. apply sum_ext. intros x Hx.
    rewrite <- (sum_select keys (equals eq_dec (key x)) (fun k => weight x * g k) (key x)); auto.
    - apply sum_ext. intros. ring.
    - intros. now rewrite equals_true.
  Qed.

  Lemma sum_by_cell (rows : list A) weight (key : A -> K) keys child state_count g :
    NoDup keys -> (forall x, In x rows -> In (key x) keys /\ (child x < state_count)%nat) ->
    sum rows (fun x => weight x * g (key x) (child x)) =
    sum keys (fun k => sum (seq 0 state_count) (fun b =>
      mass rows weight (fun x => equals eq_dec (key x) k && Nat.eqb (child x) b) * g k b)).
  Proof.
    intros Hunique Hrows. rewrite sum_swap.
    rewrite (sum_ext rows _ (fun x => sum (seq 0 state_count) (fun b =>
      indicator (Nat.eqb b (child x)) * weight x * g (key x) b))).
    - rewrite sum_swap. apply sum_ext. intros b _.
      rewrite (sum_by_key _ _ key keys (fun k => g k b)) by (easy || apply Hrows).
      apply sum_ext. intros. f_equal. apply sum_ext. intros.
      rewrite indicator_and, Nat.eqb_sym. ring.
    - intros x Hx.
      rewrite <- (sum_select_nat state_count (child x) (fun b => weight x * g (key x) b))
        by now apply Hrows.
      apply sum_ext. intros. ring.
  Qed.

  Lemma count_occ_count (sample : list K) k :
    INR (count_occ eq_dec sample k) = count (fun x => equals eq_dec x k) sample.
  Proof.
    unfold count, equals. induction sample as [|x s IH]; cbn [count_occ sum]; [easy|].
    rewrite <- IH. destruct eq_dec; [rewrite S_INR|]; simpl; ring.
  Qed.

  (** [family_log_likelihood eq_dec rows weight context child] is the largest weighted
      log-likelihood that any conditional probability table gives to the child's values, given
      the context: Σ w(x)·ln(W(context and child as in x)/W(context as in x)), where W adds up the
      weights of rows. With w = 1 that is Σ N·ln(N/N(context)) over the cells. *)
  Definition family_log_likelihood (rows : list A) (weight : A -> R)
      (context : A -> K) (child : A -> nat) : R :=
    sum rows (fun x =>
      weight x *
      ln (mass rows weight
            (fun y => equals eq_dec (context y) (context x) && Nat.eqb (child y) (child x))
          / mass rows weight (fun y => equals eq_dec (context y) (context x)))).

  Theorem family_log_likelihood_maximal rows weight context child state_count cpt :
    (forall x, In x rows -> 0 <= weight x /\ (child x < state_count)%nat) ->
    (forall x, In x rows -> is_distribution (seq 0 state_count) (cpt (context x))) ->
    (forall x, In x rows -> 0 < weight x -> 0 < cpt (context x) (child x)) ->
    sum rows (fun x => weight x * ln (cpt (context x) (child x))) <=
    family_log_likelihood rows weight context child.
  Proof.
    intros Hrows Hcpt Hpositive.
    assert (Hsign : forall x, In x rows -> 0 <= weight x) by apply Hrows.
    pose (cell k b := mass rows weight
      (fun y => equals eq_dec (context y) k && Nat.eqb (child y) b)).
    pose (margin k := mass rows weight (fun y => equals eq_dec (context y) k)).
    pose (ratio k b := cpt k b * margin k / cell k b).
    pose (keys := nodup eq_dec (map context rows)).
    assert (Hkeys : forall x, In x rows -> In (context x) keys)
      by (intros; now apply nodup_In, in_map).
    assert (Hmean : sum rows (fun x => weight x * ratio (context x) (child x)) <=
                    sum rows (fun x => weight x * 1)).
    { rewrite (sum_by_cell _ _ _ keys _ state_count), (sum_by_key _ _ context keys (fun _ => 1));
        try apply NoDup_nodup; auto; [|intros; split; [auto | now apply Hrows]].
      apply sum_le. intros k (x & <- & Hx)%nodup_In%in_map_iff. destruct (Hcpt x Hx) as [Hentry <-].
      rewrite <- sum_scale. apply sum_le. intros b Hb%Hentry.
      fold (cell (context x) b) (margin (context x)). unfold ratio.
      assert (0 <= margin (context x)) by now apply mass_nonneg_weights.
      destruct (Req_dec (cell (context x) b) 0) as [->|]; [nra | right; now field]. }
    enough (sum rows (fun x => weight x * ln (cpt (context x) (child x)) + weight x * 1) <=
            sum rows (fun x => weight x * ln (cell (context x) (child x) / margin (context x))
                               + weight x * ratio (context x) (child x))) as Hsum.
    { rewrite !sum_plus in Hsum. unfold family_log_likelihood. unfold cell, margin in Hsum. lra. }
    apply sum_le. intros x Hx. destruct (Hsign x Hx) as [Hweight| <-]; [|lra].
    specialize (Hpositive x Hx Hweight).
    assert (weight x <= cell (context x) (child x))
      by (apply weight_le_mass; auto; now rewrite equals_refl, Nat.eqb_refl).
    assert (weight x <= margin (context x)) by (apply weight_le_mass; auto using equals_refl).
    pose proof (ln_le_minus_1 (ratio (context x) (child x))
                  ltac:(apply Rdiv_lt_0_compat; nra)) as Htangent.
    unfold ratio at 1 in Htangent. rewrite ln_quotient, ln_mult in Htangent by nra.
    rewrite ln_quotient, <- !Rmult_plus_distr_l by lra. apply Rmult_le_compat_l; lra.
  Qed.
End Grouping.

Lemma sum_by_count {A} eq_dec (space : list A) sample g :
  NoDup space -> incl sample space ->
  sum sample g = sum space (fun x => INR (count_occ eq_dec sample x) * g x).
Proof.
  intros Hunique Hincl. rewrite <- (Rmult_1_l (sum sample g)), <- sum_scale.
  rewrite (sum_by_key eq_dec sample (fun _ => 1) (fun x => x) space g) by easy.
  apply sum_ext. intros. rewrite count_occ_count. f_equal. apply sum_ext. intros. ring.
Qed.

Lemma sum_count_occ {A} eq_dec (space : list A) sample :
  NoDup space -> incl sample space ->
  sum space (fun x => INR (count_occ eq_dec sample x)) = INR (length sample).
Proof.
  intros. rewrite <- (Rmult_1_r (INR (length _))), <- sum_const, (sum_by_count eq_dec space sample)
    by easy.
  apply sum_ext. intros. ring.
Qed.

Lemma family_log_likelihood_map {A B K} eq_dec (h : A -> B) rows (context : B -> K) child :
  family_log_likelihood eq_dec (map h rows) (fun _ => 1) context child =
  family_log_likelihood eq_dec rows (fun _ => 1) (fun x => context (h x)) (fun x => child (h x)).
Proof.
  unfold family_log_likelihood, mass. rewrite sum_map. apply sum_ext. intros. now rewrite !sum_map.
Qed.
