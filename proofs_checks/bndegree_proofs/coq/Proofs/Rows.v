(* The claims of section 4.4. *)
From BnDegree Require Import Constants.
From BnDegree.Proofs Require Import LearnerEvents TwoBits.
From BnDegree.Statements Require Export Rows.

Theorem support_sets_holds : support_sets_statement support_sets_factor.
Proof.
  intros arities graph p tau v earlier Hsegment support y. unfold support, partial_support.
  replace (support_sets_factor * tau) with tau by (autounfold with constants; lra).
  rewrite filter_In. cbn [assignments]. rewrite in_flat_map. split.
  - intros [(x & Hx & (b & <- & Hb)%in_map_iff) Hkept].
    rewrite (in_support_update arities) in Hkept by easy.
    apply andb_prop in Hkept as [Hearlier Hentry%Rleb_true]. exists x, b. now rewrite filter_In.
  - intros (x & b & -> & [Hx Hearlier]%filter_In & Hb & Hentry). split; [eauto using in_map|].
    rewrite (in_support_update arities), Hearlier by easy. now apply Rleb_true.
Qed.

(* No arc, X_0 is always 0 and X_1 is fair: the cell (1, 0) is not in S, though P(X_1 = 0) ≥ τ. *)
Theorem support_sets_printed_is_false : ~ support_sets_printed_statement.
Proof.
  intro H. assert (Horder : is_topological_order 2 [[]; []] [1; 0]%nat) by now apply two_bits_order.
  destruct (H two_bits [[]; []] (arc_cpts 0 (1 / 2) (1 / 2)) (1 / 32) 1%nat [0%nat] [] 0%nat)
    as [Hall _];
    [split; eauto | apply arc_cpts_are_cpts; lra | lra | now exists [] | now left | now left|].
  specialize (Hall ltac:(now evaluate_reals) [1; 0]%nat ltac:(cbn; auto) eq_refl).
  revert Hall. now evaluate_reals.
Qed.

Theorem parent_mass_general factor : factor <= 1 -> parent_mass_statement factor.
Proof.
  intros Hfactor arities graph p tau v a Hp Htau (b & _ & H%Rleb_true)%existsb_exists.
  generalize (family_mass_le_parent_mass _ graph _ v a b Hp). nra.
Qed.

Theorem parent_mass_holds : parent_mass_statement parent_mass_factor.
Proof. apply parent_mass_general. autounfold with constants. lra. Qed.

(* P(X_0 = 1) = τ, and X_1 = 1 whenever X_0 = 1. *)
Theorem parent_mass_printed_is_false : ~ parent_mass_printed_statement.
Proof.
  intro H.
  specialize (H two_bits one_arc (arc_cpts (1 / 32) (1 / 2) 1) (1 / 32) 1%nat [1; 1]%nat
                one_arc_is_dag ltac:(apply arc_cpts_are_cpts; lra) ltac:(lra) ltac:(simpl; lia)
                ltac:(cbn; auto) ltac:(now evaluate_reals)).
  revert H. evaluate_reals. lra.
Qed.

Theorem eq_4_6_general factor failure :
  19 / 8 <= factor -> 0 < failure <= 1 -> eq_4_6_statement factor failure.
Proof.
  intros Hfactor Hfailure arities graph s W m cpts K beta n p q Hgraph Hcpts HK Hbeta Hrows.
  pose proof (bounded_dag_counts _ _ _ _ Hgraph) as (Hn & _ & Hs).
  assert (Hminimum : 0 < n * beta) by (apply Rmult_lt_0_compat; unfold n; lra).
  pose proof (fun mass => heavy_row_mean factor (INR s) n m K beta mass Hfactor Hs HK Hrows)
    as Hmean.
  split.
  - intros v a Hv Ha Hmass. assert (Harity : (value arities v <= s)%nat) by now apply Hgraph.
    eapply Rle_trans.
    + apply (probability_row_inaccurate _ _ _ (proj1 Hgraph) Hcpts s m K beta factor); auto.
      fold p. lra.
    + apply le_INR in Harity. apply Rmult_le_compat_r; [left; apply exp_pos | lra].
  - intro Hlog. apply (learning_failure_bound _ _ _ (proj1 Hgraph) Hcpts s W m K beta _ factor);
      auto using Rle_refl.
Qed.

Theorem eq_4_6_holds : eq_4_6_statement add_k_factor learning_failure.
Proof. apply eq_4_6_general; autounfold with constants; lra. Qed.

Example eq_4_6_instance :
  exists arities graph s W m cpts K beta v a,
    let n := INR (length arities) in
    is_bounded_dag arities graph s W /\ are_cpts arities graph cpts /\ 0 < K /\ 0 < beta /\
    ln (3 * (INR W * n) / learning_failure) <= K /\
    2 * add_k_factor * (INR s - 1) * K <= INR m * beta /\
    (v < length arities)%nat /\ In a (configurations arities graph v) /\
    n * beta <= parent_mass arities graph (joint arities graph cpts) v a.
Proof.
  set (K := ln (3 * (INR 4 * INR 2) / learning_failure)).
  exists two_bits, one_arc, 2%nat, 4%nat, (ceiling (2 * add_k_factor * (INR 2 - 1) * K / (1 / 64))),
    (arc_cpts (1 / 2) (1 / 4) (3 / 4)), K, (1 / 64), 1%nat, [0%nat].
  split; [apply one_arc_is_bounded|]. split; [apply arc_cpts_are_cpts; lra|].
  split; [apply ln_ratio_pos; autounfold with constants; simpl; lra|].
  split; [lra|]. split; [now right|]. split; [apply div_le_iff, le_ceiling; lra|].
  split; [simpl; lia|]. split; [now left | evaluate_reals; lra].
Qed.

Theorem eq_4_7_general factor : 1 <= factor -> eq_4_7_statement factor.
Proof.
  intros Hfactor s p q is_kept (Hp & Hq & Hq_pos).
  generalize (kept_ratio_le_chi2 s p q is_kept Hp Hq Hq_pos) (chi2_nonneg (seq 0 s) p q (proj1 Hq)).
  nra.
Qed.

Theorem eq_4_7_holds : eq_4_7_statement eq_4_7_factor.
Proof. apply eq_4_7_general. autounfold with constants. lra. Qed.

Theorem eq_4_9_general factor : 1 <= factor -> eq_4_9_statement factor.
Proof.
  intros Hfactor s p q is_kept Hpair. pose proof Hpair as (Hp & Hq & Hq_pos). split.
  - intros b Hb Hkept. apply Rlt_le_trans with (q b); auto using shift_row_kept.
  - eapply Rle_trans; [|apply (eq_4_7_general factor Hfactor s p q is_kept Hpair)].
    now apply Rplus_le_compat_l, shifted_ratio_le.
Qed.

Theorem eq_4_9_holds : eq_4_9_statement eq_4_9_factor.
Proof. apply eq_4_9_general. autounfold with constants. lra. Qed.

Example row_pair_instance : exists s p q, is_row_pair s p q.
Proof.
  exists 2%nat, (bernoulli_row (1 / 4)), (bernoulli_row (1 / 2)).
  do 2 (split; [apply bernoulli_row_is_distribution; lra|]). intros [|b] _; simpl; lra.
Qed.

Theorem eq_4_8_holds : eq_4_8_statement eq_4_8_fallback.
Proof.
  intros arities graph q mask Hdag Hq shifted.
  assert (Hshifted : are_cpts arities graph shifted).
  { intros v a Hv Ha. apply shift_row_is_distribution; [|now apply Hq].
    eapply are_cpts_arity_pos; eauto. }
  split; [|split; [easy | now apply joint_is_distribution]].
  intros v a b s. unfold shifted, shift_mass, shift_row. fold s. autounfold with constants.
  destruct Rltb; lra.
Qed.

(* P = Q has P(X_0 = 1) = 3τ and a fair X_1. A cutoff of 2τ keeps X_0 = 1, but no state of its
   row. *)
Lemma printed_shift_loses_mass :
  exists p tau mask,
    is_network_pair two_bits one_arc p p /\ 0 < tau /\
    is_sandwiched two_bits one_arc (joint two_bits one_arc p) tau mask /\
    forall event, mass (cells two_bits) (printed_shift two_bits one_arc p mask) event <= 29 / 32.
Proof.
  set (p := arc_cpts (3 / 32) (1 / 2) (1 / 2)).
  exists p, (1 / 32), (fun v a _ => match v, a with 1, [1] => false | _, _ => true end%nat).
  split; [apply arc_network_pair; [apply arc_cpts_are_cpts|..]; lra|]. split; [lra|]. split.
  - intros v a b Hv Ha Hb. destruct_row v Hv Ha; destruct Hb as [<- | [<- | []]];
      evaluate_reals; split; intros; (easy || lra).
  - intro event. evaluate_reals. unfold Rdiv. rewrite !Rmult_0_l.
    repeat destruct (event _); lra.
Qed.

Theorem eq_4_8_printed_is_false : ~ eq_4_8_printed_statement.
Proof.
  intro H. destruct printed_shift_loses_mass as (p & tau & mask & Hpair & Htau & Hmask & Hmass).
  specialize (Hmass (fun _ => true)). rewrite mass_true in Hmass by now apply (H _ _ p p tau). lra.
Qed.

Theorem theorem_4_1_printed_is_false : ~ theorem_4_1_printed_statement.
Proof.
  intro H. destruct printed_shift_loses_mass as (p & tau & mask & Hpair & Htau & Hmask & Hmass).
  specialize (Hmass (in_support (variables two_bits) one_arc mask)).
  rewrite (H _ _ p p tau) in Hmass by easy. lra.
Qed.
