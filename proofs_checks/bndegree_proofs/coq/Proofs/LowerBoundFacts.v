(** The steps of Section 4.6 that do not depend on the hard family. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Risk.
From BnDegree.Statements Require Import LowerBound.

Lemma square_div_self x scale : x ^ 2 / (x / scale) = x * scale.
Proof.
  unfold Rdiv. rewrite Rinv_mult, Rinv_inv. destruct (Req_dec x 0) as [->|]; [ring|now field].
Qed.

Lemma fact_4_1_general factor : factor = 1 -> fact_4_1_statement factor.
Proof.
  intros -> A space a Ha root_sum. rewrite Rmult_1_l. split.
  - intros q Hq Hq1 Hdominated.
    assert (Hroots : is_dominated space (fun x => sqrt (a x)) q).
    { intros x Hx Hzero. rewrite Hdominated by easy. apply sqrt_0. }
    apply (Rle_trans _ _ _ (cauchy_schwarz_div space _ q Hq Hroots)).
    rewrite (sum_ext _ _ (fun x => a x / q x)) by (intros; rewrite pow2_sqrt; auto).
    rewrite <- Rmult_1_r. apply Rmult_le_compat_l; [|easy]. apply sum_nonneg. auto using div_nonneg.
  - rewrite (sum_ext _ _ (fun x => sqrt (a x) * root_sum)).
    + rewrite sum_scale_r. fold root_sum. ring.
    + intros x Hx. rewrite <- square_div_self, pow2_sqrt; auto.
Qed.

Theorem fact_4_1_holds : fact_4_1_statement fact_4_1_factor.
Proof. apply fact_4_1_general. autounfold with constants. lra. Qed.

Lemma fact_4_2_general factor : factor <= 1 -> fact_4_2_statement factor.
Proof.
  intros Hfactor A space q [_ Hq1] Hq.
  assert (Hsize : 0 < INR (length space)).
  { apply lt_0_INR. destruct space; simpl in *; [lra|lia]. }
  pose proof (sqrt_lt_R0 _ Hsize) as Ht. pose proof (pow2_sqrt _ (Rlt_le _ _ Hsize)) as Hsquare.
  set (t := sqrt _) in *. apply Rle_trans with t; [nra|]. apply le_div_iff; [easy|].
  (* 1/√q lies above its tangent at q = 1/t². *)
  apply Rle_trans with (sum space (fun x => 3 / 2 * t - t ^ 3 / 2 * q x)).
  - rewrite sum_minus, sum_const, sum_scale, Hq1, <- Hsquare. lra.
  - apply sum_le. intros x Hx%Hq. pose proof (sqrt_lt_R0 _ Hx) as Hroot. apply le_div_iff; [easy|].
    rewrite <- (pow2_sqrt (q x)) at 1 by lra. set (root := sqrt (q x)) in *.
    assert (0 <= (t * root - 1) ^ 2 * (t * root + 2))
      by (apply Rmult_le_pos; [apply pow2_ge_0|nra]).
    lra.
Qed.

Theorem fact_4_2_holds : fact_4_2_statement fact_4_2_factor.
Proof. apply fact_4_2_general. autounfold with constants. lra. Qed.

Lemma eq_4_16_general factor : 0 <= factor <= 1 -> eq_4_16_statement factor.
Proof.
  intros Hfactor I A family prior space p m loss event worst [Hprior Hprior1] Hp Hloss Hworst.
  enough (Hmean : sum family (fun _ => 0) <= sum family (fun i =>
      prior i * expectation space (p i) m (fun sample => indicator (event sample) * loss i sample))
    <= sum family (fun i => prior i * worst)).
  { rewrite sum_const, sum_scale_r, Hprior1 in Hmean. nra. }
  split; apply sum_le; intros i Hi.
  - apply Rmult_le_pos; [auto|]. apply expectation_nonneg; [auto|].
    intros. apply Rmult_le_pos; auto using indicator_nonneg.
  - apply Rmult_le_compat_l; [auto|]. eapply Rle_trans; [|now apply (Hworst i)].
    apply expectation_le; [auto|]. intros sample _. specialize (Hloss i sample).
    destruct (event sample); simpl; lra.
Qed.

Theorem eq_4_16_holds : eq_4_16_statement eq_4_16_factor.
Proof. apply eq_4_16_general. autounfold with constants. lra. Qed.

Lemma eq_4_17_general factor : factor <= 1 -> eq_4_17_statement factor.
Proof.
  intros Hfactor rare q g Hq. set (t := 1 - rare + rare * g).
  apply Rle_trans with (t ^ 2); [pose proof (pow2_ge_0 t); nra|].
  pose proof (square_div_tangent (1 - rare) (1 - q) t ltac:(lra)).
  pose proof (square_div_tangent (rare * g) q t ltac:(lra)). unfold t in *. lra.
Qed.

Theorem eq_4_17_holds : eq_4_17_statement eq_4_17_factor.
Proof. apply eq_4_17_general. autounfold with constants. lra. Qed.

Lemma chi2_scaled {A} (space : list A) p q a b :
  is_distribution space p -> is_distribution space q -> is_dominated space p q -> 0 < b ->
  chi2 space (fun x => a * p x) (fun x => b * q x) = a ^ 2 * (1 + chi2 space p q) / b - 2 * a + b.
Proof.
  intros [_ Hp1] [_ Hq1] Hdominated Hb.
  assert (is_dominated space (fun x => a * p x) (fun x => b * q x)).
  { intros x Hx Hzero. rewrite Hdominated; [ring|easy|nra]. }
  rewrite !chi2_expansion, !sum_scale, Hp1, Hq1 by easy.
  rewrite (sum_ext _ _ (fun x => a ^ 2 / b * (p x ^ 2 / q x))), sum_scale; [lra|].
  intros. unfold Rdiv. rewrite Rinv_mult. ring.
Qed.

Lemma eq_4_19_general factor : factor <= 2 -> eq_4_19_statement factor.
Proof.
  intros Hfactor A space p0 p1 q0 q1 rare q Hp0 Hp1 Hq0 Hq1 Hfinite0 Hfinite1 Hrare Hq.
  rewrite !chi2_scaled by (easy || lra).
  pose proof (chi2_nonneg space p0 q0 (proj1 Hq0)) as Hcommon.
  pose proof (chi2_nonneg space p1 q1 (proj1 Hq1)) as Hhidden.
  assert (Hg : 1 <= sqrt (1 + chi2 space p1 q1)) by (apply le_sqrt_of_square_le; lra).
  pose proof (eq_4_17_general 1 (Rle_refl 1) rare q (sqrt (1 + chi2 space p1 q1)) Hq) as Hsides.
  rewrite pow2_sqrt in Hsides by lra. set (g := sqrt _) in *.
  assert (0 <= (1 - rare) ^ 2 * chi2 space p0 q0 / (1 - q))
    by (apply div_nonneg; [apply Rmult_le_pos; [apply pow2_ge_0|easy]|lra]).
  assert (0 <= (2 - factor) * (rare * (g - 1))) by (repeat apply Rmult_le_pos; lra).
  pose proof (pow2_ge_0 (rare * (g - 1))). lra.
Qed.

Theorem eq_4_19_holds : eq_4_19_statement eq_4_19_factor.
Proof. apply eq_4_19_general. autounfold with constants. lra. Qed.

Lemma closing_steps_general divisor : 4 <= divisor -> closing_steps_statement divisor.
Proof.
  intros Hdivisor root Hroot epsilon m Hepsilon Hm rare.
  assert (Hrare : 0 < rare) by (apply Rdiv_lt_0_compat; lra).
  assert (Hproduct : rare * root = 2 * epsilon) by (unfold rare; field; lra). clearbody rare.
  apply le_div_iff in Hm; [|nra]. pose proof (pos_INR m).
  assert (Hsamples : 4 * INR m * epsilon <= root)
    by (assert (0 <= INR m * epsilon) by nra; nra).
  assert (Hhalf : rare * INR m <= 1 / 2) by (clear Hm; nra).
  assert (Hsqrt : sqrt 2 <= 10 / 7) by (apply sqrt_le_of_le_square; lra).
  assert (Hgain : 7 / 10 * root <= root / sqrt 2) by (apply le_div_iff; [apply Rlt_sqrt2_0|nra]).
  apply Rle_trans with (2 * rare * (root / 2) * (1 / 2)); [lra|].
  apply Rmult_le_compat; [lra|lra|apply Rmult_le_compat_l; lra|lra].
Qed.

Theorem closing_steps_holds : closing_steps_statement closing_steps_divisor.
Proof. apply closing_steps_general. autounfold with constants. lra. Qed.

(** It fails at n = 4, ε = 1 and m = 1. *)
Theorem closing_steps_printed_is_false : ~ closing_steps_printed_statement.
Proof.
  intro Hprinted. specialize (Hprinted 4%nat ltac:(lia) 1 1%nat Rlt_0_1).
  replace (2 ^ 4) with (4 ^ 2) in Hprinted by ring. rewrite sqrt_pow2 in Hprinted by lra.
  assert (7 / 5 <= sqrt 2) by (apply le_sqrt_of_square_le; lra).
  assert (4 / sqrt 2 <= 20 / 7) by (apply div_le_iff; lra). simpl in Hprinted. lra.
Qed.

(** It fails at ε₀ = 1/2 and m = 1. *)
Theorem unseen_chance_printed_is_false : ~ unseen_chance_printed_statement.
Proof.
  intro Hprinted. specialize (Hprinted (1 / 2) 1%nat ltac:(lra)).
  pose proof (exp_ineq1_le (- (1 / 2) * INR 1 / 2)). simpl in *. lra.
Qed.

(** * Instances of the hypotheses *)

Lemma fair_bit_distribution : is_distribution [true; false] (fun _ => 1 / 2).
Proof. split; intros; simpl; lra. Qed.

Example fact_4_1_instance :
  exists a q : bool -> R,
    let space := [true; false] in
    is_nonneg space a /\ is_nonneg space q /\ sum space q <= 1 /\ is_dominated space a q.
Proof. exists (fun _ => 1), (fun _ => 1 / 2). repeat split; try intros x _; simpl; lra. Qed.

Example fact_4_2_instance :
  exists q : bool -> R, is_distribution [true; false] q /\ forall x, 0 < q x.
Proof. exists (fun _ => 1 / 2). split; [apply fair_bit_distribution|intro; lra]. Qed.

Example eq_4_16_instance :
  exists (prior : bool -> R) (p : bool -> bool -> R) (loss : bool -> list bool -> R) (worst : R),
    let bits := [true; false] in
    is_distribution bits prior /\ (forall i, is_distribution bits (p i)) /\
    (forall i sample, 0 <= loss i sample) /\ forall i, expectation bits (p i) 1 (loss i) <= worst.
Proof.
  exists (fun _ => 1 / 2), (fun _ _ => 1 / 2), (fun _ _ => 1), 1. repeat split; intros; simpl; lra.
Qed.

Example eq_4_19_instance :
  exists p q : bool -> R,
    let space := [true; false] in
    is_distribution space p /\ is_distribution space q /\ is_dominated space p q.
Proof.
  exists indicator, (fun _ => 1 / 2).
  repeat split; try intros x _; auto using indicator_nonneg; simpl; lra.
Qed.

Example closing_steps_instance :
  exists (root epsilon : R) (m : nat),
    5 <= root /\ 0 < epsilon /\ 0 < INR m <= root / (closing_steps_divisor * epsilon).
Proof. exists 8, (1 / 10), 2%nat. autounfold with constants. simpl. lra. Qed.
