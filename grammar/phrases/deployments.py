"""A war order: which troops go where, under whom, and what it says of a duel."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby, pairwise, takewhile
from typing import Literal

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, lexicon
from grammar.phrases.order_terms import places_in, plain_lines
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Action, Reading, Role

Duel = Literal["challenges", "accepts", "refuses"]

# Terminals that only a war order has.
_TERMS = {
    "UNIT": "unit units troop troops regiment regiments armies",
    "HOST": "army force forces host",
    "LAND": "land ground",
    "NAVAL": "naval navy navies navel fleet",
    "SHIP": "ship ships galley galleys warship warships longship longships squadron squadrons fleets",
    "ALL": "entire whole remaining rest",
    "APART": "against facing vs versus leave leaves leaving keep keeps keeping",
    "USING": "with using",
    "AIMS": "to in at into defend defends defending hold guard attack invade",
    "ASSAULT": "attack attacks attacking invade invades invading invasion conquer conquers conquering conquest assault "
    "assaults besiege besieges storm storms seize seizes occupy occupies retake retakes take takes capture",
    "GUARD": "defend defends defending defence defense guard guards guarding garrison garrisons protect protects hold "
    "holds repel reinforce reinforces intercept intercepts",
    "ONWARD": "continue continues continuing proceed proceeds onward onwards",
    "LED": "led lead commanded headed",
    "UNDER": "under",
    "COMMAND": "command leadership",
    "OFFICER": "commander general leader hero admiral marshal",
    "LEADS": "lead leads leading commands commanding",
    "RANK": "king queen emperor empress prince princess duke duchess count countess lord lady sir dame chief jarl "
    "captain high the",
    "DOCTRINE": "doctrine tactic tactics td",
    "DUEL": "duel duels dueling duelling",
    "CHALLENGE": "challenge challenges challenged challenging offer offers offered seek seeks demand demands issue "
    "issues request requests initiate attempt attempts",
    "ACCEPT": "accept accepts accepted accepting agree agrees fight",
    "REFUSE": "refuse refuses refused refusing decline declines declined declining reject rejects avoid avoids",
    "NEVER": "no not never none neither won't don't doesn't",
    "WILL": "will shall",
    "OR": "or nor",
    "IF": "if when unless",
    "ONLY": "only",
}
# These end the free words that a phrase may skip.
_JOINTS = ("USING", "AND", "AIMS", "REGION", "SPELT")
_NAME_WORDS, _SHORT_LINE = 6, 20


@dataclass(frozen=True)
class Troops:
    """`count` is None for "all"."""

    count: int | None
    naval: bool = False


@dataclass(frozen=True)
class Posting:
    """The part of an order that is about one region. `troops` is None where a count is not shared out."""

    region: str | None
    troops: tuple[Troops, ...] | None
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
class _Mark:
    """A place or a count, with its line and its place among the line's words."""

    line: int
    phrase: Phrase
    value: str | Troops

    @property
    def is_place(self) -> bool:
        return isinstance(self.value, str)


@cache
def _kinds(key: str) -> tuple[str, ...]:
    return tuple(kind for kind, words in _TERMS.items() if key in words.split())


def _tagged(word: Word) -> Word:
    word = replace(word, kinds=(*_kinds(word.key), *word.kinds))
    if word.is_a(*_JOINTS):
        kinds = tuple(kind for kind in word.kinds if kind != "WORD")
        return replace(word, kinds=kinds + ("FIGURE_ALONE",) * word.is_a("SPELT"))
    more = ("FIGURE_ALONE", "WAYPOINT") if word.is_a("PLACE") else ("KIND",) * word.is_a("WORD")
    return replace(word, kinds=(*word.kinds, *more))


@lru_cache(maxsize=5000)
def _scan(line: str, vocabulary: Vocabulary) -> tuple[list[Word], list[Phrase]]:
    words = [_tagged(word) for word in lexicon(vocabulary).words(line)]
    return words, grammar("deployments").scan(words)


def _troops(phrase: Phrase) -> Troops:
    count = 1 if phrase.get("A") else phrase.value("NUMBER", "SPELT", "FIGURE_ALONE")
    return Troops(count, any(word.is_a("NAVAL", "SHIP") for _, word in phrase.parts))


def _bare_number(words: Sequence[Word], phrase: Phrase, after_place: bool) -> str | Troops | None:
    """A number with no word of its own is a count or a place by its neighbours."""
    before = words[phrase.start - 1] if phrase.start else None
    after = words[phrase.end : phrase.end + 2]
    is_sent = len(after) == 2 and after[0].is_a("TO") and after[1].is_a("PLACE", "REGION", "SQUARE")
    if before and before.is_a("AIMS"):
        is_place = True
    elif is_sent or (before and (before.is_a("USING") or (after_place and before.is_a("OPEN", "COLON")))):
        return _troops(phrase)
    else:
        heads = bool(after) and after[0].is_a("COLON", "USING")
        is_place = (
            heads
            if before is None or before.is_a("BULLET")
            else before.is_a("AND", "COMMA", "SLASH") and (after_place or heads)
        )
    return (
        "".join(word.key for _, word in phrase.parts).upper()
        if is_place and not phrase.parts[0][1].is_a("SPELT")
        else None
    )


def _marks(line: int, words: Sequence[Word], phrases: Sequence[Phrase]) -> list[_Mark]:
    marks: list[_Mark] = []
    for phrase in phrases:
        value: str | Troops | None = None
        if phrase.name == "troops":
            value = _troops(phrase)
        elif phrase.name == "place":
            value = places_in(phrase)[0]
        elif phrase.name == "number":
            after_place = bool(marks) and marks[-1].is_place and phrase.start - marks[-1].phrase.end == 1
            value = _bare_number(words, phrase, after_place)
        if value:
            marks.append(_Mark(line, phrase, value))
    return marks


def _counts(marks: Sequence[_Mark]) -> tuple[Troops, ...]:
    """Only the first line that counts an arm, since later ones may list its parts."""
    counted = [(mark.line, mark.value) for mark in marks if isinstance(mark.value, Troops)]
    first = {troops.naval: line for line, troops in reversed(counted)}
    return tuple(troops for line, troops in counted if first[troops.naval] == line)


def _shares(marks: Sequence[_Mark]) -> list[list[_Mark]]:
    """Pairs "3 units to 12, 2 to 14" and "12 with 3 units, 14 with 2" alike, by which of the two comes first."""
    by_line = [list(line) for _, line in groupby(marks, lambda mark: mark.line)]
    whole = [line for line in by_line if len({mark.is_place for mark in line}) == 2]
    shares = []
    for stretch in whole if len(whole) > 1 else [list(marks)]:
        runs = [list(run) for _, run in groupby(stretch, lambda mark: mark.is_place)]
        shares += [[mark for run in runs[index : index + 2] for mark in run] for index in range(0, len(runs), 2)]
    return shares


def _texts(lines: Sequence[str], rows: Sequence[Sequence[Word]], shares: Sequence[Sequence[_Mark]]) -> Iterator[str]:
    """Each share's own words, and then the lines that are about them all."""
    starts = [sum(len(line) + 1 for line in lines[:index]) for index in range(len(lines) + 1)]

    def cut(last: _Mark, first: _Mark) -> int:
        if last.line != first.line:
            return starts[first.line]
        between = rows[first.line][last.phrase.end : first.phrase.start]
        joints = [word.end for word in between if word.is_a("COMMA", "AND", "STOP")]
        return starts[first.line] + (joints[-1] if joints else first.phrase.parts[0][1].start)

    text, top, bottom = "\n".join(lines), shares[0][0].line, shares[-1][-1].line
    end = starts[bottom + 1] if top == bottom else len(text)
    cuts = (starts[top], *(cut(before[-1], after[0]) for before, after in pairwise(shares)), end)
    return ("\n".join((text[start:stop].strip(), text[: starts[top]], text[end:])) for start, stop in pairwise(cuts))


def _is_labelled(line: str, vocabulary: Vocabulary) -> bool:
    label = list(takewhile(lambda word: not word.is_a("COLON"), words := _scan(line, vocabulary)[0]))
    return 0 < len(label) < min(3, len(words)) and label[-1].is_a(
        "UNIT", "NAVAL", "OFFICER", "DOCTRINE", "DUEL", "ROUTE", "DETAIL"
    )


def lines_below(action: Action, reading: Reading, vocabulary: Vocabulary) -> Iterator[str]:
    """The lines that go on with an order, such as "Will not accept duels", but were taken for story or bookkeeping."""
    last = action.place.line
    for passage in (passage for passage in reading.passages if passage.place.line > action.place.line):
        is_short = len(passage.text.split()) <= _SHORT_LINE
        if passage.role not in (Role.DETAIL, Role.SUB_ACTION):
            labelled = passage.place.line == last + 1 and _is_labelled(passage.text, vocabulary)
            if passage.role.mechanical or not (labelled or (passage.role is Role.STORY and is_short)):
                return
            if labelled or passage.guess or passage.text.casefold().startswith("if intercepted"):
                yield passage.text
        last = passage.place.line


def speaks_of_defence(line: str, vocabulary: Vocabulary) -> tuple[bool, bool]:
    """Whether a line has a word for defending, and whether it counts troops."""
    words, phrases = _scan(line, vocabulary)
    return any(word.is_a("GUARD") for word in words), any(phrase.name == "troops" for phrase in phrases)


def read_postings(text: str, vocabulary: Vocabulary, below: Iterable[str] = ()) -> list[Posting]:
    """At least one, in the order of the text. A line from `below` gives a count only under a label."""
    lines = plain_lines(text, vocabulary)
    own, lines = len(lines), [*lines, *below]
    scans = [_scan(line, vocabulary) for line in lines]
    counting = (index for index, line in enumerate(lines) if index < own or _is_labelled(line, vocabulary))
    marks = [mark for index in counting for mark in _marks(index, *scans[index])]
    regions = {mark.value for mark in marks if isinstance(mark.value, str)}
    if len(regions) < 2:
        return [Posting(min(regions, default=None), _counts(marks), "\n".join(lines))]
    shares, postings = _shares(marks), dict[str, Posting]()
    left_over = any(not any(mark.is_place for mark in share) for share in shares)
    for share, words in zip(shares, _texts(lines, [words for words, _ in scans], shares), strict=True):
        places = list(dict.fromkeys(mark.value for mark in share if isinstance(mark.value, str)))
        each = any(word.key in ("each", "apiece") for word in _scan(words, vocabulary)[0])
        troops = None if left_over or (len(places) > 1 and not each) else _counts(share)
        for place in places:
            if troops != () or place not in postings:
                again = place in postings and postings[place].troops != ()
                postings[place] = Posting(place, None if again else troops, words)
    return list(postings.values())


def _name(words: Sequence[Word]) -> list[Word]:
    def fits(word: Word) -> bool:
        return word.is_a("WORD") and not word.is_a("DUEL", "DOCTRINE", "WILL", "FROM", "APART")

    return list(takewhile(fits, words[:_NAME_WORDS]))


def _leaders(words: Sequence[Word], phrases: Sequence[Phrase]) -> Iterator[list[Word]]:
    """The word "under" and a bare title need a name after them: "under siege" and "their commander" name nobody."""
    for phrase in phrases:
        after = _name(words[phrase.end :])
        named = [word for word in after[:3] if word.text[0].isupper() or word.key in ("king", "queen", "ruler")]
        is_foe = any(word.is_a("APART", "CHALLENGE") for word in words[max(0, phrase.start - 3) : phrase.start])
        if (
            phrase.name == "led_by"
            or (phrase.name == "under" and named)
            or (phrase.name == "officer" and not is_foe and after and after[0].text[0].isupper())
        ):
            yield after
        elif phrase.name == "leads":
            yield _name([word for word in reversed(words[: phrase.start]) if not word.is_a("WILL")])[::-1]


def _score_after(words: Sequence[Word], leader: Sequence[Word]) -> int | None:
    """The 9 of "Brenn (9)" or "Brenn [Mil 9]"."""
    rest = words[words.index(leader[-1]) + 1 :][:5]
    inside = list(takewhile(lambda word: not word.is_a("CLOSE"), rest[1:])) if rest and rest[0].is_a("OPEN") else []
    return inside[-1].value if inside and inside[-1].is_a("SCORE") and not inside[0].is_a("PLUS") else None


def _doctrine(after_label: Sequence[Word]) -> str:
    """Empty for "None" and "N/A"."""
    name = list(takewhile(lambda word: not word.is_mark, after_label[:_NAME_WORDS]))
    return "" if name and name[0].is_a("NEVER", "LETTER") else " ".join(word.text for word in name)


def _duel(scans: Sequence[tuple[list[Word], list[Phrase]]]) -> Duel | None:
    """None also where the order says both yes and no."""
    said = set[str]()
    for words, phrases in scans:
        stops = [-1, *(index for index, word in enumerate(words) if word.is_a("STOP")), len(words)]
        for start, end in pairwise(stops):
            if any(word.is_a("DUEL") for word in words[start + 1 : end]):
                said |= {phrase.name for phrase in phrases if start < phrase.start < end}
    if "refuses" in said:
        return None if said & {"accepts", "challenges"} else "refuses"
    return "challenges" if "challenges" in said else "accepts" if "accepts" in said else None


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
