"""What the GM has ruled. A ruling is tied to a post and the words of a line, never to an action's number."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Literal

RulingKind = Literal[
    "verdict",
    "reading",
    "waive",
    "uphold",
    "restore",
    "bonus",
    "deadline",
    "war-deadline",
    "hand-over",
    "retire",
    "secret",
    "modifier",
    "found",
    "ledger",
    "roll",
    "answer",
    "army",
]
EDIT_CODES = ("edited-after-close", "edit-time-unknown")
NO_ACTION = "none"


@lru_cache(maxsize=4096)
def line_key(text: str) -> str:
    """Returns a line's bare words. It avoids the grammar, so that a better one leaves stored rulings where they are."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^\W*\d{1,2}[.):]\s", "", text.casefold())))


@dataclass(frozen=True)
class Anchor:
    """The line that a ruling is on. `nth` tells identical lines apart. For an edit, `line` is the post's digest."""

    post: str | None = None
    line: str | None = None
    nth: int = 0

    def is_same_line(self, other: "Anchor") -> bool:
        return (self.post, line_key(self.line or ""), self.nth) == (other.post, line_key(other.line or ""), other.nth)


@dataclass(frozen=True)
class Ruling:
    """One decision of the GM's. `player` is None if it is on everyone. `code` names a finding, a roll, a question
    or, by its bare words, the clause of a line whose reading is corrected.

    `value` is a verdict, a line of a post, a count, an ISO 8601 time, a member or an answer. For a modifier, a find, a
    value in the ledger, an army or a roll it is a JSON object, which `terms` parses. On a finding, it may hold the
    message that tells it from others of its code on the same line.
    """

    id: int
    round: int
    kind: RulingKind
    gm: str
    reason: str
    player: str | None = None
    anchor: Anchor = Anchor()
    code: str | None = None
    value: str = ""

    @cached_property
    def terms(self) -> dict[str, Any]:
        return dict(json.loads(self.value))


def bonus_actions(rulings: Sequence[Ruling]) -> int:
    return sum(int(ruling.value) for ruling in rulings if ruling.kind == "bonus")


def ruled_deadline(rulings: Sequence[Ruling], kind: RulingKind = "deadline") -> datetime | None:
    """Returns the time that the latest ruling of that kind gives."""
    return next((datetime.fromisoformat(r.value) for r in reversed(rulings) if r.kind == kind), None)
