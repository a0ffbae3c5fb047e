"""Gaining regions in peace, and keeping them calm."""

from collections.abc import Hashable

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.unknowns import all_of, any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import TitleId
from engine.packs.mw_alpha.lookups.holdings import is_troubled, slots
from engine.packs.mw_alpha.orders import ClaimForfeit
from engine.packs.mw_alpha.shared.effects import add_to_list, cause_unrest, transfer_region
from engine.rules.table_schema import NOBODY, REALMS

_FORFEIT_BONUS, _TN_AFTER_REBELLION = 2, 14
_BEAT_REBELS = "Defend the region with an army first, to beat the rebels."


class Stabilize(MwAlphaHandler):
    def prepare(self) -> None:
        self.infer_region([region for region in self.holdings.regions(self.player) if is_troubled(region)])

    @property
    def asset(self) -> Hashable | None:
        return self.region and (self.region, "unrest")

    def check(self) -> None:
        if self.pack.chosen("stabilize_rebellion") == "tn-14" and self.place.is_one_of("unrest", "rebellion"):
            self.require_cell("rebels", 0, "the rebels are beaten", _BEAT_REBELS)
            self.set_target_number(_TN_AFTER_REBELLION)
        else:
            self.require_unrest()
        self.require_own_region()

    def require_unrest(self) -> None:
        advice = _BEAT_REBELS if self.place.is_one_of("unrest", "rebellion") else None
        self.require_cell("unrest", "unrest", "the region is in unrest, and not in rebellion", advice)

    def on_success(self, writer: LedgerWriter) -> None:
        self.write_region(writer, unrest="stable")


class SuppressUnrest(Stabilize):
    def check(self) -> None:
        self.require_unrest()
        self.require_own_region(sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        posts, question = slots(self.place), f"Which trading post does {self.public_name} destroy?"
        if posts and self.won and (chosen := self.ask("post", question, *map(str, posts))):
            posts, self.sentence_key, self.details["thing"] = [int(chosen)], "destroyed", chosen
        self.destroys = posts


class Annexation(MwAlphaHandler):
    """The base of actions that gain a region which no player owns."""

    @property
    def contested_target(self) -> Hashable | None:
        return self.region and (self.action.id, self.region)

    def require_unowned(self, kind: str) -> None:
        fits = all_of((self.place.is_one_of("owner", NOBODY), self.place.is_one_of("kind", kind)))
        self.require(fits, f"the region is {kind} and unowned", fact=self.described(self.place, "kind", "owner"))

    def annex(self, writer: LedgerWriter) -> None:
        if self.region:
            transfer_region(writer, self.place, self.player)


class Colonize(Annexation):
    @property
    def asset(self) -> Hashable | None:
        return self.region

    def check(self) -> None:
        atlas = self.state.atlas
        by_sea = all_of((atlas.can_cross(self.player, "deep"), atlas.shares_coast(self.player, self.region)))
        by_land = atlas.touches(self.player, self.region)
        self.require_unowned("wilderness")
        fact = f"region {self.region} borders none of the realm's regions"
        self.require(any_of((by_land, by_sea)), "the region is adjacent or within sailing reach", fact=fact)

    def on_success(self, writer: LedgerWriter) -> None:
        self.annex(writer)
        faith = self.holdings.faith(self.player) if self.is_great else None
        self.write_region(writer, kind="populated", written_up=False, holy_site=faith)


class EstablishClaim(Annexation):
    contested_target = None

    def check(self) -> None:
        self.require_unowned("populated")
        self.require_language(self.region)
        self._require_first(not self.state.has_claimed(self.player, "marriage"), "this is the ruler's second")

    def _require_first(self, is_first: bool, fact: str) -> None:
        advice = "Choose another action; your next ruler may make such a claim."
        self.require(is_first, "this ruler has made no such claim before", fact=fact, advice=advice)

    def contest(self) -> None:
        self._require_first(not any(claim.won for claim in self.earlier), "an earlier action of this turn makes one")

    def on_success(self, writer: LedgerWriter) -> None:
        add_to_list(writer, self.realm, "claims_made", "marriage")
        writer.uncertain_if(not self.region).add_item(self.realm, "claims", self.region or "unnamed")


class PressClaim(Annexation):
    """Gains a claimed region in two rounds. A great success takes one, as does beating a rival's second step."""

    def prepare(self) -> None:
        claimed = self.realm.items("pressing") or self.realm.items("claims")
        self.infer_region([self.holdings.region(name) for name in claimed])
        begun = self.realm.has_item("pressing", self.region or "")
        stated = bool(self.action.step and self.action.step[0] > 1)
        self.is_second_step = begun if begun is not None else stated
        if self.is_second_step:
            self.make_second_step()
        elif stated:
            self.override_rule(second_step_unrolled=False)

    @property
    def rivals(self) -> list["PressClaim"]:
        claims = self.state.handlers(PressClaim)
        return [each for each in claims if self.region and each.region == self.region and each.player != self.player]

    @property
    def gains_region(self) -> bool:
        return self.is_great or any(claim.is_second_step for claim in (self, *self.rivals))

    @property
    def asset(self) -> Hashable | None:
        return self.region if self.gains_region else None

    @property
    def backers(self) -> list[str]:
        """The other claimants who give up their claims for this realm."""
        return [player for player in sorted(self.state.turns) if player != self.player and self._forfeits(player)]

    def _forfeits(self, player: str) -> bool:
        return bool(self.holdings.realm(player).has_item("claims", self.region or "")) and any(
            self.state.is_for_region(order, order.terms.regions, self.region)
            and self.player in self.state.named_in(order)
            for order in self.state.standing(ClaimForfeit, player)
        )

    def bonuses(self) -> Parts:
        return tuple((f"claim of {self.opening.realm_name(player)}", _FORFEIT_BONUS) for player in self.backers)

    def check(self) -> None:
        has_site = self.holdings.is_of_faith(self.place, "holy_site", self.holdings.faith(self.player))
        by_faith = all_of((self.realm.is_one_of("title", TitleId.HOLY_LAND), has_site))
        listed = self.realm.has_item("claims", self.region) if self.region else None
        has_claim = any_of((listed, by_faith, self.is_second_step))
        fact, advice = self.described(self.realm, "claims"), "Establish a claim first, and press it in a later round."
        self.require(has_claim, "the realm held a claim on the region as the round opened", fact=fact, advice=advice)
        is_unowned = None if self.owner is None else not self.holdings.is_player(self.owner)
        self.require(is_unowned, "no player owns the region", fact=self.described(self.place, "owner"))
        self.require_language(self.region)
        if any(rival.is_second_step for rival in self.rivals):
            self.set_target_number(None)

    def contest(self) -> None:
        if self.roll.total is None and any(rival.may_succeed for rival in self.rivals):
            self.require_roll()

    def on_success(self, writer: LedgerWriter) -> None:
        for player in self.backers:
            writer.remove_item(self.holdings.realm(player), "claims", str(self.region))
        if not self.gains_region:
            self.sentence_key = "begun" if self.won and (self.roll.total is not None or self.action.step) else None
            if self.region:
                add_to_list(writer, self.realm, "pressing", self.region)
            return
        self.annex(writer)
        self.sentence_key = "gained" if self.verdict is Verdict.SUCCESS else None
        for realm in self.opening.rows(REALMS):
            if self.region and realm.has_item("claims", self.region):
                writer.remove_item(realm, "claims", self.region)
        if self.place.number("natives"):
            writer.add(self.realm, "units", 1)
            self.write_region(writer, natives=0)


class NewCapital(MwAlphaHandler):
    def check(self) -> None:
        self.require_own_region()
        if self.region and self.realm.is_one_of("capital", self.region):
            self.violation(f"Region {self.region} is the realm's capital already.", sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        old = self.holdings.capital(self.player)
        writer.set(self.realm, "capital", self.region)
        if not self.is_great and old.name != self.region and old.is_one_of("owner", self.player) is not False:
            cause_unrest(writer, old)
