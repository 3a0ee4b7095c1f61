(* The multinomial tail in relative entropy, and Hoeffding's bound on a mean. *)
From BnDegree.Library Require Import Sampling Elementary Jensen PValues.
From BnDegree.Library Require Import MultinomialMoment LabelledSampling.
From BnDegree.Model Require Import TailBounds.
From BnDegree.Statements Require Import TailBounds.

Theorem agrawal_moment_holds : agrawal_moment_statement.
Proof. intros A eq_dec space p n t. apply multinomial_moment. Qed.

Lemma log_tail_bound_inside x j : 0 < j < x -> log_tail_bound x j = j - x + j * ln (x / j).
Proof. intros [Hj%Rltb_true Hx%Rltb_true]. unfold log_tail_bound. now rewrite Hj, Hx. Qed.

Lemma log_tail_bound_negative x j : log_tail_bound x j < 0 -> 0 < j < x.
Proof. unfold log_tail_bound. destruct (Rltb_spec 0 j), (Rltb_spec j x); simpl; lra. Qed.

Lemma optimal_tilt_range x j : 0 < j < x -> 0 <= 1 - j / x < 1.
Proof.
  intro H. assert (0 < j / x) by (apply Rdiv_lt_0_compat; lra).
  assert (j / x <= 1) by (apply div_le_iff; lra). lra.
Qed.

Lemma optimal_tilt_bound x j free_count :
  0 < j < x -> free_count <= j ->
  exp (- ((1 - j / x) * x)) * exp (- free_count * ln (1 - (1 - j / x))) <= exp (log_tail_bound x j).
Proof.
  intros H Hfree. rewrite <- exp_plus, log_tail_bound_inside by easy. apply exp_monotone.
  replace (1 - (1 - j / x)) with (j / x) by ring.
  replace ((1 - j / x) * x) with (x - j) by (field; lra).
  rewrite !ln_quotient by lra. pose proof (ln_monotone j x ltac:(lra) ltac:(lra)). nra.
Qed.

Lemma indicator_le_exp t x y : 0 <= t -> indicator (Rleb x y) <= exp (- (t * x)) * exp (t * y).
Proof.
  intro Ht. rewrite <- exp_plus.
  destruct (Rleb_spec x y); simpl; [apply exp_ge_1; nra | apply Rlt_le, exp_pos].
Qed.

Lemma labelled_divergence_tail {C B} label_dec state_dec (states : C ->
list B) p groups labels j x :
  NoDup groups -> incl labels groups ->
  (forall c, In c groups -> NoDup (states c) /\ is_distribution (states c) (p c)) ->
  sum groups (fun c => INR (length (states c) - 1)) <= j -> 0 < j < x ->
  labelled_expectation states p labels (fun s => indicator (Rleb x (sum groups (fun c =>
    sample_divergence state_dec (states c) (p c) (draws_with_label label_dec c s)))))
  <= exp (log_tail_bound x j).
Proof.
  intros Hunique Hincl Hp Hfree Hx. pose proof (optimal_tilt_range x j Hx) as Ht.
  eapply Rle_trans; [|apply (optimal_tilt_bound x j _ Hx Hfree)]. eapply Rle_trans.
  - apply labelled_expectation_le; [intros; now apply Hp, Hincl|].
    intros s _ _. apply indicator_le_exp, Ht.
  - rewrite labelled_expectation_scale. apply Rmult_le_compat_l; [apply Rlt_le, exp_pos|].
    now apply labelled_multinomial_moment.
Qed.

Lemma divergence_tail {A} eq_dec (space : list A) p n j x :
  NoDup space -> is_distribution space p -> INR (length space - 1) <= j -> 0 < j < x ->
  probability space p n (fun s => Rleb x (sample_divergence eq_dec space p s))
  <= exp (log_tail_bound x j).
Proof.
  intros Hunique Hp Hfree Hx. pose proof (optimal_tilt_range x j Hx) as Ht.
  eapply Rle_trans; [|apply (optimal_tilt_bound x j _ Hx Hfree)]. eapply Rle_trans.
  - apply expectation_le; [easy|]. intros s _. apply indicator_le_exp, Ht.
  - rewrite expectation_scale. apply Rmult_le_compat_l; [apply Rlt_le, exp_pos|].
    rewrite <- Ropp_mult_distr_l, exp_Ropp, <- exp_pow, exp_ln, <- Rmult_1_l by lra.
    now apply multinomial_moment.
Qed.

Lemma multinomial_kl_general freedom : 1 <= freedom -> multinomial_kl_statement freedom.
Proof.
  intros Hfreedom C B label_dec state_dec states p groups labels j x Hunique Hincl Hp Hfree Hx.
  assert (0 <= sum groups (fun c => INR (length (states c) - 1)))
    by (apply sum_nonneg; intros; apply pos_INR).
  eapply Rle_trans; [apply (labelled_divergence_tail _ _ _ _ _ _ j); auto; nra|].
  unfold Rpower. rewrite <- exp_plus, log_tail_bound_inside by easy. right. f_equal.
  pose proof (exp_pos 1). rewrite !ln_quotient, ln_mult, ln_exp by nra. ring.
Qed.

Section BoundedMean.
  Context {A : Type} (space : list A) (p value : A -> R) (n : nat).
  Hypotheses (Hp : is_distribution space p) (Hvalue : forall x, In x space -> 0 <= value x <= 1).

  (* The likelihood ratio of Bernoulli(a) to Bernoulli(u), extended linearly to [0, 1]. *)
  Let ratio a u x := value x * (a / u) + (1 - value x) * ((1 - a) / (1 - u)).

  Lemma ratio_order a u : 0 <= a < u -> u < 1 -> 0 <= a / u <= 1 /\ 1 <= (1 - a) / (1 - u).
  Proof. repeat split; [apply div_nonneg | apply div_le_iff | apply le_div_iff]; lra. Qed.

  Lemma ratio_product_lower_bound a u s :
    0 <= a < u -> u < 1 -> is_sample space n s -> sum s value <= INR n * a ->
    exp (INR n * binary_divergence a u) <= product s (ratio a u).
  Proof.
    intros Ha Hu [Hlength Hincl] Hsum. destruct (ratio_order a u Ha Hu) as [Hlow Hhigh].
    unfold binary_divergence, ratio. set (high := (1 - a) / (1 - u)) in *.
    assert (Hsign : forall x, In x s -> 0 <= value x) by (intros; now apply Hvalue, Hincl).
    apply Rle_trans with (exp (sum s (fun x => value x * ln (a / u) + (1 - value x) * ln high))).
    - apply exp_monotone. rewrite sum_plus, !sum_scale_r, sum_minus, sum_const, Hlength.
      destruct Ha as [[Ha|<-] Hau].
      + assert (ln (a / u) <= ln high) by (apply ln_monotone; [apply Rdiv_lt_0_compat|]; lra). nra.
      + apply sum_nonneg in Hsign. replace (sum s value) with 0; lra.
    - rewrite exp_sum. apply product_le. intros x Hx. split; [apply Rlt_le, exp_pos|].
      destruct Ha as [[Ha|<-] Hau].
      + eapply Rle_trans; [now apply exp_convex, Hvalue, Hincl|].
        rewrite !exp_ln; try apply Rdiv_lt_0_compat; lra.
      + pose proof (term_le_sum s value x Hsign Hx). specialize (Hsign x Hx).
        replace (value x) with 0 by lra.
        rewrite !Rmult_0_l, !Rplus_0_l, Rminus_0_r, !Rmult_1_l, exp_ln; lra.
  Qed.

  Lemma hoeffding_lower_tail a u event :
    0 <= a < u -> u < 1 -> u <= sum space (fun x => p x * value x) ->
    (forall s, is_sample space n s -> event s = true -> sum s value <= INR n * a) ->
    probability space p n event <= / exp (INR n * binary_divergence a u).
  Proof.
    intros Ha Hu Hmean Hevent. destruct (ratio_order a u Ha Hu) as [Hlow Hhigh].
    assert (Hsign : forall x, In x space -> 0 <= ratio a u x)
      by (intros x Hx%Hvalue; unfold ratio; nra).
    eapply Rle_trans.
    - apply (markov_inequality _ _ Hp n (fun s => product s (ratio a u))
               (exp (INR n * binary_divergence a u))); [apply exp_pos| |].
      + intros s [_ Hincl]. apply product_nonneg. auto.
      + intros. apply ratio_product_lower_bound; auto.
    - apply div_le_iff; [apply exp_pos|]. rewrite Rinv_l by apply Rgt_not_eq, exp_pos.
      rewrite expectation_product, <- (pow1 n). apply pow_incr. split.
      + apply sum_nonneg. intros. apply Rmult_le_pos; [now apply Hp | auto].
      + rewrite (sum_ext _ _ (fun x =>
          p x * ((1 - a) / (1 - u)) - p x * value x * ((1 - a) / (1 - u) - a / u)))
          by (intros; unfold ratio; ring).
        rewrite sum_minus, !sum_scale_r, (proj2 Hp).
        apply Rle_trans with ((1 - a) / (1 - u) - u * ((1 - a) / (1 - u) - a / u)); [nra|].
        right. field. lra.
  Qed.
End BoundedMean.

Lemma bounded_mean_general factor : 1 <= factor -> bounded_mean_statement factor.
Proof.
  intros Hfactor A space p value n delta bound Hp Hvalue Hn%lt_0_INR Hdelta Hbound.
  assert (Hmean : sum space (fun x => p x * value x) <= 1).
  { rewrite <- (proj2 Hp). apply sum_le. intros x Hx. generalize (Hvalue x Hx) (proj1 Hp x Hx). nra.
    }
  apply (probability_le_by_maximum _ _ _ Hp (fun s => sum s value)); [nra|].
  intros top Htop Hshort%Rltb_true.
  destruct (Hbound top Htop) as [|(a & [Hlow Hhigh] & Hdivergence)]; [lra|].
  apply div_le_iff in Hlow; [|easy].
  assert (0 <= sum top value) by (apply sum_nonneg; intros; now apply Hvalue, Htop).
  eapply Rle_trans; [apply (hoeffding_lower_tail _ _ value n Hp Hvalue a (bound top)); try nra|].
  - intros s _ [_ Hs%Rleb_true]%andb_true_iff. lra.
  - apply Rle_trans with delta; [|nra]. rewrite <- exp_Ropp. apply le_ln_iff; [easy|].
    rewrite ln_quotient, ln_1 in Hdivergence by lra. lra.
Qed.
