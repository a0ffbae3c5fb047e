"""Scores each line or clause for whether it gives an action, by the weights that are fitted to the case book."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from grammar.lexer.vocabulary import OTHER, SECRET
from grammar.lines.sections import NOT_ORDERS, Scope, Section
from grammar.phrases.action_names import NameMatch
from grammar.phrases.line_prefix import odd_tag_end
from grammar.prose.choice import Choice, choose
from grammar.prose.features import word_features
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.scoring.weights import Features, Scorer
from grammar.tagged.candidates import Candidate
from grammar.tagged.features import form_of, line_features
from grammar.tagged.forms import is_firm, is_label
from grammar.tagged.neighbours import Neighbours

MODEL = "tagged"
_SURER = 3


def _could_be_action(candidate: Candidate, scope: Scope) -> bool:
    """Whether a line has any of the signs without which it is not worth scoring."""
    may_be_item = scope.section is Section.ACTIONS and candidate.is_terse
    is_marked = candidate.attribute or candidate.prefix.is_listed or candidate.segment.text.startswith("[")
    return not candidate.is_blank and bool(candidate.naming or is_marked or may_be_item)


def _is_set_as_action(candidate: Candidate) -> bool:
    """Whether a whole line has a tag, known or not, or opens with an action's name."""
    has_tag = is_firm(candidate) or odd_tag_end(candidate.segment.words, candidate.prefix.after_marker) is not None
    return not candidate.clause and (has_tag or (candidate.is_order and candidate.is_terse and not is_label(candidate)))


def _features(candidate: Candidate, scope: Scope, neighbours: Neighbours) -> Features:
    """Returns the features that a candidate has as a line, and notes whether its place makes it `is_expected`."""
    # The list's next number is still in the list, whatever was taken for a heading in between.
    is_next = neighbours.continues(candidate)
    is_named = scope.section is Section.ACTIONS and _is_set_as_action(candidate)
    is_listed = is_named or (scope.section not in NOT_ORDERS and neighbours.is_among_tagged(candidate))
    candidate.is_expected = is_next or (is_listed and not neighbours.repeated_action(candidate))
    place = replace(scope, section=Section.ACTIONS) if is_next else scope
    names = {*line_features(candidate), *neighbours.features(candidate, place)}
    return Features((form_of(candidate, place.section),), names)


def score_line(candidate: Candidate, scope: Scope, neighbours: Neighbours, scorer: Scorer[Candidate]) -> None:
    """Scores a line that is read whole. What the GM has typed is an action, whatever the weights make of it."""
    if candidate.segment.line.by_gm and not candidate.is_blank:
        candidate.score = inf
    elif _could_be_action(candidate, scope):
        groups, names = _features(candidate, scope, neighbours)
        if (naming := candidate.naming) and not candidate.prefix.tag:
            segment, first, end = candidate.segment, candidate.prefix.end, len(candidate.segment.words)
            mention = Mention(segment, naming.action, naming.strength, first + naming.start, first + naming.end)
            names = {*names, *word_features(mention, Clause(segment, first, end, first, end, (), ()))}
        # What is learnt from sentences must not unsettle a plainly tagged line.
        shared = () if groups[0] in ("firm", "misplaced") else ("any",)
        candidate.score = scorer(candidate, Features((*groups, *shared), names))


def score_clause(
    readings: dict[Mention, Candidate],
    clauses: Sequence[Clause],
    scope: Scope,
    neighbours: Neighbours,
    scorer: Scorer[Mention],
) -> list[Choice]:
    """Scores the `readings` of the last of a line's clauses, and returns the choices among them."""
    choices = choose(clauses, lambda mention: _features(readings[mention], scope, neighbours), scorer)
    for choice in choices:
        candidate, rival = readings[choice.mention], choice.rival
        candidate.score, candidate.rival = choice.score, (rival.mention.action.id, rival.score) if rival else None
    return choices


def name_by_weights(line: Candidate, scorer: Scorer[Mention]) -> None:
    """Names a tagged action that no cue names, if its first clause more likely than not orders one of its attribute.

    A special action is never found so, since a wrong guess at one would accuse the player of lacking its score.
    """
    clauses = clauses_of(line.segment, line.vocabulary, line.prefix.after_marker)
    first = next((clause for clause in clauses if clause.end > line.prefix.end), None)
    if first is None or line.segment.line.by_gm:
        return
    fitting = [
        mention
        for mention in first.mentions
        if mention.action.attribute in (line.attribute, None) and mention.action.id not in (OTHER, SECRET)
        if mention.start >= line.prefix.end and not mention.action.special
    ]
    features = Features(("unnamed action",), {"unnamed action: any", *line_features(line)})
    choices = choose([replace(first, mentions=fitting)], lambda _: features, scorer)
    if best := max((choice for choice in choices if choice.is_taken), key=lambda choice: choice.score, default=None):
        mention, start = best.mention, line.prefix.end
        line.rename(NameMatch(mention.action, False, False, mention.start - start, mention.end - start))
        # Flavour uses the game's words so often that this must be surer than other readings.
        line.rival = OTHER, line.score - best.score / _SURER
