"""Puts a bonus that nobody can account for to the GM, where it decides a verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.dice.answers import CODE, BonusAnswers, subject
from engine.findings import Finding, Verdict
from engine.gm_requests import sum_parts
from engine.turns.outcome import AuditedRoll, UnaccountedBonus, verdict_for_total
from engine.turns.turn import Entry, Turn

_ADVICE = "If the realm has such a bonus, name its source on the action's line."


def with_unaccounted_bonus(roll: AuditedRoll, excess: int, answers: BonusAnswers) -> AuditedRoll:
    """Returns the roll marked with a bonus that the ledger may just lack. One that the GM refused is taken off."""
    if excess <= 0 or roll.total is None:
        return roll
    answer, beyond = answers.covering(excess), excess - answers.allowed
    if answer is None:
        unchecked = (*roll.unchecked, f"a bonus of {excess:+} that the post does not name")
        return replace(roll, unaccounted=UnaccountedBonus(excess, beyond, True), unchecked=unchecked)
    if answer.kind == "uphold":
        roll = replace(roll, total=roll.total - beyond, adjusted=True)
    return replace(roll, unaccounted=UnaccountedBonus(excess, 0, True, answer))


def _result(entry: Entry, roll: AuditedRoll, total: int) -> tuple[object, ...]:
    verdict = Verdict.FAILURE if roll.needs is not None and total < roll.needs else verdict_for_total(entry, total)
    return (verdict, verdict is not Verdict.FAILURE and roll.full_at is not None and total >= roll.full_at)


def _decides(entry: Entry, roll: AuditedRoll, part: int) -> bool:
    total = roll.total or 0
    return _result(entry, roll, total) != _result(entry, roll, total - part)


def _answered(entry: Entry, roll: AuditedRoll, bonus: UnaccountedBonus, turn: Turn) -> Iterator[Finding]:
    assert bonus.answer is not None
    refused, this_round = bonus.answer.kind == "uphold", bonus.answer.round == turn.round
    if not (refused or this_round or _decides(entry, roll, bonus.value)):
        return
    message = (
        f"The roll has {bonus.value:+} that neither the post nor the tables account for. "
        f"The GM {'refused' if refused else 'allowed'} that for {entry.rule.name} in round {bonus.answer.round}, "
        f"so the total is {roll.total}."
    )
    ruling, about = bonus.answer if this_round else None, subject(entry.action.id, bonus.value)
    advice = _ADVICE if refused else None
    yield Finding(CODE, "info", message, (entry.number,), ruling=ruling, advice=advice, subject=about)


def _too_large(entry: Entry, roll: AuditedRoll, bonus: UnaccountedBonus, turn: Turn) -> Finding:
    total, shown = roll.total or 0, ", ".join(f"{name} {value:+}" for name, value in roll.parts)
    may_decide = (
        entry.rule.roll != "target" or verdict_for_total(entry, total) is None or _decides(entry, roll, bonus.open)
    )
    effect = Verdict.GM_DECIDES if may_decide else None
    if turn.pack.chosen("roll_policy") == "void":
        effect = Verdict.INVALID
    message = (
        f"The modifier is {sum_parts(roll.parts):+}: {shown}. Without the excess the total is {total - bonus.open}."
    )
    about = subject(entry.action.id, bonus.value)
    return Finding(CODE, "warning", message, (entry.number,), effect, ruling=bonus.answer, subject=about)


def _question(alike: Sequence[tuple[Entry, AuditedRoll]], bonus: UnaccountedBonus) -> Finding:
    entry = alike[0][0]
    totals = " and ".join(f"{(roll.total or 0) - bonus.open}, not {roll.total}" for _, roll in alike)
    message = (
        f"The result depends on a bonus of {bonus.open:+} that neither the post nor the tables account for: "
        f"without it the total is {totals}. Your answer holds for this realm's later {entry.rule.name} rolls too."
    )
    numbers = tuple(entry.number for entry, _ in alike)
    return Finding(CODE, "info", message, numbers, Verdict.GM_DECIDES, subject=subject(entry.action.id, bonus.value))


def unaccounted_bonuses(turn: Turn, rolls: Sequence[tuple[Entry, AuditedRoll]]) -> Iterator[Finding]:
    """Yields one question for all of a turn's rolls of one kind that have the same bonus."""
    deciding = defaultdict(list)
    for entry, roll in rolls:
        if (bonus := roll.unaccounted) is None:
            continue
        if not bonus.open:
            yield from _answered(entry, roll, bonus, turn)
        elif not bonus.is_small:
            yield _too_large(entry, roll, bonus, turn)
        elif _decides(entry, roll, bonus.open):
            deciding[entry.action.id, bonus].append((entry, roll))
    for (_, bonus), alike in deciding.items():
        yield _question(alike, bonus)
