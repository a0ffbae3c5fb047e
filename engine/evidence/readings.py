"""Reads the orders, rolls or notices in a stored text, once for each text."""

from collections.abc import Callable
from functools import lru_cache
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


@lru_cache(maxsize=64)
def pack_digest(pack: Pack) -> str:
    return digest(pack)


def _read_once(what: str, read: Callable[[], T], text: Text, pack: Pack) -> T | None:
    """Returns what `read` gives, from the memo if it is there, or None if the reader breaks."""
    try:
        return remembered(read, what, text.markup, pack_digest(pack))
    except Exception:
        log_crash(what)
        return None


@lru_cache(maxsize=256)
def reading_of(text: Text, pack: Pack) -> Reading | None:
    """Returns a post's reading, or None if it cannot be read at all or the reader breaks on it."""

    def read() -> Reading | None:
        try:
            return read_post(body, pack.vocabulary) if (body := text.body) else None
        except TooLongError:
            return None

    return _read_once("reading a post", read, text, pack)


@lru_cache(maxsize=8192)
def rolls_if_readable(text: Text, pack: Pack) -> DicePost | None:
    def read() -> DicePost:
        return read_rolls(body, pack.vocabulary) if (body := text.body) else DicePost()

    return _read_once("reading rolls", read, text, pack)


def rolls_of(text: Text, pack: Pack) -> DicePost:
    return rolls_if_readable(text, pack) or DicePost()


@lru_cache(maxsize=1024)
def notices_if_readable(text: Text, pack: Pack) -> tuple[Notice, ...] | None:
    def read() -> tuple[Notice, ...]:
        return tuple(read_notices(body, pack.vocabulary)) if (body := text.body) else ()

    return _read_once("reading a notice", read, text, pack)


def notices_of(text: Text, pack: Pack) -> tuple[Notice, ...]:
    return notices_if_readable(text, pack) or ()
