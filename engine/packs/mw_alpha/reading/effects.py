"""Reads what a post says that a new technology, artifact or doctrine does."""

import re
from collections.abc import Iterator

from engine.packs.mw_alpha.orders import Effect, RollKind
from grammar.lexer.vocabulary import Vocabulary
from grammar.phrases.order_terms import read_terms

_STATEMENTS = re.compile(r"[;()\[\]\n]|\.(?:\s|$)|\s[–—-]\s")
_ITEMS = re.compile(r"(?i),|&|/|\b(?:and|or)\b")
_AMOUNT = re.compile(r"(?<![\w+])([+−-]\d\d?)(?![\dd])( ?%)?")
_NEEDS = re.compile(r"(?i)\b(?:(?:needs?|requir\w+|prereq\w*)(?: (?:resources?|tech\w*))?\b:?|resources?:) *")
_CATEGORY = re.compile(r"(?i)\bcategory\b:? *([^,;.()\[\]\n]{2,40})")
_CROSSING = re.compile(r"(?i)\b(?:cross|travel|pass)\w*\b([^;.()\n]*)")
_BORDERS = ("mountain", "desert", "arctic", "deep")
_LOSSES = re.compile(r"(?i)\b(?:loss|casualt)")
_THEIRS, _OURS = re.compile(r"(?i)\b(?:enem|opp|foe|their)"), re.compile(r"(?i)\b(?:own|our|my|friendly|allied)\b")
_NO_NAME = re.compile(r"(?i)^(?:an?|the|a source of) |^(?:none|nothing)$")
_WAR_ROLLS, _PERCENT_A_STEP = ("battle", "maneuver", "duel"), 10


def _items(text: str) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Yields each listed item with its amount, or with None if it is needed. An item goes on from the one before."""
    for statement in _STATEMENTS.split(text):
        amount, is_needed = None, False
        for item in _ITEMS.split(statement):
            gives, *needs = _NEEDS.split(item, 1)
            if found := _AMOUNT.search(gives):
                amount, is_needed = found, False
            if gives.strip() and (is_needed or amount):
                yield (
                    None if is_needed else amount,
                    gives[found.end() :] if found and not _LOSSES.search(gives) else gives,
                )
            if needs:
                is_needed = True
                yield None, needs[0]


def _rolls(text: str, resists: bool, vocabulary: Vocabulary) -> list[RollKind]:
    terms = read_terms(text.strip() or "-", vocabulary)
    in_war = [RollKind(roll, False) for roll in _WAR_ROLLS if terms.has(roll)]
    actions = (name for name in sorted(terms.actions) if vocabulary.actions[name].rolled)
    return in_war or [RollKind(name, resists or terms.has("resisting")) for name in actions]


def read_effect(text: str, vocabulary: Vocabulary) -> Effect:
    """Returns the effect in words like "+1 to Buyouts and Expeditions, needs Amber"."""
    rolls, needs, losses = dict[RollKind, int](), list[str](), dict[bool, int]()
    last: tuple[re.Match[str] | None, bool] = None, False
    for amount, item in _items(text):
        if amount is None:
            needs.append(_NO_NAME.sub("", item.strip(" :*")))
            continue
        value = int(amount[1].replace("−", "-"))
        if _LOSSES.search(item):
            sides = [is_own for is_own, words in ((True, _OURS), (False, _THEIRS)) if words.search(item)]
            losses |= dict.fromkeys(sides, int(value / _PERCENT_A_STEP) if amount[2] else value)
        elif named := _rolls(item, last == (amount, True), vocabulary):
            rolls, last = rolls | dict.fromkeys(named, value), (amount, named[0].resists)
    crossed = " ".join(_CROSSING.findall(text)).casefold()
    return Effect(
        bonuses=tuple(rolls.items()),
        needs=tuple(filter(None, needs)),
        category=named_category[1].strip() if (named_category := _CATEGORY.search(text)) else None,
        crosses=tuple(border for border in _BORDERS if border in crossed),
        own_losses=losses.get(True),
        enemy_losses=losses.get(False),
    )
