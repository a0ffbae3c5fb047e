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

from engine.remedies import Message, for_desk
from thread_reader.closing.agenda import current_round
from thread_reader.errors import UsageError
from thread_reader.fetching import polling
from thread_reader.importing.checklist import bookmarklet, items
from thread_reader.importing.pages import import_pages
from thread_reader.importing.paste import pastes, store_paste, strike_warnings, take_back, thread_for_paste
from thread_reader.spreadsheets.views import latest
from thread_reader.web.desk import Said, desk
from thread_reader.web.forms import answer, done, text, ticked, whole_number
from thread_reader.web.ledger import offer_sheet

pages = Blueprint("inbox", __name__)

_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass
class Dropped:
    """The files of a form. Saved pages are in `folder`, each in a folder of its own so that equal names can stay."""

    folder: Path
    pages: list[Path] = field(default_factory=list)
    sheets: list[tuple[bytes, str]] = field(default_factory=list)


@contextmanager
def dropped() -> Iterator[Dropped]:
    times = dict(enumerate(text("file_times").split(",")))
    with tempfile.TemporaryDirectory() as home:
        files = Dropped(Path(home))
        for index, file in enumerate(file for file in request.files.getlist("files") if file.filename):
            name = (
                re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(str(file.filename)).name)[-80:].strip(". ") or "page"
            )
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


def _without_folders(message: str, files: Dropped) -> str:
    return re.sub(re.escape(str(files.folder)) + r"[\\/]\d+[\\/]", "", for_desk(message))


def _store_pages(files: Dropped) -> Said:
    try:
        result = import_pages(desk().folder, files.pages, _seen_at(), ticked("redate"))
    except UsageError as error:
        raise UsageError(_without_folders(error.message, files)) from None
    lines = [f"Pages stored: {result.pages}. New or changed posts: {result.new_versions}."] if result.pages else []
    lines += [*(Message(f"{refused.name}: ", refused.error.message) for refused in result.refused), *result.doubts]
    if result.undated:
        lines.append(
            f"For {len(result.undated)} of them the time of saving is not known, so they cannot prove a late edit."
        )
    return Said([_without_folders(line, files) for line in lines], failed=bool(result.refused))


def _store_paste() -> str:
    folder = desk().folder
    thread = thread_for_paste(folder, text("role") or "actions")
    if thread is None:
        raise UsageError("The game has no dice thread; add its address under Settings.")
    if not (text("author") and text("posted_at")):
        raise UsageError("A pasted post needs its author and the time of posting.")
    known = desk().snapshot.game.members.has_posted(text("author"))
    new = store_paste(
        folder,
        thread,
        text("author"),
        desk().folder.past_time(text("posted_at")),
        text("post"),
        desk().clock() if ticked("fresh") else None,
    )
    stranger = (
        f" No earlier post is by {text('author')}, so check the spelling; Bring in can take it back."
        if not known
        else ""
    )
    stored = "The post is stored." if new else "That text of the post was stored already."
    return " ".join((stored + stranger, *strike_warnings([] if text("strikes_marked") else [text("post")])))


def take_in(files: Dropped, *first: str) -> Response:
    """Stores whatever a form has brought, and leads on to a sheet's preview or to the round."""
    said = _store_pages(files) if files.pages else Said([])
    lines = [*first, *said.lines, *([_store_paste()] if text("post") else [])]
    if not (lines or files.sheets):
        raise UsageError("Choose some files, or paste a post.")
    lines += [f"{name} was not read: bring in one sheet at a time." for _, name in files.sheets[1:]]
    number = current_round(desk().snapshot) or desk().folder.config.game.first_round or latest(desk().snapshot)[0]
    to = (
        offer_sheet(*files.sheets[0], number)
        if files.sheets
        else url_for("inbox.inbox" if said.failed else "queue.home")
    )
    return answer(Said(lines, said.failed), to)


@pages.get("/pages")
def inbox() -> str:
    snapshot = desk().snapshot
    number = current_round(snapshot)
    round_ = snapshot.round(number) if number else snapshot.game.rounds[-1]
    return render_template(
        "inbox.html",
        items=items(snapshot, round_, desk().clock()),
        bookmarklet=bookmarklet(),
        config=snapshot.config,
        pastes=pastes(desk().folder),
    )


@pages.post("/pages")
def bring_in() -> Response:
    with dropped() as files:
        return take_in(files)


@pages.post("/pages/unpaste")
def unpaste() -> Response:
    return done(f"Took back {take_back(desk().folder, whole_number('paste', 'The post') or 0)}.")


@pages.post("/poll")
def poll() -> Response:
    haul = polling.poll(desk().folder, lambda _: None)
    said = [
        f"Pages read: {haul.pages}. New or changed posts: {haul.new_versions}.",
        *([polling.AS_GUEST] if haul.as_guest else []),
    ]
    return done(*said, to=url_for("queue.home"))
