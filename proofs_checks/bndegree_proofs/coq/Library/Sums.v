(* Finite sums and products over lists, indicators, and finite distributions. *)
From Coq Require Export Reals List Lra Lia Psatz Bool.
Export ListNotations.
Open Scope R_scope.

(** [sum l f] is the sum of f(x) over the elements x of the list l. *)
Fixpoint sum {A} (l : list A) (f : A -> R) : R :=
  match l with
  | [] => 0
  | x :: tail => f x + sum tail f
  end.

(** [product l f] is the product of f(x) over the elements x of the list l. *)
Fixpoint product {A} (l : list A) (f : A -> R) : R :=
  match l with
  | [] => 1
  | x :: tail => f x * product tail f
  end.

(** [indicator b] is 1 if b holds, and 0 otherwise. *)
Definition indicator (b : bool) : R := if b then 1 else 0.

(** [Rltb x y] is the truth value of x < y. *)
Definition Rltb (x y : R) : bool := if Rlt_dec x y then true else false.

(** [Rleb x y] is the truth value of x ≤ y. *)
Definition Rleb (x y : R) : bool := if Rle_dec x y then true else false.

(** p is a distribution on the finite list [space]: its values there are nonnegative and sum
    to 1. *)
Definition is_distribution {A} (space : list A) (p : A -> R) : Prop :=
  (forall x, In x space -> 0 <= p x) /\ sum space p = 1.

(** [mass space p event] is P(event), the sum of p(x) over the x in [space] that satisfy
    [event]. *)
Definition mass {A} (space : list A) (p : A -> R) (event : A -> bool) : R :=
  sum space (fun x => indicator (event x) * p x).

Lemma Rltb_spec x y : BoolSpec (x < y) (y <= x) (Rltb x y).
Proof. unfold Rltb. destruct Rlt_dec; constructor; lra. Qed.

Lemma Rleb_spec x y : BoolSpec (x <= y) (y < x) (Rleb x y).
Proof. unfold Rleb. destruct Rle_dec; constructor; lra. Qed.

Lemma Rltb_true x y : Rltb x y = true <-> x < y.
Proof. destruct (Rltb_spec x y); split; (easy || lra). Qed.

Lemma Rltb_false x y : Rltb x y = false <-> y <= x.
Proof. destruct (Rltb_spec x y); split; (easy || lra). Qed.

Lemma Rleb_true x y : Rleb x y = true <-> x <= y.
Proof. destruct (Rleb_spec x y); split; (easy || lra). Qed.

Lemma Rleb_false x y : Rleb x y = false <-> y < x.
Proof. destruct (Rleb_spec x y); split; (easy || lra). Qed.

Lemma indicator_range b : 0 <= indicator b <= 1.
Proof. destruct b; simpl; lra. Qed.

Lemma indicator_nonneg b : 0 <= indicator b.
Proof. apply indicator_range. Qed.

Lemma indicator_and a b : indicator (a && b) = indicator a * indicator b.
Proof. destruct a, b; simpl; lra. Qed.

Lemma indicator_negb b : indicator (negb b) = 1 - indicator b.
Proof. destruct b; simpl; lra. Qed.

Lemma indicator_le a b : (a = true -> b = true) -> indicator a <= indicator b.
Proof. destruct a; intro H; [rewrite H by easy; lra | apply indicator_nonneg]. Qed.

Section Sums.
  Context {A : Type}.
  Implicit Types (l : list A) (f g : A -> R).

  Lemma sum_le l f g : (forall x, In x l -> f x <= g x) -> sum l f <= sum l g.
  Proof. induction l; simpl; intro H; [lra | apply Rplus_le_compat; auto]. Qed.

  Lemma sum_ext l f g : (forall x, In x l -> f x = g x) -> sum l f = sum l g.
  Proof. induction l; simpl; intro H; [lra | f_equal; auto]. Qed.

  Lemma sum_plus l f g : sum l (fun x => f x + g x) = sum l f + sum l g.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_minus l f g : sum l (fun x => f x - g x) = sum l f - sum l g.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_opp l f : sum l (fun x => - f x) = - sum l f.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_scale l c f : sum l (fun x => c * f x) = c * sum l f.
  Proof. induction l as [|x l IH]; simpl; rewrite ?IH; ring. Qed.

  Lemma sum_scale_r l c f : sum l (fun x => f x * c) = sum l f * c.
  Proof. induction l as [|x l IH]; simpl; rewrite ?IH; ring. Qed.

  Lemma sum_div l c f : sum l (fun x => f x / c) = sum l f / c.
  Proof. apply sum_scale_r. Qed.

  Lemma sum_const l c : sum l (fun _ => c) = INR (length l) * c.
  Proof. induction l; cbn [sum length]; [simpl | rewrite S_INR]; lra. Qed.

  Lemma sum_zero l f : (forall x, In x l -> f x = 0) -> sum l f = 0.
  Proof. intro H. rewrite (sum_ext _ _ _ H), sum_const. ring. Qed.

  Lemma sum_nonneg l f : (forall x, In x l -> 0 <= f x) -> 0 <= sum l f.
  Proof. intros H%sum_le. rewrite sum_const in H. lra. Qed.

  Lemma sum_le_const l f c : (forall x, In x l -> f x <= c) -> sum l f <= INR (length l) * c.
  Proof. rewrite <- sum_const. apply sum_le. Qed.

  Lemma sum_app l1 l2 f : sum (l1 ++ l2) f = sum l1 f + sum l2 f.
  Proof. induction l1; simpl; lra. Qed.

  Lemma sum_filter l event f : sum (filter event l) f = sum l (fun x => indicator (event x) * f x).
  Proof. induction l as [|x l IH]; simpl; [|destruct (event x); simpl]; lra. Qed.

  Lemma term_le_sum l f x : (forall y, In y l -> 0 <= f y) -> In x l -> f x <= sum l f.
  Proof.
    intros Hsign (before & after & ->)%in_split. rewrite sum_app. simpl.
    assert (0 <= sum before f) by (apply sum_nonneg; auto with datatypes).
    assert (0 <= sum after f) by (apply sum_nonneg; auto with datatypes).
    lra.
  Qed.

  Lemma sum_single l f x :
    NoDup l -> In x l -> (forall y, In y l -> y <> x -> f y = 0) -> sum l f = f x.
  Proof.
    intros Hunique (before & after & ->)%in_split Hzero. apply NoDup_remove_2 in Hunique.
    rewrite sum_app. simpl. rewrite !sum_zero; [ring | |];
      (intros y Hy; apply Hzero; [|intros ->]; auto with datatypes).
  Qed.

  Lemma sum_select l (is_selected : A -> bool) f x :
    NoDup l -> In x l -> (forall y, In y l -> is_selected y = true <-> y = x) ->
    sum l (fun y => indicator (is_selected y) * f y) = f x.
  Proof.
    intros Hunique Hx Hselected. rewrite (sum_single _ _ x); auto.
    - rewrite (proj2 (Hselected x Hx)) by easy. simpl. ring.
    - intros y Hy Hne. destruct (is_selected y) eqn:Hcase; [now apply Hselected in Hcase|].
      simpl. ring.
  Qed.

  Lemma indicator_existsb l (event : A -> bool) :
    indicator (existsb event l) <= sum l (fun x => indicator (event x)).
  Proof.
    induction l as [|x l IH]; simpl; [lra|].
    destruct (event x), (existsb event l); simpl in *; lra.
  Qed.

  Lemma product_ext l f g : (forall x, In x l -> f x = g x) -> product l f = product l g.
  Proof. induction l; simpl; intro H; [lra | f_equal; auto]. Qed.

  Lemma product_nonneg l f : (forall x, In x l -> 0 <= f x) -> 0 <= product l f.
  Proof. induction l; simpl; intro H; [lra | apply Rmult_le_pos; auto]. Qed.

  Lemma product_pos l f : (forall x, In x l -> 0 < f x) -> 0 < product l f.
  Proof. induction l; simpl; intro H; [lra | apply Rmult_lt_0_compat; auto]. Qed.

  Lemma product_le l f g : (forall x, In x l -> 0 <= f x <= g x) -> product l f <= product l g.
  Proof.
    induction l as [|x l IH]; simpl; intro H; [lra|].
    apply Rmult_le_compat; try (apply H; now left); auto.
    apply product_nonneg. intros. apply H. now right.
  Qed.

  Lemma product_mult l f g : product l (fun x => f x * g x) = product l f * product l g.
  Proof. induction l as [|x l IH]; simpl; rewrite ?IH; ring. Qed.

  Lemma product_const l c : product l (fun _ => c) = c ^ length l.
  Proof. induction l as [|x l IH]; simpl; now rewrite ?IH. Qed.

  Lemma product_app l1 l2 f : product (l1 ++ l2) f = product l1 f * product l2 f.
  Proof. induction l1 as [|x l IH]; simpl; rewrite ?IH; ring. Qed.

  Lemma product_zero l f x : In x l -> f x = 0 -> product l f = 0.
  Proof.
    intros (before & after & ->)%in_split Hx. rewrite product_app. simpl. rewrite Hx. ring.
  Qed.

  Lemma exp_sum l f : exp (sum l f) = product l (fun x => exp (f x)).
  Proof. induction l as [|x l IH]; simpl; [apply exp_0 | now rewrite exp_plus, IH]. Qed.

  Lemma indicator_forallb l (event : A -> bool) :
    indicator (forallb event l) = product l (fun x => indicator (event x)).
  Proof. induction l as [|x l IH]; simpl; [easy | now rewrite indicator_and, IH]. Qed.
End Sums.

Lemma sum_map {A B} (h : A -> B) l f : sum (map h l) f = sum l (fun x => f (h x)).
Proof. induction l; simpl; lra. Qed.

Lemma product_map {A B} (h : A -> B) l f : product (map h l) f = product l (fun x => f (h x)).
Proof. induction l as [|x l IH]; simpl; now rewrite ?IH. Qed.

Lemma sum_flat_map {A B} (h : A -> list B) l f :
  sum (flat_map h l) f = sum l (fun x => sum (h x) f).
Proof. induction l as [|x l IH]; simpl; now rewrite ?sum_app, ?IH. Qed.

Lemma sum_swap {A B} (l1 : list A) (l2 : list B) f :
  sum l1 (fun x => sum l2 (f x)) = sum l2 (fun y => sum l1 (fun x => f x y)).
Proof.
  induction l1 as [|x l IH]; simpl; [now rewrite sum_zero | now rewrite sum_plus, IH].
Qed.

Lemma sum_select_nat size i f :
  (i < size)%nat -> sum (seq 0 size) (fun j => indicator (Nat.eqb j i) * f j) = f i.
Proof.
  intro Hi. apply sum_select; [apply seq_NoDup | apply in_seq; lia | intros; apply Nat.eqb_eq].
Qed.

Section Mass.
  Context {A : Type} (space : list A) (p : A -> R).

  Lemma mass_ext event1 event2 :
    (forall x, In x space -> event1 x = event2 x) -> mass space p event1 = mass space p event2.
  Proof. intro H. apply sum_ext. intros x Hx. now rewrite H. Qed.

  Hypothesis Hp : is_distribution space p.

  Lemma distribution_le_1 x : In x space -> p x <= 1.
  Proof. rewrite <- (proj2 Hp). apply term_le_sum, Hp. Qed.

  Lemma mass_le event1 event2 :
    (forall x, In x space -> event1 x = true -> event2 x = true) ->
    mass space p event1 <= mass space p event2.
  Proof.
    intro H. apply sum_le. intros x Hx.
    apply Rmult_le_compat_r; [now apply Hp | now apply indicator_le, H].
  Qed.

  Lemma mass_nonneg event : 0 <= mass space p event.
  Proof.
    apply sum_nonneg. intros. apply Rmult_le_pos; [apply indicator_nonneg | now apply Hp].
  Qed.

  Lemma mass_negb event : mass space p (fun x => negb (event x)) = 1 - mass space p event.
  Proof.
    unfold mass. rewrite <- (proj2 Hp), <- sum_minus. apply sum_ext. intros.
    rewrite indicator_negb. ring.
  Qed.

  Lemma mass_le_1 event : mass space p event <= 1.
  Proof. generalize (mass_nonneg (fun x => negb (event x))). rewrite mass_negb. lra. Qed.

  Lemma mass_true : mass space p (fun _ => true) = 1.
  Proof. unfold mass. rewrite sum_scale, (proj2 Hp). simpl. ring. Qed.
End Mass.
