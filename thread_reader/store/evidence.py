"""Reads the stored captures back as the engine's evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from engine.evidence.copies import PageCopy, Revision, Text, Version
from thread_reader.forums import singlefile
from thread_reader.forums.addresses import current_name
from thread_reader.forums.markup import body_if_readable
from thread_reader.store import schema
from thread_reader.store.copies import IN_USE

# Members' pages are not cached; this only allows for the time that a request takes.
_MEMBER_CACHE = timedelta(minutes=1)
PASTED = "paste-"


@dataclass(frozen=True)
class Stored:
    """`forums` names each thread's forum software."""

    copies: list[PageCopy]
    revisions: dict[str, list[Revision]]
    forums: dict[str, str]


def _signature(author: str, posted_at: datetime) -> tuple[str, datetime]:
    return author.casefold(), posted_at.replace(second=0)


def _versions(rows: Sequence[Row[Any]], posts: dict[tuple[str, datetime], str]) -> dict[int, Version]:
    return {
        row.id: Version(
            # A pasted post is the forum's own post of that author and minute, once that has been seen.
            post=posts.get(_signature(row.author, row.posted_at), row.post)
            if row.post.startswith(PASTED)
            else row.post,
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
        for row in rows
    }


def evidence_state(connection: Connection) -> object:
    """Equal whenever `load_evidence` would give the same, and much quicker. Only captures and copies ever change."""
    asked = (
        "page_id, at, dated FROM captures",
        "id, clock, taken_back FROM copies",
        "id, digest FROM pages",
        "count(*) FROM versions",
        "count(*) FROM revisions",
    )
    return [connection.exec_driver_sql(f"SELECT {what}").all() for what in asked]


def load_evidence(connection: Connection, guest_cache: timedelta) -> Stored:
    rows = connection.execute(select(schema.versions)).all()
    posts = {_signature(row.author, row.posted_at): row.post for row in rows if not row.post.startswith(PASTED)}
    versions = _versions(rows, posts)
    seen, loads, hints = defaultdict(list), defaultdict(list), dict[int, datetime]()
    for sighting in connection.execute(
        select(schema.sightings).order_by(schema.sightings.c.page_id, schema.sightings.c.position)
    ):
        seen[sighting.page_id].append(sighting)
    clocks, captures = defaultdict[int, list[tuple[datetime, datetime]]](list), schema.captures
    with_clocks = select(captures, schema.copies.c.clock).outerjoin(
        schema.copies, schema.copies.c.id == captures.c.copy_id
    )
    for capture in connection.execute(with_clocks.where(IN_USE).order_by(captures.c.page_id, captures.c.at)):
        if capture.dated:
            loads[capture.page_id].append(capture.at)
            clocks[capture.page_id] += [(capture.at, capture.clock)] if capture.clock else []
        else:
            hints.setdefault(capture.page_id, capture.at)
    pages = [
        page
        for page in connection.execute(select(schema.pages).order_by(schema.pages.c.digest))
        if page.id in loads or page.id in hints
    ]
    copies = [
        PageCopy(
            thread=current_name(page.thread),
            number=page.number,
            pages=page.pages,
            posts=tuple(sighting.post for sighting in seen[page.id]),
            versions=tuple(versions[sighting.version_id] for sighting in seen[page.id] if sighting.version_id),
            loads=loads.get(page.id, ()),
            cache=min(_MEMBER_CACHE, guest_cache)
            if page.viewer == "member" and page.route in ("poll", "bookmarklet")
            else guest_cache,
            hint=hints.get(page.id),
            total=page.total,
            first_position=page.first_position,
            viewer=page.viewer,
            route=page.route,
            whole=page.whole,
            clocks=tuple(clocks[page.id]),
        )
        for page in pages
    ]
    revisions = defaultdict(list)
    for row in connection.execute(select(schema.revisions)):
        if (post := posts.get(_signature(row.author, row.posted_at))) and body_if_readable(row.markup):
            revisions[post].append(Revision(row.since, Text(row.markup, body_if_readable)))
    return Stored(
        copies, dict(revisions), {current_name(page.thread): page.forum for page in pages if page.route != "paste"}
    )
