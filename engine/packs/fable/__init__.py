"""The rules of Fable Of Empires. `resolver.py` gives the order of a round."""

from engine.packs.fable import ids
from engine.packs.fable.reading.reader import Reader
from engine.packs.fable.resolver import Resolver

IDS = ids.IDS
READER = Reader.read_post
RESOLVER = Resolver
