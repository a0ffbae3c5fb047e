"""Changing a game's settings."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, render_template, request, send_file
from pydantic import ValidationError
from werkzeug import Response

from engine.pack_loading import load_pack, pack_names
from engine.rules.pack import Pack
from grammar.inflection import counted
from thread_reader.config.labels import LABELS
from thread_reader.config.rules_loading import load_rules
from thread_reader.config.schema import PASTED, ThreadTable, pasted_thread_id, zone_name
from thread_reader.config.settings import Config
from thread_reader.errors import UsageError, UserError
from thread_reader.fetching.polling import forget_fault
from thread_reader.new_game import names_in
from thread_reader.store.pastes import move_pastes
from thread_reader.times import in_zone, zone_names
from thread_reader.watcher.alerts import Sender
from thread_reader.web.addresses import typed_address
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, failed, moment, text, ticked, whole_number
from thread_reader.web.progress import own_folder, slow_work

pages = Blueprint("settings", __name__)

_TIMES = ("opens", "war_deadline", "due", "closes")
# The settings that are one box each, with a hint.
_BOXES = {
    "polling.interval_minutes": "It is read more often near a deadline.",
    "polling.delay_seconds": "Never fewer than 3 on a real forum.",
    "polling.guest_cache_minutes": "A copy proves a late edit only this long after the close.",
    "polling.drop_folder": "Pages saved there come in by themselves.",
    "messages.settle_minutes": "So that a player can finish editing.",
    "messages.reminder_hours": "0 for no reminder.",
    "closer.post_limit": "In characters. A longer closer is cut into several posts.",
    "closer.first_year": "With it, the opener gives each round's years.",
    "closer.years_per_round": "",
}


def zones() -> list[str]:
    return sorted(zone for zone in zone_names() if "/" in zone and not zone.startswith("Etc"))


def typed_zone() -> str:
    with about("timezone"):
        try:
            return zone_name(text("timezone"))
        except ValueError as error:
            raise UsageError(f"{error}.") from None


def _rules_on_offer(config: Config) -> dict[str, Pack]:
    """Returns the shipped packs, and the house-rules files in the game's folder, by what the config calls each."""
    offered = {name: load_pack(name) for name in pack_names()} | {config.game.rules: config.rules.base}
    for path in config.folder.glob("house-rules*.toml"):
        with suppress(UserError):
            offered[path.name] = load_rules(path.name, config.folder).base
    return dict(sorted(offered.items(), key=lambda item: item[1].title))


def _box_value(config: Config, name: str) -> str:
    table, _, key = name.partition(".")
    value = getattr(getattr(config.settings, table), key)
    return "" if value is None else str(value).removesuffix(".0")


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
    return render_template(
        "settings.html",
        config=config,
        zones=zones(),
        times=times,
        choices=config.pack.choices,
        packs=_rules_on_offer(config),
        labels=LABELS,
        boxes=[(name, _box_value(config, name), hint) for name, hint in _BOXES.items()],
    )


def set_or_drop(table: Any, key: str, value: object) -> None:
    if value or value == 0:
        table[key] = value
    elif key in table:
        del table[key]


def thread_at(url: str, role: str) -> ThreadTable:
    try:
        return ThreadTable.model_validate({"url": url, "role": role})
    except ValidationError as error:
        advice = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f"“{url}” will not do as the {role} thread; {advice}.") from None


def change_threads(threads: Sequence[ThreadTable], also: Callable[[Any], None]) -> None:
    """Changes the config's threads, and whatever `also` changes. Pasted posts outlast their thread's address."""
    old = desk().folder.config.settings.threads

    def change(document: Any) -> None:
        also(document)
        if threads != old:
            document["threads"] = [{"url": thread.url or PASTED, "role": thread.role} for thread in threads]

    desk().change_config(change)
    if threads != old:
        with desk().folder.database.writing() as connection:
            for gone in (thread for thread in old if all(thread.id != kept.id for kept in threads)):
                move_pastes(connection, gone.id, pasted_thread_id(gone.role))
        forget_fault(desk().folder.notes)
        # The watcher may have seen the old address's fault, and would wait.
        desk().config_changed()


def _typed_threads() -> list[ThreadTable]:
    threads = []
    for role, is_needed in (("actions", True), ("dice", ticked("pasted_dice"))):
        with about(role):
            threads += [thread_at(url, role) for url in text(role).split() or ([PASTED] if is_needed else [])]
    return threads


def _change_game(document: Any) -> None:
    document["game"].update(name=text("name"), gms=names_in(text("gms")), timezone=typed_zone())
    set_or_drop(document["game"], "first_round", whole_number("first_round", "The first round"))
    set_or_drop(document["game"], "date_order", text("date_order"))
    for key in ("players", "retired"):
        set_or_drop(document["game"], key, names_in(text(key)))
    document.setdefault("polling", {})["enabled"] = ticked("polling")


@pages.post("/settings/game")
def change_game() -> Response:
    before = desk().snapshot
    change_threads(_typed_threads(), _change_game)
    lost = len(before.game.posts.keys() - desk().snapshot.game.posts.keys())
    warning = f"A thread is not listed now, so the game leaves out {counted(lost, 'stored post')}. Nothing is deleted."
    return done("The settings are saved.", *([warning] if lost else []))


@pages.post("/settings/rules")
def change_rules() -> Response:
    config, name = desk().folder.config, text("rules")
    pack = _rules_on_offer(config).get(name)
    if pack is None or name == config.game.rules:
        raise UsageError("Choose other rules first.")
    is_other_game = pack.name != config.pack.name
    if is_other_game and desk().snapshot.finals:
        raise UserError("Rounds were finalized under the present rules; reopen them on the Closer page first.")
    dropped = [
        key
        for key, value in config.settings.rules.items()
        if is_other_game and not (key in pack.choices and pack.choices[key].accepts(value))
    ]

    def change(document: Any) -> None:
        document["game"]["rules"] = name
        set_or_drop(document, "rules", {k: v for k, v in config.settings.rules.items() if k not in dropped})

    desk().change_config(change)
    lines = [f"The game now goes by {pack.title}, and its posts are read anew."]
    lines += ["Your readings of the other rulebook are dropped."] if dropped else []
    lines += ["Your house rules are kept, but not used."] if config.rules.sources and name == pack.name else []
    return done(*lines)


def _change_boxes(document: Any) -> None:
    config = desk().folder.config
    for name in (name for name in _BOXES if text(name) != _box_value(config, name)):
        table, _, key = name.partition(".")
        value: object = text(name)
        with suppress(ValueError):
            value = value if key == "drop_folder" else float(text(name)) if "." in text(name) else int(text(name))
        document.setdefault(table, {})[key] = value
        if value == "":
            del document[table][key]
    pairs = [line.partition("=") for line in text("characters").split("\n") if line.strip()]
    with about("characters"):
        if unclear := next((who for who, _, player in pairs if not (who.strip() and player.strip())), None):
            raise UsageError(f"Write “{unclear.strip()}” as the character's name, an = and the player's name.")
    if (characters := {who.strip(): player.strip() for who, _, player in pairs}) != config.settings.characters:
        set_or_drop(document, "characters", characters)


def _change_alerts(document: Any) -> None:
    """Adds an address or removes them all. They hold passwords, so the page does not show them."""
    urls = []
    if text("how") != "remove":
        url = typed_address("url" if text("url") or not text("mail_from") else "mail_from", "That address", "watching")
        urls = list(dict.fromkeys((*desk().folder.config.settings.alerts.urls, url)))
    set_or_drop(document, "alerts", urls and {"urls": urls})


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
    set_or_drop(document, "rounds", rounds)


def _change_choices(document: Any) -> None:
    for name, choice in desk().folder.config.pack.choices.items():
        typed = text(name) if choice.options else whole_number(name, choice.question)
        value = {"true": True, "false": False}.get(str(typed), typed)
        if name in request.form and value is not None and value != choice.value:
            document.setdefault("rules", {})[name] = value


_PARTS = {"times": _change_times, "choices": _change_choices, "more": _change_boxes, "alerts": _change_alerts}


@pages.post("/settings/<any(times, choices, more, alerts):part>")
def change(part: str) -> Response:
    desk().change_config(_PARTS[part])
    return done("The settings are saved.")


@pages.post("/settings/test-alert")
def test_alert() -> Response:
    settings = desk().folder.config.settings
    with slow_work("Sending the test"):
        delivered = Sender(settings.alerts.urls).test(settings.game.name)
    if missed := [str(number) for number, sent in enumerate(delivered, 1) if not sent]:
        return failed(f"The test did not get through to address {' and '.join(missed)}; check it, and your connection.")
    return done(f"The test went to {'your address' if len(delivered) == 1 else f'all {len(delivered)} addresses'}.")


@pages.post("/settings/backup")
def back_up() -> Response:
    if desk().team:
        raise UserError("A shared desk keeps no backups on its own disk; download one instead.")
    return done(f"A copy of the game is in {desk().folder.back_up(None).resolve()}.")


@pages.post("/settings/backup/download")
def download_backup() -> Response:
    folder = own_folder()
    with slow_work("Making a backup"), TemporaryDirectory() as scratch:
        backup = folder.back_up(Path(scratch))
        return send_file(BytesIO(backup.read_bytes()), "application/vnd.sqlite3", True, backup.name)
