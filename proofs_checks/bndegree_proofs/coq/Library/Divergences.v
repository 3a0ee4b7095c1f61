(** Divergences between mass functions on a finite list, and the inequalities among them.

    To restrict a divergence to a subset, pass [filter event space] as the space. *)
From BnDegree.Library Require Export Sums Elementary.

Section Definitions.
  Context {A : Type} (space : list A) (p q : A -> R).

  (** p is nonnegative on [space]. It need not sum to 1. *)
  Definition is_nonneg : Prop := forall x, In x space -> 0 <= p x.

  (** p is 0 wherever q is 0. Exactly then are χ²(p, q) and KL(p ‖ q) finite. *)
  Definition is_dominated : Prop := forall x, In x space -> q x = 0 -> p x = 0.

  (** χ²(p, q) = Σ (p − q)²/q. Since x/0 = 0 in Coq, this is the χ² divergence only if
      [is_dominated] holds; otherwise the divergence is infinite. *)
  Definition chi2 : R := sum space (fun x => (p x - q x) ^ 2 / q x).

  (** KL(p ‖ q) = Σ p·ln(p/q). This is the KL divergence only if [is_dominated] holds. *)
  Definition kl : R := sum space (fun x => p x * ln (p x / q x)).

  (** TV(p, q) = ½ Σ |p − q|. *)
  Definition total_variation : R := sum space (fun x => Rabs (p x - q x)) / 2.

  (** H²(p, q) = ½ Σ (√p − √q)². *)
  Definition hellinger_squared : R := sum space (fun x => (sqrt (p x) - sqrt (q x)) ^ 2) / 2.

  (** The Hellinger distance H(p, q), the square root of H²(p, q). *)
  Definition hellinger : R := sqrt hellinger_squared.

  (** The Hellinger affinity Σ √p·√q, which is 1 − H² for distributions. *)
  Definition affinity : R := sum space (fun x => sqrt (p x) * sqrt (q x)).
End Definitions.

Lemma square_div_tangent_nonneg a q t :
  0 <= q -> (q = 0 -> a = 0) -> 2 * t * a - t ^ 2 * q <= a ^ 2 / q.
Proof.
  intros [Hq| <-] Hzero; [now apply square_div_tangent|]. rewrite Hzero by easy. lra.
Qed.

Lemma kl_term_lower_bound p q : 0 <= p -> 0 <= q -> (q = 0 -> p = 0) -> p - q <= p * ln (p / q).
Proof.
  intros [Hp| <-] Hq Hzero; [|lra]. assert (0 < q) by lra.
  pose proof (ln_ge_1_minus_inverse (p / q) ltac:(now apply Rdiv_lt_0_compat)).
  replace (p - q) with (p * (1 - 1 / (p / q))) by (field; lra). nra.
Qed.

Section Inequalities.
  Context {A : Type} (space : list A).
  Implicit Types (p q r f g : A -> R).

  Lemma sum_squares_nonneg f : 0 <= sum space (fun x => f x ^ 2).
  Proof. apply sum_nonneg. intros. apply pow2_ge_0. Qed.

  (** The Cauchy–Schwarz inequality, in the form (Σ f)² ≤ Σ g·Σ h whenever f² ≤ g·h. *)
  Lemma cauchy_schwarz_general f g h :
    (forall x, In x space -> 0 <= g x /\ 0 <= h x /\ f x ^ 2 <= g x * h x) ->
    sum space f ^ 2 <= sum space g * sum space h.
  Proof.
    induction space as [|x tail IH]; intro Hterms; cbn [sum]; [lra|].
    assert (Htail := fun y Hy => Hterms y (or_intror Hy)). specialize (IH Htail).
    destruct (Hterms x (or_introl eq_refl)) as (Hg & Hh & Hf).
    assert (HG : 0 <= sum tail g) by (apply sum_nonneg, Htail).
    assert (HH : 0 <= sum tail h) by (apply sum_nonneg, Htail).
    enough (2 * f x * sum tail f <= g x * sum tail h + h x * sum tail g) by lra.
    apply le_of_square_le; [nra|].
    pose proof (Rmult_le_compat _ _ _ _ (pow2_ge_0 _) (pow2_ge_0 _) Hf IH).
    pose proof (pow2_ge_0 (g x * sum tail h - h x * sum tail g)). lra.
  Qed.

  Lemma cauchy_schwarz f g :
    sum space (fun x => f x * g x) ^ 2 <=
    sum space (fun x => f x ^ 2) * sum space (fun x => g x ^ 2).
  Proof. apply cauchy_schwarz_general. intros. repeat split; (apply pow2_ge_0 || lra). Qed.

  Lemma cauchy_schwarz_sqrt f g :
    sum space (fun x => f x * g x) <=
    sqrt (sum space (fun x => f x ^ 2)) * sqrt (sum space (fun x => g x ^ 2)).
  Proof.
    rewrite <- sqrt_mult_alt by apply sum_squares_nonneg.
    apply le_sqrt_of_square_le, cauchy_schwarz.
  Qed.

  Lemma cauchy_schwarz_div f q :
    is_nonneg space q -> is_dominated space f q ->
    sum space f ^ 2 <= sum space (fun x => f x ^ 2 / q x) * sum space q.
  Proof.
    intros Hq Hdominated. apply cauchy_schwarz_general. intros x Hx.
    repeat split; [apply div_nonneg; auto using pow2_ge_0|auto|].
    destruct (Hq x Hx); [right; field; lra|]. rewrite Hdominated by auto. lra.
  Qed.

  Lemma minkowski f g :
    sqrt (sum space (fun x => (f x + g x) ^ 2)) <=
    sqrt (sum space (fun x => f x ^ 2)) + sqrt (sum space (fun x => g x ^ 2)).
  Proof.
    apply sqrt_le_of_le_square; [apply Rplus_le_le_0_compat; apply sqrt_pos|].
    rewrite (sum_ext _ _ (fun x => f x ^ 2 + g x ^ 2 + 2 * (f x * g x))) by (intros; ring).
    rewrite !sum_plus, sum_scale. pose proof (cauchy_schwarz_sqrt f g).
    pose proof (pow2_sqrt _ (sum_squares_nonneg f)).
    pose proof (pow2_sqrt _ (sum_squares_nonneg g)). lra.
  Qed.

  (** * Hellinger distance and total variation *)

  Lemma hellinger_squared_nonneg p q : 0 <= hellinger_squared space p q.
  Proof. apply div_nonneg; [apply sum_squares_nonneg|lra]. Qed.

  Lemma hellinger_squared_sym p q : hellinger_squared space p q = hellinger_squared space q p.
  Proof. unfold hellinger_squared. f_equal. apply sum_ext. intros. ring. Qed.

  Lemma hellinger_pow2 p q : hellinger space p q ^ 2 = hellinger_squared space p q.
  Proof. apply pow2_sqrt, hellinger_squared_nonneg. Qed.

  Lemma affinity_nonneg p q : 0 <= affinity space p q.
  Proof. apply sum_nonneg. intros. apply Rmult_le_pos; apply sqrt_pos. Qed.

  Lemma hellinger_squared_expansion p q :
    is_nonneg space p -> is_nonneg space q ->
    hellinger_squared space p q = (sum space p + sum space q) / 2 - affinity space p q.
  Proof.
    intros Hp Hq. unfold hellinger_squared, affinity.
    rewrite <- sum_plus, <- !sum_div, <- sum_minus. apply sum_ext. intros x Hx.
    pose proof (pow2_sqrt _ (Hp x Hx)). pose proof (pow2_sqrt _ (Hq x Hx)). lra.
  Qed.

  Lemma hellinger_squared_affinity p q :
    is_distribution space p -> is_distribution space q ->
    hellinger_squared space p q = 1 - affinity space p q.
  Proof. intros [Hp Hp1] [Hq Hq1]. rewrite hellinger_squared_expansion by easy. lra. Qed.

  Lemma hellinger_squared_le_1 p q :
    is_distribution space p -> is_distribution space q -> hellinger_squared space p q <= 1.
  Proof.
    intros. rewrite hellinger_squared_affinity by easy. pose proof (affinity_nonneg p q). lra.
  Qed.

  Lemma hellinger_triangle p q r : hellinger space p r <= hellinger space p q + hellinger space q r.
  Proof.
    unfold hellinger, hellinger_squared. rewrite !sqrt_div_alt, <- Rdiv_plus_distr by lra.
    apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat, Rlt_sqrt2_0|].
    eapply Rle_trans; [|apply minkowski]. right. f_equal. apply sum_ext. intros. ring.
  Qed.

  Lemma total_variation_nonneg p q : 0 <= total_variation space p q.
  Proof. apply div_nonneg; [apply sum_nonneg; intros; apply Rabs_pos|lra]. Qed.

  Lemma total_variation_sym p q : total_variation space p q = total_variation space q p.
  Proof. unfold total_variation. f_equal. apply sum_ext. intros. apply Rabs_minus_sym. Qed.

  Lemma total_variation_triangle p q r :
    total_variation space p r <= total_variation space p q + total_variation space q r.
  Proof.
    unfold total_variation. rewrite <- !sum_div, <- sum_plus. apply sum_le. intros.
    split_Rabs; lra.
  Qed.

  Lemma total_variation_le_mass p q :
    is_nonneg space p -> is_nonneg space q ->
    total_variation space p q <= (sum space p + sum space q) / 2.
  Proof.
    intros Hp Hq. unfold total_variation. rewrite <- sum_plus, <- !sum_div. apply sum_le.
    intros x Hx. specialize (Hp x Hx). specialize (Hq x Hx). split_Rabs; lra.
  Qed.

  Lemma hellinger_squared_le_total_variation p q :
    is_nonneg space p -> is_nonneg space q ->
    hellinger_squared space p q <= total_variation space p q.
  Proof.
    intros Hp Hq. apply Rmult_le_compat_r; [lra|]. apply sum_le. intros x Hx.
    rewrite <- (pow2_sqrt (p x)), <- (pow2_sqrt (q x)) at 2 by auto.
    generalize (sqrt_pos (p x)) (sqrt_pos (q x)). generalize (sqrt (p x)) (sqrt (q x)).
    intros a b Ha Hb. destruct (Rle_dec a b); split_Rabs; nra.
  Qed.

  Lemma total_variation_le_hellinger_general p q :
    is_nonneg space p -> is_nonneg space q ->
    total_variation space p q ^ 2 <=
    hellinger_squared space p q * (sum space p + sum space q - hellinger_squared space p q).
  Proof.
    intros Hp Hq. unfold total_variation, hellinger_squared.
    rewrite <- sum_plus, <- !sum_div, <- sum_minus. apply cauchy_schwarz_general. intros x Hx.
    generalize (pow2_sqrt _ (Hp x Hx)) (pow2_sqrt _ (Hq x Hx)).
    generalize (sqrt (p x)) (sqrt (q x)). intros a b <- <-.
    pose proof (pow2_ge_0 (a - b)). pose proof (pow2_ge_0 (a + b)).
    pose proof (pow2_abs (a ^ 2 - b ^ 2)). lra.
  Qed.

  Lemma total_variation_le_hellinger p q :
    is_distribution space p -> is_distribution space q ->
    total_variation space p q ^ 2 <=
    hellinger_squared space p q * (2 - hellinger_squared space p q).
  Proof.
    intros [Hp Hp1] [Hq Hq1]. pose proof (total_variation_le_hellinger_general p q Hp Hq) as Hle.
    rewrite Hp1, Hq1 in Hle. lra.
  Qed.

  (** * χ² and KL *)

  Lemma is_dominated_of_pos p q : (forall x, In x space -> 0 < q x) -> is_dominated space p q.
  Proof. intros Hq x Hx%Hq. lra. Qed.

  Lemma chi2_nonneg p q : is_nonneg space q -> 0 <= chi2 space p q.
  Proof. intro Hq. apply sum_nonneg. intros. apply div_nonneg; auto using pow2_ge_0. Qed.

  Lemma chi2_self p : chi2 space p p = 0.
  Proof. apply sum_zero. intros. unfold Rdiv. ring. Qed.

  Lemma chi2_expansion p q :
    is_dominated space p q ->
    chi2 space p q = sum space (fun x => p x ^ 2 / q x) - 2 * sum space p + sum space q.
  Proof.
    intro Hdominated. rewrite <- sum_scale, <- sum_minus, <- sum_plus. apply sum_ext. intros x Hx.
    destruct (Req_dec (q x) 0) as [Hzero|]; [|now field]. rewrite Hdominated, Hzero by easy. lra.
  Qed.

  Lemma total_variation_le_chi2 p q :
    is_distribution space q -> is_dominated space p q ->
    4 * total_variation space p q ^ 2 <= chi2 space p q.
  Proof.
    intros [Hq Hq1] Hdominated.
    assert (Hgap : is_dominated space (fun x => Rabs (p x - q x)) q).
    { intros x Hx Hzero. now rewrite Hdominated, Hzero, Rminus_0_r, Rabs_R0. }
    apply cauchy_schwarz_div in Hgap; [|easy]. rewrite Hq1 in Hgap. unfold total_variation, chi2.
    rewrite (sum_ext _ (fun x => _ / q x) (fun x => Rabs (p x - q x) ^ 2 / q x)); [lra|].
    intros. now rewrite pow2_abs.
  Qed.

  Lemma hellinger_squared_le_chi2 p q :
    is_nonneg space p -> is_nonneg space q -> is_dominated space p q ->
    2 * hellinger_squared space p q <= chi2 space p q.
  Proof.
    intros Hp Hq Hdominated. unfold hellinger_squared.
    enough (sum space (fun x => (sqrt (p x) - sqrt (q x)) ^ 2) <= chi2 space p q) by lra.
    apply sum_le. intros x Hx. destruct (Hq x Hx) as [Hpos|Hzero].
    - apply le_div_iff; [easy|].
      generalize (pow2_sqrt _ (Hp x Hx)) (pow2_sqrt _ (Hq x Hx)) (sqrt_pos (p x)) (sqrt_pos (q x)).
      generalize (sqrt (p x)) (sqrt (q x)). intros a b <- <- Ha Hb.
      replace ((a ^ 2 - b ^ 2) ^ 2) with ((a - b) ^ 2 * (a + b) ^ 2) by ring.
      apply Rmult_le_compat_l; [apply pow2_ge_0|nra].
    - rewrite Hdominated, <- Hzero by auto. lra.
  Qed.

  Lemma kl_ge_mass_difference p q :
    is_nonneg space p -> is_nonneg space q -> is_dominated space p q ->
    sum space p - sum space q <= kl space p q.
  Proof.
    intros Hp Hq Hdominated. rewrite <- sum_minus. apply sum_le. intros.
    apply kl_term_lower_bound; auto.
  Qed.

  Lemma gibbs_inequality p q :
    is_distribution space p -> is_distribution space q -> is_dominated space p q ->
    0 <= kl space p q.
  Proof.
    intros [Hp Hp1] [Hq Hq1] Hdominated.
    pose proof (kl_ge_mass_difference p q Hp Hq Hdominated). lra.
  Qed.

  Lemma kl_le_chi2 p q :
    is_distribution space p -> is_distribution space q -> is_dominated space p q ->
    kl space p q <= chi2 space p q.
  Proof.
    intros [Hp Hp1] [Hq Hq1] Hdominated. rewrite chi2_expansion by easy.
    enough (kl space p q <= sum space (fun x => p x ^ 2 / q x) - sum space p) by lra.
    rewrite <- sum_minus. apply sum_le. intros x Hx. destruct (Hp x Hx) as [Hpos| <-]; [|lra].
    assert (0 < q x) by (specialize (Hq x Hx); specialize (Hdominated x Hx); lra).
    pose proof (ln_le_minus_1 (p x / q x) ltac:(now apply Rdiv_lt_0_compat)). unfold Rdiv in *. nra.
  Qed.

  (** Gibbs' inequality for counts: the frequencies maximise Π q(x)^N(x). *)
  Lemma likelihood_le_empirical (counts : A -> nat) q :
    is_nonneg space q -> sum space q <= 1 ->
    let total := sum space (fun x => INR (counts x)) in
    product space (fun x => q x ^ counts x) <=
    product space (fun x => (INR (counts x) / total) ^ counts x).
  Proof.
    intros Hq Hq1 total.
    assert (Htotal : 0 <= total) by (apply sum_nonneg; intros; apply pos_INR).
    apply Rle_trans with (product space (fun x =>
      (INR (counts x) / total) ^ counts x * exp (total * q x - INR (counts x)))).
    - apply product_le. intros x Hx. specialize (Hq x Hx). split; [now apply pow_le|].
      destruct (Nat.eq_dec (counts x) 0) as [->|Hcount].
      { simpl. rewrite Rmult_1_l. apply exp_ge_1. nra. }
      assert (0 < INR (counts x)) by (apply lt_0_INR; lia).
      assert (INR (counts x) <= total)
        by (apply (term_le_sum space (fun y => INR (counts y))); auto using pos_INR).
      set (ratio := total * q x / INR (counts x)).
      assert (0 <= ratio) by (apply div_nonneg; nra).
      replace (q x) with (INR (counts x) / total * (1 + (ratio - 1))) at 1
        by (unfold ratio; field; lra).
      replace (total * q x - INR (counts x)) with (INR (counts x) * (ratio - 1))
        by (unfold ratio; field; lra).
      rewrite Rpow_mult_distr.
      apply Rmult_le_compat_l; [apply pow_le, div_nonneg; lra|apply pow_le_exp; lra].
    - rewrite product_mult, <- exp_sum, sum_minus, sum_scale. fold total.
      rewrite <- Rmult_1_r. apply Rmult_le_compat_l; [|apply exp_le_1; nra].
      apply product_nonneg. intros. apply pow_le, div_nonneg; auto using pos_INR.
  Qed.
End Inequalities.
