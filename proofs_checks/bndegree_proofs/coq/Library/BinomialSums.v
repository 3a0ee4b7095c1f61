(* Sums with binomial coefficients, and the Abel-Cauchy identity. *)
From BnDegree.Library Require Import Sampling Elementary.

(* The sum of C(n, k) * f k (n - k) over k, by Pascal's rule. *)
Fixpoint binomial_sum (n : nat) (f : nat -> nat -> R) : R :=
  match n with
  | O => f O O
  | S rest => binomial_sum rest (fun k l => f (S k) l) + binomial_sum rest (fun k l => f k (S l))
  end.

Lemma binomial_sum_le n :
  forall f g, (forall k l, (k + l = n)%nat -> f k l <= g k l) ->
  binomial_sum n f <= binomial_sum n g.
Proof.
  induction n as [|n IH]; simpl; intros f g H; [now apply H|].
  apply Rplus_le_compat; apply IH; intros; apply H; lia.
Qed.

Lemma binomial_sum_ext n f g :
  (forall k l, (k + l = n)%nat -> f k l = g k l) -> binomial_sum n f = binomial_sum n g.
Proof. intro H. apply Rle_antisym; apply binomial_sum_le; intros k l ->%H; lra. Qed.

Lemma binomial_sum_plus n :
  forall f g, binomial_sum n (fun k l => f k l + g k l) = binomial_sum n f + binomial_sum n g.
Proof. induction n as [|n IH]; simpl; intros; rewrite ?IH; ring. Qed.

Lemma binomial_sum_scale n c :
  forall f, binomial_sum n (fun k l => c * f k l) = c * binomial_sum n f.
Proof. induction n as [|n IH]; simpl; intros; rewrite ?IH; ring. Qed.

Lemma binomial_sum_sum {I} n (indices : list I) f :
  binomial_sum n (fun k l => sum indices (fun i => f i k l)) =
  sum indices (fun i => binomial_sum n (f i)).
Proof.
  revert f. induction n as [|n IH]; simpl; intro f; [easy|]. now rewrite !IH, sum_plus.
Qed.

Lemma binomial_sum_flip n : forall f, binomial_sum n f = binomial_sum n (fun k l => f l k).
Proof.
  induction n as [|n IH]; simpl; intro f; [easy|].
  rewrite Rplus_comm. f_equal; apply IH.
Qed.

Lemma binomial_absorption n :
  forall f, binomial_sum (S n) (fun k l => INR k * f k l) =
            INR (S n) * binomial_sum n (fun k l => f (S k) l).
Proof.
  induction n as [|n IH]; intro f; [simpl; ring|].
  change (binomial_sum (S n) (fun k l => INR (S k) * f (S k) l)
          + binomial_sum (S n) (fun k l => INR k * f k (S l))
          = INR (S (S n)) * binomial_sum (S n) (fun k l => f (S k) l)).
  rewrite (binomial_sum_ext _ _ (fun k l => INR k * f (S k) l + f (S k) l))
    by (intros; rewrite S_INR; ring).
  rewrite binomial_sum_plus, !IH, (S_INR (S n)). cbn [binomial_sum]. ring.
Qed.

Section Abel.
  Variable z : R.

  Definition abel_term x y k l := (x + INR k * z) ^ k * (y + INR l * z) ^ l.

  Lemma abel_term_left x y k l :
    abel_term x y (S k) l = (x + z + INR k * z) * abel_term (x + z) y k l.
  Proof.
    unfold abel_term. replace (x + INR (S k) * z) with (x + z + INR k * z) by (rewrite S_INR; ring).
    simpl. ring.
  Qed.

  Lemma abel_term_right x y k l :
    abel_term x y k (S l) = (y + z + INR l * z) * abel_term x (y + z) k l.
  Proof.
    unfold abel_term. replace (y + INR (S l) * z) with (y + z + INR l * z) by (rewrite S_INR; ring).
    simpl. ring.
  Qed.

  Lemma abel_recurrence n x y :
    binomial_sum (S (S n)) (abel_term x y) =
    (x + INR (S (S n)) * z) * binomial_sum (S n) (abel_term (x + z) y)
    + (y + INR (S (S n)) * z) * binomial_sum (S n) (abel_term x (y + z))
    - INR (S n) * z * (x + y + INR (S (S n)) * z) * binomial_sum n (abel_term (x + z) (y + z)).
  Proof.
    change (binomial_sum (S (S n)) (abel_term x y)) with
      (binomial_sum (S n) (fun k l => abel_term x y (S k) l)
       + binomial_sum (S n) (fun k l => abel_term x y k (S l))).
    rewrite (binomial_sum_ext _ (fun k l => abel_term x y (S k) l) (fun k l =>
      (x + INR (S (S n)) * z) * abel_term (x + z) y k l + - z * (INR l * abel_term (x + z) y k l)))
      by (intros k l <-; rewrite abel_term_left, S_INR, plus_INR; ring).
    rewrite (binomial_sum_ext _ (fun k l => abel_term x y k (S l)) (fun k l =>
      (y + INR (S (S n)) * z) * abel_term x (y + z) k l + - z * (INR k * abel_term x (y + z) k l)))
      by (intros k l <-; rewrite abel_term_right, S_INR, plus_INR; ring).
    rewrite !binomial_sum_plus, !binomial_sum_scale, (binomial_sum_flip _ (fun k l => INR l * _)).
    rewrite !binomial_absorption, (binomial_sum_flip n (fun k l => abel_term _ _ l (S k))).
    enough (Hsum : binomial_sum n (fun k l => abel_term (x + z) y k (S l))
            + binomial_sum n (fun k l => abel_term x (y + z) (S k) l)
            = (x + y + INR (S (S n)) * z) * binomial_sum n (abel_term (x + z) (y + z))).
    { rewrite (Rmult_assoc (INR (S n) * z)), <- Hsum. ring. }
    rewrite <- binomial_sum_plus, <- binomial_sum_scale. apply binomial_sum_ext. intros k l <-.
    rewrite abel_term_left, abel_term_right, !S_INR, plus_INR. ring.
  Qed.

  Fixpoint cauchy_sum total n :=
    match n with
    | O => 1
    | S rest => total ^ n + INR n * z * cauchy_sum total rest
    end.

  Lemma abel_cauchy_identity total n :
    forall x y, x + y + INR n * z = total -> binomial_sum n (abel_term x y) = cauchy_sum total n.
  Proof.
    induction n as [[|[|n]] IH] using Wf_nat.lt_wf_ind; intros x y Htotal.
    - unfold abel_term. simpl. ring.
    - rewrite <- Htotal. unfold abel_term. simpl. ring.
    - rewrite abel_recurrence, !IH; try lia; try (rewrite !S_INR in *; lra).
      cbn [cauchy_sum pow]. generalize (total ^ n) (cauchy_sum total n). intros.
      rewrite <- Htotal. ring.
  Qed.

  Lemma cauchy_sum_bound total t n :
    0 <= z -> 0 <= total -> 0 <= t < 1 -> INR n * z <= t * total ->
    cauchy_sum total n <= total ^ n / (1 - t).
  Proof.
    intros Hz Htotal Ht. induction n as [|n IH]; intro Hn; [apply le_div_iff; simpl; lra|].
    cbn [cauchy_sum]. rewrite S_INR in *. pose proof (pos_INR n).
    assert (0 <= total ^ n / (1 - t)) by (apply div_nonneg; [now apply pow_le | lra]).
    apply Rle_trans with (total ^ S n + t * total * (total ^ n / (1 - t))).
    - apply Rplus_le_compat_l. eapply Rle_trans.
      + apply Rmult_le_compat_l; [nra | apply IH; lra].
      + now apply Rmult_le_compat_r.
    - right. simpl. field. lra.
  Qed.
End Abel.

(* Condition on the number of draws that equal the first state. *)
Lemma expectation_first_state {A} (eq_dec : forall x y : A, {x = y} + {x <> y}) first rest p n :
  ~ In first rest ->
  forall f,
    expectation (first :: rest) p n
      (fun s => f (count_occ eq_dec s first) (remove eq_dec first s)) =
    binomial_sum n (fun k l => p first ^ k * expectation rest p l (f k)).
Proof.
  intro Hnew. induction n as [|n IH]; intro f; [simpl; ring|].
  cbn [expectation binomial_sum sum]. f_equal.
  - simpl. destruct (eq_dec first first); [|easy].
    rewrite (IH (fun k => f (S k))), <- binomial_sum_scale. apply binomial_sum_ext. intros. ring.
  - erewrite binomial_sum_ext by (intros; symmetry; apply sum_scale).
    rewrite binomial_sum_sum. apply sum_ext. intros x Hx. simpl.
    destruct (eq_dec x first) as [->|_]; [easy|]. destruct (eq_dec first x) as [->|_]; [easy|].
    rewrite (IH (fun k s => f k (x :: s))), <- binomial_sum_scale.
    apply binomial_sum_ext. intros. ring.
Qed.
