"""The rules in effect, for a GM to read. In Markdown this is the rules reference."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from engine.rules.catalogue import format_price
from engine.rules.effects import CHOSEN, TARGET, Condition, Effect, condition_text, effect_text
from engine.rules.house_rules.change import KEYS, Change, normalized
from engine.rules.house_rules.settings import settings_of
from engine.rules.pack import PLAIN_REALM, ActionRule, Pack
from engine.rules.table_schema import REALMS, Column, in_use
from grammar.inflection import listed
from grammar.lexer.vocabulary import OTHER

_ROLLS = {"none": "none", "opposed": "opposed", "hidden": "the GM decides", "battle": "battle"}
_HOLDS = {"text": "text", "flag": "yes or no", "realm": "a player or realm", "region": "a region"}
_THINGS = {**{kind: kind for kind in ("action", "attribute", "title", "column", "table")}, "unit": "kind of unit"}
_LEADS = {
    **{f"add_{kind}": f"New {thing}: {{}}" for kind, thing in _THINGS.items()},
    **{f"remove_{kind}": f"Removed {thing}: {{}}" for kind, thing in _THINGS.items()},
    "title": "Title: {}",
    "condition_for": "A condition for {}",
    "effect_of": "An effect of {}",
}


def _roll(rule: ActionRule) -> str:
    parts = [_ROLLS[rule.roll]] if rule.roll in _ROLLS else []
    parts += [f"{name} {number}" for name, number in (("target", rule.tn), ("great", rule.great)) if number]
    if rule.tn_by_rank:
        parts.append("by rank: " + ", ".join(f"{tn} at {rank}" for rank, tn in rule.tn_by_rank.items()))
    if rule.harder:
        parts.append(f"{rule.harder['word']}: {rule.harder['tn']}")
    return ", ".join(parts)


def _column(part: Condition | Effect, rule: ActionRule, pack: Pack) -> Column:
    columns = pack.tables[rule.table_of(part.of)].columns
    chosen = [columns[name] for name in rule.choices] if part.column == CHOSEN else [columns[part.column]]
    return replace(chosen[0], name=listed((column.name for column in chosen), "or"))


def _sentences(*clauses: str) -> str:
    return ". ".join(clause[0].upper() + clause[1:] for clause in clauses if clause)


def needs_text(rule: ActionRule, pack: Pack) -> str:
    cost = listed(f"{amount} {pack.tables[REALMS].columns[name].name}" for name, amount in rule.cost.items())
    conditions = (condition_text(each, _column(each, rule, pack)) for each in rule.conditions)
    return _sentences(rule.needs, *conditions, cost and f"costs {cost}")


def gives_text(rule: ActionRule, pack: Pack) -> str:
    effects = [effect_text(each, _column(each, rule, pack)) for each in rule.effects]
    if rule.resisted_by:
        column = pack.tables[rule.table_of("target")].columns.get(rule.resisted_by)
        holder = f"the realm under {column.name}" if column else "the holder"
        means = f" with {pack.attribute_name(rule.resisted_with)}" if rule.resisted_with else ""
        effects.append(f"{'the target' if rule.resisted_by == TARGET else holder} resists{means}")
    return _sentences(rule.gives, *effects, "of several rivals, the highest total wins" if rule.contested else "")


def _action(rule: ActionRule, pack: Pack) -> dict[str, Any]:
    return {
        "id": rule.id,
        "name": rule.name,
        "attribute": rule.attribute,
        "attribute_name": pack.attribute_name(rule.attribute)
        or listed(filter(None, map(pack.attribute_name, rule.choices.values())), "or"),
        "roll": _roll(rule),
        "target_number": rule.tn,
        "great_success": rule.great,
        "special": rule.special,
        "needs": needs_text(rule, pack),
        "gives": gives_text(rule, pack),
        "section": rule.section,
        "aliases": list(rule.aliases),
    }


def _holds(column: Column) -> str:
    if column.type == "choice":
        holds = ", ".join(column.write(value) for value in dict.fromkeys(column.words.values()))
    else:
        holds = _HOLDS.get(column.type, "a number")
    return f"a list ({holds})" if column.many else holds


def _trait(value: object) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key.replace('_', ' ')} {_trait(each)}" for key, each in value.items()) + ")"
    if isinstance(value, list):
        return ", ".join(map(_trait, value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value).replace("_", " ")


def _items(pack: Pack) -> Iterator[dict[str, Any]]:
    for thing in (thing for things in pack.items.values() for thing in things.values()):
        yield {
            "kind": thing.kind,
            "name": thing.name,
            "price": None if thing.price is None else format_price(thing.price, pack.currencies),
            "aliases": list(thing.aliases),
            "details": "; ".join(f"{key.replace('_', ' ')}: {_trait(value)}" for key, value in thing.traits.items()),
        }


def change_data(change: Change, labels_from: Pack | None = None) -> dict[str, Any]:
    """Returns a house rule in words. With a pack, a setting goes by its label and not by its name."""
    settings = settings_of(labels_from).values() if labels_from and change.kind == "setting" else ()
    if setting := next((each for each in settings if normalized(each.name) == normalized(change.subject)), None):
        terms = [setting.meaning(str(change.get("value")))]
        return {"from_round": change.from_round, "about": setting.about.rstrip("."), "terms": terms}
    subject = "a realm with none" if (change.kind, change.subject) == ("title", PLAIN_REALM) else change.subject
    return {
        "from_round": change.from_round,
        "about": _LEADS.get(change.kind, "{}").format(subject),
        "terms": [
            f"{KEYS[key].label}: {', '.join(value) if isinstance(value, tuple) else value}"
            for key, value in change.terms
        ],
    }


def rules_report(pack: Pack, changes: Sequence[Change] = (), number: int | None = None) -> dict[str, Any]:
    """Returns the rules of `pack`, that of round `number`. `changes` are all house rules, also those yet to start."""
    actions = [rule for rule in pack.actions.values() if rule.id != OTHER]
    return {
        "pack": pack.name,
        "round": number,
        "house_rules": [
            change_data(change) | {"in_effect": number is None or change.from_round <= number}
            for change in sorted(changes, key=lambda change: change.from_round)
        ],
        "attributes": [
            {"id": key, "name": name, "aliases": [w for w in (key, *pack.attributes[key]) if w != name.casefold()]}
            for key, name in pack.attribute_names.items()
        ],
        "titles": [
            {"name": title.name, "actions": title.actions, "extra": pack.attribute_name(title.extra) or None}
            for title in pack.titles.values()
            if "budget" in pack.checks and not title.removed
        ],
        "actions": [_action(rule, pack) for rule in actions if not rule.removed],
        "removed_actions": [rule.name for rule in actions if rule.removed],
        "other_actions": OTHER in pack.actions,
        "bonuses": [{"name": name, "value": rule.value, "most": rule.allowed} for name, rule in pack.bonuses.items()],
        "items": list(_items(pack)),
        "settings": [
            {"name": s.name, "group": s.group, "value": s.text, "about": s.about, "options": dict(s.options)}
            for s in settings_of(pack).values()
        ],
        "tables": [
            {
                "name": table.name,
                "about": table.about.replace("`", ""),
                "columns": [
                    {"name": c.name, "holds": _holds(c), "about": c.about.replace("`", ""), "private": c.private}
                    for c in (*table.key_columns, *table.value_columns)
                ],
            }
            for table in in_use(pack.tables).values()
        ],
        "left_to_gm": dict(pack.left_to_gm),
    }
