"""Reads a kingdom turn: the opening figures, the steps under their phases, and the closing figures."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from engine.packs.kingmaker.ids import KINGDOM
from engine.packs.kingmaker.orders import Opening, Position
from engine.packs.kingmaker.reading.figures import MONEY, figure_names, figures_in, site_in, with_terminals
from engine.packs.kingmaker.reading.filling.steps import fill_opening, fill_order
from engine.packs.kingmaker.reading.intent import action_of
from engine.packs.kingmaker.reading.kingdom_figures import (
    allowances,
    hoards_labor,
    kingdom_facts,
    month_in,
    standing_works,
)
from engine.packs.kingmaker.reading.layout import STATUS_FIGURES, PostLayout, phase_label
from engine.packs.kingmaker.reading.passages import (
    CHECKS,
    EXCHANGES,
    WORKS,
    StepAndThing,
    StepPassage,
    absorbs,
    clauses,
    leader_in,
    step_of,
    unlisted_building,
)
from engine.packs.kingmaker.reading.step_facts import read_step, step_words
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind, letter_words
from grammar.limits import limit_orders
from grammar.markup.body import Body
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Role

_OPTIONAL_STEPS = (*WORKS, *EXCHANGES, "claim", "festival", "leader", "waiver", "edict", "leadership")


def _thing_at(passage: StepPassage, words: Words) -> int | None:
    """Returns the index of the word that names what is built or claimed."""
    if passage.step == "claim":
        return next((at for at, word in enumerate(words) if word.is_a("HEX")), None)
    names = (at for at, word in enumerate(words) if (word.means("BUILDING", "WORK") or word.text) == passage.thing)
    return next(names, None)


class Reader(PlainReader):
    """Reads one post, sentence by sentence, into a passage for each step.

    `figures_into` is where words that belong to no step go: the `opening` or the `ending` figures, or None among the
    steps. `begun` has the steps of each month so far.
    """

    makes = dict.fromkeys(("BUILDING", "WORK"), "build")

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.passages: list[StepPassage] = []
        self.begun: defaultdict[int, set[str]] = defaultdict(set)
        self.current: StepPassage | None = None
        self.opening: list[Words] = []
        self.ending: list[Words] = []
        self.figures_into: list[Words] | None = self.opening
        self.phases: list[tuple[int, str]] = []
        self.phase: str | None = None
        self.month, self.was_no_order, self.previous_text = 0, False, ""
        self.first_month: int | None = None
        self.layout = PostLayout(self.sentences)
        self.last_step_line = max(
            (s.place.line for s in self.sentences if s.has("DICE", "BUILDING", "WORK")), default=0
        )

    def _is_in(self, *steps: str) -> bool:
        """Returns whether the passage under way is of one of those steps."""
        return self.current is not None and self.current.step in steps

    def _is_no_order(self, sentence: Sentence, words: Words) -> bool:
        """Returns whether it is a plan or the like. Steps speak of other months too, so a mood is not enough."""
        if sentence.mood is None or (sentence.has("DICE") and sentence.mood != "past"):
            return False
        if sentence.mood in ("question", "speech", "list"):
            return True
        goes_on = not sentence.opens_line and not self.previous_text.endswith((".", "!", "?"))
        step = (step_of(words, words, self.phase, self.vocabulary) or ("",))[0]
        if step == "modifier" or (self._is_in("modifier") and not sentence.opens_line):
            return sentence.mood == "plan" and not self.layout.gives_a_chance(sentence)
        if sentence.mood == "past":
            dates_a_sum = any(a.is_a("FROM", "OF", "WITH") and b.is_a("PAST") for a, b in pairwise(words))
            return bool(step) and not (
                dates_a_sum or goes_on or "'s" in sentence.text or self.figures_into is self.opening
            )
        if step in _OPTIONAL_STEPS or sentence.has("BUILDING", "WORK"):
            return True
        return sentence.mood == "proposal" and (self.was_no_order or not goes_on)

    def _note_month(self, sentence: Sentence, words: Words) -> None:
        month = next((f for f in figures_in(words[:4]) if f.name == "month" and not f.follows("WORD")), None)
        if month is None or not sentence.opens_line:
            return
        is_among_steps = self.passages and sentence.place.line < self.last_step_line
        if self.first_month is None:
            self.first_month = int(month.value)
        elif is_among_steps and month.value == self.first_month + self.month + 1:
            self.month, self.phase, self.current, self.figures_into = self.month + 1, None, None, []
            self.ending.clear()

    def _add_passage(self, passage: StepPassage) -> None:
        self.passages.append(passage)
        self.begun[self.month].add(passage.step)
        limit_orders(len(self.passages))

    def _begin(self, step: str, thing: str | None = None) -> StepPassage:
        self._add_passage(StepPassage(step, thing, self.month, self.phase))
        self.ending.clear()
        self.figures_into = None
        return self.passages[-1]

    def _leaders_passage(self, sentence: Sentence, words: Words) -> StepPassage:
        """Returns the passage of the leader that a sentence is about. Each has one, wherever the actions stand."""
        about = has_kind(words, "ACTIVITY", "ACTION_WORD", "PC", "NPC", "OFFICE", "WEEKS")
        colons = (n + 2 for n, (a, b) in enumerate(pairwise(words[:5])) if a.is_a("ACTION_WORD") and b.is_a("COLON"))
        label = next(colons, 0)
        name = leader_in(words[label:] if not leader_in(words[:label]) else words) if about else None
        current = self.current if self._is_in("leader") else None
        if current and (name is None or (current.thing is None and not current.is_rolled)):
            current.thing = current.thing or name
            return current
        own = (p for p in (self.passages if name else ()) if (p.step, p.month) == ("leader", self.month))
        known = next((p for p in own if any(word.text == name for word in p.opening)), None)
        return known or self._begin("leader", name)

    def _implied_step(self, sentence: Sentence, clause: Words, rest: Words) -> StepAndThing | None:
        """Returns the step that a clause must be by where it stands, though it names none."""
        current, names = self.current, figure_names(rest)
        new_line = current is None or current.last.place.line != sentence.place.line
        spends = {"wealth", "labor"} <= names and has_kind(clause, "PAY") and self.figures_into is None
        is_taxed = current and current.step in ("tax", "tax-unrest") and current.is_rolled
        if spends and is_taxed and "tax" in self.begun[self.month]:
            return "festival", None
        banks = sentence.has("TREASURY") and not sentence.has("CARRY", "HAVE") and not names & {"unrest", "dc", "labor"}
        if banks and {"gp", "bp"} <= names and new_line and not self._is_in(*EXCHANGES):
            return "deposit", None
        if not new_line or (self.figures_into is not None and not has_kind(clause, "BUILD")):
            return None
        if current and current.step in EXCHANGES and "gp" in names and not sentence.has("CARRY", "ROLL"):
            return current.step, None
        may_build = self.phase in ("improvement", None) and self.layout.is_priced(sentence)
        if may_build and (name := unlisted_building(clause)):
            return "build", name
        if current is not None:
            return None
        if self.phase == "improvement" and {"wealth", "labor"} <= names and sentence.has("PAY"):
            return "build", "Building"
        if self.phase == "events" and has_kind(clause, "WORD", "DICE", "QUANTITY"):
            return "event", None
        if self.phase in ("upkeep", "income") and has_kind(rest, "DICE"):
            return ("stability" if self.phase == "upkeep" else "tax"), None
        return None

    def _passage_for(self, sentence: Sentence, clause: Words, rest: Words, first: bool) -> StepPassage | None:
        phase = self.phase or ("improvement" if sentence.opens_line and self.layout.is_priced(sentence) else None)
        found = step_of(clause, rest, phase, self.vocabulary)
        opens = first and sentence.opens_line
        if opens and self.layout.gives_a_chance(sentence) and sentence.has("PENALTY", "BONUS_WORD", "LASTING"):
            found = "modifier", None
        if found is None and first:
            found = self._implied_step(sentence, clause, rest)
        if found and found[0] == "waiver" and "waiver" in self.begun[self.month]:
            found = None
        current, opening = self.current, self.figures_into is self.opening
        among_figures = self.figures_into is not None
        if found and among_figures and not self.layout.is_step(found[0], clause, rest, sentence, opening):
            found = None
        if found and found[0] == "leader" and self._is_in("event", "modifier") and not sentence.opens_line:
            found = None
        stays = current is not None and (found is None or absorbs(current, found, sentence, clause, rest))
        if (found and found[0] == "leader") or (stays and self._is_in("leader")):
            return self._leaders_passage(sentence, rest) if first or not self._is_in("leader") else current
        return current if stays or found is None else self._begin(*found)

    def _starts_ending(self, sentence: Sentence, words: Words) -> bool:
        """Returns whether the closing figures start here."""
        names = figure_names(words)
        if not self.passages or sentence.has("DICE"):
            return False
        if "ending" in sentence.cues and (sentence.opens_line or self.current is None or self.current.step == "event"):
            return bool(names & {*STATUS_FIGURES, "wealth", "labor"}) or len(sentence.letter_words) < 5
        late = self.phase == "events" or (self.current is None and not has_kind(words[:1], "STAT"))
        return late and sentence.opens_line and len(names & {*STATUS_FIGURES, "wealth", "labor"}) > 2

    def _note_facts(self, sentence: Sentence, words: Words) -> bool:
        """Notes what may be stated anywhere. Returns whether that is all that the sentence does."""
        allowed = dict(allowances(words)) if not sentence.has("CURRENCY") or not self.passages else {}
        for column, most in allowed.items():
            self.add_fact("kingdom", column, most, KINGDOM)
        for index, word in enumerate(words):
            near = words[max(0, index - 3) : index + 5]
            if word.key == "assassin" and has_kind(near, "SKIP", "NIL") and not sentence.has("HEX"):
                self.add_fact("kingdom", "assassin", "no", KINGDOM)
        return bool(allowed) and self.figures_into is None and site_in(words) is None and not sentence.has("BUILD")

    def _note_works(self, words: Words) -> None:
        for site, work in standing_works(words):
            known = self.stated.get(("hexes", (site,), "works", False))
            self.add_fact("hexes", "works", f"{known.text if known else '?'}, {str(work.means('WORK')).title()}", site)

    def _describes_hexes(self, sentence: Sentence, words: Words) -> bool:
        """Returns whether it is like "Hex 0614 already has a farm"."""
        if not sentence.opens_line or not sentence.has("HAVE") or sentence.has("BUILD", "CURRENCY"):
            return False
        step = step_of(words[: next(clauses(words))[1]], words, self.phase, self.vocabulary)
        return step is None and any(standing_works(words))

    def _skips_upkeep(self, sentence: Sentence, words: Words) -> bool:
        heads = self.phase == "upkeep" and not any(p.phase == "upkeep" and p.month == self.month for p in self.passages)
        bare = heads and step_of(words, words, None, self.vocabulary) is None and has_kind(words, "SKIP")
        return not sentence.has("DICE") and (bare or "no_upkeep" in sentence.cues)

    def _clauses(self, sentence: Sentence, words: Words) -> list[tuple[int, int]]:
        """Returns the clauses. Words that lead up to a line's first step belong to it, unless they have own figures."""
        spans = list(clauses(words))
        for index, (start, end) in enumerate(spans if sentence.opens_line or self.current is None else ()):
            if step_of(words[start:end], words[start:], self.phase, self.vocabulary):
                return [(0, end), *spans[index + 1 :]]
            is_apart = has_kind(words[start:end], "DICE", "PASSED", "FAILED", "DENIES", "HAVE")
            if is_apart or figure_names(words[start:end]) & {*STATUS_FIGURES, "wealth", "labor", "bp"}:
                break
        return spans

    def _is_another_order(self, passage: StepPassage, words: Words) -> bool:
        """Returns whether a line pays for some other place or thing, below an improvement that is paid for already."""
        if passage.step not in (*WORKS, "claim") or not passage.has_figure("wealth", "labor"):
            return False
        things = {word.means("BUILDING", "WORK") for word in words} - {None, passage.thing}
        elsewhere = site_in(words) not in (None, passage.site)
        return bool((things or elsewhere) and read_step(step_words([words]), self.vocabulary).sums("wealth", "labor"))

    def _read_steps(self, sentence: Sentence, words: Words) -> Role | None:
        role: Role | None = None
        loose: list[Word] = []
        for start, end in self._clauses(sentence, words):
            clause, rest = words[start:end], words[start:]
            if (passage := self._passage_for(sentence, clause, rest, start == 0)) is None:
                loose += clause
                continue
            follows = passage.parts and passage.last.place.line != sentence.place.line and passage is self.current
            if follows and passage.step not in ("leader", "event"):
                rerolls = has_kind(clause, "DICE") and passage.has("DICE") and passage.step in CHECKS
                if rerolls or self._is_another_order(passage, words):
                    return Role.UNREAD
                adds = has_kind(words, "QUANTITY", "DICE", "PASSED", "FAILED", "SKIP", "UNREST", "WORK")
                if not (adds or sentence.cues):
                    break
            self.current = passage
            passage.add(sentence, clause)
            role = Role.STORY
        if loose and (self.figures_into is not None or not self.passages):
            (self.opening if self.figures_into is None else self.figures_into).append(loose)
        if self.figures_into is self.opening or has_kind(words, "HAVE"):
            self._note_works(loose if role is None or self.figures_into is self.opening else ())
        stated = self.figures_into is not None and figure_names(loose) & {*STATUS_FIGURES, *MONEY}
        return role or (Role.BOOKKEEPING if stated else None)

    def _note_section(self, sentence: Sentence, words: Words) -> Words:
        """Notes where a phase or a block of figures starts. Returns the words without a phase's label."""
        phase, words = phase_label(words)
        if phase and (phase != self.phase or self.figures_into is not None):
            self.phase = phase
            self.phases.append((self.month, phase))
            # "Upkeep, month 6. Consumption is 2" goes on with the opening figures.
            is_title = not self.passages and "month" in figure_names(words)
            if not is_title or sentence is self.layout.lines[sentence.place.line][-1]:
                self.figures_into = None
        if phase:
            self.current = None
        elif self._starts_ending(sentence, words):
            self.current, self.figures_into = None, self.ending
        elif "opening" in sentence.cues and not self.passages:
            self.figures_into = self.opening
        return words

    def role(self, sentence: Sentence) -> Role | None:
        words: Words = with_terminals(sentence)
        self.was_no_order = self._is_no_order(sentence, words)
        self.previous_text = sentence.text
        if self.was_no_order or not words:
            if sentence.mood == "proposal" and sentence.amounts:
                self.set_aside.append(sentence)
            return None
        self._note_month(sentence, words)
        current = self.current
        if current and current.last.paragraph != sentence.paragraph and current.has_figure(*MONEY, "unrest"):
            self.current = current if current.step == "festival" and not current.is_rolled else None
        words = self._note_section(sentence, words)
        if self._skips_upkeep(sentence, words):
            figures_into, self.current = self.figures_into, None
            self._begin("skip", "upkeep").add(sentence, words)
            self.figures_into = figures_into
            if len(self.passages) == 1:
                self.opening.append(words)
            return Role.STORY
        opening = self.figures_into is self.opening
        month = self.first_month and self.first_month + self.month
        if sentence.has("CURRENCY") and hoards_labor(read_step(step_words([words]), self.vocabulary), opening, month):
            self._add_passage(StepPassage("keep-labor", None, self.month).add(sentence, words))
        if self._note_facts(sentence, words):
            return Role.BOOKKEEPING
        if self._describes_hexes(sentence, words):
            self._note_works(words)
            if opening:
                self.opening.append(words)
            return Role.BOOKKEEPING
        return self._read_steps(sentence, words) if letter_words(words) or figures_in(words) else None

    def looks_like_order(self, sentence: Sentence) -> bool:
        pays = {"wealth", "labor"} <= {amount.currency for amount in sentence.amounts} and self.phase == "improvement"
        rolls = any(roll.dice == "1d20" for roll in sentence.rolls)
        return sentence.mood is None and (rolls or (pays and sentence.is_listed))

    def _add_order(self, passage: StepPassage, action: str, opening: Opening) -> None:
        first, *others = parts = passage.parts
        own = parts[first]
        phases = frozenset(phase for month, phase in self.phases if month == passage.month)
        words = passage.words
        order = fill_order(action, words, _thing_at(passage, words), self.vocabulary)
        order = replace(order, position=Position(passage.month, passage.phase, phases), opening=opening)
        thing = passage.step if action == "skip" and passage.step != "skip" else passage.thing
        start = next((word.start for word in own if not word.is_a("COMMA", "AND", "COLON", "PAUSE")), 0)
        wording = first.line.text[start : own[-1].end].strip(" .;") if own else first.wording
        self.roles[first] = self.add_order(
            action, first, wording=wording, thing=thing, order=order, more=tuple(s.text for s in others)
        )
        for sentence in others:
            adds = sentence.cues or sentence.has("QUANTITY", "PASSED", "FAILED")
            if adds and self.roles[sentence] is not Role.ACTION:
                self.roles[sentence] = Role.DETAIL

    def finish(self) -> None:
        opening = read_step(step_words(self.opening), self.vocabulary)
        before_steps = fill_opening(opening)
        for passage in self.passages:
            if action := action_of(passage, read_step(passage.words, self.vocabulary, passage.step)):
                self._add_order(passage, action, before_steps)
        for column, text in kingdom_facts(opening).items():
            self.add_fact("kingdom", column, text, KINGDOM)
        if month := month_in(opening) or (self.first_month if not opening.named("month", "year") else None):
            self.add_fact("kingdom", "month", month, KINGDOM)
        for column, text in kingdom_facts(read_step(step_words(self.ending), self.vocabulary)).items():
            self.add_fact("kingdom", column, text, KINGDOM, after=True)

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """Returns no names, since a poster has no realm of their own."""
        return None, None
