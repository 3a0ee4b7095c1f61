(* Section 5 of the paper: Algorithm 3, its repetition, the tests over all DAGs, and their plans. *)
From BnDegree.Library Require Export Divergences Experiments.
From BnDegree.Model Require Export IdentityTester Learner.

(** The distance in which a test is run. *)
Inductive distance_kind : Type := Hellinger | TotalVariation.

(** [distance kind arities p q] is H(p, q) or TV(p, q). *)
Definition distance (kind : distance_kind) arities (p q : list nat -> R) : R :=
  match kind with
  | Hellinger => hellinger (cells arities) p q
  | TotalVariation => total_variation (cells arities) p q
  end.

(** A test draws an outcome by [draw P], and [accepts] it or not. It tests a class of distributions
    with error probability [error] if, for every distribution P: it accepts with probability at
    least 1 − error when P is in the class, and with probability at most [error] when P is at
    distance at least ε from every member of the class. *)
Definition is_tester {T} kind arities (is_member : (list nat -> R) -> Prop) (epsilon error : R)
    (draw : (list nat -> R) -> experiment T) (accepts : T -> bool) : Prop :=
  forall p, is_distribution (cells arities) p ->
    (is_member p -> 1 - error <= event_probability (draw p) accepts) /\
    ((forall q, is_member q -> epsilon <= distance kind arities p q) ->
     event_probability (draw p) accepts <= error).

(** The parameters of Algorithm 3: the distance, the plans of the learner and of the identity
    tester, and, in total variation, the fraction of m that may fall outside of S̃. *)
Record test_plan : Type := {
  plan_distance : distance_kind;
  plan_of_learner : learner_plan;
  plan_of_tester : identity_plan;
  max_outside_fraction : R;
}.

(** The three samples of one run of Algorithm 3. *)
Record run_samples : Type := {
  run_support_sample : list (list nat);
  run_learning_sample : list (list nat);
  run_test_sample : list (list nat);
}.

(** One run draws three independent samples from P. The size of the third is Poisson(m). *)
Definition draw_run arities (plan : test_plan) (p : list nat -> R) : experiment run_samples :=
  fun f =>
    expectation (cells arities) p (support_row_count (plan_of_learner plan)) (fun first =>
    expectation (cells arities) p (learning_row_count (plan_of_learner plan)) (fun second =>
    draw_poisson_sample (cells arities) p (INR (test_row_count (plan_of_tester plan))) (fun third =>
    f (Build_run_samples first second third)))).

(** [draw_runs arities plan run_count P] draws the samples of that many independent runs. *)
Definition draw_runs arities plan (run_count : nat) p : experiment (list run_samples) :=
  repeat_experiment (draw_run arities plan p) run_count.

(** The expected number of rows of one run. *)
Definition expected_row_count (plan : test_plan) : R :=
  INR (support_row_count (plan_of_learner plan)) + INR (learning_row_count (plan_of_learner plan)) +
  INR (test_row_count (plan_of_tester plan)).

(** Algorithm 3. In Hellinger distance it learns Q̃ on the graph, and runs the identity tester on
    all cells. In total variation it shifts no mass, and runs the tester on S̃. *)
Definition accepts_graph arities (plan : test_plan) graph (run : run_samples) : bool :=
  let learner := plan_of_learner plan in
  match plan_distance plan with
  | Hellinger =>
      hellinger_tester_accepts (list_eq_dec Nat.eq_dec) (cells arities) (plan_of_tester plan)
        (learn_shifted arities graph learner (run_support_sample run) (run_learning_sample run))
        (run_test_sample run)
  | TotalVariation =>
      tv_tester_accepts (list_eq_dec Nat.eq_dec) (cells arities) (plan_of_tester plan)
        (learn_unshifted arities graph learner (run_learning_sample run))
        (max_outside_fraction plan)
        (frequent_support arities graph learner (run_support_sample run))
        (run_test_sample run)
  end.

(** Algorithm 2's Q̃ as printed: a row with no kept state becomes all zero. *)
Definition learn_printed arities graph plan (support_sample learning_sample : list (list nat)) :=
  joint arities graph (fun v a =>
    condition_row (value arities v)
      (add_k_cpts arities graph (plan_smoothing plan) learning_sample v a)
      (frequent_mask graph (plan_threshold plan) support_sample v a)).

(** Algorithm 3 as printed: the tester gets the printed Q̃ on the cells of its support alone, and
    has no floor. *)
Definition printed_accepts_graph arities (plan : test_plan) graph (run : run_samples) : bool :=
  let tester := plan_of_tester plan in
  let q := learn_printed arities graph (plan_of_learner plan)
    (run_support_sample run) (run_learning_sample run) in
  is_below_threshold (list_eq_dec Nat.eq_dec) (cells arities)
    (Build_identity_plan (test_row_count tester) (plan_accuracy tester) 0
       (plan_light_weight tester) (plan_threshold_factor tester))
    q (is_positive q) (run_test_sample run).

(** [majority accepts runs] says that [accepts] holds for more than half of the runs. *)
Definition majority {T} (accepts : T -> bool) (runs : list T) : bool :=
  Rltb (INR (length runs)) (2 * count accepts runs).

(** Our test over all DAGs: Algorithm 3 accepts some graph of the list, on one run's samples. *)
Definition accepts_some_graph arities plan graphs (run : run_samples) : bool :=
  existsb (fun graph => accepts_graph arities plan graph run) graphs.

(** The paper's test over all DAGs: most runs accept some one graph of the list. The graphs share
    the samples. *)
Definition majority_accepts_some_graph arities plan graphs (runs : list run_samples) : bool :=
  existsb (fun graph => majority (accepts_graph arities plan graph) runs) graphs.

Section SideConditions.
  Variables add_k_factor support_factor at_zero slope : R.

  (** The conditions on a plan for D cells, n variables of at most s states and F = W·n table
      entries, under which one run accepts a given graph that is ε-far from P with probability at
      most [false_acceptance], and rejects a graph of P with probability at most [false_rejection].
      The learner's plan is sufficient for some failure probabilities δ₁ and δ₂ in (0, 1], and the
      tester meets [bounds_false_acceptance].
      In Hellinger distance: e ≤ ε²; if n ≥ 2, τ times the size of the learning sample is at least
      4K; and the tester meets [bounds_false_rejection] with the error false_rejection − δ₁ − δ₂,
      for some g > 0, a and o with β ≤ 2gτ/n, ((1 + g/n)ⁿ − 1)/g·(8 + 2g/n)·Fτ ≤ a·e and 4Fτ ≤ o·e.
      In total variation: β ≤ τ/n, (exp 1 − 1)·Fβ ≤ a·e and o = 0, and the two conditions on the
      rows outside of S̃ hold; the second one's error is also taken from false_rejection. *)
  Definition is_sufficient_test_plan arities (s W : nat) (epsilon : R) (plan : test_plan)
      (false_acceptance false_rejection : R) : Prop :=
    let n := INR (length arities) in
    let F := INR W * n in
    let D := INR (length (cells arities)) in
    let learner := plan_of_learner plan in
    let tau := plan_threshold learner in
    let beta := plan_row_error learner in
    let tester := plan_of_tester plan in
    let e := plan_accuracy tester in
    0 < epsilon /\ is_valid_identity_plan tester /\
    bounds_false_acceptance tester D at_zero slope false_acceptance /\
    exists support_failure learning_failure a,
      let error := false_rejection - support_failure - learning_failure in
      0 < support_failure <= 1 /\ 0 < learning_failure <= 1 /\
      is_sufficient_plan add_k_factor support_factor support_failure learning_failure s F learner /\
      match plan_distance plan with
      | Hellinger =>
          e <= epsilon ^ 2 /\
          (2 <= n -> 4 * plan_smoothing learner <= INR (learning_row_count learner) * tau) /\
          exists g o,
            0 < g /\ beta <= 2 * g * tau / n /\
            ((1 + g / n) ^ length arities - 1) / g * (8 + 2 * g / n) * (F * tau) <= a * e /\
            4 * F * tau <= o * e /\ bounds_false_rejection tester D a o error
      | TotalVariation =>
          bounds_low_outside_count tester epsilon (max_outside_fraction plan) false_acceptance /\
          beta <= tau / n /\ (exp 1 - 1) * F * beta <= a * e /\
          exists count_error,
            bounds_high_outside_count tester (4 * F * tau)
              (max_outside_fraction plan) count_error /\
            bounds_false_rejection tester D a 0 (error - count_error)
      end.
End SideConditions.

(** The constants that the paper leaves unstated, under the names that the library gives them. *)
Module PaperConstants.
  Record t : Type := make {
    add_k_factor : R;
    mass_factor : R;
    support_factor : R;
    support_failure : R;
    learning_failure : R;
    chi2_factor : R;
    cell_floor : R;
    light_weight : R;
    test_factor : R;
    test_cut : R;
    tv_accuracy : R;
    tv_row_factor : R;
    tv_mass_cut : R;
    failure : R;
    row_error_factor : R;
  }.
End PaperConstants.

Section LibraryPlan.
  Import PaperConstants.
  Variable C : PaperConstants.t.

  (** The identity tester's accuracy e: ε² in Hellinger distance, and tv_accuracy·ε² in total
      variation. *)
  Definition tester_accuracy (kind : distance_kind) (epsilon : R) : R :=
    match kind with
    | Hellinger => epsilon ^ 2
    | TotalVariation => tv_accuracy C * epsilon ^ 2
    end.

  (** The identity tester with the constants f, λ and θ of C, accuracy e and m expected rows. *)
  Definition plan_identity (accuracy : R) (m : nat) : identity_plan :=
    Build_identity_plan m accuracy (cell_floor C) (light_weight C) (test_cut C).

  (** The plan that the constants C give for n variables of at most s states, tables of at most W
      entries and m expected test rows. With F = W·n and c = mass_factor, it has τ = cε²/F and
      β = 2·row_error_factor·τ/n in Hellinger distance. In total variation it has τ = cε/F and
      β = min(τ/n, tv_row_factor·c·e/F), and allows tv_mass_cut·ε·m rows outside of S̃. *)
  Definition plan_test_with_rows kind (arities : list nat) (s W : nat) (epsilon : R) (m : nat)
      : test_plan :=
    let n := INR (length arities) in
    let F := INR W * n in
    let e := tester_accuracy kind epsilon in
    let tau :=
      match kind with
      | Hellinger => mass_factor C * epsilon ^ 2 / F
      | TotalVariation => mass_factor C * epsilon / F
      end in
    let beta :=
      match kind with
      | Hellinger => 2 * row_error_factor C * tau / n
      | TotalVariation => Rmin (tau / n) (tv_row_factor C * mass_factor C * e / F)
      end in
    {| plan_distance := kind;
       plan_of_learner :=
         plan_learner (add_k_factor C) (support_factor C) (support_failure C) (learning_failure C)
           s F tau beta;
       plan_of_tester := plan_identity e m;
       max_outside_fraction := tv_mass_cut C * epsilon |}.

  (** The plan for one graph: the above with m = ⌈test_factor·√D/e⌉ for D cells. *)
  Definition plan_test kind arities (s W : nat) (epsilon : R) : test_plan :=
    plan_test_with_rows kind arities s W epsilon
      (identity_row_count (test_factor C) (INR (length (cells arities)))
         (tester_accuracy kind epsilon)).
End LibraryPlan.

(** The paper's sample space {0, 1}ⁿ has n variables of arity 2. *)
Definition binary_arities (n : nat) : list nat := repeat 2%nat n.

(** A bound on e times the number of rows of both learning samples, for n binary variables and
    in-degree d: (2·support_factor·n + 2·add_k_factor·n²)·2^d·ln(1000·2^d·n)/mass_factor + 2. *)
Definition learner_row_bound (C : PaperConstants.t) (n d : nat) : R :=
  (2 * PaperConstants.support_factor C * INR n + 2 * PaperConstants.add_k_factor C * INR n ^ 2) *
  2 ^ d * ln (1000 * 2 ^ d * INR n) / PaperConstants.mass_factor C + 2.
