(* R. Agrawal's bound on the moment generating function of n * KL(frequencies, p). *)
From BnDegree.Library Require Import Sampling Elementary Jensen PValues BinomialSums.

(** [sample_divergence eq_dec space p sample] is n·KL(p̂ ‖ p) = Σ N·ln(N/(n·p(x))), where the
    sample has n draws, N of them equal to x. A state with N = 0 adds 0. *)
Definition sample_divergence {A} (eq_dec : forall x y : A, {x = y} + {x <> y})
    (space : list A) (p : A -> R) (sample : list A) : R :=
  sum space (fun x =>
    INR (count_occ eq_dec sample x)
    * ln (INR (count_occ eq_dec sample x) / (INR (length sample) * p x))).

Section Tilt.
  Variables t scale : R.
  Hypotheses (Ht : 0 <= t < 1) (Hscale : 0 < scale).

  Let tilt a k := exp (t * (INR k * ln (INR k / (scale * a)))).

  Lemma tilt_power a k : tilt a k = exp (t * ln (INR k / (scale * a))) ^ k.
  Proof. unfold tilt. rewrite exp_pow. f_equal. ring. Qed.

  (* The weighted inequality of arithmetic and geometric means, for one state. *)
  Lemma tilted_term_bound a total k n :
    0 <= a <= total -> 0 < n ->
    a ^ k * tilt a k <=
    exp (t * ln (n / (scale * total))) ^ k * ((1 - t) * a + INR k * (t * total / n)) ^ k.
  Proof.
    intros Ha Hn. destruct k as [|k]; [rewrite tilt_power; simpl; lra|].
    rewrite tilt_power, <- !Rpow_mult_distr. apply pow_incr.
    assert (Hk : 0 < INR (S k)) by (apply lt_0_INR; lia). set (c := INR (S k)) in *.
    split; [apply Rmult_le_pos; [lra | apply Rlt_le, exp_pos]|].
    destruct Ha as [[Ha| <-] Htotal].
    - assert (Hpositive : 0 < c * total / n) by (apply Rdiv_lt_0_compat; nra).
      pose proof (exp_convex t (ln (c * total / n)) (ln a) ltac:(lra)) as Hconvex.
      rewrite !exp_ln in Hconvex by easy.
      replace ((1 - t) * a + c * (t * total / n)) with (t * (c * total / n) + (1 - t) * a)
        by (field; lra).
      eapply Rle_trans; [|apply Rmult_le_compat_l; [apply Rlt_le, exp_pos | apply Hconvex]].
      rewrite <- (exp_ln a) at 1 by easy. rewrite <- !exp_plus. right. f_equal.
      rewrite !ln_quotient, !ln_mult by nra. ring.
    - rewrite Rmult_0_l, Rmult_0_r, Rplus_0_l. apply Rmult_le_pos; [apply Rlt_le, exp_pos|].
      apply Rmult_le_pos; [lra | apply div_nonneg; nra].
  Qed.

  Lemma tilted_term_nonneg a k : 0 <= a -> 0 <= a ^ k * tilt a k.
  Proof. intro. apply Rmult_le_pos; [now apply pow_le | apply Rlt_le, exp_pos]. Qed.

  Lemma binomial_moment a b n :
    0 <= a -> 0 <= b ->
    binomial_sum n (fun k l => a ^ k * tilt a k * (b ^ l * tilt b l)) <=
    (a + b) ^ n * tilt (a + b) n / (1 - t).
  Proof.
    intros Ha Hb. destruct (Nat.eq_0_gt_0_cases n) as [->|Hn%lt_0_INR].
    { cbn [binomial_sum]. rewrite !tilt_power. apply le_div_iff; simpl; lra. }
    set (z := t * (a + b) / INR n). rewrite (tilt_power (a + b)).
    set (growth := exp (t * ln (INR n / (scale * (a + b))))).
    apply Rle_trans with
      (binomial_sum n (fun k l => growth ^ n * abel_term z ((1 - t) * a) ((1 - t) * b) k l)).
    - apply binomial_sum_le. intros k l Hsum. eapply Rle_trans.
      + apply Rmult_le_compat; try (now apply tilted_term_nonneg);
          apply (tilted_term_bound _ (a + b) _ (INR n)); lra.
      + fold growth z. unfold abel_term. rewrite <- Hsum, pow_add. right. ring.
    - rewrite binomial_sum_scale, (abel_cauchy_identity z (a + b)) by (unfold z; field; lra).
      apply Rle_trans with (growth ^ n * ((a + b) ^ n / (1 - t))); [|right; field; lra].
      apply Rmult_le_compat_l; [apply pow_le, Rlt_le, exp_pos|].
      apply cauchy_sum_bound; try lra; [apply div_nonneg; nra | right; unfold z; field; lra].
  Qed.

  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}) (p : A -> R).

  Lemma count_occ_remove_other first x s :
    first <> x -> count_occ eq_dec (remove eq_dec first s) x = count_occ eq_dec s x.
  Proof.
    intro Hne. induction s as [|y s IH]; simpl; [easy|].
    destruct (eq_dec first y); simpl; destruct (eq_dec y x); congruence.
  Qed.

  Let moment space n :=
    expectation space p n (fun s => product space (fun x => tilt (p x) (count_occ eq_dec s x))).

  Lemma moment_first_state first rest n :
    ~ In first rest ->
    moment (first :: rest) n =
    binomial_sum n (fun k l => p first ^ k * tilt (p first) k * moment rest l).
  Proof.
    intro Hnew. unfold moment.
    pose (f k s := tilt (p first) k * product rest (fun x => tilt (p x) (count_occ eq_dec s x))).
    rewrite (expectation_ext _ _ _ _
      (fun s => f (count_occ eq_dec s first) (remove eq_dec first s))).
    - rewrite expectation_first_state by easy. apply binomial_sum_ext. intros. unfold f.
      rewrite expectation_scale. ring.
    - intro s. unfold f. cbn [product]. f_equal. apply product_ext. intros x Hx.
      rewrite count_occ_remove_other; [easy | now intros ->].
  Qed.

  Lemma unnormalized_moment rest :
    forall first n, NoDup (first :: rest) -> (forall x, In x (first :: rest) -> 0 <= p x) ->
    moment (first :: rest) n <=
    sum (first :: rest) p ^ n * tilt (sum (first :: rest) p) n / (1 - t) ^ length rest.
  Proof.
    induction rest as [|second rest IH]; intros first n Hunique Hsign.
    - unfold moment. rewrite (expectation_ext_in _ _ _ _
        (fun s => product s (fun _ => 1) * tilt (p first) n)).
      + rewrite expectation_scale_r, expectation_product. simpl. rewrite Rmult_1_r, Rplus_0_r. lra.
      + intros s [Hlength Hincl]. rewrite product_const, pow1. cbn [product].
        replace (count_occ eq_dec s first) with n; [ring|]. subst n. clear - Hincl.
        induction s as [|x s IH]; [easy|]. apply incl_cons_inv in Hincl as [[<-|[]] Hincl].
        rewrite count_occ_cons_eq, <- IH; easy.
    - apply NoDup_cons_iff in Hunique as [Hnew Hunique]. rewrite moment_first_state by easy.
      set (others := second :: rest) in *.
      assert (Hfirst : 0 <= p first) by auto with datatypes.
      assert (Hothers : 0 <= sum others p) by (apply sum_nonneg; auto with datatypes).
      assert (Hpower : 0 < (1 - t) ^ length rest) by (apply pow_lt; lra).
      apply Rle_trans with (/ (1 - t) ^ length rest * binomial_sum n (fun k l =>
        p first ^ k * tilt (p first) k * (sum others p ^ l * tilt (sum others p) l))).
      + rewrite <- binomial_sum_scale. apply binomial_sum_le. intros k l _. eapply Rle_trans.
        * apply Rmult_le_compat_l; [now apply tilted_term_nonneg|].
          apply IH; [easy | intros; apply Hsign; now right].
        * fold others. right. field. lra.
      + eapply Rle_trans.
        * apply Rmult_le_compat_l; [now apply Rlt_le, Rinv_0_lt_compat | now apply binomial_moment].
        * right. change (length others) with (S (length rest)). cbn [sum pow]. field. lra.
  Qed.
End Tilt.

Theorem multinomial_moment {A} eq_dec (space : list A) p n t :
  NoDup space -> is_distribution space p -> 0 <= t < 1 ->
  expectation space p n (fun s => exp (t * sample_divergence eq_dec space p s)) <=
  1 / (1 - t) ^ (length space - 1).
Proof.
  intros Hunique [Hsign Htotal] Ht. unfold sample_divergence.
  destruct (Nat.eq_0_gt_0_cases n) as [->|Hn%lt_0_INR].
  { cbn [expectation]. rewrite sum_zero, Rmult_0_r, exp_0 by (intros; simpl; ring).
    apply le_div_iff; [apply pow_lt; lra|]. rewrite Rmult_1_l.
    eapply Rle_trans; [apply (pow_incr _ 1); lra | rewrite pow1; lra]. }
  destruct space as [|first rest]; [simpl in Htotal; lra|].
  eapply Rle_trans; [|eapply Rle_trans;
    [apply (unnormalized_moment t (INR n) Ht Hn eq_dec p rest first n Hunique Hsign)|]]; right.
  - apply expectation_ext_in. intros s [-> _]. now rewrite <- sum_scale, exp_sum.
  - rewrite Htotal, pow1. replace (INR n / (INR n * 1)) with 1 by (field; lra).
    rewrite ln_1, !Rmult_0_r, exp_0. simpl. now rewrite Nat.sub_0_r, Rmult_1_r.
Qed.
