"""Losses on the march and in battle."""

from typing import TYPE_CHECKING

from engine.pack import Pack
from engine.packs.mw_alpha.armies import UNITS, Army

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

_EVEN, _STEP, _MOST, _MARGIN_A_STEP, _REGIONS_A_STEP = 40, 10, 80, 5, 4


def percent_lost(margin: int, steps: int, pack: Pack) -> int:
    """`margin` is negative for the loser. `steps` are a doctrine's."""
    column = min(_EVEN // _STEP, abs(margin) // _MARGIN_A_STEP)
    if pack.chosen("casualty_step") == "column":
        column, steps = min(_EVEN // _STEP, max(0, column + steps)), 0
    return min(_MOST, max(0, _EVEN + _STEP * (steps + (-column if margin > 0 else column))))


def units_lost(units: int, percent: int, pack: Pack) -> int:
    return min(units, (units * percent + (50 if pack.chosen("loss_rounding") == "up" else 49)) // 100)


def take_losses(sitting: "Round", army: Army, percent: int, why: str) -> int:
    """Ships take their share, and the land units the rest."""
    had, lost = army.size, units_lost(army.size, percent, sitting.pack)
    ships = max(lost - army.units["units"], min(lost, units_lost(army.units["naval_units"], percent, sitting.pack)))
    for column, count in zip(UNITS, (lost - ships, ships), strict=True):
        army.units[column] -= count
        if army.act and count:
            sitting.pen("losses", army.act.entry.post.id).add(army.act.realm, column, -count)
    sitting.report(why, realm=army.name, lost=lost, units=had, percent=percent)
    return lost


def on_the_march(sitting: "Round", army: Army) -> bool:
    """Takes the losses to distance and to the ocean. False while a roll for them is owed."""
    atlas, owed, name = sitting.atlas, sitting.owed, f"{army.name} to region {army.region}"
    home = atlas.home(army.player or "")
    bands = sum(atlas.length(step, home) for step in army.way) // _REGIONS_A_STEP
    tenths = [owed.roll(("distance", army.key), f"Distance losses: {name}", f"1d{bands}")] if bands > 1 else []
    for step in (step for step in army.way if sitting.held.region(step.region).holds("kind", "ocean")):
        weather = owed.roll(("ocean", army.key, step.region), f"Ocean {step.region}, storm on a 1: {name}", "1d2")
        if weather is None or weather.total == 1:
            tenths.append(
                weather and owed.roll(("storm", army.key, step.region), f"Storm losses in {step.region}: {name}", "1d2")
            )
    if None in tenths:
        return False
    if percent := _STEP * (sum(made.total for made in tenths if made) + (bands == 1)):
        take_losses(sitting, army, min(100, percent), "march-losses")
    return True
