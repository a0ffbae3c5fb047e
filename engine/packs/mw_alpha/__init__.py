"""The MW Alpha rules. `resolver.py` gives the order of a round, and `handler.py` says how to add an action."""

from engine.packs.mw_alpha.ids import IDS
from engine.packs.mw_alpha.resolver import Resolver

__all__ = ["IDS", "READER", "RESOLVER"]

READER = None
RESOLVER = Resolver
