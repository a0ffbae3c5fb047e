"""Reads the parts that several kinds of order share."""

import re

from engine.packs.mw_alpha.orders import Amount, Outlay, Places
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
_PARTY_WORDS = 4


def amounts_in(terms: Terms) -> tuple[Amount, ...]:
    """Returns the counts of treasure, land units and naval units."""
    columns = ([column for column, words in _COUNT_WORDS.items() if each.words & words] for each in terms.amounts)
    return tuple(Amount(found[0], each.count) for each, found in zip(terms.amounts, columns, strict=True) if found)


def outlay_in(terms: Terms, treasure_cue: str) -> Outlay:
    return Outlay(terms.has(treasure_cue), terms.has("artifact"), Mention(terms.text))


def faith_in(text: str) -> Mention:
    """Returns the words that may name a faith, without one that is left behind, as in "away from the Tide Song"."""
    return Mention(_FORMER_FAITH.sub("", text))


def places_of(terms: Terms) -> Places:
    """Returns the regions that an order is limited to. A name counts only after "in" or "at"."""
    return Places(terms.regions, Mention(", ".join(found[0] for found in _LOCATED.finditer(terms.text))))


def party_after(words: str, text: str) -> Mention:
    """Returns what follows one of some words, like "to|from", where a realm's name would stand."""
    found = re.search(rf"(?i)\b(?:{words}) {_UP_TO_A_JOINT}", text)
    party = found[1].partition(",")[0].split() if found else []
    if found and any(word[0].isupper() for word in party):
        return Mention(found[0])
    is_short = len(party) == 1 or (party[:1] == ["the"] and len(party) <= _PARTY_WORDS)
    return Mention(" ".join(party), is_name=True) if is_short else NO_MENTION
