"""A pack's currencies and priced things, and exact sums of money."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from grammar.reading import Money


@dataclass(frozen=True)
class Currency:
    name: str
    aliases: Sequence[str] = ()


@dataclass(frozen=True)
class Thing:
    """One entry of `[catalogue.KIND]`. `price` is None where the rules give none; `traits` are its other keys."""

    id: str
    kind: str
    name: str
    aliases: Sequence[str]
    price: Money | None
    traits: Mapping[str, Any]


Catalogue = Mapping[str, Mapping[str, Thing]]


def parse_fraction(value: object) -> Fraction | None:
    """Returns 3, 0.25, "0,25" or "1/4" as a fraction, and None for anything else."""
    text = str(value).replace(",", ".")
    try:
        return Fraction(text) if len(text) < 20 and "e" not in text.lower() else None
    except (ValueError, ZeroDivisionError):
        return None


def format_number(value: Fraction | int) -> str:
    """Returns a number as text, such as 3, 0.25 or 1/3."""
    return str(value) if value.denominator == 1 or 1000 % value.denominator else str(float(value))


def money(amounts: Mapping[str, object], times: Fraction | int = 1) -> Money:
    """Returns amounts by currency as exact money, without those that are zero."""
    return {currency: value * times for currency, amount in amounts.items() if (value := parse_fraction(amount))}


def sum_money(prices: Iterable[Money]) -> Money:
    total: dict[str, Fraction] = {}
    for currency, value in (pair for price in prices for pair in price.items()):
        total[currency] = total.get(currency, 0) + value
    return money(total)


def format_price(price: Money, currencies: Mapping[str, Currency]) -> str:
    """Returns a price in words, such as "2 food and 1 wealth"."""
    return " and ".join(f"{format_number(value)} {currencies[key].name}" for key, value in price.items()) or "nothing"


def _thing(kind: str, key: str, entry: Mapping[str, Any]) -> Thing:
    traits = {name: value for name, value in entry.items() if name not in ("name", "aliases", "price")}
    price = money(entry["price"]) if "price" in entry else None
    return Thing(key, kind, entry["name"], entry.get("aliases", ()), price, traits)


def read_catalogue(data: Mapping[str, Mapping[str, Any]]) -> Catalogue:
    return {kind: {key: _thing(kind, key, entry) for key, entry in entries.items()} for kind, entries in data.items()}
