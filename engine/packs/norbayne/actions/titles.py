"""Stability, titles, new regions and vassals."""

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.unknowns import UNCOUNTED, Count, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.lookups.realm_view import label, largest_block


def has_room(act: NorbayneHandler, gained: int = 0) -> bool:
    most, count = act.figures["direct_regions"], act.held.count
    full = count.at_least(most - gained)
    return act.require_stated(
        negated(full), f"the realm holds fewer than {most} regions directly", f"it has {count.least + gained}"
    )


class Stabilize(NorbayneHandler):
    def check(self) -> None:
        self.name_place(self.home)
        first = self.held.mentions(self.line)[:2]
        joined = len(first) == 2 and any(w.is_a("AND") for w in self.line.words[first[0][0].end : first[1][0].at])
        twins = sum(entry.action.text == self.action.text for entry in self.turn.entries)
        if joined and len(self.regions) > twins and first[1][0].at - first[0][0].end < 9:
            self.violation(
                f"One action stabilizes one region, and this names {len(self.regions)}.", False, code="over-limit"
            )
        elif joined and twins > 1:
            done = sum(act.action.text == self.action.text for act in self.earlier("stabilize"))
            self.home = self.regions[done % len(self.regions)]
            self.name_place(self.home)
        if self.home:
            self.require_stated(
                self.held.owns(self.home), f"the realm holds {label(self.home)}", sure=self.held.has_map
            )

    def on_success(self, writer: LedgerWriter) -> None:
        self.write(writer, self.home, stable=True)


class GreatKingdom(NorbayneHandler):
    def check(self) -> None:
        held, needed = self.held, self.figures["title_needs"]["great-kingdom"]
        named = self.regions if len(self.regions) > 1 and not held.has_map else []
        regions = held.regions if len(held.regions) >= len(named) else named
        said = self.line.figure("regions") or (len(named) if len(named) > 2 else None)
        count = held.count if held.count.most < UNCOUNTED.most or said is None else Count(said, said)
        sure = held.is_counted or count.most == said
        if not self.require_stated(
            count.at_least(needed), f"the realm holds {needed} regions", f"it has {count.most}", sure
        ):
            return
        if len(regions) < count.least or len(regions) < needed:
            self.unchecked.append("whether its regions are adjacent and stable")
            return
        apart = sum(line.denies("adjacent") or line.says("apart") for line in held.all_lines if held.mentions(line))
        together = (
            largest_block(regions).at_least(needed) if len(regions) - apart * (not held.has_map) >= needed else False
        )
        if not self.require_stated(together, f"{needed} of its regions are adjacent", "they are not"):
            return
        restless = [row for row in regions if row.flag("stable") is False and not held.is_capital(row)]
        if not restless and not held.has_map:
            restless = self._calmed_now(regions)
        calm = largest_block([row for row in regions if row not in restless]).at_least(needed) is not False
        sure = sum(bool(row.flag("stable") or held.is_capital(row)) for row in regions) >= needed
        but = f"{' and '.join(map(label, restless))} {'is' if len(restless) == 1 else 'are'} not, as the round opens"
        self.require_stated(calm and (sure or None), f"those {needed} regions are stable", but)

    def _calmed_now(self, regions: list[Row]) -> list[Row]:
        """The regions that this very turn stabilizes, which takes effect only as it ends."""
        acts = (
            act
            for act in self.round.handlers(NorbayneHandler, self.player)
            if act.action.id == "stabilize" and act.home
        )
        keys = {act.home.key for act in acts if act.home}
        return [row for row in regions if row.key in keys and not row.flag("stable") and not self.held.is_capital(row)]


def _is_great(act: NorbayneHandler) -> bool | None:
    title = act.turn.realm.title
    if title is None and act.held.count.at_least(act.figures["title_needs"]["great-kingdom"]) is False:
        return False
    return None if title is None else title != "none"


def _knows_title(act: NorbayneHandler) -> bool:
    return act.turn.realm.title is not None or act.held.is_counted


class Empire(NorbayneHandler):
    def check(self) -> None:
        needed, count = self.figures["title_needs"]["empire"], self.held.count_with_vassals
        said = sum(self.line.figures("regions") + self.line.figures("vassal_regions"))
        if (not self.held.has_map and said >= needed) or (
            count.most >= UNCOUNTED.most and said > self.figures["direct_regions"]
        ):
            count = Count(said, said)
        same_round = any(self.earlier("great-kingdom"))
        sure = same_round or _knows_title(self)
        if self.require_stated(
            not same_round and _is_great(self), "the realm is a Great Kingdom already", "it is not", sure
        ):
            sure = self.held.is_counted or count.most == said
            self.require_stated(
                count.at_least(needed), f"it has {needed} regions with its vassals'", f"it has {count.most}", sure
            )


class Vassalize(NorbayneHandler):
    def check(self) -> None:
        if self.require_stated(_is_great(self), "the realm is a Great Kingdom", "it is not", _knows_title(self)):
            self.decide(Verdict.GM_DECIDES)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.other_player:
            writer.set(self.opening.row("realms", self.other_player), "liege", self.player)


class AcquireRegion(NorbayneHandler):
    @property
    def target(self) -> Row | None:
        return next((row for row in self.regions if self.held.owns(row) is not True), None)

    def check(self) -> None:
        self.name_place(self.target)
        if self.line.says("vassal") or has_room(self, len(list(self.earlier("acquire-region")))):
            self.decide(Verdict.GM_DECIDES)

    def on_success(self, writer: LedgerWriter) -> None:
        if not self.line.says("vassal"):
            self.write(writer, self.target, owner=self.player)


class Coup(NorbayneHandler):
    def check(self) -> None:
        self.decide(Verdict.GM_DECIDES)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.set(self.realm, "regent", False)


class TradingPost(NorbayneHandler):
    def check(self) -> None:
        self.decide(Verdict.GM_DECIDES)
