"""Bringing in saved pages, sheets and pasted text, and asking about pages of a thread that the game does not list."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PureWindowsPath

from flask import Blueprint, g, render_template, request, url_for
from werkzeug import Response

from engine.remedies import GmMessage
from grammar.inflection import counted
from thread_reader.closing.agenda import current_round
from thread_reader.config.schema import ThreadTable
from thread_reader.errors import UsageError, UserError
from thread_reader.importing.checklist import bookmarklet
from thread_reader.importing.pages import UnlistedThreadError, import_saved
from thread_reader.importing.paste import describe_pastes
from thread_reader.importing.saved import SavedPage, Unreadable, pages_in_data
from thread_reader.importing.saved_threads import SavedThread, saved_threads
from thread_reader.new_game import names_in
from thread_reader.spreadsheets.views import shown_round
from thread_reader.web.desk import Feedback, desk
from thread_reader.web.forms import about, redirect_with, text, ticked
from thread_reader.web.forum import pages_to_save, what_was_read
from thread_reader.web.ledger import offer_sheet
from thread_reader.web.pastes import take_paste
from thread_reader.web.progress import own_folder, slow_work
from thread_reader.web.settings import change_threads, thread_at
from thread_reader.web.stored_pages import stored_copies, undo_since

pages = Blueprint("inbox", __name__)
pages.add_app_template_filter(counted)

_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass
class Uploads:
    """The files of a form, with any zip unpacked."""

    pages: list[SavedPage | Unreadable] = field(default_factory=list)
    sheets: list[tuple[bytes, str]] = field(default_factory=list)


@dataclass
class _Outcome:
    """What became of a form's pages. The `unsorted` ones are of threads that the game does not list."""

    lines: list[str] = field(default_factory=list)
    failed: bool = False
    unsorted: list[SavedPage] = field(default_factory=list)


def uploads() -> Uploads:
    times, files = dict(enumerate(text("file_times").split(","))), Uploads()
    with slow_work("Opening the files"):
        for index, file in enumerate(file for file in request.files.getlist("files") if file.filename):
            name, stamp = PureWindowsPath(str(file.filename)).name[-80:] or "page", times.get(index, "")
            if name.casefold().endswith(_SHEETS):
                files.sheets.append((file.read(), name))
            else:
                is_dated = re.fullmatch(r"[0-9]{10}", stamp)
                saved_at = datetime.fromtimestamp(int(stamp), UTC) if is_dated else desk().clock()
                files.pages += pages_in_data(name, file.read(), saved_at)
    return files


def counting(
    found: Sequence[SavedPage | Unreadable], report: Callable[[str], None]
) -> Iterator[SavedPage | Unreadable]:
    for number, saved in enumerate(found, 1):
        report(f"Reading page {number} of {len(found)}")
        yield saved
    report("Working out the game")


def _seen_at() -> datetime | None:
    if text("seen_at") or text("seen") == "at":
        with about("seen_at"):
            return desk().folder.past_time(text("seen_at"))
    return desk().clock() if text("seen") else None


def _store_pages(found: Sequence[SavedPage | Unreadable], seen_at: datetime | None) -> _Outcome:
    folder = own_folder()
    with slow_work("Reading the pages") as report:
        result = import_saved(folder, counting(found, report), seen_at, ticked("redate"))
    unlisted = {each.name for each in result.refused if isinstance(each.error, UnlistedThreadError)}
    refused = [each for each in result.refused if not isinstance(each.error, UnlistedThreadError)]
    lines = [what_was_read(result.pages, result.new_versions)] if result.pages else []
    lines += [*(GmMessage(f"{each.name}: ", each.error.message) for each in refused), *result.doubts]
    if result.undated:
        lines.append(
            f"It is not known when {counted(len(result.undated), 'page')} of these "
            f"{'were' if result.undated[1:] else 'was'} saved. The posts count, but a late edit cannot be proved. "
            "You can give the time under “Stored pages”."
        )
    unsorted = [saved for saved in found if isinstance(saved, SavedPage) and saved.name in unlisted]
    return _Outcome(lines, bool(refused), unsorted)


def _answer(outcome: _Outcome, undo: Callable[[], object] | None, to: str | None = None) -> Response:
    feedback = Feedback(outcome.lines, outcome.failed, undo=desk().undos.put(undo) if undo else None)
    return redirect_with(feedback, to or url_for("inbox.inbox" if outcome.failed else "queue.home"))


def store_uploads(files: Uploads, *first: str) -> Response:
    """Stores whatever a form has brought, and leads on to what must be asked about it, or to the round."""
    if not (first or files.pages or files.sheets or text("post")):
        raise UsageError("Choose some files, or paste a post.")
    before, seen_at, asks = stored_copies(), _seen_at(), {}
    pasted, confirming = take_paste() if text("post") else ([], None)
    outcome = _store_pages(files.pages, seen_at) if files.pages else _Outcome()
    outcome.lines = [*first, *outcome.lines, *pasted]
    if confirming:
        asks["The pasted text"] = confirming
    if outcome.unsorted:
        key = desk().unsorted.put((outcome.unsorted, seen_at))
        asks["What was saved from other threads"] = url_for("inbox.which_threads", key=key)
    if files.sheets:
        snapshot = desk().snapshot
        number = current_round(snapshot) or snapshot.config.game.first_round or shown_round(snapshot)[0]
        asks[files.sheets[0][1]] = offer_sheet(*files.sheets[0], number)
    if left := [*list(asks)[1:], *(name for _, name in files.sheets[1:])]:
        outcome.lines += [f"{name} was not stored; bring it in again by itself." for name in left]
        outcome.failed = True
    return _answer(outcome, undo_since(before), next(iter(asks.values()), None))


@pages.get("/pages")
def inbox() -> str:
    snapshot = desk().snapshot
    return render_template(
        "inbox.html",
        items=pages_to_save(snapshot),
        is_empty=not snapshot.game.histories,
        bookmarklet=bookmarklet(),
        config=snapshot.config,
        pastes=describe_pastes(desk().folder),
    )


@pages.post("/pages")
def bring_in() -> Response:
    return store_uploads(uploads())


def _unsorted(key: str | None) -> tuple[list[SavedThread], datetime | None]:
    if (held := desk().unsorted.get(key)) is None:
        raise UserError("Those pages are no longer at hand; drop them again under “Bring in”.")
    vocabulary = desk().folder.config.pack.vocabulary
    with slow_work("Sorting the pages") as report:
        return saved_threads(counting(held[0], report), vocabulary), held[1]


@pages.get("/pages/threads")
def which_threads() -> str:
    threads, config = _unsorted(request.args.get("key"))[0], desk().folder.config
    lacks_actions = not any(thread.url for thread in config.settings.threads if thread.role == "actions")
    return render_template(
        "threads.html",
        threads=threads,
        likely=[
            "actions" if lacks_actions and thread is threads[0] else "dice" if thread.is_mostly_rolls else "none"
            for thread in threads
        ],
        is_new=not desk().snapshot.game.histories,
        config=config,
    )


def _in_order(added: Sequence[tuple[SavedThread, ThreadTable]]) -> list[ThreadTable]:
    """Returns the game's threads with the new ones, oldest first. One with an address replaces one without."""
    game, roles = desk().snapshot.game, {table.role for _, table in added}
    begins = {post.thread.id: post.posted_at for post in reversed(game.histories)}
    begins |= {table.id: thread.begins for thread, table in added if thread.begins}
    kept = [thread for thread in desk().folder.config.settings.threads if thread.url or thread.role not in roles]
    return sorted([*kept, *(table for _, table in added)], key=lambda each: (each.role, begins.get(each.id, game.now)))


@pages.post("/pages/threads")
def sort_threads() -> Response:
    (threads, seen_at), added = _unsorted(text("key")), []
    for number, thread in enumerate(threads):
        if (role := text(f"role:{number}")) in ("actions", "dice"):
            with about(f"url:{number}"):
                added.append((thread, thread_at(thread.url or text(f"url:{number}"), role)))
    left_out = [f"“{thread.title}” is left out." for thread in threads if all(thread is not own for own, _ in added)]
    if not added:
        return _answer(_Outcome(left_out), None, url_for("inbox.inbox"))
    game = {"name": text("name"), "gms": names_in(text("gms"))} if "gms" in request.form else {}
    change_threads(_in_order(added), lambda document: document["game"].update(game))
    before = stored_copies()
    outcome = _store_pages([saved for thread, _ in added for saved in thread.files], seen_at)
    outcome.lines += [f"{saved.name} does not fit that address; check it under Settings." for saved in outcome.unsorted]
    outcome.failed |= bool(outcome.unsorted)
    outcome.lines += [f"Added to your threads, for {table.role}: {table.url}" for _, table in added] + left_out
    steps = g.restore_config, undo_since(before)
    return _answer(outcome, lambda: [step() for step in steps if step])
