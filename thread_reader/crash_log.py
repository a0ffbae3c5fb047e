"""Keeps the tracebacks of Thread Reader's own faults in a file beside the game."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from engine.crashes import LOG
from thread_reader.files import MEGABYTE


def log_crashes_in(path: Path) -> None:
    """Sends tracebacks to this file, in place of any other game's. It is not created until something breaks."""
    for old in [handler for handler in LOG.handlers if isinstance(handler, RotatingFileHandler)]:
        LOG.removeHandler(old)
        old.close()
    handler = RotatingFileHandler(path, maxBytes=MEGABYTE, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    LOG.addHandler(handler)
    LOG.propagate = False
