"""The base class of Fable's handlers."""

from functools import cached_property
from typing import Any

from engine.findings import Verdict
from engine.packs.fable.ids import ActionId
from engine.packs.fable.lookups.empire import Empire, bonus_speaks_of
from engine.packs.fable.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.priced import PricedHandler
from engine.rules.catalogue import Thing, money, sum_money
from grammar.lexer.compounds import glossary
from grammar.lexer.words import Words
from grammar.reading import Money

_KINDS = ("BUILDING", "UNIT", "TECHNOLOGY", "ARM", "AGE")
# The pack's `[terms]` list the verbs of each of these, under its id in capitals.
_WITH_VERBS = (ActionId.BUILD, ActionId.TRAIN, ActionId.RESEARCH, ActionId.HIRE, ActionId.ADVANCE)


class FableHandler(PricedHandler):
    """Adds what every order has: the empire, the checks of its age, caps and price, and its civilisation's bonus.

    `kind` is the part of the catalogue that the order's thing is in. Only what `empire_at_start` has works this turn;
    `empire_now` has the results of the earlier orders too.
    """

    state: State
    kind = ""

    @cached_property
    def empire_at_start(self) -> Empire:
        return Empire(self.opening, self.player, self.pack)

    @property
    def empire_now(self) -> Empire:
        return Empire(self.state.closing, self.player, self.pack)

    @property
    def thing(self) -> Thing:
        return self.pack.catalogue[self.kind][str(self.action.thing)]

    @property
    def thing_name(self) -> str:
        return self.thing.name if self.action.thing else str(self.term("name"))

    def term(self, name: str) -> Any:
        """Returns a detail that the reader found in the order, or None."""
        return self.action.terms.get(name)

    def order_says(self, cue: str) -> bool:
        return cue in (self.term("says") or ())

    @property
    def terrain(self) -> Thing | None:
        return self.pack.catalogue["terrain"].get(self.term("terrain"))

    def _bonus_may_allow(self, topic: str) -> bool:
        """Returns whether the civilisation's bonus speaks of a topic, for such an order on this terrain."""
        bonus = self.realm.text("bonus") or ""
        words = glossary(self.pack.vocabulary).words(bonus)
        named = {word.means("TERRAIN") for word in words if word.is_a("TERRAIN") and word.means() != self.action.thing}
        here = not named or self.terrain is None or self.terrain.id in named
        return bonus_speaks_of(topic, bonus, self.pack) and self._is_meant_by(words, topic) and here

    def _is_meant_by(self, bonus: Words, topic: str) -> bool:
        """Returns whether a bonus fits this order's verb and, if it names any things, this order's thing."""
        kinds = (self.action.id.upper(), "BUILDINGS", "TOWN", "TECHS", "UNITS")
        verb_fits = self.action.id not in _WITH_VERBS or any(word.is_a(*kinds) for word in bonus)
        things = {key for word in bonus for kind, key in word.meanings if kind in _KINDS}
        if not (things and self.kind):
            return verb_fits
        traits = self.thing.traits if self.action.thing else {}
        builder = "villager" if self.action.id == ActionId.BUILD else None
        thing_fits = any(key in things for key in (self.action.thing, traits.get("arm"), traits.get("at"), builder))
        return thing_fits and (verb_fits or topic in ("price", "dice"))

    def excuse_by_bonus(self, topic: str, code: str, message: str) -> bool:
        """Leaves a breach to the GM, accusing nobody, if the bonus may allow it. Returns whether it did."""
        if fits := self._bonus_may_allow(topic):
            self.add_finding(code, "info", f"{message} The civilisation's bonus may allow it.", Verdict.GM_DECIDES)
        return fits

    def refuse(self, topic: str, message: str, sure: bool = True, code: str = "needs-unmet") -> None:
        """Adds a violation, unless the civilisation's bonus speaks of its `topic`."""
        if not self.excuse_by_bonus(topic, code, message):
            self.violation(message, sure, code=code)

    def refuse_same_turn(self, what: str) -> None:
        message = f"This counts on {what} from this same turn. The rules do not say that it works before the next."
        self.violation(message, sure=False)

    def check_age(self) -> None:
        first, age = self.thing.traits.get("age", 1), self.realm.number("age")
        name = next(age.name for age in self.pack.catalogue["age"].values() if age.traits["number"] == first)
        if age is None and first > 1:
            self.unchecked.append(f"whether the empire is in the {name}")
        elif age is None or age >= first:
            return
        elif first <= (self.paying_row.number("age") or 0):
            self.refuse_same_turn(f"the {name}")
        else:
            self.refuse("needs", f"{self.thing.name} comes only with the {name}.")

    def check_price(self, what: str, price: Money | None) -> None:
        """Checks the posted price, and charges it. It may be this order's alone, or that of a few ending with it."""
        if price is None:
            return
        number, posted = self.entry.number, money(self.action.price)
        first = max(0, number - (self.term("covers") or 1))
        earlier = self.state.handlers(ActionHandler, self.player)[first : number - 1]
        prices = [*(handler.cost or {} for handler in earlier if isinstance(handler, PricedHandler)), price]
        if not self.action.price and self._bonus_may_allow("price"):
            self.decide(Verdict.GM_DECIDES)
            self.unchecked.append("what the civilisation's bonus makes of the price")
            self.cost = price
            return
        if self.action.price and all(sum_money(prices[start:]) != posted for start in range(len(prices))):
            if self.excuse_by_bonus("price", "wrong-price", f"{what} costs {self.format_price(price)} by the rules."):
                price = posted
            else:
                self.compare_price("This" if earlier else what, sum_money(prices))
        self.charge(what, price)

    def check_unit_cap(self) -> None:
        units, cap = self.paying_row.number("units"), self.realm.number("cap")
        if units is None or cap is None:
            self.unchecked.append("whether the unit cap has room")
        elif cap <= units < (self.paying_row.number("cap") or 0):
            self.refuse_same_turn("a higher unit cap")
        elif units >= cap:
            self.violation(f"That makes {units + 1} units, and the cap is {cap}.", code="over-cap")

    def check_town_limit(self) -> None:
        towns, age, later = self.empire_now.town_count, self.empire_at_start.age, self.empire_now.age
        # An empire that founds a town has its first already.
        towns = 1 if towns is None and age and age.traits["towns"] == 1 else towns
        if towns is None or age is None:
            self.unchecked.append("whether the age allows another town")
        elif later and age.traits["towns"] <= towns < later.traits["towns"]:
            self.refuse_same_turn(f"the {later.name}")
        elif towns >= age.traits["towns"]:
            message = f"That makes {towns + 1} towns, and the {age.name} allows {age.traits['towns']}."
            self.refuse("limit", message, code="over-cap")
