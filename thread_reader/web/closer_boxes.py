"""The closer as the GM writes in it: with a box in the place of each gap, and of each of the GM's own texts."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from reports.closer.narration import LEFT_OUT, Slot
from reports.closer.parts import ADDED, INSTEAD
from thread_reader.closing import closers
from thread_reader.game_folder import Snapshot

# Gaps that fill themselves once the GM has done something elsewhere.
_WAITING = {
    "ruling needed": "waits for your ruling on the Round page",
    "no roll yet": "waits for its roll, or your ruling on the Round page",
    "depends on your ruling": "waits for your rulings on this turn",
    "part of this turn is not in the draft; see the summary": "part of this turn is left out; see the Round page",
    "a result is held back; see the summary": "a result is held back; see the Round page",
    "rule on this whole turn, then add its results": "waits for your ruling on the Round page",
}


def waits_for_gm(slot: Slot) -> bool:
    return slot.draft.partition(", for ")[0] in _WAITING


def gap_label(draft: str) -> str:
    """Returns what belongs in a gap, in the desk's words."""
    return _WAITING.get(draft.partition(", for ")[0], draft)


@dataclass(frozen=True)
class Box:
    """A place to write. `key` is what its text is stored under, and one that `is_due` must be filled."""

    key: str
    label: str
    text: str | None
    is_due: bool = False


def _boxes(slot: Slot) -> Iterator[Box]:
    if slot.kind == "gap":
        label = gap_label(slot.draft) + (" (optional)" if slot.optional else "")
        yield Box(slot.code, label[:1].upper() + label[1:], slot.text, not slot.optional)
    elif slot.section == "notice":
        yield Box(slot.code, "Your words, in place of the usual request to leave the actions alone", slot.text)
    elif slot.text not in (None, LEFT_OUT):
        yield Box(
            slot.code, f"{'At the head of' if slot.kind == 'section' else 'In place of'}: {slot.draft}", slot.text
        )
    if slot.instead not in (None, LEFT_OUT):
        yield Box(slot.code + INSTEAD, f"In place of: {slot.draft}", slot.instead)
    if slot.added:
        yield Box(slot.code + ADDED, f"After: {slot.draft}", slot.added)


def sections_with_boxes(
    snapshot: Snapshot, own: closers.Narration, frame: closers.Frame
) -> Iterator[tuple[closers.CloserSection, list[Markup | Box]]]:
    """Yields each section as pieces of HTML and boxes. It goes through the GM's templates, with a mark for each box."""
    mark = secrets.token_hex(8)
    boxes = {f"{mark}{n}x": box for n, box in enumerate(box for slot in own.slots for box in _boxes(slot))}
    marks = {box.key: name for name, box in boxes.items()}
    for section in closers.closer_sections(snapshot, own.round, "html", frame, marks):
        pieces = re.split(rf"({mark}\d+x)", section.text)
        # A template may print a text twice, and it gets one box.
        yield section, [boxes.pop(piece, Markup()) if n % 2 else Markup(piece) for n, piece in enumerate(pieces)]
