"""What one line says: its cues, its figures, and the names and regions in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise

from engine.packs.norbayne.orders import ARMS, TERRAIN, UNIT_SIZE, Given, School, Site, Troops
from grammar.lexer.compounds import glossary, quantity
from grammar.lexer.cues import cues_of
from grammar.lexer.span import WordSpan, runs_of, words_before
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind, has_word, lexicon
from grammar.phrases.dice import find_rolls
from grammar.phrases.line_prefix import read_prefix
from grammar.phrases.scanner import Phrase, grammar

_LONGEST_LINE = 2000
# Nobody has this many units, so a larger figure counts soldiers.
_MOST_UNITS = 49
_NO_NAME = (
    *("LABEL", "ARTICLE", "FILLER", "REGION", "TROOPS", "POPULATION", "PEOPLE", "MILITIA", "GRADE", "HELD", "OTHER"),
    *("ATTRIBUTE", "ROUND", "BELOW", "QUALITY", "LETTER", "SPELT", "ALL", "IN", "FROM", "VASSAL", "NONE", "ROLL"),
    "ORDINAL",
)
_PASSING = frozenset(("through", "thru", "via", "across", "past", "beyond", "crossing"))
_OUTSIDE_BRACKETS = r"(?![^()]*\))"
_CLAUSE = re.compile(rf"(?:;|(?<![Pp]op)(?<!St)[.!?](?= |$)){_OUTSIDE_BRACKETS}")
_ITEM = re.compile(rf"(?:,(?!\d{{3}})|\band\b|&|\|){_OUTSIDE_BRACKETS}")
_LISTED = re.compile(r"\s*(?:\([^()]*\))?(?:[\s,&]|and)+")


def without_label(text: str) -> str:
    """Returns a line without a label like "Not an action:", whose "not" denies nothing that follows."""
    return re.sub(r"(?i)^\W*no[tn]?[- ](?:an )?actions?\b\W*", "", text)


def split_row(text: str) -> list[str]:
    """Returns the cells of a table's row."""
    return [cell.strip() for cell in text.strip("| ").split("|")]


def arm_in(words: Words) -> str | None:
    return next((arm for arm in reversed(ARMS) if has_kind(words, arm.upper())), None)


def _figure(phrase: Phrase) -> int:
    words = phrase.all("QUANTITY")
    if not words:
        return int(bool(phrase.get("A")))
    return int(quantity(words[0]) * (1000 if phrase.get("THOUSAND") else 1))


def soldiers_in(count: int) -> int:
    """Returns the soldiers that a count of units or of soldiers stands for."""
    return count if count > _MOST_UNITS else count * UNIT_SIZE


def _is_proper(word: Word) -> bool:
    return word.text[0].isupper() and word.is_a("WORD") and not word.is_a(*_NO_NAME)


class ParsedLine(WordSpan):
    """One line, with its `words`, its `phrases` of figures.lark, and its `hits` on the pack's `[orders]`.

    `has_cue` asks for the cues that occur, and `denies` for those that come with a "no".
    """

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text = text
        self.words = glossary(vocabulary).words(text)
        self.phrases = grammar("figures", __package__).scan(self.words)
        self.hits = cues_of(vocabulary).find(self.words)
        self.cues = frozenset(hit.meaning for hit in self.hits if not self._is_denied(hit.start, hit.end))
        self.denied = {hit.meaning for hit in self.hits if self._is_denied(hit.start, hit.end)}

    def _is_denied(self, start: int, end: int) -> bool:
        if self.is_at(end, "COLON") and self.is_at(end + 1, "NONE"):
            return True
        near = words_before(self.words, start, 4, since=lambda w: w.is_mark or w.is_a("AND") or w.key == "but")
        return has_kind(near, "DENIES", "NOT") or has_word(near, "lack", "lacks", "lacking", "haven't", "nobody")

    def denies(self, *cues: str) -> bool:
        return not self.denied.isdisjoint(cues)

    def phrases_of(self, name: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.name == name]

    def figures(self, name: str) -> list[int]:
        return [_figure(phrase) for phrase in self.phrases_of(name)]

    def figure(self, name: str) -> int | None:
        return next(iter(self.figures(name)), None)

    @property
    def totals(self) -> tuple[int, int] | None:
        """The two results in "11 to 6" or "2d6+4 = 12 against their 2d6+5 = 9"."""
        rolls = [(phrase, roll.total) for phrase, roll in find_rolls(self.words) if roll.total is not None]
        taken = (*(phrase for phrase, _ in rolls), *self.phrases_of("troops"), *self.phrases_of("round"))
        inside = {n for phrase in taken for n in range(phrase.start, phrase.end)}
        inside |= {place.at for place in self.places if self.words[place.at - 1].is_a("REGION")}
        bare = [(n, w.value) for n, w in enumerate(self.words) if w.is_a("TOTAL") and n not in inside]
        figures = sorted([(phrase.end - 1, total) for phrase, total in rolls] + bare)
        for (end, ours), (start, theirs) in pairwise(figures):
            between = self.words[end + 1 : start]
            if any(w.is_a("VERSUS") or w.key == "to" for w in between[:3]):
                return ours, theirs
        return None

    @property
    def arm(self) -> str | None:
        return next((troops.arm for troops in self.troops if troops.arm), None) or arm_in(self.words)

    @property
    def terrains(self) -> tuple[str, ...]:
        named = (hit.meaning for hit in self.hits if hit.meaning.startswith(TERRAIN))
        return tuple(dict.fromkeys(name.removeprefix(TERRAIN) for name in named))

    @property
    def school(self) -> School | None:
        is_unfinished = self.denies("finished") or self.has_cue("unfinished")
        return School(is_unfinished, tuple(self.figures("step"))) if self.has_cue("school") else None

    @property
    def population(self) -> int | None:
        return next((figure for figure in self.figures("population") if figure >= 10 * UNIT_SIZE), None)

    @property
    def militia(self) -> list[int]:
        counts = (_figure(p) for p in self.phrases_of("troops") if p.get("MILITIA") and p.get("QUANTITY"))
        return [count for count in counts if count > _MOST_UNITS]

    @cached_property
    def troops(self) -> list[Troops]:
        found = []
        for phrase in self.phrases_of("troops"):
            arm, count = arm_in(phrase.words), _figure(phrase)
            counted = phrase.get("TROOPS") or (arm and phrase.get("QUANTITY"))
            numbered = self.is_at(phrase.start - 1, "REGION")
            if counted and not phrase.get("MILITIA") and not (numbered and phrase.parts[0][0] == "QUANTITY"):
                found.append((phrase, Troops(phrase.start, soldiers_in(count), arm)))
        return list(self._without_repeats(found))

    def _without_repeats(self, found: Sequence[tuple[Phrase, Troops]]) -> Iterator[Troops]:
        """Yields each count once. Both "100 troops (1 unit)" and "5 units: 3 land, 2 naval" give one twice."""
        index = 0
        while index < len(found):
            (phrase, whole), rest = found[index], [troops for _, troops in found[index + 1 : index + 4]]
            opens = rest and has_kind(self.words[phrase.end : rest[0].at][-1:], "OPEN", "COLON", "EQUALS")
            sizes = (n for n in range(1, len(rest) + 1) if sum(t.soldiers for t in rest[:n]) == whole.soldiers)
            parts = next(sizes, 0) if opens and (whole.arm is None or rest[0].arm in (None, whole.arm)) else 0
            yield from [Troops(whole.at, part.soldiers, part.arm or whole.arm) for part in rest[:parts]] or [whole]
            index += 1 + parts

    @cached_property
    def names(self) -> list[Site]:
        """The runs of capitalized words."""
        words = self.words
        runs = runs_of(words, lambda at: _is_proper(words[at]))
        return [self._site(at, end, self.text[words[at].start : words[end - 1].end], Given.BY_NAME) for at, end in runs]

    @cached_property
    def places(self) -> list[Site]:
        """The regions that are given by number."""
        taken = {index for phrase in self.phrases for index in range(phrase.start, phrase.end)}
        found: list[Site] = []
        for index, word in enumerate(self.words):
            before, after = words_before(self.words, index, 3), self.words[index + 1 : index + 2]
            if not word.is_a("PLACE") or any(w.is_a("COUNTED") or w.text in "%+" for w in after):
                continue
            labelled = has_kind([w for w in before if not w.is_a("HASH", "COLON")][-1:], "REGION")
            below = any(w.key == "b" or w.is_a("BELOW") for w in after)
            listed = bool(found) and bool(_LISTED.fullmatch(self.text[self.words[found[-1].end - 1].end : word.start]))
            if labelled or (index not in taken and (below or listed or self._is_introduced(index))):
                end, key = (index + 2, f"{word.key}B") if below else (index + 1, word.key)
                found.append(self._site(index, end, key, Given.BY_NUMBER))
        return found

    @cached_property
    def sites(self) -> tuple[Site, ...]:
        """All that may be a region, in order."""
        capitals = (
            self._site(hit.start, hit.end, "", Given.AS_CAPITAL) for hit in self.hits if hit.meaning == "capital"
        )
        return tuple(sorted((*self.places, *self.names, *capitals), key=lambda site: site.at))

    @property
    def single_words(self) -> Iterator[Site]:
        """Every word as a site, since a region's name need not have its capitals."""
        for at, word in enumerate(self.words):
            if word.text[0].isalpha():
                site = self._site(at, at + 1, word.text, Given.AS_WORD)
                yield replace(site, is_introduced=self._is_introduced(at) or self.is_at(at - 1, "AND"))

    def _site(self, at: int, end: int, name: str, given: Given) -> Site:
        lead = self._lead(at)
        is_foe = lead[-1:] == ["against"] and any(hit.meaning == "defend" and hit.end <= at for hit in self.hits)
        is_passed = is_foe or not _PASSING.isdisjoint(lead[-1:]) or lead == ["way", "of"]
        is_owner = name.endswith(("'s", "’s")) and self.is_at(end, "QUANTITY", "TROOPS", "LAND", "NAVAL")
        fights = [hit for hit in self.hits if hit.meaning in ("attack", "defend")]
        is_base = lead[-1:] in (["in"], ["at"]) and any(h.meaning == "attack" and h.start >= end for h in fights[:1])
        is_left = self.is_at(end, "ARROW") and any(map(_is_proper, self.words[end + 1 : end + 2])) and not fights
        is_origin = is_owner or is_base or is_left or (self.is_origin(at) and not is_passed)
        return Site(at, end, name, given, is_origin, self.is_at(end, "OPEN"), is_passed=is_passed)

    def _is_introduced(self, index: int) -> bool:
        """Returns whether a bare number follows "in", "from" or the like, or a name and a bracket."""
        before = self.words[index - 1]
        bracketed = before.is_a("OPEN") and any(name.end == index - 1 for name in self.names)
        verb = any(hit.end == index and hit.meaning in ("attack", "defend") for hit in self.hits)
        preposition = before.key in ("in", "into", "to", "from", "on")
        return index > 0 and (bracketed or verb or preposition or before.is_a("HASH"))

    def _lead(self, index: int) -> list[str]:
        """Returns the two words that lead up to a region, or to a list like "Ash and Birch" that it ends."""
        near = words_before(self.words, index, 8)
        before = [w for w in near if not w.is_a("REGION", "THE", "OUR", "HASH", "BELOW", "LABEL", "OPEN")]
        is_listed = len(before) > 2 and before[-1].is_a("AND") and _is_proper(before[-2])
        return [word.key for word in (before[:-2] if is_listed and _is_proper(self.words[index]) else before)[-2:]]

    def is_origin(self, index: int) -> bool:
        """Returns whether the region at this word is one that troops come from."""
        lead = self._lead(index)
        return lead[-1:] == ["from"] or lead == ["out", "of"]

    def listed_after(self, *keys: str) -> list[str]:
        """Returns the names after one of the words, as in "to Ash, the Duchy of Birch and Cole"."""
        before_names = (word for word, after in pairwise(self.words) if after.key == "the" or not after.text.islower())
        start = next((word.end for word in before_names if word.key in keys), len(self.text))
        rest = re.split(r"(?i)[.;)]|\b(?:for|in (?:return|exchange))\b", re.sub(r"\([^()]*\)", "", self.text[start:]))
        items = (re.sub(r"^(?:\W|(?:the|now|also|to|with)\b)+", "", item) for item in re.split(r",|&|\band\b", rest[0]))
        return [item.strip() for item in items if item[:1].isupper()]


def units_by_arm(troops: Sequence[Troops]) -> Counter[str]:
    counts = Counter[str]()
    for some in troops:
        counts[some.arm or "land"] += some.units
    return counts


@lru_cache(maxsize=20_000)
def parse_line(text: str, vocabulary: Vocabulary) -> ParsedLine:
    return ParsedLine(text[:_LONGEST_LINE], vocabulary)


def parse_order(text: str, more: Sequence[str], vocabulary: Vocabulary) -> ParsedLine:
    """Parses an action's line, without its number and tag, together with the lines below it."""
    words = lexicon(vocabulary).words(text[:_LONGEST_LINE])
    end = read_prefix(words).end
    return parse_line("; ".join((text[words[end].start :] if end < len(words) else text, *more)), vocabulary)


def _split(pattern: re.Pattern[str], text: str, vocabulary: Vocabulary) -> list[ParsedLine]:
    return [parse_line(part.strip(), vocabulary) for part in pattern.split(text) if re.search(r"[^\W_]", part)]


def split_clauses(text: str, vocabulary: Vocabulary) -> list[ParsedLine]:
    return _split(_CLAUSE, text, vocabulary)


def split_items(text: str, vocabulary: Vocabulary) -> list[ParsedLine]:
    return _split(_ITEM, text, vocabulary)
