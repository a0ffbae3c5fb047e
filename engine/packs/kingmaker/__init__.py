"""The rule pack for one group's house rules for Kingmaker's kingdom turn."""

from engine.packs.kingmaker import ids
from engine.packs.kingmaker.reading.reader import Reader
from engine.packs.kingmaker.resolver import Resolver

IDS = ids.IDS
READER = Reader.read_post
RESOLVER = Resolver
