"""The GM's summary of a round, and the reading of a single post."""

from dataclasses import asdict
from typing import Any

from engine.findings import WORST_FIRST, Finding, Verdict
from engine.gm_requests import Parts, Sum
from engine.turns import struck_lines
from engine.turns.apply_rulings import action_key, finding_key, ways_to_settle
from engine.verdicts.results import JudgedAction, JudgedRound, JudgedTurn
from reports import wording
from reports.context import Context
from reports.fronts import fronts_data
from reports.gm.rolls import roll_data, rolls_to_make
from reports.gm.rulings import rulings_of


def _finding(finding: Finding, turn: JudgedTurn | None) -> dict[str, Any]:
    entry = turn.actions[finding.action - 1].entry if turn and finding.action else None
    return {
        "code": finding.code,
        "severity": finding.severity,
        "action": finding.action,
        "actions": list(finding.actions),
        "action_key": action_key(entry, turn.turn) if turn and entry else None,
        "effect": finding.effect,
        "change": finding.change,
        "message": finding.message,
        "line": wording.quoted_line(finding, turn) if turn else finding.line,
        "section": wording.rulebook_section(finding, turn) if turn else None,
        "likeliest": finding.likeliest,
        "confirm": [
            {
                "ruling": finding.subject,
                "action": number or None,
                "action_key": action_key(turn.actions[number - 1].entry, turn.turn) if turn and number else None,
                "label": label,
            }
            for number, label in finding.choices
        ],
        "mend": finding.kind.advice,
        "post": finding.post or None,
        "ruling": finding.ruling and str(finding.ruling.id),
        "upheld": finding.upheld,
    }


def _named_values(parts: Parts) -> list[dict[str, Any]]:
    return [{"name": name, "value": value} for name, value in parts]


def _sum(rolled: Sum) -> dict[str, Any]:
    parts, text = _named_values(rolled.parts), wording.sum_text(rolled)
    return asdict(rolled) | {"dice": rolled.dice or None, "parts": parts, "text": text}


def _is_told_in_closer(judged: JudgedAction, turn: JudgedTurn) -> bool:
    """Returns whether an action has no verdict to wait for, since the GM only narrates what comes of it."""
    is_open = judged.verdict is Verdict.GM_DECIDES and judged.entry.number not in turn.in_question
    return judged.entry.rule.roll == "hidden" and is_open


def _action(judged: JudgedAction, turn: JudgedTurn) -> dict[str, Any]:
    action, roll = judged.entry.action, judged.roll
    return {
        "attribute": action.attribute or (judged.entry.rule.attribute if judged.entry.rule.choices else None),
        "action": action.id,
        "region": action.region,
        "slot": action.slot,
        "thing": action.thing,
        "target_realm": judged.named.get("realm"),
        "faith": judged.named.get("faith"),
        "claimed_total": action.claimed_total,
        "claimed_result": action.claimed_result,
        "text": action.text,
        "clause": action.clause,
        "key": action_key(judged.entry, turn.turn),
        "label": wording.true_label(judged),
        "secret": judged.entry.secret,
        "entered": judged.entry.secret_cover is not None,
        "sums": [_sum(rolled) for rolled in judged.sums],
        "post": judged.entry.post.id or None,
        "place": asdict(action.place),
        "guess": action.guess,
        "sub_actions": list(action.sub_actions),
        "total": roll.total,
        "tn": judged.tn,
        "verdict": judged.verdict,
        "told_in_closer": _is_told_in_closer(judged, turn),
        "roll": roll.source
        and {
            "source": roll.source,
            "dice": roll.dice,
            "post": roll.post or None,
            "modifier": _named_values(roll.parts),
        },
        "ruling": judged.ruling and str(judged.ruling.id),
        "waits_for": judged.waits_for,
        "unchecked": list(judged.unchecked),
    }


def turn_data(turn: JudgedTurn) -> dict[str, Any]:
    readings = turn.turn.readings
    declared = (dict(reading.growth) for reading in reversed(readings) if reading.growth is not None)
    return {
        "realm": turn.turn.realm.name,
        "played_by_gm": turn.turn.realm.played_by_gm,
        "scores": dict(turn.turn.posted_scores),
        "actions": [_action(action, turn) for action in turn.actions],
        "non_actions": [order.text for reading in readings for order in reading.non_actions],
        "growth": dict(turn.growth),
        "declared_growth": next(declared, None),
        "new_ruler": next((reading.new_ruler for reading in readings if reading.new_ruler), None),
        "findings": [_finding(finding, turn) for finding in turn.findings],
    }


def _needs_gm(judged: JudgedRound, context: Context) -> list[dict[str, Any]]:
    def item(finding: Finding, turn: JudgedTurn | None) -> dict[str, Any]:
        first = turn.actions[finding.actions[0] - 1].entry if turn and finding.actions and not finding.post else None
        post = first.post.id if first else finding.post
        return {
            "player": turn.player if turn else None,
            "key": finding_key(finding, turn.turn if turn else None, judged.round.number),
            "settle": ways_to_settle(finding, turn.turn if turn else None),
            **_finding(finding, turn),
            "link": (post and context.link(post)) or None,
        }

    items = [item(finding, None) for finding in judged.findings if finding.needs_gm]
    asked_of_all = {each["code"] for each in items} & {struck_lines.CODE}
    for turn in judged.turns:
        items += [item(each, turn) for each in turn.findings if each.needs_gm and each.code not in asked_of_all]
    return sorted(items, key=lambda item: (item["player"] is not None, WORST_FIRST.index(item["severity"])))


def _to_resolve(judged: JudgedRound) -> list[dict[str, Any]]:
    """Returns the undecided actions that no finding puts before the GM.

    One that a mere note holds up is left out only while its player or an open question may still settle it.
    """

    def holding(action: JudgedAction, turn: JudgedTurn) -> list[Finding]:
        return [finding for finding in turn.findings if finding.effect and action.entry.number in finding.actions]

    return [
        {
            "player": turn.player,
            "action": action.entry.number,
            "key": action_key(action.entry, turn.turn),
            "label": wording.true_label(action),
            "secret": action.entry.secret,
            "entered": action.entry.secret_cover is not None,
            "total": action.roll.total,
            "waits_for": action.waits_for,
            "notes": [finding.message for finding in holding(action, turn)],
            "told_in_closer": _is_told_in_closer(action, turn),
        }
        for turn in judged.turns
        for action in turn.actions
        if action.verdict in (Verdict.GM_DECIDES, Verdict.PENDING)
        and not any(f.needs_gm or judged.questions or not turn.turn.closed for f in holding(action, turn))
    ]


def _about_secrets(judged: JudgedRound) -> list[dict[str, Any]]:
    """Returns what the round's secrets give away, and what the players are not told because of them."""
    own = [(turn.player, finding) for turn in judged.turns for finding in turn.findings]
    return [
        {"player": player, "action": finding.action, "message": finding.message}
        for player, finding in (*own, *((None, finding) for finding in judged.findings))
        if finding.code == "secret-shows"
    ]


def summary_report(judged: JudgedRound, context: Context) -> dict[str, Any]:
    return {
        "game": context.game,
        "round": judged.round.number,
        "opened_at": judged.round.opened_at,
        "closed_at": judged.round.closed_at,
        "closed": judged.closed,
        "open_for": dict(judged.open_for),
        "close_sure": judged.round.close_sure,
        "attribute_names": context.setup.pack_for(judged.round.number).attribute_names,
        "needs_gm": _needs_gm(judged, context),
        "to_resolve": _to_resolve(judged),
        "secrets": _about_secrets(judged),
        "fronts": fronts_data(judged),
        "rolls_owed": [roll_data(roll) for roll in rolls_to_make(judged)],
        "questions": [asdict(question) for question in judged.questions],
        "news": [
            {"event": news.event, "text": news.text, "sums": [_sum(rolled) for rolled in news.sums]}
            for news in judged.news
        ],
        "rulings": rulings_of(judged.round.number, context.setup),
        "findings": [_finding(finding, None) for finding in judged.findings],
        "turns": [
            {"player": turn.player, "posts": [post.id for post in turn.turn.posts], **turn_data(turn)}
            for turn in judged.turns
        ],
    }
