"""The ledger's tables, with what set each value. They hold what is private, and are for the GM alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from engine.ledger.ledger import Fact, Ledger, Source
from engine.rules.table_schema import Column, Key, Table, Value
from engine.rulings import Ruling
from reports.formats.styles import aligned

Link = Callable[[str], str | None]


class CellWriter(Protocol):
    def write_fact(self, column: Column, fact: Fact | None) -> str: ...

    def write_key(self, table: Table, key: Key) -> list[str]: ...


@dataclass(frozen=True)
class CellSource:
    """What set a value. `ref` is a post's id, a ruling's number or a sheet's name."""

    kind: str
    round: int
    ref: str | None
    text: str
    url: str | None


@dataclass(frozen=True)
class CellRuling:
    """Who made the ruling that set a value, when and why."""

    gm: str
    at: datetime | None
    reason: str


@dataclass(frozen=True)
class LedgerCell:
    """A value and its source. `value` names a realm by its player, and `text` by its name.

    One that is not `confirmed` rests on posts alone. Only a history gives the `ruling`.
    """

    value: Value | None
    text: str
    confirmed: bool
    source: CellSource
    ruling: CellRuling | None = None


@dataclass(frozen=True)
class Heading:
    id: str
    name: str


@dataclass(frozen=True)
class LedgerRow:
    """A table's row. `names` is the key as people write it. A cell is None where nothing has ever set it."""

    key: Key
    names: Sequence[str]
    cells: dict[str, LedgerCell | None]


@dataclass(frozen=True)
class LedgerTable:
    """A table as it is shown. It is `whole` if the GM has given all its rows."""

    id: str
    name: str
    whole: bool
    keys: Sequence[Heading]
    columns: Sequence[Heading]
    rows: Sequence[LedgerRow]

    @property
    def sources(self) -> list[CellSource]:
        return list(dict.fromkeys(cell.source for row in self.rows for cell in row.cells.values() if cell))

    @property
    def lines(self) -> list[str]:
        """Aligned text without the empty columns. Each value has the number of its source."""
        numbers = {source: number for number, source in enumerate(self.sources, 1)}
        columns = [column for column in self.columns if any(row.cells[column.id] for row in self.rows)]
        grid = [[heading.name for heading in (*self.keys, *columns)]]
        for row in self.rows:
            cells = (row.cells[column.id] for column in columns)
            grid.append([*row.names, *(f"{cell.text} [{numbers[cell.source]}]" if cell else "" for cell in cells)])
        return aligned(grid, gap="  ")


@dataclass(frozen=True)
class LedgerReport:
    round: int
    after: bool
    tables: Sequence[LedgerTable]


@dataclass(frozen=True)
class ColumnHistory:
    """The values that one cell has had, oldest first."""

    id: str
    name: str
    values: Sequence[LedgerCell]


@dataclass(frozen=True)
class HistoryReport:
    round: int
    after: bool
    table: Heading
    key: Key
    names: Sequence[str]
    columns: Sequence[ColumnHistory]


def cell_source(source: Source, link: Link) -> CellSource:
    if source.kind == "rules":
        text = "the rules"
    elif source.by_map:
        text = f"the map {source.ref}"
    elif source.kind == "sheet":
        text = f"{source.ref.strip()} for round {source.round}"
    else:
        who = "upkeep" if source.kind == "upkeep" else f"{source.kind} {source.ref}".strip()
        text = f"{who} in round {source.round}"
    if source.what:
        text += f", {source.what}"
    url = link(source.ref) if source.kind == "post" else None
    return CellSource(source.kind, source.round, source.ref or None, text, url)


def _cell(column: Column, fact: Fact, writer: CellWriter, link: Link) -> LedgerCell:
    return LedgerCell(
        fact.value, writer.write_fact(column, fact) or column.write(None), fact.firm, cell_source(fact.source, link)
    )


def ledger_table(ledger: Ledger, table: Table, writer: CellWriter, link: Link) -> LedgerTable:
    columns = table.value_columns
    rows = [
        LedgerRow(
            row.key,
            writer.write_key(table, row.key),
            {c.id: _cell(c, row.facts[c.id], writer, link) if c.id in row.facts else None for c in columns},
        )
        for row in ledger.sorted_rows(table.id)
    ]
    keys, headings = ([Heading(column.id, column.name) for column in part] for part in (table.key_columns, columns))
    return LedgerTable(table.id, table.name, table.id in ledger.kept, keys, headings, rows)


def column_history(
    column: Column, fact: Fact, writer: CellWriter, link: Link, rulings: Sequence[Ruling]
) -> ColumnHistory:
    made = {("ruling", str(ruling.id)): CellRuling(ruling.gm, ruling.at, ruling.reason) for ruling in rulings}
    values = [
        replace(_cell(column, old, writer, link), ruling=made.get((old.source.kind, old.source.ref)))
        for old in fact.history
    ]
    return ColumnHistory(column.id, column.name, values[::-1])
