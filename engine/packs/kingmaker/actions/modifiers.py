"""Temporary modifiers: what a post says of their expiry, and the GM's rolls for it."""

from engine.findings import Finding, Verdict
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.lookups.bonuses import in_force
from engine.packs.kingmaker.reading.figures import Figure
from engine.packs.kingmaker.state import State
from engine.rules.catalogue import figure
from grammar.lexer.words import kinds_of


def roll_for_expiry(month: State, table: str) -> None:
    """A modifier lasts through the round after the one that gave it. Nothing public comes of a secret one."""
    secret = month.pack.tables[table].private
    for row in in_force(month.opening, table, month.round - 1):
        value, rate = row.number("value") or 0, row.number("rate")
        since = row.number("since") or row.since("value") - 1
        rule = month.pack.figures["expiry"]["bonus" if value > 0 else "penalty"]
        if rate is None or (rate and not rule["least"] <= rate <= rule["most"]):
            message = (
                f"“{row.name}” needs an expiry rate of {rule['least']} to {rule['most']}% a month, or 0 if it is "
                f"permanent. Enter it in the ledger's {month.pack.tables[table].name} table."
            )
            month.findings.append(Finding("value-needed", "info", message, effect=Verdict.GM_DECIDES))
        elif chance := min(rule["cap"], rate * (month.round - since)):
            label = f"Expiry of {row.name}, on {chance} or less"
            made = month.gm_requests.roll(("expiry", table, row.name), label, "1d100", private=secret)
            if made and made.total <= chance:
                month.writer("the roll for expiry").set(row, "over", True)
                if not secret:
                    month.add_news(
                        "expired", name=row.name, effect=f"{value:+} {(row.text('stat') or '').title()}".strip()
                    )


def _is_rate(percent: Figure) -> bool:
    monthly = percent.precedes("PER", "A", "SLASH") and percent.precedes("MONTHS")
    return (
        monthly or (percent.follows("CUMULATIVE") and percent.value <= 15) or percent.precedes("X")
    ) and not percent.follows("LIMIT")


class Expiry(KingmakerHandler):
    """Only the post's arithmetic is checked: the ledger's modifiers expire by the GM's rolls."""

    def _kind(self) -> str | None:
        if effects := self.told.named("effect"):
            return "bonus" if effects[0].value > 0 else "penalty"
        return next(
            ("penalty" if w.is_a("PENALTY") else "bonus" for w in self.told.words if w.is_a("PENALTY", "BONUS_WORD")),
            None,
        )

    def _age(self) -> int | None:
        now = self.paying_row.number("month")
        ages = [int(f.value) for f in self.told.named("months")]
        ages += [
            int(f.value) - 1
            for f in self.told.named("nth")
            if f.has("ROUND") and not f.follows("COMING", "NEAR", "FROM")
        ]
        ages += [now - int(f.value) for f in self.told.named("month") if now and f.follows("SINCE") and f.value <= now]
        return next(iter(ages), None)

    def _too_soon(self, chance: Figure | None) -> bool:
        told = self.told
        effects = {(f.about, f.value) for f in told.named("effect")}
        givers = [
            s
            for s in self.state.steps_in(self.month, KingmakerHandler)
            if s.action.id in ("build", "festival") and s.entry.number < self.entry.number
        ]
        fresh = "same_month" in told.says or any(
            (f.about, f.value) in effects for s in givers for f in s.told.named("effect")
        )
        young = self._age() == 0 or (self._age() is None and fresh and "older" not in told.says)
        tried = (
            bool(told.checks)
            or not (told.has("DENIES", "SAME", "COMING") or told.named("percent"))
            or bool(chance and chance.value and not told.has("DENIES", "COMING"))
        )
        return young and tried

    def check(self) -> None:
        told, kind, age = self.told, self._kind(), self._age()
        rates = [f for f in told.named("percent") if _is_rate(f)]
        chance = next((f for f in reversed(told.named("percent")) if f not in rates), None)
        total = self.total()
        if self._too_soon(chance):
            self.violation("A modifier lasts at least a month before it can expire.", sure=False, code="needs-unmet")
        if "permanent" in told.says and not told.has("DENIES") and (chance or rates):
            self.unchecked.append("whether a permanent modifier is suspended, which the GM decides")
            return
        rule, rate = self.rule("expiry")[kind or "penalty"], rates[0].value if rates else None
        # Posts count a modifier's age from either end of its first month.
        fitting = [rule["cap"], *(rate * months for months in (age - 1, age, age + 1))] if rate and age else None
        if kind and rate is not None and not rule["least"] <= rate <= rule["most"]:
            self.misstates(f"A {kind} fades at {rule['least']} to {rule['most']}% a month, not {figure(rate)}%.")
        elif chance and chance.value > rule["cap"]:
            limit = f"The chance that a {kind or 'modifier'} expires stops at {rule['cap']}%"
            self.misstates(f"{limit}, but the post gives {figure(chance.value)}%.")
        elif chance and rate and fitting and chance.value not in fitting:
            self.misstates(f"{figure(rate)}% a month does not come to {figure(chance.value)}% by now.")
        result = kinds_of(told.words[told.checks[0].end :]) if told.checks else frozenset()
        if chance and total and total > chance.value and "LOST" in result and not result & {"DENIES", "SAME"}:
            message = f"A roll of {total} is over the chance of {figure(chance.value)}%, so the modifier stays."
            self.add_finding("false-claim", "warning", message)
