"""What the GM has said about the game: who runs it, who plays, and any deadlines and sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from typing import Any

from engine.pack import Pack
from engine.rulings import Ruling
from engine.sheets import Sheet


@dataclass(frozen=True)
class RoundTimes:
    number: int
    opens: datetime | None = None
    war_deadline: datetime | None = None
    closes: datetime | None = None
    due: datetime | None = None


@dataclass(frozen=True)
class Setup:
    """`characters` maps a name that the forum shows to the player behind it.

    `frozen` holds the ledger that each finalized round ended with.

    `pack` holds the rules that the game starts with, and `later_packs` what house rules make of them, by the round
    from which each applies. Ask `pack_for` a round's own.
    """

    pack: Pack
    gms: Sequence[str] = ()
    zone: tzinfo = UTC
    first_round: int | None = None
    players: Sequence[str] = ()
    retired: Sequence[str] = ()
    characters: Mapping[str, str] = field(default_factory=dict)
    times: Sequence[RoundTimes] = ()
    sheets: Sequence[Sheet] = ()
    rulings: Sequence[Ruling] = ()
    frozen: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    later_packs: Mapping[int, Pack] = field(default_factory=dict)

    def pack_for(self, number: int) -> Pack:
        since = max((first for first in self.later_packs if first <= number), default=None)
        return self.pack if since is None else self.later_packs[since]

    def in_round(self, number: int) -> "Setup":
        """The same, with one round's rules as its only ones."""
        return replace(self, pack=self.pack_for(number), later_packs={}) if self.later_packs else self

    def when(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"
