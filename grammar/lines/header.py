"""What the lines above a post's actions say: the realm, its code, the ruler, and whether it follows another post."""

import re
from collections.abc import Sequence
from typing import Literal

from grammar.lexer.cues import english_cues
from grammar.lexer.words import has_kind
from grammar.lines.segments import Segment

_PARTS = re.compile(r"\s[-–—|~/]\s|[,;|()\[\]~]|\b(?:round|turn|regions?|capital)\b.*", re.IGNORECASE)
_CODE = re.compile(r"[(\[]([A-Z][A-Za-z]{0,2}[A-Z])[)\]]")


def _name_after_label(segments: Sequence[Segment], kind: str) -> str | None:
    for segment in segments:
        words = segment.words
        if len(words) <= 2 or not words[0].is_a(kind):
            continue
        if words[1].is_a("COLON") or (words[1].is_a("SEPARATOR") and words[1].end < words[2].start):
            return _name(segment.line.text[words[2].start :])
    return None


def _name(text: str) -> str | None:
    return next((name for part in _PARTS.split(text) if (name := part.strip(" *=_-–—:#"))), None)


def _could_name_realm(segment: Segment) -> bool:
    name = _name(segment.text)
    return bool(
        name
        and segment.letter_words
        and len(name.split()) <= 7
        and not re.search(r"[\d.!?:<>{}]|(?i:\bactions?\b)", name)
        and not segment.letter_words[0].is_a("TITLE", "RULER", "ROUND", "REGION", "ORDINAL", "GROWS", "GREETING")
        and not segment.line.spoiler_title
    )


def read_realm(header: Sequence[Segment]) -> tuple[str | None, str | None]:
    """Returns the realm's name and code, from the lines above the actions."""
    if name := _name_after_label(header, "REALM"):
        codes = (_CODE.search(segment.text) for segment in header if name in segment.text)
        return name, next((code[1] for code in codes if code), None)

    def evidence(segment: Segment) -> int:
        marks = (
            segment.has("POLITY"),
            bool(_CODE.search(segment.text)),
            segment.has("ROUND"),
            segment.line.is_emphasized_at(1),
        )
        name = _name(segment.text) or ""
        return sum(marks) + all(word[0].isupper() or len(word) < 4 for word in name.split())

    best = max((segment for segment in header[:8] if _could_name_realm(segment)), key=evidence, default=None)
    if best is None or not evidence(best):
        return None, None
    code = _CODE.search(best.text)
    return _name(best.text), code[1] if code else None


def read_ruler(header: Sequence[Segment]) -> str | None:
    titled = (
        _name(segment.text)
        for segment in header
        if 1 < len(segment.letter_words) < 8 and has_kind(segment.letter_words[:2], "TITLE") and not segment.has("STOP")
    )
    return _name_after_label(header, "RULER") or next(titled, None)


def read_follow_up(header: Sequence[Segment]) -> Literal["adds", "replaces"] | None:
    short = (segment for segment in header if len(segment.letter_words) < 40)
    found = {hit.meaning for segment in short for hit in english_cues("follow_up").find(segment.words)}
    return "replaces" if "replaces" in found else "adds" if found else None
