"""The words of one game, as its rule pack hands them to the grammar."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from grammar.markup.body import Body
from grammar.reading import Reading

Target = Literal["region", "slot", "direction", "none"]
Reader = Callable[[Body, "Vocabulary"], Reading]
OrderReader = Callable[[Reading, "Vocabulary"], Reading]
OTHER = "other"
SECRET = "secret"
PROJECT = "project"


@dataclass(frozen=True, eq=False)
class ActionWords:
    """What the grammar needs to know of one action. `special` is the score that a special action needs.

    `cues` name the action outright, and `hints` only under its own attribute. `nouns` are the words that it is about,
    which make a sentence worth scoring as that action. So do its `things`, which are kinds or entries of the catalogue,
    like "unit" or "work.road". One that `is_open` can be ordered in any words at all. `details` describe what it makes,
    and `second_step` says that it is being finished. See `grammar.lexer.cues`.
    """

    id: str
    name: str
    attribute: str | None
    cues: Sequence[str]
    hints: Sequence[str]
    nouns: Sequence[str]
    things: Sequence[str]
    is_open: bool
    target: Target
    rolled: bool
    special: int | None
    details: Sequence[str]
    second_step: Sequence[str]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A game's words.

    `names` holds, by terminal and id, the names of things. A game whose orders have no tags brings a `reader`.
    An `order_reader` fills in the typed orders of a post whose actions have been found, and again after rulings.
    """

    game: str
    attributes: Mapping[str, Sequence[str]]
    actions: Mapping[str, ActionWords]
    terms: Mapping[str, Sequence[str]]
    bonuses: Mapping[str, Sequence[str]]
    bonus_words: Mapping[str, Sequence[str]]
    headings: Mapping[str, Sequence[str]]
    orders: Mapping[str, Sequence[str]]
    usual_actions: int
    names: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    reader: Reader | None = None
    order_reader: OrderReader | None = None
