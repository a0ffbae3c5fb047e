"""What an action's total earns against its target number."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from engine.findings import Finding, Verdict
from engine.rulings import Ruling
from engine.turns.turn import Entry
from grammar.lexer.vocabulary import OTHER

_RANK = {Verdict.FAILURE: 0, Verdict.SUCCESS: 1, Verdict.GREAT_SUCCESS: 2}
_STRONGEST_FIRST = (Verdict.INVALID, Verdict.GM_DECIDES, Verdict.PENDING, Verdict.FAILURE)


@dataclass(frozen=True)
class UnaccountedBonus:
    """A bonus that neither the post nor the ledger explains. The GM has yet to rule on the part `open`.

    One that `is_small` could be a bonus that the ledger lacks.
    """

    value: int
    open: int
    is_small: bool
    answer: Ruling | None = None


@dataclass(frozen=True)
class AuditedRoll:
    """The roll behind an action. No source is called verified: a typed roll can look like a real one.

    It is `adjusted` if the ledger or the GM changed its total. `needs` is the total that a defender or a rival calls
    for, and `full_at` one from which a success does more.
    """

    total: int | None = None
    source: Literal["linked", "found", "inline", "self-reported", "ruled"] | None = None
    dice: str | None = None
    post: str | None = None
    parts: tuple[tuple[str, int], ...] = ()
    unchecked: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    adjusted: bool = False
    unaccounted: UnaccountedBonus | None = None
    needs: int | None = None
    full_at: int | None = None

    @property
    def doubtful_part(self) -> int:
        """How much of the total the GM may yet refuse."""
        return self.unaccounted.open if self.unaccounted else 0


@dataclass(frozen=True)
class Outcome:
    """What a contest, a consent or a battle makes of an action."""

    verdict: Verdict
    waits_for: str | None = None


def target_numbers(entry: Entry) -> tuple[int | None, int | None]:
    """Returns the totals needed for a success and a great success."""
    rule, action = entry.rule, entry.action
    if entry.targets:
        return entry.targets
    if rule.harder and rule.harder["word"] in action.wording.casefold():
        return rule.harder["tn"], rule.harder.get("great")
    if rule.tn_by_rank:
        stated = action.claimed_tn if action.claimed_tn in rule.tn_by_rank.values() else None
        return rule.tn_by_rank.get(str(action.rank), stated), None
    return rule.tn, rule.great


def needs_roll(entry: Entry) -> bool:
    rule, step = entry.rule, entry.action.step
    is_later_step = step is not None and step[0] > 1
    return rule.rolled and not rule.roll_optional and not (rule.second_step_unrolled and is_later_step)


def verdict_for_total(entry: Entry, total: int) -> Verdict | None:
    """Returns the verdict that a total earns, or None if that depends on a target number that is not known."""
    tn, great = target_numbers(entry)
    possible = [tn] if tn is not None else list(entry.rule.tn_by_rank.values())
    if possible and total < min(possible):
        return Verdict.FAILURE
    if possible and total >= max(possible):
        return Verdict.GREAT_SUCCESS if great is not None and total >= great else Verdict.SUCCESS
    return None


def base_verdict(entry: Entry, roll: AuditedRoll) -> Verdict:
    """Returns the verdict that an action's roll and claim give, before any finding has its effect."""
    rule, action, total = entry.rule, entry.action, roll.total
    claim = Verdict(action.claimed_result) if action.claimed_result and not roll.adjusted else None
    rolled = verdict_for_total(entry, total) if total is not None else None
    if rule.id == OTHER:
        return claim or (Verdict.SUCCESS if total is None else Verdict.GM_DECIDES)
    if rule.roll == "hidden":
        return Verdict.GM_DECIDES if total is not None or claim or rule.roll_optional else Verdict.PENDING
    if rule.roll == "opposed":
        return Verdict.FAILURE if Verdict.FAILURE in (rolled, claim) else Verdict.PENDING
    if rule.roll != "target":
        return Verdict.PENDING if rule.waits or rule.roll == "battle" else Verdict.SUCCESS
    if rolled is not None:
        # The player may know of a resisting roll that we do not.
        return Verdict.GM_DECIDES if claim is Verdict.FAILURE and rolled is not claim else rolled
    if claim is Verdict.GREAT_SUCCESS and rule.great is None:
        return Verdict.SUCCESS
    return claim or (Verdict.PENDING if total is None and needs_roll(entry) else Verdict.SUCCESS)


def target_findings(entry: Entry, roll: AuditedRoll) -> Iterator[Finding]:
    """Yields a note on a missed target number, and a warning on a claim that the total does not earn."""
    if roll.total is None or not entry.rule.rolled or (rolled := verdict_for_total(entry, roll.total)) is None:
        return
    tn, great = target_numbers(entry)
    tn = tn or min(entry.rule.tn_by_rank.values())
    if rolled is Verdict.FAILURE:
        message = f"The total of {roll.total} is under the target of {tn}."
        yield Finding("target-missed", "info", message, (entry.number,))
    claim, needed = entry.action.claimed_result, tn if rolled is Verdict.FAILURE else great
    own_total = entry.action.claimed_total in (None, roll.total) and not roll.adjusted
    if claim and own_total and _RANK[Verdict(claim)] > _RANK[rolled] and needed is not None:
        message = f"The post claims a {claim.replace('-', ' ')}, but the total is {roll.total} and it takes {needed}."
        yield Finding("false-claim", "warning", message, (entry.number,))


def verdict_after(base: Verdict, findings: list[Finding]) -> Verdict:
    """Returns the strongest verdict that the findings force, or else `base`."""
    effects = {finding.effect for finding in findings}
    return next((verdict for verdict in _STRONGEST_FIRST if verdict in effects), base)
