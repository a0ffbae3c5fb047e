"""One poll: reads the pages that can still change something."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.evidence.copies import Version
from engine.game import Game
from thread_reader import remedies
from thread_reader.errors import BlockedError, ChallengeError, MissingThreadError, NotAThreadError, UserError
from thread_reader.fetching.gateway import Gateway
from thread_reader.forums.adapters import invision
from thread_reader.forums.detect import read_page
from thread_reader.forums.page import Clock, Page, PageCapture
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.pages_needed import last_page, round_pages, watched_rounds
from thread_reader.store.captures import store_edit_history, store_page
from thread_reader.store.notes import NoteStore

LAST_GOOD, LAST_FAULT, FAILING_SINCE, BLOCKED = "last good poll", "last fault", "failing since", "blocked"
AS_GUEST = "The forum did not accept cookies.txt, so the pages were read as a guest; export the cookies again."
MAX_PAGES = 1000
_LAST_FULL = "last full poll"
_FULL_EVERY = timedelta(days=7)
Progress = Callable[[str], None]


@dataclass
class PollResult:
    """What a poll brought. It is `as_guest` if the forum did not accept the GM's cookies."""

    pages: int = 0
    new_versions: int = 0
    as_guest: bool = False


def gateway_for(folder: GameFolder) -> Gateway:
    config = folder.config
    urls = [thread.url for thread in sorted(config.settings.threads, key=lambda thread: thread.role) if thread.url]
    if not urls:
        raise UserError("The game's posts are all pasted, so there is no forum to read; ", remedies.GIVE_ADDRESS, ".")
    return Gateway(urls, folder.notes, folder.clock, config.polling.delay_seconds, config.folder / "cookies.txt")


def _is_marked_after(version: Version, close: datetime) -> bool:
    return version.edited_at > close if version.edited_at else version.edited


def _unsettled_edits(game: Game) -> Iterator[Version]:
    """Yields the watched rounds' posts that are marked as late edits in every copy from after the close."""
    for round_ in watched_rounds(game):
        for history in game.posts_in(round_):
            author, latest = game.author(history), history.latest.version
            close = game.round_for_player(round_, author).closed_at
            if close is None or history.posted_at > close or history.gone or author in game.members.gms:
                continue
            since = (s.version for s in history.sightings(close) if s.earliest and s.earliest >= close)
            if all(_is_marked_after(version, close) for version in (latest, *since)):
                yield latest


class _Poll:
    def __init__(self, folder: GameFolder, gateway: Gateway, progress: Progress) -> None:
        self.folder, self.gateway, self.progress = folder, gateway, progress
        self.result = PollResult()

    def _read(self, snapshot: Snapshot, thread: str, number: int) -> Page:
        role = next(each.role for each in snapshot.threads if each.id == thread)
        self.progress(f"Reading page {number} of the {role} thread")
        reply, config = self.gateway.get(snapshot.page_url(thread, number)), self.folder.config
        page = read_page(reply.html, Clock(reply.at, True, config.zone, config.game.date_order), config.selectors)
        if thread.isdecimal() and page.thread_id not in (None, thread):
            raise NotAThreadError(
                f"The address of thread {thread} leads to thread {page.thread_id}; ", remedies.CORRECT_ADDRESS, "."
            )
        if page.pages > MAX_PAGES:
            raise UserError(
                f"Thread {thread} has more than the limit of {MAX_PAGES} pages; ", remedies.CHECK_ADDRESS, "."
            )
        self.result.new_versions += self.folder.database.write(store_page, thread, page, PageCapture(reply.at, "poll"))
        self.result.pages += 1
        self.result.as_guest |= self.gateway.has_cookies and page.viewer == "guest"
        return page

    def _read_thread(self, snapshot: Snapshot, thread: str, wanted: set[int] | None) -> None:
        """Reads from the last page back: a deletion moves posts to earlier pages, which are then still to come."""
        known = last_page(snapshot.game, thread) or 1
        page = self._read(snapshot, thread, known)
        first = min(wanted or {known}) if wanted is not None else 1
        last = page.pages if page.pages > page.number else page.number - 1
        for number in range(last, first - 1, -1):
            page = self._read(snapshot, thread, number)
        # The first watched post may itself have moved to the page before.
        live = (history for history in snapshot.game.histories if history.thread.id == thread and not history.gone)
        expected = [int(each.post) for each in live if each.latest.copy.number == first and each.post.isdecimal()]
        if page.number == first > 1 and expected and min(expected) < min(int(post.id) for post in page.posts):
            self._read(snapshot, thread, first - 1)

    def _read_edit_histories(self, snapshot: Snapshot) -> None:
        """Asks once for each late edit that our own copies cannot settle."""
        for edited in _unsettled_edits(snapshot.game) if invision.NAME in snapshot.forums.values() else ():
            key, url = f"edit history {edited.post} {edited.edited_at}", snapshot.edit_history_url(edited.post)
            if url is None or self.folder.notes.get(key):
                continue
            try:
                history = invision.read_edit_history(self.gateway.get(url).html)
            except ChallengeError:
                return
            except (BlockedError, MissingThreadError, NotAThreadError):
                # Most forums keep no history, or do not show it to us. The edit stays with the GM.
                history = None
            except UserError:
                # A fault that may pass, so the next poll asks again.
                continue
            if history:
                self.folder.database.write(store_edit_history, history)
            self.folder.notes.put(key, self.folder.clock())

    def run(self) -> PollResult:
        notes, now = self.folder.notes, self.folder.clock()
        full = (last := notes.get(_LAST_FULL)) is None or now - last.at > _FULL_EVERY
        snapshot, done = self.folder.snapshot(), set[str]()
        while threads := [thread.id for thread in snapshot.threads if thread.url and thread.id not in done]:
            rounds = [] if full else watched_rounds(snapshot.game)
            pages = [page for round_ in rounds for page in round_pages(snapshot.game, round_)]
            gaps = (*snapshot.game.gaps_in("actions"), *snapshot.game.gaps_in("dice"))
            for thread in threads:
                wanted = {page.number for page in pages if page.thread == thread}
                if full or wanted or any(gap.thread == thread and gap.before is None for gap in gaps):
                    self._read_thread(snapshot, thread, None if full else wanted)
            # What was just read may lead on to a new thread.
            done, snapshot = done | set(threads), self.folder.snapshot()
        self._read_edit_histories(snapshot)
        if full:
            notes.put(_LAST_FULL, now)
        return self.result


def forget_fault(notes: NoteStore) -> None:
    for key in (LAST_FAULT, FAILING_SINCE, BLOCKED):
        notes.drop(key)


def poll(folder: GameFolder, progress: Progress = lambda _: None) -> PollResult:
    """Polls the threads once and notes how it went. Pages read before a fault are kept, since each is whole."""
    notes, started = folder.notes, folder.clock()
    try:
        with closing(gateway_for(folder)) as gateway, folder.database.held_open():
            result = _Poll(folder, gateway, progress).run()
    except UserError as error:
        notes.put(LAST_FAULT, started, str(error))
        for key in (FAILING_SINCE, BLOCKED) if isinstance(error, BlockedError) else (FAILING_SINCE,):
            if notes.get(key) is None:
                notes.put(key, started)
        raise
    notes.put(LAST_GOOD, started)
    forget_fault(notes)
    return result
