"""Results of other papers. They are unchecked, unless Coq has a theorem for them."""

from bndegree_proofs.claim import Claim

_RESULTS = {
    "bcy22-lower-bound": (
        "Theorem 1.1, citing Corollary B.2 of Bhattacharyya, Canonne and Yang (arXiv:2204.08690)",
        "Testing the in-degree requires Ω(2^(n/2)/ε²) samples, up to logarithmic factors.",
    ),
    "dkw18-tester": (
        "Algorithm 3 and Section 3, citing Daskalakis, Kamath and Wright (arXiv:1708.00002) and "
        "Acharya, Daskalakis and Kamath (arXiv:1507.05952)",
        "O(√D/ε²) samples distinguish χ² ≤ O(ε²) from a Hellinger or total variation distance of "
        "ε. No other claim relies on it, because `identity-tester` is a version with constants.",
    ),
    "kops15-rate": (
        "Sections 1 to 4.2, citing Kamath, Orlitsky, Pichapati and Suresh (COLT 2015)",
        "Learning in χ² with constant probability takes Θ(s/ε) samples.",
    ),
    "bgpv21-kl-learning": (
        "Sections 2 and 3, citing Bhattacharyya, Gayen, Price and Vinodchandran (arXiv:2011.04144)",
        "Distributions and Bayesian networks can be learned in KL divergence with a sample size "
        "that is logarithmic in 1/δ.",
    ),
    "cdks17-tv-learning": (
        "Section 1, citing Canonne, Diakonikolas, Kane and Stewart (arXiv:1612.03156)",
        "Õ(n·2^d/ε²) samples learn a network of in-degree d in total variation.",
    ),
    "agrawal-moment": (
        "The degree test, citing Agrawal (arXiv:1904.02291)",
        "For n draws from r states and 0 ≤ t < 1, E exp(t·n·KL(p̂ ‖ p)) ≤ (1 − t)^(−(r−1)).",
    ),
}

CLAIMS = [
    Claim(claim_id, statement, location=location, printed="cited")
    for claim_id, (location, statement) in _RESULTS.items()
]
