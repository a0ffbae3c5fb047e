"""Finds the steps of a month that are repeated, out of order or left out."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from engine.findings import Finding
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import ActionId, EventId
from engine.packs.kingmaker.orders import ExchangeOrder, FestivalOrder, ImprovementOrder, IncomeOrder, Step
from engine.packs.kingmaker.state import State
from engine.rules.pack import Pack

# These may stand anywhere in a post. A leader's actions, for one, are often written up last.
_UNORDERED = (ActionId.SKIP, ActionId.LEADER, ActionId.WAIVER)


def rank(step_id: str | None, pack: Pack) -> int | None:
    """Returns a step's place in the rules' order."""
    return next((place for place, ids in enumerate(pack.figures["order"]) if step_id in ids), None)


def _sums(order: Step) -> tuple[object, ...]:
    """Returns the sums and the hexes by which one order of a kind is told from another."""
    match order:
        case ImprovementOrder():
            return (order.site, *order.payments) if order.is_site_a_hex else order.payments
        case ExchangeOrder():
            return tuple(gold.gp for gold in order.gold) or order.bp
        case IncomeOrder():
            return *order.wealth, *order.labor
        case FestivalOrder(payment=payment) if payment:
            return (payment,)
    return ()


def _content(step: KingmakerHandler) -> object:
    """Returns what two posts' accounts of one and the same step would share."""
    rolls = [check.roll.total for check in step.order.checks]
    is_consumption = step.action.id == ActionId.CONSUMPTION
    return step.action.thing, rolls or is_consumption or _sums(step.order) or step.action.wording


def mark_if_repeat(step: KingmakerHandler) -> None:
    """Marks a step that restates another post's, or that may be taken only once a month and has been."""
    earlier = [other for other in step.tally.done_of(KingmakerHandler) if other.action.id == step.action.id]
    if any(other.entry.post is not step.entry.post and _content(other) == _content(step) for other in earlier):
        step.is_repeat = True
        step.add_finding("repeat-target", "info", "Another post has this step already, so it counts once.")
    elif earlier and step.action.id in step.figures["once"]:
        step.is_repeat = True
        if step.order.checks or step.entry.post is not earlier[0].entry.post:
            step.violation(f"This month's {step.entry.rule.name} is made already.", sure=False, code="over-limit")


def _is_misplaced(step: KingmakerHandler) -> bool:
    """Returns whether it stands under the heading of a phase that is not its own, in a post that has both."""
    own, under = step.entry.rule.event, step.order.position.phase
    follows_roll = step.action.id == ActionId.FESTIVAL and under == EventId.EVENTS
    return under not in (None, own) and own in step.order.position.phases and not follows_roll


def _out_of_order(steps: Sequence[KingmakerHandler], pack: Pack) -> Iterator[Finding]:
    """Yields the faults of order. A swap of two loose steps is none, and is noted only to explain a refusal."""
    places: dict[KingmakerHandler, int] = {}
    for step in steps:
        name, number, place = step.entry.rule.name, (step.entry.number,), rank(step.action.id, pack)
        if place is None or step.action.id in _UNORDERED:
            continue
        early = sorted((other for other in places if places[other] > place), key=lambda other: -places[other])
        firm = [other for other in early if not {step.action.id, other.action.id} <= {*pack.figures["loose"]}]
        places[step] = place
        if firm or (early and any(finding.code == "cannot-pay" for finding in step.findings)):
            message = f"{name} must come before {(firm or early)[0].entry.rule.name}."
            yield Finding("out-of-order", "warning" if firm else "info", message, number)
        elif _is_misplaced(step):
            message = f"{name} belongs to the {pack.events[step.entry.rule.event]} phase."
            yield Finding("out-of-order", "warning", message, number)


def _left_out(state: State, steps: Sequence[KingmakerHandler]) -> Iterator[str]:
    """Yields a message for each step that is due and that nobody takes, though one post's `steps` go on past it."""
    named = {step.step_id for step in steps[0].steps_of_month}
    own = {step.action.id for step in steps if step in state.tally.done}
    ends = any(fact.after for fact in steps[0].entry.post.reading.stated)
    goes_on = ends or any(step.entry.rule.event in (EventId.IMPROVEMENT, EventId.INCOME) for step in steps)
    consumption = None if state.no_upkeep_reason else state.kingdom.number("consumption")
    if ActionId.STABILITY in own and goes_on and consumption and ActionId.CONSUMPTION not in named:
        yield f"Consumption of {consumption} BP is not paid."
    past_hex_loss = ActionId.STABILITY in own and (goes_on or ActionId.ASSASSIN in own)
    keeps_hexes = any(step.order.keeps_hexes for step in steps)
    if state.tally.loses_hex and ActionId.HEX_LOSS not in named and past_hex_loss and not (ends or keeps_hexes):
        yield "Unrest is high enough to cost a hex, but none is given up."
    past_taxes = ActionId.TAX in own and (ends or ActionId.EVENT in own)
    if state.is_tax_unrest_due and ActionId.TAX_UNREST not in named and past_taxes:
        yield "The treasury gained Wealth, but there is no Tax Unrest check."


def review_posts(state: State, steps_of_month: Sequence[KingmakerHandler]) -> None:
    """Notes for each post its first fault of order, a serious one if it has any, and the steps that it leaves out."""
    for _, group in groupby(steps_of_month, key=lambda step: step.entry.post.id):
        steps = list(group)
        if fault := min(_out_of_order(steps, state.pack), key=lambda fault: fault.severity == "info", default=None):
            state.add_note(steps[0].player, fault)
        if state.tally.loses_hex and any(step.order.keeps_hexes for step in steps):
            limit = state.pack.figures["unrest"]["loses_hex"]
            message = f"Unrest is {limit} or more before the Royal Assassin acts, so a hex is lost."
            state.add_note(steps[0].player, Finding("wrong-sum", "warning", message))
        for message in _left_out(state, steps):
            state.add_note(steps[0].player, Finding("needs-unmet", "warning", message))
