"""Stat blocks in any shape, and declared increases."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind, letter_words
from grammar.lines.segments import Segment
from grammar.phrases.action_names import action_names
from grammar.phrases.scanner import Phrase, grammar

_FEWEST_SCORES = 3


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
        return len(self.scores) >= _FEWEST_SCORES and all(self.scores.values())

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


def _paired(names: Words, numbers: Words) -> dict[str, int]:
    return {str(name.attribute): number.value for name, number in zip(names, numbers, strict=True)}


def _on_one_line(segment: Segment, vocabulary: Vocabulary) -> StatBlock | None:
    if not (segment.has("SCORE") and segment.has("ATTRIBUTE", "INITIAL", "SLASH")):
        return None
    phrases, words = _score_phrases(segment), segment.words
    names = [word for word in words if word.attribute]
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
    names = [word for word in heading.words if word.attribute]
    if len(names) < _FEWEST_SCORES or len(heading.letter_words) > len(names) + 2:
        return None
    numbers = [
        word
        for before, word in zip((None, *row.words), row.words, strict=False)
        if word.is_a("SCORE") and not (before and before.is_a("PLUS", "ARROW"))
    ]
    return StatBlock([heading, row], _paired(names, numbers)) if len(numbers) == len(names) else None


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
    for segment, following in zip(segments, (*segments[1:], None), strict=False):
        whole = _on_one_line(segment, vocabulary) or (_in_table(segment, following) if following else None)
        phrases = _scores_of_row(segment, vocabulary) if whole is None else []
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
    nothing = labelled and len(segment.letter_words) <= 6 and segment.has("NOT", "SPENT") and not segment.has("NUMBER")
    return {} if nothing else None
