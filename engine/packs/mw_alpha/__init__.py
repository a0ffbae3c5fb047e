"""The MW Alpha rules. `resolver.py` gives the order of a round, and `handler.py` says how to add an action."""

from engine.packs.mw_alpha import ids
from engine.packs.mw_alpha.orders import Goal, Stakes
from engine.packs.mw_alpha.reading.reader import read_orders
from engine.packs.mw_alpha.reading.requests import read_goal, read_stakes
from engine.packs.mw_alpha.resolver import Resolver

IDS = ids.IDS
READER = None
ORDER_READER = read_orders
CELL_READERS = {Goal: read_goal, Stakes: read_stakes}
RESOLVER = Resolver
