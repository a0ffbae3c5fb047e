"""Reads a kingdom turn: the opening figures, the steps under their phases, and the closing figures."""

from collections import defaultdict
from itertools import pairwise

from engine.packs.kingmaker.ids import KINGDOM
from engine.packs.kingmaker.reading.accounts import allowances, hoards_labor, kingdom_facts, month_in, standing_works
from engine.packs.kingmaker.reading.figures import MONEY, figures_in, site_in, tagged
from engine.packs.kingmaker.reading.intent import action_of
from engine.packs.kingmaker.reading.layout import OF_STATE, Layout, phase_label
from engine.packs.kingmaker.reading.passages import (
    CHECKS,
    EXCHANGES,
    WORKS,
    Passage,
    absorbs,
    clauses,
    leader_in,
    step_of,
    unlisted_building,
)
from engine.packs.kingmaker.reading.step_facts import Told, tell
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, kinds_of, spoken
from grammar.limits import limit_orders
from grammar.markup.body import Body
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Role

_CHOSEN = (*WORKS, *EXCHANGES, "claim", "festival", "leader", "waiver", "edict", "leadership")


class Reader(PlainReader):
    makes = dict.fromkeys(("BUILDING", "WORK"), "build")

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.passages: list[Passage] = []
        self.taken: defaultdict[int, set[str]] = defaultdict(set)
        self.current: Passage | None = None
        self.opening: list[Words] = []
        self.ending: list[Words] = []
        self.accounts: list[Words] | None = self.opening
        self.phases: list[tuple[int, str]] = []
        self.phase: str | None = None
        self.month, self.dropped, self.previous = 0, False, ""
        self.first_month: int | None = None
        self.layout = Layout(self.sentences)
        self.last_roll = max((s.place.line for s in self.sentences if s.has("DICE", "BUILDING", "WORK")), default=0)

    def _is_no_order(self, sentence: Sentence, words: Words) -> bool:
        """Steps speak of last month's Labor and next month's all the time, so a mood alone does not settle it."""
        if sentence.mood is None or (sentence.has("DICE") and sentence.mood != "past"):
            return False
        if sentence.mood in ("question", "speech", "list"):
            return True
        goes_on = not sentence.opens and not self.previous.endswith((".", "!", "?"))
        step = (step_of(words, words, self.phase, self.vocabulary) or ("",))[0]
        if step == "modifier" or (self.current and self.current.step == "modifier" and not sentence.opens):
            return sentence.mood == "plan" and not self.layout.is_of_chances(sentence)
        if sentence.mood == "past":
            dates_a_sum = any(a.is_a("FROM", "OF", "WITH") and b.is_a("PAST") for a, b in pairwise(words))
            return bool(step) and not (dates_a_sum or goes_on or "'s" in sentence.text or self.accounts is self.opening)
        if step in _CHOSEN or sentence.has("BUILDING", "WORK"):
            return True
        return sentence.mood == "proposal" and (self.dropped or not goes_on)

    def _turn_month(self, sentence: Sentence, words: Words) -> None:
        month = next((f for f in figures_in(words[:4]) if f.name == "month" and not f.follows("WORD")), None)
        if month is None or not sentence.opens:
            return
        if self.first_month is None:
            self.first_month = int(month.value)
        elif (
            self.passages and month.value == self.first_month + self.month + 1 and sentence.place.line < self.last_roll
        ):
            self.month, self.phase, self.current, self.accounts = self.month + 1, None, None, []
            self.ending.clear()

    def _keep(self, passage: Passage) -> None:
        self.passages.append(passage)
        self.taken[self.month].add(passage.step)
        limit_orders(len(self.passages))

    def _begin(self, step: str, thing: str | None = None) -> Passage:
        self._keep(Passage(step, thing, self.month, self.phase))
        self.ending.clear()
        self.accounts = None
        return self.passages[-1]

    def _leader(self, sentence: Sentence, words: Words) -> Passage:
        """A leader's actions make one passage, wherever they stand."""
        about = kinds_of(words) & {"ACTIVITY", "DEED", "PC", "NPC", "OFFICE", "WEEKS"}
        label = next(
            (n + 1 for n, word in enumerate(words[:5]) if word.is_a("COLON") and n and words[n - 1].is_a("DEED")), 0
        )
        name = leader_in(words[label:] if not leader_in(words[:label]) else words) if about else None
        current = self.current if self.current and self.current.step == "leader" else None
        if current and (name is None or (current.thing is None and not current.rolled)):
            current.thing = current.thing or name
            return current
        own = (p for p in (self.passages if name else ()) if (p.step, p.month) == ("leader", self.month))
        known = next((p for p in own if any(word.text == name for word in p.opening)), None)
        return known or self._begin("leader", name)

    def _unnamed(
        self, sentence: Sentence, clause: Words, rest: Words, taken: set[str]
    ) -> tuple[str, str | None] | None:
        """The step that a clause must be, by where it stands."""
        current, names = self.current, {f.name for f in figures_in(rest)}
        new_line = current is None or current.last.place.line != sentence.place.line
        spends = {"wealth", "labor"} <= names and "PAY" in kinds_of(clause) and self.accounts is None
        if spends and current and current.step in ("tax", "tax-unrest") and current.rolled and "tax" in taken:
            return "festival", None
        banks = sentence.has("TREASURY") and not sentence.has("CARRY", "HAVE") and not names & {"unrest", "dc", "labor"}
        if banks and {"gp", "bp"} <= names and new_line and not (current and current.step in EXCHANGES):
            return "deposit", None
        if not new_line or (self.accounts is not None and not kinds_of(clause) & {"BUILD"}):
            return None
        if current and current.step in EXCHANGES and "gp" in names and not sentence.has("CARRY", "ROLL"):
            return current.step, None
        if (
            self.phase in ("improvement", None)
            and self.layout.is_priced(sentence)
            and (name := unlisted_building(clause))
        ):
            return "build", name
        if current is None and self.phase == "improvement" and {"wealth", "labor"} <= names and sentence.has("PAY"):
            return "build", "Building"
        if current is None and self.phase == "events" and (spoken(clause) or kinds_of(clause) & {"DICE", "QUANTITY"}):
            return "event", None
        if current is None and self.phase in ("upkeep", "income") and "DICE" in kinds_of(rest):
            return ("stability" if self.phase == "upkeep" else "tax"), None
        return None

    def _place(self, sentence: Sentence, clause: Words, rest: Words, first: bool) -> Passage | None:
        phase = self.phase or ("improvement" if sentence.opens and self.layout.is_priced(sentence) else None)
        found = step_of(clause, rest, phase, self.vocabulary)
        taken = self.taken[self.month]
        if (
            first
            and sentence.opens
            and self.layout.is_of_chances(sentence)
            and sentence.has("PENALTY", "BONUS_WORD", "LASTING")
        ):
            found = "modifier", None
        if found is None and first:
            found = self._unnamed(sentence, clause, rest, taken)
        if found and found[0] == "waiver" and "waiver" in taken:
            found = None
        current = self.current
        if (
            found
            and self.accounts is not None
            and not self.layout.is_firm(found[0], clause, rest, sentence, self.accounts is self.opening)
        ):
            found = None
        if found and found[0] == "leader" and current and current.step in ("event", "modifier") and not sentence.opens:
            found = None
        stays = current is not None and (found is None or absorbs(current, *found, sentence, clause, rest))
        if (found and found[0] == "leader") or (stays and current and current.step == "leader"):
            return self._leader(sentence, rest) if first or not (current and current.step == "leader") else current
        return current if stays or found is None else self._begin(*found)

    def _closes(self, sentence: Sentence, words: Words) -> bool:
        """Whether the closing figures start here."""
        names = {figure.name for figure in figures_in(words)}
        if not self.passages or sentence.has("DICE"):
            return False
        if "ending" in sentence.says and (sentence.opens or self.current is None or self.current.step == "event"):
            return bool(names & {*OF_STATE, "wealth", "labor"}) or len(sentence.said) < 5
        late = self.phase == "events" or (self.current is None and "STAT" not in kinds_of(words[:1]))
        return late and sentence.opens and len(names & {*OF_STATE, "wealth", "labor"}) > 2

    def _note_facts(self, sentence: Sentence, words: Words) -> bool:
        """What may be stated anywhere. Returns whether that is all that the sentence does."""
        allowed = dict(allowances(words)) if not sentence.has("CURRENCY") or not self.passages else {}
        for column, most in allowed.items():
            self.state("kingdom", column, most, KINGDOM)
        for index, word in enumerate(words):
            if (
                word.key == "assassin"
                and kinds_of(words[max(0, index - 3) : index + 5]) & {"SKIP", "NIL"}
                and not sentence.has("HEX")
            ):
                self.state("kingdom", "assassin", "no", KINGDOM)
        return bool(allowed) and self.accounts is None and site_in(words) is None and not sentence.has("BUILD")

    def _note_works(self, words: Words) -> None:
        for site, work in standing_works(words):
            known = self.stated.get(("hexes", (site,), "works", False))
            self.state("hexes", "works", f"{known.text if known else '?'}, {str(work.means('WORK')).title()}", site)

    def _describes_hexes(self, sentence: Sentence, words: Words) -> bool:
        """Like "Hex 0614 already has a farm"."""
        if not sentence.opens or not sentence.has("HAVE") or sentence.has("BUILD", "CURRENCY"):
            return False
        step = step_of(words[: next(clauses(words))[1]], words, self.phase, self.vocabulary)
        return step is None and any(standing_works(words))

    def _skips_upkeep(self, sentence: Sentence, words: Words) -> bool:
        heads = self.phase == "upkeep" and not any(p.phase == "upkeep" and p.month == self.month for p in self.passages)
        bare = heads and step_of(words, words, None, self.vocabulary) is None and bool(kinds_of(words) & {"SKIP"})
        return not sentence.has("DICE") and (bare or "no_upkeep" in sentence.says)

    def _clauses(self, sentence: Sentence, words: Words) -> list[tuple[int, int]]:
        """The words that lead up to a line's first step belong to it, unless they give figures of their own."""
        spans = list(clauses(words))
        for index, (start, end) in enumerate(spans if sentence.opens or self.current is None else ()):
            if step_of(words[start:end], words[start:], self.phase, self.vocabulary):
                return [(0, end), *spans[index + 1 :]]
            own = {figure.name for figure in figures_in(words[start:end])}
            if own & {*OF_STATE, "wealth", "labor", "bp"} or kinds_of(words[start:end]) & {
                "DICE",
                "PASSED",
                "FAILED",
                "DENIES",
                "HAVE",
            }:
                break
        return spans

    def _is_another_order(self, passage: Passage, words: Words) -> bool:
        """A line that pays for some other place or thing, below an improvement that is paid for already."""
        if passage.step not in (*WORKS, "claim") or not passage.gives("wealth", "labor"):
            return False
        things = {word.means("BUILDING", "WORK") for word in words} - {None, passage.thing}
        elsewhere = site_in(words) not in (None, passage.site)
        return bool((things or elsewhere) and tell([words], self.vocabulary).sums("wealth", "labor"))

    def _read_steps(self, sentence: Sentence, words: Words) -> Role | None:
        role: Role | None = None
        loose: list[Word] = []
        for start, end in self._clauses(sentence, words):
            clause, rest = words[start:end], words[start:]
            if (passage := self._place(sentence, clause, rest, start == 0)) is None:
                loose += clause
                continue
            follows = passage.parts and passage.last.place.line != sentence.place.line and passage is self.current
            kinds = kinds_of(words)
            if follows and passage.step not in ("leader", "event"):
                rerolls = "DICE" in kinds_of(clause) and passage.has("DICE") and passage.step in CHECKS
                if rerolls or self._is_another_order(passage, words):
                    return Role.UNREAD
                if not kinds & {"QUANTITY", "DICE", "PASSED", "FAILED", "SKIP", "UNREST", "WORK"} and not sentence.says:
                    break
            self.current = passage
            passage.add(sentence, clause)
            role = Role.STORY
        if loose and (self.accounts is not None or not self.passages):
            (self.opening if self.accounts is None else self.accounts).append(loose)
        if self.accounts is self.opening or kinds_of(words) & {"HAVE"}:
            self._note_works(loose if role is None or self.accounts is self.opening else ())
        stated = self.accounts is not None and any(f.name in (*OF_STATE, *MONEY) for f in figures_in(loose))
        return role or (Role.BOOKKEEPING if stated else None)

    def role(self, sentence: Sentence) -> Role | None:
        words: Words = tagged(sentence)
        self.dropped = self._is_no_order(sentence, words)
        self.previous = sentence.text
        if self.dropped or not words:
            self.set_aside += [sentence] * (sentence.mood == "proposal" and bool(sentence.amounts))
            return None
        self._turn_month(sentence, words)
        current = self.current
        if current and current.last.paragraph != sentence.paragraph and current.gives(*MONEY, "unrest"):
            self.current = current if current.step == "festival" and not current.rolled else None
        phase, words = phase_label(words)
        if phase and (phase != self.phase or self.accounts is not None):
            self.phases.append((self.month, phase))
            # "Upkeep, month 6. Consumption is 2" goes on with the opening figures.
            titles = not self.passages and any(figure.name == "month" for figure in figures_in(words))
            self.phase, self.accounts = (
                phase,
                self.accounts if titles and sentence is not self.layout.lines[sentence.place.line][-1] else None,
            )
        if phase:
            self.current = None
        elif self._closes(sentence, words):
            self.current, self.accounts = None, self.ending
        elif "opening" in sentence.says and not self.passages:
            self.accounts = self.opening
        if self._skips_upkeep(sentence, words):
            accounts, self.current = self.accounts, None
            self._begin("skip", "upkeep").add(sentence, words)
            self.accounts = accounts
            self.opening += [words] * (len(self.passages) == 1)
            return Role.STORY
        opening = self.accounts is self.opening
        month = self.first_month and self.first_month + self.month
        if sentence.has("CURRENCY") and hoards_labor(tell([words], self.vocabulary), opening, month):
            self._keep(Passage("keep-labor", None, self.month).add(sentence, words))
        if self._note_facts(sentence, words):
            return Role.BOOKKEEPING
        if self._describes_hexes(sentence, words):
            self._note_works(words)
            self.opening += [words] * opening
            return Role.BOOKKEEPING
        return self._read_steps(sentence, words) if spoken(words) or figures_in(words) else None

    def looks_like_order(self, sentence: Sentence) -> bool:
        pays = {"wealth", "labor"} <= {amount.currency for amount in sentence.amounts} and self.phase == "improvement"
        return sentence.mood is None and (
            any(roll.dice == "1d20" for roll in sentence.rolls) or (pays and sentence.listed)
        )

    def _order(self, passage: Passage, told: Told, action: str) -> None:
        first, *others = passage.parts
        own = passage.parts[first]
        later = [phase for month, phase in self.phases if month == passage.month]
        terms = {"told": told, "month": passage.month, "under": passage.phase, "phases": later}
        terms["listed"] = sum(
            s.listed and s.has("ACTIVITY", "EXTRA", "FREE") and not s.has("PC", "NPC") for s in passage.parts
        )
        thing = passage.step if action == "skip" and passage.step != "skip" else passage.thing
        start = next((word.start for word in own if not word.is_a("COMMA", "AND", "COLON", "PAUSE")), 0)
        deed = first.line.text[start : own[-1].end].strip(" .;") if own else first.wording
        self.roles[first] = self.order(
            action, first, wording=deed, thing=thing, terms=terms, more=tuple(s.text for s in others)
        )
        for sentence in others:
            if self.roles[sentence] is not Role.ACTION and (
                sentence.says or sentence.has("QUANTITY", "PASSED", "FAILED")
            ):
                self.roles[sentence] = Role.DETAIL

    def finish(self) -> None:
        for passage in self.passages:
            told = tell(list(passage.parts.values()), self.vocabulary, passage.step)
            if action := action_of(passage, told):
                self._order(passage, told, action)
        opening = tell(self.opening, self.vocabulary)
        for column, text in kingdom_facts(opening).items():
            self.state("kingdom", column, text, KINGDOM)
        if month := month_in(opening) or (self.first_month if not opening.named("month", "year") else None):
            self.state("kingdom", "month", month, KINGDOM)
        for column, text in kingdom_facts(tell(self.ending, self.vocabulary)).items():
            self.state("kingdom", column, text, KINGDOM, after=True)
        for index in range(len(self.actions)):
            self.amend(index, terms={"opening": opening})

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """A poster has no realm of their own."""
        return None, None
