"""Tells whether anything that a judgement rests on has been stored since."""

from sqlalchemy import Connection, Text, cast, func, select

from thread_reader.store import schema


def fingerprint(connection: Connection) -> tuple[object, ...]:
    """Returns a value that changes with what is stored. Most rows are only added or taken back, so sums will do."""
    captures, sheets = schema.captures.c, schema.sheets.c
    sums = (
        select(func.count(), func.total(captures.at), func.total(captures.dated)),
        select(func.count(), func.total(sheets.id * sheets.replaced), func.max(sheets.id)),
        select(func.count(), func.count(schema.rulings.c.undone_at)),
        select(func.count(), func.count(schema.finals.c.reopened_at)),
        select(func.count()).select_from(schema.narration),
        select(func.count()).select_from(schema.revisions),
        select(schema.maps.c.id, cast(schema.maps.c.details, Text)).where(schema.maps.c.shapes.is_not(None)),
        # A message counts only for a game that was judged after it.
        select(func.count()).select_from(schema.messages),
    )
    # A copy's time can go either way, and so can its being taken back.
    copies = select(captures.page_id, captures.at, captures.dated).join(
        schema.copies, (schema.copies.c.id == captures.copy_id) & schema.copies.c.batch.is_not(None)
    )
    taken_back = select(schema.copies.c.id).where(schema.copies.c.taken_back)
    return tuple(tuple(map(tuple, connection.execute(each))) for each in (*sums, copies, taken_back))
