"""Repairs or sets aside the posts that the SingleFile add-on damaged.

Inside whatever a page does not show, such as a folded spoiler, SingleFile keeps the bare text and drops every element.
"""

import re
from dataclasses import replace

from bs4 import Tag

from thread_reader.forums.page import Page, Post
from thread_reader.forums.selecting import parse_soup

HIDDEN = "sf-hidden"
_REMEDY = (
    "save the page with the bookmarklet, or as “Web page, HTML only”, "
    "or switch off SingleFile's option “remove hidden elements”."
)
_SAVED_BY = re.compile(rf"\.{HIDDEN}\s*\{{|<!--\s*Page saved with SingleFile")
_FOLDED = (
    f":is(.{HIDDEN}, [hidden], [style*='display:none'], [style*='display: none'])"
    ":is([class*=spoil i], [class*=spoil i] *)"
    ":not(img, [class*=button i], [class*=title i], [class*=header i], [class*=quote i] *)"
)


def _restore_breaks(spoiler: Tag) -> None:
    """Puts a <br> at each end of a line: forums end the source line after each <br>, and that much is kept."""
    first, *others = spoiler.get_text().split("\n")
    spoiler.string = first
    for line in others:
        spoiler.extend((parse_soup("").new_tag("br"), line))
    spoiler["class"] = " ".join(dict.fromkeys((*filter(None, spoiler.get_attribute_list("class")), HIDDEN)))


def _repair_post(post: Post) -> Post:
    """Returns the post as it is if it lost nothing, and as one that is not shown if a spoiler was emptied."""
    if not post.markup or "spoil" not in post.markup.lower():
        return post
    body = parse_soup(f"<body>{post.markup}").body
    spoilers = [tag for tag in body.select(_FOLDED) if not tag.find(True)] if body else []
    if not body or not spoilers:
        return post
    if not all(spoiler.get_text().strip() for spoiler in spoilers):
        return Post(post.id, post.author)
    for spoiler in spoilers:
        _restore_breaks(spoiler)
    return replace(post, markup=body.decode_contents())


def repair_page(page: Page, html: str) -> Page:
    """Returns the page with a warning of what SingleFile took out of it, if SingleFile saved it."""
    if not _SAVED_BY.search(html):
        return page
    posts = [_repair_post(post) for post in page.posts]
    damaged = [new for old, new in zip(page.posts, posts, strict=True) if new is not old]
    emptied = dict.fromkeys(post.author for post in damaged if post.markup is None)
    stripped = dict.fromkeys(post.author for post in damaged if post.markup is not None)
    losses = []
    if emptied:
        losses.append(f"emptied the spoilers of {', '.join(emptied)}, so those posts were left out")
    if stripped:
        losses.append(f"may have taken links, words and breaks out of the spoilers of {', '.join(stripped)}")
    warning = f"SingleFile {', and '.join(losses)}; {_REMEDY}" if losses else None
    return replace(page, posts=posts, whole=page.whole and not emptied, warning=warning)
