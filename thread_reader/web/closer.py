"""The closer: its preview, the GM's own text, copying it out, and finalizing the round."""

import re

from flask import Blueprint, render_template, request
from werkzeug import Response

from engine.memo import digest
from grammar.inflection import counted
from reports.closer.narration import LEFT_OUT
from reports.closer.parts import ADDED, INSTEAD
from reports.formats.render import as_json
from reports.wording import clipped
from thread_reader.closing import closers, finalizing, narrating
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import Snapshot
from thread_reader.maps.views import map_for_closer
from thread_reader.web.closer_boxes import gap_label, sections_with_boxes, waits_for_gm
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, gm, prefixed, text, text_of

pages = Blueprint("closer", __name__)

_FRAMES: dict[str, closers.Frame] = {"closer": "closer", "opener": "opener", "notice": "notice"}


def _results_digest(snapshot: Snapshot, number: int) -> str:
    return digest(as_json(closers.bare_closer(snapshot, number)))


def _undecided(snapshot: Snapshot, number: int) -> list[finalizing.Undecided]:
    return [each for each in finalizing.undecided(snapshot, number) if not each.stands]


@pages.get("/round/<int:number>/closer")
def closer(number: int) -> str:
    snapshot, frame = desk().snapshot, _FRAMES.get(request.args.get("as", ""), "closer")
    own = closers.narration(snapshot, number, frame)
    bbcode, html = (
        {section.id: _without_codes(section.text) for section in closers.closer_sections(snapshot, number, form, frame)}
        for form in ("bbcode", "html")
    )
    undecided, refusal = [], None
    try:
        if number not in snapshot.finals:
            undecided = _undecided(snapshot, finalizing.round_to_finalize(snapshot, number))
    except UserError as error:
        refusal = error.message
    return render_template(
        "closer.html",
        shown_as=frame,
        sections=list(sections_with_boxes(snapshot, own, frame)),
        bbcode=bbcode,
        html=html,
        parts=list(map(_without_codes, closers.closer_parts(snapshot, number, frame))),
        warnings=closers.closer_warnings(snapshot, number, frame),
        own=own,
        has_unsettled=any(map(waits_for_gm, own.gaps)),
        results=_results_digest(snapshot, number),
        drawn_map=map_for_closer(snapshot, number) if frame != "notice" else None,
        undecided=undecided,
        refusal=refusal,
    )


def _without_codes(post: str) -> str:
    """Returns a post without the codes of its gaps, which only commands ask for."""
    return re.sub(r"«GM: ([^»]*) \([A-Z]+\)»", lambda gap: f"«GM: {gap_label(gap[1])}»", post)


def _stored(number: int, key: str) -> str:
    return desk().snapshot.narration.get(number, {}).get(key, "")


def _store(number: int, texts: dict[str, str]) -> None:
    """Stores texts by their keys. An empty one goes back to the draft."""
    seen = desk().snapshot
    for key, words in texts.items():
        with about(f"text:{key}"):
            if words:
                narrating.narrate(desk().folder, number, key, words, seen=seen)
            else:
                narrating.erase_narration(desk().folder, number, key)


def _write(number: int, texts: dict[str, str], said: str) -> Response:
    """Stores texts, and answers the form with an offer to undo that."""
    before = {key: _stored(number, key) for key in texts}
    _store(number, texts)
    after = {key: _stored(number, key) for key in texts}

    def undo() -> None:
        if after != {key: _stored(number, key) for key in texts}:
            raise UserError("That text has changed again since, so nothing was undone.")
        _store(number, before)

    return done(said, undo=undo if texts else None)


@pages.post("/round/<int:number>/narrate")
def narrate(number: int) -> Response:
    """Stores only the boxes that this tab has changed, so that another tab's text is not written over unseen.

    A box's `was:` is its text as the tab knows it. There are two if the tab is closed while a save is under way.
    """
    was = {key: [text_of(each) for each in request.form.getlist(f"was:{key}")] for key in prefixed("text:")}
    changed = {
        key: words for key, words in prefixed("text:").items() if was[key] != [words] and words != _stored(number, key)
    }
    clashing = [key for key in changed if _stored(number, key) not in was[key]]
    if clashing:
        _store(number, {key: words for key, words in changed.items() if key not in clashing})
        theirs = " ".join(f"“{_stored(number, key)}”" for key in clashing)
        with about(f"text:{clashing[0]}"):
            raise UserError(
                f"Another tab has written there meanwhile: {theirs} "
                "Your text is still in its box; press “Save your words” to use it instead."
            )
    if text("how") == "rest":
        slots = closers.narration(desk().snapshot, number, _FRAMES.get(text("as"), "closer")).slots
        gaps = (slot for slot in slots if slot.kind == "gap" and not slot.optional)
        empty = {gap.code: LEFT_OUT for gap in gaps if not changed.get(gap.code, gap.text)}
        return _write(
            number, changed | empty, f"Your text is saved, and the closer leaves out {counted(len(empty), 'gap')}."
        )
    return _write(number, changed, "Your text is saved.")


@pages.post("/round/<int:number>/reword")
def reword(number: int) -> Response:
    """Adds to a sentence or a section, replaces it, leaves it out or puts it back. The GM's own text stays."""
    how, words = text("how"), text("words")
    slots = closers.narration(desk().snapshot, number).slots
    slot = next((slot for slot in slots if slot.code == text("code")), None)
    if slot is None:
        with about("code"):
            raise UserError("That part of the draft has changed or gone since it was shown; choose it again.")
    is_section, place = slot.kind == "section", f"“{clipped(slot.draft, 80)}”"
    key = slot.code + (ADDED if how == "add" else INSTEAD if is_section and how != "head" else "")
    stored = _stored(number, key)
    if how == "back":
        if stored != LEFT_OUT:
            raise UserError(f"{place} is not left out any more.")
        return _write(number, {key: ""}, f"{place} is in the closer again.")
    with about("words"):
        if bool(words) == (how == "drop"):
            raise UsageError("To leave it out, empty the box of your words." if words else "Type your words first.")
    instead = _stored(number, slot.section.upper() + INSTEAD)
    with about("code"):
        if (instead and not is_section) or (instead == LEFT_OUT and how in ("add", "head")):
            raise UserError("That would not show, since its section is left out or replaced; bring that back first.")
        if how == "head" and not is_section:
            raise UsageError("Only a section has a head; choose one, or add after the sentence.")
        if how in ("replace", "drop") and stored not in ("", LEFT_OUT):
            raise UserError(f"Your own words stand in place of {place} already; change or empty them in the draft.")
    if how == "drop":
        return _write(number, {key: LEFT_OUT}, f"{place} is left out.")
    kept = f"{stored}\n" if stored not in ("", LEFT_OUT) else ""
    where = {"add": "after", "head": "at the head of"}.get(how, "in place of")
    return _write(number, {key: kept + words}, f"Your words stand {where} {place}.")


@pages.post("/round/<int:number>/finalize")
def finalize(number: int) -> Response:
    snapshot = desk().snapshot
    if text("results") != _results_digest(snapshot, number):
        raise UserError("The round is not finalized: its results have changed since they were shown. Look them over.")
    if len(_undecided(snapshot, number)) > request.form.get("confirmed", 0, type=int):
        raise UserError("More is undecided than this page showed; look at the list again.")
    finalizing.finalize(desk().folder, number, gm(), confirmed=True, seen=snapshot)
    is_last = number + 1 in desk().snapshot.coming_rounds
    onward = f"Next, open round {number + 1} on the forum, and bring that page in." if is_last else ""
    return done(
        f"Round {number} is finalized. {onward}".strip(), undo=lambda: finalizing.reopen(desk().folder, number, gm())
    )


@pages.post("/round/<int:number>/reopen")
def reopen(number: int) -> Response:
    return done(f"Round {finalizing.reopen(desk().folder, number, gm())} is open to rulings again.")
