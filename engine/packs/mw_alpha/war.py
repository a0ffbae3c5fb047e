"""Brings the armies together: marches, interceptions, and who fights whom for each region."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from engine.findings import Finding, Verdict
from engine.owed import Parts
from engine.packs.mw_alpha.act import carry
from engine.packs.mw_alpha.armies import UNITS, Army, Attack, Commander, Defend, Deployment
from engine.packs.mw_alpha.atlas import Step
from engine.packs.mw_alpha.battle import Battle, Side
from engine.packs.mw_alpha.casualties import on_the_march

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

_NATIVE_COMMAND = 4


class War:
    def __init__(self, sitting: "Round") -> None:
        self.sitting, self.held, self.figures = sitting, sitting.held, sitting.pack.figures
        acts = (*sitting.acts("attack"), *sitting.acts("defend"))
        self.acts = [act for act in acts if isinstance(act, Deployment) and act.stands]
        self.attacks = [act for act in self.acts if isinstance(act, Attack) and not act.ruled]
        self.guards = [army for act in self.acts if isinstance(act, Defend) for army in act.armies]
        self._arrived: dict[Army, bool] = {}
        self._natives: dict[str, Army] = {}
        self._fought: defaultdict[Deployment, list[bool | None]] = defaultdict(list)
        self._unsettled: list[Army] = []

    def warn(self) -> None:
        for act in self.attacks:
            owner = act.owner if act.owner is not None else act.other
            ordered = any(army.region == act.region or army.intercepts for army in self.guards if army.player == owner)
            if owner and owner != act.player and act.region and not ordered:
                self.sitting.note(
                    owner,
                    Finding(
                        "undefended",
                        "info",
                        f"{act.name} attacks region {act.region}, and you have ordered no defence of it.",
                    ),
                )

    def _arrives(self, armies: Iterable[Army]) -> bool:
        for army in (armies := list(armies)):
            if army not in self._arrived:
                self._arrived[army] = on_the_march(self.sitting, army)
        return all(self._arrived[army] for army in armies)

    def _locals(self, region: str) -> list[Army] | None:
        """A region's rebels or native defenders. None while the GM has yet to say how strong they are."""
        row, owed = self.held.region(region), self.sitting.owed
        rebels = row.holds("unrest", "rebellion")
        column, name = (
            ("rebels", f"the rebels of region {region}") if rebels else ("natives", f"the natives of region {region}")
        )
        units = row.number(column)
        if units is None and (rebels or not (row.text("owner") or self.held.maps(column))):
            answer = owed.ask(
                (column, region), f"How many units do {name} have? Answer 0 if there are none.", *map(str, range(21))
            )
            if answer is None:
                return None
            units = int(answer)
        if not units or (not rebels and self.held.is_player(row.text("owner"))):
            return []
        if region not in self._natives:
            score = row.number("rebel_hero") if rebels else None
            bonus = self.sitting.pack.settings.hero_scores[0] - 1 if rebels else _NATIVE_COMMAND
            made = (
                None
                if score
                else owed.roll(
                    ("commander", region), f"Commander of {name}", "1d4" if rebels else "1d6", (("base", bonus),)
                )
            )
            if not (score := made.total if made else score):
                return None
            self._natives[region] = Army(
                name,
                region,
                {"units": units, "naval_units": 0},
                Commander(f"the leader of {name}", "native", score),
                key=region,
            )
        return [self._natives[region]]

    def _ground(self, region: str, borders: Sequence[str]) -> Parts:
        """Where allies come over several borders, the weakest counts."""
        row, figures, defence = self.held.region(region), self.figures["battle"], self.figures["border_defence"]
        border = min(borders, key=lambda kind: defence.get(kind, 0), default="")
        parts = (
            (border, defence.get(border, 0)),
            ("city", figures["city"] * bool(row.holds("city", "standing"))),
            ("fortress", figures["fortress"] * bool(row.flag("fortress"))),
        )
        return tuple(part for part in parts if part[1])

    def _record(self, armies: Iterable[Army], won: bool | None) -> None:
        for army in armies:
            self._unsettled += [army] * (won is None)
            if army.act:
                self._fought[army.act].append(won)

    def _fight(self, region: str, attacker: Side, defender: Side) -> int | None:
        margin = Battle(self.sitting, region, attacker, defender).fight()
        for army in (army for army in (*attacker.armies, *defender.armies) if not army.act and margin is not None):
            column = "rebels" if self.held.region(region).holds("unrest", "rebellion") else "natives"
            self.sitting.pen("losses").set(self.held.region(region), column, army.size)
        return margin

    def _passes(self, act: Attack, army: Army) -> bool | None:
        """Whether the army comes through every interception on its way."""
        for step in army.way[:-1] or [Step(guard.region, "") for guard in self._blind(act)]:
            row = self.held.region(step.region)
            posted = [
                g for g in self.guards if g.intercepts and g.region == step.region and g.player != act.player and g.size
            ]
            natives = self._locals(step.region) if row.number("natives") and not row.text("owner") else []
            if natives is None or not self._arrives(posted):
                return None
            if not (blockers := [*posted, *(native for native in natives if native.size)]):
                continue
            attacker, defender = Side([army]), Side(blockers, self._ground(step.region, [step.border]))
            at_home = (("own land", self.figures["battle"]["at_home"]),) * bool(
                row.holds("owner", defender.lead.player or "-")
            )
            made = Battle(self.sitting, step.region, attacker, defender).maneuvers(
                "Interception", (), (*at_home, *defender.ground)
            )
            caught = made and made[1].total > made[0].total
            if made:
                self.sitting.report(
                    "intercepted" if caught else "evaded",
                    made,
                    realm=army.name,
                    other=defender.name,
                    where=f"region {step.region}",
                )
            margin = self._fight(step.region, attacker, defender) if caught else None
            self._record(
                blockers, None if made is None or (caught and margin is None) else bool(caught) and (margin or 0) <= 0
            )
            if made is None or (caught and margin is None):
                return None
            if caught and ((margin or 0) <= 0 or not army.size):
                return False
            if caught and act.says("stop"):
                act.takes = step.region
                return True
        return True

    def _blind(self, act: Attack) -> list[Army]:
        """With no map, an army that is ordered to intercept this realm is taken to stand in its way."""
        named = self.sitting.directory.all_players
        lying_in_wait = (
            g for g in self.guards if g.intercepts and g.act and act.player in named(g.act.terms.text, g.player)
        )
        return [] if act.armies[0].way else list(lying_in_wait)

    def _are_allies(self, region: str, acts: Sequence[Attack]) -> bool | None:
        players = {act.player for act in acts}
        helping = {
            act.player for act in acts if act.says("assist") or act.armies[0].commander.player in players - {act.player}
        }
        if len(players - helping) <= 1:
            return True
        names = " and ".join(dict.fromkeys(act.name for act in acts))
        answer = self.sitting.owed.ask(
            ("allies", region),
            f"{names} attack region {region}. Are they allies? If not, give their verdicts yourself.",
            "yes",
            "no",
        )
        return None if answer is None else answer == "yes"

    def _storm(self, region: str, acts: Sequence[Attack]) -> None:
        armies, row = [act.armies[0] for act in acts], self.held.region(region)
        players = {act.player for act in acts}
        guards = [g for g in self.guards if g.region == region and not g.intercepts and g.player not in players]
        waiting = [
            a
            for a in self.acts
            if isinstance(a, Defend) and a.outcome and (a.region == region or row.holds("owner", a.player))
        ]
        allies = self._are_allies(region, acts)
        if allies is False:
            for act in acts:
                act.decide(Verdict.GM_DECIDES)
            return
        natives = (
            [] if guards or (row.text("owner") is None and any(act.other for act in acts)) else self._locals(region)
        )
        if not allies or natives is None or waiting or not self._arrives(guards):
            self._record((*armies, *guards), None)
            return
        renewed = any(act.realm.lists("renewing", region) for act in acts)
        attacker = Side(armies, (("renewed attack", self.figures["battle"]["renewed"]),) * renewed)
        defender = Side(
            [*guards, *natives], self._ground(region, [army.way[-1].border if army.way else "" for army in armies])
        )
        if not defender.size:
            margin: int | None = 1
        elif natives and row.holds("unrest", "rebellion"):
            margin = self._rebels(region, attacker, natives)
        else:
            margin = self._fight(region, attacker, defender)
        self._record(armies, None if margin is None else margin > 0)
        self._record(guards, None if margin is None else margin <= 0)
        main = [act for act in acts if not act.says("assist")]
        taker = (
            main[0] if len(main) == 1 and not any(a.commander.player != a.player for a in armies) else attacker.lead.act
        )
        for act in acts:
            act.takes = region if act is taker else None
            act.tell = (
                None
                if margin is None
                else "unopposed"
                if act is taker and not defender.size
                else None
                if act is taker and margin > 0
                else "news"
            )
            if margin == 0:
                carry(self.sitting.pen("the battle"), act.realm, "renewing", region)

    def _rebels(self, region: str, side: Side, rebels: Sequence[Army]) -> int | None:
        """Rebels always count as the attackers, so the realm takes a tie. Positive if the realm wins."""
        side.ground = (
            self._ground(region, []) if self.held.region(region).holds("owner", side.lead.player or "-") else ()
        )
        margin = self._fight(region, Side(rebels), side)
        return None if margin is None else 1 if margin <= 0 else -margin

    def _put_down(self, region: str) -> None:
        """A defence in a region that is in rebellion and not attacked is a battle with the rebels."""
        guards = [army for army in self.guards if army.region == region and not army.intercepts]
        rebels = self._locals(region)
        margin = (
            None
            if rebels is None or not self._arrives(guards)
            else self._rebels(region, Side(guards), rebels)
            if rebels
            else 1
        )
        self._record(guards, None if margin is None else margin > 0)
        self.sitting.freed |= {region} if margin and margin > 0 else set()

    def _advance(self, act: Attack) -> bool | None:
        army = act.armies[0]
        passes = self._passes(act, army) if self._arrives([army]) else None
        if not passes or act.takes != act.region:
            self._record([army], passes)
            act.tell = "news" if passes is False else None
            act.details["where"] = f"region {act.takes}"
        return passes

    def resolve(self) -> None:
        if not self.sitting.closed:
            self.warn()
            return
        fronts, blocked = defaultdict(list), set()
        for act in self.attacks:
            passes = self._advance(act) if act.armies else None
            if passes is None:
                blocked.add(act.region)
            elif passes and act.takes == act.region:
                fronts[str(act.region)].append(act)
        for region, acts in sorted(fronts.items()):
            if region in blocked:
                self._record((act.armies[0] for act in acts), None)
            else:
                self._storm(region, acts)
        self._record((army for army in self.guards if army.region in blocked), None)
        for region in sorted({army.region for army in self.guards} - fronts.keys() - blocked):
            if self.held.region(region).holds("unrest", "rebellion"):
                self._put_down(region)
        self._conclude()

    def _conclude(self) -> None:
        for army in self._unsettled:
            for column in (column for column in UNITS if army.act and army.units[column]):
                self.sitting.pen("the battle").unless(True).add(self.held.realm(army.player), column, -1)
        for act in (act for act in self.acts if not act.outcome and not act.ruled):
            results = self._fought[act]
            if None in results:
                act.wait("the battle, for which the GM owes rolls or answers")
            else:
                act.decide(Verdict.SUCCESS if all(results) else Verdict.FAILURE)
                if isinstance(act, Defend):
                    act.tell = "news" if results else "quiet"
