"""Reads what a post says of its ruler and of a change of ruler."""

import re
from itertools import takewhile

from engine.packs.mw_alpha.orders import Succession
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, lexicon
from grammar.lines.abdication import announced_abdication
from grammar.lines.heirs import NAME, OF_HEIR, lines_outside_actions, names_in
from grammar.reading import Reading, Role

_RULER_IN_HEADING = re.compile(rf"(?:^|\b(?:under|ruled by|led by) ){NAME} *(?:[(,:|–—-]|$)")
_LATER = re.compile(
    r"(?i)\b(?:next (?:round|turn|ruler)|end of (?:the |this )?(?:round|turn)|abdicat|steps down|retir)"
)
_GROWTH = r"\b[^.\d]{0,25}(?:\b(?:increases?|growth|gains?|bumps?)\b|\+1)"
_BEFORE_GROWTH = re.compile(rf"(?i)\b(?:before|without|excluding|not (?:including|counting)|plus){_GROWTH}")
_AFTER_GROWTH = re.compile(rf"(?i)\b(?:after|with|includ(?:es|ing)){_GROWTH}|\b(?:increases|gains) included")
_HEIR_LINES, _HEADING_LINES = 8, 4


def ruler_beside_scores(reading: Reading, vocabulary: Vocabulary) -> str | None:
    """Returns the titled name in a heading such as "The Clans, under Chief Brynja (D3 M5 I3 F5 Int2)"."""
    heading = takewhile(lambda passage: passage.role is not Role.ACTION, reading.passages[:_HEADING_LINES])
    lines = (each.text for each in heading if each.role is Role.SCORES and not OF_HEIR.search(each.text))
    names = names_in((each for line in lines for each in _RULER_IN_HEADING.finditer(line)), vocabulary)
    return next((name for name in names if has_kind(lexicon(vocabulary).words(name)[:-1][:2], "TITLE")), None)


def read_succession(reading: Reading) -> Succession:
    lines = lines_outside_actions(reading)
    starts = (at for at, line in enumerate(lines) if OF_HEIR.search(line) or announced_abdication([line]))
    about = "\n".join(lines[next(starts, len(lines)) :][:_HEIR_LINES])
    return Succession(
        announcement=announced_abdication(passage.text for passage in reading.passages),
        is_later=bool(_LATER.search(about)),
        is_unrelated=any("unrelated" in passage.text.casefold() for passage in reading.passages),
        includes_growth=False if _BEFORE_GROWTH.search(about) else True if _AFTER_GROWTH.search(about) else None,
    )
