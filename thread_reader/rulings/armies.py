"""Rulings that correct an army."""

import re
from collections.abc import Mapping

from engine.fronts import ArmyAsRead, Term
from engine.ledger.ledger import bare_name
from engine.rules.table_schema import REGIONS, region_name
from engine.rulings import Ruling
from engine.verdicts.results import JudgedRound
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings.base import RulingBase, one_line
from thread_reader.rulings.lookup import option_meant

MAX_NUMBER = 99


def find_army(judged: JudgedRound, player: str, place: str, action: int | None) -> tuple[str, ArmyAsRead]:
    """Returns a player's army with its region. `place` is the region's number or name."""
    own = [(front, army) for front in judged.fronts for army in front.armies if army.player == player]

    def is_meant(region: str) -> bool:
        name = judged.opening.row(REGIONS, region).text("name") or region
        return region_name(place) == region or bare_name(place) in (bare_name(region), bare_name(name))

    found = [(front.region, army) for front, army in own if is_meant(front.region) and action in (None, army.action)]
    if not found:
        places = ", ".join(dict.fromkeys(front.name for front, _ in own)) or "no region"
        raise UserError(f"{player} has no such army in round {judged.round.number}; the orders read are for {places}.")
    if len({army.action for _, army in found}) > 1:
        raise UsageError(f"{player} has {len(found)} armies there; add --on with the action's number.")
    return found[0]


def _value(term: Term, typed: str, judged: JudgedRound) -> str:
    if term.takes == "option":
        return option_meant(typed, term.options, f"For the {term.name}, give")
    if term.takes == "number":
        if not re.fullmatch(r"[0-9]{1,2}", typed):
            raise UsageError(f"For the {term.name}, give a number from 0 to {MAX_NUMBER}.")
        return str(int(typed))
    stops = [region_name(stop) for stop in re.findall(r"\w+", typed)]
    ledger = judged.opening
    if not all(stop and (REGIONS not in ledger.kept or ledger.has(ledger.row(REGIONS, stop))) for stop in stops):
        raise UsageError(f"For the {term.name}, give the numbers of regions that the ledger has, like “9, 10, 12”.")
    return ", ".join(map(str, stops))


def checked_terms(army: ArmyAsRead, values: Mapping[str, str], judged: JudgedRound) -> dict[str, str]:
    """Returns what the GM typed as it is stored, by the name of each term."""
    terms = {term.name: term for term in army.terms if term.takes}
    typed = {re.sub(r"[-_\s]+", " ", name.casefold()).strip(): value for name, value in values.items()}
    if not typed or typed.keys() - terms.keys():
        raise UsageError(f"Change one or more of these: {', '.join(terms)}.")
    return {name: _value(terms[name], value, judged) for name, value in typed.items()}


class ArmyRulings(RulingBase):
    def army(self, name: str, region: str, values: Mapping[str, str], which: int | str | None = None) -> Ruling:
        """Corrects terms of a player's army in a region. `which` is its action, if several have one there."""
        turn, judged = self.lookup.turn(name), self.lookup.judged
        number = None if which is None else self.lookup.action(turn, which).entry.number
        region, army = find_army(judged, turn.player, one_line(region, "The region"), number)
        terms = checked_terms(army, {term: one_line(value, "The value") for term, value in values.items()}, judged)
        entry = self.lookup.action(turn, army.action or 0).entry
        return self._store_on_action("army", entry, turn.turn, {"region": region, "set": terms})
