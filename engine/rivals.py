"""Realms that succeed on the same target in one round: the highest total gains it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.findings import Finding, Verdict
from engine.judged import JudgedAction, JudgedTurn
from engine.overruling import action_anchor

_WON = (Verdict.SUCCESS, Verdict.GREAT_SUCCESS)


def _is_granted(turn: JudgedTurn, bid: JudgedAction) -> bool:
    """Whether the GM has given this realm the target."""
    anchor = action_anchor(bid.entry, turn.turn)
    waivers = (ruling for ruling in turn.turn.rulings if ruling.kind == "waive" and ruling.code == "lost-contest")
    return bid.ruling is not None or any(anchor.same(ruling.anchor) for ruling in waivers)


def _contest(bid: JudgedAction, rivals: Sequence[tuple[JudgedTurn, JudgedAction]]) -> Finding | None:
    total, number = bid.throw.total, (bid.entry.number,)
    if granted := next((turn for turn, other in rivals if _is_granted(turn, other)), None):
        return Finding(
            "lost-contest", "info", f"The GM has given the same target to {granted.name}.", number, Verdict.FAILURE
        )
    turn, best = max(rivals, key=lambda pair: (pair[1].throw.total is None, pair[1].throw.total or 0, pair[0].name))
    theirs = best.throw.total
    if total is None or theirs is None:
        return Finding(
            "lost-contest",
            "info",
            f"{turn.name} goes for the same target, and a total is missing.",
            number,
            Verdict.GM_DECIDES,
        )
    if theirs == total:
        return Finding(
            "lost-contest",
            "info",
            f"{turn.name} also has {total} for the same target; by default nobody gains it.",
            number,
            Verdict.GM_DECIDES,
        )
    if theirs > total:
        effect = Verdict.FAILURE if best.verdict in _WON else Verdict.GM_DECIDES
        return Finding(
            "lost-contest", "info", f"{turn.name} has {theirs} for the same target, against {total}.", number, effect
        )
    return None


def contests(turns: Sequence[JudgedTurn]) -> Iterator[tuple[str, Finding]]:
    """Findings by player."""
    bids = defaultdict(list)
    for turn in turns:
        for judged in turn.actions:
            action, rule = judged.entry.action, judged.entry.rule
            in_doubt = judged.verdict is Verdict.GM_DECIDES and (judged.throw.total or 0) >= (judged.tn or 0)
            # Two buyouts that name no trading post may well mean different ones.
            named = action.region is not None and (action.slot is not None or rule.site != "trading post")
            if rule.rivals and named and (judged.verdict in _WON or in_doubt):
                bids[rule.id, action.region, action.slot].append((turn, judged))
    for contenders in bids.values():
        for turn, bid in contenders:
            rivals = [pair for pair in contenders if pair[0] is not turn]
            if rivals and (finding := _contest(bid, rivals)):
                yield turn.player, finding
