"""What the GM has ruled. A ruling is tied to a post and the words of a line, never to an action's number."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
    "confirm",
]
EDIT_CODES = ("edited-after-close", "edit-time-unknown")
# Starts the code of a correction that adds an action to a line.
ADDED = "+"
NO_ACTION = "none"
UNPLACED = "ruling-unplaced"
# A ruling on one of these findings is on a post, a line or a kind of roll.
NOT_ON_AN_ACTION = (*EDIT_CODES, UNPLACED, "modifier-unexplained", "unread-line", "line-not-counted", "private-text")


@lru_cache(maxsize=4096)
def line_key(text: str) -> str:
    """Returns a line's bare words. It avoids the grammar, so that a better one leaves stored rulings where they are."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^\W*\d{1,2}[.):]\s", "", text.casefold())))


@dataclass(frozen=True)
class Anchor:
    """The line that a ruling is on. For an edit, `line` is the post's digest.

    `nth` tells identical lines apart or, for a ruling on an action, the actions that have those words for their line.
    """

    post: str | None = None
    line: str | None = None
    nth: int = 0

    def has_words_of(self, other: "Anchor") -> bool:
        return (self.post, line_key(self.line or "")) == (other.post, line_key(other.line or ""))

    def is_same_line(self, other: "Anchor") -> bool:
        return self.nth == other.nth and self.has_words_of(other)


@dataclass(frozen=True)
class Ruling:
    """One decision of the GM's. `player` is None if it is on everyone. `code` names a finding, a roll, a question
    or, by its bare words, the clause of a line whose reading is corrected.

    `value` is a verdict, a line of a post, a count, an ISO 8601 time, a member or an answer. For a modifier, a find, a
    value in the ledger, an army or a roll it is a JSON object, which `terms` parses. On a finding, it may hold the
    message that tells it from others of its code on the same line. To "confirm" a ruling is to tie it to a line anew:
    `code` is that ruling's number, and `value` the clause, if it corrects one.

    `read_as` names the orders that the line gave when the GM ruled on one of them, and `means` those that the GM's own
    words gave. Both are None in a ruling of an earlier release, which recorded neither. `at` is when it was stored.

    A reading that `amends` its line changes only what differs from the player's words. A reading or a secret `replaces`
    the verdicts with those numbers, for as long as it is in force.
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
    read_as: tuple[str, ...] | None = None
    means: tuple[str, ...] | None = None
    amends: bool = False
    replaces: tuple[int, ...] = ()
    at: datetime | None = field(default=None, compare=False)

    @property
    def added_words(self) -> str | None:
        """The words of a line that a correction reads as a further action, beside those that the line has."""
        code = self.code or ""
        return code.removeprefix(ADDED) if self.kind == "reading" and code.startswith(ADDED) else None

    @property
    def is_on_reading(self) -> bool:
        """Whether it says how a line is read."""
        return self.kind == "reading" or (self.kind, self.code) == ("waive", "unread-line")

    @property
    def target(self) -> object:
        """What it shares with the other rulings on its action, which are confirmed together with it."""
        is_alone = self.kind in ("reading", "secret") or self.code in NOT_ON_AN_ACTION
        return self.id if is_alone else (self.anchor, self.read_as)

    @cached_property
    def terms(self) -> dict[str, Any]:
        return dict(json.loads(self.value))


def as_confirmed(rulings: Sequence[Ruling]) -> list[Ruling]:
    """Returns the rulings, each tied to where the GM has last confirmed it, and without those that were replaced."""
    found = {str(ruling.id): ruling for ruling in rulings if ruling.kind != "confirm"}
    for new in (ruling for ruling in rulings if ruling.kind == "confirm" and ruling.code in found):
        target = found[str(new.code)].target
        for number, old in found.items():
            if old.id < new.id and old.target == target:
                code = new.value or None if old.kind == "reading" else old.code
                found[number] = replace(old, anchor=new.anchor, code=code, read_as=new.read_as, means=new.means)
    replaced = {number for ruling in rulings for number in ruling.replaces}
    return [ruling for ruling in found.values() if ruling.id not in replaced]


def bonus_actions(rulings: Sequence[Ruling]) -> int:
    return sum(int(ruling.value) for ruling in rulings if ruling.kind == "bonus")


def ruled_deadline(rulings: Sequence[Ruling], kind: RulingKind = "deadline") -> datetime | None:
    """Returns the time that the latest ruling of that kind gives."""
    return next((datetime.fromisoformat(r.value) for r in reversed(rulings) if r.kind == kind), None)
