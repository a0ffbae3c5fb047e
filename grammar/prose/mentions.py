"""Cuts a sentence into clauses, and finds in each the words that could give an order, by the pack's data."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Literal

from grammar.lexer.cues import Cues
from grammar.lexer.vocabulary import ActionWords, Vocabulary
from grammar.lexer.words import Words, has_kind
from grammar.lines.segments import Segment

# From the strongest: one of the action's `things`, its `cues`, `hints` or `nouns`, or none of its words at all.
Sign = Literal["thing", "named", "hinted", "noun", "open"]
_SIGNS: Sequence[Sign] = ("thing", "named", "hinted", "noun", "open")
_DIVIDERS = frozenset("/•·~+")
_LONGEST_CLAUSE = 40
_MOST_MENTIONS = 16


@dataclass(frozen=True, eq=False)
class Mention:
    """Words that may order an action, and the id of the `thing` that they name. `start` and `end` count words."""

    segment: Segment
    action: ActionWords
    sign: Sign
    start: int
    end: int
    thing: str | None = None
    is_misspelt: bool = False


@dataclass(frozen=True, eq=False)
class Clause:
    """A stretch of a segment's words. `verbs` are all the actions' names in it, even those that a thing stands for."""

    segment: Segment
    start: int
    end: int
    sentence_start: int
    sentence_end: int
    mentions: Sequence[Mention]
    verbs: Sequence[Mention]

    @property
    def words(self) -> Words:
        return self.segment.words[self.start : self.end]


class _Signs:
    """A game's signs of its actions."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        actions = vocabulary.actions.values()
        signs: tuple[Sign, ...] = ("named", "hinted", "noun")
        self._cues = Cues(
            ((action, sign), cues)
            for action in actions
            for sign, cues in zip(signs, (action.cues, action.hints, action.nouns), strict=True)
        )
        self._by_thing: defaultdict[str, list[ActionWords]] = defaultdict(list)
        for action in actions:
            for thing in action.things:
                self._by_thing[thing].append(action)
        self.open = [action for action in actions if action.is_open]

    def by_words(self, segment: Segment, start: int, end: int) -> Iterator[Mention]:
        """Yields the cues' hits. They look inside a name of several words too."""
        words = segment.words
        spelt = [(at, key) for at in range(start, end) for key in words[at].key.split(" ")]
        plain = [words[at] if key == words[at].key else replace(words[at], key=key) for at, key in spelt]
        exact = self._cues.find(plain)
        for hit in self._cues.find(plain, forgiving=True) if self._cues.may_open_by_typo(plain, len(plain)) else exact:
            yield Mention(segment, *hit.meaning, spelt[hit.start][0], spelt[hit.end - 1][0] + 1, None, hit not in exact)

    def by_things(self, segment: Segment, start: int, end: int) -> Iterator[Mention]:
        for at in range(start, end):
            word = segment.words[at]
            for kind, thing in word.meanings or [(word.kinds[0], None)]:
                for action in (
                    *self._by_thing.get(kind.lower(), ()),
                    *self._by_thing.get(f"{kind.lower()}.{thing}", ()),
                ):
                    yield Mention(segment, action, "thing", at, at + 1, thing)


_signs = cache(_Signs)


def _stop_ends_sentence(words: Words, index: int) -> bool:
    word, following = words[index], words[index + 1]
    is_abbreviation = word.is_a("DOT") and following.is_a("NUMBER") and words[index - 1].is_a("NO", "SITE", "REGION")
    return word.end < following.start and not is_abbreviation


def _divides(words: Words, index: int) -> bool:
    """Whether a word ends one entry of a run on a line: a mark as in "farm // 2 mines", or a figure before a label."""
    if (word := words[index]).text in _DIVIDERS:
        before, after = words[index - 1], words[index + 1 : index + 3]
        stands_apart = before.end < word.start or before.text == word.text
        is_sum = word.text == "+" and (before.is_a("NUMBER") or after[0].is_a("NUMBER"))
        opens = after[0].is_a("WORD") or (after[0].is_a("QUANTITY") and has_kind(after[1:], "WORD"))
        return stands_apart and opens and not is_sum
    is_before_label = words[index + 1].text.istitle() and has_kind(words[index + 2 : index + 3], "COLON")
    return is_before_label and word.is_a("NUMBER", "SUCCESS", "FAILURE")


def _breaks(words: Words, first: int) -> Iterator[tuple[int, bool]]:
    """Yields the index of each word that starts a clause, and whether it starts a sentence."""
    yield first, True
    depth, start = 0, first
    for index in range(first, len(words) - 1):
        kinds, following = words[index].kinds, words[index + 1].kinds
        depth = max(0, depth + ("OPEN" in kinds) - ("CLOSE" in kinds))
        ends = "CLOSE" in kinds and words[index - 1].is_a("STOP")
        ends = ends or ("STOP" in kinds and not depth and _stop_ends_sentence(words, index))
        is_before_joiner = ("JOINER" in following or "AND" in following) and "JOINER" not in kinds
        joins = "COMMA" in kinds or is_before_joiner or _divides(words, index)
        if ends or (joins and not depth) or index - start >= _LONGEST_CLAUSE:
            start = index + 1
            yield start, ends


def _is_place(mention: Mention) -> bool:
    """Whether a thing only says where, as in "at the Barracks"."""
    return has_kind(mention.segment.words[max(0, mention.start - 2) : mention.start], "IN", "FROM")


def _of_one_action(found: Sequence[Mention]) -> Iterator[Mention]:
    """Yields a clause's mentions of one action: each of its things, or else its strongest sign and any repeat of it."""
    things = {m.start: m for m in found if m.sign == "thing"}
    nouns = (m for m in found if m.sign == "noun" and m.action.things)
    things |= {m.start: m for m in nouns if things.keys().isdisjoint(range(m.start - 1, m.end + 2))}
    yield from things.values()
    others = [mention for mention in found if mention.start not in things]
    if others and all(map(_is_place, things.values())):
        first, words = others[0], others[0].segment.words
        yield first
        repeats = (m for m in others if m.start >= first.end and words[m.start].key == words[first.start].key)
        yield from {m.start: m for m in repeats if words[m.start - 1].is_mark}.values()


def clauses_of(segment: Segment, vocabulary: Vocabulary, first: int = 0) -> list[Clause]:
    """Returns the clauses from the word at `first` on. One that opens a sentence may be any `is_open` action."""
    signs, clauses = _signs(vocabulary), []
    breaks = [*_breaks(segment.words, first), (len(segment.words), True)]
    sentences = [start for start, is_sentence in breaks if is_sentence]
    for (start, is_sentence), (end, _) in pairwise(breaks if first < len(segment.words) else ()):
        nth = bisect_right(sentences, start)
        found = [*signs.by_things(segment, start, end), *signs.by_words(segment, start, end)]
        by_action: defaultdict[str, list[Mention]] = defaultdict(list)
        for mention in sorted(found, key=lambda mention: (_SIGNS.index(mention.sign), mention.start)):
            by_action[mention.action.id].append(mention)
        mentions = [mention for each in by_action.values() for mention in _of_one_action(each)]
        if is_sentence and has_kind(segment.words[start:end], "WORD", "DICE"):
            mentions += (Mention(segment, a, "open", start, start) for a in signs.open if a.id not in by_action)
        mentions.sort(key=lambda mention: mention.start)
        verbs = sorted((m for m in found if m.sign in ("named", "hinted")), key=lambda mention: mention.start)
        clauses.append(
            Clause(segment, start, end, sentences[nth - 1], sentences[nth], mentions[:_MOST_MENTIONS], verbs)
        )
    return clauses
