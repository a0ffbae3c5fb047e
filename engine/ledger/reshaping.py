"""Fits a ledger to the columns, tables and titles that house rules have added or removed."""

from collections.abc import Iterable

from engine.ledger.ledger import Ledger, Row, Source
from engine.ledger.writer import LedgerWriter
from engine.rules.pack import PLAIN_REALM, Pack
from engine.rules.table_schema import REALMS, Table


def _writer(ledger: Ledger, number: int) -> LedgerWriter:
    return LedgerWriter(ledger, Source("rules", number))


def fill_first_values(ledger: Ledger, tables: Iterable[Table], number: int) -> None:
    """Gives each cell that was never written the value that its column `starts_as`."""
    for table in tables:
        for column in (column for column in table.columns.values() if column.starts_as is not None):
            for row in (row for row in ledger.rows(table.id) if column.id not in row.facts):
                _writer(ledger, number).set(row, column.id, column.starts_as)


def _forget_removed(ledger: Ledger, table: Table) -> None:
    """Makes removed cells unknown, and so keeps them from every check."""
    removed = {column.id for column in table.columns.values() if column.removed}
    ledger.kept -= {f"{table.id}.{column}" for column in removed} | ({table.id} if table.removed else set())
    for row in ledger.rows(table.id) if removed or table.removed else ():
        ledger.drop(row)
        if not table.removed:
            ledger.put(Row(table.id, row.key, {}), {key: fact for key, fact in row.facts.items() if key not in removed})


def reshape(ledger: Ledger, pack: Pack, number: int) -> None:
    """Fits the ledger to the rules of a round that opens."""
    for table in pack.tables.values():
        _forget_removed(ledger, table)
    fill_first_values(ledger, pack.tables.values(), number)
    for row in ledger.rows(REALMS):
        if (title := row.text("title")) and (title not in pack.titles or pack.titles[title].removed):
            _writer(ledger, number).set(row, "title", PLAIN_REALM)
