"""Non-actions and sub-actions that change the ledger, other than deals."""

import re
from collections import defaultdict
from collections.abc import Callable
from math import ceil

from engine.findings import Finding, Severity
from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row
from engine.ledger.unknowns import all_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.actions.faith import leave_headship
from engine.packs.mw_alpha.actions.reputation import SEATED, TOP, free_seats, is_seated_elsewhere, shift
from engine.packs.mw_alpha.lookups.holdings import ORDERS
from engine.packs.mw_alpha.phases.deals import counted_in
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, thrown
from engine.packs.mw_alpha.state import State
from engine.rules.pack import PLAIN_REALM
from engine.rules.table_schema import NOBODY
from engine.turns.apply_rulings import actions_in
from engine.turns.standing_orders import StandingOrder

_GUARDED, _CONTEST_AID, _AID_TN = 3, 2, 12


class NonAction:
    def __init__(self, state: State, order: StandingOrder) -> None:
        self.state, self.order, self.held, self.player = state, order, state.held, order.player
        self.realm, self.name = state.held.realm(order.player), state.opening.realm_name(order.player)
        self.writer: LedgerWriter = state.writer("a non-action", order.post)

    def note(self, code: str, severity: Severity, message: str) -> None:
        self.state.add_note(self.player, Finding(code, severity, message, line=self.order.line))

    def need(self, holds: bool | None, condition: str) -> bool:
        if holds is False:
            self.note("needs-unmet", "warning", f"This is possible only if {condition}. By the tables, that is not so.")
        return holds is not False

    def name_capital(self) -> None:
        region = self.held.region(next(iter(self.order.terms.regions), None))
        old = self.realm.text("capital")
        lost = old == NOBODY or self.held.region(old).holds("owner", self.player) is False
        if region.name and lost and self.need(region.holds("owner", self.player), "the region is the realm's own"):
            self.writer.set(self.realm, "capital", region.name)
            self.state.add_news("capital", realm=self.name, where=f"region {region.name}")

    def resign(self) -> None:
        if self.state.opening.where("faiths", "head", self.player):
            leave_headship(self.writer, self.held, self.player)
            self.state.add_news("resigns", realm=self.name)

    def disband(self) -> None:
        for amount in self.order.terms.amounts:
            if (column := counted_in(amount)) not in ("units", "naval_units"):
                continue
            count = amount.count or self.state.purse.left(self.player, column) or 0
            if self.need(self.state.purse.draw(self.player, column, count), "the realm has so many units to spare"):
                self.writer.add(self.realm, column, -count)

    def spend_favor(self) -> None:
        organization = named_row(self.order.terms.text, self.held.organizations())
        if organization is None:
            if "reputations" in self.state.opening.kept:
                self.note("order-unclear", "info", "The line does not make the organization clear.")
            return
        name, row = organization.name, self.writer.current(self.held.reputation(self.player, organization.name))
        left_blank = "reputations.favors" in self.state.opening.kept and "favors" not in row.facts
        favors = 0 if left_blank else row.number("favors")
        rank = self.state.held_after.rank(self.player, name)
        raises = "raise-reputation" in self.order.terms.actions
        if not self.need(None if favors is None else favors > 0, f"{name} owes the realm a favor"):
            return
        if raises and rank is not None and rank + 1 >= SEATED:
            held = self.state.held_after
            seat = (
                rank < TOP and free_seats(held, name, rank + 1) > 0 and not is_seated_elsewhere(held, self.player, name)
            )
            if not self.need(seat, "the realm can take a free seat at that rank"):
                return
        self.writer.add(row, "favors", -1)
        if raises:
            shift(self.writer, self.held, self.player, name, 1)
        self.state.add_news("favor-rank" if raises else "favor", realm=self.name, organization=name)

    def entrust(self) -> None:
        text, held = self.order.terms.text, self.held
        artifact = named_row(text, held.of_realm("artifacts", self.player))
        hero = named_row(text, held.of_realm("heroes", self.player))
        region = held.region(next(iter(self.order.terms.regions), None))
        if artifact and hero:
            self.writer.fill(artifact, hero=hero.name, order=NOBODY)
        elif artifact and region.name and self.order.says("order"):
            room = len(self.writer.ledger.where("artifacts", "order", region.name)) < _GUARDED
            if self.need(
                all_of((negated(region.holds(ORDERS[0], NOBODY)), room)),
                f"a holy order there guards under {_GUARDED} artifacts",
            ):
                self.writer.fill(artifact, hero=NOBODY, order=region.name)

    def swear(self) -> None:
        state, held = self.state, self.held
        named = state.named_in(self.order)
        if len(named) != 1 or self.order.says("vassal"):
            return
        liege, title = named[0], held.title(self.player)
        lieges = ("great-kingdom", "empire") if title in (PLAIN_REALM, None) else ("empire",)
        fit = all_of(
            (title != "empire", held.realm(liege).holds("title", *lieges), self.player not in held.lieges(liege))
        )
        if not self.need(fit, "the liege is a Great Kingdom or an Empire, and outranks the vassal"):
            return
        accepted = any(o.says("vassal") and self.player in state.named_in(o) for o in state.orders.get(liege, ()))
        by_action = all(
            any(o.under and o.says("swear", "vassal") for o in state.orders.get(p, ())) for p in (self.player, liege)
        )
        if accepted and (by_action or state.have_venue(self.player, liege) is not False):
            self.writer.set(self.realm, "liege", liege)
            state.add_news("vassal", realm=self.name, other=state.opening.realm_name(liege))
            return
        self.note(
            "deal-unconfirmed",
            "info",
            "Both realms must post a vassalage, as an action, at an event or through an embassy.",
        )
        if not state.closed:
            state.add_note(liege, Finding("unanswered", "info", f"{self.name} offers to become your vassal."))

    def give_in(self) -> None:
        if any(region.holds("unrest", "rebellion") for region in self.held.regions(self.player)):
            self.state.fallen.add(self.player)
            self.state.add_news("yields", realm=self.name)

    def flag_full_action(self) -> None:
        order, pack = self.order, self.state.pack
        if order.under is None or order.under.rule.id != "event" or order.stance or order.says("contest"):
            return
        if order.says("give", "receive"):
            meant = ["exchange-post"] if order.terms.slots and order.says("give") else []
        else:
            read = actions_in(re.sub(r"(?i)^\W*sub\W?actions?\W*", "1. ", order.line), pack)[:1]
            meant = [action.id for action in read if action.id in order.terms.actions]
        for rule in (pack.actions[name] for name in meant):
            if rule.rolled or rule.special or rule.waits:
                message = f"{rule.name} takes a full action, so it does not count as a sub-action."
                self.note("needs-full-action", "info", message)


_BY_CUE: dict[str, Callable[[NonAction], None]] = {
    "capital": NonAction.name_capital,
    "resign": NonAction.resign,
    "disband": NonAction.disband,
    "favor": NonAction.spend_favor,
    "give": NonAction.entrust,
    "swear": NonAction.swear,
    "yield": NonAction.give_in,
}


def carry_out(state: State, order: StandingOrder) -> None:
    non_action = NonAction(state, order)
    non_action.flag_full_action()
    for cue in (cue for cue in _BY_CUE if order.says(cue) and order.is_firm):
        _BY_CUE[cue](non_action)


def _contest_roll(state: State, order: StandingOrder, kind: str, aid: int = 0) -> Sum | None:
    player, terms = order.player, order.terms
    hero: Row | None = named_row(terms.text, state.held.of_realm("heroes", player))
    attribute = terms.attribute or ""
    score = state.score(player, attribute)
    if hero:
        base = hero.name, hero.number("score")
    elif order.says("ruler"):
        base = state.pack.attribute_name(attribute), score
    else:
        base = f"half {state.pack.attribute_name(attribute)}", score and ceil(score / 2)
    label = f"The {kind}: {state.opening.realm_name(player)}"
    if terms.total is not None and not state.dice.is_readable:
        return Sum(label, terms.total + aid)
    side = SideRoll(
        (kind, order.post, terms.text),
        label,
        player,
        base,
        (("aid", aid),),
        fits=lambda r: kind in r.roll.label.casefold(),
    )
    return thrown(state, side)


def _hold_contest(state: State, kind: str, orders: list[StandingOrder]) -> None:
    allies = [order for order in orders if order.says("support", "aid") and state.named_in(order)]
    rivals = [order for order in orders if order not in allies]
    if len({order.player for order in rivals}) < 2:
        return
    helped = [(state.named_in(order), _contest_roll(state, order, kind)) for order in allies]
    aided = [player for named, roll in helped if roll and roll.total >= _AID_TN for player in named]
    rolls = [_contest_roll(state, order, kind, _CONTEST_AID * aided.count(order.player)) for order in rivals]
    made = [roll for roll in rolls if roll]
    if len(made) == len(rolls) and all(roll for _, roll in helped):
        highest = max(roll.total for roll in made)
        best = [order.player for order, roll in zip(rivals, made, strict=True) if roll.total == highest]
        outcome = "contest" if len(best) == 1 else "contest-tied"
        state.add_news(outcome, made, winner=state.opening.realm_name(best[0]), contest=kind)


def hold_contests(state: State) -> None:
    """Contests go by their word, such as "joust". An entry names an attribute or a hero, or gives a total."""
    kinds = state.pack.orders["contest"][0].split("|")[::-1]
    entries = defaultdict(list)
    for order in (order for orders in state.orders.values() for order in orders):
        terms, at_event = order.terms, order.under and order.under.rule.id == "event"
        kind = next((word for word in kinds if word in order.line.casefold()), None)
        if not (kind and at_event) or terms.actions - {"event"}:
            continue
        if terms.attribute or terms.total or named_row(terms.text, state.held.of_realm("heroes", order.player)):
            entries[kind].append(order)
    for kind, orders in entries.items():
        _hold_contest(state, kind, orders)
