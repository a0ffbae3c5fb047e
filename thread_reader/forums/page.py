"""What every adapter gives back, and the steps that they share.

bs4 is imported where a page is parsed, since every command loads this module and few parse one.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from grammar.markup.elements import CONTROL

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

DateOrder = Literal["day-first", "month-first"]
Viewer = Literal["guest", "member", "unknown"]

_VOLATILE = re.compile(
    r"(?:\b(?:s|csrfKey|_xfToken)=[0-9a-f]{32}(?:&amp;)?)|(?<=email-protection)#\w+|\bdata-cfemail=\"\w+\""
)


@dataclass(frozen=True)
class Clock:
    """When a page was loaded, which "Today" depends on, and the zone and order of dates where it shows none."""

    now: datetime
    sure: bool = True
    zone: tzinfo | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Post:
    """`markup` is None for a post that is there but not shown, such as one by an ignored member."""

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
    """`served_at` is when the forum says that it made the page; `served_near` is that moment by a weaker clue.

    `url` is the thread's best address, and `canonical` any other that the page gives itself.
    `warning` tells the GM what the saving lost.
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


Route = Literal["poll", "import", "bookmarklet", "paste"]


@dataclass(frozen=True)
class Capture:
    """When and how a page was got. If it is not `dated`, `at` is only its file's time."""

    at: datetime
    route: Route
    dated: bool = True
    source: str = ""


def parse_html(markup: str) -> BeautifulSoup:
    from bs4 import BeautifulSoup

    with warnings.catch_warnings():
        # bs4 second-guesses markup that looks like an address or like XML, as a post may.
        warnings.simplefilter("ignore")
        return BeautifulSoup(CONTROL.sub(" ", markup), "lxml")


def first_of_each(soup: Tag) -> dict[str, Tag]:
    """The first tag for each ".class" and "#id", in one walk of the tree where each `find` would make its own."""
    found = {}
    for tag in reversed(soup.find_all(True)):
        found[f"#{tag.get('id')}"] = tag
        for name in tag.attrs.get("class", ()):
            found[f".{name}"] = tag
    return found


def split_posts(html: str, start: re.Pattern[str]) -> tuple[BeautifulSoup, list[tuple[str, str]]]:
    """What precedes the posts, and each post's id and markup. Parsed apart, a broken post cannot swallow the next.

    An id can come twice, since forums repeat a post or dress an advert as one.
    """
    starts = list(start.finditer(html))
    ends = [match.start() for match in starts[1:]] + [len(html)]
    posts = [(match[1], html[match.start() : end]) for match, end in zip(starts, ends, strict=False) if match[1] != "0"]
    return parse_html(html[: starts[0].start()] if starts else html), posts


def one_of_each(posts: Iterable[Post]) -> list[Post]:
    """Returns one post for each id: the first of those that have a member for an author and a text."""

    def likeness(post: Post) -> tuple[bool, bool]:
        return post.author_id is not None, bool(post.markup)

    found: dict[str, Post] = {}
    for post in posts:
        found[post.id] = max(found.get(post.id, post), post, key=likeness)
    return list(found.values())


def without_pinned(posts: list[Post], number: int, opening: Container[str]) -> list[Post]:
    """Returns a page's own posts, where the forum repeats the thread's `opening` post above those of every page."""
    return posts[1:] if number > 1 and len(posts) > 1 and posts[0].id in opening else posts


def oldest_first(ids: Sequence[str]) -> slice:
    """Returns the slice that puts a page's posts in the order of their posting."""
    return slice(None, None, -1 if ids and int(ids[0]) > int(ids[-1]) else 1)


def attribute(tag: Tag | None, name: str) -> str | None:
    value = tag.get(name) if tag else None
    return value if isinstance(value, str) else None


def words_of(tag: Tag | None) -> str:
    return " ".join(tag.get_text(" ").split()) if tag else ""


def canonical(head: BeautifulSoup) -> str | None:
    return attribute(head.find("link", rel="canonical"), "href")


def first_number(pattern: str, text: str | None) -> int | None:
    found = re.search(pattern, text or "")
    return int(found[1]) if found and len(found[1]) < 13 else None


def iso_time(tag: Tag | None, name: str = "datetime") -> datetime | None:
    try:
        moment = datetime.fromisoformat(attribute(tag, name) or "")
    except ValueError:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else None


def _escaped(body: Tag, is_furniture: Callable[[Tag], bool]) -> Iterator[str]:
    """The rest of a post whose stray closing tag ended its body early."""
    from bs4.element import NavigableString, Tag

    for level in (body, *list(body.parents)[:4]):
        siblings = []
        for sibling in level.next_siblings:
            if isinstance(sibling, Tag) and is_furniture(sibling):
                break
            siblings.append(sibling)
        if any(
            (type(node) is NavigableString and node.strip()) or (isinstance(node, Tag) and node.name in ("br", "p"))
            for node in siblings
        ):
            yield from (
                node.decode() if isinstance(node, Tag) else node.output_ready()
                for node in siblings
                if isinstance(node, Tag | NavigableString)
            )


def body_markup(body: Tag, is_furniture: Callable[[Tag], bool], alone: bool = False) -> str:
    """A body's markup, without what changes from load to load or what an unclosed tag drew in from below."""
    from bs4 import Comment, Tag

    escaped = "" if alone else "".join(_escaped(body, is_furniture))
    if intruder := body.find(is_furniture):
        for level in (intruder, *takewhile(lambda parent: parent is not body, intruder.parents)):
            for sibling in list(level.next_siblings):
                sibling.extract()
        intruder.extract()
    for node in [
        node
        for node in body.descendants
        if isinstance(node, Comment) or (isinstance(node, Tag) and node.name in ("time", "script"))
    ]:
        node.extract()
    return _VOLATILE.sub("", body.decode_contents() + escaped).strip()


def has_class(tag: Tag, *names: str) -> bool:
    return any(name in names for name in tag.get_attribute_list("class"))
