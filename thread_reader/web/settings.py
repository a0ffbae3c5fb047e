"""Setting a game up, and changing its settings."""

from datetime import datetime
from typing import Any
from zoneinfo import available_timezones

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.pack_loading import load_pack, pack_names
from engine.packs import DEFAULT_PACK
from engine.remedies import for_desk
from thread_reader.config.schema import thread_id, zone_name
from thread_reader.errors import UsageError, UserError
from thread_reader.new_game import NewGame, likely_gm, local_zone, names_in, saved_threads, write_config
from thread_reader.times import in_zone
from thread_reader.web.desk import Feedback, desk
from thread_reader.web.forms import done, moment, redirect_with, text, ticked, whole_number
from thread_reader.web.inbox import Uploads, store_uploads, uploads

pages = Blueprint("settings", __name__)

_TIMES = ("opens", "war_deadline", "due", "closes")


def _zones() -> list[str]:
    return sorted(
        zone for zone in available_timezones() if "/" in zone and not zone.startswith(("Etc", "posix", "right"))
    )


@pages.get("/setup")
def first_run() -> Response | str:
    if desk().is_set_up:
        return redirect(url_for("settings.settings"))
    folder = desk().config_path.resolve().parent
    return render_template(
        "setup.html", packs=pack_names(), default_pack=DEFAULT_PACK, zone=local_zone(), zones=_zones(), folder=folder
    )


def _new_game(files: Uploads) -> NewGame:
    """Returns the game of the form. What that leaves empty is taken from the saved pages."""
    rules = text("rules") if text("rules") in pack_names() else DEFAULT_PACK
    try:
        saved = saved_threads(files.folder) if files.pages else []
    except UserError as error:
        raise UserError(for_desk(error.message).replace(str(files.folder), "That")) from None
    url = text("url") or (saved[0][0] if saved else "")
    if not url:
        raise UsageError("Give the address of the thread where turns are posted, or drop a saved page of it.")
    own = next(
        (found for address, found in saved if thread_id(address) == thread_id(url)), saved[0][1] if saved else []
    )
    dice = text("dice") or next((address for address, found in saved[::-1] if found is not own), "")
    gms = names_in(text("gms") or likely_gm(own, load_pack(rules).name) or "")
    if not gms:
        raise UsageError("Give your forum name: a GM's posts open and close the rounds.")
    return NewGame(
        name=text("name") or (own[0].title if own else "Our game"),
        rules=rules,
        gms=gms,
        timezone=text("timezone"),
        url=url,
        dice=dice,
        first_round=whole_number("first_round", "The first round"),
        polling=ticked("polling"),
    )


@pages.post("/setup")
def set_up() -> Response:
    if desk().is_set_up:
        raise UserError("This folder has a game already; change it under Settings.")
    try:
        zone_name(text("timezone"))
    except ValueError as error:
        # The config would refuse it too, but only once all the pages had been read.
        raise UsageError(f"{error}.") from None
    with uploads() as files:
        game = _new_game(files)
        desk().config_path.parent.mkdir(parents=True, exist_ok=True)
        write_config(desk().config_path, game)
        desk().config_changed()
        made = f"{game.name} is set up, with {' and '.join(game.gms)} as GM."
        try:
            return store_uploads(files, made)
        except UserError as error:
            return redirect_with(Feedback([made, error.message], True), url_for("inbox.inbox"))


@pages.get("/settings")
def settings() -> str:
    config, game = desk().folder.config, desk().snapshot.game
    given = {times.number: times for times in config.settings.rounds}

    def local(number: int, name: str) -> str:
        at: datetime | None = getattr(given.get(number), name, None)
        return f"{in_zone(at, config.zone).astimezone(config.zone):%Y-%m-%dT%H:%M}" if at else ""

    last = game.rounds[-1].number
    numbers = sorted({*given, *range(max(1, last - 1), last + 2)})
    times = {number: {name: local(number, name) for name in _TIMES} for number in numbers}
    return render_template("settings.html", config=config, zones=_zones(), times=times, choices=config.pack.choices)


def _set(table: Any, key: str, value: object) -> None:
    if value:
        table[key] = value
    elif key in table:
        del table[key]


def _change_game(document: Any) -> None:
    document["game"].update(name=text("name"), gms=names_in(text("gms")), timezone=text("timezone"))
    _set(document["game"], "first_round", whole_number("first_round", "The first round"))
    _set(document["game"], "date_order", text("date_order"))
    _set(document["game"], "players", names_in(text("players")))
    threads = [{"url": url, "role": role} for role in ("actions", "dice") for url in text(role).split()]
    if threads != [{"url": thread.url, "role": thread.role} for thread in desk().folder.config.settings.threads]:
        document["threads"] = threads
    document.setdefault("polling", {})["enabled"] = ticked("polling")


def _change_times(document: Any) -> None:
    zone, rounds = desk().folder.config.zone, []
    for number in request.form.getlist("number", type=int):
        times = {
            name: moment(key).astimezone(zone).replace(tzinfo=None)
            for name in _TIMES
            if text(key := f"{name}:{number}")
        }
        if times:
            rounds.append({"number": number, **times})
    _set(document, "rounds", rounds)


def _change_choices(document: Any) -> None:
    for name, choice in desk().folder.config.pack.choices.items():
        typed = text(name) if choice.options else whole_number(name, choice.question)
        value = {"true": True, "false": False}.get(str(typed), typed)
        if name in request.form and value is not None and value != choice.value:
            document.setdefault("rules", {})[name] = value


@pages.post("/settings/<any(game, times, choices):part>")
def change(part: str) -> Response:
    desk().change_config({"game": _change_game, "times": _change_times, "choices": _change_choices}[part])
    return done("The settings are saved.")
