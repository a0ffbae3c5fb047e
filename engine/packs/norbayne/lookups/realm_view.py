"""What one realm holds as the round opens: by the GM's tables, and where they are silent by its own post."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from engine.ledger.ledger import Ledger, Row, Source, bare_name
from engine.ledger.name_lookup import kinds_of_name
from engine.ledger.stated_facts import differences, fill_gaps, stated_cells
from engine.ledger.unknowns import UNCOUNTED, CountRange
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.lookups.regions import count_vassal_regions, find_region, region_key, units_in
from engine.packs.norbayne.lookups.warfare import terrains_in
from engine.packs.norbayne.orders import UNNAMED, WHOLE_REALM, Given, Remarks, Site
from engine.rules.table_schema import REALMS, REGIONS, Column, Value
from engine.turns.turn import Turn
from grammar.reading import Stated

PROJECTS, RESOURCES = "projects", "resources"
# The book calls a magical resource Poor, and any other Minor. The rules are the same for both.
LEAST_GRADES = ("minor", "poor")
_LONGEST_NAME = 4


def _agrees(_: Column, stated: Value, known: Value) -> bool:
    is_least = stated in LEAST_GRADES and known in LEAST_GRADES
    return isinstance(stated, tuple) or is_least or str(stated).casefold() == str(known).casefold()


def _is_name_then_number(name: Site, number: Site) -> bool:
    return number.given is Given.BY_NUMBER and name.given is not Given.BY_NUMBER and name.has_aside


def _remarks_of(turn: Turn) -> Remarks:
    """Returns the remarks of all the turn's posts as one."""
    posts = [reading.remarks for reading in turn.readings if reading.remarks]
    total: dict[str, Any] = {field.name: field.default for field in fields(Remarks)}
    for name, value in ((name, getattr(post, name)) for post in posts for name in total):
        total[name] = total[name] + value if isinstance(value, tuple) else total[name] or value
    return Remarks(**total)


class RealmView:
    """One player's view of their realm, and the `remarks` of their posts.

    `known` is a copy of `opening` with its gaps filled from the posts, so what one player states never touches another.
    `has_map` is whether the GM's tables say who owns each region, and `conflicts` are the post's facts that they deny.
    `units_sent` counts, by region and arm, the units that the orders checked so far have taken.
    """

    def __init__(self, opening: Ledger, turn: Turn) -> None:
        self.turn, self.pack, self.player = turn, turn.pack, turn.realm.player
        self.opening, self.known = opening, opening.copy()
        self.known.kept |= {REGIONS, RESOURCES}
        self.has_map = "regions.owner" in opening.kept
        self.remarks = _remarks_of(turn)
        facts = (fact for reading in turn.readings for fact in reading.stated)
        # A heading like "Amber (region 5)" names the realm, and not its region.
        heading = ("name", bare_name(opening.realm_name(self.player))) if self.has_map else None
        stated = [self._with_gms_key(fact) for fact in facts if (fact.column, bare_name(fact.text)) != heading]
        self.stated_cells = list(stated_cells(stated, self.player, opening))
        self.conflicts = differences((cell for cell in self.stated_cells if cell.is_from_gm), _agrees)
        fill_gaps(self.stated_cells, LedgerWriter(self.known, Source("post", turn.round or 0)))
        self.realm = self.known.row(REALMS, self.player)
        self.units_sent: Counter[tuple[str, str]] = Counter()

    def _with_gms_key(self, fact: Stated) -> Stated:
        """Returns the fact with its region under the key that the GM's table has for it."""

        def key(text: str) -> str:
            capital = self.opening.row(REALMS, self.player).text("capital") if text == UNNAMED else None
            return find_region(self.opening, capital or text).name

        if fact.table in (REGIONS, RESOURCES):
            return Stated(fact.table, (key(fact.key[0]), *fact.key[1:]), fact.column, fact.text)
        return Stated(fact.table, fact.key, fact.column, key(fact.text)) if fact.column == "capital" else fact

    def owns(self, region: Row) -> bool | None:
        owner = region.text("owner")
        return region.flag("held") if owner is None else owner == self.player != ""

    @cached_property
    def regions(self) -> list[Row]:
        return [region for region in self.known.sorted_rows(REGIONS) if self.owns(region)]

    @cached_property
    def region_count(self) -> CountRange:
        """How many regions it holds directly. A post that lists more than its capital is taken to list all."""
        held, stated = len(self.regions), self.realm.number("region_count")
        if self.has_map:
            return CountRange(held, held + sum(row.is_undecided("owner") for row in self.known.rows(REGIONS)))
        if stated is not None:
            return CountRange(stated, max(held, stated))
        return CountRange(held, held if held > 1 else UNCOUNTED.most)

    @property
    def is_counted(self) -> bool:
        """Whether `region_count` is more than a guess from the regions that a post happens to list."""
        return self.has_map or self.realm.number("region_count") is not None

    @property
    def count_with_vassals(self) -> CountRange:
        if self.has_map:
            count = count_vassal_regions(self.opening, self.player)
            most = count if "realms.liege" in self.opening.kept else UNCOUNTED.most
            return self.region_count + CountRange(count, most)
        stated = self.realm.number("vassal_regions")
        if stated is None and not self.remarks.has_vassals:
            return self.region_count
        return self.region_count + (UNCOUNTED if stated is None else CountRange(stated, stated))

    @cached_property
    def capital(self) -> Row | None:
        if named := self.realm.text("capital"):
            return self._region(named)
        return self.regions[0] if len(self.regions) == 1 and not self.remarks.has_other_regions else None

    def is_capital(self, region: Row) -> bool | None:
        return None if self.capital is None else region.key == self.capital.key

    @cached_property
    def _by_name(self) -> dict[str, Row]:
        rows = self.known.rows(REGIONS)
        return {bare_name(region_key(name)): row for row in rows for name in (row.text("name") or row.name, row.name)}

    def _region(self, text: str) -> Row:
        return self._by_name.get(bare_name(region_key(text))) or self.known.row(REGIONS, region_key(text))

    def _row_of(self, site: Site) -> Row | None:
        if site.given is not Given.BY_NAME:
            return self.capital if site.given is Given.AS_CAPITAL else self._region(site.name)
        words = site.name.removesuffix("'s").removesuffix("’s").split()
        row = next(filter(self.known.has, (self._region(" ".join(words[n:])) for n in range(len(words)))), None)
        return row if row and row.name != UNNAMED else None

    def _spelt_by_words(self, sites: Sequence[Site], found: Sequence[Site]) -> Iterator[tuple[Site, Row]]:
        """Yields the regions whose names the other words spell, in any case.

        A name of one word may be an everyday word too, so it counts only if it is introduced or the line has no other.
        """
        words = [site for site in sites if site.given is Given.AS_WORD]
        taken = {at for site in found for at in range(site.at, site.end)}
        for length in range(_LONGEST_NAME, 0, -1):
            for run in (words[start : start + length] for start in range(len(words) - length + 1)):
                name, span = " ".join(word.name for word in run), range(run[0].at, run[-1].end)
                row = self._by_name.get(bare_name(name))
                if not row or row.name == UNNAMED or not taken.isdisjoint(span):
                    continue
                if (
                    length > 1
                    or run[0].is_introduced
                    or run[0].is_passed
                    or not (found or terrains_in(name, self.pack))
                ):
                    taken.update(span)
                    yield replace(run[0], end=span.stop, name=name), row

    def regions_at(self, sites: Sequence[Site]) -> list[tuple[Site, Row]]:
        """Returns the sites that are regions, each with its row. A name with its number counts once."""
        found = [(site, row) for site in sites if site.given is not Given.AS_WORD and (row := self._row_of(site))]
        found += self._spelt_by_words(sites, [site for site, _ in found])
        found.sort(key=lambda each: each[0].at)
        distinct = found[:1]
        for (before, its_row), (name, row) in pairwise(found):
            if name.at - before.end >= 4 or not (its_row.key == row.key or _is_name_then_number(before, name)):
                distinct.append((name, row))
        return distinct

    def other_names(self, sites: Sequence[Site]) -> list[str]:
        """Returns the proper names that are no region's, and do not start their line."""
        taken = {at for site, _ in self.regions_at(sites) for at in range(site.at, site.end)}
        return [site.name for site in sites if site.given is Given.BY_NAME and site.at and site.at not in taken]

    def resources_of(self, region: Row) -> list[Row]:
        return [row for row in self.known.sorted_rows(RESOURCES) if region_key(row.name) == region_key(region.name)]

    @cached_property
    def resources(self) -> list[Row]:
        unplaced = [row for row in self.known.sorted_rows(RESOURCES) if row.name == WHOLE_REALM]
        placed = [row for region in self.regions for row in self.resources_of(region)]
        names = {row.key[1].casefold() for row in placed}
        return placed + [row for row in unplaced if row.key[1].casefold() not in names]

    @property
    def goods(self) -> list[str]:
        """The names of its own resources and its imports."""
        bought = (row.key[1] for row in self.known.rows(RESOURCES) if self.player in row.items("partners"))
        return [*(row.key[1] for row in self.resources), *bought, *self.realm.items("imports")]

    @property
    def foreign_technologies(self) -> list[str]:
        """The technologies that other realms have and this one lacks."""
        names = {name for row in self.opening.rows(REALMS) for name in row.items("technologies")}
        return sorted(names.difference(self.realm.items("technologies")))

    def is_kind_of(self, name: str, cue: str) -> bool:
        """Returns whether a name has a cue of the pack's `[orders]`, as "Oak" has `wood`."""
        ends_in_wood = cue == "wood" and name.casefold().endswith("wood")
        return ends_in_wood or cue in kinds_of_name(name, self.pack.vocabulary)

    def resource_is(self, resource: Row, what: str) -> bool:
        """Returns whether a resource is `food` or `people`, by the GM's flag or else by its name."""
        flag = resource.flag(what)
        return self.is_kind_of(resource.key[1], what) if flag is None else flag

    @property
    def has_agents(self) -> bool | None:
        if (agents := self.realm.text("agents")) is not None:
            return bool(agents)
        return self.remarks.has_agents or None

    def militia_of(self, region: Row, invaded: bool) -> int | None:
        """Returns how many militia a region can raise."""
        people, units, figures = region.number("population"), units_in(region), self.pack.figures
        if people is None or units is None:
            return None
        troops, percent = units * figures["unit_size"], figures["militia"]["percent"]
        of_rest = self.pack.chosen("militia_formula") == "share-of-rest"
        militia = (people - troops) * percent // 100 if of_rest else people * percent // 100 - troops
        return int(max(0, militia) // (2 if invaded else 1))
