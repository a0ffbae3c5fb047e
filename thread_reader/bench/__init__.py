"""The GM's rulings, as the commands and the desk make them."""

from thread_reader.bench.bench import ROLLED, TYPED, Bench
from thread_reader.bench.record import ruling_gm, undo

__all__ = ["ROLLED", "TYPED", "Bench", "ruling_gm", "undo"]
