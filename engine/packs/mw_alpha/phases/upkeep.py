"""Between rounds: income, caps, and warnings of unrest."""

from functools import partial

from engine.findings import Finding
from engine.ledger.ledger import bare_name
from engine.packs.mw_alpha.actions.armies import UNITS
from engine.packs.mw_alpha.lookups.holdings import POSTS
from engine.packs.mw_alpha.state import State
from grammar.phrases.order_terms import read_terms
from grammar.reading import Role

_SHORT_LINE = 40


def pay_income(state: State, player: str) -> None:
    held = state.held if state.pack.chosen("income_basis") == "opening" else state.held_after
    row, writer, steps = held.realm(player), state.writer("income"), state.pack.figures["income_at"]

    def income(posts: int) -> int:
        return sum(posts >= step for step in steps)

    count = held.post_count(player)
    earned = count.gives(income) if held.maps(POSTS[0]) else 0
    if earned is None:
        writer.uncertain_if(True).add(row, "treasure", 1)
        return
    earned += sum(not route.holds("status", "halted") for route in held.routes(player))
    writer.add(row, "treasure", earned)
    if earned:
        state.add_news("income", realm=state.opening.realm_name(player), treasure=earned)


def apply_caps(state: State, player: str) -> None:
    held, writer = state.held_after, state.writer("the cap")
    caps = {
        "treasure": held.by_title("treasure_cap", player),
        **{column: held.unit_cap(player, column) for column in UNITS},
    }
    if all(region.flag("coastal") is None for region in held.regions(player)):
        del caps["naval_units"]
    for column, cap in caps.items():
        fact = held.realm(player).facts.get(column)
        if cap is not None and fact:
            writer.adjust(held.realm(player), column, partial(min, cap))
            if isinstance(fact.value, int) and fact.value > cap:
                state.add_news(
                    f"excess-{column.replace('_', '-')}",
                    realm=state.opening.realm_name(player),
                    lost=fact.value - cap,
                    cap=cap,
                )


def warn_of_unrest(state: State, player: str) -> None:
    """The rules set no timers, so these give an age and never escalate."""
    held, name = state.held_after, state.opening.realm_name(player)
    for region in held.regions(player):
        if region.holds("unrest", "unrest", "rebellion"):
            state.add_news(
                f"in-{region.text('unrest')}", realm=name, where=f"region {region.name}", since=region.since("unrest")
            )
        if region.holds("written_up", False):
            state.add_news("write-up", realm=name, where=f"region {region.name}", since=region.since("written_up"))
    wanted, stock = held.realm(player).text("import"), held.resources(player)
    if (
        wanted
        and stock is not None
        and not any(bare_name(wanted) in name or name in bare_name(wanted) for name in stock)
    ):
        state.add_news("import", realm=name, resource=wanted)


def compare_bookkeeping(state: State, player: str) -> None:
    """Players write their holdings as the round opens or as it ends, so either passes."""
    passages = (p for reading in state.turns[player].readings for p in reading.passages if p.role is Role.BOOKKEEPING)
    for passage in (p for p in passages if len(p.text) < _SHORT_LINE and not set(p.text) & set("+(->→")):
        for amount in read_terms(passage.text, state.pack.vocabulary).amounts[:1]:
            column = "treasure" if "treasure" in amount.words else UNITS[bool(amount.words & {"naval", "navy"})]
            opening = state.held.realm(player).facts.get(column)
            counts = column == "treasure" or amount.words & {"units", "naval", "navy"}
            if not (counts and opening and isinstance(opening.value, int) and amount.count is not None):
                continue
            since = [f for f in state.held_after.realm(player).facts[column].history if f.source.round == state.round]
            if all(fact.value not in (None, amount.count) for fact in (opening, *since)):
                message = f"The tables have {opening.value} as the round opened."
                state.add_note(player, Finding("bookkeeping-differs", "info", message, line=passage.text))
