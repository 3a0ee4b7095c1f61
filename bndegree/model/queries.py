"""Encoding of evidence for `Network.query` and `Network.predict`, and the result of the latter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from bndegree.formatting import format_count, format_names
from bndegree.model.encoding.sources import create_source
from bndegree.model.encoding.store import validate_memory_size
from bndegree.model.labels import MISSING_STATE, States, get_original_value, is_missing_state
from bndegree.model.table import Data, Table, encode_source
from bndegree_fast.arrays import ABSENT, Codes, Floats
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.inference.ordering import MAX_CLIQUE_CELLS, MAX_TOTAL_CELLS, TooWideError
from bndegree_fast.inference.queries import compute_log_evidence, compute_posteriors
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.runtime.progress import report_stage


@dataclass(frozen=True, eq=False, repr=False)
class Posteriors:
    """The distribution of one variable for each row of evidence.

    `posteriors[i]` maps each state to its probability in row i, and `numpy.asarray` gives `values`.

    Attributes
    ----------
    variable : str
    states : tuple of str
    values : ndarray of shape (row_count, len(states))
        A row is NaN if the evidence that is not d-separated from `variable` has probability 0.
    """

    variable: str
    states: tuple[str, ...]
    values: Floats

    @property
    def most_probable_states(self) -> list[Any]:
        """The original value of the most probable state of each row, or None for a NaN row."""
        values = [*map(get_original_value, self.states), None]
        indices = np.where(np.isnan(self.values[:, 0]), -1, self.values.argmax(axis=1))
        return [values[index] for index in indices.tolist()]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, row_index: int) -> dict[str, float]:
        return dict(zip(self.states, self.values[row_index].tolist(), strict=True))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"Posteriors({self.variable!r}, {format_count(len(self), 'row')})"


def query_posterior(network: CodedNetwork, target: int, given: Mapping[int, int]) -> Floats:
    """Return the distribution of `target`, where `given` maps variable indices to state codes."""
    evidence = np.full((len(network.graph), 1), ABSENT)
    evidence[list(given), 0] = list(given.values())
    with _translate_width_error():
        posterior: Floats = compute_posteriors(network, target, evidence)[0]
    is_impossible = np.isnan(posterior).any() or (target in given and not posterior[given[target]])
    if given and not all(cpt.all() for cpt in network.cpts):
        # This adds only the evidence that is d-separated from the target, so it may be skipped.
        with suppress(TooWideError):
            is_impossible |= compute_log_evidence(network, evidence) == -np.inf
    if is_impossible:
        raise InputError("the evidence in given has probability 0 under the network")
    if target in given:
        posterior = (np.arange(len(posterior)) == given[target]).astype(np.float64)
    return posterior


def predict_posteriors(
    network: CodedNetwork, states: States, target: int, data: Data
) -> Posteriors:
    """Return the distribution of `target` for each row of `data`. `states` names `network`."""
    variable = list(states)[target]
    evidence = _encode_evidence_rows(data, states, variable)
    with _translate_width_error(), report_stage("predicting"):
        values = compute_posteriors(network, target, evidence)
    return Posteriors(variable, tuple(states[variable]), values)


def _encode_evidence_rows(data: Data, states: States, target: str) -> Codes:
    """Return codes of shape (variable_count, row_count), with `ABSENT` for missing values."""
    source = data if isinstance(data, Table) else create_source(data)
    names = set(source.variables if isinstance(source, Table) else source.names)
    observed = {name: states[name] for name in states if name in names and name != target}
    if not observed:
        raise InputError(
            "data must have a column for at least one other variable of the network, got "
            f"{format_names(sorted(names))}; `query` gives the marginal distribution"
        )
    if isinstance(source, Table):
        extended_states = {
            name: labels if any(map(is_missing_state, labels)) else (*labels, MISSING_STATE)
            for name, labels in observed.items()
        }
        packed = source.recode(extended_states)
    else:
        options: Any = {"columns": list(observed), "missing": "state"}
        packed = encode_source(source, observed, options).packed
    dtype = np.min_scalar_type(-int(packed.arities.max()) - 1)
    validate_memory_size(dtype.itemsize * len(states) * int(packed.total_weight))
    evidence = np.full((len(states), packed.stored_row_count), ABSENT, dtype)
    variable_indices = (index for index, name in enumerate(states) if name in observed)
    for column_index, (index, labels) in enumerate(
        zip(variable_indices, observed.values(), strict=True)
    ):
        codes = packed.unpack_column(column_index).astype(dtype)
        evidence[index] = np.where(codes < len(labels), codes, ABSENT)
    if packed.weights is None:
        return evidence
    return np.repeat(evidence, packed.weights.astype(np.int64), axis=1)


@contextmanager
def _translate_width_error() -> Iterator[None]:
    try:
        yield
    except TooWideError:
        raise TooLargeError(
            "the unobserved variables have too large a treewidth for exact inference, which is "
            f"limited to {MAX_CLIQUE_CELLS:,} cells per clique and {MAX_TOTAL_CELLS:,} in total; "
            "observe more variables, or learn a network with fewer parents per node"
        ) from None
