"""Reads the DCs and the modifiers that an order gives for its roll."""

from collections.abc import Iterator

from engine.packs.birthright.orders import Check, Modifier
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.mentions import grade_at
from grammar.lexer.span import words_before
from grammar.lexer.words import Word

_AIDS = ("chapel", "library", "magic-laboratory", "alchemical-laboratory", "auditorium", "throne-room", "cathedral")
_ROLL_WORDS = ("roll", "rolls", "rolled", "rolling", "die", "dice", "threw", "throw", "nat", "natural", "result")
_BEFORE_A_ROLL = (
    "a",
    "an",
    "is",
    "was",
    "of",
    ":",
    "=",
    "-",
    "(",
    "came",
    "up",
    "gave",
    "me",
    "shows",
    "showed",
    "landed",
    "says",
)
_RESULT_WORDS = ("total", "totals", "totalling", "makes", "making", "so", "for", "gives")
_LONGEST_SUM = 16


def _base_dc(clause: Clause) -> int | None:
    """Returns the 10 of "base DC 10", "10 base", "DC (10 + 2)" or "DC 10 + 2 = 12"."""
    if (named := clause.figure("base_dc")) and named.value:
        return named.value
    words = clause.words
    before = [at - 1 for at, word in enumerate(words) if word.key == "base" and clause.is_at(at - 1, "QUANTITY")]
    sums = (at for at in clause.where("OPEN", "EQUALS") if words[max(0, at - 2)].key == "dc")
    opened = [at + 1 for at in sums if clause.is_at(at + 1, "QUANTITY") and clause.is_at(at + 2, "PLUS")]
    summed = [f.value for f in clause.figures_about("dc") if clause.is_at(f.end, "PLUS") and clause.has("EQUALS")]
    return next(iter([words[at].value for at in before + opened] + summed), None)


def _final_dc(clause: Clause) -> int | None:
    """Returns the DC that the post ends on, after any arithmetic."""
    figures = [f for f in clause.figures_about("dc", "base_dc") if not clause.is_at(f.end - 2, "PLUS", "MINUS")]
    if not figures:
        return None
    last, dice = figures[-1], clause.first("THROW")
    end = next((f.start for f in clause.figures_about("roll") if f.start > last.start), len(clause.words))
    end = min(end, dice) if dice > last.end else end
    results = (at + 1 for at in clause.where("EQUALS", "ARROW", "TOTAL_OF") if last.end <= at < end)
    if totals := [at for at in results if clause.is_at(at, "QUANTITY") and not clause.is_at(at + 1, "PLUS", "GAUGE")]:
        return clause.words[totals[-1]].value
    return None if last.about == "base_dc" or clause.is_at(last.end, "PLUS") else last.to or last.value


def _total_from(clause: Clause, at: int) -> int:
    """Returns what a number comes to with the bonuses after it, as in "12+2", "12, +2 for skill" or "12 + 2 = 14"."""
    total, words = clause.words[at].value, clause.words
    for n in range(at + 1, min(len(words), at + _LONGEST_SUM)):
        if clause.is_at(n, "MONEY", "THROW", "VERSUS") or words[n].means("GAUGE") in ("dc", "base_dc", "level"):
            break
        if not clause.is_at(n, "QUANTITY", "NUMERAL"):
            continue
        lead = [word for word in words[max(at, n - 3) : n] if not word.is_a("COLON", "A", "OF", "COPULA")][-1]
        follows = words[n + 1].key if n + 1 < len(words) else ""
        if lead.is_a("EQUALS", "ARROW") or lead.key in _RESULT_WORDS or follows in ("total", "altogether"):
            if not clause.is_at(n + 1, "PLUS"):
                return words[n].value
            total = words[n].value
        elif lead.is_a("PLUS", "MINUS") or lead.key in ("plus", "minus"):
            total += -words[n].value if lead.is_a("MINUS") or lead.key == "minus" else words[n].value
        else:
            break
    return total


def _is_rolled(clause: Clause, at: int) -> bool:
    """Returns whether a number is what a die showed, as in "rolled a 13", "the dice is 12" or "a 12 on the roll"."""
    lead = [word.key for word in words_before(clause.words, at, 5) if word.key not in _BEFORE_A_ROLL]
    after = [word.key for word in clause.words[at + 1 : at + 4]]
    if after[:1] == ["on"] and not set(after).isdisjoint(_ROLL_WORDS):
        return not clause.is_at(at - 1, "PLUS", "MINUS", "ALLOWS") and not clause.follows(at, "ALLOWS")
    if clause.is_at(at + 1, "VERSUS") and clause.is_at(at - 1, "COMMA", "OPEN", "CLOSE", "COLON", "DASH", "MONEY"):
        return not clause.follows(at - 1, "PLUS") and not clause.has_word(*_ROLL_WORDS)
    is_bare = not clause.is_at(at + 1, "WORD") or clause.is_at(at + 1, "AND", "VERSUS", "TOTAL_OF", "JOINER")
    return bool(lead) and (lead[-1] in _ROLL_WORDS or (lead[-1] == "got" and is_bare))


def plain_totals(clause: Clause) -> list[int]:
    """Returns each result that is given without dice."""
    numbers = [at for at in clause.where("QUANTITY", "NUMERAL") if _is_rolled(clause, at)]
    listed = [at + 2 for at in numbers if clause.is_at(at + 1, "COMMA", "AND") and clause.is_at(at + 2, "QUANTITY")]
    totals = [_total_from(clause, at) for at in (*numbers, *listed)]
    return list(dict.fromkeys(totals or filter(None, [clause.number("roll", "gauge")])))


def _modifier_source(word: Word) -> str | None:
    if word.means("WORK") in _AIDS or word.means("GAUGE") in ("charisma", "bloodline", "warcraft"):
        return word.means("WORK", "GAUGE")
    if word.means("TROOP") == "scouts" or word.means("TALLY") == "spies":
        return word.means("TROOP", "TALLY")
    if word.is_a("RACIAL", "RACE"):
        return "race"
    return "specialty" if word.is_a("SPECIALIZED") else word.means("SPECIALTY")


def _stretches(clause: Clause) -> Iterator[list[str | int]]:
    """Yields the sources and signed numbers between commas and brackets. "" first marks a comma or a close."""
    stretch: list[str | int] = []
    for at, word in enumerate(clause.words):
        if word.is_a("COMMA", "OPEN", "CLOSE", "AND", "STOP"):
            yield stretch
            stretch = [] if word.is_a("OPEN") else [""]
        elif word.is_a("QUANTITY", "NUMERAL") and clause.is_at(at - 1, "PLUS", "MINUS"):
            each = clause.is_at(at + 1, "PER")
            stretch += [] if each else [-word.value if clause.is_at(at - 1, "MINUS") else word.value]
        elif word.is_a("QUANTITY") and word.value == 0 and clause.follows(at, "RACIAL"):
            stretch.append(0)
        elif source := _modifier_source(word):
            stretch += [source, 0] if word.is_a("RACIAL") and clause.is_at(at - 1, "WITHOUT") else [source]
    yield stretch


def read_modifiers(clause: Clause) -> dict[str, int]:
    """Returns the modifiers by source, from the like of "+2 racial", "racial +2" and "fancy Chapel (+2)"."""
    found: dict[str, int] = {}
    waiting: str | None = None
    for stretch in _stretches(clause):
        marks = [mark for mark in stretch if mark != ""]
        if marks and all(isinstance(mark, int) for mark in marks) and waiting and stretch[0] != "":
            marks.insert(0, waiting)
        step = 1 if marks and (isinstance(marks[0], int) or isinstance(marks[-1], str)) else -1
        for at, mark in enumerate(marks):
            beside = (marks[n] for n in (at + step, at - step) if 0 <= n < len(marks))
            source = next((name for name in beside if isinstance(name, str) and name not in found), None)
            if isinstance(mark, int) and source:
                found[source] = mark
        waiting = marks[-1] if marks and isinstance(marks[-1], str) and marks[-1] not in found else None
    return found


def read_check(clause: Clause, passes: bool = False) -> Check:
    """Returns what an order says of its roll. It `passes` if it claims a success in words of its own kind."""
    grades = {clause.words[at].means("WORK"): grade_at(clause, at) for at in reversed(clause.where("WORK"))}
    signed = [figure.value for figure in clause.named("signed")]
    return Check(
        total=next(iter(plain_totals(clause)), None),
        base_dc=_base_dc(clause),
        final_dc=_final_dc(clause),
        dc_change=next((f.value for f in clause.figures_about("dc") if clause.is_at(f.end - 2, "PLUS")), None),
        modifiers=tuple(Modifier(key, value, grades.get(key)) for key, value in read_modifiers(clause).items()),
        plus=sum(value for value in signed if value > 0),
        minus=sum(value for value in signed if value < 0),
        claims_success=(passes or clause.has("SUCCESS")) and not clause.has("FAILURE"),
    )
