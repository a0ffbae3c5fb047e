"""A handler can reach nothing that would let it read the game behind a checkpoint's back."""

from collections.abc import Collection, Mapping

import pytest

from engine.dice.log import DiceLog
from engine.evidence.copies import Evidence
from engine.pack_loading import pack_names
from engine.resolve.resolver import RoundResolver
from engine.setup import Setup
from engine.turns.timeline import Timeline
from tests.support.rulebook import Play, cases


def publicly_reachable(start):
    found, waiting = {}, list(start)
    while waiting:
        thing = waiting.pop()
        if id(thing) in found or isinstance(thing, str | type):
            continue
        found[id(thing)] = thing
        if isinstance(thing, Collection):
            waiting += thing.values() if isinstance(thing, Mapping) else thing
        waiting += [value for name, value in getattr(thing, "__dict__", {}).items() if not name.startswith("_")]
    return found.values()


@pytest.mark.parametrize("pack", pack_names())
def test_handlers_reach_neither_the_resolver_nor_the_whole_game(pack, monkeypatch):
    handlers, judge = [], RoundResolver.judge
    monkeypatch.setattr(
        RoundResolver, "judge", lambda resolver: handlers.extend(resolver.all_handlers) or judge(resolver)
    )
    case = next(case for case in cases() if case.pack == pack)
    Play(case).round(case.rounds[0])
    assert handlers
    too_wide = (RoundResolver, Timeline, DiceLog, Evidence, Setup)
    assert [type(thing) for thing in publicly_reachable(handlers) if isinstance(thing, too_wide)] == []
