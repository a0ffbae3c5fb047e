"""Finds the GM's rolls and answers that are asked for again, since the line behind their code is read otherwise."""

from collections.abc import Iterable, Iterator, Sequence

from engine.findings import Finding
from engine.gm_requests import GmRequests, Question, RequestedRoll
from engine.rulings import UNPLACED, Ruling


def repeats_of(ruling: Ruling, rolls: Iterable[RequestedRoll], questions: Iterable[Question]) -> list[str]:
    """Returns the codes of the open requests that ask for the very roll or answer that a ruling gave."""
    if ruling.kind == "roll":
        return [
            roll.code for roll in rolls if (roll.label, roll.dice) == (ruling.terms.get("label"), ruling.terms["dice"])
        ]
    return [each.code for each in questions if each.text == ruling.anchor.line and ruling.value in each.options]


def asked_again(requests: GmRequests, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    """Names each roll and answer of the GM's that nothing uses, while the same is asked for under another code."""
    for ruling in (r for r in rulings if r.kind in ("roll", "answer") and r.code not in requests.wanted):
        if codes := repeats_of(ruling, requests.rolls.values(), requests.questions.values()):
            given = ruling.terms["total"] if ruling.kind == "roll" else ruling.value
            message = (
                f"Ruling {ruling.id} ({given}) was for a line that has changed or is read otherwise now, so this "
                f"is asked again: “{ruling.anchor.line or ruling.terms['label']}”"
            )
            choices = ((0, "Use it again"),) if len(codes) == 1 else ()
            yield Finding(UNPLACED, "warning", message, subject=str(ruling.id), choices=choices)
