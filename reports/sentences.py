"""The closer's sentences: filling in a pattern, telling a shared deed once, and fitting a realm's name in."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.gm_requests import short_code

_FIELD = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_REALM_FIELDS = ("realm", "other", "winner", "loser")
_PROMPTS = {"where": "which region", "thing": "what", **dict.fromkeys(_REALM_FIELDS, "which realm")}
_SHAREABLE = re.compile(r" (?:attends|raises|lays) ")
_TIMES = {2: "twice", 3: "three times", 4: "four times", 5: "five times"}
_WITH_OF = re.compile(r"(?:[A-Z]\w+ ){1,2}of [A-Z]")
_VERB = re.compile(r"(^ | and )(?!its\b)([a-z]+s)\b( its\b)?")


@dataclass(frozen=True)
class Piece:
    """Part of a sentence. A gap is for the GM to decide or narrate, and `own` is what the GM has written."""

    kind: Literal["text", "realm", "gap", "own"]
    text: str
    code: str | None = None


Sentence = tuple[Piece, ...]


@dataclass(frozen=True)
class Line:
    """One result. `sums` are its rolls, written out. One that stands `alone` is never merged with others.

    An `optional` one is told only if the GM has written something for it.
    """

    code: str
    sentence: Sentence
    sums: tuple[str, ...] = ()
    alone: bool = False
    optional: bool = False


def plain(sentence: Sentence) -> str:
    return "".join(f"({piece.text})" if piece.kind == "gap" else piece.text for piece in sentence)


def filled(pattern: str, values: Mapping[str, str], key: Sequence[object]) -> Sentence:
    """A field with no value becomes a gap. `key` says what the sentence is about, for the codes of its gaps.

    One that is joined to what stands before it, as in "gives battle{place}", brings its own space and may be empty.
    """
    pieces: list[Piece] = []

    def write(text: str) -> None:
        if text:
            pieces.append(Piece("text", (pieces.pop().text if pieces and pieces[-1].kind == "text" else "") + text))

    parts = _FIELD.split(pattern)
    for text, name, prompt in zip(parts[::3], (*parts[1::3], None), (*parts[2::3], None), strict=True):
        write(text)
        if name and values.get(name) == "" and re.search(rf"[\w.}}]\{{{name}\}}", pattern):
            continue
        if name and not values.get(name):
            prompt = prompt or _PROMPTS.get(name, name.replace("_", " "))
            twins = sum(piece.kind == "gap" and piece.text == prompt for piece in pieces)
            pieces.append(Piece("gap", prompt, short_code("gap", *key, prompt, twins)))
        elif name in _REALM_FIELDS:
            pieces.append(Piece("realm", values[name]))
        elif name:
            write(values[name])
    return tuple(pieces)


def _plural_verb(verb: str) -> str:
    irregular = {"is": "are", "has": "have", "was": "were"}
    return irregular.get(verb) or re.sub(r"(?:(?<=ss|sh|ch)|(?<=[xo]))es$|s$", "", re.sub(r"(?<=..)ies$", "y", verb))


def _repeated(sentence: Sentence, count: int) -> Sentence:
    last, times = sentence[-1], _TIMES.get(count, f"{count} times")
    if count == 1:
        return sentence
    return (
        (*sentence[:-1], Piece("text", f"{last.text[:-1]}, {times}."))
        if last.text.endswith(".")
        else (*sentence, Piece("text", f" ({times})"))
    )


def _jointly(sentences: list[Sentence]) -> Sentence:
    """Makes "A, B and C each raise a unit" of three sentences."""
    verb, _, rest = sentences[0][1].text.strip().partition(" ")
    joints = ["", *[", "] * (len(sentences) - 2), " and "]
    names = [
        piece
        for joint, sentence in zip(joints, sentences, strict=True)
        for piece in (Piece("text", joint), sentence[0])
    ]
    return (*names[1:], Piece("text", f" each {_plural_verb(verb)} {rest}"))


def _grouped(keyed: Iterable[tuple[Hashable, Line]]) -> list[list[Line]]:
    groups: dict[Hashable, list[Line]] = {}
    for key, line in keyed:
        groups.setdefault(line if line.alone or line.sums else key, []).append(line)
    return list(groups.values())


def _as_one(group: list[Line], sentence: Sentence) -> Line:
    return group[0] if len(group) == 1 else Line(short_code(*(line.code for line in group)), sentence)


def _shared_deed(line: Line) -> Hashable:
    sentence = line.sentence
    shared = len(sentence) == 2 and sentence[0].kind == "realm" and _SHAREABLE.match(sentence[1].text)
    return sentence[1].text.casefold() if shared else line


def merged(lines: Iterable[Line]) -> list[Line]:
    twins = _grouped((line.sentence, line) for line in lines)
    counted = (_as_one(group, _repeated(group[0].sentence, len(group))) for group in twins)
    return [
        _as_one(group, _jointly([line.sentence for line in group])) if group[1:] else group[0]
        for group in _grouped((_shared_deed(line), line) for line in counted)
    ]


def _is_plural(realm: str) -> bool:
    """Like "The Ferry Towns" or "Isles of Mist". With neither article nor "of", a final s proves nothing."""
    head = realm.partition(" of ")[0]
    return bool((realm.startswith("The ") or _WITH_OF.match(realm)) and re.search(r"[^suioa']s$", head))


def _agreeing(text: str) -> str:
    """The predicate for a plural subject, up to the end of its sentence or to a player's quoted words."""

    def verb(found: re.Match[str]) -> str:
        # In "and becomes its head", "its" is not the subject's.
        own = "" if not found[3] else " their" if found[1] == " " else "\0"
        return f"{found[1]}{_plural_verb(found[2])}{own}"

    end = re.search(r"[.:“]|$", text)
    cut = end.start() if end else 0
    return re.sub(r"\bits\b", "their", _VERB.sub(verb, text[:cut])).replace("\0", " its") + text[cut:]


def polished(sentence: Sentence) -> Sentence:
    """A name like "Duchy of Slag" takes an article, "The" loses its capital in mid-sentence, and verbs agree."""
    pieces: list[Piece] = []
    for before, piece in zip((None, *sentence), sentence, strict=False):
        name = piece.text.removeprefix("The ")
        if piece.kind == "realm" and (name != piece.text or _WITH_OF.match(name)):
            opens = before is None or before.text.endswith((". ", "! "))
            pieces += [Piece("text", "The " if opens else "the "), Piece("realm", name)]
        elif piece.kind == "text" and before is sentence[0] and before.kind == "realm" and _is_plural(before.text):
            pieces.append(replace(piece, text=_agreeing(piece.text)))
        else:
            pieces.append(piece)
    return tuple(pieces)
