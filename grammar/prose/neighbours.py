"""The features that a mention has from the post around its sentence, in a game whose orders are all sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from grammar.lexer.cues import stem
from grammar.lexer.words import Words, letter_words
from grammar.prose.choice import Choice
from grammar.prose.features import classes_in, label_of, moods_in, reports_in, shape, size, token
from grammar.prose.mentions import Clause, Mention
from grammar.prose.sentences import Sentence
from grammar.scoring.weights import true_ones

_ThingKey = tuple[str, str | None]


def _key(mention: Mention) -> _ThingKey:
    return mention.action.id, mention.thing


def targets_of(mention: Mention) -> set[str]:
    """Returns the names and map squares that follow a mention."""
    words = mention.segment.words[mention.start + 1 : mention.end + 5]
    return {word.key for word in words if shape(word) == "Name" or word.is_a("SQUARE_NUMBER")}


def _style(sentence: Sentence) -> str:
    """Returns how a line that opens with this sentence is set out."""
    if len(sentence.line.cells) > 2:
        return "row"
    if sentence.is_listed:
        return "numbered" if sentence.prefix.number is not None else "bullet"
    return "heading" if sentence.is_heading else "labelled" if label_of(sentence.words) else "plain"


def _has_figures(sentence: Sentence) -> bool:
    return bool(sentence.amounts) or sentence.has("DICE")


def _stems(words: Words) -> list[str]:
    return [stem(word.key) for word in letter_words(words)[:9]]


class Neighbours:
    """Knows a post's sentences, and the choices that have been made in those above."""

    def __init__(self, clauses: Mapping[Sentence, Sequence[Clause]]) -> None:
        self._sentences = sentences = list(clauses)
        self._index = {sentence: n for n, sentence in enumerate(sentences)}
        self._mentions = {s: [m for c in clauses[s] for m in c.mentions if m.sign != "open"] for s in sentences}
        self._opener = {s.place.line: s for s in reversed(sentences)}
        self._last_mention: dict[tuple[_ThingKey, str], int] = {}
        self._styles = Counter[str]()
        for n, sentence in enumerate(sentences):
            marks = [*true_ones({"with figures": _has_figures(sentence), "in a list": sentence.is_listed})]
            self._styles.update(marks if self._mentions[sentence] else ())
            self._last_mention |= {(_key(m), mark): n for m in self._mentions[sentence] for mark in ("at all", *marks)}
        self._heading: Sentence | None = None
        self._spoiler_titles: dict[tuple[int, ...], Sentence] = {}
        self._sentence, self._of_sentence = sentences[0] if sentences else None, list[str]()
        self._taken: dict[_ThingKey, Choice] = {}
        self._last: Choice | None = None
        self._by_line: defaultdict[int, list[Choice]] = defaultdict(list)
        self._taken_under_heading = self._passed_under_heading = 0

    def enter(self, sentence: Sentence) -> None:
        """Moves on to the next sentence."""
        n = self._index[sentence]
        above = self._sentences[n - 1] if n else None
        if above and sentence.opens_line and (above.is_heading or above.text.endswith(":")):
            self._heading, self._taken_under_heading, self._passed_under_heading = above, 0, 0
            if above.line.spoiler_title:
                self._spoiler_titles[sentence.line.spoilers] = above
        below = self._sentences[n + 1] if n + 1 < len(self._sentences) else None
        self._sentence = sentence
        if self._mentions[sentence] or sentence.words:
            self._of_sentence = [*self._of_line(sentence), *self._from_above(sentence, above), *self._from_below(below)]

    def note(self, choices: Sequence[Choice]) -> None:
        for choice in (choice for choice in choices if choice.is_taken or choice.mention.sign != "open"):
            self._by_line[choice.clause.segment.place.line].append(choice)
            self._passed_under_heading += not choice.is_taken
            if choice.is_taken:
                self._last = self._taken[_key(choice.mention)] = choice
                self._taken_under_heading += 1

    def _of_line(self, sentence: Sentence) -> Iterator[str]:
        opener, figures = self._opener[sentence.place.line], _has_figures(sentence)
        style = _style(opener)
        yield from (
            f"mood {sentence.mood}",
            f"length {size(len(sentence.letter_words))}",
            f"ends in {shape(sentence.words[-1])}",
        )
        yield f"{style} line, {'first' if sentence.opens_line else 'later'} sentence"
        yield f"{style} line, {'with' if figures else 'without'} figures"
        yield f"{size(len(self._mentions[sentence]))} mentions, {size(len(sentence.amounts))} sums"
        yield f"post of {size(len(self._sentences))}"
        yield f"{'with' if figures else 'without'} figures among {size(self._styles['with figures'])}"
        yield f"{'in' if opener.is_listed else 'outside'} a list among {size(self._styles['in a list'])}"
        if not sentence.opens_line:
            yield from (f"line's label {word}" for word in _stems(label_of(opener.words)))
            yield f"line opens in mood {opener.mood}"
            yield from (f"line opens with {name}" for name in classes_in(opener.words[:5]))
        yield from true_ones(
            {
                "first line": sentence.place.line == self._sentences[0].place.line,
                "last line": sentence.place.line == self._sentences[-1].place.line,
                "has a share": any(amount.most for amount in sentence.amounts),
                "in a spoiler": sentence.line.spoilers,
                "emphasized": sentence.line.is_emphasized,
                "nested": sentence.line.depth > 1,
                "struck words": sentence.line.struck,
            }
        )

    def _from_above(self, sentence: Sentence, above: Sentence | None) -> Iterator[str]:
        yield f"{size(len(self._taken))} orders above"
        if heading := self._heading:
            is_near = (
                heading.paragraph == sentence.paragraph or not self._passed_under_heading + self._taken_under_heading
            )
            where = "under" if is_near or self._opener[sentence.place.line].is_listed else "far under"
            yield from (f"{where} {word}" for word in _stems(heading.words[-12:]))
            yield from (f"{where} mood {mood}" for mood in moods_in(heading.words[-20:]))
            yield from (f"{where} a heading of {name}" for name in classes_in(heading.words[-20:]))
            taken, passed = min(self._taken_under_heading, 1), min(self._passed_under_heading, 2)
            yield f"{where} a heading with {taken} taken, {passed} not"
        if title := self._spoiler_titles.get(sentence.line.spoilers) if sentence.line.spoilers else None:
            yield from (f"spoiler {word}" for word in (*_stems(title.words), *classes_in(title.words)))
        if above and sentence.opens_line:
            choices, opener = self._by_line[above.place.line], self._opener[above.place.line]
            was = "an order" if any(choice.is_taken for choice in choices) else "no order" if choices else "nothing"
            yield f"{_style(sentence)} {'a gap ' * sentence.line.after_gap}under {_style(opener)} with {was}"
            is_alike = token(opener.words[0]) == token(sentence.words[0])
            yield f"{'like' if is_alike else 'unlike'} the line above with {was}"
        yield from (f"post opens with {name}" for name in classes_in(self._sentences[0].words[:12]))
        if self._last:
            lines = sentence.place.line - self._last.clause.segment.place.line
            yield from (f"{size(lines)} lines since an order", f"last order {self._last.mention.action.id}")
            own, last = self._opener[sentence.place.line], self._opener[sentence.place.line - lines]
            yield f"{_style(own)} since {_style(last)}"

    def _from_below(self, below: Sentence | None) -> Iterator[str]:
        sentence = self._sentence
        if below and sentence and not below.line.after_gap:
            where = "after a heading" if sentence.is_heading else "on its line" if not below.opens_line else "below"
            yield from (f"{where} {kind}" for kind in reports_in(below.words[:25]))
            yield from (f"{where} {name}" for name in classes_in(below.words[:8]))
            yield from (f"{where} “{token(word)}”" for word in below.words[: 6 if sentence.is_heading else 2])

    def features(self, mention: Mention) -> Iterator[str]:
        """Yields the features of a mention in the sentence that was entered last."""
        yield from self._of_sentence
        assert self._sentence is not None
        key, n, line = _key(mention), self._index[self._sentence], self._sentence.place.line
        has = "with" if _has_figures(self._sentence) else "without"
        for mark in ("at all", "with figures", "in a list"):
            if self._last_mention.get((key, mark), 0) > n:
                yield f"{has} figures, named below {mark}"
        if any(m.action is mention.action for s in self._sentences[n + 1 : n + 2] for m in self._mentions[s]):
            yield f"{'heading' if self._sentence.is_heading else 'sentence'} before one that names it"
        if same := self._taken.get(key):
            segment = same.clause.segment
            far = "in its sentence" if segment is mention.segment else f"{size(line - segment.place.line)} lines above"
            own, theirs = targets_of(mention), targets_of(same.mention)
            how = "for the same" if own & theirs else "for another" if own and theirs else "already"
            yield from (f"ordered {how}", f"ordered {far}", f"{has} figures, ordered {how}")
        if heading := self._heading:
            named = {m.action for m in self._mentions[heading]}
            yield f"heading names {'it' if mention.action in named else 'another' if named else 'nothing'}"
        for before in self._by_line[line][-1:]:
            where = "sentence" if before.clause.segment is mention.segment else "line"
            whose = "its own" if before.mention.action is mention.action else "another"
            yield f"follows {whose} action in its {where}, {'taken' if before.is_taken else 'not taken'}"
        if any(choice.is_taken for choice in self._by_line[line][-12:]):
            yield "line has an order"
