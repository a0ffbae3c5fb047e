"""Reads what a post says of its domain: provinces, holdings, buildings, court, army and treasury."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from engine.packs.birthright.ids import HOLDINGS, HUMAN, UNNAMED
from engine.packs.birthright.orders import Slot
from engine.packs.birthright.reading.checks import read_modifiers
from engine.packs.birthright.reading.clause import Clause, ClauseFigure
from engine.packs.birthright.reading.mentions import (
    grade_at,
    is_of_others,
    is_work,
    ordering_participle,
    place_name,
    troops_in,
)
from engine.packs.birthright.reading.sums import Sums
from engine.rules.catalogue import format_number as as_text
from grammar.lexer.span import words_before
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, has_word
from grammar.reading import Stated

_OF_PROVINCE = (*HOLDINGS, "level", "castle", "laboratory", "loyalty", "devastation", "magic", "max_level", "base_max")
_OF_REALM = ("court", "caster_level", "province_levels", "guild_levels")
_FLAGS = {"CAPITAL": "capital", "COAST": "coastal", "WATER": "water", "CONTESTED": "contested"}
_OWN_COLUMNS = {"knights": "knights", "temple-knights": "temple_knights", "scouts": "scouts"}
_CALLINGS = {"wizard": "Wizard", "sorcerer": "Sorcerer", "sorceress": "Sorcerer"}
_DEEDS = ("mustered", "sent", "moved", "marched", "gathered", "massed")
_SEASONS = ("spring", "summer", "autumn", "winter")
# A table, a column and a row's key.
_Cell = tuple[str, str, tuple[str, ...]]


def _cell(column: str, place: str | None = None) -> _Cell:
    """Returns a cell of a province, or with no `place` one of the realm."""
    return ("provinces", column, (place,)) if place else ("realms", column, ())


def date_of(figure: ClauseFigure) -> int:
    """Returns a date like "Spring 551" as a count of seasons."""
    return figure.value * len(_SEASONS) + _SEASONS.index(figure.about)


def _is_bartered(clause: Clause, at: int) -> bool:
    """Returns whether goods stand as in "salt for grain", which does not say which end has which."""
    return any(
        clause.is_at(at + 2 * way, "GOODS") and clause.words[at + way].key in ("for", "against", "/") for way in (-1, 1)
    )


class Facts:
    """Gathers a post's facts by ledger cell. The first for a cell holds, so that its story cannot undo its header.

    `usual` is always the province that a clause is about if it names none. `people` counts those listed by name.
    """

    def __init__(self, vocabulary: Vocabulary, holding_of: dict[str, str]) -> None:
        self.names, self.holding_of = vocabulary.names, holding_of
        self.cells: dict[_Cell, object] = {}
        self.lists: dict[_Cell, dict[str, None]] = {}
        self.army: Counter[str] = Counter()
        self.people: Counter[str] = Counter()
        self.treasury: defaultdict[tuple[str, bool], set[Fraction]] = defaultdict(set)
        self.today: int | None = None
        self._listed = 0
        self._without_place: Counter[str] = Counter()

    @property
    def size(self) -> tuple[int, int, int]:
        """How many cells, items of lists and units there are so far."""
        return len(self.cells), self._listed, self.army.total()

    def name(self, kind: str, key: str | None) -> str:
        return self.names[kind][str(key)][0]

    def put(self, column: str, value: object, place: str | None = None) -> None:
        cell = _cell(column, place)
        if cell not in self.cells and (place or "").startswith(UNNAMED):
            self._without_place[column] += 1
        if cell not in self.cells or (column == "race" and self.cells[cell] == self.name("RACE", HUMAN)):
            self.cells[cell] = value

    def add(self, column: str, item: str, place: str | None = None) -> None:
        items = self.lists.setdefault(_cell(column, place), {})
        self._listed += item not in items
        items[item] = None

    def _place_of(self, clause: Clause, start: int, end: int, usual: str | None) -> str | None:
        """Returns the province that the words from `start` to `end` are about."""
        places = clause.where("PROVINCE")
        before, after = [at for at in places if at < start], [at for at in places if at >= end]
        if after:
            gap = clause.words[end : after[0]]
            bound = all(w.is_a("AT", "OF", "THE", "CLOSE", "OPEN", "LINK", "GOD") for w in gap) and len(gap) < 6
            inside = before and clause.depths[start] > clause.depths[after[0]]
            trailing = before and clause.is_at(places[0] - 1, "AT") and clause.is_at(after[0] - 1, "AT")
            if not before or (not inside and (bound or (trailing and not clause.depths[start]))):
                return place_name(clause, after[0])
        return place_name(clause, before[-1]) if before else usual

    def _subject(self, clause: Clause, figure: ClauseFigure) -> str:
        """Returns what a figure measures. A bare level is the province's, unless it follows "Law holding in X"."""
        if figure.about:
            return self.holding_of.get(figure.about, figure.about)
        places = [at for at in clause.where("PROVINCE") if at < figure.start]
        start = places[-1] if places and figure.start - places[-1] < 5 else figure.start
        for at in range(start - 1, max(-1, start - 6), -1):
            word = clause.words[at]
            about = word.means("GAUGE") or self.holding_of.get(word.means("SPECIALTY") or "")
            if about in (*HOLDINGS, "castle", "laboratory") and not clause.figure_at(at):
                return str(about)
            if not word.is_a("AT", "OF", "THE", "GOD", "LINK"):
                break
        return "level" if places or clause.has("PROVINCE", "LAND") else ""

    def _read_levels(
        self, clause: Clause, label: str | None, usual: str | None, skip: Sequence[str], order: bool
    ) -> None:
        # In "Guilds at Osk (5) and Varn (3)", the first word says what all the levels measure.
        first = clause.first("HOLDING", "PROVINCE", "LAND", "QUANTITY")
        is_list = clause.is_at(first, "HOLDING") and (label == "holdings" or clause.words[first].key.endswith("s"))
        is_list = is_list and not clause.figure_at(first)
        for figure in clause.named("gauge", "level", "count"):
            if clause.follows(figure.start, "ALLOWS", reach=3):
                continue
            about = self._subject(clause, figure)
            if is_list and not figure.about and about == "level" and first < figure.start:
                about = str(clause.words[first].means("GAUGE"))
            # In an order, the 10 of "in Osk (10)" may as well be its price.
            is_plain = clause.part(figure.start, figure.end + 1).has("LEVEL", "SLASH", "RISE")
            if order and figure.name == "level" and not is_plain:
                continue
            if about in skip or (figure.name == "count" and about not in ("devastation", *_OF_REALM)):
                continue
            is_past = clause.follows(figure.start, "RULED") and not (order and clause.follows(figure.start, "VERB"))
            dated = is_past or (about in ("loyalty", "devastation") and f"new_{about}" not in skip)
            value = figure.to if figure.to is not None and dated else figure.value
            if about in _OF_PROVINCE:
                place = self._place_of(clause, figure.start, figure.end, usual)
                if place or about not in ("max_level", "level") or label == "provinces":
                    place = place or f"{UNNAMED} {self._without_place[about] + 1}"
                    self.put(about, value, place)
                if about == "level" and place and not order and label != "holdings":
                    self.put("foreign" if "foreign" in clause.cues else "own", "yes", place)
            elif about in _OF_REALM:
                self.put(about, value)

    def _read_history(self, clause: Clause, usual: str | None, order: bool) -> None:
        """Reads when a province was last ruled, and to what level."""
        ruled = [] if clause.has("FAILURE") else clause.where("RULED")
        ruled = [at for at in ruled if not (order and clause.is_at(at, "VERB"))]
        for figure in clause.figures:
            verbs = [at for at in ruled if at < figure.start]
            place = self._place_of(clause, verbs[-1], verbs[-1] + 1, usual) if verbs else None
            if not place or clause.part(max(0, verbs[-1] - 3), figure.start).has("HOLDING", "TROOP", "WORK"):
                continue
            if figure.name == "goal" and (not order or figure.start == verbs[-1] + 1):
                self.put("level", figure.value, place)
            elif figure.name == "turn":
                self.put("ruled", figure.value, place)
            elif figure.name == "ago":
                self.put("ruled_ago", figure.value, place)
            elif figure.name == "dated" and self.today:
                self.put("ruled_ago", self.today - date_of(figure), place)

    def _read_land(self, clause: Clause, usual: str | None) -> None:
        for at in clause.where(*_FLAGS, "INLAND", "TERRAIN", "GOODS", "PRODUCES"):
            word = clause.words[at]
            if not (place := self._place_of(clause, at, at + 1, usual)) or clause.follows(at, "ALLOWS"):
                continue
            if at == ordering_participle(clause):
                continue
            if at and word.text[0].isupper() and not clause.part(0, at).has("PROVINCE", "COLON"):
                continue
            if column := next((column for kind, column in _FLAGS.items() if word.is_a(kind)), None):
                self.put(column, "no" if clause.is_denied(at) else "yes", place)
            elif word.is_a("INLAND"):
                self.put("coastal", "no", place)
            elif word.is_a("TERRAIN"):
                self.add("terrain", self.name("TERRAIN", word.means("TERRAIN")), place)
            elif word.is_a("GOODS") and not clause.is_at(at + 1, "WORK") and not _is_bartered(clause, at):
                self.add("goods", word.key, place)
            elif word.is_a("PRODUCES"):
                goods = next((w for w in clause.words[at + 1 : at + 3] if not w.is_a("COLON", "COPULA")), None)
                if goods and goods.is_a("WORD") and not goods.is_a("ARTICLE", "PROVINCE", "IN", "PRODUCES"):
                    self.add("goods", goods.key, place)
        devastated = "devastation" in clause.ids_of("GAUGE") and clause.has_cue("magic_lost", "magic_kept")
        if devastated and (place := self._place_of(clause, 0, 0, usual)):
            self.put("magic_lost", "no" if "magic_kept" in clause.cues else "yes", place)

    def _read_peoples(self, clause: Clause, label: str | None, usual: str | None, order: bool) -> None:
        """Reads the race of the regent and of provinces. A people that is only named is neither's."""
        for at in clause.where("RACE"):
            race, after = self.name("RACE", clause.words[at].means("RACE")), clause.part(at + 1, at + 3)
            are_subjects = after.has("LAND", "SUBJECTS") or has_kind(words_before(clause.words, at, 3), "SUBJECTS")
            if clause.is_at(at + 1, "TROOP", "COMPANY") or label in ("army", "lieutenants", "ambassadors", "sent"):
                continue
            if is_of_others(clause, at) and not are_subjects and label != "regent":
                continue
            rules = after.has("RULER", "TITLE") or has_word(after.words[:1], "ruling", "rules", "over")
            own = rules or clause.follows(at, "RULER") or has_word(words_before(clause.words, at, 2), "am", "i'm", "as")
            describes = clause.is_at(at - 1, "OPEN", "COMMA", "COLON") or after.is_at(0, "POLITY", "GAUGE")
            if own or label == "regent":
                self.put("race", race)
            elif clause.has("PROVINCE") or are_subjects or usual:
                self.put("race", race, self._place_of(clause, at, at + 1, usual) or f"{UNNAMED} 1")
            elif describes and not order:
                self.put("race", race)

    def _read_regent(self, clause: Clause, label: str | None, order: bool) -> None:
        signed = read_modifiers(clause)
        for about in ("charisma", "bloodline") if label != "lieutenants" or not clause.has("NAME") else ():
            figure = clause.figure(about, "gauge")
            if about in signed:
                self.put(about, signed[about])
            elif figure and (figure.value < 6 or about == "charisma"):
                self.put(about, figure.value if figure.value < 6 else (figure.value - 10) // 2)
        for at, word in enumerate(clause.words):
            if word.is_a("ALIGNMENT", "GOD") and label is None and is_of_others(clause, at):
                continue
            if word.is_a("ALIGNMENT") and label != "lieutenants" and not clause.follows(at, "ALLOWS"):
                self.put("alignment", self.name("ALIGNMENT", word.means("ALIGNMENT")))
            elif word.is_a("GOD") and (clause.is_at(at - 1, "OF", "COLON", "OPEN") or clause.is_at(at + 1, "HOLDING")):
                self.put("god", self.name("GOD", word.means("GOD")))
            elif word.key in _CALLINGS and label == "regent":
                self.put("calling", _CALLINGS[word.key])
            elif kind := next((kind for kind in ("FEAT", "SPELL") if word.is_a(kind)), None):
                name, column = self.name(kind, word.means(kind)), f"{kind.lower()}s"
                if clause.is_denied(at):
                    self.add("lacks", name)
                elif not order or (kind == "FEAT" and not clause.follows(at, "ALLOWS")):
                    self.add(column, name)
                    if not order and (label or clause.has("HAS")) and not clause.has_cue("realm_spell"):
                        self.add("listed", column)
        if "unblooded" in clause.cues and label == "regent":
            self.put("blooded", "no")

    def _read_road(self, clause: Clause, at: int) -> None:
        """Reads a road: from the province before its brackets, or else between the two that are nearest."""
        places = sorted(clause.where("PROVINCE"), key=lambda n: abs(n - at))
        outer = [n for n in places if n < at and clause.depths[n] < clause.depths[at]]
        ends = list(dict.fromkeys(place_name(clause, n) for n in (*outer[:1], *places)))
        if len(ends) > 1:
            self.add("roads", ends[1], ends[0])

    def _read_works(self, clause: Clause, usual: str | None, order: bool, target: str | None) -> None:
        # In "has a Church put up", the only word for the work is the order's own.
        is_repeated = sum(word.means("WORK", "SPECIALTY") == target for word in clause.words) > 1
        is_repeated = is_repeated or clause.has_word("already", "existing")
        for at in clause.where("WORK", "SPECIALTY"):
            word = clause.words[at]
            kind = "SPECIALTY" if word.is_a("SPECIALTY") else "WORK"
            key = word.means(kind)
            place = self._place_of(clause, at, at + 1, usual)
            if key == "castle" and place and clause.is_denied(at):
                self.put("castle", 0, place)
            if key in ("castle", "laboratory") or (kind == "WORK" and not is_work(clause, at)):
                continue
            if order and word.text == "bank":
                continue
            if key == "road" and key != target and not clause.is_denied(at):
                self._read_road(clause, at)
            elif clause.is_denied(at):
                self.add("lacks", self.name(kind, key))
            elif key != target or (is_repeated and (clause.follows(at, "HAS") or clause.is_at(at + 1, "HAS"))):
                parts = (grade_at(clause, at), self.name(kind, key), kind == "WORK" and clause.value_at(at, "gauge"))
                has_site = clause.is_at(at + 1, "AT") and clause.is_at(at + 2, "PROVINCE")
                placed = not order or kind == "SPECIALTY" or has_site
                self.add("works", " ".join(str(part) for part in parts if part), place if placed else None)

    def _read_forces(self, clause: Clause, usual: str | None) -> None:
        for kind, count, at in troops_in(clause):
            place = self._place_of(clause, at, at + 1, usual)
            if kind == "levy" and place:
                self.put("levies", count, place)
            elif kind != "units" or "units" not in self.army:
                self.army[kind] += count
            self.army["all levies"] += count if kind == "levy" else 0

    def _read_court(self, clause: Clause, label: str | None, body: Clause, skip: Sequence[str]) -> None:
        for about in ("lieutenants", "ambassadors"):
            abroad = label == "sent" or (label is None and "abroad" in clause.cues)
            column = "sent" if abroad and about == "ambassadors" else about
            figure = clause.figure(about, "count")
            if figure and about not in skip and (label or clause.has("HAS") or "court" in clause.ids_of("GAUGE")):
                self.put(column, figure.value)
            elif label == column and body.is_at(0, "QUANTITY", "NUMERAL"):
                self.put(column, body.words[0].value)
            elif label == column and body.has("NAME", "NONE", "PERSON"):
                self.people[column] += sum(item.has("NAME", "PERSON") for item in body.items())

    def read_money(self, clause: Clause, prefix: str) -> None:
        for at in clause.where("MONEY"):
            column = prefix + clause.currency(at)
            if prefix == "spent_" and clause.is_at(at - 1, "EQUALS"):
                self.cells.pop(_cell(column), None)
            self.put(column, as_text(clause.amount(at)))

    def read_treasury(self, clause: Clause, is_labelled: bool) -> None:
        """Reads what the domain has to spend. Of a sum that is worked out, like "9 + 11 - 7 GB", no part is that."""
        is_worked_out = any(clause.is_at(at + 1, "QUANTITY") for at in clause.where("PLUS"))
        for at in [] if is_worked_out else clause.where("MONEY"):
            amount, currency = clause.amount(at), clause.currency(at)
            if clause.follows(at, "YIELD") or clause.is_at(at + 1, "YIELD"):
                self.put(f"income_{currency}", as_text(amount))
            elif not (clause.depths[at] and self.treasury[currency, is_labelled]):
                self.treasury[currency, is_labelled].add(amount)
                self._listed += 1

    def read_ranks(self, clause: Clause) -> None:
        """Reads the XP and the rank of each unit that a sentence gives both for."""
        several = len(clause.where("RANK")) > 1 and len(clause.figures_about("xp")) > 1
        whole = several and all(item.has("RANK") and item.figure("xp") for item in clause.items())
        for item in clause.items() if whole else [clause]:
            points = [f for f in item.figures_about("xp") if not item.follows(f.start, "ALLOWS")]
            ranks = [at for at in item.where("RANK") if not item.is_denied(at)]
            if not points or not ranks or (several and not whole and item.where("TROOP")[1:]):
                continue
            gained = item.part(max(0, points[-1].start - 2), points[-1].start)
            adds = gained.has_cue("gains") or gained.has("PLUS")
            if adds and len(points) == 1:
                continue
            named = [w.text for w in item.words[: min(points[0].start, 6)] if w.is_a("NAME", "TROOP", "ORDINAL")]
            name = " ".join(named) or f"Unit {sum(cell[:2] == ('units', 'xp') for cell in self.cells) + 1}"
            key = (f"{name} 2" if ("units", "xp", (name,)) in self.cells else name,)
            self.cells["units", "xp", key] = (points[-1].to or points[-1].value) + (points[0].value if adds else 0)
            self.cells["units", "rank", key] = self.name("RANK", item.words[ranks[-1]].means("RANK"))

    def read_prices(self, clause: Clause) -> None:
        """Reads a remark on the price, the upkeep or the Hits of a kind of unit or ship."""
        for kind in ("TROOP", "SHIP"):
            for item in [clause] if len(set(clause.ids_of(kind))) == 1 else clause.items():
                sums = Sums(item)
                price, upkeep = sums.first("usual", "rate", "price", "total"), sums.first("usual_upkeep", "upkeep")
                figures = {"gb": price, "upkeep": upkeep, "hits": item.number("hits")}
                for key, (column, value) in product(item.ids_of(kind), figures.items()):
                    if value:
                        self.cells.setdefault(("prices", column, (self.name(kind, key),)), as_text(value))

    def read(self, clause: Clause, label: str | None, body: Clause, usual: str | None) -> None:
        """Reads a sentence that is no order. Story gives no facts: it has no label, no figure and no "has"."""
        # "Has mustered" tells of a deed, and most often of a neighbour's.
        owns = any(not clause.part(at + 1, at + 2).has_word(*_DEEDS) for at in clause.where("HAS"))
        sure = label or owns or clause.named("gauge", "level")
        defines = any(clause.is_at(at + 1, "COPULA", "OPEN", "COLON") for at in clause.where("PROVINCE"))
        self._read_levels(clause, label, usual, (), order=False)
        self._read_history(clause, usual, order=False)
        self._read_court(clause, label, body, ())
        names_god = clause.has("GOD") and len(clause.words) < 9
        if sure or defines or names_god or clause.figures or clause.has("RULER"):
            self._read_land(clause, usual)
            self._read_peoples(clause, label, usual, order=False)
            self._read_regent(clause, label, order=False)
        if (sure or defines) and not clause.has_word("will", "shall"):
            self._read_works(clause, usual, order=False, target=None)
        # Troops that march, fall or stand in an order's line need not be the whole army.
        is_detachment = not owns and (label in tuple(Slot) or clause.has_cue("moves_troops", "loses"))
        one_kind = label == "army" and clause.is_at(0, "TROOP") and not body.has("TROOP", "PROVINCE")
        if one_kind and body.is_at(0, "QUANTITY", "NUMERAL", "NONE"):
            self.army[str(clause.words[0].means("TROOP"))] += body.words[0].value
        elif label == "army" or (sure and clause.named("count") and not clause.has("MONEY") and not is_detachment):
            if label == "army" and body.is_at(0, "QUANTITY", "NONE"):
                self.army["units"] = body.words[0].value
            self._read_forces(body if label == "army" else clause, usual)
        is_read = label != "holdings" or body.has("NONE", "WITHOUT") or clause.figures
        if label in ("holdings", "works", "feats", "army") and is_read and not one_kind:
            self.add("listed", label)
        if label == "provinces" or (clause.has("PROVINCE", "LAND") and clause.has_word("provinces", "only", "single")):
            self.add("listed", "provinces")
        for at in clause.where("HOLDING"):
            if clause.follows(at, "WITHOUT", reach=2):
                self.add("lacks", str(clause.words[at].means("GAUGE")))

    def read_order(self, clause: Clause, usual: str | None, target: str | None, skip: Sequence[str]) -> None:
        """Reads what an order says in passing. `target` is what it makes, and `skip` the figures that are its own."""
        self._read_levels(clause, None, usual, skip, order=True)
        self._read_history(clause, usual, order=True)
        self._read_land(clause, usual)
        self._read_regent(clause, None, order=True)
        self._read_works(clause, usual, True, target)
        self._read_court(clause, None, clause, skip)
        if "race" not in skip:
            self._read_peoples(clause, None, usual, order=True)
        if clause.has("HAS") and "army" not in skip and not self.army:
            self._read_forces(clause.part(clause.first("HAS")), usual)

    def stated(self) -> Iterator[Stated]:
        """Yields the facts, once the whole post is read."""
        army = self.army
        levies, total = army.pop("all levies", 0), army.pop("units", None)
        itemised = sum(count for kind, count in army.items() if kind != "levy")
        if total is not None or itemised:
            self.put("units", itemised if total is None or total == itemised + levies else total)
        whole = total in (None, itemised, itemised + levies) and "army" in self.lists.get(_cell("listed"), ())
        for kind, column in (*_OWN_COLUMNS.items(), ("levy", "levies")):
            if kind in army or (whole and kind != "levy"):
                self.put(column, army[kind])
        for currency in ("gb", "rp"):
            # Several sums may be parts of the treasury, or its state at several times.
            if len(amounts := self.treasury[currency, True] or self.treasury[currency, False]) == 1:
                self.put(currency, as_text(*amounts))
        for column, count in self.people.items():
            self.put(column, count)
        cells = self.cells | {cell: ", ".join(items) for cell, items in self.lists.items()}
        yield from (Stated(table, key, column, str(value)) for (table, column, key), value in cells.items())
