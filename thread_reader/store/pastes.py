"""The posts that the GM has pasted. One that is taken back stays in the database, but is no longer evidence."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select, update

from thread_reader.store.copies import IN_USE, set_taken_back
from thread_reader.store.schema import captures, pages, sightings, versions


@dataclass(frozen=True)
class Paste:
    number: int
    author: str
    posted_at: datetime
    markup: str


def load_pastes(connection: Connection, taken_back_too: bool = False) -> list[Paste]:
    """Returns the pasted posts, newest first."""
    query = (
        select(pages.c.id, versions.c.author, versions.c.posted_at, versions.c.markup)
        .select_from(pages.join(sightings).join(versions))
        .where(pages.c.route == "paste", pages.c.id.in_(select(captures.c.page_id).where(IN_USE | taken_back_too)))
        .order_by(pages.c.id.desc())
    )
    return [Paste(*row) for row in connection.execute(query)]


def move_pastes(connection: Connection, thread: str, to: str) -> None:
    connection.execute(update(pages).where(pages.c.route == "paste", pages.c.thread == thread).values(thread=to))


def withdraw_paste(connection: Connection, paste: Paste) -> None:
    numbers = connection.scalars(select(captures.c.copy_id).where(captures.c.page_id == paste.number)).all()
    set_taken_back(connection, numbers, True)
