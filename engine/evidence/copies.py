"""The stored copies of forum pages and posts: what was seen on the forum, and when."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from engine.memo import digest
from grammar.markup.body import Body

ThreadRole = Literal["actions", "dice"]
# Displayed times can be an hour out around a change of the clocks.
CLOCK_SLACK = timedelta(minutes=70)
PASTED_PREFIX = "paste-"


def pasted_id(author: str, posted_at: datetime) -> str:
    """Returns the id that a post has while it is only pasted. Rulings are stored under it, so it must not change."""
    return PASTED_PREFIX + digest(author.casefold(), int(posted_at.timestamp()) // 60)[:10]


@dataclass(frozen=True)
class Text:
    """A post's markup, by which its readings are found again. `parse` gives None for markup that cannot be read.

    One that is `stripped` lost formatting when it was saved, as a copy made by hand does.
    """

    markup: str
    parse: Callable[[str], Body | None]
    stripped: bool = False

    @property
    def body(self) -> Body | None:
        return self.parse(self.markup)


@dataclass(frozen=True, eq=False)
class Version:
    """A post as one or more copies showed it.

    `times_sure` is false where the page said "Today" and nobody knows which day that was, or gave no time zone.
    `digest` is a hash of every field, the text too.
    """

    post: str
    author: str
    author_id: str | None
    posted_at: datetime
    text: Text
    edited: bool = False
    edited_at: datetime | None = None
    editor: str | None = None
    times_sure: bool = True
    digest: str = ""

    @property
    def body(self) -> Body | None:
        return self.text.body

    @property
    def changed_at(self) -> datetime:
        return self.edited_at or self.posted_at


@dataclass(frozen=True, eq=False)
class PageCopy:
    """One state of one page, with every time at which it was loaded.

    Each load shows the forum as it was at some moment in the `cache` before it. A copy with no loads is undated, and
    `hint` is its file's time. A copy that is not `whole` says nothing of the posts that it lacks.
    `clocks` pairs a load with what the page's own clock read, where the GM gave the time.
    """

    thread: str
    number: int
    pages: int
    posts: tuple[str, ...]
    versions: tuple[Version, ...]
    loads: Sequence[datetime]
    cache: timedelta
    hint: datetime | None = None
    total: int | None = None
    first_position: int | None = None
    viewer: str = "guest"
    route: str = "import"
    whole: bool = True
    clocks: tuple[tuple[datetime, datetime], ...] = ()

    @property
    def is_newest_first(self) -> bool:
        return post_order(self.posts[0]) > post_order(self.posts[-1])

    def has_page_size_of(self, full: "PageCopy") -> bool:
        """Whether this copy shows as many posts as a copy of a full page, or fewer because it is the last page."""
        return len(self.posts) == len(full.posts) or (self.number >= self.pages and len(self.posts) < len(full.posts))

    def loads_around(self, moment: datetime | None) -> list[datetime]:
        """Returns the few loads that can matter to what the page showed at a moment."""
        if len(self.loads) == 1:
            return list(self.loads)
        picks = {0, len(self.loads) - 1}
        if moment is not None:
            last_before = bisect_right(self.loads, moment) - 1
            picks |= {last_before, last_before + 1, bisect_left(self.loads, moment + self.cache)}
        return [self.loads[index] for index in sorted(picks) if 0 <= index < len(self.loads)]


@dataclass(frozen=True)
class Revision:
    """The text that a post had from a moment on, by the forum's own edit history."""

    since: datetime
    text: Text


@dataclass(frozen=True)
class Address:
    """Where a link leads. `key` is the same for every spelling of it, and None where a saved copy lost the target."""

    key: str | None
    post: str | None = None
    thread: str | None = None
    position: int | None = None


@dataclass(frozen=True)
class Thread:
    """A thread of the game.

    `shows_dice` is false on a forum whose dice markup is unknown. `shows_login` is false on one whose pages are
    unknown, where a member's copy cannot be told from a guest's.
    """

    id: str
    role: ThreadRole
    shows_dice: bool = True
    shows_login: bool = True


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is stored of a game's threads. `address` parses a link, and `revisions` are by post."""

    threads: Sequence[Thread]
    copies: Sequence[PageCopy]
    address: Callable[[str], Address]
    revisions: Mapping[str, Sequence[Revision]] = field(default_factory=dict)

    def copies_of(self, thread: str) -> Iterator[PageCopy]:
        return (copy for copy in self.copies if copy.thread == thread)


def post_order(post: str) -> tuple[int, str]:
    """Returns the key that sorts posts' ids in the order of posting, in which forums number them."""
    return len(post), post
