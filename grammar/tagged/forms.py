"""What a line's own form says about whether it is an action, wherever it stands."""

from grammar.lexer.words import has_kind, letter_words
from grammar.tagged.candidates import Candidate

_NOT_IMPERATIVE = ("ed", "ing", "'s", "ds", "ts", "ns", "ks")


def tag_stands_apart(candidate: Candidate) -> bool:
    """Whether a tag is set off, as in "Faith Convert 12" and not in "Faith is a slow crop"."""
    if candidate.prefix.tag != "loose":
        return True
    line, first = candidate.segment.line, candidate.words[0]
    tag = candidate.segment.words[candidate.prefix.after_marker]
    coloured = line.is_emphasized_at(tag.start) and not line.is_emphasized_at(first.start)
    return (
        coloured
        or candidate.prefix.special
        or (first.text[0].isupper() and (candidate.is_terse or not line.text.isupper()))
        or (candidate.number is not None and candidate.leads)
    )


def is_firm(candidate: Candidate) -> bool:
    """Whether a line is beyond doubt a tagged action."""
    prefix = candidate.prefix
    trailing = prefix.tag == "trailing"
    if (
        prefix.tag is None
        or candidate.is_blank
        or (trailing and candidate.segment.is_bracketed and not candidate.is_order)
    ):
        return False
    if candidate.explained_below or prefix.tag == "bracketed":
        return True
    if candidate.is_order or (candidate.leads and tag_stands_apart(candidate)):
        return not trailing or candidate.is_terse or prefix.is_listed or candidate.details.has_claim
    if not tag_stands_apart(candidate) or (trailing and not (prefix.is_listed or candidate.naming)):
        return False
    if candidate.is_outright and (candidate.details.regions or (trailing and candidate.is_terse)):
        return True
    return prefix.number is not None or (prefix.special and candidate.naming is not None) or candidate.details.has_claim


def is_question(candidate: Candidate) -> bool:
    if "?" not in candidate.segment.text or candidate.prefix.tag not in (None, "loose") or candidate.details.results:
        return False
    asks_in_passing = candidate.prefix.is_listed and candidate.words[-1].text != "?"
    return not (candidate.is_order and (candidate.is_terse or asks_in_passing))


def is_speech(candidate: Candidate) -> bool:
    return candidate.segment.text[0] in '"“' and candidate.segment.text[-1] in '"”'


def is_label(candidate: Candidate) -> bool:
    """Whether the action's name only labels what follows, as in "Embassy: Slag"."""
    return candidate.naming is not None and has_kind(candidate.words[candidate.naming.end :][:1], "COLON", "ROLL")


def is_imperative(candidate: Candidate) -> bool:
    """Whether a line gives an order, like "Raid TP 2" and unlike "A raid on the shed" or "Raids were common"."""
    first = candidate.letter_words[0]
    return not (first.is_a("ARTICLE") or first.key.endswith(_NOT_IMPERATIVE) or candidate.words[-1].text == "?")


def is_nil_entry(candidate: Candidate) -> bool:
    """Whether the line says that there is no such thing, as in "Trade Route: none" or "Raise no unit"."""
    if candidate.naming is None or candidate.prefix.tag or candidate.details.has_claim:
        return False
    words, start, end = candidate.words, candidate.naming.start, candidate.naming.end
    verb_and_object = words[start : max(end, start + 2)]
    denied = has_kind(verb_and_object, "NOT") and not candidate.segment.has("NUMBER", "ROLL")
    rest = letter_words(words[end:])
    return denied or (is_label(candidate) and len(rest) == 1 and rest[0].is_a("SPENT"))


def is_quantity(candidate: Candidate) -> bool:
    """Whether what follows the tag is only an amount, as in "Military: 3 units"."""
    return candidate.words[0].is_a("NUMBER", "PLUS") and not (candidate.naming and candidate.details.regions)


def is_title(candidate: Candidate) -> bool:
    """Whether a line is short and no sentence."""
    return candidate.is_terse and not candidate.segment.has("STOP")


def is_solid(candidate: Candidate) -> bool:
    """Whether a line would pass for an action with no list around it."""
    has_result = candidate.details.results or candidate.details.roll or candidate.links
    if has_result or candidate.prefix.tag == "bracketed" or candidate.explained_below:
        return True
    if candidate.attribute is not None:
        is_rolled = candidate.naming is not None and bool(candidate.details.totals)
        return candidate.is_order or candidate.prefix.special or is_rolled
    opens = candidate.words[0].is_a("WORD") and not candidate.words[0].is_a("FILLER")
    opens = opens and not (candidate.segment.has("COMMA") and candidate.words[-1].is_a("STOP"))
    labels = candidate.segment.has("COLON") and not candidate.details.totals
    return (
        candidate.is_order and not labels and (opens or candidate.prefix.is_listed or candidate.segment.has("NUMBER"))
    )
