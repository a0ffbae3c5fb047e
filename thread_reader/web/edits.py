"""Edits: each changed post on a timeline, before and after, with what a dispute needs."""

from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from itertools import groupby
from pathlib import PureWindowsPath
from typing import Any

from flask import Blueprint, abort, render_template, request, send_file
from werkzeug import Response

from engine.evidence.history import History
from engine.turns.apply_rulings import finding_key, ways_to_settle
from reports.formats.render import render
from reports.gm.edits import earlier_edits, edit_report
from thread_reader.files import MAX_PAGE
from thread_reader.rulings.record import attach_proofs
from thread_reader.store.proofs import delete_proofs, load_proof, proof_names
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, text

pages = Blueprint("edits", __name__)


@dataclass(frozen=True)
class TimelineEvent:
    at: datetime
    kind: str
    text: str


def _timeline(history: History, close: datetime | None) -> list[TimelineEvent]:
    """Returns a post's events. Copies in a row with the same text, on the same side of the close, are one."""
    events = [TimelineEvent(history.posted_at, "post", "Posted")]
    if close:
        events.append(TimelineEvent(close, "close", "The round closed"))
    texts = list(dict.fromkeys(version.body and version.body.text for version in history.versions))
    sightings = history.sightings(close)
    for (shown, late), run in groupby(
        sightings, lambda s: (s.version.body and s.version.body.text, bool(close and s.sort_time > close))
    ):
        first = next(run)
        dated = "Copy" if first.at else "Undated copy, by its file's time"
        events.append(
            TimelineEvent(first.sort_time, "late-copy" if late else "copy", f"{dated}: text {texts.index(shown) + 1}")
        )
    markers = {version.edited_at: version.editor or version.author for version in history.versions if version.edited_at}
    events += [TimelineEvent(at, "edit", f"The forum marks an edit by {editor}") for at, editor in markers.items()]
    if history.gone:
        events.append(TimelineEvent(history.gone[1], "edit", "The post is gone"))
    return sorted(events, key=lambda event: event.at)


@pages.get("/round/<int:number>/edits")
def edits(number: int) -> str:
    snapshot = desk().snapshot
    game, judged = snapshot.game, snapshot.judged(number)
    report = edit_report(judged, snapshot.context)
    turns = {turn.player: turn for turn in judged.turns}
    for edit in report["edits"]:
        turn = turns[edit["player"]]
        finding = next((f for f in turn.findings if (f.code, f.post) == (edit["code"], edit["post"])), None)
        close = game.round_for_player(judged.round, turn.player).closed_at
        shared: dict[str, Any] = {"round": number, "closed_at": close, "edit": edit}
        edit |= {
            "key": finding and finding_key(finding, turn.turn, number),
            "settle": ways_to_settle(finding, turn.turn) if finding and not finding.ruling else [],
            "mend": None,
            "timeline": _timeline(game.posts[edit["post"]], close),
            "shared": {form: render("dispute", shared, form, game.setup.when) for form in ("bbcode", "markdown")},
        }
    proofs = desk().folder.database.read(proof_names)
    return render_template("edits.html", report=report, proofs=proofs, earlier=earlier_edits(judged))


@pages.post("/proofs")
def attach() -> Response:
    files = request.files.getlist("files")
    proofs = [(PureWindowsPath(file.filename).name[-100:], file.read(MAX_PAGE + 1)) for file in files if file.filename]
    if text("words"):
        proofs.append(("statement.txt", text("words").encode()))
    numbers = attach_proofs(desk().folder, text("post"), proofs)
    names = ", ".join(name for name, _ in proofs)
    return done(f"Kept with the post: {names}.", undo=lambda: desk().folder.database.write(delete_proofs, numbers))


@pages.get("/proofs/<int(max=2147483647):proof>")
def download(proof: int) -> Response:
    """Sends a proof, always as a download: a player's file must not run as a page of the desk."""
    name, data = desk().folder.database.read(load_proof, proof) or abort(404)
    return send_file(BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)
