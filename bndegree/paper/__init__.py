"""“Near-Optimal Degree Testing for Bayes Nets” (arXiv:2304.06733) in floats, with its repairs.

Names and arguments are those of `bndegree_reference`, which does the same in exact arithmetic.
"""

from bndegree.model.network import Network
from bndegree.paper.algorithms import (
    add_k_network,
    all_dags_test,
    effective_support,
    markov_test,
    near_proper_learn,
)
from bndegree.paper.divergences import (
    chi2,
    divergence,
    hellinger,
    hellinger_squared,
    kl,
    restricted_chi2,
    total_variation,
)
from bndegree.paper.estimator import (
    add_k,
    add_k_bound,
    add_k_errors,
    add_k_quantile,
    add_k_risk,
    bound_add_k_chi2,
    bound_minimax_chi2,
    choose_smoothing,
)
from bndegree.paper.experiments import (
    acceptance_probability,
    estimate_acceptance_probability,
    estimate_chi2_quantile,
    estimate_chi2_tail,
    find_sample_size,
)
from bndegree.paper.formulas import (
    choose_constants,
    count_dags,
    hidden_point_network,
    hidden_point_risk,
    plan_samples,
    recurrence,
    recurrence_probability,
    repetitions,
)
from bndegree.paper.identity import IdentityTester, identity_test, identity_tester
from bndegree.paper.sources import Access
from bndegree.paper.supports import (
    estimated_support_mass,
    family_masses,
    frequent_families,
    mass_shift,
    positive_families,
    support,
    support_mass,
)
from bndegree.results.support import Support
from bndegree_fast.constants import PaperConstants as Constants

__all__ = [
    "Access", "Constants", "IdentityTester", "Network", "Support", "acceptance_probability",
    "add_k", "add_k_bound", "add_k_errors", "add_k_network", "add_k_quantile", "add_k_risk",
    "all_dags_test", "bound_add_k_chi2", "bound_minimax_chi2", "chi2", "choose_constants",
    "choose_smoothing", "count_dags", "divergence", "effective_support",
    "estimate_acceptance_probability", "estimate_chi2_quantile", "estimate_chi2_tail",
    "estimated_support_mass", "family_masses", "find_sample_size", "frequent_families", "hellinger",
    "hellinger_squared", "hidden_point_network", "hidden_point_risk", "identity_test",
    "identity_tester", "kl", "markov_test", "mass_shift", "near_proper_learn", "plan_samples",
    "positive_families", "recurrence", "recurrence_probability", "repetitions", "restricted_chi2",
    "support", "support_mass", "total_variation",
]  # fmt: skip
