"""A regent's domain as the ledger has it, and the limits that follow from it. None is what is not known."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby
from math import ceil, floor
from typing import Any

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.stated_facts import is_from_gm
from engine.packs.birthright.ids import HOLDINGS, HUMAN, UNNAMED
from engine.resolve.priced import PRICES, balance
from engine.rules.catalogue import Thing, money, sum_money
from engine.rules.pack import Pack, named_things
from engine.rules.table_schema import REALMS
from grammar.inflection import with_article
from grammar.reading import Money


def indefinite(name: str) -> str:
    """Returns "a Church", but "Watch Towers" and "Irrigation"."""
    return name if name.endswith(("s", "tion", "Police")) else with_article(name)


def thing_named(text: str | None, kind: str, pack: Pack) -> Thing | None:
    """Returns the race, god or alignment that some words name. Of "Vos human", it is the nation."""
    return min(named_things(text, kind, pack), key=lambda thing: thing.id == HUMAN, default=None)


def rank_at(xp: int | None, pack: Pack) -> Thing | None:
    reached = (rank for rank in pack.catalogue["rank"].values() if xp is not None and rank.traits["xp"] <= xp)
    return max(reached, key=lambda rank: rank.traits["xp"], default=None)


def rounded(value: Fraction, pack: Pack) -> Fraction:
    way = pack.chosen("gb_rounding")
    return value if way == "exact" else Fraction(ceil(value) if way == "up" else floor(value))


@dataclass(frozen=True)
class Work:
    """A building, a room or a special holding. `grade` and `level` are None where they are not given."""

    thing: Thing
    grade: str | None = None
    level: int | None = None

    def __str__(self) -> str:
        graded = self.grade and not self.thing.traits.get("by_terrain")
        return " ".join(str(part) for part in (graded and self.grade, self.thing.name, self.level) if part)

    def trait(self, name: str) -> Any:
        """Returns a key of its entry in the catalogue, by its grade where that has its own."""
        return self.thing.traits.get("grades", {}).get(self.grade, {}).get(name, self.thing.traits.get(name))

    def upkeep(self, ledger: Ledger) -> Money | None:
        """Returns its upkeep, or None if that depends on a grade or a level that is not given."""
        entered = balance(ledger.find(PRICES, (self.thing.name,)), "upkeep")
        listed = self.trait("upkeep") if entered is None else entered
        if listed is None and any("upkeep" in grade for grade in self.thing.traits.get("grades", {}).values()):
            return None
        times = self.level if self.trait("per_level") and listed else 1
        return None if times is None else money(listed if isinstance(listed, dict) else {"gb": listed}, times)


@lru_cache(maxsize=2000)
def _read_work(text: str, pack: Pack) -> Work | None:
    """Returns the work that an item of a cell names, such as "fancy Chapel" or "Palace 3"."""
    thing = next((t for kind in ("specialty", "work", "augmentation") for t in named_things(text, kind, pack)), None)
    grade = next((grade.id for grade in named_things(text, "grade", pack)), None)
    numbers = ("".join(run) for is_number, run in groupby(text, str.isdecimal) if is_number)
    level = next((int(number) for number in numbers if len(number) < 4), None)
    return Work(thing, grade, level) if thing else None


class Domain:
    """One regent's rows in a ledger. `places` are all its rows of provinces, whoever rules them."""

    def __init__(self, ledger: Ledger, player: str, pack: Pack) -> None:
        self.ledger, self.player, self.pack = ledger, player, pack
        self.row = ledger.row(REALMS, player)

    @cached_property
    def places(self) -> list[Row]:
        return self.ledger.rows_of("provinces", self.player)

    @property
    def provinces(self) -> list[Row]:
        """Those that it rules, and not those where it only has a holding."""
        return [p for p in self.places if (p.flag("own") or is_from_gm(p, "level")) and not p.flag("foreign")]

    def place(self, name: str) -> Row:
        return self.ledger.find("provinces", (self.player, name))

    def place_called(self, name: str) -> Row:
        """Returns the place of that name, or else the only one that has it as a part of its name."""
        part = f" {bare_name(name)} "
        longer = [place for place in self.places if part in f" {bare_name(place.key[1])} "]
        return longer[0] if len(longer) == 1 else self.place(name)

    def places_in(self, phrases: Iterable[str], anyones: bool = False) -> list[Row]:
        """Returns those of its places, or of `anyones`, whose name is in one of the phrases."""
        padded = [f" {phrase} " for phrase in phrases]
        rows = self.ledger.rows("provinces") if anyones else self.places
        return [row for row in rows if any(f" {bare_name(row.key[1])} " in phrase for phrase in padded)]

    def lists_all(self, what: str, column: str | None = None) -> bool:
        """Returns whether a post or the GM gives a full list, so that what is not in the tables does not exist."""
        rows = (self.row, *self.places)
        return what in self.row.items("listed") or any(is_from_gm(row, column or what) for row in rows)

    def lacks(self, name: str) -> bool:
        """Returns whether a post says that it has no such thing."""
        return bool(self.row.has_item("lacks", name))

    def works_in(self, row: Row) -> list[Work]:
        items = (*row.items("works"), *row.items("secrets"))
        return [work for item in items if (work := _read_work(item, self.pack))]

    @cached_property
    def works(self) -> list[tuple[Work, Row | None]]:
        """Each work with its province, or with None if a post names it without one."""
        placed = [(work, row) for row in self.places for work in self.works_in(row)]
        known = {work.thing.id for work, _ in placed}
        unplaced = {work.thing.id: work for work in reversed(self.works_in(self.row)) if work.thing.id not in known}
        return [*placed, *((work, None) for work in unplaced.values())]

    def works_of(self, key: str) -> list[tuple[Work, Row | None]]:
        return [(work, row) for work, row in self.works if work.thing.id == key]

    def sum_of_works(self, trait: str) -> int:
        return sum(work.trait(trait) or 0 for work, _ in self.works)

    @property
    def works_as_holdings(self) -> int:
        """How many holdings its public works count as in domain upkeep."""
        by_level = sum((work.level or 0) // per for work, _ in self.works if (per := work.trait("levels_a_holding")))
        return int(by_level + sum(work.trait("holdings") or 0 for work, _ in self.works if not work.trait("secret")))

    def level(self, row: Row | None, kind: str) -> int | None:
        """Returns the level of a holding, a castle or the like in a province, or with no `row` the best anywhere.

        What prestige holdings take up is left out. In a full list, a holding that is not there is 0.
        """
        if row and (level := row.number(kind)) is not None:
            return level - sum(work.trait("takes") == kind for work in self.works_in(row))
        if row and row.is_undecided(kind):
            return None
        unplaced = [p.number(kind) for p in self.places if row is None or p.key[1].startswith(UNNAMED)]
        levels = [level for level in unplaced if level is not None]
        listed = kind in HOLDINGS and self.lists_all("holdings", kind)
        return max(levels) if levels else 0 if listed or self.lacks(kind) else None

    def levels(self, kind: str) -> list[int] | None:
        """Returns the level of each holding of a kind."""
        rows = [row for row in self.places if kind in row.facts]
        named = [row for row in rows if not row.key[1].startswith(UNNAMED)] or rows
        found = [self.level(row, kind) for row in named]
        if None in found or (not found and self.level(None, kind) is None):
            return None
        return [level for level in found if level is not None]

    def thing_in(self, kind: str, row: Row | None = None) -> Thing | None:
        """Returns the race, god or alignment of a province or of the regent."""
        return thing_named((row or self.row).text(kind), kind, self.pack)

    def terrains(self, row: Row | None) -> list[Thing]:
        return named_things(", ".join(row.items("terrain")), "terrain", self.pack) if row else []

    def racial_modifier(self, subjects: Thing | None, foreign: bool = False) -> int | None:
        """Returns what the subjects' race adds to DCs. `foreign` is for humans whose nation is not given."""
        ruler = self.thing_in("race")
        if ruler is None or subjects is None:
            return None
        ours, theirs = (HUMAN if thing.traits.get("nation") else thing.id for thing in (ruler, subjects))
        if ours == theirs == HUMAN:
            unsure = HUMAN in (ruler.id, subjects.id)
            differs = foreign if unsure else ruler.id != subjects.id
            return self.pack.figures["foreign_humans"] if differs else None if unsure else 0
        found: int | None = self.pack.catalogue["race"][ours].traits.get("rules", {}).get(theirs)
        return found

    @property
    def unit_cap(self) -> int | None:
        levels = [row.number("level") for row in self.provinces]
        total = self.row.number("province_levels")
        whole = len(levels) > 1 or self.lists_all("provinces", "level")
        if total is None and levels and whole and None not in levels:
            total = sum(filter(None, levels))
        return None if total is None else total + self.sum_of_works("units")

    @property
    def knight_cap(self) -> int | None:
        rule, levels = self.pack.figures["knights"], self.levels("law")
        each = (min(rule["most"], (n - rule["level"]) // rule["step"] + 1) for n in levels or () if n >= rule["level"])
        return None if levels is None else sum(each)

    @property
    def has_war_god(self) -> bool | None:
        god = self.thing_in("god")
        return None if god is None else god.id in self.pack.figures["knights"]["gods"]

    @property
    def temple_knight_cap(self) -> int | None:
        levels, extra = self.levels("temple"), self.sum_of_works("temple_knights")
        if self.has_war_god is False:
            return extra
        return None if levels is None else extra + sum(n >= self.pack.figures["knights"]["level"] for n in levels)

    @property
    def lieutenant_cap(self) -> int | None:
        charisma, bloodline = self.row.number("charisma"), self.row.number("bloodline")
        bloodline = 0 if bloodline is None and self.row.flag("blooded") is False else bloodline
        base: int = self.pack.figures["lieutenants"]
        return None if charisma is None or bloodline is None else base + charisma + bloodline

    @property
    def court(self) -> int | None:
        """The court's level with the best Throne Room, since the ledger does not say where the regent sits."""
        bonus = max((work.trait("bonus") or 0 for work, _ in self.works_of("throne-room")), default=0)
        return None if (level := self.row.number("court")) is None else level + bonus

    def max_level(self, row: Row) -> int | None:
        """Returns a province's maximum level, from its base maximum. Mixed terrain adds half of each kind's levels."""
        base, race, terrains = row.number("base_max"), self.thing_in("race", row), self.terrains(row)
        if base is None:
            return None
        race = race or self.thing_in("race")
        extra = sum(terrain.traits.get("levels", {}).get(race and race.id, 0) for terrain in terrains)
        wet = self.pack.figures["water_levels"] if row.flag("water") or row.flag("coastal") else 0
        built = sum(work.trait("max_level") or 0 for work in self.works_in(row))
        return int(base + wet + built + (extra // 2 if len(terrains) > 1 else extra))

    def is_linked(self, one: Row, other: Row) -> bool | None:
        """Returns whether roads join two provinces, by way of any others."""
        links = [{bare_name(row.key[1]), bare_name(end)} for row in self.places for end in row.items("roads")]
        reached = {bare_name(one.key[1])}
        while further := {end for link in links if link & reached for end in link} - reached:
            reached |= further
        all_known = is_from_gm(one, "roads") or is_from_gm(other, "roads")
        return bare_name(other.key[1]) in reached or (False if all_known else None)

    @property
    def upkeep(self) -> Money:
        """The upkeep of its works and of the ambassadors that it has sent."""
        currency = self.row.text("sent_paid_in") or "gb"
        ambassadors = money({currency: self.pack.figures["ambassador_upkeep"][currency]}, self.row.number("sent") or 0)
        return sum_money([*(work.upkeep(self.ledger) or {} for work, _ in self.works), ambassadors])
