"""What a battle costs each side."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.packs.norbayne.lookups.realm_view import label
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REALMS

_TENTHS, _WINNERS_DIE = 10, 4


def base_loss(margin: int) -> int:
    return (margin + 1) // 2


@dataclass(eq=False)
class Troop:
    """One realm's part of an army. `military` is the name and the value of what its leader adds."""

    player: str
    name: str
    units: int
    draws: Sequence[tuple[Row, str, int]]
    military: tuple[str, int | None]
    sums: list[Sum] = field(default_factory=list)


@dataclass(frozen=True)
class Side:
    troops: Sequence[Troop]
    defends: bool

    @property
    def units(self) -> int:
        return sum(troop.units for troop in self.troops)

    @property
    def leader(self) -> Troop:
        return max(self.troops, key=lambda troop: (troop.military[1] or 0, troop.units))


class Losses:
    """All is counted in soldiers. None stands for a loss that waits for the GM."""

    def __init__(self, round_: State, region: Row, winner: Side, loser: Side, margin: int) -> None:
        self.round, self.region, self.winner, self.loser, self.margin = round_, region, winner, loser, margin
        self.size: int = round_.pack.figures["unit_size"]

    def _roll(self, troop: Troop, what: str, dice: str) -> int | None:
        name = f"{what}, {label(self.region)}: {troop.name}"
        made = self.round.gm_requests.roll(("losses", self.region.name, troop.player, what), name, dice)
        troop.sums += [made] if made else []
        return made.total if made else None

    def _base(self, side: Side) -> int | None:
        base = min(base_loss(self.margin), self.loser.units) * self.size
        if side is self.loser:
            return base
        step = self.size if self.round.pack.chosen("winner_loss_unit") == "units" else 1
        if base * _WINNERS_DIE // _TENTHS < step:
            return 0
        die = self._roll(side.leader, "Winner's losses", f"1d{_WINNERS_DIE}")
        return None if die is None else base * die // _TENTHS // step * step

    def _shares(self, side: Side, base: int | None) -> list[int | None]:
        """The book does not say how allies share a loss."""
        shares: list[int | None] = []
        for index, troop in enumerate(side.troops[:-1]):
            if base is not None:
                units, others = base // self.size, sum(other.units for other in side.troops[index + 1 :])
                options = range(min(max(0, units - others), troop.units), min(units, troop.units) + 1)
                text = f"How many of the {units} units lost in {label(self.region)} are those of {troop.name}?"
                answer = self.round.gm_requests.ask(("share", self.region.name, troop.player), text, *map(str, options))
                share = None if answer is None else int(answer) * self.size
            shares.append(share if base is not None else None)
            base = None if base is None or share is None else base - share
        return [*shares, base]

    def _extra(self, troop: Troop, side: Side, lost: int | None) -> int | None:
        chances = ["Extra loss on a 1"] * (troop.units >= self.round.pack.figures["extra_loss_from"])
        chances += ["Leader's loss on a 1"] * (len(side.troops) > 1 and troop is side.leader)
        rolls = [self._roll(troop, what, "1d2") for what in chances if (lost or 0) < troop.units * self.size]
        return (
            None if lost is None or None in rolls else min(lost + rolls.count(1) * self.size, troop.units * self.size)
        )

    def _deduct(self, troop: Troop, lost: int | None) -> None:
        writer, realm = (
            self.round.writer(f"the battle of {label(self.region)}"),
            self.round.opening.row(REALMS, troop.player),
        )
        units, odd = divmod((lost or 0) + (writer.current(realm).number("soldiers_lost") or 0), self.size)
        if troop.player and lost and lost % self.size:
            writer.set(realm, "soldiers_lost", odd)
        for row, arm, count in troop.draws:
            self.round.station(
                writer.uncertain_if(lost is None), row, arm, -(count if lost is None else min(units, count))
            )
            units -= min(units, count)

    def take(self) -> None:
        where = label(self.region)
        for side in (self.loser, self.winner):
            shares = self._shares(side, self._base(side))
            losses = [self._extra(troop, side, share) for troop, share in zip(side.troops, shares, strict=True)]
            for troop, lost in zip(side.troops, losses, strict=True):
                self._deduct(troop, lost)
                if lost is not None and troop.units:
                    self.round.add_news(
                        "losses",
                        troop.sums,
                        realm=troop.name,
                        lost=lost or "none",
                        troops=f"its {troop.units * self.size}",
                        where=where,
                    )
            if side.units and sum(lost or 0 for lost in losses) == side.units * self.size:
                self.round.add_news("captured", realm=side.leader.name, where=where)
