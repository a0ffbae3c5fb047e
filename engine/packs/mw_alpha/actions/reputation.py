"""Ranks with the organizations, their seats, and attacks on their bases."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.ledger import Row
from engine.ledger.organizations import has_hindered_headquarters
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import Attribute
from engine.packs.mw_alpha.lookups.holdings import SEATED_RANK, TOP_RANK
from engine.packs.mw_alpha.orders import BaseAbandoned
from engine.packs.mw_alpha.shared.effects import cause_unrest, change_rank
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, make_roll
from engine.packs.mw_alpha.state import State
from engine.resolve.rivals import outbid
from engine.rules.table_schema import NOBODY
from engine.turns.outcome import verdict_for_total

_RANKS_LOST_BY_ATTACK, _HITS_TO_DESTROY = 3, 3


class OrganizationAction(MwAlphaHandler):
    @cached_property
    def organization(self) -> str | None:
        """The organization that the line names. One that slanders a realm need not name itself."""
        own = self.holdings.organization(self.player) if isinstance(self, Slander) else None
        is_kept = not self.opening.kept.isdisjoint(("organizations", "reputations"))
        is_needed = is_kept and not (own or isinstance(self, AttackOnBase))
        row = (self.names.needed_row if is_needed else self.names.row)(self.order.details, "organizations")
        return row.name if row else own.name if own else None

    @cached_property
    def other_player(self) -> str | None:
        """The realm that the line names. The organization is never the other side."""
        player = self.names.player(self.mention, self.needs_other_player)
        return None if self.holdings.organization(player) else player

    def require_organization(self) -> None:
        if self.organization is None and "reputations" in self.opening.kept:
            self.mark_unclear("the organization")


class RaiseReputation(OrganizationAction):
    """Tries for `new_rank`. A second raise in one round starts from the rank that the first has reached."""

    new_rank: int | None = None
    displaces: str | None = None

    @property
    def is_for_seat(self) -> bool:
        return (self.new_rank or 0) >= SEATED_RANK

    @property
    def meets_target(self) -> bool:
        total = self.roll.total
        met = self.won if total is None else verdict_for_total(self.entry, total) is Verdict.SUCCESS
        return met and self.verdict is not Verdict.INVALID

    def check(self) -> None:
        self.require_organization()
        rank = self.holdings.rank(self.player, self.organization)
        if rank is None or self.organization is None:
            return
        earlier = (each for each in self.earlier if isinstance(each, RaiseReputation))
        raised = [each for each in earlier if each.new_rank is not None and each.meets_target]
        rank += sum(each.organization == self.organization for each in raised)
        self.new_rank, self.details["thing"] = rank + 1, self.organization
        if self.require(
            rank < TOP_RANK, "there is a higher rank to reach", fact=f"the realm has rank {rank}, the highest"
        ):
            self.set_target_number(self.entry.rule.tn_by_rank[str(rank)])
        rising = any(each.organization != self.organization and each.is_for_seat for each in raised)
        elsewhere = rising or self.holdings.is_seated_elsewhere(self.player, self.organization)
        condition = f"the realm has no rank of {SEATED_RANK} or more with another organization"
        seats = (row for row in self.opening.rows_of("reputations", self.player) if row.key[1] != self.organization)
        held = (f"it has rank {n} with {row.key[1]}" for row in seats if (n := row.number("rank") or 0) >= SEATED_RANK)
        fact = next(held, "an earlier action of this turn gains one")
        self.require(not (self.is_for_seat and elsewhere), condition, fact=fact)

    def discredit(self, seated: Sequence[str]) -> None:
        """Rolls against one of the players who hold the seats: the one that the line names, or else the GM does."""
        if self.other_player in seated:
            self.displaces = self.other_player
        else:
            names = {self.opening.realm_name(player): player for player in seated}
            question = f"The seats with {self.organization} are full. Whom does {self.realm_name} discredit?"
            self.displaces = names.get(self.ask("discredit", question, *names) or "")
        if self.displaces:
            self.decide_against(self.resisting_roll(self.displaces, Attribute.DIPLOMACY))
        else:
            self.mark_unclear("the realm to discredit")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.organization and self.new_rank is not None:
            change_rank(writer, self.holdings, self.player, self.organization, 1)
            self.details["rank"] = str(self.new_rank)
            self.sentence_key = ("displaces" if self.displaces else "rises") if self.won else None
            if self.displaces:
                change_rank(writer, self.holdings, self.displaces, self.organization, -1)

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.organization and self.verdict is Verdict.FAILURE:
            self.sentence_key, self.details["thing"] = "stays", self.organization


def settle_seats(state: State) -> None:
    """Gives the free seats to the best rolls. Where none is free, each bidder must discredit a holder."""
    holdings, bids_by_seat = state.holdings, defaultdict(list)
    for bid in state.handlers(RaiseReputation):
        if bid.won and not bid.ruled and bid.is_for_seat:
            bids_by_seat[str(bid.organization), bid.new_rank or 0].append(bid)
    for (organization, rank), bids in bids_by_seat.items():
        if (free := holdings.free_seats(organization, rank)) > 0:
            outbid(bids, free)
            continue
        ranked = holdings.ranked_at_least(organization, rank)
        seated = [player for player in ranked if holdings.rank(player, organization) == rank]
        for bid in bids:
            bid.discredit(seated)
        winners = [bid for bid in bids if bid.outcome and bid.outcome.verdict is Verdict.SUCCESS]
        for player in seated:
            outbid([bid for bid in winners if bid.displaces == player])


class Slander(OrganizationAction):
    @property
    def needs_other_player(self) -> bool:
        return True

    def bonuses(self) -> Parts:
        rank = self.holdings.rank(self.player, self.organization)
        return (("reputation", rank),) if rank else ()

    def check(self) -> None:
        self.require(None, "the two realms are in contact")
        self.require_organization()

    def contest(self) -> None:
        if target := self.find_defender(None):
            self.details["thing"] = self.organization or ""
            rank = self.holdings.rank(target, self.organization) or 0
            self.decide_against(self.resisting_roll(target, Attribute.INTRIGUE, ("reputation", rank)))

    def on_success(self, writer: LedgerWriter) -> None:
        if self.other_player and self.organization:
            change_rank(writer, self.holdings, self.other_player, self.organization, -1)
            self.name_in_closer(self.organization)


class AttackOnBase(OrganizationAction):
    """The base of the two actions against an organization's base or headquarters."""

    @cached_property
    def headquartered(self) -> Row | None:
        """The organization whose headquarters is in the region."""
        rows = self.opening.where("organizations", "headquarters", self.region) if self.region else []
        return next(iter(rows), None)

    @property
    def victim(self) -> str | None:
        return self.headquartered.name if self.headquartered else self.place.text("base") or self.organization

    @property
    def victim_row(self) -> Row:
        return self.opening.find("organizations", (self.victim or "",))

    def check(self) -> None:
        self.details["thing"] = self.victim or ""
        has_base = bool(self.headquartered) or negated(self.place.is_one_of("base", NOBODY))
        self.require(has_base, "the region has an organization's base", fact=self.described(self.place, "base"))

    def lose_ranks(self, writer: LedgerWriter) -> None:
        if self.victim and not self.entry.secret_cover:
            change_rank(writer, self.holdings, self.player, self.victim, -_RANKS_LOST_BY_ATTACK)

    def on_success(self, writer: LedgerWriter) -> None:
        self.lose_ranks(writer)
        if hit := self.headquartered:
            hits = (writer.current(hit).number("damage") or 0) + 1
            headquarters = NOBODY if hits >= _HITS_TO_DESTROY else None
            writer.set_known(hit, damage=hits % _HITS_TO_DESTROY, headquarters=headquarters)
            self.sentence_key = "headquarters" if self.won else None
        if not hit or writer.current(hit).is_one_of("headquarters", NOBODY):
            self.write_region(writer, base=NOBODY)
        row = writer.current(self.victim_row)
        no_bases = self.holdings.tracks("base") and not writer.ledger.where("regions", "base", row.name)
        if no_bases and row.is_one_of("headquarters", NOBODY):
            writer.set(row, "dissolved", True)

    def on_failure(self, writer: LedgerWriter) -> None:
        self.lose_ranks(writer)


class DestroyBase(AttackOnBase):
    def prepare(self) -> None:
        self.infer_region([row for row in self.holdings.regions(self.player) if row.text("base")])

    def check(self) -> None:
        super().check()
        self.require_own_region()
        fact = f"region {self.region} has the headquarters of {self.victim}"
        self.require(not self.headquartered, "it is a base and not the headquarters", sure=False, fact=fact)

    def contest(self) -> None:
        damaged = has_hindered_headquarters(self.victim_row)
        base = "organization", self.figures["organization_score"]
        parts = (("headquarters", self.figures["organizations"]["hindered"]),) if damaged else ()
        label = f"Resist: {self.victim or 'the organization'} against {self.public_name}"
        roll = SideRoll(("resist", *self.key), label, base=base, parts=parts, private=bool(self.entry.secret_cover))
        self.decide_against(make_roll(self.state, roll))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        cause_unrest(writer, self.place)

    def on_failure(self, writer: LedgerWriter) -> None:
        super().on_failure(writer)
        self.write_region(writer, unrest="rebellion")


class SabotageBase(AttackOnBase):
    @property
    def is_abandoned(self) -> bool:
        """Whether the region's owner declines to defend the base."""
        order = self.order_of(self.owner)
        if order and order.terms.stance != "resist":
            return True
        abandoned = self.state.standing(BaseAbandoned, self.owner)
        return any(self.state.is_for_region(each, each.terms.regions, self.region) for each in abandoned)

    def contest(self) -> None:
        if self.owner in (NOBODY, self.player) or self.is_abandoned:
            self.decide(Verdict.SUCCESS)
        else:
            self.oppose(self.owner, Attribute.INTRIGUE)
