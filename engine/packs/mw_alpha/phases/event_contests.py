"""Jousts, races and the other contests that realms enter as sub-actions of an event."""

from collections import defaultdict

from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.packs.mw_alpha.orders import ContestEntry
from engine.packs.mw_alpha.phases.commanders import half
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, make_roll
from engine.packs.mw_alpha.state import State
from engine.turns.standing_orders import StandingOrder

_AID_BONUS, _AID_TN = 2, 12
_Entry = StandingOrder[ContestEntry]


def hold_contests(state: State) -> None:
    """Holds a contest for each word, such as "joust". An entry names an attribute or a hero, or gives a total."""
    entries = defaultdict(list)
    for order in state.all_standing(ContestEntry):
        if _hero(state, order) or order.terms.attribute or order.terms.total or state.names_in(order).doubts:
            entries[order.terms.contest].append(order)
    for kind, orders in entries.items():
        allies = [order for order in orders if order.terms.aids and state.named_in(order)]
        rivals = [order for order in orders if order not in allies]
        if len({order.player for order in rivals}) > 1 and not any(state.names_in(order).doubts for order in orders):
            _hold_contest(state, kind, rivals, allies)


def _hold_contest(state: State, kind: str, rivals: list[_Entry], allies: list[_Entry]) -> None:
    helping = [(state.named_in(order), _roll(state, order, kind)) for order in allies]
    aided = [player for named, roll in helping if roll and roll.total >= _AID_TN for player in named]
    rolls = [roll for order in rivals if (roll := _roll(state, order, kind, _AID_BONUS * aided.count(order.player)))]
    if len(rolls) == len(rivals) and all(roll for _, roll in helping):
        highest = max(roll.total for roll in rolls)
        best = [order.player for order, roll in zip(rivals, rolls, strict=True) if roll.total == highest]
        news = "contest" if len(best) == 1 else "contest-tied"
        state.add_news(news, rolls, winner=state.opening.realm_name(best[0]), contest=kind)


def _hero(state: State, order: _Entry) -> Row | None:
    return state.names_in(order).row(
        order.terms.clause, "heroes", among=state.holdings.of_realm("heroes", order.player)
    )


def _roll(state: State, order: _Entry, kind: str, aid: int = 0) -> Sum | None:
    """Returns an entrant's roll, with a hero's score, the ruler's, or for anyone else half the ruler's."""
    name, score = state.named_score(order.player, order.terms.attribute or "")
    if hero := _hero(state, order):
        name, score = hero.name, hero.number("score")
    elif not order.terms.is_by_ruler:
        name, score = f"half {name}", half(score)
    key, label = (kind, order.post, order.terms.clause.text), f"The {kind}: {state.opening.realm_name(order.player)}"
    if order.terms.total is not None and not state.dice.is_readable:
        return Sum(label, order.terms.total + aid)
    parts = (("aid", aid),)
    roll = SideRoll(key, label, order.player, (name, score), parts, fits=lambda r: kind in r.roll.label.casefold())
    return make_roll(state, roll)
