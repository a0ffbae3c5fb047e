"""What every report needs besides the round."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from engine.setup import Setup


@dataclass(frozen=True)
class Context:
    """The game's name and setup. `link` gives a post's address on the forum.

    `narrated` has, for each round, the codes for which the GM has written closer text.
    """

    game: str
    setup: Setup
    link: Callable[[str], str]
    narrated: Mapping[int, Collection[str]] = field(default_factory=dict)
