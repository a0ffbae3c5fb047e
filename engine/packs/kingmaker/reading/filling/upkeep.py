"""Fills the orders of the Upkeep phase, and that for the expiry of a modifier."""

from collections.abc import Sequence
from fractions import Fraction

from engine.packs.kingmaker.orders import ConsumptionOrder, ExpiryOrder, HexLossOrder, SkipOrder, StabilityOrder
from engine.packs.kingmaker.reading.figures import StepFigure
from engine.packs.kingmaker.reading.step_facts import StepFacts
from grammar.lexer.compounds import quantity
from grammar.lexer.words import Words, kinds_of

_SKIPPED = {name: name for name in ("upkeep", "stability", "consumption")}
_SKIPPED |= dict.fromkeys(("loyalty", "unrest", "tax", "taxes"), "tax-unrest")


def stability(facts: StepFacts) -> StabilityOrder:
    return StabilityOrder(facts.first_sum("bp", "wealth"))


def _subtraction(facts: StepFacts) -> tuple[Fraction, Fraction] | None:
    """Returns the 23 and the 2 of "23 BP - 2 BP = 21 BP"."""
    places = facts.where("QUANTITY")
    for trio in zip(places, places[1:], places[2:], strict=False):
        whole, part, rest = (quantity(facts.words[at]) for at in trio)
        if facts.is_at(trio[1] - 1, "DASH") and whole - part == rest:
            return whole, part
    return None


def consumption(facts: StepFacts) -> ConsumptionOrder:
    stated, sums = facts.named("consumption"), facts.sums("bp", "wealth")
    labor = facts.first_sum("labor") or next((f.value for f in stated if f.about == "labor"), None)
    # In "2 BP (9 Wealth, 4 Labor)" the pair is what is left.
    if labor and sums and sums[-1].value > (stated or sums)[0].value:
        sums, labor = sums[:-1], None
    bare = [f for f in facts.named("number") if f.follows("PAY") or f.precedes("CONSUMPTION")]
    return ConsumptionOrder(
        stated=stated[0].value if stated else None,
        paid=tuple(f.value for f in (*(sums or bare or stated)[:1], *sums[-1:])),
        labor=labor,
        subtraction=_subtraction(facts),
    )


def hex_loss(facts: StepFacts) -> HexLossOrder:
    """Returns the loss of hexes. In "down to 13 hexes" the figure is the new size, and no count."""
    counts = () if facts.has("INTO", "LEFT") else facts.named("hexes")
    return HexLossOrder(int(counts[0].value) if counts else 1)


def skip(facts: StepFacts) -> SkipOrder:
    return SkipOrder(facts.has("HEX"))


def skipped_step(facts: StepFacts, lead: Sequence[Words]) -> str:
    """Returns the step that is named nearest to the word for skipping, or else above it. Failing that it is Upkeep."""
    nearest = sorted(range(len(facts.words)), key=lambda at: abs(at - facts.at - 0.4))
    for word in (*(facts.words[at] for at in nearest), *(word for words in lead for word in words)):
        if step := _SKIPPED.get("consumption" if word.is_a("CONSUMPTION") else word.means("STAT", "PHASE") or word.key):
            return step
    return "upkeep"


def _is_rate(percent: StepFigure) -> bool:
    """Returns whether a percentage is what the chance grows by each month, and not the chance itself."""
    monthly = percent.precedes("PER", "A", "SLASH") and percent.precedes("MONTHS")
    cumulative = percent.follows("CUMULATIVE") and percent.value <= 15
    return (monthly or cumulative or percent.precedes("X")) and not percent.follows("LIMIT")


def expiry(facts: StepFacts) -> ExpiryOrder:
    percents = facts.named("percent")
    signs = [effect.value > 0 for effect in facts.effects]
    signs += [facts.is_at(at, "BONUS_WORD") for at in facts.where("PENALTY", "BONUS_WORD")]
    ages = [int(f.value) for f in facts.named("months")]
    ages += [int(f.value) - 1 for f in facts.named("nth") if f.has("ROUND") and not f.follows("COMING", "NEAR", "FROM")]
    chance = next((f.value for f in reversed(percents) if not _is_rate(f)), None)
    is_tried = not facts.has("DENIES", "COMING") and (chance or not (percents or facts.has("SAME")))
    result = kinds_of(facts.words[facts.check.end :] if facts.check else ())
    return ExpiryOrder(
        is_bonus=next(iter(signs), None),
        age=next(iter(ages), None),
        since_month=next((int(f.value) for f in facts.named("month") if f.follows("SINCE")), None),
        is_new=False if "older" in facts.cues else "same_month" in facts.cues or None,
        rate=next((f.value for f in percents if _is_rate(f)), None),
        chance=chance,
        is_tried=bool(facts.checks or is_tried),
        claims_expiry="LOST" in result and not result & {"DENIES", "SAME"},
        suspends_permanent="permanent" in facts.cues and not facts.has("DENIES") and bool(percents),
    )
