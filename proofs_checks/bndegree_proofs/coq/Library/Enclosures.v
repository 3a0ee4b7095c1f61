(** Rational enclosures of exp, computed from its Taylor polynomials.

    The tactic [enclose_exp x] adds a hypothesis [lower <= exp x <= upper] with rational bounds
    that [lra] can use. The argument is built from integer literals with arithmetic operators, so
    constants must be unfolded first. For a logarithm, apply [ln_le_iff] or [le_ln_iff] first. *)
From Coq Require Import QArith Qabs Qround Qreals Reals Lra.
From BnDegree.Library Require Import Elementary.
Open Scope R_scope.

(** The pair of [exp_taylor n x] and [exp_term n x], for a rational x. *)
Fixpoint rational_taylor (n : nat) (x : Q) : Q * Q :=
  match n with
  | O => (0, 1)%Q
  | S k =>
      let (total, term) := rational_taylor k x in
      (Qred (total + term), Qred (term * x * (1 # Pos.of_succ_nat k)))%Q
  end.

Lemma rational_taylor_spec n x :
  Q2R (fst (rational_taylor n x)) = exp_taylor n (Q2R x) /\
  Q2R (snd (rational_taylor n x)) = exp_term n (Q2R x).
Proof.
  induction n as [|n [Htotal Hterm]]; [unfold Q2R; simpl; lra|].
  cbn [rational_taylor exp_taylor exp_term]. destruct (rational_taylor n x) as [total term].
  cbn [fst snd] in *. rewrite !(Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, !Q2R_mult, Htotal, Hterm.
  split; [easy|]. rewrite INR_IZR_INZ. unfold Q2R at 3. simpl. lra.
Qed.

(** A sufficient condition for lower <= exp x <= upper, from n terms of the series at |x|. *)
Definition is_exp_enclosure (n : nat) (x lower upper : Q) : bool :=
  (if Qle_bool 0 x then
     let (total, term) := rational_taylor n x in
     Qle_bool lower total && Qle_bool (2 * term) 1 && Qle_bool total (upper * (1 - term))
   else
     let (total, term) := rational_taylor n (- x) in
     Qle_bool 1 total && Qle_bool 1 (upper * total) && Qle_bool (lower * total) (1 - term))%Q.

Lemma is_exp_enclosure_sound n x lower upper :
  is_exp_enclosure n x lower upper = true -> Q2R lower <= exp (Q2R x) <= Q2R upper.
Proof.
  assert (Hseries : forall y, (0 <= y)%Q ->
    let (total, term) := rational_taylor n y in
    Q2R total <= exp (Q2R y) <= Q2R total + exp (Q2R y) * Q2R term).
  { intros y Hy%Qle_Rle. rewrite RMicromega.Q2R_0 in Hy.
    pose proof (rational_taylor_spec n y) as Hspec. destruct (rational_taylor n y).
    cbn [fst snd] in Hspec. destruct Hspec as [-> ->].
    split; [now apply exp_taylor_le|apply exp_le_taylor; lra]. }
  unfold is_exp_enclosure. destruct (Qle_bool 0 x) eqn:Hsign.
  - apply Qle_bool_iff, Hseries in Hsign. destruct (rational_taylor n x) as [total term].
    rewrite !Bool.andb_true_iff, !Qle_bool_iff. intros [[H1%Qle_Rle H2%Qle_Rle] H3%Qle_Rle].
    rewrite Q2R_mult in H2, H3. rewrite Q2R_minus in H3. rewrite RMicromega.Q2R_1 in H2, H3.
    replace (Q2R 2) with 2 in H2 by (unfold Q2R; simpl; lra). clear Hseries. split; nra.
  - assert (Hopp : (0 <= - x)%Q).
    { apply (Qopp_le_compat x 0), Qlt_le_weak, Qnot_le_lt. now rewrite <- Qle_bool_iff, Hsign. }
    apply Hseries in Hopp. destruct (rational_taylor n (- x)) as [total term].
    rewrite !Bool.andb_true_iff, !Qle_bool_iff. intros [[H1%Qle_Rle H2%Qle_Rle] H3%Qle_Rle].
    rewrite Q2R_mult in H2, H3. rewrite Q2R_minus in H3. rewrite RMicromega.Q2R_1 in H1, H2, H3.
    rewrite Q2R_opp in Hopp. pose proof (exp_mult_opp (Q2R x)) as Hproduct.
    pose proof (exp_pos (Q2R x)). clear Hseries.
    assert (exp (Q2R x) * Q2R total <= 1) by nra.
    assert (1 <= exp (Q2R x) * Q2R total + Q2R term).
    { rewrite <- (Rmult_1_l (Q2R term)), <- Hproduct. clear - Hopp H. nra. }
    clear Hopp Hproduct. split; nra.
Qed.

Definition term_count (x : Q) : nat := Z.to_nat (16 + 4 * Qceiling (Qabs x)).

(** Bounds that are multiples of 10^-15, rounded outward. *)
Definition exp_enclosure (x : Q) : Q * Q :=
  let (total, term) := rational_taylor (term_count x) (Qabs x) in
  let (lower, upper) :=
    (if Qle_bool 0 x then (total, total / (1 - term)) else ((1 - term) / total, 1 / total))%Q in
  let scale := (10 ^ 15)%positive in
  (Qfloor (lower * (Zpos scale # 1)) # scale, Qceiling (upper * (Zpos scale # 1)) # scale)%Q.

Ltac reify_rational x :=
  lazymatch x with
  | IZR ?z => constr:(inject_Z z)
  | Q2R ?q => q
  | - ?a => let a := reify_rational a in constr:(Qopp a)
  | / ?a => let a := reify_rational a in constr:(Qinv a)
  | ?a ^ ?n => let a := reify_rational a in constr:(Qpower a (Z.of_nat n))
  | ?operator ?a ?b =>
      let a := reify_rational a in
      let b := reify_rational b in
      lazymatch operator with
      | Rplus => constr:(Qplus a b)
      | Rminus => constr:(Qminus a b)
      | Rmult => constr:(Qmult a b)
      | Rdiv => constr:(Qdiv a b)
      end
  end.

Ltac enclose_exp x :=
  let expression := reify_rational x in
  let q := eval vm_compute in (Qred expression) in
  lazymatch eval vm_compute in (exp_enclosure q) with
  | (Qmake ?lower ?scale, Qmake ?upper _) =>
      assert (IZR lower / IZR (Zpos scale) <= exp x <= IZR upper / IZR (Zpos scale))
        by (replace (exp x) with (exp (Q2R q)) by (f_equal; unfold Q2R; cbn [Qnum Qden]; lra);
            apply (is_exp_enclosure_sound (term_count q) q (lower # scale) (upper # scale));
            vm_compute; reflexivity)
  end.

Lemma exp_1_bounds : 2718281 / 1000000 <= exp 1 <= 2718282 / 1000000.
Proof. enclose_exp 1. lra. Qed.

Lemma ln_2_bounds : 693147 / 1000000 <= ln 2 <= 693148 / 1000000.
Proof.
  rewrite le_ln_iff, ln_le_iff by lra.
  enclose_exp (693147 / 1000000). enclose_exp (693148 / 1000000). lra.
Qed.
