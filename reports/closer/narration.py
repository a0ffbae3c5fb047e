"""Works the GM's own text into a draft. The text is kept by code; after a code, ADDED means "and then this"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from reports.closer.draft import Closer, CloserPart
from reports.sentences import Piece, ResultLine, Sentence, merged, plain_text, polished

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


def _gm_text(code: str, texts: Texts) -> Sentence:
    return (Piece("own", texts[code], code),) if texts.get(code, LEFT_OUT) != LEFT_OUT else ()


def _gaps_filled(sentence: Sentence, texts: Texts) -> Sentence:
    pieces: list[Piece] = []
    for piece in sentence:
        pieces += _gm_text(piece.code, texts) if piece.code and piece.code in texts else [piece]
    return tuple(pieces)


def _merged_lines(part: CloserPart, texts: Texts) -> list[ResultLine]:
    """Returns a part's lines, merged and polished. One that the GM has written for is merged with no other."""
    touched = {code.removesuffix(ADDED) for code in texts}
    lines = merged(replace(line, alone=line.alone or line.code in touched) for line in part.lines)
    return [replace(line, sentence=polished(line.sentence)) for line in lines]


def _narrated_line(line: ResultLine, texts: Texts) -> ResultLine:
    sentence = _gm_text(line.code, texts) if line.code in texts else _gaps_filled(line.sentence, texts)
    if line.optional and not any(piece.kind == "own" for piece in sentence):
        sentence = ()
    added = _gm_text(line.code + ADDED, texts)
    space = [Piece("text", " ")] if sentence and added else []
    return replace(line, sentence=(*sentence, *space, *added))


def _narrated_part(part: CloserPart, texts: Texts) -> CloserPart:
    lines = [done for line in _merged_lines(part, texts) if (done := _narrated_line(line, texts)).sentence]
    before = _gm_text(part.code, texts) if part.code in texts else part.before
    return CloserPart(
        part.id, part.title, lines, before, _gm_text(part.code + ADDED, texts), [line.sentence for line in lines]
    )


def narrated(draft: Closer, texts: Texts) -> Closer:
    """Returns the finished closer: the draft with the GM's text in it, and without its empty sections."""
    sections = (_narrated_part(part, texts) for part in draft.sections)
    return replace(
        draft,
        sections=[part for part in sections if part.lines or part.before or part.after],
        blocks={name: _narrated_part(part, texts) for name, part in draft.blocks.items()},
    )


def slots(draft: Closer, texts: Texts) -> Iterator[Slot]:
    """Yields the places for the GM's text in order. The gaps of a sentence that the GM has replaced go with it."""
    for part in draft.parts:
        own, added = texts.get(part.code), texts.get(part.code + ADDED)
        if part.before:
            yield Slot(part.code, "gap", part.id, part.before[0].text, own, added)
        else:
            yield Slot(part.code, "section", part.id, part.title, own, added)
        for line in _merged_lines(part, texts):
            words = plain_text(line.sentence)
            yield Slot(line.code, "sentence", part.id, words, texts.get(line.code), texts.get(line.code + ADDED))
            for gap in line.sentence if line.code not in texts else ():
                if gap.code:
                    yield Slot(gap.code, "gap", part.id, gap.text, texts.get(gap.code), None, words, line.optional)


def unplaced(draft: Closer, texts: Texts) -> dict[str, str]:
    """Returns the GM's text whose gap or sentence is no longer in the draft."""
    codes = {slot.code for slot in slots(draft, texts)}
    return {code: text for code, text in texts.items() if code.removesuffix(ADDED) not in codes and text != LEFT_OUT}
