"""The procedures of The History of Norbayne. `round.py` gives their order."""

from engine.packs.norbayne.reading import reader
from engine.packs.norbayne.resolver import Resolver

IDS: dict[str, list[str]] = {}
READER = reader.read_post
RESOLVER = Resolver
