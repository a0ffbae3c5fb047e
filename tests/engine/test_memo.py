"""A value comes back from JSON with the types that it had, or is refused."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from fractions import Fraction

import pytest

from engine.memo import from_json, to_json
from grammar.reading import Action, Order, Place


class Arm(StrEnum):
    FOOT = "foot"


class Pace(Enum):
    FORCED = (2, "days")


@dataclass(frozen=True, slots=True)
class Levy:
    arm: Arm | str
    pay: Fraction | int


@dataclass(frozen=True, kw_only=True)
class March(Order):
    levies: tuple[Levy, ...] = ()
    roads: frozenset[tuple[str, int]] = frozenset()
    pace: Pace | None = None
    then: Order | None = None


@dataclass(frozen=True, kw_only=True)
class Retreat(March):
    is_rout: bool = field(default=True, init=False)


@dataclass
class Mutable:
    count: int = 0


def local_order():
    @dataclass(frozen=True)
    class Local(Order):
        pass

    return Local()


def test_an_order_comes_back_as_its_own_subclass():
    levies = Levy(Arm.FOOT, Fraction(2)), Levy("foot", 2), Levy("1/3", Fraction(1, 3))
    order = March(levies=levies, roads=frozenset({("north", 1)}), pace=Pace.FORCED, then=Retreat())
    action = Action("march", None, "March", Place(0, 0, 5), price={"gp": Fraction(1, 2)}, order=order)
    back = from_json(to_json(action))
    assert (back, repr(back), hash(back)) == (action, repr(action), hash(action))


@pytest.mark.parametrize("part", [[1], {1}, Counter(), Mutable(), local_order(), len, March, object()])
def test_what_would_not_come_back_the_same_is_refused(part):
    with pytest.raises(ValueError):
        to_json(March(then=part))


@pytest.mark.parametrize("name", ["builtins:print", "builtins:list", "no_such_module:Order", f"{__name__}:Mutable"])
def test_only_enums_and_frozen_dataclasses_are_made_by_name(name):
    with pytest.raises(ValueError):
        from_json(f'{{"{name}": [0]}}'.encode())
