"""The round: what needs the GM, who has posted, and how the watcher is doing."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from reports.gm.edits import edit_report
from thread_reader.closing.agenda import current_round, discoveries, to_decide
from thread_reader.closing.round_reports import report_data
from thread_reader.importing.pages_needed import round_pages
from thread_reader.rulings.dice import owed_rolls
from thread_reader.watcher.schedule import round_closes
from thread_reader.watcher.status import watcher_status
from thread_reader.web.buttons import changes_nothing
from thread_reader.web.desk import desk

pages = Blueprint("queue", __name__)


@pages.get("/")
def home() -> Response:
    number = current_round(desk().snapshot)
    said = request.args.get("said")
    return redirect(url_for("queue.round_", number=number, said=said) if number else url_for("inbox.inbox", said=said))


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
        discoveries=[] if final else discoveries(snapshot.judged(number)),
        edits=edit_report(snapshot.judged(number), snapshot.context)["edits"],
        to_decide=[] if final else to_decide(summary),
        requests=None if final else owed_rolls(snapshot, number),
        close=round_closes(snapshot).get(number),
        status=watcher_status(desk().folder, snapshot),
        watcher=watcher and watcher.health(),
        missing=[(page, snapshot.page_url(page.thread, page.number)) for page in missing],
    )
