"""Reads a succession that is laid out as a table: a row for each attribute, a column for each ruler and the dice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.packs.norbayne.reading.parsed_line import parse_line, split_row
from grammar.lexer.vocabulary import Vocabulary
from grammar.reading import Passage

_DICE = re.compile(r"(?i)d4|roll|\bdie\b|dice")
_NO_RULER = re.compile(r"(?i)bonus|inherit|gain|increase|mod")


@dataclass
class SuccessionTable:
    """The table's sets of scores from left to right, and its sets of dice in the order of the attributes."""

    rulers: list[dict[str, int]] = field(default_factory=list)
    dice: list[list[int]] = field(default_factory=list)


def read_succession_table(passages: Sequence[Passage], vocabulary: Vocabulary) -> SuccessionTable:
    rows, found = [split_row(passage.text) for passage in passages if "|" in passage.text], SuccessionTable()
    names = [next((word.attribute for word in parse_line(row[0], vocabulary).words), None) for row in rows]
    start, size = next((n for n, name in enumerate(names) if name), 0), len(vocabulary.attributes)
    table = dict(zip(names[start : start + size], rows[start : start + size], strict=True))
    headings = rows[start - 1] if start else []
    if {*table} != {*vocabulary.attributes} or any(len(row) != len(headings) for row in table.values()):
        return found
    for index, heading in enumerate(headings):
        if all(re.fullmatch("[0-9]{1,2}", row[index]) for row in table.values()) and not _NO_RULER.search(heading):
            column = {name: int(table[name][index]) for name in vocabulary.attributes}
            if _DICE.search(heading):
                found.dice.append(list(column.values()))
            else:
                found.rulers.append(column)
    return found
