"""The GM's map. Reading its points and details needs no picture library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from engine.ledger.borders import MapBorders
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


@dataclass(frozen=True)
class Draft:
    """A picture of that `size` whose regions the GM is still marking. `points` is their list so far, as CSV."""

    id: int
    name: str
    size: Point
    points: str


def delete_map(connection: Connection) -> None:
    connection.execute(delete(maps).where(maps.c.shapes.is_not(None)))


def store_map(
    connection: Connection,
    name: str,
    picture: bytes,
    points: Mapping[str, Point],
    shapes: bytes,
    details: Mapping[str, Any],
) -> None:
    """Stores a map in place of the one in force."""
    delete_map(connection)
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


def load_picture(connection: Connection, stored: StoredMap | Draft) -> bytes:
    return bytes(connection.execute(select(maps.c.picture).where(maps.c.id == stored.id)).scalar_one())


def load_shapes(connection: Connection, stored: StoredMap) -> bytes:
    return bytes(connection.execute(select(maps.c.shapes).where(maps.c.id == stored.id)).scalar_one())


def store_details(connection: Connection, stored: StoredMap, details: Mapping[str, Any]) -> None:
    """Changes some of a map's details."""
    connection.execute(update(maps).where(maps.c.id == stored.id).values(details={**stored.details, **details}))


def with_borders(details: Mapping[str, Any], history: Sequence[MapBorders]) -> dict[str, Any]:
    """Returns a map's details with the borders that it gives the ledger, for `load_map_borders` to read."""
    rows = [[each.round, each.name, each.regions, list(each.borders.items())] for each in history]
    return {**details, "borders": rows}


def load_map_borders(connection: Connection) -> list[MapBorders]:
    """Returns the map's borders, oldest first. Finalized rounds keep those that they were judged by."""
    stored = load_stored_map(connection)
    return [
        MapBorders(number, name, tuple(regions), {(one, other): kind for (one, other), kind in borders})
        for number, name, regions, borders in (stored.details.get("borders", ()) if stored else ())
    ]


def delete_draft(connection: Connection, draft: Draft) -> None:
    connection.execute(delete(maps).where(maps.c.id == draft.id))


def store_draft(connection: Connection, name: str, picture: bytes, size: Point, points: str) -> None:
    """Stores a draft in place of any other."""
    connection.execute(delete(maps).where(maps.c.shapes.is_(None)))
    connection.execute(insert(maps).values(name=name, picture=picture, points=points, details={"size": size}))


def store_draft_points(connection: Connection, draft: Draft, points: str) -> None:
    connection.execute(update(maps).where(maps.c.id == draft.id).values(points=points))


def load_draft(connection: Connection) -> Draft | None:
    query = select(maps.c.id, maps.c.name, maps.c.points, maps.c.details).where(maps.c.shapes.is_(None))
    row = connection.execute(query).first()
    return row and Draft(row.id, row.name, tuple(row.details["size"]), row.points)
