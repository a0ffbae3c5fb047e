"""New rulers: whether their scores fit their dice, and when they take over."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from engine.findings import Finding
from engine.packs.norbayne.lookups.realm_view import Holdings
from engine.packs.norbayne.reading.parsed_line import Wording
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REALMS
from engine.verdicts.results import JudgedTurn
from grammar.phrases.scanner import grammar

Scores = Mapping[str, int]
_FIVE_DICE = re.compile(
    r"(?<![\dd])(?<!\d[,/] )([1-4])(?:[ ,/]+(?:and )?([1-4]))" + r"[ ,/]+(?:and )?([1-4])" * 3 + r"(?![\d]|, \d)"
)


def after_reroll(dice: Sequence[int], kept: int) -> list[int]:
    """Two 1s stay, and the rest become 2s."""
    ordered = sorted(dice)
    return [2 if die == 1 and index >= kept else die for index, die in enumerate(ordered)]


def inherited(score: int, figures: Mapping[str, Any]) -> int:
    return sum(score >= step for step in figures["inherited_at"])


def _blocks(held: Holdings) -> list[dict[str, int]]:
    """Every full set of scores in the post. Of "Magic 3 + 1 = 4" it takes the sum."""
    if held.succession.rulers[1:]:
        return held.succession.rulers
    blocks: list[dict[str, int]] = [{}]
    for line in held.lines:
        found = [p for p in grammar("scores").scan(line.words) if p.name == "score" and not line.says("spent")]
        for phrase, following in zip(found, (*found[1:], None), strict=False):
            name = str(phrase.all("ATTRIBUTE", "INITIAL")[0].attribute)
            rest = line.text[line.words[phrase.start].start : line.words[following.start].start if following else None]
            summed = re.search(r"= ?(\d+)", rest)
            blocks += [{}] * (name in blocks[-1])
            blocks[-1][name] = int(summed[1]) if summed else phrase.value("SCORE") or 0
    return [block for block in blocks if len(block) == len(held.pack.attributes)]


def _posted_dice(line: Wording) -> list[list[int]]:
    return (
        [list(map(int, dice)) for dice in _FIVE_DICE.findall(line.text)]
        if line.says("rolled", "reroll") or line.has("DICE")
        else []
    )


def _rolled_dice(round_: State, player: str) -> list[list[int]]:
    rolls = [logged.roll for logged in round_.dice.spare(player) if logged.roll.dice.endswith("d4")]
    faces = [face for roll in rolls for face in (roll.faces or [roll.total] * (roll.dice == "1d4")) if face]
    return [faces] if len(faces) == len(round_.pack.attributes) else []


def _fits_freely(scores: Scores, dice: Sequence[int] | None, figures: Mapping[str, Any], rerolled: bool) -> bool:
    best = after_reroll(dice, figures["ones_kept"]) if dice else [figures["die"]] * len(scores)
    if rerolled:
        best = sorted(
            figures["die"] if die <= 2 and index and sorted(dice or best)[index] == 1 else die
            for index, die in enumerate(best)
        )
    over = [max(0, score - die) for score, die in zip(sorted(scores.values()), best, strict=True)]
    ones = sum(score == 1 for score in scores.values())
    return bool(sum(over) <= figures["free_points"] and max(over) <= 1 and ones <= figures["ones_kept"])


def _fits_in_order(scores: Scores, parent: Scores, dice: Sequence[int] | None, growth: Scores, held: Holdings) -> bool:
    figures, names = held.pack.figures["ruler"], list(held.pack.attributes)
    most = dict(zip(names, dice or [figures["die"]] * len(names), strict=True))
    return all(
        scores[n] <= most[n] + inherited(parent[n] + growth.get(n, 0), figures) + growth.get(n, 0) for n in names
    )


def _first_ruler_misfit(held: Holdings, dice: Sequence[int] | None, rerolled: bool) -> str | None:
    """The post may give the dice as a set of scores of their own, so only its last set must fit."""
    blocks = _blocks(held)
    if not blocks or _fits_freely(blocks[-1], dice, held.pack.figures["ruler"], rerolled):
        return None
    return "A first ruler has five rolls of 1d4, with +1 on two of them and at most two 1s"


def _grew(before: Scores, after: Scores, growth: Scores) -> bool:
    return all(after[name] == score + growth.get(name, 0) for name, score in before.items())


def _heir_misfit(held: Holdings, dice: Sequence[int] | None, rerolled: bool, growth: Scores) -> str | None:
    """A post may give the old and the new scores in either order, with or without the increases. Any fit will do."""
    turn, blocks, whole = held.turn, _blocks(held), len(held.pack.attributes)
    marked = [dict(reading.heir_scores) for reading in turn.readings if len(reading.heir_scores) == whole]
    sets = blocks + [dict(turn.realm.scores)] * (len(turn.realm.scores) == whole)
    heirs = [block for block in blocks if not marked or block in marked or block is blocks[-1]]
    pairs = [(heir, parent) for heir, parent in product(heirs, sets) if heir != parent]
    child, other = held.says("child") and not held.denies("child"), held.says("unrelated")
    # The same ruler's scores, before and after the increases.
    pairs = [(new, old) for new, old in pairs if not _grew(old, new, growth) and not _grew(new, old, growth)]
    if not (pairs or (heirs and dice and other)):
        return None
    if (child or not other) and any(_fits_in_order(heir, parent, dice, growth, held) for heir, parent in pairs):
        return None
    bare = [{name: max(1, score - growth.get(name, 0)) for name, score in heir.items()} for heir in heirs]
    if (other or not child) and any(_fits_freely(s, dice, held.pack.figures["ruler"], rerolled) for s in heirs + bare):
        return None
    if other and not child:
        return "A ruler who is not the last one's child has five rolls of 1d4, with +1 on two of them"
    return "A child has five rolls of 1d4 in order, with +1 where the parent had 4 and +2 where the parent had 8"


def _misfit(round_: State, held: Holdings, growth: Scores) -> str | None:
    turn = held.turn
    lists = [dice for line in held.lines for dice in _posted_dice(line)] or held.succession.dice
    lists = lists or _rolled_dice(round_, held.player)
    dice, succeeds = lists[-1] if lists else None, turn.ruler_steps_down or held.says("succession")
    rerolled = held.says("reroll") and not held.says("rerolled") and len(lists) < 2
    if not succeeds and not turn.realm.scores and (dice or held.says("first-ruler")):
        return _first_ruler_misfit(held, dice, rerolled)
    # In a game, a story of an heir beside scores that differ from the ledger's is no succession.
    announced = dice or turn.ruler_steps_down or len(_blocks(held)) > 1
    return _heir_misfit(held, dice, rerolled, growth) if succeeds and announced else None


def _came_unannounced(round_: State, held: Holdings) -> bool:
    """Notice in last round's post would have left the ledger with no ruler."""
    realm = held.turn.realm
    if realm.newly_crowned and realm.scores_from != round_.round:
        facts = round_.opening.row(REALMS, held.player).facts
        scores = (facts[name] for name in held.pack.attributes if name in facts)
        before = (next((f for f in fact.history if f.source.round < round_.round), None) for fact in scores)
        return any(fact and fact.value and fact.source.kind != "upkeep" for fact in before)
    admits = any(x.says("forgot") or (x.denies("notice") and x.says("past", "succession")) for x in held.lines)
    return admits and held.says("succession") and not held.says("former-scores")


def check_ruler(round_: State, judged: JudgedTurn) -> Iterator[Finding]:
    held = round_.holdings[judged.player]
    if rule := _misfit(round_, held, judged.growth):
        yield Finding("heir-scores", "warning", f"{rule}. That does not give these scores.")
    if _came_unannounced(round_, held):
        message = "A new ruler's scores count from the start of a round only if last round's post gave notice."
        yield Finding("heir-scores", "warning", message, advice="Use the former ruler's scores, or ask the GM.")


def succeed(round_: State, judged: JudgedTurn) -> None:
    """Whether a posted score takes in this round's increase is unclear, so next round's post must give it."""
    turn, writer = judged.turn, round_.writer("the succession")
    realm = round_.opening.row(REALMS, judged.player)
    if not (turn.ruler_steps_down or turn.realm.newly_crowned):
        return
    if realm.flag("regent") is not None:
        writer.set(realm, "regent", None)
    for region in (row for row in round_.closing.where("regions", "owner", judged.player) if row.flag("stable")):
        # Stability "may last beyond" a reign.
        writer.set(region, "stable", None)
    if turn.ruler_steps_down:
        heir = next((reading.heir_scores for reading in reversed(turn.readings) if reading.heir_scores), {})
        writer.fill(realm, **{name: score for name, score in heir.items() if name not in judged.growth})
        scores = ", ".join(f"{round_.pack.attribute_name(name)} {score}" for name, score in heir.items())
        round_.add_news("heir" if heir else "succession", realm=judged.name, scores=scores)
