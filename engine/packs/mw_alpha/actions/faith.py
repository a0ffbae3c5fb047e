"""Holy sites and orders, and who leads and follows a faith."""

import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.ledger import Row
from engine.ledger.unknowns import all_of, negated
from engine.ledger.writer import SOMEONE, LedgerWriter
from engine.packs.mw_alpha.actions.courts import roll_named
from engine.packs.mw_alpha.handler import MwAlphaHandler, unsettle
from engine.packs.mw_alpha.lookups.holdings import ORDERS, Holdings
from engine.packs.mw_alpha.state import without_origin
from engine.rules.table_schema import NOBODY

_TIERS, _ENTRENCHED = (5, 10, 20, 40), 2
_ITS_FAITH = "its faith"


def lose_order(writer: LedgerWriter, region: Row, column: str) -> None:
    """The artifacts that an order guards vanish with it."""
    if writer.current(region).text(column) and not any(
        writer.current(region).text(other) for other in ORDERS if other != column
    ):
        for artifact in writer.ledger.where("artifacts", "order", region.name):
            writer.fill(artifact, realm=NOBODY, order=NOBODY)
    writer.set(region, column, NOBODY)


def leave_headship(writer: LedgerWriter, held: Holdings, player: str) -> None:
    for row in held.ledger.where("faiths", "head", player):
        if writer.current(row).holds("head", player):
            writer.set(row, "head", NOBODY)


class OfFaith(MwAlphaHandler):
    @property
    def named_faith(self) -> str | None:
        found = self.state.names.faiths(without_origin(self.action.wording))
        return found[0] if len(found) == 1 else None

    @property
    def faith(self) -> str | None:
        return self.held.faith(self.player) or None

    @property
    def church(self) -> Row:
        return self.held.faith_row(self.faith)

    def need_organized(self) -> bool:
        follows = all_of((self.held.is_organized(self.faith), not self.held.is_cast_out(self.player, self.faith)))
        return self.require(follows, "the realm follows an organized faith")

    def need_head(self) -> None:
        if self.need_organized():
            self.require(self.church.holds("head", self.player), "the ruler is head of the faith")

    def tier_in(self, text: str, faith: str | None) -> int:
        """The tier that the text states, or else the lowest that is not set and has its sites."""
        if stated := re.search(rf"\b({'|'.join(map(str, _TIERS))})\b", text):
            return int(stated[1])
        unset = (tier for tier in _TIERS if not self.held.faith_row(faith).text(f"bonus_{tier}"))
        return next((tier for tier in unset if self.held.sites(faith).at_least(tier) is not False), _TIERS[0])

    def set_bonus(self, writer: LedgerWriter, faith: str | None, text: str, tier: int | None = None) -> None:
        """The higher tiers are like technologies, which the GM enters."""
        tier = tier or self.tier_in(text, faith)
        if faith and self.held.sites(self.faith).at_least(tier) is not False:
            writer.set(
                self.held.faith_row(faith), f"bonus_{tier}", roll_named(self, text) if tier <= _TIERS[1] else None
            )

    def bonus_below(self, writer: LedgerWriter, faith: str | None, tier: int | None = None) -> None:
        for line in [line for line in (*self.action.sub_actions, *self.action.more) if "bonus" in line.casefold()][:1]:
            self.set_bonus(writer, faith, line, tier)


class Convert(OfFaith):
    @property
    def contested_target(self) -> Hashable | None:
        return self.region and (self.action.id, self.region, self.slot or 1)

    @property
    def asset(self) -> Hashable | None:
        return (self.region, "holy_site") if self.region and (self.slot or 1) == 1 else None

    def supporters(self) -> list[str] | None:
        return None if self.owner is None else [self.owner] * bool(self.owner)

    @cached_property
    def resister(self) -> str | None:
        """The region's owner; or for two rounds, the head of the faith that cast it out."""
        realm = self.held.realm(self.owner)
        if realm.text("cast_out") and self.state.round - realm.since("cast_out") <= _ENTRENCHED:
            head = self.held.faith_row(self.held.faith_named(realm.text("cast_out"))).text("head")
            order = self.state.order_on(self, head, self.slot)
            if order and order.stance == "resist" and head != self.player:
                return head
        rival = self.owner if self.held.is_player(self.owner) and self.owner != self.player else None
        return rival if rival and self.is_resisted(rival) is not False else None

    def check(self) -> None:
        self.need_explored()
        self.need_language(self.region)
        if self.says("order"):
            self.violation("A holy order cannot be converted, only purged or replaced.", sure=False)
        if " to " in self.action.wording and self.named_faith and self.faith:
            self.require(self.named_faith == self.faith, "the site is won for the realm's own faith", sure=False)
        if self.asset and self.held.is_of(self.place, "holy_site", self.faith):
            self.require(False, "the site is not of the realm's faith already")
        if not self.resister and (guard := self.held.order_guard(self.place)):
            self.set_target_number((self.entry.rule.tn or 0) + guard)

    def contest(self) -> None:
        if self.resister:
            self.against(self.defence(self.resister, "faith", ("holy order", self.held.order_guard(self.place))))

    def on_success(self, writer: LedgerWriter) -> None:
        if self.asset:
            self.details["where"] = self.where if self.entry.is_hidden else f"the holy site of {self.where}"
            writer.set(self.place, "holy_site", self.faith or self.named_faith)
            if writer.author and writer.sure:
                # The faith would name the realm.
                writer.show(self.place, "holy_site", SOMEONE)


class Purge(MwAlphaHandler):
    def prepare(self) -> None:
        self.only_region(self.held.regions(self.player))

    @property
    def orders(self) -> list[str]:
        return [column for column in ORDERS if self.place.text(column)]

    @property
    def of_order(self) -> bool:
        return self.says("order") or bool(re.search(r"(?i)(?<!in )\border\b", self.action.wording))

    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "order" if self.of_order else "holy_site")

    def check(self) -> None:
        rule = self.entry.rule
        self.need_own_region()
        if self.of_order and self.says("site"):
            self.unclear("the choice of site or order")
        if self.of_order:
            self.require(
                bool(self.orders) or negated(self.place.holds(ORDERS[0], NOBODY)), "the region has a holy order"
            )
            tn = int(self.pack.chosen("purge_order_tn")) + self.figures["holy_order"] * (len(self.orders) > 1)
        else:
            self.require(negated(self.place.holds("holy_site", NOBODY)), "a faith holds the holy site")
            tn = (rule.tn or 0) + self.held.order_guard(self.place)
        self.set_target_number(tn, tn + (rule.great or 0) - (rule.tn or 0))

    def on_success(self, writer: LedgerWriter) -> None:
        if self.of_order and self.region:
            lose_order(writer, self.place, (self.orders or ORDERS[:1])[-1])
        else:
            self.put(writer, holy_site=NOBODY)
        if self.verdict is not Verdict.GREAT_SUCCESS:
            unsettle(writer, self.place)

    def on_failure(self, writer: LedgerWriter) -> None:
        unsettle(writer, self.place)


class SeekAid(OfFaith):
    @property
    def modifies_other_rolls(self) -> bool:
        return True

    @property
    def is_for_another(self) -> bool:
        """Rather than for an own roll against that realm."""
        own = {entry.action.id for entry in self.turn.entries} & set(self.action.mentions) - {self.action.id}
        return bool(self.other_player) and (
            not own or bool(re.search(r"(?i)behalf|'s\b|’s\b|\bby\b", self.action.wording))
        )

    @property
    def shares_faith(self) -> bool | None:
        theirs = self.held.faith(self.other_player)
        return all_of((self.held.is_organized(self.faith), theirs == self.faith if theirs and self.faith else None))

    def aids(self, other: MwAlphaHandler) -> bool:
        named = set(self.action.mentions) - {self.action.id}
        regions = self.terms.regions
        fits = (other.action.id in named or not named) and (other.region in regions or not regions)
        if other.player == self.player:
            return other is not self and fits
        singled_out = bool(named) and (bool(regions) or not other.earlier)
        for_them = self.is_for_another and self.other_player == other.player and self.shares_faith is not False
        return fits and singled_out and for_them

    def check(self) -> None:
        if self.is_for_another:
            self.require(self.shares_faith, "both realms follow one organized faith", sure=False)


class BecomeHead(OfFaith):
    def prepare(self) -> None:
        self.continues = bool(self.realm.holds("head_bid", self.faith or _ITS_FAITH, _ITS_FAITH))
        if self.continues:
            self.as_second_step()

    @property
    def contested_target(self) -> Hashable | None:
        return self.faith and (self.action.id, self.faith)

    def _standing(self, player: str) -> Parts:
        each, followers = self.figures["headship"]["each"], self.held.followers(self.faith)
        backers = [
            other
            for other in followers
            if other != player
            for order in self.state.orders.get(other, ())
            if order.stance == "support" and "head" in order.line.casefold() and player in self.state.named_in(order)
        ]
        all_known = all(row.text("state_faith") is not None for row in self.opening.rows("realms"))
        met = {
            "sole follower": all_known and followers == [player],
            "vacant seat": self.church.holds("head", NOBODY),
            "Holy Land": self.held.title(player) == "holy-land",
        }
        backing = ((f"backing of {self.opening.realm_name(other)}", each) for other in dict.fromkeys(backers))
        return (*backing, *((name, each) for name, holds in met.items() if holds))

    def bonuses(self) -> Parts:
        return self._standing(self.player)

    def check(self) -> None:
        if self.need_organized() and self.church.holds("head", self.player):
            self.require(False, "the ruler is not the head already")
        if not self.continues:
            self.roll = replace(self.roll, full_at=self.figures["headship"]["full"])

    def contest(self) -> None:
        head = self.church.text("head")
        resisted = self.is_resisted(head) if head and self.held.is_player(head) else False
        if resisted is None:
            self.wait("the answer of the sitting head")
        elif resisted and head:
            self.against(self.defence(head, "faith", *self._standing(head)))
        elif self.roll.total is None and any(
            a.contested_target == self.contested_target and a.player != self.player
            for a in self.state.acts(self.action.id)
        ):
            self.need_roll()

    def on_success(self, writer: LedgerWriter) -> None:
        total = self.roll.total
        if self.continues or (total or 0) >= self.figures["headship"]["full"]:
            self.sentence_key = "head" if self.won else None
            if self.faith:
                writer.set(self.church, "head", self.player)
                self.bonus_below(writer, self.faith)
        else:
            self.sentence_key = "begun" if self.won and total is not None else None
            writer.fill(self.realm, head_bid=self.faith or _ITS_FAITH)


class CastOut(OfFaith):
    def check(self) -> None:
        self.need_head()
        theirs = self.held.faith(self.other_player)
        self.require(
            theirs == self.faith if theirs is not None and self.faith else None, "the target follows that faith"
        )

    def contest(self) -> None:
        resisted = self.is_resisted(self.other_player) if self.other_player else None
        if resisted and self.other_player:
            self.against(self.defence(self.other_player, "faith"))
        elif self.other_player:
            self.decide(Verdict.PENDING if resisted is None else Verdict.SUCCESS, "the target's answer")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.other_player:
            writer.fill(self.held.realm(self.other_player), cast_out=self.faith)
            self.tell_of(self.opening.realm_name(self.other_player))


class SetBonus(OfFaith):
    def check(self) -> None:
        tier = self.tier_in(self.action.wording, self.faith)
        self.need_head()
        self.require(self.held.sites(self.faith).at_least(tier), f"the faith has {tier} holy sites")

    def on_success(self, writer: LedgerWriter) -> None:
        self.set_bonus(writer, self.faith, self.action.wording)


class AdoptFaith(OfFaith):
    def check(self) -> None:
        self.require(self.held.is_organized(self.named_faith), "the faith is organized")
        if self.named_faith is None and "faiths" in self.opening.kept:
            self.unclear("the faith")

    def contest(self) -> None:
        head = self.held.faith_row(self.named_faith).text("head")
        if self.held.is_cast_out(self.player, self.named_faith) and head != NOBODY:
            self.by_consent(self.consent(head, "a return to the faith"), "the faith's head")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.named_faith != self.faith:
            leave_headship(writer.uncertain_if(self.named_faith is None), self.held, self.player)
        writer.set(self.realm, "state_faith", self.named_faith)
        self.tell_of(self.named_faith)
        if self.held.is_cast_out(self.player, self.named_faith):
            writer.set(self.realm, "cast_out", NOBODY)


class HolyOrder(OfFaith):
    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "order")

    def check(self) -> None:
        self.need_organized()
        self.require(
            self.held.is_of(self.place, "holy_site", self.faith), "the region's holy site is of the realm's faith"
        )

    def on_success(self, writer: LedgerWriter) -> None:
        if self.region:
            if self.place.text(ORDERS[0]):
                lose_order(writer, self.place, ORDERS[0])
            writer.set(self.place, ORDERS[0], self.faith)


class OrganizeFaith(OfFaith):
    @property
    def is_schism(self) -> bool:
        return self.says("schism") or bool(self.held.is_organized(self.faith))

    def check(self) -> None:
        needed = self.figures["sites_to_organize"]
        self.require(
            None if self.is_schism else self.held.sites(self.faith).at_least(needed),
            f"the faith has {needed} holy sites",
        )

    def on_success(self, writer: LedgerWriter) -> None:
        renamed = re.search(r"\b(?:as|into) (?:the )?([A-Z][\w' ]{2,40})", self.action.wording)
        unchanged = None if self.is_schism else self.faith
        name = renamed[1].strip() if renamed else unchanged or self.given_name
        if not name:
            return
        if name != self.faith:
            leave_headship(writer, self.held, self.player)
            writer.set(self.realm, "state_faith", name)
        for region in self.opening.rows("regions") if name != self.faith and not self.is_schism else ():
            if self.held.is_of(writer.current(region), "holy_site", self.faith):
                writer.set(region, "holy_site", name)
        writer.fill(self.held.faith_row(name), organized=True, head=self.player)
        self.bonus_below(writer, name, _TIERS[0])
        self.sentence_key = "schism" if self.is_schism and self.won else None


class Miracle(OfFaith):
    def check(self) -> None:
        self.need_organized()
