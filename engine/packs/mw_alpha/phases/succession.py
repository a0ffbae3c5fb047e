"""New rulers, and rulers with no land."""

from collections.abc import Mapping, Sequence

from engine.checks.growth import spell_out
from engine.findings import Finding
from engine.packs.mw_alpha.actions.reputation import SEATED
from engine.packs.mw_alpha.handler import carry, unsettle
from engine.packs.mw_alpha.shared.side_rolls import SideRoll, thrown
from engine.packs.mw_alpha.state import State
from engine.verdicts.results import JudgedTurn

_DIE, _INHERITED_AT, _FREE_POINTS, _HATED = 4, (4, 8), 2, -3


def _listed(scores: Mapping[str, int], state: State) -> str:
    return ", ".join(f"{state.pack.attribute_name(name)} {score}" for name, score in scores.items())


def _dice(state: State, player: str) -> list[int]:
    """The d4s that the player rolled this round for nothing else, in order."""
    rolls = [logged.roll for logged in state.dice.spare(player) if logged.roll.dice.endswith("d4")]
    faces = (
        [roll.total - roll.modifier] if roll.dice == "1d4" else roll.faces for roll in rolls if roll.total is not None
    )
    return [face for some in faces for face in some]


def _fits_free_placing(scores: Mapping[str, int], dice: Sequence[int], extra: int) -> bool:
    best = sorted(dice, reverse=True)[: len(scores)]
    over = [max(0, score - die) for score, die in zip(sorted(scores.values(), reverse=True), best, strict=True)]
    return sum(over) <= _FREE_POINTS + extra and max(over) <= 1 + extra


def check_first_ruler(state: State, judged: JudgedTurn) -> None:
    scores, dice = judged.turn.posted_scores, _dice(state, judged.player)
    first = not judged.turn.realm.scores and not judged.turn.realm.newly_crowned and not judged.turn.ruler_steps_down
    if first and len(dice) >= len(scores) == len(state.pack.attributes) and not _fits_free_placing(scores, dice, 0):
        message = (
            f"The dice show {', '.join(map(str, dice))}. With +1 on two attributes, that does not give these scores."
        )
        state.add_note(judged.player, Finding("heir-scores", "info", message))


def _is_inherited(scores: Mapping[str, int], rolled: Mapping[str, int], extra: int) -> bool:
    over = [score - rolled[name] for name, score in scores.items()]
    return min(over) >= 0 and sum(over) <= extra


def _heir(state: State, judged: JudgedTurn) -> dict[str, int]:
    """The new ruler's scores before the round's increases, as far as they are certain.

    The post need not say whether the ruler is an heir or unrelated, nor whether its scores include the increases.
    """
    player, turn, attributes = judged.player, judged.turn, state.pack.attributes
    posted = next((dict(reading.heir_scores) for reading in reversed(turn.readings) if reading.heir_scores), {})
    bare = {name: score - judged.growth.get(name, 0) for name, score in posted.items()}
    placed = len(state.held.vassals(player)) if state.held.title(player) == "empire" else 0
    dice, old = _dice(state, player), {name: turn.score(name)[0] for name in attributes}
    inherited = {name: sum(score is None or score >= step for step in _INHERITED_AT) for name, score in old.items()}
    if len(dice) < len(attributes) or None in old.values():
        too_high = sum(max(0, score - _DIE - inherited[name]) for name, score in bare.items()) > placed
        if not posted:
            message = "The new ruler's scores are not given yet. Next round's post may give them."
            state.add_note(player, Finding("heir-scores", "info", message))
        elif too_high and not _fits_free_placing(bare, [_DIE] * len(bare), placed):
            message = "Some of the new ruler's scores are higher than 1d4 and the bonuses in the tables can give."
            state.add_note(player, Finding("heir-scores", "info", message))
        return {name: score for name, score in posted.items() if name not in judged.growth}
    rolled = {name: die + inherited[name] for name, die in zip(attributes, dice, strict=False)}
    unrelated = any("unrelated" in passage.text.casefold() for reading in turn.readings for passage in reading.passages)
    for scores in (posted, bare) if posted and not unrelated else ():
        if _is_inherited(scores, rolled, placed):
            return rolled | scores
    for scores in (posted, bare) if len(posted) == len(attributes) else ():
        if _fits_free_placing(scores, dice, placed):
            return scores
    if posted:
        shown = f"The dice show {', '.join(map(str, dice))}."
        told = (
            "An unrelated ruler has +1 on two."
            if unrelated
            else f"With the inheritance that is {_listed(rolled, state)}."
        )
        state.add_note(
            player, Finding("heir-scores", "warning", f"The heir's scores do not fit the rolls. {shown} {told}")
        )
    return {} if placed or unrelated else rolled


def succeed(state: State, judged: JudgedTurn) -> None:
    """A ruler who steps down or falls is replaced as the round ends. One who was crowned in it has been already."""
    player, writer = judged.player, state.writer("the succession")
    row, leaves = state.held.realm(player), judged.turn.ruler_steps_down or player in state.fallen
    crowned = judged.turn.realm.newly_crowned and not row.flag("interregnum")
    if row.flag("interregnum") or leaves:
        writer.set(row, "interregnum", leaves)
    if leaves:
        heir = _heir(state, judged) if judged.turn.ruler_steps_down else {}
        highest = state.pack.settings.highest_score
        scores = {name: min(highest, score + judged.growth.get(name, 0)) for name, score in heir.items()}
        for column in ("ruler", "scores_from", *state.pack.attributes):
            writer.set(row, column, scores.get(column))
        writer.fill(row, specials=(), claims_made=())
        whole = len(scores) == len(state.pack.attributes)
        told = "heir" if whole else "succession-growth" if judged.growth else "succession"
        state.add_news(
            told,
            realm=judged.name,
            scores=_listed(scores, state),
            growth=spell_out(judged.growth, state.pack.attribute_names),
        )
    for standing in state.closing.rows("reputations") if leaves or crowned else ():
        rank = standing.number("rank") or 0
        if standing.name == player and (rank >= SEATED or rank == _HATED):
            writer.add(standing, "rank", -1 if rank > 0 else 1)


def lead_rebels(state: State, player: str) -> None:
    """A ruler who has lost every region fights on, for as long as the people follow."""
    writer, row, name = state.writer("the Rebel Leader"), state.held.realm(player), state.opening.realm_name(player)
    if not state.held_after.is_landless(player):
        if row.number("landless_rounds") and state.held_after.regions(player):
            writer.fill(row, landless_rounds=0, stirred=())
        return
    if not state.held.is_landless(player):
        state.add_news("rebel-leader", realm=name)
        return
    figures, lost = state.pack.figures["rebel_leader"], row.items("lost_regions")
    rounds = (row.number("landless_rounds") or 0) + 1
    writer.set(row, "landless_rounds", rounds)
    label = f"Rebel Leader of {name} stirs one of {', '.join(lost)}"
    made = state.gm_requests.roll(("stir", player), label, f"1d{len(lost)}") if len(lost) > 1 else None
    if made or len(lost) == 1:
        region = lost[made.total - 1 if made else 0]
        unsettle(writer, state.held.region(region))
        carry(writer, row, "stirred", region)
        state.add_news("stirred", [made] if made else [], realm=name, where=f"region {region}")
    if rounds >= figures["from_round"]:
        tn = figures["tn"] + figures["rise"] * (rounds - figures["from_round"])
        base = state.pack.attribute_name("diplomacy"), state.score(player, "diplomacy")
        if made := thrown(
            state, SideRoll(("support", player), f"Support for the Rebel Leader of {name}, against {tn}", None, base)
        ):
            state.add_news("rebel-holds" if made.total >= tn else "rebel-fails", [made], realm=name)
            writer.set(row, "retired", made.total < tn)
