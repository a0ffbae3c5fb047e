"""Lets each form take effect once, however often the browser sends it."""

import hashlib
import secrets

from flask import g, request
from werkzeug import Response

from thread_reader.web.desk import desk
from thread_reader.web.forms import redirect_with


def page_state(last_ruling: int) -> dict[str, str | int]:
    """Returns the hidden fields by which each form of a page tells which showing it is from, and what that showed."""
    return {"showing": secrets.token_urlsafe(8), "last_ruling": last_ruling, "config_seen": desk().config_digest}


def _submission() -> str:
    files = [file.filename for _, file in request.files.items(multi=True)]
    return hashlib.sha256(ascii((request.full_path, [*request.form.lists()], files)).encode()).hexdigest()


def repeat_answer() -> Response | None:
    """Returns the first answer to a form that has taken effect already."""
    answer = desk().answers.get(_submission()) if "showing" in request.form else None
    return redirect_with(*answer) if answer else None


def remember_answer(response: Response) -> Response:
    if "answer" in g and "showing" in request.form and not g.answer[0].failed:
        desk().answers.put(g.answer, _submission())
    return response
