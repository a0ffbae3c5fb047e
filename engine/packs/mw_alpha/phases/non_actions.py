"""Non-actions and sub-actions that change the ledger, other than deals."""

import re

from engine.findings import Finding, Severity
from engine.ledger.name_lookup import named_row
from engine.ledger.unknowns import all_of, negated
from engine.packs.mw_alpha.ids import ActionId, TitleId
from engine.packs.mw_alpha.lookups.holdings import HOLY_ORDERS, SEATED_RANK, TOP_RANK, UNITS
from engine.packs.mw_alpha.lookups.wording import column_counted
from engine.packs.mw_alpha.shared.effects import change_rank, leave_headship
from engine.packs.mw_alpha.state import State
from engine.rules.pack import PLAIN_REALM
from engine.rules.table_schema import NOBODY
from engine.turns.apply_rulings import actions_in
from engine.turns.standing_orders import StandingOrder

_MOST_GUARDED = 3


class _NonAction:
    """One order, with a method for each thing that it may ask for. `region` is the first that it names."""

    def __init__(self, state: State, order: StandingOrder) -> None:
        self.state, self.order, self.holdings, self.player = state, order, state.holdings, order.player
        self.realm, self.name = state.holdings.realm(order.player), state.opening.realm_name(order.player)
        self.region = state.holdings.region(next(iter(order.terms.regions), None))
        self.writer = state.writer("a non-action", order.post)

    def note(self, code: str, severity: Severity, message: str) -> None:
        self.state.add_note(self.player, Finding(code, severity, message, line=self.order.line))

    def require(self, holds: bool | None, condition: str) -> bool:
        if holds is False:
            self.note("needs-unmet", "warning", f"This is possible only if {condition}. By the tables, that is not so.")
        return holds is not False

    def replace_lost_capital(self) -> None:
        region, old = self.region, self.realm.text("capital")
        lost = old == NOBODY or self.holdings.region(old).is_one_of("owner", self.player) is False
        is_own = region.is_one_of("owner", self.player)
        if region.name and lost and self.require(is_own, "the region is the realm's own"):
            self.writer.set(self.realm, "capital", region.name)
            self.state.add_news("capital", realm=self.name, where=f"region {region.name}")

    def resign_headship(self) -> None:
        if self.state.opening.where("faiths", "head", self.player):
            leave_headship(self.writer, self.holdings, self.player)
            self.state.add_news("resigns", realm=self.name)

    def disband_units(self) -> None:
        spending = self.state.spending
        for amount in self.order.terms.amounts:
            if (column := column_counted(amount)) in UNITS:
                count = amount.count or spending.left(self.player, column) or 0
                if self.require(spending.draw(self.player, column, count), "the realm has so many units to spare"):
                    self.writer.add(self.realm, column, -count)

    def spend_favor(self) -> None:
        organization = named_row(self.order.terms.text, self.holdings.organizations())
        if organization is None:
            if "reputations" in self.state.opening.kept:
                self.note("order-unclear", "info", "The line does not make the organization clear.")
            return
        name, row = organization.name, self.writer.current(self.holdings.reputation(self.player, organization.name))
        left_blank = "reputations.favors" in self.state.opening.kept and "favors" not in row.facts
        favors, closing = 0 if left_blank else row.number("favors"), self.state.closing_holdings
        rank, raises = closing.rank(self.player, name), ActionId.RAISE_REPUTATION in self.order.terms.actions
        if not self.require(None if favors is None else favors > 0, f"{name} owes the realm a favor"):
            return
        if raises and rank is not None and rank + 1 >= SEATED_RANK:
            is_free = rank < TOP_RANK and closing.free_seats(name, rank + 1) > 0
            may_sit = is_free and not closing.is_seated_elsewhere(self.player, name)
            if not self.require(may_sit, "the realm can take a free seat at that rank"):
                return
        self.writer.add(row, "favors", -1)
        if raises:
            change_rank(self.writer, self.holdings, self.player, name, 1)
        self.state.add_news("favor-rank" if raises else "favor", realm=self.name, organization=name)

    def entrust_artifact(self) -> None:
        artifact = named_row(self.order.terms.text, self.holdings.of_realm("artifacts", self.player))
        hero = named_row(self.order.terms.text, self.holdings.of_realm("heroes", self.player))
        if artifact and hero:
            self.writer.set_known(artifact, hero=hero.name, order=NOBODY)
        elif artifact and self.region.name and self.order.has_cue("order"):
            has_room = len(self.writer.ledger.where("artifacts", "order", self.region.name)) < _MOST_GUARDED
            can_guard = all_of((negated(self.region.is_one_of(HOLY_ORDERS[0], NOBODY)), has_room))
            if self.require(can_guard, f"a holy order there guards under {_MOST_GUARDED} artifacts"):
                self.writer.set_known(artifact, hero=NOBODY, order=self.region.name)

    def swear_vassalage(self) -> None:
        state, holdings, named = self.state, self.holdings, self.state.named_in(self.order)
        if len(named) != 1 or self.order.has_cue("vassal"):
            return
        liege, title = named[0], holdings.title(self.player)
        higher = (TitleId.GREAT_KINGDOM, TitleId.EMPIRE) if title in (PLAIN_REALM, None) else (TitleId.EMPIRE,)
        may_serve = title != TitleId.EMPIRE and self.player not in holdings.lieges(liege)
        fits = may_serve and holdings.realm(liege).is_one_of("title", *higher)
        if not self.require(fits, "the liege is a Great Kingdom or an Empire, and outranks the vassal"):
            return
        ours, theirs = (state.orders.get(player, ()) for player in (self.player, liege))
        accepted = any(order.has_cue("vassal") and self.player in state.named_in(order) for order in theirs)
        by_action = all(
            any(order.under and order.has_cue("swear", "vassal") for order in own) for own in (ours, theirs)
        )
        if accepted and (by_action or state.can_deal(self.player, liege) is not False):
            self.writer.set(self.realm, "liege", liege)
            state.add_news("vassal", realm=self.name, other=state.opening.realm_name(liege))
            return
        message = "Both realms must post a vassalage, as an action, at an event or through an embassy."
        self.note("deal-unconfirmed", "info", message)
        if not state.closed:
            state.add_note(liege, Finding("unanswered", "info", f"{self.name} offers to become your vassal."))

    def yield_to_rebels(self) -> None:
        if any(region.is_one_of("unrest", "rebellion") for region in self.holdings.regions(self.player)):
            self.state.fallen_rulers.add(self.player)
            self.state.add_news("yields", realm=self.name)

    def flag_full_action(self) -> None:
        """Notes a sub-action of an event that takes an action of its own."""
        order, pack = self.order, self.state.pack
        if order.under is None or order.under.rule.id != ActionId.EVENT or order.stance or order.has_cue("contest"):
            return
        if order.has_cue("give", "receive"):
            meant: list[str] = [ActionId.EXCHANGE_POST] if order.terms.slots and order.has_cue("give") else []
        else:
            read = actions_in(re.sub(r"(?i)^\W*sub\W?actions?\W*", "1. ", order.line), pack)[:1]
            meant = [action.id for action in read if action.id in order.terms.actions]
        for rule in (pack.actions[name] for name in meant):
            if rule.rolled or rule.special or rule.waits:
                message = f"{rule.name} takes a full action, so it does not count as a sub-action."
                self.note("needs-full-action", "info", message)


# The keys are cues of `[orders]` in `pack.toml`.
_BY_CUE = {
    "capital": _NonAction.replace_lost_capital,
    "resign": _NonAction.resign_headship,
    "disband": _NonAction.disband_units,
    "favor": _NonAction.spend_favor,
    "give": _NonAction.entrust_artifact,
    "swear": _NonAction.swear_vassalage,
    "yield": _NonAction.yield_to_rebels,
}


def carry_out(state: State, order: StandingOrder) -> None:
    non_action = _NonAction(state, order)
    non_action.flag_full_action()
    for cue, method in _BY_CUE.items():
        if order.has_cue(cue) and order.is_firm:
            method(non_action)
