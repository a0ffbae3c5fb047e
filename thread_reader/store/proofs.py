"""What a player has handed in to back a ruling, such as a screenshot."""

from collections import defaultdict

from sqlalchemy import Connection, insert, select

from thread_reader.store.schema import proofs


def store_proof(connection: Connection, ruling: int, name: str, data: bytes) -> None:
    connection.execute(insert(proofs).values(ruling_id=ruling, name=name, data=data))


def proof_names(connection: Connection) -> dict[int, list[tuple[int, str]]]:
    """Returns the numbers and names of each ruling's proofs."""
    found = defaultdict(list)
    for row in connection.execute(select(proofs.c.id, proofs.c.ruling_id, proofs.c.name).order_by(proofs.c.id)):
        found[row.ruling_id].append((row.id, row.name))
    return dict(found)


def load_proof(connection: Connection, number: int) -> tuple[str, bytes] | None:
    row = connection.execute(select(proofs).where(proofs.c.id == number)).first()
    return (row.name, row.data) if row else None
