"""The procedures of The History of Norbayne. `round.py` gives their order."""

from engine.packs.norbayne import reader
from engine.packs.norbayne.round import Round

READER = reader
SITTING = Round
