"""Reads a post of a dice thread: its rolls, each with the words that label it."""

import re
from dataclasses import dataclass, replace

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, lexicon, spoken
from grammar.limits import MAX_ROLLS
from grammar.markup.body import Body, Line
from grammar.phrases.details import read_details
from grammar.phrases.dice import find_rolls
from grammar.reading import Roll

_TAMPER_NOTICE = re.compile(r"(?i)post roll count doesn.t match database")
_MAY_ROLL = re.compile(r"(?i)\dd\d|\[roll")
_UNROLLED = re.compile(r"(?i)\[roll\d+\]|\[rollv?(?:=[^\]]{0,500})?\][^\[\]]*\[/rollv?\]")
_LONGEST_LABEL = 500


@dataclass(frozen=True)
class DicePost:
    """`unrolled` holds the labels of tags that show no result. A post with `too_many` rolls gives none."""

    rolls: tuple[Roll, ...] = ()
    unrolled: tuple[str, ...] = ()
    tamper_notice: bool = False
    struck: tuple[Roll, ...] = ()
    too_many: bool = False


def _text(line: Line, words: Words) -> str:
    return line.text[words[0].start : words[-1].end].strip(" :-–—,;|") if words else ""


def _corrected(roll: Roll, line: Line, words: Words, vocabulary: Vocabulary) -> Roll:
    """Applies words such as "forgot +1 from Writing, so 12" that follow a roll."""
    if roll.total is None or not any(word.is_a("CORRECTION", "PLUS") for word in words):
        return roll
    found = read_details(line, words[:_LONGEST_LABEL], "none", True, vocabulary)
    if found.restated:
        return replace(roll, corrected_total=found.totals[0])
    added = sum(bonus.value or 0 for bonus in found.bonuses)
    return (
        replace(roll, corrected_total=roll.total + added)
        if added and any(word.key.startswith("forgot") for word in words)
        else roll
    )


def _is_only_words(line: Line, vocabulary: Vocabulary) -> bool:
    """Most of a turn or a closer is, and need not be cut into words to its end."""
    opening = " ".join(line.text.split(" ", 2)[:2])
    return not _MAY_ROLL.search(line.text) and bool(spoken(lexicon(vocabulary).words(opening)))


def _struck(line: Line, above: str, vocabulary: Vocabulary) -> list[Roll]:
    """Returns the rolls that are struck out of a line, whose label may still stand."""
    standing = _MAY_ROLL.split(line.text, maxsplit=1)[0].strip(" :-–—,;|(") or above
    rolls = read_rolls(Body((Line(line.struck),)), vocabulary).rolls
    return [replace(roll, label=roll.label or standing[:_LONGEST_LABEL]) for roll in rolls]


def read_rolls(body: Body, vocabulary: Vocabulary) -> DicePost:
    if not _MAY_ROLL.search(text := body.text):
        return DicePost(tamper_notice=bool(_TAMPER_NOTICE.search(text)))
    rolls: list[Roll] = []
    unrolled: list[str] = []
    struck: list[Roll] = []
    above = ""
    for line in body.lines:
        if len(rolls) + len(struck) > MAX_ROLLS:
            break
        if _MAY_ROLL.search(line.struck):
            struck += _struck(line, above, vocabulary)
        if _UNROLLED.search(line.text):
            unrolled.append((_UNROLLED.split(line.text)[0].strip(" :-") or above)[:_LONGEST_LABEL])
            line = Line(_UNROLLED.sub(" ", line.text))
        if not (rolls or "\n" in above) and _is_only_words(line, vocabulary):
            above = line.text
            continue
        words = lexicon(vocabulary).words(line.text)
        found = find_rolls(words)
        if len(found) == 1 and found[0][1].total is None and words[0].is_a("ROLL"):
            # The older Myth-Weavers box has the dice on one line and the results on the next.
            above = f"{above}\n{line.text}"
            continue
        if "\n" in above:
            above, _, dice = above.partition("\n")
            line = Line(f"{dice[dice.find(':') + 1 :]} {line.text}")
            words = lexicon(vocabulary).words(line.text)
            found = find_rolls(words)
        found = [(phrase, roll) for phrase, roll in found if roll.total is not None]
        if not found:
            mended = (
                _corrected(rolls[-1], line, words, vocabulary)
                if rolls and any(w.is_a("CORRECTION") for w in words)
                else None
            )
            if mended is not None and mended != rolls[-1]:
                rolls[-1] = mended
            else:
                above = line.text if spoken(words) else above
            continue
        found = found[: MAX_ROLLS + 1]
        edges = [0, *(edge for phrase, _ in found for edge in (phrase.start, phrase.end)), len(words)]
        between = [words[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        labels_follow = not spoken(between[0]) and bool(spoken(between[-1])) and not above
        for index, (_, roll) in enumerate(found):
            label = (_text(line, between[index + labels_follow]) or above)[:_LONGEST_LABEL]
            last = index == len(found) - 1
            rolls.append(replace(_corrected(roll, line, between[-1], vocabulary) if last else roll, label=label))
        above = above if not spoken(between[0]) else ""
    if len(rolls) + len(struck) > MAX_ROLLS:
        return DicePost(too_many=True)
    return DicePost(tuple(rolls), tuple(unrolled), bool(_TAMPER_NOTICE.search(text)), tuple(struck))
