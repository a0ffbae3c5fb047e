"""Takes the quotes out of copied text, which shows where a quote starts but seldom where it ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

# A line of its own, after a quote whose end could not be told.
MAY_GO_ON = "\ufdd0"
_START = re.compile(
    r"(?i)(?:quote:?\s*)?originally posted by\b.*|quote:?|(?:on \S.{0,40},|.{1,20} ago,)? ?\S+(?: \S+)? said:"
)
_END = re.compile(r"(?i)click to expand\W*")
_LONGEST_START = 200
_MOST_TRIES = 20


def _starts_quote(line: str) -> bool:
    return len(line) <= _LONGEST_START and bool(_START.fullmatch(" ".join(line.split())))


def has_quote(text: str) -> bool:
    return any(map(_starts_quote, text.splitlines()))


def _key(line: str) -> str:
    """Returns a line's letters and figures, without the numbering and the spoiler's label that a copy may change."""
    return re.sub(r"(?i)^\W*(?:\d{1,2}[.)]\s|spoiler\b|show$)|[\W_]", "", line.strip()).casefold()


class _Sources:
    """The posts that may be quoted, as the keys of their lines."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._starts: dict[str, list[tuple[list[str], int]]] = {}
        for keys in ([key for line in text.splitlines() if (key := _key(line))] for text in texts):
            for index, key in enumerate(keys):
                self._starts.setdefault(key, []).append((keys, index))

    def match(self, keys: Sequence[str]) -> tuple[int, bool]:
        """Returns how many of the first lines are a run of some post's, and whether the next is that post's too."""
        runs = [(0, False)]
        for source, start in self._starts.get(keys[0], ())[-_MOST_TRIES:] if keys else ():
            same = (a == b for a, b in zip(keys, source[start:], strict=False))
            length = next((n for n, equal in enumerate(same) if not equal), min(len(keys), len(source) - start))
            runs.append((length, length < len(keys) and keys[length] in source[start + length :]))
        return max(runs)


def _own_words_start(lines: Sequence[str], sources: _Sources) -> tuple[int, bool]:
    """Returns where the author's own words start after a quote's first line, and whether that is sure."""
    if (end := next((n for n, line in enumerate(lines) if _END.fullmatch(line.strip())), None)) is not None:
        return end + 1, True
    written = [n for n, line in enumerate(lines) if _key(line)]
    if not written:
        return len(lines), True
    gaps = [n for n in written if n + 1 == len(lines) or not lines[n + 1].strip()]
    first_paragraph = gaps[0] + 1 if gaps else len(lines)
    length, goes_on = sources.match([_key(lines[n]) for n in written])
    if not length:
        # A forum takes no post that is only a quote, so one with no blank line holds the author's words too.
        return (first_paragraph if first_paragraph <= written[-1] else 0), False
    end = written[length - 1] + 1
    # A later paragraph that only starts like the quoted post's may be the author's own.
    whole = max((n + 1 for n in gaps if n < end), default=end)
    return whole, whole == end and not goes_on


def without_quotes(lines: Sequence[str], quotable: Sequence[str]) -> Iterator[str]:
    """Yields the lines that are the author's own, or may be."""
    starts = [n for n, line in enumerate(lines) if _starts_quote(line)]
    sources = _Sources(quotable if starts else ())
    yield from lines[: starts[0] if starts else None]
    for start, end in pairwise([*starts, len(lines)]):
        own, sure = _own_words_start(lines[start + 1 : end], sources)
        if not sure:
            yield MAY_GO_ON
        yield from lines[start + 1 + own : end]
