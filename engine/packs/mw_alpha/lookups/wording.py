"""How the tables write faiths and rolls."""

from collections.abc import Callable
from functools import cache

from engine.ledger.ledger import Ledger
from engine.ledger.name_lookup import name_finder
from engine.packs.mw_alpha.orders import RollKind
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS

FaithFinder = Callable[[str], list[str]]


def roll_name(roll: RollKind | None, pack: Pack) -> str | None:
    """Returns the roll that a new identity or bonus is for, as the tables write it."""
    if roll is None:
        return None
    if roll.action in pack.gm_rolls:
        return roll.action.capitalize()
    return f"resist {pack.actions[roll.action].name}" if roll.resists else pack.actions[roll.action].name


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
