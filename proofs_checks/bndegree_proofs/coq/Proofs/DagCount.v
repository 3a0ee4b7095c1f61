(* Two bounds on the number of maximal DAGs: by parent sets, and by topological orders. *)
From BnDegree.Model Require Import DagCount.
From BnDegree.Proofs Require Import Dags.

Lemma choose_nonneg n : forall k, 0 <= choose n k.
Proof.
  induction n as [|n IH]; intros [|k]; simpl; try lra.
  pose proof (IH k). pose proof (IH (S k)). lra.
Qed.

Lemma choose_0 n : choose n 0 = 1.
Proof. now destruct n. Qed.

Lemma flat_map_length_le {A B} (f : A -> list B) l count bound :
  INR (length l) <= count -> 0 <= bound -> (forall x, In x l -> INR (length (f x)) <= bound) ->
  INR (length (flat_map f l)) <= count * bound.
Proof.
  intros Hcount Hbound Hf. eapply Rle_trans; [|apply Rmult_le_compat_r; eassumption].
  eapply Rle_trans; [|apply sum_le_const, Hf]. clear. induction l as [|x l IH]; simpl; [lra|].
  rewrite app_length, plus_INR. lra.
Qed.

(** * Subsets *)

Fixpoint subsets_of_size (l : list nat) (size : nat) : list (list nat) :=
  match size, l with
  | O, _ => [[]]
  | S _, [] => []
  | S smaller, v :: rest => map (cons v) (subsets_of_size rest smaller) ++ subsets_of_size rest size
  end.

Lemma subsets_of_size_length n : forall l size,
  (length l <= n)%nat -> INR (length (subsets_of_size l size)) <= choose n size.
Proof.
  induction n as [|n IH]; intros [|v l] [|size] Hlength;
    try apply choose_nonneg; try (simpl; lra); simpl in Hlength; [lia|].
  cbn [subsets_of_size choose]. rewrite app_length, map_length, plus_INR.
  apply Rplus_le_compat; apply IH; lia.
Qed.

Lemma filter_in_subsets_of_size f l : In (filter f l) (subsets_of_size l (length (filter f l))).
Proof.
  induction l as [|v l IH]; [now left|]. cbn [filter]. destruct (f v).
  - apply in_or_app. left. now apply in_map.
  - destruct (filter f l); [now left | apply in_or_app; now right].
Qed.

Lemma bounded_subsets_incl l : forall d subset, In subset (bounded_subsets l d) -> incl subset l.
Proof.
  induction l as [|v l IH]; intros [|d] subset; simpl; try (now intros [<- | []]).
  intros [Hin%IH | (rest & <- & Hin%IH)%in_map_iff]%in_app_or; auto with datatypes.
Qed.

(* A listed subset is determined by its members. *)
Lemma bounded_subsets_filter l :
  NoDup l ->
  forall d subset, In subset (bounded_subsets l d) -> filter (is_member subset) l = subset.
Proof.
  assert (Hempty : forall l, filter (is_member []) l = []) by (intro k; now induction k).
  induction 1 as [|v l Hnew _ IH]; intros [|d] subset; try (intros [<- | []]; apply Hempty).
  intros [Hin | (rest & <- & Hin)%in_map_iff]%in_app_or; cbn [filter].
  - destruct (is_member subset v) eqn:Hmember; [|eauto].
    now apply is_member_true, (bounded_subsets_incl _ _ _ Hin) in Hmember.
  - rewrite (proj2 (is_member_true _ v)) by now left. f_equal. rewrite <- (IH _ _ Hin) at 2.
    apply filter_ext_in. intros u Hu. simpl. destruct (Nat.eqb_spec u v); [now subst | easy].
Qed.

Lemma NoDup_disjoint_app {A} (l1 l2 : list A) :
  NoDup l1 -> NoDup l2 -> (forall x, In x l1 -> ~ In x l2) -> NoDup (l1 ++ l2).
Proof.
  induction 1 as [|x l Hnew _ IH]; intros Hunique Hdisjoint; simpl; [easy|].
  constructor; [rewrite in_app_iff; firstorder | auto with datatypes].
Qed.

Lemma NoDup_bounded_subsets l : NoDup l -> forall d, NoDup (bounded_subsets l d).
Proof.
  induction 1 as [|v l Hnew _ IH]; intros [|d]; simpl; try now repeat constructor.
  apply NoDup_disjoint_app; [easy | apply FinFun.Injective_map_NoDup; [now injection 1 | easy]|].
  intros subset Hin%bounded_subsets_incl (rest & <- & _)%in_map_iff. apply Hnew, Hin. now left.
Qed.

Lemma NoDup_maximal_dags n d : NoDup (maximal_dags n d).
Proof.
  do 2 apply NoDup_filter. induction (seq 0 n) as [|v vars IH]; [now repeat constructor|].
  apply (NoDup_flat_map_injective cons);
    [apply NoDup_bounded_subsets, NoDup_other_variables | easy | now injection 3].
Qed.

(** * By parent sets *)

Lemma bounded_subsets_count l : forall d,
  INR (length (bounded_subsets l d)) = sum (seq 0 (S d)) (choose (length l)).
Proof.
  assert (Hshift : forall d f, sum (seq 0 (S d)) f = f O + sum (seq 0 d) (fun k => f (S k))).
  { intros d f. cbn [seq sum]. now rewrite <- seq_shift, sum_map. }
  induction l as [|v l IH]; intro d.
  - rewrite Hshift, sum_zero by easy. destruct d; simpl; lra.
  - destruct d as [|d]; [simpl; lra|]. cbn [bounded_subsets].
    rewrite app_length, map_length, plus_INR, !IH, !(Hshift (S d)), !choose_0.
    cbn [length choose]. rewrite sum_plus.
    change (fun k => choose (length l) k) with (choose (length l)). lra.
Qed.

Lemma maximal_dags_by_parent_sets n d :
  INR (length (maximal_dags n d)) <= sum (seq 0 (S d)) (choose (n - 1)) ^ n.
Proof.
  rewrite <- (seq_length (n - 1) 0), <- bounded_subsets_count, <- pow_INR. apply le_INR.
  do 2 (etransitivity; [apply filter_length_bound|]).
  etransitivity; [apply choices_length | now rewrite seq_length].
  intros v Hv%in_seq. apply Nat.eq_le_incl, INR_eq. rewrite !bounded_subsets_count, seq_length.
  do 2 f_equal. unfold other_variables.
  replace n with (v + S (n - 1 - v))%nat at 1 by lia.
  rewrite seq_app, remove_app. cbn [seq Nat.add]. rewrite remove_cons, !notin_remove.
  - rewrite app_length, !seq_length. lia.
  - rewrite in_seq. lia.
  - rewrite in_seq. lia.
Qed.

(** * By topological orders *)

(* Every way to order k variables of [vars], last first, and give the variable at index i of the
   order min(d, i) parents among the earlier ones. *)
Fixpoint ordered_families (d k : nat) (vars : list nat) : list (list (nat * list nat)) :=
  match k with
  | O => [[]]
  | S index =>
      flat_map (fun v =>
        let earlier := remove Nat.eq_dec v vars in
        flat_map (fun parent_set => map (cons (v, parent_set)) (ordered_families d index earlier))
          (subsets_of_size earlier (Nat.min d index))) vars
  end.

Lemma ordered_families_length d k : forall vars,
  (length vars <= k)%nat ->
  INR (length (ordered_families d k vars))
  <= product (seq 0 k) (fun k => INR (S k) * choose k (Nat.min d k)).
Proof.
  induction k as [|k IH]; intros vars Hlength; [simpl; lra|].
  rewrite seq_S, product_app. cbn [product ordered_families Nat.add].
  set (rest := product (seq 0 k) _) in *.
  assert (Hrest : 0 <= rest) by exact (Rle_trans _ _ _ (pos_INR _) (IH [] (Nat.le_0_l k))).
  replace (rest * _) with (INR (S k) * (choose k (Nat.min d k) * rest)) by ring.
  apply flat_map_length_le; [now apply le_INR | auto using Rmult_le_pos, choose_nonneg|].
  intros v Hv%(remove_length_lt Nat.eq_dec).
  apply flat_map_length_le; [apply subsets_of_size_length; lia | easy|].
  intros parent_set _. rewrite map_length. apply IH. lia.
Qed.

Lemma filter_filter {A} (f g : A -> bool) l :
  filter f (filter g l) = filter (fun x => g x && f x) l.
Proof.
  induction l as [|x l IH]; [easy|]. simpl. destruct (g x); simpl; now rewrite IH.
Qed.

Lemma remove_as_filter v l : remove Nat.eq_dec v l = filter (fun u => negb (u =? v)%nat) l.
Proof.
  induction l as [|u l IH]; [easy|]. simpl. rewrite IH.
  destruct (Nat.eq_dec v u), (Nat.eqb_spec u v); simpl; congruence.
Qed.

Section OneGraph.
  Variables (n d : nat) (graph : list (list nat)).
  Hypothesis Hdegree : has_in_degree graph d.
  Hypothesis Hsorted : forall v, exists f, parents graph v = filter f (seq 0 n).
  Let arc_total order := list_sum (map (fun v => length (parents graph v)) order).
  Let max_arc_total k := list_sum (map (Nat.min d) (seq 0 k)).

  Local Lemma max_arc_total_succ k : max_arc_total (S k) = (Nat.min d k + max_arc_total k)%nat.
  Proof. unfold max_arc_total. rewrite seq_S, map_app, list_sum_app. simpl. lia. Qed.

  Local Lemma parent_count_le v earlier :
    incl (parents graph v) earlier -> (length (parents graph v) <= Nat.min d (length earlier))%nat.
  Proof.
    intro Hincl. apply Nat.min_glb; [apply Hdegree|]. apply NoDup_incl_length; [|easy].
    destruct (Hsorted v) as [f ->]. apply NoDup_filter, seq_NoDup.
  Qed.

  Local Lemma arc_total_le order :
    is_ancestral graph order -> (arc_total order <= max_arc_total (length order))%nat.
  Proof.
    induction order as [|v earlier IH]; [easy|]. intros (_ & Hparents%parent_count_le & Hrest%IH).
    cbn [length]. rewrite max_arc_total_succ. now apply Nat.add_le_mono.
  Qed.

  Lemma in_ordered_families order :
    is_ancestral graph order -> incl order (seq 0 n) ->
    list_sum (map (fun v => length (parents graph v)) order) =
      list_sum (map (Nat.min d) (seq 0 (length order))) ->
    In (map (fun v => (v, parents graph v)) order)
      (ordered_families d (length order) (filter (is_member order) (seq 0 n))).
  Proof.
    induction order as [|v earlier IH]; [now left|].
    intros (Hnew & Hparents & Hearlier) [Hv Hincl]%incl_cons_inv Hcount.
    change (length (parents graph v) + arc_total earlier = max_arc_total (S (length earlier)))%nat
      in Hcount.
    rewrite max_arc_total_succ in Hcount.
    pose proof (parent_count_le _ _ Hparents). pose proof (arc_total_le _ Hearlier).
    cbn [length ordered_families map]. apply in_flat_map. exists v.
    split; [apply filter_In; split; [easy | apply is_member_true; now left]|].
    replace (remove _ v _) with (filter (is_member earlier) (seq 0 n)).
    - apply in_flat_map. exists (parents graph v). split.
      + replace (Nat.min d _) with (length (parents graph v)) by lia.
        destruct (Hsorted v) as [f Hf].
        replace (parents graph v) with (filter f (filter (is_member earlier) (seq 0 n)));
          [apply filter_in_subsets_of_size|].
        rewrite filter_filter, Hf. apply filter_ext_in. intros u Hu.
        destruct (f u) eqn:Hselected; [|apply andb_false_r]. rewrite andb_true_r.
        apply is_member_true, Hparents. rewrite Hf. now apply filter_In.
      + apply in_map, IH; try easy.
        change (arc_total earlier = max_arc_total (length earlier)). lia.
    - rewrite remove_as_filter, filter_filter. apply filter_ext. intro u. simpl.
      destruct (Nat.eqb_spec u v) as [-> | _]; simpl; [|now rewrite andb_true_r].
      apply not_true_is_false. now intros Hmember%is_member_true.
  Qed.
End OneGraph.

Lemma listed_parents_sorted n d graph v :
  In graph (all_dags n d) -> exists f, parents graph v = filter f (seq 0 n).
Proof.
  intros [[_ Hparents]%choices_sound _]%filter_In. unfold parents.
  destruct (nth_in_or_default v graph []) as [(u & Hin)%Hparents | ->].
  - rewrite <- (bounded_subsets_filter _ (NoDup_other_variables n u) _ _ Hin).
    unfold other_variables. rewrite remove_as_filter, filter_filter. eauto.
  - exists (fun _ => false). now induction (seq 0 n).
Qed.

Lemma graph_tabulated (graph : list (list nat)) :
  map (parents graph) (seq 0 (length graph)) = graph.
Proof.
  induction graph as [|first rest IH]; [easy|]. cbn [length seq map]. f_equal.
  now rewrite <- seq_shift, map_map.
Qed.

Fixpoint find_parents (families : list (nat * list nat)) (v : nat) : list nat :=
  match families with
  | [] => []
  | (u, parent_set) :: rest => if (u =? v)%nat then parent_set else find_parents rest v
  end.

Lemma maximal_dags_by_orders n d :
  INR (length (maximal_dags n d))
  <= product (seq 0 n) (fun k => INR (S k) * choose k (Nat.min d k)).
Proof.
  eapply Rle_trans; [|apply (ordered_families_length d n (seq 0 n)); now rewrite seq_length].
  apply le_INR.
  rewrite <- (map_length (fun families => map (find_parents families) (seq 0 n))
                (ordered_families _ _ _)).
  apply NoDup_incl_length; [apply NoDup_maximal_dags|].
  intros graph [Hlisted Harcs%Nat.eqb_eq]%filter_In.
  destruct (all_dags_sound _ _ _ Hlisted) as [(Hlength & order & Horder) Hdegree].
  pose proof (topological_order_permutation _ _ _ Horder) as Hpermutation.
  pose proof (Permutation_length Hpermutation) as Hcount. rewrite seq_length in Hcount.
  pose proof (graph_tabulated graph) as Hgraph. rewrite Hlength in Hgraph.
  apply in_map_iff. exists (map (fun v => (v, parents graph v)) order). split.
  - etransitivity; [|exact Hgraph]. apply map_ext_in.
    intros v Hv%(Permutation_in _ (Permutation_sym Hpermutation)). clear - Hv.
    induction order as [|u order IH]; [easy|]. simpl.
    destruct (Nat.eqb_spec u v); [congruence | apply IH; destruct Hv; congruence].
  - replace (seq 0 n) with (filter (is_member order) (seq 0 n)).
    + rewrite <- Hcount at 1. apply in_ordered_families;
        [easy | eauto using listed_parents_sorted | apply Horder | |].
      * intro v. now apply Permutation_in.
      * rewrite Hcount, <- Harcs. unfold arc_count. rewrite <- Hgraph at 1. rewrite map_map.
        now apply Permutation_list_sum, Permutation_map.
    + rewrite (filter_ext_in _ (fun _ => true)).
      * clear. induction (seq 0 n); simpl; congruence.
      * intros v Hv. now apply is_member_true, (Permutation_in _ (Permutation_sym Hpermutation)).
Qed.

Theorem maximal_dags_count_bound n d : INR (length (maximal_dags n d)) <= dag_count_bound n d.
Proof. apply Rmin_glb; [apply maximal_dags_by_orders | apply maximal_dags_by_parent_sets]. Qed.
