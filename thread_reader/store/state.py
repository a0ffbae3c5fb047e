"""Tells whether anything that a judgement rests on has been stored since."""

from sqlalchemy import Connection, func, select

from thread_reader.store import schema


def fingerprint(connection: Connection) -> tuple[object, ...]:
    """Rows are only ever added, dated or marked as taken back, so sums over them cannot stay the same."""
    captures, sheets = schema.captures.c, schema.sheets.c
    sums = (
        select(func.count(), func.total(captures.at), func.total(captures.dated)),
        select(func.count(), func.total(sheets.id * sheets.replaced), func.max(sheets.id)),
        select(func.count(), func.count(schema.rulings.c.undone_at)),
        select(func.count(), func.count(schema.finals.c.reopened_at)),
        select(func.count()).select_from(schema.narration),
        select(func.count()).select_from(schema.revisions),
    )
    return tuple(tuple(connection.execute(each).one()) for each in sums)
