"""Setting the map up: dropping its picture, marking its regions, and checking the borders that were found."""

from collections.abc import Mapping
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING

from flask import Blueprint, abort, render_template, request, send_file
from werkzeug import Response

from engine.ledger.borders import Pair, border_kinds
from grammar.inflection import counted
from thread_reader.errors import UsageError
from thread_reader.rulings import undo as undo_ruling
from thread_reader.store.maps import load_draft, load_picture, load_stored_map
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, gm, prefixed, ruled, ruling_maker, text, whole_number

if TYPE_CHECKING:
    from thread_reader.maps.borders import GameBorders

pages = Blueprint("map_setup", __name__, url_prefix="/map/setup")


def _borders() -> "GameBorders":
    from thread_reader.maps.borders import GameBorders

    return GameBorders(desk().folder, desk().snapshot)


def _review() -> str:
    from thread_reader.maps.borders import kind_text
    from thread_reader.maps.importing import map_notes

    borders = _borders()
    survey, standing = borders.survey, borders.standing
    middles, doubts = {each.regions: each.middle for each in survey.found}, survey.doubts
    drawn = [
        {"regions": pair, "kind": kind_text(standing.get(pair)), "middle": middles.get(pair), "doubt": pair in doubts}
        for pair in standing | survey.borders | doubts
        if survey.points.keys() >= set(pair)
    ]
    kinds = (*border_kinds(borders.pack), *survey.legend.values(), *survey.borders.values())
    return render_template(
        "map_review.html",
        borders=borders,
        survey=survey,
        drawn=drawn,
        notes=list(map_notes(borders)),
        kinds=list(dict.fromkeys(map(kind_text, ("", *kinds)))),
        kind_text=kind_text,
        counted=counted,
    )


@pages.get("")
def setup() -> str:
    database = desk().folder.database
    if draft := database.read(load_draft):
        return render_template("map_marking.html", draft=draft)
    return _review() if database.read(load_stored_map) else render_template("map_drop.html")


@pages.get("/picture")
def picture() -> Response:
    with desk().folder.database.reading() as connection:
        data = load_picture(connection, load_draft(connection) or load_stored_map(connection) or abort(404))
    return send_file(BytesIO(data), "image/png" if data.startswith(b"\x89PNG") else "image/jpeg")


@pages.get("/shapes.png")
def shapes() -> Response:
    from thread_reader.maps.game_map import load_map
    from thread_reader.maps.overlay import tinted_shapes

    return send_file(BytesIO(tinted_shapes(desk().folder.database.read(load_map) or abort(404))), "image/png")


@pages.post("/picture")
def drop() -> Response:
    from thread_reader.maps.drafts import start_draft
    from thread_reader.maps.points import read_points

    folder, file, points = desk().folder, request.files.get("picture"), request.files.get("points")
    if not (file and file.filename):
        raise UsageError("Choose the picture of your map, as PNG or JPEG.")
    marks = read_points(points.read(), points.filename, folder.config.pack) if points and points.filename else []
    start_draft(folder, file.filename, file.read(), marks)
    return done()


@pages.post("/points")
def points() -> Response:
    from thread_reader.maps.drafts import discard_draft, finish_draft, keep_points

    folder, number = desk().folder, whole_number("draft", "The picture")
    if text("how") == "discard":
        discard_draft(folder, number)
        return done("The picture and its points are put away.")
    keep_points(folder, number, text("points"))
    if text("how") == "keep":
        return Response(status=204)
    finish_draft(folder, number)
    survey = _borders().survey
    return done(f"Found {counted(len(survey.borders), 'border')} between {counted(len(survey.points), 'region')}.")


@pages.post("/again")
def again() -> Response:
    from thread_reader.maps.drafts import draft_from_map

    draft_from_map(desk().folder, remove=text("how") == "remove")
    return done("The map is out of the game. Its picture and points wait here.") if text("how") == "remove" else done()


@pages.post("/point")
def add_point() -> Response:
    from thread_reader.maps.importing import change_marks
    from thread_reader.maps.points import Mark, read_region

    x, y = whole_number("x", "X"), whole_number("y", "Y")
    if x is None or y is None:
        raise UsageError("Click the place in the picture first.")
    with about("region"):
        region = read_region(text("region"), desk().folder.config.pack)
    folder, marks = desk().folder, _borders().survey.marks
    change_marks(folder, [*marks, Mark(region, (x, y))])
    return done(f"That area now belongs to region {region}.", undo=partial(change_marks, folder, marks))


@pages.post("/colours")
def colours() -> Response:
    from thread_reader.maps.borders import name_colours, read_legend, restore_answers

    undo = partial(restore_answers, desk().folder, _borders().survey)
    name_colours(desk().folder, read_legend(list(prefixed("kind:").items())))
    return done("The borders now have the kinds of their colours.", undo=undo)


def _settled(borders: "GameBorders", kinds: Mapping[Pair, str | None]) -> Response:
    from thread_reader.maps.borders import restore_answers, settled_text

    earlier = borders.survey
    rulings = borders.settle(kinds, lambda number: ruling_maker(number, "Corrected on the map."))
    said = settled_text(kinds, borders.pack) if kinds else "Nothing was left to settle."

    def undo() -> None:
        for ruling in reversed(rulings):
            undo_ruling(desk().folder, ruling.id, gm())
        restore_answers(desk().folder, earlier)

    return ruled(*rulings, more=[said], undo=undo)


@pages.post("/border")
def border() -> Response:
    from thread_reader.maps.borders import read_border

    borders = _borders()
    pair = borders.pair(text("one"), text("other"))
    return _settled(borders, {pair: read_border(text("instead") or text("kind"))})


@pages.post("/all")
def settle_all() -> Response:
    borders = _borders()
    if text("how") == "doubts":
        return _settled(borders, {pair: borders.standing.get(pair) for pair in borders.survey.doubts})
    sides = {each.regions: each.map if text("how") == "map" else each.ledger for each in borders.differences}
    return _settled(borders, sides)
