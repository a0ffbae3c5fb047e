"""Compares the running totals that posts give with the ledger's."""

from fractions import Fraction

from engine.findings import Finding
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import ActionId
from engine.packs.kingmaker.state import RUNNING_TOTALS, State
from engine.resolve.priced import balance, set_balance
from engine.rules.catalogue import format_number, parse_fraction

# The sign of an error in the players' favour. Only such an error is a fault.
_FAVOUR = {"wealth": 1, "labor": 1, "size": 1, "unrest": -1}


def compare_wealth_left(step: KingmakerHandler) -> None:
    """Warns if a step claims too much Wealth left, where only its own post's figure and steps have made that."""
    state, post = step.state, step.entry.post
    posted, due, opening = step.order.wealth_left, balance(state.kingdom, "wealth"), state.opening_kingdom
    # The base game gives a calm kingdom a Build Point, which a post may count without a word.
    is_calm = not opening.number("unrest") and state.tally.has_done(ActionId.STABILITY)
    leeway = step.figures["presets"]["calm_bp"] if is_calm else 0
    if posted is None or due is None or posted <= due + leeway or "wealth" in state.uncertain:
        return
    opened = [parse_fraction(fact.text) for fact in post.reading.stated if fact.column == "wealth" and not fact.after]
    so_far = {other for other in step.steps_of_month if state.posted_order(other) <= state.posted_order(step)}
    is_clean = all(other.entry.post is post and not other.findings for other in so_far)
    if is_clean and so_far == {*state.tally.done} and opened == [balance(opening, "wealth")]:
        step.warn(f"That leaves {format_number(due)} Wealth, but the post says {format_number(posted)}.")


def _difference(state: State, column: str, posted: Fraction, due: Fraction) -> Finding:
    """Returns a warning, or only a note where something that was not worked out may account for the difference."""
    name = state.pack.tables["kingdom"].columns[column].name
    message = f"The month ends with {name} {format_number(due)}, but the post says {format_number(posted)}."
    is_sure = column not in state.uncertain or (column == "labor" and not state.tally.has_done(ActionId.EVENT))
    if is_sure and (posted - due) * _FAVOUR.get(column, 0) > 0:
        advice = " Unused Labor cannot be kept." if column == "labor" else ""
        return Finding("wrong-sum", "warning", message + advice)
    return Finding("bookkeeping-differs", "info", message)


def compare_closing_figures(state: State) -> None:
    """Checks the closing figures of the month's last post. They also fill in what the ledger does not know."""
    if not (steps := state.handlers(KingmakerHandler)):
        return
    last = max(steps, key=state.posted_order)
    for fact in (fact for fact in last.entry.post.reading.stated if fact.after and fact.column in RUNNING_TOTALS):
        due = state.tally.labor if fact.column == "labor" else balance(state.kingdom, fact.column)
        if due is None:
            if fact.column not in state.kingdom.facts and fact.column != "labor":
                writer = state.writer("as stated", last.entry.post.id)
                set_balance(writer, state.kingdom, fact.column, Fraction(fact.text))
        elif any(finding.severity != "info" for step in steps for finding in step.findings):
            return
        elif (posted := parse_fraction(fact.text)) is not None and posted != due:
            state.add_note(last.player, _difference(state, fact.column, posted, due))
