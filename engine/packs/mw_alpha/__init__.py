"""The procedures of the MW Alpha rules. `round.py` gives their order."""

from engine.packs.mw_alpha.round import Round

SITTING = Round
