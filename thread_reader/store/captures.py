"""Writes pages and edit histories into the database."""

import re
from dataclasses import asdict
from html import unescape
from typing import Any

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from engine.evidence.copies import pasted_id
from engine.memo import digest
from thread_reader.forums.adapters.invision import EditHistory
from thread_reader.forums.page import Page, PageCapture, Post, Route
from thread_reader.store import schema
from thread_reader.store.copies import CopyOrigin, add_copy, add_poll, next_batch


def _version_row(post: Post) -> dict[str, Any]:
    row = asdict(post)
    row["post"] = row.pop("id")
    # "2 Days Ago" works out a little differently at every load, which must not make a new version.
    times = [at and int(at.timestamp()) for at in (post.posted_at, post.edited_at)] if post.times_sure else None
    content = (post.id, post.author, post.author_id, post.markup, post.edited, post.editor, post.reason, times)
    return row | {"digest": digest(*content)}


def _letters(markup: str) -> str:
    """Returns just the letters and digits, since a paste loses tags, and gains or loses the numbers of a list."""
    return re.sub(r"(?m)^[ \t]*\d+[.)]|\W", "", unescape(re.sub(r"<[^<>]*>", "\n", markup)))


def _is_same_text(pasted: str, markup: str) -> bool:
    """Whether a paste has a post's words. Its first line may be the post's title."""
    return _letters(markup) in (_letters(pasted), _letters(pasted.partition("<br>")[2]))


def _pasted_before(connection: Connection, rows: list[dict[str, Any]]) -> int:
    """Counts the posts that are stored only as pastes so far, with the words that they still have."""
    versions, ids = schema.versions, {row["post"]: pasted_id(row["author"], row["posted_at"]) for row in rows}
    stored = select(versions.c.post, versions.c.markup).where(versions.c.post.in_([*ids, *ids.values()]))
    markups = {each.post: each.markup for each in connection.execute(stored.order_by(versions.c.id))}
    pasted = (row for row in rows if row["post"] not in markups and ids[row["post"]] in markups)
    return sum(_is_same_text(markups[ids[row["post"]]], row["markup"]) for row in pasted)


def store_page_state(connection: Connection, thread: str, page: Page, route: Route) -> tuple[int, int]:
    """Stores a state of a page, unless it is known. Returns its id, and how many posts were new or changed."""
    versions = schema.versions
    rows = {post.id: _version_row(post) for post in page.posts if post.markup is not None and post.posted_at}
    digests = [row["digest"] for row in rows.values()]
    known = set(connection.scalars(select(versions.c.digest).where(versions.c.digest.in_(digests))))
    new = [row for row in rows.values() if row["digest"] not in known]
    count = len(new) - _pasted_before(connection, new)
    if new:
        connection.execute(insert(versions), new)
    facts = {
        "forum": page.forum,
        "thread": thread,
        "number": page.number,
        "pages": page.pages,
        # A poll proves what it needs by its order of reading, and the count would change with every new post.
        "total": None if route == "poll" else page.total,
        "first_position": page.first_position,
        "viewer": page.viewer,
        "route": route,
        "whole": page.whole,
    }
    key = digest(facts, [post.id for post in page.posts], digests)
    page_id = connection.scalar(select(schema.pages.c.id).where(schema.pages.c.digest == key))
    if page_id is None:
        page_id = connection.execute(insert(schema.pages).values(digest=key, **facts)).lastrowid
        stored = connection.execute(select(versions.c.post, versions.c.id).where(versions.c.digest.in_(digests)))
        ids = {row.post: row.id for row in stored}
        seen = [
            {"page_id": page_id, "position": n, "post": post.id, "version_id": ids.get(post.id)}
            for n, post in enumerate(page.posts)
        ]
        connection.execute(insert(schema.sightings), seen)
    return page_id, count


def store_page(
    connection: Connection,
    thread: str,
    page: Page,
    capture: PageCapture,
    redate: bool = False,
    origin: CopyOrigin | None = None,
) -> int:
    """Stores a page and returns how many versions of posts were new. `redate` drops this file's earlier times."""
    page_id, new = store_page_state(connection, thread, page, capture.route)
    if capture.route == "poll":
        add_poll(connection, page_id, capture, f"{thread} {page.number}")
    else:
        add_copy(connection, page_id, capture, origin or CopyOrigin(batch=next_batch(connection)), redate)
    return new


def store_edit_history(connection: Connection, history: EditHistory) -> None:
    rows = [
        {"author": history.author, "posted_at": history.posted_at, "since": since, "markup": markup}
        for since, markup in history.texts
    ]
    connection.execute(insert(schema.revisions).on_conflict_do_nothing(), rows)
