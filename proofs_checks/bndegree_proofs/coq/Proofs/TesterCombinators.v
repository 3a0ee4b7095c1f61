(* Testers built from testers: a union of classes, and a majority of independent runs. *)
From BnDegree.Library Require Import Majority.
From BnDegree.Model Require Import Testers.

Section Majority.
  Context {T : Type} (E : experiment T) (HE : is_experiment E).

  Lemma majority_probability_le event run_count error :
    event_probability E event <= error <= 1 ->
    event_probability (repeat_experiment E run_count) (majority event)
    <= majority_failure run_count error.
  Proof.
    intro Herror. pose proof (event_probability_range E HE event) as Hrange.
    unfold event_probability at 1.
    rewrite (experiment_ext _ _ (fun runs => indicator (majority (fun b => b) (map event runs))))
      by (intro runs; unfold majority, count; now rewrite map_length, sum_map).
    rewrite (repeat_experiment_bernoulli E HE event run_count
      (fun votes => indicator (majority (fun b => b) votes))).
    set (bernoulli (b : bool) := if b then _ else _).
    eapply Rle_trans; [|apply (probability_majority_le [true; false] bernoulli (fun b => b))].
    - right. apply probability_ext. now intros votes [<- _].
    - split; [intros [|] _|]; simpl; lra.
    - unfold mass. simpl. lra.
  Qed.

  Lemma repeat_experiment_ext run_count : forall f g,
    (forall runs, length runs = run_count -> f runs = g runs) ->
    repeat_experiment E run_count f = repeat_experiment E run_count g.
  Proof.
    induction run_count as [|rest IH]; intros f g Heq; simpl; [now apply Heq|].
    apply experiment_ext. intro outcome. apply IH. intros others <-. now apply Heq.
  Qed.

  Lemma majority_negb (event : T -> bool) runs :
    Nat.Odd (length runs) ->
    majority (fun run => negb (event run)) runs = negb (majority event runs).
  Proof.
    intros [half Hodd]. unfold majority. rewrite count_negb, count_filter.
    assert (INR (length runs) <> INR (2 * length (filter event runs))) as Hne
      by (apply not_INR; lia).
    rewrite mult_INR in Hne. change (INR 2) with 2 in Hne.
    destruct (Rltb_spec (INR (length runs)) (2 * INR (length (filter event runs))));
      [apply Rltb_false | apply Rltb_true]; lra.
  Qed.

  Lemma majority_probability_ge event run_count error :
    Nat.Odd run_count -> 1 - error <= event_probability E event -> error <= 1 ->
    1 - majority_failure run_count error
    <= event_probability (repeat_experiment E run_count) (majority event).
  Proof.
    intros Hodd Herror Hone.
    enough (event_probability (repeat_experiment E run_count)
              (fun runs => negb (majority event runs)) <= majority_failure run_count error) as H
      by (rewrite event_probability_negb in H by (now apply repeat_is_experiment); lra).
    eapply Rle_trans; [|apply (majority_probability_le (fun run => negb (event run)))].
    - right. apply repeat_experiment_ext. intros runs <-. now rewrite majority_negb.
    - rewrite event_probability_negb by easy. lra.
  Qed.
End Majority.

Section Combinators.
  Context {T : Type} (kind : distance_kind) (arities : list nat) (epsilon : R).
  Variable draw : (list nat -> R) -> experiment T.

  (* [is_tester] with separate bounds on the two errors. *)
  Definition has_error_bounds (is_member : (list nat -> R) -> Prop) (accepts : T -> bool)
      (false_acceptance false_rejection : R) : Prop :=
    forall p, is_distribution (cells arities) p ->
      (is_member p -> 1 - false_rejection <= event_probability (draw p) accepts) /\
      ((forall q, is_member q -> epsilon <= distance kind arities p q) ->
       event_probability (draw p) accepts <= false_acceptance).

  Lemma tester_of_error_bounds is_member accepts false_acceptance false_rejection error :
    has_error_bounds is_member accepts false_acceptance false_rejection ->
    false_acceptance <= error -> false_rejection <= error ->
    is_tester kind arities is_member epsilon error draw accepts.
  Proof.
    intros Hbounds Hacceptance Hrejection p Hp. destruct (Hbounds p Hp) as [Hnear Hfar].
    split; intro H; [apply Hnear in H | apply Hfar in H]; lra.
  Qed.

  Hypothesis Hdraw : forall p, is_distribution (cells arities) p -> is_experiment (draw p).

  (* A member needs only its own test to accept, so only false acceptance pays a union bound. *)
  Lemma union_error_bounds {I} (indices : list I) is_in_class is_member accepts
      false_acceptance false_rejection :
    (forall p, is_member p <-> exists i, In i indices /\ is_in_class i p) ->
    (forall i, In i indices ->
       has_error_bounds (is_in_class i) (accepts i) false_acceptance false_rejection) ->
    has_error_bounds is_member (fun outcome => existsb (fun i => accepts i outcome) indices)
      (INR (length indices) * false_acceptance) false_rejection.
  Proof.
    intros Hunion Hbounds p Hp. split.
    - intros (i & Hi & Hclass)%Hunion. eapply Rle_trans; [now apply (Hbounds i Hi p Hp)|].
      apply event_probability_le; [auto|]. intros outcome Haccepts. apply existsb_exists. eauto.
    - intro Hfar. apply event_union_bound; [auto|]. intros i Hi. apply (Hbounds i Hi p Hp).
      intros q Hq. apply Hfar, Hunion. eauto.
  Qed.
End Combinators.

Lemma majority_tester {T} kind arities is_member epsilon error draw
    (accepts : T -> bool) run_count :
  (forall p, is_distribution (cells arities) p -> is_experiment (draw p)) ->
  Nat.Odd run_count -> error <= 1 -> is_tester kind arities is_member epsilon error draw accepts ->
  is_tester kind arities is_member epsilon (majority_failure run_count error)
    (fun p => repeat_experiment (draw p) run_count) (majority accepts).
Proof.
  intros Hdraw Hodd Herror Htester p Hp. destruct (Htester p Hp) as [Hnear Hfar].
  split; intro H; [apply majority_probability_ge | apply majority_probability_le]; auto.
Qed.
