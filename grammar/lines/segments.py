"""Cuts a body into segments: its lines, divided again where line breaks were lost."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from operator import attrgetter

from grammar.lexer.span import WordSpan
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, bracket_depths, has_kind, kinds_of, letter_words, lexicon
from grammar.markup.body import CELL_BREAK, Body, Line, Link
from grammar.markup.own_reports import own_lines
from grammar.phrases.action_names import action_names
from grammar.phrases.line_prefix import LinePrefix, read_marker, read_prefix
from grammar.phrases.scanner import grammar
from grammar.reading import Passage, Place, Role

_WINDOW = 24
_START = attrgetter("start")
_LONGEST_SEGMENT = 300
# Only these can start an action or the increases in the middle of a line.
_OPENERS = frozenset(("INDEX", "OPEN", "ATTRIBUTE", "PLUS", "GROWS"))
_NOT_IN_KEY, _SIGNS = frozenset(("MARK", "ADDRESS")), frozenset(("PLUS", "SUCCESS", "FAILURE"))
_INLINE_HEADING = re.compile(r"(?i)(?:(?:\b|(?-i:(?=[A-Z])))(?:non|sub|free|embassy|standard|bonus)[- ]?)?\bactions ?:")


@dataclass(eq=False)
class Segment(WordSpan):
    """A line, or a part of one. `text` is as posted; `line` may spell out what a table's column heading implies."""

    text: str
    line: Line
    words: Words
    place: Place

    @cached_property
    def prefix(self) -> LinePrefix:
        return read_prefix(self.words)

    @cached_property
    def links(self) -> tuple[str, ...]:
        """Link targets, and the bare addresses of those who may not post links yet."""
        addresses = [self.words[at] for at in self.where("ADDRESS")]
        bare = [word.text for word in addresses if not self.line.is_linked_at(word.start)]
        return (*(link.href for link in self.line.links), *bare)

    @cached_property
    def is_bracketed(self) -> bool:
        """Whether all of it after its number or bullet stands in brackets."""
        words = self.words[self.prefix.after_marker :]
        if not self.has("OPEN"):
            return False
        depths = list(accumulate(word.is_a("OPEN") - word.is_a("CLOSE") for word in words))
        return len(words) > 2 and all(depth > 0 for depth in depths[:-2]) and min(depths[-2:]) == 0

    def starts_with(self, *kinds: str) -> bool:
        return len(self.words) >= len(kinds) and all(map(Word.is_a, self.words, kinds))

    def passage(self, role: Role, guess: bool = False) -> Passage:
        words = self.words[self.prefix.after_marker if role is Role.ACTION or self.prefix.bullet else 0 :]
        keys = [
            word.key
            for index, word in enumerate(words)
            if _NOT_IN_KEY.isdisjoint(word.kinds)
            or not _SIGNS.isdisjoint(word.kinds)
            or (word.text == "-" and _is_minus(words, index))
        ]
        return Passage(role, self.text, " ".join(keys), self.links, self.place, guess)


def _is_minus(words: Words, index: int) -> bool:
    return any(word.start == words[index].end and word.is_a("NUMBER") for word in words[index + 1 : index + 2])


def _is_trailing_tag(words: Words) -> bool:
    """Whether words open with a bracket that ends the order before it, as in "... [Military]. We then"."""
    close = next((n for n, word in enumerate(words[:6]) if word.text == "]"), None)
    after = words[close + 1 : close + 2] if close and words[0].text == "[" else ()
    return has_kind(after, "STOP", "COMMA", "AND")


def _starts_action(words: Words, index: int, start: int, number: int | None, vocabulary: Vocabulary) -> bool:
    """Whether a new action starts at `index`, in a segment that began at `start` with that `number`."""
    word, before = words[index], words[index - 1]
    if before.end == word.start and not before.is_a("STOP", "COMMA"):
        return False
    after_pause = before.is_a("STOP", "COMMA", "SEPARATOR", "CLOSE")
    if not (word.is_a("INDEX") or word.text == "[" or (word.is_a("ATTRIBUTE") and after_pause)):
        return False
    window = words[index : index + _WINDOW]
    if word.is_a("INDEX") and not (window[1:] and window[1].is_a("DOT", "CLOSE", "COLON")):
        return False
    if not has_kind(window[:8], "WORD") or _is_trailing_tag(window):
        return False
    prefix = read_prefix(window)
    if (prefix.number is None and prefix.tag is None) or not letter_words(words[start:index]):
        return False
    opening = read_prefix(words[start : min(index, start + 2 * _WINDOW)])
    if not letter_words(words[start + opening.end : index]):
        return False
    if prefix.number not in (None, (number or 0) + 1):
        return False
    naming = action_names(vocabulary).name(window[prefix.end :], prefix.attribute)
    leads = naming is not None and naming.leads and naming.outright
    if prefix.number is not None:
        in_turn = prefix.after_marker == 2 and window[1].is_a("DOT", "CLOSE", "COLON")
        is_order = prefix.tag == "bracketed" or (
            (leads or prefix.tag == "separated") and not before.is_a("SITE", "REGION")
        )
        # The 5 of "4. [Industry 5] Create" is a tier.
        return in_turn and is_order and not bracket_depths(words[max(start, index - 4) : index])[-1]
    if opening.tag is None and action_names(vocabulary).mentions(words[start:index]):
        return False
    if prefix.tag == "bracketed":
        return leads or (opening.tag == "bracketed" and after_pause and len(letter_words(window[prefix.end :])) > 1)
    return leads and prefix.tag is not None and prefix.tag == opening.tag and not before.is_a("DASH", "COLON")


def _starts_growth(words: Words, index: int) -> bool:
    may_start = words[index - 1].is_a("STOP") and words[index].is_a("PLUS", "ATTRIBUTE", "GROWS")
    if not may_start or len(words) - index > _WINDOW:
        return False
    rest = words[index:]
    gains = [phrase for phrase in grammar("scores").scan(rest) if phrase.name == "gain"]
    return bool(gains) and all(word.is_a("ATTRIBUTE", "INITIAL", "GROWS", "AND") for word in letter_words(rest))


def _comma_cuts(words: Words, start: int, vocabulary: Vocabulary) -> list[int]:
    """Returns where "raise a unit, hoard treasure, buyout 31.1" divides."""

    def names(index: int) -> bool:
        naming = action_names(vocabulary).name(words[index : index + 6], None)
        return naming is not None and naming.leads

    commas = [n for n in range(start, min(len(words) - 1, 120)) if "COMMA" in words[n].kinds]
    fewest = 1 if start else 2
    if len(commas) < fewest or not names(start) or read_prefix(words[start:]).tag not in (None, "trailing"):
        return []
    cuts = [n + 1 for n in commas if names(n + 1)]
    return cuts if start or len(cuts) > 1 else []


def _segment_starts(line: Line, words: Words, vocabulary: Vocabulary) -> list[int]:
    """Returns where, in characters, each segment of the line starts."""
    headings = [
        match
        for match in (_INLINE_HEADING.finditer(line.text) if ":" in line.text else ())
        if match.start() == 0 or (match[0][0].isupper() and len(words) > 12)
    ]
    cuts = {0, *(edge for match in headings for edge in match.span())}
    after_edges = {bisect_left(words, edge, key=_START) for edge in cuts}
    may_cut = [n for n, word in enumerate(words) if n >= _LONGEST_SEGMENT or not _OPENERS.isdisjoint(word.kinds)]
    places = sorted({*may_cut, *after_edges} - {0, len(words)})
    start, number = 0, read_marker(words[:_WINDOW]).number if places else None
    for index in places:
        if index in after_edges:
            start, number = index, read_marker(words[index : index + _WINDOW]).number
        elif index - start >= _LONGEST_SEGMENT or (
            not _OPENERS.isdisjoint(words[index].kinds)
            and (_starts_growth(words, index) or _starts_action(words, index, start, number, vocabulary))
        ):
            start, number = index, read_marker(words[index : index + _WINDOW]).number or number
            cuts.add(words[index].start)
    after_heading = bisect_left(words, headings[0].end(), key=_START) if headings else 0
    if len(cuts) <= 2:
        cuts |= {words[index].start for index in _comma_cuts(words, after_heading, vocabulary)}
    return sorted(cuts)


def _with_columns(line: Line, columns: list[str]) -> Line:
    """Puts a column's heading before its bare number, so that "31" under Region reads "Region 31"."""
    cells = line.cells
    if len(cells) != len(columns):
        return line
    text = CELL_BREAK.join(
        f"{column} {cell}" if column and cell[:1].isdigit() and len(cell) < 7 else cell
        for column, cell in zip(columns, cells, strict=True)
    )
    return replace(line, text=text, links=tuple(Link(0, 0, link.href) for link in line.links), emphasis=())


def segments(body: Body, vocabulary: Vocabulary) -> list[Segment]:
    cut_words = lexicon(vocabulary).words
    found: list[Segment] = []
    columns: list[str] = []
    for index, line in own_lines(body):
        words = cut_words(line.text)
        if "|" not in line.text:
            columns = []
        elif not columns and "COLUMN" in (kinds := kinds_of(words)) and "NUMBER" not in kinds:
            columns = [
                next((word.text for word in cut_words(cell) if word.is_a("REGION", "SITE", "ROLL", "TN")), "")
                for cell in line.cells
            ]
            columns = ["Region" if column.lower() == "target" else column for column in columns]
        elif columns:
            spelt_out = _with_columns(line, columns)
            found.append(Segment(line.text, spelt_out, cut_words(spelt_out.text), Place(index, 0, len(line.text))))
            continue
        cuts = _segment_starts(line, words, vocabulary)
        if len(cuts) == 1:
            found.append(Segment(line.text, line, words, Place(index, 0, len(line.text))))
            continue
        for start, end, part in line.split_at(cuts):
            if part.text.strip():
                found.append(Segment(part.text.strip(), part, cut_words(part.text), Place(index, start, end)))
    return found
