(** [all_dags] lists exactly the DAGs of bounded in-degree, and [maximal_dags] covers them. *)
From BnDegree.Model Require Export Dags.
Local Open Scope nat_scope.

Lemma is_member_true l v : is_member l v = true <-> In v l.
Proof.
  unfold is_member. rewrite existsb_exists. split.
  - now intros (u & Hu & ->%Nat.eqb_eq).
  - exists v. now rewrite Nat.eqb_refl.
Qed.

Lemma filter_length_bound {A} (event : A -> bool) l : length (filter event l) <= length l.
Proof. induction l as [|x l IH]; simpl; [easy|]. destruct (event x); simpl; lia. Qed.

Lemma in_other_variables n v u : In u (other_variables n v) <-> u < n /\ u <> v.
Proof.
  split; [intros [Hu%in_seq Hne]%in_remove; lia|].
  intros [Hu Hne]. apply in_in_remove; [easy|apply in_seq; lia].
Qed.

Lemma NoDup_other_variables n v : NoDup (other_variables n v).
Proof. unfold other_variables. rewrite <- remove_alt. apply NoDup_filter, seq_NoDup. Qed.

(** * Counting *)

Lemma bounded_subsets_length l : forall d, length (bounded_subsets l d) <= S (length l) ^ d.
Proof.
  induction l as [|v l IH]; intros [|d]; cbn [bounded_subsets length];
    rewrite ?Nat.pow_1_l; try easy.
  rewrite app_length, map_length. pose proof (IH d). pose proof (IH (S d)).
  pose proof (Nat.pow_le_mono_l (S (length l)) (S (S (length l))) d ltac:(lia)).
  rewrite Nat.pow_succ_r' in *. nia.
Qed.

Lemma choices_length {A} (options : nat -> list A) bound vars :
  (forall v, In v vars -> length (options v) <= bound) ->
  length (choices options vars) <= bound ^ length vars.
Proof.
  induction vars as [|v vars IH]; intro Hbound; [easy|]. simpl in *.
  transitivity (length (options v) * length (choices options vars)); [|apply Nat.mul_le_mono; auto].
  induction (options v); simpl; rewrite ?app_length, ?map_length; lia.
Qed.

Theorem all_dags_length n d : length (all_dags n d) <= n ^ (d * n).
Proof.
  etransitivity; [apply filter_length_bound|]. rewrite Nat.pow_mul_r.
  replace ((n ^ d) ^ n) with ((n ^ d) ^ length (seq 0 n)) by now rewrite seq_length.
  apply choices_length. intros v Hv.
  etransitivity; [apply bounded_subsets_length|]. apply Nat.pow_le_mono_l.
  pose proof (remove_length_lt Nat.eq_dec _ _ Hv) as Hshorter. now rewrite seq_length in Hshorter.
Qed.

Theorem maximal_dags_length n d : length (maximal_dags n d) <= n ^ (d * n).
Proof. etransitivity; [apply filter_length_bound|apply all_dags_length]. Qed.

(** * Soundness and completeness *)

Lemma bounded_subsets_sound l :
  forall d subset, In subset (bounded_subsets l d) -> length subset <= d.
Proof.
  induction l as [|v l IH]; intros [|d] subset; simpl; try (intros [<-|[]]; simpl; lia).
  intros [Hin%IH|(rest & <- & Hin%IH)%in_map_iff]%in_app_iff; simpl; lia.
Qed.

Lemma bounded_subsets_complete event l :
  forall d, length (filter event l) <= d -> In (filter event l) (bounded_subsets l d).
Proof.
  induction l as [|v l IH]; intros [|d] Hlength; try now left.
  - left. now destruct (filter event (v :: l)).
  - simpl in *. apply in_app_iff. destruct (event v); simpl in *; auto using in_map with arith.
Qed.

Lemma choices_sound {A} (options : nat -> list A) vars :
  forall l, In l (choices options vars) ->
    length l = length vars /\ forall a, In a l -> exists v, In a (options v).
Proof.
  induction vars as [|v vars IH]; simpl; intro l; [now intros [<-|[]]|].
  intros (a & Ha & (rest & <- & [Hlength Hrest]%IH)%in_map_iff)%in_flat_map.
  split; [simpl; lia|]. intros b [<-|Hb]; eauto.
Qed.

Lemma choices_complete {A} (options : nat -> list A) f vars :
  (forall v, In (f v) (options v)) -> In (map f vars) (choices options vars).
Proof.
  intro Hf. induction vars as [|v vars IH]; [now left|].
  apply in_flat_map. exists (f v). simpl. auto using in_map.
Qed.

Lemma can_extend_order_sound graph step_count :
  forall order,
    is_ancestral graph order -> incl order (seq 0 (length graph)) ->
    step_count + length order = length graph -> can_extend_order graph step_count order = true ->
    is_dag (length graph) graph.
Proof.
  induction step_count as [|remaining IH]; intros order Hancestral Hincl Hlength; simpl.
  - intros _. split; [easy|]. exists order. split; [easy|]. intro v.
    split; [intros Hv%Hincl%in_seq; lia|]. intro Hv.
    apply (NoDup_length_incl (l' := seq 0 (length graph)) (ancestral_NoDup _ _ Hancestral));
      [rewrite seq_length; lia|easy|apply in_seq; lia].
  - destruct find as [v|] eqn:Hfind; [|easy].
    apply find_some in Hfind as [Hv [Hnew%negb_true_iff Hparents]%andb_true_iff].
    apply IH; [|now apply incl_cons|simpl; lia]. repeat split; [| |easy].
    + now rewrite <- is_member_true, Hnew.
    + intros u Hu. rewrite forallb_forall in Hparents. now apply is_member_true, Hparents.
Qed.

Lemma exists_ready_variable graph order vars :
  is_ancestral graph vars ->
  incl vars order \/ exists v, In v vars /\ ~ In v order /\ incl (parents graph v) order.
Proof.
  induction vars as [|v earlier IH]; [now left|]. intros (_ & Hparents & Hearlier).
  destruct (IH Hearlier) as [Hincl|(u & Hu & Hready)]; [|right; exists u; simpl; auto].
  destruct (in_dec Nat.eq_dec v order); [left; now apply incl_cons|].
  right. exists v. simpl. eauto using incl_tran.
Qed.

Lemma can_extend_order_complete n graph step_count :
  is_dag n graph ->
  forall order, step_count + length order = n -> can_extend_order graph step_count order = true.
Proof.
  intros [Hn [full Hfull]]. induction step_count as [|remaining IH]; intros order Hlength; [easy|].
  simpl. destruct find as [v|] eqn:Hfind; [apply IH; simpl; lia|].
  pose proof (Permutation_length (topological_order_permutation _ _ _ Hfull)) as Hsize.
  rewrite seq_length in Hsize. destruct Hfull as [Hancestral Hall].
  destruct (exists_ready_variable graph order full Hancestral)
    as [Hincl|(v & Hv & Hnew & Hparents)].
  - apply NoDup_incl_length in Hincl; [lia|now apply ancestral_NoDup with graph].
  - rewrite <- (find_none _ _ Hfind v) by (apply Hall in Hv; apply in_seq; lia).
    rewrite andb_true_iff, negb_true_iff, <- not_true_iff_false, is_member_true, forallb_forall.
    split; [easy|]. intros u Hu. now apply is_member_true, Hparents.
Qed.

Theorem all_dags_sound n d graph :
  In graph (all_dags n d) -> is_dag n graph /\ has_in_degree graph d.
Proof.
  intros [[Hlength Hparents]%choices_sound Hacyclic]%filter_In. rewrite seq_length in Hlength.
  split.
  - subst n. apply can_extend_order_sound with (length graph) []; easy || (simpl; lia).
  - intro v. unfold parents. destruct (nth_in_or_default v graph []) as [Hin| ->]; [|simpl; lia].
    apply Hparents in Hin as [u Hin]. now apply bounded_subsets_sound in Hin.
Qed.

Theorem maximal_dags_sound n d graph :
  In graph (maximal_dags n d) -> is_dag n graph /\ has_in_degree graph d.
Proof. intros [Hin _]%filter_In. now apply all_dags_sound. Qed.

Lemma parents_tabulated f n v : parents (map f (seq 0 n)) v = if v <? n then f v else [].
Proof.
  unfold parents.
  destruct (Nat.ltb_spec v n); [|apply nth_overflow; now rewrite map_length, seq_length].
  rewrite (nth_indep _ _ (f 0)), map_nth, seq_nth; rewrite ?map_length, ?seq_length; easy.
Qed.

Lemma ancestral_subgraph graph larger order :
  (forall v, In v order -> incl (parents graph v) (parents larger v)) ->
  is_ancestral larger order -> is_ancestral graph order.
Proof.
  induction order as [|v earlier IH]; [easy|]. simpl. intros Hincl (Hnew & Hparents & Hearlier).
  repeat split; eauto using incl_tran.
Qed.

(** The same graph, with each list of parents sorted and free of repeats. *)
Definition sort_parents (n : nat) (graph : list (list nat)) : list (list nat) :=
  map (fun v => filter (is_member (parents graph v)) (other_variables n v)) (seq 0 n).

Lemma in_sort_parents n graph v u :
  is_dag n graph -> In u (parents (sort_parents n graph) v) <-> In u (parents graph v).
Proof.
  intro Hdag. unfold sort_parents. rewrite parents_tabulated. destruct (Nat.ltb_spec v n).
  - rewrite filter_In, is_member_true, in_other_variables.
    pose proof (dag_parents n graph v u Hdag). tauto.
  - unfold parents. now rewrite nth_overflow by now rewrite (proj1 Hdag).
Qed.

Lemma sort_parents_in_all_dags n d graph :
  is_dag n graph -> has_in_degree graph d -> In (sort_parents n graph) (all_dags n d).
Proof.
  intros Hdag Hdegree. apply filter_In. split.
  - apply choices_complete. intro v. apply bounded_subsets_complete.
    etransitivity; [|apply (Hdegree v)].
    apply NoDup_incl_length; [apply NoDup_filter, NoDup_other_variables|].
    now intros u [_ Hu%is_member_true]%filter_In.
  - apply (can_extend_order_complete n); [|simpl; lia].
    split; [unfold sort_parents; now rewrite map_length, seq_length|].
    destruct (proj2 Hdag) as (order & Hancestral & Hall). exists order. split; [|easy].
    apply ancestral_subgraph with graph; [|easy]. intros v _ u. now apply in_sort_parents.
Qed.

Theorem all_dags_complete n d graph :
  is_dag n graph -> has_in_degree graph d ->
  exists listed, In listed (all_dags n d) /\ is_subgraph graph listed /\ is_subgraph listed graph.
Proof.
  intros Hdag Hdegree. exists (sort_parents n graph).
  split; [now apply sort_parents_in_all_dags|]. split; intros v u; now apply in_sort_parents.
Qed.

(** * Maximal DAGs *)

Section Completion.
  Variables (graph : list (list nat)) (d : nat).
  Hypothesis Hdegree : has_in_degree graph d.

  (** The parents of v, and then other variables of [earlier], up to d in all. *)
  Definition pad_parents (v : nat) (earlier : list nat) : list nat :=
    let is_parent := is_member (parents graph v) in
    firstn d (filter is_parent earlier ++ filter (fun u => negb (is_parent u)) earlier).

  Lemma pad_parents_spec v earlier :
    NoDup earlier -> incl (parents graph v) earlier ->
    NoDup (pad_parents v earlier) /\ incl (pad_parents v earlier) earlier /\
    incl (parents graph v) (pad_parents v earlier) /\
    length (pad_parents v earlier) = Nat.min d (length earlier).
  Proof.
    intros Hdistinct Hparents. unfold pad_parents. set (sorted := _ ++ _).
    assert (Hsorted : Permutation earlier sorted).
    { unfold sorted. clear. induction earlier as [|u earlier IH]; [easy|]. simpl.
      destruct is_member; simpl; auto using Permutation_cons_app. }
    repeat split.
    - apply (Permutation_NoDup Hsorted) in Hdistinct. rewrite <- (firstn_skipn d) in Hdistinct.
      revert Hdistinct. generalize (skipn d sorted). intro rest.
      induction rest as [|u rest IH]; [now rewrite app_nil_r|]. now intros Hrest%NoDup_remove_1%IH.
    - intros u Hu. rewrite Hsorted, <- (firstn_skipn d sorted). apply in_app_iff. now left.
    - intros u Hu. unfold sorted. rewrite firstn_app, firstn_all2.
      + apply in_app_iff. left. apply filter_In. rewrite is_member_true. auto.
      + etransitivity; [|apply (Hdegree v)]. apply NoDup_incl_length; [now apply NoDup_filter|].
        now intros w [_ Hw%is_member_true]%filter_In.
    - now rewrite firstn_length, Hsorted.
  Qed.

  Fixpoint completed_parents (order : list nat) (v : nat) : list nat :=
    match order with
    | [] => []
    | u :: earlier => if v =? u then pad_parents u earlier else completed_parents earlier v
    end.

  Lemma completed_parents_spec order v :
    is_ancestral graph order -> In v order ->
    NoDup (completed_parents order v) /\ incl (parents graph v) (completed_parents order v) /\
    length (completed_parents order v) <= d.
  Proof.
    induction order as [|u earlier IH]; [easy|]. intros (_ & Hparents & Hearlier) Hv. simpl.
    destruct (Nat.eqb_spec v u) as [->|]; [|apply IH; [easy|destruct Hv; congruence]].
    destruct (pad_parents_spec u earlier (ancestral_NoDup _ _ Hearlier) Hparents)
      as (? & _ & ? & ?).
    repeat split; (easy || lia).
  Qed.

  Lemma completed_order_spec larger order :
    is_ancestral graph order ->
    (forall v, In v order -> parents larger v = completed_parents order v) ->
    is_ancestral larger order /\
    list_sum (map (fun v => length (parents larger v)) order) =
    list_sum (map (Nat.min d) (seq 0 (length order))).
  Proof.
    induction order as [|u earlier IH]; [easy|]. intros (Hnew & Hparents & Hearlier) Hlarger.
    destruct (IH Hearlier) as [Hancestral Hcount].
    { intros v Hv. rewrite Hlarger by now right. simpl. destruct (Nat.eqb_spec v u); congruence. }
    destruct (pad_parents_spec u earlier (ancestral_NoDup _ _ Hearlier) Hparents)
      as (_ & ? & _ & ?).
    cbn [length]. rewrite seq_S, map_app, list_sum_app. simpl. rewrite (Hlarger u) by now left.
    simpl. rewrite Nat.eqb_refl. split; [easy|lia].
  Qed.
End Completion.

Theorem maximal_dags_complete n d graph :
  is_dag n graph -> has_in_degree graph d ->
  exists larger, In larger (maximal_dags n d) /\ is_subgraph graph larger.
Proof.
  intros [Hn [order Horder]] Hdegree.
  pose proof (topological_order_permutation _ _ _ Horder) as Hperm.
  destruct Horder as [Hancestral Hall].
  set (larger := map (completed_parents graph d order) (seq 0 n)).
  assert (Hlarger : forall v,
    NoDup (parents larger v) /\ incl (parents graph v) (parents larger v) /\
    length (parents larger v) <= d).
  { intro v. unfold larger. rewrite parents_tabulated. destruct (Nat.ltb_spec v n).
    - apply completed_parents_spec; [easy..|now apply Hall].
    - unfold parents. rewrite nth_overflow by lia. repeat split; [constructor|easy|simpl; lia]. }
  destruct (completed_order_spec graph d Hdegree larger order Hancestral) as [Hordered Hcount].
  { intros v Hv%Hall%Nat.ltb_lt. unfold larger. now rewrite parents_tabulated, Hv. }
  assert (Hdag : is_dag n larger).
  { split; [unfold larger; now rewrite map_length, seq_length|now exists order]. }
  exists (sort_parents n larger). split; [apply filter_In; split|].
  - apply sort_parents_in_all_dags; [easy|]. intro v. apply Hlarger.
  - rewrite (Permutation_length Hperm), seq_length in Hcount.
    rewrite (Permutation_list_sum (Permutation_map _ Hperm)) in Hcount.
    apply Nat.eqb_eq. rewrite <- Hcount. unfold arc_count, sort_parents. rewrite map_map. f_equal.
    apply map_ext. intro v. apply Permutation_length, NoDup_Permutation;
      [apply NoDup_filter, NoDup_other_variables|apply Hlarger|].
    intro u. rewrite filter_In, is_member_true, in_other_variables.
    pose proof (dag_parents n larger v u Hdag). tauto.
  - intros v u Hu. now apply in_sort_parents, Hlarger.
Qed.

(** * A network is Markov to every larger graph *)

(** The state of the variable u, if the variables [vars] have the states a. *)
Fixpoint lookup_state (vars a : list nat) (u : nat) : nat :=
  match vars, a with
  | v :: other_vars, b :: others => if u =? v then b else lookup_state other_vars others u
  | _, _ => 0
  end.

Lemma lookup_state_project vars x u : In u vars -> lookup_state vars (project vars x) u = value x u.
Proof.
  induction vars as [|v vars IH]; [easy|]. intro Hu. simpl.
  destruct (Nat.eqb_spec u v); [congruence|]. apply IH. destruct Hu; congruence.
Qed.

Lemma lookup_state_in_range arities vars u :
  In u vars ->
  forall a, In a (cells (project vars arities)) -> lookup_state vars a u < value arities u.
Proof.
  induction vars as [|v vars IH]; [easy|]. intros Hu a. simpl.
  intros (b & Hb%in_seq & (rest & <- & Hrest)%in_map_iff)%in_flat_map.
  destruct (Nat.eqb_spec u v) as [->|]; [lia|]. apply IH; [|easy]. destruct Hu; congruence.
Qed.

Theorem markov_subgraph arities graph larger p :
  is_subgraph graph larger -> is_markov arities graph p -> is_markov arities larger p.
Proof.
  intros Hsubgraph (cpts & Hcpts & Hjoint).
  exists (fun v a => cpts v (map (lookup_state (parents larger v) a) (parents graph v))). split.
  - intros v a Hv Ha. apply Hcpts; [easy|]. unfold configurations. specialize (Hsubgraph v).
    induction (parents graph v) as [|u vars IH]; [now left|].
    apply incl_cons_inv in Hsubgraph as [Hu Hvars]. simpl. apply in_flat_map.
    eexists. split; [|now apply in_map, IH].
    apply in_seq. split; [lia|now apply lookup_state_in_range].
  - intros x Hx. rewrite Hjoint by easy. apply product_ext. intros v _. f_equal.
    apply map_ext_in. intros u Hu. symmetry. now apply lookup_state_project, Hsubgraph.
Qed.

Theorem bayes_net_iff_maximal_dag arities d p :
  is_bayes_net arities d p <->
  exists graph, In graph (maximal_dags (length arities) d) /\ is_markov arities graph p.
Proof.
  split.
  - intros (graph & Hdag & Hdegree & Hmarkov).
    destruct (maximal_dags_complete _ _ _ Hdag Hdegree) as (larger & Hin & Hsubgraph).
    eauto using markov_subgraph.
  - intros (graph & [Hdag Hdegree]%maximal_dags_sound & Hmarkov). now exists graph.
Qed.
