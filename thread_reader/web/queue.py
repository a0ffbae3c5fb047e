"""The round: what needs the GM, who has posted, and how the watcher is doing."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.rulings import EDIT_CODES
from reports.edits import edit_report
from thread_reader.bench.dice import owed_rolls
from thread_reader.game_folder import Snapshot
from thread_reader.pages import round_pages
from thread_reader.round_reports import report_data
from thread_reader.watcher.schedule import closes
from thread_reader.watcher.status import status
from thread_reader.web.desk import desk

pages = Blueprint("queue", __name__)

_ON_EDITS = {"waive": "Allow the edit", "uphold": "Void the post", "restore": "Use the earlier text"}
_WAYS = {
    **dict.fromkeys(EDIT_CODES, _ON_EDITS),
    "no-post": {"waive": "Excuse", "uphold": "Count as absent"},
    "posted-after-close": {"waive": "Let it count", "uphold": "Too late"},
    "post-deleted": {"waive": "Let it count", "uphold": "Withdrawn"},
    "lost-contest": {"waive": "Gains the target", "uphold": "Does not"},
    "unread-line": {"waive": "It is no action", "uphold": "Tell the player"},
}


def way_to_settle(code: str, kind: str) -> str:
    return _WAYS.get(code, {}).get(kind) or {"waive": "Let it stand", "uphold": "Uphold"}.get(kind, kind.title())


def current_round(snapshot: Snapshot) -> int | None:
    """The round to work on: the latest with turns, unless it is finalized and another has opened."""
    game = snapshot.game
    if not game.histories or not game.judged_rounds:
        return None
    number = snapshot.round(None).number
    return (
        next((r.number for r in game.judged_rounds if r.number > number), number)
        if number in snapshot.finals
        else number
    )


@pages.get("/")
def home() -> Response:
    number = current_round(desk().snapshot)
    said = request.args.get("said")
    return redirect(url_for("queue.round_", number=number, said=said) if number else url_for("inbox.inbox", said=said))


def _to_decide(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """Before the close nothing is the GM's to decide. Actions that wait are held back while rolls are owed for some."""
    owed = summary["rolls_owed"] or summary["questions"]
    items = [item for item in summary["to_resolve"] if summary["closed"] and not item["told_in_closer"]]
    return [item for item in items if (item["secret"] and not item["entered"]) or not (owed and item["waits_for"])]


@pages.get("/round/<int:number>")
def round_(number: int) -> str:
    snapshot, watcher = desk().snapshot, desk().watcher
    summary, found = report_data(snapshot, "summary", number), snapshot.round(number)
    final = number in snapshot.finals
    missing = [page for page in round_pages(snapshot.game, found) if not page.stored]
    return render_template(
        "round.html",
        summary=summary,
        findings=[] if final else summary["needs_gm"],
        edits=edit_report(snapshot.judged(number), snapshot.context)["edits"],
        to_decide=[] if final else _to_decide(summary),
        owed=None if final else owed_rolls(snapshot, number),
        close=found.closed_at or dict(closes(snapshot)).get(number),
        status=status(desk().folder, snapshot),
        watcher=watcher and watcher.health(),
        missing=[(page, snapshot.page_url(page.thread, page.number)) for page in missing],
        way_to_settle=way_to_settle,
    )
