(* The Poisson distribution: expectations, moments and the moment generating function. *)
From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Hierarchy Series.
From BnDegree.Library Require Import Elementary RealSeries.
Open Scope R_scope.

(** [poisson_pmf mu n] is e^(−μ)·μⁿ/n!, the probability that N ~ Poisson(μ) equals n. *)
Definition poisson_pmf (mu : R) (n : nat) : R := exp (- mu) * (mu ^ n / INR (fact n)).

(** For N ~ Poisson(μ), the series that defines E f(N) converges, and its sum is [value]. *)
Definition is_poisson_expectation (mu : R) (f : nat -> R) (value : R) : Prop :=
  is_series (fun n => poisson_pmf mu n * f n) value.

(** For N ~ Poisson(μ), f(N) has the given mean and the given variance. *)
Definition has_poisson_moments (mu : R) (f : nat -> R) (mean variance : R) : Prop :=
  is_poisson_expectation mu f mean /\
  is_poisson_expectation mu (fun n => (f n - mean) ^ 2) variance.

(** For N ~ Poisson(μ), E exp f(N) is finite and at most exp(bound). *)
Definition has_log_mgf_bound (mu : R) (f : nat -> R) (bound : R) : Prop :=
  exists value, is_poisson_expectation mu (fun n => exp (f n)) value /\ value <= exp bound.

(** [poisson_expectation mu f] is E f(N) for N ~ Poisson(μ). Statements apply it only to bounded
    functions, for which the series converges. *)
Definition poisson_expectation (mu : R) (f : nat -> R) : R :=
  Series (fun n => poisson_pmf mu n * f n).

Lemma poisson_pmf_nonneg mu n : 0 <= mu -> 0 <= poisson_pmf mu n.
Proof.
  intro Hmu. apply Rmult_le_pos; [apply Rlt_le, exp_pos | now apply exp_series_term_nonneg].
Qed.

Section Expectation.
  Variable mu : R.
  Notation has_mean := (is_poisson_expectation mu).

  Lemma poisson_ext f g a b : has_mean f a -> (forall n, f n = g n) -> a = b -> has_mean g b.
  Proof. intros Hf Heq. apply (series_ext _ _ _ _ Hf). intro n. now rewrite Heq. Qed.

  Lemma poisson_unique f a : has_mean f a -> poisson_expectation mu f = a.
  Proof. apply is_series_unique. Qed.

  Lemma poisson_scale c f a : has_mean f a -> has_mean (fun n => c * f n) (c * a).
  Proof. intro Hf. apply (series_ext _ _ _ _ (series_scale c _ _ Hf)); intros; ring. Qed.

  Lemma poisson_plus f g a b :
    has_mean f a -> has_mean g b -> has_mean (fun n => f n + g n) (a + b).
  Proof. intros Hf Hg. apply (series_ext _ _ _ _ (series_plus _ _ _ _ Hf Hg)); intros; ring. Qed.

  Lemma poisson_pgf z : has_mean (fun n => z ^ n) (exp (mu * (z - 1))).
  Proof.
    apply (series_ext _ _ _ _ (series_scale (exp (- mu)) _ _ (exp_series (mu * z)))).
    - intro n. unfold poisson_pmf. rewrite Rpow_mult_distr. lra.
    - rewrite <- exp_plus. f_equal. ring.
  Qed.

  Lemma poisson_const c : has_mean (fun _ => c) c.
  Proof.
    apply (poisson_ext _ _ _ _ (poisson_scale c _ _ (poisson_pgf 1))).
    - intro n. rewrite pow1. ring.
    - replace (mu * (1 - 1)) with 0 by ring. rewrite exp_0. ring.
  Qed.

  (* Stein's identity: E[N·f(N)] = μ·E f(N + 1). *)
  Lemma poisson_stein f a :
    has_mean (fun n => f (S n)) a -> has_mean (fun n => INR n * f n) (mu * a).
  Proof.
    intro Hf. apply series_shift; [simpl; ring|].
    apply (series_ext _ _ _ _ (series_scale mu _ _ Hf)); [|easy].
    intro n. unfold poisson_pmf. rewrite fact_simpl, mult_INR. cbn [pow].
    field. split; [apply INR_fact_neq_0 | now apply not_0_INR].
  Qed.

  Fixpoint falling_factorial (order : nat) (x : R) : R :=
    match order with
    | O => 1
    | S rest => x * falling_factorial rest (x - 1)
    end.

  Lemma poisson_factorial_moment order :
    has_mean (fun n => falling_factorial order (INR n)) (mu ^ order).
  Proof.
    induction order as [|order IH]; [apply poisson_const|]. cbn [falling_factorial pow].
    apply poisson_stein, (poisson_ext _ _ _ _ IH); [|easy].
    intro n. rewrite S_INR. f_equal. ring.
  Qed.

  Lemma poisson_quadratic_moments a b c f mean variance :
    (forall n, f n = a * (INR n * (INR n - 1)) + b * INR n + c) ->
    mean = a * mu ^ 2 + b * mu + c ->
    variance = 2 * (a * mu) ^ 2 + mu * (2 * a * mu + b) ^ 2 ->
    has_poisson_moments mu f mean variance.
  Proof.
    intros Hf -> ->.
    pose proof (fun k order => poisson_scale k _ _ (poisson_factorial_moment order)) as term.
    pose proof (fun c0 c1 c2 =>
      poisson_plus _ _ _ _ (term c0 0%nat) (poisson_plus _ _ _ _ (term c1 1%nat) (term c2 2%nat)))
      as quadratic.
    split.
    - apply (poisson_ext _ _ _ _ (quadratic c b a)); intros; rewrite ?Hf; simpl; ring.
    - set (k := - a * mu ^ 2 - b * mu).
      apply (poisson_ext _ _ _ _ (poisson_plus _ _ _ _
        (quadratic (k ^ 2) (b ^ 2 + 2 * b * k) (2 * a ^ 2 + 4 * a * b + b ^ 2 + 2 * a * k))
        (poisson_plus _ _ _ _ (term (4 * a ^ 2 + 2 * a * b) 3%nat) (term (a ^ 2) 4%nat))));
        intros; rewrite ?Hf; unfold k; simpl; ring.
  Qed.

  Lemma log_mgf_bound_weaken f g a b shift :
    has_log_mgf_bound mu f a -> (forall n, g n = f n + shift) -> a + shift <= b ->
    has_log_mgf_bound mu g b.
  Proof.
    intros (value & Hvalue & Hbound) Hg Hab. exists (exp shift * value). split.
    - apply (poisson_ext _ _ _ _ (poisson_scale (exp shift) _ _ Hvalue)); [|easy].
      intro n. rewrite Hg, exp_plus. ring.
    - apply exp_monotone in Hab. rewrite exp_plus in Hab. pose proof (exp_pos shift). nra.
  Qed.

  Lemma linear_log_mgf_bound t c f bound :
    (forall n, f n = t * INR n + c) -> mu * (exp t - 1) + c <= bound ->
    has_log_mgf_bound mu f bound.
  Proof.
    apply log_mgf_bound_weaken. eexists. split; [|apply Rle_refl].
    apply (poisson_ext _ _ _ _ (poisson_pgf (exp t))); [|easy].
    intro n. now rewrite exp_pow, Rmult_comm.
  Qed.

  Hypothesis Hmu : 0 <= mu.

  Lemma poisson_le f g a b : has_mean f a -> has_mean g b -> (forall n, f n <= g n) -> a <= b.
  Proof.
    intros Hf Hg Hle. apply (series_le _ _ _ _ Hf Hg). intro n.
    apply Rmult_le_compat_l; [now apply poisson_pmf_nonneg | apply Hle].
  Qed.

  Lemma poisson_nonneg f a : has_mean f a -> (forall n, 0 <= f n) -> 0 <= a.
  Proof. apply poisson_le, poisson_const. Qed.

  Lemma poisson_pos f a : has_mean f a -> (forall n, 0 < f n) -> 0 < a.
  Proof.
    intros Hf Hsign. eapply Rlt_le_trans; [|apply (head_le_series _ _ Hf)].
    - unfold poisson_pmf. simpl. pose proof (exp_pos (- mu)). specialize (Hsign O). nra.
    - intro n. apply Rmult_le_pos; [now apply poisson_pmf_nonneg | apply Rlt_le, Hsign].
  Qed.

  Lemma poisson_dominated f g b :
    has_mean g b -> (forall n, Rabs (f n) <= g n) -> has_mean f (poisson_expectation mu f).
  Proof.
    intros Hg Hle. apply (series_dominated _ _ _ Hg). intro n.
    pose proof (poisson_pmf_nonneg mu n Hmu).
    rewrite Rabs_mult, Rabs_pos_eq by easy. now apply Rmult_le_compat_l.
  Qed.

  Lemma poisson_bounded f bound :
    (forall n, Rabs (f n) <= bound) -> has_mean f (poisson_expectation mu f).
  Proof. apply (poisson_dominated _ _ _ (poisson_const bound)). Qed.

  Lemma log_mgf_bound_ln f bound :
    has_log_mgf_bound mu f bound ->
    exists value, has_mean (fun n => exp (f n)) value /\ 0 < value /\ ln value <= bound.
  Proof.
    intros (value & Hvalue & Hbound). exists value.
    pose proof (poisson_pos _ _ Hvalue (fun n => exp_pos (f n))).
    repeat split; [easy | easy | now apply ln_le_iff].
  Qed.
End Expectation.
