(* A statistic over its permutation mean has mean 1, stratum by stratum and digit by digit. *)
From Coq Require Import Btauto.
From BnDegree.Library Require Import Sampling Elementary NetworkMarginals PValues Grouping.
From BnDegree.Library Require Import Selections Urns LabelledSampling ConditionalIndependence.
From BnDegree.Model Require Import Witness Permutations.
From BnDegree.Statements Require Import Permutations.

Section PermutationMean.
  Context {A : Type}.

  Lemma sum_selections_permutation (l l' : list A) :
    Permutation l l' ->
    forall f, (forall x, is_symmetric (f x)) -> sum_selections l f = sum_selections l' f.
  Proof.
    induction 1 as [|x l l' H IH|x y l|l l' l'' _ IH _ IH']; intros f Hf; simpl.
    - easy.
    - rewrite (Hf x l l' H), IH; [easy|]. intros y r r' Hr. now apply Hf, perm_skip.
    - rewrite (selections_ext l _ (fun z r => f z (x :: y :: r))); [ring|].
      intros. apply Hf, perm_swap.
    - now rewrite IH, IH'.
  Qed.

  Lemma urn_symmetric n :
    forall f : list A ->
    R, is_symmetric (fun urn => urn_expectation n urn (fun drawn _ => f drawn)).
  Proof.
    induction n as [|n IH]; intros f urn urn' H; simpl; [easy|].
    rewrite (Permutation_length H). f_equal. apply sum_selections_permutation; [easy|].
    intro x. apply (IH (fun drawn => f (x :: drawn))).
  Qed.

  Lemma permutation_mean_cons f (values : list A) n :
    length values = S n ->
    permutation_mean f values =
    sum_selections values (fun x r => permutation_mean (fun s => f (x :: s)) r) / INR (S n).
  Proof.
    intro Hlength. unfold permutation_mean. rewrite Hlength at 1. cbn [urn_expectation].
    rewrite Hlength. f_equal. apply selections_ext. intros x r _ Hr. f_equal. lia.
  Qed.

  Lemma permutation_mean_positive (values : list A) :
    forall f, (forall s, 0 < f s) -> 0 < permutation_mean f values.
  Proof.
    induction values as [|x rest IH]; intros f Hf; [apply Hf|].
    rewrite (permutation_mean_cons _ _ (length rest)) by easy.
    apply Rdiv_lt_0_compat; [|apply lt_0_INR; lia]. apply Rplus_lt_le_0_compat; [now apply IH|].
    apply Rle_trans with (sum_selections rest (fun _ _ => 0)).
    { rewrite sum_selections_elements, sum_zero; auto with real. }
    apply selections_le. intros y r _ _.
    eapply Rle_trans; [right; symmetry; now apply (urn_const (length (x :: r)) 0 (x :: r))|].
    apply urn_le. auto with real.
  Qed.

  Lemma expectation_permutation_mean (space : list A) p m :
    forall f, expectation space p m (permutation_mean f) = expectation space p m f.
  Proof.
    induction m as [|m IH]; intro f; [easy|].
    erewrite expectation_ext_in by (intros s [Hs _]; apply (permutation_mean_cons _ _ m Hs)).
    unfold Rdiv. rewrite expectation_scale_r, expectation_selections.
    rewrite (sum_ext _ _ (fun x => p x * expectation space p m (fun s => f (x :: s))))
      by (intros; f_equal; apply IH).
    cbn [expectation]. field. apply not_0_INR. lia.
  Qed.

  Lemma permutation_ratio_mean (space : list A) p m f :
    is_distribution space p -> (forall s, 0 < f s) ->
    expectation space p m (fun s => f s / permutation_mean f s) = 1.
  Proof.
    intros Hp Hf. rewrite <- expectation_permutation_mean, <- (expectation_const space p Hp m 1).
    apply expectation_ext. intro s. pose proof (permutation_mean_positive s f Hf).
    transitivity (/ permutation_mean f s * permutation_mean f s); [|field; lra].
    unfold permutation_mean at 1 4. rewrite <- urn_scale. apply urn_ext.
    intros drawn rest Hdrawn Hs.
    pose proof (Permutation_length Hs) as Htotal. rewrite app_length in Htotal.
    destruct rest; [|simpl in *; lia]. rewrite app_nil_r in Hs. unfold permutation_mean.
    rewrite Hdrawn, (urn_symmetric _ f _ _ Hs). apply Rmult_comm.
  Qed.
End PermutationMean.

Lemma labelled_expectation_relabel {C K B} (states : list B) (p : K -> B -> R) (key : C ->
K) labels :
  forall f,
    labelled_expectation (fun _ => states) (fun c => p (key c)) labels
      (fun s => f (map (fun draw => (key (fst draw), snd draw)) s)) =
    labelled_expectation (fun _ => states) p (map key labels) f.
Proof.
  induction labels as [|c rest IH]; simpl; intro f; [easy|]. apply sum_ext. intros b _.
  f_equal. apply (IH (fun s => f ((key c, b) :: s))).
Qed.

Lemma filter_map {A B} (h : A -> B) event l :
  filter event (map h l) = map h (filter (fun x => event (h x)) l).
Proof. induction l as [|x l IH]; simpl; [easy|]. destruct (event (h x)); simpl; now rewrite IH. Qed.

Section Closure.
  Context {A :
    Type} (space : list A) (p : A -> R) (child : A -> nat) (others given : A -> list nat).
  Hypothesis Hp : is_distribution space p.
  Hypothesis Hindependent : is_conditionally_independent space p child others given.

  (* Independence survives conditioning on an event of the child. *)
  Lemma independence_given_child (condition child_event : nat -> bool) others_event a :
    let is_given x := equals cell_dec (given x) a && condition (child x) in
    mass space p (fun x => is_given x && others_event (others x) && child_event (child x))
    * mass space p is_given
    = mass space p (fun x => is_given x && child_event (child x))
      * mass space p (fun x => is_given x && others_event (others x)).
  Proof.
    pose proof (Hindependent condition others_event a) as Hcondition.
    pose proof (Hindependent (fun b => condition b && child_event b) others_event a) as Hboth.
    cbv beta zeta in *. set (is_given := fun x => equals cell_dec (given x) a) in *.
    destruct (mass_nonneg space p Hp is_given) as [Hpositive|Hnull].
    - assert (Hcross : forall u v w z c d, 0 < c -> u * c = v * d -> w * c = z * d ->
      u * z = v * w).
      { intros u v w z c d Hc Hu Hw. apply Rmult_eq_reg_r with c; [|lra].
        transitivity (u * c * z); [ring|]. rewrite Hu, (Rmult_assoc v w), Hw. ring. }
      etransitivity; [|etransitivity; [apply (Hcross _ _ _ _ _ _ Hpositive Hboth Hcondition)|]];
        f_equal; apply mass_ext; intros; btauto.
    - assert (Hzero : forall event, (forall x, event x = true -> is_given x = true) ->
                                    mass space p event = 0).
      { intros event Hevent. apply Rle_antisym; [rewrite Hnull; apply mass_le; auto|].
        now apply mass_nonneg. }
      rewrite !Hzero; [ring | ..]; intro x; rewrite !andb_true_iff; unfold is_given; tauto.
  Qed.

  (* Weak union: functions of the child may join the condition. *)
  Lemma conditional_independence_refine digit earlier :
    is_conditionally_independent space p (fun x => digit (child x)) others
      (fun x => map (fun d : nat -> nat => d (child x)) earlier ++ given x).
  Proof.
    intros child_event others_event joined. cbv zeta. pose (a := skipn (length earlier) joined).
    pose (is_prefix b :=
      equals cell_dec (map (fun d => d b) earlier) (firstn (length earlier) joined)).
    assert (Hsplit : forall x,
      equals cell_dec (map (fun d => d (child x)) earlier ++ given x) joined =
      equals cell_dec (given x) a && is_prefix (child x)).
    { intro x. apply eq_true_iff_eq. unfold is_prefix, a.
      rewrite andb_true_iff, !equals_true. split; [intros <- | intros [-> ->]; apply firstn_skipn].
      rewrite <- (map_length (fun d => d (child x)) earlier).
      rewrite firstn_app, skipn_app, firstn_all, skipn_all, Nat.sub_diag. simpl.
      now rewrite app_nil_r. }
    etransitivity; [|etransitivity;
      [apply (independence_given_child is_prefix
        (fun b => child_event (digit b)) others_event a)|]];
      f_equal; apply mass_ext; intros; now rewrite Hsplit.
  Qed.

  Lemma conditional_independence_restrict is_allowed scale :
    is_conditionally_independent space (fun x => scale * indicator (is_allowed (child x)) * p x)
      child others given.
  Proof.
    intros child_event others_event a. cbv zeta. assert (Hmass : forall event,
      mass space (fun x => scale * indicator (is_allowed (child x)) * p x) event =
      scale * mass space p (fun x => event x && is_allowed (child x))).
    { intro. unfold mass. rewrite <- sum_scale. apply sum_ext. intros. rewrite indicator_and. ring.
      }
    assert (Hscale : forall u v w z, u * v = w * z ->
    scale * u * (scale * v) = scale * w * (scale * z))
      by (intros u v w z H; transitivity (scale * scale * (u * v)); [|rewrite H]; ring).
    rewrite !Hmass. apply Hscale. etransitivity; [|etransitivity;
      [apply (independence_given_child is_allowed child_event others_event a)|]];
      f_equal; apply mass_ext; intros; btauto.
  Qed.
End Closure.

Section EValue.
  Variable weight : list (list nat) -> list nat -> R.
  Hypothesis Hweight : forall others child, 0 < weight others child.

  Lemma stratified_mean state_count cpt (labels : list (list nat * list nat)) :
    (forall a, is_distribution (seq 0 state_count) (cpt a)) ->
    labelled_expectation (fun _ => seq 0 state_count) (fun c => cpt (fst c)) labels
      (stratified_e_value weight) = 1.
  Proof.
    intro Hcpt. pose (strata := nodup cell_dec (map fst labels)).
    pose (statistic a := weight (map snd (filter (fun c => equals cell_dec (fst c) a) labels))).
    pose (ratio a values := statistic a values / permutation_mean (statistic a) values).
    transitivity (labelled_expectation (fun _ => seq 0 state_count) cpt (map fst labels)
                    (fun s => product strata (fun a => ratio a (draws_with_label cell_dec a s)))).
    - rewrite <- labelled_expectation_relabel, !labelled_expectation_sum. apply sum_ext.
      intros s [Hlabels _]%in_labelled_samples. f_equal. subst labels.
      apply product_ext. intros a _. unfold ratio, statistic, draws_with_label.
      now rewrite !filter_map, !map_map.
    - rewrite labelled_independence; [|apply NoDup_nodup | intro; apply nodup_In].
      rewrite (product_ext _ _ (fun _ => 1)), product_const; [apply pow1|].
      intros a _. apply permutation_ratio_mean; [apply Hcpt | apply Hweight].
  Qed.

  Lemma conditional_e_value_positive digit_count :
    forall rows, 0 < conditional_e_value weight digit_count rows.
  Proof.
    induction digit_count as [|k IH]; intro rows; simpl; [lra|].
    apply Rmult_lt_0_compat; [apply IH|]. apply product_pos. intros.
    apply Rdiv_lt_0_compat; [|apply permutation_mean_positive]; apply Hweight.
  Qed.

  Lemma conditional_e_value_mean {A} (space : list A) p child others given digits m :
    is_distribution space p -> is_conditionally_independent space p child others given ->
    expectation space p m (fun sample => conditional_e_value weight (length digits)
      (map (fun x => (map (fun d : nat -> nat => d (child x)) digits ++ given x, others x)) sample))
        = 1.
  Proof.
    intros Hp Hindependent.
    induction digits as [|digit earlier IH]; [simpl; now apply expectation_const|].
    pose (state_count := S (list_max (map (fun x => digit (child x)) space))).
    edestruct (conditional_independence_cpt space p (fun x => digit (child x)) others) with
      (state_count := state_count) as [cpt Hdrawn];
      [easy | | apply (conditional_independence_refine _ _ _ _ _ Hp Hindependent digit earlier)|].
    { intros x Hx. apply le_n_S.
      pose proof (proj1 (list_max_le (map (fun x => digit (child x)) space) _) (le_n _)) as Hall.
      rewrite Forall_map, Forall_forall in Hall. auto. }
    rewrite <- IH. etransitivity; [|etransitivity;
      [apply (expectation_given_contexts _ _ _ _ _ _ Hdrawn m (fun s =>
         conditional_e_value weight (length earlier) (map fst s) * stratified_e_value weight s))|]];
      apply expectation_ext; intro sample.
    - cbn [length conditional_e_value]. now rewrite !map_map.
    - set (labels := map _ sample).
      rewrite <- Rmult_1_r,
        <- (stratified_mean state_count cpt labels (fun a => proj1 Hdrawn (a, []))).
      rewrite <- labelled_expectation_scale, !labelled_expectation_sum. apply sum_ext.
      now intros s [-> _]%in_labelled_samples.
  Qed.
End EValue.

(* The digits may depend on the states that occur: restrict the child to each set of states, and
   apply inclusion and exclusion. *)
Section OccurringStates.
  Context {A : Type} (space : list A) (p : A -> R) (child : A -> nat) (m : nat).
  Let all_allowed (is_allowed : nat -> bool) (s : list A) :=
    product s (fun x => indicator (is_allowed (child x))).

  Definition is_centered (f : list A -> R) :=
    forall is_allowed, expectation space p m (fun s => all_allowed is_allowed s * f s) = 0.

  Lemma centered_by_occurrence states :
    forall f : list bool -> list A -> R, (forall flags, is_centered (f flags)) ->
    is_centered (fun s => f (map (fun b => existsb (fun x => Nat.eqb (child x) b) s) states) s).
  Proof.
    induction states as [|b rest IH]; intros f Hf; [exact (Hf [])|]. intro is_allowed.
    pose (narrower c := is_allowed c && negb (Nat.eqb c b)).
    pose proof (IH (fun flags => f (true :: flags)) (fun _ => Hf _)) as Hpresent.
    pose proof (IH (fun flags => f (false :: flags)) (fun _ => Hf _) narrower) as Habsent.
    replace 0 with (0 + 0 - 0) by ring. rewrite <- (Hpresent is_allowed) at 1.
    rewrite <- Habsent at 1. rewrite <- (Hpresent narrower).
    rewrite <- expectation_plus, <- expectation_minus. apply expectation_ext. intro s. cbn [map].
    replace (all_allowed narrower s) with
      (all_allowed is_allowed s * indicator (negb (existsb (fun x => Nat.eqb (child x) b) s))).
    - destruct (existsb _ s); simpl; ring.
    - unfold all_allowed. induction s as [|x s IHs]; simpl; [ring|].
      rewrite <- IHs. unfold narrower. rewrite negb_orb, !indicator_and. ring.
  Qed.

  Lemma expectation_reweighted g :
    forall f, expectation space p m (fun s => product s g * f s) =
              expectation space (fun x => g x * p x) m f.
  Proof.
    clear all_allowed. induction m as [|k IH]; simpl; intro f; [ring|]. apply sum_ext. intros x _.
    rewrite <- IH, <- !expectation_scale. apply expectation_ext. intro. ring.
  Qed.

  Lemma centered_of_null_mean others given f :
    is_distribution space p -> is_conditionally_independent space p child others given ->
    (forall q, is_distribution space q -> is_conditionally_independent space q child others given ->
       expectation space q m f = 1) ->
    is_centered (fun s => f s - 1).
  Proof.
    intros Hp Hindependent Hmean is_allowed. pose (kept x := indicator (is_allowed (child x))).
    pose (total := mass space p (fun x => is_allowed (child x))).
    destruct (mass_nonneg space p Hp (fun x => is_allowed (child x))) as [Htotal|Htotal];
      fold total in Htotal.
    - pose (q x := / total * kept x * p x). assert (Hq : is_distribution space q).
      { split.
        - intros x Hx%Hp. repeat apply Rmult_le_pos; auto using indicator_nonneg with real.
          apply indicator_nonneg.
        - unfold q. erewrite sum_ext by (intros; apply Rmult_assoc). rewrite sum_scale.
          now apply Rinv_l, Rgt_not_eq. }
      apply Rmult_eq_reg_l with ((/ total) ^ m); [|apply pow_nonzero, Rinv_neq_0_compat; lra].
      transitivity (expectation space q m (fun s => f s - 1)).
      + unfold q. rewrite <- expectation_reweighted, <- expectation_scale.
        apply expectation_ext_in. intros s [<- _]. rewrite product_mult, product_const.
        symmetry. apply Rmult_assoc.
      + rewrite expectation_minus, expectation_const, Hmean; [ring | easy | | easy].
        now apply conditional_independence_restrict.
    - destruct m as [|k] eqn:Hm.
      { specialize (Hmean p Hp Hindependent). simpl in *. rewrite Hmean. ring. }
      apply sum_zero. intros x Hx. unfold all_allowed. cbn [product].
      destruct (is_allowed (child x)) eqn:Hallowed.
      + pose proof (weight_le_mass space p (fun y => is_allowed (child y)) x (proj1 Hp) Hx Hallowed)
          as Hweight.
        fold total in Hweight. pose proof (proj1 Hp x Hx). replace (p x) with 0 by lra. ring.
      + rewrite (expectation_ext _ _ _ _ (fun _ => 0)), expectation_zero; intros; simpl; ring.
  Qed.
End OccurringStates.

Theorem conditional_e_value_holds : conditional_e_value_statement.
Proof.
  intros A space p child others given states code m Hp Hindependent e_value.
  assert (Hmean : forall tilt, expectation space p m (e_value tilt) = 1).
  { intro tilt. pose (with_digits digits sample :=
      conditional_e_value (tilted_likelihood_ratio tilt) (length digits)
        (map (fun x =>
          (map (fun d : nat -> nat => d (child x)) digits ++ given x, others x)) sample)).
    apply Rminus_diag_uniq. rewrite <- (expectation_const space p Hp m 1), <- expectation_minus.
    etransitivity; [|apply (centered_by_occurrence space p child m states
      (fun flags s => with_digits (code flags) s - 1)) with (is_allowed := fun _ => true)].
    - apply expectation_ext. intro s. cbn [indicator]. now rewrite product_const, pow1, Rmult_1_l.
    - intro flags. apply (centered_of_null_mean _ _ _ _ others given); auto.
      intros. apply conditional_e_value_mean; auto. intros. apply exp_pos. }
  split; [easy|]. intros tilts alpha Htilts Halpha.
  assert (Hcount : 0 < INR (length tilts)) by (apply lt_0_INR; destruct tilts; [easy | simpl; lia]).
  apply (e_value_tail space p m Hp); [easy | |].
  - unfold Rdiv. rewrite expectation_scale_r, expectation_sum, (sum_ext _ _ (fun _ => 1)) by auto.
    rewrite sum_const. right. field. lra.
  - intros s _. apply div_nonneg; [|lra]. apply sum_nonneg. intros.
    apply Rlt_le, conditional_e_value_positive. intros. apply exp_pos.
Qed.
