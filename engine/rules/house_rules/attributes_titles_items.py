"""Adds, changes and removes attributes and titles, and changes priced items."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

from engine import remedies
from engine.findings import KINDS
from engine.rules.catalogue import parse_fraction
from engine.rules.house_rules.aliases import distinctive_words, is_common
from engine.rules.house_rules.change import Change, Mistake, look_up, normalized, plain_name
from engine.rules.house_rules.tables import id_for, with_column, with_new_column, with_terms, without_column
from engine.rules.pack import PLAIN_REALM, Pack, Title
from engine.rules.table_schema import REALMS, Column
from grammar.reading import Money

# The reader passes over the scores of these attributes, which are those of other editions.
_FOREIGN = "FOREIGN_ATTRIBUTE"
_FEWEST_ATTRIBUTES = 3
_AMOUNT = re.compile(r"([0-9]+(?:[.,/][0-9]+)?) ?([^\W\d_][^0-9]*?)(?:(?: ?[,+&;] ?| and | )(?=[0-9])|$)")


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


def _refuse_unusable(change: Change, pack: Pack, attribute: str) -> None:
    for key, word in _new_words(change):
        if not word.isalpha():
            raise Mistake(key, f"an attribute goes by one word, so “{word}” will not do; shorten it")
        usable = distinctive_words(word, pack) if key == "name" else not is_common(word, pack)
        if not (usable or pack.attribute(word) == attribute or word.casefold() in pack.terms.get(_FOREIGN, ())):
            raise Mistake(key, f"“{word}” is so common that other lines would be misread; choose a rarer word")


def change_attribute(pack: Pack, change: Change) -> Pack:
    attribute = attribute_called(change.kind, change.subject, pack)
    columns = (c for c in pack.tables[REALMS].columns.values() if c.id != attribute and not c.removed)
    _refuse_taken(change, {column.name: (column.id, column.name, *column.aliases) for column in columns if column.name})
    _refuse_unusable(change, pack, attribute)
    old, name = pack.attribute_name(attribute), change.get("name")
    aliases = tuple(dict.fromkeys((*pack.attributes[attribute], *(word.casefold() for _, word in _new_words(change)))))
    foreign = [word for word in pack.terms.get(_FOREIGN, ()) if word not in (attribute, *aliases)]
    pack = replace(pack, attributes={**pack.attributes, attribute: aliases}, terms={**pack.terms, _FOREIGN: foreign})
    pack = with_column(pack, attribute, name=name or old, aliases=aliases)
    return _reworded(replace(pack, renamed={**pack.renamed, attribute: name}), old, name) if name else pack


def add_attribute(pack: Pack, change: Change) -> Pack:
    name, key = plain_name(change.kind, change.subject), id_for(change.subject)
    if not pack.attributes:
        raise Mistake(change.kind, f"{pack.name} has no attributes to add to; remove this change")
    column = Column(key, name, "number", low=1, high=pack.settings.highest_score, strict=True)
    pack = with_new_column(pack, pack.tables[REALMS], column, change, after=pack.attributes)
    replaced = {old: new for old, new in pack.replaced.items() if old != key}
    # The checks of a new name hold for this one too.
    named = replace(change, terms=(("name", name), *change.terms))
    _refuse_unusable(named, pack, key)
    return change_attribute(replace(pack, attributes={**pack.attributes, key: ()}, replaced=replaced), named)


def remove_attribute(pack: Pack, change: Change) -> Pack:
    """Takes an attribute out. Its actions go to the one that replaces it, or else are removed too."""
    old = attribute_called(change.kind, change.subject, pack)
    rest = replace(pack, attributes={key: words for key, words in pack.attributes.items() if key != old})
    if len(rest.attributes) < _FEWEST_ATTRIBUTES:
        raise Mistake(change.kind, f"a game needs {_FEWEST_ATTRIBUTES} attributes or more; add another first")
    new = attribute_called("replaced_by", change.get("replaced_by"), rest) if change.get("replaced_by") else None

    def moved(attribute: str | None) -> str | None:
        return new if attribute == old else attribute

    actions = dict(pack.actions)
    for key, rule in pack.actions.items():
        choices = {column: moved(attribute) for column, attribute in rule.choices.items()}
        rule = replace(rule, choices=choices, resisted_with=moved(rule.resisted_with))
        if rule.attribute == old:
            rule = replace(rule, attribute=new) if new else replace(rule, attribute=None, hints=(), removed=True)
        actions[key] = rule
    rest = replace(
        rest,
        actions=actions,
        titles={key: replace(title, extra=moved(title.extra)) for key, title in pack.titles.items()},
        renamed={**pack.renamed, old: pack.attribute_name(old)},
        replaced={key: by for key, each in {**pack.replaced, old: old}.items() if (by := moved(each))},
    )
    words = [word for word in (old, *pack.attributes[old]) if len(word) > 1]
    return with_terms(without_column(rest, old), [_FOREIGN], words)


def _title_names(pack: Pack) -> dict[str, tuple[str, ...]]:
    return {key: (title.name, key, *title.aliases) for key, title in pack.titles.items() if not title.removed}


def _with_titles(pack: Pack, titles: Mapping[str, Title]) -> Pack:
    # A title never costs its holder an action.
    titles = {name: replace(t, actions=max(t.actions, titles[PLAIN_REALM].actions)) for name, t in titles.items()}
    pack = replace(pack, titles=titles)
    if "title" not in pack.tables[REALMS].columns:
        return pack
    spellings = {word: name for name, each in titles.items() if not each.removed for word in (each.name, *each.aliases)}
    return with_column(pack, "title", words=spellings)


def add_title(pack: Pack, change: Change) -> Pack:
    name, extra = plain_name(change.kind, change.subject), change.get("extra_attribute")
    if "title" not in pack.tables[REALMS].columns:
        raise Mistake(change.kind, f"{pack.name} has no titles to add to; remove this change")
    if any(normalized(name) in map(normalized, names) for names in _title_names(pack).values()):
        raise Mistake(change.kind, f"there is a title “{name}” already; change that one, or choose another name")
    title = Title(name, pack.titles[PLAIN_REALM].actions, extra and attribute_called("extra_attribute", extra, pack))
    return change_title(replace(pack, titles={**pack.titles, normalized(name).replace(" ", "-"): title}), change)


def remove_title(pack: Pack, change: Change) -> Pack:
    """Takes a title out, with the actions that give it. The ledger takes it from its holders."""
    key = look_up(change.kind, "title", change.subject, _title_names(pack))
    if key == PLAIN_REALM:
        raise Mistake(change.kind, "a realm can always be without a title; remove this change")
    giving = {name: replace(rule, removed=True) for name, rule in pack.actions.items() if rule.title == key}
    titles = {**pack.titles, key: replace(pack.titles[key], removed=True)}
    return _with_titles(replace(pack, actions={**pack.actions, **giving}), titles)


def change_title(pack: Pack, change: Change) -> Pack:
    named = _title_names(pack)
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
    return _with_titles(pack, titles)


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
