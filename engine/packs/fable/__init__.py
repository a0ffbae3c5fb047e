"""The rules of Fable Of Empires. `resolver.py` gives the order of a round."""

from engine.packs.fable import ids
from engine.packs.fable.orders import CivilisationBonus, ThingList
from engine.packs.fable.reading.cells import read_bonus, read_things
from engine.packs.fable.reading.reader import Reader
from engine.packs.fable.resolver import Resolver

CELL_READERS = {CivilisationBonus: read_bonus, ThingList: read_things}
IDS = ids.IDS
READER = Reader.read_post
RESOLVER = Resolver
