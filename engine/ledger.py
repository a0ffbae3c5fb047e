"""What is known of each realm as a round opens. Any part may be unknown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SheetRow:
    """`title` is a key of the pack's titles."""

    player: str
    realm: str | None = None
    title: str | None = None
    scores: Mapping[str, int] = field(default_factory=dict)
    aliases: Sequence[str] = ()
    state_faith: str | None = None


@dataclass(frozen=True)
class Sheet:
    round: int
    rows: Sequence[SheetRow]


@dataclass(frozen=True)
class SpentSpecial:
    """`sure` is false while it may yet be refunded, or the ruler may have changed since."""

    attribute: str
    tier: int
    round: int
    action: str
    sure: bool = True


@dataclass(frozen=True)
class Realm:
    """`scores_from` is the round of the GM's sheet that the scores go back to, or None if they come from posts."""

    player: str
    name: str | None = None
    named_by_gm: bool = False
    aliases: tuple[str, ...] = ()
    state_faith: str | None = None
    title: str | None = None
    ruler: str | None = None
    scores: Mapping[str, int] = field(default_factory=dict)
    scores_from: int | None = None
    specials: tuple[SpentSpecial, ...] = ()
    aided: tuple[str, ...] = ()
    silent_rounds: int = 0

    @property
    def known_as(self) -> str:
        return self.name or self.player
