"""Runs the checks on a turn and weighs their findings into verdicts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from engine.checks import budget, growth, specials, wording
from engine.dice.audit import audit
from engine.dice.modifiers import account_for
from engine.findings import Finding, Verdict
from engine.judged import JudgedAction, JudgedTurn
from engine.ledger import Realm
from engine.outcome import Throw, against_target, outcome, target_numbers, weigh
from engine.pack import Pack
from engine.turn import Entry, Turn, TurnPost, make_turn
from grammar.reading import Reading

CHECKS: tuple[Callable[[Turn], Iterable[Finding]], ...] = (
    budget.action_budget,
    budget.secret_actions,
    specials.specials,
    wording.attributes,
    wording.doubtful_lines,
    wording.headings,
    wording.posted_scores,
)
_WAITS = {"opposed": "the defender's roll", "battle": "the battle, which the GM rolls"}


def failed(what: str, error: Exception, actions: tuple[int, ...] = ()) -> Finding:
    message = f"The {what.replace('_', ' ')} check broke ({type(error).__name__}: {error}). Please check this by hand."
    return Finding("check-failed", "warning", message, actions, Verdict.GM_DECIDES if actions else None)


def guarded(what: str, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    try:
        return list(check())
    except Exception as error:
        return [failed(what, error)]


def _unchecked(entry: Entry, turn: Turn) -> Iterator[str]:
    if entry.rule.special and turn.score(entry.rule.attribute)[0] is None:
        yield f"whether the ruler has {str(entry.rule.attribute).title()} {entry.rule.special}"
    if entry.rule.tn_by_rank and target_numbers(entry)[0] is None:
        yield "the target number, which depends on the present rank"
    if entry.rule.title:
        yield "whether the realm qualifies for the title"
    if entry.rule.site and entry.rule.rivals:
        yield "whether an owner resists"


def _waits_for(entry: Entry, throw: Throw) -> str:
    unrolled = entry.rule.rolled and throw.source is None and not entry.rule.roll_optional
    return "its roll" if unrolled else entry.rule.waits or _WAITS.get(entry.rule.roll, "its roll")


def _merged(findings: Sequence[Finding]) -> list[Finding]:
    """One fault that touches several actions, such as a flagged dice post, is one item for the GM."""
    actions: dict[Finding, tuple[int, ...]] = {}
    for finding in findings:
        key = replace(finding, actions=()) if finding.code == "roll-tampered" else finding
        actions[key] = actions.get(key, ()) + finding.actions
    return [replace(finding, actions=tuple(dict.fromkeys(numbers))) for finding, numbers in actions.items()]


def judge_turn(turn: Turn, throws: Mapping[int, Throw], more: Sequence[Finding] = ()) -> JudgedTurn:
    """`more` are findings from outside the turn, such as a rival's better roll."""
    findings = [*turn.findings, *more]
    for check in CHECKS:
        findings += guarded(check.__name__, partial(check, turn))
    actions = []
    for entry in turn.entries:
        throw = throws.get(entry.number, Throw())
        if not any(f.effect is Verdict.INVALID and entry.number in f.actions for f in findings):
            findings += [*throw.findings, *guarded("target", partial(against_target, entry, throw))]
        verdict = weigh(
            outcome(entry, throw.total), [finding for finding in findings if entry.number in finding.actions]
        )
        unchecked = (
            (*throw.unchecked, *_unchecked(entry, turn)) if verdict not in (Verdict.INVALID, Verdict.FAILURE) else ()
        )
        waits = _waits_for(entry, throw) if verdict is Verdict.PENDING else None
        actions.append(JudgedAction(entry, throw, verdict, target_numbers(entry)[0], unchecked, waits))
    verdicts = [action.verdict for action in actions]
    findings += guarded("growth", partial(growth.declared_growth, turn, verdicts))
    return JudgedTurn(turn, actions, growth.earned(turn, verdicts), _merged(findings))


def judge_alone(reading: Reading, pack: Pack) -> JudgedTurn:
    """Judges a post by the facts that it states itself."""
    turn = make_turn(pack, Realm("", reading.realm), None, False, [TurnPost("", reading)])
    return judge_turn(
        turn, {entry.number: audit(entry, turn, account_for(entry, turn), None) for entry in turn.entries}
    )
