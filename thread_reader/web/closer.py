"""The closer: its preview, the GM's own text, copying it out, and finalizing the round."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from reports.closer.narration import ADDED, LEFT_OUT
from thread_reader.closing import closers, finalizing, narrating
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import Snapshot
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, gm, prefixed, text

pages = Blueprint("closer", __name__)

_FRAMES: dict[str, closers.Frame] = {"closer": "closer", "opener": "opener", "notice": "notice"}


@pages.get("/round/<int:number>/closer")
def closer(number: int) -> str:
    snapshot, frame = desk().snapshot, _FRAMES.get(request.args.get("as", ""), "closer")
    bbcode = {section.id: section.text for section in closers.closer_sections(snapshot, number, "bbcode", frame)}
    undecided, refusal = [], None
    try:
        if number not in snapshot.finals:
            undecided = finalizing.undecided(snapshot, finalizing.round_to_finalize(snapshot, number))
    except UserError as error:
        refusal = error.message
    return render_template(
        "closer.html",
        shown_as=frame,
        sections=[
            (section, bbcode.get(section.id, ""))
            for section in closers.closer_sections(snapshot, number, "html", frame)
        ],
        parts=closers.closer_parts(snapshot, number, frame),
        warnings=closers.closer_warnings(snapshot, number, frame),
        own=closers.narration(snapshot, number, frame),
        undecided=undecided,
        refusal=refusal,
    )


def _write(number: int, code: str, words: str, seen: Snapshot) -> None:
    if words:
        narrating.narrate(desk().folder, number, code, words, seen=seen)
    else:
        narrating.clear_narration(desk().folder, number, code)


@pages.post("/round/<int:number>/narrate")
def narrate(number: int) -> Response:
    """Stores only the boxes that this tab has changed, so that another tab's text is not written over unseen."""
    seen = desk().snapshot
    stored = seen.narration.get(number, {})
    typed = prefixed("text:")
    changed = [code for code in typed if typed[code] not in (text(f"was:{code}"), stored.get(code, ""))]
    clashing = [code for code in changed if stored.get(code, "") != text(f"was:{code}")]
    for code in (code for code in changed if code not in clashing):
        _write(number, code, typed[code], seen)
    if text("how") == "rest" and not clashing:
        for gap in closers.narration(desk().snapshot, number).gaps:
            changed.append(gap.code)
            _write(number, gap.code, LEFT_OUT, seen)
    if clashing:
        theirs = " ".join(f"“{stored.get(code, '')}”" for code in clashing)
        raise UserError(
            f"Another tab has written there meanwhile: {theirs} Your text is still in its box; save again to use it."
        )
    return done("Your text is saved." if changed else "Nothing had changed.")


@pages.post("/round/<int:number>/reword")
def reword(number: int) -> Response:
    how, code = text("how"), text("code")
    if how != "drop" and not text("words"):
        raise UsageError("Type your words first.")
    key = code + ADDED if how == "add" else code
    _write(number, key, LEFT_OUT if how == "drop" else text("words"), desk().snapshot)
    return done("Your text is saved.")


@pages.post("/round/<int:number>/finalize")
def finalize(number: int) -> Response:
    snapshot = desk().snapshot
    if len(finalizing.undecided(snapshot, number)) > request.form.get("confirmed", 0, type=int):
        raise UserError("More is undecided than this page showed; look at the list again.")
    finalizing.finalize(desk().folder, number, gm(), confirmed=True, seen=snapshot)
    return done(f"Round {number} is finalized.")


@pages.post("/round/<int:number>/reopen")
def reopen(number: int) -> Response:
    return done(f"Round {finalizing.reopen(desk().folder, number, gm())} is open to rulings again.")
