"""Runs a command, and writes its peak memory in MB to the file that is named first. Needs Linux."""

import atexit
import sys
from pathlib import Path

from thread_reader.cli import main


def _write_peak(path: Path) -> None:
    # The usual count, `ru_maxrss`, starts from the size of the parent process.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    path.write_text(str(int(status["VmHWM"].split()[0]) * 1024 / 1e6))


if __name__ == "__main__":
    atexit.register(_write_peak, Path(sys.argv.pop(1)))
    main()
