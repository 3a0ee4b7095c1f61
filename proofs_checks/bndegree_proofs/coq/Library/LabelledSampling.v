(* Independent draws whose distributions depend on fixed labels: independent multinomials. *)
From BnDegree.Library Require Import Sampling Elementary PValues Grouping MultinomialMoment.

(** [labelled_expectation states p labels f] is the expectation of f over one independent draw for
    each element c of [labels], from the distribution p(c) on states(c). The argument of f lists
    the pairs (label, draw). The draws that share a label form one multinomial sample. *)
Fixpoint labelled_expectation {C B} (states : C -> list B) (p : C -> B -> R) (labels : list C)
    (f : list (C * B) -> R) : R :=
  match labels with
  | [] => f []
  | c :: rest =>
      sum (states c)
        (fun b => p c b * labelled_expectation states p rest (fun s => f ((c, b) :: s)))
  end.

(** [draws_with_label eq_dec c sample] lists the draws whose label is c. *)
Definition draws_with_label {C B} (eq_dec : forall x y : C, {x = y} + {x <> y}) (c : C)
    (sample : list (C * B)) : list B :=
  map snd (filter (fun draw => equals eq_dec (fst draw) c) sample).

Section Labelled.
  Context {C B : Type} (states : C -> list B) (p : C -> B -> R).
  Notation E := (labelled_expectation states p).

  Fixpoint labelled_samples (labels : list C) : list (list (C * B)) :=
    match labels with
    | [] => [[]]
    | c :: rest => flat_map (fun b => map (cons (c, b)) (labelled_samples rest)) (states c)
    end.

  Lemma labelled_expectation_sum labels :
    forall f, E labels f =
      sum (labelled_samples labels)
        (fun s => product s (fun draw => p (fst draw) (snd draw)) * f s).
  Proof.
    induction labels as [|c rest IH]; simpl; intro f; [ring|].
    rewrite sum_flat_map. apply sum_ext. intros. rewrite IH, sum_map, <- sum_scale.
    apply sum_ext. intros. simpl. ring.
  Qed.

  Lemma in_labelled_samples labels :
    forall s, In s (labelled_samples labels) ->
    map fst s = labels /\ forall draw, In draw s -> In (snd draw) (states (fst draw)).
  Proof.
    induction labels as [|c rest IH]; simpl; intro s; [now intros [<-|[]]|].
    intros (b & Hb & (tail & <- & [<- Htail]%IH)%in_map_iff)%in_flat_map.
    split; [easy|]. intros draw [<-|]; auto.
  Qed.

  Lemma labelled_expectation_ext labels f g : (forall s, f s = g s) -> E labels f = E labels g.
  Proof. intro H. rewrite !labelled_expectation_sum. apply sum_ext. intros. now rewrite H. Qed.

  Lemma labelled_expectation_scale labels c f : E labels (fun s => c * f s) = c * E labels f.
  Proof. rewrite !labelled_expectation_sum, <- sum_scale. apply sum_ext. intros. ring. Qed.

  Lemma labelled_expectation_le labels f g :
    (forall c, In c labels -> is_distribution (states c) (p c)) ->
    (forall s, In s (labelled_samples labels) ->
       (forall draw, In draw s -> 0 < p (fst draw) (snd draw)) -> f s <= g s) ->
    E labels f <= E labels g.
  Proof.
    intros Hp H. rewrite !labelled_expectation_sum. apply sum_le. intros s Hs.
    destruct (in_labelled_samples _ _ Hs) as [Hlabels Hdraws].
    assert (Hsign : forall draw, In draw s -> 0 <= p (fst draw) (snd draw)).
    { intros draw Hdraw. apply Hp; [rewrite <- Hlabels; now apply in_map | auto]. }
    destruct (product_nonneg _ _ Hsign) as [Hproduct| <-]; [|lra].
    apply Rmult_le_compat_l; [lra|]. apply H; [easy|]. intros draw Hdraw.
    destruct (Hsign draw Hdraw); [easy|]. rewrite (product_zero _ _ draw) in Hproduct; auto. lra.
  Qed.

  Lemma labelled_expectation_const labels value :
    (forall c, In c labels -> is_distribution (states c) (p c)) ->
    E labels (fun _ => value) = value.
  Proof.
    induction labels as [|c rest IH]; simpl; intro Hp; [easy|].
    rewrite IH, sum_scale_r, (proj2 (Hp c (or_introl eq_refl))) by auto. ring.
  Qed.

  Variable eq_dec : forall x y : C, {x = y} + {x <> y}.

  Lemma labelled_independence groups labels :
    NoDup groups -> incl labels groups ->
    forall g, E labels (fun s => product groups (fun c => g c (draws_with_label eq_dec c s))) =
      product groups (fun c => expectation (states c) (p c) (count_occ eq_dec labels c) (g c)).
  Proof.
    intro Hunique. induction labels as [|label rest IH]; intros Hincl g; [easy|].
    apply incl_cons_inv in Hincl as [Hlabel Hincl]. cbn [labelled_expectation].
    pose (shifted b c draws := g c (if eq_dec label c then b :: draws else draws)).
    rewrite (sum_ext _ _ (fun b => p label b * product groups (fun c =>
      expectation (states c) (p c) (count_occ eq_dec rest c) (shifted b c)))).
    2: { intros b _. rewrite <- IH by easy. f_equal. apply labelled_expectation_ext. intro s.
         apply product_ext. intros c _. unfold shifted, draws_with_label, equals. simpl.
         now destruct (eq_dec label c). }
    apply in_split in Hlabel as (before & after & ->). apply NoDup_remove_2 in Hunique.
    assert (Hother : forall b part, incl part (before ++ after) ->
      product part (fun c => expectation (states c) (p c) (count_occ eq_dec rest c) (shifted b c)) =
      product part
        (fun c => expectation (states c) (p c) (count_occ eq_dec (label :: rest) c) (g c))).
    { intros b part Hpart. apply product_ext. intros c Hc%Hpart. unfold shifted. simpl.
      now destruct (eq_dec label c) as [->|]. }
    rewrite product_app. cbn [product]. rewrite count_occ_cons_eq by easy. cbn [expectation].
    rewrite <- sum_scale_r, <- sum_scale. apply sum_ext. intros b _.
    rewrite product_app. cbn [product]. rewrite !Hother by auto with datatypes.
    unfold shifted. destruct (eq_dec label label); [ring | easy].
  Qed.

  Lemma sum_by_label groups (s : list (C * B)) f :
    NoDup groups -> incl (map fst s) groups ->
    sum s f = sum groups (fun c => sum (draws_with_label eq_dec c s) (fun b => f (c, b))).
  Proof.
    intros Hunique Hincl. rewrite <- (Rmult_1_r (sum s f)), <- sum_scale_r.
    rewrite (sum_by_key eq_dec s f fst groups (fun _ => 1)); auto using in_map.
    apply sum_ext. intros c _. unfold draws_with_label. rewrite sum_map, sum_filter, Rmult_1_r.
    apply sum_ext. intros [label b] _. simpl.
    destruct (equals_spec eq_dec label c) as [->|]; simpl; ring.
  Qed.

  Lemma labelled_multinomial_moment state_dec groups labels t :
    NoDup groups -> incl labels groups -> 0 <= t < 1 ->
    (forall c, In c groups -> NoDup (states c) /\ is_distribution (states c) (p c)) ->
    E labels (fun s => exp (t * sum groups (fun c =>
      sample_divergence state_dec (states c) (p c) (draws_with_label eq_dec c s)))) <=
    exp (- sum groups (fun c => INR (length (states c) - 1)) * ln (1 - t)).
  Proof.
    intros Hunique Hincl Ht Hp.
    erewrite labelled_expectation_ext by (intro; rewrite <- sum_scale; apply exp_sum). cbv beta.
    rewrite (labelled_independence _ _ Hunique Hincl
      (fun c draws => exp (t * sample_divergence state_dec (states c) (p c) draws))).
    rewrite <- sum_opp, <- sum_scale_r, exp_sum. apply product_le. intros c [Hstates Hc]%Hp. split.
    - apply expectation_nonneg; [easy|]. intros. apply Rlt_le, exp_pos.
    - rewrite <- Ropp_mult_distr_l, exp_Ropp, <- exp_pow, exp_ln, <- Rmult_1_l by lra.
      now apply multinomial_moment.
  Qed.
End Labelled.
