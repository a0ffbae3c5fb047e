"""Lets the watcher and the desk share one poll at a time, and says how far it has come."""

import threading
from collections.abc import Callable

from thread_reader.fetching.polling import PollResult, poll
from thread_reader.game_folder import GameFolder


class Polls:
    """Runs polls. `progress` is set during one. `ended` counts them, good or bad, and `new_posts` their yield."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.progress: str | None = None
        self.ended = self.new_posts = 0
        self.as_guest = False

    def run(self, folder: GameFolder, before_page: Callable[[], None] = lambda: None) -> PollResult | None:
        """Polls, or returns None at once if a poll is under way."""

        def report(step: str) -> None:
            before_page()
            self.progress = step

        if not self._lock.acquire(blocking=False):
            return None
        try:
            self.progress = "Reading the forum"
            result = poll(folder, report)
            self.new_posts += result.new_versions
            self.as_guest = result.as_guest
            return result
        finally:
            self.progress = None
            self.ended += 1
            self._lock.release()
