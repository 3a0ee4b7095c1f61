"""The tolerant identity tester that Algorithm 3 calls."""

import math
from dataclasses import dataclass

from bndegree.api.alignment import States, align_network
from bndegree.api.divergences import create_generator
from bndegree.model.network import Network
from bndegree.paper.arguments import (
    Number,
    validate_constants,
    validate_network,
    validate_sample_size,
    validate_unit_interval,
)
from bndegree.paper.sources import Sample, Source, encode_sample, open_source
from bndegree.results.paper import IdentityTestResult
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.paper.identity import (
    CodedIdentityTester,
    build_identity_tester,
    run_identity_test,
)
from bndegree_fast.paper.plans import compute_identity_sample_size


@dataclass(frozen=True)
class IdentityTester:
    """The identity tester for one hypothesis Q.

    Attributes
    ----------
    states : mapping
        The variables in order, each with the names of its states.
    coded : CodedIdentityTester
        The form that the fast path takes.
    """

    states: States
    coded: CodedIdentityTester

    @property
    def critical_value(self) -> float:
        """The largest accepted Z."""
        return self.coded.rule.critical_value

    def decide(self, sample: Sample) -> IdentityTestResult:
        """Test one sample.

        Parameters
        ----------
        sample : mapping from cell to int
            The count of each row.

        Returns
        -------
        IdentityTestResult
        """
        decision = self.coded.test_sample(encode_sample(sample, self.states))
        return IdentityTestResult(**vars(decision))

    def moments(self, p: Network) -> tuple[float, float]:
        """Return the moments of Z on Poisson(m) rows of P.

        Parameters
        ----------
        p : Network
            The true distribution.

        Returns
        -------
        mean, variance : float
        """
        return self.coded.compute_moments(align_network(validate_network("p", p), self.states))


def identity_tester(
    q: Network, accuracy: Number, rows: int, constants: PaperConstants = PAPER_CONSTANTS
) -> IdentityTester:
    """Return the identity tester whose statistic covers every cell.

    Parameters
    ----------
    q : Network
        The hypothesis.
    accuracy : number
        ε², the squared Hellinger distance to reject.
    rows : int
        m, the mean of the Poisson sample size.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    IdentityTester
    """
    tester = build_identity_tester(
        validate_network("q", q).coded,
        validate_unit_interval("accuracy", accuracy),
        validate_sample_size("rows", rows, 1),
        validate_constants(constants),
    )
    return IdentityTester(dict(q.states), tester)


def identity_test(
    p: Source,
    q: Network,
    epsilon: Number,
    seed: int = 0,
    *,
    rows: int | None = None,
    constants: PaperConstants = PAPER_CONSTANTS,
) -> IdentityTestResult:
    """Accept P that is close to Q in χ², and reject P with H(P, Q) ≥ ε.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    q : Network
        The hypothesis.
    epsilon : number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    rows : int, optional
        The mean of the Poisson sample size, in place of the derived one.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    IdentityTestResult

    Examples
    --------
    >>> p, q = (Network({"A": []}, {"A": row}) for row in ([0.9, 0.1], [0.1, 0.9]))
    >>> identity_test(p, q, 0.1).accepted
    False
    """
    coded, accuracy = (
        validate_network("q", q).coded,
        validate_unit_interval("epsilon", epsilon) ** 2,
    )
    generator, constants = create_generator(seed), validate_constants(constants)
    if rows is None:
        mean = compute_identity_sample_size(math.prod(coded.arities.tolist()), accuracy, constants)
    else:
        mean = validate_sample_size("rows", rows, 1)
    oracle, _ = open_source(p, generator, q.states)
    decision = run_identity_test(oracle, coded, accuracy, mean, generator, constants)
    return IdentityTestResult(**vars(decision))
