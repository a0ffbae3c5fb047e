"""The checks that a post shows: dice, or a total in words, each with its DC and the result that it claims."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.packs.kingmaker.orders import DIE, Cause, Check, Modifier
from engine.packs.kingmaker.reading.figures import StepFigure
from grammar.lexer.span import WordSpan, words_before
from grammar.lexer.words import Word, Words, has_kind, has_word, kinds_of
from grammar.phrases.dice import opening_roll
from grammar.reading import Roll

_SPAN = 60
_BLANK = Word("", "", 0, 0, ("STOP", "MARK"))


@dataclass(frozen=True)
class ShownCheck:
    """A check that stands from word `start` to word `end`."""

    check: Check
    start: int
    end: int

    @property
    def is_rolled(self) -> bool:
        return self.check.roll.total is not None or bool(self.check.roll.faces)


def _cause(remark: Words) -> Cause | None:
    kinds = kinds_of(remark)
    if "UNREST" in kinds and "TAX" not in kinds:
        return Cause.UNREST
    if kinds & {"EXTRA", "ACTION_WORD", "NPC"}:
        return Cause.LEADER_ACTIONS
    return Cause.OTHER if "WORD" in kinds and not kinds & {"VERSUS", "DC"} else None


def _roll_words(words: Words, start: int) -> Iterator[tuple[int, list[Word]]]:
    """Yields the index of each of a roll's own words, with the remark that follows it, as in "- 2 (taxes)"."""
    index, end = start, min(len(words), start + _SPAN)
    while index < end:
        after = index + 1
        while after < end and index > start and words[index].is_a("NUMBER") and words[index - 1].is_a("PLUS", "DASH"):
            word = words[after]
            close = next((n for n in range(after, end) if words[n].is_a("CLOSE")), after)
            if word.is_a("OPEN") and has_kind(words[after:close], "WORD"):
                after = close + 1
            elif (word.is_a("WORD") and not word.is_a("ROLL", "PLUS", "DASH")) or words[after - 1].is_a("DC"):
                after += 1
            else:
                break
        yield index, list(words[index + 1 : after])
        index = after


def _read_roll(words: Words, start: int) -> ShownCheck:
    """Reads the roll that starts at an index. A sum like "15 + 19 = 34" is read as a d20 that showed 15."""
    kept = list(_roll_words(words, start))
    own = [words[index] for index, _ in kept]
    bare = not own[0].is_a("DICE")
    phrase, roll = opening_roll([replace(own[0], key="1d20", kinds=("DICE",)), *own[1:]] if bare else own)
    modifiers: list[Modifier] = []
    for place, (terminal, word) in enumerate(phrase.parts):
        if terminal == "FACE" and modifiers:
            break
        if terminal == "BONUS":
            value = -word.value if own[place - 1].is_a("DASH") else word.value
            modifiers.append(Modifier(value, _cause(kept[place][1])))
    if bare:
        roll = replace(roll, faces=(own[0].value,))
    elif phrase.get("ROLL") and not roll.faces and roll.total is not None and roll.total <= min(DIE, roll.modifier):
        roll = replace(roll, faces=(roll.total,), total=None)
    return ShownCheck(Check(roll, tuple(modifiers)), start, kept[phrase.end - 1][0] + 1)


def _starts_sum(words: Words, index: int) -> bool:
    word, rest = words[index], words[index + 1 : index + 4]
    if not (word.is_a("NUMBER") and 0 < word.value <= DIE and len(rest) > 1 and rest[0].is_a("PLUS")):
        return False
    counts_money = index > 0 and words[index - 1].is_a("CURRENCY", "TREASURY", "UNREST", "PLUS", "DASH", "SQUARE")
    return rest[1].is_a("NUMBER") and not counts_money and not rest[-1].is_a("CURRENCY", "PERCENT")


def rolls_in(words: Words, sums: bool = False) -> tuple[list[ShownCheck], list[Word]]:
    """Returns the rolls, and the words with those blanked out. With `sums`, a roll need not show its dice."""
    found: list[ShownCheck] = []
    rest, index = list(words), 0
    sums = sums and not has_kind(words, "DICE")
    while index < len(words):
        if words[index].is_a("DICE") or (sums and not found and _starts_sum(words, index)):
            found.append(check := _read_roll(words, index))
            dcs = {n + k for n in range(index, check.end) if words[n].is_a("DC") for k in (0, 1)}
            rest[index : check.end] = [words[n] if n in dcs else _BLANK for n in range(index, check.end)]
            index = check.end
        else:
            index += 1
    return found, rest


def total_in_words(figures: Sequence[StepFigure], rolled: ShownCheck | None) -> ShownCheck | None:
    """Returns a check with the 34 of "rolled 15 for a total of 34". A small figure by a bonus may be only the die."""
    money = next((figure.start for figure in figures if figure.name in ("wealth", "labor")), None)
    numbers = [f for f in figures if f.name == "number" and f.value.denominator == 1 and not f.follows("SLASH", "BY")]
    numbers = [f for f in numbers if 4 < f.value < 200 and (money is None or f.start < money or f.near("ROLL", "STAT"))]
    best = max(numbers, key=lambda figure: figure.value, default=None)
    bonus = rolled is not None or any(figure.name == "effect" and figure.value > 4 for figure in figures)
    if best is None or (bonus and best.value <= DIE and not best.precedes("VERSUS")):
        return rolled
    if rolled and rolled.check.modifiers:
        return replace(rolled, check=replace(rolled.check, roll=replace(rolled.check.roll, total=int(best.value))))
    return ShownCheck(Check(Roll("", 0, int(best.value))), best.start, best.start + 1)


def results_in(words: Words) -> list[bool]:
    """Returns True for each word that claims a success, and False for each that admits a failure."""
    return [
        word.is_a("PASSED", "SUCCESS") and not has_kind(words_before(words, index, 2), "NOT")
        for index, word in enumerate(words)
        if word.is_a("PASSED", "FAILED", "SUCCESS", "FAILURE") and not has_word(words_before(words, index), "to", "if")
    ]


def with_dcs_and_claims(
    checks: Sequence[ShownCheck], words: Words, figures: Sequence[StepFigure]
) -> Iterator[ShownCheck]:
    dcs = [figure for figure in figures if figure.name == "dc"]
    places = [dc.start for dc in dcs]
    for index, check in enumerate(checks):
        start = checks[index - 1].end if index else 0
        end = checks[index + 1].start if index + 1 < len(checks) else len(words)
        close = dcs[bisect_left(places, check.start - 4) : bisect_right(places, check.end + 2)]
        dc = dcs[index] if len(dcs) == len(checks) else next(iter(close or dcs[: len(checks) == 1]), None)
        results = results_in(words[check.end : end]) or (results_in(words[: check.start]) if len(checks) == 1 else [])
        label = WordSpan(words[max(start, check.start - 10) : check.start])
        filled = replace(
            check.check,
            dc=int(dc.value) if dc else None,
            claims_success=results[0] if results else None,
            stat=next(reversed(label.ids_of("STAT")), None),
            is_kingdoms=label.has("KINGDOM") or (label.has("STAT") and not label.has("PERSONAL")),
        )
        yield replace(check, check=filled)
