"""What the GM should hear at once, and sending it through Apprise. Each alert goes out once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from engine.memo import digest
from engine.remedies import GmMessage
from reports.formats.styles import no_mentions
from thread_reader import remedies
from thread_reader.fetching.polling import BLOCKED, FAILING_SINCE, LAST_FAULT
from thread_reader.game_folder import Snapshot
from thread_reader.importing.pages_needed import round_pages, watched_rounds
from thread_reader.messages.addresses import open_address
from thread_reader.store.notes import NoteStore
from thread_reader.watcher.schedule import closes, round_closes

_LONG_FAULT = timedelta(hours=6)
_REMINDER = timedelta(hours=3)


@dataclass(frozen=True)
class Alert:
    key: str
    text: str


def about_posts(snapshot: Snapshot) -> Iterator[Alert]:
    """Yields an alert for each late edit, deleted post and lost roll in the watched rounds."""
    game, link = snapshot.game, snapshot.post_url
    rounds = watched_rounds(game)
    for round_ in rounds:
        for turn in game.judge(round_.number).turns:
            for edit in turn.edits:
                finding = edit.finding
                if finding.code != "post-deleted" or finding.needs_gm:
                    marked, url = edit.marker_at and edit.marker_at.timestamp(), link(str(finding.post))
                    key = digest(finding.code, finding.post, finding.change, marked)
                    yield Alert(key, f"Round {round_.number}, {turn.player}: {finding.message} {url}")
    for history in game.histories:
        watched = history.thread.role == "dice" and any(round_.includes(history.posted_at) for round_ in rounds)
        if watched and game.dice.has_lost_rolls(history.post):
            text = f"A roll by {game.author(history)} has vanished from the dice thread, or changed."
            yield Alert(f"roll {history.post}", f"{text} {link(history.post)}")


def about_polling(snapshot: Snapshot, notes: NoteStore) -> Iterator[Alert]:
    """Yields an alert if the forum cannot be read, and one for each near close that no poll will cover."""
    game = snapshot.game
    fault, failing = notes.get(LAST_FAULT), notes.get(FAILING_SINCE)
    if fault and failing and (notes.get(BLOCKED) or game.now - failing.at >= _LONG_FAULT):
        yield Alert(
            f"blocked {failing.at}", f"The forum has not been read since {game.setup.when(failing.at)}. {fault.text}"
        )
    has_pages = any(thread.url for thread in snapshot.config.settings.threads)
    for number, close in closes(snapshot) if has_pages and (fault or not snapshot.config.polls) else ():
        round_ = next((round_ for round_ in game.rounds if round_.number == number), None)
        covered = round_ is not None and all(page.is_fresh(close) for page in round_pages(game, round_))
        if abs(game.now - close) <= _REMINDER and not covered:
            after = game.setup.when(close + snapshot.config.guest_cache)
            is_own = close != round_closes(snapshot).get(number)
            what = f"A player's own deadline in round {number} is" if is_own else f"Round {number} closes"
            text = GmMessage(
                f"{what} {game.setup.when(close)}, and Thread Reader is not reading the forum. "
                f"Save its pages before the close, and again soon after {after}; ",
                remedies.CHECKLIST,
                " lists them.",
            )
            yield Alert(f"reminder {close}", text)


class Sender:
    def __init__(self, urls: Sequence[str]) -> None:
        import apprise

        self._services = {}
        for number, url in enumerate(urls, 1):
            service = open_address(url, GmMessage(f"Address {number} ", remedies.UNDER_ALERTS), "watching")
            for plugin in service:
                plugin.overflow_mode = apprise.OverflowMode.SPLIT
            self._services[digest(url)[:8]] = service

    def test(self, title: str) -> list[bool]:
        return [
            bool(service.notify(title=no_mentions(title), body="Alerts will reach you here."))
            for service in self._services.values()
        ]

    def deliver(self, alerts: Sequence[Alert], notes: NoteStore, snapshot: Snapshot) -> bool:
        """Sends the new alerts, and returns whether all got through. A service that failed is tried again next time."""
        title, delivered = snapshot.config.game.name, True
        for name, service in self._services.items():
            unsent = [alert for alert in alerts if notes.get(f"sent {name} {alert.key}") is None]
            body = no_mentions("\n\n".join(alert.text for alert in unsent))
            if unsent and not service.notify(title=no_mentions(title), body=body, body_format="text"):
                delivered = False
                continue
            for alert in unsent:
                notes.put(f"sent {name} {alert.key}", snapshot.game.now)
        return delivered
