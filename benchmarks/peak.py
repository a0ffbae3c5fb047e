"""Runs a command, and writes to the file that is named first the sum of its processes' peak MB. Needs Linux."""

import atexit
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from thread_reader.cli import main

_megabytes: dict[str, float] = {}


def _status(process: str, what: str) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return int(status[what].split()[0]) * 1024 / 1e6


def _look() -> None:
    """A second process adds only its own memory: the libraries that it maps are the first one's too."""
    for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        with suppress(OSError, KeyError):
            _megabytes[child] = max(_megabytes.get(child, 0), _status(child, "RssAnon"))


def _watch() -> None:
    while True:
        time.sleep(0.25)
        _look()


def _note(path: Path) -> None:
    # The usual count, `ru_maxrss`, starts from the size of the parent process.
    path.write_text(str(_status("self", "VmHWM") + sum(_megabytes.values())))


if __name__ == "__main__":
    atexit.register(_note, Path(sys.argv.pop(1)))
    threading.Thread(target=_watch, daemon=True).start()
    main()
