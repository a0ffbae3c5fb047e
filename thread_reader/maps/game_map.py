"""A game's map, as it is stored: the picture, the region of each pixel, and a point in each region."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sqlalchemy import Connection

from thread_reader.maps.pictures import open_picture
from thread_reader.store.maps import Point, load_picture, load_shapes, load_stored_map, store_map


@dataclass(frozen=True, eq=False)
class GameMap:
    """A map. `picture` is the GM's file, and `name` is that file's name.

    `shapes[y, x]` is 1 for a pixel of the first region of `points`, 2 for the second and so on, and 0 for a pixel of
    none. A region includes its printed number and its half of each border line, so neighbours touch.
    """

    name: str
    picture: bytes
    shapes: NDArray[np.uint16]
    points: Mapping[str, Point]
    details: Mapping[str, Any] = field(default_factory=dict)

    def image(self) -> Image.Image:
        """Returns the picture in RGB, of the same size as `shapes`."""
        return open_picture(self.picture, self.name)


def _centres(game_map: GameMap) -> dict[str, Point]:
    """Returns each region's centre of area, from a sample of the pixels. One that the sample misses has its point."""
    step, regions = max(1, max(game_map.shapes.shape) // 800), len(game_map.points) + 1
    sample = game_map.shapes[::step, ::step]
    area, ys, xs = (np.bincount(sample.ravel(), w, regions) for w in (None, *np.indices(sample.shape).reshape(2, -1)))
    return {
        name: (round(xs[n] / area[n] * step), round(ys[n] / area[n] * step)) if area[n] else point
        for n, (name, point) in enumerate(game_map.points.items(), 1)
    }


def save_map(connection: Connection, game_map: GameMap) -> None:
    np.save(array := BytesIO(), game_map.shapes)
    shapes = zlib.compress(array.getbuffer(), level=3)
    details = {**game_map.details, "centres": _centres(game_map)}
    store_map(connection, game_map.name, game_map.picture, game_map.points, shapes, details)


def load_map(connection: Connection) -> GameMap | None:
    """Returns the game's map, or None if it has none."""
    if (stored := load_stored_map(connection)) is None:
        return None
    shapes = np.load(BytesIO(zlib.decompress(load_shapes(connection, stored))))
    return GameMap(stored.name, load_picture(connection, stored), shapes, stored.points, stored.details)
