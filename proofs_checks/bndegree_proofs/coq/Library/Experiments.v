(* Random experiments with infinitely many outcomes, and their independent repetition. *)
From Coq Require Import FunctionalExtensionality.
From BnDegree.Library Require Export PoissonSampling.

(** An experiment with outcomes in T is given by its expectation: the map from a bounded function
    f of the outcome to E f. *)
Definition experiment (T : Type) : Type := (T -> R) -> R.

(** [event_probability E event] is the probability that the outcome of the experiment E satisfies
    [event]. *)
Definition event_probability {T} (E : experiment T) (event : T -> bool) : R :=
  E (fun outcome => indicator (event outcome)).

(** [draw_poisson_sample space p rate] draws N ~ Poisson(rate), and then N independent rows
    from p. *)
Definition draw_poisson_sample {A} (space : list A) (p : A -> R) (rate : R) : experiment (list A) :=
  fun f => poisson_expectation rate (fun size => expectation space p size f).

(** [repeat_experiment E run_count] runs E independently [run_count] times, and lists the
    outcomes. *)
Fixpoint repeat_experiment {T} (E : experiment T) (run_count : nat) : experiment (list T) :=
  fun f =>
    match run_count with
    | O => f []
    | S rest => E (fun outcome => repeat_experiment E rest (fun others => f (outcome :: others)))
    end.

Definition is_bounded {T} (f : T -> R) : Prop := exists bound, forall t, - bound <= f t <= bound.

(* On bounded functions, E is normalised, monotone and linear. *)
Record is_experiment {T} (E : experiment T) : Prop := {
  experiment_const : forall c, E (fun _ => c) = c;
  experiment_le : forall f g,
    is_bounded f -> is_bounded g -> (forall t, f t <= g t) -> E f <= E g;
  experiment_linear : forall c f g,
    is_bounded f -> is_bounded g -> E (fun t => c * f t + g t) = c * E f + E g;
}.

Lemma experiment_ext {T} (E : experiment T) f g : (forall t, f t = g t) -> E f = E g.
Proof. intro Heq. f_equal. now apply functional_extensionality. Qed.

Lemma bounded_const {T} c : is_bounded (fun _ : T => c).
Proof. exists (Rabs c). intros _. unfold Rabs. destruct Rcase_abs; lra. Qed.

Lemma bounded_indicator {T} (event : T -> bool) : is_bounded (fun t => indicator (event t)).
Proof. exists 1. intro t. pose proof (indicator_range (event t)). lra. Qed.

Lemma bounded_linear {T} c (f g : T -> R) :
  is_bounded f -> is_bounded g -> is_bounded (fun t => c * f t + g t).
Proof.
  intros [a Hf] [b Hg]. exists (Rabs c * a + b). intro t. specialize (Hf t). specialize (Hg t).
  unfold Rabs. destruct Rcase_abs; nra.
Qed.

Lemma bounded_compose {T U} (f : U -> R) (h : T -> U) :
  is_bounded f -> is_bounded (fun t => f (h t)).
Proof. intros [bound Hf]. now exists bound. Qed.

Create HintDb bounded.
#[export] Hint Resolve bounded_const bounded_indicator bounded_linear : bounded.

Lemma experiment_return {T} (outcome : T) : is_experiment (fun f => f outcome).
Proof. split; auto. Qed.

Lemma experiment_bind {T U} (E : experiment T) (next : T -> experiment U) :
  is_experiment E -> (forall t, is_experiment (next t)) ->
  is_experiment (fun f => E (fun t => next t f)).
Proof.
  intros HE Hnext.
  assert (Hbounded : forall f, is_bounded f -> is_bounded (fun t => next t f)).
  { intros f Hf. pose proof Hf as [bound Hbound]. exists bound. intro t. split.
    - rewrite <- (experiment_const _ (Hnext t) (- bound)).
      apply Hnext; auto with bounded. apply Hbound.
    - rewrite <- (experiment_const _ (Hnext t) bound).
      apply Hnext; auto with bounded. apply Hbound. }
  split.
  - intro c. rewrite <- (experiment_const _ HE c) at 1. apply experiment_ext. intro t. apply Hnext.
  - intros f g Hf Hg Hle. apply HE; auto. intro t. now apply Hnext.
  - intros c f g Hf Hg. rewrite <- (experiment_linear _ HE) by auto.
    apply experiment_ext. intro t. now apply Hnext.
Qed.

Lemma experiment_map {T U} (E : experiment T) (h : T -> U) :
  is_experiment E -> is_experiment (fun f => E (fun t => f (h t))).
Proof.
  intro HE. apply (experiment_bind E (fun t f => f (h t)) HE). intro t. apply experiment_return.
Qed.

Lemma sample_is_experiment {A} (space : list A) p size :
  is_distribution space p -> is_experiment (expectation space p size).
Proof.
  intro Hp. split; intros.
  - now apply expectation_const.
  - now apply expectation_le.
  - now rewrite expectation_plus, expectation_scale.
Qed.

Lemma poisson_sample_is_experiment {A} (space : list A) p rate :
  is_distribution space p -> 0 <= rate -> is_experiment (draw_poisson_sample space p rate).
Proof.
  intros Hp Hrate. apply (experiment_bind (poisson_expectation rate) (expectation space p));
    [|intro; now apply sample_is_experiment].
  assert (Hconverges : forall f,
    is_bounded f -> is_poisson_expectation rate f (poisson_expectation rate f)).
  { intros f [bound Hf]. apply (poisson_bounded _ Hrate _ bound). intro n. apply Rabs_le, Hf. }
  split.
  - intro c. apply poisson_unique, poisson_const.
  - intros f g Hf Hg. apply (poisson_le _ Hrate); auto.
  - intros c f g Hf Hg. apply poisson_unique, poisson_plus; auto using poisson_scale.
Qed.

Section Events.
  Context {T : Type} (E : experiment T) (HE : is_experiment E).
  Notation Pr := (event_probability E).

  Lemma repeat_is_experiment run_count : is_experiment (repeat_experiment E run_count).
  Proof.
    induction run_count as [|rest IH]; [apply (experiment_return [])|].
    apply (experiment_bind E (fun t f => repeat_experiment E rest (fun ts => f (t :: ts))) HE).
    intro t. now apply experiment_map.
  Qed.

  Lemma event_probability_le event1 event2 :
    (forall t, event1 t = true -> event2 t = true) -> Pr event1 <= Pr event2.
  Proof. intro H. apply HE; auto using indicator_le with bounded. Qed.

  Lemma event_probability_range event : 0 <= Pr event <= 1.
  Proof.
    rewrite <- (experiment_const _ HE 0), <- (experiment_const _ HE 1).
    split; apply HE; auto with bounded; intro; apply indicator_range.
  Qed.

  Lemma experiment_of_event event (f : bool -> R) :
    E (fun t => f (event t)) = Pr event * f true + (1 - Pr event) * f false.
  Proof.
    rewrite (experiment_ext E _ (fun t => (f true - f false) * indicator (event t) + f false))
      by (intro t; destruct (event t); simpl; ring).
    rewrite (experiment_linear _ HE), (experiment_const _ HE) by auto with bounded.
    unfold event_probability. ring.
  Qed.

  Lemma event_probability_negb event : Pr (fun t => negb (event t)) = 1 - Pr event.
  Proof.
    unfold event_probability at 1.
    rewrite (experiment_of_event event (fun b => indicator (negb b))). simpl. ring.
  Qed.

  Lemma event_union_bound {I} (indices : list I) (event : I -> T -> bool) bound :
    (forall i, In i indices -> Pr (event i) <= bound) ->
    Pr (fun t => existsb (fun i => event i t) indices) <= INR (length indices) * bound.
  Proof.
    unfold event_probability. induction indices as [|i l IH]; intro H.
    - simpl. rewrite (experiment_const _ HE). lra.
    - apply Rle_trans with (E (fun t =>
        1 * indicator (event i t) + indicator (existsb (fun i => event i t) l))).
      + apply HE; auto with bounded. intro t. simpl. destruct (event i t), existsb; simpl; lra.
      + rewrite (experiment_linear _ HE) by auto with bounded. cbn [length]. rewrite S_INR.
        specialize (IH (fun j Hj => H j (or_intror Hj))). specialize (H i (or_introl eq_refl)). lra.
  Qed.

  (* The outcomes of one event over independent runs are i.i.d. Bernoulli draws. *)
  Lemma repeat_experiment_bernoulli event run_count : forall f,
    repeat_experiment E run_count (fun outcomes => f (map event outcomes)) =
    expectation [true; false] (fun b => if b then Pr event else 1 - Pr event) run_count f.
  Proof.
    induction run_count as [|rest IH]; intro f; [easy|]. cbn [repeat_experiment map].
    rewrite (experiment_of_event event
      (fun b => repeat_experiment E rest (fun outcomes => f (b :: map event outcomes)))).
    rewrite (IH (fun bs => f (true :: bs))), (IH (fun bs => f (false :: bs))). simpl. ring.
  Qed.
End Events.
