(* A two-sided bound on the deviation of a binomial count. *)
From BnDegree.Library Require Export Chernoff.

(* The count T of N draws is further than the level K allows from its mean N·p. *)
Definition is_deviating (N p K T : R) : bool :=
  let y := (2 * p + T / N) / 3 in Rltb (2 * K * N * y * (1 - y)) ((T - N * p) ^ 2).

Lemma is_deviating_complement N p K T :
  0 < N -> is_deviating N (1 - p) K (N - T) = is_deviating N p K T.
Proof. intro. unfold is_deviating. f_equal; field; lra. Qed.

Lemma deviating_rate N p K T :
  0 < N -> 0 <= p <= 1 -> 0 < K -> N * p <= T <= N -> is_deviating N p K T = true ->
  K <= bernstein_rate (N * p) T + bernstein_rate (N - N * p) (N - T).
Proof.
  intros HN Hp HK HT H%Rltb_true.
  set (w := (2 * (N * p) + T) / 3).
  replace (2 * K * N * _ * _) with (K * (2 * w * (N - w) / N)) in H by (unfold w; field; lra).
  assert (Hmean : 0 <= N * p <= N) by nra.
  assert (Hvariance : 0 <= 2 * w * (N - w) / N).
  { apply div_nonneg; [apply Rmult_le_pos|]; unfold w; lra. }
  assert (Hgap : N * p < T).
  { destruct (proj1 HT) as [Hlt | Heq]; [easy|]. rewrite Heq in H.
    generalize (Rmult_le_pos _ _ (Rlt_le _ _ HK) Hvariance). lra. }
  replace (bernstein_rate _ _ + _) with ((T - N * p) ^ 2 / (2 * w * (N - w) / N))
    by (unfold bernstein_rate, w; field; lra).
  apply le_div_iff; [|lra]. apply Rdiv_lt_0_compat; [apply Rmult_lt_0_compat|]; unfold w; lra.
Qed.

Section Deviation.
  Context {A : Type} (space : list A) (p : A -> R) (N : nat) (K : R).
  Hypotheses (Hp : is_distribution space p) (HN : 0 < INR N) (HK : 0 < K).

  Let is_deviating_above event T :=
    Rleb (INR N * mass space p event) T && is_deviating (INR N) (mass space p event) K T.

  Local Lemma probability_deviating_above event :
    probability space p N (fun s => is_deviating_above event (count event s)) <= exp (- K).
  Proof.
    apply probability_count_set; [easy | left; apply exp_pos|].
    intros level Hlevel [Habove%Rleb_true Hdeviating]%andb_prop.
    eapply Rle_trans; [now apply chernoff_binomial|].
    apply exp_monotone, Ropp_le_contravar, deviating_rate; auto using mass_nonneg, mass_le_1.
  Qed.

  Theorem probability_deviating event :
    probability space p N (fun s => is_deviating (INR N) (mass space p event) K (count event s))
    <= 2 * exp (- K).
  Proof.
    pose proof (probability_deviating_above event) as Habove.
    pose proof (probability_deviating_above (fun x => negb (event x))) as Hbelow.
    apply Rle_trans with (exp (- K) + exp (- K)); [|lra].
    eapply Rle_trans; [|apply (Rplus_le_compat _ _ _ _ Habove Hbelow)].
    eapply Rle_trans; [|now apply probability_or].
    apply probability_le; [easy|]. intros s [Hlength _] H. unfold is_deviating_above.
    rewrite count_negb, mass_negb, Hlength, is_deviating_complement, H, !andb_true_r by easy.
    rewrite orb_true_iff, !Rleb_true. lra.
  Qed.
End Deviation.
