"""Fills the orders of the Improvement phase: claims, buildings, and the works of a hex."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import TypeVar

from engine.packs.kingmaker.orders import BuildOrder, ImprovementOrder, Payment, Quality, WorkOrder
from engine.packs.kingmaker.reading.figures import place_in, site_in
from engine.packs.kingmaker.reading.step_facts import StepFacts
from grammar.lexer.span import capitalized
from grammar.lexer.words import has_kind, skip_kinds
from grammar.limits import limit_orders

Improvement = TypeVar("Improvement", bound=ImprovementOrder)


def _payments(facts: StepFacts) -> Iterator[Payment]:
    """Yields each way to read what is paid. An extra Wealth for quality may or may not be in the sum before it."""
    pairs: list[dict[str, Fraction]] = []
    for figure in facts.sums("wealth", "labor"):
        if not pairs or figure.name in pairs[-1]:
            pairs.append({})
        pairs[-1][figure.name] = figure.value
    payments = [Payment(p.get("wealth", Fraction(0)), p.get("labor", Fraction(0)), "wealth" in p) for p in pairs]
    yield from payments
    yield from (
        Payment(a.wealth + b.wealth, a.labor + b.labor) for a, b in pairwise(payments) if not (a.labor and b.labor)
    )


def _with_site_and_price(order: Improvement, facts: StepFacts) -> Improvement:
    prices = {*facts.sums("bp"), *(f for f in facts.named("number") if f.follows("HALF", "BOOK"))}
    return replace(
        order,
        site=site_in(facts.words),
        is_site_a_hex=bool(facts.named("site")),
        payments=tuple(_payments(facts)),
        prices=tuple(f.value for f in facts.figures if f in prices),
        gives_full_price=facts.has("BOOK") or "private" in facts.cues,
        says_paid=facts.has("PAY"),
        is_instalment="instalment" in facts.cues,
    )


def _listed_hexes(facts: StepFacts) -> list[str]:
    """Returns the hexes of a list like "A1, A2 (hills) and A3" in the order's first sentence."""
    end = facts.first("BREAK")
    sites = [figure for figure in facts.named("site") if figure.start < end]
    if sites[1:] and facts.is_at(sites[0].end, "COLON") and sites[0].end < facts.at < sites[1].start:
        # In "M14: claim J3" the label is the month.
        del sites[0]
    hexes = [str(site.about) for site in sites[:1]]
    for site, following in pairwise(sites):
        between = [facts.words[at] for at in range(site.end, following.start) if not facts.depths[at]]
        is_joined = not between or has_kind(between[-3:], "COMMA", "AND", "SLASH", "PLUS")
        if not is_joined or has_kind(between, "NEAR", "DENIES", "HAVE", "CURRENCY", "THE"):
            break
        hexes.append(str(following.about))
    return list(dict.fromkeys(hexes))


def _count(facts: StepFacts) -> int:
    """Returns the number in "two new farms", "claim 2 hexes", "Farm x2" or "farms at Ash and Elm", or else 0."""
    nouns = (at for at in facts.where("BUILDING", "WORK", "HEX") if facts.at <= at <= facts.at + 4)
    at = next(nouns, facts.at)
    if facts.is_at(at + 1, "X") and facts.is_at(at + 2, "QUANTITY"):
        return facts.words[at + 2].value
    if not (facts.words[at].key.endswith("s") or facts.is_at(at - 1, "X")):
        return 0
    is_described = facts.is_at(at - 1, "MORE", "X") or facts.is_at(at - 2, "SPELT")
    before = at - 1 - (is_described and not facts.is_at(at - 1, "QUANTITY"))
    if facts.is_at(before, "QUANTITY"):
        return facts.words[before].value
    place = place_in(facts.words[at : at + 6]) if facts.is_at(at, "WORK") else None
    joint = at + 2 + len((place or "").split())
    return 2 if place and facts.is_at(joint, "AND") and capitalized(facts.words[joint + 1 :]) else 0


def one_by_one(order: ImprovementOrder, facts: StepFacts) -> list[ImprovementOrder]:
    """Returns an order for each of the hexes or things that one sentence orders together."""
    hexes = [] if isinstance(order, BuildOrder) else _listed_hexes(facts)
    limit_orders(count := max(_count(facts), len(hexes), 1))
    batch = 1 if any(f.near("PER") for f in facts.sums("wealth", "labor", "bp")) else count
    named: Sequence[str | None] = hexes or [order.site]
    sites = [*named, *[order.site if isinstance(order, BuildOrder) else None] * count][:count]
    return [replace(order, site=site, batch=batch, is_site_a_hex=order.is_site_a_hex and bool(site)) for site in sites]


def unlisted_thing(action: str, facts: StepFacts) -> str | None:
    """Returns what is built, for an order that names nothing in the catalogue by itself."""
    if action == "develop":
        is_terraforming = facts.has("RESHAPE") and facts.has("TERRAIN")
        return "terraforming" if is_terraforming else "farm" if facts.has("TILL") else "Work"
    if action != "build":
        return "road" if action == "road" else None
    leads = ("BUILD", "FILLER", "MARK", "QUANTITY", "MORE", "AND")
    starts = (skip_kinds(facts.words, *leads, start=at) for at in (facts.at, *facts.where("COLON")))
    return next(filter(None, (capitalized(facts.words[start:]) for start in starts)), "Building")


def claim(facts: StepFacts) -> ImprovementOrder:
    """Returns the claim of a hex. A bare sum of BP comes from the treasury."""
    order, bp = _with_site_and_price(ImprovementOrder(), facts), facts.first_sum("bp")
    if bp is None or any(payment.total == bp for payment in order.payments[:1]):
        return order
    return replace(order, payments=(Payment(bp, Fraction(0)),))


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
    return _with_site_and_price(order, facts)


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
    return _with_site_and_price(order, facts)
