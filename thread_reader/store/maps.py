"""The GM's map. Reading its points and details needs no picture library."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from thread_reader.store.schema import maps

# Pixels from the left, and from the top.
Point = tuple[int, int]


@dataclass(frozen=True)
class StoredMap:
    """A map without its picture and shapes. Its `id` is new whenever either of them changes."""

    id: int
    name: str
    points: Mapping[str, Point]
    details: Mapping[str, Any]


def store_map(
    connection: Connection,
    name: str,
    picture: bytes,
    points: Mapping[str, Point],
    shapes: bytes,
    details: Mapping[str, Any],
) -> None:
    """Stores a map in place of the one in force."""
    connection.execute(delete(maps))
    row = {"name": name, "picture": picture, "points": dict(points), "shapes": shapes, "details": dict(details)}
    connection.execute(insert(maps).values(row))


def load_stored_map(connection: Connection) -> StoredMap | None:
    """Returns the map in force, or None if the game has none."""
    query = select(maps.c.id, maps.c.name, maps.c.points, maps.c.details).where(maps.c.shapes.is_not(None))
    row = connection.execute(query).first()
    return row and StoredMap(row.id, row.name, {name: (x, y) for name, (x, y) in row.points.items()}, row.details)


def load_centres(connection: Connection) -> dict[str, Point]:
    """Returns the middle of each region's shape, which a click may have missed by far. Without a map there are none."""
    stored = load_stored_map(connection)
    return {name: (x, y) for name, (x, y) in stored.details["centres"].items()} if stored else {}


def load_picture(connection: Connection, stored: StoredMap) -> bytes:
    return bytes(connection.execute(select(maps.c.picture).where(maps.c.id == stored.id)).scalar_one())


def load_shapes(connection: Connection, stored: StoredMap) -> bytes:
    return bytes(connection.execute(select(maps.c.shapes).where(maps.c.id == stored.id)).scalar_one())
