"""Which regions the players have not explored."""

from engine.ledger.ledger import Ledger, Row
from engine.rules.table_schema import REGIONS

EXPLORED = "explored"


def hiding_columns(ledger: Ledger, row: Row) -> list[str]:
    """Returns the cells that mark a row as hidden. One that only a secret has changed still does."""
    marks = ledger.tables[row.table].hidden_while.items()
    return [column for column, mark in marks if (fact := row.facts.get(column)) and mark in (fact.value, fact.shown)]


def is_unlisted(ledger: Ledger, region: Row) -> bool:
    """Returns whether the table gives the players nothing of a region but its borders.

    What an action has written there does not count, unless it took the region or explored it.
    """
    table = ledger.tables[REGIONS]
    facts = {c.id: region.facts[c.id] for c in table.value_columns if c.id in region.facts and not c.secret}
    return not any(
        past.shown is not None and (past.source.by_gm or column in ("owner", EXPLORED))
        for column in facts.keys() - set(table.in_plain_sight)
        for past in facts[column].history
    )


def lists_known_regions(ledger: Ledger) -> bool:
    """Returns whether the GM keeps more of the regions than their borders, so that an unlisted one is unexplored."""
    table = ledger.tables[REGIONS]
    columns = (column.id for column in table.value_columns if not (column.secret or column.id in table.in_plain_sight))
    is_kept = any(f"{REGIONS}.{column}" in ledger.kept for column in columns)
    return is_kept or any(hiding_columns(ledger, row) for row in ledger.rows(REGIONS))


def is_unexplored(ledger: Ledger, region: Row) -> bool:
    return bool(hiding_columns(ledger, region)) or (is_unlisted(ledger, region) and lists_known_regions(ledger))
