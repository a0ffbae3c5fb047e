"""The GM's rulings, as the commands and the desk make them."""

from thread_reader.rulings.make import ROLLED, TYPED, RulingMaker
from thread_reader.rulings.record import ruling_gm, undo

__all__ = ["ROLLED", "TYPED", "RulingMaker", "ruling_gm", "undo"]
