"""The stored pages, and the forms that correct them."""

from collections.abc import Callable, Mapping

from flask import Blueprint, render_template
from werkzeug import Response

from thread_reader.closing.notices import round_to_rule_in
from thread_reader.errors import UsageError
from thread_reader.store.copies import StoredCopy, load_copies
from thread_reader.stored_pages import changing
from thread_reader.stored_pages.listing import by_batch, listed_copies
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, text, whole_number

pages = Blueprint("stored", __name__)

_CHANGES = {"withdraw-time": changing.withdraw_time, "take-back": changing.take_back, "put-back": changing.put_back}


def stored_copies() -> dict[int, StoredCopy]:
    return {copy.number: copy for copy in desk().folder.database.read(load_copies)}


def undo_since(before: Mapping[int, StoredCopy]) -> Callable[[], object] | None:
    """Returns what puts the copies that have changed since as they were, and takes back new ones, if there are any."""
    changes = changing.changes_between(before, stored_copies())
    return (lambda: changing.revert(desk().folder, changes)) if changes else None


@pages.get("/pages/stored")
def stored() -> str:
    snapshot = desk().snapshot
    return render_template(
        "stored.html",
        batches=by_batch(listed_copies(desk().folder, snapshot)),
        zone=snapshot.config.zone,
        rule_in=round_to_rule_in(snapshot),
    )


@pages.post("/pages/stored")
def change() -> Response:
    folder, number = desk().folder, whole_number("copy", "The copy")
    choice = changing.CopySelection([number] if number else [], whole_number("batch", "The batch"))
    before = stored_copies()
    if text("how") in _CHANGES:
        lines = _CHANGES[text("how")](folder, choice)
    elif text("seen_at"):
        lines = changing.set_time(folder, choice, folder.past_time(text("seen_at")))
    else:
        raise UsageError("Give the date and the time at which you loaded the pages.")
    return done(*lines, undo=undo_since(before))
