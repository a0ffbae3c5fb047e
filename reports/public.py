"""The one view of a round that players may see. Every public output is made from it alone.

It is made from the round as judged on what the players know, and holds no doubt about anyone's honesty.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime

from engine.findings import COUNT_CODES, Finding, Severity, Verdict
from engine.gm_requests import RequestedRoll, Sum
from engine.ledger.ledger import Ledger
from engine.rounds.rounds import Round
from engine.secrecy.explored_ledger import without_unexplored
from engine.turns.turn import TAKEN_BACK, Entry
from engine.verdicts.results import TOLD_AS_NEWS, JudgedAction, JudgedRound, JudgedTurn, KnownRound, News
from reports import wording
from reports.fronts import orders_of

# These hold whatever a secret action turns out to be: they are about its post.
_OF_POSTS = (
    "posted-after-close",
    "edited-after-close",
    "edit-time-unknown",
    "post-deleted",
    "posts-unclear",
    TAKEN_BACK,
)
_UPHELD = "The GM has confirmed this; speak to them if you think it is wrong."


@dataclass(frozen=True)
class PublicAction:
    """An action as players may see it. `deed` is the player's wording, and `tell` the key of its sentence.

    `verdict` is None while the GM has yet to look at something that is not public. `orders` repeat its armies as read.
    `event` is its section of the closer. One that is `withdrawn` was taken back by its player.
    """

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
    tell: str | None = None
    details: dict[str, str] = field(default_factory=dict)
    sums: tuple[Sum, ...] = ()
    orders: tuple[str, ...] = ()
    event: str = ""

    @property
    def told_in_closer(self) -> bool:
        """Whether it is in order, but has no verdict for the players: a secret, or a roll against a hidden number."""
        return self.verdict is Verdict.GM_DECIDES and not self.in_question

    withdrawn: bool = False


@dataclass(frozen=True)
class PublicNote:
    """A finding that its player may see. `mend` is the advice on what to do about it."""

    code: str
    severity: Severity
    actions: tuple[int, ...]
    line: str | None
    message: str
    section: str | None
    mend: str


@dataclass(frozen=True)
class PublicTurn:
    """A turn as players may see it. `growth` is None while it depends on the GM."""

    player: str
    realm: str
    actions: list[PublicAction]
    notes: list[PublicNote]
    growth: dict[str, int] | None
    new_ruler: bool
    played_by_gm: bool = False


@dataclass(frozen=True)
class PublicView:
    """A round as players may see it. `news_withheld` is whether a result that they expect is held back.

    `undoubted` are the turns as if the GM had no private finding, for what must not betray one even by its timing. The
    ledgers hold only what players know, and no region that is unexplored as the round ends. Their private and internal
    columns are not for showing. Nor are the `lines` of each player's open actions, by number, which serve to find the
    GM's closer text.
    """

    round: Round
    closed: bool
    turns: list[PublicTurn]
    undoubted: list[PublicTurn]
    news: list[News]
    news_withheld: bool
    opening: Ledger
    closing: Ledger
    rolls: dict[str, RequestedRoll]
    lines: dict[str, dict[int, str]] = field(repr=False, compare=False)
    open_for: dict[str, datetime] = field(default_factory=dict)
    handed_over: dict[str, str] = field(default_factory=dict)


def _holds_for_any_secret(finding: Finding) -> bool:
    return finding.code in _OF_POSTS or (finding.code in COUNT_CODES and finding.effect is Verdict.INVALID)


def _secret_action(entry: Entry, turn: JudgedTurn) -> PublicAction:
    """Returns a secret action from only what was posted, so it looks the same whatever it is and however it went."""
    effects = {f.effect for f in turn.findings if entry.number in f.actions and _holds_for_any_secret(f)}
    rule = entry.rule
    return PublicAction(
        number=entry.number,
        action=rule.id,
        attribute=entry.action.attribute,
        label=rule.name,
        deed="",
        where=None,
        verdict=Verdict.INVALID if Verdict.INVALID in effects else Verdict.GM_DECIDES,
        total=None,
        tn=None,
        waits_for=None,
        in_question=Verdict.GM_DECIDES in effects,
        ruled=False,
    )


def _is_withdrawn(judged: JudgedAction, turn: JudgedTurn) -> bool:
    """Returns whether the GM has voided an order that a later post seems to take back."""
    rulings = (f.ruling for f in turn.findings if f.code == TAKEN_BACK and judged.entry.number in f.actions)
    return judged.verdict is Verdict.INVALID and any(ruling and ruling.kind != "waive" for ruling in rulings)


def _action(judged: JudgedAction, turn: JudgedTurn, in_question: bool) -> PublicAction:
    entry = judged.entry
    if entry.secret:
        return _secret_action(entry, turn)
    # Whether a hidden target number was met is not for players to know.
    hidden = entry.rule.roll == "hidden" and judged.verdict not in (Verdict.INVALID, Verdict.PENDING)
    named = {"other" if kind == "realm" else kind: name for kind, name in judged.named.items()}
    return PublicAction(
        number=entry.number,
        action=entry.action.id,
        attribute=entry.action.attribute,
        label=wording.label(judged),
        deed=entry.action.wording,
        where=wording.target_text(judged),
        verdict=Verdict.GM_DECIDES if hidden else judged.verdict,
        total=judged.roll.total,
        tn=None if entry.rule.roll == "hidden" else judged.tn,
        waits_for=judged.waits_for,
        in_question=in_question,
        ruled=judged.ruling is not None and not hidden,
        tell=None if hidden and judged.sentence_key != TOLD_AS_NEWS else judged.sentence_key,
        details=named | dict(judged.details),
        sums=() if hidden else judged.sums,
        event=entry.rule.event,
        withdrawn=_is_withdrawn(judged, turn),
    )


def _without_result(action: PublicAction) -> PublicAction:
    return replace(
        action, verdict=None, total=None, waits_for=None, in_question=True, tell=None, details={}, sums=(), orders=()
    )


def _is_public(finding: Finding) -> bool:
    return bool(finding.kind.advice or finding.upheld)


def _note(finding: Finding, turn: JudgedTurn, secrets: set[int]) -> PublicNote:
    line = wording.quoted_line(finding, turn) if secrets.isdisjoint(finding.actions[:1]) else None
    section, advice = wording.rulebook_section(finding, turn), finding.kind.advice or _UPHELD
    if finding.code == TAKEN_BACK and finding.upheld and finding.actions:
        return PublicNote(finding.code, "info", finding.actions, line, finding.message, None, "Nothing to mend.")
    return PublicNote(finding.code, finding.severity, finding.actions, line, finding.message, section, advice)


def _turn(turn: JudgedTurn, known: KnownRound) -> PublicTurn:
    secrets = {action.entry.number for action in turn.actions if action.entry.secret}
    private = [finding for finding in turn.findings if finding.kind.advice is None and finding.needs_gm]
    withheld = {n for finding in private for n in finding.actions if n not in secrets or _holds_for_any_secret(finding)}
    withheld |= {number for player, number in known.withheld if player == turn.player}
    voided = turn.player in known.growth_withheld or any(finding.post for finding in private)
    doubted = turn.in_question
    actions = [_action(action, turn, action.entry.number in doubted) for action in turn.actions]
    actions = [replace(action, orders=orders_of(known.fronts, turn.player, action.number)) for action in actions]
    notes = [
        _note(finding, turn, secrets)
        for finding in turn.findings
        if _is_public(finding)
        and not (finding.set_aside or withheld.intersection(finding.actions))
        and not (voided and finding.code == "growth-mismatch")
    ]
    return PublicTurn(
        player=turn.player,
        realm=turn.name,
        actions=[_without_result(action) if action.number in withheld else action for action in actions],
        notes=notes,
        growth=dict(turn.growth) if turn.growth_is_settled and not voided else None,
        new_ruler=turn.turn.ruler_steps_down,
        played_by_gm=turn.turn.realm.played_by_gm,
    )


def public_view(judged: JudgedRound) -> PublicView:
    known = judged.known
    undoubted = (replace(turn, findings=list(filter(_is_public, turn.findings))) for turn in known.turns)
    return PublicView(
        round=judged.round,
        closed=judged.closed,
        turns=[_turn(turn, known) for turn in known.turns],
        undoubted=[_turn(turn, known) for turn in undoubted],
        news=list(known.news),
        news_withheld=known.news_withheld,
        opening=without_unexplored(known.opening, known.closing),
        closing=without_unexplored(known.closing),
        rolls={roll.code: roll for roll in known.rolls_owed if not roll.private},
        lines={t.player: {e.number: e.action.text for e in t.turn.entries if not e.secret} for t in known.turns},
        open_for=dict(judged.open_for),
        handed_over=dict(judged.handed_over),
    )
