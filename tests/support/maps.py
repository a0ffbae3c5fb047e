"""A small map whose borders are known: regions 1 to 4 in a row, with 5 to 8 below them."""

from io import BytesIO

from PIL import Image, ImageDraw

from thread_reader.maps.importing import import_map
from thread_reader.maps.points import Mark

POINTS = {str(1 + 4 * row + column): (50 + 100 * column, 50 + 100 * row) for row in (0, 1) for column in range(4)}
ISLAND = (200, 330)


def eight_regions():
    """Returns its PNG. A blue line parts 1 from 2, a red one 1 from 5, and an island lies in the sea to the south."""
    pen = ImageDraw.Draw(image := Image.new("RGB", (400, 460), "#9cc8f0"))
    for region, (x, y) in POINTS.items():
        pen.rectangle((x - 50, y - 50, x + 50, y + 50), "#eee8d0", "#707070", 2)
        pen.text((x, y), region, "black", anchor="mm", font_size=20)
    pen.line((100, 0, 100, 98), "#1040e0", 5)
    pen.line((0, 100, 98, 100), "#d02020", 5)
    pen.circle(ISLAND, 30, "#eee8d0", "#707070", 2)
    image.save(out := BytesIO(), "PNG")
    return out.getvalue()


def bring_in_map(folder):
    marks = [Mark(*each) for each in POINTS.items()]
    import_map(folder, "lakes.png", eight_regions(), marks, {"#1040e0": "river", "#d02020": "mountain"})
