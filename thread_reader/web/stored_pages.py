"""The stored pages, and the forms that correct them."""

from collections.abc import Callable

from flask import Blueprint, render_template
from werkzeug import Response

from thread_reader.errors import UsageError
from thread_reader.store.copies import load_copies
from thread_reader.stored_pages import changing
from thread_reader.stored_pages.listing import by_batch, listed_copies
from thread_reader.stored_pages.notices import round_to_rule_in
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, text, whole_number

pages = Blueprint("stored", __name__)

_CHANGES = {"withdraw-time": changing.withdraw_time, "take-back": changing.take_back, "put-back": changing.put_back}


def copies_in_use() -> set[int]:
    """Returns the numbers of the saved pages and pasted posts that count."""
    return {copy.number for copy in desk().folder.database.read(load_copies) if copy.batch and not copy.taken_back}


def undo_since(before: set[int]) -> Callable[[], object] | None:
    """Returns what takes back the copies that have come in since, if any have."""
    new = changing.CopySelection(sorted(copies_in_use() - before))
    return (lambda: changing.take_back(desk().folder, new)) if new.numbers else None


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
    if text("how") in _CHANGES:
        return done(*_CHANGES[text("how")](folder, choice))
    if not text("seen_at"):
        raise UsageError("Give the date and the time at which you loaded the pages.")
    return done(*changing.set_time(folder, choice, folder.past_time(text("seen_at"))))
