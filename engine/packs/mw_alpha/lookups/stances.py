"""Finds which of a realm's standing orders resists, supports or allows another realm's action."""

from collections.abc import Sequence
from dataclasses import replace

from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.turns.standing_orders import OPPOSITE, StandingOrder


def is_general(order: StandingOrder) -> bool:
    """Returns whether an order could be about any action. "Accept Pottery from Slag" names none, but is not."""
    about_else = order.under or order.has_cue("allow", "give", "receive", "passage", "duel")
    return not order.terms.actions and not about_else


def best_order(
    orders: Sequence[tuple[StandingOrder, Sequence[str]]], roll: RollContext, slot: int | None
) -> StandingOrder | None:
    """Returns the standing order that fits an action most closely. Each comes with the players that it names."""
    fits = []
    for index, (order, named) in enumerate(orders):
        terms = order.terms
        general = is_general(order) and bool(order.has_cue("everything") or named or terms.regions)
        if order.stance is None or not (roll.kind in terms.actions or general):
            continue
        in_place = roll.region in terms.regions and not (slot and terms.slots and slot not in terms.slots)
        if order.has_cue("except"):
            meant = replace(order, stance=OPPOSITE[order.stance]) if roll.player in named or in_place else order
            fits.append(((0, not general, index), meant))
        elif (roll.player in named or not named) and (in_place or not terms.regions):
            fits.append(((bool(named) + bool(terms.regions), not general, index), order))
    best = max(fits, key=lambda fit: fit[0])[1] if fits else None
    return best if best and best.stance else None
