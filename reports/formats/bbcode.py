"""BBCode as a row of tags and text, and cutting it into posts without breaking a tag."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

_TAG = re.compile(r"\[(/?)([a-zA-Z]+[1-6]?|\*)(?:[= ]([^\[\]\n]*))?\]")
_WORD = re.compile(r"\n+|[^\s]{1,40} ?|\s")
# Half of what these hold is of no use.
_UNCUT = ("img", "video", "media", "attach", "email")


class UncuttableError(ValueError):
    """The tags that are open at some point do not fit in one post."""


@dataclass(frozen=True)
class Token:
    """A `lone` tag needs no partner. Any other that has none, or that crosses another pair, is text."""

    kind: Literal["text", "open", "close", "lone"]
    text: str
    name: str = ""
    option: str = ""


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    waiting: list[int] = []
    names: Counter[str] = Counter()
    position = 0
    for tag in _TAG.finditer(text):
        found.append(Token("text", text[position : tag.start()]))
        position, token = tag.end(), Token("text", tag[0], tag[2].lower(), (tag[3] or "").strip("\"'“” "))
        if token.name in ("*", "hr"):
            token = replace(token, kind="lone")
        elif not tag[1]:
            waiting.append(len(found))
            names[token.name] += 1
        while tag[1] and token.kind == "text" and names[token.name]:
            opening = found[index := waiting.pop()]
            names[opening.name] -= 1
            if opening.name == token.name:
                found[index], token = replace(opening, kind="open"), replace(opening, kind="close", text=tag[0])
        found.append(token)
    return [token for token in (*found, Token("text", text[position:])) if token.text]


def posted_length(text: str) -> int:
    """As an old forum counts: a browser sends two characters for a line break, and a number for a rare letter."""
    return len(text.encode("cp1252", errors="xmlcharrefreplace")) + text.count("\n")


def _atoms(text: str) -> Iterator[Token]:
    whole = 0
    for token in tokens(text):
        if token.name in _UNCUT or (token.name == "url" and not token.option):
            whole += (token.kind == "open") - (token.kind == "close")
        if token.kind == "text" and not token.name and not whole:
            yield from (Token("text", word) for word in _WORD.findall(token.text))
        else:
            yield token


def _starts_row(token: Token) -> bool:
    return token.name == "*" or (token.kind == "open" and token.name == "tr")


def _merit(atoms: Sequence[Token], index: int, open_: Sequence[Token]) -> int:
    """How good a place it is to cut, before the atom at `index`."""
    before, after = atoms[index - 1], atoms[index]
    last = atoms[index - 2] if before.text.isspace() and index > 1 else before
    if last.kind in ("open", "lone") or after.kind == "close" or after.text.isspace():
        return 0
    if before.text.startswith("\n\n") and not open_:
        return 5
    if _starts_row(after):
        return 4
    return 3 if before.text.endswith("\n") and open_ else 2 if before.text[-1].isspace() else 1


def _closing(open_: Sequence[Token]) -> str:
    return "".join(f"[/{token.name}]" for token in reversed(open_))


def _reopening(open_: Sequence[Token], first: Token) -> str:
    starts = [_starts_row(first) and token is open_[-1] for token in open_]
    return "".join(
        token.text + "[*]" * (token.name == "list" and not fresh) for token, fresh in zip(open_, starts, strict=True)
    )


def _opened(atoms: Sequence[Token], index: int, room: int) -> Token:
    """The tag as it is written again in the next post. A table brings its row of headings along."""
    token = atoms[index]
    if token.name == "table":
        row = "".join(atom.text for atom in atoms[index + 1 : index + 200]).partition("[/tr]")
        if row[1] and re.match(r"(?s)\n\[tr]\[td]\[b](?!.*\[table)", row[0]) and posted_length(row[0]) < room // 4:
            return replace(token, text=f"{token.text}{row[0]}[/tr]\n")
    return token


def cut(text: str, room: int) -> list[str]:
    """Pieces of at most `room`. What is open at a cut is closed, and opened again in the next piece."""
    atoms, pieces, start = list(_atoms(text)), [], 0
    open_: tuple[Token, ...] = ()
    while start < len(atoms):
        head = _reopening(open_, atoms[start])
        size, best = posted_length(head), None
        for index in range(start, len(atoms)):
            atom = atoms[index]
            size += posted_length(atom.text)
            if size > room:
                break
            if atom.kind in ("open", "close"):
                open_ = (*open_, _opened(atoms, index, room)) if atom.kind == "open" else open_[:-1]
            if size + len(_closing(open_)) <= room:
                merit = _merit(atoms, index + 1, open_) if index + 1 < len(atoms) else 9
                # A good place in the first half would only make for more posts.
                rank = (merit if size > room // 2 or merit == 9 else min(merit, 1), index + 1)
                best = (rank, open_) if best is None or rank > best[0] else best
        if best is None:
            raise UncuttableError(atoms[start].text[:40])
        (_, end), open_ = best
        pieces.append(head + "".join(atom.text for atom in atoms[start:end]) + _closing(open_))
        start = end
    return pieces
