(* Chernoff bounds on the number of draws that satisfy an event, in Bernstein's form. *)
From Coquelicot Require Import Hierarchy Derive AutoDerive.
From BnDegree.Library Require Export Elementary Sampling.

(* This is t·ln t − t + 1 ≥ 3(t − 1)²/(2(t + 2)), divided by t. *)
Lemma ln_bernstein_bound t : 0 < t -> (t - 1 + 3 * (t - 1) ^ 2 / (2 * (t + 2))) / t <= ln t.
Proof.
  intro Ht.
  set (gap t := ln t - (t - 1 + 3 * (t - 1) ^ 2 / (2 * (t + 2))) / t).
  set (slope t := (t - 1) * ((t - 1) / (t * (t + 2))) ^ 2).
  assert (Hslope : forall x, 0 < x -> derivable_pt_lim gap x (slope x)).
  { intros x Hx. apply is_derive_Reals. unfold gap, slope.
    auto_derive; [repeat split; lra | field; lra]. }
  assert (Hone : gap 1 = 0) by (unfold gap; rewrite ln_1; field).
  enough (0 <= gap t) by (unfold gap in *; lra).
  destruct (Rtotal_order t 1) as [Hlt | [-> | Hgt]]; [| lra |].
  - destruct (MVT_cor2 gap slope t 1 Hlt) as (x & Heq & Hx); [intros; apply Hslope; lra|].
    assert (Hsign : slope x <= 0).
    { unfold slope. generalize (pow2_ge_0 ((x - 1) / (x * (x + 2)))). clear - Hx. nra. }
    clearbody gap slope. nra.
  - destruct (MVT_cor2 gap slope 1 t Hgt) as (x & Heq & Hx); [intros; apply Hslope; lra|].
    assert (Hsign : 0 <= slope x) by (apply Rmult_le_pos; [lra | apply pow2_ge_0]).
    clearbody gap slope. nra.
Qed.

(* The exponent of Bernstein's bound on reaching [level] from [mean]. *)
Definition bernstein_rate (mean level : R) : R := 3 * (level - mean) ^ 2 / (2 * (level + 2 * mean)).

Lemma bernstein_tilt mean level :
  0 <= mean -> 0 <= level ->
  exists t, (mean <= level -> 0 <= t) /\ (level <= mean -> t <= 0) /\
    mean * (exp t - 1) - t * level <= - bernstein_rate mean level.
Proof.
  unfold bernstein_rate. intros [Hmean | <-] [Hlevel | <-].
  - assert (Hratio : 0 < level / mean) by now apply Rdiv_lt_0_compat.
    exists (ln (level / mean)). rewrite exp_ln by easy. split; [|split].
    + intros [H | ->]; [|unfold Rdiv; rewrite Rinv_r, ln_1; lra].
      unfold Rdiv. rewrite ln_mult, ln_Rinv by auto using Rinv_0_lt_compat.
      generalize (ln_increasing _ _ Hmean H). lra.
    + intros [H | ->]; [|unfold Rdiv; rewrite Rinv_r, ln_1; lra].
      unfold Rdiv. rewrite ln_mult, ln_Rinv by auto using Rinv_0_lt_compat.
      generalize (ln_increasing _ _ Hlevel H). lra.
    + pose proof (Rmult_le_compat_r level _ _ (Rlt_le _ _ Hlevel) (ln_bernstein_bound _ Hratio))
        as H.
      eapply Rle_trans; [apply Rplus_le_compat_l, Ropp_le_contravar, H | right; field; lra].
  - exists (- ln 4). rewrite exp_Ropp, exp_ln by lra. split; [lra | split].
    + generalize (ln_increasing 1 4). rewrite ln_1. lra.
    + right. field. lra.
  - exists (3 / 2). repeat split; try lra. right. field. lra.
  - exists 0. unfold Rdiv. repeat split; lra.
Qed.

Section Chernoff.
  Context {A : Type} (space : list A) (p : A -> R).
  Hypothesis Hp : is_distribution space p.
  Notation Pr := (probability space p).

  (* Markov's inequality for the exponential of a sum of independent terms. *)
  Lemma chernoff_sum m (term : A -> R) level tail :
    (forall s, is_sample space m s -> tail s = true -> level <= sum s term) ->
    Pr m tail <= exp (INR m * (sum space (fun x => p x * exp (term x)) - 1) - level).
  Proof.
    intro Htail. set (moment := sum space _).
    assert (Hmoment : 0 <= moment).
    { apply sum_nonneg. intros. apply Rmult_le_pos; [now apply Hp | left; apply exp_pos]. }
    eapply Rle_trans.
    { apply (markov_inequality _ _ Hp m (fun s => exp (sum s term)) (exp level));
        auto using exp_pos, Rlt_le, exp_monotone. }
    rewrite (expectation_ext _ _ _ _ _ (fun s => exp_sum s term)), expectation_product.
    fold moment. unfold Rminus at 1. rewrite exp_plus, exp_Ropp.
    apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat, exp_pos|].
    clear Htail. induction m as [|m IH]; [simpl; rewrite Rmult_0_l, exp_0; lra|].
    rewrite S_INR, Rmult_plus_distr_r, exp_plus, Rmult_1_l, (Rmult_comm (exp _)). simpl.
    apply Rmult_le_compat; auto using pow_le. generalize (exp_ineq1_le (moment - 1)). lra.
  Qed.

  (* The draws that satisfy [event] have the tilt t, and the others the tilt u. *)
  Lemma chernoff_two_tilts event m t u level tail :
    (forall s, is_sample space m s -> tail s = true ->
       (t - u) * level <= (t - u) * count event s) ->
    Pr m tail <=
    exp (INR m * mass space p event * (exp t - 1) - t * level
         + (INR m * (1 - mass space p event) * (exp u - 1) - u * (INR m - level))).
  Proof.
    intro Htail. eapply Rle_trans.
    - apply (chernoff_sum m (fun x => (t - u) * indicator (event x) + u)
               ((t - u) * level + INR m * u)).
      intros s Hs H%Htail; [|easy]. rewrite sum_plus, sum_scale, sum_const, (proj1 Hs).
      unfold count in H. lra.
    - rewrite (sum_ext _ _ (fun x => indicator (event x) * p x * (exp t - exp u) + p x * exp u)).
      + rewrite sum_plus, !sum_scale_r, (proj2 Hp). right. f_equal. unfold mass. ring.
      + intros x _. destruct (event x); simpl.
        * replace ((t - u) * 1 + u) with t by ring. ring.
        * replace ((t - u) * 0 + u) with u by ring. ring.
  Qed.

  Lemma chernoff_tilt event m t level tail :
    (forall s, is_sample space m s -> tail s = true -> t * level <= t * count event s) ->
    Pr m tail <= exp (INR m * mass space p event * (exp t - 1) - t * level).
  Proof.
    intro Htail. eapply Rle_trans.
    - apply (chernoff_two_tilts event m t 0 level). now rewrite Rminus_0_r.
    - rewrite exp_0. right. f_equal. ring.
  Qed.

  (* [mean] is any upper bound on the expected count. *)
  Theorem chernoff_upper event m mean level tail :
    INR m * mass space p event <= mean <= level ->
    (forall s, is_sample space m s -> tail s = true -> level <= count event s) ->
    Pr m tail <= exp (- bernstein_rate mean level).
  Proof.
    intros Hmean Htail.
    pose proof (Rmult_le_pos _ _ (pos_INR m) (mass_nonneg _ _ Hp event)).
    destruct (bernstein_tilt mean level) as (t & Ht & _ & Hrate); try lra.
    specialize (Ht (proj2 Hmean)).
    eapply Rle_trans; [apply (chernoff_tilt event m t level) | apply exp_monotone].
    - auto using Rmult_le_compat_l.
    - generalize (exp_ineq1_le t). nra.
  Qed.

  (* [mean] is any lower bound on the expected count. *)
  Theorem chernoff_lower event m mean level tail :
    0 <= level <= mean -> mean <= INR m * mass space p event ->
    (forall s, is_sample space m s -> tail s = true -> count event s <= level) ->
    Pr m tail <= exp (- bernstein_rate mean level).
  Proof.
    intros Hlevel Hmean Htail.
    destruct (bernstein_tilt mean level) as (t & _ & Ht & Hrate); try lra.
    specialize (Ht (proj2 Hlevel)).
    eapply Rle_trans; [apply (chernoff_tilt event m t level) | apply exp_monotone].
    - auto using Rmult_le_compat_neg_l.
    - generalize (exp_monotone _ _ Ht). rewrite exp_0. nra.
  Qed.

  Corollary chernoff_double event m mean tail :
    0 < mean -> INR m * mass space p event <= mean ->
    (forall s, is_sample space m s -> tail s = true -> 2 * mean <= count event s) ->
    Pr m tail <= exp (- (mean / 3)).
  Proof.
    intros Hsign Hmean Htail.
    eapply Rle_trans; [apply (chernoff_upper event m mean (2 * mean)); auto; lra|].
    apply exp_monotone.
    replace (bernstein_rate _ _) with (3 / 8 * mean) by (unfold bernstein_rate; field; lra). lra.
  Qed.

  Corollary chernoff_half event m mean tail :
    0 < mean -> mean <= INR m * mass space p event ->
    (forall s, is_sample space m s -> tail s = true -> count event s <= mean / 2) ->
    Pr m tail <= exp (- (mean / 8)).
  Proof.
    intros Hsign Hmean Htail.
    eapply Rle_trans; [apply (chernoff_lower event m mean (mean / 2)); auto; lra|].
    apply exp_monotone.
    replace (bernstein_rate _ _) with (3 / 20 * mean) by (unfold bernstein_rate; field; lra). lra.
  Qed.

  (* The upper tail with the binomial variance: both the event and its complement contribute. *)
  Theorem chernoff_binomial event m level :
    let mean := INR m * mass space p event in
    mean <= level <= INR m ->
    Pr m (fun s => Rleb level (count event s)) <=
    exp (- (bernstein_rate mean level + bernstein_rate (INR m - mean) (INR m - level))).
  Proof.
    intros mean Hlevel.
    pose proof (Rmult_le_pos _ _ (pos_INR m) (mass_nonneg _ _ Hp event)) as Hmean.
    fold mean in Hmean.
    destruct (bernstein_tilt mean level) as (t & Ht & _ & Hfirst); try lra.
    destruct (bernstein_tilt (INR m - mean) (INR m - level)) as (u & _ & Hu & Hsecond); try lra.
    eapply Rle_trans; [apply (chernoff_two_tilts event m t u level) | apply exp_monotone].
    - intros s _ H%Rleb_true. apply Rmult_le_compat_l; lra.
    - unfold mean in *. lra.
  Qed.

  (* A set of counts is no more likely than the upper tail from its minimum. *)
  Lemma probability_count_set event m (is_member : R -> bool) bound :
    0 <= bound ->
    (forall level, level <= INR m -> is_member level = true ->
       Pr m (fun s => Rleb level (count event s)) <= bound) ->
    Pr m (fun s => is_member (count event s)) <= bound.
  Proof.
    intros Hbound Htails.
    assert (Hminimum : forall k, (forall j, (j < k)%nat -> is_member (INR j) = false) \/
      exists i, (i < k)%nat /\ is_member (INR i) = true /\
        forall j, (j < i)%nat -> is_member (INR j) = false).
    { induction k as [|k [Hnone | (i & Hi & Hrest)]]; [left; lia | | right; exists i; auto].
      destruct (is_member (INR k)) eqn:Hk; [right; exists k; auto | left].
      intros j Hj. destruct (Nat.eq_dec j k) as [-> | Hne]; [easy | apply Hnone; lia]. }
    destruct (Hminimum (S m)) as [Hnone | (i & Hi & Hmember & Hbelow)].
    - rewrite probability_zero; [easy|]. intros s [<- _].
      generalize (count_le_length event s). rewrite count_filter. intros H%INR_le.
      apply Hnone. lia.
    - eapply Rle_trans; [|apply (Htails (INR i)); [apply le_INR; lia | easy]].
      apply probability_le; [easy|]. intros s _. rewrite count_filter, Rleb_true. intro H.
      apply le_INR, Nat.nlt_ge. intros Hlt%Hbelow. congruence.
  Qed.
End Chernoff.
