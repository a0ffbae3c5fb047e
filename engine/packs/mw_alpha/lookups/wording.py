"""How the tables write faiths and rolls."""

from collections.abc import Callable, Mapping
from functools import cache

from engine.ledger.ledger import Ledger
from engine.ledger.name_lookup import name_finder
from engine.packs.mw_alpha.orders import RollKind
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, Value

FaithFinder = Callable[[str], list[str]]
_EFFECTS = {
    "applies_to": "{bonus:+} to {applies_to}",
    "crosses": "opens {crosses} borders",
    "battle": "{battle:+} in battle",
    "own_losses": "own losses {own_losses:+}0%",
    "enemy_losses": "enemy losses {enemy_losses:+}0%",
    "resources": "needs {resources}",
    "requires": "builds on {requires}",
}


def roll_name(roll: RollKind | None, pack: Pack) -> str | None:
    """Returns the roll that a new identity or bonus is for, as the tables write it."""
    if roll is None:
        return None
    if roll.action in pack.gm_rolls:
        return roll.action.capitalize()
    return f"resist {pack.actions[roll.action].name}" if roll.resists else pack.actions[roll.action].name


def effect_in_words(cells: Mapping[str, Value]) -> str:
    """Returns the cells of a technology, an artifact or a doctrine as the closer tells them."""
    shown = {name: " and ".join(value) if isinstance(value, tuple) else value for name, value in cells.items()}
    return "; ".join(words.format(**shown) for name, words in _EFFECTS.items() if name in cells)


def rolls_in_words(action: str, pack: Pack) -> str:
    """Returns what the closer calls an action's rolls, such as "buyouts"."""
    if action not in pack.actions:
        return f"{action}s"
    return pack.actions[action].sentences.get("noun", f"{pack.actions[action].name} rolls")


def faith_names(state_faith: str) -> list[str]:
    """Returns the names in a realm's State faith cell, the main one first."""
    return [name.strip() for name in state_faith.split("/")]


def faith_aliases(ledger: Ledger) -> dict[str, list[str]]:
    """Returns the other names of each faith: those of the realms, and those of the Faiths table."""
    aliases: dict[str, list[str]] = {}
    for name, *others in (faith_names(faith) for row in ledger.rows(REALMS) if (faith := row.text("state_faith"))):
        aliases.setdefault(name, []).extend(others)
    for row in ledger.rows("faiths"):
        aliases.setdefault(row.name, []).extend(row.items("aliases"))
    return aliases


def faith_finder(ledger: Ledger) -> FaithFinder:
    """Returns a function from a cell's text to the faiths that it fits best."""
    return cache(name_finder(faith_aliases(ledger)))
