"""Reads a post as any list of tagged actions, then adds what it states of the realm."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import pairwise

from engine.packs.norbayne.reading.parsed_line import order_wording, wording
from engine.packs.norbayne.reading.stated_facts import stated_in
from engine.packs.norbayne.reading.succession_table import succession_in
from grammar.lexer.vocabulary import OTHER, Vocabulary
from grammar.lexer.words import lexicon
from grammar.markup.body import Body
from grammar.phrases.line_prefix import read_head
from grammar.reading import Action, Reading, Role
from grammar.tagged import reader

# Here only the capital letters tell a technology from a rumour, and a march on a town from one on foot.
_LEARNS = re.compile(r"(?i:learn(?:s|ing)?) (?:[A-Z][\w-]* ){1,4}from (?:the )?[A-Z]")
_MARCHES_ON = re.compile(r"(?i:march(?:es|ing)?) (?:[\w ]{1,30} )?(?:on|upon|against) (?:[A-Z]|region \d)")


@cache
def _tagged(vocabulary: Vocabulary) -> Vocabulary:
    return replace(vocabulary, reader=None)


def _marked_special(action: Action, reading: Reading, vocabulary: Vocabulary) -> str | None:
    """Each attribute has one special of a tier, so "[Magic 10]" names the action whatever follows."""
    head, line = read_head(lexicon(vocabulary).words(action.text)), order_wording(action.text, (), vocabulary)
    tiers = [head.tier] if head.tier else []
    if line.has("SPECIAL") or any(name.start < 3 for name in line.all("special")):
        tiers += [p.parts[-1][1].value for p in line.all("special") if p.parts[0][1].attribute == action.attribute]
    if not tiers or (tiers[0] == reading.scores.get(action.attribute or "") and _tags_give_scores(reading, vocabulary)):
        return None
    kinds = (
        kind for kind in vocabulary.actions.values() if (kind.attribute, kind.special) == (action.attribute, tiers[0])
    )
    return next((kind.id for kind in kinds), None)


def _tags_give_scores(reading: Reading, vocabulary: Vocabulary) -> bool:
    """Whether the player writes "[Military 3]" for an ordinary action."""
    return any(
        word.is_a("ATTRIBUTE") and following.is_a("SCORE") and not following.is_a("TIER")
        for words in (lexicon(vocabulary).words(action.text)[:6] for action in reading.actions)
        for word, following in pairwise(words)
    )


def _named(action: Action, reading: Reading, vocabulary: Vocabulary) -> Action:
    line = order_wording(action.text, (), vocabulary)
    opening = line.words[0].key if line.words else ""
    vague = action.id == OTHER or (action.id == "recruit-unit" and not line.troops)
    if vague and (special := _marked_special(action, reading, vocabulary)):
        return replace(action, id=special, guess=None)
    if action.id == OTHER and action.attribute == "military" and opening in ("raise", "train") and line.troops:
        return replace(action, id="recruit-unit", guess=None)
    if action.id == OTHER and action.attribute == "curiosity" and _LEARNS.match(action.wording):
        return replace(action, id="take-technology", guess=None)
    if action.id == "move" and _MARCHES_ON.match(action.wording) and not line.says("defend"):
        action = replace(action, id="attack")
    if action.id == "investigate" and action.attribute is None:
        return replace(action, attribute="curiosity")
    # "100 riders" is no region.
    return (
        replace(action, region=None)
        if action.region in [str(n) for n in line.figures("troops")] and not line.places
        else action
    )


def _increases(reading: Reading, vocabulary: Vocabulary) -> Mapping[str, int] | None:
    """In an heir's "Magic 3 + 1 = 4" or a battle's "2d10 + 4 Military", what is added is no increase."""
    sums = any(p.role is Role.SCORES and "+" in p.text and "=" in p.text.partition("+")[2] for p in reading.passages)
    lines = [p for p in reading.passages if p.role is Role.GROWTH]
    rolls = [p for p in lines if wording(p.text, vocabulary).has("DICE")]
    if not ((sums or rolls) and reading.growth):
        return reading.growth
    declared = " ".join(p.key for p in lines if not rolls or p.place.line > rolls[-1].place.line)
    return {name: gain for name, gain in reading.growth.items() if name[:3] in declared} or None


def _round(reading: Reading, vocabulary: Vocabulary) -> int | None:
    """In "Militia: trained in round 4", the 4 is not the post's round."""
    lines = (wording(p.text, vocabulary) for p in reading.passages if str(reading.round) in p.text)
    dated = [line for line in lines if reading.round in line.figures("round")]
    return None if dated and all(line.says("militia", "spent", "stable") for line in dated) else reading.round


def _scores(reading: Reading, vocabulary: Vocabulary) -> Mapping[str, int]:
    """Where a table gives two rulers and it is unclear whose round this is, the scores that differ are unknown."""
    rulers = succession_in(reading.passages, vocabulary).rulers
    if len(rulers) < 2 or reading.new_ruler == "next-round" or reading.scores not in rulers:
        return reading.scores
    if reading.new_ruler == "now":
        return rulers[-1]
    return {name: score for name, score in rulers[0].items() if score == rulers[-1][name]}


def read_post(body: Body, vocabulary: Vocabulary) -> Reading:
    reading = reader.read_post(body, _tagged(vocabulary))
    reading = replace(
        reading, actions=tuple(_named(action, reading, _tagged(vocabulary)) for action in reading.actions)
    )
    reading = replace(reading, growth=_increases(reading, vocabulary), round=_round(reading, vocabulary))
    return replace(reading, scores=_scores(reading, vocabulary), stated=stated_in(reading, vocabulary))
