"""One battle: who fights, on what ground, the two rolls, and what two wins running settle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.findings import Finding, Verdict
from engine.gm_requests import Sum, added
from engine.ledger.ledger import Row
from engine.packs.norbayne.actions.deployments import Deploy, Front, battles_of
from engine.packs.norbayne.actions.maneuvers import Maneuver
from engine.packs.norbayne.handler import NorbayneHandler, terrains
from engine.packs.norbayne.lookups.realm_view import half, kind_of, label, owned, units_in
from engine.packs.norbayne.phases.losses import Losses, Side, Troop
from engine.packs.norbayne.reading.parsed_line import ARMS
from engine.packs.norbayne.state import State
from engine.rules.table_schema import NOBODY, REALMS

_BONUSES = tuple(map(str, range(7)))
_TAKEN, _WIN, _NOTHING = "the region falls", "it counts as one win", "nothing happens"


class _Waiting(Exception):
    """The battle cannot go on until the GM has rolled or answered."""


@dataclass
class Battle:
    round: State
    region: Row
    attacks: Sequence[Front]
    defences: Sequence[Front]

    @property
    def where(self) -> str:
        return label(self.region)

    @property
    def _score_name(self) -> str:
        return self.round.pack.attribute_name("military")

    def _ask(self, key: object, text: str, *options: str) -> str:
        if (answer := self.round.gm_requests.ask(("battle", self.region.name, key), text, *options)) is None:
            raise _Waiting
        return answer

    def _fights(self, arm: str, defends: bool) -> bool:
        by_sea = any("naval" in front.arms for front in self.attacks)
        return arm != "naval" or not defends or by_sea or kind_of(self.region) == "island"

    def _side(self, fronts: Sequence[Front], defends: bool) -> Side:
        troops = []
        for player in sorted({front.order.player for front in fronts}):
            own = [front for front in fronts if front.order.player == player]
            draws = [draw for front in own for draw in front.draws if self._fights(draw[1], defends)]
            idle = sum(n for front in own for _, arm, n in front.draws if not self._fights(arm, defends))
            name = own[0].order.realm_name
            if any(front.units is None for front in own):
                units = int(
                    self._ask(("units", player), f"How many units has {name} in {self.where}?", *map(str, range(31)))
                )
            else:
                units = sum(front.units or 0 for front in own) - idle
            # Those who came to defend the realm's own region stand in it by now.
            draws = [(self.region if defends and own[0].is_home else row, arm, n) for row, arm, n in draws]
            troops.append(Troop(player, name, units, draws, self._military(own[0])))
        return Side(troops, defends)

    def _military(self, front: Front) -> tuple[str, int | None]:
        order = front.order
        score, battles = order.turn.score("military")[0], battles_of(self.round, order.player)
        if len(battles) > 1:
            told = [f for f in battles if f.order.line.says("ruler-leads") and len(f.order.fronts) == 1 and f.region]
            places = sorted({label(f.region) for f in told or battles if f.region})
            key, text = ("leads", order.player), f"Which battle does the ruler of {order.realm_name} lead?"
            if (led := self.round.gm_requests.ask(key, text, *places)) is None:
                raise _Waiting
            away = led != self.where
        else:
            away = order.line.says("ruler-away") and not order.line.says("ruler-leads")
        return (f"half {self._score_name}", score and half(order.pack, score)) if away else (self._score_name, score)

    def _natives(self) -> Side:
        units = units_in(self.region)
        if units is None:
            units = int(self._ask("natives", f"How many units defend {self.where}?", *map(str, range(31))))
        draws = [(self.region, arm, self.region.number(arm) or 0) for arm in ARMS]
        return Side(
            [
                Troop(
                    NOBODY,
                    f"the host of {self.where}",
                    units,
                    draws,
                    (self._score_name, self.region.number("military")),
                )
            ],
            True,
        )

    @cached_property
    def maneuvers(self) -> list[Maneuver]:
        players = {front.order.player for front in (*self.attacks, *self.defences)}
        acts = (
            act
            for player in sorted(players)
            for act in self.round.handlers(NorbayneHandler, player)
            if isinstance(act, Maneuver)
        )
        return [act for act in acts if act.may_succeed and act.region and act.region.key == self.region.key]

    def _chooser(self) -> Maneuver | None:
        attackers = {front.order.player for front in self.attacks}
        if len({act.player in attackers for act in self.maneuvers}) < 2:
            best = next(iter(self.maneuvers), None)
        else:
            rolls = [act.check_of(act.player, f"Manoeuvring, {self.where}", act.roll.total) for act in self.maneuvers]
            made = [(roll, act) for roll, act in zip(rolls, self.maneuvers, strict=True) if roll]
            if len(made) < len(rolls):
                raise _Waiting
            top = [act for roll, act in made if roll.total == max(roll.total for roll, _ in made)]
            best = top[0] if len({act.player in attackers for act in top}) == 1 else None
            for roll, act in made:
                theirs = max(r.total for r, by in made if (by.player in attackers) != (act.player in attackers))
                act.needs_total(theirs + (roll.total > theirs))
                if act.roll.in_doubt and roll.total - act.roll.in_doubt <= theirs <= roll.total:
                    raise _Waiting
            for roll, act in made:
                act.sums.append(roll)
        for act in self.maneuvers:
            act.decide(Verdict.SUCCESS if act is best else Verdict.FAILURE)
        return best

    def _terrain(self, sides: Sequence[Side]) -> str | None:
        """It matters only to a Winning Tactic."""
        pack, chooser = self.round.pack, self._chooser()
        there = terrains(", ".join(self.region.items("terrain")), pack)
        possible = [
            t for side in sides for t in self._tactics(side) if t in there or not self.region.is_whole("terrain")
        ]
        if chooser and (
            chosen := terrains(chooser.action.wording, pack) or terrains(chooser.held.realm.text("tactic") or "", pack)
        ):
            return chosen[0] if chosen[0] in possible else None
        if not possible or len(there) == 1:
            return next(iter(possible), None)
        return self._ask(
            "terrain", f"On what terrain is the battle of {self.where} fought?", *dict.fromkeys(possible), "another"
        )

    def _tactics(self, side: Side) -> list[str]:
        told = (self.round.holdings[troop.player].realm.text("tactic") or "" for troop in side.troops if troop.player)
        return [terrain for text in told for terrain in terrains(text, self.round.pack)[:1]]

    def _technologies(self, side: Side) -> set[str]:
        return {
            name for troop in side.troops for name in self.round.opening.row(REALMS, troop.player).items("technologies")
        }

    def _parts(self, side: Side, enemy: Side, terrain: str | None) -> Iterator[tuple[str, int]]:
        name, score = side.leader.military
        yield name, score or 0
        yield "units", side.units
        if terrain in self._tactics(side):
            yield "Winning Tactic", self.round.pack.figures["tactic"]
        for technology in sorted(self._technologies(side) - self._technologies(enemy)):
            bonus = self.round.opening.find("technologies", (technology,)).number("battle")
            text = f"What does {technology} add to the battle of {self.where}? The Technologies table can hold it."
            yield technology, int(self._ask(technology, text, *_BONUSES)) if bonus is None else bonus
        if side.defends:
            bonus, text = (
                self.region.number("defence"),
                f"What does the terrain of {self.where} add to its defence? The Regions table can hold it.",
            )
            yield "terrain", int(self._ask("defence", text, *_BONUSES)) if bonus is None else bonus
            yield "militia", self._militia() // self.round.pack.figures["militia"]["per_bonus"]

    def _militia(self) -> int:
        homes = (front for front in self.defences if front.is_home and front.order.militia_serves)
        return next(((front.region and front.region.number("militia")) or 0 for front in homes), 0)

    def _roll(self, side: Side, enemy: Side, terrain: str | None) -> Sum | None:
        parts, dice = (
            tuple(p for p in self._parts(side, enemy, terrain) if p[1]),
            self.round.pack.figures["battle_dice"],
        )
        name, lacks = (
            f"Battle, {self.where}: {side.leader.name}",
            self._score_name if side.leader.military[1] is None else None,
        )
        own = (f.order.natural for f in (*self.attacks, *self.defences) if f.order.player == side.leader.player)
        if (natural := next(own, None)) is not None and not lacks:
            return Sum(name, natural + added(parts), dice, natural, parts)
        return self.round.gm_requests.roll(("battle", self.region.name, side.defends), name, dice, parts, lacks=lacks)

    def _is_second_win(self, winner: Side, loser: Side) -> bool:
        players = [troop.player for troop in winner.troops]
        against = self.region.text("won_against")
        return self.region.text("won_by") in players and against in [troop.player for troop in loser.troops]

    def _settle(self, winner: Side, loser: Side, at_once: bool = False) -> None:
        round_, writer = self.round, self.round.writer(f"the battle of {self.where}")
        first = self.region.text("won_by")
        victor = next((troop for troop in winner.troops if troop.player == first), winner.leader)
        if not (at_once or self._is_second_win(winner, loser)):
            writer.fill(self.region, won_by=victor.player, won_against=loser.leader.player)
            round_.add_news("first-win", realm=victor.name, where=self.where)
        elif winner.defends:
            round_.add_news("routed", realm=victor.name, where=self.where)
        else:
            full = len(owned(round_.closing, victor.player)) >= round_.pack.figures["direct_regions"]
            left = units_in(writer.current(self.region))
            round_.add_news("conquest-barred" if full else "conquest", realm=victor.name, where=self.where)
            if left:
                round_.add_news("driven-out", where=self.where, troops=left * round_.pack.figures["unit_size"])
            writer.fill(
                self.region,
                stable=False,
                **{c: 0 for c in (*ARMS, "militia", "away") if self.region.number(c) or c == "land"},
            )
            writer.set(self.region, "owner", None if full else victor.player)

    def _undefended(self, attackers: Side, defenders: Side) -> bool:
        answer = self._ask(
            "undefended",
            f"No army meets {attackers.leader.name} in {self.where}. What follows?",
            _WIN,
            _TAKEN,
            _NOTHING,
        )
        self._chooser()
        self.round.add_news("unopposed", realm=attackers.leader.name, where=self.where)
        if answer != _NOTHING:
            self._settle(attackers, defenders, answer == _TAKEN)
        return answer != _NOTHING

    def _fight(self) -> bool | None:
        """Whether the attackers win; None for a tie."""
        round_, owner = self.round, self.region.text("owner")
        rivals = len({f.order.player for f in self.attacks}) > 1 and not any(
            f.order.line.says("assist") for f in self.attacks
        )
        if rivals and self._ask("allies", f"Several realms attack {self.where}. Are they allies?", "yes", "no") == "no":
            # The book has no battle of three sides, so the GM gives the verdicts.
            raise _Waiting
        attackers = self._side(self.attacks, False)
        if self.defences:
            defenders = self._side(self.defences, True)
        elif owner in round_.turns:
            defenders = Side([Troop(str(owner), "", 0, [], (self._score_name, None))], True)
        else:
            defenders = self._natives()
        if not defenders.units and not self._militia():
            return self._undefended(attackers, defenders)
        terrain = self._terrain((attackers, defenders))
        ours, theirs = self._roll(attackers, defenders, terrain), self._roll(defenders, attackers, terrain)
        if not (ours and theirs):
            raise _Waiting
        margin = ours.total - theirs.total
        winner, loser = (attackers, defenders) if margin > 0 else (defenders, attackers)
        if margin:
            round_.add_news(
                "battle",
                (ours, theirs),
                winner=winner.leader.name,
                loser=loser.leader.name,
                where=self.where,
                margin=abs(margin),
            )
        else:
            round_.add_news(
                "battle-tied",
                (ours, theirs),
                realm=attackers.leader.name,
                other=defenders.leader.name,
                where=self.where,
            )
        Losses(round_, self.region, winner, loser, abs(margin)).take()
        if margin:
            self._settle(winner, loser)
        return margin > 0 if margin else None

    def _leave_open(self) -> None:
        writer, fronts = (
            self.round.writer(f"the battle of {self.where}").uncertain_if(True),
            (*self.attacks, *self.defences),
        )
        for row, arm, _ in (draw for front in fronts for draw in front.draws):
            self.round.station(writer, row, arm, -1)
        if self.round.opening.has(self.region):
            writer.set(self.region, "won_by", None)
            if self.region.text("won_by") in [front.order.player for front in self.attacks]:
                writer.set(self.region, "owner", None)

    def resolve(self) -> dict[Deploy, Verdict]:
        owner, fronts = self.region.text("owner"), (*self.attacks, *self.defences)
        if owner in self.round.turns and not any(front.order.player == owner for front in self.defences):
            message = f"{self.attacks[0].order.realm_name} attacks {self.where}, and no defence is ordered."
            self.round.add_note(str(owner), Finding("undefended", "info", message))
        for player in {front.order.player for front in fronts}:
            self.round.writer("a battle").set(self.round.opening.row(REALMS, player), "at_war", True)
        try:
            if not self.round.closed or not all(front.order.is_in_force for front in fronts):
                raise _Waiting
            won = self._fight()
        except _Waiting:
            self._leave_open()
            return {front.order: Verdict.PENDING for front in fronts}
        return {
            front.order: Verdict.SUCCESS if bool(won) == (front in self.attacks) else Verdict.FAILURE
            for front in fronts
        }
