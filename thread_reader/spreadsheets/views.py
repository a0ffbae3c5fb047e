"""The ledger's tables, and their values' histories, for the GM to look at."""

from collections.abc import Sequence

from engine.ledger.ledger import Row
from engine.ledger.sheets import row_for
from engine.rules.table_schema import CellError, Table, in_use
from reports.gm.ledger import Heading, HistoryReport, LedgerReport, column_history, ledger_table
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import Snapshot
from thread_reader.spreadsheets.cells import Spelling, table_called


def shown_round(snapshot: Snapshot, number: int | None = None) -> tuple[int, bool]:
    """Returns a round, by default the latest, and whether there is a ledger after it."""
    game = snapshot.game
    number = number or max((game.rounds[-1].number, *(sheet.round for sheet in game.setup.sheets)))
    return number, number in snapshot.judged_numbers


def round_ledger(snapshot: Snapshot, number: int | None, after: bool) -> tuple[int, Spelling]:
    """Returns a round and its ledger: by default of the last notice or sheet, or for `after` of the last actions."""
    game = snapshot.game
    number = snapshot.round(number).number if after else shown_round(snapshot, number)[0]
    ledger = game.ledger_after(number) if after else game.ledger_at(number)
    return number, Spelling.of(ledger, game, number)


def show_tables(
    snapshot: Snapshot, table: str | None = None, number: int | None = None, after: bool = False
) -> LedgerReport:
    """Returns the report of one table, or of all. It holds what is private, so it is for the GM alone."""
    number, spelling = round_ledger(snapshot, number, after)
    tables = [table_called(spelling.ledger.tables, table)] if table else list(in_use(spelling.ledger.tables).values())
    shown = [ledger_table(spelling.ledger, each, spelling, snapshot.post_url_if_stored) for each in tables]
    return LedgerReport(number, after, shown)


def _row(spelling: Spelling, table: Table, key: Sequence[str]) -> Row:
    if len(key) != table.keys:
        names = " and ".join(column.name for column in table.key_columns)
        raise UsageError(f"A row of {table.name} is named by its {names}; put quotes around a name with spaces.")
    try:
        parts = tuple(str(column.read(text) or text) for column, text in zip(table.key_columns, key, strict=True))
    except CellError as error:
        raise UsageError(f"“{', '.join(key)}” names no row of {table.name}; {error}.") from None
    if not spelling.ledger.has(row := row_for(spelling.ledger, table, parts, spelling.link)):
        raise UserError(f"{table.name} has no row “{', '.join(key)}”; ", remedies.SEE_ROWS.format(table=table.id), ".")
    return row


def show_history(
    snapshot: Snapshot,
    table: str,
    key: Sequence[str],
    column: str | None = None,
    number: int | None = None,
    after: bool = False,
) -> HistoryReport:
    """Returns each value that one cell has had, or each cell of a row."""
    number, spelling = round_ledger(snapshot, number, after)
    shape = table_called(spelling.ledger.tables, table)
    row, columns = _row(spelling, shape, key), [*shape.key_columns, *shape.value_columns]
    if column and not (columns := [each for each in columns if each.is_headed(column)]):
        names = ", ".join(each.name for each in shape.value_columns)
        raise UsageError(f"{shape.name} has no column “{column}”; use one of: {names}.")
    histories = [
        column_history(each, row.facts[each.id], spelling, snapshot.post_url_if_stored, snapshot.game.setup.rulings)
        for each in columns
        if each.id in row.facts
    ]
    heading = Heading(shape.id, shape.name)
    return HistoryReport(number, after, heading, row.key, spelling.write_key(shape, row.key), histories)
