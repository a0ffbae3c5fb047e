"""What a line's own form says about whether it is an action, wherever it stands."""

from grammar.lexer.words import spoken
from grammar.tagged.candidates import Candidate

_NOT_IMPERATIVE = ("ed", "ing", "'s", "ds", "ts", "ns", "ks")


def tag_stands_apart(draft: Candidate) -> bool:
    """Tells "Faith Convert 12" from "Faith is a slow crop". Only a tag with no separator can fail this."""
    if draft.head.tag != "loose":
        return True
    line, first = draft.segment.line, draft.words[0]
    tag = draft.segment.words[draft.head.after_marker]
    coloured = line.emphasized_at(tag.start) and not line.emphasized_at(first.start)
    return coloured or draft.head.special or first.text[0].isupper() or (draft.number is not None and draft.leads)


def is_firm(draft: Candidate) -> bool:
    """Whether a line is beyond doubt a tagged action."""
    head = draft.head
    trailing = head.tag == "trailing"
    if head.tag is None or draft.is_blank or (trailing and draft.segment.bracketed and not draft.is_order):
        return False
    if draft.explained_below or head.tag == "bracketed":
        return True
    if draft.is_order or (draft.leads and tag_stands_apart(draft)):
        return not trailing or draft.terse or head.listed or draft.details.has_claim
    if not tag_stands_apart(draft) or (trailing and not (head.listed or draft.naming)):
        return False
    if draft.naming and draft.naming.outright and (draft.details.regions or (trailing and draft.terse)):
        return True
    return head.number is not None or (head.special and draft.naming is not None) or draft.details.has_claim


def is_question(draft: Candidate) -> bool:
    if "?" not in draft.segment.text or draft.head.tag not in (None, "loose") or draft.details.results:
        return False
    asks_in_passing = draft.head.listed and draft.words[-1].text != "?"
    return not (draft.is_order and (draft.terse or asks_in_passing))


def is_speech(draft: Candidate) -> bool:
    return draft.segment.text[0] in '"“' and draft.segment.text[-1] in '"”'


def is_label(draft: Candidate) -> bool:
    """Whether the action's name only labels what follows, as in "Embassy: Slag"."""
    return draft.naming is not None and any(word.is_a("COLON", "ROLL") for word in draft.words[draft.naming.end :][:1])


def is_imperative(draft: Candidate) -> bool:
    """Tells "Raid TP 2" from "A raid on the shed" and "Raids were common"."""
    first = spoken(draft.words)[0]
    return not (first.is_a("ARTICLE") or first.key.endswith(_NOT_IMPERATIVE) or draft.words[-1].text == "?")


def is_nil_entry(draft: Candidate) -> bool:
    """Whether the line says that there is no such thing, as in "Trade Route: none" or "Raise no unit"."""
    if draft.naming is None or draft.head.tag or draft.details.has_claim:
        return False
    words, start, end = draft.words, draft.naming.start, draft.naming.end
    verb_and_object = words[start : max(end, start + 2)]
    denied = any(word.is_a("NOT") for word in verb_and_object) and not draft.segment.has("NUMBER", "ROLL")
    rest = spoken(words[end:])
    return denied or (is_label(draft) and len(rest) == 1 and rest[0].is_a("SPENT"))


def is_quantity(draft: Candidate) -> bool:
    """Whether what follows the tag is only an amount, as in "Military: 3 units"."""
    return draft.words[0].is_a("NUMBER", "PLUS") and not (draft.naming and draft.details.regions)


def is_title(draft: Candidate) -> bool:
    """Whether a line is short and no sentence."""
    return draft.terse and not draft.segment.has("STOP")
