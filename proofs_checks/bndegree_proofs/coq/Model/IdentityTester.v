(* The tolerant identity tester that line 3 of Algorithm 3 calls, and the conditions on its
   parameters under which its errors are bounded. *)
From BnDegree.Library Require Export Ceiling PoissonTails.
From BnDegree.Model Require Export CellStatistic.

(** The parameters of the identity tester: the mean m of its Poisson sample size, its accuracy e
    (ε² for the Hellinger distance), and the constants f, λ and θ, which the library calls
    cell_floor, light_weight and test_cut. *)
Record identity_plan : Type := {
  test_row_count : nat;
  plan_accuracy : R;
  plan_floor_factor : R;
  plan_light_weight : R;
  plan_threshold_factor : R;
}.

(** Line 2 of Algorithm 3: m = ⌈test_factor·√D/e⌉ for D cells. *)
Definition identity_row_count (test_factor D accuracy : R) : nat :=
  ceiling (test_factor * sqrt D / accuracy).

(** A cell with Q(x) = q is heavy if q ≥ [floor] and q > 0. *)
Definition is_heavy (floor q : R) : bool := Rleb floor q && Rltb 0 q.

(** The term of a cell with count N: ((N − mq)² − N)/(mq) if the cell is heavy, and λN + mq if it
    is light. *)
Definition cell_term (m floor light_weight q : R) (n : nat) : R :=
  if is_heavy floor q then cell_statistic (m * q) n else light_weight * INR n + m * q.

Section Tester.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}) (space : list A).
  Variables (plan : identity_plan) (q : A -> R).
  Let m := INR (test_row_count plan).
  Let floor := plan_floor_factor plan * plan_accuracy plan / INR (length space).

  (** The statistic Z: the sum of the terms of the cells that satisfy [is_included], with the floor
      f·e/D, where D counts all cells. *)
  Definition identity_statistic (is_included : A -> bool) (sample : list A) : R :=
    additive_statistic eq_dec space
      (fun x n => indicator (is_included x) * cell_term m floor (plan_light_weight plan) (q x) n)
      sample.

  (** The statistic is at most the threshold θ·m·e. *)
  Definition is_below_threshold (is_included : A -> bool) (sample : list A) : bool :=
    Rleb (identity_statistic is_included sample)
      (plan_threshold_factor plan * m * plan_accuracy plan).

  (** The tester for the Hellinger distance sums over all cells, and accepts if Z ≤ θ·m·e. *)
  Definition hellinger_tester_accepts (sample : list A) : bool :=
    is_below_threshold (fun _ => true) sample.

  (** The tester for total variation sums over the support S̃. It accepts if Z ≤ θ·m·e and at most
      [max_outside_fraction]·m rows lie outside of S̃. *)
  Definition tv_tester_accepts (max_outside_fraction : R) (support : A -> bool)
      (sample : list A) : bool :=
    is_below_threshold support sample &&
    Rleb (count (fun x => negb (support x)) sample) (max_outside_fraction * m).
End Tester.

Section SideConditions.
  Variables (plan : identity_plan) (D : R).
  Let m := INR (test_row_count plan).
  Let T := m * plan_accuracy plan.
  Let f := plan_floor_factor plan.
  Let lambda := plan_light_weight plan.
  Let theta := plan_threshold_factor plan.

  (** m, e and f are positive, and λ ≥ 0. *)
  Definition is_valid_identity_plan : Prop :=
    0 < m /\ 0 < plan_accuracy plan /\ 0 < f /\ 0 <= lambda.

  (** The condition under which a far P is accepted with probability at most [error]. With T = m·e,
      some tilt 0 < s ≤ ½ has (1 − s)·(1 + λs + (λs)²/2) ≥ 1 and
      exp((at_zero + slope·s)·s²·D − (2 − θ)·s·T) ≤ error. *)
  Definition bounds_false_acceptance (at_zero slope error : R) : Prop :=
    exists s, 0 < s <= 1 / 2 /\ 1 <= (1 - s) * (1 + lambda * s + (lambda * s) ^ 2 / 2) /\
      exp ((at_zero + slope * s) * s ^ 2 * D - (2 - theta) * s * T) <= error.

  (** The condition under which Z exceeds its threshold with probability at most [error], if
      χ² ≤ a·e on S̃ and the other cells in Z have P-mass at most o·e. With T = m·e and
      μ = a + (1 + λ/2)²·f + λ·o, it needs μ < θ, and some r > 0 with a ≤ r²·f such that
      V = 2(1 + r)²·D + T·(4a·(1 + r·√D) + λμ) has V/(V + T²·(θ − μ)²) ≤ error. *)
  Definition bounds_false_rejection (a o error : R) : Prop :=
    let mu := a + (1 + lambda / 2) ^ 2 * f + lambda * o in
    mu < theta /\
    exists r, 0 < r /\ a <= r ^ 2 * f /\
      let V := 2 * (1 + r) ^ 2 * D + T * (4 * a * (1 + r * sqrt D) + lambda * mu) in
      V / (V + (T * (theta - mu)) ^ 2) <= error.

  (** The further condition for a P that is ε-far in total variation, where k is the fraction of
      rows allowed outside of S̃. Some w with k ≤ w, 0 < w ≤ ε and 8e ≤ (ε − w)² has
      exp(−m·(w − k)²/(2w)) ≤ error. *)
  Definition bounds_low_outside_count (epsilon k error : R) : Prop :=
    exists w, k <= w /\ 0 < w <= epsilon /\ 8 * plan_accuracy plan <= (epsilon - w) ^ 2 /\
      exp (- (m * (w - k) ^ 2 / (2 * w))) <= error.

  (** The further condition for a P with mass at most o outside of S̃: 0 < o ≤ k and
      exp(−m·(k − o)²/(k + o)) ≤ error. *)
  Definition bounds_high_outside_count (o k error : R) : Prop :=
    0 < o <= k /\ exp (- (m * (k - o) ^ 2 / (k + o))) <= error.
End SideConditions.
