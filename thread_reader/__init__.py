"""Thread Reader. The names in `__all__` are the public Python API; every other module is internal."""

import json
from pathlib import Path
from typing import Any

from engine.packs import DEFAULT_PACK
from thread_reader.errors import UserError
from thread_reader.version import __version__

__all__ = ["UserError", "__version__", "check_post", "summarize"]


def check_post(text: str, rules: str = DEFAULT_PACK) -> dict[str, Any]:
    """How one post (plain text, BBCode or HTML) is read: the JSON of `thread-reader check`."""
    from thread_reader.check import post_report

    return dict(json.loads(post_report(text, rules, "json")))


def summarize(config: str | Path = "config.toml", round: int | None = None) -> dict[str, Any]:
    """A round of a stored game: the JSON of `thread-reader summary`."""
    from thread_reader.closing.round_reports import round_report
    from thread_reader.game_folder import GameFolder

    return dict(json.loads(round_report(GameFolder.open(Path(config)).snapshot(), "summary", round, "json")))
