"""A war order: which troops go where, under whom, and what it says of a duel."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise, takewhile
from typing import Literal

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, english, has_kind, has_word, lexicon
from grammar.phrases.order_terms import places_in, plain_lines
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Action, Reading, Role

Duel = Literal["challenges", "accepts", "refuses"]

# These end the free words that a phrase may skip.
_JOINTS = ("USING", "AND", "AIMS", "REGION", "SPELT")
_LABELS = ("UNIT", "NAVAL", "OFFICER", "DOCTRINE", "DUEL", "ROUTE", "DETAIL")
_NAME_WORDS, _SHORT_LINE = 6, 20


@dataclass(frozen=True)
class TroopCount:
    """A number of land or naval units. `count` is None for "all"."""

    count: int | None
    naval: bool = False


@dataclass(frozen=True)
class Posting:
    """The part of an order that is about one region. `troops` is None where a count is not shared out."""

    region: str | None
    troops: tuple[TroopCount, ...] | None
    text: str


@dataclass(frozen=True)
class Conduct:
    """How an army is to fight. `leader` and `doctrine` are the player's words; `names` leaves out any rank."""

    leader: str | None = None
    names: tuple[str, ...] = ()
    score: int | None = None
    doctrine: str | None = None
    duel: Duel | None = None
    route: tuple[str, ...] = ()
    hostile: bool = False
    goes_on: bool = False


@dataclass(frozen=True)
class _Mention:
    """A place or a count, with its line and its place among the line's words."""

    line: int
    phrase: Phrase
    value: str | TroopCount

    @property
    def is_place(self) -> bool:
        return isinstance(self.value, str)


@cache
def _war_kinds(key: str) -> tuple[str, ...]:
    return tuple(kind for kind, words in english()["war_terms"].items() if key in words)


def _with_war_kinds(word: Word) -> Word:
    word = word.classed_as((*_war_kinds(word.key), *word.kinds))
    kinds = word.kinds
    if word.is_a(*_JOINTS):
        kinds = tuple(kind for kind in kinds if kind != "WORD")
        return word.classed_as((*kinds, "FIGURE_ALONE") if word.is_a("SPELT") else kinds)
    if word.is_a("PLACE"):
        return word.classed_as((*kinds, "FIGURE_ALONE", "WAYPOINT"))
    return word.classed_as((*kinds, "KIND")) if word.is_a("WORD") else word


@lru_cache(maxsize=5000)
def _scan(line: str, vocabulary: Vocabulary) -> tuple[list[Word], list[Phrase]]:
    words = [_with_war_kinds(word) for word in lexicon(vocabulary).words(line)]
    return words, grammar("deployments").scan(words)


def _troops(phrase: Phrase) -> TroopCount:
    count = 1 if phrase.get("A") else phrase.value("NUMBER", "SPELT", "FIGURE_ALONE")
    return TroopCount(count, has_kind(phrase.words, "NAVAL", "SHIP"))


def _bare_number(words: Words, phrase: Phrase, after_place: bool) -> str | TroopCount | None:
    """Returns a number with no word of its own as a count or a place, by its neighbours."""
    before, after = words[max(0, phrase.start - 1) : phrase.start], words[phrase.end : phrase.end + 2]
    is_sent = has_kind(after[:1], "TO") and has_kind(after[1:], "PLACE", "REGION", "SQUARE")
    if has_kind(before, "AIMS"):
        is_place = True
    elif is_sent or has_kind(before, "USING") or (after_place and has_kind(before, "OPEN", "COLON")):
        return _troops(phrase)
    else:
        heads = has_kind(after[:1], "COLON", "USING")
        opens_line = not before or has_kind(before, "BULLET")
        is_place = heads if opens_line else has_kind(before, "AND", "COMMA", "SLASH") and (after_place or heads)
    if not is_place or phrase.words[0].is_a("SPELT"):
        return None
    return "".join(word.key for word in phrase.words).upper()


def _mentions(line: int, words: Words, phrases: Sequence[Phrase]) -> list[_Mention]:
    mentions: list[_Mention] = []
    for phrase in phrases:
        value: str | TroopCount | None = None
        if phrase.name == "troops":
            value = _troops(phrase)
        elif phrase.name == "place":
            value = places_in(phrase)[0]
        elif phrase.name == "number":
            after_place = bool(mentions) and mentions[-1].is_place and phrase.start - mentions[-1].phrase.end == 1
            value = _bare_number(words, phrase, after_place)
        if value:
            mentions.append(_Mention(line, phrase, value))
    return mentions


def _counts(mentions: Sequence[_Mention]) -> tuple[TroopCount, ...]:
    """Returns the land and the naval troops, each from the first line that counts them: later ones may list parts."""
    counted = [(mention.line, mention.value) for mention in mentions if isinstance(mention.value, TroopCount)]
    first = {troops.naval: line for line, troops in reversed(counted)}
    return tuple(troops for line, troops in counted if first[troops.naval] == line)


def _shares(mentions: Sequence[_Mention]) -> list[list[_Mention]]:
    """Pairs "3 units to 12, 2 to 14" and "12 with 3 units, 14 with 2" alike, by which of the two comes first."""
    by_line = [list(line) for _, line in groupby(mentions, lambda mention: mention.line)]
    whole = [line for line in by_line if len({mention.is_place for mention in line}) == 2]
    shares = []
    for stretch in whole if len(whole) > 1 else [list(mentions)]:
        runs = [list(run) for _, run in groupby(stretch, lambda mention: mention.is_place)]
        shares += [[mention for run in runs[index : index + 2] for mention in run] for index in range(0, len(runs), 2)]
    return shares


def _share_texts(lines: Sequence[str], rows: Sequence[Words], shares: Sequence[Sequence[_Mention]]) -> Iterator[str]:
    """Yields each share's own words, and then the lines that are about them all."""
    starts = [sum(len(line) + 1 for line in lines[:index]) for index in range(len(lines) + 1)]

    def cut(last: _Mention, first: _Mention) -> int:
        if last.line != first.line:
            return starts[first.line]
        between = rows[first.line][last.phrase.end : first.phrase.start]
        joints = [word.end for word in between if word.is_a("COMMA", "AND", "STOP")]
        return starts[first.line] + (joints[-1] if joints else first.phrase.words[0].start)

    text, top, bottom = "\n".join(lines), shares[0][0].line, shares[-1][-1].line
    end = starts[bottom + 1] if top == bottom else len(text)
    cuts = (starts[top], *(cut(before[-1], after[0]) for before, after in pairwise(shares)), end)
    return ("\n".join((text[start:stop].strip(), text[: starts[top]], text[end:])) for start, stop in pairwise(cuts))


def _is_labelled(line: str, vocabulary: Vocabulary) -> bool:
    label = list(takewhile(lambda word: not word.is_a("COLON"), words := _scan(line, vocabulary)[0]))
    return 0 < len(label) < min(3, len(words)) and label[-1].is_a(*_LABELS)


def lines_below(action: Action, reading: Reading, vocabulary: Vocabulary) -> Iterator[str]:
    """Yields the lines that go on with an order, like "Will not accept duels", but were read as no part of it."""
    last = action.place.line
    for passage in (passage for passage in reading.passages if passage.place.line > action.place.line):
        is_short = len(passage.text.split()) <= _SHORT_LINE
        if passage.role not in (Role.DETAIL, Role.SUB_ACTION):
            labelled = passage.place.line == last + 1 and _is_labelled(passage.text, vocabulary)
            if passage.role.is_mechanical or not (labelled or (passage.role is Role.STORY and is_short)):
                return
            if labelled or passage.guess or passage.text.casefold().startswith("if intercepted"):
                yield passage.text
        last = passage.place.line


def speaks_of_defence(line: str, vocabulary: Vocabulary) -> tuple[bool, bool]:
    """Returns whether a line has a word for defending, and whether it counts troops."""
    words, phrases = _scan(line, vocabulary)
    return has_kind(words, "GUARD"), any(phrase.name == "troops" for phrase in phrases)


def read_postings(text: str, vocabulary: Vocabulary, below: Iterable[str] = ()) -> list[Posting]:
    """Returns one posting or more, in the order of the text. A line from `below` gives a count only under a label."""
    lines = plain_lines(text, vocabulary)
    own, lines = len(lines), [*lines, *below]
    scans = [_scan(line, vocabulary) for line in lines]
    counting = (index for index, line in enumerate(lines) if index < own or _is_labelled(line, vocabulary))
    mentions = [mention for index in counting for mention in _mentions(index, *scans[index])]
    regions = {mention.value for mention in mentions if isinstance(mention.value, str)}
    if len(regions) < 2:
        return [Posting(min(regions, default=None), _counts(mentions), "\n".join(lines))]
    shares, postings = _shares(mentions), dict[str, Posting]()
    left_over = any(not any(mention.is_place for mention in share) for share in shares)
    for share, words in zip(shares, _share_texts(lines, [words for words, _ in scans], shares), strict=True):
        places = list(dict.fromkeys(mention.value for mention in share if isinstance(mention.value, str)))
        each = has_word(_scan(words, vocabulary)[0], "each", "apiece")
        troops = None if left_over or (len(places) > 1 and not each) else _counts(share)
        for place in places:
            if troops != () or place not in postings:
                again = place in postings and postings[place].troops != ()
                postings[place] = Posting(place, None if again else troops, words)
    return list(postings.values())


def _leading_name(words: Words) -> list[Word]:
    def fits(word: Word) -> bool:
        return word.is_a("WORD") and not word.is_a("DUEL", "DOCTRINE", "WILL", "FROM", "APART")

    return list(takewhile(fits, words[:_NAME_WORDS]))


def _leaders(words: Words, phrases: Sequence[Phrase]) -> Iterator[list[Word]]:
    """Yields the words that may name a commander. "Under siege" and "their commander" name nobody."""
    for phrase in phrases:
        after = _leading_name(words[phrase.end :])
        named = [word for word in after[:3] if word.text[0].isupper() or word.key in ("king", "queen", "ruler")]
        is_foe = has_kind(words[max(0, phrase.start - 3) : phrase.start], "APART", "CHALLENGE")
        is_officer = phrase.name == "officer" and not is_foe and after and after[0].text[0].isupper()
        if phrase.name == "led_by" or (phrase.name == "under" and named) or is_officer:
            yield after
        elif phrase.name == "leads":
            yield _leading_name([word for word in reversed(words[: phrase.start]) if not word.is_a("WILL")])[::-1]


def _score_after(words: Words, leader: Words) -> int | None:
    """Returns the 9 of "Brenn (9)" or "Brenn [Mil 9]"."""
    rest = words[words.index(leader[-1]) + 1 :][:5]
    inside = list(takewhile(lambda word: not word.is_a("CLOSE"), rest[1:])) if rest and rest[0].is_a("OPEN") else []
    return inside[-1].value if inside and inside[-1].is_a("SCORE") and not inside[0].is_a("PLUS") else None


def _doctrine(after_label: Words) -> str:
    """Returns the doctrine's name, which is empty for "None" and "N/A"."""
    name = list(takewhile(lambda word: not word.is_mark, after_label[:_NAME_WORDS]))
    return "" if name and name[0].is_a("NEVER", "LETTER") else " ".join(word.text for word in name)


def _duel(scans: Sequence[tuple[list[Word], list[Phrase]]]) -> Duel | None:
    """Returns what the order says of a duel: None if it says nothing, or both yes and no."""
    names = set[str]()
    for words, phrases in scans:
        stops = [-1, *(index for index, word in enumerate(words) if word.is_a("STOP")), len(words)]
        for start, end in pairwise(stops):
            if has_kind(words[start + 1 : end], "DUEL"):
                names |= {phrase.name for phrase in phrases if start < phrase.start < end}
    if "refuses" in names:
        return None if names & {"accepts", "challenges"} else "refuses"
    return "challenges" if "challenges" in names else "accepts" if "accepts" in names else None


def read_conduct(text: str, vocabulary: Vocabulary) -> Conduct:
    scans = [_scan(line, vocabulary) for line in plain_lines(text, vocabulary)]
    phrases = [(words, phrase) for words, found in scans for phrase in found]
    led = ((words, leader) for words, found in scans for leader in _leaders(words, found) if leader)
    words, leader = next((pair for pair in led if not pair[1][0].is_a("NEVER")), ([], []))
    route = (place for _, phrase in phrases if phrase.name == "route" for place in places_in(phrase))
    return Conduct(
        leader=" ".join(word.text for word in leader) or None,
        names=tuple(word.key for word in leader if word.text[0].isupper() and not word.is_a("RANK", "OFFICER")),
        score=_score_after(words, leader) if leader else None,
        doctrine=next((_doctrine(words[p.end :]) for words, p in phrases if p.name == "doctrine"), None),
        duel=_duel(scans),
        route=tuple(dict.fromkeys(route)),
        hostile=any(word.is_a("ASSAULT") for words, _ in scans for word in words),
        goes_on=any(word.is_a("ONWARD") for words, _ in scans for word in words),
    )
