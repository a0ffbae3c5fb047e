"""The terms of an order: a deployment, a standing order, a deal. Whose names they hold is for the engine to find."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from grammar.lexer.cues import cues_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import SHORT_TITLES, Words, lexicon
from grammar.markup.body import Line
from grammar.phrases.action_names import action_names
from grammar.phrases.details import Details, read_details
from grammar.phrases.dice import find_rolls
from grammar.phrases.line_prefix import read_prefix
from grammar.phrases.scanner import Phrase, grammar

_LONGEST_LINE, _MOST_LINES = 2000, 40
_MAKING = re.compile(
    r"(?i)^(?:(?:we|i|s?he|they) )?(?:invent|develop|introduce|create|devise|discover)s? (?:the |an? )?"
)
_NICKNAME = re.compile(r"[A-Z]\w+ [\"“][^\"”]+[\"”] [A-Z][a-z]+\b(?!:)")
_FULL_STOP = "".join(rf"(?<!\b{title})" for title in SHORT_TITLES) + r"\.(?:\s|$)"
_AFTER_A_NAME = re.compile(
    rf"[,;:()\[\]+=!→]|\s[–—-]\s|\s?->|{_FULL_STOP}|\s(?:with|in|which|who|that|for|to)\b"
    r"|(?i:\s(?:\d*d\d|(?:hero )?score\b|roll(?:ed|ing)\b|(?:roll|special|mil(?:itary)?):? \d|\d+/\d))"
)
_NAMED = re.compile(r"(?i)\b(?:called|named|known as)\s+(.+)")


@dataclass(frozen=True)
class CountedThing:
    """A number of things. `words` say what is counted, like "naval units". `count` is None for "all"."""

    count: int | None
    words: frozenset[str]


def places_in(phrase: Phrase) -> list[str]:
    """Returns the ids of the regions in a phrase, like "14", "52B" or "C4"."""
    places: list[str] = []
    for before, (terminal, word) in zip((None, *phrase.parts), phrase.parts, strict=False):
        if terminal == "SUFFIX" or (before and before[0] == "SQUARE"):
            places[-1] += word.key.upper()
        elif terminal in ("PLACE", "SQUARE", "WAYPOINT"):
            places.append(word.key.upper())
    return places


def _count(phrase: Phrase) -> CountedThing:
    count = 1 if phrase.get("A") else phrase.value("NUMBER", "SPELT")
    return CountedThing(count, frozenset(word.key for word in phrase.all("QUALITY", "COUNTED")))


def _scan(words: Words) -> list[Phrase]:
    rolled = {index for phrase, _ in find_rolls(words) for index in range(phrase.start, phrase.end)}
    return grammar("order_terms").scan([word for index, word in enumerate(words) if index not in rolled])


def _without_prefix(line: str, vocabulary: Vocabulary) -> str:
    """Returns a line without its number, which is no region, and its tag, whose tier is no score."""
    words = lexicon(vocabulary).words(line)
    prefix = read_prefix(words)
    start = prefix.after_marker if prefix.tag == "loose" else prefix.end
    is_count = 0 < start < len(words) and words[start - 1].is_a("NUMBER") and words[start].is_a("COUNTED", "QUALITY")
    return line[words[start].start :] if 0 < start < len(words) and not is_count else line


def plain_lines(text: str, vocabulary: Vocabulary) -> list[str]:
    """Returns an order's lines without their numbers and tags."""
    return [_without_prefix(line[:_LONGEST_LINE], vocabulary) for line in text.split("\n")[:_MOST_LINES]]


class Terms:
    """The terms in an order of one or more lines. Each is read when it is asked for, since few ever are."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self._vocabulary = text, vocabulary

    @cached_property
    def _lines(self) -> list[str]:
        return plain_lines(self.text, self._vocabulary)

    @cached_property
    def _line_words(self) -> list[Words]:
        return [lexicon(self._vocabulary).words(line) for line in self._lines]

    @cached_property
    def _phrases(self) -> list[Phrase]:
        return [phrase for words in self._line_words for phrase in _scan(words)]

    @cached_property
    def _details(self) -> Details:
        return read_details(Line(self._lines[0]), self._line_words[0], "slot", True, self._vocabulary)

    def _named(self, name: str) -> list[Phrase]:
        return [phrase for phrase in self._phrases if phrase.name == name]

    @cached_property
    def cues(self) -> frozenset[str]:
        """The names of the pack's `[orders]` whose cues occur."""
        return frozenset(cue for words in self._line_words for cue in cues_in(words, self._vocabulary))

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @cached_property
    def actions(self) -> frozenset[str]:
        names = action_names(self._vocabulary)
        return frozenset(names.mentions(self._line_words[0]) or names.hinted(self._line_words[0]))

    @cached_property
    def attribute(self) -> str | None:
        words = lexicon(self._vocabulary).words(self.text[:_LONGEST_LINE])
        return next((word.attribute for word in words if word.is_a("ATTRIBUTE")), None)

    @property
    def regions(self) -> tuple[str, ...]:
        return tuple(self._details.regions)

    @property
    def slots(self) -> tuple[int, ...]:
        return tuple(self._details.slots)

    @property
    def total(self) -> int | None:
        return next(iter(self._details.totals), self._details.roll.total if self._details.roll else None)

    @property
    def amounts(self) -> tuple[CountedThing, ...]:
        return tuple(map(_count, self._named("amount")))

    def count_of(self, word: str) -> int | None:
        """Returns the first amount of something, like "2 treasure"."""
        amounts = self.amounts if word in self.text.casefold() else ()
        return next((amount.count for amount in amounts if word in amount.words), None)

    @property
    def route(self) -> tuple[str, ...]:
        return tuple(place for phrase in self._named("route")[:1] or self._named("via") for place in places_in(phrase))

    @property
    def score(self) -> int | None:
        """The first number called a score, or else the first after an attribute, which may be a special's tier."""
        phrases = sorted(self._named("score"), key=lambda phrase: not phrase.get("MEASURE"))
        return next((phrase.value("SCORE") for phrase in phrases), None)

    @property
    def side_rolls(self) -> Mapping[str, int]:
        """The totals of the rolls beside the action's own, by the word that labels each."""
        return {phrase.words[0].key: phrase.words[-1].value for phrase in self._named("side_roll")}


read_terms = lru_cache(maxsize=1000)(Terms)


def clauses(text: str, vocabulary: Vocabulary) -> list[str]:
    """Cuts "Resist buyouts, but support Slag's" where a new order starts."""
    words = lexicon(vocabulary).words(text[:_LONGEST_LINE])
    joints = [
        word.start
        for before, word in pairwise(words[1:])
        if word.is_a("ORDER") and (before.is_a("COMMA", "STOP", "AND") or before.key == "but")
    ]
    return [text[start:end].strip() for start, end in pairwise((0, *joints, len(text)))]


def given_name(wording: str, vocabulary: Vocabulary) -> str | None:
    """Returns what a player calls a new thing: "Dame Clinker" in "Recruit a Hero, Dame Clinker (score 8)"."""
    if not _NICKNAME.search(wording) and (quoted := re.search(r"[\"“]([^\"”]{2,60})[\"”]", wording)):
        return quoted[1].strip(" .,")
    naming = action_names(vocabulary).name(words := lexicon(vocabulary).words(wording), None, special=True)
    if naming and not (naming.leads or naming.action.special):
        # It is what the new thing helps with, as in "Star Charts (+1 to Expeditions)".
        naming = None
    named = _NAMED.search(wording)
    rest = named[1] if named else wording[words[naming.end - 1].end :] if naming and naming.end else wording
    rest = re.sub(r"^\s*(?:(?:in|at) (?:region )?\d+\w?)?[\s:,(\[–—-]*", "", rest)
    name = _AFTER_A_NAME.split(rest)[0].strip()
    return _MAKING.sub("", name) if 1 < len(name) <= 60 and name != name.lower() else None
