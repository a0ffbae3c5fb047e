"""Bringing posts in: saved pages, pasted text, and a poll."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PureWindowsPath

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from engine.remedies import GmMessage, for_desk
from thread_reader.closing.agenda import current_round
from thread_reader.errors import UsageError
from thread_reader.fetching import polling
from thread_reader.importing.checklist import bookmarklet, checklist_items
from thread_reader.importing.pages import import_pages
from thread_reader.importing.paste import (
    describe_pastes,
    store_paste,
    strike_warnings,
    take_back_paste,
    thread_for_paste,
)
from thread_reader.spreadsheets.views import shown_round
from thread_reader.web.desk import Feedback, desk
from thread_reader.web.forms import done, redirect_with, text, ticked, whole_number
from thread_reader.web.ledger import offer_sheet

pages = Blueprint("inbox", __name__)

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]')
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass
class Uploads:
    """The files of a form. Saved pages are in `folder`, each in a folder of its own so that equal names can stay."""

    folder: Path
    pages: list[Path] = field(default_factory=list)
    sheets: list[tuple[bytes, str]] = field(default_factory=list)


@contextmanager
def uploads() -> Iterator[Uploads]:
    times = dict(enumerate(text("file_times").split(",")))
    with tempfile.TemporaryDirectory() as home:
        files = Uploads(Path(home))
        for index, file in enumerate(file for file in request.files.getlist("files") if file.filename):
            name = _NOT_IN_FILE_NAMES.sub("_", PureWindowsPath(str(file.filename)).name)[-80:].strip(". ") or "page"
            if name.casefold().endswith(_SHEETS):
                files.sheets.append((file.read(), name))
                continue
            (files.folder / str(index)).mkdir()
            file.save(path := files.folder / str(index) / name)
            if re.fullmatch(r"[0-9]{10}", stamp := times.get(index, "")):
                os.utime(path, (int(stamp), int(stamp)))
            files.pages.append(path)
        yield files


def _seen_at() -> datetime | None:
    if text("seen_at") or text("seen") == "at":
        return desk().folder.past_time(text("seen_at"))
    return desk().clock() if text("seen") else None


def _without_folders(message: str, files: Uploads) -> str:
    return re.sub(re.escape(str(files.folder)) + r"[\\/]\d+[\\/]", "", for_desk(message))


def _store_pages(files: Uploads) -> Feedback:
    try:
        result = import_pages(desk().folder, files.pages, _seen_at(), ticked("redate"))
    except UsageError as error:
        raise UsageError(_without_folders(error.message, files)) from None
    lines = [f"Pages stored: {result.pages}. New or changed posts: {result.new_versions}."] if result.pages else []
    lines += [*(GmMessage(f"{refused.name}: ", refused.error.message) for refused in result.refused), *result.doubts]
    if result.undated:
        lines.append(
            f"For {len(result.undated)} of them the time of saving is not known, so they cannot prove a late edit."
        )
    return Feedback([_without_folders(line, files) for line in lines], failed=bool(result.refused))


def _store_paste() -> str:
    folder = desk().folder
    thread = thread_for_paste(folder, text("role") or "actions")
    if thread is None:
        raise UsageError("The game has no dice thread; add its address under Settings.")
    if not (text("author") and text("posted_at")):
        raise UsageError("A pasted post needs its author and the time of posting.")
    known = desk().snapshot.game.members.has_posted(text("author"))
    posted_at, seen_at = folder.past_time(text("posted_at")), desk().clock() if ticked("fresh") else None
    is_new = store_paste(folder, thread, text("author"), posted_at, text("post"), seen_at)
    lines = ["The post is stored." if is_new else "That text of the post was stored already."]
    if not known:
        lines.append(f"No earlier post is by {text('author')}, so check the spelling; Bring in can take it back.")
    return " ".join((*lines, *strike_warnings([] if text("strikes_marked") else [text("post")])))


def store_uploads(files: Uploads, *first: str) -> Response:
    """Stores whatever a form has brought, and leads on to a sheet's preview or to the round."""
    feedback = _store_pages(files) if files.pages else Feedback([])
    lines = [*first, *feedback.lines, *([_store_paste()] if text("post") else [])]
    if not (lines or files.sheets):
        raise UsageError("Choose some files, or paste a post.")
    lines += [f"{name} was not read: bring in one sheet at a time." for _, name in files.sheets[1:]]
    number = current_round(desk().snapshot) or desk().folder.config.game.first_round or shown_round(desk().snapshot)[0]
    onward = url_for("inbox.inbox" if feedback.failed else "queue.home")
    return redirect_with(
        Feedback(lines, feedback.failed), offer_sheet(*files.sheets[0], number) if files.sheets else onward
    )


@pages.get("/pages")
def inbox() -> str:
    snapshot = desk().snapshot
    number = current_round(snapshot)
    round_ = snapshot.round(number) if number else snapshot.game.rounds[-1]
    return render_template(
        "inbox.html",
        items=checklist_items(snapshot, round_, desk().clock()),
        bookmarklet=bookmarklet(),
        config=snapshot.config,
        pastes=describe_pastes(desk().folder),
    )


@pages.post("/pages")
def bring_in() -> Response:
    with uploads() as files:
        return store_uploads(files)


@pages.post("/pages/unpaste")
def unpaste() -> Response:
    return done(f"Took back {take_back_paste(desk().folder, whole_number('paste', 'The post') or 0)}.")


@pages.post("/poll")
def poll() -> Response:
    polled = polling.poll(desk().folder)
    read = f"Pages read: {polled.pages}. New or changed posts: {polled.new_versions}."
    return done(read, *([polling.AS_GUEST] if polled.as_guest else []), to=url_for("queue.home"))
