"""Losses on the march and in battle."""

from collections.abc import Iterable

from engine.gm_requests import Sum, added
from engine.packs.mw_alpha.actions.armies import UNITS, Army
from engine.packs.mw_alpha.state import State
from engine.rules.pack import Pack

_EVEN, _STEP, _MOST, _HALF = 40, 10, 80, 50  # percentages
_MARGIN_A_STEP, _REGIONS_A_STEP = 5, 4


def percent_lost(margin: int, steps: int, pack: Pack) -> int:
    """`margin` is negative for the loser. `steps` are a doctrine's."""
    column = min(_EVEN // _STEP, abs(margin) // _MARGIN_A_STEP)
    if pack.chosen("casualty_step") == "column":
        column, steps = min(_EVEN // _STEP, max(0, column + steps)), 0
    return min(_MOST, max(0, _EVEN + _STEP * (steps + (-column if margin > 0 else column))))


def units_lost(units: int, percent: int, pack: Pack) -> int:
    whole, hundredths = divmod(units * percent, 100)
    rounds_up = hundredths > _HALF or (hundredths == _HALF and pack.chosen("loss_rounding") == "up")
    return min(units, whole + rounds_up)


def take_losses(state: State, army: Army, percent: int, why: str, sums: Iterable[Sum] = ()) -> int:
    """Ships take their share, and the land units the rest."""
    had, lost = army.size, units_lost(army.size, percent, state.pack)
    ships = max(lost - army.units["units"], min(lost, units_lost(army.units["naval_units"], percent, state.pack)))
    for column, count in zip(UNITS, (lost - ships, ships), strict=True):
        army.units[column] -= count
        if army.act and count:
            state.writer("losses", army.act.entry.post.id).add(army.act.realm, column, -count)
    state.add_news(why, sums, realm=army.name, lost=lost, units=had, percent=percent)
    return lost


def _distance(state: State, army: Army, name: str) -> Sum | None:
    """Asks where a long way runs through regions that may be the realm's own."""
    atlas, label = state.atlas, f"Distance: {name}"
    home = atlas.home(army.player or "")
    parts = tuple((f"region {step.region}", length) for step in army.way if (length := atlas.length(step, home)))
    most = added(parts)
    if most < _REGIONS_A_STEP or home:
        return Sum(label, most, parts=parts)
    question = f"How far does {army.name} march beyond its own borders, on the way to region {army.region}?"
    answer = state.gm_requests.ask(("how far", army.key), question, *map(str, range(most + 1)))
    return None if answer is None else Sum(label, int(answer))


def on_the_march(state: State, army: Army) -> bool:
    """Takes the losses to distance and to the ocean. False while the GM owes something for them."""
    owed, name = state.gm_requests, f"{army.name} to region {army.region}"
    if not (distance := _distance(state, army, name)):
        return False
    bands, label = distance.total // _REGIONS_A_STEP, f"Distance losses, in tenths: {name}"
    tenths = [owed.roll(("distance", army.key), label, f"1d{bands}") if bands > 1 else Sum(label, 1)] if bands else []
    weather = []
    for ocean in (step.region for step in army.way if state.held.region(step.region).holds("kind", "ocean")):
        weather.append(sky := owed.roll(("ocean", army.key, ocean), f"Ocean {ocean}, storm on a 1: {name}", "1d2"))
        if sky and sky.total == 1:
            tenths.append(owed.roll(("storm", army.key, ocean), f"Storm losses in {ocean}, in tenths: {name}", "1d2"))
    if None in (*weather, *tenths):
        return False
    if tenths or weather:
        percent = min(100, _STEP * sum(made.total for made in tenths if made))
        take_losses(state, army, percent, "march-losses", filter(None, (distance, *weather, *tenths)))
    return True
