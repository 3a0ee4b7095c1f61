(* Each element of a list, with the list of the others. *)
From BnDegree.Library Require Import Sampling.

(** [sum_selections l f] is the sum of f(x, l without x) over the indices of the list l, where x is
    the element at that index. *)
Fixpoint sum_selections {A} (l : list A) (f : A -> list A -> R) : R :=
  match l with
  | [] => 0
  | first :: rest => f first rest + sum_selections rest (fun x others => f x (first :: others))
  end.

Section Selections.
  Context {A : Type}.
  Implicit Types (l : list A) (f g : A -> list A -> R).

  Lemma sum_selections_le l :
    forall f g,
      (forall before x after, l = before ++ x :: after ->
         f x (before ++ after) <= g x (before ++ after)) ->
      sum_selections l f <= sum_selections l g.
  Proof.
    induction l as [|first rest IH]; simpl; intros f g H; [lra|].
    apply Rplus_le_compat; [now apply (H [])|].
    apply IH. intros before x after ->. now apply (H (first :: before)).
  Qed.

  Lemma sum_selections_ext l f g :
    (forall before x after, l = before ++ x :: after ->
       f x (before ++ after) = g x (before ++ after)) ->
    sum_selections l f = sum_selections l g.
  Proof.
    intro H. apply Rle_antisym; apply sum_selections_le; intros; rewrite H; auto with real.
  Qed.

  Lemma sum_selections_elements l (h : A -> R) : sum_selections l (fun x _ => h x) = sum l h.
  Proof. induction l as [|x l IH]; simpl; now rewrite ?IH. Qed.

  Lemma sum_selections_plus l :
    forall f g, sum_selections l (fun x r => f x r + g x r) =
      sum_selections l f + sum_selections l g.
  Proof. induction l as [|x l IH]; simpl; intros; rewrite ?IH; ring. Qed.

  Lemma sum_selections_scale l c :
    forall f, sum_selections l (fun x r => c * f x r) = c * sum_selections l f.
  Proof. induction l as [|x l IH]; simpl; intros; rewrite ?IH; ring. Qed.

  Lemma sum_selections_swap l :
    forall f : A -> A -> list A -> R,
      sum_selections l (fun x r => sum_selections r (fun y r' => f x y r')) =
      sum_selections l (fun x r => sum_selections r (fun y r' => f y x r')).
  Proof.
    induction l as [|first rest IH]; simpl; intro f; [easy|].
    rewrite !sum_selections_plus, (IH (fun x y r => f x y (first :: r))).
    change (fun y r => f first y r) with (f first). ring.
  Qed.

  (* Independent draws are exchangeable. *)
  Lemma expectation_selections (space : list A) p m :
    forall f, expectation space p (S m) (fun s => sum_selections s f) =
              INR (S m) * sum space (fun x => p x * expectation space p m (f x)).
  Proof.
    induction m as [|m IH]; intro f.
    - simpl. rewrite Rmult_1_l. apply sum_ext. intros. ring.
    - change (sum space (fun first => p first * expectation space p (S m)
               (fun s => f first s + sum_selections s (fun x r => f x (first :: r))))
              = INR (S (S m)) * sum space (fun x => p x * expectation space p (S m) (f x))).
      erewrite sum_ext by (intros; rewrite expectation_plus, IH; apply Rmult_plus_distr_l).
      rewrite sum_plus, (S_INR (S m)), Rmult_plus_distr_r, Rmult_1_l, Rplus_comm. f_equal.
      erewrite sum_ext by (intros; rewrite <- 2 sum_scale; reflexivity).
      rewrite sum_swap, <- sum_scale. apply sum_ext. intros x _. cbn [expectation].
      rewrite <- !sum_scale. apply sum_ext. intros. ring.
  Qed.
End Selections.
