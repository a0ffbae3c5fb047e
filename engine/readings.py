"""Reads each stored body once."""

from dataclasses import dataclass
from functools import lru_cache

from engine.evidence import Version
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


@lru_cache(maxsize=1024)
def notices_of(version: Version, pack: Pack) -> tuple[Notice, ...]:
    """By the version, since every command asks this of all the GM's posts and needs few of their bodies."""

    def read() -> _Notices:
        return _Notices(tuple(read_notices(version.body, pack.vocabulary)) if version.body else ())

    return remembered(_Notices, read, version.digest, pack_digest(pack)).found
