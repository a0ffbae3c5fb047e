"""What a round hands on to the next, and how that is written as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from engine.ledger.ledger import Fact, Ledger, Row, Source
from engine.ledger.sheets import as_value
from engine.rules.pack import Pack


@dataclass(frozen=True)
class CarriedState:
    """What a round hands on to the next.

    `used_rolls` gives, by a roll's post and its place there, the round that used it.
    """

    ledger: Ledger
    playing: frozenset[str] = frozenset()
    used_rolls: Mapping[tuple[str, int], int] = field(default_factory=dict)


def to_text(carried: CarriedState) -> str:
    """Returns the state as JSON, the same for equal states.

    Unlike a frozen ledger, it holds every value's history and the order of the rows.
    """
    ledger, sources = carried.ledger, dict[Source, int]()

    def history(fact: Fact) -> list[object]:
        return [(f.value, f.shown, sources.setdefault(f.source, len(sources)), f.firm) for f in fact.history]

    return json.dumps(
        {
            "rows": [
                (table, row.key, {column: history(fact) for column, fact in row.facts.items()})
                for table in ledger.tables
                for row in ledger.rows(table)
            ],
            "sources": [(source.kind, source.round, source.ref, source.what) for source in sources],
            "kept": sorted(ledger.kept),
            "playing": sorted(carried.playing),
            "used_rolls": sorted((*roll, number) for roll, number in carried.used_rolls.items()),
        },
        separators=(",", ":"),
    )


@lru_cache(maxsize=2)
def from_text(text: str, pack: Pack) -> CarriedState:
    """Reads what `to_text` wrote. The result is shared, so its ledger must be copied before it is written in."""
    data, ledger = json.loads(text), Ledger(pack.tables)
    ledger.kept, sources = set(data["kept"]), [Source(*source) for source in data["sources"]]
    for table, key, histories in data["rows"]:
        facts: dict[str, Fact] = {}
        for column, history in histories.items():
            for value, shown, source, firm in reversed(history):
                facts[column] = Fact(as_value(value), as_value(shown), sources[source], firm, facts.get(column))
        ledger.put(Row(table, tuple(key), {}), facts)
    used_rolls = {(post, index): number for post, index, number in data["used_rolls"]}
    return CarriedState(ledger, frozenset(data["playing"]), used_rolls)
