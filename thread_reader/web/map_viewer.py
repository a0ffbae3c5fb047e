"""The drawn map: its views and rounds, a region's details, and the choice of colours and fog."""

from io import BytesIO
from typing import Any

from flask import Blueprint, render_template, request, send_file, url_for
from werkzeug import Response

from grammar.inflection import counted
from thread_reader.maps.fog import mark_explored, round_to_change, show_unlisted
from thread_reader.maps.region_details import region_details
from thread_reader.maps.views import RoundMap, map_round, map_themes, round_map
from thread_reader.web.desk import desk
from thread_reader.web.forms import changed_fields, done, prefixed, ruled, ruling_maker, text

pages = Blueprint("map_viewer", __name__)


def _asked_for(number: int | None) -> RoundMap:
    snapshot, by = desk().snapshot, request.args.get("by", "")
    theme = by if by in map_themes(snapshot, map_round(snapshot, number)[0]) else "owner"
    return round_map(snapshot, number, theme, is_private="private" in request.args)


@pages.get("/map")
@pages.get("/round/<int:number>/map")
def viewer(number: int | None = None) -> str:
    from thread_reader.maps.colours import styles_for

    snapshot, drawn = desk().snapshot, _asked_for(number)
    region, game = request.args.get("region", ""), snapshot.game
    rounds = sorted({drawn.round, *snapshot.judged_numbers})
    kept = {name: value for name, value in request.args.items() if name in ("by", "private", "region")}

    def link(endpoint: str = "viewer", **changes: Any) -> str:
        return url_for(f"map_viewer.{endpoint}", **{"number": drawn.round, **kept, **changes})

    return render_template(
        "map_viewer.html",
        drawn=drawn,
        themes=map_themes(snapshot, drawn.round).values(),
        earlier=max((each for each in rounds if each < drawn.round), default=None),
        later=min((each for each in rounds if each > drawn.round), default=None),
        has_picture=bool(game.setup.region_centres),
        details=region_details(snapshot, drawn, region) if region in drawn.view.regions else None,
        styles={} if drawn.is_private else styles_for(desk().folder, drawn.view, remember=True),
        link=link,
    )


@pages.get("/round/<int:number>/map.png")
def picture(number: int) -> Response:
    from thread_reader.maps.drawing.picture import draw_map

    drawn = _asked_for(number)
    return send_file(BytesIO(draw_map(desk().folder, drawn)), "image/png", "save" in request.args, drawn.file_name)


@pages.get("/round/<int:number>/map-regions.png")
def numbers(number: int) -> Response:
    from thread_reader.maps.drawing.picture import draw_numbers

    return send_file(BytesIO(draw_numbers(desk().folder, _asked_for(number))), "image/png")


@pages.post("/round/<int:number>/map/colours")
def colours(number: int) -> Response:
    from thread_reader.maps.colours import choose_colour

    view = _asked_for(number).view
    choices = dict.fromkeys(prefixed("was:")) if text("how") == "usual" else changed_fields("colour:")
    for name, colour in choices.items():
        choose_colour(desk().folder, view, name, colour)
    return done("The colours are saved, for every round." if choices else "Nothing had changed.")


@pages.post("/round/<int:number>/map/explored")
def explored(number: int) -> Response:
    changing, after = round_to_change(desk().snapshot, number)
    maker = ruling_maker(changing, "Marked on the map.")
    rulings = mark_explored(maker, [text("region")], text("how") == "show", after)
    return ruled(*rulings, more=[f"It shows from round {changing} on."] if changing != number else [])


@pages.post("/round/<int:number>/map/unlisted")
def unlisted(number: int) -> Response:
    drawn = _asked_for(number)
    first = show_unlisted(desk().folder, desk().snapshot, drawn)
    return done(f"Marked {counted(len(drawn.unlisted), 'region')} as explored, from round {first} on.")
