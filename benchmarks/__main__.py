"""Prints each figure beside its target, and fails if one is missed."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, Seasons
from benchmarks.rows import ROWS
from benchmarks.season import Size
from benchmarks.timing import Took


def _progress(message: str) -> None:
    if sys.stderr.isatty():
        print(f"{message:60}", end="\r", file=sys.stderr)


def _holds(figure: Figure, by_cpu: bool) -> bool:
    value, cpu = figure.value, ""
    if isinstance(value, Took):
        value, cpu = (value.cpu, f"wall {value.wall:.2f}") if by_cpu else (value.wall, f"CPU {value.cpu:.2f}")
    holds, target = value <= figure.target, f"at most {figure.target} {figure.unit}"
    print(f"{figure.what:48} {round(value, 2):>7} {figure.unit:6}{cpu:12}{target:19}{'ok' if holds else 'MISSED'}")
    for note in figure.notes:
        print(f"    {note}")
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="by default, all")
    for field in fields(Size):
        parser.add_argument(f"--{field.name}", type=int, default=field.default, help="by default, %(default)s")
    parser.add_argument("--cpu", action="store_true", help="judge by processor time")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the games and their pages there")
    given = parser.parse_args()
    size = Size(**{field.name: getattr(given, field.name) for field in fields(Size)})
    if not (2 <= size.players <= 400 and size.rounds > 0 and size.length > 0):
        parser.error("give from 2 to 400 players, and at least 1 for the rounds and the length")
    with TemporaryDirectory() as scratch:
        (home := (given.keep or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        seasons = Seasons(home, size, _progress)
        held = [_holds(figure, given.cpu) for name in ROWS if name in given.rows for figure in ROWS[name](seasons)]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
