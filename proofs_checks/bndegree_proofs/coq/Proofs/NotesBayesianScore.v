(** The Dirichlet integral, its sequential form, and its distance from BIC. *)
Local Set Warnings "-ambiguous-paths". (* Raised by the coercions of Coquelicot.Rbar. *)
From Coquelicot Require Import Hierarchy Continuity Derive RInt RInt_analysis AutoDerive.
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Divergences Enclosures.
From BnDegree.Model Require Import Notes.
From BnDegree.Statements Require Import Notes.

(** * The Dirichlet integral *)

Lemma exp_term_is_derive n x : is_derive (exp_term (S n)) x (exp_term n x).
Proof. apply is_derive_Reals, exp_term_derivative. Qed.

Lemma exp_term_ex_derive n x : ex_derive (exp_term n) x.
Proof. destruct n; [apply (ex_derive_const 1)|eexists; apply exp_term_is_derive]. Qed.

(** Euler's beta integral, by parts: the terms x^n/n! are closed under convolution. *)
Lemma exp_term_convolution c b :
  forall a, is_RInt (fun x => exp_term a x * exp_term b (c - x)) 0 c (exp_term (S (a + b)) c).
Proof.
  assert (Hzero : forall n, exp_term (S n) 0 = 0) by (intro; cbn [exp_term]; lra).
  assert (Hcontinuous : forall i j x, continuous (fun x => exp_term i x * exp_term j (c - x)) x).
  { intros. apply (ex_derive_continuous (V := R_NormedModule)).
    auto_derive. auto using exp_term_ex_derive. }
  induction b as [|b IH]; intro a.
  - replace (exp_term (S (a + 0)) c) with (exp_term (S a) c - exp_term (S a) 0)
      by (rewrite Hzero, Nat.add_0_r; ring).
    apply (is_RInt_derive (exp_term (S a))); [|easy]. intros x _.
    change (exp_term 0 _) with 1. rewrite Rmult_1_r. apply exp_term_is_derive.
  - pose (f i j x := exp_term i x * exp_term j (c - x)).
    assert (Hparts : is_RInt (fun x => f a (S b) x - f (S a) b x) 0 c
                       (f (S a) (S b) c - f (S a) (S b) 0)).
    { apply (is_RInt_derive (f (S a) (S b))); intros x _.
      - unfold f. generalize (exp_term_is_derive a x) (exp_term_is_derive b (c - x)).
        generalize (exp_term (S a)) (exp_term (S b)). intros g h Hg Hh.
        auto_derive; [repeat split; eexists; eassumption|].
        rewrite (is_derive_unique (fun y : R => g y) _ _ Hg).
        rewrite (is_derive_unique (fun y : R => h y) (c + - x) _ Hh). unfold Rminus. ring.
      - apply (continuous_minus (f a (S b)) (f (S a) b)); apply Hcontinuous. }
    replace (exp_term (S (a + S b)) c)
      with (f (S a) (S b) c - f (S a) (S b) 0 + exp_term (S (S a + b)) c).
    + eapply is_RInt_ext; [|apply (is_RInt_plus _ _ _ _ _ _ Hparts (IH (S a)))].
      intros x _. change (f a (S b) x - f (S a) b x + f (S a) b x = f a (S b) x). ring.
    + unfold f. rewrite Rminus_eq_0, !Hzero, Nat.add_succ_comm. ring.
Qed.

Lemma simplex_integral_closed_form rest :
  forall n total,
    simplex_integral (n :: rest) total =
    product (n :: rest) (fun k => INR (fact k)) *
    exp_term (list_sum (n :: rest) + length rest) total.
Proof.
  induction rest as [|k rest IH]; intros n total.
  { simpl. rewrite !Nat.add_0_r, exp_term_closed_form. field. apply INR_fact_neq_0. }
  set (degree := (list_sum (k :: rest) + length rest)%nat).
  replace (list_sum (n :: k :: rest) + length (k :: rest))%nat with (S (n + degree))
    by (unfold degree; simpl; lia).
  apply (is_RInt_unique (fun x => x ^ n * simplex_integral (k :: rest) (total - x))).
  eapply is_RInt_ext; [|apply (is_RInt_scal _ _ _ _ _ (exp_term_convolution total degree n))].
  intros x _. rewrite IH, (exp_term_closed_form n). fold degree.
  unfold scal. cbn -[exp_term degree]. field. apply INR_fact_neq_0.
Qed.

Lemma dirichlet_mean counts :
  counts <> [] ->
  simplex_integral counts 1 / simplex_integral (repeat O (length counts)) 1 =
  uniform_marginal_likelihood counts.
Proof.
  destruct counts as [|n rest]; [easy|]. intros _. unfold uniform_marginal_likelihood.
  cbn [length repeat]. rewrite !simplex_integral_closed_form, !exp_term_closed_form, !pow1.
  assert (Hzeros : forall r,
    product (O :: repeat O r) (fun k => INR (fact k)) = 1 /\ list_sum (O :: repeat O r) = O).
  { induction r; simpl in *; split; (lra || lia). }
  destruct (Hzeros (length rest)) as [-> ->]. rewrite repeat_length, Nat.sub_succ, Nat.sub_0_r.
  cbn [Nat.add]. field. split; apply INR_fact_neq_0.
Qed.

(** * The sequential form *)

Lemma counts_cons states x sample :
  NoDup states -> In x states ->
  let counts s := map (count_occ Nat.eq_dec s) states in
  list_sum (counts (x :: sample)) = S (list_sum (counts sample)) /\
  product (counts (x :: sample)) (fun n => INR (fact n)) =
  (INR (count_occ Nat.eq_dec sample x) + 1) * product (counts sample) (fun n => INR (fact n)).
Proof.
  intros Hdistinct (before & after & ->)%in_split. apply NoDup_remove_2 in Hdistinct.
  rewrite in_app_iff in Hdistinct. cbv beta zeta.
  rewrite !map_app, !map_cons, count_occ_cons_eq by easy.
  assert (Hothers : forall l, ~ In x l ->
    map (count_occ Nat.eq_dec (x :: sample)) l = map (count_occ Nat.eq_dec sample) l).
  { intros l Hx. apply map_ext_in. intros y Hy. apply count_occ_cons_neq. congruence. }
  rewrite !Hothers, !list_sum_app, !product_app by tauto. split; [simpl; lia|].
  cbn [product]. rewrite fact_simpl, mult_INR, S_INR. ring.
Qed.

Lemma sequential_prediction_closed_form r sample :
  (1 <= r)%nat -> incl sample (seq 0 r) ->
  let counts := map (count_occ Nat.eq_dec sample) (seq 0 r) in
  list_sum counts = length sample /\
  uniform_marginal_likelihood counts = sequential_prediction 1 r sample.
Proof.
  intro Hr. unfold uniform_marginal_likelihood. cbv zeta. rewrite map_length, seq_length.
  induction sample as [|x sample IH]; intro Hincl.
  - assert (Hzeros : forall l, let counts := map (count_occ Nat.eq_dec []) l in
      list_sum counts = O /\ product counts (fun k => INR (fact k)) = 1).
    { induction l; simpl in *; split; (lra || lia). }
    destruct (Hzeros (seq 0 r)) as [-> ->]. split; [easy|]. simpl. field. apply INR_fact_neq_0.
  - apply incl_cons_inv in Hincl as [Hx Hincl]. destruct (IH Hincl) as [Htotal Hvalue].
    destruct (counts_cons (seq 0 r) x sample (seq_NoDup r 0) Hx) as [-> ->].
    cbn [sequential_prediction]. rewrite <- Hvalue, Htotal. split; [easy|].
    unfold add_k_prediction. cbn [Nat.add]. rewrite fact_simpl, mult_INR.
    replace (S (length sample + (r - 1))) with (length sample + r)%nat by lia.
    rewrite plus_INR. field. split; [apply INR_fact_neq_0|].
    rewrite <- plus_INR. apply not_0_INR. lia.
Qed.

Lemma notes_bayesian_score_general pseudocount :
  pseudocount = 1 -> notes_bayesian_score_statement pseudocount.
Proof.
  intros -> r sample Hr Hincl counts. split; [|now apply sequential_prediction_closed_form].
  replace r with (length counts) by (unfold counts; now rewrite map_length, seq_length).
  apply dirichlet_mean. unfold counts. now destruct r.
Qed.

Theorem notes_bayesian_score_holds :
  notes_bayesian_score_statement notes_bayesian_score_pseudocount.
Proof. apply notes_bayesian_score_general. autounfold with constants. lra. Qed.

(** * BIC *)

Lemma ln_succ_bounds x : 0 <= x -> 2 * x / (2 + x) <= ln (1 + x) <= (x + x / (1 + x)) / 2.
Proof.
  intro Hx. split.
  - enough (Hgap : ln (1 + 0) - 2 * 0 / (2 + 0) <= ln (1 + x) - 2 * x / (2 + x))
      by (rewrite Rplus_0_r, ln_1 in Hgap; lra).
    apply (le_of_nonneg_derivative (fun y => ln (1 + y) - 2 * y / (2 + y))
             (fun y => y ^ 2 / ((1 + y) * (2 + y) ^ 2))); [easy|..]; intros y Hy.
    + apply is_derive_Reals. auto_derive; [lra|field; lra].
    + apply div_nonneg; nra.
  - enough (Hgap : (0 + 0 / (1 + 0)) / 2 - ln (1 + 0) <= (x + x / (1 + x)) / 2 - ln (1 + x))
      by (rewrite Rplus_0_r, ln_1 in Hgap; lra).
    apply (le_of_nonneg_derivative (fun y => (y + y / (1 + y)) / 2 - ln (1 + y))
             (fun y => y ^ 2 / (2 * (1 + y) ^ 2))); [easy|..]; intros y Hy.
    + apply is_derive_Reals. auto_derive; [lra|field; lra].
    + apply div_nonneg; nra.
Qed.

(** Twice the remainder in Stirling's formula. It decreases from 2 at n = 1 to ln 2π. *)
Definition stirling_remainder (n : nat) : R :=
  2 * ln (INR (fact n)) + 2 * INR n - (2 * INR n + 1) * ln (INR n).

Lemma stirling_remainder_step n :
  (1 <= n)%nat ->
  0 <= stirling_remainder n - stirling_remainder (S n) <= (/ INR n - / INR (S n)) / 2.
Proof.
  intro Hn. assert (Hpos : 0 < INR n) by (apply lt_0_INR; lia). unfold stirling_remainder.
  rewrite fact_simpl, mult_INR, S_INR, ln_mult by (lra || apply INR_fact_lt_0).
  set (x := INR n) in *.
  destruct (ln_succ_bounds (/ x)) as [Hlower Hupper]; [now apply Rlt_le, Rinv_0_lt_compat|].
  replace (ln (1 + / x)) with (ln (x + 1) - ln x) in *
    by (rewrite <- ln_quotient by lra; f_equal; field; lra).
  apply (Rmult_le_compat_l (2 * x + 1)) in Hlower, Hupper; try lra.
  replace ((2 * x + 1) * (2 * / x / (2 + / x))) with 2 in Hlower by (field; lra).
  replace ((2 * x + 1) * ((/ x + / x / (1 + / x)) / 2)) with (2 + (/ x - / (x + 1)) / 2) in Hupper
    by (field; lra).
  lra.
Qed.

Lemma stirling_remainder_difference n m :
  (1 <= n)%nat -> (n <= m)%nat ->
  0 <= stirling_remainder n - stirling_remainder m <= (/ INR n - / INR m) / 2.
Proof.
  intro Hn. induction 1 as [|m Hm IH]; [lra|].
  pose proof (stirling_remainder_step m ltac:(lia)). lra.
Qed.

Lemma stirling_correction_bounds a b :
  (1 <= a)%nat -> (a <= b)%nat ->
  let M := INR a + INR b in
  1 <= stirling_remainder a + stirling_remainder b - stirling_remainder (a + b)
       - 2 * (ln (M + 1) - ln M) <= 2.
Proof.
  intros Ha Hb M. pose proof (stirling_remainder_difference 1 a (le_n 1) Ha) as Hfirst.
  pose proof (stirling_remainder_difference b (a + b) ltac:(lia) ltac:(lia)) as Hsecond.
  replace (stirling_remainder 1) with 2 in Hfirst
    by (unfold stirling_remainder; simpl; rewrite ln_1; lra).
  rewrite plus_INR in Hsecond. fold M in Hsecond. apply le_INR in Ha, Hb. simpl in Ha, Hfirst.
  assert (HM : M = INR a + INR b) by easy. rewrite <- ln_quotient by lra.
  assert (Hratio : 0 < (M + 1) / M) by (apply Rdiv_lt_0_compat; lra).
  pose proof (ln_le_minus_1 _ Hratio) as Hupper.
  pose proof (ln_ge_1_minus_inverse _ Hratio) as Hlower.
  replace ((M + 1) / M - 1) with (/ M) in Hupper by (field; lra).
  replace (1 - 1 / ((M + 1) / M)) with (/ (M + 1)) in Hlower by (field; lra).
  assert (Hhalf : / (M / 2) = 2 * / M) by (field; lra).
  assert (/ (M / 2) <= / INR a) by (apply Rinv_le_contravar; lra).
  assert (/ INR b <= / (M / 2)) by (apply Rinv_le_contravar; lra).
  assert (/ M <= / 2) by (apply Rinv_le_contravar; lra).
  assert (Hdouble : / (2 * M) <= / (M + 1)) by (apply Rinv_le_contravar; lra).
  rewrite Rinv_mult in Hdouble. assert (0 < / M) by (apply Rinv_0_lt_compat; lra). lra.
Qed.

Lemma notes_bic_general dimension : dimension = 1 -> notes_bic_statement dimension.
Proof.
  intros -> a b Ha Hb M p bic.
  set (correction := stirling_remainder a + stirling_remainder b - stirling_remainder (a + b)
                     - 2 * (ln (M + 1) - ln M)).
  assert (Hcorrection : 1 <= correction <= 2).
  { destruct (Nat.le_ge_cases a b) as [Hab|Hab]; [now apply stirling_correction_bounds|].
    pose proof (stirling_correction_bounds b a Hb Hab) as Hswapped. cbv zeta in Hswapped.
    rewrite (Nat.add_comm b), (Rplus_comm (INR b)) in Hswapped. unfold correction, M. lra. }
  assert (0 < INR a /\ 0 < INR b) as [Hapos Hbpos] by (split; apply lt_0_INR; lia).
  assert (HM : 0 < M) by (unfold M; lra).
  assert (Hcomplement : 1 - p = INR b / M) by (unfold p, M; field; lra).
  assert (0 < p /\ 0 < 1 - p) as [Hp Hq]
    by (rewrite Hcomplement; split; now apply Rdiv_lt_0_compat).
  assert (Hmarginal : uniform_marginal_likelihood [a; b] =
    exp (ln (INR (fact a)) + ln (INR (fact b)) - (ln (M + 1) + ln (INR (fact (a + b)))))).
  { unfold Rminus. rewrite !exp_plus, exp_Ropp, exp_plus, !exp_ln by (lra || apply INR_fact_lt_0).
    unfold uniform_marginal_likelihood.
    replace (list_sum _ + _)%nat with (S (a + b)) by (simpl; lia).
    rewrite (fact_simpl (a + b)), mult_INR, S_INR, plus_INR. fold M. simpl. lra. }
  replace (_ ^ 2) with (exp (correction + ln p + ln (1 - p))).
  - rewrite !exp_plus, !exp_ln by easy.
    assert (2 <= exp correction <= 8).
    { pose proof (exp_ineq1_le correction). pose proof (exp_monotone correction 2).
      enclose_exp 2. lra. }
    split; repeat apply Rmult_le_compat_r; lra.
  - rewrite Hmarginal. unfold Rdiv at 1. rewrite <- exp_Ropp, <- exp_plus, exp_pow. f_equal.
    unfold bic. rewrite ln_mult, !ln_pow, Hcomplement by auto using pow_lt. unfold p.
    rewrite !ln_quotient by easy. unfold correction, stirling_remainder. rewrite plus_INR.
    unfold M. simpl. lra.
Qed.

Theorem notes_bic_holds : notes_bic_statement notes_bic_dimension.
Proof. apply notes_bic_general. autounfold with constants. lra. Qed.
