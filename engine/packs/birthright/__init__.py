"""The procedures of a set of house rules for Birthright."""

from engine.packs.birthright.reader import Reader
from engine.packs.birthright.resolver import Resolver

IDS: dict[str, list[str]] = {}
READER = Reader.read_post
RESOLVER = Resolver
