"""Rolls that are no action of their own: the player's if it was made, or else one that the GM owes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.dice.log import LoggedRoll
from engine.gm_requests import Parts, Sum, added, bounds
from engine.packs.mw_alpha.lookups.modifiers import Occasion
from engine.packs.mw_alpha.state import State
from engine.turns.standing_orders import StandingOrder
from grammar.phrases.order_terms import read_terms


@dataclass(frozen=True)
class SideRoll:
    """`base` is the score and its name. `reported` is a total in the player's post, and `fits` knows their dice."""

    key: Sequence[object]
    label: str
    player: str | None
    base: tuple[str, int | None]
    parts: Parts = ()
    dice: str = "2d6"
    reported: int | None = None
    fits: Callable[[LoggedRoll], bool] | None = None
    private: bool = False


def thrown(state: State, side: SideRoll) -> Sum | None:
    name, score = side.base
    parts = tuple(part for part in ((name, score or 0), *side.parts) if part[1])
    if side.player and side.fits and not side.private:
        settings, fits = state.pack.settings, side.fits
        allowed = (side.dice, settings.dice) if side.dice == settings.improved_dice else (side.dice,)
        made = state.dice.on_the_side(tuple(side.key), side.player, lambda r: r.roll.dice in allowed and fits(r))
        if made and made.total is not None and (score is not None or made.modifier):
            natural, (low, high) = made.total - made.modifier, bounds(made.dice)
            if low <= natural <= high:
                worked_out = Sum(side.label, natural + added(parts), made.dice, natural, parts)
                return Sum(side.label, made.total) if score is None else worked_out
        if side.reported is not None and not state.dice.is_readable:
            return Sum(f"{side.label}, as reported", side.reported)
    lacks = name if score is None else None
    return state.gm_requests.roll(side.key, side.label, side.dice, parts, private=side.private, lacks=lacks)


def declared(state: State, on: Occasion, text: str, post: str) -> Parts:
    """The treasure and artifacts that an order puts on a roll. The treasure is paid at once, win or lose."""
    modifiers = state.modifiers
    terms, named = read_terms(text, state.pack.vocabulary), modifiers.named_artifacts(on.player, text)
    uses_artifacts = named or "artifact" in terms.says or on.roll == "duel"
    parts = modifiers.use(on.player, modifiers.artifacts(on, named)) if uses_artifacts else ()
    may_spend = on.roll not in ("maneuver", "duel") and state.pack.chosen("treasure_in_battle") == "true"
    spends = ("spend" if on.resisting and on.roll != "battle" else "treasure") in terms.says
    if spends and may_spend and state.purse.draw(on.player, "treasure", 1) is not False:
        state.writer("treasure on a roll", post).add(state.held.realm(on.player), "treasure", -1)
        return (*parts, ("treasure", 1))
    return parts


def resistance(state: State, on: Occasion, order: StandingOrder | None, against: SideRoll) -> Sum | None:
    """`against` gives the key, the label and what the occasion itself adds; the realm's own modifiers join it here."""
    modifiers, settings, attribute = state.modifiers, state.pack.settings, on.attribute or ""
    base = (
        against.base if against.base[0] else (state.pack.attribute_name(attribute), state.score(on.player, attribute))
    )
    parts = (*against.parts, *modifiers.standing(on))
    if order and not against.private:
        parts += declared(state, on, order.line, order.post)
        if order.says("liege") and not against.base[0] and (lent := modifiers.liege_score(on.player, attribute)):
            base = f"liege's {state.pack.attribute_name(attribute)}", lent

    def fits(logged: LoggedRoll) -> bool:
        label = logged.label
        return label.resists and (not label.actions or on.roll in label.actions) and label.region in (None, on.region)

    reported = order.terms.total if order and modifiers.once(on.player, f"total of {order.terms.text}") else None
    dice = settings.improved_dice if modifiers.improved(on) else settings.dice
    side = SideRoll(against.key, against.label, on.player, base, parts, dice, reported, fits, against.private)
    return thrown(state, side)
