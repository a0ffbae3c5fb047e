"""The procedures of Fable Of Empires."""

from engine.packs.fable.reader import Reader
from engine.packs.fable.round import Round

READER = Reader
SITTING = Round
