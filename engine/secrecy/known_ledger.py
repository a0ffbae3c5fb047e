"""The ledger as the players know it: without what secrets have changed, secret columns and unexplored regions."""

from collections.abc import Iterator
from dataclasses import replace

from engine.ledger.ledger import Fact, Ledger, Row
from engine.rules.table_schema import Key, Table, Value

Cell = tuple[str, Key, str]


def _masked(row: Row, table: Table) -> set[str]:
    """Returns the columns of a row that players know nothing of."""
    if table.private:
        return set(row.facts)
    if table.hidden_while and all(row.holds(column, value) for column, value in table.hidden_while.items()):
        return row.facts.keys() - {*table.hidden_while, *table.in_plain_sight}
    return {column for column in row.facts if column in table.columns and table.columns[column].secret}


def holds_secrets(ledger: Ledger) -> bool:
    for table in ledger.tables.values():
        may_mask = table.private or table.hidden_while or any(column.secret for column in table.columns.values())
        for row in ledger.rows(table.id):
            if (may_mask and _masked(row, table)) or any(fact.value != fact.shown for fact in row.facts.values()):
                return True
    return False


def _as_shown(fact: Fact) -> Fact | None:
    """Returns None for a value that only secrets have ever set."""
    history = list(fact.history)
    if all(past.value == past.shown for past in history):
        return fact
    known: Fact | None = None
    for past in reversed(history):
        if past.value == past.shown or past.shown != (known and known.value):
            known = replace(past, value=past.shown, earlier=known)
    return known


def as_known(ledger: Ledger) -> Ledger:
    """Returns a ledger that holds only what the players know."""
    known = Ledger(ledger.tables)
    known.kept = set(ledger.kept)
    for table in (table for table in ledger.tables.values() if not table.private):
        for row in ledger.rows(table.id):
            masked = _masked(row, table)
            shown = ((column, _as_shown(fact)) for column, fact in row.facts.items() if column not in masked)
            facts = {column: fact for column, fact in shown if fact}
            if facts or masked or not row.facts:
                known.put(row, facts)
    return known


def fact_in(ledger: Ledger, cell: Cell) -> Fact | None:
    return ledger.row(cell[0], *cell[1]).facts.get(cell[2])


def shown(ledger: Ledger, cell: Cell) -> Value | None:
    fact = fact_in(ledger, cell)
    return fact.shown if fact else None


def changed_cells(opening: Ledger, closing: Ledger) -> Iterator[Cell]:
    """Yields every cell that has been written since, internal ones too."""
    for table in closing.tables:
        for row in closing.sorted_rows(table):
            old = opening.row(table, *row.key)
            if old is not row:
                yield from ((table, row.key, c) for c, fact in row.facts.items() if old.facts.get(c) is not fact)


def keep_as_shown(true: Ledger, known: Ledger, opening: Ledger) -> None:
    """Makes what the players know at a round's end the true ledger's view for them. `opening` is the true one's."""
    for table in true.tables.values():
        for row in true.rows(table.id):
            theirs = known.row(table.id, *row.key).facts
            # What was masked as the round opened is theirs as it stands, once it is masked no more.
            unseen = (_masked(opening.row(table.id, *row.key), table) | _masked(row, table)) - theirs.keys()
            views = {column: theirs[column].value if column in theirs else None for column in row.facts.keys() - unseen}
            if facts := {c: replace(row.facts[c], shown=v) for c, v in views.items() if row.facts[c].shown != v}:
                true.put(row, facts)
