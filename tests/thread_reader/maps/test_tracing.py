"""Finding regions and borders in pictures whose borders are known."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.maps import LEGEND, made_up_map
from thread_reader.errors import UserError
from thread_reader.maps.pictures import open_picture
from thread_reader.maps.points import Mark
from thread_reader.maps.survey import Survey
from thread_reader.maps.tracing import trace

ROW = {"1": (50, 50), "2": (150, 50), "3": (250, 50)}


def saved(image, form="PNG", **options):
    image.save(out := BytesIO(), form, **options)
    return out.getvalue()


def surveyed(image, points, *more, legend=LEGEND):
    marks = [Mark(*each) for each in (*points.items(), *more)]
    return Survey.of_tracing(trace(image, marks), marks).changed(legend=legend)


def three_in_a_row(height=100):
    """Returns three squares of land, with sea below them if the picture is higher, and a pen."""
    pen = ImageDraw.Draw(image := Image.new("RGB", (300, height), "#3060c0"))
    for left in (0, 100, 200):
        pen.rectangle((left, 0, left + 100, 100), "white", "#787878", 2)
    return image, pen


def as_jpeg(image, _):
    return open_picture(saved(image, "JPEG", quality=70), "map.jpg")


def grainy(image, _):
    grain = np.random.default_rng(1).normal(0, 10, (image.height, image.width, 1))
    return Image.fromarray(np.clip(np.asarray(image) + grain, 0, 255).astype(np.uint8))


def with_plates(image, points):
    for region, (x, y) in points.items():
        ImageDraw.Draw(image).circle((x, y), 18, "white", "black", 2)
        ImageDraw.Draw(image).text((x, y), region, "black", anchor="mm", font_size=18)
    return image


def with_bold_numbers(image, points):
    for region, point in points.items():
        ImageDraw.Draw(image).text(point, region, "black", anchor="mm", font_size=36, stroke_width=3)
    return image


def with_woods(image, _):
    pixels, (rows, columns) = np.array(image), np.indices((image.height, image.width))
    pixels[(np.sin(rows / 23) * np.sin(columns / 31) > 0.4) & (pixels.min(2) > 170)] = (150, 190, 140)
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    ("line", "change"),
    [
        (1, None),
        (4, None),
        (9, None),
        *((4, each) for each in (as_jpeg, grainy, with_plates, with_bold_numbers, with_woods)),
    ],
)
def test_every_clear_border_is_found_with_its_kind_and_none_is_made_up(line, change):
    made = made_up_map(columns=6, rows=4, cell=110, line=line)
    survey = surveyed(change(made.image, made.points) if change else made.image, made.points)
    clear = {pair: kind for pair, (kind, length) in made.borders.items() if length > 35}
    assert len(clear) > 35 and {pair: survey.borders.get(pair) for pair in clear} == clear
    assert survey.borders.keys() - survey.doubts.keys() <= made.borders.keys()
    assert (survey.unmarked, survey.tiny) == ([], [])


def test_regions_that_meet_at_a_corner_are_no_neighbours_and_a_very_short_border_is_doubtful():
    def crossed(offset):
        pen = ImageDraw.Draw(image := Image.new("RGB", (200, 200), "white"))
        for ends in ((0, 100, 200, 100), (100, 0, 100, 100), (100 + offset, 100, 100 + offset, 200)):
            pen.line(ends, "black", 3)
        return surveyed(image, {"1": (50, 50), "2": (150, 50), "3": (50, 150), "4": (150, 150)})

    assert list(crossed(0).borders) == [("1", "2"), ("1", "3"), ("2", "4"), ("3", "4")] and not crossed(0).doubts
    assert ("2", "3") in crossed(9).borders and list(crossed(9).doubts) == [("2", "3")]


def test_fills_with_no_lines_between_them_have_plain_borders():
    image = Image.fromarray(
        np.repeat([[[200, 40, 30], [70, 170, 230], [240, 240, 200]]], 100, 1).repeat(100, 0).astype("u1")
    )
    assert surveyed(image, ROW).borders == {("1", "2"): "", ("2", "3"): ""}


def test_an_unmarked_sea_or_region_makes_no_neighbours_and_an_island_joins_by_a_second_point():
    image, pen = three_in_a_row(height=400)
    pen.ellipse((120, 200, 180, 260), "white", "#787878", 2)
    outer = {name: ROW[name] for name in "13"}
    survey = surveyed(image, outer)
    assert not survey.borders and [image.getpixel(point) for point in survey.unmarked] == [(255, 255, 255)] * 2
    shapes = trace(image, [*(Mark(*each) for each in outer.items()), Mark("3", (150, 230))]).shapes
    assert [shapes[y, x] for x, y in ((50, 50), (150, 50), (150, 230), (50, 300))] == [1, 0, 2, 0]


def test_islands_in_an_unmarked_sea_stay_islands():
    pen = ImageDraw.Draw(image := Image.new("RGB", (300, 100), "#3060c0"))
    for point in ROW.values():
        pen.circle(point, 25, "white")
    shapes = trace(image, [Mark(*each) for each in ROW.items()]).shapes
    assert list(shapes[50, [50, 100, 150, 250]]) == [1, 0, 2, 3]


def test_a_small_gap_in_a_line_is_closed_and_the_border_is_doubtful():
    image, pen = three_in_a_row()
    pen.rectangle((95, 70, 105, 76), "white")
    survey = surveyed(image, ROW)
    assert list(survey.borders) == [("1", "2"), ("2", "3")]
    assert survey.doubts == {("1", "2"): "The line between them may have a gap."}


def test_a_line_of_two_colours_is_doubtful_and_a_colour_that_no_line_has_names_none():
    image, pen = three_in_a_row()
    pen.line((100, 0, 100, 55), "#4aa8e8", 5)
    survey = surveyed(image, ROW, legend={"#4aa8e8": "river", "#4a8a50": "hill", "#000000": "arctic"})
    assert list(survey.doubts) == [("1", "2")] and survey.borders["2", "3"] == ""


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ((20, 80), "points of 1 and 4 lie in one region"),
        ((75, 25), "points of 1 and 4 lie in one region"),
        ((300, 5), "region 4, at 300, 5, is outside the picture, which is 300 by 100"),
        ((5, -1), "outside the picture"),
    ],
)
def test_a_misplaced_point_is_refused(point, message):
    image, pen = three_in_a_row()
    pen.circle((75, 25), 5, None, "black")
    with pytest.raises(UserError, match=message):
        surveyed(image, ROW, ("4", point))


@pytest.mark.parametrize("size", [(1, 1), (40, 30)])
def test_a_picture_with_no_lines_is_one_region(size):
    assert trace(Image.new("RGB", size), [Mark("1", (0, 0))]).shapes.all()


def test_a_picture_that_is_mottled_all_over_is_refused():
    blocks = np.random.default_rng(1).integers(256, size=(120, 120, 3), dtype=np.uint8)
    with pytest.raises(UserError, match="too mottled"):
        surveyed(Image.fromarray(blocks.repeat(4, 0).repeat(4, 1)), ROW)


def test_a_picture_is_read_as_a_browser_shows_it():
    turned = Image.Exif()
    turned[0x0112] = 6
    assert open_picture(saved(Image.new("CMYK", (30, 10)), "JPEG", exif=turned), "a").size == (10, 30)
    assert open_picture(saved(Image.new("LA", (2, 2))), "a").getpixel((0, 0)) == (255, 255, 255)
    assert open_picture(saved(Image.new("I;16", (2, 2), 128 * 257)), "a").getpixel((0, 0)) == (128, 128, 128)


def test_a_damaged_or_huge_picture_is_refused():
    whole = saved(three_in_a_row()[0])
    for data in (b"", b"Region,X,Y", whole[: len(whole) // 2], saved(three_in_a_row()[0], "GIF")):
        with pytest.raises(UserError, match="damaged, or is no PNG or JPEG"):
            open_picture(data, "map.png")
    with pytest.raises(UserError, match="7000 by 6000 pixels, which is over the limit"):
        open_picture(saved(Image.new("1", (7000, 6000))), "map.png")
