"""The conditions and the effects of an action that is described as data, and their wording."""

from dataclasses import dataclass
from typing import Literal

from engine.rules.table_schema import NOBODY, Column, Value

# Whose cell is meant: the row that the action is aimed at, the realm that acts, or the realm that owns that row.
# As a value in a column of realms or regions, each stands for that party itself.
Party = Literal["target", "actor", "owner"]
TARGET, ACTOR, OWNER = "target", "actor", "owner"
# In place of a column's id: the one of the action's `choices` that the player names.
CHOSEN = "the choice"
_PARTIES = {TARGET: "target", ACTOR: "realm", OWNER: "owner"}


@dataclass(frozen=True)
class Condition:
    """What a cell must hold as the round opens. A list `is` a value if it has that item.

    `words` say so as a clause, in place of the usual wording.
    """

    column: str
    test: Literal["is", "is not", "at least", "at most"]
    value: Value
    of: Party = "target"
    words: str = ""


@dataclass(frozen=True)
class Effect:
    """A change to a cell. With a `value`, `clear` takes only that item from a list.

    `hand over` gives a cell that holds a realm to the actor. Of a number, it moves `value` between the two realms.
    """

    does: Literal["set", "add to", "hand over", "clear"]
    column: str
    value: Value | None = None
    of: Party = "target"
    when: Literal["success", "great success", "failure", "always"] = "success"


def party_meant(value: Value | None, column: Column) -> str | None:
    """Returns the party that a value stands for, if it stands for one."""
    return str(value) if column.type in ("realm", "region") and value in (TARGET, ACTOR, OWNER) else None


def _cell_text(of: Party, column: Column) -> str:
    return f"the {_PARTIES[of]}'s {column.name}"


def _value_text(value: Value | None, column: Column) -> str:
    parties: dict[str | None, str] = {TARGET: "the target", ACTOR: "the realm itself", OWNER: "the target's owner"}
    return parties.get(party_meant(value, column)) or column.write(value)


def condition_text(condition: Condition, column: Column) -> str:
    """Returns a condition as a clause, like "the target's Kind is populated"."""
    if condition.words:
        return condition.words
    cell, is_so = _cell_text(condition.of, column), condition.test == "is"
    if column.type == "realm" and not column.many and condition.value == ACTOR:
        return f"the realm {'holds' if is_so else 'does not hold'} {cell}"
    if column.type == "realm" and not column.many and condition.value == NOBODY:
        return f"{'no' if is_so else 'some'} realm holds {cell}"
    if column.type == "flag" and isinstance(condition.value, bool):
        return f"the {_PARTIES[condition.of]} is {'' if is_so == condition.value else 'not '}marked {column.name}"
    verbs = {"is": "includes", "is not": "does not include"} if column.many else {}
    verb = verbs.get(condition.test, f"is {condition.test}" if condition.test.startswith("at") else condition.test)
    return f"{cell} {verb} {_value_text(condition.value, column)}"


def effect_text(effect: Effect, column: Column) -> str:
    """Returns an effect as a clause, like "adds 1 to the realm's Treasure"."""
    cell, value = _cell_text(effect.of, column), _value_text(effect.value, column)
    taker = "the other realm" if effect.of == ACTOR else "the realm"
    text = {
        "set": f"sets {cell} to {value}",
        "add to": f"adds {value} to {cell}",
        "hand over": f"hands {'' if effect.value is None else f'{value} of '}{cell} to {taker}",
        "clear": f"clears {'' if effect.value is None else f'{value} from '}{cell}",
    }[effect.does]
    return text + {"success": "", "always": ", whatever the result"}.get(effect.when, f" on a {effect.when}")
