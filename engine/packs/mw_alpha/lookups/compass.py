"""Which of some regions lies in a direction, by the centres of the regions on the GM's map."""

from collections.abc import Collection, Iterable, Mapping
from math import atan2, degrees
from typing import NamedTuple

# In degrees off the direction: the most that may be meant, the most that surely is, and a lead that leaves no doubt.
_POSSIBLE, _SURE, _CLEAR_LEAD = 67.5, 45, 22.5


class Candidates(NamedTuple):
    """The regions that may lie in a direction, the likeliest first, and whether that one surely is the one meant."""

    regions: list[str]
    is_clear: bool


def regions_towards(
    heading: float | None,
    borders: Iterable[tuple[str, str]],
    wanted: Collection[str],
    centres: Mapping[str, tuple[int, int]],
) -> Candidates:
    """Returns the `wanted` regions to which a heading leads over some borders, each given as (from, to).

    The heading is in degrees clockwise from north. Without one, or a map that has both regions, any may be meant.
    """
    off: dict[tuple[str, str], float] = {}
    unplaced = []
    for start, end in borders:
        if heading is not None and start in centres and end in centres:
            (x, y), (to_x, to_y) = centres[start], centres[end]
            off[start, end] = abs((degrees(atan2(to_x - x, y - to_y)) - heading + 180) % 360 - 180)
        elif end in wanted:
            unplaced.append(end)
    near = sorted((way for way in off if way[1] in wanted and off[way] <= _POSSIBLE), key=off.__getitem__)
    regions = list(dict.fromkeys((*(end for _, end in near), *unplaced)))
    if unplaced or not near:
        return Candidates(regions, is_clear=False)
    (start, best), least = near[0], off[near[0]]
    has_rival = any(off[way] < least + _CLEAR_LEAD for way in near if way[1] != best)
    # A neighbour that lies far more squarely that way may be the one meant, though it is not wanted.
    is_beside = any(off[way] <= least - _CLEAR_LEAD for way in off if way[0] == start)
    return Candidates(regions, is_clear=least <= _SURE and not (has_rival or is_beside))
