"""Rolls that are no action of their own, such as a defender's. The GM makes those that the player has not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.dice.log import LoggedRoll
from engine.gm_requests import Parts, Sum, dice_range, sum_parts
from engine.packs.mw_alpha.ids import BonusId
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.lookups.stances import row_id
from engine.packs.mw_alpha.orders import Outlay, Position
from engine.packs.mw_alpha.state import State
from engine.resolve.names import PlayerNames
from engine.turns.standing_orders import StandingOrder
from grammar.reading import Mention

# The name of what is added to the dice, and its value if that is known.
Score = tuple[str, int | None]


@dataclass(frozen=True)
class SideRoll:
    """A roll that is needed. `fits` knows it among the `player`'s dice, and `reported` is a total in their post.

    With no `dice`, it takes the game's usual ones.
    """

    key: Sequence[object]
    label: str
    player: str | None = None
    base: Score | None = None
    parts: Parts = ()
    dice: str | None = None
    reported: int | None = None
    fits: Callable[[LoggedRoll], bool] | None = None
    private: bool = False


def make_roll(state: State, roll: SideRoll) -> Sum | None:
    """Returns the player's own roll, or else the GM's. Asks the GM for it, and returns None, while there is neither."""
    name, score = roll.base or ("", None)
    parts = tuple(part for part in ((name, score or 0), *roll.parts) if part[1])
    settings, fits = state.pack.settings, roll.fits
    dice = roll.dice or settings.dice
    if roll.player and fits and not roll.private:
        allowed = (dice, settings.dice) if dice == settings.improved_dice else (dice,)
        key, by_gm = tuple(roll.key), state.holdings.organization(roll.player) is not None
        own = state.dice.take_side_roll(key, roll.player, lambda r: r.roll.dice in allowed and fits(r), by_gm)
        if own and own.total is not None and (score is not None or own.modifier):
            natural, (low, high) = own.total - own.modifier, dice_range(own.dice)
            if low <= natural <= high:
                worked_out = Sum(roll.label, natural + sum_parts(parts), own.dice, natural, parts)
                return Sum(roll.label, own.total) if score is None else worked_out
        if roll.reported is not None and not state.dice.is_readable:
            return Sum(f"{roll.label}, as reported", roll.reported)
    lacks = name if score is None else None
    return state.gm_requests.request_roll(roll.key, roll.label, dice, parts, private=roll.private, lacks=lacks)


def spend_on_roll(state: State, context: RollContext, outlay: Outlay, names: PlayerNames, post: str) -> Parts:
    """Uses the artifacts and the treasure that an order puts on a roll. The treasure is paid at once, win or lose."""
    modifiers, player = state.modifiers, context.player
    named = names.rows(outlay.artifacts, "artifacts", among=state.holdings.of_realm("artifacts", player))
    uses_artifacts = named or outlay.any_artifact or context.kind == "duel"
    parts = modifiers.use_artifacts(player, modifiers.usable_artifacts(context, named)) if uses_artifacts else ()
    may_spend = context.kind not in ("maneuver", "duel") and state.pack.chosen("treasure_in_battle") == "true"
    if outlay.treasure and may_spend and state.spending.draw(player, "treasure", 1) is not False:
        state.writer("treasure on a roll", post).add(state.holdings.realm(player), "treasure", -1)
        return (*parts, (BonusId.TREASURE, 1))
    return parts


def roll_to_resist(
    state: State, context: RollContext, order: StandingOrder[Position] | None, roll: SideRoll
) -> Sum | None:
    """Makes a defender's roll, with the realm's modifiers and dice, and its ruler's score unless `roll` has a base."""
    modifiers, settings, player = state.modifiers, state.pack.settings, context.player
    attribute = context.attribute or ""
    base, parts = roll.base or state.named_score(player, attribute), (*roll.parts, *modifiers.automatic(context))
    if order and not roll.private:
        parts += spend_on_roll(state, context, order.terms.outlay, state.names_in(order), order.post)
        if order.terms.uses_liege and not roll.base and (lent := modifiers.borrow_liege_score(player, attribute)):
            base = f"liege's {state.pack.attribute_name(attribute)}", lent

    def fits(logged: LoggedRoll) -> bool:
        label, here = logged.label, logged.label.region in (None, context.region)
        # The GM's label starts with the organization's name, as in "The Salt Guild resists".
        resists = label.resists or ("resist" in label.stems and state.holdings.organization(player) is not None)
        if not (resists and here and (not label.actions or context.kind in label.actions)):
            return False
        namings, target = state.targets_named(Mention(logged.roll.label), label.actions), context.row or context.region
        named = [row_id(row) for naming in namings if naming.is_clear for row in naming.rows.values()]
        return target in named or not (named and target)

    reported = order.terms.total if order and modifiers.use_once(player, f"total of {order.terms.clause}") else None
    dice = settings.improved_dice if modifiers.has_improved_dice(context) else settings.dice
    roll = replace(roll, player=player, base=base, parts=parts, dice=dice, reported=reported, fits=fits)
    return make_roll(state, roll)
