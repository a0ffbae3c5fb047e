"""Reads the orders, rolls or notices in a stored text, once for each text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

from engine.crashes import log_crash
from engine.evidence.copies import Text
from engine.memo import digest, remembered
from engine.rules.pack import Pack
from grammar.dice_posts.rolls import DicePost, read_rolls
from grammar.limits import TooLongError
from grammar.notices.reader import Notice, read_notices
from grammar.reading import Reading
from grammar.tagged.reader import read_post

T = TypeVar("T")


# The memo keeps values by their class, and takes None for a value that it lacks. So these two wrap the results.
@dataclass(frozen=True)
class _Read:
    reading: Reading | None


@dataclass(frozen=True)
class _Notices:
    found: tuple[Notice, ...]


@lru_cache(maxsize=64)
def pack_digest(pack: Pack) -> str:
    return digest(pack)


def _none_on_crash(what: str, read: Callable[[], T]) -> T | None:
    try:
        return read()
    except Exception:
        log_crash(what)
        return None


@lru_cache(maxsize=256)
def reading_of(text: Text, pack: Pack) -> Reading | None:
    """Returns a post's reading, or None if it cannot be read at all or the reader breaks on it."""

    def read() -> _Read:
        try:
            return _Read(read_post(body, pack.vocabulary) if (body := text.body) else None)
        except TooLongError:
            return _Read(None)

    # A game's own reader puts objects of its own in the actions, which no memo could give back.
    recalled = read if pack.vocabulary.reader else partial(remembered, _Read, read, text.markup, pack_digest(pack))
    return found.reading if (found := _none_on_crash("reading a post", recalled)) else None


@lru_cache(maxsize=8192)
def rolls_if_readable(text: Text, pack: Pack) -> DicePost | None:
    def read() -> DicePost:
        return read_rolls(body, pack.vocabulary) if (body := text.body) else DicePost()

    return _none_on_crash("reading rolls", partial(remembered, DicePost, read, text.markup, pack_digest(pack)))


def rolls_of(text: Text, pack: Pack) -> DicePost:
    return rolls_if_readable(text, pack) or DicePost()


@lru_cache(maxsize=1024)
def notices_if_readable(text: Text, pack: Pack) -> tuple[Notice, ...] | None:
    def read() -> _Notices:
        return _Notices(tuple(read_notices(body, pack.vocabulary)) if (body := text.body) else ())

    notices = _none_on_crash("reading a notice", partial(remembered, _Notices, read, text.markup, pack_digest(pack)))
    return notices.found if notices else None


def notices_of(text: Text, pack: Pack) -> tuple[Notice, ...]:
    return notices_if_readable(text, pack) or ()
