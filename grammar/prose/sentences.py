"""Cuts a post into sentences, and tells which are no orders by their mood: plans, proposals, questions and speech."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal, cast

from grammar.lexer.compounds import glossary
from grammar.lexer.cues import Cues, Hit, cues_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, bracket_depths, english
from grammar.lines.segments import Segment
from grammar.markup.body import Body
from grammar.markup.own_reports import own_lines
from grammar.phrases.amounts import Amount, find_amounts
from grammar.phrases.dice import find_rolls
from grammar.reading import Place, Roll

Mood = Literal["plan", "proposal", "past", "list", "question", "speech"]
_MOST_WORDS = 120
_LONGEST_HEADING = 9
_JOINTS = ("so", "but", "and", "then", "which", "for", "ready", "active", "effective")
_RESUMING = ("so", "but", "now", "this")
_SHORT_FORMS = ("vs", "st", "mt", "lvl", "lv", "approx", "incl", "e", "g", "i")


@dataclass(eq=False)
class Sentence(Segment):
    """A sentence of a post. `mood` is None for one that may be an order.

    `cues` holds the names of the pack's `[orders]` whose cues occur. `paragraph` changes at each blank line. A sentence
    that opens its line counts as listed if the line is.
    """

    mood: Mood | None = None
    cues: frozenset[str] = frozenset()
    paragraph: int = 0
    opens_line: bool = True

    @property
    def is_listed(self) -> bool:
        return self.opens_line and self.prefix.is_listed

    @property
    def after_bullet(self) -> int:
        """The index of its first word after any bullet or number."""
        return self.prefix.after_marker if self.is_listed else 0

    @cached_property
    def wording(self) -> str:
        """The text without its bullet or number, or its full stop."""
        rest = self.words[self.after_bullet :]
        return self.line.text[rest[0].start :].strip().rstrip(".;") if rest else self.text

    @cached_property
    def amounts(self) -> list[Amount]:
        return find_amounts(self.words)

    @cached_property
    def rolls(self) -> list[Roll]:
        return [roll for _, roll in find_rolls(self.words)]

    @cached_property
    def is_heading(self) -> bool:
        """Whether it is short, alone on its line, and without a sum of money."""
        alone = (
            self.opens_line
            and not self.is_listed
            and 0 < len(self.letter_words) <= _LONGEST_HEADING
            and not self.amounts
        )
        return alone and (self.text.endswith((":", "--")) or not self.has("STOP", "COLON") or self.line.spoiler_title)


@cache
def _moods(vocabulary: Vocabulary) -> Cues[str]:
    return Cues((mood, (*cues, *vocabulary.headings.get(mood, ()))) for mood, cues in english()["moods"].items())


def _sentence_breaks(words: Words) -> Iterator[int]:
    """Yields the index of each word that starts a sentence. Only a very long one ends within brackets or speech."""
    depth, start, quoting = 0, 0, False
    for index, (word, following) in enumerate(pairwise(words)):
        depth = max(0, depth + (word.text in "([") - (word.text in ")]"))
        quoting = word.text == "“" or (quoting != (word.text == '"') and word.text != "”")
        before = words[index - 1]
        stop = word.is_a("STOP") or word.text == ";" or (word.text in '"”' and before.is_a("STOP"))
        marker = index == start or (index == start + 1 and before.is_a("NUMBER", "LETTER", "ROMAN", "MARK"))
        ends = stop and word.end < following.start and not marker and before.key not in _SHORT_FORMS
        if (ends and not depth and not quoting and following.text != "(") or index - start >= _MOST_WORDS:
            start = index + 1
            yield start


def _mood_hits(words: Words, vocabulary: Vocabulary) -> list[Hit[str]]:
    """Returns the cues for a mood. A remark like "(ready next turn)" sets none, but a bare "(next turn)" does."""
    if not (hits := _moods(vocabulary).find(words)):
        return []
    depths = bracket_depths(words)

    def is_remark(hit: Hit[str]) -> bool:
        bare = [word.text for word in (*words[hit.start - 1 : hit.start], *words[hit.end : hit.end + 1])] == ["(", ")"]
        return depths[hit.start] > 0 and depths[0] == 0 and not bare

    return [hit for hit in hits if not is_remark(hit)]


def _turning_point(words: Words, vocabulary: Vocabulary) -> int | None:
    """Returns where the mood turns, as in "Build a farm, and next turn a mine" or "Last turn I saved, so build"."""
    hit = next((hit for hit in _mood_hits(words, vocabulary) if hit.meaning in ("plan", "proposal", "past")), None)
    if hit is None:
        return None
    before = range(2, hit.start + 1)
    joints = [n for n in before if words[n].is_a("COMMA", "DASH", "BECAUSE") or words[n].key in _JOINTS]
    resumes = (*_RESUMING, "i", "we") if hit.meaning == "past" else _RESUMING
    later = (n for n in range(hit.end + 1, len(words)) if words[n - 1].is_a("COMMA") and words[n].key in resumes)
    return joints[-1] if joints else next(later, None)


def _mood(words: Words, vocabulary: Vocabulary) -> str | None:
    if any(word.text == "?" for word in words[-2:]):
        return "question"
    if words and words[0].text in '"“':
        return "speech"
    hits = _mood_hits(words, vocabulary)
    # "For this month I suggest:" heads proposals.
    if any(hit.meaning == "proposal" for hit in hits) and words[-1].is_a("COLON", "DASH"):
        return "proposal"
    # "Build on the land that I cleared last turn" is an order.
    moods = (hit.meaning for hit in hits if hit.meaning != "past" or hit.start < 4 or words[0].key in ("i", "we"))
    return next(moods, None)


def _starts(words: Words, vocabulary: Vocabulary) -> list[int]:
    starts = [0]
    for start, end in pairwise((0, *_sentence_breaks(words), len(words))):
        may_turn = end > start and words[start].text not in '"“'
        turning = _turning_point(words[start:end], vocabulary) if may_turn else None
        if start:
            starts.append(words[start].start)
        if turning and words[end - 1].text != "?":
            starts.append(words[start + turning].start)
    return starts


def sentences(body: Body, vocabulary: Vocabulary) -> Iterator[Sentence]:
    """Yields a post's sentences.

    A heading such as "Plans for next turn:" gives its mood to the lines below, up to a blank line or a heading.
    """
    paragraph, heading_mood, just_headed = 0, None, False
    for index, line in own_lines(body):
        paragraph += line.after_gap
        heading_mood = None if line.after_gap and not just_headed else heading_mood
        whole = glossary(vocabulary).words(line.text)
        for start, end, part in line.split_at(_starts(whole, vocabulary)):
            words = whole if part is line else glossary(vocabulary).words(part.text)
            place, cues = Place(index, start, end), cues_in(words, vocabulary)
            sentence = Sentence(part.text.strip(), part, words, place, None, cues, paragraph, not start)
            mood = _mood(words, vocabulary)
            heads = end == len(line.text) and (sentence.is_heading or sentence.text.endswith((":", "--")))
            just_headed = heads and bool(mood or sentence.text.endswith(":"))
            if mood == "now" or just_headed:
                heading_mood = None if mood == "now" else mood
            sentence.mood = cast("Mood | None", None if mood == "now" else mood or heading_mood)
            yield sentence
