"""The features of a line or a clause by itself: the names that `weights.toml` gives a weight to."""

from collections.abc import Iterator, Mapping
from functools import cache

from grammar.lexer.cues import Cues, stem
from grammar.lexer.vocabulary import SECRET
from grammar.lexer.words import Words, english, has_kind, letter_words
from grammar.lines.sections import NOT_ORDERS, Section
from grammar.phrases.action_names import NameMatch
from grammar.phrases.line_prefix import odd_tag_end
from grammar.tagged import forms
from grammar.tagged.candidates import Candidate

_FIRST_WORDS = ("ORDER", "NUMBER", "SITE", "REGION", "ARTICLE", "FILLER", "ROLL", "DETAIL", "ROUND", "RETRACTS")
_TERMS = ("ACTION", "ACTIONS", "SPECIAL", "ROLL", "ROUND", "ATTRIBUTE", "DIRECTION", "COLON", "TN", "SPENT")


def true_ones(features: Mapping[str, object]) -> Iterator[str]:
    return (name for name, holds in features.items() if holds)


def form_of(candidate: Candidate, section: Section) -> str:
    """Returns the kind of line. A feature has a weight for each kind, besides one that they share."""
    if candidate.clause:
        return "order" if candidate.is_order else "prose"
    if section in (*NOT_ORDERS, Section.NON_ACTIONS):
        return "misplaced"
    if forms.is_firm(candidate):
        return "firm"
    if candidate.prefix.tag and not candidate.segment.is_bracketed:
        return "tagged"
    return "headed" if candidate.attribute else "order" if candidate.is_order else "unnamed"


@cache
def _moods() -> Cues[str]:
    return Cues.of(english()["moods"] | english()["sentence_marks"])


def moods_in(words: Words) -> list[str]:
    return [hit.meaning for hit in _moods().find(words)]


def _line_features(candidate: Candidate) -> Iterator[str]:
    prefix, segment = candidate.prefix, candidate.segment
    yield f"tag {prefix.tag}"
    yield f"length {min(len(candidate.letter_words).bit_length(), 6)}"
    yield from (f"opens with {kind}" for kind in _FIRST_WORDS if candidate.words[0].is_a(kind))
    yield from (f"has {kind}" for kind in _TERMS if segment.has(kind))
    if prefix.tag:
        yield from (f"line in mood {mood}" for mood in moods_in(candidate.words[:12]))
    yield from true_ones(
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
        }
    )


def _fit_features(candidate: Candidate) -> Iterator[str]:
    """Yields how well the line's targets and claims fit the action that it is read as."""
    kind, found, naming = candidate.kind, candidate.details, candidate.naming
    yield "unnamed" if naming is None else f"{naming.strength}, {'leading' if naming.leads else 'later'}"
    is_aimed = bool(found.regions or found.slots or found.direction)
    reports = found.has_claim or candidate.links or candidate.segment.has("SUCCESS", "FAILURE")
    yield f"target {kind.target}, {'given' if is_aimed else 'not given'}"
    yield f"{'rolled' if kind.rolled else 'unrolled'}, {'with' if reports else 'without'} a report"
    yield from true_ones(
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
        }
    )


def _sentence_features(candidate: Candidate, naming: NameMatch) -> Iterator[str]:
    """Yields the mood of the sentence around an action's name, and the words that it stands among."""
    own, earlier = (candidate.clause.words, candidate.clause.before) if candidate.clause else (candidate.words[:40], ())
    before, name, kind = letter_words(own[: naming.start]), letter_words(own[naming.start : naming.end]), candidate.kind
    yield from (f"mood {mood}" for mood in moods_in(own))
    yield from (f"mood {mood} before the name" for mood in moods_in((*earlier, *own[: naming.start])))
    yield f"{min(len(before).bit_length(), 4)} words before"
    yield from (f"after {word.key}" for word in before[-1:])
    yield from (f"before the name, {word.key}" for word in before[-4:])
    yield from (f"name ends in {end}" for end in ("ed", "ing", "s") if name and name[0].key.endswith(end))
    yield f"{kind.id}, {naming.strength}"
    if candidate.clause:
        yield from (f"{kind.id} with {stem(word.key)}" for word in letter_words(own) if not word.is_a("ARTICLE"))
        yield from (f"line opens in mood {mood}" for mood in moods_in(candidate.whole.words[:8]))
        yield from true_ones({"line has results": candidate.whole.has("SUCCESS", "FAILURE", "ROLL")})
        yield from true_ones({"opens its sentence": not earlier, "asks": own[-1].text == "?"})
        yield from true_ones({"in quotes": sum(word.text in '"“”' for word in (*earlier, *own[: naming.start])) % 2})


def own_features(candidate: Candidate) -> Iterator[str]:
    yield from _line_features(candidate)
    yield from _fit_features(candidate)
    if candidate.naming and (candidate.clause or not candidate.prefix.tag):
        yield from _sentence_features(candidate, candidate.naming)
