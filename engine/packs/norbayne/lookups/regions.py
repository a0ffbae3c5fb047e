"""Reads the Regions table: a region's name, kind, units and neighbours."""

from collections.abc import Sequence
from itertools import takewhile
from string import punctuation

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.unknowns import CountRange
from engine.packs.norbayne.orders import ARMS
from engine.rules.table_schema import REALMS, REGIONS


def region_key(text: str) -> str:
    """Returns "14B" for "Region 14 (below)". A name stays as it is."""
    bare = text.strip().casefold().removeprefix("region").lstrip()
    number = "".join(takewhile(str.isdecimal, bare))
    rest = bare.removeprefix(number).removeprefix(".0").strip(f"{punctuation} –—")
    if not number or rest not in ("", "b", "below", "belowground", "underground"):
        return text.strip()
    return (number.lstrip("0") or "0") + ("B" if rest else "")


def find_region(ledger: Ledger, text: str | None) -> Row:
    """Returns the row that a region's number or name means."""
    key = region_key(text or "")
    for row in ledger.rows(REGIONS):
        if bare_name(key) in (bare_name(region_key(row.name)), bare_name(row.text("name") or row.name)):
            return row
    return ledger.row(REGIONS, key)


def regions_of(ledger: Ledger, player: str) -> list[Row]:
    return ledger.where(REGIONS, "owner", player)


def count_vassal_regions(ledger: Ledger, player: str) -> int:
    return sum(len(regions_of(ledger, vassal.name)) for vassal in ledger.where(REALMS, "liege", player))


def region_name(region: Row) -> str:
    return region.text("name") or (f"region {region.name}" if region.name[:1].isdigit() else region.name)


def kind_of(region: Row) -> str | None:
    key = region_key(region.name)
    return region.text("kind") or ("underground" if key[:1].isdigit() and key.endswith("B") else None)


def units_in(region: Row) -> int | None:
    """Returns how many units stand in a region. A table with no column for ships or flyers has none."""
    unknown = region.number("land") is None or any(map(region.is_undecided, ARMS))
    return None if unknown else sum(region.number(arm) or 0 for arm in ARMS)


def are_adjacent(one: Row, other: Row) -> bool | None:
    """Returns whether two regions touch. An underground one touches only its own kind and the region above it."""
    keys = [region_key(region.name) for region in (one, other)]
    numbered = all(key[:1].isdigit() for key in keys)
    if numbered and keys[0].endswith("B") != keys[1].endswith("B"):
        return keys[0].removesuffix("B") == keys[1].removesuffix("B")
    for region, beside in ((one, other), (other, one)):
        if {region_key(beside.name), beside.text("name")} & set(map(region_key, region.items("borders"))):
            return True
    return False if one.knows_all_items("borders") or other.knows_all_items("borders") else None


def largest_block(regions: Sequence[Row]) -> CountRange:
    """Returns how many of the regions hang together: by the known borders, and if the unknown ones exist too."""

    def largest(*joined: bool | None) -> int:
        left, best = list(regions), 0
        while left:
            block = [left.pop()]
            for region in block:
                block += (near := [other for other in left if are_adjacent(region, other) in joined])
                left = [other for other in left if other not in near]
            best = max(best, len(block))
        return best

    return CountRange(largest(True), largest(True, None))
