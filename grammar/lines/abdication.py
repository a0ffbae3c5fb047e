"""Finds where a post says in words that its ruler is leaving the throne."""

import re
from collections.abc import Iterable

_LEAVES = re.compile(
    r"(?i)\b(?:abdicates|(?:will|shall|i) (?:abdicate|step down)|(?:is|am) (?:abdicating|stepping down)|steps down"
    r"|retires in favou?r|(?:is|will be) succeeded by|(?:crown|throne) (?:passes|will pass) to"
    r"|(?:passes|hands|leaves) the (?:crown|throne) to|(?:takes?|ascends?|inherits?) the throne next"
    r"|new ruler (?:from )?next|(?:heir|successor):(?:\D+\d+){5})\b"
)


def announced_abdication(texts: Iterable[str]) -> str | None:
    """Returns the first sentence that announces another ruler."""
    sentences = (sentence for text in texts for sentence in re.split(r"(?<=[.!?]) ", text))
    return next(filter(_LEAVES.search, sentences), None)
