(* In a sample of Poisson(rate) draws from p, the counts of the cells x are independent
   Poisson(rate·p(x)) variables. *)
From BnDegree.Library Require Import Elementary RealSeries PoissonSampling.

Section Poissonisation.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}) (p : A -> R) (rate : R).
  Implicit Types (f : A -> nat -> R) (cells : list A).

  (* The coefficients of the product of the cells' exponential generating functions. *)
  Let cell_term f x k := (rate * p x) ^ k / INR (fact k) * f x k.

  Local Fixpoint product_term f cells : nat -> R :=
    match cells with
    | [] => fun n => 0 ^ n / INR (fact n)
    | x :: rest => convolution (cell_term f x) (product_term f rest)
    end.

  (* The function f after one more draw of x. *)
  Let increment x f y k := f y (if eq_dec x y then S k else k).

  Local Lemma product_term_increment x f cells :
    ~ In x cells -> forall n, product_term (increment x f) cells n = product_term f cells n.
  Proof.
    induction cells as [|y cells IH]; simpl; intros Hx n; [easy|].
    apply sum_eq. intros k _. rewrite IH by tauto. unfold cell_term, increment.
    destruct (eq_dec x y); [subst; tauto | easy].
  Qed.

  Local Lemma sum_f_R0_sum cells (term : A -> nat -> R) n :
    sum_f_R0 (fun k => sum cells (fun x => term x k)) n = sum cells (fun x => sum_f_R0 (term x) n).
  Proof. induction n as [|n IH]; simpl; now rewrite ?sum_plus, ?IH. Qed.

  Local Lemma product_term_succ f cells :
    NoDup cells -> forall n,
    INR (S n) * product_term f cells (S n) =
    sum cells (fun x => rate * p x * product_term (increment x f) cells n).
  Proof.
    induction 1 as [|y cells Hy _ IH]; intro n; cbn [product_term sum].
    { cbn [pow]. unfold Rdiv. ring. }
    rewrite convolution_succ. unfold convolution. f_equal.
    - rewrite scal_sum. apply sum_eq. intros k _. rewrite product_term_increment by easy.
      unfold cell_term, increment. destruct (eq_dec y y); [|easy].
      rewrite fact_simpl, mult_INR. cbn [pow].
      field. split; [apply INR_fact_neq_0 | now apply not_0_INR].
    - erewrite sum_eq by (intros; rewrite IH, <- sum_scale; reflexivity).
      rewrite sum_f_R0_sum. apply sum_ext. intros x Hx. rewrite scal_sum. apply sum_eq.
      intros k _. unfold cell_term. unfold increment at 2.
      destruct (eq_dec x y); [now subst | ring].
  Qed.

  Local Lemma product_term_expectation cells :
    NoDup cells -> forall n f,
    product_term f cells n = rate ^ n / INR (fact n) *
      expectation cells p n
        (fun sample => product cells (fun x => f x (count_occ eq_dec sample x))).
  Proof.
    intro Hunique. induction n as [|n IH]; intro f.
    - clear Hunique. simpl. induction cells as [|x cells IH]; simpl; [lra|].
      unfold convolution, cell_term. simpl. rewrite IH. field.
    - apply Rmult_eq_reg_l with (INR (S n)); [|now apply not_0_INR].
      rewrite product_term_succ by easy. cbn [expectation]. rewrite <- !sum_scale.
      apply sum_ext. intros x _. rewrite IH, fact_simpl, mult_INR. unfold increment.
      cbn [pow count_occ]. field. split; [apply INR_fact_neq_0 | now apply not_0_INR].
  Qed.

  Local Lemma cell_term_series f x value absolute :
    0 <= rate * p x ->
    is_poisson_expectation (rate * p x) (f x) value ->
    is_poisson_expectation (rate * p x) (fun k => Rabs (f x k)) absolute ->
    is_absolute_series (cell_term f x) (exp (rate * p x) * value).
  Proof.
    intros Hmean Hvalue Habsolute. pose proof (Rgt_not_eq _ _ (exp_pos (rate * p x))).
    split; [|eexists].
    - apply (series_ext _ _ _ _ (series_scale (exp (rate * p x)) _ _ Hvalue)); [|easy].
      intro k. unfold cell_term, poisson_pmf. rewrite exp_Ropp. field. auto using INR_fact_neq_0.
    - eapply series_ext; [apply (series_scale (exp (rate * p x)) _ _ Habsolute) | | reflexivity].
      intro k. unfold cell_term, poisson_pmf.
      rewrite Rabs_mult, (Rabs_pos_eq (_ / _)), exp_Ropp by now apply exp_series_term_nonneg.
      field. auto using INR_fact_neq_0.
  Qed.

  Local Lemma product_term_series f value cells :
    (forall x, In x cells -> is_absolute_series (cell_term f x) (exp (rate * p x) * value x)) ->
    is_absolute_series (product_term f cells) (exp (rate * sum cells p) * product cells value).
  Proof.
    induction cells as [|x cells IH]; intro H; cbn [product_term sum product].
    - rewrite Rmult_0_r, Rmult_1_r. split; [apply exp_series|]. exists (exp 0).
      apply (series_ext _ _ _ _ (exp_series 0)); [|easy].
      intro n. now rewrite Rabs_pos_eq by apply exp_series_term_nonneg, Rle_refl.
    - replace (exp _ * _)
        with (exp (rate * p x) * value x * (exp (rate * sum cells p) * product cells value))
        by (rewrite Rmult_plus_distr_l, exp_plus; ring).
      apply convolution_series; auto with datatypes.
  Qed.

  (* The expectation of a product of integrable functions of the counts factorises. *)
  Theorem poissonisation space f value :
    NoDup space -> is_distribution space p -> 0 <= rate ->
    (forall x, In x space ->
       is_poisson_expectation (rate * p x) (f x) (value x) /\
       exists absolute, is_poisson_expectation (rate * p x) (fun k => Rabs (f x k)) absolute) ->
    is_poisson_sample_mean space p rate
      (fun sample => product space (fun x => f x (count_occ eq_dec sample x)))
      (product space value).
  Proof.
    intros Hunique [Hsign Htotal] Hrate Hcells.
    destruct (product_term_series f value space) as [Hseries _].
    { intros x Hx. destruct (Hcells x Hx) as (Hvalue & absolute & Habsolute).
      apply (cell_term_series _ _ _ absolute); auto using Rmult_le_pos. }
    apply (series_ext _ _ _ _ (series_scale (exp (- rate)) _ _ Hseries)).
    - intro n. rewrite product_term_expectation by easy. unfold poisson_pmf. ring.
    - rewrite Htotal, Rmult_1_r, exp_Ropp. field. apply Rgt_not_eq, exp_pos.
  Qed.
End Poissonisation.
