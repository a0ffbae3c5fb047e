"""The MW Alpha rules. `resolver.py` gives the order of a round, and `handler.py` says how to add an action."""

from engine.packs.mw_alpha import ids
from engine.packs.mw_alpha.reading.reader import read_orders
from engine.packs.mw_alpha.resolver import Resolver

IDS = ids.IDS
READER = None
ORDER_READER = read_orders
RESOLVER = Resolver
