"""Fills the orders of the Income phase: gold, taxes, and what follows from those."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import TypeVar

from engine.packs.kingmaker.ids import STATISTICS
from engine.packs.kingmaker.orders import (
    DepositOrder,
    ExchangeOrder,
    FestivalOrder,
    Gold,
    ItemTax,
    Payment,
    SaleOrder,
    TaxOrder,
    TaxUnrestOrder,
    WaiverOrder,
)
from engine.packs.kingmaker.reading.figures import StepFigure
from engine.packs.kingmaker.reading.step_facts import StepFacts, effect_of
from grammar.lexer.words import has_kind, has_word

Exchange = TypeVar("Exchange", bound=ExchangeOrder)
_LONGEST_LINK = 2


def _is_rate(amount: StepFigure) -> bool:
    """Returns whether it is like the 4,000 of "at 4,000 gp a BP"."""
    is_per = amount.follows("SLASH", "PER") or amount.precedes("PER")
    return is_per or (amount.follows("AT") and amount.precedes("CURRENCY"))


def _is_equation(facts: StepFacts, left: StepFigure, right: StepFigure) -> bool:
    """Returns whether two sums set whole thousands of gold against one BP, as "1 BP is 2,000 gp" does."""
    gold, points = (left, right) if left.name == "gp" else (right, left)
    link = facts.words[left.end : right.start]
    is_linked = len(link) <= _LONGEST_LINK and not has_kind(link, "STOP", "COMMA", "AND", "OPEN")
    return is_linked and gold.name == "gp" and gold.value % 1000 == 0 and points.name != "gp" and points.value == 1


def _quoted_rates(facts: StepFacts) -> Iterator[StepFigure]:
    """Yields the sums of each rate that is quoted after an order's own sums, in a sentence or brackets of its own.

    If one side of it is the sum that was ordered, the other is the order's result, and no rate.
    """
    sums = facts.sums("gp", "bp", "wealth")
    for index, pair in enumerate(pairwise(sums[1:]), 1):
        lead = facts.words[sums[index - 1].end : pair[0].start]
        if has_kind(lead, "STOP", "OPEN", "AT") and _is_equation(facts, *pair):
            ordered, repeated = sums[0], next(each for each in pair if (each.name == "gp") == (sums[0].name == "gp"))
            total = sum(each.value for each in sums[:index] if each.name == ordered.name)
            yield from (repeated,) if repeated.value in (ordered.value, total) else pair


def _amounts(sums: Sequence[StepFigure], quoted: Container[StepFigure]) -> list[StepFigure]:
    sums = [each for each in sums if each not in quoted]
    return [each for each in sums if not _is_rate(each)] or sums


def _gold(figure: StepFigure, follows_bp: bool) -> Gold:
    is_remainder = figure.near("CARRY") and follows_bp
    is_brought = figure.near("CARRY") and not is_remainder and (figure.has("PLUS") or figure.follows("ADDING"))
    return Gold(
        figure.value,
        is_from_earlier=is_brought or figure.precedes("PAST", "FROM") or figure.follows("PAST"),
        is_remainder=is_remainder,
        is_added=figure.follows("AND", "A", "THE") or figure.has("PLUS"),
    )


def _with_sums(order: Exchange, facts: StepFacts) -> Exchange:
    # In a sale, "2,000 gp = 1 BP" is most often the kingdom's share of the price.
    quoted = () if isinstance(order, SaleOrder) else set(_quoted_rates(facts))
    points, in_gold = _amounts(facts.sums("bp", "wealth"), quoted), _amounts(facts.sums("gp"), quoted)
    gold = (_gold(figure, bool(points) and points[0].start < figure.start) for figure in in_gold)
    return replace(order, gold=tuple(gold), bp=tuple(figure.value for figure in points))


def deposit(facts: StepFacts) -> DepositOrder:
    depositors = next((f.value for f in facts.named("number")), None) if facts.has("PER") else None
    return _with_sums(DepositOrder(depositors), facts)


def withdrawal(facts: StepFacts) -> ExchangeOrder:
    return _with_sums(ExchangeOrder(), facts)


def _item_tax(percent: StepFigure, facts: StepFacts) -> ItemTax:
    moves = percent.has("PLUS", "MINUS") or percent.follows("BY", "EXTRA") or percent.precedes("UP", "DOWN", "EXTRA")
    is_cut = percent.value > 0 and facts.has("DOWN") and not percent.has("PLUS") and not facts.has("UP")
    change = int(-percent.value if is_cut else percent.value) if moves and not percent.follows("INTO") else None
    return ItemTax(percent.value, change, percent.near("TAX"))


def item_taxes(facts: StepFacts) -> tuple[ItemTax, ...]:
    return tuple(_item_tax(percent, facts) for percent in facts.named("percent") if not percent.follows("PER"))


def _is_for_tax_unrest(effect: StepFigure) -> bool:
    return effect.near("TAX", "PENALTY", "BONUS_WORD") or effect.about == "loyalty" or effect.precedes("ROLL")


def sale(facts: StepFacts) -> SaleOrder:
    order = SaleOrder(
        counts=tuple(f.value for f in facts.named("number") if 1 < f.value < 10 and not f.follows("SLASH", "BY")),
        item_taxes=item_taxes(facts),
        tax_unrest_modifiers=tuple(int(f.value) for f in facts.named("effect") if _is_for_tax_unrest(f)),
    )
    return _with_sums(order, facts)


def waiver(facts: StepFacts) -> WaiverOrder:
    wealth, labor = (
        tuple(f.value for f in facts.sums(name) if not f.follows("DENIES", "SKIP")) for name in ("wealth", "labor")
    )
    is_before_roll = True if "beforehand" in facts.cues else False if "afterwards" in facts.cues else None
    return WaiverOrder(is_before_roll, wealth=wealth, labor=labor)


def tax(facts: StepFacts) -> TaxOrder:
    start = facts.check.end if facts.check and facts.check.is_rolled else 0
    wealth, labor, bp = (tuple(f.value for f in facts.sums(n) if f.start >= start) for n in ("wealth", "labor", "bp"))
    return TaxOrder(next(iter(bp), None), "waiver" in facts.cues, wealth=wealth, labor=labor)


def _festival_payment(facts: StepFacts) -> Payment | None:
    """Returns what is spent. Since Wealth and Labor are due in equal parts, "2 and 2" needs no units."""
    pairs = pairwise(facts.named("number", "effect"))
    both = next(
        (a.value for a, b in pairs if a.value == b.value and b.start - a.start <= 2 and a.name == "number"), None
    )
    wealth, labor = (both or facts.first_sum(name) or Fraction(0) for name in ("wealth", "labor"))
    return Payment(wealth, labor) if wealth or labor else None


def _festival_statistic(facts: StepFacts) -> str | None:
    """Returns the one statistic that the words name. Stability counts only after "for" or "to", as it is rolled too."""
    words = facts.words
    named = {
        stat
        for at in facts.where("STAT")
        if (stat := words[at].means("STAT")) != "stability" or has_word(words[at - 1 : at], "for", "to")
    }
    return named.pop() if len(named) == 1 and named <= {*STATISTICS} else None


def festival(facts: StepFacts) -> FestivalOrder:
    check = facts.check
    effects = facts.after_roll("effect") or facts.named("effect")
    gains = (f for f in effects if f.value > 0 and not f.follows("DENIES", "NIL"))
    bonus = next((f for f in gains if f.about or f.near("BONUS_WORD", "LASTING")), None)
    is_claimed = bonus is not None and (bonus.start >= check.end if check else "hoped_for" not in facts.cues)
    if check:
        lacks_check = check.check.stat is not None and "stability" not in facts.cues
    else:
        lacks_check = facts.claim is None and ("no_check" in facts.cues or (is_claimed and not facts.has("ROLL")))
    return FestivalOrder(
        payment=_festival_payment(facts),
        bonus=effect_of(bonus) if bonus else None,
        stat=(bonus and bonus.about) or _festival_statistic(facts),
        takes_bonus=is_claimed and not facts.has("DENIES", "LOST"),
        is_bonus_permanent="permanent" in facts.cues and not facts.has("DENIES"),
        lacks_stability_check=lacks_check,
    )


def _without_double_counting(modifiers: tuple[int, ...]) -> tuple[int, ...]:
    """Returns only the total of a list that gives both the parts and their total."""
    if len(modifiers) > 2 and modifiers[-1] == sum(modifiers[:-1]):
        return modifiers[-1:]
    return modifiers[:1] if modifiers[:1] == (sum(modifiers[1:]),) else modifiers


def tax_unrest(facts: StepFacts) -> TaxUnrestOrder:
    sums = facts.sums("wealth", "bp")
    sales = (f.value for f in sums if f.name == "bp" and not f.near("TAX") and "sale" in facts.cues)
    listed = tuple(int(f.value) for f in facts.named("effect") if abs(f.value) < 10 and not f.precedes("UNREST"))
    return TaxUnrestOrder(
        taxes=next((f.value for f in sums if f.near("TAX") or f.name == "wealth"), None),
        sales=next(sales, Fraction(0)),
        item_taxes=item_taxes(facts),
        modifiers=_without_double_counting(listed),
        includes_penalty=facts.has("ADDING", "PENALTY"),
        denies_penalty="no_penalty" in facts.cues,
        has_other_modifiers="other_modifiers" in facts.cues,
    )
