(* The mean and the variance of the collision statistic. *)
From BnDegree.Library Require Import Sampling Elementary Grouping Coarsening.
From BnDegree.Model Require Import Collisions.
From BnDegree.Statements Require Import Collisions.

Lemma pair_count_nonneg k : 0 <= INR k * (INR k - 1).
Proof. destruct k; [simpl; lra|]. rewrite S_INR. pose proof (pos_INR k). nra. Qed.

Lemma pair_count_positive k : (2 <= k)%nat -> 0 < INR k * (INR k - 1).
Proof. intros H%le_INR. simpl in H. nra. Qed.

Lemma collision_weight_nonneg {A} eq_dec (s : list A) x : 0 <= collision_weight eq_dec s x.
Proof. apply div_nonneg; apply pair_count_nonneg. Qed.

Lemma expectation_first_draw {A} (space : list A) p m f :
  expectation space p (S m) f =
  expectation space p m (fun s => sum space (fun x => p x * f (x :: s))).
Proof. rewrite expectation_sum. apply sum_ext. intros. now rewrite expectation_scale. Qed.

Section Positive.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}) (space : list A) (p : A -> R).
  Hypotheses (Hspace : NoDup space) (Hp : is_distribution space p).
  Hypothesis Hpositive : forall x, In x space -> 0 < p x.
  Notation N s x := (INR (count_occ eq_dec s x)).

  (* m(m − 1)(U − 1), which is a martingale in the number of rows. *)
  Let centered s :=
    sum space (fun x => N s x * (N s x - 1) / p x) - INR (length s) * (INR (length s) - 1).

  Lemma centered_cons x s :
    In x space -> centered (x :: s) = centered s + 2 * (N s x / p x - INR (length s)).
  Proof.
    intro Hx. unfold centered. cbn [length]. rewrite S_INR.
    rewrite (sum_ext _ _ (fun y =>
      N s y * (N s y - 1) / p y + indicator (equals eq_dec x y) * (2 * (N s y / p y)))).
    - rewrite sum_plus, (sum_select space (equals eq_dec x) (fun y => 2 * (N s y / p y)) x); auto.
      + ring.
      + intros. now rewrite equals_true.
    - intros y _. unfold equals, Rdiv. cbn [count_occ].
      destruct (eq_dec x y); rewrite ?S_INR; simpl; ring.
  Qed.

  Lemma centered_mean m : expectation space p m centered = 0.
  Proof.
    induction m as [|m IH]; [unfold centered; simpl; rewrite sum_zero; intros; lra|].
    rewrite expectation_first_draw, <- IH. apply expectation_ext_in. intros s [_ Hs].
    rewrite (sum_ext _ _ (fun x => p x * (centered s - 2 * INR (length s)) + 2 * N s x)).
    - rewrite sum_plus, sum_scale_r, sum_scale, sum_count_occ, (proj2 Hp) by easy. ring.
    - intros x Hx. rewrite centered_cons by easy. field. now apply Rgt_not_eq, Hpositive.
  Qed.

  Lemma centered_square_step m s :
    is_sample space m s ->
    sum space (fun x => p x * centered (x :: s) ^ 2) =
    centered s ^ 2 + 4 * (centered s + sum s (fun x => / p x) - INR m).
  Proof.
    intros [Hlength Hs]. pose (shifted := centered s - 2 * INR m).
    rewrite (sum_ext _ _ (fun x =>
      p x * shifted ^ 2 + 4 * shifted * N s x + 4 * (N s x * (N s x - 1) / p x + N s x * / p x))).
    - rewrite !sum_plus, (sum_scale_r _ (shifted ^ 2)), !sum_scale, sum_plus, sum_count_occ by easy.
      rewrite (sum_by_count eq_dec space s), (proj2 Hp) by easy.
      unfold shifted, centered. rewrite Hlength. ring.
    - intros x Hx. rewrite centered_cons, Hlength by easy. unfold shifted. field.
      now apply Rgt_not_eq, Hpositive.
  Qed.

  Lemma centered_variance m :
    expectation space p m (fun s => centered s ^ 2) =
    2 * (INR (length space) - 1) * (INR m * (INR m - 1)).
  Proof.
    induction m as [|m IH]; [unfold centered; simpl; rewrite sum_zero; intros; lra|].
    rewrite expectation_first_draw, (expectation_ext_in _ _ _ _ _ (centered_square_step m)).
    rewrite expectation_plus, expectation_scale, expectation_minus, expectation_plus.
    rewrite IH, centered_mean, expectation_sample_sum, expectation_const by easy.
    rewrite (sum_ext _ _ (fun _ => 1)), sum_const, S_INR; [ring|].
    intros x Hx%Hpositive. field. lra.
  Qed.

  Lemma positive_collision_moments m :
    (2 <= m)%nat ->
    expectation space p m (collision_statistic eq_dec space p) = 1 /\
    expectation space p m (fun s => (collision_statistic eq_dec space p s - 1) ^ 2) =
    2 * (INR (length space) - 1) / (INR m * (INR m - 1)).
  Proof.
    intros Hm%pair_count_positive. set (pairs := INR m * (INR m - 1)) in *.
    assert (Hstatistic : forall s, is_sample space m s ->
                         collision_statistic eq_dec space p s = centered s * / pairs + 1).
    { intros s [Hlength _]. unfold collision_statistic, collision_weight, centered.
      rewrite Hlength. fold pairs.
      rewrite (sum_ext _ _ (fun x => N s x * (N s x - 1) / p x * / pairs))
        by (intros; unfold Rdiv; ring).
      rewrite sum_scale_r. field. lra. }
    split.
    - rewrite (expectation_ext_in _ _ _ _ _ Hstatistic), expectation_plus, expectation_scale_r.
      rewrite centered_mean, expectation_const by easy. ring.
    - rewrite (expectation_ext_in _ _ _ _ (fun s => centered s ^ 2 * / pairs ^ 2))
        by (intros s ->%Hstatistic; field; lra).
      rewrite expectation_scale_r, centered_variance. fold pairs. field. lra.
  Qed.
End Positive.

Section Coarse.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}).
  Variables (space inside : list A) (p : A -> R).
  Hypotheses (Hspace : NoDup space) (Hp : is_distribution space p).
  Hypotheses (Hinside : NoDup inside) (Hincl : incl inside space).

  Let coarse := coarse_distribution eq_dec inside space p.
  Let support := filter (fun y => Rltb 0 (coarse y)) (coarse_outcomes inside).

  Lemma sum_coarse_support g :
    sum support (fun y => coarse y * g y) =
    coarse None * g None + sum inside (fun x => p x * g (Some x)).
  Proof.
    unfold support. rewrite sum_filter, (sum_ext _ _ (fun y => coarse y * g y)).
    - cbn [coarse_outcomes sum]. now rewrite sum_map.
    - intros y Hy. destruct (Rltb_spec 0 (coarse y)); [simpl; ring|].
      replace (coarse y) with 0; [ring|]. apply Rle_antisym; [|easy].
      now apply coarse_is_distribution.
  Qed.

  Lemma coarse_pushforward g :
    sum space (fun x => p x * g (coarsen eq_dec inside x)) = sum support (fun y => coarse y * g y).
  Proof. now rewrite sum_coarse_support, sum_coarsen. Qed.

  Lemma coarse_collision_moments m :
    (2 <= m)%nat ->
    exists upper,
      (forall s, collision_statistic eq_dec inside p s <= upper s) /\
      expectation space p m upper = 1 /\
      expectation space p m (fun s => (upper s - 1) ^ 2) <= collision_variance (length inside) m.
  Proof.
    intro Hm. pose (statistic := collision_statistic (option_dec eq_dec) support coarse).
    assert (Hpositive : forall y, In y support -> 0 < coarse y)
      by now intros y [_ Hy%Rltb_true]%filter_In.
    destruct (positive_collision_moments (option_dec eq_dec) support coarse) with (m := m)
      as [Hmean Hvariance]; auto.
    { now apply NoDup_filter, NoDup_coarse_outcomes. }
    { split; [auto with real|]. generalize (coarse_pushforward (fun _ => 1)).
      rewrite !sum_scale_r, (proj2 Hp). lra. }
    exists (fun s => statistic (map (coarsen eq_dec inside) s)). repeat split.
    - intro s. unfold statistic, collision_statistic, support.
      rewrite sum_filter. cbn [coarse_outcomes sum]. rewrite sum_map, <- Rplus_0_l at 1.
      apply Rplus_le_compat.
      + apply Rmult_le_pos; [apply indicator_nonneg|].
        apply div_nonneg; [apply collision_weight_nonneg | now apply mass_nonneg].
      + apply sum_le. intros x Hx. unfold collision_weight.
        rewrite count_occ_coarsen, map_length by easy. cbn [coarse coarse_distribution].
        destruct (Rltb_spec 0 (p x)); simpl; [lra|]. pose proof (proj1 Hp x (Hincl x Hx)).
        replace (p x) with 0 by lra. unfold Rdiv. rewrite Rinv_0. lra.
    - now rewrite (expectation_map _ _ _ _ _ coarse_pushforward).
    - rewrite (expectation_map _ _ _ _ _ coarse_pushforward m (fun s => (statistic s - 1) ^ 2)).
      unfold statistic. rewrite Hvariance.
      apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat, pair_count_positive|].
      pose proof (count_le_length (fun y => Rltb 0 (coarse y)) (coarse_outcomes inside)) as Hlength.
      rewrite count_filter in Hlength. fold support in Hlength.
      cbn [coarse_outcomes length] in Hlength. rewrite map_length, S_INR in Hlength. lra.
  Qed.
End Coarse.

Lemma collision_moments_general two : two = 2 -> collision_moments_statement two.
Proof.
  intros -> A eq_dec space p m Hspace Hp Hm. split; intros.
  - now apply positive_collision_moments.
  - now apply coarse_collision_moments.
Qed.
