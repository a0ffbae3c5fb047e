"""The full tables, as players may see them."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.ledger.ledger import Ledger, Row
from engine.rules.table_schema import REALMS, UNSURE, Column, Table, in_use


@dataclass(frozen=True)
class PublicTable:
    """A table as text, without the columns in which nothing is known. An unknown cell is empty."""

    id: str
    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def _is_published(column: Column) -> bool:
    return not (column.private or column.secret or column.internal)


def _cell(ledger: Ledger, row: Row, column: Column) -> str:
    value = row.facts[column.id].value if column.id in row.facts else None
    return "" if value in (None, (UNSURE,)) else ledger.cell_text(value, column)


def public_table(ledger: Ledger, table: Table, rows: Sequence[Row]) -> PublicTable:
    """Returns some rows of a table. The ledger must hold only what players may be shown."""
    cells = {c.name: [_cell(ledger, row, c) for row in rows] for c in table.value_columns if _is_published(c)}
    filled = {name: texts for name, texts in cells.items() if any(texts)}

    def key(row: Row) -> Sequence[str]:
        return row.key if table.id == REALMS else list(map(ledger.cell_text, row.key, table.key_columns))

    lines = [[*key(row), *(texts[index] for texts in filled.values())] for index, row in enumerate(rows)]
    return PublicTable(table.id, table.name, [*(column.name for column in table.key_columns), *filled], lines)


def public_tables(ledger: Ledger) -> list[PublicTable]:
    """Returns the tables that have rows. The ledger must hold only what players may be shown."""
    tables = (table for table in in_use(ledger.tables).values() if not table.private and ledger.rows(table.id))
    return [public_table(ledger, table, ledger.sorted_rows(table.id)) for table in tables]
