"""Borders, and the paths from one region to another."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from engine.ledger.borders import border_kind
from engine.ledger.unknowns import all_of, any_of
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.rules.table_schema import region_name


class Crossing(NamedTuple):
    """The crossing of a border into a region. A plain border's kind is empty."""

    region: str
    border: str


class _Path(NamedTuple):
    """A path under search. The better of two sorts first."""

    distance: int
    guarded: int
    defence: int
    crossings: tuple[Crossing, ...]
    end: str


class Atlas:
    """The map, as far as the regions table gives it. None is an answer that it cannot give."""

    def __init__(self, holdings: Holdings) -> None:
        self.holdings, self.figures = holdings, holdings.figures

    @cached_property
    def borders(self) -> defaultdict[str, dict[str, str]]:
        """The kind of each border, by its two regions. A border need be listed on only one of its sides."""
        borders: defaultdict[str, dict[str, str]] = defaultdict(dict)
        listed = ((row.name, row.items("borders")) for row in self.holdings.ledger.sorted_rows("regions"))
        for region, items in (*listed, *self.holdings.ledger.unlisted_borders.items()):
            for text in items:
                if other := region_name(text):
                    kind = border_kind(text, self.holdings.pack) or borders[other].get(region, "")
                    borders[region][other] = borders[other][region] = kind
        return borders

    def has_borders_of(self, player: str) -> bool:
        regions = self.holdings.regions(player)
        return bool(regions) and all(self.borders[region.name] for region in regions)

    @cached_property
    def is_complete(self) -> bool:
        """Whether every region has its borders, and every neighbour its row."""
        rows = self.holdings.ledger.rows("regions")
        named = {other for row in rows for other in self.borders[row.name]}
        return all(row.knows_all_items("borders") for row in rows) and named <= {row.name for row in rows}

    def can_cross(self, player: str, border: str) -> bool | None:
        if border not in self.figures["border_distance"]:
            return True
        crossed = (text for row in self.holdings.working_technologies(player) for text in row.items("crosses"))
        opens = any(border_kind(text, self.holdings.pack) == border for text in crossed)
        return opens or (False if self.holdings.realm(player).knows_all_items("technologies") else None)

    def touches(self, player: str, region: str | None) -> bool | None:
        """Returns whether the region is the realm's, or lies over a border that it can cross."""
        own = {row.name for row in self.holdings.regions(player)}
        if region in own:
            return True
        if region is None or not self.has_borders_of(player):
            return None
        return any_of(self.can_cross(player, kind) for other, kind in self.borders[region].items() if other in own)

    def has_coast(self, player: str) -> bool | None:
        regions = self.holdings.regions(player)
        return any(row.flag("coastal") for row in regions) if regions and self.holdings.tracks("coastal") else None

    def shares_coast(self, player: str, region: str | None) -> bool | None:
        coastal = self.holdings.region(region).flag("coastal")
        return all_of((self.has_coast(player), bool(coastal) if self.holdings.tracks("coastal") else coastal))

    def contiguous_groups(self, player: str, regions: Collection[str]) -> Iterator[set[str]]:
        """Yields the parts of some regions that the realm can walk between. Deep water always divides them."""
        left = set(regions)
        while left:
            group, edge = set[str](), [min(left)]
            while edge:
                group.add(region := edge.pop())
                for other, kind in self.borders[region].items():
                    if other in left - group and kind != "deep" and self.can_cross(player, kind) is not False:
                        edge.append(other)
            left -= group
            yield group

    def home_regions(self, player: str) -> set[str]:
        """Returns the regions in which the realm's armies lose nothing to distance."""
        own = {row.name for each in (player, *self.holdings.vassals(player)) for row in self.holdings.regions(each)}
        return own or set(self.holdings.realm(player).items("lost_regions"))

    def distance(self, step: Crossing, home: Collection[str]) -> int:
        """Returns what a crossing adds to a march. An ocean region counts only for its deep water border."""
        plain = 0 if self.holdings.region(step.region).is_one_of("kind", "ocean") else 1
        return 0 if step.region in home else int(self.figures["border_distance"].get(step.border, plain))

    def is_open(self, player: str, step: Crossing) -> bool | None:
        barred = self.holdings.region(step.region).is_one_of("kind", "unexplored", "special")
        # A region that only the map has may or may not be explored.
        known = None if step.region in self.holdings.ledger.unlisted_borders else True
        return all_of((not barred, known, self.can_cross(player, step.border)))

    def is_by_sea(self, step: Crossing) -> bool:
        return step.border == "deep" or bool(self.holdings.region(step.region).is_one_of("kind", "ocean"))

    def shortest(self, player: str, starts: Collection[str], target: str, sails: bool = True) -> list[Crossing] | None:
        """Returns the shortest path. Of equals, it crosses the fewest held regions and meets the weakest defence."""
        home, seen = self.home_regions(player), set[str]()
        paths = [_Path(0, 0, 0, (), start) for start in sorted(starts)]
        while paths:
            path = heapq.heappop(paths)
            if path.end == target:
                return list(path.crossings)
            if path.end in seen:
                continue
            seen.add(path.end)
            for step in (Crossing(*border) for border in sorted(self.borders[path.end].items())):
                if self.is_open(player, step) is False or (self.is_by_sea(step) and not sails):
                    continue
                row, distance = self.holdings.region(step.region), path.distance + self.distance(step, home)
                guarded = path.guarded + (step.region not in home and bool(row.text("owner") or row.number("natives")))
                defence = self.figures["border_defence"].get(step.border, 0)
                heapq.heappush(paths, _Path(distance, guarded, defence, (*path.crossings, step), step.region))
        return None

    def find_path(
        self, player: str, starts: Collection[str], course: Sequence[str], sails: bool
    ) -> tuple[list[Crossing] | None, bool]:
        """Returns the path by the stops of a course, and whether the map shows it. Without ships, land is preferred."""
        if not (starts and all(self.borders[region] for region in (*starts, *course))):
            return self.follow_course(starts, course)[0] if len(course) > 1 else [], False
        path: list[Crossing] = []
        for last, stop in pairwise(("", *course)):
            leg: list[Crossing] | None
            if last and stop in self.borders[last]:
                leg = [Crossing(stop, self.borders[last][stop])]
            else:
                origins = [last] if last else starts
                leg = self.shortest(player, origins, stop, sails) or self.shortest(player, origins, stop)
            if leg is None:
                return None, True
            path += leg
        return path, True

    def follow_course(self, starts: Collection[str], course: Sequence[str]) -> tuple[list[Crossing], bool | None]:
        """Returns the crossings of a stated course, and whether each region on it borders the last."""
        if course[0] not in starts:
            near = sorted(set(starts) & set(self.borders[course[0]]))
            course = [*near[:1], *course] if near or len(course) > 1 else ["", *course]
        joined = all_of(
            after in self.borders[before] or (False if self.borders[before] and self.borders[after] else None)
            for before, after in pairwise(course)
        )
        return [Crossing(after, self.borders[before].get(after, "")) for before, after in pairwise(course)], joined
