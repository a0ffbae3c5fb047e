"""Adds, changes and removes titles."""

from collections.abc import Mapping
from dataclasses import replace

from engine import remedies
from engine.rules.house_rules.attributes import attribute_called
from engine.rules.house_rules.change import Change, Mistake, look_up, new_words, normalized, plain_name, refuse_taken
from engine.rules.house_rules.tables import with_column
from engine.rules.pack import PLAIN_REALM, Pack, Title
from engine.rules.table_schema import REALMS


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
    if key == PLAIN_REALM and (words := new_words(change)):
        raise Mistake(words[0][0], "a realm with no title has no name to change; ", remedies.REMOVE_KEY)
    if change.get("actions", plain.actions) < plain.actions and key != PLAIN_REALM:
        raise Mistake("actions", f"a realm with no title has {plain.actions}; ", remedies.LOWER_UNTITLED)
    refuse_taken(change, {names[0]: names for other, names in named.items() if other != key})
    if change.get("name"):
        title = replace(title, name=change.get("name"), aliases=(*title.aliases, title.name))
    aliases = (*title.aliases, *change.get("aliases", ()))
    titles = {**pack.titles, key: replace(title, actions=change.get("actions", title.actions), aliases=aliases)}
    return _with_titles(pack, titles)
