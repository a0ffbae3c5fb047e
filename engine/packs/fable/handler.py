"""What all of Fable's orders share: the empire, its bonus, and what has been used this turn."""

from functools import cached_property
from typing import Any

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.lookups.empire import Empire
from engine.packs.fable.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.priced import PricedHandler
from engine.rules.catalogue import Thing, added, money
from grammar.lexer.compounds import glossary
from grammar.lexer.cues import cues_in
from grammar.reading import Money

_KINDS = ("BUILDING", "UNIT", "TECHNOLOGY", "ARM", "AGE")
_VERB_OF = {"build": "BUILD", "train": "TRAIN", "research": "RESEARCH", "hire": "HIRE", "advance": "ADVANCE"}


def may_excuse(bonus: str, topic: str, empire: Empire) -> bool:
    """Whether a civilisation's bonus speaks of a topic at all."""
    vocabulary = empire.pack.vocabulary
    return f"of_{topic}" in cues_in(glossary(vocabulary).words(bonus), vocabulary)


class FableHandler(PricedHandler):
    """`empire_at_start` is the empire as the turn began: only what it had then works this turn."""

    state: State
    kind = ""

    @cached_property
    def empire_at_start(self) -> Empire:
        return Empire(self.opening, self.player, self.pack)

    @property
    def now(self) -> Empire:
        return Empire(self.state.closing, self.player, self.pack)

    @property
    def thing(self) -> Thing:
        return self.pack.catalogue[self.kind][str(self.action.thing)]

    @property
    def what(self) -> str:
        return self.thing.name if self.action.thing else str(self.term("name"))

    def term(self, name: str) -> Any:
        return self.action.terms.get(name)

    def said(self, cue: str) -> bool:
        return cue in (self.term("says") or ())

    @property
    def terrain(self) -> Thing | None:
        return self.pack.catalogue["terrain"].get(self.term("terrain"))

    def _bonus_fits(self, topic: str) -> bool:
        bonus = self.realm.text("bonus") or ""
        words = glossary(self.pack.vocabulary).words(bonus)
        things = {key for word in words for kind, key in word.meanings if kind in _KINDS}
        grounds = {
            word.means("TERRAIN") for word in words if word.is_a("TERRAIN") and word.means() != self.action.thing
        }
        traits = self.thing.traits if self.kind and self.action.thing else {}
        ours = {self.action.thing, traits.get("arm"), traits.get("at"), *["villager"] * (self.action.id == "build")}
        verb = _VERB_OF.get(self.action.id)
        does = not verb or any(word.is_a(verb, "BUILDINGS", "TOWN", "TECHS", "UNITS") for word in words)
        about = (bool(things & ours) and (does or topic in ("price", "dice"))) if things and self.kind else does
        here = not grounds or self.terrain is None or self.terrain.id in grounds
        return may_excuse(bonus, topic, self.empire_at_start) and about and here

    def excused(self, topic: str, code: str, message: str) -> bool:
        """A breach that the civilisation's bonus may allow goes to the GM, and accuses nobody."""
        if fits := self._bonus_fits(topic):
            self.add_finding(code, "info", f"{message} The civilisation's bonus may allow it.", Verdict.GM_DECIDES)
        return fits

    def refuse(self, topic: str, code: str, message: str, sure: bool = True) -> None:
        if not self.excused(topic, code, message):
            self.violation(message, sure, code=code)

    def not_yet(self, what: str) -> None:
        message = f"This counts on {what} from this same turn. The rules do not say that it works before the next."
        self.violation(message, sure=False, code="needs-unmet")

    def of_age(self) -> None:
        first, age = self.thing.traits.get("age", 1), self.realm.number("age")
        name = next(age.name for age in self.pack.catalogue["age"].values() if age.traits["number"] == first)
        if age is None:
            self.unchecked += [f"whether the empire is in the {name}"] * (first > 1)
        elif age < first <= (self.paying_row.number("age") or 0):
            self.not_yet(f"the {name}")
        elif age < first:
            self.refuse("needs", "needs-unmet", f"{self.thing.name} comes only with the {name}.")

    def pay(self, what: str, price: Money | None) -> None:
        """A posted price may be that of this order alone, or of the few that end with it."""
        if price is None:
            return
        number, posted = self.entry.number, money(self.action.price)
        earlier = self.state.handlers(ActionHandler, self.player)[
            max(0, number - (self.term("covers") or 1)) : number - 1
        ]
        prices = [*(handler.cost or {} for handler in earlier if isinstance(handler, PricedHandler)), price]
        if not self.action.price and self._bonus_fits("price"):
            self.decide(Verdict.GM_DECIDES)
            self.unchecked.append("what the civilisation's bonus makes of the price")
            self.cost = price
            return
        if self.action.price and all(added(prices[start:]) != posted for start in range(len(prices))):
            if self.excused("price", "wrong-price", f"{what} costs {self.spell(price)} by the rules."):
                price = posted
            else:
                self.compare_price("This" if earlier else what, added(prices))
        self.charge(what, price)

    def room_for_a_unit(self) -> None:
        units, cap = self.paying_row.number("units"), self.realm.number("cap")
        if units is None or cap is None:
            self.unchecked.append("whether the unit cap has room")
        elif cap <= units < (self.paying_row.number("cap") or 0):
            self.not_yet("a higher unit cap")
        elif units >= cap:
            self.violation(f"That makes {units + 1} units, and the cap is {cap}.", code="over-cap")

    def room_for_a_town(self) -> None:
        towns, age, later = self.now.town_count, self.empire_at_start.age, self.now.age
        # An empire that founds a town has its first already.
        towns = 1 if towns is None and age and age.traits["towns"] == 1 else towns
        if towns is None or age is None:
            self.unchecked.append("whether the age allows another town")
        elif later and age.traits["towns"] <= towns < later.traits["towns"]:
            self.not_yet(f"the {later.name}")
        elif towns >= age.traits["towns"]:
            self.refuse(
                "limit", "over-cap", f"That makes {towns + 1} towns, and the {age.name} allows {age.traits['towns']}."
            )

    def give(self, writer: LedgerWriter, thing: Thing, player: str | None = None, times: int = 1) -> None:
        for column, amount in thing.traits.get("gives", {}).items():
            writer.add(writer.ledger.row("realms", player or self.player), column, amount * times)
