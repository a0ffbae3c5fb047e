"""Reads a post as any list of tagged actions, then adds what it states of the realm."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from engine.packs.norbayne.ids import ActionId, Attribute
from engine.packs.norbayne.orders import UNIT_SIZE
from engine.packs.norbayne.reading.actions import read_order
from engine.packs.norbayne.reading.changes import read_changes
from engine.packs.norbayne.reading.parsed_line import parse_line, parse_order, without_label
from engine.packs.norbayne.reading.remarks import read_remarks
from engine.packs.norbayne.reading.stated_facts import read_stated_facts
from engine.packs.norbayne.reading.succession import read_succession_table
from engine.packs.norbayne.reading.tagged_lines import with_tagged_lines_unread
from grammar.lexer.vocabulary import OTHER, Vocabulary
from grammar.lexer.words import lexicon
from grammar.lines.heirs import heir_name
from grammar.markup.body import Body
from grammar.phrases.action_names import action_names
from grammar.phrases.line_prefix import read_prefix
from grammar.phrases.order_terms import clauses, read_terms
from grammar.reading import Action, Mention, Reading, Role, SideOrder
from grammar.tagged.reader import read_lines

# Here only the capital letters tell a technology from a rumour, and a march on a town from one on foot.
_LEARNS = re.compile(
    r"(?i:(?:(?:we|i|s?he|(?:our|my|the) \w+) )?learn(?:s|ing)?) (?:[A-Z][\w-]* ){1,4}from (?:the )?[A-Z]"
)
_MARCHES_ON = re.compile(r"(?i:march(?:es|ing)?) (?:[\w ]{1,30} )?(?:on|upon|against) (?:[A-Z]|region \d)")
_BUYS = ("buy", "purchase", "import")


def _marked_special(action: Action, reading: Reading, vocabulary: Vocabulary) -> str | None:
    """Returns the special that a tag like "[Magic 10]" names, as each attribute has one of a tier."""
    head, line = read_prefix(lexicon(vocabulary).words(action.own_text)), parse_order(action.own_text, (), vocabulary)
    tiers, specials = [head.tier] if head.tier else [], line.phrases_of("special")
    if line.has("SPECIAL") or any(phrase.start < 3 for phrase in specials):
        tiers += [p.words[-1].value for p in specials if p.words[0].attribute == action.attribute]
    if not tiers or (tiers[0] == reading.scores.get(action.attribute or "") and _tags_give_scores(reading, vocabulary)):
        return None
    kinds = (kind for kind in vocabulary.actions.values() if kind.attribute == action.attribute)
    return next((kind.id for kind in kinds if kind.special == tiers[0]), None)


def _tags_give_scores(reading: Reading, vocabulary: Vocabulary) -> bool:
    """Returns whether the player writes "[Military 3]" for an ordinary action."""
    return any(
        word.is_a("ATTRIBUTE") and following.is_a("SCORE") and not following.is_a("TIER")
        for words in (lexicon(vocabulary).words(action.own_text)[:6] for action in reading.actions)
        for word, following in pairwise(words)
    )


def _settled_as(kind: str, action: Action) -> Action:
    """Returns the action as another kind. A doubt on a clause stays, as it may be about the rest of its line."""
    return replace(action, id=kind) if action.clause else replace(action, id=kind, guess=None, is_unsure=False)


def _refined(action: Action, reading: Reading, vocabulary: Vocabulary) -> Action:
    """Returns the action with the id, attribute or region that only this game's wording can tell."""
    line = parse_order(action.own_text, (), vocabulary)
    opening = line.words[0].key if line.words else ""
    vague = action.id == OTHER or (action.id == "recruit-unit" and not line.troops)
    if vague and (special := _marked_special(action, reading, vocabulary)):
        return replace(action, id=special, guess=None)
    if action.id == OTHER and action.attribute == Attribute.MILITARY and opening in ("raise", "train") and line.troops:
        return replace(action, id="recruit-unit", guess=None)
    if action.id == ActionId.RECRUIT_UNIT and action.guess and line.troops and not line.has_cue("raises"):
        # A count of troops alone raises none.
        if line.has_cue("attack", "strikes"):
            action = _settled_as("attack", action)
        elif line.has_cue("marches") and (line.has("FROM") or line.has_word("to", "into")):
            action = _settled_as("move", action)
    may_learn = action.id in (OTHER, "take-technology") and action.attribute == Attribute.CURIOSITY
    if may_learn and _LEARNS.match(action.wording):
        return _settled_as("take-technology", action)
    may_be_trade = action.id in (OTHER, ActionId.TRADE) or (action.id == "take-technology" and opening in _BUYS)
    is_barter = line.has_cue("barter") and not line.has_cue("technology")
    if may_be_trade and is_barter and action.attribute == Attribute.CURIOSITY:
        return _settled_as("trade", action)
    if action.id == "take-technology" and line.has_cue("gift") and not line.has("FROM"):
        return _settled_as(OTHER, action)
    if action.id == OTHER and action.attribute == Attribute.MILITARY and opening == "reinforce" and line.troops:
        action = _settled_as("defend", action)
    if action.id == "move" and _MARCHES_ON.match(action.wording) and not line.has_cue("defend"):
        action = replace(action, id="attack")
    if action.id == "investigate" and action.attribute is None:
        return replace(action, attribute=Attribute.CURIOSITY.value)
    # Neither "100 riders" nor "the 2 in Ash" is a region.
    counts = [*map(str, line.figures("troops")), *(word.key for the, word in pairwise(line.words) if the.is_a("THE"))]
    counts += [word.key for word in line.words if word.is_a("QUANTITY") and word.value and word.value % UNIT_SIZE == 0]
    is_count = action.region in counts and str(action.region).isdigit() and not line.places
    return replace(action, region=None) if is_count else action


def _names_partner(action: Action, following: Action, vocabulary: Vocabulary) -> bool:
    """Returns whether a clause with no tag and no word for an alliance only names the partner of a tagged trade."""
    if not (action.clause and following.clause and action.place == following.place) or action.clause[-1] in ".!?":
        return False
    if (action.id, following.id) != (ActionId.ALLIANCE, ActionId.TRADE):
        return False
    words, names = lexicon(vocabulary).words(action.clause), action_names(vocabulary)
    is_named = read_prefix(words).tag or names.mentions(words) or names.hinted(words)
    return not is_named and read_prefix(lexicon(vocabulary).words(following.clause)).tag == "trailing"


def _whole_orders(actions: Sequence[Action], vocabulary: Vocabulary) -> list[Action]:
    """Returns the actions, with "She signs the accord with Ash, sending Wine for Salt [Curiosity]" as one."""
    found: list[Action] = []
    for action in actions:
        if found and _names_partner(lead := found[-1], action, vocabulary):
            clause, wording = f"{lead.clause}, {action.clause}", f"{lead.wording}, {action.wording}"
            found[-1] = replace(action, clause=clause, wording=wording)
        else:
            found.append(action)
    return found


def _increases(reading: Reading, vocabulary: Vocabulary) -> Mapping[str, int] | None:
    """Returns the increases, without what an heir's "Magic 3 + 1 = 4" or a battle's "2d10 + 4 Military" adds."""
    sums = any(p.role is Role.SCORES and "+" in p.text and "=" in p.text.partition("+")[2] for p in reading.passages)
    lines = [p for p in reading.passages if p.role is Role.GROWTH]
    rolls = [p for p in lines if parse_line(p.text, vocabulary).has("DICE")]
    if not ((sums or rolls) and reading.growth):
        return reading.growth
    declared = " ".join(p.key for p in lines if not rolls or p.place.line > rolls[-1].place.line)
    return {name: gain for name, gain in reading.growth.items() if name[:3] in declared} or None


def _round(reading: Reading, vocabulary: Vocabulary) -> int | None:
    """Returns the post's round, unless its number comes only from a line like "Militia: trained in round 4"."""
    lines = (parse_line(p.text, vocabulary) for p in reading.passages if str(reading.round) in p.text)
    dated = [line for line in lines if reading.round in line.figures("round")]
    return None if dated and all(line.has_cue("militia", "spent", "stable") for line in dated) else reading.round


def _scores(reading: Reading, vocabulary: Vocabulary) -> Mapping[str, int]:
    """Returns the scores. If a table has two rulers and either may be this round's, those that differ are unknown."""
    rulers, _ = read_succession_table(reading.passages, vocabulary)
    if len(rulers) < 2 or reading.new_ruler == "next-round" or reading.scores not in rulers:
        return reading.scores
    if reading.new_ruler == "now":
        return rulers[-1]
    return {name: score for name, score in rulers[0].items() if score == rulers[-1][name]}


def _gifts(lines: Iterable[str], vocabulary: Vocabulary) -> tuple[SideOrder, ...]:
    """Returns the clauses that give something away, which are this game's only standing orders."""
    parts = ((line, clause) for line in lines for clause in clauses(without_label(line), vocabulary))
    gifts = ((line, clause) for line, clause in parts if read_terms(clause, vocabulary).has("gift", "permits"))
    return tuple(
        SideOrder(line, Mention(clause)) for line, clause in gifts if not parse_line(clause, vocabulary).has("DENIES")
    )


def read_orders(reading: Reading, vocabulary: Vocabulary) -> Reading:
    """Fills in the orders. One that the GM has corrected keeps the order of the GM's words, which are not its line."""
    actions = (
        replace(
            action,
            order=(action.by_gm and action.order) or read_order(action, vocabulary),
            sub_orders=_gifts(action.sub_actions, vocabulary),
        )
        for action in reading.actions
    )
    non_actions = (replace(line, orders=_gifts([line.text], vocabulary)) for line in reading.non_actions)
    return replace(
        reading, actions=tuple(actions), non_actions=tuple(non_actions), remarks=read_remarks(reading, vocabulary)
    )


def read_post(body: Body, vocabulary: Vocabulary) -> Reading:
    reading = read_lines(body, vocabulary)
    actions = _whole_orders(reading.actions, vocabulary)
    reading = replace(reading, actions=tuple(_refined(action, reading, vocabulary) for action in actions))
    reading = replace(reading, growth=_increases(reading, vocabulary), round=_round(reading, vocabulary))
    reading = replace(reading, heir_name=heir_name(reading, vocabulary))
    # A later post that only tells of the ruler's death or of a trade's end must still reach the GM.
    changes = (each.cues for each in read_changes(reading, vocabulary))
    reading = replace(reading, has_changes=any(cues & {"dies", "reigns", "breaks-off", "cedes"} for cues in changes))
    reading = replace(reading, scores=_scores(reading, vocabulary), stated=read_stated_facts(reading, vocabulary))
    return with_tagged_lines_unread(reading, vocabulary)
