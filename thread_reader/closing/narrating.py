"""Stores, clears and moves the GM's own text for a closer."""

import re

from reports.closer.narration import LEFT_OUT
from reports.closer.parts import ADDED, AS_IT_WAS, INSTEAD
from thread_reader import remedies
from thread_reader.closing.closers import Narration, narration
from thread_reader.errors import UsageError, UserError
from thread_reader.files import is_plain_text
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.store.narration import store_narration

LONGEST_TEXT = 100_000
# The notice's own words already take the place of its sentence, and the calendar is a gap in some openers.
_NEVER_REPLACED = ("notice", "calendar")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ud800-\udfff]")


def _slot_key(own: Narration, code: str, add: bool, whole: bool = False) -> str:
    code = code.strip(" ()").upper()
    slot = next((slot for slot in own.slots if slot.code == code.rstrip(ADDED + INSTEAD)), None)
    if slot is None:
        raise UserError(f"The closer of round {own.round} has no place called {code}; ", remedies.SEE_PLACES, ".")
    if add or code.endswith(ADDED):
        return slot.code + ADDED if slot.within is None else slot.code
    is_section = slot.kind == "section" and slot.section not in _NEVER_REPLACED
    return slot.code + INSTEAD if is_section and (whole or code.endswith(INSTEAD)) else slot.code


def _stored_key(snapshot: Snapshot, number: int, code: str, add: bool = False) -> str:
    code, texts = code.strip(" ()").upper(), snapshot.narration.get(number, {})
    keys = (code + ADDED,) if add else (code + INSTEAD, code, code + ADDED)
    found = next((key for key in keys if key in texts), None)
    if found is None:
        raise UserError(f"You have no text for {code} in round {number}; `thread-reader narrate` lists what you have.")
    return found


def _store(folder: GameFolder, number: int, texts: dict[str, str]) -> int:
    with folder.database.writing() as connection:
        for code, text in texts.items():
            store_narration(connection, number, code, text, folder.clock())
    return number


def narrate(
    folder: GameFolder, number: int | None, code: str, text: str, add: bool = False, seen: Snapshot | None = None
) -> int:
    """Fills a gap, replaces a sentence or heads a section; with `add`, follows either. Returns the round.

    The text `narration.LEFT_OUT` takes the gap, sentence or section out. With `narration.INSTEAD` after its code, a
    section has the text in place of its results.
    """
    if not is_plain_text(text):
        raise UsageError("This is not plain text; copy your words into a .txt file.")
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters; check that it is right.")
    if not (text := _CONTROL.sub("", text).strip()):
        raise UsageError("The text is empty; use --drop to leave that part out, or --clear to go back to the draft.")
    own = narration(seen or folder.snapshot(), number)
    key = _slot_key(own, code, add, whole=text == LEFT_OUT)
    places = (slot for slot in own.slots if slot.code == key.removesuffix(ADDED))
    drafts = {
        slot.code + AS_IT_WAS: slot.within or slot.draft for slot in places if slot.within or slot.kind == "sentence"
    }
    return _store(folder, own.round, {key: text} | drafts)


def erase_narration(folder: GameFolder, number: int, key: str) -> None:
    """Removes just the text that is stored under a key, if there is any."""
    _store(folder, number, {key: ""})


def clear_narration(folder: GameFolder, number: int | None, code: str, add: bool = False) -> int:
    snapshot = folder.snapshot()
    number = snapshot.round(number).number
    return _store(folder, number, {_stored_key(snapshot, number, code, add): ""})


def move_narration(folder: GameFolder, number: int | None, source: str, code: str, add: bool = False) -> int:
    snapshot = folder.snapshot()
    own = narration(snapshot, number)
    old = _stored_key(snapshot, own.round, source)
    new = _slot_key(own, code, add or old.endswith(ADDED))
    return _store(folder, own.round, {old: "", new: snapshot.narration[own.round][old]})
