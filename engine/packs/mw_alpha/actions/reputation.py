"""Ranks with the organizations, their seats, and attacks on their bases."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Parts
from engine.ledger.ledger import Row, bare_name
from engine.ledger.name_lookup import named_row
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler, unsettle
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, thrown
from engine.resolve.rivals import outbid
from engine.rules.table_schema import NOBODY
from engine.turns.outcome import by_total

TOP, SEATED, _ATTACK_COSTS, _HITS = 4, 3, 3, 3
_LOWEST, _HINDERED = -3, -2


def shift(writer: LedgerWriter, held: Holdings, player: str, organization: str, ranks: int) -> None:
    row = held.reputation(player, organization)
    if "rank" not in writer.current(row).facts and held.rank(player, organization) == 0:
        writer.set(row, "rank", max(_LOWEST, ranks))
    else:
        writer.add(row, "rank", ranks)


def holders(held: Holdings, organization: str, rank: int) -> list[str]:
    rows = (row for row in held.ledger.sorted_rows("reputations") if bare_name(row.key[1]) == bare_name(organization))
    return [row.name for row in rows if (row.number("rank") or 0) >= rank]


def free_seats(held: Holdings, organization: str, rank: int) -> int:
    return int(held.figures["seats"].get(str(rank), 999)) - len(holders(held, organization, rank))


def is_seated_elsewhere(held: Holdings, player: str, organization: str) -> bool:
    others = (row.name for row in held.organizations() if bare_name(row.name) != bare_name(organization))
    return any((held.rank(player, other) or 0) >= SEATED for other in others)


class WithOrganization(MwAlphaHandler):
    @cached_property
    def organization(self) -> str | None:
        row = named_row(self.terms.text, self.held.organizations())
        return row.name if row else None

    def need_organization(self) -> None:
        if self.organization is None and "reputations" in self.opening.kept:
            self.unclear("the organization")


class RaiseReputation(WithOrganization):
    rank: int | None = None
    displaces: str | None = None

    def check(self) -> None:
        """A second raise in one round starts from the rank that the first has reached."""
        self.need_organization()
        rank = self.held.rank(self.player, self.organization)
        if rank is None or self.organization is None:
            return
        climbed = [
            act
            for act in self.earlier
            if isinstance(act, RaiseReputation) and act.rank is not None and act.meets_target
        ]
        self.rank = rank + sum(act.organization == self.organization for act in climbed)
        self.details["thing"] = self.organization
        if self.require(self.rank < TOP, "there is a higher rank to reach"):
            self.set_target_number(self.entry.rule.tn_by_rank[str(self.rank)])
        rising = any(act.organization != self.organization and (act.rank or 0) + 1 >= SEATED for act in climbed)
        elsewhere = rising or is_seated_elsewhere(self.held, self.player, self.organization)
        self.require(
            self.rank + 1 < SEATED or not elsewhere,
            f"the realm has no rank of {SEATED} or more with another organization",
        )

    @property
    def meets_target(self) -> bool:
        total = self.roll.total
        return self.verdict is not Verdict.INVALID and (
            self.won if total is None else by_total(self.entry, total) is Verdict.SUCCESS
        )

    def discredit(self, seated: Sequence[str]) -> None:
        names = {self.opening.realm_name(player): player for player in seated}
        question = f"The seats with {self.organization} are full. Whom does {self.realm_name} discredit?"
        self.displaces = (
            self.other_player
            if self.other_player in seated
            else names.get(self.ask("discredit", question, *names) or "")
        )
        if self.displaces:
            self.against(self.defence(self.displaces, "diplomacy"))
        else:
            self.unclear("the realm to discredit")

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.organization and self.verdict is Verdict.FAILURE:
            self.sentence_key, self.details["thing"] = "stays", self.organization

    def on_success(self, writer: LedgerWriter) -> None:
        if self.organization and self.rank is not None:
            shift(writer, self.held, self.player, self.organization, 1)
            self.details["rank"] = str(self.rank + 1)
            self.sentence_key = ("displaces" if self.displaces else "rises") if self.won else None
            if self.displaces:
                shift(writer, self.held, self.displaces, self.organization, -1)


def settle_seats(acts: Sequence[MwAlphaHandler], held: Holdings) -> None:
    bids = defaultdict(list)
    for act in acts:
        if isinstance(act, RaiseReputation) and act.won and not act.ruled and (act.rank or 0) + 1 >= SEATED:
            bids[str(act.organization), (act.rank or 0) + 1].append(act)
    for (organization, rank), bidders in bids.items():
        if (free := free_seats(held, organization, rank)) > 0:
            outbid(bidders, free)
            continue
        seated = [player for player in holders(held, organization, rank) if held.rank(player, organization) == rank]
        for act in bidders:
            act.discredit(seated)
        winners = [act for act in bidders if act.outcome and act.outcome.verdict is Verdict.SUCCESS]
        for player in seated:
            outbid([act for act in winners if act.displaces == player])


class Slander(WithOrganization):
    def bonuses(self) -> Parts:
        rank = self.held.rank(self.player, self.organization)
        return (("reputation", rank),) if rank else ()

    def check(self) -> None:
        self.require(None, "the two realms are in contact")
        self.need_organization()

    def contest(self) -> None:
        if target := self.defender(None):
            self.details["thing"] = self.organization or ""
            self.against(
                self.defence(target, "intrigue", ("reputation", self.held.rank(target, self.organization) or 0))
            )

    def on_success(self, writer: LedgerWriter) -> None:
        if self.other_player and self.organization:
            shift(writer, self.held, self.other_player, self.organization, -1)
            self.tell_of(self.organization)


class BaseAttack(WithOrganization):
    @cached_property
    def seat(self) -> Row | None:
        """The organization whose headquarters the region holds."""
        seats = self.opening.where("organizations", "headquarters", self.region) if self.region else []
        return next(iter(seats), None)

    @property
    def victim(self) -> str | None:
        return self.seat.name if self.seat else self.place.text("base") or self.organization

    def check(self) -> None:
        self.details["thing"] = self.victim or ""
        self.require(
            bool(self.seat) or negated(self.place.holds("base", NOBODY)), "the region has an organization's base"
        )

    def lose_face(self, writer: LedgerWriter) -> None:
        if self.victim and not self.entry.secret_cover:
            shift(writer, self.held, self.player, self.victim, -_ATTACK_COSTS)

    def on_success(self, writer: LedgerWriter) -> None:
        self.lose_face(writer)
        if self.seat:
            hits = (writer.current(self.seat).number("damage") or 0) + 1
            writer.fill(self.seat, damage=hits % _HITS, headquarters=NOBODY if hits >= _HITS else None)
            self.sentence_key = "headquarters" if self.won else None
        if not self.seat or writer.current(self.seat).holds("headquarters", NOBODY):
            self.put(writer, base=NOBODY)
        row = writer.current(self.opening.find("organizations", (self.victim or "",)))
        no_bases = self.held.maps("base") and not writer.ledger.where("regions", "base", row.name)
        if no_bases and row.holds("headquarters", NOBODY):
            writer.set(row, "dissolved", True)

    def on_failure(self, writer: LedgerWriter) -> None:
        self.lose_face(writer)


class DestroyBase(BaseAttack):
    def prepare(self) -> None:
        self.only_region([row for row in self.held.regions(self.player) if row.text("base")])

    def check(self) -> None:
        super().check()
        self.need_own_region()
        self.require(not self.seat, "it is a base and not the headquarters", sure=False)

    def contest(self) -> None:
        row = self.opening.find("organizations", (self.victim or "",))
        hindered = row.number("damage") or row.holds("headquarters", NOBODY)
        base, parts = (
            ("organization", self.figures["organization_score"]),
            (("headquarters", _HINDERED),) * bool(hindered),
        )
        label = f"Resist: {self.victim or 'the organization'} against {self.public_name}"
        side = SideRoll(("resist", *self.key), label, None, base, parts, private=bool(self.entry.secret_cover))
        self.against(thrown(self.state, side))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        unsettle(writer, self.place)

    def on_failure(self, writer: LedgerWriter) -> None:
        super().on_failure(writer)
        self.put(writer, unrest="rebellion")


class SabotageBase(BaseAttack):
    @property
    def is_abandoned(self) -> bool:
        """Whether the region's owner declines to defend the base."""
        order = self.state.order_on(self, self.owner)
        on_bases = (each for each in self.state.orders.get(self.owner or "", ()) if each.says("base"))
        here = (each for each in on_bases if self.region in each.terms.regions or not each.terms.regions)
        return any(each and each.stance in ("allow", "support") for each in (order, *here))

    def contest(self) -> None:
        if self.owner in (NOBODY, self.player) or self.is_abandoned:
            self.decide(Verdict.SUCCESS)
        elif defender := self.defender(self.owner):
            self.against(self.defence(defender, "intrigue"))
