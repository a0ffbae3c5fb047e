"""Fable's typed orders, and the typed forms of the ledger's cells that hold text.

An order's thing and posted price are on its `Action`. Things and terrains go by their ids in the catalogue, towns and
armies by the names that the post gives them. What the post leaves out is None or empty.
"""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from grammar.reading import Order

# An amount for each currency.
Stores = tuple[tuple[str, Fraction], ...]


class Side(StrEnum):
    ATTACKER = "attacker"
    DEFENDER = "defender"


@dataclass(frozen=True, kw_only=True)
class MapOrder(Order):
    """An order that is carried out on a tile."""

    terrain: str | None = None


@dataclass(frozen=True, kw_only=True)
class Purchase(Order):
    """An order to build, train, hire or research. `name` is that of a new town, or of a thing that the rules lack."""

    town: str | None = None
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Build(Purchase, MapOrder):
    is_new_town: bool = False
    by_water: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Settle(Order):
    """The placing of the first town, `distance` tiles from the nearest other thing."""

    distance: int | None = None


@dataclass(frozen=True, kw_only=True)
class Exchange(Order):
    got: Stores = ()


@dataclass(frozen=True, kw_only=True)
class Muster(Order):
    army: str | None = None


@dataclass(frozen=True, kw_only=True)
class Move(MapOrder):
    """A march that ends on `terrain`. It goes `over` some terrains, and `along` those and the ones beside its way."""

    tiles: int = 0
    over: frozenset[str] = frozenset()
    along: frozenset[str] = frozenset()
    is_off_road: bool = False
    is_diagonal: bool = False


@dataclass(frozen=True, kw_only=True)
class Battle(MapOrder):
    """An attack, a defence or a razing. `strikes_first` and `rounds` are what the post claims of the fight.

    `foe` is the enemy's unit. `foe_arm` is its arm, where the post names only that. `aim` is the words after its
    verb, which may name a town without its capitals.
    """

    town: str | None = None
    aim: str = ""
    is_defending: bool = False
    strikes_first: frozenset[Side] = frozenset()
    rounds: int = 0
    foe: str | None = None
    foe_arm: str | None = None


@dataclass(frozen=True, kw_only=True)
class Strike(Battle):
    """A claim of attack dice, for one unit or for all `count` of them. Its action's thing is the unit."""

    dice: int | None = None
    count: int | None = None


@dataclass(frozen=True, kw_only=True)
class Capture(Battle):
    troops: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Pillage(Battle):
    victim_has: Stores = ()
    loot: Stores = ()


@dataclass(frozen=True)
class ThingList:
    """A cell like "2 Militia, Villager", with an id for each building and each unit."""

    buildings: tuple[str, ...]
    units: tuple[str, ...]


class Topic(StrEnum):
    """A rule that a civilisation's bonus may bend. The pack's cues `of_TOPIC` say when a bonus speaks of it."""

    PRICE = "price"
    LIMIT = "limit"
    NEEDS = "needs"
    MOVES = "moves"
    DICE = "dice"
    FIRST = "first"
    START = "start"
    TRADE = "trade"
    LOOT = "loot"
    REFILL = "refill"


@dataclass(frozen=True)
class CivilisationBonus:
    """What a bonus speaks of: rules, the actions that it may bear on, and the things and terrains that it names."""

    topics: frozenset[Topic]
    actions: frozenset[str]
    things: frozenset[str]
    terrains: frozenset[str]
