"""One battle: maneuvering, the duel, the roll, the casualties and the commanders' fates."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from engine.dice.log import LoggedRoll
from engine.gm_requests import Parts, Sum
from engine.ledger.ledger import Row
from engine.packs.mw_alpha.actions.armies import Army, Commander
from engine.packs.mw_alpha.ids import Attribute
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.phases.casualties import percent_lost, take_losses
from engine.packs.mw_alpha.phases.commanders import borrow_military, half, lesser_commander
from engine.packs.mw_alpha.shared.side_rolls import Score, SideRoll, make_roll, spend_on_roll
from engine.packs.mw_alpha.state import State
from engine.rules.roll_names import is_label_of
from engine.rules.table_schema import NOBODY

_UNITS_PER_MANEUVER_PENALTY, _WIPED_OUT_PENALTY, _FALLS_AT = 4, -5, 1
_DOCTRINE_BONUSES = range(-4, 9)


@dataclass(eq=False)
class Side:
    """Allied armies. The place adds `terrain` to their roll, and a doctrine or a duel adds `bonuses`."""

    armies: Sequence[Army]
    terrain: Parts = ()
    bonuses: list[tuple[str, int]] = field(default_factory=list)
    casualty_steps: int = 0

    @cached_property
    def lead(self) -> Army:
        """The army whose commander an ally has accepted, or else the best. The region's owner wins a tie."""
        lent = {army.commander.player for army in self.armies if army.commander.player != army.player}

        def precedence(army: Army) -> tuple[bool, bool, int, bool]:
            at_home = army.handler and army.handler.holdings.region(army.region).is_one_of("owner", army.handler.player)
            return army.handler is not None, army.player in lent, army.commander.score or 0, bool(at_home)

        return max(self.armies, key=precedence)

    @property
    def commander(self) -> Commander:
        return self.lead.commander

    @property
    def name(self) -> str:
        return self.lead.name

    @property
    def allies(self) -> list[str]:
        """The names of the realms that fight beside the leading one."""
        return sorted({army.name for army in self.armies if army.player != self.lead.player and not army.main})

    @property
    def size(self) -> int:
        return sum(army.size for army in self.armies)


class Battle:
    """A battle between two sides, of which the defender takes a tie.

    The codes of its rolls rest on the region, the `occasion` and the side, so they last whoever joins or leaves it.
    """

    def __init__(self, state: State, region: str, attacker: Side, defender: Side, occasion: Hashable = None) -> None:
        self.state, self.region, self.sides = state, region, (attacker, defender)
        self.key, self.where = (region, occasion), f"region {region}"
        self.figures = state.pack.figures["battle"]
        self.leaderless: list[Side] = []

    def fight(self) -> int | None:
        """Returns the attacker's margin, or None while the GM owes something. All its dice are asked for at once."""
        settled = all((self._settle_doctrines(), self._settle_duel()))
        first, second = (self._battle_roll(side, settled) for side in self.sides)
        for side in filter(self._is_commander_at_risk, self.sides):
            self._fate_roll(side)
        if not (settled and first and second):
            return None
        margin = first.total - second.total
        winner, loser = self.sides if margin > 0 else self.sides[::-1]
        sums = (*(roll for side in self.sides for army in side.armies for roll in army.sums), first, second)
        news = "battle" if margin else "battle-tied"
        self.state.add_news(news, sums, winner=winner.name, loser=loser.name, where=self.where, margin=abs(margin))
        self.state.add_asides(with_winner=winner.allies, with_loser=loser.allies)
        self._take_losses(self.sides[0], margin)
        self._take_losses(self.sides[1], -margin)
        for lead in (side.lead for side in self.leaderless):
            lead.commander = lesser_commander(lead.handler) if lead.handler else lead.commander
        return margin

    def _enemy(self, side: Side) -> Side:
        return self.sides[1 - self.sides.index(side)]

    def _modifiers(self, side: Side, kind: str) -> Parts:
        if not (handler := side.lead.handler):
            return ()
        hero = side.commander.name if side.commander.kind == "hero" else None
        context = RollContext(handler.player, kind, Attribute.MILITARY, self.region, hero=hero)
        automatic = self.state.modifiers.automatic(context)
        return automatic + spend_on_roll(
            self.state, context, side.lead.front.outlay, handler.names, handler.entry.post.id
        )

    def _side_roll(self, side: Side, kind: str, label: str, base: Score, parts: Parts = ()) -> Sum | None:
        """Returns a side's roll for maneuvering or a duel, which the player may have made."""

        def fits(logged: LoggedRoll) -> bool:
            return is_label_of(logged.roll.label, kind, self.state.pack) and logged.label.region in (None, self.region)

        reported = side.lead.front.duel_total if kind == "duel" else side.lead.front.maneuver_total
        key, parts = (label, self.key, self.sides.index(side)), (*parts, *self._modifiers(side, kind))
        label = f"{label}, {self.where}: {side.name}"
        player, settings = side.lead.player, self.state.pack.settings
        is_improved = player and self.state.modifiers.has_improved_dice(RollContext(player, kind, None, self.region))
        dice = settings.improved_dice if is_improved else settings.dice
        return make_roll(self.state, SideRoll(key, label, player, base, parts, dice, reported, fits))

    def _maneuver(self, side: Side, label: str, parts: Parts = ()) -> Sum | None:
        base = "commander", side.commander.score
        if handler := side.lead.handler:
            base = self.state.named_score(handler.player, Attribute.MILITARY)
            if lent := borrow_military(handler, side.lead, "maneuver"):
                base = f"liege's {base[0]}", lent
        penalty = "units", -(side.size // _UNITS_PER_MANEUVER_PENALTY)
        return self._side_roll(side, "maneuver", label, base, (penalty, *parts))

    def roll_maneuvers(self, label: str, for_defender: Parts = ()) -> tuple[Sum, Sum] | None:
        first, second = self._maneuver(self.sides[0], label), self._maneuver(self.sides[1], label, for_defender)
        return (first, second) if first and second else None

    def _doctrine(self, side: Side) -> Row | None:
        """Returns the doctrine ordered. One that the tables lack is the realm's, unless they list all that it has."""
        handler, doctrine = side.lead.handler, side.lead.doctrine
        if handler and doctrine and side.lead.lacks_doctrine:
            handler.add_finding("order-unclear", "info", f"By the tables the realm has no doctrine “{doctrine.name}”.")
            return None
        return doctrine

    def _settle_doctrines(self) -> bool:
        """Applies the doctrine of the side that maneuvers better. Returns False while the GM owes something."""
        doctrines = [self._doctrine(side) for side in self.sides]
        if not any(doctrines):
            return True
        if not (rolls := self.roll_maneuvers("Maneuvering")):
            return False
        better = int(rolls[1].total > rolls[0].total)
        side, doctrine = self.sides[better], doctrines[better]
        if doctrine is None or rolls[0].total == rolls[1].total:
            self.state.add_news("no-doctrine", rolls, where=self.where)
            self.state.add_asides(better=[side.name] if rolls[0].total != rolls[1].total else [])
            return True
        bonus = doctrine.number("battle") or 0
        if not doctrine.facts.keys() & {"battle", "own_losses", "enemy_losses"}:
            question = f"The doctrines table lacks the effect of {doctrine.name}. What does it add to the battle roll?"
            answer = self.state.gm_requests.ask(("doctrine", doctrine.name), question, *map(str, _DOCTRINE_BONUSES))
            if answer is None:
                self.state.add_news("new-doctrine", rolls, realm=side.name, where=self.where, doctrine=doctrine.name)
                return False
            bonus = int(answer)
        side.bonuses.append((doctrine.name, bonus))
        side.casualty_steps += doctrine.number("own_losses") or 0
        self._enemy(side).casualty_steps += doctrine.number("enemy_losses") or 0
        self.state.add_news("doctrine", rolls, realm=side.name, where=self.where, doctrine=doctrine.name)
        return True

    def _accepts_duel(self, side: Side) -> bool | None:
        if stance := side.lead.front.duel:
            return stance != "refuses"
        question = f"{side.name} is challenged to a duel in {self.where}, and its orders do not answer. Does it accept?"
        return self.state.gm_requests.confirm(("duel", self.key), question)

    def _settle_duel(self) -> bool:
        """Resolves a challenge between rulers or heroes. Returns False while the GM owes something."""
        challengers = [side for side in self.sides if side.lead.front.duel == "challenges"]
        if not challengers or any(side.commander.kind not in ("ruler", "hero") for side in self.sides):
            return True
        challenged = self._enemy(challengers[0])
        if not (accepts := self._accepts_duel(challenged)):
            if accepts is False:
                challenged.bonuses.append(("duel refused", self.figures["duel_refused"]))
                self.state.add_news("duel-refused", realm=challenged.name, where=self.where)
            return accepts is False
        first, second = (self._side_roll(s, "duel", "Duel", (s.commander.name, s.commander.score)) for s in self.sides)
        if not (first and second):
            return False
        margin = first.total - second.total
        winner, loser = self.sides if margin > 0 else self.sides[::-1]
        news, victor, vanquished = "duel" if margin else "duel-tied", winner.commander.name, loser.commander.name
        self.state.add_news(news, (first, second), victor=victor, vanquished=vanquished, where=self.where)
        if margin:
            winner.bonuses.append(("duel", self.figures["duel"]))
        if abs(margin) >= self.figures["duel_deadly"]:
            self._lose_commander(loser, "duel")
        return True

    def _lose_commander(self, side: Side, how: str, *sums: Sum) -> None:
        """Has a commander killed or captured. Until the GM says which, a hero's status is unknown."""
        state, commander, enemy = self.state, side.commander, self._enemy(side).lead.player
        self.leaderless.append(side)
        question = f"Is {commander.name} killed or captured in {self.where}?"
        fate = state.gm_requests.ask(("fall", how, self.key, self.sides.index(side)), question, "killed", "captured")
        state.add_news(f"commander-{fate or 'falls'}", sums, commander=commander.called or commander.name)
        writer = state.writer("the battle").uncertain_if(fate is None)
        hero, captured = state.opening.row("heroes", commander.name), fate == "captured"
        if commander.kind == "ruler" and commander.player:
            state.fallen_rulers.add(commander.player)
        elif state.opening.has(hero):
            writer.set_known(hero, status="captured" if captured else "dead", captor=enemy if captured else None)
            if how == "duel" and not captured:
                for artifact in state.holdings.carried_by(hero):
                    writer.set_known(artifact, realm=enemy or NOBODY, hero=NOBODY)

    def _battle_roll(self, side: Side, settled: bool) -> Sum | None:
        """Returns a side's roll. Its treasure and artifacts are used only once all before it is `settled`."""
        score, kind, handler = side.commander.score, side.commander.kind, side.lead.handler
        if handler and kind != "hero" and (lent := borrow_military(handler, side.lead, "battle")):
            score = lent if kind == "ruler" else half(lent)
        parts = (("commander", score or 0), ("units", side.size), *side.terrain, *side.bonuses)
        parts += self._modifiers(side, "battle") if settled else ()
        lacks = f"the score of {side.commander.name}, and all other modifiers" if score is None else None
        key, label = ("battle", self.key, self.sides.index(side)), f"Battle, {self.where}: {side.name}"
        dice = self.state.pack.figures["battle_dice"]
        return self.state.gm_requests.request_roll(key, label, dice, parts, bare=True, lacks=lacks)

    def _fate_roll(self, side: Side, parts: Parts = ()) -> Sum | None:
        key, label = ("fate", self.key, self.sides.index(side)), f"Fate of {side.commander.name}, {self.where}"
        return self.state.gm_requests.request_roll(key, label, "1d20", parts, bare=True)

    def _is_commander_at_risk(self, side: Side) -> bool:
        return side.lead.handler is not None and side not in self.leaderless

    def _take_losses(self, side: Side, margin: int) -> None:
        state, percent = self.state, percent_lost(margin, side.casualty_steps, self.state.pack)
        lost = sum(take_losses(state, army, percent, "battle-losses") for army in side.armies)
        parts = (("units lost", -lost), ("wiped out", 0 if side.size else _WIPED_OUT_PENALTY))
        if self._is_commander_at_risk(side) and (fate := self._fate_roll(side, parts)):
            if fate.total <= _FALLS_AT:
                self._lose_commander(side, "fate", fate)
            else:
                state.add_news("commander-lives", [fate], commander=side.commander.called or side.commander.name)
