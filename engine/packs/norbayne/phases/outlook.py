"""A realm's agents, projects and neighbours as a round opens."""

from engine.packs.norbayne.ids import BonusId
from engine.packs.norbayne.lookups.regions import are_adjacent, region_name
from engine.packs.norbayne.state import State
from engine.resolve.outlook import Outlook, Target, unfinished_projects
from engine.rules.table_schema import REGIONS
from grammar.inflection import listed


def outlook(state: State, player: str) -> Outlook:
    view, bonus = state.views[player], state.pack.bonuses[BonusId.AGENTS].value
    others = (region for region in state.opening.sorted_rows(REGIONS) if not view.owns(region))
    ways = {other.name: [region_name(own) for own in view.regions if are_adjacent(own, other)] for other in others}
    return Outlook(
        bonuses=[f"Agents: {bonus:+} for a roll that their skill fits."] if view.has_agents else [],
        countdowns=list(unfinished_projects(state.opening, player)),
        targets=[Target(region, f"from {listed(starts, 'or')}") for region, starts in ways.items() if starts],
    )
