(* Tactics that evaluate the definitions on explicit rational instances. *)
From BnDegree.Library Require Export Sums.

Ltac unfold_to_reals :=
  cbv -[IZR Rplus Rminus Rmult Rdiv Ropp Rinv Rle Rlt pow Rltb Rleb exp ln sqrt].

(* Replaces one comparison between rational expressions by its truth value. *)
Ltac decide_comparison :=
  match goal with
  | |- context [?compare ?x ?y] =>
      lazymatch compare with Rleb => idtac | Rltb => idtac end;
      lazymatch constr:((x, y)) with context [if _ then _ else _] => fail | _ => idtac end;
      first [ rewrite (proj2 (Rleb_true x y)) by lra | rewrite (proj2 (Rleb_false x y)) by lra
            | rewrite (proj2 (Rltb_true x y)) by lra | rewrite (proj2 (Rltb_false x y)) by lra ]
  end.

(* Leaves an arithmetic goal without sums, lists or comparisons. *)
Ltac evaluate_reals := unfold_to_reals; repeat (decide_comparison; unfold_to_reals).
