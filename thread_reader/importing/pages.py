"""Stores saved pages: those that the GM names, and those that land in a folder."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from pathlib import Path

from engine.memo import digest
from engine.remedies import SEE_STORED_PAGES, GmMessage
from thread_reader import remedies
from thread_reader.config.schema import ThreadTable, thread_id
from thread_reader.errors import NotAThreadError, UsageError, UserError
from thread_reader.forums.adapters.invision import read_edit_history
from thread_reader.forums.markup import text_of
from thread_reader.forums.page import Page
from thread_reader.game_folder import GameFolder
from thread_reader.importing.dating import DatedPage, date_page
from thread_reader.importing.outcomes import describe_repeats, time_doubts
from thread_reader.importing.saved import SavedPage, Unreadable, files_in, is_page_name, pages_in
from thread_reader.store.captures import store_edit_history, store_page
from thread_reader.store.copies import CopyOrigin, StoredCopy, load_copies, next_batch, pack_html


@dataclass
class ImportResult:
    """What an import did. `undated` names the files without a time, and `doubts` are warnings for the GM."""

    pages: int = 0
    new_versions: int = 0
    undated: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    refused: list[Unreadable] = field(default_factory=list)


class UnlistedThreadError(NotAThreadError):
    """A page of a thread that the config does not list."""


def _without_html(name: str) -> str:
    return re.sub(r"\.html?$", "", name)


def _thread_id(page: Page, url: str | None, threads: Sequence[ThreadTable]) -> str | None:
    """Returns the id of the thread that a page is from, as the config has it if it lists that thread.

    Where addresses are rewritten, either the page or the config may know a thread only by its address.
    """
    urls = [each for each in (url, page.canonical) if each]
    urls += [re.sub(rf"(?:[-_/]p?|/index){page.number}(?=\.html?$|/?$)", "", each) for each in urls if page.number > 1]
    names = [name for name in (page.thread_id, *map(thread_id, urls)) if name]
    listed = [thread.id for thread in threads]
    possible = [own for own in listed if not own.isdecimal() or page.thread_id in (None, own)]
    same = (own for name in names for own in possible if _without_html(own) == _without_html(name))
    numbered = (own for own in listed if page.thread_id in re.findall(r"\d{3,}", own))
    return next(chain(same, numbered, names), None)


def _thread_of(page: Page, saved: SavedPage, threads: Sequence[ThreadTable]) -> str:
    own = _thread_id(page, saved.url or page.url, threads)
    if own is None and len(threads) == 1:
        return threads[0].id
    if own is None:
        raise NotAThreadError(
            "The page does not say which thread it is from; save it with the bookmarklet, which adds its address."
        )
    if all(thread.id != own for thread in threads):
        raise UnlistedThreadError(
            f"The page is from thread {own}, ",
            remedies.NOT_CONFIGURED,
            "; if it belongs to this game, ",
            remedies.ADD_THREAD,
            ".",
        )
    return own


def _contents(page: Page) -> list[tuple[str, str | None]]:
    return [(post.id, text_of(post.markup)) for post in page.posts]


def _check_saved_together(pages: Sequence[tuple[SavedPage, DatedPage]]) -> None:
    """Refuses two different copies of a page: under one time, every edit between them would look late."""
    first: dict[object, tuple[SavedPage, Page]] = {}
    for saved, dated in pages:
        page = dated.page
        other, other_page = first.setdefault((page.thread_id, page.number, page.viewer), (saved, page))
        is_stamped = saved.loaded_at or other.loaded_at
        if other is not saved and page.whole and not is_stamped and _contents(page) != _contents(other_page):
            raise UsageError(
                f"{other.name} and {saved.name} are different copies "
                "of one page, so they were not saved at the same time. "
                "Nothing was stored; import each sitting's pages ",
                remedies.WITH_OWN_TIME,
                ".",
            )


class _Import:
    def __init__(self, folder: GameFolder, seen_at: datetime | None, redate: bool) -> None:
        self.folder, self.seen_at, self.redate = folder, seen_at, redate
        self.result, self._batch = ImportResult(), 0
        self._html: dict[str, bytes] = {}
        self._stored: dict[str, str] = {}

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.result.refused.append(Unreadable(name, error))

    def _read(self, found: Iterable[SavedPage | Unreadable]) -> Iterator[tuple[SavedPage, DatedPage]]:
        config = self.folder.config
        for item in found:
            with self._refusing(item.name):
                if isinstance(item, Unreadable):
                    raise item.error
                if history := read_edit_history(item.html):
                    self.folder.database.write(store_edit_history, history)
                    self.result.pages += 1
                else:
                    dated = date_page(item, self.seen_at, config.zone, config.selectors, config.game.date_order)
                    if dated.may_say_today:
                        self._html[item.digest] = pack_html(item.html)
                    yield replace(item, html=""), dated

    def _store(self, saved: SavedPage, dated: DatedPage, threads: Sequence[ThreadTable]) -> None:
        thread, result = _thread_of(dated.page, saved, threads), self.result
        if any(post.markup is not None and post.posted_at is None for post in dated.page.posts):
            raise UserError("The dates of its posts could not be read; ", remedies.PASTE, " for them.")
        with self.folder.database.writing() as connection:
            self._batch = self._batch or next_batch(connection)
            name, html = re.split(r"[\\/]", saved.name)[-1], self._html.get(saved.digest)
            origin = CopyOrigin(name, self._batch, self.folder.clock(), saved.saved_at, dated.clock, html)
            result.new_versions += store_page(connection, thread, dated.page, dated.capture, self.redate, origin)
        self._stored[saved.digest] = saved.name
        result.pages += 1
        if dated.contradicting_clock and not result.doubts:
            clock = dated.contradicting_clock.astimezone(self.folder.config.zone)
            result.doubts.append(
                GmMessage(
                    f"The forum's clock in {saved.name} read {clock:%H:%M} "
                    "in the game's time zone, which is not the time given. "
                    "If you gave the wrong time, ",
                    SEE_STORED_PAGES,
                    ".",
                )
            )

    def _corrects(self, pages: Sequence[tuple[SavedPage, DatedPage]], before: Sequence[StoredCopy]) -> bool:
        """Returns whether the very same files come again with an earlier time. They cannot be from after it."""
        later = {c.source for c in before if self.seen_at and c.dated and not c.taken_back and c.at > self.seen_at}
        return all(saved.digest in later for saved, _ in pages)

    def _report(self, before: Sequence[StoredCopy]) -> None:
        after = self.folder.database.read(load_copies)
        self.result.doubts += describe_repeats(before, after, self._stored.keys(), self.folder.config.zone)
        dated = {copy.source for copy in after if copy.dated or copy.taken_back}
        self.result.undated = [name for source, name in self._stored.items() if source not in dated]
        if self.seen_at:
            self.result.doubts += time_doubts(self.folder.snapshot().game, [self.seen_at])

    def run(self, found: Iterable[SavedPage | Unreadable]) -> ImportResult:
        pages = list(self._read(found))
        if self.seen_at:
            _check_saved_together(pages)
        before = self.folder.database.read(load_copies) if pages else []
        self.redate = self.redate or self._corrects(pages, before)
        threads: Sequence[ThreadTable] = self.folder.config.settings.threads
        listed = {thread.id for thread in threads}
        for saved, dated in sorted(pages, key=lambda pair: pair[1].page.thread_id not in listed):
            if dated.page.thread_id and all(thread.id != dated.page.thread_id for thread in threads):
                # The pages just stored may say that the game moves on to this thread.
                threads = self.folder.snapshot().threads
            with self._refusing(saved.name):
                self._store(saved, dated, threads)
        self.result.doubts += [f"{saved.name}: {dated.page.warning}" for saved, dated in pages if dated.page.warning]
        if self._stored:
            self._report(before)
        return self.result


def import_saved(
    folder: GameFolder, found: Iterable[SavedPage | Unreadable], seen_at: datetime | None, redate: bool
) -> ImportResult:
    """Imports pages that have been unpacked already. A page that is refused does not stop the others."""
    return _Import(folder, seen_at, redate).run(found)


def import_pages(
    folder: GameFolder,
    paths: Sequence[Path],
    seen_at: datetime | None = None,
    redate: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> ImportResult:
    """Imports files and folders. A file that is refused does not stop the others."""

    def found() -> Iterable[SavedPage | Unreadable]:
        for path in paths:
            if not (files := files_in(path)):
                yield Unreadable(str(path), UserError("This folder holds no saved pages (.html, .mhtml or .zip)."))
            for number, file in enumerate(files, 1):
                progress(f"Reading {file.name} ({number} of {len(files)})")
                yield from pages_in(file)

    return import_saved(folder, found(), seen_at, redate)


def import_arrivals(folder: GameFolder, drop: Path, since: datetime | None = None) -> ImportResult:
    """Imports each file in `drop` once, and again if it changes, as one that was still being written does.

    The files stay where they are. With `since`, only newer files at the top of the folder are opened:
    Downloads holds much that is not ours.
    """
    if not drop.is_dir():
        return ImportResult()
    new = {}
    for path in files_in(drop) if since is None else (file for file in drop.iterdir() if is_page_name(Path(file.name))):
        try:
            stat = path.stat()
        except OSError:
            continue
        key = f"arrived {digest(str(path), stat.st_size, stat.st_mtime_ns)}"
        if path.is_file() and (since is None or stat.st_mtime >= since.timestamp()) and folder.notes.get(key) is None:
            new[path] = key
    result = import_pages(folder, list(new))
    for key in new.values():
        folder.notes.put(key, folder.clock())
    return result
