"""Sorts what a post says of its empire into accounts from before and after its orders."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from engine.packs.fable.reading.notes import EmpireNotes, TownOrArmy, figures_in, is_list
from engine.packs.fable.reading.tallies import Tally
from engine.rules.table_schema import REALMS
from grammar.inflection import tallied
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind
from grammar.phrases.amounts import Amount
from grammar.prose.sentences import Sentence
from grammar.reading import Action, Role, Stated

_SHORT = 12
_STORES, _TROOPS = ("food", "wealth"), ("units", "garrison", "troops")
_CHANGES = {
    "build": (*_STORES, "buildings", "towns", "cap", "units", "max_food", "max_wealth"),
    **dict.fromkeys(("train", "hire"), (*_STORES, *_TROOPS)),
    **dict.fromkeys(("research", "exchange", "cargo", "pillage"), _STORES),
    "advance": (*_STORES, "age"),
}


def _is_gain(amount: Amount, sentence: Sentence) -> bool:
    """Returns whether it is as in "regain 2 food", not "refill to 2", "a quarter of 4" or "after the refill: 2"."""
    before = sentence.words[: amount.start]
    cue_words = [word for word in before if word.is_a("REFILL", "PLUS", "HAS", "GAINS", "ARROW", "EQUALS", "SO")]
    if amount.most is not None or not sentence.words[amount.start].is_a("QUANTITY") or not cue_words:
        return False
    last = cue_words[-1]
    return last.is_a("PLUS") or (last.is_a("REFILL") and all(word.key != "after" for word in before[-9:]))


def _risen_to(amount: Amount, sentence: Sentence) -> int | None:
    """Returns the 2 of "wealth 0/5 -> 2/5"."""
    rest = sentence.words[amount.end : amount.end + _SHORT]
    for word, following in pairwise(rest):
        if word.is_a("CURRENCY"):
            break
        if (word.is_a("ARROW", "EQUALS") or word.key == "to") and following.is_a("QUANTITY"):
            return following.value
    return None


def _is_running_sum(sentence: Sentence) -> bool:
    """Returns whether it is like "Food: 5 - 2 = 3", whose first figure is from before the orders."""
    is_sum = sentence.has("EQUALS", "ARROW") or sentence.has_word("less", "minus", "away")
    first = next(iter(sentence.amounts), None)
    if not is_sum or first is None or first.start > 1 or not sentence.is_at(first.start, "CURRENCY"):
        return False
    rest = sentence.words[first.end : first.end + 5]
    return has_kind(rest[:1], "MARK", "IN") and has_kind(rest, "QUANTITY") and not has_kind(rest[:2], "CURRENCY")


def _is_said_to_be_after(cues: frozenset[str]) -> bool | None:
    return False if "before" in cues else True if "after" in cues else None


class Accounts:
    """The accounts of the empire in one post: from before its orders, from after them, and undated.

    `has_order` holds once the reader has met an order. `in_notes` holds from the notes' heading to the next order.
    """

    def __init__(self, sentences: Sequence[Sentence], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.opening = self.current = EmpireNotes(after=False)
        self.accounts = [self.opening]
        self.has_order = self.in_notes = False
        lines = groupby(sentences, lambda part: part.place.line)
        self._cues_by_line = {line: frozenset().union(*(part.cues for part in parts)) for line, parts in lines}
        self._refills = {sentence.place.line for sentence in sentences if sentence.has("REFILL")}
        self._sites = [(s.text.partition(",")[0], s) for s in sentences if not s.mood and s.has("SITS")]
        self._bonus_line: int | None = None

    def note_order(self, sentence: Sentence) -> None:
        """Ends the notes at a sentence with an order, and takes the XP that it gives in passing."""
        self.has_order, self.in_notes, self.current.listing = True, False, None
        for phrase in (phrase for phrase in figures_in(sentence.words) if phrase.name == "xp"):
            self.opening.figures.setdefault("xp", phrase.value("QUANTITY"))

    def _account(self, after: bool | None) -> EmpireNotes:
        if (account := next((account for account in self.accounts if account.after == after), None)) is None:
            self.accounts.append(account := EmpireNotes(after))
        return account

    def read_heading(self, sentence: Sentence) -> Role | None:
        """Reads the notes' own heading, or their line for the bonus."""
        start, line = sentence.letter_words[:3], sentence.place.line
        if line == self._bonus_line or (sentence.has("COLON") and has_kind(start, "BONUS")):
            earlier = self.opening.figures["bonus"] if line == self._bonus_line else None
            text = sentence.text.partition(":")[2] if earlier is None else f"{earlier} {sentence.text}"
            self.opening.figures["bonus"], self._bonus_line = text.strip(), line
            return Role.BOOKKEEPING
        named = sentence.has("UNIT", "BUILDING", "TECHNOLOGY")
        if named or len(sentence.letter_words) >= _SHORT or not has_kind(start, "NOTES"):
            return None
        when = _is_said_to_be_after(self._cues_by_line[line])
        early = not self.has_order and (when is None or line in self._refills)
        self.current, self.in_notes = self._account(False if early else when), True
        self.current.read_figures(sentence)
        return Role.HEADING

    def read(self, sentence: Sentence) -> Role | None:
        if sentence.has("REFILL") and sentence.has("CURRENCY"):
            return self._read_refill(sentence)
        if sentence.mood and not (self.in_notes or (sentence.mood == "past" and not self.has_order)):
            return None
        starts = has_kind(sentence.letter_words[:1], "TECHS", "TOWN", "ARMY", "GARRISON", "BUILDINGS")
        starts = starts or (sentence.has("COLON", "OPEN") and is_list(sentence, "building", least=2))
        if self.has_order and not self.in_notes and (starts or sentence.has("LEVEL") or sentence.text[:2] == "--"):
            self.current, self.in_notes = self._account(None), True
        if self.has_order and _is_running_sum(sentence):
            for amount in sentence.amounts:
                self.opening.figures.setdefault(amount.currency, amount.value)
            return Role.BOOKKEEPING
        notes = self.current
        takes_lists = self.in_notes or not self.has_order
        if takes_lists and (notes.read_technologies(sentence) or notes.read_place(sentence)):
            if sentence.has("XP", "CAP"):
                notes.read_figures(sentence)
            return Role.BOOKKEEPING
        when = _is_said_to_be_after(sentence.cues) if self.has_order else False
        if self.in_notes and (when is None or not self.has_order):
            when = notes.after
        elif when is None:
            when = bool(sentence.amounts or sentence.has("UNITS"))
        if not self._account(when).read_figures(sentence):
            return None
        return Role.BOOKKEEPING if when is not False or self.in_notes else Role.SCORES

    def _read_refill(self, sentence: Sentence) -> Role:
        """Reads what a player claims of the refill. Before the orders, it changes what they start with."""
        figures, stocks = self.opening.figures, dict[str, Fraction | int]()
        gains: dict[str, Fraction | int] = {
            str(phrase.all("CURRENCY")[0].means()): phrase.value("QUANTITY") or 0
            for phrase in figures_in(sentence.words)
            if phrase.name == "gain"
        }
        for amount in sentence.amounts:
            if amount.most is not None:
                figures.setdefault(f"max_{amount.currency}", amount.most)
            if (risen := _risen_to(amount, sentence)) is not None and not _is_gain(amount, sentence):
                gains[amount.currency], stocks[amount.currency] = risen - amount.value, risen
            elif _is_gain(amount, sentence):
                gains.setdefault(amount.currency, amount.value)
            elif amount.most is not None or not sentence.words[amount.start - 1].is_a("OF", "WE", "MOST"):
                stocks[amount.currency] = amount.value
        figures |= {f"regains_{currency}": gain for currency, gain in gains.items()}
        is_closing = figures.keys() & gains.keys() and "closing" in sentence.cues
        if self.has_order or sentence.mood == "plan" or is_closing:
            figures |= {f"refilled_{currency}": stock for currency, stock in stocks.items()}
            return Role.BOOKKEEPING
        for currency in gains | stocks:
            was = figures.pop(currency, None)
            if currency in stocks:
                figures[currency] = stocks[currency]
                if was is not None:
                    figures.setdefault(f"regains_{currency}", stocks[currency] - was)
        return Role.BOOKKEEPING

    def _is_after(self, notes: EmpireNotes, actions: Sequence[Action]) -> bool | None:
        """Returns whether notes are from after the orders, by what they show of the things made. None: it is unclear.

        Some players list a technology only once it works, so the lack of one proves nothing.
        """
        if notes.after is not None:
            return notes.after
        have = sum((Tally(place.buildings) + Tally(place.units) for place in notes.places), Tally(notes.technologies))
        ages = dict(enumerate(self.vocabulary.names["AGE"], 1))
        have[ages.get(notes.figures.get("age", 0), notes.figures.get("age", ""))] = 1
        shown = {
            "research": notes.technologies is not None,
            "advance": "age" in notes.figures,
            "build": any(town.buildings for town in notes.towns),
            **dict.fromkeys(("train", "hire"), any(place.units for place in notes.places)),
        }
        listed = [action for action in actions if shown.get(action.id) and action.thing not in (None, "road")]
        if not (made := Tally(str(action.thing) for action in listed)):
            return any(action.price and action.id not in shown for action in actions) or not any(shown.values()) or None
        if not made - have:
            return True
        return None if made & have or all(action.id == "research" for action in listed) else False

    def _name(self, kind: str, key: str) -> str:
        return self.vocabulary.names[kind][key][0]

    def _list(self, kind: str, things: Tally) -> str:
        return tallied(self._name(kind, key) for key in things.elements())

    def _cells(self, place: TownOrArmy) -> Iterator[tuple[str, str]]:
        if place.units is not None:
            yield "troops" if place.army else "garrison", self._list("UNIT", place.units) or "none"
        if place.army:
            return
        for subject, sentence in self._sites:
            if place.terrain is None and place.name in subject:
                place.read_ground(sentence.words, sentence)
        if place.buildings:
            yield "buildings", self._list("BUILDING", place.buildings)
        if place.terrain:
            yield "terrain", self._name("TERRAIN", place.terrain)
        if place.by_water is not None:
            yield "by_water", "yes" if place.by_water else "no"

    def _facts(self, notes: EmpireNotes, after: bool) -> Iterator[Stated]:
        cells = dict(notes.figures)
        if isinstance(cells.get("age"), str):
            cells["age"] = self._name("AGE", cells["age"])
        if notes.technologies is not None:
            cells["technologies"] = ", ".join(self._name("TECHNOLOGY", key) for key in notes.technologies) or "none"
        if any(town.buildings for town in notes.towns):
            # Towns that head their own orders fall into different accounts.
            undated = (town for each in self.accounts if each.after is None for town in each.towns if town.buildings)
            towns = {town.name for town in (*notes.towns, *(undated if notes is self.opening else ()))}
            cells["towns"] = max(len(towns), cells.get("towns", 0))
        yield from Stated.row(REALMS, (), cells, after)
        for place in notes.places:
            yield from Stated.row("armies" if place.army else "towns", (place.name,), dict(self._cells(place)), after)

    def stated(self, actions: Sequence[Action]) -> Iterator[Stated]:
        """Yields the facts. Of notes whose time is unclear, it yields only those that the orders do not change."""
        changed = {column for action in actions for column in _CHANGES.get(action.id, ())}
        for notes in sorted(self.accounts, key=lambda notes: notes.after is not None):
            if (after := self._is_after(notes, actions)) is not None:
                yield from self._facts(notes, after)
                continue
            if notes.technologies:
                new = {action.thing for action in actions if action.id == "research"}
                notes.technologies = [key for key in notes.technologies if key not in new]
            yield from (fact for fact in self._facts(notes, False) if fact.column not in changed)
