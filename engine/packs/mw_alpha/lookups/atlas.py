"""Borders, and the ways from one region to another."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from engine.ledger.unknowns import all_of, any_of
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.rules.table_schema import region_name


@dataclass(frozen=True, order=True)
class Step:
    """The crossing of a border into a region. A plain border's kind is empty."""

    region: str
    border: str


class _Way(NamedTuple):
    """The better of two ways sorts first."""

    distance: int
    guarded: int
    defence: int
    steps: tuple[Step, ...]
    end: str


class Atlas:
    def __init__(self, held: Holdings) -> None:
        self.held, self.figures = held, held.figures

    def _kind(self, text: str) -> str:
        words = self.figures["border_words"]
        return next((str(kind) for kind in words if any(word in text.casefold() for word in words[kind])), "")

    @cached_property
    def borders(self) -> defaultdict[str, dict[str, str]]:
        """A border need be listed on only one of its sides."""
        borders: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for row in self.held.ledger.sorted_rows("regions"):
            for text in row.items("borders"):
                if other := region_name(text):
                    kind = self._kind(text) or borders[other].get(row.name, "")
                    borders[row.name][other] = borders[other][row.name] = kind
        return borders

    def is_charted(self, player: str) -> bool:
        regions = self.held.regions(player)
        return bool(regions) and all(self.borders[region.name] for region in regions)

    @cached_property
    def is_whole(self) -> bool:
        """Whether every region has its borders, and every neighbour its row."""
        rows = self.held.ledger.rows("regions")
        named = {other for row in rows for other in self.borders[row.name]}
        return all(row.is_whole("borders") for row in rows) and named <= {row.name for row in rows}

    def can_cross(self, player: str, border: str) -> bool | None:
        if border not in self.figures["border_distance"]:
            return True
        opens = any(
            self._kind(text) == border for row in self.held.technologies(player) for text in row.items("crosses")
        )
        return opens or (False if self.held.realm(player).is_whole("technologies") else None)

    def touches(self, player: str, region: str | None) -> bool | None:
        """Whether the region is the realm's, or lies over a border that it can cross."""
        own = {row.name for row in self.held.regions(player)}
        if region in own:
            return True
        if region is None or not self.is_charted(player):
            return None
        return any_of(self.can_cross(player, kind) for other, kind in self.borders[region].items() if other in own)

    def has_coast(self, player: str) -> bool | None:
        regions = self.held.regions(player)
        return any(region.flag("coastal") for region in regions) if regions and self.held.maps("coastal") else None

    def shares_coast(self, player: str, region: str | None) -> bool | None:
        coastal = self.held.region(region).flag("coastal")
        return all_of((self.has_coast(player), False if coastal is None and self.held.maps("coastal") else coastal))

    def groups(self, player: str, regions: Collection[str]) -> Iterator[set[str]]:
        """The contiguous parts of some regions. Deep water always parts them."""
        left = set(regions)
        while left:
            group, edge = set[str](), [min(left)]
            while edge:
                group.add(region := edge.pop())
                near = self.borders[region].items()
                edge += [
                    other
                    for other, kind in near
                    if other in left - group and kind != "deep" and self.can_cross(player, kind) is not False
                ]
            left -= group
            yield group

    def home(self, player: str) -> set[str]:
        """Where the realm's armies lose nothing to distance."""
        own = {row.name for each in (player, *self.held.vassals(player)) for row in self.held.regions(each)}
        return own or set(self.held.realm(player).items("lost_regions"))

    def length(self, step: Step, home: Collection[str]) -> int:
        """An ocean region counts only for its deep water border."""
        plain = 0 if self.held.region(step.region).holds("kind", "ocean") else 1
        return 0 if step.region in home else int(self.figures["border_distance"].get(step.border, plain))

    def is_open(self, player: str, step: Step) -> bool | None:
        barred = self.held.region(step.region).holds("kind", "unexplored", "special")
        return not barred and self.can_cross(player, step.border)

    def is_by_sea(self, step: Step) -> bool:
        return step.border == "deep" or bool(self.held.region(step.region).holds("kind", "ocean"))

    def shortest(self, player: str, starts: Collection[str], target: str, sails: bool = True) -> list[Step] | None:
        """Of equally long ways, the one that crosses the fewest held regions and meets the weakest defence."""
        home, seen = self.home(player), set[str]()
        ways = [_Way(0, 0, 0, (), start) for start in sorted(starts)]
        while ways:
            way = heapq.heappop(ways)
            if way.end == target:
                return list(way.steps)
            if way.end in seen:
                continue
            seen.add(way.end)
            for step in (Step(*border) for border in sorted(self.borders[way.end].items())):
                if self.is_open(player, step) is False or (self.is_by_sea(step) and not sails):
                    continue
                row, distance = self.held.region(step.region), way.distance + self.length(step, home)
                guarded = way.guarded + (step.region not in home and bool(row.text("owner") or row.number("natives")))
                defence = self.figures["border_defence"].get(step.border, 0)
                heapq.heappush(ways, _Way(distance, guarded, defence, (*way.steps, step), step.region))
        return None

    def way(
        self, player: str, starts: Collection[str], course: Sequence[str], sails: bool
    ) -> tuple[list[Step] | None, bool]:
        """The way by the stops of a course, and whether the map shows it. An army that lacks ships prefers land."""
        if not (starts and all(self.borders[region] for region in (*starts, *course))):
            return self.along(starts, course)[0] if len(course) > 1 else [], False
        way: list[Step] = []
        for index, stop in enumerate(course):
            last = course[index - 1] if index else None
            leg: list[Step] | None
            if last and stop in self.borders[last]:
                leg = [Step(stop, self.borders[last][stop])]
            else:
                origins = [last] if last else starts
                leg = self.shortest(player, origins, stop, sails) or self.shortest(player, origins, stop)
            if leg is None:
                return None, True
            way += leg
        return way, True

    def along(self, starts: Collection[str], course: Sequence[str]) -> tuple[list[Step], bool | None]:
        """The steps of a stated course, and whether each region on it borders the last."""
        if course[0] not in starts:
            near = sorted(set(starts) & set(self.borders[course[0]]))
            course = [*near[:1], *course] if near or len(course) > 1 else ["", *course]
        joined = all_of(
            after in self.borders[before] or (False if self.borders[before] and self.borders[after] else None)
            for before, after in pairwise(course)
        )
        return [Step(after, self.borders[before].get(after, "")) for before, after in pairwise(course)], joined
