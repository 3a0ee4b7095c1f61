(* Convergent series of reals. Coquelicot's lemmas are specialised to R, so that [ring] and
   [field] apply to their side conditions. *)
From Coq Require Import Reals Lra.
From Coquelicot Require Import Hierarchy Series PSeries ElemFct.
Open Scope R_scope.

Section RealSeries.
  Implicit Types (u v : nat -> R) (a b c : R).

  Lemma series_ext u v a b : is_series u a -> (forall n, u n = v n) -> a = b -> is_series v b.
  Proof. intros Hu Hterms <-. exact (is_series_ext u v a Hterms Hu). Qed.

  Lemma series_scale c u a : is_series u a -> is_series (fun n => c * u n) (c * a).
  Proof. exact (is_series_scal_l c u a). Qed.

  Lemma series_plus u v a b :
    is_series u a -> is_series v b -> is_series (fun n => u n + v n) (a + b).
  Proof. exact (is_series_plus u v a b). Qed.

  Lemma series_shift u a : u O = 0 -> is_series (fun n => u (S n)) a -> is_series u a.
  Proof.
    intros Hhead Htail. apply is_series_decr_1, (series_ext _ _ _ _ Htail); [easy|].
    unfold plus, opp. simpl. lra.
  Qed.

  Lemma head_le_series u a : is_series u a -> (forall n, 0 <= u n) -> u O <= a.
  Proof. intros Hu%is_series_Reals. exact (sum_incr u O a Hu). Qed.

  Lemma series_nonneg u a : is_series u a -> (forall n, 0 <= u n) -> 0 <= a.
  Proof. intros Hu Hsign. exact (Rle_trans _ _ _ (Hsign O) (head_le_series u a Hu Hsign)). Qed.

  Lemma series_le u v a b : is_series u a -> is_series v b -> (forall n, u n <= v n) -> a <= b.
  Proof.
    intros Hu Hv Hterms. enough (0 <= b + -1 * a) by lra.
    apply (series_nonneg _ _ (series_plus _ _ _ _ Hv (series_scale (-1) _ _ Hu))).
    intro n. specialize (Hterms n). lra.
  Qed.

  Lemma series_dominated u v b :
    is_series v b -> (forall n, Rabs (u n) <= v n) -> is_series u (Series u).
  Proof. intros Hv Hterms. apply Series_correct, (ex_series_le u v Hterms). now exists b. Qed.
End RealSeries.

Lemma exp_series x : is_series (fun n => x ^ n / INR (fact n)) (exp x).
Proof.
  apply (series_ext _ _ _ _ (proj1 (is_pseries_R _ _ _) (is_exp_Reals x))); intros; lra.
Qed.

Lemma exp_series_term_nonneg x n : 0 <= x -> 0 <= x ^ n / INR (fact n).
Proof.
  intro Hx. apply Rmult_le_pos; [now apply pow_le | apply Rlt_le, Rinv_0_lt_compat, INR_fact_lt_0].
Qed.

(* The terms of the Cauchy product of two series. *)
Definition convolution (u v : nat -> R) (n : nat) : R := sum_f_R0 (fun k => u k * v (n - k)%nat) n.

Definition is_absolute_series (u : nat -> R) (a : R) : Prop :=
  is_series u a /\ ex_series (fun n => Rabs (u n)).

Lemma convolution_series u v a b :
  is_absolute_series u a -> is_absolute_series v b -> is_absolute_series (convolution u v) (a * b).
Proof.
  intros [Hu Hu_abs] [Hv Hv_abs]. split; [now apply is_series_mult|].
  destruct Hu_abs as [a' Ha], Hv_abs as [b' Hb]. eexists.
  apply (series_dominated _ _ _
    (is_series_mult_pos _ _ _ _ Ha Hb (fun n => Rabs_pos _) (fun n => Rabs_pos _))).
  intro n. rewrite Rabs_Rabsolu. eapply Rle_trans; [apply sum_f_R0_triangle|].
  right. apply sum_eq. intros. apply Rabs_mult.
Qed.

(* The product rule, for the coefficients of a product of power series. *)
Lemma convolution_succ u v n :
  INR (S n) * convolution u v (S n) =
  convolution (fun k => INR (S k) * u (S k)) v n + convolution u (fun k => INR (S k) * v (S k)) n.
Proof.
  unfold convolution. rewrite scal_sum.
  rewrite (sum_eq _
    (fun k => INR k * u k * v (S n - k)%nat + u k * (INR (S n - k) * v (S n - k)%nat)))
    by (intros; rewrite minus_INR by easy; ring).
  rewrite plus_sum. f_equal.
  - rewrite decomp_sum by apply Nat.lt_0_succ. change (INR 0) with 0.
    now rewrite !Rmult_0_l, Rplus_0_l.
  - rewrite tech5, Nat.sub_diag. change (INR 0) with 0. rewrite Rmult_0_l, Rmult_0_r, Rplus_0_r.
    apply sum_eq. intros. now rewrite Nat.sub_succ_l.
Qed.
