"""A message to one player. Others may read it, so neither its words nor its timing may depend on a private finding."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from engine.findings import KINDS
from reports.public import PublicNote, PublicView
from reports.wording import clipped

MessageKind = Literal["note", "all-clear", "reminder"]

_FROM_OTHERS = ("undefended", "unanswered")
# Worth a line in a message that goes anyway. None of them depends on how a roll came out.
_ASIDE_CODES = ("line-not-counted", "reading-guessed", "name-unclear", "post-superseded", "unused-actions")
_SUBJECTS: dict[MessageKind, str] = {
    "note": "please check your turn",
    "all-clear": "all clear",
    "reminder": "a reminder to post",
}


@dataclass(frozen=True)
class Advice:
    """A player's turn and notes, without results: one that is held back would show that the GM has a doubt."""

    player: str
    actions: list[str]
    faults: list[PublicNote]
    asides: list[PublicNote]
    owes_post: bool
    is_withheld: bool


def advice_for(view: PublicView, player: str, attribute_names: Mapping[str, str]) -> Advice:
    # A doubted action has no notes, which here would set off a false all-clear and so betray the doubt.
    turn = next(turn for turn in view.undoubted if turn.player == player)
    # The earned increases would give away an action that a doubt has voided.
    notes = [replace(n, message=KINDS[n.code].meaning) if n.code == "growth-mismatch" else n for n in turn.notes]
    faults = [note for note in notes if note.severity != "info" or note.code in _FROM_OTHERS]
    tags = {attribute: f"[{name}] " for attribute, name in attribute_names.items()}
    return Advice(
        player=turn.player,
        actions=[
            line
            for a in turn.actions
            for line in (f"({a.number}) {tags[a.attribute] if a.attribute else ''}{a.label}", *a.orders)
        ],
        faults=faults,
        asides=[note for note in notes if note.code in _ASIDE_CODES and note not in faults],
        owes_post=any(note.code == "no-post" for note in notes),
        is_withheld=any(note.code == "post-withheld" for note in notes),
    )


def _note(lead: str, note: PublicNote) -> str:
    line = f"“{clipped(note.line, 100)}” " if note.line else ""
    section = f" (Rules, section {note.section}.)" if note.section else ""
    return f"{lead}: {line}{clipped(note.message, 300)}{section} {note.mend}"


@dataclass(frozen=True)
class PlayerMessage:
    """A message that is due.

    `seen_at` is the time of the copy read, and `closes_at` this player's deadline, if known.
    """

    kind: MessageKind
    game: str
    round: int
    advice: Advice
    seen_at: datetime
    closes_at: datetime | None

    @property
    def subject(self) -> str:
        return f"{self.game}, round {self.round}: {_SUBJECTS[self.kind]}"

    def lines(self, when: Callable[[datetime], str]) -> list[str]:
        """Returns plain text, with what matters most first: a short message loses its end."""
        turn = self.advice
        close = when(self.closes_at) if self.closes_at else "the GM's closing notice"
        return [
            f"For {clipped(turn.player, 60)}. {self.subject}.",
            f"Read from the thread as it stood on {when(self.seen_at)}.",
            *(["Your earlier notes no longer apply."] if self.kind == "all-clear" else []),
            *([] if turn.actions else ["No actions have been read for you in this round."]),
            f"You have until {close}. Do not edit your post after that.",
            *(_note("Please check", note) for note in turn.faults),
            *(["Your turn was read as:", *turn.actions] if turn.actions else []),
            *(_note("For your information", note) for note in turn.asides),
            "A program wrote this, and gives no results. The GM has the last word.",
        ]
