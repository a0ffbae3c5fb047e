"""Times work, here or in a process of its own."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Took:
    """Seconds on the wall and on a processor. `megabytes` is a command's peak memory."""

    wall: float
    cpu: float
    megabytes: float = 0

    def __add__(self, other: "Took") -> "Took":
        return Took(self.wall + other.wall, self.cpu + other.cpu)

    def __truediv__(self, other: "Took") -> "Took":
        return Took(self.wall / other.wall, self.cpu / other.cpu)


def middle(times: Iterable[Took]) -> Took:
    times = list(times)
    return Took(median(took.wall for took in times), median(took.cpu for took in times))


def timed(work: Callable[[], object]) -> Took:
    gc.collect()
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Took(time.perf_counter() - wall, time.process_time() - cpu)


def program(*words: object) -> Took:
    """Runs a program, with its modules compiled as an installed package's are."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before, wall = os.times(), time.perf_counter()
    subprocess.run([*map(str, words)], check=True, stdout=subprocess.DEVNULL, cwd=Path(__file__).parents[1], env=env)
    wall, after = time.perf_counter() - wall, os.times()
    return Took(wall, after.children_user + after.children_system - before.children_user - before.children_system)


def command(home: Path, *words: object) -> Took:
    """Runs the product as a GM would."""
    took = program(sys.executable, "-m", "benchmarks.peak", peak := home / "peak.txt", *words)
    return replace(took, megabytes=float(peak.read_text()))
