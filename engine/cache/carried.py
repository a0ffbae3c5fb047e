"""What a round hands on to the next, and how that is written as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from engine.ledger.ledger import Fact, Ledger, Row, Source
from engine.ledger.sheets import as_value
from engine.rules.pack import Pack
from engine.verdicts.results import LateChange


@dataclass(frozen=True)
class Dependencies:
    """What the rounds so far have looked for in posts that may be later than they are.

    `posts` were looked up by id, and `positions` by their place in the dice thread. `roll_codes` are those of the rolls
    that the GM may yet post. Only a round that has `closed` knows all of those.
    """

    posts: frozenset[str] = frozenset()
    positions: frozenset[int] = frozenset()
    roll_codes: frozenset[str] = frozenset()
    closed: bool = True


@dataclass(frozen=True)
class CarriedState:
    """What a round hands on to the next.

    `used_rolls` gives, by a roll's post and its place there, the round that used it. `changes` await the GM.
    """

    ledger: Ledger
    playing: frozenset[str] = frozenset()
    used_rolls: Mapping[tuple[str, int], int] = field(default_factory=dict)
    dependencies: Dependencies = Dependencies()
    changes: tuple[LateChange, ...] = ()


def to_text(carried: CarriedState) -> str:
    """Returns the state as JSON. Unlike a frozen ledger, it holds every value's history and the order of the rows."""
    ledger, dependencies, sources = carried.ledger, carried.dependencies, dict[Source, int]()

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
            "kept": list(ledger.kept),
            "playing": list(carried.playing),
            "used_rolls": [(*roll, number) for roll, number in carried.used_rolls.items()],
            "dependencies": [list(dependencies.posts), list(dependencies.positions), list(dependencies.roll_codes)],
            "changes": [(c.round, c.player, c.message, c.needs_gm, c.at and c.at.isoformat()) for c in carried.changes],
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
    posts, positions, roll_codes = map(frozenset, data["dependencies"])
    dependencies = Dependencies(posts, positions, roll_codes)
    changes = tuple(
        LateChange(number, player, message, needs_gm, at and datetime.fromisoformat(at))
        for number, player, message, needs_gm, at in data["changes"]
    )
    return CarriedState(ledger, frozenset(data["playing"]), used_rolls, dependencies, changes)
