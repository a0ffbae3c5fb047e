"""Checks of what a post says of its domain and its season as a whole."""

from collections.abc import Iterator, Sequence

from engine.findings import Finding
from engine.packs.birthright.actions.trade import Finances, Upkeep
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Domain
from engine.packs.birthright.state import State
from engine.resolve.priced import balance
from engine.rules.catalogue import Thing, added, figure
from engine.rules.pack import Pack
from grammar.reading import Stated

Fault = tuple[str, str]


def rank_at(xp: int | None, pack: Pack) -> Thing | None:
    reached = (rank for rank in pack.catalogue["rank"].values() if xp is not None and rank.traits["xp"] <= xp)
    return max(reached, key=lambda rank: rank.traits["xp"], default=None)


def _limits(domain: Domain) -> Iterator[Fault]:
    limits = {
        "lieutenants": (domain.lieutenant_cap, "the regent's modifiers allow"),
        "ambassadors": (domain.court, "the court's level is"),
        "units": (domain.unit_cap, "its provinces support"),
    }
    for column, (cap, whose) in limits.items():
        if cap is not None and (has := domain.row.number(column) or 0) > max(cap, 0):
            yield "over-cap", f"The domain has {has} {column}, and {whose} {cap}."
    calling, race = domain.row.text("calling"), domain.kind_of("race", "race")
    if calling == "Sorcerer" and race and race.id != "elf":
        yield "needs-unmet", "Only elves can be Sorcerers."
    if calling == "Wizard" and domain.row.flag("blooded") is False:
        yield "needs-unmet", "A Wizard must be blooded."


def _provinces(domain: Domain) -> Iterator[Fault]:
    (low, high), worn = domain.pack.figures["loyalty"], domain.pack.figures["devastation"]
    for row in domain.places:
        name, level, loyalty = row.key[1], row.number("level"), row.number("loyalty")
        if loyalty is not None and not low <= loyalty <= high:
            yield "wrong-sum", f"Loyalty runs from {low} to {high}, and that of {name} is given as {loyalty}."
        if level is not None and (row.number("levies") or 0) > level:
            yield "over-cap", f"{name} has level {level}, and so no more than {level} levies."
        most, said = domain.max_level(row), row.number("max_level")
        if most is not None and said is not None and said != most:
            yield "wrong-sum", f"The maximum level of {name} comes to {most}, not {said}."
        points, lost = row.number("devastation"), row.flag("magic_lost")
        if points is not None and lost is not None and lost != (points >= worn):
            yield "wrong-sum", f"A level of magical potential is lost at {worn} devastation, and {name} has {points}."


def _ranks(season: State, player: str, stated: Sequence[Stated]) -> Iterator[Fault]:
    for fact in stated:
        row = season.opening.find("units", (player, *fact.key)) if fact.table == "units" else None
        if row and fact.column == "rank" and (due := rank_at(row.number("xp"), season.pack)) and due.name != fact.text:
            yield "wrong-sum", f"With {row.number('xp')} XP a unit is {due.name}, not {fact.text}."


def _costs(season: State, domain: Domain) -> Iterator[Fault]:
    """The line of costs may or may not hold upkeep, and GB turned into cash."""
    steps = season.handlers(BirthrightHandler, domain.player)
    if any(finding.severity != "info" for step in steps for finding in step.findings):
        return
    least = added(step.cost or {} for step in steps if not isinstance(step, Finances))
    exact = all(step.priced for step in steps) and not any(isinstance(step, Finances | Upkeep) for step in steps)
    for key, currency in season.pack.currencies.items():
        said, due, has = balance(domain.row, f"spent_{key}"), least.get(key, 0), balance(domain.row, key)
        if said is None:
            continue
        if said < due or (exact and key == "gb" and said not in (due, due + domain.upkeep.get(key, 0))):
            yield "wrong-sum", f"The orders cost {figure(due)} {currency.name}, but the post's total is {figure(said)}."
        elif has is not None and said > has:
            yield "cannot-pay", f"The post spends {figure(said)} {currency.name}, and the domain has {figure(has)}."


def faults(season: State, player: str, stated: Sequence[Stated]) -> Iterator[Finding]:
    domain = season.domains[player]
    for code, message in (
        *_limits(domain),
        *_provinces(domain),
        *_ranks(season, player, stated),
        *_costs(season, domain),
    ):
        yield Finding(code, "warning", message)
