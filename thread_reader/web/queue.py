"""The round: what needs the GM, who has posted, and how the watcher is doing."""

from collections.abc import Sequence

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from reports.gm.edits import edit_report
from reports.gm.rulings import rulings_of, verdict_words
from reports.wording import players_named
from thread_reader.closing.agenda import current_round, discoveries, is_plainly_invalid, queue_length, to_decide
from thread_reader.closing.round_reports import report_data
from thread_reader.closing.stages import Progress, round_progress
from thread_reader.importing.pages_needed import round_pages
from thread_reader.rulings.dice import owed_rolls
from thread_reader.watcher.schedule import round_closes
from thread_reader.watcher.status import watcher_status
from thread_reader.web.buttons import changes_nothing
from thread_reader.web.coming import coming_page
from thread_reader.web.desk import desk
from thread_reader.web.forms import ruled, ruling_maker

pages = Blueprint("queue", __name__)
pages.add_app_template_filter(players_named)
pages.add_app_template_filter(verdict_words)


@pages.app_template_filter()
def yes_then_no(options: Sequence[str]) -> list[str]:
    """Returns a question's answers in an order that gives Yes and No the same place and key in every question."""
    return sorted(options, key=lambda option: {"yes": 0, "no": 1}.get(option, 2) if "yes" in options else 0)


@pages.get("/")
def home() -> Response:
    snapshot, said = desk().snapshot, request.args.get("said")
    if not snapshot.game.histories:
        return redirect(url_for("inbox.inbox", said=said))
    return redirect(url_for("queue.round_", number=current_round(snapshot) or snapshot.coming_rounds[0], said=said))


@pages.app_template_global("round_progress")
def progress(number: int) -> Progress | None:
    """Returns how far a round has come, or None if it is neither judged nor to come."""
    snapshot = desk().snapshot
    is_known = number in snapshot.coming_rounds or any(each.number == number for each in snapshot.game.judged_rounds)
    return round_progress(snapshot, number) if is_known else None


@pages.post("/round/<int:number>/close-now")
def close_now(number: int) -> Response:
    return ruled(*ruling_maker(number, "The later deadline was ended early.").end_later_deadlines())


@pages.get("/round/<int:number>")
def round_(number: int) -> str:
    snapshot, watcher = desk().snapshot, desk().watcher
    if number in snapshot.coming_rounds:
        return coming_page(number)
    summary, found = report_data(snapshot, "summary", number), snapshot.round(number)
    final = number in snapshot.finals
    unruled = [] if final else summary["needs_gm"]
    missing = [
        page for page in round_pages(snapshot.game, found) if not page.stored and snapshot.thread_url(page.thread)
    ]
    return render_template(
        "round.html",
        summary=summary,
        findings=[item for item in unruled if not is_plainly_invalid(item)],
        invalid=list(filter(is_plainly_invalid, unruled)),
        slips=[item for item in unruled if item["player"] and changes_nothing(item)],
        discoveries=[] if final else discoveries(snapshot.judged(number)),
        edits=edit_report(snapshot.judged(number), snapshot.context)["edits"],
        to_decide=[] if final else to_decide(summary),
        count=0 if final else queue_length(summary),
        requests=None if final else owed_rolls(snapshot, number),
        ahead={later: made for later in snapshot.coming_rounds if (made := rulings_of(later, snapshot.game.setup))},
        close=round_closes(snapshot).get(number),
        status=watcher_status(desk().folder, snapshot),
        watcher=watcher and watcher.health(),
        has_pastes=any(post.latest.is_pasted for post in snapshot.game.posts_in(found)),
        missing=[(page, snapshot.page_url(page.thread, page.number)) for page in missing],
    )
