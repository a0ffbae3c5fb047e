"""Finds the same things in two lists, such as the rolls in two copies of a post."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")


def pair_up(left: Sequence[T], right: Sequence[T], *keys: Callable[[T], Hashable]) -> dict[int, int]:
    """Maps indexes of `left` to those of `right`. Each key in turn pairs, in order, the items that are still single."""
    pairs: dict[int, int] = {}
    for key in keys:
        taken, waiting = set(pairs.values()), defaultdict[Hashable, deque[int]](deque)
        for index, item in enumerate(right):
            if index not in taken:
                waiting[key(item)].append(index)
        for index, item in enumerate(left):
            if index not in pairs and (alike := waiting[key(item)]):
                pairs[index] = alike.popleft()
    return pairs
