"""Checks what a post claims outside its orders: its holdings, increases, first population, battles and decay."""

from collections.abc import Iterator

from engine.findings import Finding
from engine.gm_requests import dice_range
from engine.packs.norbayne.actions.resources import count_partners, graded, partner_excess, resource_excesses
from engine.packs.norbayne.ids import ActionId, Attribute, TitleId
from engine.packs.norbayne.lookups.realm_view import RESOURCES, RealmView
from engine.packs.norbayne.lookups.regions import kind_of
from engine.packs.norbayne.lookups.warfare import half_score, units_lost_in_defeat, units_lost_to_decay
from engine.packs.norbayne.phases.succession import check_new_ruler
from engine.packs.norbayne.reading.parsed_line import ParsedLine, parse_line
from engine.packs.norbayne.reading.stated_resources import WHOLE_REALM
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REGIONS
from engine.verdicts.results import JudgedTurn

_MOST_EXTRA_LOSSES = 2
_FIGHTS = (ActionId.ATTACK, ActionId.DEFEND)


def check_claims(state: State, judged: JudgedTurn) -> None:
    """Adds a note to the turn for each claim that cannot be right."""
    view = state.views[judged.player]
    found = [*_check_regions(view), *_check_resources(view), *_check_scores(view), *_check_first_population(view)]
    found += [*_check_losses(view), *_check_conquest(view), *_check_absent_ruler(view), *_check_decay(view)]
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
    may_count_vassals = is_empire or (view.has_cue("vassal") and view.realm.number("vassal_regions") is None)
    if count.least > (most := figures["direct_regions"]) and not may_count_vassals:
        yield _warning("over-cap", f"The post lists {count.least} regions, and a realm can hold {most} directly.")
    counted = view.is_counted and (not is_empire or view.has_cue("vassal"))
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
            noted = any(line.has_cue("capped") and line.has("ATTRIBUTE", "PLUS") for line in view.other_lines)
            message = f"{name_of(name)} {score} cannot rise by {gain}: no score passes {highest}."
            yield Finding("growth-mismatch", "info" if noted else "warning", message)
    for name, score in turn.posted_scores.items():
        if score > highest:
            yield _warning("scores-differ", f"The post gives {name_of(name)} {score}, and no score passes {highest}.")


def _check_first_population(view: RealmView) -> Iterator[Finding]:
    """Checks the sum of a new region's population. One that is not said to be a first one may have grown."""
    founding = view.has_cue("new-region") and len(view.regions) == 1 and view.has_cue("first-ruler", "rolled")
    for line in (line for line in view.other_lines if line.has("POPULATION")):
        dice = next((word.key for word in line.words if word.is_a("DICE") and word.key.endswith("d10")), None)
        if dice or founding or (line.has_cue("new-region") and len(view.regions_in(line)) < 2):
            yield from _check_population_sum(view, line, dice)


def _check_population_sum(view: RealmView, line: ParsedLine, dice: str | None) -> Iterator[Finding]:
    kind, pip = _kind_of_new_region(view, line, dice), view.pack.figures["people_per_pip"]
    base, due = (view.pack.figures["population"][kind][key] for key in ("base", "dice"))
    people, (low, high) = max((word.value for word in line.words if word.is_a("QUANTITY")), default=0), dice_range(due)
    pips = next((p.parts[-1][1].value for p in line.phrases_of("pips") if _is_whole_roll(line, p.end)), None)
    formula = f"A new {kind} region has {base:,} people and {pip} for each pip of {due}"
    if dice and dice != due:
        yield _warning("wrong-dice", f"{formula}, but the post rolls {dice}.")
    elif people > base and not base + low * pip <= people <= base + high * pip:
        yield _warning("wrong-sum", f"{formula}, which cannot make {people:,}.")
    elif people > base and pips and pips <= high and people not in (base + pip * pips, pip * pips):
        yield _warning("wrong-sum", f"{formula}, which makes {base + pip * pips:,}, not {people:,}.")


def _kind_of_new_region(view: RealmView, line: ParsedLine, dice: str | None) -> str:
    """Returns the kind that the tables or the post give, or else the one whose dice are rolled."""
    kinds = view.pack.figures["population"]
    rows = [row for _, row in view.regions_in(line)] or view.regions
    stated = (kind for kind in kinds if line.has_cue(kind) or (len(view.regions) < 2 and view.has_cue(kind)))
    if known := (kind_of(rows[0]) if len(rows) == 1 else None) or next(stated, None):
        return known if known in kinds else "land"
    return next((kind for kind in kinds if kinds[kind]["dice"] == dice), "land")


def _is_whole_roll(line: ParsedLine, end: int) -> bool:
    """Returns whether a figure is the dice's total, and not the first of their faces."""
    rest = line.words[end : end + 2]
    return not (len(rest) == 2 and rest[0].is_a("COMMA", "PLUS") and rest[1].is_a("SCORE"))


def _most_lost(line: ParsedLine) -> int | None:
    """Returns the largest count of units that stands beside a word like "lose"."""
    verbs = [n for n, word in enumerate(line.words) if word.is_a("LOSE")]
    return max((troops.units for troops in line.troops if any(abs(troops.at - n) <= 3 for n in verbs)), default=None)


def _margin(line: ParsedLine) -> int | None:
    """Returns the margin of a battle, from its two totals or from "we lose by 7"."""
    if line.totals:
        return abs(line.totals[0] - line.totals[1])
    counts = {troops.at for troops in line.troops}
    return next((p.parts[-1][1].value for p in line.phrases_of("margin") if p.end - 1 not in counts), None)


def _check_losses(view: RealmView) -> Iterator[Finding]:
    """Checks a player's own account of a battle. Its losses follow its margin, on that line or the next."""
    orders = (entry.action.own_text for entry in view.turn.entries if entry.action.id in _FIGHTS)
    armies = [sum(troops.units for troops in parse_line(text, view.pack.vocabulary).troops) for text in orders]
    for before, line in zip((None, *view.all_lines), view.all_lines, strict=False):
        margin, lost = _margin(line) or (_margin(before) if before else None), _most_lost(line)
        if margin and lost is not None and not line.has_cue("decay", "conditional"):
            due, wiped_out = units_lost_in_defeat(margin), line.has_cue("all") or lost in armies
            too_few = lost < due and line.has_cue("we-lost") and not wiped_out
            if too_few or lost > due + (_MOST_EXTRA_LOSSES if line.has_cue("extras") else 0):
                yield _warning("wrong-sum", f"A battle lost by {margin} costs {due} units, not {lost}.")


def _check_conquest(view: RealmView) -> Iterator[Finding]:
    seized = any(line.has_cue("seizes") and not line.has_cue("conditional") for line in view.all_lines)
    if seized and view.has_cue("first-win") and not view.has_cue("second-win"):
        yield _warning("false-claim", "It takes two wins running, in two rounds, to take a region.")


def _check_absent_ruler(view: RealmView) -> Iterator[Finding]:
    """Checks a battle roll on a line of its own. One in an order to attack or defend is checked with that order."""
    score, name = view.turn.score(Attribute.MILITARY)[0] or 0, view.pack.attribute_name(Attribute.MILITARY)
    orders = (entry.action for entry in view.turn.entries if entry.action.id in _FIGHTS)
    checked = {text for order in orders for text in (order.text, *order.more)}
    for line in (line for line in view.all_lines if line.text not in checked and line.has_cue("ruler-away")):
        if line.has_cue("ruler-leads", "foreign", "assist", "halved") or line.has("SLASH") or not line.has("DICE"):
            continue
        terms = zip(line.words, line.words[1:], line.words[2:], strict=False)
        added = [term.value for sign, term, of in terms if sign.is_a("PLUS") and of.attribute == Attribute.MILITARY]
        if score in added and score > (due := half_score(view.pack, score)):
            yield _warning("wrong-sum", f"A battle that the ruler does not lead adds half {name}: {due}, not {score}.")


def _units_before_and_after(line: ParsedLine, size: int) -> tuple[int, int] | None:
    """Returns the 10 and the 3 of "from 10 units to 3" or "10 units, less 7, leaves 3"."""
    figures = [(n, word.value) for n, word in enumerate(line.words) if word.is_a("QUANTITY")]
    if len(figures) < 2 or not line.troops:
        return None
    end, after = figures[-1]
    if not (line.words[end - 1].is_a("ARROW") or line.words[end - 1].key == "to" or line.has_cue("remain")):
        return None
    return max(troops.units for troops in line.troops), after // size if after >= size else after


def _check_decay(view: RealmView) -> Iterator[Finding]:
    """Checks the decay in a post that is checked alone. In a game, the ledger works it out."""
    score, figures = view.turn.score(Attribute.MILITARY)[0], view.pack.figures
    for line in (line for line in view.all_lines if line.has_cue("decay") and not line.has_cue("not-capital")):
        if score and view.turn.round is None and (counts := _units_before_and_after(line, figures["unit_size"])):
            (before, after), at_war = counts, view.has_cue("at-war") and not view.denies("at-war")
            floor = min(before, figures["decay"]["region_floor"])
            due = max(floor, before - units_lost_to_decay(view.pack, score, at_war))
            if before > after != due:
                message = f"With Military {score}, decay leaves {due} of {before} units in the capital, not {after}."
                yield _warning("wrong-sum", message)
