"""Importing this does the start-up work that most commands share. `commands.py` forks them from there."""

import gc

import tests.support.commands  # noqa: F401
import thread_reader.web.app  # noqa: F401
from thread_reader import check_post
from thread_reader.store.cache import code_digest

check_post("Dip 4, Mil 3, Ind 5, Fai 2, Int 3\n[Ind] Buyout TP 1.1 - 14\nWe attack region 2 with 3 units.")
code_digest()
gc.freeze()
