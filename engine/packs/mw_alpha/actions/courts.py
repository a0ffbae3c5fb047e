"""Identities, embassies and the ends of vassalage."""

from functools import cached_property

from engine.findings import Verdict
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler, unsettle
from engine.packs.mw_alpha.lookups.modifiers import Occasion
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, resistance, thrown
from engine.rules.table_schema import NOBODY
from grammar.phrases.order_terms import read_terms

_RETALIATION = 12


def roll_named(act: MwAlphaHandler, text: str) -> str | None:
    """The kind of roll that a new identity or bonus is for, as the tables write it."""
    terms = read_terms(text, act.pack.vocabulary)
    rolled = [rule.name for name in sorted(terms.actions) if (rule := act.pack.actions[name]).rolled]
    return "resist " * ("resisting" in terms.says) + rolled[0] if len(rolled) == 1 else None


class Identity(MwAlphaHandler):
    def check(self) -> None:
        if self.says("battle", "maneuver") and not roll_named(self, self.terms.text):
            self.violation("A cultural identity cannot be for maneuvering or battle.", sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "identity", roll := roll_named(self, self.terms.text))
        self.tell_of(roll and roll.lower().replace("resist", "resisting"))


class PermanentIdentity(MwAlphaHandler):
    @property
    def fresh(self) -> list[MwAlphaHandler]:
        return [act for act in self.state.acts("cultural-identity", self.player) if act.may_succeed]

    def contest(self) -> None:
        self.require(
            bool(self.fresh) or negated(self.realm.holds("identity", NOBODY)), "the realm has a cultural identity"
        )

    def on_success(self, writer: LedgerWriter) -> None:
        identity = writer.current(self.realm).text("identity")
        writer.uncertain_if(not identity).include(self.realm, "permanent_identities", identity or "unnamed")
        writer.set(self.realm, "identity", NOBODY)


class Embassy(MwAlphaHandler):
    @cached_property
    def host(self) -> str | None:
        """Players often name the host only by its region, or in brackets."""
        named = self.state.names.players(self.terms.text, self.player)
        owner = self.owner if self.held.is_player(self.owner) else None
        return self.other_player or owner or (named[0] if len(named) == 1 else None)

    def check(self) -> None:
        self.need_language(self.held.realm(self.host).text("capital"))

    def contest(self) -> None:
        if self.host:
            self.details["other"] = name = self.opening.realm_name(self.host)
            mutual = any(act.other_player == self.player for act in self.state.acts("embassy", self.host))
            self.by_consent(mutual or self.consent(self.host, "an embassy"), name)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.host:
            self.sentence_key = "opened" if self.won else None
            writer.include(self.realm, "embassies", self.host)
            writer.include(self.held.realm(self.host), "embassies", self.player)


class BreakVassalage(MwAlphaHandler):
    def check(self) -> None:
        self.require(negated(self.realm.holds("liege", NOBODY)), "the realm has a liege")

    def _retaliation(self, liege: str) -> bool | None:
        """Whether the liege puts the capital into unrest."""
        order = self.state.order_on(self, liege)
        self.details["other"] = name = self.opening.realm_name(liege)
        if not order or order.stance != "resist":
            roll = self.pack.attribute_name("diplomacy")
            self.tell_other(liege, f"is breaking its vassalage. You may object, and roll {roll} against it.")
            return False if order or self.state.closed else None
        side = SideRoll(("object", *self.key), f"Resist: {name} against {self.public_name}", None, ("", None))
        theirs = resistance(self.state, Occasion(liege, self.action.id, "diplomacy", resisting=True), order, side)
        base = self.pack.attribute_name("diplomacy"), self.state.score(self.player, "diplomacy")
        ours = thrown(self.state, SideRoll(("leave", *self.key), f"Parting: {self.public_name}", None, base))
        self.sums += [made for made in (ours, theirs) if made]
        return theirs.total > ours.total and theirs.total >= _RETALIATION if ours and theirs else None

    def on_success(self, writer: LedgerWriter) -> None:
        liege = self.realm.text("liege") or self.other_player
        writer.set(self.realm, "liege", NOBODY)
        upset = self._retaliation(liege) if liege else None
        if upset is not False and liege:
            unsettle(writer.uncertain_if(upset is None), self.held.region(self.realm.text("capital")))
        if upset is not None and self.verdict is Verdict.SUCCESS:
            self.sentence_key = "unrest" if upset else "peaceful"
