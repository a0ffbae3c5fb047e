"""The watcher: ticks often, and does whatever has come due."""

import threading
from collections.abc import Callable
from datetime import datetime, timedelta

from engine.remedies import GmMessage
from thread_reader import remedies
from thread_reader.config.settings import load_config
from thread_reader.errors import UserError
from thread_reader.fetching.polling import AS_GUEST, LAST_FAULT, LAST_GOOD
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.pages import import_arrivals
from thread_reader.messages.outbox import deliveries
from thread_reader.watcher.alerts import Alert, Sender, about_polling, about_posts
from thread_reader.watcher.polls import Polls
from thread_reader.watcher.schedule import closes, next_poll

HEARTBEAT, LAST_GAP = "watcher alive", "last gap"
_MISSED_CLOSE = "last gap with a close"
TICK = timedelta(seconds=15)
CHECK_INTERVAL = timedelta(minutes=5)
_GAP = timedelta(minutes=10)


class _StoppedError(Exception):
    """Ends a poll between two pages."""


def explain(error: Exception) -> str:
    """Returns what the GM is told of any error."""
    own = f"Thread Reader hit a fault of its own, and will try again: {error!r}"
    return error.message if isinstance(error, UserError) else own


class Watcher:
    """Imports, polls, alerts and sends. Once any thread sets `stopping`, a tick ends at its next page or message.

    `complaint` is what went wrong in the latest check, other than with the forum: a poll notes that in the database.
    """

    def __init__(
        self,
        folder: GameFolder,
        log: Callable[[str], None],
        stopping: threading.Event | None = None,
        polls: Polls | None = None,
    ) -> None:
        self.folder, self.log, self.stopping = folder, log, stopping or threading.Event()
        self.sender = Sender(folder.config.settings.alerts.urls)
        self._next_check: datetime | None = None
        self._polls = polls or Polls()
        self.complaint = self._last_complaint = self._poll_trouble = ""

    def tick(self) -> None:
        """Does what is due. Never raises: a watcher that died of one bad page would miss the close."""
        try:
            self._tick()
        except _StoppedError:
            return
        except Exception as error:
            self._complain(explain(error))
            self._next_check = self.folder.clock() + CHECK_INTERVAL

    def _complain(self, message: str) -> None:
        if message not in (self.complaint, self._last_complaint):
            self.log(message)
        self.complaint = message

    def _reload_config(self) -> None:
        """Takes up what the GM has changed in the config or the house rules. After a slip, the last good one holds."""
        try:
            old = self.folder.config
            config = load_config(old.path)
            if config.settings != old.settings or config.rules.changes != old.rules.changes:
                self.sender, self.folder = Sender(config.settings.alerts.urls), GameFolder(config, self.folder.clock)
        except UserError as error:
            self._complain(GmMessage(error.message, " Until then the earlier settings hold."))

    def _tick(self) -> None:
        folder, now = self.folder, self.folder.clock()
        arrived = import_arrivals(folder, folder.config.folder / folder.config.polling.drop_folder)
        for refused in arrived.refused:
            self.log(f"{refused.name}: {refused.error}")
        if arrived.pages:
            self.log(f"Imported {arrived.pages} pages from the drop folder.")
        elif self._next_check and self._next_check - CHECK_INTERVAL <= now < self._next_check:
            return
        self._last_complaint, self.complaint = self.complaint, ""
        self._reload_config()
        folder = self.folder
        snapshot = folder.snapshot()
        alerts, polls = [], folder.config.polls
        due = next_poll(snapshot, folder.notes)
        if polls and due <= now:
            if now - due > _GAP:
                self._note_gap(snapshot)
            self._poll()
            snapshot = folder.snapshot()
            due = next_poll(snapshot, folder.notes)
        if gap := folder.notes.get(_MISSED_CLOSE):
            alerts.append(Alert(f"gap {gap.at}", gap.text))
        self._alert([*alerts, *about_posts(snapshot), *about_polling(snapshot, folder.notes)], snapshot)
        now = folder.clock()
        folder.notes.put(HEARTBEAT, now)
        self._next_check = min(due, now + CHECK_INTERVAL) if polls else now + CHECK_INTERVAL
        if folder.config.settings.messages.enabled:
            self._message_players(snapshot, self._next_check)

    def _message_players(self, snapshot: Snapshot, until: datetime) -> None:
        """Sends messages until the next check, so that neither a slow service nor a fault puts off a poll."""
        try:
            for attempt in deliveries(self.folder, snapshot, back_off=True):
                sent = "was sent" if attempt.outcome == "delivered" else "did not get through, and will be tried again"
                self.log(f"The {attempt.kind} to {attempt.player} {sent}.")
                if self.stopping.is_set() or self.folder.clock() >= until:
                    return
        except Exception as error:
            self._complain(explain(error))

    def _note_gap(self, snapshot: Snapshot) -> None:
        notes, now, when = self.folder.notes, snapshot.game.now, snapshot.game.setup.when
        last = notes.get(LAST_FAULT) or notes.get(LAST_GOOD)
        if last is None:
            return
        missed = [number for number, at in closes(snapshot) if last.at < at + snapshot.config.guest_cache and at <= now]
        text = f"The forum was not read from {when(last.at)} to {when(now)}."
        text += "".join(
            f" The close of round {number} fell in that gap, so a silent edit around it cannot be dated."
            for number in missed
        )
        notes.put(LAST_GAP, now, text)
        if missed:
            notes.put(_MISSED_CLOSE, now, text)
        self.log(f"{text} Catching up.")

    def _before_page(self) -> None:
        if self.stopping.is_set():
            raise _StoppedError

    def _poll(self) -> None:
        trouble: str
        try:
            if (polled := self._polls.run(self.folder, self._before_page)) is None:
                return
        except UserError as error:
            trouble, new = error.message, 0
        else:
            trouble, new = AS_GUEST if polled.as_guest else "", polled.new_versions
        if trouble != self._poll_trouble:
            self.log(trouble or "The forum can be read.")
        self._poll_trouble = trouble
        if new:
            self.log(f"{new} new or changed posts.")

    def _alert(self, alerts: list[Alert], snapshot: Snapshot) -> None:
        notes = self.folder.notes
        for alert in alerts:
            if notes.get(f"shown {alert.key}") is None:
                self.log(alert.text)
                notes.put(f"shown {alert.key}", snapshot.game.now)
        if not self.sender.deliver(alerts, notes, snapshot):
            self._complain(GmMessage("An alert could not be sent and will be tried again; ", remedies.TEST_ALERTS, "."))
