"""Reads a regent's season: the terms of each order, and what the other sentences say of the domain."""

from collections.abc import Iterator
from dataclasses import replace

from engine.packs.birthright.ids import HOLDINGS, UNPRICED
from engine.packs.birthright.orders import AgitateOrder, Change, Changes, MoneyChange, Slot
from engine.packs.birthright.reading.changes import changes_in, sum_in
from engine.packs.birthright.reading.checks import plain_totals
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.facts import Facts, date_of
from engine.packs.birthright.reading.filling import OrderWords, fill_order, new_loyalty
from engine.packs.birthright.reading.labels import LabelledSentence, label_sentences, lieutenants_in
from engine.packs.birthright.reading.mentions import PARTICIPLES, ordering_participle, place_name
from engine.packs.birthright.reading.sums import Sums
from engine.rules.pack_file import read_pack
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import skip_kinds
from grammar.lines.header import read_ruler
from grammar.markup.body import Body
from grammar.prose.order_text import OrderText
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Action, Reading, Role
from grammar.scoring.doubt import Doubt

_NO_FACT_MOODS = ("plan", "proposal", "question", "speech", "list")
# The figures in an order that are its own, and no facts about the domain.
_OWN_FIGURES = {
    "agitate": ("new_loyalty",),
    "ambassador": ("court", "ambassadors", "race"),
    "host": ("ambassadors", "race"),
    "appoint": ("caster_level", "race"),
    "train": ("caster_level", "race"),
    "enchant": ("caster_level",),
    "desertion": ("race", "army"),
    "scout": ("race", "army"),
    "muster": ("race",),
    "contest": HOLDINGS,
    "create_holding": HOLDINGS,
    "levy_lost": ("army",),
    "rule_holding": ("level",),
    "route_income": ("guild", "level"),
    "upkeep": ("ambassadors", "army"),
}
_SUPPOSING = ("if", "would", "could", "should", "suppose", "say", "why", "need", "last", "his", "her", "their", "your")
_HEADER_LINES = 3
_MOST_PRICE_WORDS = 7
_ACCOUNTS = ("upkeep", "route_income")


def _may_be_price(clause: Clause) -> bool:
    """Returns whether it has a sum that is no balance, no income and no part of a line like "30 - 7 = 23 GB"."""
    is_balance = clause.is_at(0, "QUANTITY", "MONEY") and clause.is_at(1, "DASH") and clause.has("EQUALS")
    has_price = any(map(Sums(clause).possible_prices, ("gb", "rp")))
    return has_price and not is_balance and not clause.has("LEFT", "CLOSING", "YIELD")


def _is_story_of_money(clause: Clause) -> bool:
    """Returns whether it is a long sentence with a sum of money, and with none of an order's other terms."""
    has_terms = clause.has("THROW", "USUAL", "KEEP", "YIELD", "PER", "TROOP", "SHIP", "WORK")
    return clause.has("MONEY") and len(clause.words) > _MOST_PRICE_WORDS and not (has_terms or clause.has_cue("priced"))


def _may_name_domain(entry: LabelledSentence) -> bool:
    """Returns whether a sentence opens with a name, and is no list of what the domain has and no remark on it."""
    clause = entry.clause
    start = skip_kinds(clause.words, "MARK")
    lead = clause.part(start, next((at for at in clause.where("MARK") if at > start), None))
    if lead.is_at(0, "REALM") or (lead.has("POLITY") and not entry.has_own_label):
        return True
    if entry.sentence.place.line >= _HEADER_LINES:
        return False
    is_remark = entry.label or lead.has("COPULA", "HAS", "CAPITAL") or (lead.has("PROVINCE") and clause.figures)
    return lead.has("NAME", "GOD") and not is_remark


def _introduces_regent(entry: LabelledSentence) -> bool:
    """Returns whether it is like "Thane Orla (dwarf), 30 GB" at the head of a post."""
    first, *others = entry.clause.items() or [entry.clause]
    if entry.label or entry.sentence.place.line >= _HEADER_LINES or not first.has("NAME"):
        return False
    if entry.clause.has("PROVINCE", "TALLY", "TROOP", "SHIP", "WORK", "VERB", "KEEP", "COPULA"):
        return False
    bare = all(item.is_at(0, "MONEY", "RACE") and len(item.words) < 3 for item in others)
    return bare and (bool(others) or any(first.is_at(at - 1, "OPEN") for at in first.where("RACE")))


def _doubt(text: OrderText, found: OrderWords) -> str | None:
    """Returns why the GM must confirm an order, by its terms."""
    clause = found.clause
    totals = [each.total for each in text.rolls if each.total] or plain_totals(clause)
    if others := [total for total in totals if total != totals[0]]:
        return Doubt.OTHER_TOTAL.format(totals[0], others[0])
    if found.is_several:
        return Doubt.MAY_BE_SEVERAL.value
    # A second order that is only the end of the first takes away that one's price or roll.
    is_tail = text.is_narrow and text.start and (totals or found.price) and not clause.is_at(0, "AND", "JOINER")
    is_march = text.action == "muster" and set(clause.ids_of("VERB")) == {"send"} and not found.price
    is_sale = text.action in ("muster", "ship") and clause.has_word("sell", "sells", "selling", "sold")
    return Doubt.MAY_BE_NO_ORDER.value if is_tail or is_march or is_sale else None


class Reader(PlainReader):
    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        specialties = read_pack("engine.packs.birthright").catalogue["specialty"]
        self.facts = Facts(vocabulary, {key: str(thing.traits["holding"]) for key, thing in specialties.items()})
        self.entries = {entry.sentence: entry for entry in label_sentences(self.sentences, vocabulary)}
        self._find_participle_orders()
        self.lines_of_costs = sum(entry.has_own_label and entry.label == "costs" for entry in self.entries.values())
        self.lieutenants = {key for entry in self.entries.values() for key in lieutenants_in(entry)}
        self.last_place: tuple[int, str] | None = None
        plain = (entry.clause for entry in self.entries.values() if entry.sentence.mood is None)
        self.dates = [f for clause in plain if not clause.has("RULED", "WORK", "MONEY") for f in clause.figures]
        self.facts.today = next((date_of(figure) for figure in self.dates if figure.name == "dated"), None)

    def _find_participle_orders(self) -> None:
        """Takes a sentence like "She has Osk irrigated, 5 GB" for an order, if it has a price or an action's label."""
        for sentence, entry in self.entries.items():
            if sentence.mood or sentence in self.found or (at := ordering_participle(entry.clause)) is None:
                continue
            rest = entry.clause.part(at)
            is_priced = rest.has("MONEY") and _may_be_price(rest.part(0, rest.first("MONEY") + 2))
            if is_priced or (entry.has_own_label and entry.label in tuple(Slot)):
                word = entry.clause.words[at]
                named = sum(each.start < word.start for each in sentence.words)
                self.found[sentence] = [OrderText(*PARTICIPLES[word.key], sentence, 0, len(sentence.words), named)]
                self._likeliest.pop(sentence, None)

    def round(self, header: list[Sentence]) -> int | None:
        return next((figure.value for figure in self.dates if figure.name == "turn"), None) or super().round(header[:1])

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        titles = [sentence for sentence in header if _may_name_domain(self.entries[sentence])]
        return super().names(titles)[0], read_ruler([s for s in header if not self.entries[s].is_heading])

    def looks_like_order(self, sentence: Sentence) -> bool:
        clause = self.entries[sentence].clause
        is_marked = sentence.is_listed or any(clause.is_at(at - 1, "OPEN") for at in clause.where("MONEY"))
        is_marked = is_marked or bool(plain_totals(clause))
        is_priced = is_marked and _may_be_price(clause)
        return sentence.mood is None and bool(sentence.rolls or is_priced)

    def _asks_about_roll(self, sentence: Sentence) -> bool:
        """Returns whether it gives the last order's missing roll in a question, like "d20+4 = 10, is that enough?"."""
        clause, last = self.entries[sentence].clause, self.texts[-1] if self.texts else None
        if sentence.mood != "question" or last is None or sentence.paragraph != last.sentences[-1].paragraph:
            return False
        if last.rolls or plain_totals(self._order_words(last).clause):
            return False
        lead = clause.part(0, clause.first("THROW", "QUANTITY", default=0))
        is_own = not (lead.has("NAME") or lead.has_word(*_SUPPOSING))
        return is_own and (any(roll.total for roll in sentence.rolls) or bool(plain_totals(clause)))

    def enter(self, sentence: Sentence) -> bool:
        """Returns whether a sentence has a label or a sum of its own, which is not the last order's."""
        entry = self.entries[sentence]
        if self._asks_about_roll(sentence):
            sentence.mood = None
        clause, paid = entry.clause, self.actions[-1].price if self.actions else {}
        if Sums(clause).gifts() or (clause.has("MONEY") and clause.has_cue("others_money", "debt")):
            return True
        if not sentence.opens_line and entry.label in ("costs", "income", "upkeep"):
            return False
        if entry.has_own_label:
            says_cost = entry.label == "costs" and clause.part(0, entry.body_at).has_word("cost", "price")
            return not (says_cost and self.lines_of_costs > 1)
        if sentence.opens_line:
            is_account = clause.has("MONEY") and clause.has("LEFT", "CLOSING", "DASH") and not _may_be_price(clause)
            return is_account or (_is_story_of_money(clause) and not sentence.is_bracketed)
        return _is_story_of_money(clause) and any(clause.currency(at) in paid for at in clause.where("MONEY"))

    def _label(self, text: OrderText, lead: Clause) -> str | None:
        """Returns an order's label. With no subject in its `lead`, it is posted as the first in its sentence is."""
        entry = self.entries[text.sentence]
        subject = lead.part(0, lead.first("VERB", default=len(lead.words)))
        names = [key for word in subject.words for key in word.key.split()]
        is_lieutenant = "lieutenants" in subject.ids_of("TALLY") or not self.lieutenants.isdisjoint(names)
        if is_lieutenant and entry.label not in (Slot.FREE, Slot.SCOUTING) and text.action not in ("appoint", "train"):
            return "lieutenants"
        if text.start and not subject.has("NAME", "TITLE", "COMMON"):
            return self._order_words(self.found[text.sentence][0]).slot
        return None if (text.action, entry.label) == ("appoint", "lieutenants") else entry.label

    def _order_words(self, text: OrderText) -> OrderWords:
        entry, named = self.entries[text.sentence], text.sentence.words[text.at].start
        own = [word for word in entry.body.words if text.words[0].start <= word.start < text.words[-1].end]
        clause, at = Clause(own, self.vocabulary), sum(word.end <= named for word in own)
        label = self._label(text, clause.part(0, at))
        for sentence in text.more:
            clause = clause.continued_by(self.entries[sentence].clause)
        return OrderWords(text.action, clause, at, label, entry.month)

    def fill(self, text: OrderText) -> Iterator[Action]:
        found, roll = self._order_words(text), next(iter(text.rolls), None)
        text = replace(text, doubt=text.doubt or _doubt(text, found))
        yield text.as_action(thing=found.thing, price=found.price, roll=roll, order=fill_order(found))

    def _adds_loyalty(self, entry: LabelledSentence) -> bool:
        """Gives an Agitate the loyalty that the rest of its line hopes for, and returns whether there was one."""
        last = self.actions[-1] if self.actions else None
        if last is None or last.place.line != entry.sentence.place.line or not isinstance(last.order, AgitateOrder):
            return False
        if last.order.to_loyalty is not None or (loyalty := new_loyalty(entry.clause)) is None:
            return False
        self.actions[-1] = replace(last, order=replace(last.order, to_loyalty=loyalty))
        return True

    def _is_lost_order(self, entry: LabelledSentence) -> bool:
        """Returns whether a line that is labelled as an action gives none, and does not say that it passes."""
        line, body = entry.sentence.place.line, entry.body
        is_passed = body.has("NONE", "WITHOUT") or body.has_cue("passes") or entry.sentence.mood is not None
        has_terms = body.has("MONEY", "THROW", "VERB") or plain_totals(body) or body.has_cue("again")
        return bool(has_terms) and not is_passed and all(sentence.place.line != line for sentence in self.found)

    def role(self, sentence: Sentence) -> Role | None:
        entry = self.entries[sentence]
        if entry.is_heading:
            return Role.HEADING
        if sentence.mood in _NO_FACT_MOODS and self._adds_loyalty(entry):
            return Role.DETAIL
        if entry.has_own_label and entry.label in (Slot.ACTION, Slot.LIEUTENANT) and self._is_lost_order(entry):
            return Role.UNREAD
        if entry.label == "story" or (sentence.mood in _NO_FACT_MOODS and not entry.has_own_label):
            return None
        is_early = all(text.action in _ACCOUNTS for text in self.texts)
        clause, line, introduces = entry.clause, sentence.place.line, is_early and _introduces_regent(entry)
        label = "regent" if introduces else entry.label
        priced = clause.has("TROOP", "SHIP") and (clause.has("MONEY") or clause.figure("hits"))
        if priced:
            self.facts.read_prices(clause)
        before = self.facts.size
        if label in ("income", "costs"):
            self.facts.read_money(clause, "income_" if label == "income" else "spent_")
        elif label == "treasury" and (is_early or clause.has("OPENING")):
            # Below the orders, "Treasury: 9 GB" may as well be what they leave.
            self.facts.read_treasury(clause, is_labelled=True)
        elif label in (None, "regent") and is_early and not priced and not clause.has("WORK", "ROUTE"):
            is_named = clause.has_word("treasury", "coffers")
            holds = introduces or is_named or clause.has("HAS")
            if holds or all((item.has("MONEY") and len(item.words) < 5) or item.figures for item in clause.items()):
                self.facts.read_treasury(clause, is_labelled=is_named)
        usual = self.last_place[1] if self.last_place and self.last_place[0] == line else None
        if label not in ("left", "costs"):
            self.facts.read(clause, label, entry.body, usual)
        if places := clause.where("PROVINCE"):
            self.last_place = line, place_name(clause, places[-1])
        return Role.BOOKKEEPING if label or before != self.facts.size else None

    def finish(self) -> None:
        for found in map(self._order_words, self.texts):
            own = (str(found.thing),) if found.action == "build" else _OWN_FIGURES.get(found.action, ())
            target = None if found.action == "rule_holding" else found.thing
            self.facts.read_order(found.clause, next(iter(found.provinces), None), target, own)
        for entry in self.entries.values():
            if entry.label != "story" and entry.sentence.mood not in _NO_FACT_MOODS:
                self.facts.read_ranks(entry.body)
        self.add_facts(self.facts.stated())

    def _changes(self) -> Iterator[Change]:
        """Yields what each sentence may change. A sum that an order is not charged is put to the GM as a payment."""
        unpriced = (text for text in self.texts if text.action in UNPRICED)
        uncharged = [(text, words) for text in unpriced if not (words := self._order_words(text)).sums.is_plain_price]
        entries = list(self.entries.values())
        for at, entry in enumerate(entries):
            sentence = entry.sentence
            later = [each.clause for each in entries[at + 1 : at + 4] if each.sentence.paragraph == sentence.paragraph]
            actions = [text.action for text in self.found.get(sentence, ())]
            changes = list(changes_in(entry, self.roles[sentence], actions, later))
            own = [words.clause.first_sentence for text, words in uncharged if text.sentence is sentence]
            own += [entry.clause for text, _ in uncharged if sentence in text.more]
            if sums := [change for clause in own for change in sum_in(clause, sentence.wording)]:
                changes = [*sums, *(each for each in changes if not isinstance(each, MoneyChange) or each.is_gift)]
            yield from changes

    def read(self) -> Reading:
        reading = super().read()
        changes = tuple(self._changes())
        return replace(reading, remarks=Changes(changes), has_changes=bool(changes))
