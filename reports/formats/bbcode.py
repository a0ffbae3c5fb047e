"""Pairs the tags of the BBCode that we post, and splits it into posts without breaking a tag."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from grammar.markup.bbcode import LONE_TAGS, BBToken, tokenize

_WORD = re.compile(r"\n+|[^\s]{1,40} ?|\s")
# Half of what these tags hold is of no use.
_NEVER_CUT = ("img", "video", "media", "attach", "email")


class UncuttableError(ValueError):
    """The tags that are open at some point do not fit in one post."""


class _Break(IntEnum):
    """The places for a cut, from the worst to the best."""

    BESIDE_TAG = auto()
    IN_WORD = auto()
    WORD = auto()
    LINE = auto()
    ROW = auto()
    PARAGRAPH = auto()
    END = auto()


def nested_tokens(text: str) -> list[BBToken]:
    """Returns the tokens with their tags paired. A tag that lacks its partner, or crosses another pair, stays text."""
    tokens = tokenize(text)
    unclosed: list[int] = []
    counts: Counter[str] = Counter()
    for index, token in enumerate(tokens):
        if token.name in LONE_TAGS:
            tokens[index] = token._replace(kind="lone")
        elif token.name and not token.has_slash:
            unclosed.append(index)
            counts[token.name] += 1
        elif counts[token.name]:
            while tokens[opening := unclosed.pop()].name != token.name:
                counts[tokens[opening].name] -= 1
            counts[token.name] -= 1
            tokens[opening], tokens[index] = tokens[opening].paired_with(token)
    return tokens


def posted_length(text: str) -> int:
    """Returns the length as an old forum counts it.

    A browser sends two characters for a line break, and a number for a rare letter.
    """
    return len(text.encode("cp1252", errors="xmlcharrefreplace")) + text.count("\n")


def _atoms(text: str) -> Iterator[BBToken]:
    """Yields the pieces that a cut may fall between: tags, words and spaces."""
    uncut_depth = 0
    for token in nested_tokens(text):
        if token.name in _NEVER_CUT or (token.name == "url" and not token.option):
            uncut_depth += (token.kind == "open") - (token.kind == "close")
        if token.name or uncut_depth:
            yield token
        else:
            yield from map(BBToken, _WORD.findall(token.text))


def _starts_row(token: BBToken) -> bool:
    return token.name == "*" or (token.kind == "open" and token.name == "tr")


def _break_before(atoms: Sequence[BBToken], index: int, open_tags: Sequence[BBToken]) -> _Break:
    if index == len(atoms):
        return _Break.END
    before, after = atoms[index - 1], atoms[index]
    last = atoms[index - 2] if before.text.isspace() and index > 1 else before
    if last.kind in ("open", "lone") or after.kind == "close" or after.text.isspace():
        return _Break.BESIDE_TAG
    if before.text.startswith("\n\n") and not open_tags:
        return _Break.PARAGRAPH
    if _starts_row(after):
        return _Break.ROW
    if before.text.endswith("\n") and open_tags:
        return _Break.LINE
    return _Break.WORD if before.text[-1].isspace() else _Break.IN_WORD


def _closing(open_tags: Sequence[BBToken]) -> str:
    return "".join(f"[/{tag.name}]" for tag in reversed(open_tags))


def _reopening(open_tags: Sequence[BBToken], first: BBToken) -> str:
    """Returns the tags that start the next post. A list that was cut within an item gets a bullet for the rest."""
    return "".join(
        f"{tag.text}[*]" if tag.name == "list" and not (_starts_row(first) and tag is open_tags[-1]) else tag.text
        for tag in open_tags
    )


def _as_reopened(atoms: Sequence[BBToken], index: int, room: int) -> BBToken:
    """Returns a tag as it is written again in the next post. A table brings its row of headings along."""
    tag = atoms[index]
    if tag.name == "table":
        row, row_end, _ = "".join(atom.text for atom in atoms[index + 1 : index + 200]).partition("[/tr]")
        if row_end and re.match(r"(?s)\n\[tr]\[td]\[b](?!.*\[table)", row) and posted_length(row) < room // 4:
            return tag._replace(text=f"{tag.text}{row}[/tr]\n")
    return tag


def split_into_posts(text: str, room: int) -> list[str]:
    """Returns pieces of at most `room`. What is open at a cut is closed, and opened again in the next piece."""
    atoms, posts, start = list(_atoms(text)), [], 0
    open_tags: tuple[BBToken, ...] = ()
    while start < len(atoms):
        head = _reopening(open_tags, atoms[start])
        size, best = posted_length(head), None
        for index in range(start, len(atoms)):
            atom = atoms[index]
            size += posted_length(atom.text)
            if size > room:
                break
            if atom.kind in ("open", "close"):
                open_tags = (*open_tags, _as_reopened(atoms, index, room)) if atom.kind == "open" else open_tags[:-1]
            if size + len(_closing(open_tags)) <= room:
                place = _break_before(atoms, index + 1, open_tags)
                # A good place in the first half would only make for more posts.
                rank = (place if size > room // 2 or place is _Break.END else min(place, _Break.IN_WORD), index + 1)
                best = (rank, open_tags) if best is None or rank > best[0] else best
        if best is None:
            raise UncuttableError(atoms[start].text[:40])
        (_, end), open_tags = best
        posts.append(head + "".join(atom.text for atom in atoms[start:end]) + _closing(open_tags))
        start = end
    return posts
