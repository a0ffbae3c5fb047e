"""Events, cultural identities, embassies and breaking vassalage."""

from functools import cached_property

from engine.findings import Verdict
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.actions.described import DescribedAction
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.lookups.wording import roll_name, rolls_in_words
from engine.packs.mw_alpha.orders import EventOrder, IdentityOrder
from engine.packs.mw_alpha.shared.effects import cause_unrest
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, make_roll, roll_to_resist
from engine.rules.table_schema import NOBODY

_RETALIATION_TN = 12


class Event(DescribedAction):
    def on_success(self, writer: LedgerWriter) -> None:
        """Has the closer call the event what its host does."""
        super().on_success(writer)
        hosted = self.order.hosted if isinstance(self.order, EventOrder) else None
        if self.won and (name := hosted or self.state.event_named(self.order.details)):
            self.sentence_key, self.details["thing"] = "hosts" if hosted else "attends", name


class CulturalIdentity(MwAlphaHandler):
    order: IdentityOrder

    def check(self) -> None:
        if self.order.is_for_battle and not self.order.roll:
            self.violation("A cultural identity cannot be for maneuvering or battle.", sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "identity", roll := roll_name(self.order.roll, self.pack))
        self.name_in_closer(roll and roll.lower().replace("resist", "resisting"))
        if kind := self.order.roll:
            self.details["aim"] = ("resistance to " if kind.resists else "") + rolls_in_words(kind.action, self.pack)


class PermanentIdentity(MwAlphaHandler):
    def contest(self) -> None:
        gains_one = any(each.may_succeed for each in self.state.handlers_for(ActionId.CULTURAL_IDENTITY, self.player))
        has_one = negated(self.realm.is_one_of("identity", NOBODY))
        self.require(gains_one or has_one, "the realm has a cultural identity", fact="it has none")

    def on_success(self, writer: LedgerWriter) -> None:
        identity = writer.current(self.realm).text("identity")
        writer.uncertain_if(not identity).add_item(self.realm, "permanent_identities", identity or "unnamed")
        writer.set(self.realm, "identity", NOBODY)


class Embassy(MwAlphaHandler):
    @cached_property
    def host(self) -> str | None:
        """The player who receives the embassy, whom a line often names only by a region, or in brackets."""
        if self.other_player or self.awaits_name:
            return self.other_player
        owner = self.holdings.region(self.region or self.named_region()).text("owner")
        return owner if self.holdings.is_player(owner) else self.names.player(self.order.details, needed=True)

    def check(self) -> None:
        self.require_language(self.holdings.realm(self.host).text("capital"))

    def contest(self) -> None:
        if self.host:
            self.details["other"] = name = self.opening.realm_name(self.host)
            theirs = self.state.handlers_for(ActionId.EMBASSY, self.host)
            mutual = any(embassy.other_player == self.player for embassy in theirs)
            self.decide_by_consent(mutual or self.ask_consent(self.host, "an embassy"), name)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.host:
            self.sentence_key = "opened" if self.won else None
            writer.add_item(self.realm, "embassies", self.host)
            writer.add_item(self.holdings.realm(self.host), "embassies", self.player)


class BreakVassalage(MwAlphaHandler):
    def check(self) -> None:
        self.require(negated(self.realm.is_one_of("liege", NOBODY)), "the realm has a liege", fact="it has none")

    def _roll_retaliation(self, liege: str) -> bool | None:
        """Returns whether the liege objects and puts the capital into unrest."""
        state, order = self.state, self.order_of(liege)
        self.details["other"] = name = self.opening.realm_name(liege)
        if not order or order.terms.stance != "resist":
            attribute = self.pack.attribute_name(Attribute.DIPLOMACY)
            self.notify(liege, f"is breaking its vassalage. You may object, and roll {attribute} against it.")
            return False if order or state.closed else None
        objection = SideRoll(("object", *self.key), f"Resist: {name} against {self.public_name}")
        context = RollContext(liege, self.action.id, Attribute.DIPLOMACY, resisting=True)
        theirs = roll_to_resist(state, context, order, objection)
        base = state.named_score(self.player, Attribute.DIPLOMACY)
        ours = make_roll(state, SideRoll(("leave", *self.key), f"Parting: {self.public_name}", base=base))
        self.sums += filter(None, (ours, theirs))
        return theirs.total > ours.total and theirs.total >= _RETALIATION_TN if ours and theirs else None

    def on_success(self, writer: LedgerWriter) -> None:
        liege = self.realm.text("liege") or self.other_player
        writer.set(self.realm, "liege", NOBODY)
        retaliates = self._roll_retaliation(liege) if liege else None
        if retaliates is not False and liege:
            cause_unrest(writer.uncertain_if(retaliates is None), self.holdings.capital(self.player))
        if retaliates is not None and self.verdict is Verdict.SUCCESS:
            self.sentence_key = "unrest" if retaliates else "peaceful"
