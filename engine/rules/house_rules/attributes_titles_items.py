"""Changes to an attribute, a title or a priced item."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from engine import remedies
from engine.findings import KINDS
from engine.rules.catalogue import parse_fraction
from engine.rules.house_rules.aliases import distinctive_words, is_common
from engine.rules.house_rules.change import Change, Mistake, look_up, normalized
from engine.rules.pack import PLAIN_REALM, Pack
from engine.rules.table_schema import REALMS
from grammar.reading import Money

_AMOUNT = re.compile(r"([0-9]+(?:[.,/][0-9]+)?) ?([^\W\d_][^0-9]*?)(?:(?: ?[,+&;] ?| and | )(?=[0-9])|$)")


def with_column(pack: Pack, column: str, **changes: Any) -> Pack:
    realms = pack.tables[REALMS]
    columns = {**realms.columns, column: replace(realms.columns[column], **changes)}
    return replace(pack, tables={**pack.tables, REALMS: replace(realms, columns=columns)})


def attribute_called(key: str, wanted: str, pack: Pack) -> str:
    named = {name: (pack.attribute_name(name), name, *aliases) for name, aliases in pack.attributes.items()}
    return look_up(key, "attribute", wanted, named)


def _new_words(change: Change) -> list[tuple[str, str]]:
    """Returns the new name and aliases, each with its key."""
    names = [("name", change.get("name"))] if change.get("name") else []
    return names + [("aliases", alias) for alias in change.get("aliases", ())]


def _refuse_taken(change: Change, taken: Mapping[str, Iterable[str]]) -> None:
    for key, word in _new_words(change):
        for owner, names in taken.items():
            if normalized(word) in map(normalized, names):
                raise Mistake(key, f"“{word}” already means {owner}; choose another word")


def _reworded(pack: Pack, old: str, new: str) -> Pack:
    """Returns the pack with a new name in its own sentences and in the advice to players."""
    word = re.compile(rf"\b{re.escape(old)}\b(?! [A-Z])")
    reword = partial(word.sub, new)
    shared = {code: kind.advice for code, kind in KINDS.items() if kind.advice and word.search(kind.advice)}
    for column in pack.tables[REALMS].columns.values():
        pack = with_column(pack, column.id, about=reword(column.about)) if old in column.about else pack
    return replace(
        pack,
        example=reword(pack.example),
        advice={code: reword(text) for code, text in {**shared, **pack.advice}.items()},
        actions={key: replace(r, needs=reword(r.needs), gives=reword(r.gives)) for key, r in pack.actions.items()},
        choices={
            key: replace(c, question=reword(c.question), options={v: reword(text) for v, text in c.options.items()})
            for key, c in pack.choices.items()
        },
        left_to_gm={reword(topic): reword(text) for topic, text in pack.left_to_gm.items()},
    )


def change_attribute(pack: Pack, change: Change) -> Pack:
    attribute = attribute_called(change.kind, change.subject, pack)
    columns = (column for column in pack.tables[REALMS].columns.values() if column.id != attribute)
    _refuse_taken(change, {column.name: (column.id, column.name, *column.aliases) for column in columns if column.name})
    for key, word in _new_words(change):
        if not word.isalpha():
            raise Mistake(key, f"an attribute goes by one word, so “{word}” will not do; shorten it")
        usable = distinctive_words(word, pack) if key == "name" else not is_common(word, pack)
        if not usable and pack.attribute(word) != attribute:
            raise Mistake(key, f"“{word}” is so common that other lines would be misread; choose a rarer word")
    old, name = pack.attribute_name(attribute), change.get("name")
    aliases = tuple(dict.fromkeys((*pack.attributes[attribute], *(word.casefold() for _, word in _new_words(change)))))
    pack = replace(pack, attributes={**pack.attributes, attribute: aliases})
    pack = with_column(pack, attribute, name=name or old, aliases=aliases)
    return _reworded(replace(pack, renamed={**pack.renamed, attribute: name}), old, name) if name else pack


def change_title(pack: Pack, change: Change) -> Pack:
    named = {key: (title.name, key, *title.aliases) for key, title in pack.titles.items()}
    key = look_up(change.kind, "title", change.subject, named)
    title, plain = pack.titles[key], pack.titles[PLAIN_REALM]
    if change.get("actions") and "budget" not in pack.checks:
        raise Mistake("actions", f"{pack.name} does not count a turn's actions; remove this change")
    if key == PLAIN_REALM and (words := _new_words(change)):
        raise Mistake(words[0][0], "a realm with no title has no name to change; ", remedies.REMOVE_KEY)
    if change.get("actions", plain.actions) < plain.actions and key != PLAIN_REALM:
        raise Mistake("actions", f"a realm with no title has {plain.actions}; ", remedies.LOWER_UNTITLED)
    _refuse_taken(change, {names[0]: names for other, names in named.items() if other != key})
    if change.get("name"):
        title = replace(title, name=change.get("name"), aliases=(*title.aliases, title.name))
    aliases = (*title.aliases, *change.get("aliases", ()))
    titles = {**pack.titles, key: replace(title, actions=change.get("actions", title.actions), aliases=aliases)}
    # A title never costs its holder an action.
    titles = {name: replace(t, actions=max(t.actions, titles[PLAIN_REALM].actions)) for name, t in titles.items()}
    pack = replace(pack, titles=titles)
    if "title" not in pack.tables[REALMS].columns:
        return pack
    spellings = {word: name for name, each in titles.items() for word in (each.name, *each.aliases)}
    return with_column(pack, "title", words=spellings)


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
    _refuse_taken(change, {names[0]: names for other, names in named.items() if other != (kind, key)})
    for alias in change.get("aliases", ()):
        if is_common(alias, pack):
            raise Mistake("aliases", f"“{alias}” is so common that other lines would be misread; choose a rarer word")
    thing = replace(thing, aliases=(*thing.aliases, *change.get("aliases", ())))
    thing = replace(thing, price=_price(change.get("price"), pack)) if change.get("price") else thing
    return replace(pack, catalogue={**pack.catalogue, kind: {**pack.catalogue[kind], key: thing}})
