"""Fills the orders of the Improvement phase: claims, buildings, and the works of a hex."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from engine.packs.kingmaker.orders import BuildOrder, ImprovementOrder, Payment, Quality, WorkOrder
from engine.packs.kingmaker.reading.figures import site_in
from engine.packs.kingmaker.reading.step_facts import StepFacts

Improvement = TypeVar("Improvement", bound=ImprovementOrder)


def _payments(facts: StepFacts) -> Iterator[Payment]:
    """Yields each way to read what is paid. An extra Wealth for quality may or may not be in the sum before it."""
    wealth, labor = ([f.value for f in facts.sums(name)] or [Fraction(0)] for name in ("wealth", "labor"))
    if facts.sums("wealth", "labor"):
        yield from reversed(list(map(Payment, wealth, labor)))
        if len(wealth) > len(labor):
            yield from (Payment(each, labor[-1]) for each in (*wealth, sum(wealth, Fraction(0))))


def _with_site_and_price(order: Improvement, facts: StepFacts, is_one_a_hex: bool) -> Improvement:
    hexes = tuple(str(site.about) for site in facts.named("site"))
    at = facts.thing_at or 0
    count = facts.words[at - 1].value if facts.is_at(at - 1, "QUANTITY") else 0
    prices = {*facts.sums("bp"), *(f for f in facts.named("number") if f.follows("HALF", "BOOK"))}
    return replace(
        order,
        count=count or (max(1, len(set(hexes))) if is_one_a_hex else 1),
        site=site_in(facts.words),
        hexes=hexes,
        payments=tuple(_payments(facts)),
        prices=tuple(f.value for f in facts.figures if f in prices),
        gives_full_price=facts.has("BOOK") or "private" in facts.cues,
        says_paid=facts.has("PAY"),
        is_instalment="instalment" in facts.cues,
    )


def claim(facts: StepFacts) -> ImprovementOrder:
    """Returns the order. A bare sum of BP comes from the treasury."""
    labor = facts.first_sum("labor")
    wealth = facts.first_sum("wealth") if labor else facts.first_sum("wealth", "bp")
    payments = () if wealth is None and labor is None else (Payment(wealth or Fraction(0), labor or Fraction(0)),)
    return replace(_with_site_and_price(ImprovementOrder(), facts, is_one_a_hex=True), payments=payments)


def _quality(facts: StepFacts) -> Quality | None:
    if "shoddy" in facts.cues:
        return Quality.SHODDY
    tenth = any(abs(f.value) == 10 for f in facts.named("percent"))
    extra = facts.has("EXTRA") and (tenth or any(f.near("EXTRA") for f in facts.sums("bp", "wealth")))
    return Quality.FINE if "fine" in facts.cues or extra else None


def building(facts: StepFacts) -> BuildOrder:
    order = BuildOrder(
        is_private="private" in facts.cues and "public" not in facts.cues,
        quality=_quality(facts),
        denies_penalty="no_penalty" in facts.cues,
        is_effect_permanent="permanent" in facts.cues and len(facts.effects) == 1,
    )
    return _with_site_and_price(order, facts, is_one_a_hex=False)


def _standing_works(facts: StepFacts) -> Iterator[str]:
    """Yields the works that the order says are on its hex already."""
    for at in facts.where("WORK") if len({site.about for site in facts.named("site")}) < 2 else ():
        near = facts.words[max(0, at - 5) : at + 4]
        there = any(w.is_a("HAVE", "OUR") or w.key in ("same", "top") for w in near)
        apart = any(w.is_a("NEAR", "DENIES", "ALLOWED", "ACTION_WORD") and not w.is_a("FROM") for w in near)
        if there and not apart:
            yield str(facts.words[at].means("WORK"))


def work(facts: StepFacts) -> WorkOrder:
    terrains = tuple(dict.fromkeys(facts.ids_of("TERRAIN")))
    plants_forest = terrains[:1] == ("forest",) and any(word.key.startswith("plant") for word in facts.words)
    order = WorkOrder(
        standing_works=tuple(_standing_works(facts)),
        replaces_work="replacing" in facts.cues,
        terrains=terrains[::-1] if plants_forest else terrains,
        months=next((f.value for f in facts.named("months") if not f.near("LEFT")), None),
        last_month=max((int(f.value) for f in facts.named("month")), default=None),
        river_hexes=max((f.value for f in facts.named("hexes")), default=Fraction(0)),
    )
    is_plural = facts.thing_at is not None and facts.words[facts.thing_at].key.endswith("s")
    return _with_site_and_price(order, facts, is_one_a_hex=is_plural)
