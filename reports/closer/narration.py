"""Works the GM's own text into a draft. The text is kept by the code of its place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from reports.closer.gathering import gathered
from reports.closer.parts import ADDED, AS_IT_WAS, INSTEAD, Closer, CloserPart, Passage
from reports.sentences import Piece, ResultLine, Sentence, plain_text, polished

LEFT_OUT = "-"
Texts = Mapping[str, str]


@dataclass(frozen=True)
class Slot:
    """A place for the GM's text. `draft` is what stands there without it, and `within` is a gap's sentence.

    An `optional` gap may stay empty. A section's `text` heads it, and `instead` takes the place of its results.
    """

    code: str
    kind: Literal["section", "sentence", "gap"]
    section: str
    draft: str
    text: str | None
    added: str | None = None
    within: str | None = None
    optional: bool = False
    instead: str | None = None


def _gm_text(code: str, texts: Texts) -> Sentence:
    return (Piece("own", texts[code], code),) if texts.get(code, LEFT_OUT) != LEFT_OUT else ()


def _gaps_filled(sentence: Sentence, texts: Texts) -> Sentence:
    pieces: list[Piece] = []
    for piece in sentence:
        pieces += _gm_text(piece.code, texts) if piece.code and piece.code in texts else [piece]
    return tuple(pieces)


def _gathered_lines(part: CloserPart, texts: Texts) -> list[ResultLine]:
    """Returns a part's lines, gathered and polished. One that the GM has written for is not folded away."""
    written = {code.removesuffix(ADDED) for code in texts}
    lines = gathered(part.lines, written)
    return [
        replace(line, sentence=polished(line.sentence), routine=line.routine and line.code not in written)
        for line in lines
    ]


def _narrated_line(line: ResultLine, texts: Texts) -> ResultLine:
    sentence = _gm_text(line.code, texts) if line.code in texts else _gaps_filled(line.sentence, texts)
    added = _gm_text(line.code + ADDED, texts)
    is_followed = added and not any(piece.kind == "gap" for piece in sentence)
    if line.optional and not is_followed and not any(piece.kind == "own" for piece in sentence):
        sentence = ()
    space = [Piece("text", " ")] if sentence and added else []
    return replace(line, sentence=(*sentence, *space, *added))


def _passages(lines: list[ResultLine]) -> Iterator[Passage]:
    for front, group in groupby(lines, lambda line: line.front):
        own = list(group)
        told, routine = ([line for line in own if line.routine is folded] for folded in (False, True))
        title = front or ("Elsewhere" if lines[0].front else "")
        yield Passage(title, bool(front), told, routine, [line.sums for line in own if line.sums])


def _narrated_part(part: CloserPart, texts: Texts) -> CloserPart:
    instead = texts.get(part.code + INSTEAD)
    if instead == LEFT_OUT:
        return CloserPart(part.id, part.title, [])
    drafted = [] if instead else _gathered_lines(part, texts)
    lines = [done for line in drafted if (done := _narrated_line(line, texts)).sentence]
    before = _gm_text(part.code, texts) if part.code in texts else part.before
    if instead:
        before = (*before, *([Piece("own", "\n\n")] if before else []), *_gm_text(part.code + INSTEAD, texts))
    after, sentences = _gm_text(part.code + ADDED, texts), [line.sentence for line in lines]
    return CloserPart(part.id, part.title, lines, before, after, sentences, list(_passages(lines)))


def narrated(draft: Closer, texts: Texts) -> Closer:
    """Returns the finished closer: the draft with the GM's text in it, and without its empty sections."""
    sections = (_narrated_part(part, texts) for part in draft.sections)
    return replace(
        draft,
        sections=[part for part in sections if part.lines or part.before or part.after],
        tables=[] if f"TABLES{INSTEAD}" in texts else draft.tables,
        blocks={name: _narrated_part(part, texts) for name, part in draft.blocks.items()},
    )


def slots(draft: Closer, texts: Texts) -> Iterator[Slot]:
    """Yields the places for the GM's text in order. The gaps of a sentence that the GM has replaced go with it."""
    for part in draft.parts:
        own, added = texts.get(part.code), texts.get(part.code + ADDED)
        instead = texts.get(part.code + INSTEAD)
        if part.before:
            yield Slot(part.code, "gap", part.id, part.before[0].text, own, added)
        else:
            yield Slot(part.code, "section", part.id, part.title, own, added, instead=instead)
        for line in _gathered_lines(part, texts):
            words = plain_text(line.sentence)
            yield Slot(line.code, "sentence", part.id, words, texts.get(line.code), texts.get(line.code + ADDED))
            for gap in line.sentence if line.code not in texts else ():
                if gap.code:
                    is_optional = line.optional or bool(instead)
                    yield Slot(gap.code, "gap", part.id, gap.text, texts.get(gap.code), None, words, is_optional)


def unplaced(draft: Closer, texts: Texts) -> dict[str, str]:
    """Returns the GM's text whose gap or sentence is no longer in the draft."""
    codes = {slot.code for slot in slots(draft, texts)}
    own = {code: text for code, text in texts.items() if text != LEFT_OUT and not code.endswith(AS_IT_WAS)}
    return {code: text for code, text in own.items() if code.rstrip(ADDED + INSTEAD) not in codes}


def former_place(key: str, texts: Texts) -> str:
    """Returns in words where the GM wrote the text that is stored under a key."""
    was = texts.get(key.rstrip(ADDED + INSTEAD) + AS_IT_WAS)
    return f"“{was}”" if was else "an earlier draft"


def with_other_figures(places: Iterable[Slot], texts: Texts) -> Iterator[tuple[Slot, str]]:
    """Yields each sentence whose figures have changed since the GM wrote for it, and how it stood then."""
    for slot in places:
        was = texts.get(slot.code + AS_IT_WAS)
        is_written_for = slot.kind == "sentence" and (slot.added or slot.text not in (None, LEFT_OUT))
        if was and is_written_for and re.findall(r"\d+", was) != re.findall(r"\d+", slot.draft):
            yield slot, was
