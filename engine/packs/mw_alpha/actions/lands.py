"""Gaining regions in peace, and keeping them calm."""

from collections.abc import Hashable

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.unknowns import all_of, any_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler, carry, hand_region, unsettle
from engine.packs.mw_alpha.lookups.holdings import holder, slots
from engine.rules.table_schema import NOBODY

_FORFEIT, _AFTER_REBELLION = 2, 14


def destroy_post(writer: LedgerWriter, act: MwAlphaHandler, slot: int) -> None:
    """The later posts move up, so that a region's posts are always numbered from 1."""
    region = writer.current(act.place)
    left = [holder(region, other) for other in slots(region) if other != slot]
    for number in range(slot, len(left) + 2):
        writer.set(region, f"post_{number}", left[number - 1] if number <= len(left) else None)
    if region.number("posts") or slots(region):
        writer.set(region, "posts", len(left))


class Stabilize(MwAlphaHandler):
    def prepare(self) -> None:
        self.only_region([r for r in self.held.regions(self.player) if r.holds("unrest", "unrest", "rebellion")])

    def check(self) -> None:
        place = self.place
        if self.pack.chosen("stabilize_rebellion") == "tn-14" and place.holds("unrest", "rebellion"):
            self.require(place.holds("rebels", 0), "the rebels are beaten")
            self.set_target_number(_AFTER_REBELLION)
        else:
            self.require(place.holds("unrest", "unrest"), "the region is in unrest, and not in rebellion")
        self.need_own_region()

    def on_success(self, writer: LedgerWriter) -> None:
        self.put(writer, unrest="stable")


class Suppress(Stabilize):
    def check(self) -> None:
        self.require(self.place.holds("unrest", "unrest"), "the region is in unrest, and not in rebellion")
        self.require(self.place.holds("owner", self.player), "the region is the realm's own", sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        posts = slots(self.place)
        question = f"Which trading post does {self.public_name} destroy?"
        chosen = self.ask("post", question, *map(str, posts)) if posts and self.won else None
        if chosen:
            destroy_post(writer, self, int(chosen))
            self.sentence_key, self.details["thing"] = "destroyed", chosen
        for slot in posts if not chosen else ():
            writer.uncertain_if(True).set(self.place, f"post_{slot}", "destroyed")


class Annexation(MwAlphaHandler):
    @property
    def contested_target(self) -> Hashable | None:
        return self.region and (self.action.id, self.region)

    def need_unowned(self, kind: str) -> None:
        self.require(
            all_of((self.place.holds("owner", NOBODY), self.place.holds("kind", kind))),
            f"the region is {kind} and unowned",
        )

    def annex(self, writer: LedgerWriter) -> None:
        if self.region:
            hand_region(writer, self.place, self.player)


class Colonize(Annexation):
    @property
    def asset(self) -> Hashable | None:
        return self.region

    def check(self) -> None:
        atlas = self.state.atlas
        by_sea = all_of((atlas.can_cross(self.player, "deep"), atlas.shares_coast(self.player, self.region)))
        self.need_unowned("wilderness")
        self.require(
            any_of((atlas.touches(self.player, self.region), by_sea)), "the region is adjacent or within sailing reach"
        )

    def on_success(self, writer: LedgerWriter) -> None:
        self.annex(writer)
        self.put(writer, kind="populated", written_up=False)
        self.put(writer, holy_site=self.held.faith(self.player) if self.verdict is Verdict.GREAT_SUCCESS else None)


class EstablishClaim(Annexation):
    @property
    def contested_target(self) -> None:
        return None

    def check(self) -> None:
        self.need_unowned("populated")
        self.need_language(self.region)
        self.require(not self.state.has_claimed(self.player, "marriage"), "this ruler has made no such claim before")

    def contest(self) -> None:
        self.require(not any(act.won for act in self.earlier), "this ruler has made no such claim before")

    def on_success(self, writer: LedgerWriter) -> None:
        carry(writer, self.realm, "claims_made", "marriage")
        writer.uncertain_if(not self.region).include(self.realm, "claims", self.region or "unnamed")


class PressClaim(Annexation):
    def prepare(self) -> None:
        self.only_region(
            [self.held.region(name) for name in self.realm.items("pressing") or self.realm.items("claims")]
        )
        begun = self.realm.lists("pressing", self.region or "")
        stated = bool(self.action.step and self.action.step[0] > 1)
        self.continues = begun if begun is not None else stated
        if self.continues:
            self.as_second_step()
        elif stated:
            self.rule_as(second_step_unrolled=False)

    @property
    def rivals(self) -> list["PressClaim"]:
        acts = (act for act in self.state.acts(self.action.id) if isinstance(act, PressClaim))
        return [act for act in acts if self.region and act.region == self.region and act.player != self.player]

    @property
    def completes(self) -> bool:
        return self.verdict is Verdict.GREAT_SUCCESS or any(act.continues for act in (self, *self.rivals))

    @property
    def asset(self) -> Hashable | None:
        return self.region if self.completes else None

    @property
    def backers(self) -> list[str]:
        return [player for player in sorted(self.state.turns) if player != self.player and self._forfeits(player)]

    def _forfeits(self, player: str) -> bool:
        """Whether a rival claimant gives up its claim for this realm."""
        orders = (order for order in self.state.orders[player] if "claim" in order.line.casefold())
        return bool(self.held.realm(player).lists("claims", self.region or "")) and any(
            (order.says("forfeit") or order.stance == "support")
            and order.is_firm
            and self.region in (order.terms.regions or [self.region])
            and self.player in self.state.names.all_players(order.line, player)
            for order in orders
        )

    def bonuses(self) -> Parts:
        return tuple((f"claim of {self.opening.realm_name(player)}", _FORFEIT) for player in self.backers)

    def check(self) -> None:
        by_faith = all_of(
            (
                self.realm.holds("title", "holy-land"),
                self.held.is_of(self.place, "holy_site", self.held.faith(self.player)),
            )
        )
        claim = self.realm.lists("claims", self.region) if self.region else None
        self.require(
            any_of((claim, by_faith, self.continues)), "the realm held a claim on the region as the round opened"
        )
        self.require(
            negated(None if self.owner is None else self.held.is_player(self.owner)), "no player owns the region"
        )
        self.need_language(self.region)
        if any(act.continues for act in self.rivals):
            self.set_target_number(None)

    def contest(self) -> None:
        if self.roll.total is None and any(act.may_succeed for act in self.rivals):
            self.need_roll()

    def on_success(self, writer: LedgerWriter) -> None:
        for player in self.backers:
            writer.exclude(self.held.realm(player), "claims", str(self.region))
        if not self.completes:
            self.sentence_key = "begun" if self.won and (self.roll.total is not None or self.action.step) else None
            if self.region:
                carry(writer, self.realm, "pressing", self.region)
            return
        self.annex(writer)
        self.sentence_key = "gained" if self.verdict is Verdict.SUCCESS else None
        for row in self.opening.rows("realms") if self.region else ():
            if row.lists("claims", str(self.region)):
                writer.exclude(row, "claims", str(self.region))
        if self.place.number("natives"):
            writer.add(self.realm, "units", 1)
            self.put(writer, natives=0)


class NewCapital(MwAlphaHandler):
    def check(self) -> None:
        self.need_own_region()

    def on_success(self, writer: LedgerWriter) -> None:
        old = self.held.region(self.realm.text("capital"))
        writer.set(self.realm, "capital", self.region)
        if (
            self.verdict is not Verdict.GREAT_SUCCESS
            and old.name != self.region
            and old.holds("owner", self.player) is not False
        ):
            unsettle(writer, old)
