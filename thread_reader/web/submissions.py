"""Lets each form take effect once, however often the browser sends it."""

import secrets

from flask import g, request
from werkzeug import Response

from engine.memo import digest
from thread_reader.web.desk import desk
from thread_reader.web.forms import redirect_with


def page_state(last_ruling: int) -> dict[str, str | int]:
    """Returns the hidden fields by which each form of a page tells which showing it is from, and what that showed."""
    return {"showing": secrets.token_urlsafe(8), "last_ruling": last_ruling, "config_seen": desk().config_digest}


def submission() -> str:
    """Returns a digest that is the same only for the same form, sent from the same showing of its page."""
    files = [file.filename for _, file in request.files.items(multi=True)]
    return digest(request.full_path, [*request.form.lists()], files)


def repeat_answer() -> Response | None:
    """Returns the first answer to a form that has taken effect already."""
    if "locked" not in g or "showing" not in request.form:
        return None
    desk().work_ended.wait_for(lambda: submission() not in desk().under_way)
    answer = desk().answers.get(submission())
    return redirect_with(*answer) if answer else None


def remember_answer(response: Response) -> Response:
    if "answer" in g and "showing" in request.form and not g.answer[0].failed:
        desk().answers.put(g.answer, submission())
    return response
