"""Brings the armies together: marches, interceptions, and who fights whom for each region."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from engine.findings import Finding, Verdict
from engine.gm_requests import Parts
from engine.packs.mw_alpha.actions.armies import UNITS, Army, Attack, Deployment
from engine.packs.mw_alpha.handler import carry
from engine.packs.mw_alpha.lookups.atlas import Step
from engine.packs.mw_alpha.phases.battle import Battle, Side
from engine.packs.mw_alpha.phases.casualties import on_the_march
from engine.packs.mw_alpha.phases.commanders import appoint, identify
from engine.packs.mw_alpha.phases.missing_orders import allows_passage, has_all_pages, knows_defence, trespasses
from engine.packs.mw_alpha.phases.natives import Natives
from engine.packs.mw_alpha.state import State
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.phrases.order_terms import read_terms


def _enemy(act: Attack) -> str | None:
    return act.other_player if act.owner is None else act.owner


def _won(margin: int | None) -> bool | None:
    return None if margin is None else margin > 0


def _held(margin: int | None) -> bool | None:
    return None if margin is None else margin <= 0


class War:
    """Throughout, None is a result that waits for the GM. No army marches or fights on an order in question."""

    def __init__(self, state: State) -> None:
        self.state, self.held, self.figures = state, state.held, state.pack.figures
        self.acts = [handler for handler in state.handlers(Deployment) if handler.may_succeed]
        self.attacks = [act for act in self.acts if isinstance(act, Attack) and not act.defends]
        self.guards = [army for act in self.acts if act.defends for army in act.armies]
        self.natives = Natives(state)
        self._arrived: dict[Army, bool] = {}
        self._results: defaultdict[Deployment, list[bool | None]] = defaultdict(list)
        self._unsettled: list[Army] = []

    def _warn_defenders(self) -> None:
        for act in self.attacks:
            owner = _enemy(act)
            ordered = any(army.region == act.region or army.intercepts for army in self.guards if army.player == owner)
            if owner and owner != act.player and act.region and not ordered:
                message = f"{act.realm_name} attacks region {act.region}, and you have ordered no defence of it."
                self.state.add_note(owner, Finding("undefended", "info", message))

    def _warn_of_trespass(self) -> None:
        for act in self.acts:
            for region, owner in (pair for army in act.armies for pair in trespasses(self.state, army)):
                act.tell_other(owner, f"marches through your region {region}. You may allow passage, or intercept.")
                message = (
                    f"The route crosses region {region}, and {act.opening.realm_name(owner)} has not allowed passage."
                )
                act.add_finding("deal-unconfirmed", "info", message)

    def _record(self, armies: Iterable[Army], won: bool | None) -> None:
        for army in armies:
            if won is None:
                self._unsettled.append(army)
            if army.act:
                self._results[army.act].append(won)

    def _may_cross(self, army: Army) -> bool | None:
        """The rules do not say whether a realm's land can be crossed without its leave."""
        for region, owner in trespasses(self.state, army):
            if not any(guard.intercepts and guard.player == owner for guard in self.guards):
                name = self.state.opening.realm_name(owner)
                question = f"{name} has not allowed {army.name} through region {region}. Does the army pass?"
                answer = self.state.gm_requests.ask(("passage", army.key, owner), question, "yes", "no")
                if answer != "yes":
                    return None if answer is None else False
        return True

    def _arrives(self, army: Army) -> bool:
        """Takes the march's losses, once. An army that is turned back arrives with no units."""
        if army not in self._arrived:
            crosses = None if army.act and army.act.verdict is Verdict.GM_DECIDES else self._may_cross(army)
            if crosses is False:
                army.units = dict.fromkeys(UNITS, 0)
            arrives = crosses is False or (bool(crosses) and on_the_march(self.state, army))
            relieves = army in self.guards and army.way and army.size and not (army.main or army).intercepts
            self._arrived[army] = self._relieves(army) if arrives and relieves else arrives
        return self._arrived[army]

    def _opposes(self, guard: Army, army: Army) -> bool | None:
        """Whether an interceptor is after an army that marches to a defence. One that names no realm may be an ally."""
        named = self.state.names.all_players(guard.text, guard.player)
        if not guard.intercepts or guard.player == army.player or guard.region not in {s.region for s in army.way[:-1]}:
            return False
        if named or any(act.player == guard.player and act.region == army.region for act in self.attacks):
            return not named or army.player in named
        helped = self.held.region(army.region).holds("owner", guard.player or "-")
        if helped or allows_passage(self.state, guard.player or "", army.player or ""):
            return False
        question = (
            f"{guard.name} lies in wait in region {guard.region}, and {army.name} marches through it to defend "
            f"region {army.region}. Does {guard.name} try to intercept that army?"
        )
        answer = self.state.gm_requests.ask(("intercepts", guard.key, army.key), question, "yes", "no")
        return None if answer is None else answer == "yes"

    def _relieves(self, army: Army) -> bool:
        """Settles the interceptions of an army that marches to a defence. False while the GM owes something."""
        opposed = {guard: self._opposes(guard, army) for guard in self.guards}
        waiting = [guard for guard, opposes in opposed.items() if opposes is not False]
        passes = None if None in opposed.values() else self._passes(army, waiting)
        if passes is None:
            self._record(waiting, None)
        elif not passes:
            army.units = dict.fromkeys(UNITS, 0)
        return passes is not None

    def _are_ready(self, region: str, armies: Sequence[Army]) -> bool:
        arrived = [self._arrives(army) for army in armies]
        return all(arrived) and not any(region in act.unsettled for act in self.acts if not act.ruled)

    def _ground(self, region: str, borders: Sequence[str]) -> Parts:
        """Where allies come over several borders, the weakest counts."""
        row, figures, defence = self.held.region(region), self.figures["battle"], self.figures["border_defence"]
        border = min(borders, key=lambda kind: defence.get(kind, 0), default="")
        parts = (
            (border, defence.get(border, 0)),
            ("city", figures["city"] if row.holds("city", "standing") else 0),
            ("fortress", figures["fortress"] if row.flag("fortress") else 0),
        )
        return tuple(part for part in parts if part[1])

    def _fight(self, region: str, attacker: Side, defender: Side, occasion: Hashable = None) -> int | None:
        armies = (*attacker.armies, *defender.armies)
        if False in [identify(army.main or army) for army in armies]:
            return None
        for army in armies:
            army.commander = (army.main or army).commander
        margin = Battle(self.state, region, attacker, defender, occasion).fight()
        if margin is not None and any(army.act is None for army in armies):
            self.natives.write_losses(region)
        return margin

    def _lies_in_wait(self, guard: Army, act: Attack) -> bool:
        """For the realms that its order names, or else for any that has no leave to pass."""
        named = self.state.names.all_players(guard.text, guard.player)
        if not guard.intercepts or guard.player == act.player or act.player in named:
            return guard.intercepts and guard.player != act.player
        if not act.armies[0].way:
            return guard.player == _enemy(act)
        return not named and not allows_passage(self.state, guard.player or "", act.player)

    def _intercept(self, army: Army, step: Step, blockers: Sequence[Army]) -> tuple[bool, int | None]:
        """Whether the army may have been caught, and its margin in the battle."""
        attacker, defender = Side([army]), Side(blockers, self._ground(step.region, [step.border]))
        at_home = any(self.held.region(step.region).holds("owner", each.player or "-") for each in blockers)
        bonus = ("own land", self.figures["battle"]["at_home"] if at_home else 0)
        battle = Battle(self.state, step.region, attacker, defender, army.key)
        if not (made := battle.maneuvers("Interception", (bonus, *defender.ground))):
            return True, None
        caught = made[1].total > made[0].total
        told = "intercepted" if caught else "evaded"
        self.state.add_news(told, made, realm=army.name, other=blockers[0].name, where=f"region {step.region}")
        return caught, self._fight(step.region, attacker, Side(blockers, defender.ground), army.key) if caught else 1

    def _passes(self, army: Army, waiting: Sequence[Army]) -> bool | None:
        """Whether the army comes through every interception. With no map, those who wait for it are on its way."""
        act = army.act
        for index, step in enumerate(army.way[:-1] if army.way else sorted({Step(g.region, "") for g in waiting})):
            posted = [guard for guard in waiting if guard.region == step.region]
            natives = self.natives.on_the_way(step.region)
            if natives is None or not self._are_ready(step.region, posted):
                return None
            if not (blockers := [each for each in (*posted, *natives) if each.size]):
                continue
            caught, margin = self._intercept(army, step, blockers)
            self._record(blockers, _held(margin))
            if not _won(margin) or not army.size:
                return None if margin is None else False
            if not isinstance(act, Attack) or act.defends:
                continue
            stops = "stop" in read_terms(army.text, act.pack.vocabulary).says and not army.conduct.goes_on
            if caught and stops and not self.held.region(step.region).holds("kind", "wilderness", "ocean"):
                act.takes, army.region, army.way = step.region, step.region, army.way[: index + 1]
                act.details["where"] = f"region {step.region}"
                self.natives.beaten.add(step.region)
                break
        return True

    def _advance(self, act: Attack, begins: bool) -> bool | None:
        if not act.armies:
            return None
        army = act.armies[0]
        waiting = [guard for guard in self.guards if self._lies_in_wait(guard, act)]
        passes = (army.size > 0 and self._passes(army, waiting)) if begins and self._arrives(army) else None
        if passes is None:
            self._record((army, *waiting), None)
        elif not passes:
            self._record([army], False)
        return passes

    def _are_allies(self, region: str, acts: Sequence[Attack]) -> bool | None:
        players = {act.player for act in acts}
        helping = {
            act.player for act in acts if act.says("assist") or act.armies[0].commander.player in players - {act.player}
        }
        if len(players - helping) <= 1:
            return True
        names = " and ".join(sorted({act.realm_name for act in acts}))
        question = f"{names} attack region {region}. Are they allies? If not, give their verdicts yourself."
        answer = self.state.gm_requests.ask(("allies", region), question, "yes", "no")
        return None if answer is None else answer == "yes"

    def _margin(self, region: str, acts: Sequence[Attack], attacker: Side, guards: Sequence[Army]) -> int | None:
        engaged = {army.player for army in (*attacker.armies, *guards)}
        engaged |= {act.player for act in self.acts if region in act.unsettled}
        if not knows_defence(self.state, region, _enemy(acts[0]), engaged) or not self._are_ready(region, guards):
            return None
        is_a_realms = self.held.region(region).text("owner") is None and any(act.other_player for act in acts)
        natives = [] if guards or is_a_realms else self.natives.of(region)
        if natives is None:
            return None
        if self.held.region(region).holds("unrest", "rebellion") and not guards:
            return self._put_down(region, attacker, natives)
        borders = [army.way[-1].border if army.way else "" for army in attacker.armies]
        defender = Side([army for army in (*guards, *natives) if army.size], self._ground(region, borders))
        if defender.armies:
            return self._fight(region, attacker, defender)
        for act in (act for act in acts if region not in self.natives.beaten):
            act.sentence_key = "unopposed"
        return 1

    def _storm(self, region: str, acts: Sequence[Attack]) -> None:
        armies, players = [act.armies[0] for act in acts], {act.player for act in acts}
        guards = [g for g in self.guards if g.region == region and not g.intercepts and g.player not in players]
        allies = self._are_allies(region, acts)
        renewed = any(act.realm.lists("renewing", region) for act in acts)
        attacker = Side(armies, (("renewed attack", self.figures["battle"]["renewed"] if renewed else 0),))
        margin = self._margin(region, acts, attacker, guards) if allies else None
        self._record(armies, _won(margin))
        self._record(guards, _held(margin))
        leaders = [act for act in acts if not act.says("assist") and act.armies[0].commander.player == act.player]
        taker = leaders[0] if len(leaders) == 1 else attacker.lead.act
        for act in acts:
            if allies is False:
                act.decide(Verdict.GM_DECIDES)
            elif act is not taker and margin is not None:
                act.takes, act.sentence_key = None, TOLD_AS_NEWS
            if margin == 0:
                carry(self.state.writer("the battle"), act.realm, "renewing", region)

    def _put_down(self, region: str, side: Side, rebels: Sequence[Army]) -> int | None:
        """The realm's margin over a region's rebels, who always count as the attackers."""
        is_own = self.held.region(region).holds("owner", side.lead.player or "-")
        margin = (
            self._fight(region, Side(rebels), Side(side.armies, self._ground(region, []) if is_own else ()))
            if rebels
            else -1
        )
        if margin is not None and margin < 0:
            self.state.freed.add(region)
        return None if margin is None else -margin

    def _meet_rebels(self, region: str) -> None:
        """A defence in a region that is in rebellion and not attacked is a battle with the rebels."""
        guards = [army for army in self.guards if army.region == region and not army.intercepts]
        rebels = self.natives.of(region) if guards and self._are_ready(region, guards) else None
        margin = None if rebels is None else self._put_down(region, Side(guards), rebels)
        self._record(guards, None if margin is None else margin >= 0)

    def resolve(self) -> None:
        appoint([army for act in self.acts for army in act.armies])
        if not self.state.closed:
            self._warn_defenders()
            self._warn_of_trespass()
            return
        # Where attackers share something, such as an interceptor, their order must not be that of posting.
        attacks = sorted((act for act in self.attacks if not act.ruled), key=lambda act: (act.player, act.entry.number))
        begins = not attacks or has_all_pages(self.state)
        fronts, blocked = defaultdict(list), set()
        for act in attacks:
            if passes := self._advance(act, begins):
                fronts[act.armies[0].region].append(act)
            elif passes is None:
                blocked |= {act.region, *act.unsettled}
        given = {act.region for act in self.attacks if act.ruled}
        for region, acts in sorted(fronts.items()):
            if region in blocked | given:
                self._record((act.armies[0] for act in acts), None if region in blocked else False)
            else:
                self._storm(region, acts)
        self._record((army for army in self.guards if army.region in blocked), None)
        self._record((army for army in self.guards if army.region in given), False)
        for region in sorted(filter(None, given)):
            self._ask_for_losses(region)
        for region in sorted({army.region for army in self.guards} - fronts.keys() - blocked - given):
            if self.held.region(region).holds("unrest", "rebellion"):
                self._meet_rebels(region)
        self._conclude()

    def _ask_for_losses(self, region: str) -> None:
        """The GM's verdict stands in for a battle, so nobody's losses were worked out."""
        row = self.held.region(region)
        if any(army.region == region for army in self.guards) or row.number("natives") or row.number("rebels"):
            message = (
                f"No battle was fought for region {region}, since the GM gave the verdict, so no units are lost. "
                "Enter any losses in the ledger, and then set this aside."
            )
            self.state.findings.append(Finding("value-needed", "info", message, effect=Verdict.GM_DECIDES))

    def _conclude(self) -> None:
        for army in self._unsettled:
            for column in (column for column in UNITS if army.act and army.units[column]):
                self.state.writer("the battle").uncertain_if(True).add(self.held.realm(army.player), column, -1)
        for act in (act for act in self.acts if not act.outcome and not act.ruled):
            results = self._results[act]
            if None in results:
                act.wait("the battle, for which the GM owes rolls or answers")
                continue
            act.decide(Verdict.SUCCESS if all(results) else Verdict.FAILURE)
            if act.defends:
                act.sentence_key = "quiet" if not results and act.action.id == "defend" else TOLD_AS_NEWS
