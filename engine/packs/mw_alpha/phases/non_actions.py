"""Non-actions and sub-actions that change the ledger, other than deals."""

from engine.findings import Finding, Severity, unmet
from engine.ledger.ledger import Row
from engine.ledger.unknowns import all_of, negated
from engine.packs.mw_alpha import orders
from engine.packs.mw_alpha.ids import TitleId
from engine.packs.mw_alpha.lookups.facts import described
from engine.packs.mw_alpha.lookups.holdings import HOLY_ORDERS, SEATED_RANK, TOP_RANK
from engine.packs.mw_alpha.shared.effects import change_rank, leave_headship
from engine.packs.mw_alpha.state import State, regions_in, remarks_in
from engine.rules.pack import PLAIN_REALM
from engine.rules.table_schema import NOBODY
from engine.rulings import line_key
from engine.turns.standing_orders import StandingOrder
from grammar.reading import SideOrder

_MOST_GUARDED = 3


class _NonAction:
    """One order, with a method for each thing that it may ask for."""

    def __init__(self, state: State, order: StandingOrder[SideOrder]) -> None:
        self.state, self.order, self.holdings, self.player = state, order, state.holdings, order.player
        self.realm, self.name = state.holdings.realm(order.player), state.opening.realm_name(order.player)
        self.names = state.names_in(order)
        self.writer = state.writer("a non-action", order.post)

    def note(self, code: str, severity: Severity, message: str) -> None:
        self.state.add_note(self.player, Finding(code, severity, message, line=self.order.terms.line))

    def require(self, holds: bool | None, condition: str, fact: str) -> bool:
        if holds is False:
            self.note("needs-unmet", "warning", unmet("This", condition, fact))
        return holds is not False

    def first_region(self, places: orders.Places) -> Row:
        return self.holdings.region(next(iter(places.numbers or regions_in(places, self.names)), None))

    def replace_lost_capital(self, terms: orders.CapitalChoice) -> None:
        old = self.realm.text("capital")
        if old != NOBODY and self.holdings.region(old).is_one_of("owner", self.player) is not False:
            return
        region = self.first_region(terms.regions)
        is_own, fact = region.is_one_of("owner", self.player), described(self.state.opening, region, "owner")
        if region.name and self.require(is_own, "the region is the realm's own", fact):
            self.writer.set(self.realm, "capital", region.name)
            self.state.add_news("capital", realm=self.name, where=f"region {region.name}")

    def resign_headship(self) -> None:
        if self.state.opening.where("faiths", "head", self.player):
            leave_headship(self.writer, self.holdings, self.player)
            self.state.add_news("resigns", realm=self.name)

    def disband_units(self, terms: orders.Disbanding) -> None:
        spending = self.state.spending
        for troops in terms.troops:
            left = spending.left(self.player, troops.column)
            count, condition = troops.count or left or 0, "the realm has so many units to spare"
            if self.require(spending.draw(self.player, troops.column, count), condition, f"it has {left}"):
                self.writer.add(self.realm, troops.column, -count)

    def spend_favor(self, terms: orders.FavorSpent) -> None:
        is_kept = "reputations" in self.state.opening.kept
        organization = (self.names.needed_row if is_kept else self.names.row)(terms.clause, "organizations")
        if organization is None:
            if is_kept and not self.names.doubts:
                self.note("order-unclear", "info", "The line does not make the organization clear.")
            return
        name, row = organization.name, self.writer.current(self.holdings.reputation(self.player, organization.name))
        left_blank = "reputations.favors" in self.state.opening.kept and "favors" not in row.facts
        favors, closing = 0 if left_blank else row.number("favors"), self.state.closing_holdings
        rank, raises = closing.rank(self.player, name), terms.raises_rank
        listed = {row.key[1]: row for row in self.holdings.benefits(name, favors=True)}
        bought = None if raises else self.names.row_among(terms.clause, listed)
        cost = (bought and bought.number("cost")) or 1
        owed = f"{name} owes the realm {'a favor' if cost == 1 else f'{cost} favors'}"
        fact = f"it owes {favors if favors and favors > 0 else 'none'}"
        if self.names.doubts or not self.require(None if favors is None else favors >= cost, owed, fact):
            return
        if bought:
            condition, fact = f"the realm has rank {bought.number('rank')} with {name}", f"it has rank {rank}"
            if not self.require(self.holdings.has_rank_for(self.player, bought), condition, fact):
                return
        if raises and rank is not None and rank + 1 >= SEATED_RANK:
            is_free = rank < TOP_RANK and closing.free_seats(name, rank + 1) > 0
            may_sit = is_free and not closing.is_seated_elsewhere(self.player, name)
            fact = "it has a seat with another organization" if is_free else f"no seat is free above rank {rank}"
            if not self.require(may_sit, "the realm can take a free seat at that rank", fact):
                return
        is_owed = favors is not None or self._confirm_favor(name)
        if is_owed is False:
            self.note("needs-unmet", "info", f"The GM says that {name} owes the realm no favor.")
            return
        writer = self.writer.uncertain_if(is_owed is None)
        writer.add(row, "favors", -cost)
        if raises:
            change_rank(writer, self.holdings, self.player, name, 1)
        if is_owed and bought:
            self.state.add_news("favor-listed", realm=self.name, organization=name, favor=bought.key[1])
        elif is_owed:
            self.state.add_news("favor-rank" if raises else "favor", realm=self.name, organization=name)

    def _confirm_favor(self, organization: str) -> bool | None:
        line = self.order.terms.line
        question = (
            f"{self.name} spends a favor: “{line}”. The tables do not count its favors. Does {organization} owe one?"
        )
        return self.state.gm_requests.confirm(("favor", self.player, organization, line_key(line)), question)

    def entrust_artifact(self, terms: orders.Entrusting) -> None:
        artifacts, heroes = (self.holdings.of_realm(table, self.player) for table in ("artifacts", "heroes"))
        for artifact in self.names.rows(terms.clause, "artifacts", among=artifacts):
            self._entrust(artifact, self.names.row(terms.clause, "heroes", among=heroes), terms)

    def _entrust(self, artifact: Row, hero: Row | None, terms: orders.Entrusting) -> None:
        if hero:
            self.writer.set_known(artifact, hero=hero.name, order=NOBODY)
        elif terms.is_to_holy_order and (region := self.first_region(terms.regions)).name:
            has_room = len(self.writer.ledger.where("artifacts", "order", region.name)) < _MOST_GUARDED
            can_guard = all_of((negated(region.is_one_of(HOLY_ORDERS[0], NOBODY)), has_room))
            fact = described(self.state.opening, region, "holy_order") if has_room else f"it guards {_MOST_GUARDED}"
            if self.require(can_guard, f"a holy order there guards under {_MOST_GUARDED} artifacts", fact):
                self.writer.set_known(artifact, hero=NOBODY, order=region.name)

    def swear_vassalage(self) -> None:
        state, holdings, named = (
            self.state,
            self.holdings,
            self.names.players(self.order.terms.clause, self.order.terms.clause),
        )
        if len(named) != 1:
            return
        liege, title = named[0], holdings.title(self.player)
        higher = (TitleId.GREAT_KINGDOM, TitleId.EMPIRE) if title in (PLAIN_REALM, None) else (TitleId.EMPIRE,)
        may_serve = title != TitleId.EMPIRE and self.player not in holdings.lieges(liege)
        fits = may_serve and holdings.realm(liege).is_one_of("title", *higher)
        ranks = (described(state.opening, holdings.realm(each), "title", "liege") for each in (liege, self.player))
        fact = "; ".join(filter(None, ranks))
        if not self.require(fits, "the liege is a Great Kingdom or an Empire, and outranks the vassal", fact):
            return
        taken = [each for each in state.standing(orders.VassalTaken, liege) if self.player in state.named_in(each)]
        by_action = self.order.under and any(each.under for each in taken)
        can_deal, other = by_action or state.can_deal(self.player, liege) is not False, state.opening.realm_name(liege)
        question = f"{self.name} swears fealty to {other}, which has not confirmed it. Does it go through?"
        is_sworn = can_deal and (bool(taken) or state.gm_requests.confirm(("fealty", self.player, liege), question))
        if is_sworn:
            self.writer.set(self.realm, "liege", liege)
            state.add_news("vassal", realm=self.name, other=other)
            return
        if is_sworn is False and state.closed:
            why = "the offer is not taken up" if can_deal else "they have no embassy, and do not meet at an event"
            state.lapsed_deals.append({"realm": self.name, "other": other, "goods": "its fealty", "why": why})
        message = "Both realms must post a vassalage, as an action, at an event or through an embassy."
        self.note("deal-unconfirmed", "info", message)
        if not state.closed:
            state.add_note(liege, Finding("unanswered", "info", f"{self.name} offers to become your vassal."))

    def yield_to_rebels(self) -> None:
        if any(region.is_one_of("unrest", "rebellion") for region in self.holdings.regions(self.player)):
            self.state.fallen_rulers.add(self.player)
            self.state.add_news("yields", realm=self.name)

    def flag_full_action(self, terms: orders.FullAction) -> None:
        rule = self.state.pack.actions[terms.action]
        if rule.rolled or rule.special or rule.waits:
            message = f"{rule.name} takes a full action, so it does not count as a sub-action."
            self.note("needs-full-action", "info", message)


def carry_out(state: State, order: StandingOrder[SideOrder]) -> None:
    non_action = _NonAction(state, order)
    match order.terms:
        case orders.FullAction():
            non_action.flag_full_action(order.terms)
        case orders.CapitalChoice():
            non_action.replace_lost_capital(order.terms)
        case orders.Resignation():
            non_action.resign_headship()
        case orders.Disbanding():
            non_action.disband_units(order.terms)
        case orders.FavorSpent():
            non_action.spend_favor(order.terms)
        case orders.Entrusting():
            non_action.entrust_artifact(order.terms)
        case orders.Fealty():
            non_action.swear_vassalage()
        case orders.Surrender():
            non_action.yield_to_rebels()


def release_prisoners(state: State, player: str) -> None:
    """Frees each hero whom the captor's post may let go, if the GM agrees. The rules have no such order."""
    held = [hero for hero in state.closing.where("heroes", "captor", player) if hero.is_one_of("status", "captured")]
    readings = (post.reading for post in state.turns[player].posts if held and not (post.late or post.withdrawn))
    name, quotes = state.opening.realm_name(player), dict[str, str]()
    for release in (each for remarks in remarks_in(readings) for each in remarks.releases):
        named = [row for each in state.names.find(release.sentence, "heroes", among=held) for row in each.rows.values()]
        quotes |= {hero.name: release.sentence.text for hero in named or (held if release.is_of_any else ())}
    for hero in (hero for hero in held if hero.name in quotes):
        question = f"{name} wrote “{quotes[hero.name]}” Does its prisoner {hero.name} go free?"
        if state.gm_requests.confirm(("release", player, hero.name), question):
            state.writer("a release").set_known(hero, status="free", captor=NOBODY)
            state.add_news("released", realm=name, prisoner=hero.name)
