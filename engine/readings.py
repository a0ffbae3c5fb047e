"""Reads each stored text once."""

from dataclasses import dataclass
from functools import lru_cache

from engine.evidence import Text
from engine.pack import Pack
from grammar.memo import digest, remembered
from grammar.notices import Notice, read_notices
from grammar.post import TooLongError, read_post
from grammar.reading import Reading
from grammar.rolls import DicePost, read_rolls


@dataclass(frozen=True)
class _Read:
    reading: Reading | None


@dataclass(frozen=True)
class _Notices:
    found: tuple[Notice, ...]


@lru_cache(maxsize=64)
def pack_digest(pack: Pack) -> str:
    return digest(pack)


@lru_cache(maxsize=256)
def reading_of(text: Text, pack: Pack) -> Reading | None:
    """None for a post that cannot be read at all."""

    def read() -> _Read:
        try:
            return _Read(read_post(body, pack.vocabulary) if (body := text.body) else None)
        except TooLongError:
            return _Read(None)

    # A game's own reader puts objects of its own in the actions, which no memo could give back.
    return (read() if pack.vocabulary.reader else remembered(_Read, read, text.markup, pack_digest(pack))).reading


@lru_cache(maxsize=8192)
def rolls_of(text: Text, pack: Pack) -> DicePost:
    def read() -> DicePost:
        return read_rolls(body, pack.vocabulary) if (body := text.body) else DicePost()

    return remembered(DicePost, read, text.markup, pack_digest(pack))


@lru_cache(maxsize=1024)
def notices_of(text: Text, pack: Pack) -> tuple[Notice, ...]:
    def read() -> _Notices:
        return _Notices(tuple(read_notices(body, pack.vocabulary)) if (body := text.body) else ())

    return remembered(_Notices, read, text.markup, pack_digest(pack)).found
