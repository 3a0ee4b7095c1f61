(** The binomial distribution of a count, and the error probability of a majority vote. *)
From BnDegree.Library Require Import Sampling Elementary.

(** [choose n k] is the binomial coefficient, by Pascal's rule. *)
Fixpoint choose (n k : nat) : R :=
  match n, k with
  | _, O => 1
  | O, S _ => 0
  | S n', S k' => choose n' k' + choose n' k
  end.

(** [binomial_mean m q g] is Σ over j ≤ m of C(m, j)·q^j·(1 − q)^(m − j)·g(j). *)
Definition binomial_mean (m : nat) (q : R) (g : nat -> R) : R :=
  sum (seq 0 (S m)) (fun j => choose m j * q ^ j * (1 - q) ^ (m - j) * g j).

(** The probability that more than half of [runs] independent runs fail, if each fails with
    probability [failure]. *)
Definition majority_failure (runs : nat) (failure : R) : R :=
  binomial_mean runs failure (fun j => indicator (runs <? 2 * j)%nat).

Lemma choose_out_of_range n : forall k, (n < k)%nat -> choose n k = 0.
Proof.
  induction n as [|n IH]; intros [|k] Hk; try easy. simpl. rewrite !IH by lia. lra.
Qed.

Lemma binomial_mean_succ m q g :
  binomial_mean (S m) q g =
  q * binomial_mean m q (fun j => g (S j)) + (1 - q) * binomial_mean m q g.
Proof.
  assert (Hshift : forall n f, sum (seq 0 (S n)) f = f O + sum (seq 0 n) (fun j => f (S j))).
  { intros. cbn [seq sum]. now rewrite <- seq_shift, sum_map. }
  assert (Hpadded : (1 - q) * binomial_mean m q g =
    sum (seq 0 (S (S m))) (fun j => choose m j * q ^ j * (1 - q) ^ (S m - j) * g j)).
  { rewrite (seq_S (S m)), sum_app. cbn [sum]. rewrite choose_out_of_range by lia.
    ring_simplify (0 * q ^ (0 + S m) * (1 - q) ^ (S m - (0 + S m)) * g (0 + S m)%nat + 0).
    rewrite Rplus_0_r. unfold binomial_mean. rewrite <- sum_scale. apply sum_ext.
    intros j Hj%in_seq. rewrite Nat.sub_succ_l by lia. simpl. ring. }
  rewrite Hpadded. unfold binomial_mean. rewrite !(Hshift (S m)), <- sum_scale.
  rewrite (Rplus_comm (sum _ _)), Rplus_assoc, <- sum_plus. f_equal; [now destruct m|].
  apply sum_ext. intros. simpl. ring.
Qed.

Lemma binomial_mean_0 q g : binomial_mean 0 q g = g O.
Proof. unfold binomial_mean. simpl. lra. Qed.

Lemma binomial_mean_le q m :
  0 <= q <= 1 ->
  forall f g, (forall j, f j <= g j) -> binomial_mean m q f <= binomial_mean m q g.
Proof.
  intro Hq. induction m as [|m IH]; intros f g Hle; [now rewrite !binomial_mean_0|].
  rewrite !binomial_mean_succ. apply Rplus_le_compat; apply Rmult_le_compat_l; (lra || auto).
Qed.

Lemma binomial_mean_monotone q r m :
  0 <= q <= r -> r <= 1 ->
  forall g, (forall j, g j <= g (S j)) -> binomial_mean m q g <= binomial_mean m r g.
Proof.
  intros Hq Hr. induction m as [|m IH]; intros g Hg; [rewrite !binomial_mean_0; lra|].
  rewrite !binomial_mean_succ. pose proof (IH g Hg).
  pose proof (IH (fun j => g (S j)) (fun j => Hg (S j))).
  pose proof (binomial_mean_le r m ltac:(lra) g (fun j => g (S j)) Hg). nra.
Qed.

Lemma binomial_mean_pow q m t :
  forall c g, (forall j, g j = c * t ^ j) -> binomial_mean m q g = c * (q * t + 1 - q) ^ m.
Proof.
  induction m as [|m IH]; intros c g Hg; [now rewrite binomial_mean_0, Hg|].
  rewrite binomial_mean_succ, (IH c g Hg), (IH (c * t)); [simpl; ring|].
  intro j. rewrite Hg. simpl. ring.
Qed.

Lemma expectation_count_binomial {A} (space : list A) p event m :
  is_distribution space p ->
  forall g,
    expectation space p m (fun s => g (length (filter event s))) =
    binomial_mean m (mass space p event) g.
Proof.
  intro Hp. induction m as [|m IH]; intro g; [now rewrite binomial_mean_0|].
  rewrite binomial_mean_succ, <- !IH, <- mass_negb by easy. unfold mass.
  rewrite <- !sum_scale_r, <- sum_plus. cbn [expectation filter]. apply sum_ext. intros x _.
  destruct (event x); simpl; ring.
Qed.

Lemma probability_majority_le {A} (space : list A) p event runs failure :
  is_distribution space p -> mass space p event <= failure <= 1 ->
  probability space p runs (fun s => Rltb (INR runs) (2 * count event s)) <=
  majority_failure runs failure.
Proof.
  intros Hp Hfailure. apply Rle_trans with (majority_failure runs (mass space p event)).
  - unfold majority_failure. rewrite <- expectation_count_binomial by easy.
    apply expectation_le; [easy|]. intros s _. apply indicator_le.
    rewrite Rltb_true, count_filter, Nat.ltb_lt. intro. apply INR_lt. rewrite mult_INR. simpl. lra.
  - apply binomial_mean_monotone; [split; [now apply mass_nonneg|easy]|easy|].
    intro j. apply indicator_le. rewrite !Nat.ltb_lt. lia.
Qed.

(** Chernoff's bound, with the optimal tilt (1 − failure)/failure. *)
Lemma majority_failure_le_exp runs failure rate :
  0 < failure <= 1 / 2 -> 4 * failure * (1 - failure) <= exp (- 2 * rate) ->
  majority_failure runs failure <= exp (- INR runs * rate).
Proof.
  intros Hfailure Hrate. set (odds := (1 - failure) / failure).
  assert (Hodds : 1 <= odds) by (apply le_div_iff; lra).
  pose proof (ln_nonneg odds Hodds) as Htilt. set (scale := exp (- ln odds / 2)).
  apply Rle_trans with (binomial_mean runs failure (fun j => scale ^ runs * odds ^ j)).
  - apply binomial_mean_le; [lra|]. intro j. rewrite <- (exp_ln odds) by lra. unfold scale.
    rewrite !exp_pow, <- exp_plus.
    destruct (Nat.ltb_spec runs (2 * j)) as [Hmost%lt_INR|]; [|apply Rlt_le, exp_pos].
    rewrite mult_INR in Hmost. simpl in Hmost. apply exp_ge_1. nra.
  - rewrite (binomial_mean_pow _ _ odds (scale ^ runs)), <- Rpow_mult_distr by easy.
    replace (- INR runs * rate) with (INR runs * - rate) by ring. rewrite <- exp_pow.
    replace (failure * odds + 1 - failure) with (2 * (1 - failure)) by (unfold odds; field; lra).
    assert (0 < scale) by apply exp_pos. apply pow_incr. split; [nra|].
    apply le_of_square_le; [apply Rlt_le, exp_pos|]. unfold scale.
    rewrite Rpow_mult_distr, !exp_pow.
    replace (INR 2 * (- ln odds / 2)) with (- ln odds) by (simpl; lra).
    replace (INR 2 * - rate) with (- 2 * rate) by (simpl; lra).
    rewrite exp_Ropp, exp_ln by lra. eapply Rle_trans; [right|exact Hrate].
    unfold odds. field. lra.
Qed.
