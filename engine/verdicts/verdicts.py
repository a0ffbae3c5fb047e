"""Runs the checks on a turn and weighs their findings into verdicts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from engine.checks import budget, growth, specials, wording
from engine.crashes import failed, guarded
from engine.dice.audit import audit
from engine.dice.modifiers import modifier_breakdown
from engine.dice.unaccounted import unaccounted_bonuses
from engine.findings import Finding, Verdict
from engine.ledger.realm import Realm
from engine.rules.pack import Pack
from engine.turns.apply_rulings import ruled_verdict, settled, stale_rulings
from engine.turns.outcome import AuditedRoll, Outcome, against_target, outcome, target_numbers, weigh
from engine.turns.struck_lines import unless_struck
from engine.turns.turn import Entry, Turn, TurnPost, make_turn
from engine.verdicts.results import JudgedAction, JudgedTurn
from grammar.reading import Reading

Check = Callable[[Turn], Iterable[Finding]]
CHECKS: tuple[Check, ...] = (
    budget.action_budget,
    budget.secret_actions,
    specials.specials,
    specials.higher_slots,
    wording.attributes,
    wording.removed_actions,
    wording.doubtful_lines,
    wording.headings,
    wording.posted_scores,
    stale_rulings,
)
# These run only if the pack's `checks` hold their name.
_OPTIONAL: Mapping[Check, str] = {
    budget.action_budget: "budget",
    budget.secret_actions: "secrets",
    specials.specials: "specials",
    specials.higher_slots: "specials",
    wording.attributes: "attributes",
    wording.posted_scores: "attributes",
}
_WAITS = {"opposed": "the defender's roll", "battle": "the battle, which the GM rolls"}


def _what_it_needs(needs: str) -> str:
    return f"what it needs: {needs[0].lower()}{needs[1:]}"


def _unchecked(entry: Entry, turn: Turn) -> Iterator[str]:
    if entry.rule.special and turn.score(entry.rule.attribute)[0] is None:
        yield f"whether the ruler has {turn.pack.attribute_name(entry.rule.attribute)} {entry.rule.special}"
    if entry.rule.tn_by_rank and target_numbers(entry)[0] is None:
        yield "the target number, which depends on the present rank"
    if entry.rule.added and entry.rule.needs:
        yield _what_it_needs(entry.rule.needs)
    if entry.rule.added and entry.rule.gives:
        yield f"what it gives, which the GM enters in the ledger: {entry.rule.gives}"


def _waits_for(entry: Entry, roll: AuditedRoll) -> str:
    unrolled = entry.rule.rolled and roll.source is None and not entry.rule.roll_optional
    return "its roll" if unrolled else entry.rule.waits or _WAITS.get(entry.rule.roll, "its roll")


def _merged(findings: Sequence[Finding]) -> list[Finding]:
    """One fault that touches several actions, such as a flagged dice post, is one item for the GM."""
    actions: dict[Finding, tuple[int, ...]] = {}
    for finding in findings:
        key = replace(finding, actions=()) if finding.code == "roll-tampered" else finding
        actions[key] = actions.get(key, ()) + finding.actions
    return [replace(finding, actions=tuple(dict.fromkeys(numbers))) for finding, numbers in actions.items()]


def judge_action(
    entry: Entry, turn: Turn, roll: AuditedRoll, findings: Sequence[Finding], given: Outcome | None
) -> JudgedAction:
    own = [finding for finding in findings if entry.number in finding.actions]
    # An upheld finding still touches the action only if it was upheld after the verdict was given.
    ruling = None if any(finding.upheld and finding.effect for finding in own) else ruled_verdict(entry, turn)
    verdict = Verdict(ruling.value) if ruling else weigh(given.verdict if given else outcome(entry, roll), own)
    stands = ruling is None and verdict not in (Verdict.INVALID, Verdict.FAILURE)
    unchecked = (*roll.unchecked, *_unchecked(entry, turn)) if stands else ()
    waits = (given and given.waits_for) or _waits_for(entry, roll) if verdict is Verdict.PENDING else None
    if waits and any(finding.code == "round-unclear" for finding in own):
        waits = "the GM's answer on its round"
    return JudgedAction(entry, roll, verdict, target_numbers(entry)[0], unchecked, waits, ruling=ruling)


def judge_turn(
    turn: Turn,
    rolls: Mapping[int, AuditedRoll],
    more: Sequence[Finding] = (),
    outcomes: Mapping[int, Outcome] | None = None,
) -> JudgedTurn:
    """`more` and `outcomes` come from outside the turn: from the ledger, a defender or a rival."""

    def ruled(found: Iterable[Finding]) -> list[Finding]:
        return [settled(replace(f, advice=mends[f.code]) if f.code in mends else f, turn) for f in found]

    mends = turn.pack.advice
    findings = ruled((*turn.findings, *more))
    for check in (check for check in CHECKS if check not in _OPTIONAL or _OPTIONAL[check] in turn.pack.checks):
        findings += ruled(guarded(check.__name__, partial(check, turn)))
    void = {
        n for finding in unless_struck(findings, turn) if finding.effect is Verdict.INVALID for n in finding.actions
    }
    pairs = [(entry, rolls.get(entry.number, AuditedRoll())) for entry in turn.entries]
    of_rolls = [
        finding
        for entry, roll in pairs
        if entry.number not in void
        for finding in (*roll.findings, *guarded("target", partial(against_target, entry, roll)))
    ]
    of_rolls += unaccounted_bonuses(turn, [pair for pair in pairs if pair[0].number not in void])
    findings += ruled(_merged(of_rolls))
    proved = unless_struck(findings, turn)
    actions = [judge_action(entry, turn, roll, proved, (outcomes or {}).get(entry.number)) for entry, roll in pairs]
    verdicts = [action.verdict for action in actions]
    if "growth" not in turn.pack.checks:
        return JudgedTurn(turn, actions, {}, proved)
    findings += ruled(guarded("growth", partial(growth.declared_growth, turn, verdicts)))
    return JudgedTurn(turn, actions, growth.earned(turn, verdicts), unless_struck(findings, turn))


def left_to_gm(turn: Turn, error: Exception) -> JudgedTurn:
    """Returns a turn whose judging broke. The verdicts that the GM has given stand."""
    finding = settled(failed("turn", error, tuple(entry.number for entry in turn.entries)), turn)
    given = [ruled_verdict(entry, turn) for entry in turn.entries]
    actions = [
        JudgedAction(entry, AuditedRoll(), Verdict(ruling.value) if ruling else Verdict.GM_DECIDES, None, ruling=ruling)
        for entry, ruling in zip(turn.entries, given, strict=True)
    ]
    return JudgedTurn(turn, actions, growth.earned(turn, [action.verdict for action in actions]), [finding])


def judge_alone(reading: Reading, pack: Pack) -> JudgedTurn:
    """Judges a post by the checks that every game shares. `engine.single_post` adds the pack's procedure."""
    turn = make_turn(pack, Realm("", reading.realm), None, False, [TurnPost("", reading)])
    judged = judge_turn(
        turn, {entry.number: audit(entry, turn, modifier_breakdown(entry, turn), None) for entry in turn.entries}
    )
    return replace(judged, actions=[_with_needs(action) for action in judged.actions])


def _with_needs(action: JudgedAction) -> JudgedAction:
    needs = action.entry.rule.needs
    if not needs or action.verdict in (Verdict.INVALID, Verdict.FAILURE):
        return action
    return replace(action, unchecked=tuple(dict.fromkeys((*action.unchecked, _what_it_needs(needs)))))
