"""What importing one table would do, and the sheet that is stored for it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Literal

from engine.ledger.ledger import Row, bare_name
from engine.ledger.sheets import FORMER_NAMES, CellMark, Sheet, key_of
from engine.rules.table_schema import REALMS, UNSURE, Key, Value
from thread_reader.spreadsheets.cells import Spelling, our_headings
from thread_reader.spreadsheets.comparing import ComparedCell, Comparison, PastValues
from thread_reader.spreadsheets.layouts import is_by_realm
from thread_reader.spreadsheets.reading import ReadTable
from thread_reader.spreadsheets.recognising import SheetInput, own_sheet
from thread_reader.store.sheets import StoredSheet

Side = Literal["sheet", "ledger"]


def is_of_rules(row: Row) -> bool:
    return any(fact.source.kind == "rules" for fact in row.facts.values())


class TablePlan:
    """What importing one table would do.

    `replaces` are the sheets that this one takes the place of. `whole` is whether a missing row means none.
    A table that `is_echo` is an export come back as it left, and is not worth storing. One that `says_none` has only
    headings, and is given as the whole table.
    """

    def __init__(
        self,
        read: ReadTable,
        offer: SheetInput,
        number: int,
        matches: Mapping[str, str],
        stored: Sequence[StoredSheet],
        spelling: Spelling,
    ) -> None:
        self.read, self.offer, self.number, self.matches, self.spelling = read, offer, number, matches, spelling
        self.table = table = read.table
        comparison = Comparison(table, list(read.rows.values()), PastValues(stored, table, number, spelling), spelling)
        self.cells, self.known = comparison.cells, comparison.known
        earlier = [s for s in stored if not s.exported and (s.sheet.table, s.sheet.round) == (table.id, number)]
        by_realm = is_by_realm(read.layouts[0])
        is_file = not isinstance(offer.data, str) and not by_realm
        covers = all(map(self._covers, filter(None, (*earlier, own_sheet(stored, table)))))
        self.replacing = offer.extent == "whole" if offer.extent else is_file or covers
        self.replaces = earlier if self.replacing else []
        # An export lists only what the posts happened to show, and that does not become the whole by coming back.
        given_by_us = comparison.past.exported_rows | {key for key, row in self.known.items() if is_of_rules(row)}
        ours = table.id != REALMS and (read.unconfirmed or read.rows.keys() <= given_by_us)
        kept = table.id in spelling.ledger.kept and not by_realm
        self.whole = offer.extent == "whole" or (self.replacing and (kept or (is_file and not ours)))
        self.says_none = offer.extent == "whole" and table.id != REALMS and not (read.rows or read.warnings)
        self.is_echo = (bool(self.cells) or read.rows.keys() <= given_by_us) and self._adds_nothing()

    def _adds_nothing(self) -> bool:
        return (
            all(cell.standing == "echo" for cell in self.cells)
            and self.read.rows.keys() <= self.known.keys()
            and not (self.offer.columns or self.offer.extent)
            and all(layout.headings == our_headings(self.table) for layout in self.read.layouts)
            and all(map(self._repeats, self.replaces))
        )

    def _key(self, cells: Mapping[str, Value | None]) -> Key:
        return self.spelling.key(self.table, key_of(cells, self.table))

    def _covers(self, other: StoredSheet) -> bool:
        columns = {column for layout in self.read.layouts for column in layout.columns}
        columns |= {column.id for column in self.table.key_columns if self.table.id != REALMS or not other.sheet.whole}
        return all(self._key(cells) in self.read.rows and cells.keys() <= columns for cells in other.seen)

    def _repeats(self, other: StoredSheet) -> bool:
        rows = ((self.read.rows.get(self._key(cells), {}), cells) for cells in other.sheet.rows)
        given = ((row, name) for row, cells in rows for name, value in cells.items() if value is not None)
        return all(name in row or name == FORMER_NAMES for row, name in given)

    def cell_id(self, cell: ComparedCell) -> str:
        return "|".join((self.table.id, *cell.key, cell.column.id))

    def unknown_realms(self) -> list[str]:
        """Returns the names in a column for realms that mean nothing in the ledger."""
        ledger, names = self.spelling.ledger, list[str]()
        known = {bare_name(part) for table in ledger.tables for row in ledger.rows(table) for part in row.key}
        for cells in self.read.rows.values():
            for name, value in cells.items():
                if self.table.columns[name].type == "realm" and (self.table.id, name) != (REALMS, "player"):
                    names += value if isinstance(value, tuple) else [str(value)]
        unknown = (name for name in dict.fromkeys(names) if name not in ("", UNSURE) and bare_name(name) not in known)
        return [name for name in unknown if not self.spelling.is_realm(name)]

    def _replaced_values(self) -> dict[tuple[Key, str], tuple[Value | None, Sequence[str], bool]]:
        """Returns each value that the replaced sheets had set, the rulings that it overruled, and if it only fills."""
        values = {}
        for sheet in (each.sheet for each in self.replaces):
            marks = {(mark.row, mark.column): mark for mark in sheet.marks}
            for index, cells in enumerate(sheet.rows):
                for name, value in cells.items():
                    if not (mark := marks.get((index, name), CellMark(index, name))).yields:
                        values[self._key(cells), name] = value, mark.overrules, mark.fills
        return values

    def stored(self, choices: Mapping[str, Side]) -> StoredSheet:
        """Returns the sheet to store. Where no choice is made, the ledger's value stands."""
        rows = {key: dict[str, Value | None](cells) for key, cells in self.read.rows.items()}
        indexes, replaced, marks = {key: index for index, key in enumerate(rows)}, self._replaced_values(), []
        for cell in self.cells:
            index, name, history = indexes[cell.key], cell.column.id, list(cell.fact.history if cell.fact else ())
            overrules: Sequence[str]
            chosen = cell.standing in ("conflict", "behind") and choices.get(self.cell_id(cell)) == "sheet"
            if cell.standing in ("given", "fills") or chosen:
                rulings = [f.source.ref for f in history if (f.source.kind, f.source.round) == ("ruling", self.number)]
                overrules = [*rulings, *replaced.get((cell.key, name), (None, (), False))[1]]
                fills = cell.standing == "fills"
            elif (cell.key, name) in replaced:
                rows[cell.key][name], overrules, fills = replaced[cell.key, name]
            else:
                rows[cell.key][name] = next((fact.value for fact in history if fact.source.kind == "sheet"), None)
                marks.append(CellMark(index, name, yields=True))
                continue
            if overrules or fills:
                marks.append(CellMark(index, name, overrules=overrules, fills=fills))
            if (self.table.id, cell.column) == (REALMS, self.table.name_column) and self.replaces:
                sheets = (f for f in reversed(history) if (f.source.kind, f.source.round) == ("sheet", self.number))
                if former := tuple(str(fact.value) for fact in sheets if fact.value != rows[cell.key][name]):
                    rows[cell.key][FORMER_NAMES] = former
        return StoredSheet(
            Sheet(self.number, self.offer.name, self.table.id, list(rows.values()), self.whole, marks),
            seen=list(self.read.rows.values()),
            layouts=[asdict(layout) for layout in self.read.layouts],
            matches=self.matches,
            replacing=self.replacing,
            replaces=[each.id for each in self.replaces],
        )
