"""The four reports on a round."""

from collections.abc import Callable

from engine.judged import JudgedRound
from reports.closer import closer
from reports.context import Context
from reports.edits import edit_report
from reports.notes import notes
from reports.render import render
from reports.summary import summary
from thread_reader.game_folder import Snapshot

REPORTS: dict[str, Callable[[JudgedRound, Context], object]] = {
    "summary": summary,
    "edits": edit_report,
    "closer": closer,
    "notes": notes,
}


def round_report(snapshot: Snapshot, name: str, number: int | None, form: str) -> str:
    context = snapshot.context
    return render(name, REPORTS[name](snapshot.judged(number), context), form, context.setup.when)
