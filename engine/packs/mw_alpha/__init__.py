"""The procedures of the MW Alpha rules. `round.py` gives their order."""

from engine.packs.mw_alpha.resolver import Resolver

IDS: dict[str, list[str]] = {}
READER = None
RESOLVER = Resolver
