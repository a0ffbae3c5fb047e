"""Stores saved pages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from thread_reader.config import ThreadTable, thread_id
from thread_reader.errors import NotAThreadError, UserError
from thread_reader.forums.invision import read_edit_history
from thread_reader.forums.page import Page
from thread_reader.game_folder import GameFolder
from thread_reader.importing.dating import date_page
from thread_reader.importing.saved import Saved, Unreadable, files_in, pages_in
from thread_reader.store.captures import store_edit_history, store_page


class OtherThreadError(NotAThreadError):
    pass


@dataclass
class Imported:
    pages: int = 0
    new_versions: int = 0
    undated: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    refused: list[Unreadable] = field(default_factory=list)


def _thread_of(page: Page, saved: Saved, threads: Sequence[ThreadTable]) -> str:
    url = saved.url or page.url
    own = page.thread_id or (thread_id(url) if url else None)
    if own is None and len(threads) == 1:
        return threads[0].id
    if own is None:
        raise OtherThreadError(
            "The page does not say which thread it is from; save it with the bookmarklet, which adds its address."
        )
    if all(thread.id != own for thread in threads):
        raise OtherThreadError(
            f"The page is from thread {own}, which is not in the config; "
            "if it belongs to this game, add it under [[threads]]."
        )
    return own


class _Import:
    def __init__(self, folder: GameFolder, seen_at: datetime | None, redate: bool) -> None:
        self.folder, self.seen_at, self.redate = folder, seen_at, redate
        self.threads: Sequence[ThreadTable] = folder.config.settings.threads
        self.result = Imported()

    def store(self, saved: Saved) -> None:
        config, result = self.folder.config, self.result
        if history := read_edit_history(saved.html):
            with self.folder.database.writing() as connection:
                store_edit_history(connection, history)
            result.pages += 1
            return
        dated = date_page(saved, self.seen_at, config.zone, config.selectors)
        thread = _thread_of(dated.page, saved, self.threads)
        if any(post.markup is not None and post.posted_at is None for post in dated.page.posts):
            raise UserError("The dates of its posts could not be read; use `thread-reader paste` for them.")
        with self.folder.database.writing() as connection:
            result.new_versions += store_page(connection, thread, dated.page, dated.capture, self.redate)
        result.pages += 1
        result.undated += [saved.name] * (not dated.capture.dated)
        if dated.doubt:
            minutes = round(dated.doubt.total_seconds() / 60)
            result.doubts.append(
                f"{saved.name}: by its own clock it was loaded {minutes} minutes before the time given. "
                "If so, import it again with that time and --redate."
            )

    def run(self, found: Iterable[Saved | Unreadable], last_try: bool = False) -> Imported:
        strangers = []
        for item in found:
            try:
                if isinstance(item, Unreadable):
                    raise item.error
                self.store(item)
            except UserError as error:
                if isinstance(error, OtherThreadError) and not last_try:
                    strangers.append(item)
                else:
                    self.result.refused.append(Unreadable(item.name, error))
        if strangers:
            # The pages just stored may say that the game moves on to these threads.
            self.threads = self.folder.snapshot().threads
            self.run(strangers, last_try=True)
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
