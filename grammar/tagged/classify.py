"""Scores each line or clause for whether it gives an action, by the weights that are fitted to the case book."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from grammar.lexer.vocabulary import OTHER, SECRET
from grammar.lexer.words import has_kind
from grammar.lines.sections import NOT_ORDERS, Scope, Section
from grammar.phrases.action_names import NameMatch
from grammar.phrases.line_prefix import odd_tag_end
from grammar.prose.choice import Choice, choose
from grammar.prose.features import word_features
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.scoring.doubt import CLOSE, Doubt
from grammar.scoring.weights import Features, Scorer
from grammar.tagged.candidates import Candidate
from grammar.tagged.features import form_of, line_features
from grammar.tagged.forms import is_firm, is_label
from grammar.tagged.neighbours import Neighbours

MODEL = "tagged"
# Flavour uses the game's words so often that a name found by weights must be surer than other readings.
_SURE_NAME = 3 * CLOSE
_LONGEST_LINK = 4
_DETERMINERS = ("the", "this", "that", "their", "our", "his", "her", "its")


def _could_be_action(candidate: Candidate, scope: Scope) -> bool:
    """Whether a line has any of the signs without which it is not worth scoring."""
    may_be_item = scope.section is Section.ACTIONS and candidate.is_terse
    is_marked = candidate.attribute or candidate.prefix.is_listed or candidate.segment.text.startswith("[")
    return not candidate.is_blank and bool(candidate.naming or is_marked or may_be_item)


def _is_set_as_action(candidate: Candidate) -> bool:
    """Whether a whole line has a tag, known or not, or opens with an action's name."""
    has_tag = is_firm(candidate) or odd_tag_end(candidate.segment.words, candidate.prefix.after_marker) is not None
    return not candidate.clause and (has_tag or (candidate.is_order and candidate.is_terse and not is_label(candidate)))


def _is_expected(candidate: Candidate, scope: Scope, neighbours: Neighbours) -> bool:
    """Whether a candidate has the list's next number, or stands among the actions and is set out like one."""
    is_named = scope.section is Section.ACTIONS and _is_set_as_action(candidate)
    fits = neighbours.is_among_tagged(candidate) or neighbours.has_room_for(candidate)
    is_listed = is_named or (fits and scope.section not in (*NOT_ORDERS, Section.NON_ACTIONS))
    return neighbours.continues(candidate) or (is_listed and not neighbours.repeated_action(candidate))


def _features(candidate: Candidate, scope: Scope, neighbours: Neighbours) -> Features:
    # The list's next number is still in the list, whatever was taken for a heading in between.
    place = replace(scope, section=Section.ACTIONS) if neighbours.continues(candidate) else scope
    names = {*line_features(candidate), *neighbours.features(candidate, place)}
    return Features((form_of(candidate, place.section),), names)


def score_line(candidate: Candidate, scope: Scope, neighbours: Neighbours, scorer: Scorer[Candidate]) -> None:
    """Scores a line that is read whole. What the GM has typed is an action, whatever the weights make of it."""
    if candidate.segment.line.by_gm and not candidate.is_blank:
        candidate.score = inf
    elif _could_be_action(candidate, scope):
        candidate.is_expected = _is_expected(candidate, scope, neighbours)
        groups, names = _features(candidate, scope, neighbours)
        if (naming := candidate.naming) and not candidate.prefix.tag:
            segment, first, end = candidate.segment, candidate.prefix.end, len(candidate.segment.words)
            mention = Mention(segment, naming.action, naming.strength, first + naming.start, first + naming.end)
            names = {*names, *word_features(mention, Clause(segment, first, end, first, end, (), ()))}
        # What is learnt from sentences must not unsettle a plainly tagged line.
        shared = () if groups[0] in ("firm", "misplaced") else ("any",)
        candidate.score = scorer(candidate, Features((*groups, *shared), names))


def _is_object(mention: Mention, verb: Mention) -> bool:
    """Whether an action is named only as what another is about, as in "investigates the theft of our treasure"."""
    words = mention.segment.words
    between = words[verb.end : mention.start]
    if not 0 < len(between) <= _LONGEST_LINK or any(word.is_mark for word in between):
        return False
    lead = between[-2:] if has_kind(words[mention.end : mention.end + 1], "OF") else between[-1:]
    return any(word.key in _DETERMINERS or word.text.endswith(("'s", "’s")) for word in lead)


def score_clause(
    readings: dict[Mention, Candidate],
    clauses: Sequence[Clause],
    scope: Scope,
    neighbours: Neighbours,
    scorer: Scorer[Mention],
) -> list[Choice]:
    """Scores the `readings` of the last of a line's clauses, and returns the choices among them."""
    choices = choose(clauses, lambda mention: _features(readings[mention], scope, neighbours), scorer)
    verbs = [choice.mention for choice in choices if choice.is_taken and choice.mention.sign != "noun"]
    choices = [each for each in choices if not any(_is_object(each.mention, verb) for verb in verbs)]
    for choice in choices:
        candidate, rival = readings[choice.mention], choice.rival
        candidate.is_expected = _is_expected(candidate, scope, neighbours)
        candidate.score, candidate.rival = choice.score, (rival.mention.action.name, rival.score) if rival else None
    return choices


def _names_by_score(line: Candidate, scorer: Scorer[Mention]) -> list[Choice]:
    """Returns the actions of its attribute that a tagged line's first clause may order, the likeliest first."""
    clauses = clauses_of(line.segment, line.vocabulary, line.prefix.after_marker)
    first = next((clause for clause in clauses if clause.end > line.prefix.end), None)
    if first is None:
        return []
    fitting = [
        mention
        for mention in first.mentions
        if mention.action.attribute in (line.attribute, None) and mention.action.id not in (OTHER, SECRET)
        if mention.start >= line.prefix.end and not mention.action.special
    ]
    features = Features(("unnamed action",), {"unnamed action: any", *line_features(line)})
    return sorted(choose([replace(first, mentions=fitting)], lambda _: features, scorer), key=lambda each: -each.score)


def name_by_weights(taken: Sequence[Candidate], scorer: Scorer[Mention]) -> Iterator[tuple[Candidate, str]]:
    """Names the tagged actions that no cue names, and yields each that may mean another, with the reason.

    A special action is never found so, since a wrong guess at one would accuse the player of lacking its score.
    """
    for line in taken:
        is_unnamed = not (line.naming or line.prefix.special or line.segment.line.by_gm)
        best = next(iter(_names_by_score(line, scorer)), None) if is_unnamed else None
        if best is None or best.score <= -CLOSE:
            continue
        mention, start = best.mention, line.prefix.end
        if not best.is_taken:
            yield line, Doubt.MAY_BE_ANOTHER.format(mention.action.name)
            continue
        line.rename(NameMatch(mention.action, False, False, mention.start - start, mention.end - start))
        if best.rival and best.rival.score > best.score - _SURE_NAME:
            yield line, Doubt.MAY_BE_ANOTHER.format(best.rival.mention.action.name)
        elif best.score < _SURE_NAME:
            yield line, Doubt.MAY_BE_FLAVOUR
