"""Reads each stored body once."""

from functools import lru_cache

from engine.pack import Pack
from grammar.body import Body
from grammar.post import TooLongError, read_post
from grammar.reading import Reading
from grammar.rolls import DicePost, read_rolls


@lru_cache(maxsize=8192)
def reading_of(body: Body | None, pack: Pack) -> Reading | None:
    """None for a post that cannot be read at all."""
    try:
        return None if body is None else read_post(body, pack.vocabulary)
    except TooLongError:
        return None


@lru_cache(maxsize=8192)
def rolls_of(body: Body | None, pack: Pack) -> DicePost:
    return DicePost() if body is None else read_rolls(body, pack.vocabulary)
