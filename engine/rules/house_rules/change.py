"""Reads one `[[change]]` of a GM's file. Its keys must never change, whatever those of the shipped packs do."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal, TypeVar

from engine import remedies
from engine.remedies import GmMessage, Remedy

T = TypeVar("T")
_LONGEST_TEXT = 300
_MOST_ITEMS = 50
_YES_OR_NO = ("yes", "no")
_NAME = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+){0,5}")


@dataclass(frozen=True)
class KeySpec:
    """What a key takes. A `name` is a few words, `names` a list of such, and a `value` whatever its setting takes."""

    label: str
    type: Literal["text", "name", "names", "number", "option", "value"] = "text"
    low: int = 0
    high: int = 999
    options: tuple[str, ...] = ()


KEYS = {
    "from_round": KeySpec("From round", "number", low=1, high=9999),
    "name": KeySpec("New name", "name"),
    "aliases": KeySpec("Other words for it", "names"),
    "belongs_to": KeySpec("Attribute"),
    "roll": KeySpec("Roll", "option", options=("none", "target", "opposed", "gm")),
    "target_number": KeySpec("Target number", "number", low=1),
    "great_success": KeySpec("Great success on", "number", low=1),
    "special": KeySpec("Score needed as a special", "number", high=99),
    "aimed_at": KeySpec("Aimed at"),
    "choices": KeySpec("Choices", "names"),
    "choice_attributes": KeySpec("Attribute of each choice", "names"),
    "cost": KeySpec("Cost"),
    "resisted_by": KeySpec("Resisted by"),
    "resisted_with": KeySpec("Resisted with"),
    "investigates": KeySpec("Gets a private answer", "option", options=_YES_OR_NO),
    "contested": KeySpec("Contested by rivals", "option", options=_YES_OR_NO),
    "without": KeySpec("Take away its", "option", options=("conditions", "effects", "both")),
    "column": KeySpec("Column"),
    "of": KeySpec("Whose", "option", options=("target", "actor", "owner")),
    "test": KeySpec("Test", "option", options=("is", "is not", "at least", "at most")),
    "does": KeySpec("What it does", "option", options=("set", "add to", "hand over", "clear")),
    "when": KeySpec("When", "option", options=("success", "great success", "failure", "always")),
    "table": KeySpec("Table"),
    "holds": KeySpec("Holds", "option", options=("text", "number", "yes or no", "realm", "region")),
    "options": KeySpec("Options", "names"),
    "list": KeySpec("List of several", "option", options=_YES_OR_NO),
    "lowest": KeySpec("Lowest", "number", low=-9999, high=9999),
    "highest": KeySpec("Highest", "number", low=-9999, high=9999),
    "starts_as": KeySpec("Starts as", "value"),
    "private": KeySpec("Kept from the players", "option", options=_YES_OR_NO),
    "row_name": KeySpec("First column", "name"),
    "replaced_by": KeySpec("Its actions go to"),
    "extra_attribute": KeySpec("Attribute of its extra actions"),
    "needs": KeySpec("What it needs"),
    "gives": KeySpec("What it gives"),
    "closer_section": KeySpec("Section of the closer"),
    "success_text": KeySpec("On a success"),
    "great_success_text": KeySpec("On a great success"),
    "failure_text": KeySpec("On a failure"),
    "actions": KeySpec("Actions a round", "number", low=1, high=99),
    "kind": KeySpec("Kind of item"),
    "price": KeySpec("Price"),
    "value": KeySpec("Value", "value"),
}
OF_ANY_ACTION = ("aliases", "belongs_to", "target_number", "great_success", "special", "needs", "gives", "cost")
OF_ADDED_ACTIONS = (
    *("roll", "aimed_at", "closer_section", "success_text", "great_success_text", "failure_text"),
    *("choices", "choice_attributes", "resisted_by", "resisted_with", "contested", "investigates"),
)
# The key that says what a change is about, and the keys that may go with it besides `from_round`.
CHANGE_KINDS = {
    "attribute": ("name", "aliases"),
    "add_action": (*OF_ANY_ACTION, *OF_ADDED_ACTIONS),
    "action": ("name", *OF_ANY_ACTION, *OF_ADDED_ACTIONS, "without"),
    "remove_action": (),
    "title": ("name", "actions", "aliases"),
    "item": ("price", "aliases", "kind"),
    "setting": ("value",),
    "condition_for": ("column", "of", "test", "value"),
    "effect_of": ("does", "column", "of", "value", "when"),
    "add_attribute": ("aliases",),
    "remove_attribute": ("replaced_by",),
    "add_title": ("actions", "extra_attribute", "aliases"),
    "remove_title": (),
    "add_column": ("table", "holds", "options", "list", "lowest", "highest", "starts_as", "private", "aliases"),
    "remove_column": ("table",),
    "add_table": ("row_name", "private"),
    "remove_table": (),
    "add_unit": ("aliases", "starts_as"),
    "remove_unit": (),
}
_OTHER_WORDS = {
    "tn": "target_number",
    "target": "target_number",
    "dc": "target_number",
    "great": "great_success",
    "round": "from_round",
    "from": "from_round",
    "rename": "name",
    "budget": "actions",
    "cost": "price",
    "price": "cost",
    "type": "holds",
    "default": "starts_as",
}


@dataclass(frozen=True)
class Change:
    kind: str
    subject: str
    terms: tuple[tuple[str, Any], ...] = ()
    from_round: int = 1

    def get(self, key: str, default: Any = None) -> Any:
        return dict(self.terms).get(key, default)


class Mistake(ValueError):
    """An error in a change, with advice in its message. `key` is the one on whose line it is, if any."""

    def __init__(self, key: str | None, *parts: str | Remedy) -> None:
        self.message = GmMessage(*parts)
        super().__init__(self.message)
        self.key = key
        self.change: Change | None = None


def normalized(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|(?<=\.)-", name.casefold()))


def look_up(key: str, what: str, wanted: str, named: Mapping[T, Iterable[str]]) -> T:
    """Returns the thing that is called `wanted`. `named` gives each thing's names, with the one to show first."""
    names = {thing: list(each) for thing, each in named.items()}
    for depth in (1, None):
        for thing, each in names.items():
            if normalized(wanted) in map(normalized, each[:depth]):
                return thing
    shown = {normalized(each[0]): each[0] for each in names.values()}
    if not shown:
        raise Mistake(key, f"these rules have no {what} to change; remove this change")
    advice = f"use one of: {', '.join(shown.values())}" if len(shown) <= 12 else "`thread-reader rules show` lists them"
    if near := get_close_matches(normalized(wanted), shown, 1, 0.7) or [n for n in shown if normalized(wanted) in n]:
        advice = f"did you mean “{shown[near[0]]}”?"
    raise Mistake(key, f"there is no {what} called “{wanted}”; {advice}")


def whole_number(key: str, value: object, low: int, high: int) -> int:
    found = re.fullmatch(r"([+-]?[0-9]{1,9})(?:\.0)?", str(value).strip().replace("−", "-"))
    if not found or not low <= int(found[1]) <= high:
        raise Mistake(key, f"`{key}` cannot be “{str(value)[:40]}”; write a whole number from {low} to {high}")
    return int(found[1])


def _text(key: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Mistake(key, f'`{key}` takes some words between quotation marks, like {key} = "..."')
    if len(value) > _LONGEST_TEXT:
        raise Mistake(key, f"`{key}` is too long; keep it to {_LONGEST_TEXT} characters")
    return " ".join(re.sub(r"[\x00-\x1f]", " ", value).split())


def plain_name(key: str, value: object) -> str:
    if not _NAME.fullmatch(text := _text(key, value)):
        raise Mistake(key, f"“{text}” will not do for `{key}`; write up to six plain words, with no numbers or signs")
    return text


def _value(key: str, value: object) -> object:
    spec = KEYS[key]
    if spec.type == "number":
        return whole_number(key, value, spec.low, spec.high)
    if spec.type == "name":
        return plain_name(key, value)
    if spec.type == "option":
        value = _YES_OR_NO[not value] if isinstance(value, bool) else value
        return look_up(key, f"`{key}`", _text(key, value), {option: [option] for option in spec.options})
    if spec.type == "text":
        return _text(key, value)
    items = value if isinstance(value, list) else [value]
    if not 0 < len(items) <= _MOST_ITEMS:
        raise Mistake(key, f"`{key}` takes from 1 to {_MOST_ITEMS} entries")
    if spec.type == "value":
        return _text(key, ", ".join(map(str, items)))
    return tuple(plain_name(key, part) for item in items for part in _text(key, item).split(",") if part.strip())


def id_for(written: str) -> str:
    return normalized(written).replace(" ", "_")


def _kind(given: Mapping[str, object]) -> str:
    kinds = [key for key in given if key in CHANGE_KINDS]
    if "attribute" in kinds and ("action" in kinds or "add_action" in kinds):
        raise Mistake("attribute", "to give an action's attribute, write `belongs_to` in place of `attribute`")
    if kinds[1:]:
        advice = "give each a [[change]] line of its own"
        raise Mistake(kinds[1], f"`{kinds[0]}` and `{kinds[1]}` are two changes; {advice}")
    if not kinds:
        for key in (key for key in given if key not in KEYS):
            if near := get_close_matches(key, CHANGE_KINDS, 1):
                raise Mistake(key, f"`{key}` is no kind of change; did you mean `{near[0]}`?")
        raise Mistake(None, f"this change does not say what it is about; add one of: {', '.join(CHANGE_KINDS)}")
    return kinds[0]


def read_change(entry: Mapping[str, object]) -> Change:
    """Returns a change, with its form checked. Whether it fits the rules shows when it is applied."""
    given = {id_for(key): value for key, value in entry.items()}
    if len(given) < len(entry):
        raise Mistake(None, "this change has one key twice, in two spellings; keep one")
    kind = _kind(given)
    subject, allowed = _text(kind, given.pop(kind)), (*CHANGE_KINDS[kind], "from_round")
    for key in (key for key in given if key not in allowed):
        near = [meant for meant in (_OTHER_WORDS.get(key), *get_close_matches(key, allowed, 1)) if meant in allowed]
        advice = f"did you mean `{near[0]}`?" if near else f"it takes only: {', '.join(allowed)}"
        raise Mistake(key, f"`{key}` does not go with `{kind}`; {advice}")
    from_round = whole_number("from_round", given.pop("from_round", 1), 1, KEYS["from_round"].high)
    if not given.keys() - {"kind"} and not kind.startswith(("add_", "remove_")):
        remedy = remedies.ADD_A_KEY.format(keys=", ".join(CHANGE_KINDS[kind][:6]))
        raise Mistake(kind, f"nothing about “{subject}” is changed; ", remedy)
    return Change(kind, subject, tuple((key, _value(key, value)) for key, value in given.items()), from_round)


def new_words(change: Change) -> list[tuple[str, str]]:
    """Returns the new name and aliases, each with its key."""
    names = [("name", change.get("name"))] if change.get("name") else []
    return names + [("aliases", alias) for alias in change.get("aliases", ())]


def refuse_taken(change: Change, taken: Mapping[str, Iterable[str]]) -> None:
    for key, word in new_words(change):
        for owner, names in taken.items():
            if normalized(word) in map(normalized, names):
                raise Mistake(key, f"“{word}” already means {owner}; choose another word")
