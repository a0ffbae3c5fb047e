"""What happens in a month whether or not a post orders it."""

from collections.abc import Collection, Sequence

from engine.findings import Finding, Verdict
from engine.ledger.stated_facts import is_from_gm
from engine.packs.kingmaker.handler import KingmakerHandler, as_bp
from engine.packs.kingmaker.ids import KINGDOM, ActionId, EventId
from engine.packs.kingmaker.lookups.bonuses import modifiers_in_force
from engine.packs.kingmaker.state import State
from engine.resolve.priced import add_money, balance, set_balance
from engine.rules.catalogue import format_number, money


def _ask_for_upkeep(state: State, named: Collection[str]) -> None:
    """Asks the GM about the Stability check and Consumption, where no post has them. They may be done elsewhere."""
    month, due = state.kingdom.number("month"), state.kingdom.number("consumption")
    text = "No post makes the Stability check. Does the kingdom pass it?"
    is_left_out = ActionId.STABILITY not in named and state.kingdom.number("unrest")
    if is_left_out and state.gm_requests.confirm(("stability", month), text):
        _lower_unrest(state, "stability", "the Stability check")
    text = f"No post pays Consumption. Is {as_bp(due or 0)} to be taken from the treasury?"
    if ActionId.CONSUMPTION not in named and due and state.gm_requests.confirm(("consumption", month), text):
        add_money(state.writer("Consumption"), state.kingdom, money({"wealth": due}), -1)
        state.uncertain.add("wealth")
        state.add_news("consumption", paid=as_bp(due))


def _lower_unrest(state: State, step: str, what: str) -> None:
    """Applies a step that no post names. The posts' own figures for Unrest may then leave it out."""
    state.writer(what).add(state.kingdom, "unrest", state.pack.figures["unrest"][step])
    state.uncertain.add("unrest")
    state.add_news(step, level=state.kingdom.number("unrest"))


def settle_upkeep(state: State, steps: Sequence[KingmakerHandler]) -> None:
    """Takes the steps of Upkeep that no post has, and the hex that Unrest costs.

    Only the month's first call counts. `steps` are those that its posts take.
    """
    if state.tally.upkeep_settled:
        return
    state.tally.upkeep_settled, named = True, {step.action.id for step in steps}
    has_begun = state.closed or any(s.entry.rule.event == EventId.UPKEEP for s in state.handlers(KingmakerHandler))
    if not has_begun or state.no_upkeep_reason:
        return
    if is_from_gm(state.kingdom, "wealth", "unrest"):
        _ask_for_upkeep(state, named)
    if (unrest := state.kingdom.number("unrest")) is not None:
        state.tally.loses_hex = unrest >= state.pack.figures["unrest"]["loses_hex"]
    if state.tally.loses_hex:
        state.writer("Unrest").add(state.kingdom, "size", -1)
        name = KINGDOM.lower() if state.kingdom_name == KINGDOM else state.kingdom_name
        state.add_news("hex_lost", kingdom=name, level=unrest)
    if ActionId.ASSASSIN not in named and state.has_assassin and unrest:
        _lower_unrest(state, "assassin", "the Royal Assassin")


def ask_for_tax_unrest(state: State, month: int) -> None:
    """Asks the GM for a Tax Unrest check that nobody made. Anyone may post it, so that is nobody's fault."""
    steps = state.steps_in(month, KingmakerHandler)
    is_stated = any(f.column == "unrest" and f.after for step in steps for f in step.entry.post.reading.stated)
    is_made = any(step.action.id == ActionId.TAX_UNREST for step in steps)
    if state.closed and state.is_tax_unrest_due and not (is_made or is_stated):
        text = "The treasury gained Wealth, and nobody made the Tax Unrest check. Does the kingdom pass it?"
        if not (passes := state.gm_requests.confirm(("tax unrest", month), text)):
            writer = state.writer("Tax Unrest").uncertain_if(passes is None)
            writer.add(state.kingdom, "unrest", state.pack.figures["unrest"]["tax"])
            if passes is False:
                state.add_news("tax_unrest")


def end_month(state: State) -> None:
    """Replaces the unused Labor with next month's, ends the leaders' penalties, and moves the calendar on."""
    writer = state.writer("the end of the month")
    if unused := balance(state.kingdom, "labor"):
        state.add_news("lapsed", labor=format_number(unused))
    set_balance(writer, state.kingdom, "labor", state.tally.labor)
    for penalty in state.tally.penalties:
        writer.set(penalty, "over", True)
    writer.add(state.kingdom, "month", 1)


def _roll_for_expiry(state: State, table: str) -> None:
    """Has the GM roll for each modifier from before this round. Nothing public comes of a secret one."""
    is_secret = state.pack.tables[table].private
    for row in modifiers_in_force(state.opening, table, state.round - 1):
        value, rate = row.number("value") or 0, row.number("rate")
        since = row.number("since") or row.unchanged_since("value") - 1
        rule = state.pack.figures["expiry"]["bonus" if value > 0 else "penalty"]
        if rate is None or (rate and not rule["least"] <= rate <= rule["most"]):
            message = (
                f"“{row.name}” needs an expiry rate of {rule['least']} to {rule['most']}% a month, or 0 if it is "
                f"permanent. Enter it in the ledger's {state.pack.tables[table].name} table."
            )
            state.findings.append(Finding("value-needed", "info", message, effect=Verdict.GM_DECIDES))
        elif chance := min(rule["cap"], rate * (state.round - since)):
            label = f"Expiry of {row.name}, on {chance} or less"
            made = state.gm_requests.request_roll(("expiry", table, row.name), label, "1d100", private=is_secret)
            if made and made.total <= chance:
                state.writer("the roll for expiry").set(row, "over", True)
                if not is_secret:
                    effect = f"{value:+} {(row.text('stat') or '').title()}".strip()
                    state.add_news("expired", name=row.name, effect=effect)


def end_round(state: State) -> None:
    """Ends the last month, completes terraforming, lets modifiers expire, and reports the kingdom's figures."""
    end_month(state)
    writer = state.writer("terraforming")
    for row in state.closing.where("hexes", "ready", state.round + 1):
        writer.set(row, "terrain", row.text("becomes"))
        writer.set(row, "becomes", "")
        writer.remove_item(row, "works", state.pack.catalogue["work"]["camp"].name)
        state.add_news("terraformed", hex=row.name)
    for table in ("modifiers", "secrets"):
        _roll_for_expiry(state, table)
    columns = state.pack.tables["kingdom"].columns
    known = [(columns[name].name, balance(state.kingdom, name)) for name in ("size", "unrest", "wealth", "labor")]
    if figures := ", ".join(f"{name} {format_number(value)}" for name, value in known if value is not None):
        state.add_news("state", kingdom=state.kingdom_name, figures=figures)
