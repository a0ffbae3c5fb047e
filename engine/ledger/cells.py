"""Single cells of a ledger, and what has been written in them since a round opened."""

from collections.abc import Iterator
from itertools import takewhile

from engine.ledger.ledger import Fact, Ledger
from engine.rules.table_schema import Key, Value

# A table's id, a row's key and a column's id.
Cell = tuple[str, Key, str]


def fact_in(ledger: Ledger, cell: Cell) -> Fact | None:
    return ledger.row(cell[0], *cell[1]).facts.get(cell[2])


def shown(ledger: Ledger, cell: Cell) -> Value | None:
    fact = fact_in(ledger, cell)
    return fact.shown if fact else None


def writes_since(ledger: Ledger, opening: Ledger, cell: Cell) -> Iterator[Fact]:
    """Returns what has been written in a cell since the opening, newest first."""
    old, fact = fact_in(opening, cell), fact_in(ledger, cell)
    return takewhile(lambda each: each is not old, fact.history if fact else ())


def changed_cells(opening: Ledger, closing: Ledger) -> Iterator[Cell]:
    """Yields every cell that has been written since the opening, internal ones too."""
    for table in closing.tables:
        for row in closing.sorted_rows(table):
            old = opening.row(table, *row.key)
            if old is not row:
                yield from ((table, row.key, c) for c, fact in row.facts.items() if old.facts.get(c) is not fact)
