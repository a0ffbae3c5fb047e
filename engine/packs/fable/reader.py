"""Reads a turn of Fable: its orders, and the notes beside them."""

from dataclasses import dataclass

from engine.packs.fable.clauses import MAKING, VERBS, Clause, clauses, proper_name, terrains
from engine.packs.fable.notes import Notes, is_asked
from engine.packs.fable.orders import Order, orders_in, spoils
from engine.packs.fable.tallies import Tally, tally, write_tally
from grammar.amounts import total
from grammar.body import Body
from grammar.phrases import grammar
from grammar.plain import PlainReader
from grammar.reading import Role
from grammar.sentences import Sentence
from grammar.vocabulary import Vocabulary

_SHORT = 12
_LEADS = ("FILLER", "MARK", "QUANTITY", "THE", "UNIT", "BUILDING", "ARMY", "TOWN", "FRESH", "GARRISON")
_FIRST_BLOW = frozenset(("we_first", "they_first", "attacker_first", "defender_first"))


@dataclass
class _Found:
    """Orders that are not `firm` might be story: their sentence has no price or bullet, and is no command."""

    sentence: Sentence
    orders: list[Order]
    firm: bool


class Reader(PlainReader):
    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.found: list[_Found] = []
        self.accounts = [Notes(after=False)]
        self.bonus_line: int | None = None
        self.in_notes = False
        self.says = frozenset().union(*(s.says for s in self.sentences if s.mood is None))
        self.line_says: dict[int, frozenset[str]] = {}
        for sentence in self.sentences:
            self.line_says[sentence.place.line] = self.line_says.get(sentence.place.line, frozenset()) | sentence.says

    def _when(self, says: frozenset[str]) -> bool | None:
        return False if "before" in says else True if "after" in says else None

    def _account(self, after: bool | None) -> Notes:
        if self.accounts[-1].after != after:
            self.accounts.append(Notes(after))
        return self.accounts[-1]

    @property
    def _ordered(self) -> bool:
        return any(found.firm for found in self.found)

    def role(self, sentence: Sentence) -> Role | None:
        said = sentence.said
        if sentence.place.line == self.bonus_line or (sentence.has("COLON") and any(w.is_a("BONUS") for w in said[:3])):
            return self._bonus(sentence)
        if any(word.is_a("NOTES") for word in said[:3]) and len(said) < _SHORT and not sentence.has("UNIT", "BUILDING"):
            when = self._when(self.line_says[sentence.place.line])
            self._account(when if when is not None or self._ordered else False).read_figures(sentence)
            self.in_notes = True
            return Role.HEADING
        if sentence.mood in ("speech", "question"):
            return None
        lists = any(word.is_a("TECHS", "BUILDINGS") for word in said[:2]) and not any(
            c.prices for c in clauses(sentence.words)
        )
        orders = [] if sentence.mood or lists else [o for clause in clauses(sentence.words) for o in orders_in(clause)]
        in_list = self.accounts[-1].listing and not any(word.is_a(*VERBS) and not word.meanings for word in said)
        if orders and not (in_list and not any(order.price for order in orders)):
            return self._orders(sentence, orders)
        return self._follow_up(sentence) or self._facts(sentence)

    def _bonus(self, sentence: Sentence) -> Role:
        figures = self.accounts[-1].figures
        own = (
            sentence.text.partition(":")[2]
            if self.bonus_line != sentence.place.line
            else f"{figures['bonus']} {sentence.text}"
        )
        figures["bonus"], self.bonus_line = own.strip(), sentence.place.line
        return Role.BOOKKEEPING

    def _orders(self, sentence: Sentence, orders: list[Order]) -> Role:
        verb = next((n for n, word in enumerate(sentence.words) if word.is_a(*VERBS, "PAY")), 0)
        lead = sentence.words[:verb]
        labelled = bool(lead) and lead[-1].is_a("COLON", "DASH")
        direct = all(word.is_a(*_LEADS) for word in lead) and not any(
            word.key in ("i", "we", "i'll", "we'll") for word in lead
        )
        figured = any(order.price or order.terms.get("tiles") or order.terms.get("dice") for order in orders)
        firm = sentence.listed or figured or labelled or (direct and (not lead or len(sentence.said) < _SHORT))
        for order in orders:
            order.terms |= {"says": sentence.says, "troops": tally(sentence.words, "unit")}
        self.found.append(_Found(sentence, orders, firm))
        for phrase in grammar("notes", __package__).scan(sentence.words):
            if phrase.name == "xp" and not is_asked(sentence.words, phrase.start, phrase.end):
                self.accounts[0].figures.setdefault("xp", phrase.value("QUANTITY"))
        if firm:
            self.accounts[-1].listing, self.in_notes = None, False
        return Role.STORY

    def _follow_up(self, sentence: Sentence) -> Role | None:
        """A sentence that says more of the order before it."""
        last = self.found[-1] if self.found else None
        if last is None or sentence.mood or self.in_notes or last.sentence.paragraph + 1 < sentence.paragraph:
            return None
        order, clause = last.orders[-1], Clause(sentence.words)
        same_line = last.sentence.place.line == sentence.place.line
        if (
            order.action == "pillage"
            and sentence.has("THEY", "TAKE", "HAS")
            and "after" not in sentence.says
            and (found := spoils(clause))
        ):
            order.terms = found | order.terms
            return Role.DETAIL
        if sentence.says & _FIRST_BLOW or (clause.figures("rounds") and order.action in ("attack", "strike")):
            order.terms["says"] |= sentence.says
            order.terms["rounds"] = max(clause.figures("rounds"), default=0)
            order.terms["terrain"] = order.terms.get("terrain") or next(iter(terrains(sentence.words)), None)
            return Role.DETAIL
        if (
            same_line
            and not order.price
            and clause.prices
            and any(w.key.startswith("cost") or w.is_a("PAY") for w in sentence.said)
        ):
            order.price, order.terms["covers"], last.firm = total(clause.prices[0]), len(last.orders), True
            return Role.DETAIL
        if same_line and order.action in ("move", "build") and sentence.has("TERRAIN") and not sentence.amounts:
            order.terms["says"] |= sentence.says
            order.terms["along"] = [*order.terms.get("along", ()), *terrains(sentence.words, beside=True)]
            if sentence.has("TILE", "SITS"):
                order.terms["terrain"] = order.terms.get("terrain") or next(iter(terrains(sentence.words)), None)
            return Role.DETAIL
        return None

    def _facts(self, sentence: Sentence) -> Role | None:
        notes, said = self.accounts[-1], sentence.said
        if sentence.has("REFILL"):
            return self._refill(sentence)
        if sentence.mood not in (None, "past") and not self.in_notes:
            return None
        if notes.listing or not self._ordered or self.in_notes:
            if notes.read_technologies(sentence) or notes.read_post(sentence):
                self.in_notes = self.in_notes or self._ordered
                notes.read_figures(sentence) if sentence.has("XP", "CAP") else None
                return Role.BOOKKEEPING
        elif (said and said[0].is_a("TECHS", "TOWN", "ARMY", "GARRISON", "BUILDINGS")) or sentence.has("LEVEL"):
            self.in_notes = True
            self._account(None)
            return self._facts(sentence)
        totted = any(
            word.key in ("total", "cost", "costs", "spent") or word.is_a("PAY", "NEED", "THEY") for word in said
        )
        others = (
            sentence.has("HAS")
            and not sentence.has("WE")
            and any("food" in a.figures or "wealth" in a.figures for a in self.accounts)
        )
        if (
            (totted and not sentence.has("XP"))
            or (others and sentence.amounts)
            or (sentence.mood and not self.in_notes)
        ):
            return Role.BOOKKEEPING if sentence.amounts else None
        when = self._when(sentence.says)
        if when is None and not self.in_notes:
            when = self._ordered and bool(sentence.amounts or sentence.has("UNITS"))
        account = notes if when is None else next((a for a in self.accounts if a.after == when), None)
        if account is None:
            self.accounts.insert(-1, account := Notes(when))
        return (
            (Role.BOOKKEEPING if account.after is not False or self.in_notes else Role.SCORES)
            if account.read_figures(sentence)
            else None
        )

    def _refill(self, sentence: Sentence) -> Role:
        """What a player expects to regain is checked. Before the orders, it changes what they start with."""
        gains = Clause(sentence.words).amounts
        opening = self.accounts[0].figures
        for amount in (amount for amount in sentence.amounts if amount.most is not None):
            opening.setdefault(f"max_{amount.currency}", amount.most)
        for amount in reversed(gains):
            self.state("realms", f"regains_{amount.currency}", amount.value)
        if not self._ordered and self._when(sentence.says) is not True:
            for currency in sentence.named("CURRENCY") or self.vocabulary.names["CURRENCY"]:
                opening.pop(currency, None)
        return Role.BOOKKEEPING

    def looks_like_order(self, sentence: Sentence) -> bool:
        first = next((word for word in sentence.said if not word.is_a("FILLER")), None)
        commands = (
            first is not None and first.is_a(*MAKING) and not first.is_a("DONE") and 1 < len(sentence.said) < _SHORT
        )
        idle = sentence.has("NONE", "DENIES") or (sentence.is_heading and sentence.text.endswith(":"))
        return sentence.mood is None and commands and not idle and (sentence.listed or bool(sentence.amounts))

    def _counts(self, found: _Found, firm: list[_Found]) -> bool:
        """Prose counts in a post that has nothing firmer, or where it names a thing as the rules do and is no echo."""
        sentence = found.sentence
        echoed = {(o.action, o.thing) for other in firm for o in other.orders}
        if found.firm or not firm:
            return True
        if all((order.action, order.thing) in echoed for order in found.orders):
            return False
        capitals = any(
            word.is_a("UNIT", "BUILDING", "TECHNOLOGY", "AGE") and word.text[0].isupper() for word in sentence.words[1:]
        )
        war = all(
            order.action in ("attack", "capture", "pillage", "destroy") for order in found.orders
        ) and sentence.has("WE")
        return capitals or war or any(other.sentence.paragraph == sentence.paragraph for other in firm)

    def finish(self) -> None:
        firm = [found for found in self.found if found.firm]
        setting = {"terrain": None, "foe": None}
        for found in self.found:
            if not self._counts(found, firm):
                self.set_aside += [found.sentence] * any(order.thing for order in found.orders)
                continue
            for order in found.orders:
                if order.action in ("move", "attack", "strike"):
                    ground = order.terms.get("terrain") or next(reversed(order.terms.get("over", ())), None)
                    setting = {
                        "terrain": ground or setting["terrain"],
                        "foe": order.terms.get("foe") or (None if order.terms.get("foe_arm") else setting["foe"]),
                    }
                    order.terms |= setting
                order.terms["post_says"] = self.says
                self.roles[found.sentence] = self.order(
                    order.action, found.sentence, thing=order.thing, price=order.price, terms=order.terms
                )
        self._first_town()
        for notes in self.accounts:
            self._state(notes, self._is_after(notes))

    def _first_town(self) -> None:
        for sentence in (s for s in self.sentences if s.mood is None and s.has("TILE") and s.has("FROM")):
            if (
                "first_town" in self.says
                and not sentence.has("MOVE")
                and (tiles := Clause(sentence.words).figures("tiles"))
            ):
                self.actions = [
                    a for a in self.actions if not (a.thing == "town-centre" and "first_town" in a.terms["says"])
                ]
                self.roles[sentence] = self.order("settle", sentence, terms={"tiles": min(tiles)})
                self.actions.sort(key=lambda action: (action.place.line, action.place.start))

    def _is_after(self, notes: Notes) -> bool:
        """Unlabelled notes below the orders are from after them, unless they lack something that the orders make."""
        if notes.after is not None:
            return notes.after
        have = sum((Tally(post.buildings) + Tally(post.units) for post in notes.posts), Tally(notes.technologies))
        shown = {"research": notes.technologies is not None, "build": bool(notes.towns), "train": bool(notes.towns)}
        made = Tally(a.thing for a in self.actions if shown.get(a.id) and a.thing and a.thing != "road")
        behind = any(
            a.id == "advance"
            and notes.figures.get("age")
            not in (None, a.thing, 1 + list(self.vocabulary.names["AGE"]).index(a.thing or "dark"))
            for a in self.actions
        )
        return not (made - have or behind) and bool(made or any(a.id == "advance" for a in self.actions))

    def _state(self, notes: Notes, after: bool) -> None:
        names = {
            kind: {key: names[0] for key, names in entries.items()} for kind, entries in self.vocabulary.names.items()
        }
        for column, value in notes.figures.items():
            self.state("realms", column, names["AGE"].get(value, value) if column == "age" else value, after=after)
        if notes.technologies is not None:
            self.state(
                "realms",
                "technologies",
                ", ".join(names["TECHNOLOGY"][t] for t in notes.technologies) or "none",
                after=after,
            )
        if notes.towns:
            self.state("realms", "towns", len(notes.towns), after=after)
        for post in notes.posts:
            for sentence in (
                s
                for s in self.sentences
                if post.name in s.text and s.has("SITS") and not self.roles[s].mechanical and not s.mood
            ):
                if post.terrain is None and sentence.text.removeprefix("My town ").startswith(post.name):
                    notes.read_ground(post, sentence.words, sentence)
            cells = {
                "buildings": post.buildings and write_tally(post.buildings, names["BUILDING"]),
                "troops" if post.army else "garrison": None
                if post.units is None
                else write_tally(post.units, names["UNIT"]) or "none",
                "terrain": None if post.army or not post.terrain else names["TERRAIN"][post.terrain],
                "by_water": None if post.army or post.by_water is None else "yes" if post.by_water else "no",
            }
            for column, cell in cells.items():
                if cell:
                    self.state("armies" if post.army else "towns", column, cell, post.name, after=after)

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """From a title like "Osric the King of Brackenholt"."""
        for words in (sentence.words for sentence in header[:3]):
            for index in range(len(words) - 2):
                start = index + 2 + words[index + 2].is_a("THE")
                if words[index].is_a("TITLE") and words[index + 1].is_a("OF") and (realm := proper_name(words[start:])):
                    return realm, None
        return super().names(header)
