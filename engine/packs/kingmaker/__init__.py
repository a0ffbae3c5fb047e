"""The procedures of Kingmaker's kingdom turn."""

from engine.packs.kingmaker.reader import Reader
from engine.packs.kingmaker.resolver import Resolver

IDS: dict[str, list[str]] = {}
READER = Reader.read_post
RESOLVER = Resolver
