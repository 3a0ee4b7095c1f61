(* Expectation and probability over i.i.d. samples from a finite distribution. *)
From BnDegree.Library Require Export Sums.

(** [expectation space p m f] is the expectation of f(sample), where the sample is a list of m
    independent draws from the distribution p on [space]. *)
Fixpoint expectation {A} (space : list A) (p : A -> R) (m : nat) (f : list A -> R) : R :=
  match m with
  | O => f []
  | S rest => sum space (fun x => p x * expectation space p rest (fun sample => f (x :: sample)))
  end.

(** [probability space p m event] is the probability that a list of m independent draws from p
    satisfies [event]. *)
Definition probability {A} (space : list A) (p : A -> R) (m : nat) (event : list A -> bool) : R :=
  expectation space p m (fun sample => indicator (event sample)).

(** [count event sample] is the number of draws in the sample that satisfy [event]. *)
Definition count {A} (event : A -> bool) (sample : list A) : R :=
  sum sample (fun x => indicator (event x)).

(** The list [sample] has m elements, all from [space]. *)
Definition is_sample {A} (space : list A) (m : nat) (sample : list A) : Prop :=
  length sample = m /\ incl sample space.

Lemma count_nonneg {A} (event : A -> bool) sample : 0 <= count event sample.
Proof. apply sum_nonneg. intros. apply indicator_nonneg. Qed.

Lemma count_le_length {A} (event : A -> bool) sample : count event sample <= INR (length sample).
Proof. rewrite <- Rmult_1_r. apply sum_le_const. intros. apply indicator_range. Qed.

Lemma count_filter {A} (event : A -> bool) sample :
  count event sample = INR (length (filter event sample)).
Proof. rewrite <- Rmult_1_r, <- sum_const, sum_filter. apply sum_ext. intros. ring. Qed.

Lemma count_negb {A} (event : A -> bool) sample :
  count (fun x => negb (event x)) sample = INR (length sample) - count event sample.
Proof.
  rewrite <- (Rmult_1_r (INR _)), <- sum_const. unfold count. rewrite <- sum_minus.
  apply sum_ext. intros. apply indicator_negb.
Qed.

Lemma is_sample_nil {A} (space : list A) : is_sample space 0 [].
Proof. now split. Qed.

Lemma is_sample_cons {A} (space : list A) m x sample :
  In x space -> is_sample space m sample -> is_sample space (S m) (x :: sample).
Proof. intros Hx [Hlength Hincl]. split; [simpl; lia | now apply incl_cons]. Qed.

Section Sampling.
  Context {A : Type} (space : list A) (p : A -> R).
  Notation E := (expectation space p).
  Notation Pr := (probability space p).

  Lemma expectation_ext_in m :
    forall f g, (forall s, is_sample space m s -> f s = g s) -> E m f = E m g.
  Proof.
    induction m as [|m IH]; simpl; intros f g H; [apply H, is_sample_nil|].
    apply sum_ext. intros x Hx. f_equal. apply IH. auto using is_sample_cons.
  Qed.

  Lemma expectation_ext m f g : (forall s, f s = g s) -> E m f = E m g.
  Proof. auto using expectation_ext_in. Qed.

  Lemma probability_ext m event1 event2 :
    (forall s, is_sample space m s -> event1 s = event2 s) -> Pr m event1 = Pr m event2.
  Proof. intro H. apply expectation_ext_in. intros s Hs. now rewrite H. Qed.

  Lemma expectation_scale m c : forall f, E m (fun s => c * f s) = c * E m f.
  Proof.
    induction m as [|m IH]; simpl; intro f; [easy|].
    rewrite <- sum_scale. apply sum_ext. intros. rewrite IH. ring.
  Qed.

  Lemma expectation_scale_r m c f : E m (fun s => f s * c) = E m f * c.
  Proof. rewrite Rmult_comm, <- expectation_scale. apply expectation_ext. intro. ring. Qed.

  Lemma expectation_plus m : forall f g, E m (fun s => f s + g s) = E m f + E m g.
  Proof.
    induction m as [|m IH]; simpl; intros f g; [easy|].
    rewrite <- sum_plus. apply sum_ext. intros. rewrite IH. ring.
  Qed.

  Lemma expectation_minus m f g : E m (fun s => f s - g s) = E m f - E m g.
  Proof.
    transitivity (E m f + -1 * E m g); [|ring].
    rewrite <- expectation_scale, <- expectation_plus. apply expectation_ext. intro. ring.
  Qed.

  Lemma expectation_zero m : E m (fun _ => 0) = 0.
  Proof. induction m as [|m IH]; simpl; [easy|]. apply sum_zero. intros. rewrite IH. ring. Qed.

  Lemma expectation_sum {I} m (indices : list I) (f : I -> list A -> R) :
    E m (fun s => sum indices (fun i => f i s)) = sum indices (fun i => E m (f i)).
  Proof.
    induction indices as [|i l IH]; simpl; [apply expectation_zero|].
    now rewrite expectation_plus, IH.
  Qed.

  (* A sample of m1 + m2 draws is the concatenation of two independent samples. *)
  Lemma expectation_app m1 m2 :
    forall f, E (m1 + m2) f = E m1 (fun s1 => E m2 (fun s2 => f (s1 ++ s2))).
  Proof.
    induction m1 as [|m1 IH]; simpl; intro f; [easy|]. apply sum_ext. intros. now rewrite IH.
  Qed.

  Lemma expectation_split m1 m2 (f : list A -> list A -> R) :
    E (m1 + m2) (fun s => f (firstn m1 s) (skipn m1 s)) = E m1 (fun s1 => E m2 (f s1)).
  Proof.
    rewrite expectation_app. apply expectation_ext_in. intros s1 [<- _].
    apply expectation_ext. intro s2.
    rewrite firstn_app, skipn_app, firstn_all, skipn_all, Nat.sub_diag. simpl.
    now rewrite app_nil_r.
  Qed.

  Lemma expectation_independent m1 m2 f g :
    E m1 (fun s1 => E m2 (fun s2 => f s1 * g s2)) = E m1 f * E m2 g.
  Proof.
    rewrite <- expectation_scale_r. apply expectation_ext. intro. apply expectation_scale.
  Qed.

  Lemma expectation_product m g : E m (fun s => product s g) = sum space (fun x => p x * g x) ^ m.
  Proof.
    induction m as [|m IH]; simpl; [easy|].
    rewrite <- sum_scale_r. apply sum_ext. intros. rewrite expectation_scale, IH. ring.
  Qed.

  Hypothesis Hp : is_distribution space p.

  Lemma expectation_const m c : E m (fun _ => c) = c.
  Proof. induction m as [|m IH]; simpl; [easy|]. rewrite IH, sum_scale_r, (proj2 Hp). ring. Qed.

  Lemma expectation_le m :
    forall f g, (forall s, is_sample space m s -> f s <= g s) -> E m f <= E m g.
  Proof.
    induction m as [|m IH]; simpl; intros f g H; [apply H, is_sample_nil|].
    apply sum_le. intros x Hx. apply Rmult_le_compat_l; [now apply Hp|].
    apply IH. auto using is_sample_cons.
  Qed.

  Lemma expectation_le_const m f c : (forall s, is_sample space m s -> f s <= c) -> E m f <= c.
  Proof. intros H%expectation_le. now rewrite expectation_const in H. Qed.

  Lemma expectation_ge_const m f c : (forall s, is_sample space m s -> c <= f s) -> c <= E m f.
  Proof. intros H%expectation_le. now rewrite expectation_const in H. Qed.

  Lemma expectation_nonneg m f : (forall s, is_sample space m s -> 0 <= f s) -> 0 <= E m f.
  Proof. apply expectation_ge_const. Qed.

  Lemma expectation_sample_sum m g :
    E m (fun s => sum s g) = INR m * sum space (fun x => p x * g x).
  Proof.
    induction m as [|m IH]; [simpl; ring|]. rewrite S_INR. cbn [expectation sum].
    rewrite (sum_ext _ _ (fun x => p x * g x + p x * E m (fun s => sum s g))).
    - rewrite sum_plus, sum_scale_r, (proj2 Hp), IH. ring.
    - intros. rewrite expectation_plus, expectation_const. ring.
  Qed.

  Lemma expectation_count m event : E m (count event) = INR m * mass space p event.
  Proof. unfold count. rewrite expectation_sample_sum. f_equal. apply sum_ext. intros. ring. Qed.

  Lemma probability_range m event : 0 <= Pr m event <= 1.
  Proof.
    split; [apply expectation_nonneg | apply expectation_le_const]; intros; apply indicator_range.
  Qed.

  Lemma probability_le m event1 event2 :
    (forall s, is_sample space m s -> event1 s = true -> event2 s = true) ->
    Pr m event1 <= Pr m event2.
  Proof. intro H. apply expectation_le. intros s Hs. now apply indicator_le, H. Qed.

  Lemma probability_zero m event :
    (forall s, is_sample space m s -> event s = false) -> Pr m event = 0.
  Proof. intro H. rewrite (probability_ext _ _ _ H). apply expectation_zero. Qed.

  Lemma probability_negb m event : Pr m (fun s => negb (event s)) = 1 - Pr m event.
  Proof.
    unfold probability. rewrite <- (expectation_const m 1), <- expectation_minus.
    apply expectation_ext. intro. apply indicator_negb.
  Qed.

  Lemma probability_or m event1 event2 :
    Pr m (fun s => event1 s || event2 s) <= Pr m event1 + Pr m event2.
  Proof.
    unfold probability. rewrite <- expectation_plus. apply expectation_le. intros s _.
    destruct (event1 s), (event2 s); simpl; lra.
  Qed.

  Lemma union_bound {I} m (indices : list I) (event : I -> list A -> bool) :
    Pr m (fun s => existsb (fun i => event i s) indices) <= sum indices (fun i => Pr m (event i)).
  Proof.
    unfold probability. rewrite <- expectation_sum. apply expectation_le. intros.
    apply indicator_existsb.
  Qed.

  (* Markov's inequality, for any event that implies f ≥ threshold. *)
  Lemma markov_inequality m f threshold event :
    0 < threshold ->
    (forall s, is_sample space m s -> 0 <= f s) ->
    (forall s, is_sample space m s -> event s = true -> threshold <= f s) ->
    Pr m event <= E m f / threshold.
  Proof.
    intros Hthreshold Hsign Hevent. apply Rmult_le_reg_r with threshold; [easy|].
    replace (E m f / threshold * threshold) with (E m f) by (field; lra).
    unfold probability. rewrite <- expectation_scale_r. apply expectation_le. intros s Hs.
    specialize (Hsign s Hs). specialize (Hevent s Hs).
    destruct (event s); simpl; [specialize (Hevent eq_refl)|]; lra.
  Qed.

  (* A function that is at most 1, and at most [bound] outside of [failure]. *)
  Lemma expectation_le_failure m f failure bound :
    0 <= bound ->
    (forall s, is_sample space m s -> f s <= 1) ->
    (forall s, is_sample space m s -> failure s = false -> f s <= bound) ->
    E m f <= Pr m failure + bound.
  Proof.
    intros Hbound Hone Hsuccess. rewrite <- (expectation_const m bound).
    unfold probability. rewrite <- expectation_plus. apply expectation_le. intros s Hs.
    specialize (Hone s Hs). specialize (Hsuccess s Hs).
    destruct (failure s); simpl; [|specialize (Hsuccess eq_refl)]; lra.
  Qed.
End Sampling.

Lemma expectation_swap {A B} (space1 : list A) p1 m1 (space2 : list B) p2 m2 :
  forall f,
    expectation space1 p1 m1 (fun s1 => expectation space2 p2 m2 (f s1)) =
    expectation space2 p2 m2 (fun s2 => expectation space1 p1 m1 (fun s1 => f s1 s2)).
Proof.
  induction m1 as [|m1 IH]; simpl; intro f; [easy|].
  rewrite expectation_sum. apply sum_ext. intros. now rewrite IH, expectation_scale.
Qed.

Lemma expectation_ext_distribution {A} (space : list A) p q m :
  (forall x, In x space -> p x = q x) ->
  forall f, expectation space p m f = expectation space q m f.
Proof.
  intro H. induction m as [|m IH]; simpl; intro f; [easy|].
  apply sum_ext. intros x Hx. now rewrite IH, H.
Qed.

(* If h maps a draw from p to a draw from q, it maps a sample from p to a sample from q. *)
Lemma expectation_map {A B} (space : list A) p (image : list B) q (h : A -> B) :
  (forall g, sum space (fun x => p x * g (h x)) = sum image (fun y => q y * g y)) ->
  forall m f, expectation space p m (fun s => f (map h s)) = expectation image q m f.
Proof.
  intros H m. induction m as [|m IH]; simpl; intro f; [easy|].
  rewrite <- H. apply sum_ext. intros x _. f_equal. apply (IH (fun s => f (h x :: s))).
Qed.
