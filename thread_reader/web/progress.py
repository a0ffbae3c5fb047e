"""Slow work, which shows how far it has come and leaves the other pages free."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import Blueprint

from thread_reader.game_folder import GameFolder
from thread_reader.web.desk import desk
from thread_reader.web.submissions import submission

pages = Blueprint("progress", __name__)


@contextmanager
def slow_work(step: str) -> Iterator[Callable[[str], None]]:
    """Lets other requests in meanwhile, and yields what reports a new step.

    The block must not touch the desk's game: give it `own_folder()`. The same form, sent again, waits for this one.
    """
    own, key = desk(), submission()
    own.under_way[key] = step
    own.lock.release()
    try:
        yield lambda step: own.under_way.update({key: step})
    finally:
        own.lock.acquire()
        own.under_way.pop(key, None)
        own.work_ended.notify_all()


def own_folder() -> GameFolder:
    return GameFolder(desk().folder.config, desk().clock)


@pages.get("/progress")
def progress() -> dict[str, Any]:
    """Answers progress.js, without the desk's lock."""
    polls, steps = desk().polls, list(desk().under_way.values())
    return {"work": " ".join(steps), "reading": polls.progress, "ended": polls.ended, "new_posts": polls.new_posts}
