"""The rule pack for one group's house rules for Kingmaker's kingdom turn."""

from engine.packs.kingmaker.ids import IDS
from engine.packs.kingmaker.reading.reader import Reader
from engine.packs.kingmaker.resolver import Resolver

__all__ = ["IDS", "READER", "RESOLVER"]

READER = Reader.read_post
RESOLVER = Resolver
