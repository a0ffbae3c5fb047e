"""Reads a kingdom turn: the opening figures, the steps under their months and phases, and the closing figures."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from engine.packs.kingmaker.ids import KINGDOM, ActionId
from engine.packs.kingmaker.orders import Position, Step
from engine.packs.kingmaker.reading.figures import figure_names, figures_in
from engine.packs.kingmaker.reading.filling.steps import fill_opening, fill_orders
from engine.packs.kingmaker.reading.kingdom_figures import (
    allowances,
    hoards_labor,
    kingdom_facts,
    month_in,
    standing_works,
)
from engine.packs.kingmaker.reading.post_words import PostWords, phase_label
from engine.packs.kingmaker.reading.step_facts import read_step, step_words
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, has_kind
from grammar.markup.body import Body
from grammar.prose.order_text import OrderText
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Action, Role, Stated

_STATUS = frozenset(("size", "dc", "unrest", "treasury", "hexes", "consumption", "wealth", "labor"))


class Reader(PlainReader):
    """Reads one post. `figures` is where the kingdom's figures go: the `opening`, the `ending`, or None among steps."""

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.words = PostWords(self.sentences, self.found)
        self.opening: list[Words] = []
        self.ending: list[Words] = []
        self.figures: list[Words] | None = self.opening
        self.position = Position()
        self.phases: set[tuple[int, str]] = set()
        self.first_month: int | None = None
        self.kept_labor: list[tuple[Sentence, Position]] = []
        self.months_keeping_hexes: set[int] = set()
        self.last_step_line = max((sentence.place.line for sentence in self.found), default=0)

    def _starts_month(self, sentence: Sentence, words: Words) -> bool:
        month = next((f for f in figures_in(words[:4]) if f.name == "month" and not f.follows("WORD")), None)
        if month is None or not sentence.opens_line or sentence.mood:
            return False
        if self.first_month is None:
            self.first_month = int(month.value)
        is_next = month.value == self.first_month + self.position.month + 1
        return is_next and bool(self.texts) and sentence.place.line <= self.last_step_line

    def _starts_ending(self, sentence: Sentence, words: Words) -> bool:
        """Returns whether the closing figures start here, by their heading or by their number."""
        if self.figures is not None or sentence.place.line < self.last_step_line or sentence.mood:
            return False
        status, is_apart = figure_names(words) & _STATUS, sentence.place.line > self.last_step_line
        if "ending" in sentence.cues and (is_apart or self.position.phase == "events"):
            return bool(status) or len(sentence.letter_words) < 5
        return is_apart and sentence.opens_line and len(status) > 2 and not sentence.has("DICE")

    def _is_next_item(self, sentence: Sentence) -> bool:
        """Returns whether it follows the last order in one list or table. A leader's actions may be such a list."""
        last = self.texts[-1] if self.texts and sentence.opens_line and not sentence.has("DICE") else None
        if last is None or last.action == ActionId.LEADER:
            return False
        styles = self.words.list_styles
        return sentence.place.line in styles and styles[sentence.place.line] == styles.get(last.sentence.place.line)

    def _note_kingdom(self, cells: Mapping[str, object], after: bool = False) -> None:
        self.add_facts(Stated.row("kingdom", (KINGDOM,), cells, after))

    def _note_anywhere(self, sentence: Sentence, words: Words) -> None:
        """Notes what a post may say among its steps as well as before them."""
        month = self.first_month and self.first_month + self.position.month
        if sentence.has("CURRENCY"):
            facts = read_step(step_words([words]), self.vocabulary)
            if hoards_labor(facts, self.figures is self.opening, month):
                self.kept_labor.append((sentence, self.position))
        if not (sentence.has("CURRENCY") and self.texts):
            self._note_kingdom(dict(allowances(words)))
        if "keeps_hexes" in sentence.cues:
            self.months_keeping_hexes.add(self.position.month)
        if "no_assassin" in sentence.cues:
            self._note_kingdom({"assassin": "no"})

    def enter(self, sentence: Sentence) -> bool:
        words, before = self.words.of(sentence), (self.position, self.figures is self.ending)
        if self._starts_month(sentence, words):
            self.position = Position(self.position.month + 1)
        if not sentence.mood and (phase := phase_label(words)[0]):
            self.position = replace(self.position, phase=phase)
            self.phases.add((self.position.month, phase))
        if texts := self.found.get(sentence):
            if self.figures is self.opening:
                self.opening.append(self.words.figures_before(texts[0]))
            if self.figures is not self.opening or any(text.action != ActionId.SKIP for text in texts):
                self.figures = None
        elif self._starts_ending(sentence, words):
            self.figures = self.ending
        if sentence.mood in (None, "past"):
            self._note_anywhere(sentence, words)
        has_moved_on = before != (self.position, self.figures is self.ending)
        return has_moved_on or self.figures is self.opening or self._is_next_item(sentence)

    def fill(self, text: OrderText) -> Iterator[Action]:
        for thing, order in fill_orders(text.action, text.thing, self.words.of_order(text), self.vocabulary):
            yield text.as_action(thing=thing, order=replace(order, position=self.position))

    def _note_works(self, sentence: Sentence, words: Words) -> bool:
        works = list(standing_works(words)) if sentence.mood in (None, "past") else []
        for site, work in works:
            known = self.stated.get(("hexes", (site,), "works", False))
            self.add_facts([Stated("hexes", (site,), "works", f"{known.text if known else '?'}, {work.title()}")])
        return bool(works)

    def role(self, sentence: Sentence) -> Role | None:
        words = self.words.of(sentence)
        if self.words.completes_another(sentence):
            return None
        is_standing = self.figures is self.opening or (
            sentence.has("HAVE") and sentence.place.line < self.last_step_line
        )
        has_works = is_standing and self._note_works(sentence, words)
        is_price = has_kind(words, "BUILDING", "WORK") and not figure_names(words) & (_STATUS - {"wealth", "labor"})
        if self.figures is not None and sentence.mood in (None, "past") and not is_price:
            self.figures.append(words)
            if figure_names(words) & {*_STATUS, "bp", "gp"} and not sentence.has("DICE"):
                return Role.BOOKKEEPING
        return Role.BOOKKEEPING if has_works else None

    def looks_like_order(self, sentence: Sentence) -> bool:
        currencies = {amount.currency for amount in sentence.amounts}
        pays = {"wealth", "labor"} <= currencies and self.position.phase == "improvement" and sentence.is_listed
        return sentence.mood is None and (pays or any(roll.dice == "1d20" and roll.total for roll in sentence.rolls))

    def finish(self) -> None:
        for sentence, position in self.kept_labor:
            text = OrderText(ActionId.KEEP_LABOR.value, None, sentence, 0, len(sentence.words), 0)
            self.actions.append(text.as_action(order=Step(position=position)))
            self.roles[sentence] = Role.ACTION
        self.actions.sort(key=lambda action: (action.place.line, action.place.start))
        opening = read_step(step_words(self.opening), self.vocabulary)
        before_steps = fill_opening(opening)
        for index, action in enumerate(self.actions):
            order = action.order
            assert isinstance(order, Step)
            phases = frozenset(phase for month, phase in self.phases if month == order.position.month)
            position, keeps = replace(order.position, phases=phases), order.position.month in self.months_keeping_hexes
            order = replace(order, position=position, opening=before_steps, keeps_hexes=keeps)
            self.actions[index] = replace(action, order=order)
        self._note_kingdom(kingdom_facts(opening))
        if month := month_in(opening) or (self.first_month if not opening.named("month", "year") else None):
            self._note_kingdom({"month": month})
        self._note_kingdom(kingdom_facts(read_step(step_words(self.ending), self.vocabulary)), after=True)

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """Returns no names, since a poster has no realm of their own."""
        return None, None
