"""What a post says of the expiry of a temporary modifier."""

from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import ActionId
from engine.packs.kingmaker.orders import ExpiryOrder
from engine.rules.catalogue import format_number


class ModifierExpiry(KingmakerHandler):
    """Checks only the post's arithmetic, since the ledger's modifiers expire by the GM's rolls."""

    order: ExpiryOrder

    def _age(self) -> int | None:
        """Returns how many months old the post says the modifier is."""
        now, since = self.kingdom.number("month"), self.order.since_month
        return now - since if self.order.age is None and now and since and since <= now else self.order.age

    def _is_new(self) -> bool:
        """Returns whether the modifier dates from this month."""
        if (age := self._age()) is not None:
            return age == 0
        if self.order.is_new is not None:
            return self.order.is_new
        effects = {(effect.stat, effect.value) for effect in self.order.effects}
        earlier = (step for step in self.steps_of_month if step.entry.number < self.entry.number)
        givers = (step for step in earlier if step.action.id in (ActionId.BUILD, ActionId.FESTIVAL))
        return any((effect.stat, effect.value) in effects for step in givers for effect in step.order.effects)

    def _compare_chance(self) -> None:
        rate, chance, age = self.order.rate, self.order.chance, self._age()
        kind = {True: "bonus", False: "penalty", None: None}[self.order.is_bonus]
        rule = self.figures["expiry"][kind or "penalty"]
        if kind and rate is not None and not rule["least"] <= rate <= rule["most"]:
            self.warn(f"A {kind} fades at {rule['least']} to {rule['most']}% a month, not {format_number(rate)}%.")
        elif chance is not None and chance > rule["cap"]:
            limit = f"The chance that a {kind or 'modifier'} expires stops at {rule['cap']}%"
            self.warn(f"{limit}, but the post gives {format_number(chance)}%.")
        # Posts count a modifier's age from either end of its first month.
        elif chance is not None and rate and age and chance != rule["cap"] and chance / rate - age not in (-1, 0, 1):
            self.warn(f"{format_number(rate)}% a month does not come to {format_number(chance)}% by now.")

    def check(self) -> None:
        total, chance = self.read_total(), self.order.chance
        if self._is_new() and self.order.is_tried:
            self.violation("A modifier lasts at least a month before it can expire.", sure=False)
        if self.order.suspends_permanent:
            self.unchecked.append("whether a permanent modifier is suspended, which the GM decides")
            return
        self._compare_chance()
        if chance is not None and total and total > chance and self.order.claims_expiry:
            message = f"A roll of {total} is over the chance of {format_number(chance)}%, so the modifier stays."
            self.warn(message, "false-claim")
