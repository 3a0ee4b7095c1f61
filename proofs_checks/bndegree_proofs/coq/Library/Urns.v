(* Sampling without replacement, and Hoeffding's comparison with independent draws. *)
From Coq Require Import Permutation.
From BnDegree.Library Require Import Sampling Elementary Selections NetworkMarginals.

(** [urn_expectation n urn f] is the expectation of f(drawn, rest), where n elements are drawn
    uniformly from the list [urn], without replacement, and [rest] lists those that remain. *)
Fixpoint urn_expectation {A} (n : nat) (urn : list A) (f : list A -> list A -> R) : R :=
  match n with
  | O => f [] urn
  | S later =>
      sum_selections urn (fun x others =>
        urn_expectation later others (fun drawn rest => f (x :: drawn) rest))
      / INR (length urn)
  end.

Section Urns.
  Context {A : Type}.
  Implicit Types (urn : list A).
  Notation draw n urn f := (urn_expectation n urn (fun drawn _ => f drawn)).

  Lemma selections_le urn f g :
    (forall x r, Permutation urn (x :: r) -> length urn = S (length r) -> f x r <= g x r) ->
    sum_selections urn f <= sum_selections urn g.
  Proof.
    intro H. apply sum_selections_le. intros before x after ->.
    apply H; [symmetry; apply Permutation_middle | rewrite !app_length; simpl; lia].
  Qed.

  Lemma selections_ext urn f g :
    (forall x r, Permutation urn (x :: r) -> length urn = S (length r) -> f x r = g x r) ->
    sum_selections urn f = sum_selections urn g.
  Proof. intro H. apply Rle_antisym; apply selections_le; intros; rewrite H; auto with real. Qed.

  Lemma selections_div urn f c :
    sum_selections urn (fun x r => f x r / c) = sum_selections urn f / c.
  Proof.
    unfold Rdiv. rewrite Rmult_comm, <- sum_selections_scale. apply selections_ext. intros. ring.
  Qed.

  Lemma selections_sum {I} urn (indices : list I) f :
    sum indices (fun i => sum_selections urn (f i)) =
    sum_selections urn (fun x r => sum indices (fun i => f i x r)).
  Proof.
    induction indices as [|i rest IH]; simpl; [now rewrite sum_selections_elements, sum_zero|].
    now rewrite sum_selections_plus, IH.
  Qed.

  Lemma urn_le n :
    forall urn f g,
      (forall drawn rest, length drawn = n -> Permutation urn (drawn ++ rest) ->
         f drawn rest <= g drawn rest) ->
      urn_expectation n urn f <= urn_expectation n urn g.
  Proof.
    induction n as [|n IH]; simpl; intros urn f g H; [now apply H|].
    rewrite <- !selections_div. apply selections_le. intros x r Hurn Hlength.
    apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat, lt_0_INR; lia|].
    apply IH. intros drawn rest <- Hr. apply H; [easy|]. rewrite Hurn. now constructor.
  Qed.

  Lemma urn_ext n urn f g :
    (forall drawn rest, length drawn = n -> Permutation urn (drawn ++ rest) ->
       f drawn rest = g drawn rest) ->
    urn_expectation n urn f = urn_expectation n urn g.
  Proof. intro H. apply Rle_antisym; apply urn_le; intros; rewrite H; auto with real. Qed.

  Lemma urn_plus n :
    forall urn f g, urn_expectation n urn (fun drawn rest => f drawn rest + g drawn rest) =
                    urn_expectation n urn f + urn_expectation n urn g.
  Proof.
    induction n as [|n IH]; simpl; intros; [easy|].
    rewrite <- Rdiv_plus_distr, <- sum_selections_plus. f_equal. apply selections_ext. auto.
  Qed.

  Lemma urn_scale n c :
    forall urn f, urn_expectation n urn (fun drawn rest => c * f drawn rest) =
                  c * urn_expectation n urn f.
  Proof.
    induction n as [|n IH]; simpl; intros; [easy|]. unfold Rdiv.
    rewrite <- Rmult_assoc, <- sum_selections_scale. f_equal. apply selections_ext. auto.
  Qed.

  Lemma urn_const n c :
    forall urn, (n <= length urn)%nat -> urn_expectation n urn (fun _ _ => c) = c.
  Proof.
    induction n as [|n IH]; simpl; intros urn Hn; [easy|].
    rewrite (selections_ext _ _ (fun _ _ => c)) by (intros; apply IH; lia).
    rewrite sum_selections_elements, sum_const. field. apply not_0_INR. lia.
  Qed.

  (* Discarding a random element first does not change the distribution of the draws. *)
  Lemma urn_discard n :
    forall urn (f : list A -> R), (n < length urn)%nat ->
    sum_selections urn (fun _ r => draw n r f) = INR (length urn) * draw n urn f.
  Proof.
    induction n as [|n IH]; intros urn f Hn; cbn [urn_expectation].
    { now rewrite sum_selections_elements, sum_const. }
    rewrite (selections_ext _ _ (fun _ r =>
      sum_selections r (fun y r' => draw n r' (fun s => f (y :: s))) / INR (length urn - 1)))
      by (intros x r _ ->; simpl; now rewrite Nat.sub_0_r).
    rewrite selections_div, sum_selections_swap.
    rewrite (selections_ext _ _ (fun x r => INR (length urn - 1) * draw n r (fun s => f (x :: s)))).
    - rewrite sum_selections_scale. field. split; apply not_0_INR; lia.
    - intros x r _ Hlength. rewrite (IH r (fun s => f (x :: s))) by lia. do 2 f_equal. lia.
  Qed.

  Definition is_symmetric (f : list A -> R) := forall s s', Permutation s s' -> f s = f s'.

  (* The elements that remain are themselves a sample without replacement. *)
  Lemma urn_complement f k n :
    is_symmetric f ->
    forall urn, length urn = (n + k)%nat ->
    urn_expectation n urn (fun _ rest => f rest) = draw k urn f.
  Proof.
    intro Hf. induction n as [|n IH]; intros urn Hlength; cbn [urn_expectation].
    - rewrite <- (urn_const k (f urn) urn) by lia. apply urn_ext. intros drawn rest Hdrawn Hurn.
      apply Hf. pose proof (Permutation_length Hurn) as Htotal. rewrite app_length in Htotal.
      destruct rest; [now rewrite app_nil_r in Hurn | simpl in *; lia].
    - rewrite (selections_ext _ _ (fun _ r => draw k r f)) by (intros; apply IH; lia).
      rewrite urn_discard by lia. field. apply not_0_INR. lia.
  Qed.

  (* A function of the counts that is convex in them. *)
  Definition is_count_convex (f : list A -> R) :=
    is_symmetric f /\ forall x y s, 2 * f (x :: y :: s) <= f (x :: x :: s) + f (y :: y :: s).

  Lemma count_convex_cons f z : is_count_convex f -> is_count_convex (fun s => f (z :: s)).
  Proof.
    intros [Hf Hconvex]. split; [intros s s' H; now apply Hf, perm_skip|]. intros x y s.
    assert (Hmove : forall a b, f (z :: a :: b :: s) = f (a :: b :: z :: s))
      by (intros; apply Hf, (Permutation_middle [a; b])).
    rewrite (Hmove x y), (Hmove x x), (Hmove y y). apply Hconvex.
  Qed.

  Lemma urn_duplicate_first n urn f :
    is_count_convex f -> (S n < length urn)%nat ->
    sum_selections urn (fun x r => draw (S n) r (fun s => f (x :: s))) <=
    sum_selections urn (fun x r => draw n r (fun s => f (x :: x :: s))).
  Proof.
    intros [_ Hconvex] Hn. set (others := INR (length urn - 1)).
    assert (Hothers : 0 < others) by (apply lt_0_INR; lia).
    pose (pairs (g : A -> A -> list A -> R) :=
      sum_selections urn (fun x r => sum_selections r (fun y r' => draw n r' (g x y)))).
    assert (Hpairs : 2 * pairs (fun x y s => f (x :: y :: s)) <=
                     pairs (fun x _ s => f (x :: x :: s)) + pairs (fun _ y s => f (y :: y :: s))).
    { unfold pairs. rewrite <- sum_selections_scale, <- sum_selections_plus.
      apply selections_le. intros x r _ _. rewrite <- sum_selections_scale, <- sum_selections_plus.
      apply selections_le. intros y r' _ _. rewrite <- urn_scale, <- urn_plus. apply urn_le. auto. }
    replace (pairs (fun _ y s => f (y :: y :: s))) with (pairs (fun x _ s => f (x :: x :: s)))
      in Hpairs by apply sum_selections_swap.
    apply Rmult_le_reg_l with others; [easy|]. rewrite <- !sum_selections_scale.
    rewrite (selections_ext _ _ (fun x r =>
      sum_selections r (fun y r' => draw n r' (fun s => f (x :: y :: s))))).
    - rewrite (selections_ext _ (fun x r => others * _) (fun x r =>
        sum_selections r (fun _ r' => draw n r' (fun s => f (x :: x :: s))))).
      + unfold pairs in Hpairs. lra.
      + intros x r _ Hlength. rewrite (urn_discard n r (fun s => f (x :: x :: s))) by lia.
        unfold others. do 2 f_equal. lia.
    - intros x r _ Hlength. cbn [urn_expectation].
      replace (length r) with (length urn - 1)%nat by lia.
      fold others. field. lra.
  Qed.

  (* Putting the first element back raises the expectation. *)
  Lemma urn_replace_first n :
    forall urn f, is_count_convex f -> (n < length urn)%nat ->
    sum_selections urn (fun x r => draw n r (fun s => f (x :: s))) <=
    sum urn (fun y => draw n urn (fun s => f (y :: s))).
  Proof.
    induction n as [|n IH]; intros urn f Hf Hn; [simpl; rewrite sum_selections_elements; lra|].
    pose proof (urn_duplicate_first n urn f Hf Hn) as Hduplicate.
    set (actual := sum_selections urn (fun x r => draw (S n) r (fun s => f (x :: s)))) in *.
    cbn [urn_expectation]. rewrite sum_div, selections_sum.
    apply le_div_iff; [apply lt_0_INR; lia|].
    apply Rle_trans with (sum_selections urn (fun x r =>
      draw n r (fun s => f (x :: x :: s))
      + (INR (length urn) - 1) * draw (S n) r (fun s => f (x :: s)))).
    - rewrite sum_selections_plus, sum_selections_scale. fold actual. lra.
    - apply selections_le. intros x r Hurn Hlength. rewrite (sum_permutation _ _ _ Hurn).
      apply Rplus_le_compat_l. eapply Rle_trans; [|eapply Rle_trans;
        [apply (IH r (fun s => f (x :: s))); [now apply count_convex_cons | lia]|]]; right.
      + rewrite Hlength, S_INR. cbn [urn_expectation]. field. apply not_0_INR. lia.
      + apply sum_ext. intros y _. apply urn_ext. intros. apply Hf, perm_swap.
  Qed.

  Theorem hoeffding_comparison urn n :
    (n <= length urn)%nat ->
    forall f, is_count_convex f ->
    draw n urn f <= expectation urn (fun _ => / INR (length urn)) n f.
  Proof.
    induction n as [|n IH]; intros Hn f Hf; [simpl; lra|]. cbn [urn_expectation expectation].
    rewrite sum_scale, Rmult_comm.
    apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat, lt_0_INR; lia|].
    eapply Rle_trans; [now apply urn_replace_first|]. apply sum_le. intros y _.
    apply (IH ltac:(lia) (fun s => f (y :: s))). now apply count_convex_cons.
  Qed.
End Urns.
