"""What a line says besides the action's name: its target, total, claimed result and bonuses."""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from grammar.lexer.cues import Cues
from grammar.lexer.vocabulary import Target, Vocabulary
from grammar.lexer.words import Words, has_kind, has_word, letter_words
from grammar.markup.body import Line
from grammar.phrases.scanned_line import HIGHEST_BARE_TOTAL, RESULTS, ScannedLine
from grammar.phrases.scanner import Phrase
from grammar.phrases.spare_words import Spare, read_spare
from grammar.reading import Bonus, Result, Roll

_MOST_REPEATS = 7
_OPPOSING = ("vs", "versus", "beats", "their", "they", "resisted", "resists", "resistance", "opposed")


@dataclass
class Details:
    """What one line gives. The lists are in its order, since "x2" may give each of its actions its own value.

    `several` is whether it joins targets with "and". `corrected` is whether it owns up to a mistake, and `restated`
    whether a sum or a correction replaces the first total. `claim_start` is the index of the word that starts the total
    or result, and `plain_words` counts the words that are in no phrase. `other_totals` are among its words, but
    were found to be no part of its action. `opposing_totals` are those of its `totals` that someone else rolled.
    """

    regions: list[str] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    results: list[Result | None] = field(default_factory=list)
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
    spare: Spare = field(default_factory=Spare)
    opposing_totals: list[int] = field(default_factory=list)
    other_totals: list[int] = field(default_factory=list)

    @property
    def has_claim(self) -> bool:
        return bool(self.totals or self.results or self.roll)


def _region(phrase: Phrase) -> str:
    return "".join(word.key for word in phrase.all("SQUARE", "SQUARE_NUMBER", "PLACE", "SUFFIX", "NUMBER")).upper()


@cache
def _bonus_cues(vocabulary: Vocabulary) -> tuple[Cues[str], Cues[str]]:
    return Cues.of(vocabulary.bonuses), Cues.of(vocabulary.bonus_words)


class _Reader(ScannedLine):
    """Gives each of a line's phrases its meaning, for an action with that kind of `target`."""

    def __init__(self, line: Line, words: Words, target: Target, rolled: bool, vocabulary: Vocabulary) -> None:
        super().__init__(line, words)
        self.target, self.rolled, self.vocabulary = target, rolled, vocabulary
        self.found = Details()
        # The index and value of each bare number that was taken for a total.
        self.bare_totals: list[tuple[int, int]] = []
        self.unplaced: list[int] = []
        self.total_at: int | None = None

    def read(self) -> Details:
        self._read_counts()
        self._read_targets()
        self._read_bare_numbers()
        self._read_totals()
        self._read_results()
        self._read_bonuses()
        if self.rolled and self.phrases:
            self.found.spare = read_spare(self, self.unplaced, self.total_at)
        self.found.plain_words = len(self.plain_words - self.taken)
        return self.found

    def _read_counts(self) -> None:
        for phrase in self.named("repeat")[:1]:
            if self.target == "region" and not self.rolled and self.is_at(phrase.start - 1, "COUNTED"):
                # "Attack 12 (units x4)" is one action.
                continue
            twice = phrase.get("TWICE")
            before, after = self.is_at(phrase.start - 1, "WORD"), self.is_plain(phrase.end)
            in_story = has_kind(self.words[: phrase.start], "STOP", "SUCCESS", "FAILURE") or phrase.start > 12
            if phrase.get("TWICE", "TIMES", "ACTIONS") is None or not (in_story or (before and after)):
                times = (3 if twice.key == "thrice" else 2) if twice else phrase.value("SLOT", "SPELT") or 1
                self.found.repeat = min(times, _MOST_REPEATS)
        for phrase in self.named("counter")[:1]:
            self.found.step = (phrase.words[-3].value, phrase.words[-1].value)
        self.found.tn = next((phrase.value("NUMBER") for phrase in self.named("quantity") if phrase.get("TN")), None)
        for phrase in self.named("rise")[:1]:
            first = next(n for n, (terminal, _) in enumerate(phrase.parts) if terminal == "GAIN")
            (terminal, sign), rank = phrase.parts[first - 1], phrase.words[first]
            self.found.rank = -rank.value if terminal == "DASH" and sign.end == rank.start else rank.value

    def _read_targets(self) -> None:
        found = self.found
        ways = (n for n, word in enumerate(self.words) if word.is_a("DIRECTION") and word.key != "next")
        direction_at = next(ways, None) if self.target == "direction" else None
        names = ("region", "dotted") if self.target == "none" else ("region", "dotted", "placed")
        for phrase in self.named(*names):
            if not (direction_at is not None and self._is_origin(direction_at, phrase.start)):
                found.regions.append(_region(phrase))
        if self.target in ("region", "slot"):
            joined = (a for a, b in pairwise(self.named(*names)) if b.start == a.end + 1 and self.is_at(a.end, "AND"))
            found.several = any(not self.is_in_story(phrase) for phrase in joined)
        if self.target == "slot":
            found.regions = found.regions or [_region(phrase) for phrase in self.named("source")]
            found.slots = [slot for p in self.named("slot", "dotted") if (slot := p.value("SLOT", "SPELT", "ORDINAL"))]
        if direction_at is not None:
            origin = next(iter(self.named("origin", "source", "region")), None)
            way = [word.key for word in self.words[direction_at : direction_at + 3] if word.is_a("DIRECTION")]
            found.direction = "-".join(way) + (f" of region {_region(origin)}" if origin and not found.regions else "")

    def _is_origin(self, direction_at: int, index: int) -> bool:
        """Whether a region is where explorers set out from, as in "north from Slag (region 40)"."""
        if self.is_at(index, "OF") and 0 < index - direction_at <= 3:
            return True
        near = range(max(0, index - 7), index)
        starts = [n for n in near if self.is_at(n, "FROM") or (self.is_at(n, "OF") and n > direction_at)]
        if not starts:
            return False
        between = range(starts[-1] + 1, index + 1 if self.is_at(index, "IN") else index)
        return not any(n in self.taken or self.words[n].key in ("to", "into") for n in between)

    def _read_bare_numbers(self) -> None:
        """Gives each bare number its meaning: the region first, if one is still lacking, and then the total."""
        numbers = self.named("number")
        others = bool(self.rolls or self.named("total", "sum"))
        for position, phrase in enumerate(numbers):
            word = phrase.words[0]
            could_be_total = self.rolled and self._may_be_total(phrase) and word.is_a("TOTAL")
            total_follows = others or any(map(self._may_be_total, numbers[position + 1 : position + 3]))
            if joined := self._joined_to(phrase):
                self.found.several = True
                if joined == "slot":
                    self.found.slots.append(word.value)
                else:
                    self.found.regions.append(_region(phrase))
            elif self._is_place(phrase, could_be_total, total_follows):
                if self.target != "direction" or self.found.direction is None:
                    self.found.regions.append(_region(phrase))
            elif self._is_slot(phrase, total_follows):
                self.found.slots.append(word.value)
            elif could_be_total and (
                not self.is_in_story(phrase) or (not (others or self.bare_totals) and self.is_in_report(phrase))
            ):
                self.bare_totals.append((phrase.start, word.value))
            else:
                self.unplaced.append(phrase.start)

    def _may_be_total(self, number: Phrase) -> bool:
        stands_apart = not self.is_plain(number.end) or self.is_at(number.end, "YES", "MISS")
        return number.words[0].value <= HIGHEST_BARE_TOTAL and stands_apart

    def _joined_to(self, phrase: Phrase) -> Target | None:
        """Returns the kind of target that a bare number is one more of, as in "regions 4 and 5" or "TP 1 & 2"."""
        if self.target not in ("region", "slot") or not self.is_at(phrase.start - 1, "AND"):
            return None
        before = next((other for other in self.phrases if other.end == phrase.start - 1), None)
        if before is None or (self.is_plain(phrase.end) and not self.is_at(phrase.end, "IN", "WITH", "OF", "FROM")):
            return None
        if before.name == "slot":
            return "slot" if self.target == "slot" and phrase.words[0].value in (1, 2, 3) else None
        is_place = before.name in ("region", "placed", "number") and _region(before) in self.found.regions
        return "region" if is_place and not self.is_in_story(phrase) else None

    def _is_place(self, phrase: Phrase, could_be_total: bool, total_follows: bool) -> bool:
        word, before = phrase.words[0], phrase.start - 1
        if self.target == "none" or not word.is_a("PLACE") or (self.is_linked(phrase.start) and could_be_total):
            return False
        if len(self.found.regions) >= self.found.repeat or self.is_in_story(phrase):
            return False
        if self._is_share_of_troops(phrase):
            return False
        bracketed = self.is_at(before, "OPEN")
        if self.target == "direction" and (self.found.direction or self.named("origin", "source")):
            return bracketed and total_follows and not self.named("origin", "source") and not self.bare_totals
        counts_things = self.is_plain(phrase.end) and not self.is_at(phrase.end, "IN", "SITE", "SITE_KIND", "FROM")
        if counts_things and phrase.start > 3:
            return False
        follows_verdict = any(result.end == before for result in self.named(*RESULTS))
        if bracketed and could_be_total and (self.is_before_verdict(phrase) or follows_verdict):
            return False
        if not could_be_total or total_follows or (self.bare_totals and self.is_plain(before)):
            return True
        if bracketed or before < 0 or self.is_at(before, "SEPARATOR", "COMMA", "STOP"):
            return False
        # One small number after words: "Stabilize 14" is a region, "Stabilize Slag 14, success" a total.
        if phrase.start > 1 and not self.is_at(before, "SITE") and before not in self.taken:
            self.found.guess = f"took {word.value} for the total, not the region"
            return False
        return True

    def _is_share_of_troops(self, number: Phrase) -> bool:
        """Whether a number counts a part of an army, as in "8 units (6 from Ash and 2 from Elm)"."""
        earlier = self.words[: number.start]
        is_listed = any(word.is_mark or word.key in ("and", "plus", "with", "including") for word in earlier[-1:])
        return is_listed and self.is_at(number.end, "FROM") and has_word(earlier, "unit", "units", "troops")

    def _is_slot(self, phrase: Phrase, total_follows: bool) -> bool:
        lacks_slot = self.target == "slot" and not self.found.slots
        return lacks_slot and phrase.words[0].value in (1, 2, 3) and total_follows and not self.is_in_story(phrase)

    def _read_totals(self) -> None:
        if not self.rolled:
            return
        found = self.found
        rolled = [(phrase.start, roll) for phrase, roll in self.rolls if roll.total is not None]
        stated = [(phrase.start, phrase.words[-1].value) for phrase in self.named("total")]
        if summed := [(start, total) for start, total in stated if self.words[start].key == "total"]:
            # Beside a total, a "roll" is what the dice alone showed.
            stated = summed if len(summed) == found.repeat else stated
        totals = sorted([*self.bare_totals, *stated, *((start, roll.total or 0) for start, roll in rolled)])
        found.roll = rolled[0][1] if rolled else None
        found.totals = [total for start, total in totals if not (len(totals) > found.repeat and self._is_stray(start))]
        found.totals = found.totals or [total for _, total in totals]
        if len(found.totals) == 3 and found.repeat == 1 and sum(found.totals[:2]) == found.totals[2]:
            # A table's columns for the dice, the modifier and their sum.
            is_row = totals[-1][0] - totals[0][0] <= 4
            found.totals = found.totals[2:] if is_row else found.totals
        self.total_at = totals[0][0] if totals else None
        found.opposing_totals = [total for (a, _), (b, total) in pairwise(totals) if self._is_opposing(a, b)]
        self._read_corrections([start for start, _ in totals])

    def _is_opposing(self, earlier: int, index: int) -> bool:
        """Whether the total at an index is set against an earlier one, as in "14, but Bo rolled 16"."""
        lead = self.words[max(earlier + 1, index - 4) : index + 1]
        is_rolled = self.is_at(index, "ROLL", "WITH") and not has_word(lead, "i", "we")
        return has_word(lead, *_OPPOSING) or (is_rolled and has_word(lead, "but", "though", "except", "he", "she"))

    def _read_corrections(self, total_starts: list[int]) -> None:
        """Lets a sum like "7+4 = 11", or a remark like "should be 12", replace the totals."""
        found, sums, corrections = self.found, self.named("sum"), self.named("corrected")
        admitted = "CORRECTION" in self.kinds
        final = sums + corrections if admitted or total_starts or self.named(*RESULTS) else sums
        if final:
            last = max(final, key=lambda phrase: phrase.start)
            values = [phrase.words[-1].value for phrase in final]
            found.totals = values if len(values) == found.repeat else [last.words[-1].value]
            found.restated, self.total_at = True, last.end - 1
        if admitted:
            about_roll = self.kinds & {"ROLL", "SOURCE"} or any(phrase.get("SAYS", "PLUS") for phrase in self.phrases)
            found.corrected = bool(corrections or sums or about_roll)
        found.claim_start = min([*total_starts, *(phrase.start for phrase in final)], default=None)

    def _is_stray(self, index: int) -> bool:
        """Whether a number only trails some words, with no verdict after it."""
        bare = self.is_at(index, "NUMBER") and self.is_plain(index - 1) and not self.is_linked(index)
        return bare and not any(0 < phrase.start - index <= 2 for phrase in self.named(*RESULTS))

    def _read_results(self) -> None:
        for phrase in self.named(*RESULTS):
            if self._is_verdict(phrase) or self._overturns(phrase):
                self.found.results.append(RESULTS[phrase.name])
                self.found.claim_start = min(phrase.start, self.found.claim_start or phrase.start)

    def _is_verdict(self, phrase: Phrase) -> bool:
        """Whether a word for a result is the player's claim, as in "- Success" and not "the ball was a success"."""
        start = self.clause_start(phrase.start)
        before, after = self.free_words(start, phrase.start), self.free_words(phrase.end, self.clause_end(phrase.end))
        claimed = self._follows_claim(phrase)
        if phrase.name in ("yes", "miss"):
            alone = not before or has_kind(self.words[before[-1] : phrase.start], "SO")
            return alone and not after and (claimed or phrase.end == len(self.words))
        if not (before or after) or self.is_linked(phrase.start):
            return True
        if claimed and len(after) < 4 and has_kind(self.words[max(start, phrase.start - 5) : phrase.start], "SO"):
            return True
        if not before or phrase.start - 1 in self.taken:
            stands_apart = claimed or not after or self.is_at(start - 1, "SEPARATOR", "OPEN")
            return stands_apart and not self.is_at(phrase.end, "TO")
        return not after and self._ends_order(phrase, self.last_stops[start], len(before))

    def _overturns(self, phrase: Phrase) -> bool:
        """Whether a result takes back an earlier one, as in "Success, but Bo rolled higher, which means we fail"."""
        earlier = next((other for other in self.named("success", "great_success", "failure", "yes")), phrase)
        between = self.words[earlier.end : phrase.start]
        if phrase.name in ("yes", "miss") or not has_word(between, "but", "however", "though", "although", "yet"):
            return False
        leading = [word for word in letter_words(between) if word.is_a("SO") or not word.is_a("HEDGE")][-2:]
        leading = leading[:-1] if has_word(leading[-1:], "i", "we", "this") else leading[-1:]
        concludes = has_word(leading, "means", "meaning", "so", "makes", "making", "becomes", "therefore", "hence")
        return concludes and not self.free_words(phrase.end, self.clause_end(phrase.end))[2:]

    def _follows_claim(self, phrase: Phrase) -> bool:
        return self.found.claim_start is not None and self.found.claim_start < phrase.start

    def _ends_order(self, phrase: Phrase, stop: int, words_before: int) -> bool:
        """Whether a result that ends its clause is close behind the total, or in the line's first sentence."""
        if self._follows_claim(phrase) and stop < (self.found.claim_start or 0) and words_before < 6:
            return True
        return stop < 0 and words_before < 9 and not self.is_at(phrase.start - 1, "ARTICLE", "AND", "SO")

    def _read_bonuses(self) -> None:
        declared, named = _bonus_cues(self.vocabulary)
        in_sums = (
            roll.start + n for roll, _ in self.rolls for n, (kind, _) in enumerate(roll.parts) if kind == "LABEL"
        )
        ends = [*(phrase.end for phrase in self.named("signed")), *(n for n in in_sums if self.is_at(n - 1, "NUMBER"))]
        for end in sorted(ends):
            label = self.words[end : min(self.clause_end(end), end + 6)]
            source = next((hit.meaning for hit in named.find(label)), None)
            value = self.words[end - 1].value * (-1 if self.is_at(end - 2, "DASH") else 1)
            # A bare "+4" explains nothing, and "+4 Faith" is the score itself.
            if letter_words(label) and not label[0].is_a("ATTRIBUTE"):
                self.found.bonuses.append(Bonus(source, value, self.line.text[label[0].start : label[-1].end]))
        for hit in declared.find(self.words):
            if all(bonus.source != hit.meaning for bonus in self.found.bonuses):
                text = self.line.text[self.words[hit.start].start : self.words[self.clause_end(hit.end) - 1].end]
                self.found.bonuses.append(Bonus(hit.meaning, None, text))


def read_details(line: Line, words: Words, target: Target, rolled: bool, vocabulary: Vocabulary) -> Details:
    return _Reader(line, words, target, rolled, vocabulary).read()
