"""Which of some regions lies in a direction, by the centres of the regions on the GM's map."""

from collections.abc import Iterable, Mapping
from math import atan2, degrees
from typing import NamedTuple

# In degrees off the direction: the most that may be meant, the most that surely is, and a lead that leaves no doubt.
_POSSIBLE, _SURE, _CLEAR_LEAD = 67.5, 45, 22.5


class Candidates(NamedTuple):
    """The regions that may lie in a direction, the likeliest first, and whether that one surely is the one meant."""

    regions: list[str]
    is_clear: bool


def regions_towards(
    heading: float | None, borders: Iterable[tuple[str, str]], centres: Mapping[str, tuple[int, int]]
) -> Candidates:
    """Returns where a `heading`, in degrees clockwise from north, leads over some borders, each as (from, to).

    Without a heading, or a map that has both regions, any of them may be meant.
    """
    off: dict[str, float] = {}
    unplaced = []
    for start, end in borders:
        if heading is None or start not in centres or end not in centres:
            unplaced.append(end)
            continue
        (x, y), (to_x, to_y) = centres[start], centres[end]
        bearing = degrees(atan2(to_x - x, y - to_y))
        off[end] = min(abs((bearing - heading + 180) % 360 - 180), off.get(end, 180))
    near = sorted((region for region in off if off[region] <= _POSSIBLE), key=off.__getitem__)
    leads = all(off[region] - off[near[0]] >= _CLEAR_LEAD for region in near[1:])
    is_clear = bool(near) and off[near[0]] <= _SURE and leads and not unplaced
    return Candidates(list(dict.fromkeys((*near, *unplaced))), is_clear)
