"""The constraints and the score that a structure learning result was computed with."""

from collections.abc import Mapping
from dataclasses import dataclass

from bndegree.formatting import format_count
from bndegree_fast.scores.families import Score

SCORE_NAMES = {"loglik": "log-likelihood", "bic": "BIC", "bdeu": "BDeu", "k2": "K2"}

type Arc = tuple[str, str]


@dataclass(frozen=True)
class StructureConstraints:
    """The prior knowledge that defines the feasible DAGs.

    Attributes
    ----------
    max_in_degree : int
        The argument `d`.
    required, forbidden : tuple of (str, str)
        Arcs, as (parent, child), that must be present or absent.
    limits : mapping from str to int
        Maximum in-degrees that replace `max_in_degree` for single variables.
    tiers : tuple of tuple of str
        Groups of variables in temporal order. No arc points to an earlier tier.
    """

    max_in_degree: int
    required: tuple[Arc, ...]
    forbidden: tuple[Arc, ...]
    limits: Mapping[str, int]
    tiers: tuple[tuple[str, ...], ...]

    @property
    def description(self) -> str:
        """A noun phrase for the feasible DAGs."""
        counts = (
            (len(self.tiers), "tier"),
            (len(self.required), "required arc"),
            (len(self.forbidden), "forbidden arc"),
            (len(self.limits), "per-variable limit"),
        )
        details = ", ".join(format_count(count, noun) for count, noun in counts if count)
        text = f"DAGs with at most {format_count(self.max_in_degree, 'parent')} per node"
        return f"{text} (subject to {details})" if details else text

    def to_dict(self) -> dict[str, object]:
        """Return the JSON keys `degree` and `constraints`."""
        return {
            "degree": self.max_in_degree,
            "constraints": {
                "required": self.required,
                "forbidden": self.forbidden,
                "limits": dict(self.limits),
                "tiers": self.tiers,
            },
        }


def serialize_score(score: Score) -> dict[str, object]:
    """Return the user-facing settings of `score`, for JSON."""
    names = ("kind", "equivalent_sample_size", "graph_prior")
    return {name: getattr(score, name) for name in names}


def describe_score(score: Score) -> str:
    """Return a noun phrase for `score` and its priors, for a method paragraph."""
    text = f"the {SCORE_NAMES[score.kind]} score"
    if score.kind == "bdeu":
        text += f" (equivalent sample size {score.equivalent_sample_size:g})"
    if score.graph_prior == "uniform":
        return f"{text} and a uniform prior over the feasible DAGs"
    return f"{text} and a structure prior that weights a family of k parents by 1 / C(n − 1, k)"
