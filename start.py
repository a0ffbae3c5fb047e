"""Sets Thread Reader up in a folder of its own, and runs it. Needs nothing but Python.

python start.py demo      any thread-reader command
python start.py --tests   the tests
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    wanted = hashlib.sha256((HERE / "pyproject.toml").read_bytes() + os.fsencode(HERE)).hexdigest()
    stamp = ENVIRONMENT / f"installed{extra}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up. This takes a minute or two, the first time only.", file=sys.stderr, flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(ENVIRONMENT)]):
        sys.exit("Python could not make an environment; on Debian or Ubuntu, install python3-venv and try again.")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extra}"]
    if subprocess.call(install, cwd=HERE, stdout=sys.stderr):
        sys.exit("The libraries could not be installed; check your connection and try again.")
    stamp.write_text(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python runs first
        sys.exit("Thread Reader needs Python 3.11 or later; get it from python.org.")
    if arguments[:1] == ["--tests"]:
        set_up("[test]")
        # Many tests start the program, which is slow unless its modules stay compiled.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        on_every_core = ["--numprocesses", "auto", "--dist", "worksteal"]
        return subprocess.call([str(PYTHON), "-m", "pytest", *on_every_core, *arguments[1:]], cwd=HERE)
    set_up("")
    # Ctrl+C reaches the program too. Were this one to stop first, it would kill that one before it has tidied up.
    signal.signal(signal.SIGINT, lambda *_: None)
    status = subprocess.call([str(PYTHON), "-m", "thread_reader", *arguments])
    if arguments[:1] == ["demo"] and "--desk" not in arguments and not status:
        python = "py" if os.name == "nt" else "python3"
        print(f'In place of "thread-reader", type "{python} start.py".', file=sys.stderr)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
