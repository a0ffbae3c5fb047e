"""Checks what a post claims outside its orders: its holdings, increases, first population, battles and decay."""

from collections.abc import Iterator

from engine.findings import Finding
from engine.gm_requests import dice_range
from engine.packs.norbayne.actions.resources import count_partners, graded, partner_excess, resource_excesses
from engine.packs.norbayne.ids import Attribute, TitleId
from engine.packs.norbayne.lookups.realm_view import RESOURCES, RealmView
from engine.packs.norbayne.lookups.regions import kind_of
from engine.packs.norbayne.lookups.warfare import half_score, units_lost_in_defeat, units_lost_to_decay
from engine.packs.norbayne.orders import WHOLE_REALM, Census
from engine.packs.norbayne.phases.succession import check_new_ruler
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REGIONS
from engine.verdicts.results import JudgedTurn

_MOST_EXTRA_LOSSES = 2


def check_claims(state: State, judged: JudgedTurn) -> None:
    """Adds a note to the turn for each claim that cannot be right."""
    view = state.views[judged.player]
    found = [*_check_regions(view), *_check_resources(view), *_check_scores(view), *_check_first_population(view)]
    found += [*_check_battles(view), *_check_decay(view)]
    found += check_new_ruler(state, judged)
    if view.conflicts:
        found.append(Finding("bookkeeping-differs", "info", f"The post gives {'; '.join(view.conflicts)}."))
    if judged.growth and all(reading.growth is None for reading in judged.turn.readings):
        found.append(Finding("growth-mismatch", "info", "The post should list its increases at its end."))
    for finding in found:
        state.add_note(judged.player, finding)


def _warning(code: str, message: str) -> Finding:
    return Finding(code, "warning", message)


def _check_regions(view: RealmView) -> Iterator[Finding]:
    """Checks the post's count of regions. What the GM's own tables hold is not the player's fault."""
    figures, title, count = view.pack.figures, view.turn.realm.title, view.region_count
    if view.has_map:
        return
    is_empire = title == TitleId.EMPIRE
    may_count_vassals = is_empire or (view.remarks.has_vassals and view.realm.number("vassal_regions") is None)
    if count.least > (most := figures["direct_regions"]) and not may_count_vassals:
        yield _warning("over-cap", f"The post lists {count.least} regions, and a realm can hold {most} directly.")
    counted = view.is_counted and (not is_empire or view.remarks.has_vassals)
    if title in figures["title_needs"] and counted and len(view.turn.entries) > view.pack.vocabulary.usual_actions:
        count, needed = view.count_with_vassals if is_empire else count, figures["title_needs"][title]
        if count.at_least(needed) is False:
            message = f"The title that gives the extra actions takes {needed} regions, and the post gives {count.most}."
            yield _warning("over-budget", message)


def _check_resources(view: RealmView) -> Iterator[Finding]:
    if RESOURCES in view.opening.kept:
        return
    for region in (*view.regions, view.known.row(REGIONS, WHOLE_REALM)):
        for excess in resource_excesses(view, region, graded(view, view.resources_of(region))):
            yield _warning("over-cap", f"The post lists {excess}.")
    for row in view.resources:
        if too_many := partner_excess(view, row, count_partners(row)):
            yield _warning("over-cap", f"The post lists {too_many}.")


def _check_scores(view: RealmView) -> Iterator[Finding]:
    """Checks that no score passes the highest, as posted or with its increase."""
    turn, highest, name_of = view.turn, view.pack.settings.highest_score, view.pack.attribute_name
    declared = [reading.growth for reading in turn.readings if reading.growth is not None]
    for name, gain in declared[-1].items() if declared and not turn.ruler_steps_down else ():
        if gain and (score := turn.posted_scores.get(name) or 0) + gain > highest:
            message = f"{name_of(name)} {score} cannot rise by {gain}: no score passes {highest}."
            yield Finding("growth-mismatch", "info" if view.remarks.notes_highest_score else "warning", message)
    for name, score in turn.posted_scores.items():
        if score > highest:
            yield _warning("scores-differ", f"The post gives {name_of(name)} {score}, and no score passes {highest}.")


def _check_first_population(view: RealmView) -> Iterator[Finding]:
    """Checks the sum of a new region's population. One that is not said to be a first one may have grown."""
    founding = view.remarks.is_founding and len(view.regions) == 1
    for census in view.remarks.censuses:
        if census.dice or founding or (census.is_new and len(view.regions_at(census.sites)) < 2):
            yield from _check_population_sum(view, census)


def _check_population_sum(view: RealmView, census: Census) -> Iterator[Finding]:
    kind, pip = _kind_of_new_region(view, census), view.pack.figures["people_per_pip"]
    base, due = (view.pack.figures["population"][kind][key] for key in ("base", "dice"))
    people, dice, pips, (low, high) = census.people, census.dice, census.pips, dice_range(due)
    formula = f"A new {kind} region has {base:,} people and {pip} for each pip of {due}"
    if dice and dice != due:
        yield _warning("wrong-dice", f"{formula}, but the post rolls {dice}.")
    elif people > base and not base + low * pip <= people <= base + high * pip:
        yield _warning("wrong-sum", f"{formula}, which cannot make {people:,}.")
    elif people > base and pips and pips <= high and people not in (base + pip * pips, pip * pips):
        yield _warning("wrong-sum", f"{formula}, which makes {base + pip * pips:,}, not {people:,}.")


def _kind_of_new_region(view: RealmView, census: Census) -> str:
    """Returns the kind that the tables or the post give, or else the one whose dice are rolled."""
    kinds = view.pack.figures["population"]
    rows = [row for _, row in view.regions_at(census.sites)] or view.regions
    stated = (
        kind for kind in kinds if kind in census.kinds or (len(view.regions) < 2 and kind in view.remarks.region_kinds)
    )
    if known := (kind_of(rows[0]) if len(rows) == 1 else None) or next(stated, None):
        return known if known in kinds else "land"
    return next((kind for kind in kinds if kinds[kind]["dice"] == census.dice), "land")


def _check_battles(view: RealmView) -> Iterator[Finding]:
    """Checks a player's own account of a battle: its losses, what it won, and a roll on a line of its own."""
    for battle in view.remarks.battles:
        due, lost = units_lost_in_defeat(battle.margin), battle.lost
        if (lost < due and battle.is_defeat) or lost > due + (_MOST_EXTRA_LOSSES if battle.has_extra_losses else 0):
            yield _warning("wrong-sum", f"A battle lost by {battle.margin} costs {due} units, not {lost}.")
    if view.remarks.annexes_after_one_win:
        yield _warning("false-claim", "It takes two wins running, in two rounds, to take a region.")
    score, name = view.turn.score(Attribute.MILITARY)[0] or 0, view.pack.attribute_name(Attribute.MILITARY)
    if score in view.remarks.absent_ruler_bonuses and score > (half := half_score(view.pack, score)):
        yield _warning("wrong-sum", f"A battle that the ruler does not lead adds half {name}: {half}, not {score}.")


def _check_decay(view: RealmView) -> Iterator[Finding]:
    """Checks the decay in a post that is checked alone. In a game, the ledger works it out."""
    score, figures = view.turn.score(Attribute.MILITARY)[0], view.pack.figures
    if not score or view.turn.round is not None:
        return
    for before, left in view.remarks.decays:
        after = left // figures["unit_size"] if left >= figures["unit_size"] else left
        floor = min(before, figures["decay"]["region_floor"])
        due = max(floor, before - units_lost_to_decay(view.pack, score, view.remarks.is_at_war))
        if before > after != due:
            message = f"With Military {score}, decay leaves {due} of {before} units in the capital, not {after}."
            yield _warning("wrong-sum", message)
