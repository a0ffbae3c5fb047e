"""What a line says besides the action's name: its target, total, claimed result and bonuses."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate

from grammar.lexer.cues import Cues
from grammar.lexer.vocabulary import Target, Vocabulary
from grammar.lexer.words import Word, Words, kinds_of, spoken
from grammar.markup.body import Line
from grammar.phrases.dice import find_rolls
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Bonus, Result, Roll

_HIGHEST_BARE_TOTAL = 30
_RESULTS: dict[str, Result] = {
    "success": "success",
    "great_success": "great-success",
    "failure": "failure",
    "yes": "success",
    "miss": "failure",
}


_TELLING = frozenset(("HEDGE", "SUCCESS", "FAILURE", "GREAT", "GREAT_SUCCESS", "VERSUS", "TN", "WITH"))


@dataclass
class Details:
    """Lists hold what the line gives in order, since "x2" may give each of its actions its own.

    `several` is whether it joins targets with "and".
    """

    regions: list[str] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    bonuses: list[Bonus] = field(default_factory=list)
    direction: str | None = None
    roll: Roll | None = None
    corrected: bool = False
    restated: bool = False
    several: bool = False
    repeat: int = 1
    step: tuple[int, int] | None = None
    rank: int | None = None
    tn: int | None = None
    guess: str | None = None
    claim_start: int | None = None
    plain_words: int = 0

    @property
    def has_claim(self) -> bool:
        return bool(self.totals or self.results or self.roll)


def _region(phrase: Phrase) -> str:
    return "".join(word.key for word in phrase.all("SQUARE", "SQUARE_NUMBER", "PLACE", "SUFFIX", "NUMBER")).upper()


@cache
def _bonus_cues(vocabulary: Vocabulary) -> tuple[Cues[str], Cues[str]]:
    return Cues.of(vocabulary.bonuses), Cues.of(vocabulary.bonus_words)


class _Reader:
    def __init__(self, line: Line, words: Words, target: Target, rolled: bool, vocabulary: Vocabulary) -> None:
        self.line, self.words, self.target, self.rolled, self.vocabulary = line, words, target, rolled, vocabulary
        self.found = Details()
        self._kinds = kinds_of(words)
        self._plain_words = {n for n, w in enumerate(words) if "WORD" in w.kinds and _TELLING.isdisjoint(w.kinds)}
        self.rolls = find_rolls(words) if "DICE" in self._kinds else []
        self.phrases = [self._as_meant(phrase) for phrase in grammar("details").scan(self._words_to_scan())]
        self.taken = {
            n for phrase in (*self.phrases, *(p for p, _ in self.rolls)) for n in range(phrase.start, phrase.end)
        }
        self.totals: list[tuple[int, int]] = []

    @cached_property
    def _last_stops(self) -> list[int]:
        """For each word, the index of the last full stop before it, or -1."""
        stops = (n if "STOP" in word.kinds else -1 for n, word in enumerate(self.words))
        return list(accumulate(stops, max, initial=-1))

    @cached_property
    def _plain_before(self) -> list[int]:
        return list(accumulate((n in self._plain_words for n in range(len(self.words))), initial=0))

    def _words_to_scan(self) -> list[Word]:
        words = list(self.words)
        for phrase, _ in self.rolls:
            words[phrase.start : phrase.end] = [word.classed_as(()) for _, word in phrase.parts]
        for n, word in enumerate(words if "X" in self._kinds else ()):
            # In "Convert 5 x2" the 5 is no count.
            if (
                word.is_a("SLOT")
                and self._word(n + 1, "X")
                and self._word(n + 2, "SLOT")
                and words[n + 1].end == words[n + 2].start
            ):
                after_site = self._word(n - 1, "SITE", "HASH", "JOINT")
                words[n] = word if after_site else replace(word, kinds=tuple(k for k in word.kinds if k != "SLOT"))
        for n, word in enumerate(words if "ARROW" in self._kinds else ()):
            # In "rep with GOT 0->1" the code of an organization reports no roll.
            if word.is_a("ROLL") and all(
                self._word(n + k, kind) for k, kind in enumerate(("GAIN", "ARROW", "GAIN"), 1)
            ):
                words[n] = replace(word, kinds=("WORD",))
        return words

    def _as_meant(self, phrase: Phrase) -> Phrase:
        """Settles the phrases that only spacing or size tells apart."""
        first, last = phrase.parts[0][1], phrase.parts[-1][1]
        if phrase.name == "slot" and last.value > 4 and self._word(phrase.end, "SUCCESS", "FAILURE"):
            return Phrase("number", phrase.end - 1, phrase.end, (("NUMBER", last),))
        if phrase.name == "total" and phrase.get("IS") and first.key == "total":
            phrase = replace(phrase, name="stated")
        if phrase.name == "stated":
            admitted = any(word.is_a("CORRECTION") for word in self.words[: phrase.start])
            phrase = (
                replace(phrase, name="corrected")
                if admitted
                else replace(phrase, name="total")
                if phrase.get("ROLL")
                else Phrase("number", phrase.end - 1, phrase.end, (("NUMBER", last),))
            )
        if phrase.name == "signed" and phrase.get("DASH") and (first.end < last.start or last.value > 6):
            return Phrase("number", phrase.end - 1, phrase.end, (("NUMBER", last),))
        if phrase.name == "counter" and last.value >= 10:
            return Phrase("total", phrase.start, phrase.end, (("TOTAL", phrase.parts[-3][1]),))
        if (
            phrase.name == "placed"
            and last.is_a("TOTAL")
            and self.line.linked_at(last.start) > self.line.linked_at(first.start)
        ):
            return Phrase("number", phrase.end - 1, phrase.end, (("NUMBER", last),))
        if phrase.name == "placed" and first.key == "x" and 1 < last.value < 8:
            return replace(phrase, name="repeat", parts=(("SLOT", last),))
        if (
            phrase.name == "corrected"
            and self._plain(phrase.end)
            and not self._word(phrase.end, "SO", "ARTICLE", "AND", "BECAUSE")
        ):
            return replace(phrase, name="quantity")
        return phrase

    def _word(self, index: int, *kinds: str) -> bool:
        return 0 <= index < len(self.words) and self.words[index].is_a(*kinds)

    def _plain(self, index: int) -> bool:
        return index in self._plain_words

    def _named(self, *names: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.name in names] if self.phrases else []

    def read(self) -> Details:
        self._counts()
        self._targets()
        self._numbers()
        self._totals()
        self._results()
        self._bonuses()
        self.found.plain_words = len(self._plain_words - self.taken)
        return self.found

    def _counts(self) -> None:
        for phrase in self._named("repeat")[:1]:
            if self.target == "region" and not self.rolled and self._word(phrase.start - 1, "COUNTED"):
                # "Attack 12 (units x4)" is one action.
                continue
            twice = phrase.get("TWICE")
            before, after = self._word(phrase.start - 1, "WORD"), self._plain(phrase.end)
            in_story = (
                any(word.is_a("STOP", "SUCCESS", "FAILURE") for word in self.words[: phrase.start]) or phrase.start > 12
            )
            if phrase.get("TWICE", "TIMES", "ACTIONS") is None or not (in_story or (before and after)):
                self.found.repeat = min(
                    7, (2 + (twice.key == "thrice")) if twice else phrase.value("SLOT", "SPELT") or 1
                )
        for phrase in self._named("counter")[:1]:
            self.found.step = (phrase.parts[-3][1].value, phrase.parts[-1][1].value)
        self.found.tn = next((phrase.value("NUMBER") for phrase in self._named("quantity") if phrase.get("TN")), None)
        for phrase in self._named("rise")[:1]:
            first = next(n for n, (terminal, _) in enumerate(phrase.parts) if terminal == "GAIN")
            sign = phrase.parts[first - 1] if first else None
            negative = sign is not None and sign[0] == "DASH" and sign[1].end == phrase.parts[first][1].start
            self.found.rank = phrase.parts[first][1].value * (-1 if negative else 1)

    def _targets(self) -> None:
        found = self.found
        ways = (n for n, word in enumerate(self.words) if word.is_a("DIRECTION") and word.key != "next")
        heading = next(ways, None) if self.target == "direction" else None
        names = ("region", "dotted") if self.target == "none" else ("region", "dotted", "placed")
        for phrase in self._named(*names):
            if not (heading is not None and self._is_origin(heading, phrase.start)):
                found.regions.append(_region(phrase))
        if not found.regions and self.target == "slot":
            found.regions = [_region(phrase) for phrase in self._named("source")]
        found.slots = [
            slot for phrase in self._named("slot", "dotted") if (slot := phrase.value("SLOT", "SPELT", "ORDINAL"))
        ] * (self.target == "slot")
        if heading is not None:
            origin = next(iter(self._named("origin", "source", "region")), None)
            way = [word.key for word in self.words[heading : heading + 3] if word.is_a("DIRECTION")]
            found.direction = "-".join(way) + (f" of region {_region(origin)}" if origin and not found.regions else "")

    def _is_origin(self, heading: int, index: int) -> bool:
        """Whether a region is where explorers set out from, as in "north from Slag (region 40)"."""
        near = range(max(0, index - 7), index)
        start = max((n for n in near if self._word(n, "FROM") or (self._word(n, "OF") and n > heading)), default=None)
        if start is None:
            return False
        return not any(
            n in self.taken or self.words[n].key in ("to", "into")
            for n in range(start + 1, index + 1)
            if n < index or self._word(n, "IN")
        )

    def _numbers(self) -> None:
        """Gives each bare number its meaning: the region first, if one is still lacking, and then the total."""
        numbers = self._named("number")
        others = bool(self.rolls or self._named("total", "sum"))
        for position, phrase in enumerate(numbers):
            word = phrase.parts[0][1]
            could_be_total = (
                self.rolled and word.is_a("TOTAL") and word.value <= _HIGHEST_BARE_TOTAL and not self._plain(phrase.end)
            )
            later = others or any(
                p.parts[0][1].value <= _HIGHEST_BARE_TOTAL and not self._plain(p.end)
                for p in numbers[position + 1 : position + 3]
            )
            if joined := self._joined_to(phrase):
                self.found.several = True
                self.found.slots += [word.value] * (joined == "slot")
                self.found.regions += [_region(phrase)] * (joined == "region")
            elif self._is_place(phrase, could_be_total, later):
                if self.target != "direction" or self.found.direction is None:
                    self.found.regions.append(_region(phrase))
            elif self._is_slot(phrase, later):
                self.found.slots.append(word.value)
            elif could_be_total and not self._in_story(phrase):
                self.totals.append((phrase.start, word.value))

    def _joined_to(self, phrase: Phrase) -> Target | None:
        """Whether a bare number is one more target, as in "regions 4 and 5" or "TP 1 & 2"."""
        if self.target not in ("region", "slot") or not self._word(phrase.start - 1, "AND"):
            return None
        before = next((other for other in self.phrases if other.end == phrase.start - 1), None)
        if before is None or (self._plain(phrase.end) and not self._word(phrase.end, "IN", "WITH", "OF", "FROM")):
            return None
        if before.name == "slot":
            return "slot" if self.target == "slot" and phrase.parts[0][1].value in (1, 2, 3) else None
        is_place = before.name in ("region", "placed", "number") and _region(before) in self.found.regions
        return "region" if is_place and not self._in_story(phrase) else None

    def _is_place(self, phrase: Phrase, could_be_total: bool, later: bool) -> bool:
        word, before = phrase.parts[0][1], phrase.start - 1
        if self.target == "none" or not word.is_a("PLACE") or (self.line.linked_at(word.start) and could_be_total):
            return False
        if len(self.found.regions) >= self.found.repeat or self._in_story(phrase):
            return False
        bracketed = self._word(before, "OPEN")
        if self.target == "direction" and (self.found.direction or self._named("origin", "source")):
            return bracketed and later and not self._named("origin", "source") and not self.totals
        if (
            self._plain(phrase.end)
            and not self._word(phrase.end, "IN", "SITE", "SITE_KIND", "FROM")
            and phrase.start > 3
        ):
            return False
        if not could_be_total or later:
            return True
        if bracketed or before < 0 or self._word(before, "SEPARATOR", "COMMA", "STOP"):
            return False
        # One small number after words: "Stabilize 14" is a region, "Stabilize Slag 14, success" a total.
        if phrase.start > 1 and not self._word(before, "SITE") and before not in self.taken:
            self.found.guess = f"took {word.value} for the total, not the region"
            return False
        return True

    def _is_slot(self, phrase: Phrase, later: bool) -> bool:
        small = phrase.parts[0][1].value in (1, 2, 3)
        return self.target == "slot" and small and later and not self.found.slots and not self._in_story(phrase)

    def _in_story(self, phrase: Phrase) -> bool:
        """Whether the phrase stands inside a later sentence."""
        if self.line.linked_at(self.words[phrase.start].start):
            return False
        stop = self._last_stops[phrase.start]
        if stop < 0 or not self._word(phrase.start - 1, "WORD") or phrase.start - 1 in self.taken:
            return False
        return self._plain_before[phrase.start] - self._plain_before[stop] > 1

    def _totals(self) -> None:
        if not self.rolled:
            return
        found = self.found
        rolled = [(phrase.start, roll) for phrase, roll in self.rolls if roll.total is not None]
        totals = sorted(
            [
                *self.totals,
                *((phrase.start, phrase.parts[-1][1].value) for phrase in self._named("total")),
                *((start, roll.total or 0) for start, roll in rolled),
            ]
        )
        found.roll = rolled[0][1] if rolled else None
        found.totals = [total for start, total in totals if not (len(totals) > found.repeat and self._is_stray(start))]
        found.totals = found.totals or [total for _, total in totals]
        sums, corrections = self._named("sum"), self._named("corrected")
        admitted = "CORRECTION" in self._kinds
        if final := sums + corrections * bool(admitted or totals or self._named(*_RESULTS)):
            last = max(final, key=lambda phrase: phrase.start)
            values = [phrase.parts[-1][1].value for phrase in final]
            found.totals = values if len(values) == found.repeat else [last.parts[-1][1].value]
            found.restated = True
        found.corrected = admitted and (
            bool(corrections or sums)
            or any(p.get("SAYS") or p.get("PLUS") for p in self.phrases)
            or any(w.is_a("ROLL", "SOURCE") for w in self.words)
        )
        found.claim_start = min([start for start, _ in totals] + [phrase.start for phrase in final], default=None)

    def _is_stray(self, index: int) -> bool:
        """Whether a number only trails some words, with no verdict after it."""
        bare = (
            self._word(index, "NUMBER") and self._plain(index - 1) and not self.line.linked_at(self.words[index].start)
        )
        return bare and not any(0 < phrase.start - index <= 2 for phrase in self._named(*_RESULTS))

    def _results(self) -> None:
        for phrase in self._named(*_RESULTS):
            if self._is_verdict(phrase):
                self.found.results.append(_RESULTS[phrase.name])
                self.found.claim_start = min(phrase.start, self.found.claim_start or phrase.start)

    def _is_verdict(self, phrase: Phrase) -> bool:
        """Tells "- Success" from "the ball was a great success"."""
        start, end = phrase.start, phrase.end
        while start > 0 and not self.words[start - 1].is_mark:
            start -= 1
        while end < len(self.words) and not self.words[end].is_mark:
            end += 1
        before = [n for n in range(start, phrase.start) if self._plain(n) and n not in self.taken]
        after = [n for n in range(phrase.end, end) if self._plain(n) and n not in self.taken]
        claimed = self.found.claim_start is not None and self.found.claim_start < phrase.start
        if phrase.name in ("yes", "miss"):
            alone = not before or any(self._word(n, "SO") for n in range(before[-1], phrase.start))
            return alone and not after and (claimed or phrase.end == len(self.words))
        if not (before or after) or self.line.linked_at(self.words[phrase.start].start):
            return True
        if (
            claimed
            and len(after) < 4
            and any(self._word(n, "SO") for n in range(max(start, phrase.start - 5), phrase.start))
        ):
            return True
        if not before or phrase.start - 1 in self.taken:
            return (claimed or not after or self._word(start - 1, "SEPARATOR", "OPEN")) and not self._word(
                phrase.end, "TO"
            )
        if after:
            return False
        stop = self._last_stops[start]
        if claimed and stop < (self.found.claim_start or 0) and len(before) < 6:
            return True
        first_sentence = stop < 0
        return first_sentence and len(before) < 9 and not self._word(phrase.start - 1, "ARTICLE", "AND", "SO")

    def _bonuses(self) -> None:
        declared, named = _bonus_cues(self.vocabulary)
        for phrase in self._named("signed"):
            end = next((n for n in range(phrase.end, len(self.words)) if self.words[n].is_mark), len(self.words))
            label = self.words[phrase.end : min(end, phrase.end + 6)]
            source = next((hit.meaning for hit in named.find(label)), None)
            value = phrase.parts[-1][1].value * (-1 if phrase.get("DASH") else 1)
            # A bare "+4" explains nothing, and "+4 Faith" is the score itself.
            if spoken(label) and not label[0].is_a("ATTRIBUTE"):
                self.found.bonuses.append(Bonus(source, value, self.line.text[label[0].start : label[-1].end]))
        for hit in declared.find(self.words):
            if all(bonus.source != hit.meaning for bonus in self.found.bonuses):
                end = next((n for n in range(hit.end, len(self.words)) if self.words[n].is_mark), len(self.words))
                text = self.line.text[self.words[hit.start].start : self.words[end - 1].end]
                self.found.bonuses.append(Bonus(hit.meaning, None, text))


def read_details(line: Line, words: Words, target: Target, rolled: bool, vocabulary: Vocabulary) -> Details:
    return _Reader(line, words, target, rolled, vocabulary).read()
