"""The procedures of a set of house rules for Birthright."""

from engine.packs.birthright.reader import Reader
from engine.packs.birthright.season import Season

READER = Reader
SITTING = Season
