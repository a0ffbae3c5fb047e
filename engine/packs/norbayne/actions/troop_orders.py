"""What an order to attack, defend or move says: which troops go where, and any roll that the player has made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import dice_range
from engine.ledger.ledger import Row
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.ids import ActionId
from engine.packs.norbayne.reading.parsed_line import Mention, SoldierCount
from engine.rules.table_schema import REGIONS
from grammar.lexer.words import lexicon
from grammar.phrases.dice import find_rolls
from grammar.reading import Roll

_BEFORE_ENEMY_TROOPS = ("against", "their", "enemy", "vs", "versus", "including", "facing")


@dataclass(eq=False)
class Front:
    """The troops that an order sends to one region.

    The order's check fills in `draws`, the units taken as (region, arm, count), and `units`, which is None if unknown.
    """

    order: "TroopOrder"
    region: Row | None = None
    origins: list[Row] = field(default_factory=list)
    troops: list[SoldierCount] = field(default_factory=list)
    draws: list[tuple[Row, str, int]] = field(default_factory=list)
    units: int | None = None

    @property
    def is_home(self) -> bool:
        owns = self.order.view.owns(self.region) if self.region else None
        return self.order.action.id != ActionId.ATTACK if owns is None else owns

    @property
    def attacks(self) -> bool:
        """Whether the troops attack, as those sent to another's region do unless they go to defend it."""
        action, line = self.order.action.id, self.order.line
        if self.region is None or self.order.view.owns(self.region) is None:
            return action == ActionId.ATTACK or line.has_cue("attack")
        defends = action == ActionId.DEFEND or (action == ActionId.MOVE and line.has_cue("defend"))
        return not self.is_home and (line.has_cue("attack") or not defends)

    @property
    def arms(self) -> set[str]:
        return {arm for _, arm, _ in self.draws} or {troops.arm for troops in self.troops if troops.arm}


class TroopOrder(NorbayneHandler):
    """An order to troops, as the battles see it. `Deploy` adds its checks."""

    @cached_property
    def troops(self) -> list[SoldierCount]:
        """The own troops that the line counts: not the enemy's, and not those in the sum of a roll."""
        words = self.line.words
        end = next((n for n, word in enumerate(words) if word.is_a("DICE", "LOSE")), len(words))
        signs = [n for n, word in enumerate(words) if word.key in _BEFORE_ENEMY_TROOPS]

        def is_the_enemys(at: int) -> bool:
            return any(0 < at - n <= 4 and not any(word.key == "with" for word in words[n:at]) for n in signs)

        return [troops for troops in self.line.troops if troops.at < end and not is_the_enemys(troops.at)]

    @cached_property
    def fronts(self) -> list[Front]:
        """At least one. "3 units to 12, 2 to 14" and "12 with 3 units, 14 with 2" pair up by which comes first."""
        items: list[tuple[int, SoldierCount | Row]] = [(troops.at, troops) for troops in self.troops]
        items += [(name.at, row) for name, row in (*self.view.regions_in(self.line), *self._unlisted_regions())]
        fronts, troops_first = [Front(self)], None
        for at, item in sorted(items, key=lambda pair: pair[0]):
            if isinstance(item, Row) and self.line.is_origin(at):
                fronts[-1].origins.append(item)
                continue
            troops_first = isinstance(item, SoldierCount) if troops_first is None else troops_first
            if isinstance(item, SoldierCount):
                if troops_first and fronts[-1].region:
                    fronts.append(Front(self))
                fronts[-1].troops.append(item)
            elif not any(front.region == item for front in fronts):
                if fronts[-1].region:
                    fronts.append(Front(self))
                fronts[-1].region = item
        return [front for front in fronts if front.region and (front.troops or not self.troops)] or fronts[:1]

    def _unlisted_regions(self) -> Iterator[tuple[Mention, Row]]:
        """Yields, for a post that is checked alone, each region that is known only as the object of "attack"."""
        known = [name.at for name, _ in self.view.regions_in(self.line)]
        verb_ends = [hit.end for hit in self.line.hits if hit.meaning == "attack"]
        for name in self.line.names if self.is_single_post else ():
            start = max((end for end in verb_ends if name.at <= end < name.end), default=None)
            if start is not None and not any(start <= at <= name.end + 3 for at in known):
                text = " ".join(word.text for word in self.line.words[start : name.end])
                yield Mention(start, name.end, text), self.opening.row(REGIONS, text)

    @property
    def militia_serves(self) -> bool | None:
        active, now = self.view.realm.number("militia_round"), self.turn.round or self.entry.post.reading.round
        return None if active is None or now is None else active == now

    @cached_property
    def posted_roll(self) -> Roll | None:
        """A roll that the player has made for the battle, though the GM usually does."""
        return next((roll for _, roll in find_rolls(lexicon(self.pack.vocabulary).words(self.line.text))), None)

    @property
    def natural_roll(self) -> int | None:
        """What the dice showed, if the player has rolled for the order's one battle."""
        roll, dice = self.posted_roll, self.figures["battle_dice"]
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
