(* The add-K error in terms of each count's Poisson deviance. Their sum is N·KL, and the j-th
   largest deviance of a count below its mean is at most t_j. *)
From Coq Require Import Classical.
From BnDegree Require Import Constants.
From BnDegree.Library Require Import MultinomialMoment PValues.
From BnDegree.Proofs Require Import AddKRates.
From BnDegree.Statements Require Export AddKDeviance.

Definition poisson_deviance (mean T : R) : R := T * ln (T / mean) - T + mean.

Definition lower_deviance (mean T : R) : R := if Rltb T mean then poisson_deviance mean T else 0.

Lemma within_poisson_deviance mean T :
  0 <= mean -> 0 <= T -> (0 < T -> 0 < mean) -> is_within mean (poisson_deviance mean T) T.
Proof.
  unfold is_within, log_ratio, poisson_deviance. intros Hmean [HT | <-] Hpos t.
  - specialize (Hpos HT). pose proof (exp_ineq1_le (t + - ln (T / mean))) as H.
    rewrite exp_plus, exp_Ropp, exp_ln in H by now apply Rdiv_lt_0_compat.
    apply (Rmult_le_compat_l T) in H; [|lra].
    replace (T * (exp t * / (T / mean))) with (mean * exp t) in H by (field; lra). lra.
  - generalize (exp_pos t). nra.
Qed.

Lemma poisson_deviance_le mean level T :
  0 < mean -> 0 <= T -> is_within mean level T -> poisson_deviance mean T <= level.
Proof.
  unfold poisson_deviance. intros Hmean [HT | <-] H; [|apply within_zero in H; lra].
  eapply Rle_trans; [right | apply (H (ln (T / mean)))]. unfold log_ratio.
  rewrite exp_ln by now apply Rdiv_lt_0_compat. field. lra.
Qed.

Lemma within_nonneg mean level T : is_within mean level T -> 0 <= level.
Proof. intro H. specialize (H 0). unfold log_ratio in H. rewrite exp_0 in H. lra. Qed.

Lemma lower_deviance_nonneg mean T : 0 <= T -> 0 <= lower_deviance mean T.
Proof.
  intro HT. unfold lower_deviance. destruct (Rltb_spec T mean); [|lra].
  apply (within_nonneg mean _ T), within_poisson_deviance; lra.
Qed.

Lemma residual_above_mean mean T K D :
  0 <= mean <= T -> 0 < K -> is_within mean D T -> (mean - T - K) ^ 2 / (T + K) <= 2 * D + K.
Proof.
  intros Hmean HK H. pose proof (within_nonneg _ _ _ H) as HD. apply div_le_iff; [lra|].
  assert (Hsquare : (T - mean) ^ 2 <= 2 * D * T).
  { destruct (Req_dec T 0) as [-> | Hne]; [replace mean with 0; lra|].
    apply within_bernstein_rate, div_le_iff in H; nra. }
  assert (Hlinear : T - mean <= D + T / 2).
  { apply le_of_square_le; [|generalize (pow2_ge_0 (D - T / 2))]; lra. }
  apply (Rmult_le_compat_l K) in Hlinear; lra.
Qed.

Lemma residual_below_mean mean T K D :
  0 <= T < mean -> 0 < K -> is_within mean D T -> (mean - T - K) ^ 2 / (T + K) <= K + D ^ 2 / K.
Proof.
  intros [HT Hmean] HK H.
  assert (Hsplit : exists a gap, mean = T + T * a + gap /\ T * a ^ 2 <= 2 * gap /\ 0 <= gap <= D).
  { destruct HT as [HT | <-]; [|apply within_zero in H; exists 0, mean; lra].
    assert (Hratio : 1 <= mean / T) by (apply le_div_iff; lra).
    pose proof (pow2_sqrt (2 * (mean / T) - 1) ltac:(lra)) as Hsquare.
    pose proof (le_sqrt_of_square_le 1 (2 * (mean / T) - 1) ltac:(lra)) as Hroot.
    set (a := sqrt (2 * (mean / T) - 1) - 1).
    assert (Ha : mean / T = 1 + a + a ^ 2 / 2) by (unfold a; lra).
    assert (Hlog : ln (mean / T) <= a).
    { apply ln_le_iff; [lra|]. rewrite Ha. apply exp_ge_quadratic. unfold a. lra. }
    assert (Hproduct : mean = T * (1 + a + a ^ 2 / 2)) by (rewrite <- Ha; field; lra).
    specialize (H (- ln (mean / T))). unfold log_ratio in H. rewrite exp_Ropp, exp_ln in H by lra.
    replace (mean * (/ (mean / T) - 1)) with (T - mean) in H by (field; lra).
    apply (Rmult_le_compat_l T) in Hlog; [|lra]. exists a, (T * a ^ 2 / 2).
    generalize (Rmult_le_pos _ _ (Rlt_le _ _ HT) (pow2_ge_0 a)). clearbody a. lra. }
  destruct Hsplit as (a & gap & -> & Ha & Hgap). clear H.
  apply Rle_trans with (T * a ^ 2 + (gap - K) ^ 2 / K).
  - apply div_le_iff; [lra|].
    pose proof (div_nonneg _ K (Rmult_le_pos _ _ HT (pow2_ge_0 (a * K - gap + K))) ltac:(lra)) as H.
    apply (Rplus_le_compat_l ((T * a + gap - K) ^ 2)) in H.
    eapply Rle_trans; [|eapply Rle_trans; [exact H|]]; right; field; lra.
  - replace ((gap - K) ^ 2 / K) with (gap ^ 2 / K - 2 * gap + K) by (field; lra).
    enough (gap ^ 2 / K <= D ^ 2 / K) by lra.
    apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat | now apply pow_incr].
Qed.

Lemma residual_le_deviance mean T K :
  0 <= mean -> 0 <= T -> (0 < T -> 0 < mean) -> 0 < K ->
  (mean - T - K) ^ 2 / (T + K) <= 2 * poisson_deviance mean T + lower_deviance mean T ^ 2 / K + K.
Proof.
  intros Hmean HT Hpos HK. pose proof (within_poisson_deviance mean T Hmean HT Hpos) as H.
  pose proof (within_nonneg _ _ _ H). unfold lower_deviance. destruct (Rltb_spec T mean).
  - apply (residual_below_mean _ _ K) in H; lra.
  - apply (residual_above_mean _ _ K) in H; lra.
Qed.

Lemma lower_deviance_below_mixture mean level :
  0 <= mean -> 0 <= level ->
  is_below_mixture mean (fun T => indicator (Rltb level (lower_deviance mean T))) (exp (- level)).
Proof.
  intros Hmean Hlevel. destruct (lower_tilt_exists mean level Hmean Hlevel) as [t Ht].
  exists [(exp (- level), t)].
  split; [intros c [<- | []]; left; apply exp_pos|]. split; [simpl; lra|]. intro k. simpl.
  rewrite <- exp_plus, Rplus_0_r.
  destruct (Rltb_spec level (lower_deviance mean (INR k))) as [H | _]; [|left; apply exp_pos].
  unfold lower_deviance in H. destruct (Rltb_spec (INR k) mean) as [Hbelow | _]; [|lra].
  destruct (not_all_ex_not _ (fun u => log_ratio mean u (INR k) <= level)) as [u Hu%Rnot_le_lt].
  { intros Hwithin%poisson_deviance_le; generalize (pos_INR k); lra. }
  apply exp_ge_1. enough (level < log_ratio mean t (INR k)) by lra. apply (Ht k u); [|easy].
  unfold log_ratio in Hu. pose proof (Rmult_le_compat_l _ _ _ Hmean (exp_ineq1_le u)).
  clear Ht H. nra.
Qed.

Fixpoint sublists {A} (l : list A) (size : nat) : list (list A) :=
  match l, size with
  | _, O => [[]]
  | [], S _ => []
  | x :: rest, S smaller => map (cons x) (sublists rest smaller) ++ sublists rest size
  end.

Lemma length_sublists {A} (l : list A) :
  forall j, INR (length (sublists l j)) = choose (length l) j.
Proof.
  induction l as [|x l IH]; intros [|j]; try easy. cbn [sublists length choose].
  now rewrite app_length, map_length, plus_INR, !IH.
Qed.

Lemma in_sublists {A} (l : list A) :
  NoDup l -> forall j part, In part (sublists l j) -> NoDup part /\ incl part l /\ length part = j.
Proof.
  induction 1 as [|x l Hnew _ IH]; intros [|j] part; simpl;
    try (intros [<- | []]; now repeat constructor); [easy|].
  intros [(rest & <- & (Hunique & Hincl & <-)%IH)%in_map_iff | (? & ? & ?)%IH]%in_app_or;
    auto 6 using NoDup_cons with datatypes.
Qed.

Lemma sublist_exists {A} (event : A -> bool) l :
  forall j, (j <= length (filter event l))%nat ->
  exists part, In part (sublists l j) /\ forallb event part = true.
Proof.
  induction l as [|x l IH]; intros [|j]; try (exists []; simpl; tauto); [easy|]. simpl.
  destruct (event x) eqn:Hx; simpl; intro Hj.
  - destruct (IH j) as (part & Hpart & Hall); [lia|]. exists (x :: part). simpl. rewrite Hx.
    auto using in_map with datatypes.
  - destruct (IH _ Hj) as (part & Hpart & Hall). eauto with datatypes.
Qed.

Lemma choose_ge_1 n : forall j, (j <= n)%nat -> 1 <= choose n j.
Proof.
  induction n as [|n IH]; intros [|j] Hj; simpl; try (lia || lra).
  rewrite <- (seq_length n 0) at 2. rewrite <- length_sublists.
  generalize (IH j ltac:(lia)) (pos_INR (length (sublists (seq 0 n) (S j)))). lra.
Qed.

(* If fewer than j values exceed t_j for each j, then the j-th largest value is at most t_j. *)
Lemma sum_squares_by_rank {A} (f : A -> R) (t : nat -> R) n :
  (forall x, 0 <= f x) ->
  forall l, length l = n ->
  (forall j, In j (seq 1 n) -> count (fun x => Rltb (t j) (f x)) l < INR j) ->
  sum l (fun x => f x ^ 2) <= sum (seq 1 n) (fun j => t j ^ 2).
Proof.
  intro Hf. induction n as [|n IH]; intros l Hlength Hcounts; [destruct l; [now right | easy]|].
  destruct (existsb (fun x => Rleb (f x) (t (S n))) l) eqn:Hsmall.
  - apply existsb_exists in Hsmall as (x & (before & after & ->)%in_split & Hx%Rleb_true).
    assert (Hremove : forall g, sum (before ++ x :: after) g = sum (before ++ after) g + g x).
    { intro. rewrite !sum_app. simpl. ring. }
    rewrite Hremove, seq_S, (sum_app (seq _ _)). apply Rplus_le_compat.
    + apply IH; [rewrite app_length in *; simpl in Hlength; lia|]. intros j Hj%in_seq.
      specialize (Hcounts j ltac:(apply in_seq; lia)). unfold count in *.
      rewrite Hremove in Hcounts.
      generalize (indicator_nonneg (Rltb (t j) (f x))). lra.
    + cbn [sum]. rewrite Rplus_0_r. now apply pow_incr.
  - specialize (Hcounts (S n) ltac:(apply in_seq; lia)). unfold count in Hcounts.
    rewrite (sum_ext _ _ (fun _ => 1)), sum_const, Hlength in Hcounts; [lra|].
    now intros x ->%(existsb_false _ _ Hsmall)%Rleb_false%Rltb_true.
Qed.

Lemma sum_rank_weights n : sum (seq 1 n) (fun j => 1 / (INR j * (INR j + 1))) = 1 - 1 / (INR n + 1).
Proof.
  induction n as [|n IH]; [simpl; lra|]. rewrite seq_S, sum_app, IH. cbn [sum Nat.add].
  rewrite S_INR. field. generalize (pos_INR n). lra.
Qed.

Section Deviance.
  Variables (s N : nat) (p : nat -> R) (L : R).
  Hypotheses (Hp : is_distribution (seq 0 s) p) (HL : 0 < L).
  Notation Pr := (probability (seq 0 s) p N).
  Notation lower sample i := (lower_deviance (INR N * p i) (state_count sample i)).

  Definition exceeds_rank (j : nat) (level : R) sample : bool :=
    Rleb (INR j) (count (fun i => Rltb level (lower sample i)) (seq 0 s)).

  Lemma probability_exceeds_rank j level :
    0 <= level -> Pr (exceeds_rank j level) <= choose s j * exp (- level) ^ j.
  Proof.
    intro Hlevel.
    apply Rle_trans with (Pr (fun sample =>
      existsb (forallb (fun i => Rltb level (lower sample i))) (sublists (seq 0 s) j))).
    { apply probability_le; [easy|]. intros sample _ H%Rleb_true. rewrite count_filter in H.
      now apply existsb_exists, sublist_exists, INR_le. }
    eapply Rle_trans; [apply (union_bound _ _ Hp N _ (fun part sample =>
                                forallb (fun i => Rltb level (lower sample i)) part))|].
    replace (choose s j) with (INR (length (sublists (seq 0 s) j)))
      by now rewrite length_sublists, seq_length.
    apply sum_le_const. intros part (Hunique & Hincl & <-)%in_sublists; [|apply seq_NoDup].
    unfold probability. rewrite (expectation_ext _ _ _ _ _ (fun _ => indicator_forallb _ _)).
    apply (expectation_count_product s N p Hp
             (fun i T => indicator (Rltb level (lower_deviance (INR N * p i) T))));
      auto using indicator_nonneg, Rlt_le, exp_pos.
    intros i Hi. apply lower_deviance_below_mixture; [apply (state_mean_nonneg s)|]; auto.
  Qed.

  Lemma probability_exceeds_some_rank :
    Pr (fun sample => existsb (fun j => exceeds_rank j (rank_deviance s L j) sample) (seq 1 s))
    <= exp (- L).
  Proof.
    eapply Rle_trans; [apply (union_bound _ _ Hp N _ (fun j => exceeds_rank j _))|].
    apply Rle_trans with (sum (seq 1 s) (fun j => 1 / (INR j * (INR j + 1)) * exp (- L))).
    - apply sum_le. intros j Hj%in_seq. assert (Hrank : 1 <= INR j) by now apply (le_INR 1).
      pose proof (choose_ge_1 s j ltac:(lia)) as Hchoose.
      assert (Hweight : 1 <= choose s j * INR j * (INR j + 1)).
      { assert (1 <= choose s j * INR j) by nra. nra. }
      eapply Rle_trans; [apply probability_exceeds_rank|].
      + apply div_nonneg; [generalize (ln_nonneg _ Hweight)|]; lra.
      + rewrite exp_pow. replace (INR j * - _) with (- ln (choose s j * INR j * (INR j + 1)) + - L)
          by (unfold rank_deviance; field; lra).
        rewrite exp_plus, exp_Ropp, exp_ln by lra. right. field. lra.
    - rewrite sum_scale_r, sum_rank_weights.
      assert (0 <= 1 / (INR s + 1)) by (apply div_nonneg; generalize (pos_INR s); lra).
      generalize (exp_pos (- L)). nra.
  Qed.

  Lemma probability_large_divergence :
    (2 <= s)%nat ->
    Pr (fun sample => Rltb (INR s - 1 + sqrt (2 * (INR s - 1) * L) + L)
                        (sample_divergence Nat.eq_dec (seq 0 s) p sample)) <= exp (- L).
  Proof.
    intro Hs. change 1 with (INR 1). rewrite <- minus_INR by lia. set (j := (s - 1)%nat).
    assert (Hj : 1 <= INR j) by (apply (le_INR 1); lia).
    assert (Hratio : 0 <= 2 * L / INR j) by (apply div_nonneg; lra).
    pose proof (sqrt_pos (2 * L / INR j)) as Ha. pose proof (pow2_sqrt _ Hratio) as Hsquare.
    set (a := sqrt (2 * L / INR j)) in *. clearbody a.
    assert (Hlevel : L = INR j * a ^ 2 / 2) by (rewrite Hsquare; field; lra).
    replace (2 * INR j * L) with ((INR j * a) ^ 2) by (rewrite Hlevel; field).
    rewrite sqrt_pow2 by (apply Rmult_le_pos; lra).
    set (ratio := 1 + a + a ^ 2 / 2).
    assert (Hlarge : 1 <= ratio) by (unfold ratio; generalize (pow2_ge_0 a); lra).
    assert (Hinverse : 0 < / ratio <= 1).
    { split; [apply Rinv_0_lt_compat | rewrite <- Rinv_1; apply Rinv_le_contravar]; lra. }
    eapply Rle_trans.
    { apply (markov_inequality _ _ Hp N
               (fun sample => exp ((1 - / ratio) * sample_divergence Nat.eq_dec (seq 0 s) p sample))
               (exp (INR j * a + L))); auto using Rlt_le, exp_pos.
      intros sample _ H%Rltb_true. apply exp_monotone.
      eapply Rle_trans; [|apply Rmult_le_compat_l; [lra | left; exact H]].
      right. rewrite Hlevel. unfold ratio in *. field. lra. }
    apply div_le_iff; [apply exp_pos|].
    eapply Rle_trans; [apply multinomial_moment; [apply seq_NoDup | easy | lra]|].
    rewrite seq_length, <- exp_plus. fold j. replace (1 - (1 - / ratio)) with (/ ratio) by ring.
    replace (- L + _) with (INR j * a) by ring.
    unfold Rdiv. rewrite pow_inv, Rinv_inv, Rmult_1_l, <- exp_pow.
    apply pow_incr. split; [lra | now apply exp_ge_quadratic].
  Qed.

  Lemma sum_poisson_deviance sample :
    is_sample (seq 0 s) N sample ->
    sum (seq 0 s) (fun i => poisson_deviance (INR N * p i) (state_count sample i)) =
    sample_divergence Nat.eq_dec (seq 0 s) p sample.
  Proof.
    intros [Hlength Hincl]. unfold poisson_deviance. rewrite sum_plus, sum_minus, sum_scale.
    replace (sum _ (state_count sample)) with (INR N)
      by (rewrite <- Hlength; symmetry; now apply sum_state_counts).
    rewrite (proj2 Hp). ring_simplify. apply sum_ext. intros i _. rewrite Hlength.
    replace (INR (count_occ _ _ _)) with (state_count sample i); [easy|].
    unfold state_count. rewrite count_filter. f_equal. clear.
    induction sample as [|x rest IH]; simpl; [easy|].
    destruct (Nat.eqb_spec x i), Nat.eq_dec; simpl; congruence.
  Qed.

  Lemma residual_sum_le_deviance K x sample :
    0 < INR N -> 0 < K -> is_possible_sample (seq 0 s) p N sample ->
    sample_divergence Nat.eq_dec (seq 0 s) p sample <= x ->
    existsb (fun j => exceeds_rank j (rank_deviance s L j) sample) (seq 1 s) = false ->
    residual_sum s N p K sample <=
    2 * x + sum (seq 1 s) (fun j => rank_deviance s L j ^ 2) / K + INR s * K.
  Proof.
    intros HN HK Hsample Hdivergence Hranks. eapply Rle_trans.
    - apply sum_le. intros i Hi.
      apply residual_le_deviance; [now apply (state_mean_nonneg s) | apply count_nonneg | | easy].
      unfold state_count. rewrite count_filter.
      destruct (filter _ sample) as [|y rest] eqn:Hfilter; [simpl; lra|]. intros _.
      assert (Hy : In y (y :: rest)) by now left. rewrite <- Hfilter in Hy.
      apply filter_In in Hy as [Hy <-%Nat.eqb_eq]. now apply Rmult_lt_0_compat, Hsample.
    - rewrite !sum_plus, sum_scale, sum_div, sum_const, seq_length, sum_poisson_deviance
        by now apply (possible_is_sample _ p).
      apply Rplus_le_compat_r, Rplus_le_compat; [lra|].
      apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat|].
      apply (sum_squares_by_rank (fun i => lower sample i)); [|apply seq_length|].
      + intro. apply lower_deviance_nonneg, count_nonneg.
      + intros j Hj. apply Rleb_false, (existsb_false _ _ Hranks j Hj).
  Qed.
End Deviance.

Lemma add_k_deviance_limit_nonneg s N K delta :
  1 <= INR s -> 0 < K -> 0 < delta <= 1 -> 0 <= add_k_deviance_limit s N K delta.
Proof.
  intros Hs HK Hdelta. assert (HsK : 0 <= INR s * K) by (apply Rmult_le_pos; lra).
  apply div_nonneg; [apply Rmult_le_pos | apply pos_INR].
  - generalize (div_nonneg _ _ HsK (pos_INR N)). lra.
  - generalize (ln_ratio_pos 2 delta) (sqrt_pos (2 * (INR s - 1) * ln (2 / delta)))
      (div_nonneg _ K (sum_squares_nonneg (seq 1 s) (rank_deviance s (ln (2 / delta))))).
    lra.
Qed.

Theorem add_k_deviance_bound_general factor : 1 <= factor -> add_k_deviance_bound_statement factor.
Proof.
  intros Hfactor s N p delta K Hp Hs HN%le_INR Hdelta HK.
  pose proof (le_INR _ _ Hs) as Hs_real. simpl in HN, Hs_real.
  pose proof (add_k_deviance_limit_nonneg s N K delta Hs_real HK Hdelta) as Hlimit.
  apply (success_monotone _ _ _ _ (add_k_deviance_limit s N K delta)); [easy | nra|].
  apply success_of_failure; [easy|]. destruct (Nat.eq_dec s 1) as [-> | Hne].
  { rewrite probability_zero; [lra|]. intros sample [_ Hsample]. apply Rltb_false.
    now rewrite chi2_single_state by auto using add_k_is_distribution. }
  pose proof (ln_ratio_pos 2 delta ltac:(lra)) as HL.
  apply Rle_trans with (exp (- ln (2 / delta)) + exp (- ln (2 / delta))).
  2: { generalize (exp_opp_le_ratio _ delta 2 ltac:(lra) ltac:(lra) (Rle_refl _)). lra. }
  eapply Rle_trans; [|apply Rplus_le_compat;
    [apply (probability_large_divergence s N p _ Hp HL); lia
    | apply (probability_exceeds_some_rank s N p _ Hp HL)]].
  eapply Rle_trans; [|now apply probability_or].
  apply expectation_le_possible; [apply Hp|]. intros sample Hsample. apply indicator_le.
  intros Hlarge%Rltb_true. apply not_false_is_true.
  intros [Hdivergence%Rltb_false Hranks]%orb_false_iff. apply (Rlt_not_le _ _ Hlarge).
  apply add_k_error_le; try (easy || lra); [now apply (possible_is_sample _ p)|].
  apply residual_sum_le_deviance; (easy || lra).
Qed.

Theorem add_k_deviance_bound_holds : add_k_deviance_bound_statement add_k_deviance_bound_factor.
Proof. apply add_k_deviance_bound_general. autounfold with constants. lra. Qed.
