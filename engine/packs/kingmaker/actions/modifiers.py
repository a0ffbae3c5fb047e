"""What a post says of the expiry of a temporary modifier."""

from fractions import Fraction

from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import ActionId
from engine.packs.kingmaker.reading.figures import Figure
from engine.rules.catalogue import format_number
from grammar.lexer.words import kinds_of


def _is_rate(percent: Figure) -> bool:
    """Returns whether a percentage is what the chance grows by each month, and not the chance itself."""
    monthly = percent.precedes("PER", "A", "SLASH") and percent.precedes("MONTHS")
    cumulative = percent.follows("CUMULATIVE") and percent.value <= 15
    return (monthly or cumulative or percent.precedes("X")) and not percent.follows("LIMIT")


class ModifierExpiry(KingmakerHandler):
    """Checks only the post's arithmetic, since the ledger's modifiers expire by the GM's rolls."""

    def _kind(self) -> str | None:
        if effects := self.facts.named("effect"):
            return "bonus" if effects[0].value > 0 else "penalty"
        word = next((word for word in self.facts.words if word.is_a("PENALTY", "BONUS_WORD")), None)
        return None if word is None else "penalty" if word.is_a("PENALTY") else "bonus"

    def _age(self) -> int | None:
        """Returns how many months old the post says the modifier is."""
        facts, now = self.facts, self.kingdom.number("month")
        ordinals = (f for f in facts.named("nth") if f.has("ROUND"))
        ages = [int(f.value) for f in facts.named("months")]
        ages += [int(f.value) - 1 for f in ordinals if not f.follows("COMING", "NEAR", "FROM")]
        ages += [now - int(f.value) for f in facts.named("month") if now and f.follows("SINCE") and f.value <= now]
        return next(iter(ages), None)

    def _is_new(self) -> bool:
        """Returns whether the modifier dates from this month."""
        if (age := self._age()) is not None:
            return age == 0
        effects = {(f.about, f.value) for f in self.facts.named("effect")}
        earlier = (step for step in self.steps_of_month if step.entry.number < self.entry.number)
        givers = (step for step in earlier if step.action.id in (ActionId.BUILD, ActionId.FESTIVAL))
        just_given = any((f.about, f.value) in effects for step in givers for f in step.facts.named("effect"))
        return (just_given or "same_month" in self.facts.cues) and "older" not in self.facts.cues

    def _tries_expiry(self, chance: Fraction | None) -> bool:
        facts = self.facts
        declares_it = not (facts.has("DENIES", "SAME", "COMING") or facts.named("percent"))
        return bool(facts.checks or declares_it or (chance and not facts.has("DENIES", "COMING")))

    def _compare_chance(self, rate: Fraction | None, chance: Fraction | None) -> None:
        kind, age = self._kind(), self._age()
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
        facts, total, percents = self.facts, self.read_total(), self.facts.named("percent")
        rate = next((f.value for f in percents if _is_rate(f)), None)
        chance = next((f.value for f in reversed(percents) if not _is_rate(f)), None)
        if self._is_new() and self._tries_expiry(chance):
            self.violation("A modifier lasts at least a month before it can expire.", sure=False)
        if "permanent" in facts.cues and not facts.has("DENIES") and percents:
            self.unchecked.append("whether a permanent modifier is suspended, which the GM decides")
            return
        self._compare_chance(rate, chance)
        result = kinds_of(facts.words[facts.check.end :] if facts.check else ())
        if chance is not None and total and total > chance and "LOST" in result and not result & {"DENIES", "SAME"}:
            message = f"A roll of {total} is over the chance of {format_number(chance)}%, so the modifier stays."
            self.warn(message, "false-claim")
