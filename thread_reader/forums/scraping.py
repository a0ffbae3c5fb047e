"""The steps that adapters share in taking posts out of a page's HTML."""

import re
from collections.abc import Container, Iterable, Sequence

from thread_reader.forums.page import Post
from thread_reader.forums.trees import Tag, attribute, first, parse_html


def split_posts(html: str, start: re.Pattern[str]) -> tuple[Tag, list[tuple[str, str]]]:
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


def canonical(head: Tag) -> str | None:
    return attribute(first(head, "link[@rel='canonical']"), "href")


def first_number(pattern: str, text: str | None) -> int | None:
    found = re.search(pattern, text or "")
    return int(found[1]) if found and len(found[1]) < 13 else None
