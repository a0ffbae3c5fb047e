"""The classifier: it adds up the weights that `python -m training.fit` has given to a reading's features."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from math import fsum
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Features(NamedTuple):
    """What is true of a possible order. A name is like "word: farm", and has a weight in each of the `groups`."""

    groups: tuple[str, ...]
    names: Collection[str]


# Takes a possible order and its features, and gives the logarithm of the odds that it is one.
Scorer = Callable[[T, Features], float]


@cache
def weights(model: str) -> Mapping[str, Mapping[str, float]]:
    """Returns the weights by group and feature."""
    found: Mapping[str, Mapping[str, float]] = json.loads(files(__package__).joinpath(f"{model}.json").read_bytes())
    return found


def by_weights(model: str) -> Scorer[object]:
    def score(_: object, features: Features) -> float:
        tables = (weights(model).get(group, {}) for group in features.groups)
        # An exact sum is the same in any order, and that of a set differs from run to run.
        return fsum(table[name] for table in tables for name in table.keys() & features.names)

    return score


def each(kind: str, values: Iterable[object]) -> Iterator[str]:
    return (f"{kind}: {value}" for value in values)


def true_ones(kind: str, features: Mapping[str, object]) -> Iterator[str]:
    return each(kind, (name for name, holds in features.items() if holds))
