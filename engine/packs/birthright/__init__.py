"""The rule pack for one group's house rules for Birthright."""

from engine.packs.birthright import ids
from engine.packs.birthright.reading.place_names import with_places_known
from engine.packs.birthright.reading.reader import Reader
from engine.packs.birthright.resolver import Resolver

IDS = ids.IDS
READER = Reader.read_post
REREADER = with_places_known
RESOLVER = Resolver
