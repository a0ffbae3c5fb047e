"""What a round hands on to the next, and that as plain text."""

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
    """What the rounds so far have sought in posts that may be later than they are.

    `posts` were looked up by id, and `positions` by their place in the dice thread. `owed` are the codes of rolls that
    the GM may yet post. Only a round that has `closed` knows all of those.
    """

    posts: frozenset[str] = frozenset()
    positions: frozenset[int] = frozenset()
    owed: frozenset[str] = frozenset()
    closed: bool = True

    def joined(self, other: "Dependencies") -> "Dependencies":
        return Dependencies(
            self.posts | other.posts,
            self.positions | other.positions,
            self.owed | other.owed,
            self.closed and other.closed,
        )


@dataclass(frozen=True)
class CarriedState:
    """`used` gives, by a roll's post and its place there, the round that used it. `changes` await the GM."""

    ledger: Ledger
    playing: frozenset[str] = frozenset()
    used: Mapping[tuple[str, int], int] = field(default_factory=dict)
    dependencies: Dependencies = Dependencies()
    changes: tuple[LateChange, ...] = ()


def to_text(carried: CarriedState) -> str:
    """Unlike a frozen ledger, this holds every value's history and the order of the rows."""
    ledger, reach, sources = carried.ledger, carried.dependencies, dict[Source, int]()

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
            "used": [(*roll, number) for roll, number in carried.used.items()],
            "reach": [list(reach.posts), list(reach.positions), list(reach.owed)],
            "changes": [(c.round, c.player, c.message, c.needs_gm, c.at and c.at.isoformat()) for c in carried.changes],
        },
        separators=(",", ":"),
    )


@lru_cache(maxsize=2)
def from_text(text: str, pack: Pack) -> CarriedState:
    """The result is shared, so its ledger must be copied before it is written in."""
    data, ledger = json.loads(text), Ledger(pack.tables)
    ledger.kept, sources = set(data["kept"]), [Source(*source) for source in data["sources"]]
    for table, key, histories in data["rows"]:
        facts: dict[str, Fact] = {}
        for column, history in histories.items():
            for value, shown, source, firm in reversed(history):
                facts[column] = Fact(as_value(value), as_value(shown), sources[source], firm, facts.get(column))
        ledger.put(Row(table, tuple(key), {}), facts)
    used = {(post, index): number for post, index, number in data["used"]}
    posts, positions, owed = map(frozenset, data["reach"])
    changes = tuple(
        LateChange(number, player, message, needs_gm, at and datetime.fromisoformat(at))
        for number, player, message, needs_gm, at in data["changes"]
    )
    return CarriedState(ledger, frozenset(data["playing"]), used, Dependencies(posts, positions, owed), changes)
