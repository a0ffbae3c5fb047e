"""What every row of the benchmark is given, and what it gives back."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.season import Season, Size
from benchmarks.timing import Took


@dataclass(frozen=True)
class Figure:
    """It holds if `value` is at most `target`. `notes` say more."""

    what: str
    value: Took | float
    target: float
    unit: str = ""
    notes: tuple[str, ...] = ()


class Seasons:
    """Plays each size of season once, when a row first needs it."""

    def __init__(self, home: Path, size: Size, progress: Callable[[str], None]) -> None:
        self.home, self.size, self._progress = home, size, progress
        self._played: dict[Size, Season] = {}

    def new_place(self) -> Path:
        return Path(mkdtemp(dir=self.home)) / "files"

    def of(self, **changes: int) -> Season:
        if (size := replace(self.size, **changes)) not in self._played:
            season = self._played[size] = Season(self.new_place(), size)
            for number in season.play():
                self._progress(f"Playing {size.players} players: round {number} of {size.rounds}")
            # Or the garbage collector would go through the season in the middle of every measure.
            gc.collect()
            gc.freeze()
        return self._played[size]
