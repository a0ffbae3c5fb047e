"""What every report needs besides the round."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.setup import Setup


@dataclass(frozen=True)
class Context:
    """The game's name and setup. `link` gives a post's address on the forum."""

    game: str
    setup: Setup
    link: Callable[[str], str]
