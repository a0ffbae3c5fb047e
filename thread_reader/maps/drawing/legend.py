"""The band under a map: its title, and the meaning of each colour, sign and line."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import ceil

from PIL import Image, ImageColor, ImageDraw

from reports.wording import clipped
from thread_reader.maps.colours import Style, mixed
from thread_reader.maps.drawing import inks
from thread_reader.maps.drawing.regions import signs_of
from thread_reader.maps.views import RoundMap

# Paints a sample into the whole of a small picture.
Sample = Callable[[Image.Image], None]
_SIGNS = {inks.CAPITAL: "Capital", inks.CITY: "City", inks.BATTLE: "Fighting this round"}
_LONGEST_NAME = 40


def _middle(image: Image.Image) -> tuple[float, float]:
    return image.width / 2, image.height / 2


def _fill(colour: str, pattern: str, tag: str, image: Image.Image) -> None:
    pen, lines = ImageDraw.Draw(image), inks.pattern_mask(pattern, image.size[::-1], image.height // 3)
    image.paste(ImageColor.getrgb(colour), (0, 0, *image.size))
    image.paste(ImageColor.getrgb(inks.pattern_colour(colour)), mask=Image.fromarray(lines))
    pen.rectangle((0, 0, image.width - 1, image.height - 1), outline=inks.INK)
    inks.write(pen, _middle(image), tag, image.height // 2)


def _sign(sign: str, image: Image.Image) -> None:
    inks.draw_sign(ImageDraw.Draw(image), _middle(image), sign, image.height - 2)


def _plate(image: Image.Image) -> None:
    inks.write_number(ImageDraw.Draw(image), _middle(image), "#", round(image.height * 0.7), is_changed=True)


def _line(colour: str, image: Image.Image) -> None:
    ImageDraw.Draw(image).line((0, image.height / 2, image.width, image.height / 2), colour, image.height // 5)


def _colours(drawn: RoundMap, styles: Mapping[str, Style]) -> Iterator[tuple[Sample, str]]:
    for value, style in styles.items():
        yield partial(_fill, style.colour, style.pattern, style.tag), clipped(value, _LONGEST_NAME)
    if any(not region.values for region in drawn.view.regions.values()):
        yield (
            partial(_fill, inks.LAND, "plain", ""),
            "None known" if drawn.view.theme.column else f"No known {drawn.view.theme.id}",
        )


def _signs(drawn: RoundMap, shows_fog: bool) -> Iterator[tuple[Sample, str]]:
    regions = drawn.view.regions.values()
    used = {sign for region in regions for sign in signs_of(region)}
    yield from ((partial(_sign, sign), name) for sign, name in _SIGNS.items() if sign in used)
    if any(region.is_changed for region in regions):
        yield _plate, "Changed or found"
    if shows_fog:
        yield partial(_fill, inks.FOG, "plain", ""), "Unexplored"
    if any(region.is_hidden for region in regions):
        yield partial(_fill, mixed(inks.LAND, inks.FOG, 0.5), "plain", "(#)"), "Unexplored"
    for kind, colour in inks.border_colours(drawn.view).items():
        yield partial(_line, colour), clipped("Deep water" if kind == "deep" else kind.capitalize(), _LONGEST_NAME)


def _grid(entries: list[tuple[Sample, str]], width: int, size: int) -> Image.Image:
    """Returns entries in as many columns as fit."""
    sample, font, line = (round(2.9 * size), round(1.5 * size)), inks.font(size), 2 * size
    column = round(max((font.getlength(name) for _, name in entries), default=0)) + sample[0] + 2 * size
    columns = max(1, width // column)
    grid = Image.new("RGB", (width, ceil(len(entries) / columns) * line), inks.BLANK)
    for index, (paint, name) in enumerate(entries):
        x, y = index % columns * column, index // columns * line
        paint(image := Image.new("RGB", sample, inks.BLANK))
        grid.paste(image, (x, y))
        ImageDraw.Draw(grid).text((x + sample[0] + size / 2, y + sample[1] / 2), name, inks.INK, font, "lm")
    return grid


def with_legend(image: Image.Image, drawn: RoundMap, styles: Mapping[str, Style], is_diagram: bool) -> Image.Image:
    """Returns a map with its legend below it, so that the map's own pixels stay where they are."""
    width = max(image.width, 1000)
    size = max(16, width // 80)
    margin, heading = round(1.4 * size), round(4.2 * size)
    colours, signs = (
        _grid(list(e), width - 2 * margin, size)
        for e in (_colours(drawn, styles), _signs(drawn, drawn.view.has_fog and not is_diagram))
    )
    top = image.height + heading
    whole = Image.new("RGB", (width, top + colours.height + signs.height + margin), inks.BLANK)
    whole.paste(image)
    whole.paste(colours, (margin, top))
    whole.paste(signs, (margin, top + colours.height + size // 2))
    pen, y, large = ImageDraw.Draw(whole), image.height + heading * 0.62, inks.font(round(1.6 * size))
    pen.line((0, image.height, width, image.height), inks.INK, 2)
    pen.text((margin, y), drawn.title + (" (a diagram)" if is_diagram else ""), inks.INK, large, "ls")
    aside = (
        ("For the GM only: do not post", inks.ALARM)
        if drawn.is_private
        else (clipped(drawn.game, 40 if width > 1150 else 28), inks.FAINT)
    )
    pen.text((width - margin, y), *aside, inks.font(round(1.15 * size)), "rs")
    return whole
