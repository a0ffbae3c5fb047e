"""The closer's sentences: filling in a pattern, merging those that are alike, and fitting a realm's name in."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.gm_requests import short_code
from grammar.lexer.words import english

_FIELD = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_REALM_FIELDS = ("realm", "other", "winner", "loser")
_PROMPTS = {"where": "which region", "thing": "what", **dict.fromkeys(_REALM_FIELDS, "which realm")}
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
class ResultLine:
    """One result. `sums` are its rolls, written out. One that stands `alone` is never merged with others.

    An `optional` one is shown only if the GM has written something for it.
    """

    code: str
    sentence: Sentence
    sums: tuple[str, ...] = ()
    alone: bool = False
    optional: bool = False


def plain_text(sentence: Sentence) -> str:
    return "".join(f"({piece.text})" if piece.kind == "gap" else piece.text for piece in sentence)


def fill_pattern(pattern: str, values: Mapping[str, str], key: Sequence[object]) -> Sentence:
    """Returns a pattern with its values put in, and a gap for each field that has none.

    `key` says what the sentence is about, for the codes of its gaps. A field that is joined to what stands before it,
    as in "gives battle{place}", brings its own space and may be empty.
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
            alike = sum(piece.kind == "gap" and piece.text == prompt for piece in pieces)
            pieces.append(Piece("gap", prompt, short_code("gap", *key, prompt, alike)))
        elif name in _REALM_FIELDS:
            pieces.append(Piece("realm", values[name]))
        elif name:
            write(values[name])
    return tuple(pieces)


def _plural_verb(verb: str) -> str:
    irregular = {"is": "are", "has": "have", "was": "were"}
    return irregular.get(verb) or re.sub(r"(?:(?<=ss|sh|ch)|(?<=[xo]))es$|s$", "", re.sub(r"(?<=..)ies$", "y", verb))


def _with_count(sentence: Sentence, count: int) -> Sentence:
    last, times = sentence[-1], _TIMES.get(count, f"{count} times")
    if count == 1:
        return sentence
    if last.text.endswith("."):
        return (*sentence[:-1], Piece("text", f"{last.text[:-1]}, {times}."))
    return (*sentence, Piece("text", f" ({times})"))


def _joint_sentence(sentences: list[Sentence]) -> Sentence:
    """Makes "A, B and C each raise a unit" of three sentences."""
    verb, _, rest = sentences[0][1].text.strip().partition(" ")
    *others, last = (sentence[0] for sentence in sentences)
    names = [piece for name in others for piece in (Piece("text", ", "), name)]
    return (*names[1:], Piece("text", " and "), last, Piece("text", f" each {_plural_verb(verb)} {rest}"))


def _grouped(keyed: Iterable[tuple[Hashable, ResultLine]]) -> list[list[ResultLine]]:
    groups: dict[Hashable, list[ResultLine]] = {}
    for key, line in keyed:
        groups.setdefault(line if line.alone or line.sums else key, []).append(line)
    return list(groups.values())


def _one_line(group: list[ResultLine], sentence: Sentence) -> ResultLine:
    return group[0] if len(group) == 1 else ResultLine(short_code(*(line.code for line in group)), sentence)


def _shared_predicate(line: ResultLine) -> Hashable:
    """Returns what the lines that can share a sentence have in common, or the line itself if it can share none."""
    sentence, verbs = line.sentence, tuple(f" {verb} " for verb in english()["closer"]["shared_verbs"])
    shared = len(sentence) == 2 and sentence[0].kind == "realm" and sentence[1].text.startswith(verbs)
    return sentence[1].text.casefold() if shared else line


def merged(lines: Iterable[ResultLine]) -> list[ResultLine]:
    """Returns the lines with repeats counted ("..., twice"), and one sentence for realms that do the same."""
    alike = _grouped((line.sentence, line) for line in lines)
    counted = (_one_line(group, _with_count(group[0].sentence, len(group))) for group in alike)
    return [
        _one_line(group, _joint_sentence([line.sentence for line in group])) if group[1:] else group[0]
        for group in _grouped((_shared_predicate(line), line) for line in counted)
    ]


def _is_plural(realm: str) -> bool:
    """Whether a name is like "The Ferry Towns" or "Isles of Mist". Without "The" or "of", a final s proves nothing."""
    head = realm.partition(" of ")[0]
    return bool((realm.startswith("The ") or _WITH_OF.match(realm)) and re.search(r"[^suioa']s$", head))


def _in_plural(text: str) -> str:
    """Returns the predicate for a plural subject, changed up to the sentence's end or a player's quoted words."""

    def verb(found: re.Match[str]) -> str:
        # In "and becomes its head", "its" is not the subject's.
        own = "" if not found[3] else " their" if found[1] == " " else "\0"
        return f"{found[1]}{_plural_verb(found[2])}{own}"

    end = re.search(r"[.:“]|$", text)
    cut = end.start() if end else 0
    return re.sub(r"\bits\b", "their", _VERB.sub(verb, text[:cut])).replace("\0", " its") + text[cut:]


def polished(sentence: Sentence) -> Sentence:
    """Gives a name like "Duchy of Slag" its article, lowers "The" in mid-sentence, and makes the verbs agree."""
    pieces: list[Piece] = []
    for before, piece in zip((None, *sentence), sentence, strict=False):
        name = piece.text.removeprefix("The ")
        if piece.kind == "realm" and (name != piece.text or _WITH_OF.match(name)):
            opens = before is None or before.text.endswith((". ", "! "))
            pieces += [Piece("text", "The " if opens else "the "), Piece("realm", name)]
        elif piece.kind == "text" and before is sentence[0] and before.kind == "realm" and _is_plural(before.text):
            pieces.append(replace(piece, text=_in_plural(piece.text)))
        else:
            pieces.append(piece)
    return tuple(pieces)
