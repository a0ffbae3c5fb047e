"""Brings the armies together: marches, interceptions, and who fights whom for each region."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from engine.findings import Finding, Verdict
from engine.ledger.unknowns import negated
from engine.packs.mw_alpha.actions.armies import Army, Deployment, Invasion
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.atlas import Crossing
from engine.packs.mw_alpha.orders import FreePassage
from engine.packs.mw_alpha.phases.battle import Battle, Side
from engine.packs.mw_alpha.phases.casualties import take_march_losses
from engine.packs.mw_alpha.phases.commanders import appoint_commanders, identify_commander
from engine.packs.mw_alpha.phases.fronts import border_defended, fronts_as_read, terrain
from engine.packs.mw_alpha.phases.missing_orders import has_all_defences, has_all_pages
from engine.packs.mw_alpha.phases.natives import Natives
from engine.packs.mw_alpha.shared.effects import add_to_list
from engine.packs.mw_alpha.state import State
from engine.verdicts.results import TOLD_AS_NEWS


def _enemy(attack: Invasion) -> str | None:
    return attack.other_player if attack.owner is None else attack.owner


def _won(margin: int | None) -> bool | None:
    return None if margin is None else margin > 0


class War:
    """Resolves a round's attacks and defences. `guards` are the armies that defend or intercept.

    Throughout, None is a result that waits for the GM. No army marches or fights on an order in question.
    """

    def __init__(self, state: State) -> None:
        self.state, self.holdings, self.figures = state, state.holdings, state.pack.figures
        self.deployments = [each for each in state.handlers(Deployment) if each.may_succeed]
        self.attacks = [each for each in self.deployments if isinstance(each, Invasion) and not each.defends]
        self.guards = [army for each in self.deployments if each.defends for army in each.armies]
        self.natives = Natives(state)
        self._marched: dict[Army, bool] = {}
        self._results: defaultdict[Deployment, list[bool | None]] = defaultdict(list)
        self._undecided: list[Army] = []

    def resolve(self) -> None:
        appoint_commanders([army for each in self.deployments for army in each.armies])
        for deployment in self.deployments:
            deployment.hold_back_for_names()
        self.state.fronts = fronts_as_read(self.state, self.natives)
        if not self.state.closed:
            self._warn_defenders()
            self._warn_of_trespass()
            return
        fronts, waiting = self._advance_all()
        ruled = {attack.region for attack in self.attacks if attack.ruled}
        for region, attacks in sorted(fronts.items()):
            self.state.front = f"region {region}"
            if region in waiting | ruled:
                self._record((attack.armies[0] for attack in attacks), None if region in waiting else False)
            else:
                self._storm(region, attacks)
        self._record((army for army in self.guards if army.region in waiting), None)
        self._record((army for army in self.guards if army.region in ruled), False)
        for region in sorted(filter(None, ruled)):
            self._ask_for_losses(region)
        for region in sorted({army.region for army in self.guards} - fronts.keys() - waiting - ruled):
            if self.holdings.region(region).is_one_of("unrest", "rebellion"):
                self.state.front = f"region {region}"
                self._defend_against_rebels(region)
        self._give_verdicts()

    def _warn_defenders(self) -> None:
        for attack in self.attacks:
            owner, region = _enemy(attack), attack.region
            ordered = any(army.region == region or army.intercepts for army in self.guards if army.player == owner)
            if owner and owner != attack.player and region and not ordered:
                message = f"{attack.realm_name} attacks region {region}, and you have ordered no defence of it."
                tag = self.state.pack.attribute_name(Attribute.MILITARY)
                advice = f"Add “[{tag}] Defend region {region}” with your number of units, or it falls without a fight."
                self.state.add_note(owner, Finding("undefended", "info", message, advice=advice))

    def _warn_of_trespass(self) -> None:
        for handler in self.deployments:
            for region, owner in (pair for army in handler.armies for pair in self._trespasses(army)):
                name = self.state.opening.realm_name(owner)
                handler.notify(owner, f"marches through your region {region}. You may allow passage, or intercept.")
                message = f"The route crosses region {region}, and {name} has not allowed passage."
                handler.add_finding("deal-unconfirmed", "info", message)

    def _trespasses(self, army: Army) -> Iterator[tuple[str, str]]:
        """Yields the regions on the way, with their owners, that are neither the enemy's nor opened to the army."""
        holdings, player = self.holdings, army.player or ""
        free = (player, *holdings.vassals(player), holdings.region(army.region).text("owner"))
        for step in army.path[:-1]:
            owner = holdings.region(step.region).text("owner")
            if owner and owner not in free and holdings.is_player(owner) and not self._allows_passage(owner, player):
                yield step.region, owner

    def _allows_passage(self, owner: str | None, player: str | None) -> bool:
        granted = self.state.standing(FreePassage, owner)
        return any(player in named or not named for named in map(self.state.named_in, granted))

    def _record(self, armies: Iterable[Army], won: bool | None) -> None:
        for army in armies:
            if won is None:
                self._undecided.append(army)
            if army.handler:
                self._results[army.handler].append(won)

    def _advance_all(self) -> tuple[dict[str, list[Invasion]], set[str | None]]:
        """Marches the attackers. Returns those that arrive, by region, and the regions that wait for the GM."""
        # Where attackers share something, such as an interceptor, their order must not be that of posting.
        attacks = sorted((each for each in self.attacks if not each.ruled), key=lambda a: (a.player, a.entry.number))
        may_begin = not attacks or has_all_pages(self.state)
        fronts, waiting = defaultdict(list), set()
        for attack in attacks:
            self.state.front = f"region {attack.region}"
            if arrives := self._advance(attack, may_begin):
                fronts[attack.armies[0].region].append(attack)
            elif arrives is None:
                waiting |= {attack.region, *attack.unclear_regions}
        return fronts, waiting

    def _advance(self, attack: Invasion, may_begin: bool) -> bool | None:
        """Marches one attacker past those who lie in wait for it, and returns whether it arrives."""
        if not attack.armies or attack.awaits_name:
            return None
        army = attack.armies[0]
        interceptors = [guard for guard in self.guards if self._waits_for_attack(guard, attack)]
        passes = (army.size > 0 and self._run_past(army, interceptors)) if may_begin and self._march(army) else None
        if passes is None:
            self._record((army, *interceptors), None)
        elif not passes:
            self._record([army], False)
        return passes

    def _march(self, army: Army) -> bool:
        """Takes the march's losses, once, and returns whether it is settled. An army turned back has no units."""
        if army not in self._marched:
            crosses = None if army.handler and army.handler.verdict is Verdict.GM_DECIDES else self._may_cross(army)
            if crosses is False:
                army.units = dict.fromkeys(self.state.pack.units, 0)
            settled = crosses is False or (bool(crosses) and take_march_losses(self.state, army))
            is_relief = army in self.guards and army.path and army.size and not (army.main or army).intercepts
            self._marched[army] = self._intercept_relief(army) if settled and is_relief else settled
        return self._marched[army]

    def _may_cross(self, army: Army) -> bool | None:
        """Asks the GM about each trespass, as the rules do not say whether land can be crossed without leave."""
        for region, owner in self._trespasses(army):
            if not any(guard.intercepts and guard.player == owner for guard in self.guards):
                name = self.state.opening.realm_name(owner)
                question = f"{name} has not allowed {army.name} through region {region}. Does the army pass?"
                if not (passes := self.state.gm_requests.confirm(("passage", army.key, owner), question)):
                    return passes
        return True

    def _muster(self, region: str, armies: Sequence[Army]) -> bool:
        """Marches a region's defenders there, and returns whether they and all orders for it are settled."""
        settled = [self._march(army) for army in armies]
        return all(settled) and not any(region in each.unclear_regions for each in self.deployments if not each.ruled)

    def _waits_for_attack(self, guard: Army, attack: Invasion) -> bool:
        """Returns whether a guard intercepts an attacker: one that its order names, or else any without passage."""
        if not guard.intercepts or guard.player == attack.player:
            return False
        named = guard.foes
        if attack.player in named:
            return True
        if not attack.armies[0].path:
            return guard.player == _enemy(attack)
        return not named and not self._allows_passage(guard.player, attack.player)

    def _waits_for_relief(self, guard: Army, army: Army) -> bool | None:
        """Returns whether a guard intercepts an army that marches to a defence. One that names none may be an ally."""
        is_on_the_way = any(step.region == guard.region for step in army.path[:-1])
        if not guard.intercepts or guard.player == army.player or not is_on_the_way:
            return False
        named = guard.foes
        if named or any(attack.player == guard.player and attack.region == army.region for attack in self.attacks):
            return not named or army.player in named
        helped = self.holdings.region(army.region).is_one_of("owner", guard.player or "-")
        if helped or self._allows_passage(guard.player, army.player):
            return False
        question = (
            f"{guard.name} lies in wait in region {guard.region}, and {army.name} marches through it to defend "
            f"region {army.region}. Does {guard.name} try to intercept that army?"
        )
        return self.state.gm_requests.confirm(("intercepts", guard.key, army.key), question)

    def _intercept_relief(self, army: Army) -> bool:
        """Resolves the interceptions of an army that marches to a defence, and returns whether they are settled."""
        opposed = {guard: self._waits_for_relief(guard, army) for guard in self.guards}
        interceptors = [guard for guard, opposes in opposed.items() if opposes is not False]
        passes = None if None in opposed.values() else self._run_past(army, interceptors)
        if passes is None:
            self._record(interceptors, None)
        elif not passes:
            army.units = dict.fromkeys(self.state.pack.units, 0)
        return passes is not None

    def _run_past(self, army: Army, interceptors: Sequence[Army]) -> bool | None:
        """Returns whether the army comes through every interception. With no map, all interceptors are on its way."""
        attack, steps = army.handler, sorted({Crossing(guard.region, "") for guard in interceptors})
        for index, step in enumerate(army.path[:-1] if army.path else steps):
            posted = [guard for guard in interceptors if guard.region == step.region]
            natives = self.natives.interceptors_in(step.region)
            if natives is None or not self._muster(step.region, posted):
                return None
            if not (blockers := [each for each in (*posted, *natives) if each.size]):
                continue
            caught, margin = self._intercept(army, step, blockers)
            self._record(blockers, negated(_won(margin)))
            if not _won(margin) or not army.size:
                return None if margin is None else False
            if caught and isinstance(attack, Invasion) and not attack.defends and self._stops_in(army, step.region):
                attack.takes, army.region, army.path = step.region, step.region, army.path[: index + 1]
                attack.details["where"] = f"region {step.region}"
                self.natives.beaten.add(step.region)
                break
        return True

    def _stops_in(self, army: Army, region: str) -> bool:
        """Returns whether an attacker has orders to take the region in which it beats an interceptor, and can."""
        return army.front.stops and not self.holdings.region(region).is_one_of("kind", "wilderness", "ocean")

    def _intercept(self, army: Army, step: Crossing, blockers: Sequence[Army]) -> tuple[bool, int | None]:
        """Rolls one interception. Returns whether the army may have been caught, and its margin in the battle."""
        attacker, defender = Side([army]), Side(blockers, terrain(self.state, step.region, step.border))
        at_home = any(self.holdings.region(step.region).is_one_of("owner", each.player or "-") for each in blockers)
        bonus = ("own land", self.figures["battle"]["at_home"] if at_home else 0)
        battle = Battle(self.state, step.region, attacker, defender, army.key)
        rolls = battle.roll_maneuvers("Interception", (bonus, *defender.terrain))
        caught, looks_ahead = not rolls or rolls[1].total > rolls[0].total, self.state.gm_requests.looks_ahead
        if rolls:
            news = "intercepted" if caught else "evaded"
            self.state.add_news(news, rolls, realm=army.name, other=blockers[0].name, where=f"region {step.region}")
        elif not looks_ahead:
            return True, None
        margin = self._fight(step.region, attacker, Side(blockers, defender.terrain), army.key) if caught else 1
        return (False, 1) if looks_ahead and not (rolls and margin is not None) else (caught, margin)

    def _fight(self, region: str, attacker: Side, defender: Side, occasion: Hashable = None) -> int | None:
        """Fights a battle once its commanders are known, and returns the attacker's margin."""
        armies = (*attacker.armies, *defender.armies)
        if False in [identify_commander(army.main or army) for army in armies]:
            return None
        for army in armies:
            army.commander = (army.main or army).commander
        margin = Battle(self.state, region, attacker, defender, occasion).fight()
        if margin is not None and any(army.handler is None for army in armies):
            self.natives.write_losses(region)
        return margin

    def _storm(self, region: str, attacks: Sequence[Invasion]) -> None:
        """Resolves the attacks that have reached a region, and settles which of the allies takes it."""
        armies, players = [attack.armies[0] for attack in attacks], {attack.player for attack in attacks}
        guards = [g for g in self.guards if g.region == region and not g.intercepts and g.player not in players]
        allied = self._are_allies(region, attacks)
        renewed = any(attack.realm.has_item("renewing", region) for attack in attacks)
        attacker = Side(armies, (("renewed attack", self.figures["battle"]["renewed"] if renewed else 0),))
        margin = self._fight_for(region, attacks, attacker, guards) if allied else None
        self._record(armies, _won(margin))
        self._record(guards, negated(_won(margin)))
        leaders = [a for a in attacks if not a.order.assists and a.armies[0].commander.player == a.player]
        taker = leaders[0] if len(leaders) == 1 else attacker.lead.handler
        for attack in attacks:
            if allied is False:
                attack.decide(Verdict.GM_DECIDES)
            elif attack is not taker and margin is not None:
                attack.takes, attack.sentence_key = None, TOLD_AS_NEWS
            if margin == 0:
                add_to_list(self.state.writer("the battle"), attack.realm, "renewing", region)

    def _are_allies(self, region: str, attacks: Sequence[Invasion]) -> bool | None:
        players = {attack.player for attack in attacks}
        helping = (a for a in attacks if a.order.assists or a.armies[0].commander.player in players - {a.player})
        if len(players - {attack.player for attack in helping}) <= 1:
            return True
        names = " and ".join(sorted({attack.realm_name for attack in attacks}))
        question = f"{names} attack region {region}. Are they allies? If not, give their verdicts yourself."
        return self.state.gm_requests.confirm(("allies", region), question)

    def _fight_for(
        self, region: str, attacks: Sequence[Invasion], attacker: Side, guards: Sequence[Army]
    ) -> int | None:
        """Returns the attackers' margin over a region's guards, natives or rebels. It is 1 if there are none."""
        engaged = {army.player for army in (*attacker.armies, *guards)}
        engaged |= {each.player for each in self.deployments if region in each.unclear_regions}
        if not has_all_defences(self.state, region, _enemy(attacks[0]), engaged) or not self._muster(region, guards):
            return None
        row = self.holdings.region(region)
        is_a_realms = row.text("owner") is None and any(attack.other_player for attack in attacks)
        natives = [] if guards or is_a_realms else self.natives.armies_in(region)
        if natives is None:
            return None
        if row.is_one_of("unrest", "rebellion") and not guards:
            return self._fight_rebels(region, attacker, natives)
        if defenders := [army for army in (*guards, *natives) if army.size]:
            if (border := border_defended(self.state, region, attacker.armies)) is None:
                return None
            return self._fight(region, attacker, Side(defenders, terrain(self.state, region, border)))
        if region not in self.natives.beaten:
            for attack in attacks:
                attack.sentence_key = "unopposed"
        return 1

    def _fight_rebels(self, region: str, side: Side, rebels: Sequence[Army]) -> int | None:
        """Returns the realm's margin over a region's rebels, who always count as the attackers."""
        is_own = self.holdings.region(region).is_one_of("owner", side.lead.player or "-")
        defender = Side(side.armies, terrain(self.state, region) if is_own else ())
        margin = self._fight(region, Side(rebels), defender) if rebels else -1
        if margin is not None and margin < 0:
            self.state.freed_regions.add(region)
        return None if margin is None else -margin

    def _defend_against_rebels(self, region: str) -> None:
        """Resolves a defence in a region that is in rebellion and not attacked, which is a battle with the rebels."""
        guards = [army for army in self.guards if army.region == region and not army.intercepts]
        rebels = self.natives.armies_in(region) if guards and self._muster(region, guards) else None
        margin = None if rebels is None else self._fight_rebels(region, Side(guards), rebels)
        self._record(guards, None if margin is None else margin >= 0)

    def _ask_for_losses(self, region: str) -> None:
        """Asks the GM for the losses where a ruled verdict stands in for a battle."""
        row = self.holdings.region(region)
        if any(army.region == region for army in self.guards) or row.number("natives") or row.number("rebels"):
            message = (
                f"No battle was fought for region {region}, since the GM gave the verdict, so no units are lost. "
                "Enter any losses in the ledger, and then set this aside."
            )
            self.state.findings.append(Finding("value-needed", "info", message, effect=Verdict.GM_DECIDES))

    def _give_verdicts(self) -> None:
        """Decides each action by its armies' results. A realm whose army has yet to fight has unknown units."""
        for army in self._undecided:
            for column in (column for column in self.state.pack.units if army.handler and army.units[column]):
                self.state.writer("the battle").uncertain_if(True).add(self.holdings.realm(army.player), column, -1)
        for handler in (each for each in self.deployments if not each.outcome and not each.ruled):
            results = self._results[handler]
            if None in results:
                handler.wait("the battle, for which the GM owes rolls or answers")
                continue
            handler.decide(Verdict.SUCCESS if all(results) else Verdict.FAILURE)
            if handler.defends:
                guarded = (f"region {army.region}" for army in handler.armies if not army.main)
                handler.details["guarded"] = "\n".join(dict.fromkeys(guarded))
                handler.sentence_key = "quiet" if not results and handler.action.id == ActionId.DEFEND else TOLD_AS_NEWS
