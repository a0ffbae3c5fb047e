"""What the GM has said about the game: who runs it, who plays, and any deadlines and sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from engine.gm_requests import YES, short_code
from engine.ledger.borders import MapBorders
from engine.ledger.sheets import Sheet
from engine.rules.pack import Pack
from engine.rulings import Ruling

# The one question whose answer holds for the whole game.
PRIVATE_TEXT_CODE = short_code("private text")


@dataclass(frozen=True)
class RoundTimes:
    """The times that the config gives for one round."""

    number: int
    opens: datetime | None = None
    war_deadline: datetime | None = None
    closes: datetime | None = None
    due: datetime | None = None


@dataclass(frozen=True)
class Setup:
    """The GM's settings, sheets and rulings.

    `pack` holds the rules that the game starts with. House rules may change them later, so ask `pack_for` a round's.
    `characters` maps a name that the forum shows to the player behind it. `frozen` holds the ledger that each finalized
    round ended with. `region_centres` are in pixels from the top left of the GM's map, if there is one.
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
    maps: Sequence[MapBorders] = ()
    rulings: Sequence[Ruling] = ()
    frozen: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    trust_logged_in: bool = False
    region_centres: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    @cached_property
    def answers(self) -> dict[str | None, Ruling]:
        """The GM's latest answer to each question, by its code."""
        return {ruling.code: ruling for ruling in self.rulings if ruling.kind == "answer"}

    @cached_property
    def has_private_text(self) -> bool | None:
        """Whether players may write text that others cannot see. None until the GM has said."""
        answer = self.answers.get(PRIVATE_TEXT_CODE)
        return answer.value == YES if answer else False if self.trust_logged_in else None

    def pack_for(self, number: int) -> Pack:
        return self.pack.in_round(number)

    def in_round(self, number: int) -> "Setup":
        """Returns this setup with one round's rules as its only ones."""
        return replace(self, pack=self.pack_for(number)) if self.pack.later else self

    def when(self, moment: datetime) -> str:
        """Returns a moment in words, in the game's time zone."""
        local = moment.astimezone(self.zone)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"
