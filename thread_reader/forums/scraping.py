"""The steps that adapters share in taking posts out of a page's HTML."""

import re
import warnings
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import takewhile

from bs4 import BeautifulSoup, Comment, Tag
from bs4.element import NavigableString

from grammar.markup.elements import CONTROL
from thread_reader.forums.page import Post

_VOLATILE = re.compile(
    r"(?:\b(?:s|csrfKey|_xfToken)=[0-9a-f]{32}(?:&amp;)?)|(?<=email-protection)#\w+|\bdata-cfemail=\"\w+\""
)


def parse_html(markup: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        # bs4 second-guesses markup that looks like an address or like XML, as a post may.
        warnings.simplefilter("ignore")
        return BeautifulSoup(CONTROL.sub(" ", markup), "lxml")


def index_tags(soup: Tag) -> dict[str, Tag]:
    """Returns the first tag for each ".class" and "#id". It walks the tree once, where each `find` would do so."""
    found = {}
    for tag in reversed(soup.find_all(True)):
        found[f"#{tag.get('id')}"] = tag
        for name in tag.attrs.get("class", ()):
            found[f".{name}"] = tag
    return found


def split_posts(html: str, start: re.Pattern[str]) -> tuple[BeautifulSoup, list[tuple[str, str]]]:
    """Returns what precedes the posts, and each post's id and markup. Apart, a broken post cannot swallow the next.

    An id can come twice, since forums repeat a post or dress an advert as one.
    """
    starts = list(start.finditer(html))
    ends = [match.start() for match in starts[1:]] + [len(html)]
    posts = [(match[1], html[match.start() : end]) for match, end in zip(starts, ends, strict=False) if match[1] != "0"]
    return parse_html(html[: starts[0].start()] if starts else html), posts


def unique_posts(posts: Iterable[Post]) -> list[Post]:
    """Returns one post for each id: the first of those that have a member for an author and a text."""
    found: dict[str, Post] = {}
    for post in posts:
        found[post.id] = max(found.get(post.id, post), post, key=lambda p: (p.author_id is not None, bool(p.markup)))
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


def _is_body_text(node: Tag | NavigableString) -> bool:
    return node.name in ("br", "p") if isinstance(node, Tag) else type(node) is NavigableString and bool(node.strip())


def _spilled_markup(body: Tag, is_below_body: Callable[[Tag], bool]) -> Iterator[str]:
    """Yields the rest of a post whose stray closing tag ended its body early."""
    for level in (body, *list(body.parents)[:4]):
        siblings = takewhile(lambda node: not (isinstance(node, Tag) and is_below_body(node)), level.next_siblings)
        nodes = [node for node in siblings if isinstance(node, Tag | NavigableString)]
        if any(map(_is_body_text, nodes)):
            yield from (node.decode() if isinstance(node, Tag) else node.output_ready() for node in nodes)


def body_markup(body: Tag, is_below_body: Callable[[Tag], bool], alone: bool = False) -> str:
    """Returns a body's markup, without what changes from load to load or what an unclosed tag drew in from below.

    `is_below_body` knows what the forum puts below a body, such as a signature. `alone` looks for no text outside it.
    """
    spilled = "" if alone else "".join(_spilled_markup(body, is_below_body))
    if intruder := body.find(is_below_body):
        for level in (intruder, *takewhile(lambda parent: parent is not body, intruder.parents)):
            for sibling in list(level.next_siblings):
                sibling.extract()
        intruder.extract()
    for node in list(body.descendants):
        if isinstance(node, Comment) or (isinstance(node, Tag) and node.name in ("time", "script")):
            node.extract()
    return _VOLATILE.sub("", body.decode_contents() + spilled).strip()


def has_class(tag: Tag, *names: str) -> bool:
    return any(name in names for name in tag.get_attribute_list("class"))
