"""Reads what a post says of its ruler and of a change of ruler."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

from engine.packs.mw_alpha.orders import Succession
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, lexicon
from grammar.lines.abdication import announced_abdication
from grammar.reading import Reading, Role

_WORD = r"(?!(?:Next|Round|Turn|Rolls?|Rolled|Stats|Scores|See|TB[AD])\b)(?=[^\W\d_a-z])[^\W\d_](?:[^\W\d_]|['’-])*+"
_NAME = rf"({_WORD}(?: (?:(?:of|the|of the|von|van|de|du|ibn|bin|ap) )?{_WORD}){{0,5}})"
_KIN = r"(?:(?:his|her|their|my|our|the) (?:[a-z-]+,? ){1,3})?"
_HEIR = r"(?:(?:new|next(?: round['’]s| turn['’]s)?) (?:ruler|leader)|heir|successor|succession)"
_HEIR_NAMES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?i:\b{_HEIR}\b)(?:[^:\d.]{{0,20}}(?::| [-–—])| is| will be|,) *"
        rf"{_KIN}{_NAME}",
        rf"(?i:\b(?:abdicat|retir|steps? down)[^.]*? in favou?r of|\b(?:succeeded|replaced) by) {_KIN}{_NAME}",
        rf"(?i:\b(?:crown|throne) (?:[a-z]+ ){{0,2}}to|\blong live) {_KIN}{_NAME}",
        rf"{_NAME},? (?:will |now )?(?:(?:take|ascend|inherit)s? (?:to )?the (?:throne|crown)|(?:is|be) crowned)",
    )
)
_RULER_IN_HEADING = re.compile(rf"(?:^|\b(?:under|ruled by|led by) ){_NAME} *(?:[(,:|–—-]|$)")
_LATER = re.compile(
    r"(?i)\b(?:next (?:round|turn|ruler)|end of (?:the |this )?(?:round|turn)|abdicat|steps down|retir)"
)
_GROWTH = r"\b[^.\d]{0,25}(?:\b(?:increases?|growth|gains?|bumps?)\b|\+1)"
_BEFORE_GROWTH = re.compile(rf"(?i)\b(?:before|without|excluding|not (?:including|counting)|plus){_GROWTH}")
_AFTER_GROWTH = re.compile(rf"(?i)\b(?:after|with|includ(?:es|ing)){_GROWTH}|\b(?:increases|gains) included")
_OF_HEIR = re.compile(rf"(?i)\b{_HEIR}\b")
_HEIR_LINES, _HEADING_LINES = 8, 4


def _names(found: Iterable[re.Match[str]], vocabulary: Vocabulary) -> Iterable[str]:
    """Yields the names that were found, without the scores that may follow: "Duke Perrin Dip 3" is "Duke Perrin"."""
    for each in found:
        words = lexicon(vocabulary).words(each[1])
        has_score = re.match(r":? ?\d", each.string[each.end(1) :])
        if words := words[:-1] if has_score and words[-1].is_a("ATTRIBUTE", "INITIAL") else words:
            yield each[1][: words[-1].end]


def _lines(reading: Reading) -> list[str]:
    return [passage.text for passage in reading.passages if passage.role not in (Role.ACTION, Role.DETAIL)]


def heir_name(reading: Reading, vocabulary: Vocabulary) -> str | None:
    lines = _lines(reading)
    # A name may stand on the line below its label.
    lines += [f"{a.rstrip(': ')}: {b}" for a, b in pairwise(lines) if _OF_HEIR.fullmatch(a.strip(": "))]
    found = (each for pattern in _HEIR_NAMES for line in lines for each in pattern.finditer(line))
    names = list(_names(found, vocabulary))
    return max((name for name in names if names[0] in name), key=len, default=None)


def ruler_beside_scores(reading: Reading, vocabulary: Vocabulary) -> str | None:
    """Returns the titled name in a heading such as "The Clans, under Chief Brynja (D3 M5 I3 F5 Int2)"."""
    heading = takewhile(lambda passage: passage.role is not Role.ACTION, reading.passages[:_HEADING_LINES])
    lines = (each.text for each in heading if each.role is Role.SCORES and not _OF_HEIR.search(each.text))
    names = _names((each for line in lines for each in _RULER_IN_HEADING.finditer(line)), vocabulary)
    return next((name for name in names if has_kind(lexicon(vocabulary).words(name)[:-1][:2], "TITLE")), None)


def read_succession(reading: Reading) -> Succession:
    lines = _lines(reading)
    starts = (at for at, line in enumerate(lines) if _OF_HEIR.search(line) or announced_abdication([line]))
    about = "\n".join(lines[next(starts, len(lines)) :][:_HEIR_LINES])
    return Succession(
        announcement=announced_abdication(passage.text for passage in reading.passages),
        is_later=bool(_LATER.search(about)),
        is_unrelated=any("unrelated" in passage.text.casefold() for passage in reading.passages),
        includes_growth=False if _BEFORE_GROWTH.search(about) else True if _AFTER_GROWTH.search(about) else None,
    )
