"""A turn as players may see it. These values hold no doubt about anyone's honesty, so no template can leak one."""

from dataclasses import dataclass

from engine.findings import Severity, Verdict
from engine.judged import JudgedAction, JudgedTurn
from reports import wording

_UPHELD = "The GM has confirmed this; speak to them if you think it is wrong."


@dataclass(frozen=True)
class PublicAction:
    """`verdict` is None while the GM has yet to look at something that is not public."""

    number: int
    action: str
    attribute: str | None
    label: str
    deed: str
    where: str | None
    verdict: Verdict | None
    total: int | None
    tn: int | None
    waits_for: str | None
    in_question: bool
    ruled: bool


@dataclass(frozen=True)
class PublicNote:
    code: str
    severity: Severity
    actions: tuple[int, ...]
    line: str | None
    message: str
    section: str | None
    mend: str


@dataclass(frozen=True)
class PublicTurn:
    """`growth` is None while it hangs on the GM."""

    player: str
    realm: str
    actions: list[PublicAction]
    notes: list[PublicNote]
    growth: dict[str, int] | None
    new_ruler: bool


def _action(judged: JudgedAction, withheld: bool, in_question: bool) -> PublicAction:
    entry = judged.entry
    secret = entry.rule.secret
    # Whether a hidden target number was met is not for players to know, and nor is how a secret action went.
    hidden = (secret or entry.rule.roll == "hidden") and judged.verdict not in (Verdict.INVALID, Verdict.PENDING)
    return PublicAction(
        number=entry.number,
        action=entry.action.id,
        attribute=entry.action.attribute,
        label=wording.label(judged),
        deed="" if secret else entry.action.deed,
        where=None if secret else wording.place(judged),
        verdict=None if withheld else Verdict.GM_DECIDES if hidden else judged.verdict,
        total=None if withheld or secret else judged.throw.total,
        tn=judged.tn,
        waits_for=None if withheld else judged.waits_for,
        in_question=in_question or withheld,
        ruled=judged.ruling is not None and not hidden,
    )


def public_turn(turn: JudgedTurn) -> PublicTurn:
    private = [finding for finding in turn.findings if finding.kind.mend is None and finding.needs_gm]
    withheld = {number for finding in private for number in finding.actions}
    doubted = turn.in_question
    voided = any(finding.post for finding in private)
    notes = [
        PublicNote(
            f.code,
            f.severity,
            f.actions,
            wording.line(f, turn),
            f.message,
            wording.section(f, turn),
            f.kind.mend or _UPHELD,
        )
        for f in turn.findings
        if (f.kind.mend or f.upheld)
        and not f.set_aside
        and not withheld.intersection(f.actions)
        and not (voided and f.code == "growth-mismatch")
    ]
    return PublicTurn(
        player=turn.player,
        realm=turn.name,
        actions=[
            _action(action, action.entry.number in withheld, action.entry.number in doubted) for action in turn.actions
        ],
        notes=notes,
        growth=dict(turn.growth) if turn.growth_is_settled and not voided else None,
        new_ruler=turn.turn.ruler_steps_down,
    )
