"""Reads the ledger's cells that hold text: lists of buildings or units, and a civilisation's bonus."""

from engine.packs.fable.orders import CivilisationBonus, ThingList, Topic
from engine.packs.fable.reading.tallies import tally
from grammar.lexer.compounds import glossary
from grammar.lexer.cues import cues_in
from grammar.lexer.span import WordSpan
from grammar.lexer.vocabulary import Vocabulary

_THINGS = ("BUILDING", "UNIT", "TECHNOLOGY", "ARM", "AGE")
# The pack's `[terms]` list the verbs of each of these, under its id in capitals.
_WITH_VERBS = ("build", "train", "research", "hire", "advance")


def read_things(text: str, vocabulary: Vocabulary) -> ThingList:
    words = glossary(vocabulary).words(text)
    return ThingList(tuple(tally(words, "building").elements()), tuple(tally(words, "unit").elements()))


def read_bonus(text: str, vocabulary: Vocabulary) -> CivilisationBonus:
    """Reads a bonus. It bears on an action that makes something only if it has its verb, or a word like "units"."""
    bonus = WordSpan(glossary(vocabulary).words(text))
    cues = cues_in(bonus.words, vocabulary)
    unnamed = (action for action in _WITH_VERBS if not bonus.has(action.upper(), "BUILDINGS", "TOWN", "TECHS", "UNITS"))
    return CivilisationBonus(
        topics=frozenset(topic for topic in Topic if f"of_{topic}" in cues),
        actions=frozenset(vocabulary.actions).difference(unnamed),
        things=frozenset(key for kind in _THINGS for key in bonus.ids_of(kind)),
        terrains=frozenset(bonus.ids_of("TERRAIN")),
    )
