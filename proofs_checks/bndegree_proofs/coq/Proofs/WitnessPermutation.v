(* Given the margins, a sample under conditional independence is one of its own permutations. *)
From BnDegree.Library Require Import Sampling Elementary NetworkMarginals LabelledSampling.
From BnDegree.Library Require Import ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Witness Permutations.
From BnDegree.Statements Require Import Permutations.
From BnDegree.Proofs Require Import SequentialPermutation.

Lemma permutation_p_value_valid {A}
  (space : list A) p statistic is_match p_value own total h alpha :
  1 <= own -> (0 < h)%nat -> 0 < alpha -> is_distribution space p ->
  (forall x y, statistic x <= statistic y -> is_match x y = true) ->
  is_permutation_p_value own h is_match p_value ->
  sum space (fun x => p x * probability space p total (fun s => Rleb (p_value x s) alpha)) <= alpha.
Proof.
  intros Hown Hh Halpha Hp Hmatch [Hvalue|[stop Hvalue]]; eapply Rle_trans.
  2: now apply (sequential_p_value_valid space p statistic is_match total h alpha) with
    (own := own).
  3: now apply (stopped_p_value_valid space p statistic is_match total h alpha) with (stop := stop).
  all: right; apply sum_ext; intros; f_equal; apply probability_ext; intros; now rewrite Hvalue.
Qed.

Lemma uniform_is_distribution {A} (l : list A) x :
  In x l -> is_distribution l (fun _ => / INR (length l)).
Proof.
  intro Hx. assert (0 < INR (length l)) by (apply lt_0_INR; destruct l; [easy | simpl; lia]).
  split; [auto with real|]. rewrite sum_const. field. lra.
Qed.

(* A weight that is constant on each equivalence class cannot tell g from its class means. *)
Lemma sum_class_means {A} (elements : list A) (same : A -> A -> bool) weight g :
  (forall x, same x x = true) -> (forall x y, same x y = same y x) ->
  (forall x y, same x y = true ->
     weight x = weight y /\ filter (same x) elements = filter (same y) elements) ->
  sum elements (fun x => weight x * g x) =
  sum elements (fun x => weight x *
    sum (filter (same x) elements) (fun y => / INR (length (filter (same x) elements)) * g y)).
Proof.
  intros Hreflexive Hsymmetric Hsame.
  erewrite (sum_ext _ (fun x => _ * sum _ _)) by (intros; rewrite sum_filter, <- sum_scale; easy).
  rewrite sum_swap. apply sum_ext. intros y Hy.
  destruct (uniform_is_distribution (filter (same y) elements) y)
    as [_ Htotal]; [now apply filter_In|].
  rewrite <- (Rmult_1_r (_ * _)), <- Htotal, sum_filter, <- sum_scale. apply sum_ext. intros x _.
  rewrite (Hsymmetric y x). destruct (same x y) eqn:Hxy; [|simpl; ring].
  destruct (Hsame x y Hxy) as [-> ->]. ring.
Qed.

Lemma same_margins_permutation a b :
  has_same_margins a b = true <-> Permutation (margin_cells a) (margin_cells b).
Proof.
  unfold has_same_margins. rewrite forallb_forall, (Permutation_count_occ cell_dec).
  split; intros H cell; [|intros _; now apply Nat.eqb_eq].
  destruct (in_dec cell_dec cell (margin_cells a ++ margin_cells b)) as [Hin|Hout].
  - now apply Nat.eqb_eq, H.
  - rewrite !(proj1 (count_occ_not_In cell_dec _ _)); auto with datatypes.
Qed.

Lemma same_margins_class a b c :
  has_same_margins a b = true -> has_same_margins a c = has_same_margins b c.
Proof.
  intros H%same_margins_permutation. apply eq_true_iff_eq.
  now rewrite !same_margins_permutation, H.
Qed.

Lemma arrangement_mean_bound state_count (cpt : list nat -> nat -> R) labels g alpha :
  (forall context : list nat * list nat, is_distribution (seq 0 state_count) (cpt (fst context))) ->
  (forall outcomes s, In s outcomes ->
     sum outcomes (fun x => / INR (length outcomes) * g outcomes x) <= alpha) ->
  labelled_expectation (fun _ => seq 0 state_count) (fun context => cpt (fst context)) labels
    (fun s => g (arrangements state_count s) s) <= alpha.
Proof.
  intros Hcpt Hg. set (samples := labelled_samples (fun _ => seq 0 state_count) labels).
  assert (Hreflexive : forall s, has_same_margins s s = true)
    by (intro; now apply same_margins_permutation).
  rewrite labelled_expectation_sum, (sum_class_means _ has_same_margins); [|easy| |].
  - unfold observation. rewrite <- (labelled_expectation_sum _ (fun context => cpt (fst context))).
    rewrite <- (labelled_expectation_const (fun _ => seq 0 state_count)
                  (fun context => cpt (fst context)) labels alpha) by auto.
    apply labelled_expectation_le; [auto|]. intros s Hs _.
    eapply Rle_trans; [|apply (Hg (filter (has_same_margins s) samples) s); now apply filter_In].
    right. apply sum_ext. intros x [[Hlabels _]%in_labelled_samples Hsame]%filter_In.
    unfold arrangements, observation. rewrite Hlabels. do 2 f_equal. apply filter_ext. intro.
    symmetry. now apply same_margins_class.
  - intros a b. apply eq_true_iff_eq. rewrite !same_margins_permutation.
    split; apply Permutation_sym.
  - intros a b Hsame. split; [|apply filter_ext; intro; now apply same_margins_class].
    apply same_margins_permutation,
      (product_permutation _ _ (fun cell => cpt (tl cell) (hd 0%nat cell)))
      in Hsame.
    unfold margin_cells in Hsame. now rewrite !product_map in Hsame.
Qed.

Lemma witness_permutation_general own : 1 <= own -> witness_permutation_statement own.
Proof.
  intros Hown total h alpha Hh Halpha. split; [eauto using permutation_p_value_valid|].
  intros A space p child others given state_count m statistic is_match p_value
    Hp Hindependent Hstates Hmatch Hvalue.
  destruct (conditional_independence_cpt space p child others given state_count Hp Hstates
              Hindependent) as [cpt Hdrawn].
  pose (rejection outcomes observed := probability outcomes (fun _ => / INR (length outcomes)) total
          (fun permuted => Rleb (p_value observed permuted) alpha)).
  eapply Rle_trans; [right|].
  - apply (expectation_given_contexts _ _ _ _ _ _ Hdrawn m
             (fun s => rejection (arrangements state_count s) s)).
  - apply expectation_le_const; [easy|]. intros sample _.
    apply (arrangement_mean_bound state_count cpt _ rejection); [apply Hdrawn|].
    intros outcomes s Hs%uniform_is_distribution.
    now apply (permutation_p_value_valid outcomes _ statistic is_match p_value own total h).
Qed.
