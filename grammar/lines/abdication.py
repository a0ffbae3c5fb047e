"""Finds where a post says in words that its ruler is leaving the throne."""

import re
from collections.abc import Iterable

_LEAVES = re.compile(
    r"(?i)\b(?:abdicates|(?:will|shall|i) (?:abdicate|step down)|(?:is|am) (?:abdicating|stepping down)|steps down"
    r"|retires in favou?r|(?:is|will be) succeeded by|(?:crown|throne) (?:passes|will pass) to"
    r"|(?:passes|hands|leaves) the (?:crown|throne) to|(?:takes?|ascends?|inherits?) the throne next"
    r"|new ruler (?:from )?next|(?:heir|successor):(?:\D+\d+){5})\b"
)
# Each of those has one of these in it, and they are far quicker to look for.
_SIGNS = ("abdicat", "step", "retires", "succe", "crown", "throne", "new ruler", "heir:")


def announced_abdication(texts: Iterable[str]) -> str | None:
    """Returns the first sentence that announces another ruler."""
    likely = (text for text in texts if any(map(text.casefold().__contains__, _SIGNS)))
    sentences = (sentence for text in likely for sentence in re.split(r"(?<=[.!?]) ", text))
    return next(filter(_LEAVES.search, sentences), None)
