"""Stores saved pages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from thread_reader.config import ThreadTable, thread_of_page
from thread_reader.errors import NotAThreadError, UsageError, UserError
from thread_reader.forums.invision import read_edit_history
from thread_reader.forums.markup import text_of
from thread_reader.forums.page import Page
from thread_reader.game_folder import GameFolder
from thread_reader.importing.dating import Dated, date_page
from thread_reader.importing.saved import Saved, Unreadable, files_in, pages_in
from thread_reader.store.captures import store_edit_history, store_page


@dataclass
class Imported:
    pages: int = 0
    new_versions: int = 0
    undated: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    refused: list[Unreadable] = field(default_factory=list)


def _thread_of(page: Page, saved: Saved, threads: Sequence[ThreadTable]) -> str:
    own = thread_of_page(page, saved.url or page.url, threads)
    if own is None and len(threads) == 1:
        return threads[0].id
    if own is None:
        raise NotAThreadError(
            "The page does not say which thread it is from; save it with the bookmarklet, which adds its address."
        )
    if all(thread.id != own for thread in threads):
        raise NotAThreadError(
            f"The page is from thread {own}, which is not in the config; "
            "if it belongs to this game, add it under [[threads]]."
        )
    return own


def _contents(page: Page) -> list[tuple[str, str | None]]:
    return [(post.id, text_of(post.markup)) for post in page.posts]


def _check_one_sitting(pages: Sequence[tuple[Saved, Dated]]) -> None:
    """Saves from different days under one time would make every edit between them look late."""
    first: dict[object, tuple[Saved, Page]] = {}
    for saved, dated in pages:
        page = dated.page
        other, other_page = first.setdefault((page.thread_id, page.number, page.viewer), (saved, page))
        if (
            other is not saved
            and page.whole
            and not (saved.loaded_at or other.loaded_at)
            and _contents(page) != _contents(other_page)
        ):
            raise UsageError(
                f"{other.name} and {saved.name} are different copies "
                "of one page, so they were not saved at the same time. "
                "Nothing was stored; import each sitting's pages with its own --seen-at."
            )


class _Import:
    def __init__(self, folder: GameFolder, seen_at: datetime | None, redate: bool) -> None:
        self.folder, self.seen_at, self.redate = folder, seen_at, redate
        self.result = Imported()

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.result.refused.append(Unreadable(name, error))

    def _read(self, found: Iterable[Saved | Unreadable]) -> Iterator[tuple[Saved, Dated]]:
        config = self.folder.config
        for item in found:
            with self._refusing(item.name):
                if isinstance(item, Unreadable):
                    raise item.error
                if history := read_edit_history(item.html):
                    with self.folder.database.writing() as connection:
                        store_edit_history(connection, history)
                    self.result.pages += 1
                else:
                    yield (
                        replace(item, html=""),
                        date_page(item, self.seen_at, config.zone, config.selectors, config.game.date_order),
                    )

    def _store(self, saved: Saved, dated: Dated, threads: Sequence[ThreadTable]) -> None:
        thread, result = _thread_of(dated.page, saved, threads), self.result
        if any(post.markup is not None and post.posted_at is None for post in dated.page.posts):
            raise UserError("The dates of its posts could not be read; use `thread-reader paste` for them.")
        with self.folder.database.writing() as connection:
            result.new_versions += store_page(connection, thread, dated.page, dated.capture, self.redate)
        result.pages += 1
        result.undated += [saved.name] * (not dated.capture.dated)
        if dated.doubt and not result.doubts:
            clock = dated.doubt.astimezone(self.folder.config.zone)
            result.doubts.append(
                f"The forum's clock in {saved.name} read {clock:%H:%M} "
                "in the game's time zone, which is not the time given. "
                "If you gave the wrong time, import the pages again with the right one and --redate."
            )

    def run(self, found: Iterable[Saved | Unreadable]) -> Imported:
        pages = list(self._read(found))
        if self.seen_at:
            _check_one_sitting(pages)
        threads: Sequence[ThreadTable] = self.folder.config.settings.threads
        listed = {thread.id for thread in threads}
        for saved, dated in sorted(pages, key=lambda pair: pair[1].page.thread_id not in listed):
            if dated.page.thread_id and all(thread.id != dated.page.thread_id for thread in threads):
                # The pages just stored may say that the game moves on to this thread.
                threads = self.folder.snapshot().threads
            with self._refusing(saved.name):
                self._store(saved, dated, threads)
        self.result.doubts += [f"{saved.name}: {dated.page.warning}" for saved, dated in pages if dated.page.warning]
        return self.result


def import_pages(
    folder: GameFolder,
    paths: Sequence[Path],
    seen_at: datetime | None = None,
    redate: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Imported:
    """A file that is refused does not stop the others."""

    def found() -> Iterable[Saved | Unreadable]:
        for path in paths:
            files = files_in(path)
            if not files:
                yield Unreadable(str(path), UserError("This folder holds no saved pages (.html, .mhtml or .zip)."))
            for number, file in enumerate(files, 1):
                progress(f"Reading {file.name} ({number} of {len(files)})")
                yield from pages_in(file)

    return _Import(folder, seen_at, redate).run(found())
