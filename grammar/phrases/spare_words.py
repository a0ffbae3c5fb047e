"""What the numbers and verdicts that no field took would mean, once a line is known to be a rolled order."""

from collections.abc import Sequence
from typing import NamedTuple

from grammar.lexer.words import has_word
from grammar.phrases.scanned_line import HIGHEST_BARE_TOTAL, RESULTS, ScannedLine
from grammar.phrases.scanner import Phrase
from grammar.reading import Result

_REACH, _HIGHEST_SCORE = 4, 10
_CONDITIONS = ("if", "unless", "whether", "hope", "hopefully", "need", "needs", "would")


class Spare(NamedTuple):
    """Values for the fields that an order lacks. `numbers` are the bare ones of its first sentence, or of a report."""

    region: str | None = None
    total: int | None = None
    result: Result | None = None
    numbers: tuple[int, ...] = ()


def _verdict_near(line: ScannedLine, at: int, before: int = 0) -> Phrase | None:
    """Returns a word for a result that is in a number's sentence, close after it or up to some words `before` it."""
    near = (phrase for phrase in line.named(*RESULTS) if at - before < phrase.end and phrase.start <= at + _REACH)
    return next((phrase for phrase in near if line.last_stops[phrase.start] == line.last_stops[at]), None)


def _is_reported(line: ScannedLine, at: int) -> bool:
    """Whether a number is told as a roll, as in "15 came out so success" or "I took 13 in the dice"."""
    near = range(max(at - _REACH, line.last_stops[at] + 1), at + _REACH)
    is_rolled = any(line.is_at(n, "ROLL", "COMES") and line.last_stops[n] == line.last_stops[at] for n in near)
    return 1 < line.words[at].value <= HIGHEST_BARE_TOTAL and (is_rolled or _verdict_near(line, at) is not None)


def _result(line: ScannedLine, total_at: int) -> Result | None:
    """Returns the verdict beside a total, or else one that opens the order, as "fails to" does."""
    opening = (p for p in line.named("success", "great_success", "failure") if line.last_stops[p.start] < 0)
    opening = (p for p in opening if p.start == 0 or (p.words[0].key in ("fail", "fails") and line.is_at(p.end, "TO")))
    verdict = _verdict_near(line, total_at, _REACH - 1) or next(opening, None)
    if verdict is None:
        return None
    lead = line.words[line.clause_start(verdict.start) : verdict.start]
    return None if has_word(lead, *_CONDITIONS) or has_word(lead[-2:], "to", "not", "never") else RESULTS[verdict.name]


def read_spare(line: ScannedLine, unplaced: Sequence[int], total_at: int | None) -> Spare:
    """Reads the bare numbers at the indexes `unplaced`. `total_at` is the index of the line's total, if it has one."""
    # The 12 of "reputation 12, success" is no rank.
    labelled = (p.end - 1 for p in line.named("quantity") if p.get("ATTRIBUTE", "MEASURE") and p.words[-1].value > 5)
    judged = [at for at in labelled if (verdict := _verdict_near(line, at)) and verdict.start <= at + 2]
    # No score is as high as the 12 of "(Intrigue: 12)".
    tagged = (p.end - 1 for p in line.named("quantity") if p.get("ATTRIBUTE") and p.words[-1].value > _HIGHEST_SCORE)
    reported = sorted({*(at for at in (*unplaced, *judged) if _is_reported(line, at)), *tagged})
    spare_at = reported[-1] if total_at is None and reported else None
    total_at = spare_at if total_at is None else total_at
    first = [at for at in unplaced if line.last_stops[at] < 0 and (at or line.is_plain(1))]
    places = [at for at in first if total_at is not None and at < total_at and line.words[at].value]
    closing = [at for at in unplaced if total_at is None and line.is_at(at + 1, "STOP")]
    return Spare(
        region=line.words[places[0]].key if len(places) == 1 else None,
        total=None if spare_at is None else line.words[spare_at].value,
        result=None if total_at is None else _result(line, total_at),
        numbers=tuple(line.words[at].value for at in sorted({*first, *reported, *closing})),
    )
