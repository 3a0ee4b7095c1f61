"""Argument validation and the sample split, which the test and the scan share."""

from dataclasses import dataclass
from itertools import compress
from typing import get_args

from bndegree.model.network import Network
from bndegree.model.table import Table
from bndegree.results.metadata import RunMetadata
from bndegree.validation import (
    validate_choice,
    validate_integer,
    validate_positive_number,
    validate_probability,
)
from bndegree_fast.degree.canonical import CanonicalOrder, compute_canonical_order
from bndegree_fast.degree.decision import Criteria
from bndegree_fast.degree.distance.bound import Distance
from bndegree_fast.degree.split import Model, SampleSplit, split_sample
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import Budget


@dataclass(frozen=True, eq=False)
class PreparedTable:
    """A table, its canonical order, and the split of its rows in that order."""

    table: Table
    order: CanonicalOrder
    split: SampleSplit
    seed: int

    def get_names(self, *variables: int) -> tuple[str, ...]:
        """Return the names of the canonical `variables`, in the order of the table."""
        return tuple(self.table.variables[v] for v in self.order.restore_variables(variables))

    def build_network(self, model: Model, graph: Graph | None = None) -> Network:
        """Name `model`, which has only the states that were declared or in the training sample."""
        network, masks = self.order.restore_network(model.network, model.state_space, graph)
        states = {
            name: list(compress(self.table.states[name], mask))
            for name, mask in zip(self.table.variables, masks, strict=True)
        }
        return Network.from_coded(network, states)

    def build_metadata(self, *assumptions: str) -> RunMetadata:
        """Record the finished computation, with `assumptions` after those of the table."""
        return RunMetadata.from_table(
            self.table,
            self.seed,
            self.split.budget,
            used_row_count=self.split.sample.row_count,
            assumptions=assumptions,
        )


def validate_criteria(
    epsilon: object, alpha: object, distance: object, assume_degree: object = None
) -> Criteria:
    """Return the arguments as `Criteria`, or raise `InputError`."""
    return Criteria(
        validate_probability("epsilon", epsilon),
        validate_probability("alpha", alpha),
        validate_choice("distance", distance, get_args(Distance)),
        None if assume_degree is None else validate_integer("assume_degree", assume_degree),
    )


def prepare_table(table: Table, seed: int, budget: float) -> PreparedTable:
    """Split `table` in a way that does not depend on the order of its rows, columns or states."""
    seed, names = validate_integer("seed", seed), table.variables
    operation_limit = validate_positive_number("budget", budget)
    state_names = [table.states[name] for name in names]
    order = compute_canonical_order(table.iter_chunks, names, state_names, seed)
    split = split_sample(
        table.iter_distinct_batches(order.permute_table),
        (table.rows, len(names)),
        {int(order.positions[table.indices[name]]) for name in table.declared},
        seed,
        Budget(operation_limit),
    )
    return PreparedTable(table, order, split, seed)
