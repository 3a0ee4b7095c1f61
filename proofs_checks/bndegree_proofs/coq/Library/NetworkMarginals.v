(* Marginal and conditional probabilities of a Bayesian network. *)
From BnDegree.Library Require Export Networks.

Lemma sum_permutation {A} (l1 l2 : list A) f : Permutation l1 l2 -> sum l1 f = sum l2 f.
Proof. induction 1; simpl; lra. Qed.

Lemma product_permutation {A} (l1 l2 : list A) f : Permutation l1 l2 -> product l1 f = product l2 f.
Proof. induction 1; simpl; (ring || congruence). Qed.

Lemma sum_select_values arities vars x f :
  In (project vars x) (cells arities) ->
  sum (cells arities) (fun a => indicator (has_values vars a x) * f a) = f (project vars x).
Proof.
  intro H. apply sum_select; [apply NoDup_cells | easy|]. intros a _. now rewrite has_values_true.
Qed.

Lemma sum_select_state arities v b f :
  In b (states arities v) ->
  sum (states arities v) (fun c => indicator (Nat.eqb b c) * f c) = f b.
Proof.
  intro H. apply sum_select; [apply seq_NoDup | easy|]. intros c _. now rewrite Nat.eqb_eq.
Qed.

(** [vars] is X_k, ..., X_1 for the first k variables in some topological order of [graph]. *)
Definition is_initial_segment (n : nat) graph (vars : list nat) : Prop :=
  exists later, is_topological_order n graph (later ++ vars).

Lemma initial_segment_cons n graph v earlier :
  is_initial_segment n graph (v :: earlier) ->
  is_initial_segment n graph earlier /\ (v < n)%nat /\ ~ In v earlier /\
  incl (parents graph v) earlier.
Proof.
  intros [later Horder]. split; [exists (later ++ [v]); now rewrite <- app_assoc|].
  destruct Horder as [(Hnew & Hparents & _)%ancestral_suffix Hall].
  split; [apply Hall; auto with datatypes | easy].
Qed.

Lemma initial_segment_ancestral n graph vars :
  is_initial_segment n graph vars -> is_ancestral graph vars.
Proof. now intros (later & H%ancestral_suffix & _). Qed.

Lemma initial_segment_incl arities graph vars :
  is_initial_segment (length arities) graph vars -> incl vars (variables arities).
Proof. intros (later & _ & Hall) v Hv. apply in_variables, Hall. auto with datatypes. Qed.

Lemma initial_segment_exists n graph v :
  is_dag n graph -> (v < n)%nat -> exists earlier, is_initial_segment n graph (v :: earlier).
Proof.
  intros (_ & order & Horder) Hv. apply Horder, in_split in Hv as (later & earlier & ->).
  now exists earlier, later.
Qed.

(* One variable of a nonempty set comes after all of the others in a topological order. *)
Lemma last_variable_exists n graph vars :
  is_dag n graph -> vars <> [] -> (forall v, In v vars -> (v < n)%nat) ->
  exists v earlier,
    In v vars /\ incl vars (v :: earlier) /\ is_initial_segment n graph (v :: earlier).
Proof.
  intros (_ & order & Horder) Hnonempty Hvars.
  assert (Hincl : incl vars order) by (intros v Hv; now apply Horder, Hvars).
  assert (Hsegment : is_initial_segment n graph order) by now exists [].
  clear Horder. induction order as [|v earlier IH]; [now apply incl_l_nil in Hincl|].
  destruct (in_dec Nat.eq_dec v vars) as [Hv | Hv]; [now exists v, earlier|].
  apply IH; [|now apply initial_segment_cons in Hsegment].
  intros u Hu. now destruct (Hincl u Hu) as [-> | Hin].
Qed.

Lemma partial_joint_ext graph cpts vars :
  is_ancestral graph vars -> depends_only_on vars (partial_joint vars graph cpts).
Proof.
  intros Hvars x y H. apply product_ext. intros v Hv. f_equal; [|auto].
  apply project_ext. intros u Hu. now apply H, (ancestral_parents graph vars v).
Qed.

Section Segments.
  Variables (arities : list nat) (graph : list (list nat)).
  Notation is_segment := (is_initial_segment (length arities) graph).

  Lemma segment_assignment vars x :
    is_segment vars -> In x (assignments arities vars) ->
    length x = length arities /\ forall v, In v vars -> (value x v < value arities v)%nat.
  Proof.
    intros Hvars [Hlength Hx]%in_assignments.
    - split; [easy | apply Hx].
    - eapply ancestral_NoDup, initial_segment_ancestral, Hvars.
    - eapply initial_segment_incl, Hvars.
  Qed.

  Lemma segment_configuration v earlier x :
    is_segment (v :: earlier) -> In x (assignments arities earlier) ->
    In (project (parents graph v) x) (configurations arities graph v).
  Proof.
    intros (Hearlier & _ & _ & Hparents)%initial_segment_cons [_ Hx]%segment_assignment; [|easy].
    apply project_in_cells. auto.
  Qed.

  Lemma segment_update v earlier x b :
    is_segment (v :: earlier) -> In x (assignments arities earlier) ->
    value (update x v b) v = b /\
    project (parents graph v) (update x v b) = project (parents graph v) x.
  Proof.
    intros (Hearlier & Hv & Hnew & Hparents)%initial_segment_cons [Hlength _]%segment_assignment;
      [|easy].
    split; [apply value_update_same; lia|].
    apply (depends_only_on_update (parents graph v)); auto using project_ext.
  Qed.

  Lemma partial_joint_update cpts v earlier x b :
    is_segment (v :: earlier) -> In x (assignments arities earlier) ->
    partial_joint (v :: earlier) graph cpts (update x v b) =
    partial_joint earlier graph cpts x * cpts v (project (parents graph v) x) b.
  Proof.
    intros Hsegment Hx. unfold partial_joint at 1. simpl.
    destruct (segment_update v earlier x b Hsegment Hx) as [-> ->]. rewrite Rmult_comm. f_equal.
    apply initial_segment_ancestral in Hsegment as (Hnew & _ & Hearlier).
    apply (depends_only_on_update earlier (partial_joint earlier graph cpts));
      auto using partial_joint_ext.
  Qed.

  Lemma sum_assignments_cons v earlier f :
    sum (assignments arities (v :: earlier)) f =
    sum (assignments arities earlier) (fun x => sum (states arities v) (fun b => f (update x v b))).
  Proof. simpl. rewrite sum_flat_map. apply sum_ext. intros. apply sum_map. Qed.

  Lemma sum_assignments_order order f :
    is_topological_order (length arities) graph order ->
    sum (assignments arities order) f = sum (cells arities) f.
  Proof.
    intros [Hunique%ancestral_NoDup Hall].
    assert (Hincl : incl order (variables arities)) by (intros v Hv; now apply in_variables, Hall).
    apply sum_permutation, NoDup_Permutation; auto using NoDup_assignments, NoDup_cells.
    intro x. rewrite in_assignments, in_cells by easy.
    split; intros [Hlength Hx]; (split; [easy|]); intro v; specialize (Hx v); rewrite Hall in *.
    - tauto.
    - split; [easy|]. intro. apply nth_overflow. lia.
  Qed.

  Lemma partial_joint_order order cpts x :
    is_topological_order (length arities) graph order ->
    partial_joint order graph cpts x = joint arities graph cpts x.
  Proof. intros H%topological_order_permutation. now apply product_permutation. Qed.

  Variable cpts : cpt_family.
  Hypothesis Hcpts : are_cpts arities graph cpts.

  Lemma segment_row v earlier x :
    is_segment (v :: earlier) -> In x (assignments arities earlier) ->
    is_distribution (states arities v) (cpts v (project (parents graph v) x)).
  Proof.
    intros Hsegment Hx. apply Hcpts; [now apply initial_segment_cons in Hsegment|].
    now apply (segment_configuration v earlier).
  Qed.

  Lemma partial_joint_nonneg vars x :
    is_segment vars -> In x (assignments arities vars) -> 0 <= partial_joint vars graph cpts x.
  Proof.
    revert x. induction vars as [|v earlier IH]; intros y Hsegment; [intro; cbn; lra|].
    simpl. intros (x & Hx & (b & <- & Hb)%in_map_iff)%in_flat_map.
    rewrite partial_joint_update by easy. apply Rmult_le_pos.
    - apply IH; [now apply initial_segment_cons in Hsegment | easy].
    - now apply (segment_row v earlier).
  Qed.

  (* On an initial segment, [partial_joint] is the marginal distribution. *)
  Theorem sum_joint_segment vars f :
    is_segment vars -> depends_only_on vars f ->
    sum (cells arities) (fun x => joint arities graph cpts x * f x) =
    sum (assignments arities vars) (fun x => partial_joint vars graph cpts x * f x).
  Proof.
    intros [later Horder]. revert vars Horder.
    induction later as [|v later IH] using rev_ind; intros vars Horder Hf.
    - rewrite (sum_assignments_order vars) by easy. apply sum_ext. intros.
      now rewrite (partial_joint_order vars).
    - rewrite <- app_assoc in Horder.
      assert (Hsegment : is_segment (v :: vars)) by now exists later.
      rewrite (IH (v :: vars)); [|easy | apply (depends_only_on_incl vars); auto with datatypes].
      rewrite sum_assignments_cons. apply sum_ext. intros x Hx.
      rewrite <- Rmult_1_r, <- (proj2 (segment_row v vars x Hsegment Hx)), <- sum_scale.
      apply sum_ext. intros b _. rewrite partial_joint_update by easy.
      rewrite (depends_only_on_update vars f); [ring | easy|].
      now apply initial_segment_cons in Hsegment.
  Qed.

  (* Given the earlier variables, X_v is drawn from the row of its parents' states. *)
  Theorem local_markov v earlier (f : list nat -> nat -> R) :
    is_segment (v :: earlier) -> (forall b, depends_only_on earlier (fun x => f x b)) ->
    sum (cells arities) (fun x => joint arities graph cpts x * f x (value x v)) =
    sum (cells arities) (fun x => joint arities graph cpts x *
      sum (states arities v) (fun b => cpts v (project (parents graph v) x) b * f x b)).
  Proof.
    intros Hsegment Hf.
    destruct (initial_segment_cons _ _ _ _ Hsegment) as (Hearlier & _ & Hnew & Hparents).
    rewrite (sum_joint_segment (v :: earlier)), (sum_joint_segment earlier); try easy.
    - rewrite sum_assignments_cons. apply sum_ext. intros x Hx.
      rewrite <- sum_scale. apply sum_ext. intros b _.
      rewrite partial_joint_update, (proj1 (segment_update v earlier x b Hsegment Hx)) by easy.
      rewrite (depends_only_on_update earlier (fun x => f x b)) by easy. ring.
    - intros x y H. apply sum_ext. intros b _.
      rewrite (Hf b x y H), (project_ext _ x y); auto.
    - intros x y H. rewrite (H v) by now left. apply Hf. auto with datatypes.
  Qed.

  Hypothesis Hdag : is_dag (length arities) graph.

  Theorem joint_is_distribution : is_distribution (cells arities) (joint arities graph cpts).
  Proof.
    split.
    - intros x Hx. apply product_nonneg. intros v Hv%in_variables.
      apply Hcpts; auto using project_in_configurations, value_in_states.
    - rewrite <- Rmult_1_r at 1.
      rewrite <- sum_scale_r, (sum_joint_segment []); [cbn; ring | | easy].
      destruct Hdag as (_ & order & Horder). exists order. now rewrite app_nil_r.
  Qed.

  (* P(a, b) = P(a)·P(b | a), with a test function of the state b. *)
  Lemma sum_joint_family v a g :
    (v < length arities)%nat ->
    sum (cells arities) (fun x =>
      joint arities graph cpts x * (indicator (has_values (parents graph v) a x) * g (value x v))) =
    parent_mass arities graph (joint arities graph cpts) v a *
    sum (states arities v) (fun b => cpts v a b * g b).
  Proof.
    intros [earlier Hsegment]%(initial_segment_exists _ graph); [|easy].
    rewrite (local_markov v earlier (fun x b => indicator (has_values _ a x) * g b)); [|easy|].
    - unfold parent_mass, mass. rewrite <- sum_scale_r. apply sum_ext. intros x _.
      rewrite <- !sum_scale. apply sum_ext. intros b _.
      unfold has_values. destruct list_eq_dec as [-> | _]; simpl; ring.
    - apply initial_segment_cons in Hsegment as (_ & _ & _ & Hparents).
      intros b x y H. unfold has_values. rewrite (project_ext _ x y); auto.
  Qed.

  Theorem family_mass_factorizes v a b :
    (v < length arities)%nat -> In b (states arities v) ->
    family_mass arities graph (joint arities graph cpts) v a b =
    parent_mass arities graph (joint arities graph cpts) v a * cpts v a b.
  Proof.
    intros Hv Hb. rewrite <- (sum_select_state arities v b (cpts v a)) by easy.
    rewrite (sum_ext _ _ (fun c => cpts v a c * indicator (Nat.eqb b c))) by (intros; ring).
    rewrite <- sum_joint_family by easy. apply sum_ext. intros x _.
    unfold has_family. rewrite indicator_and, Nat.eqb_sym. ring.
  Qed.
End Segments.

Section Families.
  Variables (arities : list nat) (graph : list (list nat)) (p : list nat -> R).

  Lemma parent_mass_sum v a :
    (v < length arities)%nat ->
    sum (states arities v) (family_mass arities graph p v a) = parent_mass arities graph p v a.
  Proof.
    intro Hv. unfold family_mass, mass. rewrite sum_swap. apply sum_ext. intros x Hx.
    rewrite <- (sum_select_state arities v (value x v) (fun _ => _ * p x))
      by now apply value_in_states.
    apply sum_ext. intros. unfold has_family. rewrite indicator_and. ring.
  Qed.

  Hypothesis Hdag : is_dag (length arities) graph.

  Lemma sum_by_configuration v g :
    sum (cells arities) (fun x => p x * g (project (parents graph v) x)) =
    sum (configurations arities graph v) (fun a => parent_mass arities graph p v a * g a).
  Proof.
    unfold parent_mass, mass. erewrite (sum_ext (configurations _ _ _)).
    2: { intros. symmetry. apply sum_scale_r. }
    rewrite sum_swap. apply sum_ext. intros x Hx.
    rewrite <- (sum_select_values (project (parents graph v) arities) _ x (fun a => p x * g a))
      by now apply project_in_configurations.
    apply sum_ext. intros. ring.
  Qed.

  Lemma sum_by_entry v g :
    (v < length arities)%nat ->
    sum (cells arities) (fun x => p x * g (project (parents graph v) x) (value x v)) =
    sum (configurations arities graph v) (fun a =>
      sum (states arities v) (fun b => family_mass arities graph p v a b * g a b)).
  Proof.
    intro Hv. unfold family_mass, mass. erewrite (sum_ext (configurations _ _ _)).
    2: { intros a _. erewrite sum_ext by (intros; symmetry; apply sum_scale_r). apply sum_swap. }
    rewrite sum_swap. apply sum_ext. intros x Hx.
    rewrite <- (sum_select_values (project (parents graph v) arities) _ x
                  (fun a => p x * g a (value x v))) by now apply project_in_configurations.
    apply sum_ext. intros a _.
    rewrite <- (sum_select_state arities v (value x v) (fun b => _ * (p x * g a b)))
      by now apply value_in_states.
    apply sum_ext. intros. unfold has_family. rewrite indicator_and. ring.
  Qed.

  Lemma markov_is_distribution : is_markov arities graph p -> is_distribution (cells arities) p.
  Proof.
    intros (cpts & Hcpts & Hp). destruct (joint_is_distribution _ _ _ Hcpts Hdag) as [Hsign Htotal].
    split; [intros x Hx; rewrite Hp; auto | now rewrite (sum_ext _ _ _ Hp)].
  Qed.
End Families.

Lemma joint_is_markov arities graph cpts :
  are_cpts arities graph cpts -> is_markov arities graph (joint arities graph cpts).
Proof. now exists cpts. Qed.
