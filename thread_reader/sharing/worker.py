"""Runs the public site's jobs in a process of their own, where they hold no lock of the desk's and can be stopped."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Generic, TypeVar

State = TypeVar("State")
T = TypeVar("T")

_WAIT_SECONDS = 120
_NICENESS = 10
_OUT_OF_TIME = 75
# How much longer by the clock a job may take, if it sleeps or is stuck where its own process cannot end it.
_GRACE_SECONDS = 60


class BusyError(Exception):
    """Too many are waiting already, or the desk is being stopped."""


class WorkerError(Exception):
    """A job went wrong, or its process died."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Ends the process once the block has used that much processor time, so a busy machine fails no honest job."""
    limit, done = time.process_time() + seconds, threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            if time.process_time() > limit:
                os._exit(_OUT_OF_TIME)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _work(pipe: Connection, make_state: Callable[[], object]) -> None:
    """Runs jobs until the desk has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)
    state, is_first = make_state(), True
    with suppress(EOFError, OSError):
        while True:
            job, seconds = pipe.recv()
            try:
                with _time_limit(seconds):
                    answer: tuple[object, str | None] = job(state), None
            except Exception:
                answer = None, traceback.format_exc()
            pipe.send(answer)
            # Only now, or a busy machine would take many times as long to load the game.
            if sys.platform != "win32" and is_first:
                os.nice(_NICENESS)
            is_first = False


class Worker(Generic[State]):
    """One process, started when it is first needed, and a queue of `places` for it. Jobs and answers are pickled."""

    def __init__(self, make_state: Callable[[], State], places: int) -> None:
        self._make_state = make_state
        self._places, self._lock = threading.Semaphore(places), threading.Lock()
        self._running: tuple[BaseProcess, Connection] | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits for the process to be free. Raises `BusyError` at once if the queue is full."""
        if not self._places.acquire(blocking=False):
            raise BusyError
        try:
            if not self._lock.acquire(timeout=_WAIT_SECONDS):
                raise BusyError
            try:
                yield
            finally:
                self._lock.release()
        finally:
            self._places.release()

    def _started(self) -> tuple[BaseProcess, Connection]:
        if self._running is None or not self._running[0].is_alive():
            # A fork would copy the locks that other threads hold.
            context = get_context("spawn")
            ours, theirs = context.Pipe()
            with theirs:
                (process := context.Process(target=_work, args=(theirs, self._make_state), daemon=True)).start()
            self._running = process, ours
        return self._running

    def run(self, job: Callable[[State], T], seconds: float) -> T:
        """Runs a job, within a `turn`. Raises `TimeoutError` if it needs more `seconds` of processor time."""
        process, pipe = self._started()
        try:
            pipe.send((job, seconds))
            reply: tuple[T, str | None] | None = pipe.recv() if pipe.poll(seconds + _GRACE_SECONDS) else None
        except (EOFError, OSError) as error:
            process.join()
            if process.exitcode == -signal.SIGTERM:
                raise BusyError from error
            if process.exitcode != _OUT_OF_TIME:
                raise WorkerError(f"The process ended with status {process.exitcode}.") from error
            reply = None
        if reply is None:
            self.stop()
            raise TimeoutError
        if reply[1]:
            raise WorkerError(reply[1])
        return reply[0]

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()
