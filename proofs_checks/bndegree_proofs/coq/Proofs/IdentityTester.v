(* The identity tester at the library's constants, in both distances. *)
From BnDegree.Statements Require Import Testers.
From BnDegree.Proofs Require Import IdentitySoundness IdentityCompleteness LibraryTester.
From BnDegree.Proofs Require Import LibraryPlan.
From BnDegree Require Import Constants.

Theorem identity_tester_holds : identity_tester_statement library_constants.
Proof.
  intros A eq_dec space p q epsilon m Hunique Hp Hq Hepsilon Hm. cbv zeta.
  pose proof (cell_count_ge_1 space p Hp) as HD. pose proof (pow_lt _ 2 Hepsilon) as He.
  apply div_le_iff in Hm; [|easy]. destruct (one_graph_size _ _ HD Hm) as (L & Hsize & Herror).
  pose proof (library_tester_valid _ _ _ _ He Hsize) as Hvalid. split.
  - intro Hfar.
    apply (hellinger_tester_soundness _ _
      (plan_identity _ _ m) _ _ cell_constant_at_zero cell_constant_slope);
      try easy; try (unfold_constants; lra).
    + now apply (library_false_acceptance _ L).
    + rewrite <- hellinger_pow2. apply pow_incr. lra.
  - intros Hmass Hchi2.
    apply (hellinger_tester_completeness eq_dec space (plan_identity _ _ m) p q
      (fun x => Rltb 0 (q x)) (chi2_factor * mass_factor)) with (o := 4 * mass_factor); try easy.
    + intros x _. apply Rltb_true.
    + intros x Hx Hnonpositive%Rltb_false. pose proof (proj1 Hq x Hx). lra.
    + now apply (library_false_rejection _ L).
Qed.

Theorem tv_tester_holds : tv_tester_statement library_constants.
Proof.
  split.
  - intros A eq_dec space p q support epsilon m e Hunique Htwo%le_INR Hp Hq Hpositive Hepsilon Hm.
    cbv zeta. change (INR 2) with 2 in Htwo. pose proof (cell_count_ge_1 space p Hp) as HD.
    assert (He : 0 < e) by now apply (tester_accuracy_range TotalVariation).
    apply div_le_iff in Hm; [|easy]. destruct (one_graph_size _ _ HD Hm) as (L & Hsize & Herror).
    pose proof (library_tester_valid _ _ _ _ He Hsize) as Hvalid. split.
    + apply (tv_tester_soundness _ _
        (plan_identity _ _ m) _ _ cell_constant_at_zero cell_constant_slope);
        try easy; try (unfold_constants; lra).
      * now apply (library_false_acceptance _ L).
      * now apply (library_low_outside_count _ _ _ _ Hepsilon Hsize).
    + intros Hmass Hchi2. eapply Rle_trans.
      2: apply (tv_tester_completeness eq_dec space _ p q support _ Hunique Hp Hvalid Hpositive
           Hchi2 _ _ _ _ Hmass (library_tv_false_rejection _ _ _ _ HD Hsize)
           (library_high_outside_count _ _ _ _ Htwo Hepsilon Hsize)).
      unfold_projections. lra.
  - intros arities graph s W epsilon Hgraph Htwo Hepsilon. now apply library_graph_tester.
Qed.
