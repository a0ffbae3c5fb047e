"""The actions for stability, titles, new regions, vassals and coups."""

from collections.abc import Iterator, Sequence

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.unknowns import UNCOUNTED, CountRange, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.ids import ActionId, TitleId
from engine.packs.norbayne.lookups.regions import largest_block, region_name
from engine.packs.norbayne.orders import Acquisition, Given, Match, Stabilizing, TitleClaim
from engine.resolve.rivals import takes_effect
from engine.rules.table_schema import REALMS
from engine.verdicts.results import TOLD_AS_NEWS


def require_room_for_region(handler: NorbayneHandler, gained: int = 0) -> bool:
    """Requires that the realm may hold one more region, beyond those `gained` earlier in the turn."""
    most, count = handler.figures["direct_regions"], handler.view.region_count
    condition = f"the realm holds fewer than {most} regions directly"
    return handler.require_fact(negated(count.at_least(most - gained)), condition, f"it has {count.least + gained}")


def _require_great_kingdom(handler: NorbayneHandler, condition: str) -> bool:
    title, needed = handler.turn.realm.title, handler.figures["title_needs"][TitleId.GREAT_KINGDOM]
    if title is not None:
        return handler.require_fact(title != TitleId.NONE, condition, "it is not")
    is_great = False if handler.view.region_count.at_least(needed) is False else None
    return handler.require_fact(is_great, condition, "it is not", sure=handler.view.is_counted)


def _unless_forestalled(
    handler: NorbayneHandler, rivals: Sequence[NorbayneHandler], target: str, writer: LedgerWriter
) -> LedgerWriter | None:
    """Returns the writer for what the action gains, or None if a rival gains it."""
    if (gains := takes_effect(handler, rivals, target)) is not True:
        handler.sentence_key = Verdict.GM_DECIDES if gains is None else "forestalled"
    return None if gains is False else writer.uncertain_if(gains is None)


def tell_alliances_once(handlers: Sequence[NorbayneHandler]) -> None:
    """Gives one sentence to an alliance for which both realms openly declare."""
    offers: dict[tuple[str, str], NorbayneHandler] = {}
    for handler in handlers:
        is_plain = handler.action.id == ActionId.ALLIANCE and type(handler) is NorbayneHandler
        if is_plain and handler.won and not handler.entry.is_hidden and len(handler.named_realms) == 1:
            if first := offers.pop((handler.named_realms[0], handler.player), None):
                first.sentence_key, first.details["other"] = "mutual", handler.realm_name
                handler.sentence_key = TOLD_AS_NEWS
            else:
                offers[handler.player, handler.named_realms[0]] = handler


class Marriage(NorbayneHandler):
    order: Match

    @property
    def partners(self) -> list[str]:
        """The players whom it names, by realm or by ruler, or else by one of their regions."""
        owners = {row.text("owner") for row in self.regions} & set(self.state.turns) - {self.player}
        return self.state.players_in(self.order.words, but=self.player) or sorted(map(str, owners))

    def _is_told_by(self, other: "Marriage") -> bool:
        """Returns whether the partner's own order has a sentence for the same match."""
        is_told = other.won and not other.entry.is_hidden and other.sentence_key == other.order.stage
        return is_told and other.partners == [self.player] and self.order.stage in (other.order.stage, "match")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.won and len(others := self.partners) == 1:
            self.sentence_key, self.details["other"] = self.order.stage, self.opening.realm_name(others[0])
            if not self.entry.is_hidden and any(map(self._is_told_by, self.state.handlers(Marriage, others[0]))):
                self.sentence_key = TOLD_AS_NEWS


class StabilizeRegion(NorbayneHandler):
    order: Stabilizing

    def check(self) -> None:
        """Checks the region. A line for "Ash and Birch" that counts as several actions takes them in turn."""
        pair = tuple(site for site, _ in self.view.regions_at(self.order.sites)[:2])
        joined = pair in self.order.pairs or (len(pair) > 1 and pair[1].given is Given.AS_WORD)
        copies = sum(entry.action.own_text == self.action.own_text for entry in self.turn.entries)
        if joined and len(self.regions) > copies:
            message = f"One action stabilizes one region, and this names {len(self.regions)}."
            self.violation(message, sure=False, code="over-limit")
        elif joined and copies > 1:
            done = sum(other.action.own_text == self.action.own_text for other in self.earlier(StabilizeRegion))
            self.home = self.regions[done % len(self.regions)]
        self.set_place(self.home)
        if not self.home and self.view.has_map and not self.is_single_post:
            self.violation("The line does not say in which region.", sure=False, code="order-unclear")
        if self.home:
            self.require_own(self.home)

    def left_out(self) -> Iterator[str]:
        homes = [region_name(each.home) for each in self.state.handlers(StabilizeRegion, self.player) if each.home]
        is_shared = sum(entry.action.own_text == self.action.own_text for entry in self.turn.entries) > 1
        return (name for name in self.other_own_regions() if name not in homes and not is_shared)

    def on_success(self, writer: LedgerWriter) -> None:
        if is_lost := self.is_overrun(self.home):
            self.fail_as_overrun()
        else:
            self.write_region(writer.uncertain_if(is_lost is None), self.home, stable=True)


class FormGreatKingdom(NorbayneHandler):
    order: TitleClaim

    def check(self) -> None:
        view, needed = self.view, self.figures["title_needs"][TitleId.GREAT_KINGDOM]
        named = self.regions if len(self.regions) > 1 and not view.has_map else []
        regions = view.regions if len(view.regions) >= len(named) else named
        claimed = self.order.regions or (len(named) if len(named) > 2 else None)
        count = view.region_count
        if count.most >= UNCOUNTED.most and claimed is not None:
            count = CountRange(claimed, claimed)
        condition, sure = f"the realm holds {needed} regions", view.is_counted or count.most == claimed
        if not self.require_fact(count.at_least(needed), condition, f"it has {count.most}", sure):
            return
        if len(regions) < count.least or len(regions) < needed:
            self.unchecked.append("whether its regions are adjacent and stable")
        elif self._require_adjacent(regions, needed):
            self._require_stable(regions, needed)

    def _require_adjacent(self, regions: list[Row], needed: int) -> bool:
        apart = (
            0 if self.view.has_map else sum(bool(self.view.regions_at(sites)) for sites in self.view.remarks.detached)
        )
        together = len(regions) - apart >= needed and largest_block(regions).at_least(needed)
        return self.require_fact(together, f"{needed} of its regions are adjacent", "they are not")

    def _require_stable(self, regions: list[Row], needed: int) -> None:
        doubtful = [row for row in regions if not row.flag("stable") and not self.view.is_capital(row)]
        unstable = [row for row in doubtful if row.flag("stable") is False]
        if not unstable and not self.view.has_map:
            # What this very turn stabilizes is stable only as the round ends.
            keys = {other.home.key for other in self.state.handlers(StabilizeRegion, self.player) if other.home}
            unstable = [row for row in doubtful if row.key in keys]
        possible = largest_block([row for row in regions if row not in unstable]).at_least(needed) is not False
        sure = len(regions) - len(doubtful) >= needed
        names, verb = " and ".join(map(region_name, unstable)), "is" if len(unstable) == 1 else "are"
        but = f"{names} {verb} not, as the round opens"
        self.require_fact(possible and (sure or None), f"those {needed} regions are stable", but)


class FormEmpire(NorbayneHandler):
    order: TitleClaim

    def check(self) -> None:
        needed, count = self.figures["title_needs"][TitleId.EMPIRE], self.view.count_with_vassals
        claimed = self.order.with_vassals
        fills_gap = count.most >= UNCOUNTED.most and claimed > self.figures["direct_regions"]
        if fills_gap or (not self.view.has_map and claimed >= needed):
            count = CountRange(claimed, claimed)
        condition = "the realm is a Great Kingdom already"
        if self.earlier(FormGreatKingdom):
            self.require_fact(False, condition, "it is not")
        elif _require_great_kingdom(self, condition):
            condition = f"it has {needed} regions with its vassals'"
            sure = self.view.is_counted or count.most == claimed
            self.require_fact(count.at_least(needed), condition, f"it has {count.most}", sure)


class Vassalize(NorbayneHandler):
    def check(self) -> None:
        if _require_great_kingdom(self, "the realm is a Great Kingdom"):
            self.decide(Verdict.GM_DECIDES)

    def on_success(self, writer: LedgerWriter) -> None:
        if vassal := self.other_player:
            rivals = [other for other in self.state.handlers(Vassalize) if other.other_player == vassal]
            if own := _unless_forestalled(self, rivals, self.opening.realm_name(vassal), writer):
                own.set(self.opening.row(REALMS, vassal), "liege", self.player)


class AcquireRegion(NorbayneHandler):
    order: Acquisition

    @property
    def target(self) -> Row | None:
        return next((row for row in self.regions if self.view.owns(row) is not True), None)

    def check(self) -> None:
        self.set_place(self.target)
        if self.regions and self.target is None and self.view.has_map:
            self.violation(f"The realm holds {region_name(self.regions[0])} already.", sure=False)
        if self.order.as_vassal or require_room_for_region(self, len(self.earlier(AcquireRegion))):
            self.decide(Verdict.GM_DECIDES)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.order.as_vassal or not (target := self.target):
            return
        others = (other for other in self.state.handlers(AcquireRegion) if not other.order.as_vassal)
        rivals = [other for other in others if other.target and other.target.key == target.key]
        if own := _unless_forestalled(self, rivals, region_name(target), writer):
            self.write_region(own, target, owner=self.player)


class LeftToGm(NorbayneHandler):
    """An action for which the book has no procedure."""

    def check(self) -> None:
        self.decide(Verdict.GM_DECIDES)


class Coup(LeftToGm):
    def check(self) -> None:
        super().check()
        if self.view.realm.flag("regent") is False:
            self.violation("A coup makes a regent the ruler, and the realm has no regent.", sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "regent", False)
