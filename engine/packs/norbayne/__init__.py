"""The rules of The History of Norbayne. `resolver.py` gives the order of a round."""

from engine.packs.norbayne import ids
from engine.packs.norbayne.reading.reader import read_orders, read_post
from engine.packs.norbayne.resolver import Resolver

IDS = ids.IDS
READER = read_post
ORDER_READER = read_orders
RESOLVER = Resolver
