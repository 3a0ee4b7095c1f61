(** Proofs of the inequalities between distances. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Divergences.
From BnDegree.Statements Require Import Distances.

Lemma hellinger_split_general factor : 1 / 2 <= factor -> hellinger_split_statement factor.
Proof.
  intros Hfactor A cells p q Hp Hq. split; [now apply hellinger_squared_le_total_variation|].
  pose proof (total_variation_le_mass cells p q Hp Hq).
  pose proof (sum_nonneg cells p Hp). pose proof (sum_nonneg cells q Hq). nra.
Qed.

Theorem hellinger_split_holds : hellinger_split_statement hellinger_split_factor.
Proof. apply hellinger_split_general. autounfold with constants. lra. Qed.

Lemma total_variation_le_restricted {A} (space : list A) p q subset :
  is_distribution space p -> is_distribution space q ->
  total_variation space p q <=
  2 * total_variation (filter subset space) p q + (1 - mass space p subset).
Proof.
  intros [Hp Hp1] [Hq Hq1]. unfold total_variation, mass. rewrite sum_filter.
  assert (Hsum :
    sum space (fun x => Rabs (p x - q x) + 2 * (indicator (subset x) * p x)) <=
    sum space (fun x => 2 * (indicator (subset x) * Rabs (p x - q x)) + (p x + q x))).
  { apply sum_le. intros x Hx. specialize (Hp x Hx). specialize (Hq x Hx).
    destruct (subset x); simpl; split_Rabs; lra. }
  rewrite !sum_plus, !sum_scale in Hsum. lra.
Qed.

Lemma section_5_1_general factor : factor <= 9 / 2 -> section_5_1_statement factor.
Proof.
  intros Hfactor A space p q subset epsilon Hp Hq Hfar Hmass.
  pose proof (total_variation_le_restricted space p q subset Hp Hq).
  pose proof (mass_le_1 space p Hp subset). nra.
Qed.

Theorem section_5_1_holds : section_5_1_statement section_5_1_factor.
Proof. apply section_5_1_general. autounfold with constants. lra. Qed.

Lemma hellinger_to_tv_general two : 2 <= two -> hellinger_to_tv_statement two.
Proof.
  intros Htwo A space p q h Hp Hq Hh.
  pose proof (total_variation_le_hellinger space p q Hp Hq) as Htv.
  assert (Hnonneg : 0 <= hellinger space p q) by apply sqrt_pos.
  assert (Hsquares : hellinger_squared space p q <= h ^ 2 <= 1)
    by (rewrite <- hellinger_pow2; clear Htv; nra).
  apply le_of_square_le; [apply Rmult_le_pos; [lra|apply sqrt_pos]|].
  rewrite Rpow_mult_distr, pow2_sqrt by lra. pose proof (pow2_ge_0 h).
  revert Htv Hsquares H. generalize (h ^ 2) (total_variation space p q ^ 2). intros. nra.
Qed.

Theorem hellinger_to_tv_holds : hellinger_to_tv_statement hellinger_to_tv_two.
Proof. apply hellinger_to_tv_general. autounfold with constants. lra. Qed.

Example section_5_1_instance :
  exists (p q : bool -> R) (subset : bool -> bool) (epsilon : R),
    0 < epsilon /\ is_distribution [true; false] p /\ is_distribution [true; false] q /\
    10 * epsilon <= total_variation [true; false] p q /\
    1 - epsilon <= mass [true; false] p subset.
Proof.
  exists indicator, (fun b => indicator (negb b)), (fun b => b), (1 / 10).
  unfold total_variation, mass.
  repeat split; auto using indicator_nonneg; simpl; try split_Rabs; lra.
Qed.

Example hellinger_to_tv_instance :
  exists (p q : bool -> R) (h : R),
    is_distribution [true; false] p /\ is_distribution [true; false] q /\
    hellinger [true; false] p q <= h <= 1.
Proof.
  exists indicator, (fun b => indicator (negb b)), 1.
  repeat split; auto using indicator_nonneg; try (simpl; lra).
  apply sqrt_le_of_le_square; [lra|]. unfold hellinger_squared. simpl. rewrite sqrt_0, sqrt_1. lra.
Qed.
