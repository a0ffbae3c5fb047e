"""What an order to attack, defend or move says: which troops go where, and any roll that the player has made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from engine.findings import Verdict
from engine.fronts import ATTACKS, NOT_KNOWN
from engine.gm_requests import dice_range
from engine.ledger.ledger import Row
from engine.packs.norbayne.handler import NorbayneHandler, units_text
from engine.packs.norbayne.ids import ActionId
from engine.packs.norbayne.lookups.regions import region_name, units_in
from engine.packs.norbayne.orders import UNIT_SIZE, Deployment, Given, Site, Troops
from engine.rules.table_schema import REGIONS


def ruler_of(realm: str) -> str:
    """Returns how an ally's ruler is offered as a commander."""
    return f"the ruler of {realm}"


@dataclass(eq=False)
class Front:
    """The troops that an order sends to one region.

    `starts` has the origins that the line gives for each count of troops.
    The order's check fills in `draws`, the units taken as (region, arm, count), and `units`, which is None if unknown.
    """

    handler: "TroopHandler"
    region: Row | None = None
    origins: list[Row] = field(default_factory=list)
    troops: list[Troops] = field(default_factory=list)
    starts: dict[Troops, list[Row]] = field(default_factory=dict)
    draws: list[tuple[Row, str, int]] = field(default_factory=list)
    units: int | None = None

    def add_origin(self, region: Row) -> None:
        """Notes that the latest troops come from a region. Nobody draws on another's."""
        if self.troops:
            self.starts.setdefault(self.troops[-1], []).append(region)
        if self.handler.view.owns(region) is not False:
            self.origins.append(region)

    def distinct_troops(self) -> Iterator[Troops]:
        """Yields the troops that surely add up: none that are another's, kept back, or perhaps counted already."""
        owns, arms = self.handler.view.owns, set[str | None]()
        for index, troops in enumerate(self.troops):
            starts, before = self.starts.get(troops, ()), self.troops[index - 1]
            is_foreign = bool(arms and starts) and all(owns(row) is False for row in starts)
            is_apart = bool(starts or troops.local) and (before in self.starts or before.local)
            is_new = not arms or troops.is_added or is_apart or bool(troops.arm and arms.isdisjoint((troops.arm, None)))
            is_kept = troops.stay and bool(arms or not self.is_home)
            if is_new and not (is_foreign or is_kept or (troops.local and arms and not self.is_home)):
                arms.add(troops.arm)
                yield troops

    @cached_property
    def corrections(self) -> dict[str, str]:
        return self.handler.corrections(self.region.name) if self.region else {}

    @property
    def is_home(self) -> bool:
        owns = self.handler.view.owns(self.region) if self.region else None
        return self.handler.action.id != ActionId.ATTACK if owns is None else owns

    @property
    def attacks(self) -> bool:
        """Whether the troops attack, as those sent to another's region do unless they go to defend it."""
        if "side" in self.corrections:
            return self.corrections["side"] == ATTACKS
        action, order = self.handler.action.id, self.handler.order
        if self.region is None or self.handler.view.owns(self.region) is None:
            return action == ActionId.ATTACK or order.attacks
        helps_owner = order.assists and set(self.handler.named_realms) == {self.region.text("owner")}
        defends = action == ActionId.DEFEND or (action == ActionId.MOVE and (order.defends or helps_owner))
        return not self.is_home and (order.attacks or not defends)

    @cached_property
    def led_by(self) -> str | None:
        """The player whose ruler is said to command these troops, by the GM or by the order."""
        handler = self.handler
        if ruled := self.corrections.get("commander"):
            players = (each for each in handler.state.turns if ruled == ruler_of(handler.opening.realm_name(each)))
            return next(players, None)
        named = handler.state.players_in(handler.order.commander)
        return named[0] if len(named) == 1 and len(handler.fronts) == 1 else None

    @property
    def arms(self) -> set[str]:
        return {arm for _, arm, _ in self.draws} or {troops.arm for troops in self.troops if troops.arm}


class TroopHandler(NorbayneHandler):
    """An order to troops, as the battles see it. `Deploy` adds its checks."""

    order: Deployment

    @cached_property
    def _places(self) -> dict[Site, Row]:
        """The regions that troops leave or go to. One that they pass counts only if they go to no other."""
        regions = dict(self._regions())
        has_aim = any(not (site.is_origin or site.is_passed) for site in regions)
        return {site: row for site, row in regions.items() if not (site.is_passed and has_aim)}

    def _paired(self) -> list[Front]:
        """Returns troops and regions in pairs. "3 units to 12, 2 to 14" or "12 with 3 units" goes by which is first."""
        items: list[Troops | Site] = [*self.order.troops, *self._places]
        fronts, troops_first = [Front(self)], None
        for item in sorted(items, key=lambda item: item.at):
            if isinstance(item, Site) and item.is_origin:
                fronts[-1].add_origin(self._places[item])
                continue
            troops_first = isinstance(item, Troops) if troops_first is None else troops_first
            if isinstance(item, Troops):
                is_next = item.stay if not troops_first else not item.local
                if is_next and fronts[-1].region and fronts[-1].troops:
                    fronts.append(Front(self))
                fronts[-1].troops.append(item)
            elif not any(front.region == self._places[item] for front in fronts):
                if fronts[-1].region:
                    fronts.append(Front(self))
                fronts[-1].region = self._places[item]
        return fronts

    @cached_property
    def fronts(self) -> list[Front]:
        """At least one."""
        fronts, is_counted = self._paired(), any(not troops.stay for troops in self.order.troops)
        for before, front in pairwise(fronts):
            # As in "Send 2 units to 12 from Ash, and 1 more from Birch".
            if not front.region and all(troops in front.starts and not troops.stay for troops in front.troops):
                before.troops, before.origins = before.troops + front.troops, before.origins + front.origins
                before.starts |= front.starts
        for front in fronts:
            front.troops = list(front.distinct_troops())
        fronts = [front for front in fronts if front.region and (front.troops or not is_counted)] or fronts[:1]
        for front in (front for front in fronts if "units" in front.corrections):
            arm = front.arms.pop() if len(front.arms) == 1 else None
            front.troops = [Troops(0, int(front.corrections["units"]) * UNIT_SIZE, arm)]
        return fronts

    def is_borne_out(self) -> bool:
        """Returns whether it is a defence, with counted troops, of a region that another realm attacks."""
        is_defence = self.action.id == ActionId.DEFEND and self.order.defends and bool(self.order.troops)
        fronts = (front for each in self.state.handlers(TroopHandler) for front in each.fronts if front.attacks)
        return is_defence and any(front.region == self.fronts[0].region for front in fronts)

    def left_out(self) -> Iterator[str]:
        if any(front.corrections for front in self.fronts):
            return
        sent = [troops for front in self.fronts if front.region for troops in front.troops]
        unsent = (troops for troops in self.order.troops if troops not in sent and not (troops.stay and sent))
        # A line may also give the sum of its counts, and the size of the garrison that is joined.
        sums = {front.units for front in self.fronts if len(front.troops) > 1 or self.order.joins_garrison}
        sums |= {units_in(front.region) for front in self.fronts if front.region and self.order.joins_garrison}
        yield from (units_text(troops) for troops in unsent if troops.units not in sums or troops.is_added)
        yield from (str(figure) for figure in self.order.spare_figures if figure not in sums)
        yield from self.order.shares
        used = [row for front in self.fronts for row in (front.region, *front.origins)]
        attacks = any(front.attacks for front in self.fronts)
        elsewhere = [
            f for each in self.state.handlers(TroopHandler, self.player) if each is not self for f in each.fronts
        ]
        for site, row in self._places.items():
            # An enemy's attack may be said to come from its region, and a realm may have a region's name.
            is_enemys = not self.view.owns(row) and ((site.is_origin and not attacks) or self._names_realm(row))
            is_everyday_word = site.given is Given.AS_WORD and not site.is_introduced
            # "Osric stays at Ash" says where the ruler is, if another order has the troops there.
            is_rulers = self.order.ruler_is_away and any(front.region == row for front in elsewhere)
            if row not in used and not (is_enemys or is_everyday_word or is_rulers):
                yield region_name(row)
        if attacks and self.action.id == ActionId.MOVE and self.order.assists and not self.order.attacks:
            yield "help"

    def _names_realm(self, region: Row) -> bool:
        """Returns whether a region's name may stand for its realm, as an ally or as the enemy on one of the fronts."""
        owner = region.text("owner") or ""
        is_foe = any(
            not front.attacks or (front.region and front.region.text("owner") == owner) for front in self.fronts
        )
        return (is_foe or self.order.assists) and region_name(region) in self.opening.realm_name(owner)

    @property
    def as_read(self) -> str:
        sizes = {region_name(front.region): front.units for front in self.fronts if front.region}
        armies = (f"{NOT_KNOWN if units is None else units} for {place}" for place, units in sizes.items())
        name = "an attack" if any(front.attacks for front in self.fronts) else self.entry.rule.name
        return f"{name} (units: {', '.join(armies) or 'none'})"

    def _regions(self) -> Iterator[tuple[Site, Row]]:
        """Yields the order's regions. In a post that is checked alone, what it attacks is one, listed or not."""
        yield from (known := self.view.regions_at(self.order.sites))
        for target in self.order.targets if self.is_single_post else ():
            if not any(target.at <= site.at <= target.end + 3 for site, _ in known):
                yield target, self.opening.row(REGIONS, target.name)

    @property
    def militia_serves(self) -> bool | None:
        active, now = self.view.realm.number("militia_round"), self.turn.round or self.entry.post.reading.round
        return None if active is None or now is None else active == now

    @property
    def natural_roll(self) -> int | None:
        """What the dice showed, if the player has rolled for the order's one battle."""
        roll, dice = self.order.roll, self.figures["battle_dice"]
        if roll is None or roll.total is None or roll.dice != dice or len(self.fronts) > 1:
            return None
        low, high = dice_range(dice)
        return roll.total - roll.modifier if low <= roll.total - roll.modifier <= high else None

    @property
    def is_in_force(self) -> bool:
        """Whether it does not wait for the GM to allow it."""
        return self.verdict is not Verdict.GM_DECIDES

    def invades(self, player: str) -> bool:
        valid = self.verdict is not Verdict.INVALID and not self.is_barred
        return valid and any(f.attacks and f.region and f.region.text("owner") == player for f in self.fronts)
