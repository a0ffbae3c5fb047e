"""The modifiers in force, and how much of a check's modifier neither the tables nor the post account for."""

from collections.abc import Collection

from engine.gm_requests import Parts
from engine.ledger.ledger import Ledger, Row
from engine.ledger.stated_facts import is_from_gm
from engine.packs.kingmaker.orders import DIE, Check


def modifiers_in_force(ledger: Ledger, table: str, round_: int) -> list[Row]:
    rows = (row for row in ledger.sorted_rows(table) if row.number("value") and not row.flag("over"))
    return [row for row in rows if (row.number("since") or 0) <= round_]


def known_modifier(stat: str, kingdom: Row, ledger: Ledger, round_: int, due: Collection[int]) -> Parts | None:
    """Returns the statistic with the open modifiers and what is `due`, or None if it is not known."""
    if (value := kingdom.number(stat)) is None:
        return None
    rows = (row for row in modifiers_in_force(ledger, "modifiers", round_) if row.text("stat") == stat)
    listed = ((row.name, row.number("value") or 0) for row in rows)
    return (stat.title(), value), *listed, *(("the rules", each) for each in due if each)


def _labelled_bonuses(check: Check) -> int:
    """Returns the sum of the bonuses that have a word beside them, like "+ 2 (festival)"."""
    return sum(each.value for each in check.modifiers[1:] if each.cause and each.value > 0)


def unaccounted_modifier(
    check: Check, stat: str, kingdom: list[Row], ledger: Ledger, round_: int, due: Collection[int]
) -> int | None:
    """Returns what the modifier has beyond the statistic and the open modifiers, or None if the statistic is unknown.

    `kingdom` is its row as the month opened and as it stands now. `due` is what the rules add to this check.
    """
    known = [value for row in kingdom if (value := row.number(stat)) is not None]
    if not known:
        return None
    rows = modifiers_in_force(ledger, "modifiers", round_)
    listed = [row.number("value") or 0 for row in rows if row.text("stat") == stat]
    most = (
        max(known)
        + sum(each for each in due if each > 0)
        + max(_labelled_bonuses(check), sum(value for value in listed if value > 0))
    )
    # A statistic that a player gives may have the penalties in it already.
    penalties = sum(value for value in (*listed, *due) if value < 0) if is_from_gm(kingdom[0], stat) else 0
    if not check.modifiers:
        return (check.roll.total or 0) - DIE - most - penalties
    bonuses = sum(each.value for each in check.modifiers if each.value > 0)
    return max(bonuses - most, check.roll.modifier - most - penalties)
