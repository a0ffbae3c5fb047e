"""The headings that divide a post, and which section each line is in."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from grammar.lexer.cues import Cues
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, english, has_kind, letter_words, lexicon
from grammar.lines.segments import Segment
from grammar.phrases.scanner import Phrase, grammar


class Section(StrEnum):
    """What a heading announces. `OPEN` is no heading, `PAST` an earlier round and `FOREIGN` someone else's turn."""

    OPEN = "open"
    ACTIONS = "actions"
    NON_ACTIONS = "non_actions"
    SUB_ACTIONS = "sub_actions"
    ROLLS = "rolls"
    GROWTH = "growth"
    HEIR = "heir"
    STORY = "story"
    NEWS = "news"
    LEDGER = "ledger"
    PAST = "past"
    FOREIGN = "foreign"


NOT_THIS_TURN = (Section.PAST, Section.FOREIGN)
NOT_ORDERS = (Section.LEDGER, Section.NEWS, *NOT_THIS_TURN)


@dataclass(frozen=True)
class Scope:
    """What a heading says of the lines under it.

    `attribute` is that of an attribute heading; `awaits` means that the heading is half of an action.
    """

    section: Section = Section.OPEN
    attribute: str | None = None
    awaits: bool = False
    heading: Segment | None = None


@cache
def _cues(vocabulary: Vocabulary) -> Cues[Section]:
    tables = (english()["headings"], vocabulary.headings)
    return Cues((Section(name), cues) for table in tables for name, cues in table.items())


def round_number(phrase: Phrase) -> int | None:
    if phrase.get("SQUARE"):
        return phrase.value("SQUARE_NUMBER")
    return sum(word.value for word in phrase.all("NUMBER", "ROMAN", "SPELT", "ORDINAL")) or None


def stated_round(segment: Segment) -> int | None:
    phrases = grammar("notice").scan(segment.words) if segment.has("ROUND") else ()
    return next(filter(None, (round_number(phrase) for phrase in phrases if phrase.get("ROUND"))), None)


def labelled_section(segment: Segment, vocabulary: Vocabulary) -> Section | None:
    """Returns the section that the words before a colon name, as in "Last round: ..."."""
    if not segment.has("COLON", "DASH"):
        return None
    words, start = segment.words, segment.prefix.after_marker
    near = range(start + 1, min(start + 10, len(words) - 1))
    colons = (n for n in near if words[n].is_a("COLON", "DASH") and not words[n + 1].is_a("ACTION", "ACTIONS"))
    if (colon := next(colons, None)) is None or len(letter_words(words[start:colon])) > 7:
        return None
    return _section_named(words[start:colon], vocabulary)


def announces_story(heading: str, vocabulary: Vocabulary) -> bool:
    """Whether a heading says that story or news follows, and nothing else."""
    found = {hit.meaning for hit in _cues(vocabulary).find(lexicon(vocabulary).words(heading))}
    return bool(found) and found <= {Section.STORY, Section.NEWS}


def _section_named(words: Words, vocabulary: Vocabulary) -> Section | None:
    found = {hit.meaning for hit in _cues(vocabulary).find(words)}
    return next((Section(name) for name in english()["headings"] if name in found), None)


def heading_section(segment: Segment, vocabulary: Vocabulary) -> Section | None:
    """Returns the section that a line heads, if it is a heading."""
    line, words = segment.line, segment.words
    if not words or len(segment.letter_words) > 12 or (segment.links and not line.spoiler_title):
        return None
    if len(line.cells) > 1 and segment.has("COLUMN") and not segment.has("NUMBER", "ATTRIBUTE", "INITIAL"):
        return Section.ACTIONS if segment.has("ACTION", "ACTIONS", "ROLL") else None
    is_tagged = segment.prefix.tag in ("bracketed", "separated")
    if is_tagged and not line.spoiler_title and letter_words(words[segment.prefix.end :]):
        return None
    section = _section_named(words, vocabulary)
    styled = line.spoiler_title or words[-1].is_a("COLON") or line.is_emphasized
    if styled and not (segment.prefix.number and section is Section.SUB_ACTIONS):
        return section
    return section if _is_bare_heading(segment) else None


def _is_bare_heading(segment: Segment) -> bool:
    """Whether a line with no styling is short enough for a heading, and is no sentence, label or item of a list."""
    words, length = segment.words, len(segment.letter_words)
    outside = words[: next((n for n, word in enumerate(words) if word.is_a("OPEN") and n), len(words))]
    inline = has_kind(outside[:-1], "COLON") and len(words) > 3
    sentence = (length > 2 and words[-1].is_a("STOP")) or (length > 3 and has_kind(words[1:-1], "EQUALS"))
    return len(letter_words(outside)) <= 5 and not (inline or sentence or segment.prefix.is_listed)


def looks_like_heading(segment: Segment) -> bool:
    """Whether a line is set like a heading, whatever it says."""
    styled = segment.text.isupper() or segment.line.is_emphasized or segment.text.endswith(":")
    return styled and 0 < len(segment.letter_words) < 7 and not segment.prefix.is_listed and not segment.has("NUMBER")


def heading_attribute(segment: Segment) -> str | None:
    """Returns the attribute of a line that holds nothing else, such as "Industry:" or "Military actions (2)"."""
    if not segment.has("ATTRIBUTE"):
        return None
    start = min(segment.prefix.after_marker, len(segment.words) - 1)
    fillers = ("ACTION", "ACTIONS", "SPECIAL", "X", "COLUMN")
    rest = [word for word in letter_words(segment.words[start:]) if not word.is_a(*fillers)]
    alone = len(rest) == 1 and rest[0].is_a("ATTRIBUTE") and not segment.has("PLUS", "ARROW")
    return rest[0].attribute if alone else None


class ScopeStack:
    """Tracks the scope from line to line. One that starts in a spoiler, or just above an untitled one, ends with it."""

    def __init__(self) -> None:
        self.current = Scope()
        self._outer: list[tuple[int, Scope]] = []
        self._before_heading = Scope()
        self._last: Segment | None = None

    def enter(self, segment: Segment) -> None:
        spoilers = segment.line.spoilers
        while self._outer and self._outer[-1][0] not in spoilers:
            self.current = self._outer.pop()[1]
        for spoiler in spoilers[len(self._outer) :]:
            headed = self.current.heading is not None and self.current.heading is self._last
            self._outer.append(
                (spoiler, self._before_heading if headed and not segment.line.spoiler_title else self.current)
            )
            if not headed and len(self._outer) == 1 and self.current.section not in (Section.ACTIONS, Section.FOREIGN):
                self.current = Scope()
        self._last = segment

    def open(self, scope: Scope) -> None:
        self._before_heading, self.current = self.current, scope

    def shift(self, section: Section) -> None:
        """Changes the section with no new heading."""
        self.current = replace(self.current, section=section, awaits=False)
