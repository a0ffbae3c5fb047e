"""Reading the forum from the desk, and what the top of every page says of it."""

import threading
from dataclasses import dataclass
from datetime import datetime

from flask import Blueprint, url_for
from werkzeug import Response

from grammar.inflection import counted
from thread_reader.closing.agenda import current_round
from thread_reader.errors import UserError
from thread_reader.fetching.polling import BLOCKED, LAST_FAULT, PollResult
from thread_reader.game_folder import Snapshot
from thread_reader.importing.checklist import ChecklistItem, checklist_items
from thread_reader.watcher.watch import explain
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, failed
from thread_reader.web.progress import own_folder, slow_work

pages = Blueprint("forum", __name__)

# A poll that takes longer goes on in the background.
ANSWER_SECONDS = 3.0


@dataclass(frozen=True)
class ForumFault:
    """Why the last poll failed, and the pages that the GM can save in its place."""

    text: str
    at: datetime
    is_block: bool
    to_save: list[ChecklistItem]


def pages_to_save(snapshot: Snapshot) -> list[ChecklistItem]:
    """Returns the pages of the round in hand. Once it has closed, any copy from after the close will do."""
    number, game = current_round(snapshot), snapshot.game
    round_ = snapshot.round(number) if number and number not in snapshot.finals else game.rounds[-1]
    is_being_settled = game.is_closed(round_) and round_.number not in snapshot.finals
    return checklist_items(snapshot, round_, (is_being_settled and round_.closed_at) or desk().clock())


def what_was_read(count: int, new: int) -> str:
    found = counted(new, "new or changed post") if new else "no new or changed post"
    return f"Thread Reader read {counted(count, 'page')}, and found {found}."


@pages.app_template_global()
def forum_fault() -> ForumFault | None:
    folder = desk().folder
    if not (folder.config.polls and (fault := folder.notes.get(LAST_FAULT))):
        return None
    to_save = [item for item in pages_to_save(desk().snapshot) if not (item.done or item.optional)]
    return ForumFault(fault.text, fault.at, folder.notes.get(BLOCKED) is not None, to_save)


@pages.app_context_processor
def _polls() -> dict[str, object]:
    return {"polls": desk().polls}


@pages.post("/poll")
def poll() -> Response:
    folder, polls = own_folder(), desk().polls
    outcomes: list[PollResult | Exception | None] = []

    def read() -> None:
        try:
            outcomes.append(polls.run(folder))
        except Exception as error:
            outcomes.append(error)

    with slow_work("Asking the forum"):
        (reader := threading.Thread(target=read, daemon=True)).start()
        reader.join(ANSWER_SECONDS)
    match outcomes:
        case [PollResult() as polled]:
            return done(what_was_read(polled.pages, polled.new_versions), to=url_for("queue.home"))
        case [UserError()] if folder.config.polls and folder.notes.get(LAST_FAULT):
            return failed("The forum was tried again, and could not be read.")
        case [Exception() as error]:
            return failed(explain(error))
    return done()


@pages.post("/poll/off")
def stop_polling() -> Response:
    desk().change_config(lambda document: document.setdefault("polling", {}).update(enabled=False))
    return done("The forum will be left alone. “Bring in” lists the pages to save, and Settings can undo this.")
