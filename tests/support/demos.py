"""Plays the demos, and checks what every one of them must print."""

import os
import re
from unittest.mock import patch

from thread_reader.closing.round_reports import round_report
from thread_reader.demo import play
from thread_reader.game_folder import GameFolder


def unwrapped(printed):
    return " ".join(re.sub(r"(?m)^  \|", "", printed).split())


def check_two_screens(printed):
    lines = printed.splitlines()
    assert 40 <= len(lines) <= 66 and max(map(len, lines)) < 100
    _, notes, summary, edits, closer = map(unwrapped, re.split(r"(?m)^\d\. .*", printed))
    assert "Please check" in notes and "Needs you" in summary
    assert "[-" in edits and "{+" in edits
    assert "==" in closer and "<<GM" not in closer


def played_demo(home, rules):
    """Returns what a demo prints, and the kept game's closers by round, each as one line."""
    with patch.dict(os.environ, COLUMNS="100"):
        printed = "".join(play(home, rules))
    check_two_screens(printed)
    snapshot = GameFolder.open(home / "config.toml").snapshot()
    return unwrapped(printed), {n: unwrapped(round_report(snapshot, "closer", n, "text")) for n in snapshot.finals}
