"""The rule pack for one group's house rules for Birthright."""

from engine.packs.birthright.ids import IDS
from engine.packs.birthright.reading.reader import Reader
from engine.packs.birthright.resolver import Resolver

__all__ = ["IDS", "READER", "RESOLVER"]

READER = Reader.read_post
RESOLVER = Resolver
