"""The fronts of a round as they were read, before any dice, and the GM's corrections of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from engine.rulings import Anchor, Ruling, line_key

ATTACKS, DEFENDS, INTERCEPTS = "attacks", "defends", "intercepts"
RULER, LESSER_COMMANDER = "the ruler", "a lesser commander"
NOT_KNOWN = "not known"
# A correction of the first outdates an earlier one of the second.
_FOLLOWS = {"commander": "score", "route": "border"}


@dataclass(frozen=True)
class Term:
    """One thing that is read of an army. The GM may replace `value` with what it `takes`, or one of its `options`.

    `shown` is the value in words, and is empty if it is not worth telling.
    """

    name: str
    value: str
    shown: str
    takes: Literal["number", "regions", "option"] | None = None
    options: tuple[str, ...] = ()
    corrected: bool = False


def number_term(name: str, value: int | None) -> Term:
    return Term(name, "" if value is None else str(value), NOT_KNOWN if value is None else str(value), "number")


def option_term(name: str, value: str, options: Iterable[str], shown: str | None = None) -> Term:
    return Term(name, value, value if shown is None else shown, "option", tuple(dict.fromkeys((*options, value))))


def marked(terms: Iterable[Term], corrections: Mapping[str, str]) -> tuple[Term, ...]:
    return tuple(replace(term, corrected=term.name in corrections) for term in terms)


@dataclass(frozen=True)
class ArmyAsRead:
    """One realm's troops at a front, by its `action`'s number. Natives and rebels have no player."""

    name: str
    side: str
    terms: tuple[Term, ...]
    player: str | None = None
    action: int | None = None


@dataclass(frozen=True)
class FrontAsRead:
    """A region to which troops are ordered. `facts` are what decides its battle besides the armies."""

    region: str
    name: str
    owner: str | None
    armies: tuple[ArmyAsRead, ...]
    facts: tuple[str, ...] = ()


def army_corrections(rulings: Iterable[Ruling], anchor: Anchor, region: str) -> dict[str, str]:
    """Returns what the GM has set, by term, for an action's army in a region. A new reading of the line clears it."""
    found: dict[str, str] = {}
    for ruling in (ruling for ruling in rulings if ruling.anchor.post == anchor.post):
        if ruling.kind == "reading" and line_key(ruling.anchor.line or "") == line_key(anchor.line or ""):
            found = {}
        elif ruling.kind == "army" and ruling.anchor.is_same_line(anchor) and ruling.terms["region"] == region:
            outdated = {_FOLLOWS.get(name) for name in ruling.terms["set"]}
            found = {name: value for name, value in found.items() if name not in outdated} | ruling.terms["set"]
    return found
