"""A post's words as figures.lark needs them, by sentence and by order."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from engine.packs.kingmaker.reading.figures import figure_names, hex_in, with_terminals
from engine.packs.kingmaker.reading.step_facts import step_words
from grammar.lexer.words import Word, Words, has_kind, skip_kinds
from grammar.prose.order_text import OrderText
from grammar.prose.sentences import Sentence

_ROLL_ONCE = ("stability", "tax", "tax-unrest", "festival", "modifier", "withdrawal")
_ROLL_OFTEN = ("leader", "event", "items", "sale")


@dataclass(frozen=True)
class OrderWords:
    """An order's words with those that go on with it. The one `at` names it.

    `lead` are the sentences just before it that are no order, nearest first, such as a heading with a leader's name.
    """

    words: Words
    at: int
    lead: Sequence[Words]


def phase_label(words: Words) -> tuple[str | None, int]:
    """Returns the phase and where its label ends, from the like of "Phase 2 - Improvement: a Farm"."""
    at = skip_kinds(words, "MARK", "STEP", "QUANTITY", "ROMAN", "THE", "IN")
    phase = words[at].means("PHASE") if at < len(words) else None
    is_titled = any(word.key == "phase" for word in words[at + 1 : at + 2])
    if phase and (is_titled or all(word.is_mark for word in words[at + 1 : at + 2])):
        return phase, skip_kinds(words, "COLON", "PAUSE", start=at + 1 + is_titled)
    return None, 0


class PostWords:
    """Holds each sentence's words. The likes of "for next month" and "which would be" go back on the one before."""

    def __init__(self, sentences: Sequence[Sentence], orders: Container[Sentence]) -> None:
        self._orders = orders
        self._words = {sentence: with_terminals(sentence) for sentence in sentences}
        self._previous = {later: earlier for earlier, later in pairwise(sentences)}
        self._endings = {earlier: later for later, earlier in self._previous.items() if self.completes_another(later)}
        self.list_styles = {s.place.line: style for s in sentences if s.opens_line and (style := self._list_style(s))}

    def _list_style(self, sentence: Sentence) -> Hashable:
        """Returns what the items of one list or the rows of one table have in common, or None for any other line."""
        if len(sentence.line.cells) > 2:
            return "row"
        is_item = has_kind(self._words[sentence][:1], "LIST_MARKER")
        return (sentence.text[0].isdigit(), sentence.line.depth) if is_item else None

    def completes_another(self, sentence: Sentence) -> bool:
        return not sentence.opens_line and sentence.text.startswith(("for ", "which ")) and sentence not in self._orders

    def of(self, sentence: Sentence, start: int = 0, end: int | None = None) -> list[Word]:
        """Returns a stretch of a sentence, without its bullet."""
        own = self._words[sentence]
        words = own[max(start, skip_kinds(own, "LIST_MARKER")) : end]
        is_to_its_end = end in (None, len(own)) and sentence in self._endings
        return words + self._words[self._endings[sentence]] if is_to_its_end else words

    def figures_before(self, text: OrderText) -> Words:
        """Returns the clauses before an order's own, if they are like "We have 5 Wealth, so" or "Unrest 2, DC 25,"."""
        end = max((at for at in text.sentence.where("COMMA") if at < text.at), default=0)
        words = self.of(text.sentence, 0, end)
        return words if has_kind(words, "HAVE") or figure_names(words) & {"month", "dc", "size", "treasury"} else ()

    def _lead(self, text: OrderText) -> list[Words]:
        lead: list[Sentence] = []
        while len(lead) < 3 and (earlier := self._previous.get(lead[-1] if lead else text.sentence)):
            if earlier in self._orders or earlier.paragraph != text.sentence.paragraph:
                break
            lead.append(earlier)
        return [self.of(text.sentence, 0, text.start), *map(self.of, lead)]

    def of_order(self, text: OrderText) -> OrderWords:
        """Returns an order's words. A later line about another hex is no part of them, nor is a roll too many."""
        own, named = self.of(text.sentence, text.start, text.end), self._words[text.sentence][text.at]
        own = own[phase_label(own)[1] :] or own
        at = next((index for index, word in enumerate(own) if word is named), 0)
        parts, site = {text.sentence: own}, hex_in(own)
        for sentence in text.more:
            words = self.of(sentence)
            is_elsewhere = site and hex_in(words) not in (None, site)
            may_roll = text.action in _ROLL_OFTEN or (
                text.action in _ROLL_ONCE and not any(s.has("DICE") for s in parts)
            )
            is_apart = sentence.opens_line and (is_elsewhere or (sentence.has("DICE") and not may_roll))
            if not (is_apart or self.completes_another(sentence)):
                parts[sentence] = words
        marked = (
            [part[0].classed_as((*part[0].kinds, "LIST_ITEM")), *part[1:]] if part and sentence.is_listed else part
            for sentence, part in parts.items()
        )
        return OrderWords(step_words(marked), at, self._lead(text))
