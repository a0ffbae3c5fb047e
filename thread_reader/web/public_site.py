"""The players' site on a shared desk, and the limits that keep a flood from delaying the GMs or the poll."""

import mimetypes
import secrets
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from flask import Blueprint, abort, current_app, redirect, request, session
from werkzeug import Response

from thread_reader.sharing.worker import BusyError, Worker
from thread_reader.web.access import public, strangers_page
from thread_reader.web.desk import desk
from thread_reader.web.forms import text
from thread_reader.web.public_game import PublicGame

T = TypeVar("T")
pages = Blueprint("public_site", __name__, url_prefix="/public")

MAX_DRAFT = 30_000
DRAFT_SECONDS = 5.0
REFUSAL_SECONDS = 2.0
# How many requests may wait: for each of the two workers, and to be refused. Each holds one of the server's threads.
_PLACES, _REFUSAL_PLACES = 64, 128
PUBLIC_THREADS = 2 * _PLACES + _REFUSAL_PLACES
_GAME_SECONDS = 240.0
_DRAFTS_A_MINUTE = {"browser": 20, "without cookie": 120, "all": 300}
_RETRY = {"Retry-After": "60"}


class PublicWork:
    """The site's workers and limits. Pages and drafts have a worker each, so a flood of drafts leaves pages free."""

    def __init__(self, config_path: Path) -> None:
        from limits import RateLimitItemPerMinute, storage, strategies

        self.files = Worker(partial(PublicGame, config_path), _PLACES)
        self.drafts = Worker(partial(PublicGame, config_path), _PLACES)
        self._refusals = threading.Semaphore(_REFUSAL_PLACES)
        self._limiter = strategies.MovingWindowRateLimiter(storage.MemoryStorage())
        self._rates = {name: RateLimitItemPerMinute(count) for name, count in _DRAFTS_A_MINUTE.items()}

    def admits_draft(self, visitor: str | None) -> bool:
        """Counts a draft. Browsers are told apart by a cookie, since all have the tunnel's address."""
        own, everyone = self._rates["browser" if visitor else "without cookie"], self._rates["all"]
        has_room = self._limiter.test(everyone, "all")
        return has_room and self._limiter.hit(own, visitor or "") and self._limiter.hit(everyone, "all")

    def delay_refusal(self) -> None:
        """Waits, if a thread can be spared. A flood that is refused at once comes straight back, and slows the GMs."""
        if self._refusals.acquire(blocking=False):
            time.sleep(REFUSAL_SECONDS)
            self._refusals.release()


def _work() -> PublicWork:
    found: PublicWork = current_app.extensions.get("public work") or abort(404)
    return found


def _ask(worker: Worker[PublicGame], job: Callable[[PublicGame], T], seconds: float = _GAME_SECONDS) -> T:
    with worker.turn():
        worker.run(partial(PublicGame.refresh, now=desk().clock()), _GAME_SECONDS)
        return worker.run(job, seconds)


def _try_later(title: str, message: str, status: int) -> Response:
    """Refuses a request without a worker's help. A draft stays in the page, to be sent again."""
    _work().delay_refusal()
    kept = {name: text(name) for name in ("player", "draft")} if request.method == "POST" else None
    page = strangers_page(title, message, "Check it again" if kept else None, kept)
    return Response(page, status, _RETRY, "text/html")


@pages.errorhandler(BusyError)
def _on_busy(_: BusyError) -> Response:
    return _try_later("The site is busy", "Too many are asking at once. Try again in a minute.", 503)


@pages.get("")
@public
def without_slash() -> Response:
    return redirect("/public/")


@pages.get("/")
@pages.get("/<name>")
@public
def file(name: str = "index.html") -> Response:
    if (content := _ask(_work().files, partial(PublicGame.file, name=name))) is None:
        abort(404)
    # The second header lets a forum post show the map.
    headers = {"Cache-Control": "no-cache", "Cross-Origin-Resource-Policy": "cross-origin"}
    response = Response(content, headers=headers, mimetype=mimetypes.guess_type(name)[0])
    response.add_etag()
    return response.make_conditional(request)


@pages.get("/check")
@public
def draft_form() -> Response:
    page = _ask(_work().drafts, PublicGame.form)
    session.setdefault("visitor", secrets.token_urlsafe(8))
    return Response(page, mimetype="text/html")


@pages.post("/check")
@public
def check_draft() -> Response:
    work, player, draft = _work(), text("player")[:200], text("draft")

    def refuse(problem: str, status: int) -> Response:
        page = _ask(work.drafts, partial(PublicGame.form, player=player, draft=draft, problem=problem))
        return Response(page, status, mimetype="text/html")

    if not work.admits_draft(session.get("visitor")):
        return _try_later("Too many drafts", "A great many drafts were checked just now. Try again in a minute.", 429)
    if len(draft) > MAX_DRAFT:
        return refuse(f"This draft is longer than {MAX_DRAFT:,} characters; leave out some of the story.", 413)
    try:
        page, is_checked = _ask(work.drafts, partial(PublicGame.answer, player=player, draft=draft), DRAFT_SECONDS)
    except TimeoutError:
        return refuse("This draft took too long to read; leave out the story, or try again later.", 503)
    return Response(page, 200 if is_checked else 422, mimetype="text/html")
