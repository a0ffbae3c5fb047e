"""Keeps a watcher ticking: in the foreground for `watch`, or beside the desk's server."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.schedulers.blocking import BlockingScheduler

from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder
from thread_reader.times import utc_now
from thread_reader.watcher.polls import Polls
from thread_reader.watcher.watch import HEARTBEAT, TICK, Watcher, explain


def _ticking_scheduler(kind: type, tick: Callable[[], None]) -> Any:
    """Returns a scheduler that calls `tick` at once and then at every TICK. A late tick, as after sleep, runs."""
    # A long poll overlaps the next ticks, which is no cause for a warning.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    scheduler = kind(timezone=UTC)
    scheduler.add_job(
        tick,
        "interval",
        seconds=TICK.total_seconds(),
        next_run_time=datetime.now(UTC),
        coalesce=True,
        misfire_grace_time=None,
    )
    return scheduler


def watch(watcher: Watcher) -> None:
    """Runs until interrupted."""
    scheduler = _ticking_scheduler(BlockingScheduler, watcher.tick)
    try:
        scheduler.start()
    finally:
        watcher.stopping.set()
        scheduler.shutdown(wait=False)


@dataclass(frozen=True)
class WatcherHealth:
    """The background watcher's state. It is `waiting` until the config can be used, and then `problem` says why."""

    state: Literal["stopped", "waiting", "watching"]
    problem: str | None


class BackgroundWatcher:
    """A watcher on its own thread. Any thread may call it, but `log` may not. The config need not exist yet."""

    def __init__(
        self, config_path: Path, log: Callable[[str], None] = lambda _: None, clock: Callable[[], datetime] = utc_now
    ) -> None:
        self._path, self._log, self._clock = config_path, log, clock
        self._lock, self._stopping = threading.RLock(), threading.Event()
        self.polls = Polls()
        self._scheduler: Any = None
        self._watcher: Watcher | None = None
        self._problem: str | None = None

    def start(self) -> None:
        with self._lock:
            if self._scheduler is None:
                self._stopping.clear()
                self._scheduler = _ticking_scheduler(BackgroundScheduler, self._tick)
                self._scheduler.start()

    def stop(self) -> None:
        """Stops after the page or the message in hand, without waiting for the rest of a poll."""
        with self._lock:
            if self._scheduler is None:
                return
            self._stopping.set()
            self._scheduler.shutdown(wait=True)
            if self._watcher:
                # A heartbeat that cannot be dropped runs out by itself.
                with suppress(UserError):
                    self._watcher.folder.notes.drop(HEARTBEAT)
            self._scheduler = self._watcher = self._problem = None

    def restart(self) -> None:
        """Takes up a new or changed config at once."""
        with self._lock:
            self.stop()
            self.start()

    def health(self) -> WatcherHealth:
        watcher = self._watcher
        return WatcherHealth(
            "stopped" if self._scheduler is None else "watching" if watcher else "waiting",
            (watcher.complaint if watcher else self._problem) or None,
        )

    def _tick(self) -> None:
        if self._watcher is None:
            try:
                folder = GameFolder.open(self._path, self._clock)
                self._watcher = Watcher(folder, self._log, self._stopping, self.polls)
            except Exception as error:
                self._problem = explain(error) if self._path.exists() else "The game is not set up yet."
        if self._watcher:
            self._watcher.tick()
