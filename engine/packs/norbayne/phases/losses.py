"""The two sides of a battle, and what it costs each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.packs.norbayne.lookups.regions import region_name
from engine.packs.norbayne.lookups.warfare import units_lost_in_defeat
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REALMS

_TENTHS, _WINNERS_DIE = 10, 4

# The keys are part of the stored rolls' codes, so they must not change.
_LARGE_ARMY, _LEADER = "Extra loss on a 1", "Leader's loss on a 1"
_LABELS = {
    _LARGE_ARMY: "Risk to a large army (a 1 costs a unit)",
    _LEADER: "Risk to the leading ally (a 1 costs a unit)",
}


@dataclass(eq=False)
class Contingent:
    """One realm's part of a side. `score` is what its leader adds to a roll, and `rolls` are those for its losses."""

    player: str
    name: str
    units: int
    draws: Sequence[tuple[Row, str, int]]
    score_name: str
    score: int | None
    rolls: list[Sum] = field(default_factory=list)


class BattleSide:
    """The allies on one side. The best score leads, unless a `leader` is named."""

    def __init__(self, contingents: Sequence[Contingent], defends: bool, leader: str | None = None) -> None:
        self.contingents, self.defends = contingents, defends
        self.players = [each.player for each in contingents]
        self.units = sum(each.units for each in contingents)
        self.leader = max(contingents, key=lambda each: (each.player == leader, each.score or 0, each.units))
        self.allies = [each.name for each in contingents if each is not self.leader]


class Losses:
    """Works out a battle's losses, counted in soldiers. None stands for a loss that waits for the GM."""

    def __init__(self, state: State, region: Row, winner: BattleSide, loser: BattleSide, margin: int) -> None:
        self.state, self.region, self.winner, self.loser, self.margin = state, region, winner, loser, margin
        self.where = region_name(region)
        self.unit_size: int = state.pack.figures["unit_size"]

    def apply(self) -> None:
        """Takes each side's losses out of the ledger, and adds them to the news."""
        for side in (self.loser, self.winner):
            shares = zip(side.contingents, self._shares(side, self._base_loss(side)), strict=True)
            losses = {troops: self._with_extra_losses(troops, side, share) for troops, share in shares}
            for troops, lost in losses.items():
                self._deduct(troops, lost)
                if lost is not None and troops.units:
                    counts = {"lost": lost or "none", "troops": f"its {troops.units * self.unit_size}"}
                    self.state.add_news("losses", troops.rolls, realm=troops.name, where=self.where, **counts)
            if side.units and sum(lost or 0 for lost in losses.values()) == side.units * self.unit_size:
                self.state.add_news("captured", realm=side.leader.name, where=self.where)

    def request_winners_dice(self) -> None:
        """Asks for every die that the winner may need. A loser needs none that it would not as the winner."""
        self._base_loss(self.winner)
        for troops in self.winner.contingents:
            self._with_extra_losses(troops, self.winner, 0)

    def _roll(self, troops: Contingent, what: str, dice: str) -> int | None:
        label = f"{_LABELS.get(what, what)}, {self.where}: {troops.name}"
        if made := self.state.gm_requests.request_roll(("losses", self.region.name, troops.player, what), label, dice):
            troops.rolls.append(made)
        return made.total if made else None

    def _base_loss(self, side: BattleSide) -> int | None:
        """Returns the loser's loss by the margin, or the winner's, which is 1d4 tenths of that."""
        base = min(units_lost_in_defeat(self.margin), self.loser.units) * self.unit_size
        if side is self.loser:
            return base
        step = self.unit_size if self.state.pack.chosen("winner_loss_unit") == "units" else 1
        if base * _WINNERS_DIE // _TENTHS < step:
            return 0
        die = self._roll(side.leader, "Winner's losses", f"1d{_WINNERS_DIE}")
        return None if die is None else base * die // _TENTHS // step * step

    def _shares(self, side: BattleSide, lost: int | None) -> list[int | None]:
        """Returns each ally's share of a loss. The book does not say how they share it, so the GM is asked."""
        shares: list[int | None] = []
        for index, troops in enumerate(side.contingents[:-1]):
            share = None
            if lost is not None:
                units, others = lost // self.unit_size, sum(other.units for other in side.contingents[index + 1 :])
                options = map(str, range(min(max(0, units - others), troops.units), min(units, troops.units) + 1))
                text = f"How many of the {units} units lost in {self.where} are those of {troops.name}?"
                answer = self.state.gm_requests.ask(("share", self.region.name, troops.player), text, *options)
                share = None if answer is None else int(answer) * self.unit_size
            shares.append(share)
            lost = None if lost is None or share is None else lost - share
        return [*shares, lost]

    def _with_extra_losses(self, troops: Contingent, side: BattleSide, lost: int | None) -> int | None:
        """Returns a loss with a unit more for each 1 on 1d2. A large enough army rolls, as does a leader of allies."""
        risks = {
            _LARGE_ARMY: troops.units >= self.state.pack.figures["extra_loss_from"],
            _LEADER: len(side.contingents) > 1 and troops is side.leader,
        }
        soldiers = troops.units * self.unit_size
        rolls = [self._roll(troops, what, "1d2") for what in risks if risks[what] and (lost or 0) < soldiers]
        return None if lost is None or None in rolls else min(lost + rolls.count(1) * self.unit_size, soldiers)

    def _deduct(self, troops: Contingent, lost: int | None) -> None:
        """Takes whole units from the regions that sent them, and keeps the odd soldiers for the next battle."""
        writer, realm = self.state.writer(f"the battle of {self.where}"), self.state.opening.row(REALMS, troops.player)
        units, odd = divmod((lost or 0) + (writer.current(realm).number("soldiers_lost") or 0), self.unit_size)
        if troops.player and lost and lost % self.unit_size:
            writer.set(realm, "soldiers_lost", odd)
        for row, arm, count in troops.draws:
            gone = count if lost is None else min(units, count)
            self.state.add_units(writer.uncertain_if(lost is None), row, arm, -gone)
            units -= min(units, count)
