"""Reads each stored body once."""

from dataclasses import dataclass
from functools import lru_cache

from engine.pack import Pack
from grammar.body import Body
from grammar.memo import digest, remembered
from grammar.notices import Notice, read_notices
from grammar.post import TooLongError, read_post
from grammar.reading import Reading
from grammar.rolls import DicePost, read_rolls


@dataclass(frozen=True)
class _Notices:
    found: tuple[Notice, ...]


@lru_cache(maxsize=64)
def pack_digest(pack: Pack) -> str:
    return digest(pack)


@lru_cache(maxsize=8192)
def reading_of(body: Body | None, pack: Pack) -> Reading | None:
    """None for a post that cannot be read at all."""
    if body is None:
        return None
    try:
        return remembered(Reading, lambda: read_post(body, pack.vocabulary), body, pack_digest(pack))
    except TooLongError:
        return None


@lru_cache(maxsize=8192)
def rolls_of(body: Body | None, pack: Pack) -> DicePost:
    if body is None:
        return DicePost()
    return remembered(DicePost, lambda: read_rolls(body, pack.vocabulary), body, pack_digest(pack))


@lru_cache(maxsize=8192)
def notices_of(body: Body | None, pack: Pack) -> tuple[Notice, ...]:
    if body is None:
        return ()
    return remembered(
        _Notices, lambda: _Notices(tuple(read_notices(body, pack.vocabulary))), body, pack_digest(pack)
    ).found
