"""Borders in the ledger: those that the GM has written, and those that the map adds to them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from engine.ledger.ledger import Fact, Ledger, Row, Source, bare_name, natural_order
from engine.ledger.stated_facts import is_from_gm
from engine.rules.pack import Pack
from engine.rules.table_schema import REGIONS, region_name

BORDERS = "borders"
# Two regions, in the order that `pair_of` gives.
Pair = tuple[str, str]
# The kind of each border, in the GM's word for it. A plain border's is empty.
Borders = Mapping[Pair, str]


@dataclass(frozen=True)
class MapBorders:
    """What the map called `name` shows from a `round` on."""

    round: int
    name: str
    regions: tuple[str, ...]
    borders: Borders


def pair_of(one: str, other: str) -> Pair:
    first, second = sorted((one, other), key=lambda name: (natural_order((name,)), name))
    return first, second


def in_order(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=natural_order)


def border_kinds(pack: Pack) -> Mapping[str, list[str]]:
    """Returns the kinds of border that the rules know, each with the words for it."""
    kinds: Mapping[str, list[str]] = pack.figures.get("border_words", {})
    return kinds


def border_kind(text: str, pack: Pack) -> str:
    """Returns the kind that the rules take a text like "14 light blue" for. A plain border's is empty."""
    return next((kind for kind, words in border_kinds(pack).items() if any(w in text.casefold() for w in words)), "")


def neighbour_in(item: str) -> str:
    """Returns the region in an item of a Borders cell."""
    return region_name(item) or item


def border_item(region: str, kind: str, pack: Pack) -> str:
    """Returns an item of a Borders cell. Rules that know no kinds of border get none."""
    return f"{region} {kind}" if kind and border_kinds(pack) else region


def has_borders(ledger: Ledger) -> bool:
    return REGIONS in ledger.tables and BORDERS in ledger.tables[REGIONS].columns


def region_of(row: Row) -> str:
    """Returns a row's region as the map names it. Some games keep a key like "Region 014" as it was typed."""
    number = bare_name(row.name).removeprefix("region").strip().lstrip("0").upper()
    return number if number == region_name(row.name) else row.name


def region_finder(ledger: Ledger) -> Callable[[str], Row]:
    """Returns a function from a region, as the map names it, to its row."""
    rows = {bare_name(region_of(row)): row for row in ledger.rows(REGIONS)}
    return lambda region: rows.get(bare_name(region)) or ledger.row(REGIONS, region)


def rows_with_own_borders(ledger: Ledger) -> dict[str, Row]:
    """Returns the regions whose borders the GM has written in a sheet or a ruling."""
    rows = (row for row in ledger.sorted_rows(REGIONS) if row.value(BORDERS) is not None) if has_borders(ledger) else ()
    return {region_of(row): row for row in rows if not row.facts[BORDERS].source.by_map and is_from_gm(row, BORDERS)}


def standing_borders(ledger: Ledger, of_map: Borders, pack: Pack) -> dict[Pair, str]:
    """Returns the GM's own borders, and the map's between regions for which the GM has given no full list."""
    own, written = rows_with_own_borders(ledger), dict[Pair, str]()
    for region, row in own.items():
        for item in row.items(BORDERS):
            pair = pair_of(region, neighbour_in(item))
            written[pair] = border_kind(item, pack) or written.get(pair, "")
    closed = {region for region, row in own.items() if row.knows_all_items(BORDERS)}
    borders = {pair: kind for pair, kind in of_map.items() if closed.isdisjoint(pair)}
    for pair, kind in written.items():
        borders[pair] = of_map[pair] if pair in of_map and border_kind(of_map[pair], pack) == kind else kind
    return borders


def withdraw_map(ledger: Ledger) -> None:
    """Takes out what `apply_map` wrote, so that a round's sheets and rulings meet only the GM's own borders."""
    for row in ledger.rows(REGIONS) if has_borders(ledger) else ():
        if (fact := row.facts.get(BORDERS)) and fact.source.by_map:
            rest = {column: each for column, each in (dict(row.facts) | {BORDERS: fact.earlier}).items() if each}
            ledger.drop(row)
            if rest or REGIONS in ledger.kept:
                ledger.put(row, rest)


def apply_map(ledger: Ledger, drawn: MapBorders, pack: Pack) -> None:
    """Writes the borders of each region for which the GM has written none.

    In a table that the GM keeps whole, a row says that its region is known. So a region gets no new row there, and
    its borders go in the ledger's `unlisted_borders`.
    """
    if not has_borders(ledger):
        return
    standing, items = standing_borders(ledger, drawn.borders, pack), defaultdict(list)
    for one, other in in_order(pair for pair in standing if set(pair) <= set(drawn.regions)):
        items[one].append(border_item(other, standing[one, other], pack))
        items[other].append(border_item(one, standing[one, other], pack))
    own, source, unlisted = rows_with_own_borders(ledger), Source("map", drawn.round, drawn.name), {}
    row_of = region_finder(ledger)
    for region in drawn.regions:
        row, value = row_of(region), tuple(items[region])
        if REGIONS in ledger.kept and not ledger.has(row):
            unlisted[region] = value
        elif region_of(row) not in own:
            ledger.put(row, {BORDERS: Fact(value, value, source, earlier=row.facts.get(BORDERS))})
    ledger.unlisted_borders = unlisted
