"""Reads a post of a dice thread: its rolls, each with the words that label it."""

import re
from dataclasses import dataclass, replace

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, has_kind, letter_words, lexicon
from grammar.limits import MAX_ROLLS
from grammar.markup.body import Body, Line
from grammar.phrases.details import read_details
from grammar.phrases.dice import find_rolls
from grammar.phrases.scanner import Phrase
from grammar.reading import Roll

_TAMPER_NOTICE = re.compile(r"(?i)post roll count doesn.t match database")
_MAY_ROLL = re.compile(r"(?i)\dd\d|\[roll")
_UNROLLED = re.compile(r"(?i)\[roll\d+\]|\[rollv?(?:=[^\]]{0,500})?\][^\[\]]*\[/rollv?\]")
_LONGEST_LABEL = 500


@dataclass(frozen=True)
class DicePost:
    """A post's rolls. `unrolled` holds the labels of tags that show no result. One with `too_many` gives none."""

    rolls: tuple[Roll, ...] = ()
    unrolled: tuple[str, ...] = ()
    tamper_notice: bool = False
    struck: tuple[Roll, ...] = ()
    too_many: bool = False


def _text(line: Line, words: Words) -> str:
    return line.text[words[0].start : words[-1].end].strip(" :-–—,;|") if words else ""


def _corrected(roll: Roll, line: Line, words: Words, vocabulary: Vocabulary) -> Roll:
    """Applies words such as "forgot +1 from Writing, so 12" that follow a roll."""
    if roll.total is None or not has_kind(words, "CORRECTION", "PLUS"):
        return roll
    found = read_details(line, words[:_LONGEST_LABEL], "none", True, vocabulary)
    if found.restated:
        return replace(roll, corrected_total=found.totals[0])
    added = sum(bonus.value or 0 for bonus in found.bonuses)
    forgot = any(word.key.startswith("forgot") for word in words)
    return replace(roll, corrected_total=roll.total + added) if added and forgot else roll


def _is_only_words(line: Line, vocabulary: Vocabulary) -> bool:
    """Whether a line has words and no roll, judged without cutting all of it: most of a turn is such lines."""
    opening = " ".join(line.text.split(" ", 2)[:2])
    return not _MAY_ROLL.search(line.text) and bool(letter_words(lexicon(vocabulary).words(opening)))


class _Reader:
    """Reads a post's lines in order. `above` is the last line of words, the label of a roll with none beside it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.rolls: list[Roll] = []
        self.unrolled: list[str] = []
        self.struck: list[Roll] = []
        self.above = ""

    def read(self, line: Line) -> None:
        if _MAY_ROLL.search(line.struck):
            self._add_struck(line)
        if _UNROLLED.search(line.text):
            self.unrolled.append((_UNROLLED.split(line.text)[0].strip(" :-") or self.above)[:_LONGEST_LABEL])
            line = Line(_UNROLLED.sub(" ", line.text))
        if not (self.rolls or "\n" in self.above) and _is_only_words(line, self.vocabulary):
            self.above = line.text
            return
        words = lexicon(self.vocabulary).words(line.text)
        found = find_rolls(words)
        # The older Myth-Weavers box has the dice on one line and the results on the next. The dice wait in `above`.
        if len(found) == 1 and found[0][1].total is None and words[0].is_a("ROLL"):
            self.above = f"{self.above}\n{line.text}"
            return
        if "\n" in self.above:
            self.above, _, dice = self.above.partition("\n")
            line = Line(f"{dice[dice.find(':') + 1 :]} {line.text}")
            words = lexicon(self.vocabulary).words(line.text)
            found = find_rolls(words)
        if rolled := [(phrase, roll) for phrase, roll in found if roll.total is not None]:
            self._add_rolls(line, words, rolled[: MAX_ROLLS + 1])
        else:
            self._read_remark(line, words)

    def _add_struck(self, line: Line) -> None:
        """Adds the rolls that are struck out of a line, whose label may still stand."""
        standing = _MAY_ROLL.split(line.text, maxsplit=1)[0].strip(" :-–—,;|(") or self.above
        rolls = read_rolls(Body((Line(line.struck),)), self.vocabulary).rolls
        self.struck += [replace(roll, label=roll.label or standing[:_LONGEST_LABEL]) for roll in rolls]

    def _add_rolls(self, line: Line, words: Words, found: list[tuple[Phrase, Roll]]) -> None:
        edges = [0, *(edge for phrase, _ in found for edge in (phrase.start, phrase.end)), len(words)]
        between = [words[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        labels_follow = not letter_words(between[0]) and letter_words(between[-1]) and not self.above
        for (_, roll), label in zip(found, between[1:] if labels_follow else between, strict=False):
            self.rolls.append(replace(roll, label=(_text(line, label) or self.above)[:_LONGEST_LABEL]))
        self.rolls[-1] = _corrected(self.rolls[-1], line, between[-1], self.vocabulary)
        if letter_words(between[0]):
            self.above = ""

    def _read_remark(self, line: Line, words: Words) -> None:
        """Takes a line with no roll for a correction of the last roll, or else for the label of the next."""
        may_correct = self.rolls and has_kind(words, "CORRECTION")
        if may_correct and (roll := _corrected(self.rolls[-1], line, words, self.vocabulary)) != self.rolls[-1]:
            self.rolls[-1] = roll
        elif letter_words(words):
            self.above = line.text


def read_rolls(body: Body, vocabulary: Vocabulary) -> DicePost:
    reader, text = _Reader(vocabulary), body.text
    for line in body.lines if _MAY_ROLL.search(text) else ():
        reader.read(line)
        if len(reader.rolls) + len(reader.struck) > MAX_ROLLS:
            return DicePost(too_many=True)
    tamper_notice = bool(_TAMPER_NOTICE.search(text))
    return DicePost(tuple(reader.rolls), tuple(reader.unrolled), tamper_notice, tuple(reader.struck))
