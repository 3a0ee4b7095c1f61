(* From moments to p-values: null samples, Markov's and Cantelli's inequalities, extreme samples. *)
From BnDegree.Library Require Import Sampling Elementary.

(** [is_possible_sample space p m sample]: the list has m elements, each of which is in [space]
    and has positive probability under p. All other samples have probability 0. *)
Definition is_possible_sample {A} (space : list A) (p : A -> R) (m : nat) (sample : list A) :=
  length sample = m /\ forall x, In x sample -> In x space /\ 0 < p x.

Lemma possible_is_sample {A} (space : list A) p m s :
  is_possible_sample space p m s -> is_sample space m s.
Proof. intros [Hlength H]. split; [easy|]. intros x Hx. now apply H. Qed.

Lemma expectation_le_possible {A} (space : list A) p m :
  (forall x, In x space -> 0 <= p x) ->
  forall f g, (forall s, is_possible_sample space p m s -> f s <= g s) ->
  expectation space p m f <= expectation space p m g.
Proof.
  intro Hp. induction m as [|m IH]; simpl; intros f g H; [now apply H|].
  apply sum_le. intros x Hx. destruct (Hp x Hx) as [Hpositive| <-]; [|lra].
  apply Rmult_le_compat_l; [lra|]. apply IH. intros s [Hlength Hs]. apply H.
  split; [simpl; lia|]. intros y [<-|Hy]; auto.
Qed.

Lemma maximal_element {A} (elements : list A) (event : A -> bool) (statistic : A -> R) :
  (forall s, In s elements -> event s = false) \/
  exists top, In top elements /\ event top = true /\
    forall s, In s elements -> event s = true -> statistic s <= statistic top.
Proof.
  induction elements as [|first rest IH]; [now left|].
  destruct IH as [Hnone|(top & Hin & Hevent & Htop)], (event first) eqn:Hfirst.
  - right. exists first. repeat split; [now left | easy|].
    intros s [<-|Hs%Hnone] ?; [lra | congruence].
  - left. intros s [<-|Hs]; auto.
  - right. destruct (Rle_dec (statistic first) (statistic top)).
    + exists top. repeat split; [now right | easy|]. intros s [<-|Hs]; auto.
    + exists first. repeat split; [now left | easy|]. intros s [<-|Hs] He; [lra|].
      specialize (Htop s Hs He). lra.
  - right. exists top. repeat split; [now right | easy|]. intros s [<-|Hs] ?; [congruence | auto].
Qed.

Lemma samples_finite {A} (space : list A) m :
  exists samples, forall s, In s samples <-> is_sample space m s.
Proof.
  induction m as [|m [samples IH]].
  - exists [[]]. intros [|x s]; [split; [split|left]; easy|].
    split; [now intros [|] | now intros []].
  - exists (flat_map (fun x => map (cons x) samples) space). intro s. rewrite in_flat_map. split.
    + intros (x & Hx & (rest & <- & Hrest%IH)%in_map_iff). now apply is_sample_cons.
    + destruct s as [|x s]; intros [Hlength Hincl]; [easy|].
      apply incl_cons_inv in Hincl as [Hx Hincl]. exists x. split; [easy|].
      apply in_map, IH. split; auto.
Qed.

(* Among the samples of an event, one maximizes a given statistic. *)
Lemma maximal_sample {A} (space : list A) m :
  forall (event : list A -> bool) (statistic : list A -> R),
    (forall s, is_sample space m s -> event s = false) \/
    exists top, is_sample space m top /\ event top = true /\
      forall s, is_sample space m s -> event s = true -> statistic s <= statistic top.
Proof.
  intros event statistic. destruct (samples_finite space m) as [samples Hsamples].
  setoid_rewrite <- Hsamples. apply maximal_element.
Qed.

Section PValues.
  Context {A : Type} (space : list A) (p : A -> R) (m : nat).
  Hypothesis Hp : is_distribution space p.
  Notation E := (expectation space p m).
  Notation Pr := (probability space p m).
  Notation is_possible := (is_possible_sample space p m).

  Lemma probability_le_possible event1 event2 :
    (forall s, is_possible s -> event1 s = true -> event2 s = true) -> Pr event1 <= Pr event2.
  Proof.
    intro H. apply expectation_le_possible; [apply Hp|]. intros. now apply indicator_le, H.
  Qed.

  (* Markov's inequality, in the form that also covers alpha = 0. *)
  Lemma probability_le_scaled_mean f alpha event :
    0 <= alpha -> E f <= 1 ->
    (forall s, is_possible s -> 0 <= f s /\ (event s = true -> 1 <= alpha * f s)) ->
    Pr event <= alpha.
  Proof.
    intros Halpha Hmean H. apply Rle_trans with (alpha * E f); [|nra].
    rewrite <- expectation_scale. apply expectation_le_possible; [apply Hp|].
    intros s [Hsign Hevent]%H. destruct (event s); simpl; [auto | nra].
  Qed.

  (* The reciprocal of a positive statistic of mean at most 1 is a p-value. *)
  Lemma e_value_tail f alpha :
    0 < alpha -> E f <= 1 -> (forall s, is_possible s -> 0 <= f s) ->
    Pr (fun s => Rleb (1 / alpha) (f s)) <= alpha.
  Proof.
    intros Halpha Hmean Hsign. apply (probability_le_scaled_mean f); [lra | easy|].
    intros s Hs. split; [auto|]. intros H%Rleb_true%div_le_iff; lra.
  Qed.

  Lemma cantelli_inequality f variance excess :
    0 < excess -> E (fun s => (f s - E f) ^ 2) <= variance ->
    Pr (fun s => Rleb (E f + excess) (f s)) <= variance / (variance + excess ^ 2).
  Proof.
    intros Hexcess Hvariance. set (mean := E f) in *.
    assert (Hsign : 0 <= variance).
    { eapply Rle_trans; [|apply Hvariance]. apply expectation_nonneg; auto using pow2_ge_0. }
    pose (shift := variance / excess). assert (Hshift : 0 <= shift) by (apply div_nonneg; lra).
    eapply Rle_trans.
    - apply (markov_inequality _ _ Hp m (fun s => (f s - mean + shift) ^ 2) ((excess + shift) ^ 2)).
      + apply pow_lt. lra.
      + auto using pow2_ge_0.
      + intros s _ H%Rleb_true. apply pow_incr. lra.
    - apply div_le_iff; [apply pow_lt; lra|].
      rewrite (expectation_ext _ _ _ _
        (fun s => (f s - mean) ^ 2 + (2 * shift * f s + (shift ^ 2 - 2 * shift * mean))))
        by (intro; ring).
      rewrite 2 expectation_plus, expectation_scale, expectation_const by easy. fold mean.
      apply Rle_trans with (variance + shift ^ 2); [lra|]. right. unfold shift. field. nra.
  Qed.

  (* To bound an event, bound the part of it that lies below each of its own samples. *)
  Lemma probability_le_by_maximum statistic event delta :
    0 <= delta ->
    (forall top, is_sample space m top -> event top = true ->
       Pr (fun s => event s && Rleb (statistic s) (statistic top)) <= delta) ->
    Pr event <= delta.
  Proof.
    intros Hdelta H.
    destruct (maximal_sample space m event statistic) as [Hnone|(top & Hin & Hevent & Htop)].
    - now rewrite probability_zero.
    - eapply Rle_trans; [|now apply (H top)]. apply probability_le; [easy|].
      intros s Hs He. rewrite He. now apply Rleb_true, Htop.
  Qed.
End PValues.
