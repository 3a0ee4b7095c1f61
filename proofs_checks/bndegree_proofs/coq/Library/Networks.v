(* Bayesian networks on n variables 0, ..., n − 1 with finite alphabets, and their cells.
   NetworkMarginals.v has the lemmas on marginal and conditional probabilities. *)
From Coq Require Export Permutation.
From BnDegree.Library Require Export Sums.

(** [value x v] is entry v of the list x: the state of variable v in a cell, or its number of
    states in a list of arities. *)
Definition value (x : list nat) (v : nat) : nat := nth v x 0%nat.

(** [variables arities] lists the variables 0, ..., n − 1, where n is the length of [arities]. *)
Definition variables (arities : list nat) : list nat := seq 0 (length arities).

(** [states arities v] lists the states of variable v, numbered from 0. *)
Definition states (arities : list nat) (v : nat) : list nat := seq 0 (value arities v).

(** [cells arities] lists the sample space: every way to give each variable one of its states.
    The paper's {0, 1}ⁿ is the case in which every arity is 2. *)
Fixpoint cells (arities : list nat) : list (list nat) :=
  match arities with
  | [] => [[]]
  | arity :: rest => flat_map (fun b => map (cons b) (cells rest)) (seq 0 arity)
  end.

(** [project vars x] lists the entries of x at the variables [vars]. *)
Definition project (vars x : list nat) : list nat := map (value x) vars.

(** [has_values vars a x] says that the variables [vars] have the states a in the cell x. *)
Definition has_values (vars a x : list nat) : bool :=
  if list_eq_dec Nat.eq_dec (project vars x) a then true else false.

(** A directed graph is the list of its variables' parent lists; [parents graph v] is entry v. *)
Definition parents (graph : list (list nat)) (v : nat) : list nat := nth v graph [].

(** The list [vars] has no repeats, and each of its variables has all of its parents later in the
    list. So it is X_k, ..., X_1 for the start of a topological order. *)
Fixpoint is_ancestral (graph : list (list nat)) (vars : list nat) : Prop :=
  match vars with
  | [] => True
  | v :: earlier => ~ In v earlier /\ incl (parents graph v) earlier /\ is_ancestral graph earlier
  end.

(** [order] is X_n, ..., X_1 for a topological order of all n variables. *)
Definition is_topological_order (n : nat) (graph : list (list nat)) (order : list nat) : Prop :=
  is_ancestral graph order /\ forall v, In v order <-> (v < n)%nat.

(** [graph] is a DAG on n variables: it has some topological order, which need not be
    0, ..., n − 1. *)
Definition is_dag (n : nat) (graph : list (list nat)) : Prop :=
  length graph = n /\ exists order, is_topological_order n graph order.

(** Every variable of [graph] has at most d parents. *)
Definition has_in_degree (graph : list (list nat)) (d : nat) : Prop :=
  forall v, (length (parents graph v) <= d)%nat.

(** [configurations arities graph v] lists the joint states of the parents of v, which index the
    rows of its conditional probability table. *)
Definition configurations arities graph (v : nat) : list (list nat) :=
  cells (project (parents graph v) arities).

(** [cpt_size arities graph v] is the number of entries in the conditional probability table of v.
    It is 2^(d+1) for d binary parents of a binary variable. *)
Definition cpt_size arities graph (v : nat) : nat :=
  length (configurations arities graph v) * value arities v.

(** Conditional probability tables: [cpts v a b] is the probability that variable v has the state b
    given that its parents have the states a. *)
Definition cpt_family : Type := nat -> list nat -> nat -> R.

(** Every row of every table in [cpts] is a distribution. *)
Definition are_cpts arities graph (cpts : cpt_family) : Prop :=
  forall v a, (v < length arities)%nat -> In a (configurations arities graph v) ->
    is_distribution (states arities v) (cpts v a).

(** [partial_joint vars graph cpts x] is the product, over the variables v in [vars], of the table
    entry of x_v given the states of its parents in x. *)
Definition partial_joint (vars : list nat) graph (cpts : cpt_family) (x : list nat) : R :=
  product vars (fun v => cpts v (project (parents graph v) x) (value x v)).

(** [joint arities graph cpts] is the distribution of the Bayesian network: that product over all
    variables. *)
Definition joint arities graph (cpts : cpt_family) : list nat -> R :=
  partial_joint (variables arities) graph cpts.

(** P is Markov to [graph]: it is the distribution of a Bayesian network on that graph. *)
Definition is_markov arities graph (p : list nat -> R) : Prop :=
  exists cpts, are_cpts arities graph cpts /\
    forall x, In x (cells arities) -> p x = joint arities graph cpts x.

(** P is Markov to some DAG in which every variable has at most d parents. *)
Definition is_bayes_net arities (d : nat) (p : list nat -> R) : Prop :=
  exists graph,
    is_dag (length arities) graph /\ has_in_degree graph d /\ is_markov arities graph p.

(** [has_family graph v a b x] says that in the cell x the parents of v have the states a, and v has
    the state b. *)
Definition has_family graph (v : nat) (a : list nat) (b : nat) (x : list nat) : bool :=
  has_values (parents graph v) a x && Nat.eqb (value x v) b.

(** [parent_mass arities graph p v a] is P(a), the probability that the parents of v have the
    states a. *)
Definition parent_mass arities graph (p : list nat -> R) v a : R :=
  mass (cells arities) p (has_values (parents graph v) a).

(** [family_mass arities graph p v a b] is P(a, b), the probability that the parents of v have the
    states a and v has the state b. *)
Definition family_mass arities graph (p : list nat -> R) v a b : R :=
  mass (cells arities) p (has_family graph v a b).

(** [update x v b] is the cell x with the state of variable v replaced by b. *)
Fixpoint update (x : list nat) (v b : nat) : list nat :=
  match x, v with
  | [], _ => []
  | _ :: rest, O => b :: rest
  | state :: rest, S u => state :: update rest u b
  end.

(** [assignments arities vars] lists the joint states of the variables [vars], each as a cell in
    which all other variables are 0. *)
Fixpoint assignments (arities vars : list nat) : list (list nat) :=
  match vars with
  | [] => [repeat 0%nat (length arities)]
  | v :: earlier =>
      flat_map (fun x => map (update x v) (states arities v)) (assignments arities earlier)
  end.

(** f(x) depends only on the states in x of the variables [vars]. *)
Definition depends_only_on {T} (vars : list nat) (f : list nat -> T) : Prop :=
  forall x y, (forall v, In v vars -> value x v = value y v) -> f x = f y.

Lemma in_variables arities v : In v (variables arities) <-> (v < length arities)%nat.
Proof. unfold variables. rewrite in_seq. lia. Qed.

Lemma in_states arities v b : In b (states arities v) <-> (b < value arities v)%nat.
Proof. unfold states. rewrite in_seq. lia. Qed.

Lemma has_values_true vars a x : has_values vars a x = true <-> project vars x = a.
Proof. unfold has_values. now destruct list_eq_dec. Qed.

Lemma project_ext vars : depends_only_on vars (project vars).
Proof. intros x y. apply map_ext_in. Qed.

Lemma NoDup_flat_map_injective {A B C} (f : A -> B -> C) l1 l2 :
  NoDup l1 -> NoDup l2 ->
  (forall a b a' b', In a l1 -> In a' l1 -> f a b = f a' b' -> a = a' /\ b = b') ->
  NoDup (flat_map (fun a => map (f a) l2) l1).
Proof.
  intros H1 H2. induction H1 as [|a l1 Hnew _ IH]; intro Hinjective; simpl; [constructor|].
  assert (Hrest : NoDup (flat_map (fun a => map (f a) l2) l1)) by auto with datatypes.
  clear IH. revert Hrest. generalize l2 at 1 3. intros others Hrest.
  induction H2 as [|b l2 Hfresh _ IH]; simpl; [easy|]. constructor; [|easy].
  rewrite in_app_iff, in_flat_map, in_map_iff.
  intros [(b' & Heq & Hb') | (a' & Ha' & (b' & Heq & _)%in_map_iff)];
    apply Hinjective in Heq as [? ?]; subst; auto with datatypes.
Qed.

Lemma NoDup_cells arities : NoDup (cells arities).
Proof.
  induction arities as [|arity rest IH]; simpl; [now repeat constructor|].
  apply NoDup_flat_map_injective; [apply seq_NoDup | easy | now injection 3].
Qed.

Lemma in_cells arities x :
  In x (cells arities) <->
  length x = length arities /\
  forall v, (v < length arities)%nat -> (value x v < value arities v)%nat.
Proof.
  revert x. induction arities as [|arity rest IH]; intro x; simpl.
  - destruct x; simpl; intuition (easy || lia).
  - rewrite in_flat_map. split.
    + intros (b & Hb%in_seq & (y & <- & [Hlength Hy]%IH)%in_map_iff). split; [simpl; lia|].
      intros [|v] Hv; [cbn; lia | apply Hy; lia].
    + destruct x as [|b y]; intros [Hlength Hx]; [easy|]. exists b. split.
      * apply in_seq. specialize (Hx 0%nat). cbn in Hx. lia.
      * apply in_map, IH. split; [simpl in Hlength; lia|]. intros v Hv. apply (Hx (S v)). lia.
Qed.

Lemma length_cells arities : length (cells arities) = fold_right Nat.mul 1%nat arities.
Proof.
  induction arities as [|arity rest IH]; simpl; [easy|]. rewrite <- IH. generalize 0%nat.
  induction arity as [|arity IHarity]; intro start; simpl; [easy|].
  now rewrite app_length, map_length, IHarity.
Qed.

Lemma length_cells_le arities s :
  (forall arity, In arity arities -> (arity <= s)%nat) ->
  (length (cells arities) <= s ^ length arities)%nat.
Proof.
  rewrite length_cells. induction arities; simpl; intro H; [lia | apply Nat.mul_le_mono; auto].
Qed.

Lemma value_in_states arities x v :
  In x (cells arities) -> (v < length arities)%nat -> In (value x v) (states arities v).
Proof. intros [_ Hx]%in_cells Hv. now apply in_states, Hx. Qed.

Lemma project_in_cells arities vars x :
  (forall v, In v vars -> (value x v < value arities v)%nat) ->
  In (project vars x) (cells (project vars arities)).
Proof.
  induction vars as [|v vars IH]; simpl; intro H; [now left|].
  apply in_flat_map. exists (value x v). split; [|apply in_map; auto].
  apply in_seq. specialize (H v (or_introl eq_refl)). lia.
Qed.

Lemma length_update x v b : length (update x v b) = length x.
Proof. revert v. induction x; intros [|v]; simpl; auto. Qed.

Lemma value_update_same x v b : (v < length x)%nat -> value (update x v b) v = b.
Proof.
  revert v. induction x as [|state x IH]; intros [|v] H; simpl in *; try easy. apply IH. lia.
Qed.

Lemma value_update_other x v b u : u <> v -> value (update x v b) u = value x u.
Proof.
  revert v u. induction x as [|state x IH]; intros [|v] [|u] H; simpl in *; try easy.
  apply IH. lia.
Qed.

Lemma depends_only_on_update {T} vars (f : list nat -> T) x v b :
  depends_only_on vars f -> ~ In v vars -> f (update x v b) = f x.
Proof. intros Hf Hv. apply Hf. intros u Hu. apply value_update_other. congruence. Qed.

Lemma depends_only_on_incl {T} vars larger (f : list nat -> T) :
  depends_only_on vars f -> incl vars larger -> depends_only_on larger f.
Proof. intros Hf Hincl x y H. auto. Qed.

Lemma cell_ext x y : length x = length y -> (forall v, value x v = value y v) -> x = y.
Proof. intros Hlength H. apply (nth_ext _ _ 0%nat 0%nat Hlength). intros v _. apply H. Qed.

Lemma in_assignments arities vars x :
  NoDup vars -> incl vars (variables arities) ->
  In x (assignments arities vars) <->
  length x = length arities /\
  forall v, (In v vars -> (value x v < value arities v)%nat) /\ (~ In v vars -> value x v = 0%nat).
Proof.
  intro Hunique. revert x. induction Hunique as [|v vars Hnew _ IH]; intros x Hincl; simpl.
  - split.
    + intros [<- | []]. split; [apply repeat_length|]. split; [easy | intro; apply nth_repeat].
    + intros [Hlength Hx]. left. apply cell_ext; [now rewrite repeat_length|].
      intro v. rewrite (proj2 (Hx v)) by easy. apply nth_repeat.
  - apply incl_cons_inv in Hincl as [Hv%in_variables Hincl]. rewrite in_flat_map. split.
    + intros (y & [Hlength Hy]%IH & (b & <- & Hb%in_states)%in_map_iff); [|easy].
      split; [now rewrite length_update|]. intro u. destruct (Nat.eq_dec u v) as [-> | Hne].
      * rewrite value_update_same by lia. tauto.
      * rewrite value_update_other by easy. specialize (Hy u). intuition congruence.
    + intros [Hlength Hx]. exists (update x v 0). split.
      * apply IH; [easy|]. split; [now rewrite length_update|].
        intro u. destruct (Nat.eq_dec u v) as [-> | Hne].
        -- rewrite value_update_same by lia. tauto.
        -- rewrite value_update_other by easy. specialize (Hx u). intuition congruence.
      * apply in_map_iff. exists (value x v). split; [|apply in_states, Hx; now left].
        apply cell_ext; [now rewrite !length_update|].
        intro u. destruct (Nat.eq_dec u v) as [-> | Hne].
        -- apply value_update_same. rewrite length_update. lia.
        -- now rewrite !value_update_other.
Qed.

Lemma NoDup_assignments arities vars :
  NoDup vars -> incl vars (variables arities) -> NoDup (assignments arities vars).
Proof.
  induction 1 as [|v vars Hnew Hunique IH]; intro Hincl; simpl; [now repeat constructor|].
  apply incl_cons_inv in Hincl as [Hv%in_variables Hincl].
  apply NoDup_flat_map_injective; [auto | apply seq_NoDup|].
  intros x b y c [Hxlength Hx]%in_assignments [Hylength Hy]%in_assignments Heq; try easy. split.
  - apply cell_ext; [lia|]. intro u. destruct (Nat.eq_dec u v) as [-> | Hne].
    + now rewrite (proj2 (Hx v)), (proj2 (Hy v)).
    + now rewrite <- (value_update_other x v b), Heq, value_update_other.
  - rewrite <- (value_update_same x v b), Heq by lia. apply value_update_same. lia.
Qed.

Lemma ancestral_NoDup graph vars : is_ancestral graph vars -> NoDup vars.
Proof. induction vars; simpl; constructor; tauto. Qed.

Lemma ancestral_suffix graph later vars :
  is_ancestral graph (later ++ vars) -> is_ancestral graph vars.
Proof. induction later; simpl; tauto. Qed.

Lemma ancestral_parents graph vars v :
  is_ancestral graph vars -> In v vars -> incl (parents graph v) vars.
Proof.
  induction vars as [|u vars IH]; [easy|].
  intros (_ & Hparents & Hvars) [-> | Hv]; auto with datatypes.
Qed.

Lemma topological_order_permutation n graph order :
  is_topological_order n graph order -> Permutation order (seq 0 n).
Proof.
  intros [Hunique%ancestral_NoDup Hall]. apply NoDup_Permutation; [easy | apply seq_NoDup|].
  intro v. rewrite Hall, in_seq. lia.
Qed.

Lemma dag_parents n graph v u : is_dag n graph -> In u (parents graph v) -> (u < n)%nat /\ u <> v.
Proof.
  intros (Hlength & order & Horder & Hall) Hu. destruct (Nat.le_gt_cases n v) as [Hv | Hv%Hall].
  - unfold parents in Hu. now rewrite nth_overflow in Hu by lia.
  - apply in_split in Hv as (later & earlier & ->).
    apply ancestral_suffix in Horder as (Hnew & Hparents & _). apply Hparents in Hu.
    split; [apply Hall; auto with datatypes | congruence].
Qed.

Lemma project_in_configurations arities graph v x :
  is_dag (length arities) graph -> In x (cells arities) ->
  In (project (parents graph v) x) (configurations arities graph v).
Proof.
  intros Hdag [_ Hx]%in_cells. apply project_in_cells. intros u Hu.
  now apply Hx, (dag_parents _ graph v).
Qed.

(* With at most s states per variable and d parents, a table has at most s^(d+1) entries. *)
Lemma cpt_size_le arities graph s d v :
  (1 <= s)%nat -> (forall u, (value arities u <= s)%nat) -> has_in_degree graph d ->
  (cpt_size arities graph v <= s ^ (d + 1))%nat.
Proof.
  intros Hs Harities Hdegree. rewrite Nat.pow_add_r, Nat.pow_1_r.
  apply Nat.mul_le_mono; [|apply Harities]. etransitivity.
  - apply (length_cells_le _ s). now intros arity (u & <- & _)%in_map_iff.
  - apply Nat.pow_le_mono_r; [lia|]. unfold project. rewrite map_length. apply Hdegree.
Qed.
