(* Cluster constraints hold in every DAG, so their Lagrangian dual bounds its score. *)
From BnDegree.Library Require Import Sampling NetworkMarginals Grouping Coarsening.
From BnDegree.Statements Require Import Likelihood.

Section Cluster.
  Variables (graph : list (list nat)) (cluster : list nat) (k : nat).
  Hypothesis Hcluster : NoDup cluster.
  Notation members := (filter (is_inside Nat.eq_dec cluster)).

  (* The first k members in a topological order have fewer than k parents in the cluster. *)
  Lemma loaded_count order :
    is_ancestral graph order ->
    (length (filter (fun v => is_loaded cluster k v (parents graph v)) order)
     <= length (members order) - k)%nat.
  Proof.
    induction order as [|v earlier IH]; [easy|]. intros (_ & Hparents & Hearlier%IH).
    assert (Hfew : (length (filter (is_inside Nat.eq_dec (parents graph v)) cluster)
                    <= length (members earlier))%nat).
    { apply NoDup_incl_length; [now apply NoDup_filter|]. intro u.
      rewrite !filter_In, !is_inside_true. intros []. auto. }
    cbn [filter]. unfold is_loaded at 1. destruct (is_inside Nat.eq_dec cluster v); [|easy].
    cbn [andb]. destruct (Nat.leb_spec k (length (filter (is_inside Nat.eq_dec (parents graph v))
                                                    cluster))); cbn [length]; lia.
  Qed.

  Lemma cluster_constraint n :
    is_dag n graph -> (k <= length cluster)%nat ->
    count (fun v => is_loaded cluster k v (parents graph v)) (seq 0 n)
    <= INR (length cluster) - INR k.
  Proof.
    intros (_ & order & Horder) Hk. unfold count.
    rewrite <- (sum_permutation _ _ _ (topological_order_permutation _ _ _ Horder)).
    rewrite (count_filter (fun v => is_loaded cluster k v (parents graph v)) order : sum _ _ = _).
    rewrite <- minus_INR by easy. apply le_INR. pose proof (loaded_count order (proj1 Horder)).
    enough (length (members order) <= length cluster)%nat by lia.
    apply NoDup_incl_length; [apply NoDup_filter, (ancestral_NoDup graph), Horder|].
    intro u. now rewrite filter_In, is_inside_true.
  Qed.
End Cluster.

Lemma cluster_bound_general factor : factor <= 1 -> cluster_bound_statement factor.
Proof.
  intros Hfactor n graph Hdag is_constraint capacity.
  assert (Hload : forall cluster k, is_constraint cluster k ->
    count (fun v => is_loaded cluster k v (parents graph v)) (seq 0 n) <= capacity cluster k).
  { intros cluster k (Hunique & _ & Hk). eapply Rle_trans; [now apply cluster_constraint|].
    unfold capacity. pose proof (pos_INR k). nra. }
  split; [easy|]. intros I constraints cluster level price score top Hconstraints Htop.
  pose (charge i v := price i * indicator (is_loaded (cluster i) (level i) v (parents graph v))).
  apply Rle_trans with (sum (seq 0 n) (fun v => sum constraints (fun i => charge i v) + top v)).
  - apply sum_le. intros v Hv%in_seq. specialize (Htop v ltac:(lia)). unfold charge. lra.
  - rewrite sum_plus, sum_swap. apply Rplus_le_compat_r, sum_le. intros i [Hi Hprice]%Hconstraints.
    unfold charge. rewrite sum_scale. now apply Rmult_le_compat_l, Hload.
Qed.
