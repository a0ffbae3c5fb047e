"""One battle: maneuvering, the duel, the roll, the casualties and the commanders' fates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from engine.dice.log import LoggedRoll
from engine.directory import named_rows
from engine.ledger import Row
from engine.owed import Parts, Sum
from engine.packs.mw_alpha.armies import Army, Commander
from engine.packs.mw_alpha.casualties import percent_lost, take_losses
from engine.packs.mw_alpha.modifiers import Occasion
from engine.packs.mw_alpha.resisting import SideRoll, declared, thrown
from engine.tables import NOBODY
from grammar.orders import read_terms

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

_UNITS_A_PENALTY, _WIPED_OUT = 4, -5
_REFUSES = re.compile(
    r"(?i)\b(?:no|not|never|refus\w+|declin\w+|won't|don't)\b[^.;\n]{0,20}\bduel|\bduels?\W{1,3}(?:no|none|never|refus|declin)"
)
_CHALLENGES = re.compile(
    r"(?i)\b(?:challenge|offer|seek|demand|request)\w*\b[^.;\n]{0,40}\bduel"
    r"|\bduels?\W{1,3}(?:yes|challenge|offer|seek)|\bwill duel"
)


@dataclass(eq=False)
class Side:
    """`ground` is what the place adds to the battle roll."""

    armies: Sequence[Army]
    ground: Parts = ()
    parts: list[tuple[str, int]] = field(default_factory=list)
    steps: int = 0

    @cached_property
    def lead(self) -> Army:
        """The army whose commander an ally has accepted, or else the best. The region's owner wins a tie."""
        lent = {army.commander.player for army in self.armies if army.commander.player != army.player}

        def standing(army: Army) -> tuple[bool, bool, int, bool]:
            at_home = bool(army.act and army.act.held.region(army.region).holds("owner", army.act.player))
            return army.act is not None, army.player in lent, army.commander.score or 0, at_home

        return max(self.armies, key=standing)

    @property
    def commander(self) -> Commander:
        return self.lead.commander

    @property
    def name(self) -> str:
        return self.lead.name

    @property
    def size(self) -> int:
        return sum(army.size for army in self.armies)

    @property
    def text(self) -> str:
        act = self.lead.act
        return "\n".join((act.terms.text, *act.action.sub_actions)) if act else ""


class Battle:
    """The defender takes a tie. Each step returns False while the GM owes something for it."""

    def __init__(self, sitting: "Round", region: str, attacker: Side, defender: Side) -> None:
        self.sitting, self.region, self.sides = sitting, region, (attacker, defender)
        self.key, self.where = (region, attacker.armies[0].key), f"region {region}"
        self.figures = sitting.pack.figures["battle"]
        self.dead: list[Commander] = []

    def _on(self, side: Side, roll: str) -> Occasion:
        hero = side.commander.name if side.commander.kind == "hero" else None
        return Occasion(side.lead.player or "", roll, "military", self.region, hero=hero)

    def _modifiers(self, side: Side, roll: str) -> Parts:
        if not (act := side.lead.act):
            return ()
        on = self._on(side, roll)
        return (*self.sitting.modifiers.standing(on), *declared(self.sitting, on, side.text, act.entry.post.id))

    def _side_roll(self, side: Side, roll: str, label: str, base: tuple[str, int | None], parts: Parts) -> Sum | None:
        vocabulary = self.sitting.pack.vocabulary

        def fits(logged: LoggedRoll) -> bool:
            return roll in read_terms(logged.roll.label, vocabulary).says and logged.label.region in (None, self.region)

        posted = read_terms(side.text, vocabulary).side_rolls
        reported = next((total for word, total in posted.items() if (word == "duel") == (roll == "duel")), None)
        key, parts = (label, self.key, self.sides.index(side)), (*parts, *self._modifiers(side, roll))
        return thrown(
            self.sitting,
            SideRoll(
                key, f"{label}, {self.where}: {side.name}", side.lead.player, base, parts, reported=reported, fits=fits
            ),
        )

    def maneuvers(self, label: str, *extra: Parts) -> tuple[Sum, Sum] | None:
        made = []
        for side, parts in zip(self.sides, extra or ((), ()), strict=True):
            base = side.lead.act.maneuver_score() if side.lead.act else ("commander", side.commander.score)
            made.append(
                self._side_roll(side, "maneuver", label, base, (("units", -(side.size // _UNITS_A_PENALTY)), *parts))
            )
        return (made[0], made[1]) if made[0] and made[1] else None

    def _doctrine(self, side: Side) -> Row | None:
        realm = self.sitting.held.realm(side.commander.player)
        named = named_rows(side.text, self.sitting.ledger.rows("doctrines"))
        return next(
            (row for row in named if row.flag("common") or realm.lists("doctrines", row.name) is not False), None
        )

    def _tactics(self) -> bool:
        doctrines = [self._doctrine(side) for side in self.sides]
        if not any(doctrines):
            return True
        if not (made := self.maneuvers("Maneuvering")):
            return False
        better = int(made[1].total > made[0].total)
        doctrine = doctrines[better] if made[0].total != made[1].total else None
        if doctrine:
            self.sides[better].parts.append((doctrine.name, doctrine.number("battle") or 0))
            self.sides[better].steps += doctrine.number("own_losses") or 0
            self.sides[1 - better].steps += doctrine.number("enemy_losses") or 0
        told = "no-doctrine" if not doctrine else "doctrine" if doctrine.facts.keys() - {"aliases"} else "new-doctrine"
        self.sitting.report(
            told, made, realm=self.sides[better].name, where=self.where, doctrine=doctrine and doctrine.name
        )
        return True

    def _accepts_duel(self, side: Side) -> bool | None:
        if _REFUSES.search(side.text) or "duel" in side.text.casefold():
            return not _REFUSES.search(side.text)
        question = f"{side.name} is challenged to a duel in {self.where}, and its orders do not answer. Does it accept?"
        answer = self.sitting.owed.ask(("duel", self.key), question, "yes", "no")
        return None if answer is None else answer == "yes"

    def _duel(self) -> bool:
        challengers = [side for side in self.sides if _CHALLENGES.search(side.text) and not _REFUSES.search(side.text)]
        if not challengers or any(side.commander.kind not in ("ruler", "hero") for side in self.sides):
            return True
        challenged = self.sides[1 - self.sides.index(challengers[0])]
        if not (accepts := self._accepts_duel(challenged)):
            if accepts is False:
                challenged.parts.append(("duel refused", self.figures["duel_refused"]))
                self.sitting.report("duel-refused", realm=challenged.name, where=self.where)
            return accepts is False
        first, second = (
            self._side_roll(s, "duel", "Duel", (s.commander.name, s.commander.score), ()) for s in self.sides
        )
        if not (first and second):
            return False
        winner, loser = self.sides if first.total > second.total else self.sides[::-1]
        told = "duel-tied" if first.total == second.total else "duel"
        self.sitting.report(
            told, (first, second), victor=winner.commander.name, vanquished=loser.commander.name, where=self.where
        )
        winner.parts += [("duel", self.figures["duel"])] * (told == "duel")
        if abs(first.total - second.total) >= self.figures["duel_deadly"]:
            self._fall(loser.commander, winner, "duel")
        return True

    def _fall(self, commander: Commander, enemy: Side, how: str) -> None:
        """Death or capture. Until the GM says which, a hero's state is unknown."""
        sitting = self.sitting
        self.dead.append(commander)
        fate = sitting.owed.ask(
            (how, self.key, commander.name),
            f"Is {commander.name} killed or captured in {self.where}?",
            "killed",
            "captured",
        )
        sitting.report(f"commander-{fate or 'falls'}", commander=commander.name)
        pen, hero = sitting.pen("the battle").unless(fate is None), sitting.ledger.row("heroes", commander.name)
        if commander.kind == "ruler" and commander.player:
            sitting.fallen.add(commander.player)
        elif sitting.ledger.has(hero):
            pen.fill(
                hero,
                status="captured" if fate == "captured" else "dead",
                captor=enemy.lead.player if fate == "captured" else None,
            )
            for artifact in sitting.held.carried(hero) if how == "duel" and fate != "captured" else ():
                pen.fill(artifact, realm=enemy.lead.player or NOBODY, hero=NOBODY)

    def _roll(self, side: Side, settled: bool) -> Sum | None:
        score, label = side.commander.score, f"Battle, {self.where}: {side.name}"
        parts = (("commander", score or 0), ("units", side.size), *side.ground, *side.parts)
        parts += self._modifiers(side, "battle") if settled else ()
        lacks = f"the score of {side.commander.name}, and all other modifiers" if score is None else None
        key = ("battle", self.key, self.sides.index(side))
        return self.sitting.owed.roll(
            key, label, self.sitting.pack.figures["battle_dice"], parts, bare=True, lacks=lacks
        )

    def _fate_roll(self, side: Side, parts: Parts = ()) -> Sum | None:
        key = ("fate", self.key, self.sides.index(side))
        return self.sitting.owed.roll(key, f"Fate of {side.commander.name}, {self.where}", "1d20", parts, bare=True)

    def fight(self) -> int | None:
        """The attacker's margin. The GM is asked for all of a battle's dice at once."""
        sitting, named = self.sitting, [side for side in self.sides if side.lead.act]
        settled = all((self._tactics(), self._duel()))
        if any(side.commander.kind == "unknown" for side in self.sides):
            return None
        first, second = (self._roll(side, settled) for side in self.sides)
        for side in (side for side in named if side.commander not in self.dead):
            self._fate_roll(side)
        if not (settled and first and second):
            return None
        margin = first.total - second.total
        winner, loser = self.sides if margin > 0 else self.sides[::-1]
        sitting.report(
            "battle" if margin else "battle-tied",
            (first, second),
            winner=winner.name,
            loser=loser.name,
            where=self.where,
            margin=abs(margin),
        )
        for side, enemy, own_margin in ((*self.sides, margin), (*self.sides[::-1], -margin)):
            percent = percent_lost(own_margin, side.steps, sitting.pack)
            lost = sum(take_losses(sitting, army, percent, "battle-losses") for army in side.armies)
            parts = (("units lost", -lost), ("wiped out", _WIPED_OUT * (not side.size)))
            if side in named and side.commander not in self.dead and (fate := self._fate_roll(side, parts)):
                sitting.report(
                    "commander-lives" if fate.total > 1 else "commander-down", [fate], commander=side.commander.name
                )
                if fate.total <= 1:
                    self._fall(side.commander, enemy, "fate")
        return margin
