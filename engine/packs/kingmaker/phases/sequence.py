"""What only a whole post shows: steps out of order, steps left out, and closing figures that do not follow."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from engine.findings import Finding
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.state import MonthTally
from engine.rules.catalogue import exact, figure
from engine.rules.pack import Pack

# A closing figure is a fault only where it errs in the players' favour.
_FAVOUR = {"wealth": 1, "labor": 1, "size": 1, "unrest": -1}


def rank(step: KingmakerHandler) -> int | None:
    name = step.action.thing if step.action.id == "skip" else step.action.id
    return next((n for n, names in enumerate(step.pack.figures["order"]) if name in names), None)


def _misplaced(step: KingmakerHandler) -> bool:
    """Whether it stands under the heading of a phase that is not its own, in a post that has both."""
    own, under = step.entry.rule.event, step.action.terms["under"]
    follows_roll = step.action.id == "festival" and under == "events"
    return under not in (None, own) and own in step.action.terms["phases"] and not follows_roll


def out_of_order(steps: Sequence[KingmakerHandler], pack: Pack) -> Finding | None:
    """The first fault in one month of one post. A leader's actions are often written up last."""
    ranked = [(n, s) for s in steps if (n := rank(s)) is not None and s.action.id not in ("skip", "leader", "waiver")]
    faults, latest = [], None
    for place, step in ranked:
        name, number = step.entry.rule.name, (step.entry.number,)
        if latest and place < latest[0]:
            other = latest[1]
            harmless = {step.action.id, other.action.id} <= {*pack.figures["loose"]}
            message = f"{name} must come before {other.entry.rule.name}."
            faults.append(Finding("out-of-order", "info" if harmless else "warning", message, number))
        elif _misplaced(step):
            message = f"{name} belongs to the {pack.events[step.entry.rule.event]} phase."
            faults.append(Finding("out-of-order", "warning", message, number))
        latest = (place, step) if not latest or place > latest[0] else latest
    return min(faults, key=lambda fault: fault.severity == "info", default=None)


def left_out(
    steps: Sequence[KingmakerHandler],
    everyone: Sequence[KingmakerHandler],
    tally: MonthTally,
    consumption: int | None,
    taxed: bool,
    ends: bool,
) -> Iterator[str]:
    """The steps that are due and that nobody takes, though this post goes on past them."""
    named = {step.action.thing if step.action.id == "skip" else step.action.id for step in everyone}
    own = {step.action.id for step in steps if step in tally.done}
    past_upkeep = "stability" in own and (
        ends or any(step.entry.rule.event in ("improvement", "income") for step in steps)
    )
    if past_upkeep and consumption and "consumption" not in named:
        yield f"Consumption of {consumption} BP is not paid."
    if tally.loses_hex and "hex-loss" not in named and (past_upkeep or {"stability", "assassin"} <= own) and not ends:
        yield "Unrest is high enough to cost a hex, but none is given up."
    if taxed and "tax" in own and "tax-unrest" not in named and (ends or "event" in own):
        yield "The treasury gained Wealth, but there is no Tax Unrest check."


def compare_ending(column: str, name: str, text: str, due: Fraction, sure: bool) -> Finding | None:
    """It is not `sure` where something that was not worked out may account for any difference."""
    posted = exact(text)
    if posted is None or posted == due:
        return None
    message = f"The month ends with {name} {figure(due)}, but the post says {figure(posted)}."
    if sure and (posted - due) * _FAVOUR.get(column, 0) > 0:
        return Finding("wrong-sum", "warning", message + " Unused Labor cannot be kept." * (column == "labor"))
    return Finding("bookkeeping-differs", "info", message)
