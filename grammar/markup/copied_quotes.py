"""Takes the quotes out of copied text, which shows where a quote starts but seldom where it ends.

A line that starts with "> " may be quoted too, or the ">" may be the author's bullet.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

# Lines of their own, before and after lines that may be quoted. Without the second, all the rest may be.
MAY_GO_ON, ENDS = "\ufdd0", "\ufdd1"
_START = re.compile(
    r"(?i)(?:quote:?\s*)?originally posted by\b.*|quote:?|(?:on \S.{0,40},|.{1,20} ago,)? ?\S+(?: \S+)? said:"
)
_END = re.compile(r"(?i)click to expand\W*")
_ARROWED = re.compile(r"\s*>(?:\s|$)")
_ATTRIBUTION = re.compile(
    r"(?i)(?:\b(?:wrote|writes|said|says|asked|posted|quot(?:e|ing))\b[^.!?]{0,60}:|^@\S+)[\s*]*$"
)
_LIST_ITEM = re.compile(
    r"(?i)\s*(?:\d{1,2}[.)]|[-*•]\s|\[(?!quote|spoiler|color|size|font|url)[a-z]{3,}[^\]=]*\]\s*\S)"
)
_OWN_HEADING = re.compile(
    r"(?i:\W*(?:(?:my|our|non|sub|free)\W?)?(?:actions|orders)\W*)"
    r"|\s*(?:[-=~#]{2}|[#\[]).{0,40}[A-Za-z].{0,10}|[A-Z][A-Z -]{3,30}"
)
# A line shorter than this, such as "Hoard treasure", can stand in two posts by chance.
_SHORTEST_MATCH = 25
_LONGEST_START = 200
_MOST_TRIES = 20


def _starts_quote(line: str) -> bool:
    return len(line) <= _LONGEST_START and bool(_START.fullmatch(" ".join(line.split())))


def has_quote(text: str) -> bool:
    return any(_starts_quote(line) or _ARROWED.match(line) for line in text.splitlines())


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


def _is_own_list(run: Sequence[str], above: Sequence[str], has_list: bool, sources: _Sources) -> bool | None:
    """Returns whether lines that start with ">" are the author's own, or None if that cannot be told.

    `above` are the lines since the last such run, and `has_list` is whether the post lists things in another way.
    """
    texts = [line.strip()[1:] for line in run]
    introduction = next((line for line in reversed(above) if line.strip()), "")
    if any(_starts_quote(line) or _ATTRIBUTION.search(line[-_LONGEST_START:]) for line in (introduction, texts[0])):
        return False
    over = above[-1].rstrip() if above else ""
    if over and (_OWN_HEADING.fullmatch(over) or _LIST_ITEM.match(over) or run[0][0].isspace()):
        return True
    keys = [key for text in texts if (key := _key(text))]
    is_stored = sum(map(len, keys)) >= _SHORTEST_MATCH and sources.match(keys)[0] == len(keys)
    return False if is_stored or not keys or (has_list and any(map(_LIST_ITEM.match, texts))) else None


def _without_arrowed_quotes(lines: Sequence[str], quotable: Sequence[str]) -> Iterator[str]:
    runs = [(arrowed, list(run)) for arrowed, run in groupby(lines, lambda line: bool(_ARROWED.match(line)))]
    # Where an earlier post has the same line with the same bullet, that is its author's habit.
    plain = [re.sub(r"(?m)^>.*", "", text) for text in quotable if any(arrowed for arrowed, _ in runs)]
    sources, has_list = _Sources(plain), any(map(_LIST_ITEM.match, lines))
    for (_, above), (arrowed, run) in pairwise([(False, []), *runs]):
        is_own = not arrowed or _is_own_list(run, above, has_list, sources)
        yield from run if is_own else (MAY_GO_ON, *run, ENDS) if is_own is None else ()


def without_quotes(lines: Sequence[str], quotable: Sequence[str]) -> Iterator[str]:
    """Yields the lines that are the author's own, or may be."""
    lines = list(_without_arrowed_quotes(lines, quotable))
    starts = [n for n, line in enumerate(lines) if _starts_quote(line)]
    sources = _Sources(quotable if starts else ())
    yield from lines[: starts[0] if starts else None]
    for start, end in pairwise([*starts, len(lines)]):
        own, sure = _own_words_start(lines[start + 1 : end], sources)
        if not sure:
            yield MAY_GO_ON
        yield from lines[start + 1 + own : end]
