"""Draws what was found on a map, for the GM to lay over the picture and check."""

from colorsys import hsv_to_rgb
from io import BytesIO

import numpy as np
from PIL import Image

from thread_reader.maps.game_map import GameMap

_WIDEST = 2400
_HATCHING, _CLEAR, _TINTS = 0, 1, 254
# Steps of this share of the colour wheel keep near numbers far apart.
_GOLDEN = 0.381966


def tinted_shapes(game_map: GameMap) -> bytes:
    """Returns a PNG in which each region has a faint tint of its own, and what belongs to none is hatched."""
    step = -(-max(game_map.shapes.shape) // _WIDEST)
    shapes = game_map.shapes[::step, ::step]
    rows, columns = np.ogrid[: shapes.shape[0], : shapes.shape[1]]
    hatching = np.where((rows + columns) % 14 < 3, _HATCHING, _CLEAR)
    image = Image.fromarray(np.where(shapes > 0, 2 + shapes % _TINTS, hatching).astype(np.uint8))
    tints = (round(255 * part) for n in range(_TINTS) for part in (*hsv_to_rgb(n * _GOLDEN % 1, 0.8, 1), 0.2))
    image.putpalette([40, 40, 40, 150, 0, 0, 0, 0, *tints], "RGBA")
    image.save(out := BytesIO(), "PNG", compress_level=1)
    return out.getvalue()
