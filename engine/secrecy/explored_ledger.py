"""The ledger that players may be shown: what they know, with no trace of the regions that they have not explored.

The players' round is resolved with those regions' numbers and borders, since its explorers must find them.
"""

from collections.abc import Callable
from functools import cache

from engine.ledger.borders import neighbour_in, region_finder
from engine.ledger.fog import hiding_columns, is_unlisted, lists_known_regions
from engine.ledger.ledger import Fact, Ledger, Row, bare_name
from engine.rules.table_schema import REALMS, REGIONS, UNSURE, Value


def _without(fact: Fact, is_unseen: Callable[[str], bool]) -> Fact:
    """Returns a cell without the unseen regions that it names."""

    def seen(value: Value | None) -> Value | None:
        if isinstance(value, tuple):
            return tuple(item for item in value if item == UNSURE or not is_unseen(item))
        return None if value and is_unseen(str(value)) else value

    value, shown = seen(fact.value), seen(fact.shown)
    return fact if (value, shown) == (fact.value, fact.shown) else Fact(value, shown, fact.source, fact.firm)


class _Fog:
    """Tells which regions a ledger leaves unexplored, each given as a cell or a key names it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._is_listing, self._numbered = ledger, lists_known_regions(ledger), region_finder(ledger)
        self._named = {bare_name(name): row for row in ledger.rows(REGIONS) if (name := row.text("name"))}
        self.covers = cache(self._covers)

    def _row(self, text: str) -> Row:
        own = self._ledger.row(REGIONS, text)
        return own if own.facts else self._named.get(bare_name(text)) or self._numbered(neighbour_in(text))

    def hides(self, text: str) -> bool:
        """Returns whether the GM has marked a region as unexplored."""
        return bool(hiding_columns(self._ledger, self._row(text)))

    def _covers(self, text: str) -> bool:
        return self.hides(text) or (self._is_listing and is_unlisted(self._ledger, self._row(text)))


def without_unexplored(known: Ledger, later: Ledger | None = None) -> Ledger:
    """Returns the players' ledger without the regions that are unexplored in it, or still are in a `later` one.

    What a realm's own row says stays, as does what an open action has written of a region that no table lists.
    """
    if REGIONS not in known.tables:
        return known
    fog, shown, regions = _Fog(later or known), known.copy(), known.tables[REGIONS]
    for row in (row for row in known.rows(REGIONS) if fog.covers(row.name)):
        unseen = {*regions.in_plain_sight, *hiding_columns(known, row)}
        shown.drop(row)
        if not fog.hides(row.name) and (rest := {c: fact for c, fact in row.facts.items() if c not in unseen}):
            shown.put(row, rest)
    for table in (table for table in known.tables.values() if table.id != REALMS):
        tests = {c.id: fog.covers if c.lists_regions else fog.hides for c in table.value_columns}
        naming = [c.id for c in table.value_columns if c.lists_regions or c.type == "region"]
        for row in shown.rows(table.id) if naming else ():
            shown.put(row, {c: _without(row.facts[c], tests[c]) for c in naming if c in row.facts})
    unlisted = ((name, items) for name, items in known.unlisted_borders.items() if not fog.covers(name))
    shown.unlisted_borders = {name: tuple(item for item in items if not fog.covers(item)) for name, items in unlisted}
    return shown
