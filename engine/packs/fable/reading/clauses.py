"""The clauses of a sentence, each with one verb at most, and what they say."""

from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile

from engine.packs.fable.reading.tallies import order_phrases, thing_of
from grammar.lexer.span import WordSpan
from grammar.lexer.words import Word, Words, bracket_depths, has_kind, has_word
from grammar.phrases.amounts import Amount, find_amounts
from grammar.phrases.scanner import Phrase
from grammar.prose.sentences import Sentence

MAKING = ("BUILD", "TRAIN", "HIRE", "RESEARCH")
VERBS = (*MAKING, "ADVANCE", "EXCHANGE", "LOAD", "MOVE", "ATTACK", "CAPTURE", "PILLAGE", "DESTROY", "FORM")
_LONGEST_SUBJECT = 5


def _is_joint(word: Word) -> bool:
    return word.is_a("COMMA", "AND") or word.key == "then"


def proper_name(words: Words) -> str | None:
    """Returns the capitalized words that these start with."""
    name = list(takewhile(lambda word: word.text[0].isupper(), words[:4]))
    return " ".join(word.text for word in name) if name and not (name[0].meanings or name[0].is_a("WE")) else None


def terrains_in(words: Words, beside: bool = False) -> list[str]:
    """Returns the terrains that something is on, and with `beside` those it is next to. "Oak Ford" is only a name."""
    ruled_out_by = ("DENIES",) if beside else ("DENIES", "BESIDE")
    return [
        terrain
        for index, word in enumerate(words)
        if (terrain := word.means("TERRAIN"))
        and not has_kind(words[max(0, index - 3) : index], *ruled_out_by)
        and not (index > 1 and word.text[0].isupper() and proper_name(words[index - 1 : index]))
    ]


def ground_in(words: Words) -> str | None:
    """Returns the terrain that a building stands on. Water counts only after "on" or "in": it is mostly beside one."""
    afloat = any(w.means("TERRAIN") == "water" and has_word(words[:n][-2:], "on", "in") for n, w in enumerate(words))
    return next((each for each in terrains_in(words) if each != "road" and (each != "water" or afloat)), None)


class OrderClause(WordSpan):
    @cached_property
    def phrases(self) -> list[Phrase]:
        return order_phrases(self.words)

    @cached_property
    def amounts(self) -> list[Amount]:
        """The amounts like "2 food". "Food 2/3" is bookkeeping."""
        return [a for a in find_amounts(self.words) if a.most is None and self.words[a.start].is_a("QUANTITY")]

    def verb(self, *kinds: str) -> int | None:
        """Returns the index of the first such verb outside brackets. "No research" and "the attack" have none."""
        for at in self.where(*kinds):
            if not self.depths[at] and not self.is_at(at - 1, "THE", "A", "THEY"):
                return None if has_kind(self.words[max(0, at - 3) : at], "DENIES") else at
        return None

    def wording(self, sentence: Sentence) -> str:
        """Returns the clause's text, without the sentence's bullet or the joint to the next clause."""
        start = sentence.prefix.after_marker if sentence.is_listed and not self.words[0].start else 0
        words = list(self.words[start:])
        while words[1:] and (words[-1].is_a("STOP") or _is_joint(words[-1])):
            words.pop()
        return sentence.line.text[words[0].start : words[-1].end]

    @property
    def tells_of_a_find(self) -> bool:
        """Whether "found" is likely of finding, not of founding: it has a subject, and no price is set apart."""
        apart = any(self.is_at(run[0].start - 1, "MARK", "IN", "SPENDING") for run in self.prices)
        return not apart and any(word.key == "found" and self.is_at(n - 1, "WORD") for n, word in enumerate(self.words))

    def figures(self, name: str) -> list[int]:
        values = (phrase.value("QUANTITY") for phrase in self.phrases if phrase.name == name)
        return [1 if value is None else value for value in values]

    @cached_property
    def prices(self) -> list[list[Amount]]:
        """Each run of amounts that is a price, and not a gain or what is left."""
        runs: list[list[Amount]] = []
        for amount in self.amounts:
            start, last = amount.start, runs[-1] if runs else []
            joined = last and start - last[-1].end <= 1 and all(amount.currency != other.currency for other in last)
            costs = self.is_at(start - 1, "OF") and start > 1 and self.words[start - 2].key in ("cost", "price")
            if self.is_at(amount.end, "LEFT"):
                continue
            if joined and (start == last[-1].end or self.is_at(start - 1, "AND", "COMMA", "PLUS")):
                last.append(amount)
            elif costs or not self.is_at(start - 1, "GAINS", "PLUS"):
                runs.append([amount])
        return runs

    @property
    def is_only_a_price(self) -> bool:
        """Whether it is like "That costs 1 wealth" or "(3 food, 3 wealth)"."""
        return bool(self.prices) and (self.has("PAY", "SPENDING") or len(self.letter_words) < 4)

    @cached_property
    def dice(self) -> int | None:
        """The attack dice that it claims. A sum may be spelt out, so that is its result, or the greatest figure."""
        counts = [p for p in self.phrases if p.name == "dice" and not self.is_at(p.start - 1, "PLUS", "GAINS")]
        sums = [p for p in counts if self.is_at(p.start - 1, "EQUALS", "ARROW") or self.words[p.start - 1].key == "so"]
        return max((phrase.value("QUANTITY") or 0 for phrase in sums[-1:] or counts), default=0) or None

    @cached_property
    def tiles_moved(self) -> int:
        """How far it goes, not how far off something is. "2 tiles (1 tile of road)" gives the whole first."""
        verb = self.verb("MOVE", "ADVANCE", "LOAD") or 0
        legs = [p for p in self.phrases if p.name == "tiles" and p.start >= verb and not self.is_at(p.end, "AWAY")]
        legs = [p for p in legs if p.start < verb + 4 or (p.get("QUANTITY") and not self.is_at(p.end, "FROM"))]
        if legs and (first := legs[0].value("QUANTITY") or 1) > 1:
            return first
        return sum(p.value("QUANTITY") or 1 for p in legs if not self.depths[p.start] or p is legs[0])

    def is_enemys(self, verb: int) -> bool:
        """Returns whether it is the enemy who attacks or defends."""
        return has_kind(self.words[: max(verb, 0)], "THEY") or (verb >= 0 and self.is_at(verb + 1, "WE"))

    def item_at(self, at: int) -> Phrase | None:
        return next((item for item in self.phrases if item.name == "item" and item.start <= at < item.end), None)

    @property
    def founded_name(self) -> str | None:
        """The town that it founds by its name alone: "found Newmarket"."""
        verb = self.verb("BUILD")
        founds = verb is not None and self.words[verb].key.startswith(("found", "settle"))
        return proper_name(self.words[(verb or 0) + 1 :]) if founds else None

    @property
    def unlisted_name(self) -> str | None:
        """What its verb makes, for a thing that is not in the catalogue."""
        verb = self.verb(*MAKING)
        rest = self.words[0 if verb is None else verb + 1 :]
        start = dropwhile(lambda word: word.is_a("A", "THE", "COLON", "FRESH", "QUANTITY"), rest)
        name = list(takewhile(lambda word: not word.is_a("MARK", "IN", "FROM", "QUANTITY", "CURRENCY", "NONE"), start))
        is_name = name and not has_kind(name, "SPENDING", "WE", "ROUND", "AND", *VERBS)
        return " ".join(word.text for word in name[:4]) if is_name else None

    def objects(self, verb: int, kinds: tuple[str, ...]) -> Iterator[tuple[Phrase, str]]:
        """Yields what a verb makes, with its kind: "a Farm and two Mines", but not "at the Barracks"."""
        found = False
        for item in order_phrases(self.words[verb + 1 :]):
            start, end = item.start + verb + 1, item.end + verb + 1
            kind = "building" if item.name == "town" else next((k for k in kinds if thing_of(item, k)), None)
            if item.name not in ("item", "town") or kind not in kinds or self.depths[start] > self.depths[max(verb, 0)]:
                continue
            between = [w for n, w in enumerate(self.words[verb + 1 : start], verb + 1) if not self.depths[n]]
            lead = [word for word in between if not word.is_a("THE", "WE")]
            if has_kind(between, "WHY"):
                return
            if found:
                counted = len(item.parts) > 1 or end == len(self.words) or self.is_at(end, "MARK", "AND", "IN", "FROM")
                fits = counted and item.name == "item" and (lead[-1].is_a("PLUS") or _is_joint(lead[-1]))
            else:
                paid = self.is_at(verb, "PAY") or (lead and lead[-1].key == "on" and len(lead) < 3)
                fits = len(lead) < 8 and bool(paid or not has_kind(lead[-1:], "IN", "BESIDE", "WITH", "DENIES"))
            if fits:
                found = True
                yield Phrase(item.name, start, end, item.parts), str(kind)

    def place(self, start: int = 0) -> str | None:
        """Returns the name after "in" or "at", by preference from `start` on."""
        order = (*range(start, len(self.words)), *range(start))
        names = (proper_name(self.words[n + 1 :]) for n in order if self.words[n].key in ("in", "at"))
        return next(filter(None, names), None)

    def name_after(self, start: int) -> str | None:
        """Returns what a new town or a target is called."""
        named = [n + 1 for n in self.where("NAMED")]
        later = [
            n
            for n in range(start, len(self.words))
            if not has_kind(self.words[max(start, n - 2) : n], "BESIDE", "DIRECTION")
        ]
        return next(filter(None, (proper_name(self.words[n:]) for n in (*named, *later))), None)


def split_clauses(words: Words) -> list[OrderClause]:
    depths = bracket_depths(words)
    verbs = [n for n, word in enumerate(words) if word.is_a(*VERBS) and not depths[n]]
    cuts = []
    for earlier, verb in pairwise(verbs):
        reach = range(verb - 1, max(earlier, verb - _LONGEST_SUBJECT - 2), -1)
        joint = next((n for n in reach if not depths[n] and _is_joint(words[n])), None)
        # A sentence may end within brackets, as in "We advance! (3 food, 3 wealth.) Then we build".
        stop = next((n for n in range(verb - 1, earlier, -1) if words[n].text == ")" and words[n - 1].is_a("STOP")), 0)
        noun = words[verb].is_a("TECHNOLOGY") and not has_kind(words[verb : verb + 3], "CURRENCY")
        if stop and not depths[stop] and not noun:
            cuts.append(stop + 1)
        elif joint and not noun and not has_kind(words[joint:verb], "CURRENCY"):
            cuts.append(joint + 1)
    return [OrderClause(words[start:end]) for start, end in pairwise((0, *cuts, len(words)))]
