"""The demo: a small invented game for each pack, saved as forum pages and put through the real pipeline."""

import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from engine.packs import DEFAULT_PACK
from thread_reader.demo.script import Script
from thread_reader.errors import UsageError


@contextmanager
def demo_folder(keep: Path | None) -> Iterator[Path]:
    if keep is None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            yield Path(home)
    elif keep.exists() and (keep.is_file() or any(keep.iterdir())):
        raise UsageError(f"{keep} is in use; name a new or empty folder.")
    else:
        keep.mkdir(parents=True, exist_ok=True)
        yield keep


def play(home: Path, rules: str = DEFAULT_PACK, for_desk: bool = False, to_the_end: bool = True) -> Iterator[str]:
    """Plays a pack's demo and yields what it prints.

    With `for_desk`, it stops while a GM still has work to do. Unless `to_the_end`, it stops once all is printed.
    """
    games = {path.name.removesuffix(".toml"): path for path in files("thread_reader.demo").joinpath("games").iterdir()}
    rules = rules.strip().casefold()
    if rules not in games:
        raise UsageError(f"There is no demo for “{rules}”; use one of: {', '.join(sorted(games))}.")
    return Script(home, rules, tomllib.loads(games[rules].read_text("utf-8"))).play(for_desk, to_the_end)
