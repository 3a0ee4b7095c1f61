(* The library's bound on the number of DAGs that the test over all DAGs tries. *)
From BnDegree.Library Require Export Majority Sums.

(** A bound on the number of DAGs on n variables with in-degree at most d that have the most arcs:
    the smaller of n!·Π over k < n of C(k, min(k, d)), and (Σ over k ≤ d of C(n − 1, k))ⁿ. *)
Definition dag_count_bound (n d : nat) : R :=
  Rmin (product (seq 0 n) (fun k => INR (S k) * choose k (Nat.min d k)))
       (sum (seq 0 (S d)) (choose (n - 1)) ^ n).
