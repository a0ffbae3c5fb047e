"""Which rolls are meant by the words in a table's cell, a GM's modifier or the label of a roll."""

from engine.rules.pack import Pack
from grammar.phrases.order_terms import read_terms

_ALL_ROLLS = ("all", "all rolls")


def is_label_of(label: str, gm_roll: str, pack: Pack) -> bool:
    """Whether a roll's label names one of the pack's `gm_rolls`, such as a duel."""
    return read_terms(label, pack.vocabulary).has(gm_roll)


def names_roll(text: str, roll: str, attribute: str | None, resisting: bool, pack: Pack) -> bool:
    """Whether words like "Buyouts", "resist raids" or "Diplomacy" take in a roll: an action's id, or a GM's roll."""
    terms = read_terms(text, pack.vocabulary)
    if text.casefold() in _ALL_ROLLS:
        return True
    if terms.attribute and len(text.split()) <= 2 and not terms.actions:
        return terms.attribute == attribute
    if roll not in pack.actions:
        return roll in terms.cues
    named = roll in terms.actions or roll in text.casefold().split()
    return named and resisting == ("resisting" in terms.cues)


def names_any_roll(text: str, pack: Pack) -> bool:
    """Whether words like "Buyouts" take in any roll of the game."""
    rolls = [(rule.id, rule.attribute) for rule in pack.actions.values() if rule.rolled]
    rolls += [(roll, None) for roll in pack.gm_rolls]
    covered = (names_roll(text, *roll, resisting, pack) for roll in rolls for resisting in (False, True))
    return text.casefold() in _ALL_ROLLS or any(covered)
