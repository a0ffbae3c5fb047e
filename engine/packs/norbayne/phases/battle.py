"""One battle: who fights, on what ground, the two rolls, and what two wins running settle."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from engine.findings import Finding, Verdict
from engine.gm_requests import Sum, sum_parts
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import RULERS
from engine.packs.norbayne.actions.maneuvers import Maneuver
from engine.packs.norbayne.actions.technologies import TECHNOLOGIES
from engine.packs.norbayne.actions.troop_orders import Front, TroopHandler
from engine.packs.norbayne.ids import Attribute
from engine.packs.norbayne.lookups.realm_view import RESOURCES
from engine.packs.norbayne.lookups.regions import kind_of, region_name, regions_of, units_in
from engine.packs.norbayne.lookups.warfare import half_score, terrains_in
from engine.packs.norbayne.orders import ARMS
from engine.packs.norbayne.phases.fronts import Battles, ally_in_command, is_ruler_away, under_leader
from engine.packs.norbayne.phases.losses import BattleSide, Contingent, Losses
from engine.packs.norbayne.state import State
from engine.rules.table_schema import NOBODY, REALMS
from grammar.inflection import listed

# The answers that the GM is offered.
_BONUSES, _UNITS = tuple(map(str, range(7))), tuple(map(str, range(31)))
_WIDEST_MARGIN, _SCATTERED = 999, "they leave the tables"
_TAKEN, _WIN, _NOTHING = "the region falls", "it counts as one win", "nothing happens"


class _WaitsForGmError(Exception):
    """The battle cannot go on until the GM has rolled or answered."""


class RegionBattle:
    """The battle for one region. `all_battles` holds the fronts of each of the round's battles, by region."""

    def __init__(self, state: State, region: Row, all_battles: Battles) -> None:
        self.state, self.pack, self.region, self.all_battles = state, state.pack, region, all_battles
        self.attacks = [front for front in all_battles[region.name] if front.attacks]
        self.defences = [front for front in all_battles[region.name] if not front.attacks]
        self.fronts, self.where = self.attacks + self.defences, region_name(region)
        self.writer = state.writer(f"the battle of {self.where}")
        self.driven_out: dict[str, int] = {}
        self.score_name = self.pack.attribute_name(Attribute.MILITARY)

    def resolve(self) -> dict[TroopHandler, Verdict]:
        """Fights the battle as far as the GM's rolls and answers allow, and returns each order's verdict in it."""
        state, owner = self.state, self.region.text("owner")
        if owner in state.turns and not any(front.handler.player == owner for front in self.defences):
            message = f"{self.attacks[0].handler.realm_name} attacks {self.where}, and no defence is ordered."
            state.add_note(str(owner), Finding("undefended", "info", message))
        for player in {front.handler.player for front in self.fronts}:
            state.writer("a battle").set(state.opening.row(REALMS, player), "at_war", True)
        try:
            if not state.closed or not all(front.handler.is_in_force for front in self.fronts):
                raise _WaitsForGmError
            won = self._fight()
        except _WaitsForGmError:
            self._leave_unknown()
            return {front.handler: Verdict.PENDING for front in self.fronts}
        return {front.handler: Verdict.SUCCESS if won == front.attacks else Verdict.FAILURE for front in self.fronts}

    def _fight(self) -> bool:
        """Rolls the battle, writes its results, and returns whether the attackers win. They do not on a tie."""
        self._check_alliance()
        attackers, defenders = self._side(self.attacks, defends=False), self._defenders()
        if not defenders.units and not self._militia():
            return self._take_undefended(attackers, defenders)
        terrain = self._terrain((attackers, defenders))
        ours, theirs = self._roll(attackers, defenders, terrain), self._roll(defenders, attackers, terrain)
        if not (ours and theirs):
            for sides in permutations((attackers, defenders), 2) if self.state.gm_requests.looks_ahead else ():
                Losses(self.state, self.region, *sides, _WIDEST_MARGIN).request_winners_dice()
            raise _WaitsForGmError
        margin, rolls = abs(ours.total - theirs.total), (ours, theirs)
        winner, loser = (attackers, defenders) if ours.total > theirs.total else (defenders, attackers)
        if margin:
            self._announce("battle", rolls, winner=winner.leader.name, loser=loser.leader.name, margin=margin)
            self.state.add_asides(with_winner=winner.allies, with_loser=loser.allies)
        else:
            self._announce("battle-tied", rolls, realm=attackers.leader.name, other=defenders.leader.name)
        Losses(self.state, self.region, winner, loser, margin).apply()
        if margin:
            self._record_win(winner, loser)
        return winner is attackers

    def _ask(self, key: object, text: str, *options: str) -> str:
        """Returns the GM's answer to a question about this battle, or stops the battle until there is one."""
        if (answer := self.state.gm_requests.ask(("battle", self.region.name, key), text, *options)) is None:
            raise _WaitsForGmError
        return answer

    def _announce(self, what: str, sums: Sequence[Sum] = (), **values: object) -> None:
        self.state.add_news(what, sums, where=self.where, **values)

    def _check_alliance(self) -> None:
        """Stops the battle if its attackers are rivals. The book has none of three sides, so the GM gives verdicts."""
        handlers = [front.handler for front in self.attacks]
        if len({handler.player for handler in handlers}) < 2 or any(handler.order.assists for handler in handlers):
            return
        if self._ask("allies", f"Several realms attack {self.where}. Are they allies?", "yes", "no") == "no":
            raise _WaitsForGmError

    def _defenders(self) -> BattleSide:
        """Returns those ordered to defend, or else nobody in a player's region, and the natives in any other."""
        if self.defences:
            return self._side(self.defences, defends=True)
        if (owner := self.region.text("owner")) in self.state.turns:
            return BattleSide([Contingent(str(owner), "", 0, [], self.score_name, None)], defends=True)
        if (units := units_in(self.region)) is None:
            units = int(self._ask("natives", f"How many units defend {self.where}?", *_UNITS))
        draws = [(self.region, arm, self.region.number(arm) or 0) for arm in ARMS]
        name, score = f"the host of {self.where}", self.region.number("military")
        return BattleSide([Contingent(NOBODY, name, units, draws, self.score_name, score)], defends=True)

    def _side(self, fronts: Sequence[Front], defends: bool) -> BattleSide:
        players = sorted({front.handler.player for front in fronts})
        by_realm = ([front for front in fronts if front.handler.player == player] for player in players)
        contingents = [self._contingent(own, defends) for own in by_realm]
        side = BattleSide(contingents, defends, self._named_leader(fronts, BattleSide(contingents, defends)))
        self.state.fronts = [
            under_leader(each, side.allies, side.leader.name) if each.region == self.region.name else each
            for each in self.state.fronts
        ]
        return side

    def _named_leader(self, fronts: Sequence[Front], side: BattleSide) -> str | None:
        """Returns the ally who is given the command. The GM is asked if the orders differ, or only name a ruler."""
        named = {ally for front in fronts if (ally := ally_in_command(front, self.all_battles))}
        if len(named) == 1:
            return named.pop()
        for front in (front for front in fronts if "commander" not in front.corrections):
            rulers = self.state.names.find(front.handler.order.words, RULERS)
            named |= {row.name for each in rulers for row in each.rows.values()} - {front.handler.player}
        if not named & set(side.players) - {side.leader.player}:
            return None
        players = {each.name: each.player for each in side.contingents}
        return players[self._ask(("leader", side.defends), f"Which ally leads the army in {self.where}?", *players)]

    def _contingent(self, fronts: Sequence[Front], defends: bool) -> Contingent:
        """Returns one realm's troops. Its ships defend only an island, or against other ships."""
        handler, draws = fronts[0].handler, [draw for front in fronts for draw in front.draws]
        at_sea = kind_of(self.region) == "island" or any("naval" in front.arms for front in self.attacks)
        idle_arm = "naval" if defends and not at_sea else None
        if any(front.units is None for front in fronts):
            text = f"How many units has {handler.realm_name} in {self.where}?"
            units = int(self._ask(("units", handler.player), text, *_UNITS))
        else:
            units = sum(front.units or 0 for front in fronts) - sum(n for _, arm, n in draws if arm == idle_arm)
            garrison = [draw for draw in self._garrison_left_out(fronts) if draw[1] != idle_arm]
            text = f"{handler.realm_name} moves troops into {self.where}. Do those who stand there already fight too?"
            if garrison and self._ask(("garrison", handler.player), text, "yes", "no") == "yes":
                draws, units = draws + garrison, units + sum(count for _, _, count in garrison)
        # Those who came to defend the realm's own region stand in it by now.
        moved = defends and fronts[0].is_home
        draws = [(self.region if moved else row, arm, count) for row, arm, count in draws if arm != idle_arm]
        name, score = self.score_name, handler.turn.score(Attribute.MILITARY)[0]
        if (is_away := is_ruler_away(fronts[0], self.all_battles)) is None:
            raise _WaitsForGmError
        if is_away:
            name, score = f"half {name}", score and half_score(self.pack, score)
        return Contingent(handler.player, handler.realm_name, units, draws, name, score)

    def _garrison_left_out(self, fronts: Sequence[Front]) -> list[tuple[Row, str, int]]:
        """Returns the region's own units that have no order, if its owner only moves others into it."""
        if any(
            not f.is_home or "units" in f.corrections or any(row == self.region for row, _, _ in f.draws)
            for f in fronts
        ):
            return []
        sent = fronts[0].handler.view.units_sent
        free = {arm: (self.region.number(arm) or 0) - sent[self.region.name, arm] for arm in ARMS}
        return [(self.region, arm, count) for arm, count in free.items() if count > 0]

    def _settle_maneuvers(self) -> Maneuver | None:
        """Decides the manoeuvres for this battle, and returns the one that chooses the ground."""
        players = sorted({front.handler.player for front in self.fronts})
        posted = (each for player in players for each in self.state.handlers(Maneuver, player) if each.may_succeed)
        maneuvers = [each for each in posted if each.region and each.region.key == self.region.key]
        attackers = {front.handler.player for front in self.attacks}
        sides = {maneuver: maneuver.player in attackers for maneuver in maneuvers}
        best = self._roll_maneuvers(sides) if len(set(sides.values())) == 2 else next(iter(maneuvers), None)
        for maneuver in maneuvers:
            maneuver.decide(Verdict.SUCCESS if maneuver is best else Verdict.FAILURE)
        return best

    def _roll_maneuvers(self, sides: Mapping[Maneuver, bool]) -> Maneuver | None:
        """Returns the manoeuvre with the highest roll, or None if the two sides tie."""
        asked = {each: each.opposed_roll(each.player, f"Manoeuvring, {self.where}") for each in sides}
        rolls = {each: roll for each, roll in asked.items() if roll}
        if len(rolls) < len(asked):
            if self.state.gm_requests.looks_ahead:
                return next(iter(sides))
            raise _WaitsForGmError
        for each, roll in rolls.items():
            theirs = max(rolls[other].total for other in rolls if sides[other] != sides[each])
            each.needs_total(theirs + 1 if roll.total > theirs else theirs)
            if each.roll.doubtful_part and roll.total - each.roll.doubtful_part <= theirs <= roll.total:
                raise _WaitsForGmError
        for each, roll in rolls.items():
            each.sums.append(roll)
        highest = max(roll.total for roll in rolls.values())
        best = [each for each, roll in rolls.items() if roll.total == highest]
        return best[0] if len({sides[each] for each in best}) == 1 else None

    def _terrain(self, sides: Sequence[BattleSide]) -> str | None:
        """Returns the terrain of the battle, if a Winning Tactic makes it matter."""
        pack, chooser = self.pack, self._settle_maneuvers()
        there = terrains_in(", ".join(self.region.items("terrain")), pack)
        all_listed = self.region.knows_all_items("terrain")
        possible = [tactic for side in sides for tactic in self._tactics(side) if tactic in there or not all_listed]
        wanted = (*chooser.order.terrains, *terrains_in(chooser.view.realm.text("tactic"), pack)) if chooser else ()
        if chosen := next(iter(wanted), None):
            return chosen if chosen in possible else None
        if not possible or len(there) == 1:
            return next(iter(possible), None)
        text = f"On what terrain is the battle of {self.where} fought?"
        return self._ask("terrain", text, *dict.fromkeys(possible), "another")

    def _tactics(self, side: BattleSide) -> list[str]:
        """Returns the terrains of a side's Winning Tactics."""
        texts = (self.state.views[player].realm.text("tactic") for player in side.players if player)
        return [terrain for text in texts for terrain in terrains_in(text, self.pack)[:1]]

    def _technologies(self, side: BattleSide) -> set[str]:
        realms = (self.state.opening.row(REALMS, player) for player in side.players)
        return {name for realm in realms for name in realm.items("technologies")}

    def _militia(self) -> int:
        homes = (front for front in self.defences if front.is_home and front.handler.militia_serves)
        return next(((front.region and front.region.number("militia")) or 0 for front in homes), 0)

    def _defence(self) -> int:
        """Returns what the region's terrain adds. The GM's answer goes into the table, so it is asked only once."""
        if (bonus := self.region.number("defence")) is None:
            text = f"What does the terrain of {self.where} add to its defence? The Regions table will keep your answer."
            bonus = int(self._ask("defence", text, *_BONUSES))
            if "defence" not in self.writer.current(self.region).facts:
                self.writer.set(self.region, "defence", bonus)
        return bonus

    def _bonuses(self, side: BattleSide, enemy: BattleSide, terrain: str | None) -> Iterator[tuple[str, int]]:
        """Yields what a side adds to its roll. The GM is asked for the bonuses that no table holds."""
        yield side.leader.score_name, side.leader.score or 0
        yield "units", side.units
        if terrain in self._tactics(side):
            yield "Winning Tactic", self.pack.figures["tactic"]
        for technology in sorted(self._technologies(side) - self._technologies(enemy)):
            bonus = self.state.opening.find(TECHNOLOGIES, (technology,)).number("battle")
            text = f"What does {technology} add to the battle of {self.where}? The Technologies table can hold it."
            yield technology, int(self._ask(technology, text, *_BONUSES)) if bonus is None else bonus
        if side.defends:
            yield "terrain", self._defence()
            yield "militia", self._militia() // self.pack.figures["militia"]["per_bonus"]

    def _roll(self, side: BattleSide, enemy: BattleSide, terrain: str | None) -> Sum | None:
        """Returns a side's roll: with the dice that its leader has posted, or else as the GM rolls it."""
        parts = tuple((name, value) for name, value in self._bonuses(side, enemy, terrain) if value)
        label, dice = f"Battle, {self.where}: {side.leader.name}", self.pack.figures["battle_dice"]
        lacks = self.score_name if side.leader.score is None else None
        posted = (front.handler.natural_roll for front in self.fronts if front.handler.player == side.leader.player)
        if (natural := next(posted, None)) is not None and not lacks:
            return Sum(label, natural + sum_parts(parts), dice, natural, parts)
        key = ("battle", self.region.name, side.defends)
        return self.state.gm_requests.request_roll(key, label, dice, parts, lacks=lacks)

    def _take_undefended(self, attackers: BattleSide, defenders: BattleSide) -> bool:
        """Asks the GM what follows if nobody defends, and returns whether the attackers gain by it."""
        text = f"No army meets {attackers.leader.name} in {self.where}. What follows?"
        answer = self._ask("undefended", text, _WIN, _TAKEN, _NOTHING)
        self._settle_maneuvers()
        self._announce("unopposed", realm=attackers.leader.name)
        if answer != _NOTHING:
            self._record_win(attackers, defenders, decisive=answer == _TAKEN)
        return answer != _NOTHING

    def _record_win(self, winner: BattleSide, loser: BattleSide, decisive: bool = False) -> None:
        """Writes a first win. A second one running routs the invaders, or takes the region."""
        last_winner = self.region.text("won_by")
        victor = next((each for each in winner.contingents if each.player == last_winner), winner.leader)
        if not (decisive or (last_winner in winner.players and self.region.text("won_against") in loser.players)):
            self.writer.set_known(self.region, won_by=victor.player, won_against=loser.leader.player)
            self._announce("first-defence" if winner.defends else "first-win", realm=victor.name)
        elif winner.defends:
            self._announce("routed", realm=victor.name)
        else:
            full = len(regions_of(self.state.closing, victor.player)) >= self.pack.figures["direct_regions"]
            self._announce("conquest-barred" if full else "conquest", realm=victor.name)
            now = self.writer.current(self.region)
            self.driven_out = {arm: units for arm in ARMS if (units := now.number(arm))}
            emptied = (name for name in (*ARMS, "militia", "away") if (now.number(name) or 0) > 0 or name == "land")
            self.writer.set_known(self.region, stable=False, **dict.fromkeys(emptied, 0))
            self.writer.set(self.region, "owner", None if full else victor.player)
            self._settle_exports()

    def settle_retreat(self) -> None:
        """Asks where the defenders of a conquered region go, once all battles are fought. The book does not say."""
        if not (troops := sum(self.driven_out.values()) * self.pack.figures["unit_size"]):
            return
        state, owner = self.state, self.region.text("owner")
        refuges = {region_name(row): row for row in regions_of(state.closing, owner)} if owner else {}
        text = f"Where do the {troops} troops go that are driven out of {self.where}?"
        answer = state.gm_requests.ask(("retreat", self.region.name), text, *refuges, _SCATTERED)
        if not (refuge := refuges.get(answer or "")):
            self._announce("driven-out", troops=troops)
            return
        self._announce("retreat", troops=troops, refuge=answer)
        for arm, units in self.driven_out.items():
            state.add_units(self.writer, refuge, arm, units)
            self.writer.set(refuge, "away", (self.writer.current(refuge).number("away") or 0) - units)

    def _settle_exports(self) -> None:
        """Asks whether a conquered region's exports go on. The book does not say."""
        sold = [row for row in self.state.closing.rows_of(RESOURCES, self.region.name) if row.items("partners")]
        if not sold:
            return
        text = f"{self.where} is conquered. Do its exports of {listed(row.key[1] for row in sold)} go on?"
        if self.state.gm_requests.confirm(("exports", self.region.name), text) is False:
            for row in sold:
                self.writer.set_known(row, partners=(), partner_count=0 if row.number("partner_count") else None)

    def _leave_unknown(self) -> None:
        """Makes unknown all that the battle may change."""
        writer = self.writer.uncertain_if(True)
        for row, arm, _ in (draw for front in self.fronts for draw in front.draws):
            self.state.add_units(writer, row, arm, -1)
        if self.state.opening.has(self.region):
            writer.set(self.region, "won_by", None)
            if self.region.text("won_by") in [front.handler.player for front in self.attacks]:
                writer.set(self.region, "owner", None)
