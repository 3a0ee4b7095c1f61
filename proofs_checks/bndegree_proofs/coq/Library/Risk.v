(** Estimators of a distribution, and their χ² loss, which may be infinite. *)
From BnDegree.Library Require Export Sampling Divergences.

Section Definitions.
  Context {A : Type} (space : list A).

  (** [estimator] maps every sample of m draws to a distribution on [space]. *)
  Definition is_estimator (m : nat) (estimator : list A -> A -> R) : Prop :=
    forall sample, is_sample space m sample -> is_distribution space (estimator sample).

  (** χ²(p, estimator(sample)) is finite on every sample of m draws that has positive probability
      under p. Otherwise the expected χ² is infinite. *)
  Definition has_finite_risk (p : A -> R) (m : nat) (estimator : list A -> A -> R) : Prop :=
    forall sample,
      is_sample space m sample -> 0 < product sample p -> is_dominated space p (estimator sample).

  (** The expectation of χ²(p, estimator(sample)) over m draws from p, if [has_finite_risk]. *)
  Definition chi2_risk (p : A -> R) (m : nat) (estimator : list A -> A -> R) : R :=
    expectation space p m (fun sample => chi2 space p (estimator sample)).

  (** χ²(p, q) is infinite: q is 0 at some point where p is positive. *)
  Definition is_chi2_infinite (p q : A -> R) : bool :=
    existsb (fun x => Rleb (q x) 0 && Rltb 0 (p x)) space.

  (** χ²(p, q) is infinite, or finite and at least [bound]. *)
  Definition is_chi2_at_least (p q : A -> R) (bound : R) : bool :=
    is_chi2_infinite p q || Rleb bound (chi2 space p q).

  (** χ²(p, q) is infinite, or finite and greater than [bound]. *)
  Definition is_chi2_above (p q : A -> R) (bound : R) : bool :=
    is_chi2_infinite p q || Rltb bound (chi2 space p q).
End Definitions.

(** The distribution that puts all of its mass on the state i. *)
Definition point_mass (i j : nat) : R := indicator (j =? i)%nat.

Lemma sum_point_mass size i : (i < size)%nat -> sum (seq 0 size) (point_mass i) = 1.
Proof.
  intro Hi. rewrite <- (sum_select_nat size i (fun _ => 1)) by easy.
  apply sum_ext. intros. unfold point_mass. ring.
Qed.

Section Weights.
  Context {A : Type} (space : list A).

  Lemma is_chi2_at_least_intro p q bound :
    is_nonneg space p -> (is_dominated space p q -> bound <= chi2 space p q) ->
    is_chi2_at_least space p q bound = true.
  Proof.
    intros Hp Hbound. unfold is_chi2_at_least.
    destruct (is_chi2_infinite space p q) eqn:Hfinite; [easy|]. apply Rleb_true, Hbound.
    intros x Hx Hzero. destruct (Hp x Hx) as [Hpos|]; [|easy].
    enough (is_chi2_infinite space p q = true) by congruence.
    apply existsb_exists. exists x. rewrite andb_true_iff, Rleb_true, Rltb_true. intuition lra.
  Qed.

  (** Monotonicity for weights that need not sum to 1, on the samples of positive weight. *)
  Lemma expectation_le_on_support p m :
    is_nonneg space p ->
    forall f g,
      (forall s, is_sample space m s -> 0 < product s p -> f s <= g s) ->
      expectation space p m f <= expectation space p m g.
  Proof.
    intro Hp. induction m as [|m IH]; intros f g Hle.
    { apply Hle; [apply is_sample_nil|simpl; lra]. }
    apply sum_le. intros x Hx. destruct (Hp x Hx) as [Hpos| <-]; [|lra].
    apply Rmult_le_compat_l; [lra|]. apply IH. intros s Hs Hweight.
    apply Hle; [now apply is_sample_cons|simpl; nra].
  Qed.

  Lemma expectation_const_weights p m c : expectation space p m (fun _ => c) = sum space p ^ m * c.
  Proof. induction m as [|m IH]; simpl; [ring|]. rewrite sum_scale_r, IH. ring. Qed.

  (** Counting only the samples whose draws all satisfy [event] restricts the weights to it. *)
  Lemma expectation_restrict p event m :
    forall f,
      expectation space p m (fun s => indicator (forallb event s) * f s) =
      expectation space (fun x => indicator (event x) * p x) m f.
  Proof.
    induction m as [|m IH]; intro f; simpl; [ring|]. apply sum_ext. intros x _.
    rewrite <- IH, <- !expectation_scale. apply expectation_ext. intro s.
    rewrite indicator_and. ring.
  Qed.

  Lemma product_pos_factors (p : A -> R) s :
    is_nonneg s p -> 0 < product s p -> forall x, In x s -> 0 < p x.
  Proof.
    intros Hp Hpos x Hx. destruct (Hp x Hx); [easy|]. rewrite (product_zero s p x) in Hpos; auto.
    lra.
  Qed.

  Lemma probability_all p event m :
    probability space p m (forallb event) = mass space p event ^ m.
  Proof.
    rewrite <- Rmult_1_r. unfold mass.
    rewrite <- expectation_const_weights, <- expectation_restrict.
    apply expectation_ext. intros. ring.
  Qed.

  Lemma exists_ge_mean (f : A -> R) c :
    space <> [] -> INR (length space) * c <= sum space f -> exists x, In x space /\ c <= f x.
  Proof.
    induction space as [|x tail IH]; [easy|]. intros _. cbn [length sum]. rewrite S_INR. intro Hsum.
    destruct (Rle_dec c (f x)); [exists x; simpl; auto|].
    destruct IH as (y & Hy & Hc); [intros ->; simpl in Hsum; lra|lra|]. exists y. simpl. auto.
  Qed.
End Weights.
