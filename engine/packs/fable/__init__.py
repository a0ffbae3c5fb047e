"""The procedures of Fable Of Empires."""

from engine.packs.fable.reading.reader import Reader
from engine.packs.fable.resolver import Resolver

IDS: dict[str, list[str]] = {}
READER = Reader.read_post
RESOLVER = Resolver
