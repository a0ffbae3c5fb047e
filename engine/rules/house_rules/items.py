"""Changes the price and the words of an item."""

import re
from dataclasses import replace
from fractions import Fraction

from engine.rules.catalogue import parse_fraction
from engine.rules.house_rules.aliases import is_common
from engine.rules.house_rules.change import Change, Mistake, look_up, normalized, refuse_taken
from engine.rules.pack import Pack
from grammar.reading import Money

_AMOUNT = re.compile(r"([0-9]+(?:[.,/][0-9]+)?) ?([^\W\d_][^0-9]*?)(?:(?: ?[,+&;] ?| and | )(?=[0-9])|$)")


def _price(text: str, pack: Pack) -> Money:
    if normalized(text) in ("free", "nothing", "0"):
        return {}
    amounts = list(_AMOUNT.finditer(text))
    named = {key: (currency.name, key, *currency.aliases) for key, currency in pack.currencies.items()}
    price: dict[str, Fraction | None] = {
        look_up("price", "currency", m[2], named): parse_fraction(m[1]) for m in amounts
    }
    unclear = re.search(r"[0-9],[0-9]{3}", text) or len(price) < len(amounts) or None in price.values()
    if unclear or "".join(amount[0] for amount in amounts) != text:
        like = " and ".join(f"{n} {names[0]}" for n, names in zip((2, 1), named.values(), strict=False))
        raise Mistake("price", f"“{text}” cannot be read as a price; write it like “{like}”, or “free”")
    return {currency: amount for currency, amount in price.items() if amount}


def change_item(pack: Pack, change: Change) -> Pack:
    kinds = list(pack.items)
    if change.get("kind"):
        kinds = [look_up("kind", "kind of item", change.get("kind"), {kind: [kind] for kind in kinds})]
    named = {(kind, t.id): (t.name, t.id, *t.aliases) for kind in kinds for t in pack.catalogue[kind].values()}
    kind, key = look_up(change.kind, "item", change.subject, named)
    thing = pack.catalogue[kind][key]
    if len(twins := [other for (other, _), names in named.items() if names[0] == thing.name]) > 1:
        raise Mistake(change.kind, f'“{thing.name}” is of several kinds ({", ".join(twins)}); add kind = "{kind}"')
    refuse_taken(change, {names[0]: names for other, names in named.items() if other != (kind, key)})
    for alias in change.get("aliases", ()):
        if is_common(alias, pack):
            raise Mistake("aliases", f"“{alias}” is so common that other lines would be misread; choose a rarer word")
    thing = replace(thing, aliases=(*thing.aliases, *change.get("aliases", ())))
    thing = replace(thing, price=_price(change.get("price"), pack)) if change.get("price") else thing
    return replace(pack, catalogue={**pack.catalogue, kind: {**pack.catalogue[kind], key: thing}})
