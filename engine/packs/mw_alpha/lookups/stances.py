"""Finds which of a realm's standing orders resists, supports or allows another realm's action."""

from collections.abc import Sequence
from dataclasses import replace

from engine.ledger.ledger import Row
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.orders import OPPOSITE, Position
from engine.rules.table_schema import REGIONS
from engine.turns.standing_orders import StandingOrder


def row_id(row: Row) -> str:
    """Returns what stands for a row among the targets of an order. For a region, that is its number."""
    return row.name if row.table == REGIONS else f"{row.table}/{row.name}"


def best_order(
    orders: Sequence[tuple[StandingOrder[Position], Sequence[str], Sequence[str]]], roll: RollContext, slot: int | None
) -> StandingOrder[Position] | None:
    """Returns the standing order that fits an action best. Each comes with the players and targets in it."""
    fits: list[tuple[tuple[int, bool, int], StandingOrder[Position] | None]] = []
    for index, (order, named, targets) in enumerate(orders):
        terms = order.terms
        general = terms.is_general and bool(terms.covers_all or named or targets)
        if not (roll.kind in terms.actions or general):
            continue
        in_place = (roll.row or roll.region) in targets and not (slot and terms.slots and slot not in terms.slots)
        is_chosen, is_narrowed = roll.column in terms.columns, bool(roll.column and terms.columns)
        if terms.has_exception:
            is_excepted = roll.player in named or in_place or (is_chosen and not (named or targets))
            stance = OPPOSITE[terms.stance] if is_excepted and (is_chosen or not is_narrowed) else terms.stance
            fits.append(((0, not general, index), stance and replace(order, terms=replace(terms, stance=stance))))
        elif (roll.player in named or not named) and (in_place or not targets) and (is_chosen or not is_narrowed):
            fits.append(((bool(named) + bool(targets) + is_chosen, not general, index), order))
    return max(fits, key=lambda fit: fit[0])[1] if fits else None
