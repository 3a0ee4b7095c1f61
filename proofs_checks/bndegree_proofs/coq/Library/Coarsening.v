(* Merging all outcomes outside a list into one. *)
From Coq Require FinFun.
From BnDegree.Library Require Import Sampling Grouping.

Section Coarsening.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}) (inside : list A).

  (** [is_inside eq_dec inside x] says that x is in the list [inside]. *)
  Definition is_inside (x : A) : bool := if in_dec eq_dec x inside then true else false.

  (** [coarsen eq_dec inside x] is [Some x] for x in [inside]. Every other x gives the one outcome
      [None]. *)
  Definition coarsen (x : A) : option A := if is_inside x then Some x else None.

  (** [coarse_outcomes inside] lists the values of [coarsen]. *)
  Definition coarse_outcomes : list (option A) := None :: map Some inside.

  Lemma is_inside_spec x : BoolSpec (In x inside) (~ In x inside) (is_inside x).
  Proof. unfold is_inside. destruct in_dec; now constructor. Qed.

  Lemma is_inside_true x : is_inside x = true <-> In x inside.
  Proof. now destruct (is_inside_spec x). Qed.

  Lemma coarsen_in_outcomes x : In (coarsen x) coarse_outcomes.
  Proof. unfold coarsen. destruct (is_inside_spec x); [right; now apply in_map | now left]. Qed.

  Lemma NoDup_coarse_outcomes : NoDup inside -> NoDup coarse_outcomes.
  Proof.
    intro H. constructor; [now intros (x & Hx & _)%in_map_iff|].
    apply FinFun.Injective_map_NoDup; [now intros x y [=] | easy].
  Qed.

  Definition option_dec (x y : option A) : {x = y} + {x <> y}.
  Proof. decide equality. Defined.

  Lemma count_occ_coarsen s x :
    In x inside ->
    count_occ option_dec (map coarsen s) (Some x) = count_occ eq_dec s x.
  Proof.
    intro Hx. induction s as [|y s IH]; [easy|]. cbn [map count_occ]. rewrite IH. unfold coarsen.
    destruct (is_inside_spec y), option_dec, (eq_dec y x); congruence.
  Qed.

  Variable space : list A.
  Hypotheses (Hspace : NoDup space) (Hinside : NoDup inside) (Hincl : incl inside space).

  Lemma sum_inside f : sum space (fun x => indicator (is_inside x) * f x) = sum inside f.
  Proof.
    rewrite (sum_by_count eq_dec space inside) by easy. apply sum_ext. intros x _. f_equal.
    destruct (is_inside_spec x) as [Hx|Hx].
    - now rewrite (proj1 (NoDup_count_occ' eq_dec inside)).
    - now rewrite (proj1 (count_occ_not_In eq_dec inside x)).
  Qed.

  Lemma sum_coarsen p g :
    sum space (fun x => p x * g (coarsen x)) =
    mass space p (fun x => negb (is_inside x)) * g None + sum inside (fun x => p x * g (Some x)).
  Proof.
    unfold mass, coarsen. rewrite <- sum_inside, <- sum_scale_r, <- sum_plus. apply sum_ext.
    intros x _. destruct (is_inside x); simpl; ring.
  Qed.

  Definition coarse_distribution p (y : option A) : R :=
    match y with
    | Some x => p x
    | None => mass space p (fun x => negb (is_inside x))
    end.

  Lemma sum_coarse_distribution p g :
    sum space (fun x => p x * g (coarsen x)) =
    sum coarse_outcomes (fun y => coarse_distribution p y * g y).
  Proof. rewrite sum_coarsen. cbn [coarse_outcomes sum]. now rewrite sum_map. Qed.

  Lemma coarse_is_distribution p :
    is_distribution space p -> is_distribution coarse_outcomes (coarse_distribution p).
  Proof.
    intro Hp. split.
    - intros y [<-|(x & <- & Hx)%in_map_iff]; [now apply mass_nonneg | now apply Hp, Hincl].
    - generalize (sum_coarse_distribution p (fun _ => 1)). rewrite !sum_scale_r, (proj2 Hp). lra.
  Qed.
End Coarsening.
