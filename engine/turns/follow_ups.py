"""Finds the words by which a player's later post may take back an order, and the orders that they point to."""

import re
from collections.abc import Sequence

from engine.rules.pack import Pack
from grammar.lexer.cues import english_cues, stem
from grammar.lexer.words import english, lexicon
from grammar.reading import Action, Passage, Reading

_LONGEST_LINE = 400
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_NUMBERED = re.compile(rf"(?i)\b(?:action|order)\s*#?(\d)\b|\b({'|'.join(_ORDINALS)}) (?:action|order)\b")


def retractions(reading: Reading, pack: Pack) -> list[Passage]:
    """Returns the lines that may take an order back. Words like "instead" count only in a post that gives an order."""
    cues, words = english_cues("taking_back"), lexicon(pack.vocabulary).words
    short = (passage for passage in reading.passages if len(passage.text) <= _LONGEST_LINE)
    return [p for p in short if any(hit.meaning == "alone" or reading.actions for hit in cues.find(words(p.text)))]


def _numbers(text: str) -> set[int]:
    return {int(digit) if digit else _ORDINALS.index(nth.lower()) + 1 for digit, nth in _NUMBERED.findall(text)}


def _terms(text: str) -> set[str]:
    """Returns the words and region numbers by which one order can be told from another."""
    words = set(re.findall(r"[^\W\d]{3,}|\d{2,}|\d+\.\d+", text.casefold()))
    return set(map(stem, words.difference(english()["retractions"]["common_words"])))


def orders_taken_back(earlier: Sequence[Action], later: Reading, lines: Sequence[Passage]) -> list[int]:
    """Returns the indexes of the earlier orders that a later post points to.

    Its retracting `lines` do so by number or by wording, and an order of its own by having the same "Action 2" label.
    """
    relabelled = {number for action in later.actions for number in _numbers(action.text)}
    found = {at for at, action in enumerate(earlier) if _numbers(action.text) & relabelled}
    for line in lines:
        numbers, terms = _numbers(line.text), _terms(line.text)
        found |= {at for at, each in enumerate(earlier) if numbers & (_numbers(each.text) or {each.number or at + 1})}
        shared = [terms & _terms(action.own_text) for action in earlier]
        found |= {at for at, own in enumerate(shared) if own and not any(own < other for other in shared)}
    return sorted(found)
