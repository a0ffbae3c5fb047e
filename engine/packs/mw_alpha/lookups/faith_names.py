"""Finds the faiths that a text names."""

from collections.abc import Callable
from functools import cache

from engine.ledger.ledger import Ledger
from engine.rules.table_schema import REALMS
from grammar.lexer.fuzzy_names import shared_names

FaithFinder = Callable[[str], list[str]]


def faith_names(state_faith: str) -> list[str]:
    """Returns the names in a realm's State faith cell, the main one first."""
    return [name.strip() for name in state_faith.split("/")]


def faith_finder(ledger: Ledger) -> FaithFinder:
    """Returns a function from a text to the faiths that it fits best: those of the realms and of the Faiths table."""
    aliases: dict[str, list[str]] = {}
    for name, *others in (faith_names(faith) for row in ledger.rows(REALMS) if (faith := row.text("state_faith"))):
        aliases.setdefault(name, []).extend(others)
    for row in ledger.rows("faiths"):
        aliases.setdefault(row.name, []).extend(row.items("aliases"))
    return cache(shared_names(aliases).find)
