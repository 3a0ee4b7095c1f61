(* Conditioning a sample on the number of its draws that satisfy an event. *)
From BnDegree.Library Require Export Sampling.

(* Suppose that h(X) has the distribution q given [event]. Then, given their number, the values of h
   on the draws that satisfy [event] are an i.i.d. sample from q. *)
Theorem expectation_subsample {A B} (space : list A) p event (image : list B) q (h : A -> B) :
  (forall g, sum space (fun x => p x * (indicator (event x) * g (h x))) =
             mass space p event * sum image (fun y => q y * g y)) ->
  forall m f,
    expectation space p m (fun sample => f (map h (filter event sample))) =
    expectation space p m (fun sample => expectation image q (length (filter event sample)) f).
Proof.
  intros Hconditional m. induction m as [|m IH]; intro f; [easy|]. cbn [expectation].
  set (mixture f :=
    expectation space p m (fun s => expectation image q (length (filter event s)) f)).
  set (given y := mixture (fun sample => f (y :: sample))).
  set (others := sum space (fun x => p x * (indicator (negb (event x)) * mixture f))).
  transitivity (sum space (fun x => p x * (indicator (event x) * given (h x))) + others).
  - unfold others. rewrite <- sum_plus. apply sum_ext. intros x _. unfold given, mixture.
    rewrite <- !IH. simpl. destruct (event x); simpl; ring.
  - rewrite Hconditional. unfold others, mass. rewrite <- sum_scale_r, <- sum_plus.
    apply sum_ext. intros x _. simpl. destruct (event x); simpl; [|unfold mixture; ring].
    rewrite expectation_sum,
      (sum_ext image (fun y => expectation _ _ _ _) (fun y => q y * given y));
      [ring | intros; apply expectation_scale].
Qed.
