"""How the closer words one action: the pattern of its sentence, and the values that fill it."""

import re

from engine.findings import Verdict
from engine.rules.pack import Pack
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.lexer.words import english
from reports.public import PublicAction, PublicTurn

_REASONS = {
    "over-budget": "there is no action left for it",
    "score-too-low": "the ruler's score is too low",
    "special-used": "the ruler has spent that special",
    "posted-after-close": "the order came after the close",
    "needs-unmet": "its conditions are not met",
    "cannot-pay": "it cannot be paid for",
    "over-cap": "it would go over a cap",
    "over-limit": "it would go over a limit",
    "out-of-order": "it is out of its place in the turn",
    "wrong-sum": "its sum is wrong",
}
_WHY_VOID = {
    "posted-after-close": "came after the close",
    "edited-after-close": "were edited after the close, and are void",
    "edit-time-unknown": "are void",
    "post-deleted": "were withdrawn",
}


def pattern_for(action: PublicAction, turn: PublicTurn, pack: Pack) -> str | None:
    """Returns the pattern of an action's sentence, or None if the round's news reports it."""
    rule = pack.actions[action.action]
    patterns, codes = rule.sentences, [note.code for note in turn.notes if action.number in note.actions]
    if action.verdict is Verdict.INVALID:
        reason = "this game does not have it" if rule.removed else next(filter(None, map(_REASONS.get, codes)), None)
        return "{realm} must forgo one action, {name}" + (f": {reason}." if reason else ". {gm:the reason}")
    if action.verdict is None or action.in_question:
        return "{realm}: {label}. {gm:ruling needed}"
    if action.tell == TOLD_AS_NEWS:
        return None
    if action.tell and action.tell in patterns:
        return patterns[action.tell]
    if action.verdict is Verdict.FAILURE and "lost-contest" in codes and action.where and not action.sums:
        return "{realm} is outdone by a rival for {where}."
    if action.verdict is Verdict.PENDING and action.waits_for == "its roll":
        return "{realm}: {label}. {gm:no roll yet}"
    lesser = patterns.get(Verdict.SUCCESS) if action.verdict is Verdict.GREAT_SUCCESS else None
    return patterns.get(action.verdict) or lesser or "{realm}: {label}. {gm:the outcome}"


def _predicate(wording: str) -> str:
    """Makes "attends the Thaw Fair" from "Attend the Thaw Fair". Other wording is quoted as it is."""
    verb, _, rest = re.sub(r"(?i)^go to\b", "attend", re.sub(r"(?i)\W+auto$", "", wording)).partition(" ")
    is_plain = rest and verb.lower() in english()["closer"]["plain_verbs"]
    return f"{verb.lower()}s {rest}" if is_plain else f"sees to its own affairs: “{wording}”"


def fields_for(action: PublicAction, turn: PublicTurn, pack: Pack) -> dict[str, str]:
    rule, where = pack.actions[action.action], action.where or ""
    if rule.target == "direction":
        where = f"to {where}" if where.startswith("region") else where or "into the unknown"
    wording = re.sub(r"(?i)^(?:great )?project\W+", "", action.deed).rstrip(".!") or action.label
    return {
        "realm": turn.realm,
        "where": where,
        "deed": f"“{wording}”",
        "does": _predicate(wording),
        "label": action.label,
        "name": rule.name,
        **action.details,
    }


def why_all_void(turn: PublicTurn) -> str | None:
    if not all(action.verdict is Verdict.INVALID for action in turn.actions):
        return None
    return next((_WHY_VOID[note.code] for note in turn.notes if note.code in _WHY_VOID and note.actions), None)
