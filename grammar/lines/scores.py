"""Stat blocks in any shape, and declared increases.

A pack's `FOREIGN_ATTRIBUTE` terms are those of other editions. They keep their place in a block, and give no score.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind, has_word, letter_words
from grammar.lines.segments import Segment
from grammar.phrases.action_names import action_names
from grammar.phrases.scanner import Phrase, grammar

_FEWEST_SCORES = 3
_LONGEST_SHEET = 10


@dataclass
class StatBlock:
    """A ruler's scores. `label` is the words that introduce them, such as "New ruler next round"."""

    segments: list[Segment]
    scores: dict[str, int] = field(default_factory=dict)
    gains: dict[str, int] = field(default_factory=dict)
    label: list[Word] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        """Whether it has enough scores and none is 0, which would make it a list of increases."""
        is_mixed = any(segment.has("FOREIGN_ATTRIBUTE") for segment in self.segments)
        return len(self.scores) >= _FEWEST_SCORES - is_mixed and all(self.scores.values())

    def add(self, phrase: Phrase) -> None:
        name, score = str(phrase.all("ATTRIBUTE", "INITIAL")[0].attribute), phrase.all("SCORE")[0].value
        if name in self.scores:
            return
        self.scores[name] = score
        if gain := phrase.value("GAIN") or (phrase.value("NEXT") or score) - score:
            self.gains[name] = gain


def _score_phrases(segment: Segment) -> list[Phrase]:
    if not (segment.has("SCORE") and segment.has("ATTRIBUTE", "INITIAL")):
        return []
    return [phrase for phrase in grammar("scores").scan(segment.words) if phrase.name == "score"]


def _names(words: Words) -> list[Word]:
    return [word for word in words if word.attribute or word.is_a("FOREIGN_ATTRIBUTE")]


def _paired(names: Words, numbers: Words) -> dict[str, int]:
    return {name.attribute: number.value for name, number in zip(names, numbers, strict=True) if name.attribute}


def _on_one_line(segment: Segment, vocabulary: Vocabulary) -> StatBlock | None:
    if not (segment.has("SCORE") and segment.has("ATTRIBUTE", "INITIAL", "SLASH")):
        return None
    phrases, words = _score_phrases(segment), segment.words
    names = _names(words)
    numbers = [word for word in words if word.is_a("SCORE")]
    block = StatBlock([segment], label=letter_words(words[: phrases[0].start]) if phrases else segment.letter_words[:4])
    is_paired = len(names) == len(numbers) >= _FEWEST_SCORES
    # "4 Diplomacy, 3 Military", or "3/4/5/2/1 (D/M/E/F/I)"
    numbers_lead = is_paired and numbers[0].start < names[0].start and not segment.has("PLUS", "ROUND")
    if numbers_lead or (is_paired and len(names) > _FEWEST_SCORES and names[-1].start < numbers[0].start):
        block.scores = _paired(names, numbers)
    elif not names and len(numbers) == len(vocabulary.attributes) and segment.has("GROWS") and segment.has("SLASH"):
        block.scores = {name: number.value for name, number in zip(vocabulary.attributes, numbers, strict=True)}
    elif segment.has("INITIAL") and len(phrases) == len(vocabulary.attributes) > len({n.attribute for n in names}):
        # Industry and Intrigue share an initial, so only the order tells them apart.
        scores = (phrase.all("SCORE")[0].value for phrase in phrases)
        block.scores = dict(zip(vocabulary.attributes, scores, strict=True))
    else:
        for phrase in phrases:
            block.add(phrase)
        block.gains |= read_growth(segment, under_heading=True) or {}
    return block if block.is_whole else None


def _in_table(heading: Segment, row: Segment) -> StatBlock | None:
    if heading.has("NUMBER") or not row.has("SCORE"):
        return None
    names = _names(heading.words)
    if len(names) < _FEWEST_SCORES or len(heading.letter_words) > len(names) + 2:
        return None
    numbers = [
        word
        for before, word in zip((None, *row.words), row.words, strict=False)
        if word.is_a("SCORE") and not (before and before.is_a("PLUS", "ARROW"))
    ]
    return StatBlock([heading, row], _paired(names, numbers)) if len(numbers) == len(names) else None


def _cells(segment: Segment) -> list[Words]:
    cells: list[list[Word]] = [[]]
    for word in segment.words:
        if word.text == "|":
            cells.append([])
        else:
            cells[-1].append(word)
    return [*cells]


def _measure(heading: Words) -> str:
    """Returns what a column of a spreadsheet holds: the `former`, `present` or `next` scores, or the `gain`."""
    if has_word(heading, "gain", "gains", "increase", "increases", "growth", "change", "bump", "+"):
        return "gain"
    return "next" if has_kind(heading, "COMING") else "former" if has_kind(heading, "FORMER") else "present"


def _in_sheet(lines: Sequence[Segment]) -> StatBlock | None:
    """Reads a table such as "Attribute | Current | Gain | Next round", with the attributes down its side or on top."""
    top, *rows = [_cells(line) for line in takewhile(lambda line: "|" in line.text, lines)] or [[]]
    if not rows:
        return None
    on_top = len(_names(lines[0].words)) >= _FEWEST_SCORES
    rows = list(takewhile(lambda row: _is_sheet_row(row, on_top), rows))
    # A copy loses an empty corner.
    has_corner = not _names(top[0]) if on_top else all(len(row) <= len(top) for row in rows)
    headings, labels = top[has_corner:], [row[0] for row in rows]
    measures = [_measure(cell) for cell in (labels if on_top else headings)]
    now = next((measures.index(each) for each in ("present", "former") if each in measures), None)
    if now is None or set(measures) == {"present"}:
        return None
    figures: dict[str, dict[str, int]] = {}
    for down, row in enumerate(rows):
        for across, (heading, cell) in enumerate(zip(headings, row[1:], strict=False)):
            name, at = (heading, down) if on_top else (row[0], across)
            numbers = [word.value for word in cell if word.is_a("SCORE")]
            if at >= now and numbers and (attribute := next((w.attribute for w in name if w.attribute), None)):
                figures.setdefault(attribute, {}).setdefault("now" if at == now else measures[at], numbers[0])
    block = StatBlock(list(lines[: 1 + len(rows)]))
    for attribute, each in ((name, each) for name, each in figures.items() if "now" in each):
        block.scores[attribute] = each["now"]
        if (gain := each.get("gain") or each.get("next", 0) - each["now"]) > 0:
            block.gains[attribute] = gain
    return block if block.is_whole else None


def _is_sheet_row(cells: Sequence[Words], has_attributes_on_top: bool) -> bool:
    if has_attributes_on_top:
        return bool(letter_words(cells[0])) and not any(map(letter_words, cells[1:]))
    return len(letter_words(cells[0])) == 1 and any(has_kind(cell[:1], "SCORE") for cell in cells[1:])


def _scores_of_row(segment: Segment, vocabulary: Vocabulary) -> list[Phrase]:
    """Returns the one or two scores on a line of a stat block. "Diplomacy 5 - Embassy" is an action instead."""
    phrases = _score_phrases(segment)
    if not phrases or len(letter_words(segment.words[: phrases[0].start])) > 3:
        return []
    rest = segment.words[phrases[-1].end :]
    in_brackets = rest and rest[0].is_a("OPEN") and rest[-1].is_a("CLOSE")
    remark = in_brackets or not letter_words(rest) or has_kind(rest, "SPENT")
    is_special = segment.prefix.special and (
        segment.prefix.tag == "bracketed" or action_names(vocabulary).name(rest, segment.prefix.attribute, True)
    )
    return phrases if remark or (len(letter_words(rest)) < 7 and not is_special and not rest[0].is_a("COUNTED")) else []


def find_blocks(segments: Sequence[Segment], vocabulary: Vocabulary) -> list[StatBlock]:
    blocks: list[StatBlock] = []
    run = StatBlock([])
    in_tables: set[Segment] = set()
    for index, (segment, following) in enumerate(zip(segments, (*segments[1:], None), strict=False)):
        if segment in in_tables:
            continue
        whole = _on_one_line(segment, vocabulary) or _in_sheet(segments[index : index + _LONGEST_SHEET])
        whole = whole or (_in_table(segment, following) if following else None)
        in_tables.update(whole.segments if whole else ())
        phrases = _scores_of_row(segment, vocabulary) if whole is None else []
        if not (whole or phrases) and len(segment.letter_words) == 1 and segment.has("SCORE"):
            # A score of something else does not end the block.
            run.segments += [segment] if segment.has("FOREIGN_ATTRIBUTE") else []
            continue
        names = {word.attribute for phrase in phrases for word in phrase.all("ATTRIBUTE", "INITIAL")}
        if not phrases or not names.isdisjoint(run.scores):
            if run.is_whole:
                blocks.append(run)
            run = StatBlock([], label=letter_words(segment.words[: phrases[0].start]) if phrases else [])
        if whole and len(whole.scores) < len(vocabulary.attributes):
            run = whole
        elif whole:
            blocks.append(whole)
        elif phrases:
            run.segments.append(segment)
            for phrase in phrases:
                run.add(phrase)
    return [*blocks, run] if run.is_whole else blocks


def is_lone_score(segment: Segment) -> bool:
    return bool(_score_phrases(segment)) and all(word.attribute for word in segment.letter_words)


def read_growth(segment: Segment, under_heading: bool) -> dict[str, int] | None:
    """Returns the increases that a line declares, or None if it is no such line."""
    if not segment.has("ATTRIBUTE", "INITIAL") and len(segment.letter_words) > 6:
        return None
    words = segment.words
    labelled = under_heading or has_kind(segment.letter_words[:5], "GROWS")
    gains: dict[str, int] = {}
    used = 0
    for phrase in grammar("scores").scan(words) if segment.has("ATTRIBUTE", "INITIAL") else ():
        gain = phrase.value("GAIN", "SPELT") or (phrase.value("NEXT") or 0) - (phrase.value("SCORE") or 0)
        following = words[phrase.end : phrase.end + 1]
        is_bonus = has_kind(following, "ROLL", "COUNTED", "SOURCE", "WITH", "ACTION", "ACTIONS")
        if gain > 0 and not is_bonus:
            names = phrase.all("ATTRIBUTE") or phrase.all("INITIAL")
            gains |= {str(word.attribute): gains.get(str(word.attribute), 0) + gain for word in names}
            used += len(letter_words(phrase.words))
    if gains:
        return gains if labelled or len(segment.letter_words) - used <= 8 else None
    opens_with_no = bool(words) and words[0].is_a("NOT") and has_kind(words[1:2], "GROWS")
    is_short = len(segment.letter_words) <= (12 if opens_with_no else 6)
    nothing = labelled and is_short and segment.has("NOT", "SPENT") and not segment.has("NUMBER")
    return {} if nothing else None
