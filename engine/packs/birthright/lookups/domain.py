"""A regent's domain as the ledger has it, and the limits that follow from it. None is what is not known."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.stated_facts import is_the_gms
from engine.packs.birthright.ids import HUMAN, UNNAMED
from engine.resolve.priced import PRICES, balance
from engine.rules.catalogue import Thing, added, money
from engine.rules.pack import Pack, named_things
from engine.rules.table_schema import REALMS
from grammar.lexer.compounds import glossary
from grammar.reading import Money

PROVINCES = "provinces"


def a(name: str) -> str:
    return name if name.endswith(("s", "tion")) else f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"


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
        return self.thing.traits.get("grades", {}).get(self.grade, {}).get(name, self.thing.traits.get(name))

    def upkeep(self, ledger: Ledger) -> Money | None:
        entered = balance(ledger.find(PRICES, (self.thing.name,)), "upkeep")
        listed = self.trait("upkeep") if entered is None else entered
        if listed is None and any("upkeep" in grade for grade in self.thing.traits.get("grades", {}).values()):
            return None
        times = self.level if self.trait("per_level") and listed else 1
        return None if times is None else money(listed if isinstance(listed, dict) else {"gb": listed}, times)


@lru_cache(maxsize=2000)
def read_work(text: str, pack: Pack) -> Work | None:
    found = (
        named_things(text, "specialty", pack)
        or named_things(text, "work", pack)
        or named_things(text, "augmentation", pack)
    )
    level = next((word.value for word in glossary(pack.vocabulary).words(text) if word.is_a("NUMBER")), None)
    return (
        Work(found[0], next((grade.id for grade in named_things(text, "grade", pack)), None), level) if found else None
    )


class Domain:
    def __init__(self, ledger: Ledger, player: str, pack: Pack) -> None:
        self.ledger, self.player, self.pack = ledger, player, pack
        self.row = ledger.row(REALMS, player)

    @cached_property
    def places(self) -> list[Row]:
        return [row for row in self.ledger.rows(PROVINCES) if row.name == self.player]

    @property
    def provinces(self) -> list[Row]:
        """Those that it rules, and not those where it only has a holding."""
        return [p for p in self.places if (p.flag("own") or is_the_gms(p, "level")) and not p.flag("foreign")]

    def place(self, name: str) -> Row:
        return self.ledger.find(PROVINCES, (self.player, name))

    def lists(self, what: str, column: str) -> bool:
        """Whether what is not in the tables does not exist."""
        return what in self.row.items("listed") or any(is_the_gms(row, column) for row in (self.row, *self.places))

    def lacks(self, name: str) -> bool:
        return bool(self.row.lists("lacks", name))

    def works_in(self, row: Row) -> list[Work]:
        items = (*row.items("works"), *row.items("secrets"))
        return [work for item in items if (work := read_work(item, self.pack))]

    @cached_property
    def works(self) -> list[tuple[Work, Row | None]]:
        placed = [(work, row) for row in self.places for work in self.works_in(row)]
        known = {work.thing.id for work, _ in placed}
        loose = {work.thing.id: work for work in reversed(self.works_in(self.row)) if work.thing.id not in known}
        return [*placed, *((work, None) for work in loose.values())]

    def having(self, key: str) -> list[tuple[Work, Row | None]]:
        return [(work, row) for work, row in self.works if work.thing.id == key]

    def from_works(self, trait: str) -> int:
        return sum(work.trait(trait) or 0 for work, _ in self.works)

    def holding(self, row: Row | None, kind: str) -> int | None:
        """A level, less what prestige holdings take up. In a full list, a holding that is not there is 0."""
        if row and (level := row.number(kind)) is not None:
            return level - sum(work.trait("takes") == kind for work in self.works_in(row))
        if row and row.is_undecided(kind):
            return None
        loose = [p.number(kind) for p in self.places if row is None or p.key[1].startswith(UNNAMED)]
        levels = [level for level in loose if level is not None]
        listed = kind in ("law", "temple", "guild", "source") and self.lists("holdings", kind)
        return max(levels) if levels else 0 if listed or self.lacks(kind) else None

    def levels(self, kind: str) -> list[int] | None:
        rows = [row for row in self.places if kind in row.facts]
        named = [row for row in rows if not row.key[1].startswith(UNNAMED)] or rows
        found = [self.holding(row, kind) for row in named]
        if None in found or (not found and self.holding(None, kind) is None):
            return None
        return [level for level in found if level is not None]

    def kind_of(self, column: str, kind: str, row: Row | None = None) -> Thing | None:
        """Of "Vos human", the nation."""
        found = named_things((row or self.row).text(column), kind, self.pack)
        return min(found, key=lambda thing: thing.id == HUMAN, default=None)

    def terrains(self, row: Row | None) -> list[Thing]:
        return named_things(", ".join(row.items("terrain")), "terrain", self.pack) if row else []

    def coexistence(self, subjects: Thing | None, foreign: bool = False) -> int | None:
        ruler = self.kind_of("race", "race")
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
        whole = len(levels) > 1 or self.lists("provinces", "level")
        if total is None and levels and whole and None not in levels:
            total = sum(filter(None, levels))
        return None if total is None else total + self.from_works("units")

    @property
    def knight_cap(self) -> int | None:
        rule, levels = self.pack.figures["knights"], self.levels("law")
        each = (min(rule["most"], (n - rule["level"]) // rule["step"] + 1) for n in levels or () if n >= rule["level"])
        return None if levels is None else sum(each)

    @property
    def has_war_god(self) -> bool | None:
        god = self.kind_of("god", "god")
        return None if god is None else god.id in self.pack.figures["knights"]["gods"]

    @property
    def temple_knight_cap(self) -> int | None:
        levels, extra = self.levels("temple"), self.from_works("temple_knights")
        if self.has_war_god is False:
            return extra
        return None if levels is None else extra + sum(n >= self.pack.figures["knights"]["level"] for n in levels)

    @property
    def lieutenant_cap(self) -> int | None:
        charisma, bloodline = self.row.number("charisma"), self.row.number("bloodline")
        bloodline = 0 if bloodline is None and self.row.flag("blooded") is False else bloodline
        return (
            None if charisma is None or bloodline is None else self.pack.figures["lieutenants"] + charisma + bloodline
        )

    @property
    def court(self) -> int | None:
        """With the best Throne Room, since the ledger does not say where the regent sits."""
        level = self.row.number("court")
        return (
            None
            if level is None
            else level + max((w.trait("bonus") or 0 for w, _ in self.having("throne-room")), default=0)
        )

    def max_level(self, row: Row) -> int | None:
        """From the base maximum. Mixed terrain gives half of each of its additions."""
        base, race, terrains = row.number("base_max"), self.kind_of("race", "race", row), self.terrains(row)
        if base is None:
            return None
        race = race or self.kind_of("race", "race")
        extra = sum(terrain.traits.get("levels", {}).get(race and race.id, 0) for terrain in terrains)
        wet = self.pack.figures["water_levels"] * bool(row.flag("water") or row.flag("coastal"))
        built = sum(work.trait("max_level") or 0 for work in self.works_in(row))
        return int(base + wet + built + (extra // 2 if len(terrains) > 1 else extra))

    def is_linked(self, one: Row, other: Row) -> bool | None:
        """Whether roads join two provinces, by way of any others."""
        links = [{bare_name(row.key[1]), bare_name(end)} for row in self.places for end in row.items("roads")]
        reached = {bare_name(one.key[1])}
        while further := {end for link in links if link & reached for end in link} - reached:
            reached |= further
        return bare_name(other.key[1]) in reached or (
            False if is_the_gms(one, "roads") or is_the_gms(other, "roads") else None
        )

    def _upkeeps(self) -> Iterator[Money]:
        yield from (work.upkeep(self.ledger) or {} for work, _ in self.works)
        currency = self.row.text("sent_paid_in") or "gb"
        yield money({currency: self.pack.figures["ambassador_upkeep"][currency]}, self.row.number("sent") or 0)

    @property
    def upkeep(self) -> Money:
        return added(self._upkeeps())
