"""The forms that set up, send and try messages to players."""

from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from thread_reader.errors import UsageError
from thread_reader.messages import outbox
from thread_reader.web.addresses import typed_address
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, failed, text
from thread_reader.web.progress import own_folder, slow_work

pages = Blueprint("messages", __name__)

_BOXES = ("addresses:", "mentions:", "channel")


@pages.post("/messages/addresses")
def addresses() -> Response:
    """Saves the addresses. They hold secrets and are never shown, so an empty box keeps one and a dash removes it."""

    def change(document: Any) -> None:
        messages = document.setdefault("messages", {})
        for name in request.form:
            if not (text(name) and name.startswith(_BOXES)):
                continue
            kind, _, player = name.partition(":")
            table, key = (messages.setdefault(kind, {}), player) if player else (messages, kind)
            if text(name) == "-":
                table.pop(key, None)
            elif kind == "mentions":
                table[key] = text(name)
            else:
                table[key] = typed_address(name, f"The address for {player or 'the shared channel'}", "messages")

    if not any(text(name) for name in request.form if name.startswith(_BOXES)):
        raise UsageError("Nothing was saved; type an address for a player, or for the shared channel.")
    desk().change_config(change)
    return done("The addresses are saved.")


@pages.post("/messages/switch")
def switch() -> Response:
    on = text("how") == "on"
    desk().change_config(lambda document: document.setdefault("messages", {}).update(enabled=on))
    return done("Messages will now go out as they fall due." if on else "No more messages will go out.")


@pages.post("/messages/send")
def send() -> Response:
    folder = own_folder()
    with slow_work("Sending the messages"):
        attempts = outbox.send_now(folder, folder.snapshot())
    missed = [attempt.player for attempt in attempts if attempt.outcome != "delivered"]
    sent = [attempt.player for attempt in attempts if attempt.outcome == "delivered"]
    lines = [f"Not delivered to {', '.join(missed)}. Check the address, and send again."] if missed else []
    lines += [f"Delivered to {', '.join(sent)}."] if sent else []
    return (failed if missed else done)(*lines or ["No message was due."])


@pages.post("/messages/test")
def test() -> Response:
    folder = own_folder()
    with slow_work("Sending the test"):
        way = outbox.send_test(folder.snapshot(), text("player"))
    return done(f"A test went to {text('player')}'s {way}.")
