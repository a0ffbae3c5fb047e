"""Finds the name that a post gives its next ruler."""

import re
from collections.abc import Iterable
from itertools import pairwise

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import lexicon
from grammar.reading import Reading, Role

_WORD = r"(?!(?:Next|Round|Turn|Rolls?|Rolled|Stats|Scores|See|TB[AD])\b)(?=[^\W\d_a-z])[^\W\d_](?:[^\W\d_]|['’-])*+"
NAME = rf"({_WORD}(?: (?:(?:of|the|of the|von|van|de|du|ibn|bin|ap) )?{_WORD}){{0,5}})"
_KIN = r"(?:(?:his|her|their|my|our|the) (?:[a-z-]+,? ){1,3})?"
_HEIR = r"(?:(?:new|next(?: round['’]s| turn['’]s)?) (?:ruler|leader)|heir|successor|succession)"
_RULER = "ruler|monarch|king|queen|emperor|empress"
_HEIR_NAMES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?i:\b{_HEIR}\b)(?:[^:\d.]{{0,20}}(?:(?<=ound )\d+)?(?::| [-–—])| is| will be|,) *"
        rf"{_KIN}{NAME}",
        rf"{NAME},? (?:(?:is|becomes|will be) (?:now )?(?:the |our |my |a )?(?:new|next) (?i:{_RULER})\b"
        rf"|(?:is now|becomes) (?:the |our )?(?i:{_RULER})\b|now (?:rules|reigns)\b|(?:rules|reigns) now\b)",
        rf"(?i:\b(?:abdicat|retir|steps? down)[^.]*? in favou?r of|\b(?:succeeded|replaced) by) {_KIN}{NAME}",
        rf"(?i:\b(?:crown|throne) (?:[a-z]+ ){{0,2}}to|\blong live) {_KIN}{NAME}",
        rf"{NAME},? (?:will |now )?(?:(?:take|ascend|inherit)s? (?:to )?the (?:throne|crown)|(?:is|be) crowned)",
        rf"\b(?:son|daughter|nephew|niece|brother|sister|cousin|heir),? {NAME},? (?:will )?"
        r"(?:takes? over|succeeds?|(?:rules?|reigns?|be (?:the |our )?(?:new )?\w+) (?:from|next|in round))",
    )
)
OF_HEIR = re.compile(rf"(?i)\b{_HEIR}\b")


def names_in(found: Iterable[re.Match[str]], vocabulary: Vocabulary) -> Iterable[str]:
    """Yields the names that were found, without the scores that may follow: "Duke Perrin Dip 3" is "Duke Perrin"."""
    for each in found:
        words = lexicon(vocabulary).words(each[1])
        has_score = re.match(r":? ?\d", each.string[each.end(1) :])
        if words := words[:-1] if has_score and words[-1].is_a("ATTRIBUTE", "INITIAL") else words:
            yield each[1][: words[-1].end]


def lines_outside_actions(reading: Reading) -> list[str]:
    return [passage.text for passage in reading.passages if passage.role not in (Role.ACTION, Role.DETAIL)]


def heir_name(reading: Reading, vocabulary: Vocabulary) -> str | None:
    lines = lines_outside_actions(reading)
    # A name may stand on the line below its label.
    lines += [f"{a.rstrip(': ')}: {b}" for a, b in pairwise(lines) if OF_HEIR.fullmatch(a.strip(": "))]
    found = (each for pattern in _HEIR_NAMES for line in lines for each in pattern.finditer(line))
    names = list(names_in(found, vocabulary))
    return max((name for name in names if names[0] in name), key=len, default=None)
