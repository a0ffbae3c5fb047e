"""Notes for the players: the post for the out-of-character thread, and messages."""

from typing import Any

from flask import Blueprint, render_template, request
from werkzeug import Response

from engine.setup import PRIVATE_TEXT_CODE
from thread_reader.closing.before_posting import before_posting
from thread_reader.closing.round_reports import notes_post
from thread_reader.messages import outbox
from thread_reader.messages.addresses import open_address
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, text

pages = Blueprint("players", __name__)


@pages.get("/round/<int:number>/players")
def players(number: int) -> str:
    folder, snapshot = desk().folder, desk().snapshot
    return render_template(
        "players.html",
        bbcode=notes_post(snapshot, number, "bbcode"),
        html=notes_post(snapshot, number, "html"),
        players=[turn.player for turn in snapshot.judged(number).turns],
        warnings=list(before_posting(snapshot, number)),
        private_text=(PRIVATE_TEXT_CODE, snapshot.game.setup.has_private_text),
        settings=folder.config.settings.messages,
        preview=outbox.preview(folder, snapshot),
        log=outbox.message_log(folder, number)[::-1],
    )


@pages.post("/messages/addresses")
def addresses() -> Response:
    """Saves the addresses. They hold secrets and are never shown, so an empty box keeps one and a dash removes it."""

    def change(document: Any) -> None:
        messages = document.setdefault("messages", {})
        for name in request.form:
            if not (text(name) and name.startswith(("addresses:", "mentions:", "channel"))):
                continue
            kind, _, player = name.partition(":")
            table, key = (messages.setdefault(kind, {}), player) if player else (messages, kind)
            if kind != "mentions" and text(name) != "-":
                open_address(text(name), f"The address for {player or 'the shared channel'}", "messages")
            table[key] = text(name)
            if text(name) == "-":
                del table[key]

    desk().change_config(change)
    return done("The addresses are saved.")


@pages.post("/messages/switch")
def switch() -> Response:
    on = text("how") == "on"
    desk().change_config(lambda document: document.setdefault("messages", {}).update(enabled=on))
    return done("Messages will now go out as they fall due." if on else "No more messages will go out.")


@pages.post("/messages/send")
def send() -> Response:
    attempts = outbox.send_now(desk().folder, desk().snapshot)
    return done(*[f"To {attempt.player}: {attempt.outcome}." for attempt in attempts] or ["No message was due."])


@pages.post("/messages/test")
def test() -> Response:
    return done(f"A test went to {text('player')}'s {outbox.send_test(desk().snapshot, text('player'))}.")
