(** The hard family of Definition 4.1, on k + 1 variables, and what its common draws reveal. *)
From BnDegree.Library Require Import Risk NetworkMarginals.
From BnDegree.Model Require Import HiddenPoint.

Lemma sum_binary_cells k f :
  sum (binary_cells (S k)) f =
  sum (binary_cells k) (fun y => f (0%nat :: y)) + sum (binary_cells k) (fun y => f (1%nat :: y)).
Proof. unfold binary_cells. simpl. now rewrite app_nil_r, sum_app, !sum_map. Qed.

Lemma in_binary_cells k x :
  In x (binary_cells (S k)) <->
  exists y, In y (binary_cells k) /\ (x = 0%nat :: y \/ x = 1%nat :: y).
Proof.
  unfold binary_cells. simpl. rewrite app_nil_r, in_app_iff, !in_map_iff. split.
  - intros [(y & <- & Hy)|(y & <- & Hy)]; eauto.
  - intros (y & Hy & [->| ->]); eauto.
Qed.

Lemma sum_binary_cells_const k c : sum (binary_cells k) (fun _ => c) = 2 ^ k * c.
Proof. induction k as [|k IH]; [simpl; ring|]. rewrite sum_binary_cells, IH. simpl. ring. Qed.

Lemma length_binary_cells k : INR (length (binary_cells k)) = 2 ^ k.
Proof. pose proof (sum_binary_cells_const k 1) as Hsum. rewrite sum_const in Hsum. lra. Qed.

Lemma sum_hidden_point_mass k hidden f :
  In hidden (binary_cells k) ->
  sum (binary_cells k) (fun y => hidden_point_mass hidden y * f y) = f hidden.
Proof.
  intro Hin. apply sum_select; [apply NoDup_cells|easy|]. intros y _. now destruct list_eq_dec.
Qed.

Lemma sum_hidden_point_mass_1 k hidden :
  In hidden (binary_cells k) -> sum (binary_cells k) (hidden_point_mass hidden) = 1.
Proof.
  intro Hin. rewrite <- (sum_hidden_point_mass k hidden (fun _ => 1) Hin). apply sum_ext.
  intros. ring.
Qed.

Lemma hidden_point_mass_cases hidden y :
  y = hidden /\ hidden_point_mass hidden y = 1 \/ y <> hidden /\ hidden_point_mass hidden y = 0.
Proof. unfold hidden_point_mass. destruct list_eq_dec; auto. Qed.

Lemma hidden_point_mass_product k :
  forall hidden y,
    In hidden (binary_cells k) -> In y (binary_cells k) ->
    product (seq 0 k) (fun i => indicator (value y i =? value hidden i)%nat) =
    hidden_point_mass hidden y.
Proof.
  intros hidden y [Hhidden _]%in_cells [Hy _]%in_cells. rewrite repeat_length in *.
  rewrite <- indicator_forallb. unfold hidden_point_mass. f_equal. apply eq_true_iff_eq.
  rewrite forallb_forall. destruct list_eq_dec as [->|Hne]; split; auto using Nat.eqb_refl; [|easy].
  intro Hall. destruct Hne. apply (nth_ext _ _ O O); [lia|]. intros i Hi.
  apply Nat.eqb_eq, Hall, in_seq. lia.
Qed.

Lemma star_graph_parents k i : parents (star_graph (S k)) (S i) = if (i <? k)%nat then [O] else [].
Proof.
  unfold parents, star_graph. simpl. rewrite Nat.sub_0_r. revert i.
  induction k as [|k IH]; intros [|i]; try easy. apply IH.
Qed.

Lemma star_graph_is_dag k : is_dag (S k) (star_graph (S k)).
Proof.
  split; [simpl; rewrite repeat_length; lia|]. exists (rev (seq 0 (S k))).
  split; [|intro v; rewrite <- in_rev, in_seq; lia]. generalize (S k) at 2. intro size.
  induction size as [|v IH]; [easy|]. rewrite seq_S, rev_unit. cbn [is_ancestral Nat.add].
  repeat split; [rewrite <- in_rev, in_seq; lia| |easy]. destruct v; [easy|].
  rewrite star_graph_parents. destruct (v <? k)%nat; [|easy]. intros u [<-|[]].
  rewrite <- in_rev, in_seq. lia.
Qed.

Section Family.
  Variables (k : nat) (rare : R).
  Hypothesis Hrare : 0 <= rare <= 1.

  Local Notation points := (binary_cells k).
  Local Notation space := (binary_cells (S k)).
  Local Notation P hidden := (hidden_point_network (S k) hidden rare).

  Lemma hidden_point_network_product hidden b y :
    P hidden (b :: y) =
    hidden_point_cpts hidden rare O [] b *
    product (seq 0 k) (fun i => hidden_point_cpts hidden rare (S i) [b] (value y i)).
  Proof.
    unfold hidden_point_network, joint, partial_joint, variables. rewrite repeat_length.
    cbn [seq product]. f_equal. rewrite <- seq_shift, product_map. apply product_ext.
    intros i [_ Hi%Nat.ltb_lt]%in_seq. cbn [Nat.add] in Hi. now rewrite star_graph_parents, Hi.
  Qed.

  Lemma hidden_point_network_common hidden y : P hidden (0%nat :: y) = (1 - rare) / 2 ^ k.
  Proof.
    rewrite hidden_point_network_product. simpl. rewrite product_const, seq_length.
    unfold Rdiv. now rewrite Rmult_1_l, pow_inv.
  Qed.

  Lemma hidden_point_network_rare hidden y :
    In hidden points -> In y points -> P hidden (1%nat :: y) = rare * hidden_point_mass hidden y.
  Proof.
    intros. rewrite hidden_point_network_product. simpl. now rewrite hidden_point_mass_product.
  Qed.

  Lemma hidden_point_network_markov hidden :
    In hidden points -> is_markov (repeat 2%nat (S k)) (star_graph (S k)) (P hidden).
  Proof.
    intros [_ Hbits]%in_cells. apply joint_is_markov. intros v a Hv _. rewrite repeat_length in *.
    assert (Harity : forall n i, (i < n)%nat -> value (repeat 2%nat n) i = 2%nat).
    { intros n i Hi. apply (repeat_spec n), nth_In. now rewrite repeat_length. }
    unfold states. rewrite Harity by easy. destruct v as [|i].
    { split; [intros [|[|b]] _|]; simpl; lra. }
    specialize (Hbits i ltac:(lia)). rewrite Harity in Hbits by lia.
    destruct a as [|[|[|b]] [|c a]]; try (split; intros; simpl; lra).
    split; [intros; apply indicator_nonneg|]. now apply (sum_point_mass 2 (value hidden i)).
  Qed.

  Lemma hidden_point_network_bayes_net hidden :
    In hidden points -> is_bayes_net (repeat 2%nat (S k)) 1 (P hidden).
  Proof.
    intro Hin. exists (star_graph (S k)). rewrite repeat_length.
    split; [apply star_graph_is_dag|]. split; [|now apply hidden_point_network_markov].
    intros [|i]; [simpl; lia|]. rewrite star_graph_parents. destruct (i <? k)%nat; simpl; lia.
  Qed.

  Lemma hidden_point_network_distribution hidden :
    In hidden points -> is_distribution space (P hidden).
  Proof.
    intro Hin. apply markov_is_distribution with (star_graph (S k)).
    - rewrite repeat_length. apply star_graph_is_dag.
    - now apply hidden_point_network_markov.
  Qed.

  (** The restriction of every member of the family to X1 = 0. *)
  Definition common_weight (x : list nat) : R := indicator (is_common x) * ((1 - rare) / 2 ^ k).

  Lemma common_weight_spec hidden x :
    In x space -> indicator (is_common x) * P hidden x = common_weight x.
  Proof.
    unfold common_weight. intros (y & _ & [->| ->])%in_binary_cells.
    - now rewrite hidden_point_network_common.
    - change (is_common _) with false. cbn [indicator]. ring.
  Qed.

  Lemma common_weight_nonneg : is_nonneg space common_weight.
  Proof.
    intros x _. apply Rmult_le_pos; [apply indicator_nonneg|apply div_nonneg; [|apply pow_le]; lra].
  Qed.

  Lemma sum_common_weight : sum space common_weight = 1 - rare.
  Proof.
    rewrite sum_binary_cells. unfold common_weight, is_common. simpl.
    rewrite !sum_binary_cells_const. field. apply pow_nonzero. lra.
  Qed.

  Lemma expectation_common hidden m f :
    expectation space (P hidden) m (fun s => indicator (forallb is_common s) * f s) =
    expectation space common_weight m f.
  Proof. rewrite expectation_restrict. apply expectation_ext_distribution, common_weight_spec. Qed.

  Lemma expectation_common_const hidden m c :
    expectation space (P hidden) m (fun s => indicator (forallb is_common s) * c) =
    (1 - rare) ^ m * c.
  Proof. now rewrite expectation_common, expectation_const_weights, sum_common_weight. Qed.

  (** Common draws have the same distribution for every hidden point, so a bound on the mean over
      hidden points for each sample carries over to the expectation. *)
  Lemma mean_expectation_common_ge m loss bound :
    (forall s, is_sample space m s -> (forall hidden, 0 < product s (P hidden)) ->
       bound <= sum points (fun hidden => loss hidden s) / 2 ^ k) ->
    (1 - rare) ^ m * bound <=
    sum points (fun hidden =>
      expectation space (P hidden) m (fun s => indicator (forallb is_common s) * loss hidden s))
    / 2 ^ k.
  Proof.
    intro Hbound.
    rewrite (sum_ext _ _ _ (fun hidden _ => expectation_common hidden m (loss hidden))).
    rewrite <- expectation_sum, <- sum_common_weight, <- expectation_const_weights.
    unfold Rdiv. rewrite <- expectation_scale_r.
    apply expectation_le_on_support; [apply common_weight_nonneg|]. intros s Hs Hweight.
    apply Hbound; [easy|]. intro hidden. destruct Hs as [_ Hs]. apply product_pos. intros x Hx.
    pose proof (product_pos_factors _ s (fun y Hy => common_weight_nonneg y (Hs y Hy)) Hweight x Hx)
      as Hpos.
    rewrite <- (common_weight_spec hidden) in Hpos by auto.
    destruct (is_common x); cbn [indicator] in Hpos; lra.
  Qed.
End Family.
