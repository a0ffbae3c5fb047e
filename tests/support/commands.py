"""Runs a command in a process of its own. Where it can, that is forked from one that has started up already."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from thread_reader.cli import main

_SECONDS = 120
_STREAMS = ("stdin", "stdout", "stderr")
_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()


def _run(words, cwd, env, streams):
    for number, name in enumerate(_STREAMS):
        os.dup2(os.open(streams / name, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115 - it lasts as long as the process
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv[1:] = words
    main()


def _forked(words, cwd, stdin):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.started_up"])
    with TemporaryDirectory() as folder:
        (Path(folder) / "stdin").write_text(stdin, "utf-8")
        process = context.Process(target=_run, args=(words, cwd or Path.cwd(), dict(os.environ), Path(folder)))
        process.start()
        process.join(_SECONDS)
        process.kill()
        written = [(Path(folder) / name).read_text("utf-8") for name in _STREAMS[1:]]
    return subprocess.CompletedProcess(words, process.exitcode, *written)


def cli(*words, cwd=None, stdin="", env=None):
    """Returns the finished command. With an `env`, it starts from nothing, as a user's does."""
    words = [*map(str, words)]
    if _CAN_FORK and env is None:
        done = _forked(words, cwd, stdin)
    else:
        command = [sys.executable, "-m", "thread_reader", *words]
        done = subprocess.run(
            command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", env=env, timeout=_SECONDS
        )
    assert done.returncode is not None and "Traceback" not in done.stderr, done.stderr
    return done
