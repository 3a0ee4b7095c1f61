"""The result of `arc_probabilities`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from types import MappingProxyType
from typing import Any

import numpy as np

from bndegree.formatting import format_count, wrap_paragraphs
from bndegree.model.names import get_index
from bndegree.model.table import Data, Table, encode_rows
from bndegree.results.learning import decode_pdag
from bndegree.results.metadata import RunMetadata
from bndegree.results.settings import Arc, StructureConstraints, describe_score, serialize_score
from bndegree_fast.arrays import Codes, Floats
from bndegree_fast.errors import InputError
from bndegree_fast.learning.averaging import SUBSAMPLED_PROBABILITY, SampledPosterior
from bndegree_fast.learning.gibbs import CHAIN_COUNT
from bndegree_fast.learning.pdag import MIN_ADJACENCY_PROBABILITY, build_consensus_pdag
from bndegree_fast.learning.prediction import PosteriorPredictive

MIN_LISTED_PROBABILITY = 0.05
_MIN_SERIALIZED_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class Prediction:
    """Posterior predictive values.

    Attributes
    ----------
    values : ndarray
        One entry, or one distribution, per row.
    exact : bool
        False if the average is over sampled DAGs.
    """

    values: Floats
    exact: bool


@dataclass(frozen=True)
class EdgeProbability:
    """The posterior probability that two variables are adjacent.

    Attributes
    ----------
    parent, child : str
        The two variables, in the more probable direction.
    forward, backward : float
        The probabilities of `parent` → `child` and of its reverse.
    directed : bool
        Whether the arc is in `ArcProbabilities.directed`.
    """

    parent: str
    child: str
    forward: float
    backward: float
    directed: bool

    @property
    def probability(self) -> float:
        """The probability of an arc in either direction."""
        return min(self.forward + self.backward, 1.0)

    def __str__(self) -> str:
        return f"{self.parent} {'→' if self.directed else '—'} {self.child}"


@dataclass(frozen=True, eq=False, repr=False)
class ArcProbabilities:
    """The posterior distribution over DAGs, summarized by the probability of each arc.

    Attributes
    ----------
    constraints : StructureConstraints
    metadata : RunMetadata
    """

    constraints: StructureConstraints
    metadata: RunMetadata
    _table: Table
    _predictive: PosteriorPredictive

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the rows and columns of `matrix`."""
        return self.metadata.variables

    @property
    def matrix(self) -> Floats:
        """Entry (i, j) is the probability of the arc from variable i to variable j."""
        return self._matrix.copy()

    @property
    def arcs(self) -> Mapping[Arc, float]:
        """The probability of (parent, child), for every ordered pair of variables."""
        return MappingProxyType(self._arcs)

    @property
    def directed(self) -> list[Arc]:
        """The edges of probability above ½ whose direction the data or constraints determine."""
        return list(self._consensus[0])

    @property
    def undirected(self) -> list[Arc]:
        """The other edges of probability above ½."""
        return list(self._consensus[1])

    @cached_property
    def edges(self) -> tuple[EdgeProbability, ...]:
        """The pairs that are adjacent with probability at least 0.05, most probable first."""
        names, matrix, directed = self.variables, self._matrix, set(self.directed)
        edges = []
        for pair in np.argwhere(np.triu(matrix + matrix.T) >= MIN_LISTED_PROBABILITY).tolist():
            i, j = max(pair, pair[::-1], key=lambda arc: round(matrix[*arc], 9))
            arc, probabilities = (names[i], names[j]), (float(matrix[i, j]), float(matrix[j, i]))
            edges.append(EdgeProbability(*arc, *probabilities, arc in directed))
        return tuple(sorted(edges, key=lambda edge: -round(edge.probability, 3)))

    @property
    def exact(self) -> bool:
        """Whether the probabilities are a sum over all DAGs and not a sample."""
        return self._sampled is None

    @property
    def standard_error(self) -> float:
        """The maximum Monte Carlo standard error of any arc; 0 if `exact`."""
        return self._sampled.standard_error if self._sampled else 0.0

    @property
    def r_hat(self) -> float:
        """The maximum split R̂ of any arc; 1 if `exact`."""
        return self._sampled.r_hat if self._sampled else 1.0

    @property
    def converged(self) -> bool:
        """Whether `standard_error` is at most 0.01 and `r_hat` at most 1.05."""
        return self._sampled is None or self._sampled.is_converged

    def probability(self, parent: Any, child: Any) -> float:
        """Return the posterior probability of one arc.

        Parameters
        ----------
        parent, child : str

        Returns
        -------
        float

        Raises
        ------
        InputError
            If either name is not a variable.
        """
        indices = self._table.indices
        return float(self._matrix[get_index(parent, indices), get_index(child, indices)])

    def log_probabilities(self, data: Data) -> Prediction:
        """Compute the log posterior predictive probability of each new row.

        Parameters
        ----------
        data : Table, 2-D array or data frame
            Values are matched to the states of the training table. Other columns are ignored.

        Returns
        -------
        Prediction
            `values` has one entry per row, averaged over DAGs and their parameters.

        Raises
        ------
        InputError
            If a variable is absent or a value matches none of its states.
        """
        rows = self._encode_rows(data, self.variables)
        return Prediction(*self._predictive.compute_log_probabilities(rows))

    def predict(self, data: Data, variable: Any) -> Prediction:
        """Compute the posterior predictive distribution of `variable` given all other variables.

        Parameters
        ----------
        data : Table, 2-D array or data frame
            As for `log_probabilities`. A column `variable` is ignored.
        variable : str

        Returns
        -------
        Prediction
            `values` has one row per row of `data`, and one column per state of `variable`.

        Raises
        ------
        InputError
            If another variable is absent or a value matches none of its states.
        """
        target = get_index(variable, self._table.indices)
        predictors = self.variables[:target] + self.variables[target + 1 :]
        if not predictors:
            raise InputError(f"predict needs a variable other than {str(variable)!r}, got none")
        rows = self._encode_rows(data, predictors)
        return Prediction(*self._predictive.compute_conditionals(rows, target))

    @property
    def heading(self) -> str:
        """The sentence that states the size of the table."""
        return self.metadata.heading

    @property
    def summary(self) -> str:
        """The sentence that counts the probable edges."""
        probabilities = [edge.probability for edge in self.edges]
        edge_count = sum(value > MIN_ADJACENCY_PROBABILITY for value in probabilities)
        return (
            f"Found {format_count(edge_count, 'edge')} with posterior probability above "
            f"{MIN_ADJACENCY_PROBABILITY}: {sum(value > 0.95 for value in probabilities):,} above "
            f"0.95, and {len(self.undirected):,} undirected."
        )

    @property
    def notes(self) -> list[str]:
        """Sentences on the assumptions, the budget and convergence."""
        notes = self.metadata.notes
        if self._sampled and (parent_count := self._sampled.candidate_parent_count):
            notes.append(
                f"There were too many parent sets, so each variable was restricted to "
                f"{parent_count} candidate parents. All other arcs have probability 0."
            )
        if self._sampled and self._sampled.is_subsampled:
            notes.append(
                f"Parent sets with probability below {SUBSAMPLED_PROBABILITY} were subsampled and "
                "reweighted; the standard error does not include that noise."
            )
        if not self.converged:
            notes.append("The chains have not converged, so do not rely on these probabilities.")
        return notes

    @property
    def method_text(self) -> str:
        """A paragraph that describes the method, for a publication."""
        text = (
            f"Averaged over {self.constraints.description}, with "
            f"{describe_score(self._predictive.score)} ({self.metadata.software})."
        )
        if self._sampled is None:
            return f"{text} The sum over DAGs is exact."
        return (
            f"{text} DAGs were sampled by {CHAIN_COUNT} Gibbs chains of "
            f"{self._sampled.sweep_count:,} sweeps; over all arcs, the standard error is at most "
            f"{self.standard_error:.3f} and the split R̂ at most {self.r_hat:.3f}."
        )

    def to_dict(self) -> dict[str, object]:
        """Convert to the record that ``--json`` prints.

        Returns
        -------
        dict
            Its key "arcs" omits probabilities below 10⁻⁶.
        """
        names, matrix = self.variables, self._matrix
        arcs = np.argwhere(matrix >= _MIN_SERIALIZED_PROBABILITY).tolist()
        return {
            "arcs": [
                {"parent": names[i], "child": names[j], "probability": float(matrix[i, j])}
                for i, j in sorted(arcs, key=lambda arc: -matrix[*arc])
            ],
            "directed": self.directed,
            "undirected": self.undirected,
            "exact": self.exact,
            "converged": self.converged,
            "standard_error": self.standard_error,
            "r_hat": self.r_hat,
            "scoring": serialize_score(self._predictive.score),
            "method": self.method_text,
            "notes": self.notes,
            **self.constraints.to_dict(),
            **self.metadata.to_dict(),
        }

    @property
    def _sampled(self) -> SampledPosterior | None:
        posterior = self._predictive.posterior
        return posterior if isinstance(posterior, SampledPosterior) else None

    @cached_property
    def _matrix(self) -> Floats:
        probabilities = self._predictive.posterior.arc_probabilities
        return self._predictive.problem.order.restore_matrix(probabilities)

    @cached_property
    def _arcs(self) -> dict[Arc, float]:
        names, rows = self.variables, self._matrix.tolist()
        return {(names[i], names[j]): rows[i][j] for i, j in permutations(range(len(names)), 2)}

    @cached_property
    def _consensus(self) -> tuple[list[Arc], list[Arc]]:
        problem, posterior = self._predictive.problem, self._predictive.posterior
        pdag = build_consensus_pdag(posterior.arc_probabilities, problem.constraints)
        return decode_pdag(pdag, problem, self.variables)

    def _encode_rows(self, data: Data, variables: tuple[str, ...]) -> Codes:
        states = {name: self._table.states[name] for name in variables}
        return Table(variables, states, encode_rows(data, states)).to_numpy()

    def __repr__(self) -> str:
        accuracy = "exact" if self.exact else f"standard error {self.standard_error:.3f}"
        return f"ArcProbabilities({format_count(len(self.variables), 'variable')}, {accuracy})"

    def __str__(self) -> str:
        lines = [
            f"  {edge.probability:8.3f} {edge.forward:6.3f} {edge.backward:6.3f}  {edge}"
            for edge in self.edges
        ]
        lines = ["  adjacent      →      ←  edge", *lines] if lines else []
        return wrap_paragraphs([self.heading, self.summary, *lines, self.method_text, *self.notes])

    def _repr_html_(self) -> str:
        from bndegree.reports.results import render_fragment

        return render_fragment(self)
