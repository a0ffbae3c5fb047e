"""Reading a form, and answering it with a word to the GM on the page that they came from."""

from collections.abc import Iterable
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import redirect, request
from werkzeug import Response

from engine.rulings import Ruling
from reports.gm.rulings import ruling_text
from thread_reader.errors import UsageError
from thread_reader.rulings import RulingMaker
from thread_reader.times import parse_time
from thread_reader.web.desk import Feedback, desk

NO_REASON = "Settled at the desk."


def text(name: str) -> str:
    return request.form.get(name, "").replace("\r\n", "\n").strip()


def prefixed(prefix: str) -> dict[str, str]:
    """Returns the form's fields whose names start with a prefix, by the rest of the name."""
    return {name.removeprefix(prefix): text(name) for name in request.form if name.startswith(prefix)}


def ticked(name: str) -> bool:
    return name in request.form


def whole_number(name: str, what: str) -> int | None:
    typed = text(name).replace("−", "-")
    try:
        return int(typed[:12]) if typed else None
    except ValueError:
        raise UsageError(f"{what} must be a whole number, not “{typed[:40]}”.") from None


def moment(name: str) -> datetime:
    return parse_time(text(name), desk().folder.config.zone, desk().clock())


def gm() -> str:
    """Returns the GM who was picked in the page's header."""
    gms = desk().folder.config.game.gms
    by_place = {str(place): name for place, name in enumerate(gms)}
    return by_place.get(request.cookies.get("gm", ""), gms[0])


def ruling_maker(number: int, reason: str = NO_REASON) -> RulingMaker:
    return RulingMaker(desk().folder, number, gm(), text("reason") or reason, desk().snapshot)


def redirect_with(feedback: Feedback, to: str | None = None) -> Response:
    """Redirects to `to`, or back to the form's page, but never off the desk. That page shows the feedback."""
    parts = urlsplit(to or text("back") or "/")
    path = "/" + parts.path.lstrip("/\\")
    query = [pair for pair in parse_qsl(parts.query) if pair[0] != "said"]
    query += [("said", desk().feedback.put(feedback))] if feedback.lines else []
    return redirect(f"{path}?{urlencode(query)}".rstrip("?"), 303)


def done(*lines: str, to: str | None = None) -> Response:
    """Goes back to the form's page, or on `to` another, which shows these lines as a success."""
    return redirect_with(Feedback(list(lines)), to)


def ruled(*rulings: Ruling, more: Iterable[str] = ()) -> Response:
    """Goes back to the form's page, which shows the rulings, any `more` lines and a button to undo."""
    setup = desk().snapshot.game.setup
    lines = [f"Ruling {ruling.id}: {ruling_text(ruling, setup)}" for ruling in rulings]
    return redirect_with(Feedback([*lines, *more], undo=[ruling.id for ruling in rulings]))
