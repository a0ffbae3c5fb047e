"""A second process that fills the cache with readings while many rounds are judged.

Nothing waits for it. If it fails or falls behind, the first process reads those posts itself.
"""

import gc
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.evidence.history import History
from engine.evidence.readings import reading_of, rolls_if_readable
from engine.rules.pack import Pack
from grammar.memo import using
from thread_reader.store.cache import Cache

# Starting a process takes about as long as reading a hundred posts.
_FEWEST, _BATCH = 300, 20


def _cores() -> int:
    """Those that this process may use. On one, a second process would only slow the first."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_its_order(posts: Sequence[tuple[History, Pack]]) -> list[tuple[History, Pack]]:
    """To keep ahead, it passes over the first posts and every third. It comes back for those from the far end."""
    ahead = posts[_FEWEST // 2 :]
    return [*(pair for index, pair in enumerate(ahead) if index % 3), *reversed(ahead[::3])]


def _start(cache: Path, posts: Sequence[tuple[History, Pack]]) -> subprocess.Popen[bytes]:
    texts = [(version.text, post.thread.role, pack) for post, pack in _in_its_order(posts) for version in post.versions]
    with tempfile.TemporaryFile() as job:
        pickle.dump((cache, texts), job)
        job.seek(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=job,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )


@contextmanager
def reading_ahead(cache: Path, posts: Sequence[tuple[History, Pack]]) -> Iterator[None]:
    """`posts` are in the order in which they will be needed, each with the rules that read it."""
    process, posts = None, [(post, pack) for post, pack in posts if not pack.vocabulary.reader]
    if len(posts) >= _FEWEST and _cores() > 1:
        with suppress(OSError):
            process = _start(cache, posts)
    try:
        yield
    finally:
        if process:
            process.kill()
            process.wait()


def _read() -> None:
    path, texts = pickle.load(sys.stdin.buffer)
    cache = Cache(path)
    gc.freeze()
    gc.set_threshold(20_000)
    for start in range(0, len(texts), _BATCH):
        with using(cache):
            for text, role, pack in texts[start : start + _BATCH]:
                rolls_if_readable(text, pack)
                if role == "actions":
                    reading_of(text, pack)
        reading_of.cache_clear()
        rolls_if_readable.cache_clear()


if __name__ == "__main__":
    _read()
