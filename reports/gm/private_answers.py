"""Drafts the private message for each investigation, secret action and secret defence of a round.

A draft's `lines` hold only what its own player may know. All else in it is for the GM.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from engine.findings import Verdict
from engine.gm_requests import Sum, short_code, sum_parts
from engine.resolve.handler import UNDECIDED, WON
from engine.rulings import line_key
from engine.turns.apply_rulings import action_anchor
from engine.verdicts.results import Defence, JudgedAction, JudgedRound, JudgedTurn
from reports import wording
from reports.sentences import fill_pattern, plain_text, polished

AnswerKind = Literal["investigation", "secret action", "private order", "secret defence"]
_RESULTS = {
    Verdict.SUCCESS: "It succeeds.",
    Verdict.GREAT_SUCCESS: "It is a great success.",
    Verdict.FAILURE: "It fails.",
    Verdict.INVALID: "It is not carried out.",
}


@dataclass(frozen=True)
class Draft:
    """A message to `player` about an `action` of some `turn`. `gap` says what the GM's own words are to tell.

    It cannot go out without those if it `needs_words`, nor while it `waits_for` something. `notes` are for the GM.
    """

    code: str
    kind: AnswerKind
    player: str
    turn: JudgedTurn
    action: JudgedAction
    lines: list[str]
    gap: str
    needs_words: bool
    waits_for: str | None
    notes: list[str]


def is_investigation(judged: JudgedAction) -> bool:
    rule, words = judged.entry.rule, judged.entry.action.own_text.casefold()
    return rule.investigates or any(word in words for word in rule.investigates_with)


def is_concealed(judged: JudgedAction) -> bool:
    """Whether its player keeps it from the others. A post that is only held back for now conceals nothing."""
    return judged.entry.secret or (judged.entry.private and not judged.entry.post.withheld)


def order_text(judged: JudgedAction) -> str:
    """Returns the player's own words for an action, or its name where it has none."""
    words = wording.clipped(judged.entry.action.wording, 300)
    return f"“{words}”" if words and not judged.entry.rule.secret else judged.entry.rule.name


def result_text(judged: JudgedAction, turn: JudgedTurn) -> str | None:
    """Returns the closer's sentence for a decided action, as if it had been open. None if that would have a gap."""
    sentences, verdict = judged.entry.rule.sentences, judged.verdict
    keys = (judged.sentence_key, verdict, Verdict.SUCCESS if verdict in WON else None)
    pattern = next((sentences[key] for key in keys if key and key in sentences), None)
    if pattern is None or verdict not in (*WON, Verdict.FAILURE):
        return None
    values = {"realm": turn.name, "where": wording.target_text(judged) or "", **judged.details}
    sentence = fill_pattern(pattern, values, ())
    return None if any(piece.kind == "gap" for piece in sentence) else plain_text(polished(sentence))


def _roll_text(label: str, rolled: Sum) -> str:
    return wording.sum_text(Sum(label, rolled.total, rolled.dice, rolled.natural, rolled.parts)) + "."


def _own_roll(judged: JudgedAction) -> Iterator[str]:
    if (total := judged.roll.total) is not None:
        roll, dice = judged.roll, (judged.roll.dice or "").partition("+")[0].partition("-")[0]
        natural = total - sum_parts(roll.parts) if dice and roll.parts else None
        yield _roll_text("Your roll", Sum("", total, dice, natural, roll.parts if natural else ()))


def _is_told_by_gm(judged: JudgedAction) -> bool:
    """Whether only the GM's words give its result: its target number is hidden, or its order was never entered."""
    rule = judged.entry.rule
    return (rule.roll == "hidden" or rule.secret) and judged.verdict not in (Verdict.INVALID, Verdict.PENDING)


def _waits_for(judged: JudgedAction, turn: JudgedTurn, round_: JudgedRound) -> str | None:
    if not round_.closed or round_.open_for:
        return "the round's close"
    if judged.entry.number in turn.in_question or any(
        finding.needs_gm and finding.effect and judged.entry.number in finding.actions for finding in turn.findings
    ):
        return "your ruling on a finding"
    if judged.verdict not in UNDECIDED or _is_told_by_gm(judged):
        return None
    if judged.entry.rule.secret:
        return "the order, which you have not entered"
    return judged.waits_for or ("its roll" if judged.verdict is Verdict.PENDING else "your verdict")


def _outcome(judged: JudgedAction, turn: JudgedTurn) -> Iterator[str]:
    if judged.verdict is Verdict.INVALID:
        yield _RESULTS[Verdict.INVALID]
    elif not (_is_told_by_gm(judged) or (is_investigation(judged) and judged.verdict in WON)):
        # A defender's score and bonuses are not the attacker's to know.
        yield from (f"The roll against you: {defence.roll.total}." for defence in judged.defences)
        yield " ".join(filter(None, (_RESULTS[judged.verdict], result_text(judged, turn))))
        yield from (f"All players are told: {text}" for text in judged.announced)


def _code(judged: JudgedAction, turn: JudgedTurn, *defender: str) -> str:
    """Returns what the GM's words are stored under. It rests on the posted line, so entering a secret leaves it."""
    # Not on the post's id, which changes when a pasted post's page comes in.
    lines = [line_key(action_anchor(each.entry, turn.turn).line or "") for each in turn.actions[: judged.entry.number]]
    return short_code("answer", turn.player, lines[-1], lines.count(lines[-1]), defender)


def _for_author(judged: JudgedAction, turn: JudgedTurn, round_: JudgedRound) -> Draft:
    entry, investigates, waits = judged.entry, is_investigation(judged), _waits_for(judged, turn, round_)
    kind: AnswerKind = "investigation" if investigates else "secret action" if entry.secret else "private order"
    lines = ["Your secret action." if entry.rule.secret else f"Your {kind}: {order_text(judged)}"]
    lines += [*_own_roll(judged), *(() if waits else _outcome(judged, turn))]
    is_void = judged.verdict is Verdict.INVALID
    # Why it is void may rest on what the player does not know, so the GM words that.
    reasons = [f.message for f in turn.findings if is_void and entry.number in f.actions and f.effect]
    learns = investigates and not is_void
    gap = "why" if is_void else "what they learn" if learns else "what comes of it"
    needs_words = _is_told_by_gm(judged) or (learns and judged.verdict is not Verdict.FAILURE)
    code = _code(judged, turn)
    return Draft(code, kind, turn.player, turn, judged, lines, gap, needs_words, waits, reasons)


def _for_defender(defence: Defence, judged: JudgedAction, turn: JudgedTurn, round_: JudgedRound) -> Draft:
    waits, concealed = _waits_for(judged, turn, round_), is_concealed(judged)
    label = wording.true_label(judged)
    against = "a secret action" if concealed else f"{label}, by {turn.name}, since you have a secret stake in it"
    lines = [f"A roll was made for you against {against}.", _roll_text("Your roll", defence.roll)]
    if not waits:
        lines.append("It was not enough." if judged.verdict in WON else "The attempt came to nothing.")
        lines += [f"All players are told: {text}" for text in judged.announced]
    notes = [f"It was against {turn.player}'s {label}."]
    if concealed and not (waits or judged.announced):
        notes.append("Nothing public shows this attempt. The player learns of it only if you give this answer.")
    code = _code(judged, turn, defence.player)
    return Draft(code, "secret defence", defence.player, turn, judged, lines, "what they notice", False, waits, notes)


def drafts(round_: JudgedRound) -> list[Draft]:
    """Returns the round's drafts, in the order of their players. The GM's own powers get none."""
    found = []
    for turn in round_.turns:
        for judged in (each for each in turn.actions if each.entry.counted or each.ruling):
            if is_concealed(judged) or is_investigation(judged):
                found.append(_for_author(judged, turn, round_))
            secret = (defence for defence in judged.defences if defence.is_hidden or is_concealed(judged))
            found += [_for_defender(defence, judged, turn, round_) for defence in secret]
    players = {turn.player for turn in round_.players_turns}
    found = [draft for draft in found if draft.player in players]
    return sorted(found, key=lambda draft: (draft.player.casefold(), draft.kind == "secret defence"))
