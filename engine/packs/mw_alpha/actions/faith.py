"""Holy sites and holy orders, and who leads and follows a faith."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from engine.gm_requests import Parts
from engine.ledger.ledger import Row
from engine.ledger.unknowns import all_of, negated
from engine.ledger.writer import SOMEONE, LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import Attribute, TitleId
from engine.packs.mw_alpha.lookups.facts import sites_held, standing_in_faith
from engine.packs.mw_alpha.lookups.holdings import HOLY_ORDERS
from engine.packs.mw_alpha.lookups.wording import roll_name, rolls_in_words
from engine.packs.mw_alpha.orders import (
    AidOrder,
    BonusOrder,
    ConversionOrder,
    FaithBonus,
    HeadBacking,
    HeadshipOrder,
    OrganizingOrder,
    PurgeOrder,
)
from engine.packs.mw_alpha.shared.effects import cause_unrest, leave_headship
from engine.packs.mw_alpha.state import regions_in
from engine.rules.table_schema import NOBODY, REALMS
from grammar.inflection import counted, listed

# The numbers of holy sites at which a faith gains a bonus.
_TIERS = (5, 10, 20, 40)
_ROUNDS_HEAD_MAY_RESIST = 2
_UNKNOWN_FAITH = "its faith"


def _remove_holy_order(writer: LedgerWriter, region: Row, column: str) -> None:
    """Removes an order. With the region's last one, the artifacts that it guards vanish."""
    if [order for order in HOLY_ORDERS if writer.current(region).text(order)] == [column]:
        for artifact in writer.ledger.where("artifacts", "order", region.name):
            writer.set_known(artifact, realm=NOBODY, order=NOBODY)
    writer.set(region, column, NOBODY)


class FaithAction(MwAlphaHandler):
    """The base of actions about the realm's own `faith`."""

    @property
    def faith(self) -> str | None:
        return self.holdings.faith(self.player) or None

    @property
    def faith_row(self) -> Row:
        return self.holdings.faith_row(self.faith)

    def require_organized(self) -> bool:
        cast_out = self.holdings.is_cast_out(self.player, self.faith)
        follows = all_of((self.holdings.is_organized(self.faith), not cast_out))
        fact = standing_in_faith(self.holdings, self.player, self.faith)
        advice = None if cast_out else "Organize your faith or adopt an organized one first."
        return self.require(follows, "the realm follows an organized faith", fact=fact, advice=advice)

    def require_sites(self, needed: int) -> None:
        count = self.holdings.site_count(self.faith)
        advice = f"Win {counted(needed - count.most, 'more holy site')} first, or tell the GM if the tables are wrong."
        fact = sites_held(self.holdings, self.faith)
        self.require(count.at_least(needed), f"the faith has {needed} holy sites", fact=fact, advice=advice)

    def faith_of(self, player: str | None) -> str:
        """Returns what a realm follows, as the `fact` of a requirement."""
        return self.described(self.holdings.realm(player), "state_faith")

    def require_head(self) -> None:
        if self.require_organized():
            fact = self.described(self.faith_row, "head")
            self.require(self.faith_row.is_one_of("head", self.player), "the ruler is head of the faith", fact=fact)

    def open_tier(self, faith: str | None) -> int:
        """Returns the lowest tier that is not set and has its sites."""
        unset = (tier for tier in _TIERS if not self.holdings.faith_row(faith).text(f"bonus_{tier}"))
        return next((tier for tier in unset if self.holdings.site_count(faith).at_least(tier) is not False), _TIERS[0])

    def set_bonus(
        self, writer: LedgerWriter, faith: str | None, bonus: FaithBonus | None, tier: int | None = None
    ) -> None:
        """Writes a tier's bonus. The two highest are like technologies, and are left for the GM to enter."""
        tier = tier or (bonus and bonus.tier) or self.open_tier(faith)
        if bonus and faith and self.holdings.site_count(self.faith).at_least(tier) is not False:
            roll = roll_name(bonus.roll, self.pack) if tier <= _TIERS[1] else None
            writer.set(self.holdings.faith_row(faith), f"bonus_{tier}", roll)


class Convert(FaithAction):
    order: ConversionOrder

    @property
    def contested_target(self) -> Hashable | None:
        return self.region and (self.action.id, self.region, self.slot or 1)

    @property
    def asset(self) -> Hashable | None:
        return (self.region, "holy_site") if self.region and (self.slot or 1) == 1 else None

    def supporters(self) -> list[str] | None:
        if self.owner is None:
            return None
        return [self.owner] if self.owner else []

    @cached_property
    def resister(self) -> str | None:
        """The player who resists: the region's owner, or for two rounds the head of the faith that cast it out."""
        realm = self.holdings.realm(self.owner)
        if realm.text("cast_out") and self.state.round - realm.unchanged_since("cast_out") <= _ROUNDS_HEAD_MAY_RESIST:
            head = self.holdings.faith_row(self.holdings.faith_named(realm.text("cast_out"))).text("head")
            order = self.order_of(head)
            if order and order.terms.stance == "resist" and head != self.player:
                return head
        rival = self.owner if self.holdings.is_player(self.owner) and self.owner != self.player else None
        return rival if rival and self.is_resisted_by(rival) is not False else None

    def check(self) -> None:
        self.require_explored()
        self.require_language(self.region)
        if self.order.is_on_holy_order:
            self.violation("A holy order cannot be converted, only purged or replaced.", sure=False)
        if self.order.says_to_what and self.named_faith and self.faith:
            condition = "the site is won for the realm's own faith"
            self.require(self.named_faith == self.faith, condition, sure=False, fact=self.faith_of(self.player))
        if self.asset and self.holdings.is_of_faith(self.place, "holy_site", self.faith):
            self.require(
                False, "the site is not of the realm's faith already", fact=self.described(self.place, "holy_site")
            )
        if not self.resister and (guard := self.holdings.holy_order_bonus(self.place)):
            self.set_target_number((self.entry.rule.tn or 0) + guard)

    def contest(self) -> None:
        if self.resister:
            guard = "holy order", self.holdings.holy_order_bonus(self.place)
            self.decide_against(self.resisting_roll(self.resister, Attribute.FAITH, guard))

    def on_success(self, writer: LedgerWriter) -> None:
        if self.asset:
            self.details["where"] = self.where if self.entry.is_hidden else f"the holy site of {self.where}"
            writer.set(self.place, "holy_site", self.faith or self.named_faith)
            if writer.author and writer.sure:
                # The faith would name the realm.
                writer.set_shown(self.place, "holy_site", SOMEONE)


class Purge(MwAlphaHandler):
    order: PurgeOrder

    def prepare(self) -> None:
        self.infer_region(self.holdings.regions(self.player))

    @property
    def holy_orders(self) -> list[str]:
        return [column for column in HOLY_ORDERS if self.place.text(column)]

    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "order" if self.order.is_on_holy_order else "holy_site")

    def check(self) -> None:
        rule = self.entry.rule
        self.require_own_region()
        if self.order.is_on_holy_order and self.order.is_on_holy_site:
            self.mark_unclear("the choice of site or order")
        if self.order.is_on_holy_order:
            has_order = bool(self.holy_orders) or negated(self.place.is_one_of(HOLY_ORDERS[0], NOBODY))
            self.require(has_order, "the region has a holy order", fact=self.described(self.place, "holy_order"))
            second_order = self.figures["holy_order"] if len(self.holy_orders) > 1 else 0
            tn = int(self.pack.chosen("purge_order_tn")) + second_order
        else:
            is_held = negated(self.place.is_one_of("holy_site", NOBODY))
            self.require(is_held, "a faith holds the holy site", fact=self.described(self.place, "holy_site"))
            tn = (rule.tn or 0) + self.holdings.holy_order_bonus(self.place)
        self.set_target_number(tn, tn + (rule.great or 0) - (rule.tn or 0))

    def on_success(self, writer: LedgerWriter) -> None:
        if self.order.is_on_holy_order and self.region:
            _remove_holy_order(writer, self.place, (self.holy_orders or HOLY_ORDERS[:1])[-1])
        else:
            self.write_region(writer, holy_site=NOBODY)
        if not self.is_great:
            cause_unrest(writer, self.place)

    def on_failure(self, writer: LedgerWriter) -> None:
        cause_unrest(writer, self.place)


class SeekAid(FaithAction):
    order: AidOrder
    modifies_other_rolls = True

    @property
    def is_for_another(self) -> bool:
        """Whether the aid is for the realm that the line names, and not for an own roll against that realm."""
        own = {entry.action.id for entry in self.turn.entries} & set(self.order.actions)
        return bool(self.other_player and (self.order.is_on_behalf or not own))

    @property
    def shares_faith(self) -> bool | None:
        ours, theirs = self.faith, self.holdings.faith(self.other_player)
        return all_of((self.holdings.is_organized(ours), theirs == ours if theirs and ours else None))

    def aids(self, other: MwAlphaHandler) -> bool:
        named, regions = self.order.actions, regions_in(self.order.regions, self.names)
        fits = (other.action.id in named or not named) and (other.region in regions or not regions)
        if other.player == self.player:
            return other is not self and fits
        singled_out = bool(named) and (bool(regions) or not other.earlier)
        for_them = self.other_player == other.player and self.is_for_another and self.shares_faith is not False
        return fits and singled_out and for_them

    def check(self) -> None:
        aim = listed(rolls_in_words(action, self.pack) for action in sorted(self.order.actions))
        whose = self.other_player if self.is_for_another else None
        self.details["aim"] = aim and (f"the {aim} of {self.opening.realm_name(whose)}" if whose else f"its {aim}")
        if self.is_for_another:
            fact = standing_in_faith(self.holdings, self.player, self.faith) or self.faith_of(self.other_player)
            self.require(self.shares_faith, "both realms follow one organized faith", sure=False, fact=fact)


class BecomeHead(FaithAction):
    order: HeadshipOrder

    def prepare(self) -> None:
        self.is_second_step = bool(self.realm.is_one_of("head_bid", self.faith or _UNKNOWN_FAITH, _UNKNOWN_FAITH))
        if self.is_second_step:
            self.make_second_step()

    @property
    def contested_target(self) -> Hashable | None:
        return self.faith and (self.action.id, self.faith)

    def _bonuses_of(self, player: str) -> Parts:
        """Returns what the challenger or the sitting head adds to the roll."""
        each, followers = self.figures["headship"]["each"], self.holdings.followers(self.faith)
        backers = [
            other
            for other in followers
            if other != player
            for order in self.state.standing(HeadBacking, other)
            if player in self.state.named_in(order)
        ]
        all_known = all(row.text("state_faith") is not None for row in self.opening.rows(REALMS))
        met = {
            "sole follower": all_known and followers == [player],
            "vacant seat": self.faith_row.is_one_of("head", NOBODY),
            "Holy Land": self.holdings.title(player) == TitleId.HOLY_LAND,
        }
        backing = ((f"backing of {self.opening.realm_name(other)}", each) for other in dict.fromkeys(backers))
        return (*backing, *((name, each) for name, holds in met.items() if holds))

    def bonuses(self) -> Parts:
        return self._bonuses_of(self.player)

    def check(self) -> None:
        if self.require_organized() and self.faith_row.is_one_of("head", self.player):
            self.require(False, "the ruler is not the head already", fact=self.described(self.faith_row, "head"))
        if not self.is_second_step:
            self.roll = replace(self.roll, full_at=self.figures["headship"]["full"])

    def contest(self) -> None:
        head = self.faith_row.text("head")
        resisted = self.is_resisted_by(head) if head and self.holdings.is_player(head) else False
        others = (bid for bid in self.state.handlers_for(self.action.id) if bid.player != self.player)
        if resisted is None:
            self.wait("the answer of the sitting head")
        elif resisted and head:
            self.decide_against(self.resisting_roll(head, Attribute.FAITH, *self._bonuses_of(head)))
        elif self.roll.total is None and any(bid.contested_target == self.contested_target for bid in others):
            self.require_roll()

    def on_success(self, writer: LedgerWriter) -> None:
        total = self.roll.total
        if self.is_second_step or (total or 0) >= self.figures["headship"]["full"]:
            self.sentence_key = "head" if self.won else None
            if self.faith:
                writer.set(self.faith_row, "head", self.player)
                self.set_bonus(writer, self.faith, self.order.bonus)
        else:
            self.sentence_key = "begun" if self.won and total is not None else None
            writer.set_known(self.realm, head_bid=self.faith or _UNKNOWN_FAITH)


class CastOut(FaithAction):
    @property
    def needs_other_player(self) -> bool:
        return True

    def check(self) -> None:
        self.require_head()
        ours, theirs = self.faith, self.holdings.faith(self.other_player)
        follows = theirs == ours if theirs is not None and ours else None
        self.require(follows, "the target follows that faith", fact=self.faith_of(self.other_player))

    def contest(self) -> None:
        if self.other_player:
            if resisted := self.is_resisted_by(self.other_player):
                self.decide_against(self.resisting_roll(self.other_player, Attribute.FAITH))
            else:
                self.decide_by_answer(negated(resisted), "the target's answer")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.other_player:
            writer.set_known(self.holdings.realm(self.other_player), cast_out=self.faith)
            self.name_in_closer(self.opening.realm_name(self.other_player))


class SetBonus(FaithAction):
    order: BonusOrder

    def check(self) -> None:
        tier = self.order.bonus.tier or self.open_tier(self.faith)
        self.require_head()
        self.require_sites(tier)

    def on_success(self, writer: LedgerWriter) -> None:
        self.set_bonus(writer, self.faith, self.order.bonus)
        tier = self.order.bonus.tier or self.open_tier(self.faith)
        if self.won and tier <= _TIERS[1] and (roll := roll_name(self.order.bonus.roll, self.pack)):
            self.sentence_key, self.details["aim"] = f"tier-{tier}", roll


class AdoptFaith(FaithAction):
    def check(self) -> None:
        fact = f"{self.named_faith} is not organized"
        self.require(self.holdings.is_organized(self.named_faith), "the faith is organized", fact=fact)
        if self.named_faith is None and "faiths" in self.opening.kept:
            self.mark_unclear("the faith")

    def contest(self) -> None:
        head = self.holdings.faith_row(self.named_faith).text("head")
        if self.holdings.is_cast_out(self.player, self.named_faith) and head != NOBODY:
            self.decide_by_consent(self.ask_consent(head, "a return to the faith"), "the faith's head")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.named_faith != self.faith:
            leave_headship(writer.uncertain_if(self.named_faith is None), self.holdings, self.player)
        writer.set(self.realm, "state_faith", self.named_faith)
        name = self.named_faith or ""
        # "The Lantern Way" takes an article, and "Solism" none.
        self.name_in_closer(f"the {name.removeprefix('The ')}" if " " in name else name)
        if self.holdings.is_cast_out(self.player, self.named_faith):
            writer.set(self.realm, "cast_out", NOBODY)


class HolyOrder(FaithAction):
    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "order")

    def check(self) -> None:
        self.require_organized()
        is_ours = self.holdings.is_of_faith(self.place, "holy_site", self.faith)
        fact, advice = self.described(self.place, "holy_site"), "Convert that site first, or choose another region."
        self.require(is_ours, "the region's holy site is of the realm's faith", fact=fact, advice=advice)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.region:
            if self.place.text(HOLY_ORDERS[0]):
                _remove_holy_order(writer, self.place, HOLY_ORDERS[0])
            writer.set(self.place, HOLY_ORDERS[0], self.faith)


class OrganizeFaith(FaithAction):
    order: OrganizingOrder

    @property
    def is_schism(self) -> bool:
        return self.order.is_schism or bool(self.holdings.is_organized(self.faith))

    @property
    def asset(self) -> Hashable | None:
        return None if self.is_schism else self.faith and (self.faith, "head")

    def check(self) -> None:
        needed = self.figures["sites_to_organize"]
        if self.is_schism:
            self.require(None, f"the faith has {needed} holy sites")
        else:
            self.require_sites(needed)

    def on_success(self, writer: LedgerWriter) -> None:
        old_name = None if self.is_schism else self.faith
        name = self.order.new_name or old_name or self.order.name
        if not name:
            return
        if name != self.faith:
            leave_headship(writer, self.holdings, self.player)
            writer.set(self.realm, "state_faith", name)
            for region in self.opening.rows("regions"):
                if old_name and self.holdings.is_of_faith(writer.current(region), "holy_site", old_name):
                    writer.set(region, "holy_site", name)
        writer.set_known(self.holdings.faith_row(name), organized=True, head=self.player)
        self.details["faith"] = name
        self.set_bonus(writer, name, self.order.bonus, _TIERS[0])
        self.sentence_key = "schism" if self.is_schism and self.won else None


class Miracle(FaithAction):
    def check(self) -> None:
        self.require_organized()
