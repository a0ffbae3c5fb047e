"""Checks what a post claims outside its orders: its holdings, increases, first population, battles and decay."""

from collections.abc import Iterator

from engine.findings import Finding
from engine.gm_requests import bounds
from engine.packs.norbayne.actions.resources import graded, over_limits, over_traded, partners
from engine.packs.norbayne.lookups.realm_view import Holdings, half, kind_of
from engine.packs.norbayne.phases.losses import base_loss
from engine.packs.norbayne.phases.upkeep import decay_of
from engine.packs.norbayne.reading.parsed_line import Wording, wording
from engine.packs.norbayne.reading.stated_resources import WHOLE_REALM

_EXTRAS = 2


def _warning(code: str, message: str) -> Finding:
    return Finding(code, "warning", message)


def regions(held: Holdings) -> Iterator[Finding]:
    """What the GM's own tables hold is not the player's fault."""
    figures, title = held.pack.figures, held.turn.realm.title
    if held.has_map:
        return
    may_count_vassals = title == "empire" or (held.says("vassal") and held.realm.number("vassal_regions") is None)
    if held.count.least > (most := figures["direct_regions"]) and not may_count_vassals:
        yield _warning("over-cap", f"The post lists {held.count.least} regions, and a realm can hold {most} directly.")
    counted = held.realm.number("region_count") is not None and (title != "empire" or held.says("vassal"))
    if title in figures["title_needs"] and counted and len(held.turn.entries) > held.pack.vocabulary.usual_actions:
        count, needed = held.count_with_vassals if title == "empire" else held.count, figures["title_needs"][title]
        if count.at_least(needed) is False:
            message = f"The title that gives the extra actions takes {needed} regions, and the post gives {count.most}."
            yield _warning("over-budget", message)


def resources(held: Holdings) -> Iterator[Finding]:
    if "resources" in held.ledger.kept:
        return
    for region in (*held.regions, held.known.row("regions", WHOLE_REALM)):
        excesses = over_limits(held, region, graded(held, held.resources_of(region)))
        yield from (_warning("over-cap", f"The post lists {excess}.") for excess in excesses)
    for row in held.resources:
        if excess := over_traded(held, row, partners(row)):
            yield _warning("over-cap", f"The post lists {excess}.")


def increases(held: Holdings) -> Iterator[Finding]:
    turn, highest = held.turn, held.pack.settings.highest_score
    declared = [reading.growth for reading in turn.readings if reading.growth is not None]
    for name, gain in declared[-1].items() if declared and not turn.ruler_steps_down else ():
        score = turn.posted_scores.get(name) or 0
        noted = any(line.says("capped") and line.has("ATTRIBUTE", "PLUS") for line in held.lines)
        if gain and score + gain > highest:
            message = f"{held.pack.attribute_name(name)} {score} cannot rise by {gain}: no score passes {highest}."
            yield Finding("growth-mismatch", "info" if noted else "warning", message)
    for name, score in turn.posted_scores.items():
        if score > highest:
            yield _warning(
                "scores-differ",
                f"The post gives {held.pack.attribute_name(name)} {score}, and no score passes {highest}.",
            )


def _kind_of_new(held: Holdings, line: Wording, dice: str | None) -> str:
    kinds = held.pack.figures["population"]
    rows = [row for _, row in held.mentions(line)] or held.regions
    said = (kind for kind in kinds if line.says(kind) or (len(held.regions) < 2 and held.says(kind)))
    if told := (kind_of(rows[0]) if len(rows) == 1 else None) or next(said, None):
        return told if told in kinds else "land"
    return next((kind for kind in kinds if kinds[kind]["dice"] == dice), "land")


def first_population(held: Holdings) -> Iterator[Finding]:
    """A population that is not said to be a first one may have grown."""
    pip = held.pack.figures["people_per_pip"]
    founding = held.says("new-region") and len(held.regions) == 1 and held.says("first-ruler", "rolled")
    for line in (line for line in held.lines if line.has("POPULATION")):
        dice = next((word.key for word in line.words if word.is_a("DICE") and word.key.endswith("d10")), None)
        if not (dice or founding or (line.says("new-region") and len(held.mentions(line)) < 2)):
            continue
        kind = _kind_of_new(held, line, dice)
        base, due = (held.pack.figures["population"][kind][key] for key in ("base", "dice"))
        people, (low, high) = max((word.value for word in line.words if word.is_a("QUANTITY")), default=0), bounds(due)
        pips = next((p.parts[-1][1].value for p in line.all("pips") if _is_whole_roll(line, p.end)), None)
        formula = f"A new {kind} region has {base:,} people and {pip} for each pip of {due}"
        if dice and dice != due:
            yield _warning("wrong-dice", f"{formula}, but the post rolls {dice}.")
        elif people > base and not base + low * pip <= people <= base + high * pip:
            yield _warning("wrong-sum", f"{formula}, which cannot make {people:,}.")
        elif people > base and pips and pips <= high and people not in (base + pip * pips, pip * pips):
            yield _warning("wrong-sum", f"{formula}, which makes {base + pip * pips:,}, not {people:,}.")


def _is_whole_roll(line: Wording, end: int) -> bool:
    """Whether a figure is the dice's total, and not the first of their faces."""
    rest = line.words[end : end + 2]
    return not (len(rest) == 2 and rest[0].is_a("COMMA", "PLUS") and rest[1].is_a("SCORE"))


def _losses(line: Wording) -> list[int]:
    verbs = [n for n, word in enumerate(line.words) if word.is_a("LOSE")]
    return [troops.units for troops in line.troops if any(abs(troops.at - n) <= 3 for n in verbs)]


def _margin(line: Wording) -> int | None:
    """Of two totals, or of "we lose by 7"."""
    if line.totals:
        return abs(line.totals[0] - line.totals[1])
    counts = {troops.at for troops in line.troops}
    return next((p.parts[-1][1].value for p in line.all("margin") if p.end - 1 not in counts), None)


def battles(held: Holdings) -> Iterator[Finding]:
    """A player's own account of a battle. Its losses follow its margin, on that line or the next."""
    orders = (entry.action.text for entry in held.turn.entries if entry.action.id in ("attack", "defend"))
    armies = [sum(troops.units for troops in wording(text, held.pack.vocabulary).troops) for text in orders]
    for before, line in zip((None, *held.all_lines), held.all_lines, strict=False):
        margin, lost = _margin(line) or (_margin(before) if before else None), _losses(line)
        if margin and lost and not line.says("decay", "conditional"):
            base, wiped_out = base_loss(margin), line.says("all") or max(lost) in armies
            too_few = max(lost) < base and line.says("we-lost") and not wiped_out
            if too_few or max(lost) > base + _EXTRAS * line.says("extras"):
                yield _warning("wrong-sum", f"A battle lost by {margin} costs {base} units, not {max(lost)}.")
    seized = any(line.says("seizes") and not line.says("conditional") for line in held.all_lines)
    if seized and held.says("first-win") and not held.says("second-win"):
        yield _warning("false-claim", "It takes two wins running, in two rounds, to take a region.")


def absent_ruler(held: Holdings) -> Iterator[Finding]:
    """A battle roll on a line of its own. One in an order to attack or defend is checked with that order."""
    score, name = held.turn.score("military")[0] or 0, held.pack.attribute_name("military")
    checked = {
        text
        for e in held.turn.entries
        if e.action.id in ("attack", "defend")
        for text in (e.action.text, *e.action.more)
    }
    for line in (line for line in held.all_lines if line.text not in checked and line.says("ruler-away")):
        if line.says("ruler-leads", "foreign", "assist", "halved") or line.has("SLASH") or not line.has("DICE"):
            continue
        terms = zip(line.words, line.words[1:], line.words[2:], strict=False)
        added = [term.value for sign, term, label in terms if sign.is_a("PLUS") and label.attribute == "military"]
        if score in added and score > (due := half(held.pack, score)):
            yield _warning("wrong-sum", f"A battle that the ruler does not lead adds half {name}: {due}, not {score}.")


def _before_and_after(line: Wording, size: int) -> tuple[int, int] | None:
    """The units in "from 10 units to 3" or "10 units, less 7, leaves 3"."""
    figures = [(n, word.value) for n, word in enumerate(line.words) if word.is_a("QUANTITY")]
    if len(figures) < 2 or not line.troops:
        return None
    end, after = figures[-1]
    if not (line.words[end - 1].is_a("ARROW") or line.words[end - 1].key == "to" or line.says("remain")):
        return None
    return max(troops.units for troops in line.troops), after // size if after >= size else after


def decay(held: Holdings) -> Iterator[Finding]:
    """In a game the ledger works decay out, so only a post that is checked alone is read for it."""
    score, figures = held.turn.score("military")[0], held.pack.figures
    for line in (line for line in held.all_lines if line.says("decay") and not line.says("not-capital")):
        if score and held.turn.round is None and (counts := _before_and_after(line, figures["unit_size"])):
            (before, after), at_war = counts, held.says("at-war") and not held.denies("at-war")
            due = max(min(before, figures["decay"]["region_floor"]), before - decay_of(held.pack, score, at_war))
            if before > after != due:
                message = f"With Military {score}, decay leaves {due} of {before} units in the capital, not {after}."
                yield _warning("wrong-sum", message)


CLAIMS = (regions, resources, increases, first_population, battles, absent_ruler, decay)
