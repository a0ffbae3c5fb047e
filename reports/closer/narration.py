"""Works the GM's own text into a draft. The text is kept by code; after a code, ADDED means "and then this"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from reports.closer.draft import Closer, Part
from reports.sentences import Line, Piece, Sentence, merged, plain, polished

ADDED = "+"
LEFT_OUT = "-"
Texts = Mapping[str, str]


@dataclass(frozen=True)
class Slot:
    """A place for the GM's text. `draft` is what stands there without it, and `within` is a gap's sentence.

    An `optional` gap may stay empty.
    """

    code: str
    kind: Literal["section", "sentence", "gap"]
    section: str
    draft: str
    text: str | None
    added: str | None = None
    within: str | None = None
    optional: bool = False


def _own(code: str, texts: Texts) -> Sentence:
    return (Piece("own", texts[code], code),) if texts.get(code, LEFT_OUT) != LEFT_OUT else ()


def _gaps_filled(sentence: Sentence, texts: Texts) -> Sentence:
    pieces: list[Piece] = []
    for piece in sentence:
        pieces += _own(piece.code, texts) if piece.code and piece.code in texts else [piece]
    return tuple(pieces)


def _lines(part: Part, texts: Texts) -> list[Line]:
    """A sentence that the GM has touched stays by itself, whoever else comes to do the same."""
    touched = {code.removesuffix(ADDED) for code in texts}
    lines = merged(replace(line, alone=line.alone or line.code in touched) for line in part.lines)
    return [replace(line, sentence=polished(line.sentence)) for line in lines]


def _line(line: Line, texts: Texts) -> Line:
    told = _own(line.code, texts) if line.code in texts else _gaps_filled(line.sentence, texts)
    if line.optional and not any(piece.kind == "own" for piece in told):
        told = ()
    added = _own(line.code + ADDED, texts)
    space = [Piece("text", " ")] if told and added else []
    return replace(line, sentence=(*told, *space, *added))


def _part(part: Part, texts: Texts) -> Part:
    lines = [told for line in _lines(part, texts) if (told := _line(line, texts)).sentence]
    before = _own(part.code, texts) if part.code in texts else part.before
    return Part(part.id, part.title, lines, before, _own(part.code + ADDED, texts), [line.sentence for line in lines])


def narrated(draft: Closer, texts: Texts) -> Closer:
    sections = (_part(part, texts) for part in draft.sections)
    return replace(
        draft,
        sections=[part for part in sections if part.lines or part.before or part.after],
        blocks={name: _part(part, texts) for name, part in draft.blocks.items()},
    )


def slots(draft: Closer, texts: Texts) -> Iterator[Slot]:
    """In the closer's order. The gaps of a sentence that the GM has replaced are gone with it."""
    for part in draft.parts:
        own, added = texts.get(part.code), texts.get(part.code + ADDED)
        if part.before:
            yield Slot(part.code, "gap", part.id, part.before[0].text, own, added)
        else:
            yield Slot(part.code, "section", part.id, part.title, own, added)
        for line in _lines(part, texts):
            words = plain(line.sentence)
            yield Slot(line.code, "sentence", part.id, words, texts.get(line.code), texts.get(line.code + ADDED))
            for piece in line.sentence if line.code not in texts else ():
                if piece.code:
                    yield Slot(
                        piece.code, "gap", part.id, piece.text, texts.get(piece.code), None, words, line.optional
                    )


def unplaced(draft: Closer, texts: Texts) -> dict[str, str]:
    """The GM's text whose gap or sentence is no longer in the draft."""
    codes = {slot.code for slot in slots(draft, texts)}
    return {code: text for code, text in texts.items() if code.removesuffix(ADDED) not in codes and text != LEFT_OUT}
