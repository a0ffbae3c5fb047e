"""Reads the counts of a realm's own troops in an order, and how they stand to each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.packs.norbayne.orders import Troops
from engine.packs.norbayne.reading.parsed_line import ParsedLine, arm_in, soldiers_in
from grammar.lexer.words import Words, has_kind, has_word

_BEFORE_ENEMY_TROOPS = ("against", "their", "enemy", "vs", "versus", "facing")
_ON_THE_SPOT = ("there", "here", "already", "stationed", "garrisoned", "garrisoning")
_KEEPING = ("leave", "leaves", "leaving", "keep", "keeps", "keeping", "except", "but")
_STAYING = ("stay", "stays", "staying", "remain", "remains", "behind")
_TROOPS = ("TROOPS", "LAND", "NAVAL", "AERIAL")
_BEFORE_NO_COUNT = ("ATTRIBUTE", "ACTION", "ROUND", "ROLL", "SPECIAL", "HASH", "SLASH", "TN")


def _end_of_order(line: ParsedLine) -> int:
    """Returns the word from which the figures are those of a roll or of losses."""
    return line.first("DICE", "LOSE", "PIPS", default=len(line.words))


def _is_enemys(words: Words, at: int) -> bool:
    signs = (n for n in range(max(0, at - 4), at) if words[n].key in _BEFORE_ENEMY_TROOPS)
    return not all(has_word(words[n:at], "with") for n in signs)


def _loose_figures(line: ParsedLine) -> Iterator[int]:
    """Yields the indexes of the numbers that are no region's and in no phrase, but for one like "2 more"."""
    vague = [p for p in line.phrases_of("troops") if not p.get("MILITIA") and all(p.start != t.at for t in line.troops)]
    vague = [phrase for phrase in vague if not any(map(phrase.get, _TROOPS))]
    # "3 land units + 2 naval" has no bonus, but "3 units (+3 units, +5 Military)" has.
    summed = (p for p in line.phrases_of("bonus") if line.is_at(p.end, *_TROOPS, "FROM", "FRESH"))
    vague += [phrase for phrase in summed if line.is_at(phrase.start - 1, "WORD") and not line.has("ATTRIBUTE")]
    taken = {at for phrase in line.phrases if phrase not in vague for at in range(phrase.start, phrase.end)}
    taken |= {place.at for place in line.places}
    for at in line.where("QUANTITY"):
        is_other = (
            at in taken
            or line.is_at(at - 1, "REACHING")
            or line.is_at(at - 1, *_BEFORE_NO_COUNT)
            or _is_enemys(line.words, at)
        )
        if at < _end_of_order(line) and not is_other:
            yield at


def _is_count(line: ParsedLine, at: int) -> bool:
    """Returns whether a number with no noun counts troops, as in "and 2 more" or "3 from Ash"."""
    after = line.words[at + 1 : at + 2]
    if has_word(after, "hundred") or has_kind(after, *_TROOPS):
        return line.has(*_TROOPS)
    goes_on = has_kind(after, "FRESH", "FROM") or has_word(after, "to", "into", "in", "of", *_ON_THE_SPOT, *_STAYING)
    is_led = has_word(line.words[at - 1 : at], "with", *_KEEPING) and line.words[at].key != "one"
    return bool(line.troops) and (is_led or (goes_on and (line.words[at].key, after[0].key) != ("one", "of")))


def _described(line: ParsedLine, troops: Troops, start: int, end: int) -> Troops:
    """Returns a count with what the words from `start` to `end` say of it."""
    before, after = line.words[max(start, troops.at - 3) : troops.at], line.words[troops.at + 1 : end][:5]
    after = after[: next((n for n, word in enumerate(after) if word.is_a("MARK", "JOINER")), len(after))]
    is_added = has_kind(before, "AND", "PLUS") or has_word(before, "plus", "&", "by") or has_kind(after[:2], "FRESH")
    is_sent = has_word(after, "from") or has_word(before, "send", "sends", "move", "moves", "march", "marches")
    return replace(
        troops,
        is_added=is_added,
        local=has_word(after, *_ON_THE_SPOT) and not is_sent,
        stay=has_word(before[-2:], *_KEEPING) or has_word(after, *_STAYING),
    )


def _is_part(line: ParsedLine, troops: Troops) -> bool:
    """Returns whether a count is some of the one before it, as in "5 units, 3 of them from Ash"."""
    return has_word(line.words[troops.at + 1 : troops.at + 4], "them", "which", "whom", "these")


def _without_totals(line: ParsedLine, counts: Sequence[Troops]) -> Iterator[Troops]:
    """Yields the counts, without the 4 of "4 units: 1 from Ash and 3 from Birch", whose shares tell more."""
    arm = part = None
    for index, whole in enumerate(counts):
        rest = counts[index + 1 :]
        is_split = any(sum(t.soldiers for t in rest[:n]) == whole.soldiers for n in range(2, len(rest) + 1))
        is_share = is_split and (whole.local or rest[0].is_added or has_word(line.words[whole.at : rest[0].at], "from"))
        if is_split and not is_share:
            arm = whole.arm
        elif rest and _is_part(line, rest[0]) and rest[0].soldiers < whole.soldiers:
            arm, part = whole.arm, index + 1
            yield replace(whole, soldiers=whole.soldiers - rest[0].soldiers)
        else:
            yield replace(whole, arm=whole.arm or arm, is_added=whole.is_added or index == part)


def own_troops(line: ParsedLine) -> tuple[Troops, ...]:
    """Returns the troops that are not the enemy's, and not in the sum of a roll."""
    words, end = line.words, _end_of_order(line)
    counts = [troops for troops in line.troops if troops.at < end and not _is_enemys(words, troops.at)]
    loose = (at for at in _loose_figures(line) if _is_count(line, at))
    counts += [Troops(at, soldiers_in(words[at].value), arm_in(words[at + 1 : at + 3])) for at in loose]
    counts.sort(key=lambda troops: troops.at)
    starts = [troops.at for troops in counts]
    spans = zip(counts, (0, *starts), (*starts[1:], end), strict=False)
    return tuple(_without_totals(line, [_described(line, *span) for span in spans]))


def spare_figures(line: ParsedLine) -> tuple[int, ...]:
    """Returns the numbers of an order that count no troops and have no other known meaning."""
    loose = (line.words[at] for at in _loose_figures(line) if not _is_count(line, at))
    return tuple(word.value for word in loose if word.key != "one")
