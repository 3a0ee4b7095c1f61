(** The enumeration of all DAGs with bounded in-degree. *)
From BnDegree.Library Require Export Networks.
Local Open Scope nat_scope.

(** [is_member l v] says that v is in the list l. *)
Definition is_member (l : list nat) (v : nat) : bool := existsb (Nat.eqb v) l.

(** Every subsequence of l with at most d elements. *)
Fixpoint bounded_subsets (l : list nat) (d : nat) : list (list nat) :=
  match l, d with
  | v :: rest, S smaller => bounded_subsets rest d ++ map (cons v) (bounded_subsets rest smaller)
  | _, _ => [[]]
  end.

(** Every way to choose, for each variable of [vars], one element of its list of [options]. *)
Fixpoint choices {A} (options : nat -> list A) (vars : list nat) : list (list A) :=
  match vars with
  | [] => [[]]
  | v :: rest => flat_map (fun a => map (cons a) (choices options rest)) (options v)
  end.

(** The variables 0, ..., n − 1 other than v. *)
Definition other_variables (n v : nat) : list nat := remove Nat.eq_dec v (seq 0 n).

(** Topological sorting can add [step_count] more variables to [order], each after its parents. *)
Fixpoint can_extend_order (graph : list (list nat)) (step_count : nat) (order : list nat) : bool :=
  match step_count with
  | O => true
  | S remaining =>
      let is_ready v := negb (is_member order v) && forallb (is_member order) (parents graph v) in
      match find is_ready (seq 0 (length graph)) with
      | Some v => can_extend_order graph remaining (v :: order)
      | None => false
      end
  end.

(** Every DAG on n variables with in-degree at most d, with each list of parents in increasing
    order. *)
Definition all_dags (n d : nat) : list (list (list nat)) :=
  filter (fun graph => can_extend_order graph n [])
    (choices (fun v => bounded_subsets (other_variables n v) d) (seq 0 n)).

(** The number of arcs of a graph. *)
Definition arc_count (graph : list (list nat)) : nat := list_sum (map (@length nat) graph).

(** The DAGs of [all_dags n d] that have the most arcs, which is Σ over k < n of min(k, d). *)
Definition maximal_dags (n d : nat) : list (list (list nat)) :=
  filter (fun graph => arc_count graph =? list_sum (map (Nat.min d) (seq 0 n))) (all_dags n d).

(** Every arc of [graph] is an arc of [larger]. *)
Definition is_subgraph (graph larger : list (list nat)) : Prop :=
  forall v, incl (parents graph v) (parents larger v).
