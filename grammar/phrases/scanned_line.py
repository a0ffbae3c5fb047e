"""Finds the rolls and the phrases of details.lark in a line, and settles those that the grammar cannot tell apart."""

from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from grammar.lexer.span import WordSpan
from grammar.lexer.words import Word, Words, has_kind
from grammar.markup.body import Line
from grammar.phrases.dice import find_rolls
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Result

_OF_CLAIMS = frozenset(("HEDGE", "SUCCESS", "FAILURE", "GREAT", "GREAT_SUCCESS", "VERSUS", "TN", "WITH"))
_REPORT_REACH, _MOST_SLOTS = 8, 4
_LETTER_RESULTS = {"S": "SUCCESS", "F": "FAILURE"}
HIGHEST_BARE_TOTAL = 30
RESULTS: dict[str, Result] = {
    "success": "success",
    "great_success": "great-success",
    "failure": "failure",
    "yes": "success",
    "miss": "failure",
}


class ScannedLine(WordSpan):
    """A line's words and phrases. `taken` are the indexes of the words that are in a phrase or a roll.

    A plain word is one of letters that is not the stuff of a claim, as "success" and "TN" are.
    """

    def __init__(self, line: Line, words: Words) -> None:
        self.line, self.words = line, words
        self.plain_words = {n for n, w in enumerate(words) if "WORD" in w.kinds and _OF_CLAIMS.isdisjoint(w.kinds)}
        self.rolls = find_rolls(words) if "DICE" in self.kinds else []
        self.phrases = [self._settled(phrase) for phrase in grammar("details").scan(self._words_to_scan())]
        self.taken = {n for p in (*self.phrases, *(p for p, _ in self.rolls)) for n in range(p.start, p.end)}

    @cached_property
    def last_stops(self) -> list[int]:
        """For each word, the index of the last full stop before it, or -1."""
        stops = (n if "STOP" in word.kinds else -1 for n, word in enumerate(self.words))
        return list(accumulate(stops, max, initial=-1))

    @cached_property
    def _plain_before(self) -> list[int]:
        return list(accumulate((n in self.plain_words for n in range(len(self.words))), initial=0))

    def is_plain(self, index: int) -> bool:
        return index in self.plain_words

    def is_linked(self, index: int) -> bool:
        return self.line.is_linked_at(self.words[index].start)

    def is_in_story(self, phrase: Phrase) -> bool:
        """Whether the phrase stands inside a later sentence."""
        if self.is_linked(phrase.start):
            return False
        stop = self.last_stops[phrase.start]
        if stop < 0 or not self.is_at(phrase.start - 1, "WORD") or phrase.start - 1 in self.taken:
            return False
        return self._plain_before[phrase.start] - self._plain_before[stop] > 1

    def is_in_report(self, phrase: Phrase) -> bool:
        """Whether the phrase stands in a sentence that tells of a roll, like "I took 8, so it failed"."""
        start = max(self.last_stops[phrase.start], phrase.start - _REPORT_REACH)
        ends = (n for n in range(phrase.end, phrase.end + _REPORT_REACH) if self.is_at(n, "STOP"))
        end = next(ends, phrase.end + _REPORT_REACH)
        before, after = self.words[max(start, 0) : phrase.start], self.words[phrase.end : end]
        return has_kind(before, "ROLL", "COMES") or has_kind(after, "SUCCESS", "FAILURE")

    def is_before_verdict(self, phrase: Phrase) -> bool:
        return self.is_at(phrase.end + self.is_at(phrase.end, "COMMA"), "SUCCESS", "FAILURE", "GREAT", "YES", "MISS")

    def named(self, *names: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.name in names] if self.phrases else []

    def free_words(self, start: int, end: int) -> list[int]:
        """Returns the indexes of the plain words in that range that are in no phrase."""
        return [n for n in range(start, end) if n in self.plain_words and n not in self.taken]

    def clause_start(self, index: int) -> int:
        return next((n for n in range(index, 0, -1) if self.words[n - 1].is_mark), 0)

    def clause_end(self, index: int) -> int:
        return next((n for n in range(index, len(self.words)) if self.words[n].is_mark), len(self.words))

    def _words_to_scan(self) -> list[Word]:
        """Returns the words without the terminals that would mislead the grammar."""
        words = list(self.words)
        for phrase, _ in self.rolls:
            words[phrase.start : phrase.end] = [word.classed_as(()) for word in phrase.words]
        for n, word in enumerate(words if "X" in self.kinds else ()):
            # In "Convert 5 x2" the 5 is no count.
            repeats = self.is_at(n + 1, "X") and self.is_at(n + 2, "SLOT") and words[n + 1].end == words[n + 2].start
            if repeats and not self.is_at(n - 1, "SITE", "HASH", "JOINT"):
                words[n] = _without(word, "SLOT")
        for n, word in enumerate(words if "ARROW" in self.kinds else ()):
            # In "rep with GOT 0->1" the code of an organization reports no roll.
            if word.is_a("ROLL") and all(map(self.is_at, range(n + 1, n + 4), ("GAIN", "ARROW", "GAIN"))):
                words[n] = word.classed_as(("WORD",))
        for n in self.where("SLOT"):
            # In "Site 91 - 8" the 8 is no slot.
            if words[n].value > _MOST_SLOTS and self.is_at(n - 1, "DASH") and words[n - 1].end < words[n].start:
                words[n] = _without(words[n], "SLOT")
        for n in (n for n, word in enumerate(words) if word.text in _LETTER_RESULTS and n):
            follows_total = self.is_at(n - 1 - self.is_at(n - 1, "SEPARATOR", "COMMA"), "TOTAL")
            if (
                follows_total
                and words[n - 1].end < words[n].start
                and (n + 1 == len(words) or self.is_at(n + 1, "CLOSE"))
            ):
                words[n] = words[n].classed_as((_LETTER_RESULTS[words[n].text], "WORD"))
        return self._without_false_places(words)

    def _without_false_places(self, words: list[Word]) -> list[Word]:
        """Returns the words so that no mark between two numbers joins them by mistake."""
        slashes = [n for n in self.where("SLASH") if n and words[n - 1].end < words[n].start]
        for n in slashes if len(slashes) > 1 else ():
            # In "Claim 191 / 12 / success" they part the fields, and make no fraction.
            words[n] = _without(words[n], "SLASH")
        for n in (n for n in self.where("JOINT") if n):
            # In "-> 64.2" the 64 is no total, and "§ 2.3" names no place.
            is_section = self.line.text[: words[n - 1].start].rstrip().endswith("§")
            unfit = ("TOTAL", "PLACE", "NUMBER", "SLOT") if is_section else ("TOTAL",)
            for at in (n - 1, n + 1):
                words[at] = _without(words[at], *unfit)
        return words

    def _settled(self, phrase: Phrase) -> Phrase:
        """Returns the phrase as it was meant, where only spacing or size tells two kinds apart."""
        first, last = phrase.words[0], phrase.words[-1]
        if phrase.name == "stated" or (phrase.name == "total" and phrase.get("IS") and first.key == "total"):
            if has_kind(self.words[: phrase.start], "CORRECTION"):
                phrase = replace(phrase, name="corrected")
            else:
                return replace(phrase, name="total") if phrase.get("ROLL") else _last_number(phrase)
        if phrase.name == "placed" and self._is_outcome(phrase, first, last):
            return replace(phrase, name="total")
        if phrase.name == "counter" and phrase.get("SLASH") and last.value <= 3 and first.value > 9:
            return replace(phrase, name="dotted", parts=(("PLACE", first), ("SLOT", last)))
        if phrase.name == "quantity" and last.key == "round" and (place := phrase.get("NUMBER")) and place.value > 9:
            # "Bring 56 round" counts no rounds.
            return replace(phrase, name="placed", parts=(("PLACE", place),))
        if self._is_bare_number(phrase, first, last):
            return _last_number(phrase)
        if phrase.name == "counter" and last.value >= 10:
            return Phrase("total", phrase.start, phrase.end, (("TOTAL", phrase.words[-3]),))
        if phrase.name == "placed" and first.key == "x" and 1 < last.value < 8:
            return replace(phrase, name="repeat", parts=(("SLOT", last),))
        if phrase.name == "corrected" and self.is_plain(phrase.end):
            goes_on = self.is_at(phrase.end, "SO", "ARTICLE", "AND", "BECAUSE")
            return phrase if goes_on else replace(phrase, name="quantity")
        return phrase

    def _is_outcome(self, phrase: Phrase, first: Word, last: Word) -> bool:
        """Whether what looks like a place is a total, as in "comes to 14" or "failing on 11" after the target."""
        leads = {"to": ("COMES",), "on": ("SUCCESS", "FAILURE")}.get(first.key, ())
        fits = last.is_a("TOTAL") and last.value <= HIGHEST_BARE_TOTAL and self.is_at(phrase.start - 1, *leads)
        is_later = any(map(str.isdigit, self.line.text[: first.start]))
        return fits and (is_later or has_kind(self.words[: phrase.start], "DIRECTION", "STOP"))

    def _is_bare_number(self, phrase: Phrase, first: Word, last: Word) -> bool:
        """Whether a phrase's number stands by itself, as in "TP 9 success", "Raid - 4" or "in [a linked 14]"."""
        if phrase.name == "slot":
            return last.value > 4 and self.is_before_verdict(phrase)
        if phrase.name == "signed":
            return phrase.get("DASH") is not None and (first.end < last.start or last.value > 6)
        is_total = phrase.name == "placed" and last.is_a("TOTAL")
        return is_total and self.is_linked(phrase.end - 1) and not self.is_linked(phrase.start)


def _without(word: Word, *kinds: str) -> Word:
    return word.classed_as(tuple(kind for kind in word.kinds if kind not in kinds))


def _last_number(phrase: Phrase) -> Phrase:
    return Phrase("number", phrase.end - 1, phrase.end, (("NUMBER", phrase.words[-1]),))
