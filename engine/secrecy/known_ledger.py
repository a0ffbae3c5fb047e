"""The ledger as the players know it: without what secrets have changed, secret columns and hidden rows."""

from collections.abc import Mapping
from dataclasses import replace

from engine.ledger.fog import hiding_columns
from engine.ledger.ledger import Fact, Ledger, Row
from engine.rules.table_schema import REGIONS, Table


def _lies_in_hidden_region(ledger: Ledger, row: Row) -> bool:
    """Returns whether a row of another table, such as a resource, belongs to a region that is hidden."""
    is_by_region = row.table != REGIONS and ledger.tables[row.table].key_columns[0].id == "region"
    return is_by_region and bool(hiding_columns(ledger, ledger.row(REGIONS, row.name)))


def _hidden_columns(ledger: Ledger, row: Row) -> set[str]:
    """Returns the columns of a row that players know nothing of."""
    table = ledger.tables[row.table]
    if table.private or _lies_in_hidden_region(ledger, row):
        return set(row.facts)
    if marks := hiding_columns(ledger, row):
        return row.facts.keys() - {*marks, *table.in_plain_sight}
    return {column for column in row.facts if column in table.columns and table.columns[column].secret}


def holds_secrets(ledger: Ledger) -> bool:
    for table in ledger.tables.values():
        may_hide = table.private or table.hidden_while or any(column.secret for column in table.columns.values())
        for row in ledger.rows(table.id):
            differs = any(fact.value != fact.shown for fact in row.facts.values())
            if differs or (may_hide and _hidden_columns(ledger, row)):
                return True
    return False


def _as_shown(fact: Fact) -> Fact | None:
    """Returns a fact with only the values that players were shown, or None if only secrets have ever set it."""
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
    known.kept, known.unlisted_borders = set(ledger.kept), ledger.unlisted_borders
    for table in (table for table in ledger.tables.values() if not table.private):
        for row in (row for row in ledger.rows(table.id) if not _lies_in_hidden_region(ledger, row)):
            hidden = _hidden_columns(ledger, row)
            shown = ((column, _as_shown(fact)) for column, fact in row.facts.items() if column not in hidden)
            facts = {column: fact for column, fact in shown if fact}
            if facts or hidden or not row.facts:
                known.put(row, facts)
    return known


def uncovered_regions(opening: Ledger, closing: Ledger) -> dict[str, Row]:
    """Returns the regions that a round has explored, each with what the players would have known of it unhidden."""
    uncovered = {}
    for row in opening.rows(REGIONS) if REGIONS in opening.tables else ():
        if hiding_columns(opening, row) and not hiding_columns(closing, closing.row(REGIONS, row.name)):
            columns = (c.id for c in opening.tables[REGIONS].value_columns if c.id in row.facts and not c.secret)
            facts = {column: fact for column in columns if (fact := _as_shown(row.facts[column]))}
            uncovered[row.name] = replace(row, facts=facts)
    return uncovered


def _counted_by_players_alone(row: Row, theirs: Mapping[str, Fact], table: Table) -> dict[str, Fact]:
    """Returns the internal cells, such as a count of rounds, that a secret has kept the true rounds from writing."""
    columns = (column.id for column in table.columns.values() if column.internal and column.id not in row.facts)
    known = {column: theirs[column] for column in columns if column in theirs and theirs[column].value is not None}
    return {column: Fact(None, fact.value, fact.source, fact.firm) for column, fact in known.items()}


def keep_as_shown(true: Ledger, known: Ledger, opening: Ledger) -> None:
    """Stores in the true ledger, as `shown`, what the players know at a round's end. `opening` is the true one's."""
    for table in true.tables.values():
        for row in true.rows(table.id):
            theirs = known.row(table.id, *row.key).facts
            # What was hidden as the round opened is theirs as it stands, once it is hidden no more.
            hidden = _hidden_columns(opening, opening.row(table.id, *row.key)) | _hidden_columns(true, row)
            unseen = hidden - theirs.keys()
            views = {column: theirs[column].value if column in theirs else None for column in row.facts.keys() - unseen}
            facts = {c: replace(row.facts[c], shown=v) for c, v in views.items() if row.facts[c].shown != v}
            if facts := facts | _counted_by_players_alone(row, theirs, table):
                true.put(row, facts)
