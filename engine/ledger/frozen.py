"""The ledger of a finalized round as plain data. This form is stored, so it may only grow."""

from collections.abc import Mapping
from typing import Any

from engine.ledger.ledger import Fact, Ledger, Source
from engine.ledger.sheets import as_value


def to_frozen(ledger: Ledger) -> dict[str, Any]:
    def cell(fact: Fact) -> list[object]:
        source = fact.source
        return [fact.value, fact.shown, fact.firm, source.kind, source.round, source.ref, source.what]

    rows = (row for table in ledger.tables for row in ledger.sorted_rows(table))
    return {
        "kept": sorted(ledger.kept),
        "rows": [[row.table, row.key, {column: cell(fact) for column, fact in row.facts.items()}] for row in rows],
    }


def from_frozen(data: Mapping[str, Any], judged: Ledger) -> Ledger:
    """Returns a frozen ledger. Its values' histories come from `judged`, the same tables as worked out today."""
    ledger = Ledger(judged.tables)
    ledger.kept = set(data["kept"])
    for table, key, cells in (row for row in data["rows"] if row[0] in ledger.tables):
        row, facts = judged.row(table, *key), {}
        for column, (value, shown, firm, *source) in cells.items():
            if column not in ledger.tables[table].columns:
                continue
            today, value, shown = row.facts.get(column), as_value(value), as_value(shown)
            # A post that was withheld when its round was frozen may have been found public since.
            if today and today.value == value and today.shown in (shown, value):
                facts[column] = today
            else:
                past = today and next((f for f in today.history if f.source.round < source[1]), None)
                facts[column] = Fact(value, shown, Source(*source), firm, past)
        ledger.put(row, facts)
    return ledger
