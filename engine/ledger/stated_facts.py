"""The facts that a post states, set against the ledger."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from engine.ledger.ledger import Ledger, Row
from engine.ledger.writer import LedgerWriter
from engine.rules.table_schema import CellError, Column, Value
from grammar.reading import Stated


def is_from_gm(row: Row, *columns: str) -> bool:
    """Whether one of those cells, or any of the row, goes back to a sheet or a ruling and not just to posts."""
    facts = (row.facts[column] for column in columns or row.facts if column in row.facts)
    return any(past.source.by_gm for fact in facts for past in fact.history)


def last_of_each(facts: Iterable[Stated]) -> list[Stated]:
    """Returns the facts without those that a later one for the same cell replaces."""
    return list({(fact.table, fact.key, fact.column, fact.after): fact for fact in facts}.values())


@dataclass(frozen=True)
class StatedCell:
    """A cell with the `value` that a post states for it. `about` is the row's key as the post gives it."""

    row: Row
    column: Column
    value: Value
    about: str

    @property
    def known(self) -> Value | None:
        return self.row.value(self.column.id)

    @property
    def is_from_gm(self) -> bool:
        return self.known is not None and is_from_gm(self.row, self.column.id)


def stated_cells(facts: Iterable[Stated], owner: str, ledger: Ledger) -> Iterator[StatedCell]:
    """Yields the cell of each fact, unless its column cannot hold the value. `owner` fills a key's realm."""
    for fact in facts:
        table, rest = ledger.tables[fact.table], iter(fact.key)
        key = tuple(owner if column.type == "realm" else next(rest, "") for column in table.key_columns)
        column = table.columns[fact.column]
        try:
            value = column.read(fact.text)
        except CellError:
            continue
        if value is not None:
            yield StatedCell(ledger.find(table.id, key), column, value, " ".join(fact.key))


def differences(cells: Iterable[StatedCell], same: Callable[[Column, Value, Value], bool]) -> list[str]:
    """Describes each value that is not the ledger's. Players read these, so a private column is never compared."""
    return [
        f"{cell.column.name}{f' of {cell.about}' if cell.about else ''} {cell.column.write(cell.value)} "
        f"(ledger: {cell.column.write(cell.known)})"
        for cell in cells
        if cell.known is not None and not cell.column.private and not same(cell.column, cell.value, cell.known)
    ]


def fill_gaps(cells: Iterable[StatedCell], writer: LedgerWriter) -> None:
    """Writes the stated values, except over the GM's."""
    for cell in cells:
        if not cell.is_from_gm:
            writer.set(cell.row, cell.column.id, cell.value)
