"""Sorts saved pages by their thread, and guesses what each thread is for and who runs the game."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from grammar.lexer.vocabulary import Vocabulary
from grammar.notices.reader import read_notices
from thread_reader.errors import UserError
from thread_reader.forums.addresses import page_url
from thread_reader.forums.markup import body_of
from thread_reader.forums.page import Page, Post
from thread_reader.importing.dating import date_page
from thread_reader.importing.saved import SavedPage, Unreadable

_DICE = re.compile(r"\b\d+d\d+")


@dataclass
class SavedThread:
    """The saved pages of one thread. `url` is empty if none gives it. `announcers` counts each member's notices."""

    url: str
    files: list[SavedPage] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    announcers: Counter[str] = field(default_factory=Counter)

    @property
    def title(self) -> str:
        return self.pages[0].title

    @property
    def posts(self) -> list[Post]:
        return [post for page in self.pages for post in page.posts]

    @property
    def begins(self) -> datetime | None:
        return min((post.posted_at for post in self.posts if post.posted_at), default=None)

    @property
    def share_with_rolls(self) -> float:
        return sum(bool(_DICE.search(post.markup or "")) for post in self.posts) / len(self.posts)

    @property
    def likely_gm(self) -> str | None:
        """Whoever posted the most notices, or else whoever started the thread."""
        starter = next((page.posts[0].author for page in self.pages if page.number == 1), None)
        return next((name for name, _ in self.announcers.most_common(1)), starter)

    @property
    def is_mostly_rolls(self) -> bool:
        return self.share_with_rolls >= 0.5

    def add(self, page: Page, vocabulary: Vocabulary) -> None:
        self.pages.append(page)
        for post in (post for post in page.posts if post.markup):
            with suppress(ValueError):
                if any(notice.event != "titled" for notice in read_notices(body_of(str(post.markup)), vocabulary)):
                    self.announcers[post.author] += 1

    def holds(self, page: Page) -> bool:
        """Compares the threads' numbers or, on pages that give none, their titles."""
        own = self.pages[0]
        return own.thread_id == page.thread_id and (own.thread_id is not None or own.title == page.title)


def saved_threads(found: Iterable[SavedPage | Unreadable], vocabulary: Vocabulary) -> list[SavedThread]:
    """Returns the threads of saved pages, with the likeliest action thread first. Raises if no page can be read."""
    threads: list[SavedThread] = []
    errors = []
    for saved in found:
        try:
            if isinstance(saved, Unreadable):
                raise saved.error
            # No date is stored from here, so their order need not be known yet.
            page = date_page(saved, None, UTC, None, "month-first").page
        except UserError as error:
            errors.append(error)
            continue
        if not (thread := next((known for known in threads if known.holds(page)), None)):
            threads.append(thread := SavedThread(""))
        url = page.url if page.url and "://" in page.url else saved.url or ""
        thread.url = thread.url or (url and page_url(url, 1))
        thread.files.append(saved)
        thread.add(page, vocabulary)
    if not threads:
        raise errors[0] if errors else UserError("That holds no saved pages; save a page of the thread and use that.")
    return sorted(threads, key=lambda each: (-each.announcers.total(), each.is_mostly_rolls, -len(each.posts)))
