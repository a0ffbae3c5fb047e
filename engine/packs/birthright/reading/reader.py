"""Reads a regent's season: a header of facts, then orders that are labelled, listed or in plain sentences."""

from collections.abc import Iterator
from dataclasses import replace

from engine.packs.birthright.ids import HOLDINGS
from engine.packs.birthright.reading.clause import Clause, ClauseFigure
from engine.packs.birthright.reading.facts import Facts, date_of
from engine.packs.birthright.reading.filling import Label, OrderWords, fill_order, slot_of
from engine.packs.birthright.reading.labels import ORDER_LABELS, LabelledSentence, label_sentences
from engine.packs.birthright.reading.mentions import place_name
from engine.packs.birthright.reading.order_kinds import order_of, split_orders, thing_index
from engine.rules.pack_file import read_pack
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import skip_kinds
from grammar.lines.header import read_ruler
from grammar.markup.body import Body
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Role

_NO_ORDER_MOODS = ("plan", "proposal", "question", "speech", "list")
_VERBLESS = ("desertion", "scout", "trap", "levy_lost")
# Where a post labels its actions, only these are looked for in its prose.
_MINOR = ("host", "train", "reserve", "cast", "lend", "rent")
_MAY_HOLD_ORDERS = (None, "army", "lieutenants", *ORDER_LABELS)
# The figures in an order that are its own, and no facts about the domain.
_OWN_FIGURES = {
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
    "upkeep": ("ambassadors", "army"),
}
_MOST_ORDER_WORDS = 300
_HEADER_LINES = 3
_MOST_PRICE_WORDS = 7


def _is_balance(clause: Clause) -> bool:
    """Returns whether it is like "30 - 7 = 23 GB"."""
    figures = all(clause.is_at(at, "QUANTITY", "MONEY") for at in (0, 2))
    return figures and clause.is_at(1, "DASH") and clause.has("EQUALS")


def _is_no_price(clause: Clause) -> bool:
    """Returns whether its sum of money is in a line of story, or in the treasury's own arithmetic."""
    if not clause.has("MONEY") or clause.has("THROW"):
        return False
    if clause.is_at(0, "QUANTITY", "MONEY"):
        return _is_balance(clause)
    has_terms = clause.has("USUAL", "KEEP", "YIELD", "PER", "TROOP", "SHIP", "WORK")
    return len(clause.words) > _MOST_PRICE_WORDS and not (has_terms or clause.figures or clause.cues - {"refused"})


def _may_name_domain(entry: LabelledSentence) -> bool:
    """Returns whether a sentence opens with a name, and is no list of what the domain has and no remark on it."""
    clause = entry.clause
    start = skip_kinds(clause.words, "MARK")
    lead = clause.part(start, next((at for at in clause.where("MARK") if at > start), None))
    if lead.is_at(0, "REALM") or (lead.has("POLITY") and not entry.has_own_label):
        return True
    is_remark = entry.label or lead.has("COPULA", "HAS", "CAPITAL") or (lead.has("PROVINCE") and clause.figures)
    return lead.has("NAME", "GOD") and not is_remark


class Reader(PlainReader):
    """Reads one post."""

    makes = dict.fromkeys(("WORK", "SHIP", "AUGMENTATION"), "build") | {"TROOP": "muster"}

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.catalogue = read_pack("engine.packs.birthright").catalogue
        holdings = {key: str(thing.traits["holding"]) for key, thing in self.catalogue["specialty"].items()}
        self.facts = Facts(vocabulary, holdings)
        self.entries = {entry.sentence: entry for entry in label_sentences(self.sentences, vocabulary)}
        self.uses_labels = any(entry.label == "action" for entry in self.entries.values())
        self.lines_of_costs = sum(entry.has_own_label and entry.label == "costs" for entry in self.entries.values())
        self.orders: list[OrderWords] = []
        self.lieutenants: set[str] = set()
        self.last_order: LabelledSentence | None = None
        self.last_place: tuple[int, str] | None = None
        self.month: int | None = None
        self.facts.today = next((date_of(f) for f in self._date_figures() if f.form == "dated"), None)

    def _date_figures(self) -> Iterator[ClauseFigure]:
        for entry in self.entries.values():
            if entry.sentence.mood is None and not entry.clause.has("RULED", "WORK", "MONEY"):
                yield from entry.clause.figures

    def round(self, header: list[Sentence]) -> int | None:
        return next((f.value for f in self._date_figures() if f.form == "turn"), None) or super().round(header[:1])

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        titles = [sentence for sentence in header if _may_name_domain(self.entries[sentence])]
        return super().names(titles)[0], read_ruler([s for s in header if not self.entries[s].is_heading])

    def looks_like_order(self, sentence: Sentence) -> bool:
        return super().looks_like_order(sentence) and not _is_balance(self.entries[sentence].clause)

    def _label_of(self, entry: LabelledSentence, clause: Clause) -> str | None:
        """Returns an order's label. An order that a lieutenant carries out by name stands under "lieutenants"."""
        subject = clause.part(0, next(iter(clause.verb_indexes), 0))
        is_lieutenants = entry.label not in ORDER_LABELS[1:] and subject.has_word(*self.lieutenants)
        return "lieutenants" if is_lieutenants else entry.label

    def _is_order(self, entry: LabelledSentence, clause: Clause, order: str) -> bool:
        """Returns whether a sentence with no label of its own gives an order, and is not story or a remark."""
        verbs = clause.verb_indexes
        if order in _VERBLESS:
            return entry.sentence.mood is None or order == "levy_lost"
        if entry.sentence.mood or not verbs or clause.depths[verbs[0]] or clause.part(0, verbs[0]).has("DENIES"):
            return False
        lead, verb = clause.part(0, verbs[0]), clause.words[verbs[0]]
        direct = all(w.is_a("FILLER", "MARK", "PERIOD", "QUANTITY") or w.key in ("free", "month") for w in lead.words)
        if order == "other" or (order == "build" and not clause.has("WORK") and verb.key != "irrigate"):
            return direct and (entry.sentence.is_listed or clause.has("MONEY") or verb.means("VERB") == "other")
        if order == "cast" and "battle" in clause.cues:
            return True
        if order == "cast" and self.last_order and clause.is_at(verbs[0] + 1, "IT"):
            return False
        slot, is_gerund = slot_of(self._label_of(entry, clause), clause), verb.key.endswith("ing")
        if self.uses_labels and order not in _MINOR and not (entry.sentence.is_listed or clause.has("MONEY") or slot):
            return False
        if verb.key == "rules" and not any(f.form == "goal" or f.to for f in clause.figures):
            return False
        if lead.has("HAS", "ALLOWS", "COPULA") and not clause.has("MONEY"):
            return False
        is_firm = not is_gerund and (direct or slot or (clause.figures and entry.label != "lieutenants"))
        return bool(is_firm or clause.has("MONEY") or (direct and entry.sentence.is_listed))

    def _add_order(self, order: str, entry: LabelledSentence, clause: Clause, label: str | None) -> None:
        roll = next(iter(entry.sentence.rolls), None) if clause.has("THROW") else None
        month = named.value if (named := entry.clause.figure("month", "gauge")) else self.month
        self.orders.append(OrderWords(order, clause, None, Label(label, month)))
        is_row = len(entry.sentence.line.cells) > 1
        first = next((w for w in clause.words if not is_row or (w.is_a("WORD") and w.start < w.end)), clause.words[0])
        text = entry.sentence.line.text[first.start : clause.words[-1].end].strip(" .;|")
        self.add_order(order, entry.sentence, wording=text or entry.sentence.wording, roll=roll)
        self.last_order = entry

    def _completes_order(self, entry: LabelledSentence) -> bool:
        """Returns whether a sentence only gives the check or the income of the order above it."""
        clause, last = entry.clause, self.last_order
        if not last or last.sentence.paragraph != entry.sentence.paragraph or entry.has_own_label:
            return False
        order = self.orders[-1]
        if order.action == "route":
            return clause.has("ROUTE") and clause.has("YIELD") and not clause.has("PROVINCE", "VERB")
        opens = clause.is_at(0, "THROW") or clause.words[0].means("GAUGE") in ("dc", "roll")
        return order.action in _VERBLESS and opens and self.actions[-1].roll is None

    def _read_orders(self, entry: LabelledSentence) -> Role | None:
        verbs, body = self.catalogue["verb"], entry.body
        is_top_item = entry.sentence.is_listed and entry.sentence.line.depth <= 1
        slotted = entry.label in ORDER_LABELS and (entry.has_own_label or is_top_item)
        if not body.has("WORD") or (slotted and body.is_at(0, "LEFT_OPEN", "YES") and len(body.words) < 6):
            return None
        found = False
        for clause in split_orders(body, verbs):
            bare = slotted or found or (entry.sentence.is_listed and entry.label is None and clause.has("MONEY"))
            order = order_of(clause, verbs, bare)
            if entry.label == "scouting" and entry.sentence.opens_line and order in (None, "other"):
                order = "scout"
            priced = bare and order != "other"
            if order and (slotted or priced or self._is_order(entry, clause, order)):
                last = self.orders[-1] if found else None
                label = slot_of(last.label.kind, last.clause) if last else self._label_of(entry, clause)
                self._add_order(order, entry, clause, label)
                found = True
        return Role.ACTION if found else None

    def _read_detail(self, entry: LabelledSentence) -> Role | None:
        """Adds a sentence to the order before it, if it goes on with that."""
        last, clause, sentence = self.last_order, entry.clause, entry.sentence
        if last is None or last.sentence.paragraph != sentence.paragraph or sentence.mood in _NO_ORDER_MOODS:
            return None
        same_line = last.sentence.place.line == sentence.place.line
        order = self.orders[-1]
        says_cost = entry.label == "costs" and clause.words[max(0, entry.body_at - 2)].key in ("cost", "price")
        lacks_cost = len(self.orders) == 1 or not order.sums.possible_prices()
        own_cost = entry.label == "costs" if same_line else says_cost and lacks_cost
        if entry.has_own_label and not own_cost and not (same_line and entry.label in ("income", "upkeep")):
            return None
        has_figures = clause.has("THROW", "MONEY") or clause.figures
        has_cues = clause.cues - {"gains", "joins", "battle", "stays", "priced"}
        describes = same_line and clause.has("FEAT", "SPELL", "WORK", "DESCRIBES", "WATER")
        if not (has_figures or has_cues or describes) or len(order.clause.words) > _MOST_ORDER_WORDS:
            return None
        is_seasons_total = self.lines_of_costs == 1 and entry.has_own_label
        if not same_line and (is_seasons_total if own_cost else _is_no_price(clause)):
            return None
        self.orders[-1] = replace(order, clause=order.clause.continued_by(clause))
        self.actions[-1] = replace(self.actions[-1], roll=self.actions[-1].roll or next(iter(sentence.rolls), None))
        return Role.DETAIL

    def _read_ranks(self, entry: LabelledSentence) -> None:
        """States the XP and the rank of each unit that a sentence gives both for."""
        clause = entry.body
        several = len(clause.where("RANK")) > 1 and sum(f.about == "xp" for f in clause.figures) > 1
        whole = all(item.has("RANK") and item.figure("xp") for item in clause.items())
        for item in clause.items() if several and whole else [clause]:
            points = [f for f in item.figures if f.about == "xp" and not item.follows(f.start, "ALLOWS")]
            ranks = [at for at in item.where("RANK") if not item.is_denied(at)]
            if not points or not ranks or (several and not whole and item.where("TROOP")[1:]):
                continue
            gained = item.part(max(0, points[-1].start - 2), points[-1].start)
            adds = "gains" in gained.cues or gained.has("PLUS")
            if adds and len(points) == 1:
                continue
            xp = (points[-1].to or points[-1].value) + (points[0].value if adds else 0)
            named = [w.text for w in item.words[: min(points[0].start, 6)] if w.is_a("NAME", "TROOP", "ORDINAL")]
            name = " ".join(named) or f"Unit {len(self.stated)}"
            if ("units", (name,), "xp", False) in self.stated:
                name += " 2"
            self.add_fact("units", "xp", xp, name)
            self.add_fact("units", "rank", self.facts.name("RANK", item.words[ranks[-1]].means("RANK")), name)

    def _introduces_regent(self, entry: LabelledSentence) -> bool:
        """Returns whether it is like "Thane Orla (dwarf), 30 GB" at the head of a post."""
        first, *others = entry.clause.items() or [entry.clause]
        if self.orders or entry.label or entry.sentence.place.line >= _HEADER_LINES or not first.has("NAME"):
            return False
        if entry.clause.has("PROVINCE", "TALLY", "TROOP", "SHIP", "WORK", "VERB", "KEEP", "COPULA"):
            return False
        bare = all(item.is_at(0, "MONEY", "RACE") and len(item.words) < 3 for item in others)
        return bare and (bool(others) or any(first.is_at(at - 1, "OPEN") for at in first.where("RACE")))

    def _read_facts(self, entry: LabelledSentence) -> Role | None:
        clause, line, introduces = entry.clause, entry.sentence.place.line, self._introduces_regent(entry)
        label = "regent" if introduces else entry.label
        priced = clause.has("TROOP", "SHIP") and (clause.has("MONEY") or clause.figure("hits"))
        if priced:
            self.facts.read_prices(clause)
        before = self.facts.size
        if label in ("treasury", "income", "costs"):
            self.facts.read_money(clause, {"treasury": "", "income": "income_", "costs": "spent_"}[label])
        elif label in (None, "regent") and not priced and not clause.has("WORK", "ROUTE"):
            holds = introduces or clause.has("HAS") or clause.has_word("treasury", "coffers")
            if not self.orders and (holds or all(item.has("MONEY") or item.figures for item in clause.items())):
                self.facts.read_money(clause)
        usual = self.last_place[1] if self.last_place and self.last_place[0] == line else None
        if label not in ("left", "costs"):
            self.facts.read(clause, label, entry.body, usual)
        if places := clause.where("PROVINCE"):
            self.last_place = line, place_name(clause, places[-1])
        if label == "lieutenants":
            self.lieutenants |= {clause.words[at].key for at in clause.where("NAME") if not clause.depths[at]}
        return Role.BOOKKEEPING if label or before != self.facts.size else None

    def _read_upkeep_or_income(self, entry: LabelledSentence) -> Role | None:
        """Reads upkeep or a route's income. They are no orders, but their figures are checked as those of one."""
        clause = entry.clause
        if not clause.has("MONEY") or entry.label in ("costs", "left", "treasury"):
            return None
        is_upkeep = entry.label == "upkeep" or (clause.has("KEEP") and not clause.verb_indexes)
        if not is_upkeep and not clause.has("ROUTE"):
            return None
        if is_upkeep and all(clause.follows(at, "USUAL") for at in clause.where("MONEY")):
            return None
        if entry.label != "upkeep":
            self._read_facts(entry)
        self._add_order("upkeep" if is_upkeep else "route_income", entry, entry.body, None)
        self.last_order = None if is_upkeep else entry
        return Role.NON_ACTION

    def role(self, sentence: Sentence) -> Role | None:
        entry = self.entries[sentence]
        if entry.is_heading:
            month = entry.clause.figure("month", "gauge")
            self.month, self.last_order = month.value if month else None, None
            return Role.HEADING
        if entry.label == "story" or (sentence.mood in _NO_ORDER_MOODS and not entry.has_own_label):
            return None
        self._read_ranks(entry)
        role = self._read_detail(entry) if entry.clause.words and self._completes_order(entry) else None
        role = role or (self._read_orders(entry) if entry.label in _MAY_HOLD_ORDERS else None)
        same_line = self.last_order and self.last_order.sentence.place.line == sentence.place.line
        role = role or (self._read_detail(entry) if same_line else None)
        role = role or self._read_upkeep_or_income(entry) or self._read_detail(entry)
        if role is None:
            self.last_order = None if entry.has_own_label else self.last_order
            return self._read_facts(entry)
        return role

    def finish(self) -> None:
        for index, (words, action) in enumerate(zip(self.orders, self.actions, strict=True)):
            found = replace(words, thing_at=thing_index(words.action, words.clause))
            order = fill_order(found)
            own = (str(found.thing),) if found.action == "build" else _OWN_FIGURES.get(found.action, ())
            target = None if found.action == "rule_holding" else found.thing
            self.facts.read_order(found.clause, next(iter(order.provinces), None), target, own)
            self.actions[index] = replace(action, thing=found.thing, price=found.price, order=order)
        for (table, column, key), value in self.facts.stated():
            self.add_fact(table, column, value, *key)
