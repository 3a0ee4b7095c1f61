(* Tail bounds on a sample of Poisson size: Chernoff and Cantelli for a sum of functions of the
   cell counts, and both tails of the number of draws in a set. *)
From BnDegree.Library Require Export PoissonSampling.
From BnDegree.Library Require Import Elementary Poissonisation.

(** [additive_statistic eq_dec space g sample] is the sum over the cells x of g(x, N_x), where N_x
    is the number of times that x occurs in the sample. *)
Definition additive_statistic {A} (eq_dec : forall x y : A, {x = y} + {x <> y}) (space : list A)
    (g : A -> nat -> R) (sample : list A) : R :=
  sum space (fun x => g x (count_occ eq_dec sample x)).

Lemma product_select {A} (eq_dec : forall x y : A, {x = y} + {x <> y}) l x (f : A -> R) :
  NoDup l -> In x l -> product l (fun y => if eq_dec x y then f y else 1) = f x.
Proof.
  intros Hunique (before & after & ->)%in_split. apply NoDup_remove_2 in Hunique.
  assert (Hothers : forall l, ~ In x l -> product l (fun y => if eq_dec x y then f y else 1) = 1).
  { induction l as [|y l IH]; simpl; [easy|]. intro Hx. rewrite IH by tauto.
    destruct (eq_dec x y); [subst; tauto | ring]. }
  rewrite product_app. simpl. rewrite !Hothers by auto with datatypes.
  destruct (eq_dec x x); [ring | easy].
Qed.

Section AdditiveStatistic.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}).
  Variables (space : list A) (p : A -> R) (rate : R).
  Hypotheses (Hunique : NoDup space) (Hp : is_distribution space p) (Hrate : 0 <= rate).
  Notation has_mean := (is_poisson_sample_mean space p rate).
  Notation Pr := (poisson_probability space p rate).
  Notation statistic := (additive_statistic eq_dec space).

  Local Lemma cell_mean_nonneg x : In x space -> 0 <= rate * p x.
  Proof. intro Hx. apply Rmult_le_pos; [easy | now apply Hp]. Qed.

  Theorem poisson_chernoff g bound threshold event :
    (forall x, In x space -> has_log_mgf_bound (rate * p x) (g x) (bound x)) ->
    (forall s, incl s space -> event s = true -> threshold <= statistic g s) ->
    Pr event <= exp (sum space bound - threshold).
  Proof.
    intros Hcells Hevent.
    set (value x := poisson_expectation (rate * p x) (fun k => exp (g x k))).
    assert (Hvalue : forall x, In x space ->
      is_poisson_expectation (rate * p x) (fun k => exp (g x k)) (value x) /\
      value x <= exp (bound x)).
    { intros x Hx. destruct (Hcells x Hx) as (v & Hv & Hbound).
      unfold value. now rewrite (poisson_unique _ _ _ Hv). }
    assert (Hmean : has_mean (fun s => exp (statistic g s)) (product space value)).
    { eapply sample_mean_ext; [|intro s; symmetry; apply exp_sum | reflexivity].
      apply (poissonisation eq_dec p rate space (fun x k => exp (g x k))); auto.
      intros x Hx. split; [now apply Hvalue|]. exists (value x).
      apply (poisson_ext _ _ _ _ _ (proj1 (Hvalue x Hx))); [|easy].
      intro k. now rewrite Rabs_pos_eq by apply Rlt_le, exp_pos. }
    eapply Rle_trans.
    - apply (poisson_markov_inequality _ _ _ Hp Hrate _ _ (exp threshold) _ Hmean (exp_pos _)).
      + intro s. apply Rlt_le, exp_pos.
      + intros s Hs Htrue. now apply exp_monotone, Hevent.
    - apply div_le_iff; [apply exp_pos|]. rewrite <- exp_plus.
      replace (_ + threshold) with (sum space bound) by ring. rewrite exp_sum.
      apply product_le. intros x Hx. destruct (Hvalue x Hx) as [Hv Hbound]. split; [|easy].
      apply (poisson_nonneg _ (cell_mean_nonneg x Hx) _ _ Hv). intro k. apply Rlt_le, exp_pos.
  Qed.

  Section Moments.
    Variables (g : A -> nat -> R) (mean variance : A -> R).
    Hypothesis Hmoments :
      forall x, In x space -> has_poisson_moments (rate * p x) (g x) (mean x) (variance x).
    Let centered x k := g x k - mean x.

    (* The expectation of a product of polynomials of degree at most 2 in the centered terms. *)
    Local Lemma product_mean (f : A -> nat -> R) (value : A -> R) :
      (forall z, (value z = 1 /\ forall k, f z k = 1) \/
                 (value z = 0 /\ forall k, f z k = centered z k) \/
                 (value z = variance z /\ forall k, f z k = centered z k ^ 2)) ->
      has_mean (fun s => product space (fun z => f z (count_occ eq_dec s z))) (product space value).
    Proof.
      intro Hcases. apply poissonisation; auto. intros z Hz.
      destruct (Hmoments z Hz) as [Hfirst Hsecond]. split.
      - destruct (Hcases z) as [[-> Hf] | [[-> Hf] | [-> Hf]]].
        + now apply (poisson_ext _ _ _ _ _ (poisson_const _ 1)).
        + apply (poisson_ext _ _ _ _ _
            (poisson_plus _ _ _ _ _ Hfirst (poisson_const _ (- mean z)))); [|ring].
          intro k. now rewrite Hf.
        + apply (poisson_ext _ _ _ _ _ Hsecond); [|easy]. intro k. now rewrite Hf.
      - eexists. apply (poisson_dominated _ (cell_mean_nonneg z Hz) _ _ _
          (poisson_plus _ _ _ _ _ Hsecond (poisson_const _ 1))).
        intro k. rewrite Rabs_Rabsolu. fold (centered z k). apply Rabs_le.
        pose proof (pow2_ge_0 (centered z k)).
        destruct (Hcases z) as [[_ ->] | [[_ ->] | [_ ->]]]; nra.
    Qed.

    Local Lemma centered_mean x :
      In x space -> has_mean (fun s => centered x (count_occ eq_dec s x)) 0.
    Proof.
      intro Hx. eapply sample_mean_ext.
      - apply (product_mean (fun z k => if eq_dec x z then centered z k else 1)
                            (fun z => if eq_dec x z then 0 else 1)).
        intro z. destruct (eq_dec x z); auto.
      - intro s. cbv beta. now rewrite product_select.
      - now rewrite product_select.
    Qed.

    Local Lemma centered_covariance x y :
      In x space -> In y space ->
      has_mean (fun s => centered x (count_occ eq_dec s x) * centered y (count_occ eq_dec s y))
        (if eq_dec x y then variance x else 0).
    Proof.
      intros Hx Hy. eapply sample_mean_ext.
      - apply (product_mean
          (fun z k => (if eq_dec x z then centered z k else 1) *
                      (if eq_dec y z then centered z k else 1))
          (fun z => if eq_dec x z then (if eq_dec y z then variance z else 0)
                    else (if eq_dec y z then 0 else 1))).
        intro z. destruct (eq_dec x z), (eq_dec y z);
          [right; right | right; left | right; left | left]; split; intros; ring.
      - intro s. cbv beta. now rewrite product_mult, !product_select.
      - destruct (eq_dec x y) as [<- | Hne].
        + rewrite <- (product_select eq_dec space x variance) by easy.
          apply product_ext. intros z _. now destruct (eq_dec x z).
        + apply (product_zero _ _ x Hx). destruct (eq_dec x x), (eq_dec y x); congruence.
    Qed.

    Lemma additive_statistic_second_moment c :
      has_mean (fun s => (statistic g s - sum space mean + c) ^ 2) (sum space variance + c ^ 2).
    Proof.
      pose proof (sample_mean_sum _ _ _ Hp space _ _ centered_mean) as Hfirst.
      pose proof (sample_mean_sum _ _ _ Hp space _ _ (fun x Hx =>
        sample_mean_sum _ _ _ Hp space _ _ (fun y => centered_covariance x y Hx))) as Hsecond.
      apply (sample_mean_ext _ _ _ _ _ _ _ (sample_mean_plus _ _ _ _ _ _ _ Hsecond
        (sample_mean_plus _ _ _ _ _ _ _
          (sample_mean_scale _ _ _ (2 * c) _ _ Hfirst) (sample_mean_const _ _ _ Hp (c ^ 2))))).
      - intro s. erewrite sum_ext by (intros; apply sum_scale). rewrite sum_scale_r.
        unfold centered, additive_statistic. rewrite sum_minus. ring.
      - rewrite sum_const. f_equal; [|ring]. apply sum_ext. intros x Hx.
        rewrite (sum_single _ _ x); [now destruct (eq_dec x x) | easy | easy |].
        intros y _ Hne. destruct (eq_dec x y); congruence.
    Qed.

    Theorem poisson_cantelli max_variance gap event :
      sum space variance <= max_variance -> 0 < gap ->
      (forall s, incl s space -> event s = true -> sum space mean + gap <= statistic g s) ->
      Pr event <= max_variance / (max_variance + gap ^ 2).
    Proof.
      intros Hvariance Hgap Hevent.
      assert (Hsign : 0 <= sum space variance).
      { apply sum_nonneg. intros x Hx.
        apply (poisson_nonneg _ (cell_mean_nonneg x Hx) _ _ (proj2 (Hmoments x Hx))).
        intro k. apply pow2_ge_0. }
      set (c := max_variance / gap). assert (Hc : 0 <= c) by (apply div_nonneg; lra).
      assert (Hthreshold : 0 < (gap + c) ^ 2) by (apply pow_lt; lra).
      eapply Rle_trans.
      - apply (poisson_markov_inequality _ _ _ Hp Hrate _ _ _ _
          (additive_statistic_second_moment c) Hthreshold).
        + intro s. apply pow2_ge_0.
        + intros s Hs Htrue. specialize (Hevent s Hs Htrue). apply pow_incr. lra.
      - apply div_le_iff; [easy|].
        replace (_ * (gap + c) ^ 2) with (max_variance + c ^ 2); [lra|].
        unfold c. field. split; nra.
    Qed.
  End Moments.
End AdditiveStatistic.

(* e^t ≤ (2 + t)/(2 − t) for 0 ≤ t < 2. *)
Lemma exp_le_pade t : 0 <= t -> (2 - t) * exp t <= 2 + t.
Proof.
  intro Ht. enough (H : 2 + 0 - (2 - 0) * exp 0 <= 2 + t - (2 - t) * exp t)
    by (rewrite exp_0 in H; lra).
  apply (le_of_nonneg_derivative (fun x => 2 + x - (2 - x) * exp x) (fun x => 1 - (1 - x) * exp x));
    [easy | |]; intros x _.
  - replace (1 - (1 - x) * exp x) with (0 + 1 - ((0 - 1) * exp x + (2 - x) * exp x)) by ring.
    apply (derivable_pt_lim_minus (fun x => 2 + x) (fun x => (2 - x) * exp x)).
    + apply derivable_pt_lim_plus; [apply derivable_pt_lim_const | apply derivable_pt_lim_id].
    + apply (derivable_pt_lim_mult (fun x => 2 - x) exp); [|apply derivable_pt_lim_exp].
      apply derivable_pt_lim_minus; [apply derivable_pt_lim_const | apply derivable_pt_lim_id].
  - pose proof (exp_ineq1_le (- x)). pose proof (exp_mult_opp x). pose proof (exp_pos x). nra.
Qed.

Section Count.
  Context {A : Type} (space : list A) (p : A -> R) (rate : R) (set : A -> bool).
  Hypotheses (Hp : is_distribution space p) (Hrate : 0 <= rate).
  Notation Pr := (poisson_probability space p rate).

  Lemma poisson_count_chernoff t threshold event :
    (forall s, event s = true -> t * threshold <= t * count set s) ->
    Pr event <= exp (rate * mass space p set * (exp t - 1) - t * threshold).
  Proof.
    intro Hevent. unfold Rminus at 1. rewrite exp_plus, exp_Ropp.
    apply (poisson_markov_inequality _ _ _ Hp Hrate (fun s => exp (t * count set s))).
    - apply (poisson_ext _ _ _ _ _ (poisson_pgf rate (1 + mass space p set * (exp t - 1))));
        [|f_equal; ring].
      intro size. unfold count.
      erewrite expectation_ext by (intro; rewrite <- sum_scale; apply exp_sum).
      rewrite expectation_product. f_equal. rewrite <- (proj2 Hp) at 1. unfold mass.
      rewrite <- sum_scale_r, <- sum_plus. apply sum_ext. intros x _.
      destruct (set x); simpl; rewrite ?Rmult_1_r, ?Rmult_0_r, ?exp_0; ring.
    - apply exp_pos.
    - intro s. apply Rlt_le, exp_pos.
    - intros s _ Htrue. now apply exp_monotone, Hevent.
  Qed.

  Theorem poisson_count_lower_tail min_mean threshold :
    0 < min_mean <= rate * mass space p set -> threshold <= min_mean ->
    Pr (fun s => Rleb (count set s) threshold)
    <= exp (- ((min_mean - threshold) ^ 2 / (2 * min_mean))).
  Proof.
    intros Hmean Hthreshold. set (t := (min_mean - threshold) / min_mean).
    assert (Ht : 0 <= t) by (apply div_nonneg; lra).
    eapply Rle_trans; [apply (poisson_count_chernoff (- t) threshold) | apply exp_monotone].
    - intros s Hs%Rleb_true. nra.
    - replace (- (_ / _)) with (min_mean * (- t + t ^ 2 / 2) + t * threshold)
        by (unfold t; field; lra).
      pose proof (exp_opp_le_quadratic t Ht). pose proof (exp_le_1 (- t) ltac:(lra)). nra.
  Qed.

  Theorem poisson_count_upper_tail max_mean threshold :
    rate * mass space p set <= max_mean -> 0 < max_mean <= threshold ->
    Pr (fun s => Rltb threshold (count set s))
    <= exp (- ((threshold - max_mean) ^ 2 / (threshold + max_mean))).
  Proof.
    intros Hmean Hthreshold. set (t := 2 * (threshold - max_mean) / (threshold + max_mean)).
    assert (Ht : 0 <= t) by (apply div_nonneg; lra).
    eapply Rle_trans; [apply (poisson_count_chernoff t threshold) | apply exp_monotone].
    - intros s Hs%Rltb_true. nra.
    - replace (- (_ / _)) with (threshold - max_mean - t * threshold) by (unfold t; field; lra).
      assert (max_mean * exp t <= threshold).
      { pose proof (Rmult_le_compat_r ((threshold + max_mean) / 4) _ _ ltac:(lra)
          (exp_le_pade t Ht)) as Hpade.
        revert Hpade. generalize (exp t). intros e Hpade. unfold t in Hpade.
        field_simplify in Hpade; lra. }
      pose proof (exp_ge_1 t Ht). nra.
  Qed.
End Count.
