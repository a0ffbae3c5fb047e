"""Paints the regions of a layout: their fills, their borders and their labels."""

from collections.abc import Mapping
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter
from scipy import ndimage

from reports.maps import MapRegion, MapView
from thread_reader.maps.colours import Style, mixed
from thread_reader.maps.drawing import inks
from thread_reader.maps.drawing.layout import Layout, Spot, outlines, spots

_SMALLEST_TEXT, _LARGEST_TEXT = 12, 30


def _fill(region: MapRegion, is_blue: bool, styles: Mapping[str, Style]) -> tuple[str, str]:
    """Returns a region's colour and pattern."""
    is_water = is_blue if region.is_water is None else region.is_water
    style = styles[region.values[0]] if region.values else None
    colour = style.colour if style else inks.WATER if is_water else inks.LAND
    return mixed(colour, inks.FOG, 0.5) if region.is_hidden else colour, style.pattern if style else "plain"


def _paint_fills(image: Image.Image, layout: Layout, view: MapView, styles: Mapping[str, Style], period: int) -> None:
    for number, (region, box) in enumerate(
        zip(view.regions.values(), ndimage.find_objects(layout.shapes), strict=False), 1
    ):
        if box:
            (colour, pattern), corner = _fill(region, number in layout.blue, styles), (box[1].start, box[0].start)
            inside = layout.shapes[box] == number
            # A pattern runs on across the regions of one realm.
            down, across = box[0].start % period, box[1].start % period
            lines = inks.pattern_mask(pattern, (inside.shape[0] + down, inside.shape[1] + across), period)
            for ink, mask in ((colour, inside), (inks.pattern_colour(colour), inside & lines[down:, across:])):
                image.paste(ImageColor.getrgb(ink), corner, Image.fromarray(mask))


def _paint_line(image: Image.Image, ys: NDArray[np.intp], xs: NDArray[np.intp], colour: str, width: float) -> None:
    """Paints a soft-edged line through some pixels."""
    if not len(ys):
        return
    pad = round(width) + 3
    top, left = int(ys.min()) - pad, int(xs.min()) - pad
    mask = np.zeros((int(ys.max()) - top + pad, int(xs.max()) - left + pad), np.uint8)
    for down, across in np.argwhere(np.ones((2 * pad - 3, 2 * pad - 3))) - (pad - 2):
        if np.hypot(down - 0.5, across - 0.5) <= width / 2:
            mask[ys - top + down, xs - left + across] = 255
    image.paste(ImageColor.getrgb(colour), (left, top), Image.fromarray(mask).filter(ImageFilter.BoxBlur(0.8)))


def _paint_borders(image: Image.Image, layout: Layout, view: MapView, width: float) -> None:
    """Paints thin lines between regions, bold ones around each colour, and on top the borders that have a kind."""
    shapes, numbers = layout.shapes, {name: number for number, name in enumerate(view.regions, 1)}
    ys, xs = np.nonzero(outlines(shapes))
    here, right = shapes[ys, xs], shapes[ys, np.minimum(xs + 1, shapes.shape[1] - 1)]
    there = np.where(right != here, right, shapes[np.minimum(ys + 1, shapes.shape[0] - 1), xs])
    values = np.array(["", *(region.values[0] if region.values else "" for region in view.regions.values())])
    is_bold = values[here] != values[there]
    _paint_line(image, ys, xs, inks.LINE, width)
    _paint_line(image, ys[is_bold], xs[is_bold], inks.INK, 1.9 * width)
    for kind, colour in inks.border_colours(view).items():
        joined = np.zeros((len(values), len(values)), bool)
        for one, other in (pair for pair, its_kind in view.borders.items() if its_kind == kind):
            joined[numbers[one], numbers[other]] = joined[numbers[other], numbers[one]] = True
        on = joined[here, there]
        _paint_line(image, ys[on], xs[on], inks.BLANK, 2.4 * width + 3)
        _paint_line(image, ys[on], xs[on], colour, 2.4 * width)


def signs_of(region: MapRegion) -> list[str]:
    has = ((inks.CAPITAL, region.is_capital), (inks.CITY, region.has_city), (inks.BATTLE, region.has_battle))
    return [sign for sign, is_there in has if is_there]


def _label(pen: ImageDraw.ImageDraw, name: str, region: MapRegion, spot: Spot, size: int, captions: list[str]) -> None:
    """Writes a region's signs, its number, and the first of the `captions` that fits."""
    size = max(_SMALLEST_TEXT, min(size, round(spot.room)))
    small, signs = max(_SMALLEST_TEXT - 1, round(size * 0.66)), signs_of(region)
    fitting = (text for text in captions if inks.font(small).getlength(text) < 1.9 * spot.room)
    caption = next(fitting, captions[-1] if captions else "")
    y = spot.y + (0.5 * size if signs else 0) - (0.55 * small if caption else 0)
    for index, sign in enumerate(signs):
        at = spot.x + (index - (len(signs) - 1) / 2) * size * 1.15, y - 1.2 * size
        inks.draw_sign(pen, at, sign, round(size * 1.15))
    inks.write_number(pen, (spot.x, y), f"({name})" if region.is_hidden else name, size, region.is_changed)
    if caption:
        inks.write(pen, (spot.x, y + 0.62 * size + 0.62 * small), caption, small)


def paint_regions(layout: Layout, view: MapView, styles: Mapping[str, Style]) -> Image.Image:
    image, places = layout.backdrop.copy(), spots(layout.shapes)
    size = round(min(_LARGEST_TEXT, max(_SMALLEST_TEXT, 0.6 * median([spot.room for spot in places.values()] or [0]))))
    _paint_fills(image, layout, view, styles, max(9, size // 2))
    _paint_borders(image, layout, view, max(1.6, size / 11))
    pen = ImageDraw.Draw(image)
    for number, (name, region) in enumerate(view.regions.items(), 1):
        if number in places:
            first = list(region.values[:1])
            captions = [", ".join(region.values), *first, styles[first[0]].tag] if first else []
            _label(pen, name, region, places[number], size, captions)
    return image
