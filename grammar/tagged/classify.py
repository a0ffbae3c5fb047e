"""Scores each line or clause for whether it gives an action, by the weights that are fitted to the case book."""

import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from math import inf

from grammar.lines.sections import Scope, Section
from grammar.phrases.line_prefix import odd_tag_end
from grammar.tagged.candidates import Candidate
from grammar.tagged.features import form_of, own_features
from grammar.tagged.forms import is_firm, is_label
from grammar.tagged.neighbours import Neighbours

# Takes a candidate and its features, and gives the logarithm of the odds that it is an action.
Scorer = Callable[[Candidate, Collection[str]], float]


@cache
def _weights() -> Mapping[str, float]:
    return tomllib.loads(files("grammar.tagged").joinpath("weights.toml").read_text("utf-8"))


def by_weights(_: Candidate, features: Collection[str]) -> float:
    weights = _weights()
    return sum(weights.get(feature, 0) for feature in features)


def _could_be_action(candidate: Candidate, scope: Scope) -> bool:
    """Whether a line has any of the signs without which it is not worth scoring."""
    may_be_item = scope.section is Section.ACTIONS and candidate.is_terse
    is_marked = candidate.attribute or candidate.prefix.is_listed or candidate.segment.text.startswith("[")
    return not candidate.is_blank and bool(candidate.naming or is_marked or may_be_item)


def _is_set_as_action(candidate: Candidate) -> bool:
    """Whether a whole line has a tag, known or not, or opens with an action's name."""
    has_tag = is_firm(candidate) or odd_tag_end(candidate.segment.words, candidate.prefix.after_marker) is not None
    return not candidate.clause and (has_tag or (candidate.is_order and candidate.is_terse and not is_label(candidate)))


def likeliest(readings: Sequence[Candidate], scope: Scope, neighbours: Neighbours, scorer: Scorer) -> Candidate:
    """Scores the readings of one line or clause, and returns the best, which notes the next best as its `rival`.

    What the GM has typed as a line's reading is an action, whatever the weights make of it.
    """
    for candidate in readings:
        if _could_be_action(candidate, scope):
            # The list's next number is still in the list, whatever was taken for a heading in between.
            is_next = neighbours.continues(candidate)
            place = replace(scope, section=Section.ACTIONS) if is_next else scope
            form = form_of(candidate, place.section)
            names = (*own_features(candidate), *neighbours.features(candidate, place))
            # What is learnt from sentences must not unsettle a plainly tagged line.
            shared = () if form in ("firm", "misplaced") else names
            features = dict.fromkeys((form, *shared, *(f"{form}: {name}" for name in names)))
            candidate.score = scorer(candidate, features)
            is_named = scope.section is Section.ACTIONS and _is_set_as_action(candidate)
            candidate.is_expected = is_next or (is_named and not neighbours.repeated_action(candidate))
    best, *others = sorted(readings, key=lambda candidate: -candidate.score)
    if best.segment.line.by_gm and not best.is_blank:
        best.score = inf
    best.rival = others[0] if others else None
    return best
