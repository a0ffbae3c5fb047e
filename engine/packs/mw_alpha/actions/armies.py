"""Attack and Defend, and the armies that they put in the field. `phases/war.py` makes them fight."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from engine.findings import Verdict
from engine.fronts import DEFENDS, INTERCEPTS
from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import RULERS
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.lookups.atlas import Crossing
from engine.packs.mw_alpha.orders import Amount, Duel, Front, WarOrder
from engine.packs.mw_alpha.shared.effects import cause_unrest, transfer_region
from engine.rules.table_schema import REGIONS, items_in

MOST_UNITS_OFFERED = 30
PLAIN, NO_DOCTRINE = "plain", "none"
DUELS: dict[str, Duel | None] = {
    "not stated": None,
    "challenges": "challenges",
    "accepts": "accepts",
    "refuses": "refuses",
}
_UNITS_PER_SHIP = 2


@dataclass(frozen=True)
class Commander:
    """An army's leader. `score` is None while it is not known, and `player` is whom the commander serves.

    A lesser commander may be `called` by a name that only the post has.
    """

    name: str
    kind: Literal["ruler", "hero", "other", "native", "unknown"]
    score: int | None
    player: str | None = None
    called: str = field(default="", compare=False)


@dataclass(eq=False)
class Army:
    """Units on their `path` to `region`, which fall as losses are taken. Natives and rebels have no `handler`.

    `front` is the army's part of the order. A relief column joins a `main` army. `key` goes into the codes of its
    rolls, so it holds nothing that a corrected reading would change. `sums` are rolls that made its commander.
    `foes` are the players whom an intercepting army is told to stop, and `corrections` are the GM's.
    """

    name: str
    region: str
    units: dict[str, int]
    key: Hashable
    handler: "Deployment | None" = None
    front: Front = field(default_factory=Front)
    commander: Commander = Commander("", "unknown", None)
    path: list[Crossing] = field(default_factory=list)
    intercepts: bool = False
    main: "Army | None" = None
    sums: tuple[Sum, ...] = ()
    doctrine: Row | None = None
    foes: list[str] = field(default_factory=list)
    artifacts: list[Row] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)

    @property
    def border(self) -> str:
        """The kind of border over which it arrives. A plain one is empty."""
        return self.corrections.get("border", self.path[-1].border if self.path else "").removesuffix(PLAIN)

    @property
    def lacks_doctrine(self) -> bool:
        """Whether the tables list all the doctrines of its commander's realm, and not the one that is ordered."""
        if not self.handler or not self.doctrine or self.doctrine.flag("common"):
            return False
        realm = self.handler.holdings.realm(self.commander.player or self.player)
        return realm.has_item("doctrines", self.doctrine.name) is False

    @property
    def size(self) -> int:
        return sum(self.units.values())

    @property
    def player(self) -> str | None:
        return self.handler.player if self.handler else None


class Deployment(MwAlphaHandler):
    """The base of Attack and Defend. `unclear_regions` are those for which the order waits on an answer."""

    order: WarOrder
    defends = True

    def prepare(self) -> None:
        self.armies: list[Army] = []
        self.unclear_regions: set[str | None] = set()
        self.fronts = self._fronts_by_name() or list(self.order.fronts)
        if self.region is None and not any(front.region for front in self.fronts) and not self.awaits_name:
            self.fronts = [replace(self.fronts[0], region=self.named_region())]
        if not self.defends and len(self.fronts) == 1 and self.fronts[0].region not in (None, self.region):
            self.aim_at(str(self.fronts[0].region))

    def _region_of(self, front: Front) -> str | None:
        """Returns the region that a front is at. In "Orm (12)" the number holds, unless that is a person's score."""
        if front.region:
            return None if self.state.names.find(front.place, "heroes", RULERS) else front.region
        row = self.names.row(front.place, REGIONS)
        return row.name if row else None

    def _fronts_by_name(self) -> list[Front]:
        """Returns the fronts at the regions that the order names. Unless all its names are, the counts are unknown."""
        fronts = [replace(front, region=self._region_of(front)) for front in self.order.named_fronts]
        placed = [front for front in fronts if front.region]
        if len(placed) == len(fronts) or self.awaits_name:
            return placed
        has_lost_troops = any(front.troops and not front.region for front in fronts)
        return [replace(front, troops=None) for front in placed] if has_lost_troops or len(placed) > 1 else []

    def hold_back_for_names(self) -> None:
        """Keeps back the battles that the order may be for, while a name in it waits for the GM."""
        if self.awaits_name:
            self.unclear_regions |= {*self.names.maybe(REGIONS), *(front.region for front in self.fronts)} - {None}
            self.unclear_regions |= {army.region for army in self.armies}

    @property
    def others_attacks(self) -> list[MwAlphaHandler]:
        attacks = (each for each in self.state.handlers_for(ActionId.ATTACK) if isinstance(each, MwAlphaHandler))
        return [attack for attack in attacks if attack.region and attack.player != self.player]

    def _left(self, column: str) -> int | None:
        return self.state.spending.left(self.player, column)

    def stated_units(self, troops: Iterable[Amount]) -> dict[str, int] | None:
        units = dict.fromkeys(self.pack.units, 0)
        for each in troops:
            count = self._left(each.column) if each.count is None else each.count
            if count is None:
                return None
            units[each.column] += count
        return units

    def corrected_units(self, region: str, units: dict[str, int] | None) -> dict[str, int] | None:
        """Returns a region's units with the counts that the GM has set in place of those read."""
        terms = self.corrections(region)
        ruled = {column: int(count) for column in self.pack.units if (count := terms.get(column.replace("_", " ")))}
        return (units or dict.fromkeys(self.pack.units, 0)) | ruled if ruled else units

    def units_for(self, region: str, troops: tuple[Amount, ...] | None) -> dict[str, int] | None:
        """Returns the units sent to a region, as the order counts them, or else as the GM does."""
        if units := self.corrected_units(region, self.stated_units(troops) if troops else None):
            return units
        left = self._left("units")
        counts = map(str, range(1 + (MOST_UNITS_OFFERED if left is None else left)))
        question = f"How many land units does {self.realm_name} send to region {region} by “{self.action.wording}”?"
        if answer := self.ask(f"units {region}", question, *counts):
            return dict.fromkeys(self.pack.units, 0) | {"units": int(answer)}
        self.unclear_regions.add(region)
        self.mark_unclear(f"the number of units for region {region}")
        return None

    def _leave_behind(self, army: Army, column: str, most: int, why: str) -> None:
        if army.units[column] > most:
            self.add_finding("order-unclear", "info", f"{why}, so {army.units[column] - most} stay behind.")
            army.units[column] = most

    def _doctrine(self, front: Front, ruled: str | None) -> Row | None:
        """Returns the doctrine ordered, even one that the tables lack."""
        if ruled:
            return None if ruled == NO_DOCTRINE else self.opening.row("doctrines", ruled)
        listed = self.names.rows(front.doctrine or front.details, "doctrines")
        label = front.doctrine and front.doctrine.text
        return listed[0] if listed and label != "" else self.opening.row("doctrines", label) if label else None

    def new_army(self, region: str, units: dict[str, int], front: Front) -> Army:
        nth = sum(army.region == region for own in self.state.handlers(Deployment, self.player) for army in own.armies)
        ruled = self.corrections(region)
        front = replace(front, duel=DUELS.get(ruled.get("duel", ""), front.duel))
        front = replace(front, route=tuple(items_in(ruled["route"]))) if "route" in ruled else front
        army = Army(self.realm_name, region, units, (self.entry.post.id, region, nth), self, front, corrections=ruled)
        self.armies.append(army)
        # These are used only in battle, but a doubt about one must hold the battle back.
        army.doctrine = self._doctrine(front, ruled.get("doctrine"))
        own = self.holdings.of_realm("artifacts", self.player)
        army.artifacts = self.names.rows(front.outlay.artifacts, "artifacts", among=own)
        army.foes = self.names.players(front.details) if front.intercepts else []
        place = self.holdings.region(region)
        if place.is_one_of("coastal", False) and not place.is_one_of("kind", "ocean") and units["naval_units"]:
            self._leave_behind(army, "naval_units", 0, f"Naval units cannot fight inland, in region {region}")
        return army

    def commit_units(self, army: Army) -> None:
        """Takes an army's units from those at hand. A defence makes do with fewer, and an invalid order uses none."""
        for column, count in army.units.items():
            if self.defends and (left := self._left(column)) is not None and count > left:
                message = f"By the tables the realm has only {left} of the {count} units for region {army.region}."
                self.warn(message, "needs-unmet")
                army.units[column] = left
            enough = self.state.spending.has(self.player, column, army.units[column])
            left = self._left(column)
            fact = f"{left} {'is' if left == 1 else 'are'} at hand, and this order takes {count}"
            self.require(enough, "the realm held enough units as the round opened", fact=fact)
        if not self.is_barred:
            for column, count in army.units.items():
                self.state.spending.draw(self.player, column, count)

    def plan_march(self, army: Army) -> None:
        """Finds the army's path from the realm's land, and checks that it can take it."""
        atlas, carried = self.state.atlas, _UNITS_PER_SHIP * army.units["naval_units"]
        course = [*(stop for stop in army.front.route if stop != army.region), army.region]
        sails = army.units["units"] <= carried
        path, is_known = atlas.find_path(self.player, atlas.home_regions(self.player), course, sails)
        if not is_known:
            self.require(None, "the army has an open way there, and what it loses to distance")
        condition, fact = (
            f"the army has an open way to region {army.region}",
            "no open borders lead there from the realm",
        )
        self.require(path is not None, condition, sure=atlas.is_complete, fact=fact)
        army.path = path or []
        for step in army.path:
            behind = step.border and f"it lies across a {step.border} border"
            fact = " and ".join(filter(None, (self.described(self.holdings.region(step.region), "kind"), behind)))
            self.require(atlas.is_open(self.player, step), f"the army can enter region {step.region}", fact=fact)
        by_sea, has_no_ships = any(map(atlas.is_by_sea, army.path)), self._left("naval_units") == 0
        fact = "the realm has none at hand" if has_no_ships else "the way is by sea, and the order sends none"
        if by_sea and self.require(carried > 0, "naval units carry the army over the sea", has_no_ships, fact=fact):
            self._leave_behind(army, "units", carried, f"A naval unit carries {_UNITS_PER_SHIP} others")

    def defend(self, region: str, units: dict[str, int], front: Front) -> Army:
        own = {row.name for row in self.holdings.regions(self.player)}
        army = self.new_army(region, units, front)
        if own and self.holdings.region(region).is_one_of("owner", self.player) is False:
            self.plan_march(army)
        self.commit_units(army)
        if region in own and self.state.atlas.has_borders_of(self.player):
            self._split_off_relief(army, own)
        return army

    def _split_off_relief(self, army: Army, own: set[str]) -> None:
        """Leaves a region that is cut off only its share of the cap. The other units must march there."""
        atlas, capital = self.state.atlas, self.realm.text("capital")
        group = next(group for group in atlas.contiguous_groups(self.player, own) if army.region in group)
        has_capital = capital is None or capital in group
        share = {column: self.holdings.units_supported(column, len(group), has_capital) for column in self.pack.units}
        excess = {column: max(0, army.units[column] - share[column]) for column in self.pack.units}
        if group == own or not any(excess.values()):
            return
        army.units = {column: army.units[column] - excess[column] for column in self.pack.units}
        sails = excess["units"] <= _UNITS_PER_SHIP * excess["naval_units"]
        path = atlas.shortest(self.player, own - group, army.region, sails)
        if path is None:
            message = f"Region {army.region} is cut off, and only {army.size} units can reach it."
            self.add_finding("order-unclear", "info", message)
        else:
            name, key = f"the relief column of {self.realm_name}", (army.key, "relief")
            relief = Army(
                name, army.region, excess, key, self, army.front, path=path, main=army, doctrine=army.doctrine
            )
            self.armies.append(relief)

    def on_success(self, writer: LedgerWriter) -> None:
        for army in self.armies:
            if self.verdict is Verdict.SUCCESS and army.region in self.state.freed_regions:
                writer.set_known(self.holdings.region(army.region), unrest="unrest", rebels=0)


class Invasion(Deployment):
    """The Attack action: one army, for one region. `takes` is what the realm gains on a win; an ally takes none.

    Words like "send 3 units to region 2" are read as an attack, but may mean that the army `defends`.
    """

    takes: str | None = None
    defends = False

    @property
    def asset(self) -> Hashable | None:
        return self.takes

    def _choose_front(self) -> Front | None:
        """Returns the order for the one region that is attacked. Asks the GM if it sends units to several."""
        aimed = {front.region or "": front for front in self.fronts}
        question = f"One action attacks one region. Which does {self.realm_name} attack by “{self.action.wording}”?"
        answer = self.ask("target", question, *aimed)
        if answer is None:
            self.unclear_regions |= set(aimed)
            self.mark_unclear("which one region is attacked")
            return None
        if answer and answer != self.region:
            self.aim_at(answer)
        return aimed[answer]

    def _comes_to_defend(self, front: Front) -> bool | None:
        """Returns whether the army is meant to defend the region, or None while the GM has yet to say."""
        if side := self.corrections(self.region or "").get("side"):
            return side == DEFENDS
        hostile = front.is_hostile
        wording = self.action.wording
        rivals = {attack.player for attack in self.others_attacks if attack.region == self.region}
        if self.owner == self.player:
            return not self.place.is_one_of("unrest", "rebellion") and (bool(rivals) or not hostile)
        if self.action.by_gm or (self.action.guess is None and (hostile or not self.holdings.is_player(self.owner))):
            return False
        if front.invades and not self.order.assists:
            return False
        named = self.names.players(front.details) if self.order.assists else []
        if len(named) == 1 and named[0] in (self.owner, *rivals):
            return named[0] == self.owner
        question = f"{self.realm_name} orders “{wording}”. Does it attack region {self.region}, or defend it?"
        answer = self.ask("side", question, "attack", "defend")
        return None if answer is None else answer == "defend"

    def check(self) -> None:
        front = self._choose_front()
        self.takes = self.region
        if front is None:
            return
        if self.region is None:
            self.mark_unclear("the region")
            return
        defends = self._comes_to_defend(front)
        if defends is None:
            self.unclear_regions.add(self.region)
            self.mark_unclear("whether the army attacks or defends")
            return
        self.defends, self.takes = defends, None if defends else self.region
        unpeopled = self.place.is_one_of("kind", "wilderness", "special", "ocean", "unexplored")
        is_own = self.owner == self.player and not self.place.is_one_of("unrest", "rebellion")
        allowed = defends or (
            self.require(negated(unpeopled), "the region is populated", fact=self.described(self.place, "kind"))
            and self.require(not is_own, "the region is not the realm's own", fact=self.described(self.place, "owner"))
        )
        units = self.units_for(self.region, front.troops) if allowed else None
        if units and defends:
            self.defend(self.region, units, front)
        elif units:
            army = self.new_army(self.region, units, front)
            self.plan_march(army)
            self.require(army.size > 0, "the army has a unit that can fight there", fact="it has none")
            self.commit_units(army)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.takes:
            region = self.holdings.region(self.takes)
            transfer_region(writer, region, self.player)
            cause_unrest(writer, region)
            if region.number("natives"):
                writer.set(region, "natives", 0)
            rebels_may_be_beaten = self.ruled or not self.won or self.takes in self.state.freed_regions
            if region.is_one_of("unrest", "rebellion") and rebels_may_be_beaten:
                writer.set_known(region, unrest="unrest", rebels=0)


class Defend(Deployment):
    def _is_threatened_by(self, attack: MwAlphaHandler) -> bool:
        """Returns whether an attack is on this realm. If the tables lack the owner, either order may name the other."""
        if attack.owner is not None:
            return attack.owner == self.player
        return attack.other_player == self.player or self.other_player == attack.player

    def _fronts_with_regions(self) -> list[Front]:
        """Returns the parts of the order. One that names no region is for those that are attacked."""
        first = self.fronts[0]
        if first.region or self.awaits_name:
            return self.fronts
        threatened = {str(attack.region) for attack in self.others_attacks if self._is_threatened_by(attack)}
        regions = [self.region] if self.region else sorted(threatened)
        return [replace(first, region=region, troops=first.troops if len(regions) == 1 else None) for region in regions]

    def check(self) -> None:
        attacked = {attack.region for attack in self.others_attacks}
        for front in self._fronts_with_regions():
            if (region := front.region) is None:
                continue
            side = self.corrections(region).get("side")
            intercepts = side == INTERCEPTS if side else front.intercepts and region not in attacked
            matters = region in attacked or intercepts or self.holdings.region(region).is_one_of("unrest", "rebellion")
            stated = self.corrected_units(region, self.stated_units(front.troops or ()))
            units = self.units_for(region, front.troops) if matters else stated
            if units and any(units.values()):
                self.defend(region, units, front).intercepts = intercepts
        garrisons = (self.holdings.region(army.region) for army in self.armies if not army.intercepts)
        abroad = any(region.is_one_of("owner", self.player) is False for region in garrisons)
        if abroad and len({army.region for army in self.armies}) > 1:
            self.require(
                False, "each region of an ally's has an action of its own", sure=False, fact="this one covers several"
            )
