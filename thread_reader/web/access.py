"""Who may ask for what. On a shared desk, a view needs a sign-in unless it is marked `public`."""

import re
import secrets
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, abort, current_app, g, request, session, url_for

from thread_reader.sharing.team import Team
from thread_reader.web.desk import desk

View = TypeVar("View", bound=Callable[..., Any])

# Flask's TRUSTED_HOSTS would pass a request with no Host, and refuses only after `admit` has run.
_HOSTS = ("127.0.0.1", "localhost")
_PUBLIC_VIEWS: set[Callable[..., Any]] = set()
_STRANGERS_FORM_BYTES = 400_000


def public(view: View) -> View:
    """Opens a view of a shared desk to everyone. It runs without the desk's lock, so it must not touch its game."""
    _PUBLIC_VIEWS.add(view)
    return view


def is_public() -> bool:
    is_marked = current_app.view_functions.get(request.endpoint or "") in _PUBLIC_VIEWS
    return request.endpoint == "static" or (is_marked and desk().team is not None)


def team() -> Team:
    return desk().team or abort(404)


def keep_sessions(app: Flask, team: Team) -> None:
    """Sets up Flask's signed cookie. It only carries a secret: the team's store says whether that still holds."""
    app.config |= {
        "SECRET_KEY": team.sign_ins.setting("cookie key"),
        "SESSION_COOKIE_NAME": "__Host-desk",
        "SESSION_COOKIE_SECURE": True,
        "SESSION_COOKIE_SAMESITE": "Lax",
        "SESSION_REFRESH_EACH_REQUEST": False,
        "PERMANENT_SESSION_LIFETIME": timedelta(days=400),
    }


def start_session(secret: str) -> None:
    session.clear()
    session.update(secret=secret, token=secrets.token_urlsafe(32))
    session.permanent = True


def form_token() -> str:
    """Returns what a form must send back. On a shared desk each browser has its own, so a revoked GM knows none."""
    return str(session["token"]) if desk().team else desk().token


def admit() -> None:
    """Refuses strangers, and requests that another site makes a browser send, also by rebinding its name.

    A tunnel arrives from loopback and anyone can write a header, so only the cookie says who asks: `g.gm`.
    """
    host, shared = request.headers.get("Host", ""), desk().team
    own_names = (*_HOSTS, urlsplit(shared.address).hostname) if shared else _HOSTS
    if re.sub(r":\d+$", "", host).strip("[]").casefold() not in own_names:
        abort(421)
    if is_public():
        request.max_content_length = _STRANGERS_FORM_BYTES
    elif shared:
        g.gm = ("secret" in session and shared.signed_in(session["secret"])) or abort(403)
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if (origin := request.headers.get("Origin")) and origin != (shared.address if shared else f"http://{host}"):
        abort(400)
    if not (is_public() or secrets.compare_digest(request.form.get("token", "").encode(), form_token().encode())):
        abort(400)


def is_stranger() -> bool:
    return desk().team is not None and "gm" not in g


def strangers_page(title: str, message: str, button: str | None = None, fields: dict[str, str] | None = None) -> str:
    """Renders a page without what the desk's own are given: the game, the forms' token and the GMs' feedback."""
    page = current_app.jinja_env.get_template("stranger.html")
    return page.render(title=title, message=message, button=button, fields=fields or {}, url_for=url_for)
