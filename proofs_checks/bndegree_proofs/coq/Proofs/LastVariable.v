(* The last member of a set, in a topological order, is separated from the other members. *)
From BnDegree.Library Require Import Sampling NetworkMarginals Grouping ConditionalIndependence.
From BnDegree.Model Require Import Witness.
From BnDegree.Statements Require Import Witness.

Lemma extend_to_length (base pool : list nat) size :
  NoDup base -> NoDup pool -> incl base pool -> (length base <= size <= length pool)%nat ->
  exists extended, NoDup extended /\ length extended = size /\ incl base extended /\
  incl extended pool.
Proof.
  intros Hbase Hpool Hincl [Hsize Hlarge]. induction Hsize as [|size Hsize IH].
  - exists base. auto using incl_refl.
  - destruct IH as (extended & Hunique & Hlength & Hlow & Hhigh); [lia|].
    destruct (Forall_Exists_dec (fun u => In u extended)
      (fun u => in_dec Nat.eq_dec u extended) pool)
      as [Hall|(u & Hu & Hnew)%Exists_exists].
    + rewrite Forall_forall in Hall. apply NoDup_incl_length in Hall; [lia | easy].
    + exists (u :: extended). repeat split; simpl; auto using NoDup_cons, incl_tl, incl_cons.
Qed.

Lemma sum_mult_sum {A} (l : list A) f g :
  sum l f * sum l g = sum l (fun x => sum l (fun y => f x * g y)).
Proof. rewrite <- sum_scale_r. apply sum_ext. intros. now rewrite sum_scale. Qed.

Theorem earlier_variables_independent arities graph p v earlier others separator :
  is_markov arities graph p -> is_initial_segment (length arities) graph (v :: earlier) ->
  incl others earlier -> incl separator earlier -> incl (parents graph v) separator ->
  is_conditionally_independent (cells arities) p
    (fun x => value x v) (project others) (project separator).
Proof.
  intros (cpts & Hcpts & Hjoint) Hsegment Hothers Hseparator Hparents child_event others_event a.
  intro is_given. pose (conditional x := sum (states arities v) (fun b =>
    cpts v (project (parents graph v) x) b * indicator (child_event b))).
  assert (Hlocal : forall event, depends_only_on earlier event ->
    mass (cells arities) p (fun x => event x && child_event (value x v)) =
    sum (cells arities) (fun x => indicator (event x) * p x * conditional x)).
  { intros event Hevent. etransitivity; [|etransitivity;
      [apply (local_markov arities graph cpts Hcpts v earlier
                (fun x b => indicator (event x) * indicator (child_event b)) Hsegment)|]].
    - apply sum_ext. intros x Hx. rewrite Hjoint, indicator_and by easy. ring.
    - intros b x y Hagree. now rewrite (Hevent x y).
    - apply sum_ext. intros x Hx. rewrite Hjoint by easy. unfold conditional.
      rewrite <- !sum_scale. apply sum_ext. intros. ring. }
  rewrite !Hlocal.
  - rewrite (Rmult_comm (sum _ _) (mass _ _ (fun x => _ && _))). unfold mass. rewrite !sum_mult_sum.
    apply sum_ext. intros x _. apply sum_ext. intros y _. unfold is_given.
    destruct (equals_spec cell_dec (project separator x) a) as [Hx|]; [|simpl; ring].
    destruct (equals_spec cell_dec (project separator y) a) as [Hy|]; [|simpl; ring].
    unfold conditional. rewrite (project_ext (parents graph v) x y); [ring|].
    intros u Hu%Hparents. rewrite <- Hy in Hx. now apply (ext_in_map Hx).
  - intros x y Hagree. unfold is_given. rewrite (project_ext separator x y); auto.
  - intros x y Hagree. unfold is_given.
    rewrite (project_ext separator x y), (project_ext others x y); auto.
Qed.

Theorem separated_variable_exists arities d p witness :
  is_bayes_net arities d p -> is_witness (length arities) d witness ->
  exists v separator,
    is_query (length arities) (INR d) witness v separator /\
    is_separated arities p witness v separator.
Proof.
  intros (graph & Hdag & Hdegree & Hmarkov) (Hunique & Hvariables & Hsize).
  destruct (last_variable_exists _ graph witness Hdag) as (v & earlier & Hv & Hincl & Hsegment).
  { intros ->. simpl in Hsize. lia. }
  { intros u Hu%Hvariables%in_seq. lia. }
  destruct (initial_segment_cons _ _ _ _ Hsegment) as (Hearlier & _ & Hnew & Hparents).
  destruct (extend_to_length (nodup Nat.eq_dec (parents graph v)) earlier d)
    as (separator & Hseparator & Hlength & Hlow & Hhigh).
  - apply NoDup_nodup.
  - eapply ancestral_NoDup, initial_segment_ancestral, Hearlier.
  - intros u Hu%nodup_In. auto.
  - split.
    + eapply Nat.le_trans; [|apply (Hdegree v)]. apply NoDup_incl_length; [apply NoDup_nodup|].
      intro u. apply nodup_In.
    + apply NoDup_incl_length in Hincl; [simpl in Hincl; lia | easy].
  - exists v, separator. split.
    + repeat split; auto.
      eapply incl_tran; [apply Hhigh | now apply (initial_segment_incl _ graph)].
    + apply (earlier_variables_independent arities graph p v earlier); auto.
      * intros u [[|]%Hincl Hne]%in_remove; congruence.
      * intros u Hu. now apply Hlow, nodup_In.
Qed.

Lemma last_variable_general missing : missing = 0 -> last_variable_statement missing.
Proof.
  intros -> arities d p witness Hnetwork Hwitness. rewrite Rminus_0_r.
  destruct (separated_variable_exists _ _ _ _ Hnetwork Hwitness)
    as (v & separator & Hquery & Hseparated).
  split; [now exists v, separator|]. intros m alpha rejects_pair rejects Hvalid Hall.
  eapply Rle_trans; [|now apply (Hvalid v separator)]. apply probability_le; [|auto].
  destruct Hnetwork as (graph & Hdag & _ & Hmarkov). now apply (markov_is_distribution _ graph).
Qed.
