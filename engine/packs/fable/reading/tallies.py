"""Lists of buildings or units, like "2 Militia, Villager", as notes and the ledger write them."""

from collections import Counter

from grammar.lexer.span import WordSpan, words_before
from grammar.lexer.words import Word, Words, has_kind
from grammar.phrases.scanner import Phrase, grammar

Tally = Counter[str]
_MOST_OF_ONE = 30


def order_phrases(words: Words) -> list[Phrase]:
    return grammar("orders", __package__).scan(words)


def count_of(item: Phrase) -> int:
    count = 2 if item.get("TWICE") else item.value("QUANTITY")
    return 1 if count is None else min(count, _MOST_OF_ONE)


def tally(words: Words, kind: str) -> Tally:
    """Counts by id the things of a kind that the words list."""
    found = Tally()
    for item in order_phrases(words):
        denied = has_kind(words_before(words, item.start), "DENIES")
        if item.name == "item" and (thing := WordSpan(item.words).id_of(kind.upper())) and not denied:
            # In a list, "Barracks (2)" is two. In an order, that figure may be a price.
            after = words[item.end : item.end + 3]
            is_counted = len(after) == 3 and all(map(Word.is_a, after, ("OPEN", "QUANTITY", "CLOSE")))
            found[thing] += min(after[1].value, _MOST_OF_ONE) if is_counted else count_of(item)
    return found
