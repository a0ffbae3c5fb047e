"""The round: what needs the GM, who has posted, and how the watcher is doing."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.deed import WON
from engine.judged import JudgedRound
from engine.overruling import action_key
from reports.edits import edit_report
from reports.wording import label
from thread_reader.bench.dice import owed_rolls
from thread_reader.game_folder import Snapshot
from thread_reader.pages import round_pages
from thread_reader.round_reports import report_data
from thread_reader.watcher.schedule import closes
from thread_reader.watcher.status import status
from thread_reader.web.desk import desk
from thread_reader.web.words import changes_nothing

pages = Blueprint("queue", __name__)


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


def _discoveries(judged: JudgedRound) -> list[tuple[str, dict[str, str]]]:
    """The explorations whose sentence in the closer still lacks its region."""
    found = ((turn, action) for turn in judged.turns for action in turn.actions if "found" in action.entry.rule.tells)
    return [
        (turn.player, {"key": action_key(action.entry, turn.turn), "label": label(action)})
        for turn, action in found
        if action.verdict in WON and not action.tell
    ]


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
        slips=[item for item in summary["needs_gm"] if not final and item["player"] and changes_nothing(item)],
        discoveries=[] if final else _discoveries(snapshot.judged(number)),
        edits=edit_report(snapshot.judged(number), snapshot.context)["edits"],
        to_decide=[] if final else _to_decide(summary),
        owed=None if final else owed_rolls(snapshot, number),
        close=found.closed_at or dict(closes(snapshot)).get(number),
        status=status(desk().folder, snapshot),
        watcher=watcher and watcher.health(),
        missing=[(page, snapshot.page_url(page.thread, page.number)) for page in missing],
    )
