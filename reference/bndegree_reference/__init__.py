"""The reference implementation, in exact arithmetic. It is written to be read beside the paper."""

from bndegree_reference.graphs import count_dags
from bndegree_reference.paper.constants import Constants
from bndegree_reference.paper.divergences import (
    chi2,
    divergence,
    hellinger,
    hellinger_squared,
    kl,
    restricted_chi2,
    total_variation,
)
from bndegree_reference.paper.estimator import (
    add_k,
    add_k_bound,
    add_k_errors,
    add_k_quantile,
    add_k_risk,
    bound_add_k_chi2,
    bound_minimax_chi2,
    choose_smoothing,
)
from bndegree_reference.paper.hard_family import hidden_point_network, hidden_point_risk
from bndegree_reference.paper.identity import IdentityTester, identity_test, identity_tester
from bndegree_reference.paper.learner import add_k_network, effective_support, near_proper_learn
from bndegree_reference.paper.networks import Network
from bndegree_reference.paper.numbers import enclosure
from bndegree_reference.paper.recurrence import recurrence, recurrence_probability
from bndegree_reference.paper.sample_sizes import plan_samples, repetitions
from bndegree_reference.paper.sampling import Access
from bndegree_reference.paper.supports import (
    Support,
    family_masses,
    frequent_families,
    mass_shift,
    positive_families,
    support,
    support_mass,
)
from bndegree_reference.paper.testers import acceptance_probability, all_dags_test, markov_test

__all__ = [
    "Access",
    "Constants",
    "IdentityTester",
    "Network",
    "Support",
    "acceptance_probability",
    "add_k",
    "add_k_bound",
    "add_k_errors",
    "add_k_network",
    "add_k_quantile",
    "add_k_risk",
    "all_dags_test",
    "bound_add_k_chi2",
    "bound_minimax_chi2",
    "chi2",
    "choose_smoothing",
    "count_dags",
    "divergence",
    "effective_support",
    "enclosure",
    "family_masses",
    "frequent_families",
    "hellinger",
    "hellinger_squared",
    "hidden_point_network",
    "hidden_point_risk",
    "identity_test",
    "identity_tester",
    "kl",
    "markov_test",
    "mass_shift",
    "near_proper_learn",
    "plan_samples",
    "positive_families",
    "recurrence",
    "recurrence_probability",
    "repetitions",
    "restricted_chi2",
    "support",
    "support_mass",
    "total_variation",
]
