"""A round's map as a PNG file."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder
from thread_reader.maps.colours import styles_for
from thread_reader.maps.drawing.diagram import diagram_layout
from thread_reader.maps.drawing.layout import Layout, picture_layout
from thread_reader.maps.drawing.legend import with_legend
from thread_reader.maps.drawing.regions import paint_regions
from thread_reader.maps.game_map import load_map
from thread_reader.maps.views import RoundMap
from thread_reader.store.maps import load_picture, load_stored_map


def _layout(folder: GameFolder, drawn: RoundMap) -> tuple[Layout, bool]:
    """Returns the layout, and whether it is that of the GM's picture."""
    if drawn.why_empty:
        raise UserError(drawn.why_empty)
    game_map = folder.database.read(load_map)
    return picture_layout(game_map, drawn.view) if game_map else diagram_layout(drawn.view), bool(game_map)


def _png(image: Image.Image) -> bytes:
    image.save(file := BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def draw_map(folder: GameFolder, drawn: RoundMap) -> bytes:
    """Returns the picture of a round's map, with its legend."""
    layout, has_picture = _layout(folder, drawn)
    styles = styles_for(folder, drawn.view, remember=not drawn.is_private)
    image = paint_regions(layout, drawn.view, styles)
    return _png(with_legend(image, drawn, styles, is_diagram=not has_picture))


def is_own_picture(folder: GameFolder, path: Path) -> bool:
    """Returns whether a file is the picture that the game's map was made from."""
    with folder.database.reading() as connection:
        stored = load_stored_map(connection) if path.is_file() else None
        return stored is not None and path.read_bytes() == load_picture(connection, stored)


def draw_numbers(folder: GameFolder, drawn: RoundMap) -> bytes:
    """Returns a picture that tells the desk which region a click is in: its place in the view is red + 256 × green."""
    shapes = _layout(folder, drawn)[0].shapes
    return _png(Image.fromarray(np.dstack((shapes % 256, shapes // 256, shapes * 0)).astype(np.uint8)))
