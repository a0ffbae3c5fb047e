"""Compares a sheet with the ledger, and with what earlier imports and exports held."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from engine.ledger.ledger import Fact, Row
from engine.ledger.sheets import Cells, is_from_play, key_of
from engine.rules.table_schema import REALMS, Column, Key, Table, Value
from thread_reader.spreadsheets.cells import Spelling
from thread_reader.store.sheets import StoredSheet

# A row's key and a column's id.
_CellKey = tuple[Key, str]
# given: the GM's word, which holds. echo: our own value come back. repeated: what the GM has already given.
# behind: not updated since play or a ruling changed it. conflict: both sides changed it.
# fills: not updated either, but the ledger has no value to set against it.
Standing = Literal["given", "echo", "repeated", "behind", "conflict", "fills"]


def _values(rows: Sequence[Cells], table: Table, spelling: Spelling) -> Iterator[tuple[_CellKey, Value]]:
    columns = [column.id for column in table.value_columns]
    for cells in rows:
        key = spelling.key(table, key_of(cells, table))
        yield from (((key, name), value) for name in columns if (value := cells.get(name)) is not None)


class PastValues:
    """What each cell of a table held when it was last imported, and in the exports, up to a round."""

    def __init__(self, stored: Sequence[StoredSheet], table: Table, number: int, spelling: Spelling) -> None:
        self.imported: dict[_CellKey, Value] = {}
        self.exported: defaultdict[_CellKey, list[Value]] = defaultdict(list)
        self.exported_since: defaultdict[_CellKey, list[Value]] = defaultdict(list)
        self.exported_rows: set[Key] = set()
        for each in sorted(stored, key=lambda each: (each.sheet.round, each.id)):
            if each.sheet.table != table.id or each.sheet.round > number:
                continue
            if each.exported:
                self.exported_rows |= {spelling.key(table, key_of(cells, table)) for cells in each.seen}
            for place, value in _values(each.seen, table, spelling):
                if each.exported:
                    self.exported[place].append(value)
                    self.exported_since[place].append(value)
                else:
                    self.imported[place] = value
                    self.exported_since.pop(place, None)


@dataclass(frozen=True)
class ComparedCell:
    key: Key
    column: Column
    value: Value
    fact: Fact | None
    standing: Standing


class Comparison:
    """Works out the standing of each cell of a sheet's table."""

    def __init__(self, table: Table, rows: Sequence[Cells], past: PastValues, spelling: Spelling) -> None:
        self.table, self.past, self.spelling = table, past, spelling
        self.known: dict[Key, Row] = spelling.rows(table)
        given = list(_values(rows, table, spelling))
        # If the sheet has taken a value from an export, then its other old values may be meant.
        self._follows_export = any(
            place in past.imported
            and not self._is_among(place, value, [past.imported[place]])
            and self._is_among(place, value, past.exported_since[place])
            for place, value in given
        )
        self.cells = [self._compared(place, value) for place, value in given]

    def _is_among(self, place: _CellKey, value: Value | None, others: Sequence[Value | None]) -> bool:
        return any(self.spelling.same(self.table.columns[place[1]], value, other) for other in others)

    def _compared(self, place: _CellKey, value: Value) -> ComparedCell:
        key, column = place
        fact = self.known[key].facts.get(column) if key in self.known else None
        standing = self._standing(place, value, fact) if fact and fact.firm else "given"
        return ComparedCell(key, self.table.columns[column], value, fact, standing)

    def _standing(self, place: _CellKey, value: Value, fact: Fact) -> Standing:
        imported = [self.past.imported[place]] if place in self.past.imported else []
        earlier = [*imported, *self.past.exported_since[place]]
        if self._is_among(place, value, [fact.value]):
            if fact.source.kind == "sheet" and value != fact.value and self.table.columns[place[1]].type != "realm":
                return "given"
            if fact.source.kind == "rules" or self._is_among(place, value, self.past.exported[place]):
                return "echo"
            return "repeated" if fact.source.kind == "ruling" or self._is_among(place, value, imported) else "given"
        if not is_from_play(fact) or (self.table.id, place[1]) == (REALMS, "aliases"):
            return "given"
        if self._is_among(place, value, earlier):
            if fact.value is None:
                return "fills"
            doubtful = self._follows_export and not self._is_among(place, value, earlier[-1:])
            return "conflict" if doubtful else "behind"
        if (
            fact.value is None
            or fact.source.by_map
            or any(self._is_among(place, last, [fact.value]) for last in earlier[-1:])
        ):
            return "given"
        # What players say of their own realms yields to the first sheet that gives it.
        kept = self.table.id != REALMS and self.table.id in self.spelling.ledger.kept
        return "conflict" if earlier or kept or fact.source.kind == "ruling" else "given"
