"""Gives an action its conditions, its cost and its effects, and says who resists and contests it."""

import re
from dataclasses import replace
from itertools import zip_longest

from engine.rules.effects import ACTOR, CHOSEN, OWNER, TARGET, Condition, Effect, Party
from engine.rules.house_rules.attributes import attribute_called
from engine.rules.house_rules.change import Change, Mistake, normalized
from engine.rules.house_rules.tables import cell_value, column_called
from engine.rules.pack import ActionRule, Pack
from engine.rules.table_schema import REALMS, REGIONS, Column, Table, Value

_KEYS = ("choices", "choice_attributes", "cost", "resisted_by", "resisted_with", "contested", "without")
# What the players' posts and the passing of a round set, and so no effect can.
_FROM_POSTS = ("realm", "aliases", "ruler", "specials", "retired")


def _refuse_unless_described(pack: Pack, key: str) -> None:
    if not pack.takes_effects:
        raise Mistake(key, f"the actions of {pack.name} take no conditions, costs, effects or contests of your own")


def _target_table(key: str, rule: ActionRule, pack: Pack) -> Table:
    if rule.target_table is None:
        advice = "say what it is `aimed_at`" if rule.added else "only the acting realm's columns can be used"
        raise Mistake(key, f"{rule.name} has no target in the tables; {advice}")
    return pack.tables[rule.target_table]


def _is_choice(text: str) -> bool:
    return normalized(text) in (CHOSEN, "choice")


def _chosen_column(key: str, rule: ActionRule, pack: Pack) -> Column:
    """Returns a column that stands for whichever of an action's choices the player names."""
    if not rule.choices:
        raise Mistake(key, f"{rule.name} has no `choices`; give it some, or name a column")
    return replace(_target_table(key, rule, pack).columns[next(iter(rule.choices))], id=CHOSEN)


def _with_choices(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    names, attributes = change.get("choices"), change.get("choice_attributes", ())
    if attributes and len(attributes) != len(names or ()):
        raise Mistake("choice_attributes", "give one attribute for each of the `choices`, in the same order")
    if not names:
        return rule
    columns = [column_called("choices", name, _target_table("choices", rule, pack)) for name in names]
    if len({(column.type, column.many) for column in columns}) > 1:
        raise Mistake("choices", "the `choices` must all hold the same kind of value")
    ids = [attribute_called("choice_attributes", name, pack) for name in attributes]
    choices = dict(zip_longest((column.id for column in columns), ids))
    return replace(rule, choices=choices, attribute=None if attributes else rule.attribute)


def _cost(text: str, pack: Pack) -> dict[str, int]:
    cost: dict[str, int] = {}
    for part in () if normalized(text) in ("free", "nothing", "none") else re.split(r" ?[,+&;] ?(?:and )?| and ", text):
        if not (found := re.fullmatch(r"([1-9][0-9]{0,3}) (\D+)", part)):
            raise Mistake("cost", f"“{text}” cannot be read as a cost; write it like “1 treasure and 2 units”")
        realms = pack.tables[REALMS]
        column = realms.column(f"{found[2]}s") or column_called("cost", found[2], realms)
        if column.type != "number" or column.id in pack.attributes:
            raise Mistake("cost", f"{column.name} cannot be spent; name a number that a realm has, like Treasure")
        cost[column.id] = cost.get(column.id, 0) + int(found[1])
    return cost


def _resister(text: str, rule: ActionRule, pack: Pack) -> str | None:
    if normalized(text) in ("nobody", "none", "no one"):
        return None
    table = _target_table("resisted_by", rule, pack)
    if normalized(text).removeprefix("the ") == TARGET and table.id == REALMS:
        return TARGET
    is_choice = _is_choice(text)
    column = _chosen_column("resisted_by", rule, pack) if is_choice else column_called("resisted_by", text, table)
    if column.type != "realm" or column.many:
        raise Mistake("resisted_by", f"{column.name} does not hold one realm, so it cannot say who resists")
    return column.id


def with_contest_and_cost(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    """Applies the keys of an action's change that have to do with the tables."""
    for key in filter(change.get, _KEYS):
        _refuse_unless_described(pack, key)
    rule = _with_choices(rule, pack, change)
    if without := change.get("without"):
        conditions = rule.conditions if without == "effects" else ()
        rule = replace(rule, conditions=conditions, effects=rule.effects if without == "conditions" else ())
    if cost := change.get("cost"):
        rule = replace(rule, cost=_cost(cost, pack))
    if resister := change.get("resisted_by"):
        rule = replace(rule, resisted_by=_resister(resister, rule, pack))
    if attribute := change.get("resisted_with"):
        if not rule.resisted_by:
            raise Mistake("resisted_with", f"nobody resists {rule.name}; say whom it is `resisted_by`")
        rule = replace(rule, resisted_with=attribute_called("resisted_with", attribute, pack))
    if rule.resisted_by and rule.roll not in ("target", "opposed"):
        raise Mistake("resisted_by", "only a roll can be resisted; give a `target_number`, or make `roll` opposed")
    if change.get("contested") == "yes":
        _target_table("contested", rule, pack)
    return replace(rule, contested=change.get("contested") == "yes") if change.get("contested") else rule


def _refuse_unowned(key: str, rule: ActionRule, pack: Pack) -> None:
    if (table := _target_table(key, rule, pack)).id == REALMS or table.owner_column is None:
        raise Mistake(key, f"the target of {rule.name} has no owner in the tables; choose the target or the actor")


def _cell(rule: ActionRule, pack: Pack, change: Change) -> tuple[Party, Column]:
    """Returns whose cell a condition or an effect is about, and its column."""
    _refuse_unless_described(pack, change.kind)
    name, of, realms = change.get("column"), change.get("of"), pack.tables[REALMS]
    if not name:
        raise Mistake(change.kind, "this change does not say which `column` it is about")
    if _is_choice(name):
        if of not in (None, TARGET):
            raise Mistake("of", "the choice is always a column of the target; leave `of` out")
        return "target", _chosen_column("column", rule, pack)
    if of is None:
        in_target = rule.target_table and pack.tables[rule.target_table].column(name)
        if in_target and realms.column(name):
            raise Mistake("column", f"both the actor and the target have “{name}”; say which with `of`")
        of = TARGET if rule.target_table and not realms.column(name) else ACTOR
    if of == OWNER:
        _refuse_unowned("of", rule, pack)
    return of, column_called("column", name, _target_table("of", rule, pack) if of == TARGET else realms)


def _value(rule: ActionRule, pack: Pack, change: Change, column: Column) -> Value:
    """Returns a change's value as its column holds it. For a list, that is one item."""
    if (text := change.get("value")) is None:
        raise Mistake(change.kind, f"this change needs a `value` for {column.name}")
    party = normalized(text).removeprefix("the ")
    if party not in (TARGET, ACTOR, OWNER) or column.type not in ("realm", "region"):
        return cell_value("value", text, replace(column, many=False))
    if party == OWNER:
        _refuse_unowned("value", rule, pack)
    if (rule.target_table if party == TARGET else REALMS) != (REALMS if column.type == "realm" else REGIONS):
        raise Mistake("value", f"{column.name} holds a {column.type}, and the {party} of {rule.name} is none")
    return party


def with_condition(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    (of, column), test = _cell(rule, pack, change), change.get("test", "is")
    if test in ("at least", "at most") and column.type != "number":
        raise Mistake("test", f"{column.name} is no number, so the `test` must be “is” or “is not”")
    condition = Condition(column.id, test, _value(rule, pack, change, column), of)
    return replace(rule, conditions=(*rule.conditions, condition))


def _amount(rule: ActionRule, pack: Pack, change: Change, column: Column, low: int) -> Value:
    return _value(rule, pack, change, replace(column, low=low, high=Column.high, words={}))


def _effect_value(rule: ActionRule, pack: Pack, change: Change, of: Party, column: Column) -> Value | None:
    """Returns the value that an effect takes, if it takes one. Refuses an effect that its column cannot have."""
    does, is_number, is_given = change.get("does"), column.type == "number", change.get("value") is not None
    if does == "add to" and is_number:
        return _amount(rule, pack, change, column, -Column.high)
    if does == "hand over" and is_number and rule.table_of(of) == REALMS:
        if rule.target_table != REALMS:
            _refuse_unowned("does", rule, pack)
        return _amount(rule, pack, change, column, 1)
    if does in (("add to", "clear") if column.many else ("set",)) and (is_given or does != "clear"):
        return _value(rule, pack, change, column)
    is_held = column.type == "realm" and not column.many and of != ACTOR
    if (does == "hand over" and is_held) or (does == "clear" and column.nothing is not None):
        if is_given:
            raise Mistake("value", f"“{does}” takes no `value` for {column.name}; leave it out")
        return None
    instead = "“add to” or “clear”" if column.many else "“set” or “add to”" if is_number else "“set”"
    raise Mistake("does", f"“{does}” does not fit what {column.name} holds; choose {instead}")


def with_effect(rule: ActionRule, pack: Pack, change: Change) -> ActionRule:
    (of, column), when = _cell(rule, pack, change), change.get("when", "success")
    if not change.get("does"):
        raise Mistake(change.kind, "this effect does not say what it `does`: set, add to, hand over or clear")
    if rule.table_of(of) == REALMS and column.id in (*_FROM_POSTS, *pack.attributes):
        raise Mistake("column", f"{column.name} follows the players' posts, so no effect can change it")
    if when == "great success" and not rule.great:
        raise Mistake("when", f"{rule.name} has no great success; give it a `great_success` first")
    effect = Effect(change.get("does"), column.id, _effect_value(rule, pack, change, of, column), of, when)
    return replace(rule, effects=(*rule.effects, effect))


def refuse_broken_actions(pack: Pack, change: Change) -> None:
    """Refuses a change that leaves an action resting on a table or a column that is not there."""
    for rule in (rule for rule in pack.actions.values() if not rule.removed and (rule.table or rule.uses_tables)):
        parts: list[Condition | Effect] = [*rule.conditions, *rule.effects]
        cells = [(rule.table_of(part.of), part.column) for part in parts] + [(REALMS, name) for name in rule.cost]
        cells += [(rule.table_of("target"), name) for name in (*rule.choices, rule.resisted_by) if name]
        for table, name in (*cells, (rule.table or REALMS, CHOSEN)):
            shape = pack.tables.get(table)
            column = shape and shape.columns.get(name)
            if not shape or shape.removed or (name not in (CHOSEN, TARGET) and (not column or column.removed)):
                raise Mistake(change.kind, f"{rule.name} uses what this takes away; change or remove that action first")
