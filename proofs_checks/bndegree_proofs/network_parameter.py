"""A parameter whose values are small Bayesian networks on binary variables."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import partial
from itertools import cycle
from math import prod
from random import Random
from typing import Any

from bndegree_fast.errors import InputError, TooLargeError
from bndegree_proofs.parameters import Instance, Parameter, Rational, Vector
from bndegree_reference import Network
from bndegree_reference.graphs import Graph

MAX_VARIABLE_COUNT = 12
MAX_CELL_COUNT = 1 << MAX_VARIABLE_COUNT


def build_binary_network(graph: Graph, probabilities: Iterable[Fraction]) -> Network:
    """Build a network on X1, …, Xn that takes P(1 | parents) from `probabilities`, row by row."""
    remaining = iter(probabilities)
    cpts = [[_build_row(next(remaining)) for _ in range(2 ** len(parents))] for parents in graph]
    states: dict[str, tuple[str, ...]] = {f"X{v + 1}": ("0", "1") for v in range(len(graph))}
    return Network.from_coded(states, graph, cpts)


def _build_row(probability: Fraction) -> list[Fraction]:
    return [1 - probability, probability]


def _build_ordered_graph(variable_count: int, has_arc: Callable[[], object]) -> Graph:
    return tuple(tuple(v for v in range(child) if has_arc()) for child in range(variable_count))


@dataclass(frozen=True)
class Net(Parameter):
    """The Bayesian networks on at most `bits` binary variables.

    Attributes
    ----------
    bits : int
        The maximum number of variables, from 1 to 12.
    like : str, optional
        An earlier parameter whose graph and states this one has.
    positive : bool
        Whether every conditional probability is > 0.
    reach : int, optional
        The maximum number of variables that a search draws, which is `bits` by default.
    """

    bits: int = 3
    like: str | None = None
    positive: bool = False
    _: KW_ONLY
    reach: Any = None

    def __post_init__(self) -> None:
        vars(self).update(reach=self.bits if self.reach is None else self.reach)
        if not 1 <= self.reach <= self.bits <= MAX_VARIABLE_COUNT:
            raise InputError(
                f"a Net must have 1 <= reach <= bits <= {MAX_VARIABLE_COUNT}, got "
                f"reach={self.reach}, bits={self.bits}"
            )

    @property
    def _probability_range(self) -> Rational:
        return Rational(0, 1, "()" if self.positive else "[]")

    def draw_value(self, random: Random, earlier: Instance) -> Any:
        """Draw a graph, unless `like` fixes it, and then each conditional probability."""
        draw_probability = partial(self._probability_range.draw_value, random, earlier)
        if self.like:
            return _replace_cpts(earlier[self.like], draw_probability)
        graph = _build_ordered_graph(random.randint(1, self.reach), partial(random.randrange, 3))
        return build_binary_network(graph, iter(draw_probability, None))

    def list_boundary_values(self, earlier: Instance) -> list[Any]:
        """List empty and complete graphs with uniform, deterministic and skewed rows."""
        low, high, half, rare, _ = self._probability_range.list_boundary_values(earlier)
        graphs = dict.fromkeys(
            _build_ordered_graph(variable_count, partial(bool, is_complete))
            for variable_count in range(1, self.reach + 1)
            for is_complete in (False, True)
        )
        templates = [build_binary_network(graph, cycle([half])) for graph in graphs]
        patterns = ([half], [low], [high], [rare], [half, low, high], [rare, half, high])
        return [
            _replace_cpts(template, cycle(pattern).__next__)
            for template in ([earlier[self.like]] if self.like else templates)
            for pattern in patterns
        ]

    def generate_neighbors(self, value: Any, step: Fraction) -> Iterable[Any]:
        """Move one conditional probability of a binary network at a time."""
        if set(value.arities) != {2}:
            return ()
        probabilities = [row[-1] for cpt in value.entries for row in cpt]
        neighbors = Vector(self._probability_range).generate_neighbors(probabilities, step)
        return (_replace_cpts(value, iter(neighbor).__next__) for neighbor in neighbors)

    def enlarge_value(self, value: Any) -> Any:
        """Append a copy of the last variable, with each parent index increased by 1."""
        if set(value.arities) != {2} or (not self.like and len(value.parents) >= self.bits):
            return None
        graph = (*value.parents, tuple(parent + 1 for parent in value.parents[-1]))
        cpts = (*value.entries, value.entries[-1])
        return build_binary_network(graph, (row[-1] for cpt in cpts for row in cpt))

    def measure_extent(self, value: Any) -> Any:
        """Return the number of variables of `value`."""
        return len(value.parents)

    def parse_value(self, name: str, value: object, earlier: Instance) -> Any:
        """Convert an exact network, or its graph and tables as a mapping or JSON text."""
        network = _parse_network(name, value)
        if (cell_count := prod(network.arities)) > MAX_CELL_COUNT:
            raise TooLargeError(
                f"{name} must have at most {MAX_CELL_COUNT:,} cells, got {cell_count:,}"
            )
        if self.positive and not all(all(row) for cpt in network.entries for row in cpt):
            raise InputError(f"every conditional probability of {name} must be > 0, got 0")
        if self.like and _get_structure(network) != _get_structure(earlier[self.like]):
            raise InputError(f"{name} must have the variables, states and graph of {self.like}")
        return network

    def format_value(self, value: Any) -> str:
        """Format the network as compact JSON."""
        record = {"graph": value.graph, "tables": value.tables}
        if any(labels != tuple(map(str, range(len(labels)))) for labels in value.states.values()):
            record["states"] = value.states
        return json.dumps(record, default=str, separators=(",", ":"))

    def format_range(self, max_extent: Any = None) -> str:
        """Describe the number of variables."""
        kind = "positive networks" if self.positive else "networks"
        if self.like:
            return f"{kind} on the graph of {self.like}"
        return f"{kind} on at most {max_extent or self.bits} bits"


def _replace_cpts(template: Network, get_probability: Callable[[], Fraction]) -> Network:
    """Give `template` new rows by stick-breaking, for any numbers of states."""

    def build_row(state_count: int) -> list[Fraction]:
        masses = [Fraction(1)]
        for _ in range(state_count - 1):
            masses[-1:] = [masses[-1] * fraction for fraction in _build_row(get_probability())]
        return masses

    cpts = [[build_row(len(row)) for row in cpt] for cpt in template.entries]
    return Network.from_coded(template.states, template.parents, cpts)


def _parse_network(name: str, value: object) -> Network:
    if isinstance(value, str):
        try:
            value = json.loads(value, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not valid JSON: {error}") from None
    if isinstance(value, Mapping):
        try:
            return Network(**value)
        except (ValueError, TypeError, AttributeError, IndexError) as error:
            raise InputError(f"{name} is not a valid network: {error}") from None
    if not isinstance(value, Network):
        raise InputError(
            f"{name} must be an exact network, or its graph and tables in JSON, got {value!r}"
        )
    return value


def _get_structure(network: Network) -> object:
    return list(network.states.items()), network.parents
