"""The procedures of Kingmaker's kingdom turn."""

from engine.packs.kingmaker.month import Month
from engine.packs.kingmaker.reader import Reader

READER = Reader
SITTING = Month
