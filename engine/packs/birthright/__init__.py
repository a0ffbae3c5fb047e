"""The procedures of a set of house rules for Birthright."""

from engine.packs.birthright.ids import IDS
from engine.packs.birthright.reading.reader import Reader
from engine.packs.birthright.resolver import Resolver

__all__ = ["IDS", "READER", "RESOLVER"]

READER = Reader.read_post
RESOLVER = Resolver
