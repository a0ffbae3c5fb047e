"""Reasoning with facts that may be unknown: None is neither true nor false."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


def negated(holds: bool | None) -> bool | None:
    return None if holds is None else not holds


def any_of(conditions: Iterable[bool | None]) -> bool | None:
    found = set(conditions)
    return True if True in found else None if None in found else False


def all_of(conditions: Iterable[bool | None]) -> bool | None:
    return negated(any_of(map(negated, conditions)))


@dataclass(frozen=True)
class CountRange:
    """A number of which only the bounds are known."""

    least: int
    most: int

    def __add__(self, other: "CountRange") -> "CountRange":
        return CountRange(self.least + other.least, self.most + other.most)

    def at_least(self, number: int) -> bool | None:
        return True if self.least >= number else False if self.most < number else None

    def evaluate(self, formula: Callable[[int], int]) -> int | None:
        """Returns the value of a rising formula, if it is the same at both ends."""
        return formula(self.least) if formula(self.least) == formula(self.most) else None


ZERO, UNCOUNTED = CountRange(0, 0), CountRange(0, 9999)
