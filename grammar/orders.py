"""The terms of an order: a deployment, a standing order, a deal. Whose names they hold is for the engine to find."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from grammar.body import Line
from grammar.cues import Cues
from grammar.details import read_details
from grammar.dice import find_rolls
from grammar.head import read_head
from grammar.naming import catalogue
from grammar.phrases import Phrase, grammar
from grammar.vocabulary import Vocabulary
from grammar.words import Words, lexicon

_LONGEST, _MOST_LINES = 2000, 40
_NAMED = re.compile(r"(?i)\b(?:called|named|known as)\s+(.+)")


@dataclass(frozen=True)
class Amount:
    """`words` say what is counted, like "naval units". `count` is None for "all"."""

    count: int | None
    words: frozenset[str]


@dataclass(frozen=True)
class Terms:
    """`says` holds the names of the pack's `[orders]` whose cues occur. `side_rolls` are totals by their word."""

    text: str
    says: frozenset[str]
    actions: frozenset[str]
    attribute: str | None
    regions: tuple[str, ...]
    slots: tuple[int, ...]
    total: int | None
    amounts: tuple[Amount, ...]
    route: tuple[str, ...]
    score: int | None
    side_rolls: Mapping[str, int]


@cache
def _cues(vocabulary: Vocabulary) -> Cues[str]:
    return Cues.of(vocabulary.orders)


def places_in(phrase: Phrase) -> list[str]:
    places: list[str] = []
    for before, (terminal, word) in zip((None, *phrase.parts), phrase.parts, strict=False):
        if terminal == "SUFFIX" or (before and before[0] == "SQUARE"):
            places[-1] += word.key.upper()
        elif terminal in ("PLACE", "SQUARE", "WAYPOINT"):
            places.append(word.key.upper())
    return places


def _amount(phrase: Phrase) -> Amount:
    count = 1 if phrase.get("A") else phrase.value("NUMBER", "SPELT")
    return Amount(count, frozenset(word.key for word in phrase.all("QUALITY", "COUNTED")))


def _scan(words: Words) -> list[Phrase]:
    rolled = {index for phrase, _ in find_rolls(words) for index in range(phrase.start, phrase.end)}
    return grammar("orders").scan([word for index, word in enumerate(words) if index not in rolled])


def _without_head(line: str, vocabulary: Vocabulary) -> str:
    """The number of a line is no region, and the tier in its tag no score."""
    words = lexicon(vocabulary).words(line)
    head = read_head(words)
    start = head.after_marker if head.tag == "loose" else head.end
    is_count = 0 < start < len(words) and words[start - 1].is_a("NUMBER") and words[start].is_a("COUNTED", "QUALITY")
    return line[words[start].start :] if 0 < start < len(words) and not is_count else line


def plain_lines(text: str, vocabulary: Vocabulary) -> list[str]:
    return [_without_head(line[:_LONGEST], vocabulary) for line in text.split("\n")[:_MOST_LINES]]


@lru_cache(maxsize=20_000)
def read_terms(text: str, vocabulary: Vocabulary) -> Terms:
    """`text` may have several lines."""
    lines = plain_lines(text, vocabulary)
    rows = [lexicon(vocabulary).words(line) for line in lines]
    phrases, first = [phrase for words in rows for phrase in _scan(words)], rows[0]
    details = read_details(Line(lines[0]), first, "slot", True, vocabulary)
    routes = [places_in(phrase) for phrase in phrases if phrase.name == "route"]
    return Terms(
        text=text,
        says=frozenset(hit.meaning for words in rows for hit in _cues(vocabulary).find(words)),
        actions=frozenset(catalogue(vocabulary).mentions(first) or catalogue(vocabulary).hinted(first)),
        attribute=next(
            (word.attribute for word in lexicon(vocabulary).words(text[:_LONGEST]) if word.is_a("ATTRIBUTE")), None
        ),
        regions=tuple(details.regions),
        slots=tuple(details.slots),
        total=next(iter(details.totals), details.roll.total if details.roll else None),
        amounts=tuple(_amount(phrase) for phrase in phrases if phrase.name == "amount"),
        route=tuple(routes[0] if routes else (place for p in phrases if p.name == "via" for place in places_in(p))),
        score=next((phrase.value("SCORE") for phrase in phrases if phrase.name == "score"), None),
        side_rolls={p.parts[0][1].key: p.parts[-1][1].value for p in phrases if p.name == "side_roll"},
    )


def clauses(text: str, vocabulary: Vocabulary) -> list[str]:
    """Cuts "Resist buyouts, but support Slag's" where a new order starts."""
    words = lexicon(vocabulary).words(text[:_LONGEST])
    joints = [
        word.start
        for before, word in pairwise(words[1:])
        if word.is_a("ORDER") and (before.is_a("COMMA", "STOP", "AND") or before.key == "but")
    ]
    return [text[start:end].strip() for start, end in pairwise((0, *joints, len(text)))]


def given_name(deed: str, vocabulary: Vocabulary) -> str | None:
    """What a player calls a new thing: "Dame Clinker" in "Recruit a Hero, Dame Clinker (score 8)"."""
    if quoted := re.search(r"[\"“]([^\"”]{2,60})[\"”]", deed):
        return quoted[1].strip(" .,")
    naming = catalogue(vocabulary).name(words := lexicon(vocabulary).words(deed), None, special=True)
    named = _NAMED.search(deed)
    rest = named[1] if named else deed[words[naming.end - 1].end :] if naming and naming.end else deed
    rest = re.sub(r"^\s*(?:(?:in|at) (?:region )?\d+\w?)?[\s:,(\[–—-]*", "", rest)
    name = re.split(r"[,;:()\[\]+]|\s[–—-]\s|\.(?:\s|$)|\s(?:with|in|which|who|that|for|to|score)\b", rest)[0].strip()
    return name if 1 < len(name) <= 60 and name != name.lower() else None
