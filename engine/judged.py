"""A round as it was judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.checks.growth import earned
from engine.edits import Edit
from engine.findings import Finding, Verdict
from engine.ledger import Ledger
from engine.outcome import Throw
from engine.owed import OwedRoll, Question, Sum
from engine.rounds import Round
from engine.rulings import Ruling
from engine.turn import Entry, Turn

# The `tell` of an action whose result the closer takes from a piece of `News`.
TOLD_AS_NEWS = "news"


@dataclass(frozen=True)
class JudgedAction:
    entry: Entry
    throw: Throw
    verdict: Verdict
    tn: int | None
    unchecked: tuple[str, ...] = ()
    waits_for: str | None = None
    target_realm: str | None = None
    faith: str | None = None
    ruling: Ruling | None = None
    sums: tuple[Sum, ...] = ()
    tell: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class News:
    """A public result that is no single action's: a battle, a deal, a succession, or what came of a secret."""

    event: str
    pattern: str
    values: Mapping[str, str]
    sums: tuple[Sum, ...] = ()


@dataclass(frozen=True)
class JudgedTurn:
    turn: Turn
    actions: Sequence[JudgedAction]
    growth: Mapping[str, int]
    findings: Sequence[Finding]
    edits: Sequence[Edit] = ()
    seen_since_close: bool = True

    @property
    def in_question(self) -> set[int]:
        """The numbers of the actions that a finding leaves to the GM."""
        return {
            number for finding in self.findings if finding.effect is Verdict.GM_DECIDES for number in finding.actions
        }

    @property
    def sure_growth(self) -> dict[str, int]:
        """The increases that stand even if the GM rules against every action in question."""
        doubted = self.in_question
        return earned(self.turn, [Verdict.INVALID if a.entry.number in doubted else a.verdict for a in self.actions])

    @property
    def growth_is_settled(self) -> bool:
        return self.sure_growth == self.growth and all(
            a.entry.counted or a.ruling or a.verdict is Verdict.INVALID for a in self.actions
        )

    @property
    def player(self) -> str:
        return self.turn.realm.player

    @property
    def name(self) -> str:
        return self.turn.realm.known_as


@dataclass(frozen=True)
class JudgedRound:
    """`findings` are about the round as a whole. `closed` is whether its close has passed."""

    round: Round
    closed: bool
    turns: Sequence[JudgedTurn]
    findings: Sequence[Finding]
    opening: Ledger
    closing: Ledger
    news: Sequence[News]
    rolls_owed: Sequence[OwedRoll]
    questions: Sequence[Question]
