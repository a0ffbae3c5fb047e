"""The closer's sentences: filling in a pattern, and fitting a realm's name in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.gm_requests import short_code

_FIELD = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_WITH_DEFAULT = re.compile(r"\{(\w+)\|([^{}]*)\}")
_REALM_FIELDS = ("realm", "other", "winner", "loser")
_PROMPTS = {"where": "which region", "thing": "what", **dict.fromkeys(_REALM_FIELDS, "which realm")}
_WITH_OF = re.compile(r"(?:[A-Z]\w+ ){1,2}of (?:the )?[A-Z]")
_PLURAL_POLITY = re.compile(r"\b(?:Clans|Tribes|Isles|Islands|States|Cities|Towns|Kingdoms|Provinces|Peoples)$")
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
    """One result. `sums` are its rolls, written out. One that stands `alone` is never gathered with others.

    - An `optional` one is shown only if the GM has written something for it, and a `routine` one is folded away.
    - One that is no single action's has a `news_code`, which changes with its figures too.
    - `front` is the heading of the war that it is part of.
    - `stem` is how its predicate starts, if the rest is one thing, to which more can be added.
    """

    code: str
    sentence: Sentence
    sums: tuple[str, ...] = ()
    alone: bool = False
    optional: bool = False
    routine: bool = False
    news_code: str = ""
    front: str = ""
    stem: str = ""


def plain_text(sentence: Sentence) -> str:
    return "".join(f"({piece.text})" if piece.kind == "gap" else piece.text for piece in sentence)


def fill_pattern(pattern: str, values: Mapping[str, str], key: Sequence[object]) -> Sentence:
    """Returns a pattern with its values put in, and a gap for each field that has none.

    `key` says what the sentence is about, for the codes of its gaps. A field that is joined to what stands before it,
    as in "gives battle{place}", brings its own space and may be empty. "{thing|a hero}" has words to fall back on.
    """
    pattern = _WITH_DEFAULT.sub(lambda found: f"{{{found[1]}}}" if values.get(found[1]) else found[2], pattern)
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


def _is_plural(realm: str) -> bool:
    """Whether a name is like "The Ferry Towns", "Isles of Mist" or "Hill Clans". A final s alone proves nothing."""
    head = realm.partition(" of ")[0]
    if _PLURAL_POLITY.search(head):
        return True
    return bool((realm.startswith(("The ", "the ")) or _WITH_OF.match(realm)) and re.search(r"[^suioa']s$", head))


def in_plural(text: str) -> str:
    """Returns the predicate for a plural subject, changed up to the sentence's end or a player's quoted words."""

    def verb(found: re.Match[str]) -> str:
        # In "and becomes its head", "its" is not the subject's.
        own = "" if not found[3] else " their" if found[1] == " " else "\0"
        return f"{found[1]}{_plural_verb(found[2])}{own}"

    end = re.search(r"[.:“]|$", text)
    cut = end.start() if end else 0
    return re.sub(r"\bits\b", "their", _VERB.sub(verb, text[:cut])).replace("\0", " its") + text[cut:]


def in_sentence(realm: str) -> str:
    """Returns a realm's name as it stands in mid-sentence: "the Duchy of Slag", "the Fens" or "Athens"."""
    name = re.sub(r"^[Tt]he ", "", realm)
    return f"the {name}" if name != realm or _WITH_OF.match(name) else name


def realm_order(realm: str) -> str:
    """Returns the key by which realms are sorted."""
    return realm.removeprefix("The ").casefold()


def polished(sentence: Sentence) -> Sentence:
    """Gives a name its article and a sentence its capital, and makes the verbs agree."""
    pieces: list[Piece] = []
    for before, piece in zip((None, *sentence), sentence, strict=False):
        if piece.kind == "realm" and (name := in_sentence(piece.text)).startswith("the "):
            opens = before is None or before.text.endswith((". ", "! "))
            pieces += [Piece("text", "The " if opens else "the "), Piece("realm", name.removeprefix("the "))]
        elif piece.kind == "text" and before is None:
            pieces.append(replace(piece, text=piece.text[0].upper() + piece.text[1:]))
        elif piece.kind == "text" and before is sentence[0] and before.kind == "realm" and _is_plural(before.text):
            pieces.append(replace(piece, text=in_plural(piece.text)))
        else:
            pieces.append(piece)
    return tuple(pieces)
