"""Setting a game up, and joining one that is under way."""

from typing import Any
from zoneinfo import ZoneInfo

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.pack_loading import load_pack, pack_names
from engine.packs import DEFAULT_PACK
from grammar.inflection import counted
from thread_reader.errors import UsageError, UserError
from thread_reader.importing.paste import refuse_saved_page
from thread_reader.importing.saved_threads import SavedThread, saved_threads
from thread_reader.new_game import NewGame, local_zone, names_in, recent_players, write_config
from thread_reader.times import parse_past_time
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, failed, text, ticked, whole_number
from thread_reader.web.inbox import Uploads, counting, store_uploads, uploads
from thread_reader.web.progress import slow_work
from thread_reader.web.settings import set_or_drop, thread_at, typed_zone, zones

pages = Blueprint("setup", __name__)

_JOINING = "joining not yet confirmed"


@pages.get("/setup")
def first_run() -> Response | str:
    if desk().is_set_up:
        return redirect(url_for("settings.settings"))
    return render_template(
        "setup.html",
        packs={name: load_pack(name) for name in sorted(pack_names(), key=lambda name: load_pack(name).title)},
        default_pack=DEFAULT_PACK,
        zone=local_zone(),
        zones=zones(),
        folder=desk().config_path.resolve().parent,
    )


def _check_form() -> None:
    """Refuses what can be refused before the pages are read and the game is made."""
    zone = ZoneInfo(typed_zone())
    for name, role in (("url", "actions"), ("dice", "dice")):
        with about(name):
            if text(name):
                thread_at(text(name), role)
    for name in filter(text, ("seen_at", "posted_at")):
        with about(name):
            parse_past_time(text(name), zone, desk().clock())
    with about("post"):
        refuse_saved_page(text("post"))


def _new_game(files: Uploads) -> NewGame:
    """Returns the game of the form. What that leaves empty is taken from the saved pages, where they leave no doubt."""
    rules = text("rules") if text("rules") in pack_names() else DEFAULT_PACK
    saved: list[SavedThread] = []
    if files.pages:
        with slow_work("Looking through the pages") as report:
            saved = saved_threads(counting(files.pages, report), load_pack(rules).vocabulary)
    own = saved[0] if saved else None
    is_sure = own is not None and len(saved) == 1 and bool(own.announcers) and not text("dice")
    with about("gms"):
        if not (gms := names_in(text("gms") or (own and own.likely_gm) or "")):
            raise UsageError("Give your forum name: a GM's posts open and close the rounds.")
    return NewGame(
        name=text("name") or (own and own.title) or "Our game",
        rules=rules,
        gms=gms,
        timezone=typed_zone(),
        url=text("url") or (own.url if own and is_sure else ""),
        dice=text("dice"),
        first_round=whole_number("first_round", "The first round"),
        polling=ticked("polling"),
    )


@pages.post("/setup")
def set_up() -> Response:
    _check_form()
    files = uploads()
    game = _new_game(files)
    if desk().is_set_up:
        raise UserError("This folder has a game already; change it under Settings.")
    desk().config_path.parent.mkdir(parents=True, exist_ok=True)
    write_config(desk().config_path, game)
    desk().folder.notes.put(_JOINING, desk().clock())
    desk().config_changed()
    made = f"{game.name} is set up, with {' and '.join(game.gms)} as GM. Its time zone is {game.timezone}."
    try:
        return store_uploads(files, made)
    except UserError as error:
        return failed(made, error.message, to=url_for("inbox.inbox"))


@pages.app_template_global()
def is_joining() -> bool:
    """Returns whether a game set up here has earlier rounds, and the GM has neither said where to start nor begun."""
    snapshot = desk().snapshot
    latest = snapshot.game.latest_round()
    is_under_way = max(latest.number if latest else 1, snapshot.config.game.first_round or 1) > 1
    has_begun = snapshot.finals or (latest and any(each.round < latest.number for each in snapshot.game.setup.rulings))
    return is_under_way and not has_begun and desk().folder.notes.get(_JOINING) is not None


@pages.get("/joining")
def joining() -> str:
    snapshot = desk().snapshot
    game, latest = snapshot.config.game, snapshot.game.latest_round()
    first = request.args.get("round", type=int) or game.first_round or (latest.number if latest else 1)
    last = max(first, snapshot.game.rounds[-1].number + 1)
    return render_template(
        "joining.html",
        first=first,
        numbers=range(min(first, snapshot.game.rounds[0].number), last + 1),
        players=sorted({*recent_players(snapshot.game, first), *game.players}, key=str.casefold),
        retired=game.retired,
    )


@pages.post("/joining")
def join() -> Response:
    first, listed = whole_number("first_round", "The first round"), request.form.getlist("listed")
    playing = list(dict.fromkeys((*request.form.getlist("plays"), *names_in(text("others")))))
    retired = [name for name in dict.fromkeys((*desk().folder.config.game.retired, *listed)) if name not in playing]

    def change(document: Any) -> None:
        for key, value in (("first_round", first), ("players", playing), ("retired", retired)):
            set_or_drop(document["game"], key, value)

    desk().change_config(change)
    desk().folder.notes.drop(_JOINING)
    lines = [f"You start from round {first}, with {counted(len(playing), 'player')}. Anyone who posts a turn joins."]
    if unseen := [name for name in playing if not desk().snapshot.game.members.has_posted(name)]:
        lines.append(f"No stored post is by {', '.join(unseen)}, so check the spelling.")
    return done(*lines, to=url_for("queue.home"))
