"""Decides what to ask about in a game of tagged lines: close calls, unclear numbers and turns of odd length."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from grammar.lexer.vocabulary import OTHER
from grammar.lexer.words import has_kind
from grammar.phrases.scanned_line import HIGHEST_BARE_TOTAL
from grammar.scoring.doubt import Doubt, close_call
from grammar.tagged.candidates import Candidate
from grammar.tagged.clauses import tags_in
from grammar.tagged.forms import is_firm, is_label

# Where a turn has more actions than most, or fewer, a line within this much of even may be why.
_WIDE = 3.0
# A smaller number after a total is a price, a rank or the next number of a list.
_LOWEST_OTHER_TOTAL = 6
_NOT_NOW = re.compile(
    r"(?i)\b(?:(?:next|last|previous) (?:round|turn)|later|if|until|not|never|cannot|spent|used|sav\w+)\b|n['’]t|\?"
)
_SPENDS = re.compile(r"(?i)\b(?:spend|spends|spending|use|uses|using) (?:\S+ ){0,4}?(?:special\b|[a-z]+ ?(?:5|10)\b)")
_SCORE, _COUNT = attrgetter("score"), attrgetter("count")


def _has_mechanics(candidate: Candidate) -> bool:
    """Whether a line opens with an action's name, or gives a roll or a place that it calls a region or a site."""
    opens_line = candidate.is_order and not (candidate.clause or is_label(candidate))
    has_place = bool(candidate.details.regions) and candidate.segment.has("REGION", "SITE")
    return opens_line or has_place or bool(candidate.details.totals)


def _of_long_turn(taken: Sequence[Candidate], surplus: int) -> Iterator[tuple[Candidate, str]]:
    for candidate in sorted(taken, key=_SCORE)[:surplus]:
        if candidate.score < _WIDE and not candidate.prefix.tag:
            yield candidate, Doubt.TURN_IS_LONG


def _of_short_turn(taken: Sequence[Candidate], unused: Sequence[Candidate]) -> Iterator[tuple[Candidate, str]]:
    yield from ((candidate, Doubt.MAY_BE_SEVERAL) for candidate in taken if candidate.may_be_several)
    # Except among other orders in sentences, one is story unless it has an action's name and its target or roll.
    is_prose = bool(taken) and not any(map(is_firm, taken))
    named = (each for each in unused if is_prose or is_firm(each) or (each.is_outright and _has_mechanics(each)))
    if (best := max(named, key=_SCORE, default=None)) and best.score > -_WIDE:
        yield best, Doubt.TURN_HAS_ROOM


def _of_fields(order: Candidate, guess: str | None) -> str | None:
    """Returns why the target or the total of a rolled action may be another than was read, if it may."""
    found = order.details
    if not order.kind.rolled or order.kind.id == OTHER:
        return None
    if found.several and order.count == 1:
        return Doubt.SEVERAL_TARGETS
    if guess:
        return None
    if max(found.totals, default=0) > 2 * HIGHEST_BARE_TOTAL:
        return Doubt.HIGH_TOTAL.format(max(found.totals))
    explained = {*found.totals[: order.count], *found.opposing_totals}
    if others := [n for n in (*found.other_totals, *found.totals) if n >= _LOWEST_OTHER_TOTAL and n not in explained]:
        return Doubt.OTHER_TOTAL.format(found.totals[0], others[0])
    is_aimed = order.kind.target in ("region", "slot")
    if is_aimed and (regions := [*dict.fromkeys(found.regions)])[order.count :]:
        return Doubt.OTHER_REGION.format(regions[0], regions[-1])
    placed = {*map(str, found.totals), *found.regions}
    spare = [n for n in found.spare.numbers if str(n) not in placed and (is_aimed or n <= HIGHEST_BARE_TOTAL)]
    is_whole = bool(found.regions or not is_aimed) and bool(found.totals or order.links)
    if spare := [number for number in spare if not is_whole or number >= _LOWEST_OTHER_TOTAL]:
        return Doubt.SPARE_NUMBER.format(spare[0])
    return None


def _of_tags(taken: Sequence[Candidate]) -> Iterator[tuple[Candidate, str]]:
    """Yields an order of each line that has more tags than orders: the one with the tag that is left over."""
    for whole, group in groupby(taken, attrgetter("whole")):
        on_line = list(group)
        tags, words = tags_in(whole.words), whole.words
        if whole.prefix.tag not in (None, "trailing"):
            # After "[Military]", a "(Military 5)" gives the tier or a commander's score.
            later = (n for n in tags if n > whole.prefix.end)
            tags = [0, *(n for n in later if words[n].attribute != whole.prefix.attribute or words[n + 1].text == "]")]
        if len(tags) > sum(map(_COUNT, on_line)) and not whole.line.by_gm:
            yield max(on_line, key=lambda each: len(tags_in(each.segment.words)) - each.count), Doubt.TAG_LEFT_OVER


def _claims_special(candidate: Candidate) -> bool:
    """Whether its sentence spends a special, or names a special action along with a tier, in the present."""
    clause, words = candidate.clause, candidate.whole.words
    sentence = words[clause.sentence_start : clause.sentence_end] if clause else words
    text = candidate.whole.line.text[sentence[0].start : sentence[-1].end]
    has_tier = any(a.is_a("ATTRIBUTE") and b.is_a("TIER", "SPECIAL") for a, b in pairwise(sentence))
    is_named = bool(candidate.kind.special) and candidate.is_outright
    signs = has_tier, is_named, bool(_SPENDS.search(text))
    return (sum(signs) > 1 or (signs[-1] and has_kind(sentence, "SPECIAL"))) and not _NOT_NOW.search(text)


def unused_specials(taken: Sequence[Candidate], story: Sequence[Candidate]) -> dict[Candidate, str]:
    """Returns the likeliest reading of each sentence of `story` that claims a special action, and gave no action."""
    ordered, kinds = {(each.whole, each.sentence_start) for each in taken}, {each.kind.id for each in taken}
    spent = {each.kind.attribute for each in taken if each.kind.special or each.prefix.special}
    likeliest = {
        (each.whole, each.sentence_start): each
        for each in sorted(story, key=lambda each: (bool(each.kind.special), each.score))
        if _claims_special(each)
    }
    return {
        each: Doubt.SPENDS_SPECIAL
        for sentence, each in likeliest.items()
        if sentence not in ordered and (each.kind.id not in kinds if each.kind.special else not spent)
    }


def doubts_of_lines(
    taken: Sequence[Candidate],
    attached: Sequence[Candidate],
    unused: Sequence[Candidate],
    usual: int,
    is_turn: bool,
    has_story: bool,
) -> dict[Candidate, str]:
    """Returns each candidate that may be an action and is not counted, or the reverse, with the reason.

    Those that were not `taken` for actions are `attached` to one or read as a non-action, or else are `unused`.
    `is_turn` is whether something besides its actions, such as the ruler's scores, shows the post to be a turn.
    It `has_story` if a line below its first action was taken for that.
    """
    found, count = dict(_of_tags(taken)), sum(map(_COUNT, taken))
    if count > usual:
        found.update(_of_long_turn(taken, count - usual))
    elif count < usual and (taken or is_turn):
        found.update(_of_short_turn(taken, unused))
    found |= {each: why for each in (*attached, *unused) if (why := close_call(min(each.score, 0), None))}
    expected = (each for each in (*unused, *filter(is_firm, attached)) if each.is_expected)
    found |= dict.fromkeys(expected, Doubt.AMONG_THE_ACTIONS)
    found |= {candidate: reason for candidate in taken if (reason := close_call(candidate.score, candidate.rival))}
    in_prose = [
        candidate for candidate in taken if candidate.clause and not (candidate.is_order or candidate.attribute)
    ]
    says_more = has_story or any(has_kind(candidate.words[:-1], "JOINER", "COMMA", "STOP") for candidate in in_prose)
    if in_prose and not found and (count > usual or (count < usual and says_more)):
        # An order in words that no cue knows leaves no candidate to doubt.
        found[in_prose[-1]] = Doubt.COUNT_IS_ODD.format(count, usual)
    return found


def questions(
    taken: Sequence[Candidate], of_lines: Mapping[Candidate, str], guesses: Mapping[Candidate, str]
) -> tuple[dict[Candidate, str], list[Candidate]]:
    """Returns the one reason to ask about each doubtful action, and the likeliest reading of each other doubtful line.

    `guesses` are those that naming the actions and settling their fields took.
    """
    reasons, unread, on_line = dict(guesses), {}, {each.whole: each for each in taken}
    # Where one line has several doubts, the likeliest comes last, and so is the one that is asked.
    for candidate in sorted(of_lines, key=_SCORE):
        if candidate in taken:
            reasons[candidate] = of_lines[candidate]
        elif counted := on_line.get(candidate.whole):
            reasons[counted] = Doubt.MAY_ALSO_ORDER.format(candidate.kind.name)
        else:
            unread[candidate.whole] = candidate
    reasons |= {order: reason for order in taken if (reason := _of_fields(order, reasons.get(order)))}
    return {order: str(reason) for order, reason in reasons.items()}, list(unread.values())
