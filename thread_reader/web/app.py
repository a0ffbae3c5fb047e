"""The Flask application: its guards, its errors, and what every page is given."""

import mimetypes
from datetime import datetime, timedelta
from importlib import import_module
from pkgutil import iter_modules
from typing import Any
from urllib.parse import urlencode

from flask import Flask, current_app, g, redirect, render_template, request, url_for
from jinja2 import StrictUndefined
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from engine.checks.growth import describe_increases
from engine.remedies import for_desk
from engine.rules.table_schema import ORGANIZATIONS, REGIONS
from reports.gm.rulings import ruling_text
from thread_reader import web
from thread_reader.closing.agenda import current_round
from thread_reader.errors import UserError
from thread_reader.files import MEGABYTE
from thread_reader.remedies import stored_for_desk
from thread_reader.rulings.record import OvertakenError
from thread_reader.web import access, forms, public_site, submissions
from thread_reader.web.buttons import buttons
from thread_reader.web.desk import Desk, desk

MAX_UPLOAD = 200 * MEGABYTE
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Windows takes these from its registry, where they may be wrong, and `nosniff` then blocks the file.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".png": "image/png"}
_REFUSALS = {
    400: "This form comes from another site, or from before the desk was last started. "
    "Go back, copy any text that you typed, and reload the page.",
    404: "The desk has no such page.",
    405: "That address takes a form, and cannot be opened by itself.",
    413: f"That is more than the limit of {MAX_UPLOAD // MEGABYTE} MB at a time. Bring the files in a few at once.",
    421: "The desk answers only at 127.0.0.1 or localhost.",
}
_REFUSALS_TO_STRANGERS = {
    400: "This form comes from another site, or is damaged. Go back and reload the page.",
    403: "This page is for the GMs. If you are one, ask another GM for a sign-in link, or make one where the desk "
    "runs with: thread-reader team invite NAME",
    404: "There is no such page.",
    413: "That is too long. Go back and leave out the story.",
    421: "The desk does not answer at this address.",
}


def _take_lock() -> Response | None:
    if access.is_public() or request.endpoint == "progress.progress":
        return None
    desk().lock.acquire()
    g.locked = True
    if not desk().is_set_up and request.endpoint not in ("setup.first_run", "setup.set_up", None):
        return redirect(url_for("setup.first_run"))
    return None


def _release(_: BaseException | None) -> None:
    if g.pop("locked", False):
        desk().lock.release()


def _add_headers(response: Response) -> Response:
    """Adds the headers that guard every answer. Only a public view may set one of them otherwise."""
    own = set(response.headers.keys()) if access.is_public() else set()
    response.headers.update({name: value for name, value in _HEADERS.items() if name not in own})
    if desk().team:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response


def _problem_page(message: str, status: int) -> tuple[str, int]:
    return render_template("problem.html", message=for_desk(message)), status


def _refuse_stranger(error: Exception) -> tuple[str, int]:
    """Answers without the error's own words, which may tell of the game or the machine. Those go to the log."""
    if isinstance(error, HTTPException) and error.code:
        title = "Sign in first" if error.code == 403 else "That did not work"
        return access.strangers_page(title, _REFUSALS_TO_STRANGERS.get(error.code, str(error.description))), error.code
    current_app.logger.error("A public page failed.", exc_info=error)
    return access.strangers_page("That did not work", "This page cannot be shown just now. Tell a GM."), 500


def _on_user_error(error: UserError) -> Response | tuple[str, int]:
    if access.is_stranger():
        return _refuse_stranger(error)
    if request.method != "POST":
        return _problem_page(error.message, 409)
    again = ["Choose the files again too."] if any(file.filename for file in request.files.values()) else []
    if isinstance(error, OvertakenError):
        again.append(f"It says: {ruling_text(error.first, desk().snapshot.game.setup)} Yours was not stored.")
    return forms.failed(error.message, *again)


def _on_other_error(error: Exception) -> tuple[str, int]:
    if access.is_stranger():
        return _refuse_stranger(error)
    if isinstance(error, HTTPException):
        return _problem_page(_REFUSALS.get(error.code or 0, str(error.description)), error.code or 500)
    return _problem_page(
        f"Thread Reader itself went wrong here ({type(error).__name__}: {error}). Nothing stored is lost.", 500
    )


def _span(length: timedelta) -> str:
    minutes = max(0, int(length.total_seconds() // 60))
    days, hours = minutes // 1440, minutes % 1440 // 60
    return f"{days} d {hours} h" if days else f"{hours} h {minutes % 60} min" if hours else f"{minutes} min"


def _when(moment: datetime | str) -> str:
    return desk().snapshot.game.setup.when(datetime.fromisoformat(moment) if isinstance(moment, str) else moment)


def _header_data() -> dict[str, Any] | None:
    """Returns the header's contents, once there is a game that can be opened."""
    if not (desk().is_set_up and g.get("locked")):
        return None
    try:
        snapshot = desk().snapshot
        number = (request.view_args or {}).get("number") or current_round(snapshot) or snapshot.coming_rounds[0]
    except Exception:
        # The page that says what is wrong has a header too.
        return None
    return {
        "game": snapshot.config.game.name,
        "gms": snapshot.config.game.gms,
        "gm": forms.gm(),
        "rounds": snapshot.judged_numbers,
        "coming": snapshot.coming_rounds,
        "finalized": snapshot.finals.keys(),
        "number": number,
        "example": snapshot.config.pack.in_round(number).example,
        "takes_modifiers": snapshot.config.pack.takes_modifiers,
        "zone": snapshot.config.game.timezone,
        "has_map": REGIONS in snapshot.config.pack.tables,
        "has_organizations": ORGANIZATIONS in snapshot.config.pack.tables,
        "final": number in snapshot.finals,
        "last_ruling": max((ruling.id for ruling in snapshot.game.setup.rulings), default=0),
    }


def _for_every_page() -> dict[str, Any]:
    query = urlencode([(name, value) for name, value in request.args.items(multi=True) if name != "said"])
    frame = _header_data()
    return {
        "token": access.form_token(),
        "is_shared": desk().team is not None,
        "page_state": submissions.page_state(frame["last_ruling"] if frame else 0),
        "here": f"{request.path}?{query}",
        "feedback": desk().feedback.take(request.args.get("said")),
        "now": desk().clock(),
        "frame": frame,
    }


def create_app(own: Desk) -> Flask:
    """Returns the application, with the `pages` of every module in this folder that has some."""
    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__)
    app.extensions["desk"] = own
    app.config |= {"MAX_CONTENT_LENGTH": MAX_UPLOAD, "MAX_FORM_MEMORY_SIZE": 20 * MEGABYTE, "MAX_FORM_PARTS": 20_000}
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= {"when": _when, "span": _span, "increases": describe_increases}
    app.jinja_env.filters |= {"for_desk": for_desk, "stored_for_desk": stored_for_desk}
    app.jinja_env.globals["buttons"] = buttons
    if own.team:
        access.keep_sessions(app, own.team)
        app.extensions["public work"] = public_site.PublicWork(own.config_path)
    app.before_request(access.admit)
    app.before_request(_take_lock)
    app.before_request(submissions.repeat_answer)
    app.after_request(submissions.remember_answer)
    app.teardown_request(_release)
    app.after_request(_add_headers)
    app.context_processor(_for_every_page)
    app.register_error_handler(UserError, _on_user_error)
    app.register_error_handler(Exception, _on_other_error)
    for module in iter_modules(web.__path__, f"{web.__name__}."):
        if pages := getattr(import_module(module.name), "pages", None):
            app.register_blueprint(pages)
    return app
