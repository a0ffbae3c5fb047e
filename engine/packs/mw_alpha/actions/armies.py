"""The armies that Attack and Defend actions put in the field."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from engine.findings import Verdict
from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler, hand_region, unsettle
from engine.packs.mw_alpha.lookups.atlas import Step
from grammar.phrases.deployments import Conduct, Posting, Troops, lines_below, read_conduct, read_postings
from grammar.phrases.order_terms import read_terms

UNITS = ("units", "naval_units")
MOST_UNITS_OFFERED = 30
_CARRIED = 2


@dataclass(frozen=True)
class Commander:
    """`score` is None while it is not known. `player` is whom the commander serves."""

    name: str
    kind: Literal["ruler", "hero", "other", "native", "unknown"]
    score: int | None
    player: str | None = None


@dataclass(eq=False)
class Army:
    """Natives and rebels have no `act`. `way` is the march to `region`; `units` fall as losses are taken.

    `text` is the army's part of the order. A relief column joins a `main` army. `key` goes into the codes of its
    rolls, so it holds nothing that a corrected reading would change. `sums` are rolls that made its commander.
    """

    name: str
    region: str
    units: dict[str, int]
    key: Hashable
    act: "Deployment | None" = None
    text: str = ""
    commander: Commander = Commander("", "unknown", None)
    way: list[Step] = field(default_factory=list)
    intercepts: bool = False
    main: "Army | None" = None
    sums: tuple[Sum, ...] = ()

    @property
    def size(self) -> int:
        return sum(self.units.values())

    @property
    def player(self) -> str | None:
        return self.act.player if self.act else None

    @property
    def conduct(self) -> Conduct:
        return read_conduct(self.text, self.act.pack.vocabulary) if self.act else Conduct()


class Deployment(MwAlphaHandler):
    """`unsettled` are the regions for which the order waits on an answer."""

    defends = True

    def prepare(self) -> None:
        self.armies: list[Army] = []
        self.unsettled: set[str | None] = set()

    @cached_property
    def postings(self) -> list[Posting]:
        below = () if self.action.by_gm else lines_below(self.action, self.entry.post.reading, self.pack.vocabulary)
        return read_postings("\n".join((self.terms.text, *self.action.sub_actions)), self.pack.vocabulary, below)

    def _left(self, column: str) -> int | None:
        return self.state.purse.left(self.player, column)

    def _stated(self, troops: Iterable[Troops]) -> dict[str, int] | None:
        units = dict.fromkeys(UNITS, 0)
        for each in troops:
            count = self._left(UNITS[each.naval]) if each.count is None else each.count
            if count is None:
                return None
            units[UNITS[each.naval]] += count
        return units

    def units_for(self, region: str, troops: tuple[Troops, ...] | None) -> dict[str, int] | None:
        """As the order counts them, or else as the GM does."""
        if troops and (units := self._stated(troops)):
            return units
        left = self._left("units")
        counts = map(str, range(1 + (MOST_UNITS_OFFERED if left is None else left)))
        question = f"How many land units does {self.realm_name} send to region {region} by “{self.action.wording}”?"
        if answer := self.ask(f"units {region}", question, *counts):
            return {"units": int(answer), "naval_units": 0}
        self.unsettled.add(region)
        self.unclear(f"the number of units for region {region}")
        return None

    def _leave_behind(self, army: Army, column: str, most: int, why: str) -> None:
        if army.units[column] > most:
            self.add_finding("order-unclear", "info", f"{why}, so {army.units[column] - most} stay behind.")
            army.units[column] = most

    def new_army(self, region: str, units: dict[str, int], text: str) -> Army:
        acts = (act for act in self.state.handlers(Deployment, self.player))
        nth = sum(army.region == region for act in acts for army in act.armies)
        army = Army(self.realm_name, region, units, (self.entry.post.id, region, nth), self, text)
        self.armies.append(army)
        place = self.held.region(region)
        if place.holds("coastal", False) and not place.holds("kind", "ocean") and units["naval_units"]:
            self._leave_behind(army, "naval_units", 0, f"Naval units cannot fight inland, in region {region}")
        return army

    def draw(self, army: Army) -> None:
        """A defence with too many units fights with those that there are. An invalid order uses none."""
        purse = self.state.purse
        for column, count in army.units.items():
            if self.defends and (left := self._left(column)) is not None and count > left:
                message = f"By the tables only {left} of the {count} units for region {army.region} are at hand."
                self.add_finding("needs-unmet", "warning", message)
                army.units[column] = left
            self.require(
                purse.has(self.player, column, army.units[column]), "the realm held enough units as the round opened"
            )
        if not any(finding.effect is Verdict.INVALID for finding in self.findings):
            for column, count in army.units.items():
                purse.draw(self.player, column, count)

    def march(self, army: Army, starts: set[str]) -> None:
        atlas, ships = self.state.atlas, army.units["naval_units"]
        course = [*(stop for stop in army.conduct.route if stop != army.region), army.region]
        way, is_known = atlas.way(self.player, starts, course, sails=army.units["units"] <= _CARRIED * ships)
        if not is_known:
            self.require(None, "the army has an open way there, and what it loses to distance")
        self.require(way is not None, f"the army has an open way to region {army.region}", sure=atlas.is_whole)
        army.way = way or []
        for step in army.way:
            self.require(atlas.is_open(self.player, step), f"the army can enter region {step.region}")
        by_sea = any(map(atlas.is_by_sea, army.way))
        if by_sea and self.require(
            ships > 0, "naval units carry the army over the sea", self._left("naval_units") == 0
        ):
            self._leave_behind(army, "units", _CARRIED * ships, f"A naval unit carries {_CARRIED} others")

    def defend(self, region: str, units: dict[str, int], text: str) -> Army:
        atlas, own = self.state.atlas, {region.name for region in self.held.regions(self.player)}
        army = self.new_army(region, units, text)
        if own and self.held.region(region).holds("owner", self.player) is False:
            self.march(army, atlas.home(self.player))
        self.draw(army)
        if region in own and atlas.is_charted(self.player):
            self._relieve(army, own)
        return army

    def _relieve(self, army: Army, own: set[str]) -> None:
        """A region that is cut off has only its share of the cap at hand. The rest must march there."""
        atlas, capital = self.state.atlas, self.realm.text("capital")
        group = next(group for group in atlas.groups(self.player, own) if army.region in group)
        has_capital = capital is None or capital in group
        excess = {
            column: max(0, army.units[column] - self.held.share(column, len(group), has_capital)) for column in UNITS
        }
        if group == own or not any(excess.values()):
            return
        army.units = {column: army.units[column] - excess[column] for column in UNITS}
        sails = excess["units"] <= _CARRIED * excess["naval_units"]
        way = atlas.shortest(self.player, own - group, army.region, sails)
        if way is None:
            message = f"Region {army.region} is cut off, and only {army.size} units can reach it."
            self.add_finding("order-unclear", "info", message)
        else:
            name, key = f"the relief column of {self.realm_name}", (army.key, "relief")
            self.armies.append(Army(name, army.region, excess, key, self, army.text, way=way, main=army))

    def on_success(self, writer: LedgerWriter) -> None:
        for army in self.armies if self.verdict is Verdict.SUCCESS else ():
            if army.region in self.state.freed:
                writer.fill(self.held.region(army.region), unrest="unrest", rebels=0)


class Attack(Deployment):
    """`takes` is the region that falls to this realm on a win; an ally's army takes none.

    Words like "send 3 units to region 2" are read as an attack, but may mean that the army `defends`.
    """

    takes: str | None = None
    defends = False

    @property
    def asset(self) -> Hashable | None:
        return self.takes

    def _posting(self) -> Posting | None:
        """One action attacks one region."""
        if len(self.postings) == 1:
            self.region = self.region or self.postings[0].region
            return self.postings[0]
        aimed = {str(posting.region): posting for posting in self.postings if posting.troops != ()}
        if not aimed:
            return Posting(self.region, (), self.postings[0].text)
        question = f"One action attacks one region. Which does {self.realm_name} attack by “{self.action.wording}”?"
        answer = self.ask("target", question, *aimed)
        if answer is None:
            self.unsettled |= set(aimed)
            self.unclear("which one region is attacked")
            return None
        self.region = answer
        self.details["where"] = f"region {answer}"
        text = "\n".join((aimed[answer].text, *(p.text for p in self.postings if p.troops == ())))
        return Posting(answer, aimed[answer].troops, text)

    def _comes_to_defend(self, text: str) -> bool | None:
        """None while the GM has yet to say."""
        hostile, named = (
            read_conduct(text, self.pack.vocabulary).hostile,
            self.state.names.all_players(text, self.player),
        )
        rivals = {act.player for act in self.state.acts("attack") if act.region == self.region} - {self.player}
        if self.owner == self.player:
            return not self.place.holds("unrest", "rebellion") and (bool(rivals) or not hostile)
        if self.action.by_gm or (self.action.guess is None and (hostile or not self.held.is_player(self.owner))):
            return False
        if self.says("assist") and len(named) == 1 and named[0] in (self.owner, *rivals):
            return named[0] == self.owner
        question = (
            f"{self.realm_name} orders “{self.action.wording}”. Does it attack region {self.region}, or defend it?"
        )
        answer = self.ask("side", question, "attack", "defend")
        return None if answer is None else answer == "defend"

    def check(self) -> None:
        posting = self._posting()
        self.takes = self.region
        if posting is None:
            return
        if self.region is None:
            self.unclear("the region")
            return
        defends = self._comes_to_defend(posting.text)
        if defends is None:
            self.unsettled.add(self.region)
            self.unclear("whether the army attacks or defends")
            return
        self.defends, self.takes = defends, None if defends else self.region
        unpeopled = self.place.holds("kind", "wilderness", "special", "ocean", "unexplored")
        is_own = self.owner == self.player and not self.place.holds("unrest", "rebellion")
        may = defends or (
            self.require(negated(unpeopled), "the region is populated")
            and self.require(not is_own, "the region is not the realm's own")
        )
        units = self.units_for(self.region, posting.troops) if may else None
        if units and defends:
            self.defend(self.region, units, posting.text)
        elif units:
            army = self.new_army(self.region, units, posting.text)
            self.march(army, self.state.atlas.home(self.player))
            self.require(army.size > 0, "the army has a unit that can fight there")
            self.draw(army)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.takes:
            region: Row = self.held.region(self.takes)
            hand_region(writer, region, self.player)
            unsettle(writer, region)
            if region.number("natives"):
                writer.set(region, "natives", 0)
            if region.holds("unrest", "rebellion") and (self.ruled or not self.won or self.takes in self.state.freed):
                writer.fill(region, unrest="unrest", rebels=0)


class Defend(Deployment):
    @cached_property
    def _attacks(self) -> list[MwAlphaHandler]:
        return [act for act in self.state.acts("attack") if act.player != self.player and act.region]

    def _threatened(self) -> list[str]:
        """Where the tables lack the owner, either order may name the other realm."""
        ours = (
            act
            for act in self._attacks
            if act.owner == self.player
            or (act.owner is None and (act.other_player == self.player or self.other_player == act.player))
        )
        return sorted({str(act.region) for act in ours})

    def _orders(self) -> list[Posting]:
        """An order that names no region is for those that are attacked."""
        first = self.postings[0]
        if first.region:
            return self.postings
        regions = [self.region] if self.region else self._threatened()
        return [Posting(region, first.troops if len(regions) == 1 else None, first.text) for region in regions]

    def check(self) -> None:
        attacked = {act.region for act in self._attacks}
        for posting in self._orders():
            region = str(posting.region)
            intercepts = "intercept" in read_terms(posting.text, self.pack.vocabulary).says and region not in attacked
            matters = region in attacked or intercepts or self.held.region(region).holds("unrest", "rebellion")
            units = self.units_for(region, posting.troops) if matters else self._stated(posting.troops or ())
            if units and any(units.values()):
                self.defend(region, units, posting.text).intercepts = intercepts
        posted = {army.region for army in self.armies}
        abroad = (army for army in self.armies if self.held.region(army.region).holds("owner", self.player) is False)
        if len(posted) > 1 and not all(army.intercepts for army in abroad):
            self.require(False, "each region of an ally's has an action of its own", sure=False)
