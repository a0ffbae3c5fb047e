"""Checks of what a post says of its domain and its season as a whole."""

from collections.abc import Iterator, Sequence
from itertools import chain

from engine.findings import Finding
from engine.packs.birthright.actions.trade import Finances
from engine.packs.birthright.actions.upkeep import DeclaredUpkeep
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Domain, rank_at
from engine.packs.birthright.state import State
from engine.resolve.priced import balance
from engine.rules.catalogue import format_number, sum_money
from grammar.reading import Stated

# A finding's code and message.
Fault = tuple[str, str]


def _check_limits(domain: Domain) -> Iterator[Fault]:
    limits = {
        "lieutenants": (domain.lieutenant_cap, "the regent's modifiers allow"),
        "ambassadors": (domain.court, "the court's level is"),
        "units": (domain.unit_cap, "its provinces support"),
    }
    for column, (cap, reason) in limits.items():
        if cap is not None and (has := domain.row.number(column) or 0) > max(cap, 0):
            yield "over-cap", f"The domain has {has} {column}, and {reason} {cap}."
    calling, race = domain.row.text("calling"), domain.thing_in("race")
    if calling == "Sorcerer" and race and race.id != "elf":
        yield "needs-unmet", "Only elves can be Sorcerers."
    if calling == "Wizard" and domain.row.flag("blooded") is False:
        yield "needs-unmet", "A Wizard must be blooded."


def _check_provinces(domain: Domain) -> Iterator[Fault]:
    (low, high), limit = domain.pack.figures["loyalty"], domain.pack.figures["devastation"]
    for row in domain.places:
        name, level, loyalty = row.key[1], row.number("level"), row.number("loyalty")
        if loyalty is not None and not low <= loyalty <= high:
            yield "wrong-sum", f"Loyalty runs from {low} to {high}, and that of {name} is given as {loyalty}."
        if level is not None and (row.number("levies") or 0) > level:
            yield "over-cap", f"{name} has level {level}, and so no more than {level} levies."
        most, posted = domain.max_level(row), row.number("max_level")
        if most is not None and posted not in (None, most):
            yield "wrong-sum", f"The maximum level of {name} comes to {most}, not {posted}."
        points, lost = row.number("devastation"), row.flag("magic_lost")
        if points is not None and lost is not None and lost != (points >= limit):
            yield "wrong-sum", f"A level of magical potential is lost at {limit} devastation, and {name} has {points}."


def _check_ranks(domain: Domain, stated: Sequence[Stated]) -> Iterator[Fault]:
    for fact in stated:
        row = domain.ledger.find("units", (domain.player, *fact.key)) if fact.table == "units" else None
        if row and fact.column == "rank" and (due := rank_at(row.number("xp"), domain.pack)) and due.name != fact.text:
            yield "wrong-sum", f"With {row.number('xp')} XP a unit is {due.name}, not {fact.text}."


def _check_costs(state: State, domain: Domain) -> Iterator[Fault]:
    """Checks the post's total of costs, which may or may not hold upkeep and GB turned into cash."""
    orders = state.handlers(BirthrightHandler, domain.player)
    if any(finding.severity != "info" for order in orders for finding in order.findings):
        return
    least = sum_money(order.cost or {} for order in orders if not isinstance(order, Finances))
    is_exact = all(order.is_priced and not isinstance(order, Finances | DeclaredUpkeep) for order in orders)
    for key, currency in domain.pack.currencies.items():
        total, due, has = balance(domain.row, f"spent_{key}"), least.get(key, 0), balance(domain.row, key)
        if total is None:
            continue
        if total < due or (is_exact and key == "gb" and total not in (due, due + domain.upkeep.get(key, 0))):
            costs = f"The orders cost {format_number(due)} {currency.name}"
            yield "wrong-sum", f"{costs}, but the post's total is {format_number(total)}."
        elif has is not None and total > has:
            spends = f"The post spends {format_number(total)} {currency.name}"
            yield "cannot-pay", f"{spends}, and the domain has {format_number(has)}."


def review_turn(state: State, player: str, stated: Sequence[Stated]) -> None:
    """Adds a warning to a turn for each fault in what it says of the domain."""
    domain = state.domains[player]
    checks = _check_limits(domain), _check_provinces(domain), _check_ranks(domain, stated), _check_costs(state, domain)
    for code, message in list(chain(*checks)):
        state.add_note(player, Finding(code, "warning", message))
