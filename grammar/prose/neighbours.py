"""The features that a mention has from the post around its sentence, in a game whose orders are all sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from grammar.lexer.cues import stem
from grammar.lexer.words import Words, letter_words
from grammar.prose.choice import Choice
from grammar.prose.mentions import Clause, Mention
from grammar.prose.sentences import Sentence
from grammar.prose.word_sorts import figure_sorts, label_of, moods_in, shape, size, sorts_in, token
from grammar.scoring.weights import Features, each, true_ones

_ActionAndThing = tuple[str, str | None]
_LONGEST_TITLE = 5


def _key(mention: Mention) -> _ActionAndThing:
    return mention.action.id, mention.thing


def targets_of(mention: Mention) -> set[str]:
    """Returns the names and map squares that follow a mention."""
    words = mention.segment.words[mention.start + 1 : mention.end + 5]
    return {word.key for word in words if shape(word) in ("Name", "SQUARE_NUMBER")}


def _style(sentence: Sentence) -> str:
    """Returns how a line that opens with this sentence is set out."""
    if len(sentence.line.cells) > 2:
        return "row"
    if sentence.is_listed:
        return "numbered" if sentence.prefix.number is not None else "bullet"
    return "heading" if sentence.is_heading else "labelled" if label_of(sentence.words) else "plain"


def _figures(sentence: Sentence) -> str:
    return "rolled" if sentence.has("DICE") else "priced" if sentence.amounts else "bare"


def _stems(words: Words) -> list[str]:
    return [stem(word.key) for word in letter_words(words)[:9]]


class Neighbours:
    """Knows a post's sentences, and the choices that have been made in those above."""

    def __init__(self, clauses: Mapping[Sentence, Sequence[Clause]]) -> None:
        self._sentences = sentences = list(clauses)
        self._mentions = [[m for clause in clauses[s] for m in clause.mentions if m.sign != "open"] for s in sentences]
        self._opener = {s.place.line: s for s in reversed(sentences)}
        self._last_named: dict[tuple[_ActionAndThing, str], int] = {}
        self._with_mentions = Counter[str]()
        for n, (sentence, mentions) in enumerate(zip(sentences, self._mentions, strict=True)):
            marks = (_figures(sentence), "listed" if sentence.is_listed else "unlisted")
            self._with_mentions.update(("any", *marks) if mentions else ())
            self._last_named |= {(_key(mention), mark): n for mention in mentions for mark in marks}
        self._at, self._heading, self._of_sentence = -1, -1, list[str]()
        self._spoiler_titles: dict[tuple[int, ...], Sentence] = {}
        self._taken: dict[_ActionAndThing, Mention] = {}
        self._last: Mention | None = None
        self._by_line: defaultdict[int, list[Choice]] = defaultdict(list)

    def enter_next(self) -> None:
        """Moves on to the next sentence."""
        self._at += 1
        sentence, above = self._sentences[self._at], self._sentences[self._at - 1]
        if self._at and sentence.opens_line and (above.is_heading or above.text.endswith(":")):
            self._heading = self._at - 1
            if above.line.spoiler_title:
                self._spoiler_titles[sentence.line.spoilers] = above
        self._of_sentence = []

    def note(self, choices: Sequence[Choice]) -> None:
        for choice in (choice for choice in choices if choice.is_taken or choice.mention.sign != "open"):
            self._by_line[choice.clause.segment.place.line].append(choice)
            if choice.is_taken:
                self._last = self._taken[_key(choice.mention)] = choice.mention

    def _of_line(self, sentence: Sentence) -> Iterator[str]:
        opener, figures, counts = self._opener[sentence.place.line], _figures(sentence), self._with_mentions
        yield from (f"mood: {sentence.mood}", f"length: {size(len(sentence.letter_words))}")
        yield f"ends in: {shape(sentence.words[-1])}"
        yield f"line: {_style(opener)}, {'first' if sentence.opens_line else 'later'} sentence"
        yield f"mentions and sums: {size(len(self._mentions[self._at]))} {size(len(sentence.amounts))}"
        yield f"post: {size(len(self._sentences))} sentences, {size(counts['any'])} with mentions"
        yield f"among: {figures}, {size(counts['priced'])} priced, {size(counts['rolled'])} rolled"
        yield f"among: {'listed' if opener.is_listed else 'unlisted'}, {size(counts['listed'])} listed"
        if not sentence.opens_line:
            yield from each("line's label", _stems(label_of(opener.words)))
        yield from true_ones(
            "line",
            {
                "is the first": sentence.place.line == self._sentences[0].place.line,
                "is the last": sentence.place.line == self._sentences[-1].place.line,
                "has a share": any(amount.most for amount in sentence.amounts),
                "is in a spoiler": sentence.line.spoilers,
                "is emphasized": sentence.line.is_emphasized,
                "is nested": sentence.line.depth > 1,
                "has struck words": sentence.line.struck,
            },
        )

    def _from_headings(self, sentence: Sentence) -> Iterator[str]:
        if self._heading >= 0:
            heading = self._sentences[self._heading]
            if heading.paragraph == sentence.paragraph or self._heading + 1 == self._at or sentence.is_listed:
                yield from each("heading's word", (*_stems(heading.words[-12:]), *sorts_in(heading.words[-12:])))
                yield from each("heading's mood", moods_in(heading.words[-20:]))
        if title := self._spoiler_titles.get(sentence.line.spoilers) if sentence.line.spoilers else None:
            yield from each("spoiler's word", (*_stems(title.words), *sorts_in(title.words)))

    def _from_above(self, sentence: Sentence) -> Iterator[str]:
        yield f"orders above: {size(len(self._taken))}"
        above = self._sentences[self._at - 1]
        if self._at and sentence.opens_line:
            choices, opener = self._by_line[above.place.line], self._opener[above.place.line]
            was = "an order" if any(choice.is_taken for choice in choices) else "no order" if choices else "nothing"
            is_alike = _style(opener) == _style(sentence) and not sentence.line.after_gap
            yield f"line above: {was}, {_style(sentence) if is_alike else 'unlike it'}"
        elif self._at:
            yield from each("sentence before", sorts_in(above.words[:12]))
        if self._last:
            lines = size(sentence.place.line - self._last.segment.place.line)
            yield from (f"lines since an order: {lines}", f"last order: {self._last.action.id}")
            yield from each(
                "order just above", [self._last.action.id] if lines < 2 and not sentence.line.after_gap else ()
            )

    def _from_below(self, sentence: Sentence) -> Iterator[str]:
        for below in self._sentences[self._at + 1 : self._at + 2]:
            is_title = len(sentence.letter_words) <= _LONGEST_TITLE and _figures(sentence) == "bare"
            if is_title:
                yield from each("under its title", (*figure_sorts(below.words[:25]), *sorts_in(below.words[:8])))
                yield from each("word under its title", map(token, below.words[:4]))
                yield f"title over: {_style(below)}, {'like' if _style(below) == _style(sentence) else 'unlike'} it"
            elif not below.line.after_gap:
                where = "below" if below.opens_line else "next on its line"
                yield from each(where, (*figure_sorts(below.words[:25]), *sorts_in(below.words[:6])))

    def _of_repeats(self, mention: Mention, sentence: Sentence) -> Iterator[str]:
        """Yields where else the post names or orders the same thing."""
        key, figures = _key(mention), _figures(sentence)
        for mark in ("rolled", "priced", "bare", "listed"):
            if self._last_named.get((key, mark), 0) > self._at:
                yield f"named below: {mark}, here {figures}"
        if any(
            other.action is mention.action for each in self._mentions[self._at + 1 : self._at + 2] for other in each
        ):
            yield f"named next: {_style(sentence)}, {figures}"
        if self._heading >= 0 and self._sentences[self._heading].paragraph == sentence.paragraph:
            named = {other.action for other in self._mentions[self._heading]}
            yield f"heading names: {'it' if mention.action in named else 'another' if named else 'nothing'}"
        if same := self._taken.get(key):
            far = "here" if same.segment is sentence else size(sentence.place.line - same.segment.place.line)
            own, theirs = targets_of(mention), targets_of(same)
            how = "for the same" if own & theirs else "for another" if own and theirs else "at all"
            yield from each("ordered", (how, far, f"{how}, {figures}"))

    def features(self, mention: Mention) -> Features:
        """Returns the features of a mention in the sentence that was entered last."""
        sentence = self._sentences[self._at]
        if not self._of_sentence:
            for part in (self._of_line, self._from_headings, self._from_above, self._from_below):
                self._of_sentence += part(sentence)
        return Features(
            (), (*self._of_sentence, *self._of_repeats(mention, sentence), *self._of_order(mention, sentence))
        )

    def _of_order(self, mention: Mention, sentence: Sentence) -> Iterator[str]:
        """Yields what became of the mentions before it on its line."""
        on_line = self._by_line[sentence.place.line][-12:]
        for before in on_line[-1:]:
            where = "sentence" if before.clause.segment is sentence else "line"
            whose = "its own" if before.mention.action is mention.action else before.mention.sign
            yield f"follows: {whose} in its {where}, {'taken' if before.is_taken else 'not taken'}"
        if on_line:
            yield f"follows: {'an order' if any(choice.is_taken for choice in on_line) else 'no order'}"
