"""One battle: maneuvering, the duel, the roll, the casualties and the commanders' fates."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from engine.dice.log import LoggedRoll
from engine.gm_requests import Parts, Sum
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_rows
from engine.packs.mw_alpha.actions.armies import Army, Commander
from engine.packs.mw_alpha.lookups.modifiers import Occasion
from engine.packs.mw_alpha.phases.casualties import percent_lost, take_losses
from engine.packs.mw_alpha.phases.commanders import borrowed_score, half, lesser
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, declared, thrown
from engine.packs.mw_alpha.state import State
from engine.rules.table_schema import NOBODY
from grammar.phrases.order_terms import read_terms

_UNITS_A_PENALTY, _WIPED_OUT = 4, -5
_FALLS_AT, _DOCTRINE_BONUSES = 1, range(-4, 9)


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
        return self.lead.text


class Battle:
    """The defender takes a tie. Each step returns False while the GM owes something for it.

    The codes of its rolls rest on the region, the `occasion` and the side, so they last whoever joins or leaves it.
    """

    def __init__(self, state: State, region: str, attacker: Side, defender: Side, occasion: Hashable = None) -> None:
        self.state, self.region, self.sides = state, region, (attacker, defender)
        self.key, self.where = (region, occasion), f"region {region}"
        self.figures = state.pack.figures["battle"]
        self.fallen: list[Side] = []

    def _on(self, side: Side, roll: str) -> Occasion:
        hero = side.commander.name if side.commander.kind == "hero" else None
        return Occasion(side.lead.player or "", roll, "military", self.region, hero=hero)

    def _modifiers(self, side: Side, roll: str) -> Parts:
        if not (act := side.lead.act):
            return ()
        on = self._on(side, roll)
        return (*self.state.modifiers.standing(on), *declared(self.state, on, side.text, act.entry.post.id))

    def _side_roll(self, side: Side, roll: str, label: str, base: tuple[str, int | None], parts: Parts) -> Sum | None:
        vocabulary = self.state.pack.vocabulary

        def fits(logged: LoggedRoll) -> bool:
            return roll in read_terms(logged.roll.label, vocabulary).says and logged.label.region in (None, self.region)

        posted = read_terms(side.text, vocabulary).side_rolls
        reported = next((total for word, total in posted.items() if (word == "duel") == (roll == "duel")), None)
        key, parts = (label, self.key, self.sides.index(side)), (*parts, *self._modifiers(side, roll))
        return thrown(
            self.state,
            SideRoll(
                key, f"{label}, {self.where}: {side.name}", side.lead.player, base, parts, reported=reported, fits=fits
            ),
        )

    def _maneuver(self, side: Side, label: str, parts: Parts) -> Sum | None:
        base = "commander", side.commander.score
        if act := side.lead.act:
            lent = borrowed_score(act, side.text, "maneuver")
            military = act.pack.attribute_name("military")
            base = (f"liege's {military}", lent) if lent else (military, self.state.score(act.player, "military"))
        return self._side_roll(side, "maneuver", label, base, (("units", -(side.size // _UNITS_A_PENALTY)), *parts))

    def maneuvers(self, label: str, for_defender: Parts = ()) -> tuple[Sum, Sum] | None:
        first, second = self._maneuver(self.sides[0], label, ()), self._maneuver(self.sides[1], label, for_defender)
        return (first, second) if first and second else None

    def _doctrine(self, side: Side) -> Row | None:
        """One that the tables lack is still the realm's, unless they list all that it has."""
        act, ledger, label = side.lead.act, self.state.opening, side.lead.conduct.doctrine
        if act is None or label == "":
            return None
        realm = self.state.held.realm(side.commander.player)
        rows = (*ledger.rows("doctrines"), *(ledger.find("doctrines", (name,)) for name in realm.items("doctrines")))
        named = [row for line in (label or side.text).split("\n") for row in named_rows(line, rows)]
        doctrine = named[0] if named else ledger.row("doctrines", label) if label else None
        if doctrine and not doctrine.flag("common") and realm.lists("doctrines", doctrine.name) is False:
            act.add_finding("order-unclear", "info", f"By the tables the realm has no doctrine “{doctrine.name}”.")
            return None
        return doctrine

    def _tactics(self) -> bool:
        doctrines = [self._doctrine(side) for side in self.sides]
        if not any(doctrines):
            return True
        if not (made := self.maneuvers("Maneuvering")):
            return False
        better = int(made[1].total > made[0].total)
        side, doctrine = self.sides[better], doctrines[better]
        if doctrine is None or made[0].total == made[1].total:
            self.state.add_news("no-doctrine", made, where=self.where)
            return True
        bonus = doctrine.number("battle") or 0
        if not doctrine.facts.keys() & {"battle", "own_losses", "enemy_losses"}:
            question = f"The doctrines table lacks the effect of {doctrine.name}. What does it add to the battle roll?"
            answer = self.state.gm_requests.ask(("doctrine", doctrine.name), question, *map(str, _DOCTRINE_BONUSES))
            if answer is None:
                self.state.add_news("new-doctrine", made, realm=side.name, where=self.where, doctrine=doctrine.name)
                return False
            bonus = int(answer)
        side.parts.append((doctrine.name, bonus))
        side.steps += doctrine.number("own_losses") or 0
        self._enemy(side).steps += doctrine.number("enemy_losses") or 0
        self.state.add_news("doctrine", made, realm=side.name, where=self.where, doctrine=doctrine.name)
        return True

    def _enemy(self, side: Side) -> Side:
        return self.sides[1 - self.sides.index(side)]

    def _accepts_duel(self, side: Side) -> bool | None:
        if stance := side.lead.conduct.duel:
            return stance != "refuses"
        question = f"{side.name} is challenged to a duel in {self.where}, and its orders do not answer. Does it accept?"
        answer = self.state.gm_requests.ask(("duel", self.key), question, "yes", "no")
        return None if answer is None else answer == "yes"

    def _duel(self) -> bool:
        challengers = [side for side in self.sides if side.lead.conduct.duel == "challenges"]
        if not challengers or any(side.commander.kind not in ("ruler", "hero") for side in self.sides):
            return True
        challenged = self._enemy(challengers[0])
        if not (accepts := self._accepts_duel(challenged)):
            if accepts is False:
                challenged.parts.append(("duel refused", self.figures["duel_refused"]))
                self.state.add_news("duel-refused", realm=challenged.name, where=self.where)
            return accepts is False
        first, second = (
            self._side_roll(s, "duel", "Duel", (s.commander.name, s.commander.score), ()) for s in self.sides
        )
        if not (first and second):
            return False
        winner, loser = self.sides if first.total > second.total else self.sides[::-1]
        told = "duel-tied" if first.total == second.total else "duel"
        self.state.add_news(
            told, (first, second), victor=winner.commander.name, vanquished=loser.commander.name, where=self.where
        )
        winner.parts += [("duel", self.figures["duel"])] * (told == "duel")
        if abs(first.total - second.total) >= self.figures["duel_deadly"]:
            self._fall(loser, "duel")
        return True

    def _fall(self, side: Side, how: str) -> None:
        """Death or capture. Until the GM says which, a hero's state is unknown."""
        state, commander, enemy = self.state, side.commander, self._enemy(side)
        self.fallen.append(side)
        fate = state.gm_requests.ask(
            ("fall", how, self.key, self.sides.index(side)),
            f"Is {commander.name} killed or captured in {self.where}?",
            "killed",
            "captured",
        )
        state.add_news(f"commander-{fate or 'falls'}", commander=commander.name)
        writer, hero = (
            state.writer("the battle").uncertain_if(fate is None),
            state.opening.row("heroes", commander.name),
        )
        if commander.kind == "ruler" and commander.player:
            state.fallen.add(commander.player)
        elif state.opening.has(hero):
            writer.fill(
                hero,
                status="captured" if fate == "captured" else "dead",
                captor=enemy.lead.player if fate == "captured" else None,
            )
            for artifact in state.held.carried(hero) if how == "duel" and fate != "captured" else ():
                writer.fill(artifact, realm=enemy.lead.player or NOBODY, hero=NOBODY)

    def _roll(self, side: Side, settled: bool) -> Sum | None:
        score, label = side.commander.score, f"Battle, {self.where}: {side.name}"
        kind, act = side.commander.kind, side.lead.act
        if act and kind != "hero" and (lent := borrowed_score(act, side.text, "battle")):
            score = lent if kind == "ruler" else half(lent)
        parts = (("commander", score or 0), ("units", side.size), *side.ground, *side.parts)
        parts += self._modifiers(side, "battle") if settled else ()
        lacks = f"the score of {side.commander.name}, and all other modifiers" if score is None else None
        key = ("battle", self.key, self.sides.index(side))
        return self.state.gm_requests.roll(
            key, label, self.state.pack.figures["battle_dice"], parts, bare=True, lacks=lacks
        )

    def _fate_roll(self, side: Side, parts: Parts = ()) -> Sum | None:
        key = ("fate", self.key, self.sides.index(side))
        return self.state.gm_requests.roll(
            key, f"Fate of {side.commander.name}, {self.where}", "1d20", parts, bare=True
        )

    def _is_at_risk(self, side: Side) -> bool:
        return side.lead.act is not None and side not in self.fallen

    def _count_losses(self, side: Side, margin: int) -> None:
        state, percent = self.state, percent_lost(margin, side.steps, self.state.pack)
        lost = sum(take_losses(state, army, percent, "battle-losses") for army in side.armies)
        parts = (("units lost", -lost), ("wiped out", 0 if side.size else _WIPED_OUT))
        if self._is_at_risk(side) and (fate := self._fate_roll(side, parts)):
            falls = fate.total <= _FALLS_AT
            state.add_news("commander-down" if falls else "commander-lives", [fate], commander=side.commander.name)
            if falls:
                self._fall(side, "fate")

    def fight(self) -> int | None:
        """The attacker's margin. The GM is asked for all of a battle's dice at once."""
        settled = all((self._tactics(), self._duel()))
        first, second = (self._roll(side, settled) for side in self.sides)
        for side in filter(self._is_at_risk, self.sides):
            self._fate_roll(side)
        if not (settled and first and second):
            return None
        margin = first.total - second.total
        winner, loser = self.sides if margin > 0 else self.sides[::-1]
        sums = (*(made for side in self.sides for army in side.armies for made in army.sums), first, second)
        told = "battle" if margin else "battle-tied"
        self.state.add_news(told, sums, winner=winner.name, loser=loser.name, where=self.where, margin=abs(margin))
        self._count_losses(self.sides[0], margin)
        self._count_losses(self.sides[1], -margin)
        for lead in (side.lead for side in self.fallen):
            lead.commander = lesser(lead.act) if lead.act else lead.commander
        return margin
