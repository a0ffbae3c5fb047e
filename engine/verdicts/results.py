"""The results of judging: of an action, a turn and a round."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from engine.checks.growth import earned_increases
from engine.evidence.edits import Edit
from engine.findings import Finding, Verdict, actions_with_effect
from engine.fronts import FrontAsRead
from engine.gm_requests import Question, RequestedRoll, Sum
from engine.ledger.ledger import Ledger
from engine.rounds.rounds import Round
from engine.rulings import Ruling
from engine.turns.outcome import AuditedRoll
from engine.turns.turn import Entry, Turn

# The `sentence_key` of an action whose result the closer takes from a piece of `News`.
TOLD_AS_NEWS = "news"


@dataclass(frozen=True)
class Defence:
    """A player's roll against another's action. It `is_hidden` if the others do not know of that player's stake."""

    player: str
    roll: Sum
    is_hidden: bool = False


@dataclass(frozen=True)
class JudgedAction:
    """An action with its verdict. `tn` is its target number, and `ruling` is the GM's, if the GM gave the verdict.

    `named` is what its line names, by kind, such as {"realm": "Slag"}. `announced` is what all players are told of it,
    if it is secret.
    """

    entry: Entry
    roll: AuditedRoll
    verdict: Verdict
    tn: int | None
    unchecked: tuple[str, ...] = ()
    waits_for: str | None = None
    named: Mapping[str, str] = field(default_factory=dict)
    ruling: Ruling | None = None
    sums: tuple[Sum, ...] = ()
    sentence_key: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    defences: tuple[Defence, ...] = ()
    announced: tuple[str, ...] = ()


@dataclass(frozen=True)
class News:
    """A public result that is no single action's: a battle, a deal, a succession, or what came of a secret.

    A pattern that gives a figure from the sums has another, `without_sums`. `front` is the place that a war is for.
    `asides` are further facts that only the closer tells, such as a side's allies. No stored code rests on them.
    """

    event: str
    pattern: str
    values: Mapping[str, str]
    sums: tuple[Sum, ...] = ()
    without_sums: str | None = None
    front: str | None = None
    asides: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)

    @property
    def bare(self) -> "News":
        """The same result, with nothing of how it was worked out."""
        pattern = self.without_sums or self.pattern
        values = {name: value for name, value in self.values.items() if f"{{{name}}}" in pattern}
        return News(self.event, pattern, values, front=self.front)

    @property
    def text(self) -> str:
        """The sentence as plain text. What the closer leaves to the GM stands in brackets."""

        def filled(field: re.Match[str]) -> str:
            return f"[{field[2]}]" if field[1] else self.values.get(field[2], "")

        return " ".join(re.sub(r"\{(gm:)?([^{}]*)\}", filled, self.pattern).split())


@dataclass(frozen=True)
class JudgedTurn:
    """A turn with its verdicts and findings. `growth` is the increases that it earns, by attribute."""

    turn: Turn
    actions: Sequence[JudgedAction]
    growth: Mapping[str, int]
    findings: Sequence[Finding]
    edits: Sequence[Edit] = ()
    seen_since_close: bool = True

    @property
    def in_question(self) -> set[int]:
        """The numbers of the actions that a finding leaves to the GM."""
        return actions_with_effect(self.findings, Verdict.GM_DECIDES)

    @property
    def sure_growth(self) -> dict[str, int]:
        """The increases that stand even if the GM rules against every action in question."""
        doubted = self.in_question
        return earned_increases(
            self.turn, [Verdict.INVALID if a.entry.number in doubted else a.verdict for a in self.actions]
        )

    @property
    def growth_is_settled(self) -> bool:
        """Whether no ruling that is still to come can change the increases."""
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
class KnownRound:
    """A round as it was judged from only what the players know.

    What a secret makes come out differently is withheld: actions by player and number, increases by player, and news.
    It `has_untrue_news` if its upkeep, which follows what the players know, is not that of the true round.
    """

    turns: Sequence[JudgedTurn]
    news: Sequence[News]
    opening: Ledger
    closing: Ledger
    rolls_owed: Sequence[RequestedRoll]
    fronts: Sequence[FrontAsRead]
    withheld: frozenset[tuple[str, int]] = frozenset()
    growth_withheld: frozenset[str] = frozenset()
    news_withheld: bool = False
    has_untrue_news: bool = False


@dataclass(frozen=True)
class LateChange:
    """A change to a post after its round's close. `at` is when it was marked or seen."""

    round: int
    player: str
    message: str
    needs_gm: bool
    at: datetime | None


@dataclass(frozen=True)
class JudgedRound:
    """A round as the GM sees it. `known` is the same round as the players know it.

    `findings` are about the round as a whole, and `closed` is whether its close has passed. `earlier` are the late
    changes in the rounds before it on which the GM has not ruled. `open_for` has the players' own deadlines that are
    still running after the close; no roll is owed and no battle is fought until they have passed. `handed_over`
    has the former player of each one who takes a realm over in this round.
    """

    round: Round
    closed: bool
    turns: Sequence[JudgedTurn]
    findings: Sequence[Finding]
    opening: Ledger
    closing: Ledger
    news: Sequence[News]
    rolls_owed: Sequence[RequestedRoll]
    questions: Sequence[Question]
    known: KnownRound
    fronts: Sequence[FrontAsRead]
    earlier: Sequence[LateChange] = ()
    open_for: Mapping[str, datetime] = field(default_factory=dict)
    handed_over: Mapping[str, str] = field(default_factory=dict)

    @property
    def players_turns(self) -> list[JudgedTurn]:
        """The turns without those of the powers that the GM plays."""
        return [turn for turn in self.turns if not turn.turn.realm.played_by_gm]
