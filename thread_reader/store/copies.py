"""The copies that the GM can list: which file or poll each is, its time, and whether it is taken back."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, select, update

from thread_reader.forums.addresses import current_name
from thread_reader.forums.page import PageCapture, Route
from thread_reader.store.schema import captures, copies, pages, sightings, versions

IN_USE = captures.c.copy_id.not_in(select(copies.c.id).where(copies.c.taken_back))


@dataclass(frozen=True)
class CopyOrigin:
    """Where a page came from. `clock` is the page's own. `html` is packed, and kept only if it may be needed again."""

    name: str = ""
    batch: int | None = None
    brought_at: datetime | None = None
    file_at: datetime | None = None
    clock: datetime | None = None
    html: bytes | None = None


@dataclass(frozen=True)
class StoredCopy:
    """A saved file, a pasted post, or all polls of one page. If it is not `dated`, `at` is only its file's time."""

    number: int
    batch: int | None
    name: str
    brought_at: datetime | None
    file_at: datetime | None
    taken_back: bool
    thread: str
    page: int
    page_id: int
    whole: bool
    viewer: str
    route: Route
    source: str
    dated: bool
    first_at: datetime
    at: datetime
    loads: int


def pack_html(html: str) -> bytes:
    return zlib.compress(html.encode(errors="replace"))


def load_html(connection: Connection, number: int) -> str | None:
    data = connection.scalar(select(copies.c.html).where(copies.c.id == number))
    return zlib.decompress(data).decode() if data else None


def load_copies(connection: Connection) -> list[StoredCopy]:
    """Returns every copy, in the order of their numbers."""
    seen = defaultdict(list)
    facts = (pages.c.thread, pages.c.number, pages.c.whole, pages.c.viewer, pages.c.route)
    for row in connection.execute(select(captures, *facts).join(pages).order_by(captures.c.at)):
        seen[row.copy_id].append(row)
    own = (copies.c.id, copies.c.batch, copies.c.name, copies.c.brought_at, copies.c.file_at, copies.c.taken_back)
    return [
        StoredCopy(
            *row,
            thread=current_name(last.thread),
            page=last.number,
            page_id=last.page_id,
            whole=last.whole,
            viewer=last.viewer,
            route=last.route,
            source=last.source,
            dated=last.dated,
            first_at=seen[row.id][0].at,
            at=last.at,
            loads=len(seen[row.id]),
        )
        for row in connection.execute(select(*own).order_by(copies.c.id))
        for last in seen[row.id][-1:]
    ]


def post_times(connection: Connection, page_id: int) -> list[datetime]:
    """Returns when the posts of a page were made, where that is sure."""
    query = select(versions.c.posted_at).join(sightings).where(sightings.c.page_id == page_id, versions.c.times_sure)
    return list(connection.scalars(query))


def next_batch(connection: Connection) -> int:
    return (connection.scalar(select(func.max(copies.c.batch))) or 0) + 1


def set_taken_back(connection: Connection, numbers: Iterable[int], taken_back: bool) -> None:
    connection.execute(update(copies).where(copies.c.id.in_(list(numbers))).values(taken_back=taken_back))


def _add_capture(connection: Connection, number: int, page_id: int, capture: PageCapture) -> None:
    row = {"page_id": page_id, "at": capture.at, "dated": capture.dated, "source": capture.source, "copy_id": number}
    connection.execute(insert(captures).prefix_with("OR REPLACE").values(row))


def _new_copy(connection: Connection, origin: CopyOrigin) -> int:
    return connection.execute(insert(copies).values(vars(origin))).lastrowid


def retime(connection: Connection, number: int, page_id: int, capture: PageCapture, clock: datetime | None) -> None:
    connection.execute(delete(captures).where(captures.c.copy_id == number))
    _add_capture(connection, number, page_id, capture)
    connection.execute(update(copies).where(copies.c.id == number).values(clock=clock))


def add_poll(connection: Connection, page_id: int, capture: PageCapture, name: str) -> None:
    """Adds a poll to the copy that holds its page's polls. If that was taken back, it starts a new copy."""
    same_page = copies.c.batch.is_(None) & (copies.c.name == name) & ~copies.c.taken_back
    number = connection.scalar(select(func.max(copies.c.id)).where(same_page))
    _add_capture(connection, number or _new_copy(connection, CopyOrigin(name)), page_id, capture)


def add_copy(connection: Connection, page_id: int, capture: PageCapture, origin: CopyOrigin, redate: bool) -> None:
    """Records a saved file or a paste, unless it adds nothing to what is known of the same file.

    A time replaces a file's lack of one, and with `redate` any time. What was taken back stays so, unless pasted.
    """
    query = select(captures, copies.c.taken_back).join(copies, copies.c.id == captures.c.copy_id)
    same_file = connection.execute(query.where(captures.c.source == capture.source)).all() if capture.source else []
    in_use = [row for row in same_file if not row.taken_back]
    replaced = [row for row in in_use if redate or not row.dated]
    same_time = next((row for row in same_file if (row.at, row.dated) == (capture.at, capture.dated)), None)
    if capture.route != "paste" and not in_use and same_file and (same_time or not capture.dated):
        return
    is_known = any(row.dated or (row.page_id == page_id and row.at <= capture.at) for row in in_use)
    if is_known and not (capture.dated or redate):
        return
    numbers = [row.copy_id for row in (*filter(None, [same_time]), *replaced)]
    connection.execute(delete(captures).where(captures.c.copy_id.in_(numbers)))
    if not numbers:
        numbers = [_new_copy(connection, origin)]
    elif replaced or capture.route == "paste":
        connection.execute(update(copies).where(copies.c.id == numbers[0]).values(vars(origin) | {"taken_back": False}))
    _add_capture(connection, numbers[0], page_id, capture)
