"""The base class of Fable's handlers."""

from functools import cached_property

from engine.findings import Finding, Verdict
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import row_spelt_out
from engine.packs.fable.ids import ActionId
from engine.packs.fable.lookups.empire import Empire, bonus_of, by_name, row_named
from engine.packs.fable.orders import MapOrder, Topic
from engine.packs.fable.state import State
from engine.resolve.priced import PricedHandler
from engine.rules.catalogue import Thing, money, sum_money
from engine.turns.turn import Entry, Turn
from grammar.reading import Mention, Money, Order


class FableHandler(PricedHandler):
    """Adds what every order has: the empire, the checks of its age, caps and price, and its civilisation's bonus.

    `kind` is the part of the catalogue that the order's thing is in. Only what `empire_at_start` has works this turn;
    `empire_now` has the results of the earlier orders too.
    """

    state: State
    kind = ""

    def __init__(self, state: State, turn: Turn, entry: Entry) -> None:
        super().__init__(state, turn, entry)
        self.order = entry.action.order or Order()
        self.same_turn_doubts: list[Finding] = []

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
    def terrain(self) -> Thing | None:
        key = self.order.terrain if isinstance(self.order, MapOrder) else None
        return self.pack.catalogue["terrain"].get(key or "")

    def row_meant(self, mention: Mention, rows: list[Row]) -> Row | None:
        """Returns the town or the army that a mention names. The GM is asked about a name that only nearly fits."""
        return row_spelt_out(mention.text, rows) or self.names.row_among(mention, by_name(rows))

    def row_mentioned(self, rows: list[Row]) -> Row | None:
        """Returns the town or the army whose name is in the order, or else in its line."""
        return self.row_meant(self.mention, rows) or self.row_meant(self.line_mention, rows)

    def own_town(self, name: str | None, among: list[Row]) -> Row | None:
        """Returns the empire's town of a name, if it is `among` some. With one town, a slip leaves no doubt."""
        every = self.state.closing.rows_of("towns", self.player)
        meant = self.row_meant(Mention(name, True), every) if name and every[1:] else row_named(name, every)
        return next((row for row in among if meant and row.key == meant.key), None)

    def town_of_order(self, name: str | None, among: list[Row]) -> Row | None:
        """Like `own_town`, for an order that needs one. The GM is also asked about a name that no table has."""
        every = self.state.closing.rows_of("towns", self.player)
        is_unknown = not self.own_town(name, every) and not self.awaits_name and "towns" in self.opening.kept
        if name and is_unknown and among[1:]:
            return self.names.choose(name, {row.key[1]: row for row in among})
        return self.own_town(name, among)

    def _bonus_may_allow(self, topic: Topic) -> bool:
        """Returns whether the civilisation's bonus speaks of a topic, for this action, thing and terrain."""
        bonus = bonus_of(self.realm, self.pack)
        terrains = bonus.terrains - {self.action.thing}
        if topic not in bonus.topics or (terrains and self.terrain and self.terrain.id not in terrains):
            return False
        if not (bonus.things and self.kind):
            return self.action.id in bonus.actions
        traits = self.thing.traits if self.action.thing else {}
        builder = "villager" if self.action.id == ActionId.BUILD else None
        thing_fits = not bonus.things.isdisjoint((self.action.thing, traits.get("arm"), traits.get("at"), builder))
        return thing_fits and (self.action.id in bonus.actions or topic in (Topic.PRICE, Topic.DICE))

    def excuse_by_bonus(self, topic: Topic, code: str, message: str) -> bool:
        """Leaves a breach to the GM, accusing nobody, if the bonus may allow it. Returns whether it did."""
        if fits := self._bonus_may_allow(topic):
            self.add_finding(code, "info", f"{message} The civilisation's bonus may allow it.", Verdict.GM_DECIDES)
        return fits

    def refuse(self, topic: Topic, message: str, sure: bool = True, code: str = "needs-unmet") -> None:
        """Adds a violation, unless the civilisation's bonus speaks of its `topic`."""
        if not self.excuse_by_bonus(topic, code, message):
            self.violation(message, sure, code=code)

    def refuse_same_turn(self, what: str) -> None:
        message = f"This counts on {what} from this same turn, and what is new works only from the next."
        before = len(self.findings)
        self.violation(message, sure=False)
        self.same_turn_doubts += self.findings[before:]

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
            self.refuse(Topic.NEEDS, f"{self.thing.name} comes only with the {name}.")

    def _unpriced_before(self) -> list[Money]:
        """Returns the costs of the orders just before this one on its line that give no price of their own."""
        costs: list[Money] = []
        for other in reversed(self.state.handlers(FableHandler, self.player)[: self.entry.number - 1]):
            is_beside = other.entry.post is self.entry.post and other.action.place.line == self.action.place.line
            if other.action.price or not is_beside:
                break
            costs[:0] = [other.cost] if other.cost else []
        return costs

    def check_price(self, what: str, price: Money | None) -> None:
        """Checks the posted price, and charges it. It may be this order's alone, or that of a few ending with it."""
        if price is None:
            return
        posted, earlier = money(self.action.price), self._unpriced_before()
        prices = [*earlier, price]
        if not self.action.price and self._bonus_may_allow(Topic.PRICE):
            self.decide(Verdict.GM_DECIDES)
            self.unchecked.append("what the civilisation's bonus makes of the price")
            self.cost = price
            return
        if self.action.price and all(sum_money(prices[start:]) != posted for start in range(len(prices))):
            message = f"{what} costs {self.format_price(price)} by the rules."
            if self.excuse_by_bonus(Topic.PRICE, "wrong-price", message):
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
            self.violation(f"That would make {units + 1} units, and the cap is {cap}.", code="over-cap")

    def check_town_is_held(self, name: str | None) -> None:
        """Refuses an order for a town that has fallen, or of an empire whose towns all have."""
        held, every = self.empire_now.towns, self.opening.rows_of("towns", self.player)
        if not self.own_town(name, held) and (fallen := self.own_town(name, every)):
            self.violation(f"{fallen.key[1]} is {fallen.text('fate')}, and is no longer the empire's.")
        elif every and not held and not self.empire_now.town_count:
            self.violation("The empire has no town left.")

    def check_town_limit(self) -> None:
        towns, age, later = self.empire_now.town_count, self.empire_at_start.age, self.empire_now.age
        # An empire that founds a town has its first already.
        towns = 1 if towns is None and age and age.traits["towns"] == 1 else towns
        if towns is None or age is None:
            self.unchecked.append("whether the age allows another town")
        elif later and age.traits["towns"] <= towns < later.traits["towns"]:
            self.refuse_same_turn(f"the {later.name}")
        elif towns >= age.traits["towns"]:
            message = f"That would make {towns + 1} towns, and the {age.name} allows {age.traits['towns']}."
            self.refuse(Topic.LIMIT, message, code="over-cap")
