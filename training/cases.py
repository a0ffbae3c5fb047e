"""Reads the case book. Each post stands beside a `.reading` file that says how it should be read.

    rules norbayne                                      the pack, if it is not mw-alpha
    scores diplomacy=4 faith=2 ...
    misread                                             it is not read right yet, and the fit does not insist
    industry buyout region=14 slot=1 total=- | Buyout TP 14.1

An action's line has its attribute, its id and its fields. `-` is none, and an attribute of `?` or a field that is left
out is not checked. Behind `|` are words of the line or clause that gives the order, by which the fit finds it. Where
the post has them several times, they mean the next time, or with ` @2` the second. `count=2` is two orders in one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.packs import DEFAULT_PACK

DATA = Path(__file__).parent.parent / "tests" / "data"
CASE_BOOK, HELD_OUT = DATA / "cases", DATA / "held_out"
# The fields of an action, each with its name in the JSON of `check`.
FIELDS = {"region": "region", "slot": "slot", "total": "claimed_total", "result": "claimed_result"}


@dataclass(frozen=True)
class Order:
    """An action as a case expects it. `fields` are by their names in JSON."""

    action: str
    fields: Mapping[str, str]
    quote: str
    is_repeat: bool = False

    def differences(self, read: Mapping[str, Any]) -> list[str]:
        """Returns each field in which an action of `check` differs."""
        got = {name: "-" if read[name] is None else str(read[name]) for name in self.fields}
        return [f"{name} is {got[name]}, not {wanted}" for name, wanted in self.fields.items() if got[name] != wanted]


@dataclass(frozen=True)
class Case:
    path: Path
    pack: str
    scores: Mapping[str, int] | None
    orders: Sequence[Order]
    is_misread: bool

    @property
    def text(self) -> str:
        return self.path.read_text("utf-8")

    @property
    def is_plain(self) -> bool:
        """Whether it is one of the plain posts that the rules are tested with, which must raise no question."""
        return self.path.parent.name.endswith(("short", "-rules"))

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"


def read_case(path: Path) -> Case:
    pack, scores, orders, is_misread = DEFAULT_PACK, None, [], False
    for line in path.with_suffix(".reading").read_text("utf-8").splitlines():
        facts, _, quote = line.partition(" | ")
        match facts.split():
            case ["rules", name]:
                pack = name
            case ["scores", *pairs]:
                scores = {name: int(score) for name, score in (pair.split("=") for pair in pairs)}
            case ["misread"]:
                is_misread = True
            case [attribute, action, *pairs]:
                given = dict(pair.split("=") for pair in pairs)
                count = int(given.pop("count", 1))
                fields = {FIELDS[name]: value for name, value in given.items()}
                order = Order(action, fields if attribute == "?" else {"attribute": attribute, **fields}, quote)
                orders += [order, *[replace(order, is_repeat=True)] * (count - 1)]
    return Case(path, pack, scores, orders, is_misread)


def cases_in(folder: Path) -> list[Case]:
    return [read_case(path) for path in sorted(folder.rglob("*.*")) if path.suffix != ".reading"]
