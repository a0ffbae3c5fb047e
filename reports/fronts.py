"""The fronts as read: in full for the GM, and one player's own orders for that player."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from engine.findings import Verdict
from engine.fronts import DEFENDS, INTERCEPTS, ArmyAsRead, FrontAsRead
from engine.turns.apply_rulings import action_key
from engine.verdicts.results import JudgedRound, JudgedTurn
from reports.sentences import fill_pattern, plain_text, polished
from reports.wording import sum_text


def _terms_text(army: ArmyAsRead) -> str:
    shown = (term for term in army.terms if term.shown)
    return "; ".join(f"{term.name}: {term.shown}{' (set by the GM)' if term.corrected else ''}" for term in shown)


def orders_of(fronts: Iterable[FrontAsRead], player: str, action: int) -> tuple[str, ...]:
    """Returns a sentence for each army of one action."""
    return tuple(
        f"{army.side.capitalize()} {'in ' if army.side == INTERCEPTS else ''}{front.name}. "
        f"{(text := _terms_text(army))[:1].upper()}{text[1:]}."
        for front in fronts
        for army in front.armies
        if (army.player, army.action) == (player, action)
    )


def _army(army: ArmyAsRead, turn: JudgedTurn | None) -> dict[str, Any]:
    data = asdict(army) | {"text": _terms_text(army), "key": None, "line": None, "standing": None}
    if turn is None or army.action is None:
        return data
    action = turn.actions[army.action - 1]
    standings = {
        "secret": action.entry.is_hidden and not action.entry.post.withheld,
        "not public yet": action.entry.is_hidden and action.entry.post.withheld,
        "does not fight, as the action is invalid": action.verdict is Verdict.INVALID,
        "you have given the verdict": action.ruling is not None,
        "in question": army.action in turn.in_question,
    }
    return data | {
        "key": action_key(action.entry, turn.turn),
        "line": "\n".join((action.entry.action.text, *action.entry.action.sub_actions, *action.entry.action.more)),
        "standing": "; ".join(words for words, holds in standings.items() if holds) or None,
    }


def _results(front: FrontAsRead, judged: JudgedRound) -> list[dict[str, Any]]:
    """Returns what has come of a front, each as a sentence with its sums."""
    own = (news for news in judged.news if news.front in (front.name, f"region {front.region}"))
    return [
        {"text": plain_text(polished(fill_pattern(news.pattern, news.values, ()))), "sums": [*map(sum_text, news.sums)]}
        for news in own
    ]


def fronts_data(judged: JudgedRound) -> list[dict[str, Any]]:
    """Returns the fronts for the GM, with the `quiet` ones last: those at which there is only a defence."""
    turns: dict[str | None, JudgedTurn] = {turn.player: turn for turn in judged.turns}
    fronts = [
        asdict(front)
        | {
            "armies": [_army(army, turns.get(army.player)) for army in front.armies],
            "results": _results(front, judged),
            "quiet": all(army.side == DEFENDS for army in front.armies),
        }
        for front in judged.fronts
    ]
    return sorted(fronts, key=lambda front: front["quiet"])
