"""Losses on the march and in battle."""

from collections.abc import Iterable

from engine.gm_requests import Sum, sum_parts
from engine.packs.mw_alpha.actions.armies import Army
from engine.packs.mw_alpha.state import State
from engine.rules.pack import Pack

_AT_A_TIE, _STEP, _MOST, _HALF = 40, 10, 80, 50  # percentages
_MARGIN_PER_STEP, _DISTANCE_PER_STEP = 5, 4


def percent_lost(margin: int, steps: int, pack: Pack) -> int:
    """Returns a side's losses by the casualty track. `margin` is negative for the loser. `steps` are a doctrine's."""
    column = min(_AT_A_TIE // _STEP, abs(margin) // _MARGIN_PER_STEP)
    if pack.chosen("casualty_step") == "column":
        column, steps = min(_AT_A_TIE // _STEP, max(0, column + steps)), 0
    return min(_MOST, max(0, _AT_A_TIE + _STEP * (steps + (-column if margin > 0 else column))))


def _units_lost(units: int, percent: int, pack: Pack) -> int:
    whole, hundredths = divmod(units * percent, 100)
    rounds_up = hundredths > _HALF or (hundredths == _HALF and pack.chosen("loss_rounding") == "up")
    return min(units, whole + rounds_up)


def take_losses(state: State, army: Army, percent: int, news: str, sums: Iterable[Sum] = ()) -> int:
    """Takes units from an army and its realm, and returns how many. Land units lose what others do not."""
    had, lost = army.size, _units_lost(army.size, percent, state.pack)
    unshared, later = lost, had
    for column, held in reversed(list(army.units.items())):
        later -= held
        count = max(unshared - later, min(unshared, _units_lost(held, percent, state.pack)))
        unshared -= count
        army.units[column] -= count
        if army.handler and count:
            state.writer("losses", army.handler.entry.post.id).add(army.handler.realm, column, -count)
    state.add_news(news, sums, realm=army.name, lost=lost, units=had, percent=percent)
    return lost


def _distance(state: State, army: Army, label: str) -> Sum | None:
    """Returns the length of a march. Asks the GM if a long one runs through regions that may be the realm's own."""
    home = state.atlas.home_regions(army.player or "")
    parts = tuple((f"region {step.region}", far) for step in army.path if (far := state.atlas.distance(step, home)))
    most = sum_parts(parts)
    if most < _DISTANCE_PER_STEP or home:
        return Sum(label, most, parts=parts)
    question = f"How far does {army.name} march beyond its own borders, on the way to region {army.region}?"
    answer = state.gm_requests.ask(("how far", army.key), question, *map(str, range(most + 1)))
    return None if answer is None else Sum(label, int(answer))


def take_march_losses(state: State, army: Army) -> bool:
    """Takes the losses to distance and to the ocean. Returns False while the GM owes something for them."""
    looks_ahead = state.gm_requests.looks_ahead
    roll, name = state.gm_requests.request_roll, f"{army.name} to region {army.region}"
    if not (distance := _distance(state, army, f"Distance: {name}")):
        return False
    tenths, weather = [], []
    if steps := distance.total // _DISTANCE_PER_STEP:
        label = f"Distance losses, in tenths: {name}"
        tenths.append(roll(("distance", army.key), label, f"1d{steps}") if steps > 1 else Sum(label, 1))
    for ocean in (step.region for step in army.path if state.holdings.region(step.region).is_one_of("kind", "ocean")):
        weather.append(sky := roll(("ocean", army.key, ocean), f"Ocean {ocean}, storm on a 1: {name}", "1d2"))
        if sky.total == 1 if sky else looks_ahead:
            tenths.append(roll(("storm", army.key, ocean), f"Storm losses in {ocean}, in tenths: {name}", "1d2"))
    if None in (*weather, *tenths):
        return looks_ahead
    if tenths or weather:
        percent = min(100, _STEP * sum(loss.total for loss in tenths if loss))
        take_losses(state, army, percent, "march-losses", filter(None, (distance, *weather, *tenths)))
    return True
