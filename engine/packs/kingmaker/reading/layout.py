"""What a sentence's line, and its place among the phase headings, say of it."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from engine.packs.kingmaker.reading.figures import MONEY, figure_names, figures_in
from engine.packs.kingmaker.reading.passages import CHECKS, EXCHANGES, WORKS
from grammar.lexer.words import Words, kinds_of, skip_kinds
from grammar.prose.sentences import Sentence

STATUS_FIGURES = ("size", "dc", "unrest", "treasury", "hexes", "consumption")


def phase_label(words: Words) -> tuple[str | None, Words]:
    """Returns the phase and what follows it, from the like of "Phase 2 - Improvement: a Farm"."""
    index = skip_kinds(words, "MARK", "STEP", "QUANTITY", "ROMAN", "THE", "IN")
    if index == len(words) or not (phase := words[index].means("PHASE")):
        return None, words
    rest = words[index + 1 :]
    titled = bool(rest) and rest[0].key == "phase"
    rest = rest[1:] if titled else rest
    return (phase, rest) if titled or not rest or rest[0].is_mark else (None, words)


class PostLayout:
    """A post's sentences by line. `first_phase` is the line of the first phase heading, or -1."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.lines = {n: list(group) for n, group in groupby(sentences, key=lambda s: s.place.line)}
        self.first_phase = next((s.place.line for s in sentences if phase_label(s.words)[0]), -1)

    def is_step(self, step: str, clause: Words, rest: Words, sentence: Sentence, opening: bool) -> bool:
        """Returns whether a clause among the kingdom's figures is a step, unlike "Consumption 2" or "Economy +19"."""
        kinds, later, names = kinds_of(clause), kinds_of(rest), figure_names(rest)
        if sentence.mood == "past" and step != "modifier" and "DICE" not in later:
            return step in WORKS and bool(later & {"PAY", "BUILD"})
        if step in CHECKS:
            total = "number" in figure_names(clause)
            follows = later & {"PASSED", "FAILED"} or ({"wealth", "labor"} <= names and "LINK" in kinds)
            rolls = kinds & {"ROLL", "VERSUS"} and "QUANTITY" in later
            return bool(kinds & {"DICE", "PASSED", "FAILED"} or rolls or (total and follows))
        if step in WORKS:
            if sentence.place.line < self.first_phase and not names & {"wealth", "labor"}:
                return False
            priced = self.is_priced(sentence) and not names & {*STATUS_FIGURES} - {"hexes"}
            return "ALLOWED" not in kinds and ("BUILD" in kinds or priced or self._is_terse(sentence))
        sums = any(f.name in MONEY and not f.near("CARRY") for f in figures_in(rest)) and "dc" not in names
        signs = {
            "consumption": "PAY" in kinds,
            "modifier": later & {"PERCENT", "DICE"} or self.gives_a_chance(sentence) or opening,
            "assassin": later & {"DOWN", "MINUS"},
            "claim": "ALLOWED" not in later and "DENIES" not in kinds,
            "leader": "ALLOWED" not in later,
            "waiver": True,
        } | dict.fromkeys(EXCHANGES, sums or later & {"DICE", "PERCENT"})
        return bool(signs.get(step, later & {"DICE", "PAY"}))

    def is_priced(self, sentence: Sentence) -> bool:
        """Returns whether the rest of its line gives a sum of Build Points."""
        line = self.lines[sentence.place.line]
        at = bisect_left(line, sentence.place.start, key=lambda other: other.place.start)
        return any(a.currency != "gp" for other in line[at : at + 4] for a in other.amounts)

    def gives_a_chance(self, sentence: Sentence) -> bool:
        """Returns whether its line has a percentage that is neither a tax nor a price."""
        line = self.lines[sentence.place.line][:9]
        return any("%" in other.text for other in line) and not any(other.has("TAX", "CURRENCY") for other in line)

    def _is_terse(self, sentence: Sentence) -> bool:
        """Returns whether it is like "Farm in F12", in a post that has no phases to put it under."""
        labelled = sentence.has("HAVE", "COLON") or sentence.words[0].key.endswith("s")
        return not labelled and self.first_phase < 0 and not sentence.has("DICE")
