"""Runs the checks on a turn, and gives each action the verdict that its roll and its findings call for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from engine.checks import budget, growth, specials, wording
from engine.crashes import crash_finding, run_guarded
from engine.dice.unaccounted import unaccounted_bonuses
from engine.findings import COUNT_CODES, OF_SEVERAL_ORDERS, Finding, Verdict, actions_with_effect
from engine.turns.apply_rulings import finding_as_ruled, ruled_verdict
from engine.turns.outcome import AuditedRoll, Outcome, base_verdict, target_findings, target_numbers, verdict_after
from engine.turns.place_rulings import upheld_and_gone
from engine.turns.struck_lines import with_strike_question
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import JudgedAction, JudgedTurn

Check = Callable[[Turn], Iterable[Finding]]
# The checks of a turn, in order. One with a name runs only in the packs whose `checks` hold that name.
CHECKS: Mapping[Check, str | None] = {
    budget.action_budget: "budget",
    budget.secret_actions: "secrets",
    specials.specials: "specials",
    specials.higher_slots: "specials",
    wording.attributes: "attributes",
    wording.removed_actions: None,
    wording.doubtful_lines: None,
    wording.headings: None,
    wording.posted_scores: "attributes",
}
_WAITS = {"opposed": "the defender's roll", "battle": "the battle, which the GM rolls"}


def what_it_needs(needs: str) -> str:
    """Returns a rule's prerequisites as an item of an action's `unchecked`."""
    return f"what it needs: {needs[0].lower()}{needs[1:]}"


def _unchecked(entry: Entry, turn: Turn) -> Iterator[str]:
    if entry.rule.special and turn.score(entry.rule.attribute)[0] is None:
        yield f"whether the ruler has {turn.pack.attribute_name(entry.rule.attribute)} {entry.rule.special}"
    if entry.rule.tn_by_rank and target_numbers(entry)[0] is None:
        yield "the target number, which depends on the present rank"
    if entry.rule.added and entry.rule.needs:
        yield what_it_needs(entry.rule.needs)
    if entry.rule.added and entry.rule.gives and not entry.rule.effects:
        yield f"what it gives, which the GM enters in the ledger: {entry.rule.gives}"


def _waits_for(entry: Entry, roll: AuditedRoll) -> str:
    unrolled = entry.rule.rolled and roll.source is None and not entry.rule.roll_optional
    return "its roll" if unrolled else entry.rule.waits or _WAITS.get(entry.rule.roll, "its roll")


def _merged(findings: Sequence[Finding]) -> list[Finding]:
    """Returns the findings with one for each flagged dice post, however many actions it touches."""
    actions: dict[Finding, tuple[int, ...]] = {}
    for finding in findings:
        key = replace(finding, actions=()) if finding.code == "roll-tampered" else finding
        actions[key] = actions.get(key, ()) + finding.actions
    return [replace(finding, actions=tuple(dict.fromkeys(numbers))) for finding, numbers in actions.items()]


def _unless_misread(findings: Sequence[Finding]) -> list[Finding]:
    """Returns the findings. If a line may be misread, the GM decides the faults that an extra order could cause."""
    if not any(finding.code == "reading-guessed" and finding.severity == "warning" for finding in findings):
        return list(findings)
    return [
        replace(finding, severity="warning", effect=Verdict.GM_DECIDES)
        if finding.code in (*OF_SEVERAL_ORDERS, *COUNT_CODES)
        and finding.effect is Verdict.INVALID
        and not finding.ruling
        else finding
        for finding in findings
    ]


def judge_action(
    entry: Entry, turn: Turn, roll: AuditedRoll, findings: Sequence[Finding], given: Outcome | None
) -> JudgedAction:
    """Returns an action's verdict: the GM's, or else its outcome (`given`, or by its roll) as its findings allow."""
    own = [finding for finding in findings if entry.number in finding.actions]
    # An upheld finding still touches the action only if it was upheld after the verdict was given.
    ruling = None if any(finding.upheld and finding.effect for finding in own) else ruled_verdict(entry, turn)
    verdict = (
        Verdict(ruling.value) if ruling else verdict_after(given.verdict if given else base_verdict(entry, roll), own)
    )
    stands = ruling is None and verdict not in (Verdict.INVALID, Verdict.FAILURE)
    unchecked = (*roll.unchecked, *_unchecked(entry, turn)) if stands else ()
    waits = (given and given.waits_for) or _waits_for(entry, roll) if verdict is Verdict.PENDING else None
    if waits == "its roll" and not (given and given.waits_for) and any(f.code == "value-needed" for f in own):
        waits = "the GM's answer"
    if waits and any(finding.code == "round-unclear" for finding in own):
        waits = "the GM's answer on its round"
    return JudgedAction(entry, roll, verdict, target_numbers(entry)[0], unchecked, waits, ruling=ruling)


def judge_turn(
    turn: Turn, rolls: Mapping[int, AuditedRoll], more: Sequence[Finding], outcomes: Mapping[int, Outcome]
) -> JudgedTurn:
    """Checks a turn and judges its actions. `more` and `outcomes` come from the ledger, a defender or a rival."""

    def with_rulings(found: Iterable[Finding]) -> list[Finding]:
        return [finding_as_ruled(finding.advised(turn.pack.advice), turn) for finding in found]

    findings = with_rulings((*turn.findings, *more))
    for check, option in CHECKS.items():
        if option is None or option in turn.pack.checks:
            findings += with_rulings(run_guarded(check.__name__, partial(check, turn)))
    findings = _unless_misread(findings)
    void = actions_with_effect(with_strike_question(findings, turn), Verdict.INVALID)
    pairs = [(entry, rolls.get(entry.number, AuditedRoll())) for entry in turn.entries]
    standing, roll_findings = [(entry, roll) for entry, roll in pairs if entry.number not in void], list[Finding]()
    for entry, roll in standing:
        roll_findings += (*roll.findings, *run_guarded("target", partial(target_findings, entry, roll)))
    roll_findings += unaccounted_bonuses(turn, standing)
    findings += with_rulings(_merged(roll_findings))
    findings += upheld_and_gone(turn, findings, actions_with_effect(findings, Verdict.INVALID))
    final = with_strike_question(findings, turn)
    actions = [judge_action(entry, turn, roll, final, outcomes.get(entry.number)) for entry, roll in pairs]
    verdicts = [action.verdict for action in actions]
    if "growth" not in turn.pack.checks:
        return JudgedTurn(turn, actions, {}, final)
    findings += with_rulings(run_guarded("growth", partial(growth.declared_growth, turn, verdicts, final)))
    return JudgedTurn(turn, actions, growth.earned_increases(turn, verdicts), with_strike_question(findings, turn))


def left_to_gm(turn: Turn, error: Exception) -> JudgedTurn:
    """Returns a turn whose judging broke. The verdicts that the GM has given stand."""
    finding = finding_as_ruled(crash_finding("turn", error, tuple(entry.number for entry in turn.entries)), turn)
    given = [ruled_verdict(entry, turn) for entry in turn.entries]
    actions = [
        JudgedAction(entry, AuditedRoll(), Verdict(ruling.value) if ruling else Verdict.GM_DECIDES, None, ruling=ruling)
        for entry, ruling in zip(turn.entries, given, strict=True)
    ]
    return JudgedTurn(turn, actions, growth.earned_increases(turn, [action.verdict for action in actions]), [finding])
