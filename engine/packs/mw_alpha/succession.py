"""New rulers, and rulers with no land."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from engine.checks.growth import spell_out
from engine.findings import Finding
from engine.judged import JudgedTurn
from engine.packs.mw_alpha.act import carry, unsettle
from engine.packs.mw_alpha.reputation import SEATED
from engine.packs.mw_alpha.resisting import SideRoll, thrown

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

_INHERITED_AT, _FREE_POINTS, _HATED = (4, 8), 2, -3


def _listed(scores: Mapping[str, int]) -> str:
    return ", ".join(f"{name.title()} {score}" for name, score in scores.items())


def _dice(sitting: "Round", player: str) -> list[int]:
    """The d4s that the player rolled this round for nothing else, in order."""
    rolls = [logged.roll for logged in sitting.dice.spare(player) if logged.roll.dice.endswith("d4")]
    faces = (
        [roll.total - roll.modifier] if roll.dice == "1d4" else roll.faces for roll in rolls if roll.total is not None
    )
    return [face for some in faces for face in some]


def _fits_free_placing(scores: Mapping[str, int], dice: Sequence[int], extra: int) -> bool:
    best = sorted(dice, reverse=True)[: len(scores)]
    over = [max(0, score - die) for score, die in zip(sorted(scores.values(), reverse=True), best, strict=True)]
    return sum(over) <= _FREE_POINTS + extra and max(over) <= 1 + extra


def check_first_ruler(sitting: "Round", judged: JudgedTurn) -> None:
    scores, dice = judged.turn.posted_scores, _dice(sitting, judged.player)
    first = not judged.turn.realm.scores and not judged.turn.realm.newly_crowned and not judged.turn.ruler_steps_down
    if first and len(dice) >= len(scores) == len(sitting.pack.attributes) and not _fits_free_placing(scores, dice, 0):
        message = (
            f"The dice show {', '.join(map(str, dice))}. With +1 on two attributes, that does not give these scores."
        )
        sitting.note(judged.player, Finding("heir-scores", "info", message))


def _heir(sitting: "Round", judged: JudgedTurn) -> dict[str, int]:
    """The heir's scores before the round's increases, as far as they are certain."""
    player, turn, attributes = judged.player, judged.turn, sitting.pack.attributes
    posted = next((dict(reading.heir_scores) for reading in reversed(turn.readings) if reading.heir_scores), {})
    dice = _dice(sitting, player)
    placed = len(sitting.held.vassals(player)) * (sitting.held.title(player) == "empire")
    unrelated = any("unrelated" in passage.text.casefold() for reading in turn.readings for passage in reading.passages)
    old = {name: turn.score(name)[0] for name in attributes}
    if len(dice) < len(attributes) or (None in old.values() and not unrelated):
        if not posted and turn.ruler_steps_down:
            sitting.note(
                player,
                Finding(
                    "heir-scores", "info", "The new ruler's scores are not given yet. Next round's post may give them."
                ),
            )
        # A posted score may or may not include the round's increase.
        return {name: score for name, score in posted.items() if name not in judged.growth}
    bare = {name: score - judged.growth.get(name, 0) for name, score in posted.items()}
    if unrelated:
        fitting = [
            scores
            for scores in (posted, bare)
            if len(scores) == len(attributes) and _fits_free_placing(scores, dice, placed)
        ]
        rolled, told = {}, f"The dice show {', '.join(map(str, dice))}, with +1 on two attributes."
    else:
        inherited = {name: sum((score or 0) >= step for step in _INHERITED_AT) for name, score in old.items()}
        rolled = {name: die + inherited[name] for name, die in zip(attributes, dice, strict=False)}
        fitting = [
            s
            for s in (posted, bare)
            if s and sum(abs(s[n] - rolled[n]) for n in s) <= placed and all(s[n] >= rolled[n] for n in s)
        ]
        told = f"The dice and the inheritance give {_listed(rolled)}."
    if posted and not fitting:
        sitting.note(player, Finding("heir-scores", "warning", f"The heir's scores do not fit the rolls. {told}"))
    return {**rolled, **fitting[0]} if fitting else {} if placed else rolled


def succeed(sitting: "Round", judged: JudgedTurn) -> None:
    """A ruler who steps down or falls is replaced as the round ends. One who was crowned in it has been already."""
    player, pen = judged.player, sitting.pen("the succession")
    row, leaves = sitting.held.realm(player), judged.turn.ruler_steps_down or player in sitting.fallen
    crowned = judged.turn.realm.newly_crowned and not row.flag("interregnum")
    if row.flag("interregnum") or leaves:
        pen.set(row, "interregnum", leaves)
    if leaves:
        heir, highest = (
            _heir(sitting, judged) if judged.turn.ruler_steps_down else {},
            sitting.pack.settings.highest_score,
        )
        scores = {name: min(highest, score + judged.growth.get(name, 0)) for name, score in heir.items()}
        for column in ("ruler", "scores_from", *sitting.pack.attributes):
            pen.set(row, column, scores.get(column))
        pen.fill(row, specials=(), claims_made=())
        whole = len(scores) == len(sitting.pack.attributes)
        told = "heir" if whole else "succession-growth" if judged.growth else "succession"
        sitting.report(told, realm=judged.name, scores=_listed(scores), growth=spell_out(judged.growth))
    for standing in sitting.closing.rows("reputations") if leaves or crowned else ():
        rank = standing.number("rank") or 0
        if standing.name == player and (rank >= SEATED or rank == _HATED):
            pen.add(standing, "rank", -1 if rank > 0 else 1)


def lead_rebels(sitting: "Round", player: str) -> None:
    """A ruler who has lost every region fights on, for as long as the people follow."""
    pen, row, name = sitting.pen("the Rebel Leader"), sitting.held.realm(player), sitting.ledger.realm_name(player)
    if not sitting.held_after.is_landless(player):
        if row.number("landless_rounds") and sitting.held_after.regions(player):
            pen.fill(row, landless_rounds=0, stirred=())
        return
    if not sitting.held.is_landless(player):
        sitting.report("rebel-leader", realm=name)
        return
    figures, rounds, lost = (
        sitting.pack.figures["rebel_leader"],
        (row.number("landless_rounds") or 0) + 1,
        row.items("lost_regions"),
    )
    pen.set(row, "landless_rounds", rounds)
    label = f"Rebel Leader of {name} stirs one of {', '.join(lost)}"
    made = sitting.owed.roll(("stir", player), label, f"1d{len(lost)}") if len(lost) > 1 else None
    if made or len(lost) == 1:
        region = lost[made.total - 1 if made else 0]
        unsettle(pen, sitting.held.region(region))
        carry(pen, row, "stirred", region)
        sitting.report("stirred", realm=name, where=f"region {region}")
    if rounds >= figures["from_round"]:
        tn = figures["tn"] + figures["rise"] * (rounds - figures["from_round"])
        base = "Diplomacy", sitting.score(player, "diplomacy")
        if made := thrown(
            sitting, SideRoll(("support", player), f"Support for the Rebel Leader of {name}, against {tn}", None, base)
        ):
            sitting.report("rebel-holds" if made.total >= tn else "rebel-fails", [made], realm=name)
            pen.set(row, "retired", made.total < tn)
