"""Reads the stored captures back as the engine's evidence."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from engine.evidence.copies import PASTED_PREFIX, PageCopy, Revision, Text, Version
from thread_reader.forums import singlefile
from thread_reader.forums.addresses import current_name
from thread_reader.forums.markup import body_if_readable
from thread_reader.store import schema
from thread_reader.store.copies import IN_USE
from thread_reader.store.schema import captures, copies, pages, sightings

# Members' pages are not cached; this only allows for the time that a request takes.
_MEMBER_CACHE = timedelta(minutes=1)


@dataclass(frozen=True)
class StoredEvidence:
    """The evidence as it is stored. `forums` names each thread's forum software.

    `forum_ids` gives, by the id of a pasted post, the forum's own id for it, once a page has shown that.
    """

    copies: list[PageCopy]
    revisions: dict[str, list[Revision]]
    forums: dict[str, str]
    forum_ids: dict[str, str]


def _author_and_minute(row: Row[Any]) -> tuple[str, datetime]:
    return row.author.casefold(), row.posted_at.replace(second=0)


def _version(row: Row[Any], forum_posts: dict[tuple[str, datetime], str]) -> Version:
    # A pasted post is the forum's own post of that author and minute, once that has been seen.
    return Version(
        post=forum_posts.get(_author_and_minute(row), row.post) if row.post.startswith(PASTED_PREFIX) else row.post,
        author=row.author,
        author_id=row.author_id,
        posted_at=row.posted_at,
        text=Text(row.markup, body_if_readable, singlefile.HIDDEN in row.markup),
        edited=row.edited,
        edited_at=row.edited_at,
        editor=row.editor,
        times_sure=row.times_sure,
        digest=row.digest if row.times_sure else f"{row.digest} {row.posted_at} {row.edited_at}",
    )


def evidence_fingerprint(connection: Connection) -> object:
    """Returns a value that changes whenever `load_evidence` would give something else, and is quick to get."""
    asked = (
        "page_id, at, dated FROM captures",
        "id, clock, taken_back FROM copies",
        "id, digest FROM pages",
        "count(*) FROM versions",
        "count(*) FROM revisions",
    )
    return [connection.exec_driver_sql(f"SELECT {what}").all() for what in asked]


def _page_copy(
    page: Row[Any], sightings: list[Row[Any]], captures: list[Row[Any]], versions: dict[int, Version], cache: timedelta
) -> PageCopy:
    is_fresh = page.viewer == "member" and page.route in ("poll", "bookmarklet")
    return PageCopy(
        thread=current_name(page.thread),
        number=page.number,
        pages=page.pages,
        posts=tuple(sighting.post for sighting in sightings),
        versions=tuple(versions[sighting.version_id] for sighting in sightings if sighting.version_id),
        loads=[capture.at for capture in captures if capture.dated] or (),
        cache=min(_MEMBER_CACHE, cache) if is_fresh else cache,
        hint=next((capture.at for capture in captures if not capture.dated), None),
        total=page.total,
        first_position=page.first_position,
        viewer=page.viewer,
        route=page.route,
        whole=page.whole,
        clocks=tuple((capture.at, capture.clock) for capture in captures if capture.dated and capture.clock),
    )


def load_evidence(connection: Connection, guest_cache: timedelta) -> StoredEvidence:
    rows = connection.execute(select(schema.versions)).all()
    forum_posts = {_author_and_minute(row): row.post for row in rows if not row.post.startswith(PASTED_PREFIX)}
    versions = {row.id: _version(row, forum_posts) for row in rows}
    seen, captured, revisions = defaultdict(list), defaultdict(list), defaultdict(list)
    for row in connection.execute(select(sightings).order_by(sightings.c.page_id, sightings.c.position)):
        seen[row.page_id].append(row)
    with_clocks = select(captures, copies.c.clock).outerjoin(copies, copies.c.id == captures.c.copy_id)
    for row in connection.execute(with_clocks.where(IN_USE).order_by(captures.c.page_id, captures.c.at)):
        captured[row.page_id].append(row)
    for row in connection.execute(select(schema.revisions)):
        if (post := forum_posts.get(_author_and_minute(row))) and body_if_readable(row.markup):
            revisions[post].append(Revision(row.since, Text(row.markup, body_if_readable)))
    in_use = [page for page in connection.execute(select(pages).order_by(pages.c.digest)) if page.id in captured]
    return StoredEvidence(
        [_page_copy(page, seen[page.id], captured[page.id], versions, guest_cache) for page in in_use],
        dict(revisions),
        {current_name(page.thread): page.forum for page in in_use if page.route != "paste"},
        {row.post: versions[row.id].post for row in rows if versions[row.id].post != row.post},
    )
