"""The features of a line or a clause by itself, in a game whose actions have tags."""

from collections.abc import Iterator

from grammar.lexer.cues import stem
from grammar.lexer.vocabulary import SECRET
from grammar.lexer.words import has_kind
from grammar.lines.sections import NOT_ORDERS, Section
from grammar.phrases.line_prefix import odd_tag_end
from grammar.prose.word_sorts import moods_in, size, sorts_in
from grammar.scoring.weights import each, true_ones
from grammar.tagged import forms
from grammar.tagged.candidates import Candidate

_FIRST_WORDS = ("ORDER", "NUMBER", "SITE", "REGION", "ARTICLE", "FILLER", "ROLL", "DETAIL", "ROUND", "RETRACTS")
_TERMS = ("ACTION", "ACTIONS", "SPECIAL", "ROLL", "ROUND", "ATTRIBUTE", "DIRECTION", "COLON", "TN", "SPENT")


def form_of(candidate: Candidate, section: Section) -> str:
    """Returns the kind of line. A feature has a weight for each kind, besides one that they share."""
    if section in (*NOT_ORDERS, Section.NON_ACTIONS):
        return "misplaced prose" if candidate.clause else "misplaced"
    if candidate.clause:
        return "order" if candidate.is_order else "prose"
    if forms.is_firm(candidate):
        return "firm"
    if candidate.prefix.tag and not candidate.segment.is_bracketed:
        return "tagged"
    return "headed" if candidate.attribute else "order" if candidate.is_order else "unnamed"


def _line_features(candidate: Candidate) -> Iterator[str]:
    prefix, segment = candidate.prefix, candidate.segment
    yield from (f"tag: {prefix.tag}", f"length: {size(len(candidate.letter_words))}")
    yield from each("opens with", (kind for kind in _FIRST_WORDS if candidate.words[0].is_a(kind)))
    yield from each("has", (kind for kind in _TERMS if segment.has(kind)))
    if prefix.tag or candidate.clause:
        opening = candidate.whole.words[:8] if candidate.clause else candidate.words[:12]
        yield from each("line's mood", (*moods_in(opening), *sorts_in(opening)))
    if not candidate.naming:
        yield from each(
            "unnamed with", (*sorts_in(candidate.words[:12]), *(stem(w.key) for w in candidate.letter_words[:2]))
        )
    yield from true_ones(
        "form",
        {
            "numbered": prefix.number is not None,
            "bullet": prefix.bullet,
            "marked special": prefix.special,
            "odd tag": odd_tag_end(segment.words, prefix.after_marker) and not prefix.tag,
            "tag apart": prefix.tag and forms.tag_stands_apart(candidate),
            "lower case after the tag": prefix.tag and not segment.text.islower() and candidate.words[0].text.islower(),
            "several sentences": has_kind(candidate.words[:-1], "STOP"),
            "bracketed": segment.is_bracketed,
            "explained below": candidate.explained_below,
            "in a table": len(segment.line.cells) > 1,
            "in a spoiler": segment.line.spoilers,
            "emphasized": segment.line.is_emphasized,
            "ends in a colon": segment.words[-1].is_a("COLON"),
            "terse": candidate.is_terse,
            "title": forms.is_title(candidate),
            "solid": forms.is_solid(candidate),
            "imperative": forms.is_imperative(candidate),
            "label": forms.is_label(candidate),
            "quantity": forms.is_quantity(candidate),
            "question": forms.is_question(candidate),
            "speech": forms.is_speech(candidate),
            "nil entry": forms.is_nil_entry(candidate),
            "on a line with results": candidate.clause and candidate.whole.has("SUCCESS", "FAILURE", "ROLL"),
        },
    )


def _fit_features(candidate: Candidate) -> Iterator[str]:
    """Yields how well the line's targets and claims fit the action that it is read as."""
    kind, found, naming = candidate.kind, candidate.details, candidate.naming
    yield f"naming: {naming.strength}, {'leading' if naming.leads else 'later'}" if naming else "naming: none"
    is_aimed = bool(found.regions or found.slots or found.direction)
    reports = found.has_claim or candidate.links or candidate.segment.has("SUCCESS", "FAILURE")
    yield f"target: {kind.target}, {'given' if is_aimed else 'not given'}"
    yield f"roll: {'needed' if kind.rolled else 'none'}, {'with' if reports else 'without'} a report"
    yield from true_ones(
        "gives",
        {
            "total": found.totals,
            "result": found.results or found.roll,
            "link": candidate.links,
            "slot": found.slots,
            "step": found.step,
            "special action": kind.special,
            "secret action": kind.id == SECRET,
            "misspelt": naming and naming.misspelt,
            "own attribute": candidate.attribute and candidate.attribute == kind.attribute,
            "other attribute": candidate.attribute and kind.attribute not in (None, candidate.attribute),
        },
    )


def line_features(candidate: Candidate) -> Iterator[str]:
    yield from _line_features(candidate)
    yield from _fit_features(candidate)
