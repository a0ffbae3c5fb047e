"""Settles the targets and claims of a post's actions, once it is known which lines and clauses are actions."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from grammar.lexer.cues import english_cues
from grammar.lexer.words import Words, bracket_depths, letter_words, skip_kinds
from grammar.phrases.action_names import action_names
from grammar.phrases.details import Details, read_details
from grammar.phrases.scanned_line import ScannedLine
from grammar.scoring.doubt import Doubt
from grammar.tagged.candidates import Candidate

# The actions whose fields took a guess, each with the reason to ask about it.
Guesses = Iterator[tuple[Candidate, str]]

_MOST_WORDS_BETWEEN_TARGETS = 2
_BETWEEN_TARGETS = ("ARTICLE", "IN", "JOINER", "FILLER", "ONE", "SITE", "SITE_KIND", "REGION", "COMPASS", "DIRECTION")


def _take_attribute(order: Candidate) -> None:
    """Takes the attribute that stands beside the name of an action that has none, as in "our Industry project"."""
    names = action_names(order.vocabulary)
    for n, word in enumerate(order.words):
        if word.is_a("ATTRIBUTE") and order.kind.id in names.mentions(order.words[max(n - 2, 0) : n + 3]):
            is_label = word.text[0].isupper() or order.kind.id in names.mentions(order.words[n + 1 : n + 2])
            order.attribute = order.attribute or (word.attribute if is_label else None)


def _reports(order: Candidate) -> Iterator[tuple[Words, Details]]:
    """Yields an order's words in runs that end with a total's bracket or sentence, each with what it gives."""
    start, depths = 0, bracket_depths(order.words)
    for end, word in enumerate(order.words, 1):
        ends = (word.is_a("CLOSE", "STOP") and not depths[end - 1]) or end == len(order.words)
        if ends and (found := order.read(order.segment, order.words[start:end])).totals:
            yield order.words[start:end], found
            start = skip_kinds(order.words, "STOP", start=end)


def _words_before_target(words: Words) -> int:
    """Returns how many words of their own come before the first number: one in "and the school at 164"."""
    first = next((n for n, word in enumerate(words) if word.is_a("NUMBER")), 0)
    return sum(not word.is_a(*_BETWEEN_TARGETS) for word in letter_words(words[:first]))


def _share_out_totals(order: Candidate) -> Guesses:
    """Makes "converts 18 (13) and 19 (9)" two actions, and otherwise keeps only the claims next to the name."""
    reports = [(words, found) for words, found in _reports(order) if words[-1].end > order.name_start]
    if not reports:
        return
    own, (_, first), later = order.details, reports[0], []
    for words, found in reports[1:]:
        is_aimed = len(found.regions) == 1 and bool(found.slots) == bool(first.slots)
        is_aimed = bool(found.direction) if order.kind.target == "direction" else is_aimed and bool(first.regions)
        if not is_aimed or _words_before_target(words) > _MOST_WORDS_BETWEEN_TARGETS:
            break
        later.append((words, found))
    if order.kind.target not in ("region", "slot"):
        later = []
    series = [first, *(found for _, found in later)]
    if any(len(found.totals) > 1 for found in series) or not (later or order.clause):
        return
    own.regions = [region for found in series for region in found.regions[:1]] or own.regions
    own.slots = [slot for found in series for slot in found.slots[:1]] or own.slots
    if order.kind.target == "direction":
        own.regions, own.direction = first.regions, first.direction or own.direction
    totals = [found.totals[0] for found in series]
    own.other_totals = [total for total in own.totals if total not in totals and str(total) not in own.regions]
    own.totals, own.repeat, own.several = totals, len(series), first.several
    own.results = [found.results[-1] if found.results else found.spare.result for found in series]
    own.spare, own.roll = first.spare, first.roll
    if any(_words_before_target(words) for words, _ in later):
        yield order, Doubt.EACH_TARGET.format(len(series))


def _prefer_own_clause(order: Candidate) -> Guesses:
    """Puts the region in an order's own clause before one that only leads up to it in the sentence."""
    found, start = order.details, order.clause.words[0].start - order.start_in_line if order.clause else 0
    own = order.read(order.segment, [word for word in order.words if word.start >= start])
    if own.regions and own.regions[0] != found.regions[0]:
        yield order, Doubt.OTHER_REGION.format(own.regions[0], found.regions[0])
        found.regions, found.slots = own.regions, own.slots or found.slots


def _take_spare(order: Candidate) -> Guesses:
    found, spare = order.details, order.details.spare
    if not found.regions and spare.region and order.kind.target in ("region", "slot"):
        found.regions = [spare.region]
    if not found.totals and spare.total:
        found.totals = [spare.total]
    if not found.results and spare.result and order.count == 1:
        found.results = [spare.result]
    has_target = bool(found.regions) or order.kind.target not in ("region", "slot")
    if has_target and len(spare.numbers) == 1 and not (found.has_claim or order.links or order.clause):
        # In "stabilize 18, 8 sadface" the number has a remark after it, and nothing else can be the total.
        set_off = (b.value for a, b in pairwise(order.words) if a.is_a("COMMA", "SEPARATOR") and b.is_a("TOTAL"))
        if (total := spare.numbers[0]) in set_off and total > 1:
            found.totals = [total]
            yield order, Doubt.MAY_BE_NO_TOTAL.format(total)


def _take_region_from_before(order: Candidate) -> Guesses:
    """Takes the region that "there" or "its holy site" points back to."""
    if not english_cues("pointing_back").find(order.words[: order.first_sentence_end]):
        return
    whole = order.whole
    before = [word for word in whole.words if word.end <= order.name_start + order.start_in_line]
    places = ScannedLine(whole.line, before).named("region", "dotted", "placed")
    if places and (place := places[-1].get("PLACE")):
        order.details.regions = [place.key]
        yield order, Doubt.EARLIER_REGION.format(place.key)


def _hand_back_totals(earlier: Sequence[Candidate], order: Candidate) -> Guesses:
    """Gives the totals in the sentences after a line's `order` to the orders on that line that have none, in turn."""
    wanting = [each for each in earlier if each.kind.rolled and not (each.details.has_claim or each.links)]
    end = order.first_sentence_end
    if not wanting or end == len(order.words):
        return
    report = read_details(order.segment.line, order.words[end:], "none", True, order.vocabulary)
    totals = report.totals or ([report.spare.total] if report.spare.total else [])
    if order.kind.rolled and not order.read(order.segment, order.words[:end]).totals:
        if len(totals) < 2 and not (totals and wanting[-1].sentence_start == order.sentence_start):
            return
        wanting.append(order)
    fits = len(totals) == sum(each.count for each in wanting)
    results = report.results if len(report.results) == len(totals) else []
    if fits and not order.kind.rolled:
        order.details.results = []
    for each in wanting if fits else ():
        count, found = each.count, each.details
        found.totals, totals, found.results, results = totals[:count], totals[count:], results[:count], results[count:]
        found.other_totals = []
    if report.totals and (len(wanting) > 1 or not fits):
        yield wanting[0], Doubt.SHARED_TOTALS


def settle_fields(taken: Sequence[Candidate]) -> Guesses:
    """Completes the details of the actions, and yields each guess that this takes."""
    for order in taken:
        found = order.details
        if order.naming and not (order.attribute or order.kind.attribute):
            _take_attribute(order)
        if order.kind.rolled and order.count == 1 and len(found.totals) > 1 and not (order.more or found.restated):
            yield from _share_out_totals(order)
        if order.kind.rolled:
            yield from _take_spare(order)
        if order.clause and order.kind.target in ("region", "slot"):
            if not found.regions:
                yield from _take_region_from_before(order)
            elif order.count == 1 and len(set(found.regions)) > 1:
                yield from _prefer_own_clause(order)
    for _, group in groupby(taken, key=lambda order: order.whole):
        on_line = list(group)
        for n, order in enumerate(on_line):
            yield from _hand_back_totals(on_line[:n], order)
