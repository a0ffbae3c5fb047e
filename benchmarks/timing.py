"""Times work, here or in a process of its own."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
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


def command(home: Path, *words: object) -> Took:
    """Runs the product as a GM would, with its modules compiled as an installed package's are."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    call = [sys.executable, "-m", "benchmarks.peak", str(peak := home / "peak.txt"), *map(str, words)]
    before, wall = os.times(), time.perf_counter()
    subprocess.run(call, check=True, stdout=subprocess.DEVNULL, cwd=Path(__file__).parents[1], env=env)
    wall, after = time.perf_counter() - wall, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Took(wall, cpu, float(peak.read_text()))
