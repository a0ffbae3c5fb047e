"""What happens between rounds: decay, first populations, idle projects and lost titles."""

from engine.findings import Finding
from engine.ledger.ledger import Row
from engine.packs.norbayne.actions.projects import PROJECTS
from engine.packs.norbayne.lookups.realm_view import (
    REGIONS,
    find_region,
    half,
    kind_of,
    label,
    largest_block,
    owned,
    units_in,
)
from engine.packs.norbayne.reading.parsed_line import ARMS
from engine.packs.norbayne.state import State
from engine.rules.pack import PLAIN_REALM, Pack
from engine.rules.table_schema import REALMS


def decay_of(pack: Pack, military: int, at_war: bool) -> int:
    figures = pack.figures["decay"]
    return int(max(0, figures["base"] - half(pack, military) - figures["at_war"] * at_war))


def _decays_now(round_: State) -> bool:
    rounds = [int(row.name) for row in round_.opening.rows("decays") if row.name.isdigit() and row.flag("decay")]
    apart = round_.pack.figures["decay"]["rounds_apart"]
    if round_.round in rounds and (near := [n for n in rounds if 0 < round_.round - n < apart]):
        message = (
            f"Armies decayed in round {near[0]}, and decays are at least {apart} rounds apart, so none is applied."
        )
        round_.findings.append(Finding("setup-doubtful", "warning", message))
        return False
    return round_.round in rounds


def _units_lost(round_: State, realm: Row, region: Row, spare: int) -> int | None:
    """The book has a formula only for the capital."""
    military, name = round_.score(realm.name, "military"), round_.opening.realm_name(realm.name)
    if military is not None and find_region(round_.opening, realm.text("capital")).key == region.key:
        at_war = realm.flag("at_war")
        if at_war is None:
            answer = round_.gm_requests.ask(
                ("at war", realm.name), f"Has {name} been at war since the last decay?", "yes", "no"
            )
            at_war = None if answer is None else answer == "yes"
        return None if at_war is None else min(spare, decay_of(round_.pack, military, at_war))
    text = f"How many units does {name} lose to decay in {label(region)}?"
    answer = round_.gm_requests.ask(("decay", region.name), text, *map(str, range(spare + 1)))
    return None if answer is None else int(answer)


def decay(round_: State) -> None:
    writer, figures, size = round_.writer("decay"), round_.pack.figures["decay"], round_.pack.figures["unit_size"]
    for realm in round_.closing.sorted_rows(REALMS) if _decays_now(round_) else ():
        for region in owned(round_.closing, realm.name):
            units = units_in(region) or 0
            if units <= figures["region_floor"]:
                continue
            due = _units_lost(round_, realm, region, units - figures["region_floor"])
            lost = 0
            for arm in reversed(ARMS):
                spare = max(0, (region.number(arm) or 0) - figures["type_floor"])
                gone = spare if due is None else min(due - lost, spare)
                round_.station(writer.uncertain_if(due is None), region, arm, -gone)
                lost += gone
            if due and lost:
                name = round_.opening.realm_name(realm.name)
                round_.add_news("decay", realm=name, where=label(region), lost=lost * size, left=(units - lost) * size)
        writer.set(realm, "at_war", False)


def first_populations(round_: State) -> None:
    figures = round_.pack.figures
    for region in (row for row in round_.opening.sorted_rows(REGIONS) if row.flag("new")):
        rule = figures["population"].get(kind_of(region), figures["population"]["land"])
        if made := round_.gm_requests.roll(("population", region.name), f"Population of {label(region)}", rule["dice"]):
            people = rule["base"] + figures["people_per_pip"] * made.total
            round_.writer("the first census").fill(region, population=people, new=False)
            round_.add_news("population", [made], where=label(region), people=f"{people:,}")


def idle_projects(round_: State) -> None:
    for row in (
        round_.opening.sorted_rows(PROJECTS) if round_.pack.chosen("project_gaps") == "false" and round_.closed else ()
    ):
        done = row.number("done") or 0
        if 0 < done < (row.number("needed") or 0) and round_.closing.row(PROJECTS, *row.key).number("done") == done:
            round_.writer("an idle project").set(row, "done", 0)
            round_.add_news("project-lapsed", realm=round_.opening.realm_name(row.name), thing=f"“{row.key[1]}”")


def titles(round_: State) -> None:
    ledger, needs = round_.closing, round_.pack.figures["title_needs"]
    if "regions.owner" not in ledger.kept or any(row.is_undecided("owner") for row in ledger.rows(REGIONS)):
        return
    for realm in (row for row in ledger.sorted_rows(REALMS) if row.text("title") in needs):
        title, regions = str(realm.text("title")), owned(ledger, realm.name)
        vassals = sum(len(owned(ledger, row.name)) for row in ledger.where(REALMS, "liege", realm.name))
        is_empire = title == "empire" and (len(regions) + vassals >= needs[title] or "realms.liege" not in ledger.kept)
        is_great = largest_block(regions).at_least(needs["great-kingdom"]) is not False
        if (left := "empire" if is_empire else "great-kingdom" if is_great else PLAIN_REALM) != title:
            round_.writer("too few regions").set(realm, "title", left)
            round_.add_news("title-lost", realm=ledger.realm_name(realm.name), title=round_.pack.titles[title].name)
