"""What an order to attack, defend or move says: which troops go where, and any roll that the player has made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from engine.findings import Verdict
from engine.fronts import ATTACKS
from engine.gm_requests import dice_range
from engine.ledger.ledger import Row
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.ids import ActionId
from engine.packs.norbayne.orders import UNIT_SIZE, Deployment, Site, Troops
from engine.rules.table_schema import REGIONS


@dataclass(eq=False)
class Front:
    """The troops that an order sends to one region.

    The order's check fills in `draws`, the units taken as (region, arm, count), and `units`, which is None if unknown.
    """

    handler: "TroopHandler"
    region: Row | None = None
    origins: list[Row] = field(default_factory=list)
    troops: list[Troops] = field(default_factory=list)
    draws: list[tuple[Row, str, int]] = field(default_factory=list)
    units: int | None = None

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
        defends = action == ActionId.DEFEND or (action == ActionId.MOVE and order.defends)
        return not self.is_home and (order.attacks or not defends)

    @property
    def arms(self) -> set[str]:
        return {arm for _, arm, _ in self.draws} or {troops.arm for troops in self.troops if troops.arm}


class TroopHandler(NorbayneHandler):
    """An order to troops, as the battles see it. `Deploy` adds its checks."""

    order: Deployment

    @cached_property
    def fronts(self) -> list[Front]:
        """At least one. "3 units to 12, 2 to 14" and "12 with 3 units, 14 with 2" pair up by which comes first."""
        regions, troops = dict(self._regions()), self.order.troops
        items: list[Troops | Site] = [*troops, *regions]
        fronts, troops_first = [Front(self)], None
        for item in sorted(items, key=lambda item: item.at):
            if isinstance(item, Site) and item.is_origin:
                fronts[-1].origins.append(regions[item])
                continue
            troops_first = isinstance(item, Troops) if troops_first is None else troops_first
            if isinstance(item, Troops):
                if troops_first and fronts[-1].region:
                    fronts.append(Front(self))
                fronts[-1].troops.append(item)
            elif not any(front.region == regions[item] for front in fronts):
                if fronts[-1].region:
                    fronts.append(Front(self))
                fronts[-1].region = regions[item]
        fronts = [front for front in fronts if front.region and (front.troops or not troops)] or fronts[:1]
        for front in (front for front in fronts if "units" in front.corrections):
            arm = front.arms.pop() if len(front.arms) == 1 else None
            front.troops = [Troops(0, int(front.corrections["units"]) * UNIT_SIZE, arm)]
        return fronts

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
