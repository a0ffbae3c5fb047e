"""A page of a thread and its posts, as every adapter returns them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Literal

DateOrder = Literal["day-first", "month-first"]
Viewer = Literal["guest", "member", "unknown"]
Route = Literal["poll", "import", "bookmarklet", "paste"]


@dataclass(frozen=True)
class Clock:
    """When a page was loaded, which "Today" depends on, and the zone and order of dates where it shows none.

    `sure` is false if `now` is only a guess. `zone` is None where no config gives one.
    """

    now: datetime
    sure: bool = True
    zone: tzinfo | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Post:
    """One post. `markup` is None if it is there but not shown, as an ignored member's post is.

    Without `times_sure`, its times may be hours off, so they prove no edit late.
    """

    id: str
    author: str = ""
    author_id: str | None = None
    posted_at: datetime | None = None
    markup: str | None = None
    edited: bool = False
    edited_at: datetime | None = None
    editor: str | None = None
    reason: str | None = None
    times_sure: bool = True


@dataclass(frozen=True)
class Page:
    """Page `number` of a thread of `pages` pages and `total` posts. It is `whole` if it lacks none of its posts.

    `served_at` is when the forum says that it made the page; `served_near` is that moment by a weaker clue.
    `url` is the thread's best address, and `canonical` any other that the page gives itself.
    `first_position` is its first post's place in the thread. `warning` tells the GM what the saving lost.
    The `viewer` is whom it was shown to: a member may see text that must stay out of public reports.
    """

    forum: str
    thread_id: str | None
    number: int
    pages: int
    posts: Sequence[Post]
    url: str | None = None
    canonical: str | None = None
    title: str = ""
    total: int | None = None
    first_position: int | None = None
    viewer: Viewer = "unknown"
    whole: bool = True
    served_at: datetime | None = None
    served_near: datetime | None = None
    warning: str | None = None


@dataclass(frozen=True)
class PageCapture:
    """When and how a page was got. If it is not `dated`, `at` is only its file's time."""

    at: datetime
    route: Route
    dated: bool = True
    source: str = ""
