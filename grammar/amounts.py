"""Sums of money in a plain sentence, in any of a game's currencies."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from grammar.glossary import quantity
from grammar.phrases import Phrase, grammar
from grammar.reading import Money
from grammar.words import Words


@dataclass(frozen=True)
class Amount:
    """`most` is the 3 of "2/3". `start` and `end` count words."""

    currency: str
    value: Fraction
    most: Fraction | None
    start: int
    end: int


def amount_of(phrase: Phrase) -> Amount:
    """Of any grammar's phrase that has a CURRENCY and a QUANTITY or two."""
    value, *most = map(quantity, phrase.all("QUANTITY"))
    currency = str(phrase.all("CURRENCY")[0].means("CURRENCY"))
    return Amount(currency, value, most[0] if most else None, phrase.start, phrase.end)


def find_amounts(words: Words) -> list[Amount]:
    return [amount_of(phrase) for phrase in grammar("amounts").scan(words) if phrase.name == "amount"]


def total(amounts: Iterable[Amount]) -> Money:
    """As a price, where "1/2" is a half."""
    money: dict[str, Fraction] = {}
    for amount in amounts:
        money[amount.currency] = money.get(amount.currency, 0) + amount.value / (amount.most or 1)
    return money
