(* Conditional independence, and sampling one variable given the others. *)
From BnDegree.Library Require Import Sampling Elementary Grouping LabelledSampling.

(** [cell_dec] decides whether two lists of states are equal. *)
Definition cell_dec : forall x y : list nat, {x = y} + {x <> y} := list_eq_dec Nat.eq_dec.

(** [context_dec] decides whether two pairs of lists of states are equal. *)
Definition context_dec (x y : list nat * list nat) : {x = y} + {x <> y}.
Proof. decide equality; apply cell_dec. Defined.

(** Under p, child(X) is independent of others(X) given given(X): for every event A of the first,
    every event B of the second and every value a of the third,
    P(a, A, B)·P(a) = P(a, A)·P(a, B). *)
Definition is_conditionally_independent {A} (space : list A) (p : A -> R)
    (child : A -> nat) (others given : A -> list nat) : Prop :=
  forall (child_event : nat -> bool) (others_event : list nat -> bool) (a : list nat),
    let is_given x := equals cell_dec (given x) a in
    mass space p (fun x => is_given x && others_event (others x) && child_event (child x))
    * mass space p is_given
    = mass space p (fun x => is_given x && child_event (child x))
      * mass space p (fun x => is_given x && others_event (others x)).

Lemma conditional_independence_map {A} (space : list A) p child others given merge summarize :
  is_conditionally_independent space p child others given ->
  is_conditionally_independent space p
    (fun x => merge (child x)) (fun x => summarize (others x)) given.
Proof.
  intros H child_event others_event.
  apply (H (fun b => child_event (merge b)) (fun c => others_event (summarize c))).
Qed.

Lemma context_equals a c a' c' :
  equals context_dec (a, c) (a', c') = equals cell_dec a a' && equals cell_dec c c'.
Proof. apply eq_true_iff_eq. rewrite andb_true_iff, !equals_true. apply pair_equal_spec. Qed.

(* Given context(X), child(X) is drawn from the row cpt(context(X)). *)
Definition is_drawn_from {A K} (space : list A) (p : A -> R) (context : A -> K) (child : A -> nat)
    (state_count : nat) (cpt : K -> nat -> R) : Prop :=
  (forall k, is_distribution (seq 0 state_count) (cpt k)) /\
  forall g,
    sum space (fun x => p x * g (context x) (child x)) =
    sum space (fun x =>
      p x * sum (seq 0 state_count) (fun b => cpt (context x) b * g (context x) b)).

Section Conditional.
  Context {A : Type} (space : list A) (p : A -> R).
  Variables (child : A -> nat) (others given : A -> list nat) (state_count : nat).
  Hypothesis Hp : is_distribution space p.
  Hypothesis Hchild : forall x, In x space -> (child x < state_count)%nat.

  Let margin a := mass space p (fun x => equals cell_dec (given x) a).
  Let cell a b := mass space p (fun x => equals cell_dec (given x) a && Nat.eqb (child x) b).
  Let cpt a b := if Rltb 0 (margin a) then cell a b / margin a else indicator (Nat.eqb b 0).

  Lemma conditional_is_distribution a : is_distribution (seq 0 state_count) (cpt a).
  Proof.
    unfold cpt. destruct (Rltb_spec 0 (margin a)) as [Hmargin|_]; split.
    - intros. apply div_nonneg; now apply mass_nonneg.
    - rewrite sum_div. replace (sum _ (cell a)) with (margin a); [field; lra|].
      unfold cell, mass. rewrite sum_swap. apply sum_ext. intros x Hx.
      rewrite <- (sum_select_nat state_count (child x)
                    (fun _ => indicator (equals cell_dec (given x) a) * p x)) by auto.
      apply sum_ext. intros. rewrite indicator_and, Nat.eqb_sym. ring.
    - intros. apply indicator_nonneg.
    - rewrite <- (Rmult_1_r (sum _ _)), <- sum_scale_r.
      apply (sum_select_nat state_count 0 (fun _ => 1)).
      destruct space as [|x rest]; [destruct Hp; simpl in *; lra|].
      specialize (Hchild x (or_introl eq_refl)). lia.
  Qed.

  Theorem conditional_independence_cpt :
    is_conditionally_independent space p child others given ->
    exists cpt, is_drawn_from space p (fun x => (given x, others x)) child state_count
                  (fun context => cpt (fst context)).
  Proof.
    intro Hindependent. exists cpt. split; [intro; apply conditional_is_distribution|]. intro g.
    pose (context x := (given x, others x)). pose (keys := nodup context_dec (map context space)).
    assert (Hkeys : forall x, In x space -> In (context x) keys)
      by (intros; now apply nodup_In, in_map).
    rewrite (sum_by_cell context_dec space p (fun x => (given x, others x)) keys child state_count),
      (sum_by_key context_dec space p (fun x => (given x, others x)) keys
         (fun k => sum (seq 0 state_count) (fun b => cpt (fst k) b * g k b)));
      auto; try apply NoDup_nodup; [|intros x Hx; split; [apply (Hkeys x Hx) | auto]].
    apply sum_ext. intros [a c] _. rewrite <- sum_scale. apply sum_ext. intros b _.
    rewrite <- Rmult_assoc. f_equal.
    erewrite mass_ext by (intros; now rewrite context_equals).
    erewrite (mass_ext _ _ (fun x => equals _ _ _)) by (intros; apply context_equals).
    specialize (Hindependent (fun b' => Nat.eqb b' b) (fun c' => equals cell_dec c' c) a).
    cbv beta zeta in Hindependent. fold (margin a) (cell a b) in Hindependent.
    unfold cpt. cbn [fst]. destruct (Rltb_spec 0 (margin a)) as [Hmargin|Hmargin].
    - apply Rmult_eq_reg_r with (margin a); [|lra]. rewrite Hindependent. field. lra.
    - assert (Hnull : forall event,
      (forall x, event x = true -> equals cell_dec (given x) a = true) ->
                                    mass space p event = 0).
      { intros event H. apply Rle_antisym; [|now apply mass_nonneg].
        eapply Rle_trans; [|apply Hmargin]. apply mass_le; auto. }
      rewrite !Hnull; [ring | |]; intro x; rewrite !andb_true_iff; tauto.
  Qed.
End Conditional.

(* Condition a sample on its contexts. *)
Lemma expectation_given_contexts {A K} (space : list A) p (context : A -> K) child state_count cpt :
  is_drawn_from space p context child state_count cpt ->
  forall m f,
    expectation space p m (fun s => f (map (fun x => (context x, child x)) s)) =
    expectation space p m (fun s =>
      labelled_expectation (fun _ => seq 0 state_count) cpt (map context s) f).
Proof.
  intros [_ Hdrawn] m. induction m as [|m IH]; intro f; [easy|]. cbn [expectation map].
  rewrite (Hdrawn (fun k b =>
    expectation space p m (fun s => f ((k, b) :: map (fun x => (context x, child x)) s)))).
  apply sum_ext. intros x _. f_equal. cbn [labelled_expectation]. rewrite expectation_sum.
  apply sum_ext. intros b _.
  now rewrite expectation_scale, (IH (fun s => f ((context x, b) :: s))).
Qed.
