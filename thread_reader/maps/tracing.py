"""Finds the regions of a picture from a point in each, and the borders between them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
from PIL import Image

from reports.wording import some_of
from thread_reader.errors import UserError
from thread_reader.maps.areas import DETAIL, TINY, Areas, Array, find_areas
from thread_reader.maps.contacts import Contact, find_contacts
from thread_reader.maps.points import Mark
from thread_reader.store.maps import Point

# Colours that are nearer than this, of 441, look alike. Less relief than this is no line.
_ALIKE = 30
# An area without a point is the sea or the margin from this many times the size of a usual region.
_VAST = 6


@dataclass(frozen=True)
class Meeting:
    """Two regions that meet. They are `neighbours` unless they only touch at a corner. `doubt` says why to look."""

    regions: tuple[str, str]
    contact: Contact
    neighbours: bool
    has_line: bool
    doubt: str


@dataclass(frozen=True)
class Tracing:
    """What was found. `shapes` numbers the regions in the order of their first marks.

    `unmarked` has a point in each area of a region's size that has no mark, and `tiny` are the regions that may be
    only a letter or a symbol.
    """

    shapes: Array
    meetings: Sequence[Meeting]
    unmarked: list[Point]
    tiny: list[str]


class _Owners:
    """Works out which region each area belongs to. `of` has the region of each area that has one."""

    def __init__(self, areas: Areas, contacts: Mapping[tuple[int, int], Contact], marks: Sequence[Mark]) -> None:
        self.areas, self.of = areas, dict[int, str]()
        self.around: defaultdict[int, dict[int, Contact]] = defaultdict(dict)
        for (one, other), contact in contacts.items():
            self.around[one][other] = self.around[other][one] = contact
        self._at_edge = {*areas.labels[[0, -1]].flat, *areas.labels[:, [0, -1]].flat}
        self.usual = float(median_low(np.sort(areas.sizes)[-len(marks) :]))
        hosts = {area: self._outermost(area) for area in areas.of_points}
        # What surrounds several marked areas that are no letters is a sea with islands.
        held = Counter(host for area, host in hosts.items() if area not in areas.thin)
        hosts = {area: area if held[host] > 1 else host for area, host in hosts.items()}
        self._claim(marks, hosts)
        between = [contact for pair, contact in contacts.items() if self.of.keys() >= set(pair)]
        self._has_lines = 2 * sum(contact.relief >= _ALIKE for contact in between) > len(between)
        while found := {area: region for area in self.unowned() if (region := self._part_of(area))}:
            self.of |= found

    def _share(self, area: int, others: Sequence[int]) -> float:
        """Returns how much of an area's outline runs along those others."""
        around = self.around[area]
        return sum(around[other].length for other in others) / sum(contact.length for contact in around.values())

    def _host(self, area: int) -> int | None:
        """Returns the area of which a marked one is only a detail, such as the hole of a printed 0."""
        around, is_thin = self.around[area], area in self.areas.thin
        is_tiny = self.areas.sizes[area] < TINY * self.usual
        unmarked = [other for other in around if other not in self.areas.of_points]
        for other in sorted(around, key=lambda other: -around[other].length):
            share, sides = self._share(area, [other]), around[other].sides
            if self.areas.sizes[area] > DETAIL * self.areas.sizes[other]:
                continue
            if other in unmarked and (share > 0.9 or (is_thin and self._share(area, unmarked) > 0.6)):
                return other
            if is_tiny and share == 1 and np.linalg.norm(sides[0] - sides[1]) < _ALIKE:
                return other
        return None

    def _outermost(self, area: int) -> int:
        """Returns the region's own area, from one that may be a letter on a plate in it."""
        host = self._host(area) if self.areas.sizes[area] < DETAIL * self.usual else None
        return self._outermost(host) if host and self.areas.sizes[host] < _VAST * self.usual else area

    def _claim(self, marks: Sequence[Mark], hosts: Mapping[int, int]) -> None:
        claims: defaultdict[int, dict[str, None]] = defaultdict(dict)
        for mark, area in zip(marks, self.areas.of_points, strict=True):
            # A region's second point is on an island, so what lies around it is the sea unless that is small too.
            is_island = mark.region in self.of.values() and self.areas.sizes[hosts[area]] > self.usual
            whole = area if is_island and hosts[area] not in hosts else hosts[area]
            claims[whole][mark.region] = None
            self.of[area] = self.of[whole] = mark.region
        if shared := [list(names) for names in claims.values() if len(names) > 1]:
            first, *others = (" and ".join(names) if len(names) == 2 else some_of(names) for names in shared[:8])
            likewise = "".join(f" So do those of {names}." for names in others)
            raise UserError(
                f"The points of {first} lie in one region of the picture.{likewise} Move a point that is misplaced, "
                "or close the gap in the line between them in a paint program."
            )

    def unowned(self) -> list[int]:
        return [area for area in self.around if area not in self.of and self.areas.sizes[area] < _VAST * self.usual]

    def _part_of(self, area: int) -> str | None:
        """Returns the region of an area with no mark: one that encloses it, or the one that no line parts it from."""
        around = self.around[area]
        owned = [other for other in around if other in self.of]
        is_inner = area not in self._at_edge and self.areas.sizes[area] <= DETAIL * self.areas.sizes[owned].sum()
        if len({self.of[other] for other in owned}) == 1 and is_inner and self._share(area, owned) > 0.9:
            return self.of[owned[0]]
        unlined: Counter[str] = Counter()
        for other in owned if self._has_lines else ():
            if around[other].relief < _ALIKE and around[other].length > 2 * around[other].width:
                unlined[self.of[other]] += int(around[other].length)
        return next((region for region, length in unlined.items() if length > 0.8 * unlined.total()), None)


def _meetings(
    contacts: Mapping[tuple[int, int], Contact], regions: Sequence[str], parted: Sequence[set[str]]
) -> Iterator[Meeting]:
    between = {pair: contact for pair, contact in contacts.items() if 0 not in pair}
    width = float(np.median([contact.width for contact in between.values()] or [0]))
    for (one, other), contact in between.items():
        pair, neighbours, doubt = (regions[one - 1], regions[other - 1]), contact.length > 0.75 * width, ""
        if contact.length < max(3, 0.4 * width):
            continue
        if contact.length < 2 * width:
            doubt = "It is very short, and may be only a corner." if neighbours else "They seem to touch at a corner."
        elif contact.width > 3 * width:
            doubt = "Something wider than a line lies between them."
        elif any(group >= set(pair) for group in parted):
            doubt = "The line between them may have a gap."
        yield Meeting(pair, contact, neighbours, contact.relief >= _ALIKE, doubt)


def _middle_of(labels: Array, area: int) -> Point:
    """Returns a pixel of an area, near its middle."""
    step = max(1, len(labels) // 400)
    places = np.argwhere(labels[::step, ::step] == area) * step
    y, x = places[np.linalg.norm(places - places.mean(0), axis=1).argmin()]
    return int(x), int(y)


def trace(image: Image.Image, marks: Sequence[Mark]) -> Tracing:
    """Returns the regions' shapes and where they meet. Refuses marks outside the picture, or two regions' in one."""
    for region, (x, y) in marks:
        if not (0 <= x < image.width and 0 <= y < image.height):
            raise UserError(
                f"The point of region {region}, at {x}, {y}, is outside the picture, which is {image.width} by "
                f"{image.height} pixels. X counts from the left and Y from the top."
            )
    pixels, names = np.asarray(image), [mark.region for mark in marks]
    areas = find_areas(pixels, [mark.point for mark in marks], names)
    owners = _Owners(areas, find_contacts(pixels, areas.labels, areas.nearest), marks)
    regions, numbers = list(dict.fromkeys(names)), np.zeros(len(areas.sizes), np.uint16)
    for area, region in owners.of.items():
        numbers[area] = regions.index(region) + 1
    shapes, sizes = numbers[areas.labels], np.bincount(numbers, areas.sizes)[1:]
    parted = [{names[index] for index in group} for group in areas.parted]
    unmarked = [area for area in owners.unowned() if areas.sizes[area] > 0.1 * owners.usual]
    return Tracing(
        shapes,
        list(_meetings(find_contacts(pixels, shapes, areas.nearest), regions, parted)),
        [_middle_of(areas.labels, area) for area in unmarked],
        [region for region, size in zip(regions, sizes, strict=True) if size < TINY * owners.usual],
    )
