"""Where the regions lie in the drawn picture. Nothing in a layout depends on a region that is not shown."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor
from scipy import ndimage

from reports.maps import MapView
from thread_reader.maps.drawing.inks import FOG, FOG_LINES, pattern_mask
from thread_reader.maps.game_map import GameMap

Shapes = NDArray[np.uint16]
Box = tuple[int, int, int, int]
# The limits of the picture's longer side, and that side of the samples in which things are measured.
_SMALLEST, _LARGEST, _SAMPLE = 1200, 2400, 600


class Spot(NamedTuple):
    """The place for a region's number, and the radius that is free around it."""

    x: int
    y: int
    room: float


@dataclass(frozen=True, eq=False)
class Layout:
    """Where to draw. `shapes[y, x]` is 1 in a view's first region, 2 in its second, and 0 where the `backdrop` shows.

    `blue` are the numbers of the regions that the GM's picture paints as water.
    """

    shapes: Shapes
    backdrop: Image.Image
    blue: frozenset[int] = frozenset()


def outlines(shapes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Returns the pixels that differ from the one to their right or the one below."""
    differs = np.zeros(shapes.shape, bool)
    differs[:, :-1] = shapes[:, :-1] != shapes[:, 1:]
    differs[:-1] |= shapes[:-1] != shapes[1:]
    return differs


def spots(shapes: Shapes) -> dict[int, Spot]:
    """Returns for each shape a place far from its edges: of the roomiest, the one nearest to its middle."""
    step = max(1, max(shapes.shape) // _SAMPLE)
    sample = shapes[::step, ::step]
    room = ndimage.distance_transform_edt(np.pad(~outlines(sample), 1))[1:-1, 1:-1]
    found = {}
    for number, box in enumerate(ndimage.find_objects(sample), 1):
        if box:
            ys, xs = np.nonzero(sample[box] == number)
            free = room[box][ys, xs]
            best = np.argmax(free - 0.15 * np.hypot(ys - ys.mean(), xs - xs.mean()))
            x, y = int(xs[best] + box[1].start), int(ys[best] + box[0].start)
            found[number] = Spot(x * step, y * step, float(free[best]) * step)
    return found


def _frame(shown: NDArray[np.bool_]) -> Box:
    """Returns a box around what is shown. It may reach past the picture, whose edges the fog hides too."""
    ys, xs = np.flatnonzero(shown.any(axis=1)), np.flatnonzero(shown.any(axis=0))
    width, height = int(xs[-1] - xs[0]), int(ys[-1] - ys[0])
    margin = max(width, height) // 18 + 8
    across = max(margin, (height + 2 * margin) * 5 // 8 - width // 2)
    return int(xs[0]) - across, int(ys[0]) - margin, int(xs[-1]) + across, int(ys[-1]) + margin


def _fitted(image: Image.Image, box: Box, size: tuple[int, int]) -> Image.Image:
    """Returns a box of a picture in another size, with no pixel mixed from several."""
    return image.transform(size, Image.Transform.EXTENT, box, Image.Resampling.NEAREST)


def _smoothed(shapes: Shapes, scale: float) -> Shapes:
    """Rounds off the steps that enlarging has left in the outlines."""
    best, smooth, pad = np.zeros(shapes.shape, np.float32), shapes.copy(), round(3 * scale)
    for number, box in enumerate(ndimage.find_objects(shapes + 1)):
        if box:
            near = tuple(slice(max(0, side.start - pad), side.stop + pad) for side in box)
            share = ndimage.gaussian_filter((shapes[near] == number).astype(np.float32), scale * 0.7, truncate=2.5)
            smooth[near][share > best[near]] = number
            best[near] = np.maximum(best[near], share)
    return smooth


def _blue_regions(shapes: Shapes, picture: Image.Image) -> frozenset[int]:
    red, green, blue = np.asarray(picture)[::4, ::4].astype(np.int16).transpose(2, 0, 1)
    numbers, is_blue = shapes[::4, ::4].ravel(), (blue > red + 35) & (blue > green - 10)
    return frozenset(np.flatnonzero(np.bincount(numbers, is_blue.ravel()) > 0.6 * np.bincount(numbers)).tolist())


def _fog(shapes: Shapes, hidden: NDArray[np.bool_], picture: Image.Image) -> Image.Image:
    """Returns fog over all but the lakes that explored regions enclose. Open sea would outline the hidden coasts."""
    fog = Image.new("RGB", picture.size, FOG)
    fog.paste(ImageColor.getrgb(FOG_LINES), mask=Image.fromarray(pattern_mask("rising", shapes.shape, 22)))
    parts, _ = ndimage.label(shapes == 0)
    is_clear = np.ones(parts.max() + 1, bool)
    is_clear[0] = is_clear[parts[0, 0]] = False
    is_clear[parts[hidden]] = False
    fog.paste(picture, mask=Image.fromarray(is_clear[parts]))
    return fog


def picture_layout(game_map: GameMap, view: MapView) -> Layout:
    """Returns the layout of the GM's picture. With fog, it is cut to the explored regions."""
    places = {name: number for number, name in enumerate(view.regions, 1)}
    renumbered = np.array([0, *(places.get(name, 0) for name in game_map.points)], np.uint16)
    height, width = game_map.shapes.shape
    box = _frame((renumbered > 0)[game_map.shapes]) if view.has_fog else (0, 0, width, height)
    sides = box[2] - box[0], box[3] - box[1]
    scale = min(max(max(sides), _SMALLEST), _LARGEST) / max(sides)
    size = max(1, round(sides[0] * scale)), max(1, round(sides[1] * scale))
    stored = np.asarray(_fitted(Image.fromarray(game_map.shapes), box, size))
    shapes, image = renumbered[stored], game_map.image()
    is_background = not view.has_fog and not stored.all()
    picture = image.resize(size, Image.Resampling.BOX) if is_background and scale < 1 else _fitted(image, box, size)
    blue, hidden = _blue_regions(shapes, picture), (stored > 0) & (shapes == 0)
    backdrop = _fog(shapes, hidden, picture) if view.has_fog else picture
    return Layout(_smoothed(shapes, scale) if scale > 1.2 else shapes, backdrop, blue)
