"""Reading a form, and answering it with a word to the GM on the page that they came from.

Every form that is made with `ui.form`, and answered with `done`, `ruled` or a `UserError`, behaves in one way.

- It takes effect once. Sent again from the same showing of its page, it gets its first answer (`submissions.py`).
- A stale tab changes nothing. `ruling_maker` refuses to rule over a ruling that the page did not show, and
  `Desk.change_config` to write over settings that it did not. Any other view must name its item by a key in `fields`.
- Enter in a box presses the form's only button or its `primary` one, and otherwise none (`forms.js`).
- A `UserError` shows in red, and all that was typed comes back. The field at fault is marked: the one named by `about`,
  or else the one whose text the message quotes, or the only one that was changed. A form is known again by its address
  and its `fields`, so those should hold nothing that changes from one showing to the next.
- A success shows in green, so answer a job that partly failed with `failed`. `ruled` says which results have changed.
  Rulings and changes to the config can be undone from the answer, and anything else if `done` is given `undo`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import g, redirect, request
from werkzeug import Response

from engine.rulings import Ruling
from reports.gm.rulings import ruling_text
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings import RulingMaker
from thread_reader.rulings.effects import as_understood, changed_results
from thread_reader.times import parse_time
from thread_reader.web.desk import Feedback, desk

NO_REASON = "Settled at the desk."


def text_of(value: str) -> str:
    return value.replace("\r\n", "\n").strip()


def text(name: str) -> str:
    return text_of(request.form.get(name, ""))


def prefixed(prefix: str) -> dict[str, str]:
    """Returns the form's fields whose names start with a prefix, by the rest of the name."""
    return {name.removeprefix(prefix): text(name) for name in request.form if name.startswith(prefix)}


def changed_fields(prefix: str) -> dict[str, str]:
    """Like `prefixed`, for the fields that differ from their hidden `was:` field."""
    was = prefixed("was:")
    return {name: value for name, value in prefixed(prefix).items() if value != was.get(name)}


def ticked(name: str) -> bool:
    return name in request.form


@contextmanager
def about(name: str) -> Iterator[None]:
    """Marks the field of that name if the block refuses the form."""
    try:
        yield
    except UserError:
        g.setdefault("field_at_fault", name)
        raise


def whole_number(name: str, what: str) -> int | None:
    typed = text(name).replace("−", "-")
    with about(name):
        try:
            return int(typed[:12]) if typed else None
        except ValueError:
            raise UsageError(f"{what} must be a whole number, not “{typed[:40]}”.") from None


def moment(name: str) -> datetime:
    with about(name):
        return parse_time(text(name), desk().folder.config.zone, desk().clock())


def gm() -> str:
    """Returns the GM who is signed in or, on a desk that is not shared, who was picked in the page's header."""
    if desk().team:
        return str(g.gm)
    gms = desk().folder.config.game.gms
    by_place = {str(place): name for place, name in enumerate(gms)}
    return by_place.get(request.cookies.get("gm", ""), gms[0])


def ruling_maker(number: int, reason: str = NO_REASON) -> RulingMaker:
    before, seen = g.setdefault("before", desk().snapshot), request.form.get("last_ruling", type=int)
    return RulingMaker(desk().folder, number, gm(), text("reason") or reason, before, seen)


def redirect_with(feedback: Feedback, to: str | None = None) -> Response:
    """Redirects to `to`, or back to the form's page, but never off the desk. That page shows the feedback."""
    g.answer = feedback, to
    parts = urlsplit(to or text("back") or "/")
    path = "/" + parts.path.lstrip("/\\")
    query = [pair for pair in parse_qsl(parts.query) if pair[0] != "said"]
    query += [("said", desk().feedback.put(feedback))] if feedback.lines else []
    return redirect(f"{path}?{urlencode(query)}".rstrip("?"), 303)


def done(*lines: str, to: str | None = None, undo: Callable[[], object] | None = None) -> Response:
    """Goes back to the form's page, or on `to` another, which shows these lines as a success."""
    undo = undo or g.get("restore_config")
    return redirect_with(Feedback(list(lines), undo=desk().undos.put(undo) if undo else None), to)


def failed(*lines: str, to: str | None = None) -> Response:
    """Like `done`, for a job that failed in whole or in part."""
    return redirect_with(Feedback(list(lines), failed=True, field=g.get("field_at_fault")), to)


def ruled(
    *rulings: Ruling, more: Iterable[str] = (), to: str | None = None, undo: Callable[[], object] | None = None
) -> Response:
    """Like `done`, and shows the rulings, the results that they change, any `more` lines and a button to undo.

    A form that changes more than rulings gives an `undo` for all of it.
    """
    after = desk().snapshot
    lines = [f"Ruling {ruling.id}: {ruling_text(ruling, after.game.setup)}" for ruling in rulings]
    lines += [line for ruling in rulings for line in as_understood(after, ruling)]
    lines += [*changed_results(g.get("before", after), after, rulings), *more]
    if undo:
        return done(*lines, to=to, undo=undo)
    return redirect_with(Feedback(lines or ["Nothing has changed."], rulings=[ruling.id for ruling in rulings]), to)
