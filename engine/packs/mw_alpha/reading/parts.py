"""Reads the parts that several kinds of order share."""

import re

from engine.packs.mw_alpha.orders import Amount, Outlay
from grammar.phrases.order_terms import Terms
from grammar.reading import Mention

_COUNT_WORDS = {
    "treasure": {"treasure", "treasures"},
    "naval_units": {"naval", "navy"},
    "units": {"unit", "units", "land"},
}
_FORMER_FAITH = re.compile(r"(?i)\b(?:from|conversions? of)\b.*?(?=\b(?:to|into|except)\b|$)")


def amounts_in(terms: Terms) -> tuple[Amount, ...]:
    """Returns the counts of treasure, land units and naval units."""
    columns = ([column for column, words in _COUNT_WORDS.items() if each.words & words] for each in terms.amounts)
    return tuple(Amount(found[0], each.count) for each, found in zip(terms.amounts, columns, strict=True) if found)


def outlay_in(terms: Terms, treasure_cue: str) -> Outlay:
    return Outlay(terms.has(treasure_cue), terms.has("artifact"), Mention(terms.text))


def faith_in(text: str) -> Mention:
    """Returns the words that may name a faith, without one that is left behind, as in "away from the Tide Song"."""
    return Mention(_FORMER_FAITH.sub("", text))
