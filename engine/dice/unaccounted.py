"""Puts a bonus that nobody can account for to the GM, where it decides a verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.dice.answers import CODE, Answers, subject
from engine.findings import Finding, Verdict
from engine.outcome import Throw, Unaccounted, by_total
from engine.turn import Entry, Turn

_MEND = "If the realm has such a bonus, name its source on the action's line."


def with_excess(throw: Throw, excess: int, answers: Answers) -> Throw:
    """Returns a throw that has a bonus which the ledger may just lack. One that the GM has refused is taken off."""
    if excess <= 0 or throw.total is None:
        return throw
    answer, beyond = answers.on(excess), excess - answers.allowed
    if answer is None:
        unchecked = (*throw.unchecked, f"a bonus of {excess:+} that the post does not name")
        return replace(throw, unaccounted=Unaccounted(excess, beyond, True), unchecked=unchecked)
    if answer.kind == "uphold":
        throw = replace(throw, total=throw.total - beyond, adjusted=True)
    return replace(throw, unaccounted=Unaccounted(excess, 0, True, answer))


def _result(entry: Entry, throw: Throw, total: int) -> tuple[object, ...]:
    verdict = Verdict.FAILURE if throw.needs is not None and total < throw.needs else by_total(entry, total)
    return (verdict, verdict is not Verdict.FAILURE and throw.full_at is not None and total >= throw.full_at)


def _decides(entry: Entry, throw: Throw, part: int) -> bool:
    total = throw.total or 0
    return _result(entry, throw, total) != _result(entry, throw, total - part)


def _answered(entry: Entry, throw: Throw, bonus: Unaccounted, turn: Turn) -> Iterator[Finding]:
    assert bonus.answer is not None
    refused, this_round = bonus.answer.kind == "uphold", bonus.answer.round == turn.round
    if not (refused or this_round or _decides(entry, throw, bonus.value)):
        return
    message = (
        f"The roll has {bonus.value:+} that neither the post nor the tables account for. "
        f"The GM {'refused' if refused else 'allowed'} that for {entry.rule.name} in round {bonus.answer.round}, "
        f"so the total is {throw.total}."
    )
    yield Finding(
        CODE,
        "info",
        message,
        (entry.number,),
        ruling=bonus.answer if this_round else None,
        mend=_MEND if refused else None,
        subject=subject(entry.action.id, bonus.value),
    )


def _too_large(entry: Entry, throw: Throw, bonus: Unaccounted, turn: Turn) -> Finding:
    total, shown = throw.total or 0, ", ".join(f"{name} {value:+}" for name, value in throw.parts)
    modifier = sum(value for _, value in throw.parts)
    untold = entry.rule.roll != "target" or by_total(entry, total) is None
    effect = Verdict.GM_DECIDES if untold or _decides(entry, throw, bonus.open) else None
    return Finding(
        CODE,
        "warning",
        f"The modifier is {modifier:+}: {shown}. Without the excess the total is {total - bonus.open}.",
        (entry.number,),
        Verdict.INVALID if turn.pack.chosen("roll_policy") == "void" else effect,
        ruling=bonus.answer,
        subject=subject(entry.action.id, bonus.value),
    )


def _question(alike: Sequence[tuple[Entry, Throw]], bonus: Unaccounted) -> Finding:
    entry = alike[0][0]
    totals = " and ".join(f"{(throw.total or 0) - bonus.open}, not {throw.total}" for _, throw in alike)
    message = (
        f"The result depends on a bonus of {bonus.open:+} that neither the post nor the tables account for: "
        f"without it the total is {totals}. Your answer holds for this realm's later {entry.rule.name} rolls too."
    )
    numbers = tuple(entry.number for entry, _ in alike)
    return Finding(CODE, "info", message, numbers, Verdict.GM_DECIDES, subject=subject(entry.action.id, bonus.value))


def unaccounted_bonuses(turn: Turn, throws: Sequence[tuple[Entry, Throw]]) -> Iterator[Finding]:
    """Yields one question for all of a turn's rolls of one kind that have the same bonus."""
    deciding = defaultdict(list)
    for entry, throw in throws:
        if (bonus := throw.unaccounted) is None:
            continue
        if not bonus.open:
            yield from _answered(entry, throw, bonus, turn)
        elif not bonus.is_small:
            yield _too_large(entry, throw, bonus, turn)
        elif _decides(entry, throw, bonus.open):
            deciding[entry.action.id, bonus].append((entry, throw))
    for (_, bonus), alike in deciding.items():
        yield _question(alike, bonus)
