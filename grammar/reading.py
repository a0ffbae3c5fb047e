"""A post as it was read. Nothing here says whether the turn is legal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Literal

Result = Literal["success", "great-success", "failure"]
Money = Mapping[str, Fraction]


class Role(StrEnum):
    """What a line does in a post."""

    ACTION = "action"
    DETAIL = "detail"
    SCORES = "scores"
    GROWTH = "growth"
    NON_ACTION = "non-action"
    SUB_ACTION = "sub-action"
    ROLLS = "rolls"
    UNREAD = "unread"
    HEADING = "heading"
    BOOKKEEPING = "bookkeeping"
    STORY = "story"

    @property
    def is_mechanical(self) -> bool:
        """Whether such a line bears on the round's results."""
        return self not in (Role.UNREAD, Role.HEADING, Role.BOOKKEEPING, Role.STORY)


@dataclass(frozen=True, slots=True)
class Place:
    """A stretch of one of the body's lines, counted from 0."""

    line: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Passage:
    """A line, or part of one, with its role. `key` is its wording without letter case, punctuation or numbering.

    `likeliest` is what an unread line most likely orders: an action's id, and the words that give it.
    """

    role: Role
    text: str
    key: str
    links: tuple[str, ...]
    place: Place
    guess: bool = False
    likeliest: tuple[str, str] | None = None


@dataclass(frozen=True)
class Roll:
    """A roll of dice as a post shows it.

    `total` is None for a tag that the forum never rolled. `printed` is the forum's own shape, typed or not.
    """

    dice: str
    modifier: int
    total: int | None
    faces: tuple[int, ...] = ()
    printed: bool = False
    label: str = ""
    corrected_total: int | None = None

    def __str__(self) -> str:
        return self.dice + (f"{self.modifier:+}" if self.modifier else "")


@dataclass(frozen=True)
class Bonus:
    """A claimed bonus. `source` is the pack's name for it, or None for one that only the player names."""

    source: str | None
    value: int | None
    text: str = ""


@dataclass(frozen=True)
class Order:
    """The base of a game's typed orders, which say what is ordered in the game's own terms and hold no words."""


@dataclass(frozen=True)
class Mention:
    """A player's words that may hold a name. Reading knows no ledger, so the rules hand them to the name lookup.

    It `is_name` if it stands where only a name can, as after "led by".
    """

    text: str
    is_name: bool = False


NO_MENTION = Mention("")


@dataclass(frozen=True)
class SideOrder(Order):
    """The base of the orders in a non-action or a sub-action. Notes quote its `line`, and its `clause` has names."""

    line: str
    clause: Mention


@dataclass(frozen=True, slots=True)
class Action:
    """One action as it was posted. `id` is its kind, `text` its line, and `wording` that without tag, roll or story.

    `region` is its target, and `slot` the number of the trading post or holy site there. `more` holds the later lines
    that add to it, and `guess` says what was guessed. In place of a region, an order in plain words has the id of the
    `thing` that it is for, and its posted `price`. `order` is all else, in its game's terms.

    Rulings and rolls find it by its `text`, the whole line, and `clause` is its own part of a line of prose. It
    `is_extra` if the line as a whole names another action. The GM must confirm one that `is_unsure`. It
    `follows_mention` if an earlier clause of its sentence names another order, which was not taken for one. One that
    is `by_gm` `has_ruled_total` if its `claimed_total` is the GM's own, and final.
    """

    id: str
    attribute: str | None
    text: str
    place: Place
    wording: str = ""
    number: int | None = None
    region: str | None = None
    slot: int | None = None
    direction: str | None = None
    step: tuple[int, int] | None = None
    rank: int | None = None
    claimed_tn: int | None = None
    claimed_total: int | None = None
    claimed_result: Result | None = None
    corrected: bool = False
    roll: Roll | None = None
    bonuses: tuple[Bonus, ...] = ()
    mentions: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    dice_posts: tuple[int, ...] = ()
    sub_actions: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    guess: str | None = None
    is_unsure: bool = False
    clause: str | None = None
    is_extra: bool = False
    follows_mention: bool = False
    by_gm: bool = False
    has_ruled_total: bool = False
    thing: str | None = None
    price: Money = field(default_factory=dict, hash=False)
    order: Order | None = None
    sub_orders: tuple[SideOrder, ...] = ()

    @property
    def own_text(self) -> str:
        return self.clause or self.text


@dataclass(frozen=True)
class Stated:
    """A cell of the ledger as a post gives it, before its orders or `after` them. `key` leaves out the realm."""

    table: str
    key: tuple[str, ...]
    column: str
    text: str
    after: bool = False

    @classmethod
    def row(cls, table: str, key: tuple[str, ...], cells: Mapping[str, object], after: bool = False) -> list["Stated"]:
        """Returns a fact for each of a row's `cells`, which are by column and written as in the GM's sheet."""
        return [cls(table, key, column, str(value), after) for column, value in cells.items()]


@dataclass(frozen=True)
class NonAction:
    """An order that costs no action. `mentions` are the ids of the actions it names, as in "support buyouts"."""

    text: str
    place: Place
    supports: bool = False
    mentions: tuple[str, ...] = ()
    bonuses: tuple[Bonus, ...] = ()
    orders: tuple[SideOrder, ...] = ()


@dataclass(frozen=True)
class Reading:
    """All that was read from one post. `set_aside` are lines that look like actions but were not counted.

    `growth` is None where the post declares no increases. `links` and `dice_posts` belong to no one action, and
    `remarks` are what else the game takes from the post. One that `has_changes` may change the tables
    with no order.
    """

    passages: tuple[Passage, ...] = ()
    actions: tuple[Action, ...] = ()
    non_actions: tuple[NonAction, ...] = ()
    scores: Mapping[str, int] = field(default_factory=dict)
    growth: Mapping[str, int] | None = None
    realm: str | None = None
    code: str | None = None
    ruler: str | None = None
    round: int | None = None
    new_ruler: Literal["now", "next-round"] | None = None
    heir_name: str | None = None
    heir_scores: Mapping[str, int] = field(default_factory=dict)
    follow_up: Literal["adds", "replaces"] | None = None
    links: tuple[str, ...] = ()
    dice_posts: tuple[int, ...] = ()
    set_aside: tuple[Passage, ...] = ()
    stated: tuple[Stated, ...] = ()
    remarks: Order | None = None
    has_changes: bool = False

    @property
    def is_unsure(self) -> bool:
        return any(action.is_unsure for action in self.actions)

    @property
    def unread(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.role is Role.UNREAD]
