"""What happens between rounds: decay, first populations, idle projects and lost titles."""

from engine.findings import Finding
from engine.ledger.ledger import Row
from engine.packs.norbayne.ids import Attribute, TitleId
from engine.packs.norbayne.lookups import regions
from engine.packs.norbayne.lookups.realm_view import PROJECTS
from engine.packs.norbayne.lookups.regions import region_name, regions_of
from engine.packs.norbayne.lookups.warfare import units_lost_to_decay
from engine.packs.norbayne.orders import ARMS
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REALMS, REGIONS


def decay_armies(state: State) -> None:
    """Shrinks every realm's armies, if the GM's Decays table lists this round."""
    rounds = [int(row.name) for row in state.opening.rows("decays") if row.name.isdigit() and row.flag("decay")]
    apart = state.pack.figures["decay"]["rounds_apart"]
    if state.round not in rounds:
        return
    if near := [number for number in rounds if 0 < state.round - number < apart]:
        message = f"Armies decayed in round {near[0]}, and decays are at least {apart} rounds apart"
        state.findings.append(Finding("setup-doubtful", "warning", f"{message}, so none is applied."))
        return
    for realm in state.closing.sorted_rows(REALMS):
        for region in regions_of(state.closing, realm.name):
            _decay_region(state, realm, region)
        state.writer("decay").set(realm, "at_war", False)


def _decay_region(state: State, realm: Row, region: Row) -> None:
    figures, size = state.pack.figures["decay"], state.pack.figures["unit_size"]
    if (units := regions.units_in(region) or 0) <= figures["region_floor"]:
        return
    due, lost = _decay_due(state, realm, region, units - figures["region_floor"]), 0
    for arm in reversed(ARMS):
        spare = max(0, (region.number(arm) or 0) - figures["type_floor"])
        gone = spare if due is None else min(due - lost, spare)
        state.add_units(state.writer("decay").uncertain_if(due is None), region, arm, -gone)
        lost += gone
    if due and lost:
        name = state.opening.realm_name(realm.name)
        state.add_news("decay", realm=name, where=region_name(region), lost=lost * size, left=(units - lost) * size)


def _decay_due(state: State, realm: Row, region: Row, most: int) -> int | None:
    """Returns how many units a region loses. The book has a formula only for the capital, so the GM gives the rest."""
    military, name = state.score(realm.name, Attribute.MILITARY), state.opening.realm_name(realm.name)
    if military is not None and regions.find_region(state.opening, realm.text("capital")).key == region.key:
        if (at_war := realm.flag("at_war")) is None:
            at_war = state.gm_requests.confirm(("at war", realm.name), f"Has {name} been at war since the last decay?")
        return None if at_war is None else min(most, units_lost_to_decay(state.pack, military, at_war))
    text = f"How many units does {name} lose to decay in {region_name(region)}?"
    answer = state.gm_requests.ask(("decay", region.name), text, *map(str, range(most + 1)))
    return None if answer is None else int(answer)


def settle_units_away(state: State) -> None:
    """Stops counting as away the units that no longer stand in the region to which they went."""
    writer = state.writer("the loss of units that were away")
    for before in state.opening.sorted_rows(REGIONS):
        region, owner = writer.current(before), before.text("owner")
        guests, standing = -(region.number("away") or 0), regions.units_in(region)
        if not owner or standing is None or (gone := guests - standing) <= 0:
            continue
        writer.add(region, "away", gone)
        homes = [(row, writer.current(row).number("away") or 0) for row in regions_of(state.opening, owner)]
        # The tables do not say whose they were, so the regions that sent units in this round come first.
        for home, away in sorted(homes, key=lambda each: (each[0].number("away") or 0) - each[1]):
            if (count := min(gone, away)) > 0:
                writer.add(home, "away", -count)
                gone -= count


def disband_militia(state: State) -> None:
    """Sends home the militia that was called up for this round, unless it is called up again."""
    for realm in (row for row in state.closing.sorted_rows(REALMS) if row.number("militia_round") == state.round):
        for region in (row for row in regions_of(state.closing, realm.name) if row.number("militia")):
            state.writer("the end of the militia's round").set(region, "militia", 0)


def roll_first_populations(state: State) -> None:
    """Asks the GM to roll the population of each region that is marked as new."""
    figures = state.pack.figures
    for region in (row for row in state.opening.sorted_rows(REGIONS) if row.flag("new")):
        name, kinds = region_name(region), figures["population"]
        rule = kinds.get(regions.kind_of(region), kinds["land"])
        if made := state.gm_requests.request_roll(("population", region.name), f"Population of {name}", rule["dice"]):
            people = rule["base"] + figures["people_per_pip"] * made.total
            state.writer("the first census").set_known(region, population=people, new=False)
            state.add_news("population", [made], where=name, people=f"{people:,}")


def reset_idle_projects(state: State) -> None:
    """Sets back to its start each project that had no step, in a game in which none may rest."""
    if state.pack.chosen("project_gaps") != "false" or not state.closed:
        return
    for row in state.opening.sorted_rows(PROJECTS):
        done = row.number("done") or 0
        if 0 < done < (row.number("needed") or 0) and state.closing.row(PROJECTS, *row.key).number("done") == done:
            state.writer("an idle project").set(row, "done", 0)
            state.add_news("project-lapsed", realm=state.opening.realm_name(row.name), thing=f"“{row.key[1]}”")


def demote_titles(state: State) -> None:
    """Lowers the title of each realm that surely has too few regions for it."""
    ledger, needs = state.closing, state.pack.figures["title_needs"]
    if "regions.owner" not in ledger.kept or any(row.is_undecided("owner") for row in ledger.rows(REGIONS)):
        return
    for realm in (row for row in ledger.sorted_rows(REALMS) if row.text("title") in needs):
        title, own = str(realm.text("title")), regions_of(ledger, realm.name)
        count = len(own) + regions.count_vassal_regions(ledger, realm.name)
        is_empire = title == TitleId.EMPIRE and (count >= needs[title] or "realms.liege" not in ledger.kept)
        is_great = regions.largest_block(own).at_least(needs[TitleId.GREAT_KINGDOM]) is not False
        if (left := TitleId.EMPIRE if is_empire else TitleId.GREAT_KINGDOM if is_great else TitleId.NONE) != title:
            state.writer("too few regions").set(realm, "title", left.value)
            state.add_news("title-lost", realm=ledger.realm_name(realm.name), title=state.pack.titles[title].name)
