"""What a player has handed in to back a post in a dispute, such as a screenshot.

A proof belongs to the post of its row in `rulings`, whether or not that is in force. A post with no ruling gets a row
there, which is undone from the start and decides nothing.
"""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select

from thread_reader.store.schema import proofs, rulings


def store_proof(connection: Connection, post: str, name: str, data: bytes, at: datetime) -> int:
    """Stores a proof, and returns its number."""
    holder = connection.execute(select(rulings.c.id).where(rulings.c.post == post)).scalar()
    if holder is None:
        blank = {"round": 0, "kind": "proof", "gm": "", "reason": "", "nth": 0, "value": ""}
        holder = connection.execute(insert(rulings).values(post=post, at=at, undone_at=at, **blank)).lastrowid
    return connection.execute(insert(proofs).values(ruling_id=holder, name=name, data=data)).lastrowid


def proof_names(connection: Connection) -> dict[str, list[tuple[int, str]]]:
    """Returns the numbers and names of each post's proofs."""
    found = defaultdict(list)
    named = select(proofs.c.id, rulings.c.post, proofs.c.name).join_from(proofs, rulings).order_by(proofs.c.id)
    for row in connection.execute(named):
        found[row.post].append((row.id, row.name))
    return dict(found)


def load_proof(connection: Connection, number: int) -> tuple[str, bytes] | None:
    row = connection.execute(select(proofs).where(proofs.c.id == number)).first()
    return (row.name, row.data) if row else None


def delete_proofs(connection: Connection, numbers: list[int]) -> None:
    connection.execute(delete(proofs).where(proofs.c.id.in_(numbers)))
