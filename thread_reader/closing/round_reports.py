"""The four reports on a round. Those of a finalized round come from what was frozen."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from engine.verdicts.results import JudgedRound
from reports.closer.draft import draft_closer
from reports.context import Context
from reports.formats.render import as_json, render
from reports.gm.corrections import Correction, result_corrections, table_corrections, turn_corrections
from reports.gm.edits import earlier_edits, edit_report
from reports.gm.summary import summary_report
from reports.players.notes import notes_report
from reports.public import public_view
from thread_reader.closing.closers import bare_closer, closer_report
from thread_reader.closing.templates import own_templates
from thread_reader.game_folder import Snapshot

REPORTS: dict[str, Callable[[JudgedRound, Context], Any]] = {
    "summary": summary_report,
    "edits": edit_report,
    "closer": lambda judged, context: draft_closer(public_view(judged), context),
    "notes": lambda judged, context: notes_report(public_view(judged), context),
}


def as_judged_today(snapshot: Snapshot, name: str, number: int) -> Any:
    """Returns a report's data by today's judgement, in the form in which it is frozen."""
    return json.loads(as_json(REPORTS[name](snapshot.judged(number), snapshot.context)))


def corrections(snapshot: Snapshot, number: int) -> list[Correction]:
    """Returns how today's judgement differs from the frozen one; nothing for a round that is not finalized."""
    if number not in snapshot.finals:
        return []
    judged, frozen = snapshot.judged(number), snapshot.finals[number].reports
    found = list(turn_corrections(frozen["summary"], as_judged_today(snapshot, "summary", number)))
    # A result that today's closer holds back has not changed for that.
    if not any(post.withheld for turn in judged.turns for post in turn.turn.posts):
        found += result_corrections(bare_closer(snapshot, number), REPORTS["closer"](judged, snapshot.context))
    return [*found, *table_corrections(snapshot.game.ledger_after(number), judged.closing)]


def report_data(snapshot: Snapshot, name: str, number: int | None) -> Any:
    """Returns the data of the summary, edits or notes. A finalized round's is plain JSON, with times as text."""
    number = snapshot.round(number).number
    final = snapshot.finals.get(number)
    data = final.reports[name] if final else REPORTS[name](snapshot.judged(number), snapshot.context)
    if name == "notes":
        return data
    return {
        **data,
        "finalized": final and {"at": final.at, "gm": final.gm},
        "corrections": corrections(snapshot, number),
        "earlier_edits": earlier_edits(snapshot.judged(number)),
    }


def round_report(snapshot: Snapshot, name: str, number: int | None, form: str, as_page: bool = True) -> str:
    """Renders one of the four reports. Of those that are not the closer, only the notes use the GM's templates."""
    if name == "closer":
        return closer_report(snapshot, number, form, as_page=as_page)
    number = snapshot.round(number).number
    data, stored = report_data(snapshot, name, number), number in snapshot.finals
    with own_templates(snapshot.config) if name == "notes" else nullcontext() as own:
        return render(name, data, form, snapshot.game.setup.when, own, stored, as_page)
