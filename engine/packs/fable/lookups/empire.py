"""Reads and writes one empire's rows of the ledger. A look-up returns None for what the ledger does not know."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from engine.ledger.ledger import Ledger, Row
from engine.ledger.name_lookup import row_by_name, row_spelt_out
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.orders import CivilisationBonus, ThingList
from engine.rules.catalogue import Thing
from engine.rules.pack import Pack, named_things
from engine.rules.table_schema import REALMS
from grammar.inflection import tallied, with_article

Tally = Counter[str]
# The columns that hold a list, with the kind of thing in each.
KIND_IN = {"buildings": "building", "garrison": "unit", "troops": "unit"}
_PLURALS = ("men", "arms", "houses", "archers", "militia", "cavalry")


def read_tally(text: str, kind: str, pack: Pack) -> Tally:
    things = pack.read_cell(ThingList, text)
    return Tally(things.units if kind == "unit" else things.buildings)


def tally_in(row: Row, column: str, pack: Pack) -> Tally | None:
    text = row.text(column)
    return None if text is None else read_tally(text, KIND_IN[column], pack)


def tally_text(things: Tally, column: str, pack: Pack) -> str:
    """Returns a list like "2 Villagers, Militia"."""
    names = ((pack.catalogue[KIND_IN[column]][key].name, count) for key, count in (+things).items())
    return ", ".join(f"{count} {_plural(name)}" if count > 1 else name for name, count in names)


def add_to_tally(writer: LedgerWriter, row: Row, column: str, thing: str, pack: Pack) -> None:
    """Adds a building or a unit to a list. It keeps the cell's own text, which may name things only the GM knows."""
    if (text := writer.current(row).text(column)) is not None:
        things = read_tally(text, KIND_IN[column], pack)
        in_singular = tallied(pack.catalogue[KIND_IN[column]][key].name for key in things.elements())
        if text in (tally_text(things, column, pack), in_singular):
            writer.set(row, column, tally_text(things + Tally([thing]), column, pack))
        else:
            writer.set(row, column, f"{text}, {pack.catalogue[KIND_IN[column]][thing].name}")


def add_gains(writer: LedgerWriter, player: str, thing: Thing, times: int = 1) -> None:
    """Adds to an empire's figures what a building or a technology gives."""
    for column, amount in thing.traits.get("gives", {}).items():
        writer.add(writer.ledger.row(REALMS, player), column, amount * times)


def bonus_of(realm: Row, pack: Pack) -> CivilisationBonus:
    return pack.read_cell(CivilisationBonus, realm.text("bonus") or "")


def terrain_of(town: Row | None, pack: Pack) -> Thing | None:
    return next(iter(named_things(town.text("terrain") or "", "terrain", pack)), None) if town else None


def _plural(name: str) -> str:
    return name if name.lower().endswith(("s", *_PLURALS)) else f"{name}s"


def indefinite(name: str) -> str:
    """Returns "a Farm", but "Houses" as it is."""
    return name if name.lower().endswith(_PLURALS) else with_article(name)


@dataclass(frozen=True)
class Empire:
    ledger: Ledger
    player: str
    pack: Pack

    @property
    def row(self) -> Row:
        return self.ledger.row(REALMS, self.player)

    @property
    def age(self) -> Thing | None:
        ages = self.pack.catalogue["age"].values()
        return next((age for age in ages if age.traits["number"] == self.row.number("age")), None)

    @cached_property
    def towns(self) -> list[Row]:
        return [row for row in self.ledger.rows_of("towns", self.player) if row.text("fate") in (None, "held")]

    @cached_property
    def armies(self) -> list[Row]:
        return self.ledger.rows_of("armies", self.player)

    @property
    def unit_lists(self) -> list[tuple[Row, str]]:
        """Each row that holds units, with the column that lists them."""
        return [(town, "garrison") for town in self.towns] + [(army, "troops") for army in self.armies]

    @property
    def town_count(self) -> int | None:
        return len(self.towns) if "towns" in self.ledger.kept and self.towns else self.row.number("towns")

    @cached_property
    def technologies(self) -> list[Thing]:
        return named_things(", ".join(self.row.items("technologies")), "technology", self.pack)

    def knows(self, technology: str) -> bool | None:
        otherwise = False if self.row.knows_all_items("technologies") else None
        return any(known.id == technology for known in self.technologies) or otherwise

    def towns_with(self, building: str) -> list[Row] | None:
        """Returns a town for each such building. Every town has its Town Centre, listed or not."""
        lists = [tally_in(town, "buildings", self.pack) for town in self.towns]
        if not lists or None in lists or len(lists) != self.town_count:
            return None
        least = int(self.pack.catalogue["building"][building].traits.get("founds", False))
        counts = (max(least, Tally(things)[building]) for things in lists)
        return [town for town, count in zip(self.towns, counts, strict=True) for _ in range(count)]

    def most_units_with(self, trait: str) -> int | None:
        """Returns how many units with a trait there can be: those listed, and any that the lists leave out."""
        lists = [tally_in(row, column, self.pack) for row, column in self.unit_lists]
        units = sum(filter(None, lists), Tally())
        found = sum(count for unit, count in units.items() if self.pack.catalogue["unit"][unit].traits.get(trait))
        if (whole := self.row.number("units")) is not None and any(things is not None for things in lists):
            return found + max(0, whole - units.total() - self.given_by_buildings("units"))
        return found if lists and None not in lists else None

    def given_by_buildings(self, column: str) -> int:
        things = sum(filter(None, (tally_in(town, "buildings", self.pack) for town in self.towns)), Tally())
        catalogue = self.pack.catalogue["building"]
        return sum(count * catalogue[key].traits.get("gives", {}).get(column, 0) for key, count in things.items())


def is_unnamed(row: Row) -> bool:
    """Returns whether a town or an army has only a number, like "Town 1"."""
    return row.key[1][-1:].isdigit()


def by_name(rows: list[Row]) -> dict[str, Row]:
    """Returns the towns or armies that have a name of their own, which is the second part of the key."""
    return {row.key[1]: row for row in rows if not is_unnamed(row)}


def row_named(text: str | None, rows: list[Row]) -> Row | None:
    """Returns the town or the army that a text names, where nobody can be asked about a slip of the pen."""
    return (row_spelt_out(text, rows) or row_by_name(text, by_name(rows))) if text else None
