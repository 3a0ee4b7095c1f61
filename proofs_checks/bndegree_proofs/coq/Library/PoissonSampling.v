(* Samples whose size is a Poisson variable: probabilities, and Markov's inequality. *)
From BnDegree.Library Require Export Sampling Poisson.
From BnDegree.Library Require Import Elementary.

(** The sample is a list of N independent draws from p, with N ~ Poisson(rate). The series that
    defines E f(sample) converges, and its sum is [value]. *)
Definition is_poisson_sample_mean {A} (space : list A) (p : A -> R) (rate : R)
    (f : list A -> R) (value : R) : Prop :=
  is_poisson_expectation rate (fun size => expectation space p size f) value.

(** [poisson_probability space p rate event] is the probability that a list of N independent
    draws from p satisfies [event], with N ~ Poisson(rate). The series converges for every
    distribution p and rate ≥ 0 ([poisson_probability_converges]). *)
Definition poisson_probability {A} (space : list A) (p : A -> R) (rate : R)
    (event : list A -> bool) : R :=
  poisson_expectation rate (fun size => probability space p size event).

Section PoissonSampling.
  Context {A : Type} (space : list A) (p : A -> R) (rate : R).
  Notation has_mean := (is_poisson_sample_mean space p rate).
  Notation Pr := (poisson_probability space p rate).

  Lemma sample_mean_ext f g a b : has_mean f a -> (forall s, f s = g s) -> a = b -> has_mean g b.
  Proof.
    intros Hf Heq. apply (poisson_ext _ _ _ _ _ Hf). intro size. now apply expectation_ext.
  Qed.

  Lemma sample_mean_scale c f a : has_mean f a -> has_mean (fun s => c * f s) (c * a).
  Proof.
    intro Hf. apply (poisson_ext _ _ _ _ _ (poisson_scale _ c _ _ Hf)); [|easy].
    intro size. now rewrite expectation_scale.
  Qed.

  Lemma sample_mean_plus f g a b :
    has_mean f a -> has_mean g b -> has_mean (fun s => f s + g s) (a + b).
  Proof.
    intros Hf Hg. apply (poisson_ext _ _ _ _ _ (poisson_plus _ _ _ _ _ Hf Hg)); [|easy].
    intro size. now rewrite expectation_plus.
  Qed.

  Lemma poisson_probability_ext event1 event2 :
    (forall s, event1 s = event2 s) -> Pr event1 = Pr event2.
  Proof.
    intro Heq. apply Series.Series_ext. intro size. f_equal. now apply probability_ext.
  Qed.

  Hypothesis Hp : is_distribution space p.

  Lemma sample_mean_const c : has_mean (fun _ => c) c.
  Proof.
    apply (poisson_ext _ _ _ _ _ (poisson_const rate c)); [|easy].
    intro size. now rewrite expectation_const.
  Qed.

  Lemma sample_mean_sum {I} (indices : list I) f a :
    (forall i, In i indices -> has_mean (f i) (a i)) ->
    has_mean (fun s => sum indices (fun i => f i s)) (sum indices a).
  Proof.
    induction indices as [|i l IH]; intro H; simpl; [apply sample_mean_const|].
    apply sample_mean_plus; auto with datatypes.
  Qed.

  Hypothesis Hrate : 0 <= rate.

  Lemma sample_mean_le f g a b :
    has_mean f a -> has_mean g b -> (forall s, incl s space -> f s <= g s) -> a <= b.
  Proof.
    intros Hf Hg Hle. apply (poisson_le _ Hrate _ _ _ _ Hf Hg). intro size.
    apply expectation_le; [easy|]. intros s Hs. apply Hle, Hs.
  Qed.

  Lemma poisson_probability_converges event : has_mean (fun s => indicator (event s)) (Pr event).
  Proof.
    apply (poisson_bounded _ Hrate _ 1). intro size.
    pose proof (probability_range space p Hp size event). now rewrite Rabs_pos_eq.
  Qed.

  Notation converges := poisson_probability_converges.

  Lemma poisson_probability_range event : 0 <= Pr event <= 1.
  Proof.
    split.
    - apply (sample_mean_le _ _ _ _ (sample_mean_const 0) (converges event)).
      intros. apply indicator_range.
    - apply (sample_mean_le _ _ _ _ (converges event) (sample_mean_const 1)).
      intros. apply indicator_range.
  Qed.

  Lemma poisson_probability_le event1 event2 :
    (forall s, incl s space -> event1 s = true -> event2 s = true) -> Pr event1 <= Pr event2.
  Proof.
    intro H. apply (sample_mean_le _ _ _ _ (converges event1) (converges event2)).
    intros s Hs. now apply indicator_le, H.
  Qed.

  Lemma poisson_probability_negb event : Pr (fun s => negb (event s)) = 1 - Pr event.
  Proof.
    apply poisson_unique. eapply sample_mean_ext.
    - apply (sample_mean_plus _ _ _ _ (sample_mean_const 1)
        (sample_mean_scale (-1) _ _ (converges event))).
    - intro s. rewrite indicator_negb. ring.
    - ring.
  Qed.

  Lemma poisson_probability_or event1 event2 :
    Pr (fun s => event1 s || event2 s) <= Pr event1 + Pr event2.
  Proof.
    apply (sample_mean_le _ _ _ _ (converges _)
      (sample_mean_plus _ _ _ _ (converges event1) (converges event2))).
    intros s _. destruct (event1 s), (event2 s); simpl; lra.
  Qed.

  Lemma poisson_union_bound {I} (indices : list I) (event : I -> list A -> bool) :
    Pr (fun s => existsb (fun i => event i s) indices) <= sum indices (fun i => Pr (event i)).
  Proof.
    apply (sample_mean_le _ _ _ _ (converges _)
      (sample_mean_sum indices _ _ (fun i _ => converges (event i)))).
    intros s _. apply indicator_existsb.
  Qed.

  Lemma poisson_markov_inequality f mean threshold event :
    has_mean f mean -> 0 < threshold -> (forall s, 0 <= f s) ->
    (forall s, incl s space -> event s = true -> threshold <= f s) ->
    Pr event <= mean / threshold.
  Proof.
    intros Hf Hthreshold Hsign Hevent. apply le_div_iff; [easy|]. rewrite Rmult_comm.
    apply (sample_mean_le _ _ _ _ (sample_mean_scale threshold _ _ (converges event)) Hf).
    intros s Hs. specialize (Hsign s). specialize (Hevent s Hs).
    destruct (event s); simpl; [specialize (Hevent eq_refl)|]; lra.
  Qed.
End PoissonSampling.
