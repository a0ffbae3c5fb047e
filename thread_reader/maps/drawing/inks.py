"""The fixed colours, patterns, signs and lettering of a map."""

from cmath import pi, rect
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from io import BytesIO
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor, ImageDraw, ImageFont

from reports.maps import MapView
from thread_reader.maps.colours import mixed

INK, LINE, FAINT, BLANK = "#23211c", "#4d483e", "#625c4f", "#fffdf8"
LAND, WATER, FOG, FOG_LINES = "#f1ead8", "#c3dcec", "#4a505a", "#515863"
CHANGED, ALARM = "#ffe14d", "#b3261e"
CAPITAL, CITY, BATTLE = "capital", "city", "battle"
# The colours in which Empire! maps draw their borders.
_BORDERS = {
    "river": "#1fa6ee",
    "hill": "#1d8f35",
    "mountain": "#d41c1c",
    "desert": "#d9a400",
    "arctic": "#000000",
    "deep": "#142f96",
}
_OTHER_BORDERS = ("#9130c9", "#f06a00", "#e0319a", "#00928a", "#7a4a1d")
# The signs' outlines are in complex numbers, within 1 of their middle.
_STAR = [rect(1 if n % 2 == 0 else 0.42, (n / 5 - 0.5) * pi) for n in range(10)]
_HALF_TOWER = (0.15 - 0.8j, 0.15 - 0.5j, 0.35 - 0.5j, 0.35 - 0.8j, 0.65 - 0.8j, 0.65 - 0.2j, 0.45 - 0.05j, 0.55 + 0.8j)
_TOWER = [*_HALF_TOWER, *(-point.conjugate() for point in reversed(_HALF_TOWER))]
_SWORD = ((-0.55 + 0.55j, 0.55 - 0.55j), (-0.52 + 0.12j, -0.12 + 0.52j))


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    file = BytesIO(files("font_source_sans_pro").joinpath("files/SourceSansPro-Bold.ttf").read_bytes())
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def border_colours(view: MapView) -> dict[str, str]:
    """Returns the colour of each kind of border that a view has."""
    others = cycle(_OTHER_BORDERS)
    return {kind: _BORDERS.get(kind) or next(others) for kind in sorted(set(view.borders.values()) - {""})}


def pattern_mask(pattern: str, shape: tuple[int, ...], period: int) -> NDArray[np.bool_]:
    """Returns the pixels that a pattern covers in an array of that shape."""
    y, x = np.indices((period, period))
    width = max(2, period // 5)
    rising, falling = (x + y) % period < width + 1, (x - y) % period < width + 1
    tile = {
        "rising": rising,
        "falling": falling,
        "crossed": ((x + y) % period < width) | ((x - y) % period < width),
        "level": y < width,
        "upright": x < width,
        "dots": np.hypot(x - period // 2, y - period // 2) < period / 4.5,
        "plain": x < 0,
    }[pattern]
    return np.tile(tile, (shape[0] // period + 1, shape[1] // period + 1))[: shape[0], : shape[1]]


def pattern_colour(colour: str) -> str:
    """Returns the colour of a pattern on a fill: lighter, unless the fill is pale itself."""
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return mixed(colour, INK, 0.18) if 0.3 * red + 0.6 * green + 0.1 * blue > 190 else mixed(colour, BLANK, 0.38)


def write(pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int) -> None:
    """Writes text around a point, with a pale rim that keeps it legible on any fill."""
    pen.text(at, text, INK, font(size), "mm", stroke_width=max(2, size // 9), stroke_fill=BLANK)


def draw_sign(pen: ImageDraw.ImageDraw, at: tuple[float, float], sign: str, size: int) -> None:
    """Draws a star, a tower, or crossed swords on a disc."""

    def placed(points: Iterable[complex]) -> list[tuple[float, float]]:
        return [(at[0] + point.real * size / 2, at[1] + point.imag * size / 2) for point in points]

    if sign == BATTLE:
        pen.circle(at, size * 0.52, ALARM, BLANK, 2)
        for stroke in (*_SWORD, *([-point.conjugate() for point in stroke] for stroke in _SWORD)):
            pen.line(placed(stroke), BLANK, max(2, size // 11))
    else:
        outline = placed(_STAR if sign == CAPITAL else _TOWER)
        pen.line([*outline, *outline[:2]], BLANK, max(3, size // 6), "curve")
        pen.polygon(outline, INK)


def write_number(pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int, is_changed: bool) -> None:
    """Writes a region's number, on a plate if the region has changed."""
    if not is_changed:
        write(pen, at, text, size)
        return
    (x, y), across, down = at, font(size).getlength(text) / 2 + size * 0.3, size * 0.58
    pen.rounded_rectangle((x - across, y - down, x + across, y + down), size * 0.3, CHANGED, INK, 2)
    pen.text(at, text, INK, font(size), "mm")
