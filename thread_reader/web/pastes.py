"""Pasted posts, and the page on which the GM confirms those of a whole copied page."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from engine.evidence.copies import pasted_id
from thread_reader.errors import UsageError, UserError
from thread_reader.importing.copied_page import GuessedPost, posts_in_copy
from thread_reader.importing.paste import (
    PastedPost,
    refuse_saved_page,
    store_pastes,
    stored_ids,
    strike_warnings,
    take_back_paste,
    thread_for_paste,
)
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, prefixed, text, ticked, whole_number
from thread_reader.web.progress import own_folder, slow_work
from thread_reader.web.stored_pages import stored_copies, undo_since

pages = Blueprint("pastes", __name__)

MAX_POSTS = 200
_KEPT = ("post", "author", "posted_at", "role", "fresh", "strikes_marked")


def _thread(role: str) -> str:
    if (thread := thread_for_paste(desk().folder, role or "actions")) is None:
        raise UsageError("The game has no dice thread; add one under Settings.")
    return thread


def _store(posts: Sequence[PastedPost], given: dict[str, str]) -> list[str]:
    thread, folder = _thread(given["role"]), own_folder()
    seen_at = folder.past_time(given["fresh"]) if given["fresh"] else None
    with slow_work("Storing the posts"):
        lines = store_pastes(folder, thread, posts, seen_at)
    return [*lines, *strike_warnings([] if given["strikes_marked"] else (post.text for post in posts))]


def _post(suffix: str = "") -> PastedPost:
    for name, what in (("author", "its author"), ("posted_at", "the time of posting"), ("post", "its text")):
        with about(name + suffix):
            if not text(name + suffix):
                raise UsageError(f"Nothing was stored: each post needs {what}.")
    with about("posted_at" + suffix):
        return PastedPost(
            text("author" + suffix), desk().folder.past_time(text("posted_at" + suffix)), text("post" + suffix)
        )


def take_paste() -> tuple[list[str], str | None]:
    """Stores the form's pasted post and returns lines on it, or else returns the page that asks about it first."""
    refuse_saved_page(text("post"))
    _thread(text("role"))
    now = desk().clock()
    given = {name: text(name) for name in _KEPT} | {"fresh": now.isoformat() if ticked("fresh") else ""}
    if text("author") and text("posted_at") and len(posts_in_copy(desk().snapshot, text("post"), now)) < 2:
        return _store([_post()], given), None
    return [], url_for("pastes.found", key=desk().copied.put(given | {"at": now.isoformat()}))


def _copied(key: str | None) -> dict[str, str]:
    if (given := desk().copied.get(key)) is None:
        raise UserError("That text is no longer at hand; paste it again under “Bring in”.")
    return given


@pages.get("/pages/pasted")
def found() -> str:
    given, folder, snapshot = _copied(request.args.get("key")), desk().folder, desk().snapshot
    posts = posts_in_copy(snapshot, given["post"], folder.past_time(given["at"]))
    if len(posts) > MAX_POSTS:
        raise UserError(f"That holds more than the limit of {MAX_POSTS} posts; paste one page at a time.")
    is_split = len(posts) > bool(given["author"]) and "whole" not in request.args
    stored = stored_ids(snapshot.game) if is_split else set()
    return render_template(
        "pasted.html",
        posts=posts if is_split else [GuessedPost(None, None, given["post"])],
        is_split=is_split,
        known=[bool(p.author and p.posted_at and pasted_id(p.author, p.posted_at) in stored) for p in posts],
        given=given,
        zone=folder.config.zone,
        members=sorted({*map(snapshot.game.author, snapshot.game.histories), *folder.config.game.gms}),
    )


def _confirmed_posts() -> list[PastedPost]:
    posts: list[PastedPost] = []
    above_is_kept = False
    for number, choice in prefixed("keep:").items():
        if choice == "above" and above_is_kept:
            whole = "\n".join((posts[-1].text, text(f"heading:{number}"), text(f"post:{number}")))
            posts[-1] = replace(posts[-1], text=whole)
        elif choice == "above":
            with about(f"keep:{number}"):
                raise UsageError("Nothing was stored: a post cannot be part of one that is left out.")
        elif above_is_kept := choice == "yes":
            posts.append(_post(f":{number}"))
    return posts


@pages.post("/pages/pasted")
def confirm() -> Response:
    given, before = _copied(text("key")), stored_copies()
    if not (posts := _confirmed_posts()):
        raise UsageError("Every post is left out, so nothing was stored.")
    lines = _store(posts, given)
    given["confirmed"] = "yes"
    return done(*lines, to=url_for("queue.home"), undo=undo_since(before))


@pages.post("/pages/unpaste")
def unpaste() -> Response:
    before = stored_copies()
    line = take_back_paste(desk().folder, whole_number("paste", "The post") or 0)
    return done(f"Took back {line}. “Stored pages” can put it back.", undo=undo_since(before))
