"""Reads the sets of scores and of dice that a post gives for a new ruler, in lines or in a table."""

import re
from collections.abc import Sequence

from engine.packs.norbayne.reading.parsed_line import ParsedLine, parse_line, split_row
from grammar.lexer.vocabulary import Vocabulary
from grammar.phrases.scanner import grammar
from grammar.reading import Passage

_DICE = re.compile(r"(?i)d4|roll|\bdie\b|dice")
_NO_RULER = re.compile(r"(?i)bonus|inherit|gain|increase|mod")
_FIVE_DICE = re.compile(
    r"(?<![\dd])(?<!\d[,/] )([1-4])(?:[ ,/]+(?:and )?([1-4]))" + r"[ ,/]+(?:and )?([1-4])" * 3 + r"(?![\d]|, \d)"
)
# Sets of scores, and sets of dice in the order of the attributes.
Succession = tuple[list[dict[str, int]], list[list[int]]]


def read_succession_table(passages: Sequence[Passage], vocabulary: Vocabulary) -> Succession:
    """Reads a table with a row for each attribute, and a column for each ruler and for the dice."""
    rows = [split_row(passage.text) for passage in passages if "|" in passage.text]
    rulers, dice = list[dict[str, int]](), list[list[int]]()
    names = [next((word.attribute for word in parse_line(row[0], vocabulary).words), None) for row in rows]
    start, size = next((n for n, name in enumerate(names) if name), 0), len(vocabulary.attributes)
    table = dict(zip(names[start : start + size], rows[start : start + size], strict=True))
    headings = rows[start - 1] if start else []
    if {*table} != {*vocabulary.attributes} or any(len(row) != len(headings) for row in table.values()):
        return rulers, dice
    for index, heading in enumerate(headings):
        if all(re.fullmatch("[0-9]{1,2}", row[index]) for row in table.values()) and not _NO_RULER.search(heading):
            column = {name: int(table[name][index]) for name in vocabulary.attributes}
            if _DICE.search(heading):
                dice.append(list(column.values()))
            else:
                rulers.append(column)
    return rulers, dice


def _score_sets_in(lines: Sequence[ParsedLine], vocabulary: Vocabulary) -> list[dict[str, int]]:
    """Returns every full set of scores in the post's lines. Of "Magic 3 + 1 = 4" it takes the sum."""
    sets: list[dict[str, int]] = [{}]
    for line in (line for line in lines if not line.has_cue("spent")):
        found = [phrase for phrase in grammar("scores").scan(line.words) if phrase.name == "score"]
        for phrase, following in zip(found, (*found[1:], None), strict=False):
            name = str(phrase.all("ATTRIBUTE", "INITIAL")[0].attribute)
            rest = line.text[line.words[phrase.start].start : line.words[following.start].start if following else None]
            summed = re.search(r"= ?(\d+)", rest)
            if name in sets[-1]:
                sets.append({})
            sets[-1][name] = int(summed[1]) if summed else phrase.value("SCORE") or 0
    return [scores for scores in sets if len(scores) == len(vocabulary.attributes)]


def read_succession(lines: Sequence[ParsedLine], passages: Sequence[Passage], vocabulary: Vocabulary) -> Succession:
    rulers, table_dice = read_succession_table(passages, vocabulary)
    rolls = (line for line in lines if line.has_cue("rolled", "reroll") or line.has("DICE"))
    dice = [list(map(int, faces)) for line in rolls for faces in _FIVE_DICE.findall(line.text)]
    return rulers if len(rulers) > 1 else _score_sets_in(lines, vocabulary), dice or table_dice
