"""What the ledger knows of one empire. Each reader gives None for what it does not."""

from dataclasses import dataclass
from functools import cached_property

from engine.ledger.ledger import Ledger, Row
from engine.ledger.name_lookup import named_row
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.reading.tallies import Tally, read_tally, write_tally
from engine.rules.catalogue import Thing
from engine.rules.pack import Pack, named_things
from engine.rules.table_schema import REALMS

KIND_IN = {"buildings": "building", "garrison": "unit", "troops": "unit"}


def listed(row: Row, column: str, pack: Pack) -> Tally | None:
    text = row.text(column)
    return None if text is None else read_tally(text, KIND_IN[column], pack)


def written(things: Tally, column: str, pack: Pack) -> str:
    return write_tally(things, {key: thing.name for key, thing in pack.catalogue[KIND_IN[column]].items()})


def enlist(writer: LedgerWriter, row: Row, column: str, thing: str, pack: Pack) -> None:
    """Adds to the cell's own text, which may name things that only the GM knows."""
    if (text := writer.current(row).text(column)) is not None:
        things = read_tally(text, KIND_IN[column], pack)
        ours = written(things, column, pack) == text
        new = (
            written(things + Tally([thing]), column, pack)
            if ours
            else f"{text}, {pack.catalogue[KIND_IN[column]][thing].name}"
        )
        writer.set(row, column, new)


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
        return next(
            (age for age in self.pack.catalogue["age"].values() if age.traits["number"] == self.row.number("age")), None
        )

    @cached_property
    def towns(self) -> list[Row]:
        rows = (row for row in self.ledger.rows("towns") if row.name == self.player)
        return [row for row in rows if row.text("fate") in (None, "held")]

    @cached_property
    def armies(self) -> list[Row]:
        return [row for row in self.ledger.rows("armies") if row.name == self.player]

    @property
    def town_count(self) -> int | None:
        return len(self.towns) if "towns" in self.ledger.kept and self.towns else self.row.number("towns")

    @cached_property
    def technologies(self) -> list[Thing]:
        return named_things(", ".join(self.row.items("technologies")), "technology", self.pack)

    def knows(self, technology: str) -> bool | None:
        return any(known.id == technology for known in self.technologies) or (
            False if self.row.is_whole("technologies") else None
        )

    def standing(self, building: str) -> list[Row] | None:
        """A town for each such building. Every town has its Town Centre, listed or not."""
        lists = [listed(town, "buildings", self.pack) for town in self.towns]
        if not lists or None in lists or len(lists) != self.town_count:
            return None
        least = int(self.pack.catalogue["building"][building].traits.get("founds", False))
        return [
            town
            for town, things in zip(self.towns, lists, strict=True)
            for _ in range(max(least, Tally(things)[building]))
        ]

    def most(self, trait: str) -> int | None:
        """How many units with a trait there can be: those listed, and any that the lists leave unaccounted for."""
        lists = [listed(row, "garrison", self.pack) for row in self.towns] + [
            listed(row, "troops", self.pack) for row in self.armies
        ]
        units = sum(filter(None, lists), Tally())
        found = sum(count for unit, count in units.items() if self.pack.catalogue["unit"][unit].traits.get(trait))
        if (whole := self.row.number("units")) is not None and any(things is not None for things in lists):
            return found + max(0, whole - units.total() - self.from_buildings("units"))
        return found if lists and None not in lists else None

    def from_buildings(self, column: str) -> int:
        things = sum(filter(None, (listed(town, "buildings", self.pack) for town in self.towns)), Tally())
        return sum(
            count * self.pack.catalogue["building"][key].traits.get("gives", {}).get(column, 0)
            for key, count in things.items()
        )


def is_unnamed(row: Row) -> bool:
    """Like "Town 1"."""
    return row.key[1][-1:].isdigit()


def row_named(text: str | None, rows: list[Row]) -> Row | None:
    """Of the towns or armies, whose name is the second part of their key."""
    by_name = {row.key[1]: row for row in rows}
    exact = [name for name in by_name if name.casefold() in (text or "").casefold()]
    if exact or not text:
        return by_name[max(exact, key=len)] if exact else None
    found = named_row(text, (Row(row.table, (name,), {}) for name, row in by_name.items() if not is_unnamed(row)))
    return by_name[found.name] if found else None
