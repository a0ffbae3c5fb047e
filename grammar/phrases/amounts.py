"""Sums of money in a plain sentence, in any of a game's currencies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from grammar.lexer.compounds import quantity
from grammar.lexer.words import Words, has_kind
from grammar.phrases.scanner import Phrase, grammar
from grammar.reading import Money


@dataclass(frozen=True)
class Amount:
    """A sum in one currency. `most` is the 3 of "2/3". `start` and `end` count words."""

    currency: str
    value: Fraction
    most: Fraction | None
    start: int
    end: int


def amount_of(phrase: Phrase) -> Amount:
    """Returns the sum in any grammar's phrase that has a CURRENCY and a QUANTITY or two."""
    value, *most = map(quantity, phrase.all("QUANTITY"))
    currency = str(phrase.all("CURRENCY")[0].means("CURRENCY"))
    return Amount(currency, value, most[0] if most else None, phrase.start, phrase.end)


def _leads_a_sum(words: Words, at: int) -> bool:
    """Whether "turn" stands before a sum, as in "turn 5 gold into food" and not in "Turn: 5 Gold: 9"."""
    colon = has_kind(words[at + 1 : at + 2], "COLON")
    amount = grammar("amounts").match(words, at + 1 + colon)
    if amount is None or amount.name != "amount" or grammar("amounts").match(words, amount.end - 1):
        return False
    return colon or has_kind(words[amount.end : amount.end + 1], "IN")


def _phrases(words: Words, name: str) -> list[Phrase]:
    words = [
        replace(word, kinds=("WORD",)) if word.is_a("ROUND") and _leads_a_sum(words, at) else word
        for at, word in enumerate(words)
    ]
    return [phrase for phrase in grammar("amounts").scan(words) if phrase.name == name]


def find_amounts(words: Words) -> list[Amount]:
    return list(map(amount_of, _phrases(words, "amount")))


def find_round(words: Words) -> int | None:
    """Returns the number of "Turn 7", "Turn #7" or "Turn: 7". In "Units this turn: 3" the 3 is a count."""
    for phrase in _phrases(words, "round"):
        if not (phrase.get("COLON") and phrase.start and words[phrase.start - 1].is_a("WORD")):
            return phrase.value("NUMBER")
    return None


def total_price(amounts: Iterable[Amount]) -> Money:
    """Returns the amounts added up as a price, in which "1/2" is a half."""
    money: dict[str, Fraction] = {}
    for amount in amounts:
        money[amount.currency] = money.get(amount.currency, 0) + amount.value / (amount.most or 1)
    return money
