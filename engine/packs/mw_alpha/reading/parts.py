"""Reads the parts that several kinds of order share."""

import re
from collections.abc import Collection, Iterable, Iterator

from engine.packs.mw_alpha.orders import Amount, Outlay, Places
from engine.rules.pack import UNIT_WORDS
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, lexicon
from grammar.phrases.order_terms import Terms
from grammar.reading import NO_MENTION, Mention

_COUNT_WORDS = {
    "treasure": {"treasure", "treasures"},
    "naval_units": {"naval", "navy"},
    "units": {"unit", "units", "land"},
}
_FORMER_FAITH = re.compile(r"(?i)\b(?:from|conversions? of)\b.*?(?=\b(?:to|into|except)\b|$)")
_UP_TO_A_JOINT = r"(.*?)(?=\b(?:to|from|by|with|for|in|at|if|unless|except|against)\b|[.;:()]|$)"
_LOCATED = re.compile(rf"(?i)\b(?:in|at) {_UP_TO_A_JOINT}")
# Where a name is no target: that of who acts or of what is used, a reason, and the sentences after the first.
_NO_TARGET = re.compile(
    r"(?i)\b(?:by|from|with|using|via|through) .*?(?=\b(?:to|on|in|at|for|of|against|except)\b|[,;:()]|$)"
    r"|\b(?:because|since)\b.*|(?<=\w{3})[.!] .*"
)
_PARTY_WORDS = 4


def added_unit_in(words: Iterable[Word]) -> str | None:
    """Returns the column of the first kind of unit among some words that a house rule adds."""
    kinds = (kind for word in words for kind in word.kinds if kind.startswith(UNIT_WORDS))
    return next((kind.removeprefix(UNIT_WORDS) for kind in kinds), None)


def amounts_in(terms: Terms, vocabulary: Vocabulary) -> Iterator[Amount]:
    """Yields the counts of treasure and of each kind of unit."""
    for each in terms.amounts:
        shipped = (column for column, words in _COUNT_WORDS.items() if each.words & words)
        if column := added_unit_in(lexicon(vocabulary).words(" ".join(sorted(each.words)))) or next(shipped, None):
            yield Amount(column, each.count)


def choices_in(terms: Terms, actions: Collection[str]) -> tuple[str, ...]:
    """Returns the columns that an order names, of the choices of some actions or, with none, of any."""
    keys = (cue.split("/") for cue in terms.cues if "/" in cue)
    return tuple(sorted({column for action, column in keys if action in actions or not actions}))


def outlay_in(terms: Terms, treasure_cue: str) -> Outlay:
    return Outlay(terms.has(treasure_cue), terms.has("artifact"), Mention(terms.text))


def faith_in(text: str) -> Mention:
    """Returns the words that may name a faith, without one that is left behind, as in "away from the Tide Song"."""
    return Mention(_FORMER_FAITH.sub("", text))


def places_of(terms: Terms) -> Places:
    """Returns the regions that an order is limited to. A name counts only after "in" or "at"."""
    return Places(terms.regions, Mention(", ".join(found[0] for found in _LOCATED.finditer(terms.text))))


def targets_in(text: str) -> Mention:
    """Returns the words that may name what an order is about, as "Allow Orm to dredge the Reach" does with no "in"."""
    return Mention(_NO_TARGET.sub(", ", text))


def party_after(words: str, text: str) -> Mention:
    """Returns what follows one of some words, like "to|from", where a realm's name would stand."""
    found = re.search(rf"(?i)\b(?:{words}) {_UP_TO_A_JOINT}", text)
    party = found[1].partition(",")[0].split() if found else []
    if found and any(word[0].isupper() for word in party):
        return Mention(found[0])
    is_short = len(party) == 1 or (party[:1] == ["the"] and len(party) <= _PARTY_WORDS)
    return Mention(" ".join(party), is_name=True) if is_short else NO_MENTION
