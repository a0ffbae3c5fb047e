"""Adds, renames and removes attributes."""

import re
from dataclasses import replace
from functools import partial

from engine.findings import KINDS
from engine.rules.house_rules.aliases import distinctive_words, is_common
from engine.rules.house_rules.change import Change, Mistake, id_for, look_up, new_words, plain_name, refuse_taken
from engine.rules.house_rules.tables import with_column, with_new_column, with_terms, without_column
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, Column

# The reader passes over the scores of these attributes, which are those of other editions.
_FOREIGN = "FOREIGN_ATTRIBUTE"
_FEWEST_ATTRIBUTES = 3


def attribute_called(key: str, wanted: str, pack: Pack) -> str:
    named = {name: (pack.attribute_name(name), name, *aliases) for name, aliases in pack.attributes.items()}
    return look_up(key, "attribute", wanted, named)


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
    for key, word in new_words(change):
        if not word.isalpha():
            raise Mistake(key, f"an attribute goes by one word, so “{word}” will not do; shorten it")
        usable = distinctive_words(word, pack) if key == "name" else not is_common(word, pack)
        if not (usable or pack.attribute(word) == attribute or word.casefold() in pack.terms.get(_FOREIGN, ())):
            raise Mistake(key, f"“{word}” is so common that other lines would be misread; choose a rarer word")


def change_attribute(pack: Pack, change: Change) -> Pack:
    attribute = attribute_called(change.kind, change.subject, pack)
    columns = (c for c in pack.tables[REALMS].columns.values() if c.id != attribute and not c.removed)
    refuse_taken(change, {column.name: (column.id, column.name, *column.aliases) for column in columns if column.name})
    _refuse_unusable(change, pack, attribute)
    old, name = pack.attribute_name(attribute), change.get("name")
    aliases = tuple(dict.fromkeys((*pack.attributes[attribute], *(word.casefold() for _, word in new_words(change)))))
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
