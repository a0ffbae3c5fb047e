"""The base class for the rules of one action."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from engine.checks.wording import refusal
from engine.dice.modifiers import ModifierBreakdown
from engine.dice.odds import DueCheck
from engine.findings import Finding, Severity, Verdict, unmet
from engine.fronts import army_corrections
from engine.gm_requests import Sum
from engine.ledger.ledger import IN_SECRET, Row
from engine.ledger.renaming import present_name
from engine.ledger.writer import LedgerWriter
from engine.resolve.names import PlayerNames
from engine.resolve.state import RoundState
from engine.rules.table_schema import REALMS
from engine.rulings import line_key
from engine.turns.apply_rulings import action_anchor, finding_as_ruled, order_name, ruled_verdict
from engine.turns.outcome import AuditedRoll, Outcome
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import Defence, News
from grammar.reading import Mention

WON = (Verdict.SUCCESS, Verdict.GREAT_SUCCESS)
UNDECIDED = (Verdict.PENDING, Verdict.GM_DECIDES)


class ActionHandler:
    """Checks one posted action and writes its effects. A pack has a subclass for each action that needs code.

    The resolver calls `modifier_breakdown`, `check`, `contest`, `on_attempt`, and then `on_success` or `on_failure`.
    While the verdict is undecided it calls both, with a writer that makes whatever they change unknown. An invalid
    action goes no further than `check`.

    `sentence_key` picks the closer's sentence from the rule's `sentences`, and `details` fill it in. `ruled` is whether
    the GM gave the verdict, and `news` is what this action added to the round's. `names` looks up what its lines name,
    and makes it wait while the GM is asked about one, so look up in `check` all that an effect needs.
    """

    def __init__(self, state: RoundState, turn: Turn, entry: Entry) -> None:
        self.state, self.turn, self.entry = state, turn, entry
        self.opening, self.pack, self.player = state.opening, state.pack, turn.realm.player
        self.action, self.realm_name, self.figures = entry.action, turn.realm.known_as, state.pack.figures
        self.realm: Row = self.opening.row(REALMS, self.player)
        self.roll, self.verdict, self.ruled = AuditedRoll(), Verdict.PENDING, False
        self.outcome: Outcome | None = None
        self.findings: list[Finding] = []
        self.unchecked: list[str] = []
        self.sums: list[Sum] = []
        self.defences: list[Defence] = []
        self.sentence_key: str | None = None
        self.details: dict[str, str] = {}
        self.news: list[News] = []
        self.awaits_name = False
        # For a draft's check: a roll that the rule does not describe, and whether a defender may let it pass.
        self.due_check: DueCheck | None = None
        self.may_go_unresisted = False
        requests = state.gm_requests if entry.counted else None
        line = self.action.wording if self.action.by_gm else self.action.own_text
        self.names = PlayerNames(state.names, requests, self.player, self.realm_name, line, self.wait_for_name)

    def modifier_breakdown(self) -> ModifierBreakdown:
        """Returns what may be added to the action's roll."""
        return self.state.dice.modifier_breakdown(self.entry, self.turn)

    def check(self) -> None:
        """Checks the prerequisites against the opening ledger, with `require` and `violation`."""

    def contest(self) -> None:
        """Settles defenders and consents, for an action that may still succeed."""

    def on_attempt(self, writer: LedgerWriter) -> None:
        """Writes what holds whatever the result, such as a price that is paid to try."""

    def on_success(self, writer: LedgerWriter) -> None:
        """Writes the effects of success."""

    def on_failure(self, writer: LedgerWriter) -> None:
        """Writes the effects of failure."""

    @property
    def is_barred(self) -> bool:
        """Whether a finding so far, which the GM has not set aside, makes it invalid.

        Unlike `verdict`, this is up to date during the checks.
        """
        of_post = (f for f in self.turn.findings if f.post == self.entry.post.id and self.entry.number in f.actions)
        faults = (finding for finding in (*self.findings, *of_post) if finding.effect is Verdict.INVALID)
        if (ruled := ruled_verdict(self.entry, self.turn)) is not None:
            return ruled.value == Verdict.INVALID.value and any(faults)
        return any(finding_as_ruled(fault, self.turn).effect is Verdict.INVALID for fault in faults)

    @property
    def modifies_other_rolls(self) -> bool:
        """Whether its result adds to another roll of the same round, so that it is judged first."""
        return False

    @property
    def contested_target(self) -> Hashable | None:
        """The thing that it gains, if only one realm can gain that in a round."""
        return None

    @property
    def is_noticed(self) -> bool:
        """Whether the rules make its effect public, though it is done in secret. Valid once its result is written."""
        return self.won and "secret" in self.entry.rule.sentences

    @property
    def key(self) -> tuple[object, ...]:
        """What identifies the action in the codes of rolls and questions. Those are stored, so it must not change."""
        twins = [e for e in self.turn.entries if e.action.text == self.action.text]
        key: tuple[object, ...]
        key = self.entry.post.id, line_key(self.action.text), self.entry.place_among(twins), self.action.id
        # Two orders of one kind in a sentence may change places with the reader, so their targets tell them apart.
        peers = (e.action for e in twins if e.action.id == self.action.id and e.action.is_extra <= self.action.is_extra)
        # One post may give the same line to several of the GM's powers.
        key += (self.player,) if self.turn.realm.played_by_gm else ()
        return (*key, order_name(self.action)) if len(set(map(order_name, peers))) > 1 else key

    @property
    def resist_key(self) -> tuple[object, ...]:
        """What identifies the roll that a defender makes against it."""
        return "resist", *self.key

    @property
    def mention(self) -> Mention:
        """The words that say whom or what it is aimed at."""
        return Mention(self.action.wording)

    @property
    def line_mention(self) -> Mention:
        """Its whole line, in which an earlier clause may have named who acts."""
        return Mention(self.action.text)

    @property
    def needs_other_player(self) -> bool:
        """Whether it can do nothing unless its line names another realm."""
        return False

    @cached_property
    def other_player(self) -> str | None:
        """The player whose realm the line names, if it names just one."""
        return self.names.player(self.mention, self.needs_other_player)

    def name_meant(self) -> str | None:
        """Returns the thing of the kind `rule.names` that the line means. A pack adds kinds besides "realm"."""
        player = self.other_player if self.entry.rule.names == "realm" else None
        return player and self.opening.realm_name(player)

    def corrections(self, region: str) -> dict[str, str]:
        """Returns what the GM has corrected of the army that it sends to a region, by the name of each term."""
        ruled = army_corrections(self.turn.rulings, action_anchor(self.entry, self.turn), region)
        return {term: present_name(self.opening, value) for term, value in ruled.items()}

    def wait_for_name(self, message: str) -> None:
        """Makes the action wait, with no fault found in it, until the GM has said what a name means."""
        self.awaits_name = True
        self.add_finding("name-unclear", "info", message, Verdict.PENDING)
        self.wait("the GM's answer on a name")

    @property
    def is_single_post(self) -> bool:
        """Whether its post is checked with no game around it."""
        return self.turn.round is None

    @property
    def won(self) -> bool:
        return self.verdict in WON

    @property
    def may_succeed(self) -> bool:
        """Whether it has succeeded or is undecided."""
        return self.verdict in (*WON, *UNDECIDED)

    @property
    def source(self) -> tuple[str, str]:
        """Its name and its post, as the ledger's history shows them."""
        is_secret = self.entry.is_hidden and not self.entry.post.withheld
        return self.entry.rule.name + (IN_SECRET if is_secret else ""), self.entry.post.id

    def writer(self) -> LedgerWriter:
        """Returns the writer for its effects. An undecided secret hides all, as an unknown value would point at it."""
        writer = self.state.writer(*self.source).uncertain_if(self.verdict in UNDECIDED)
        return replace(writer, hidden=not writer.sure, author=self.player) if self.entry.is_hidden else writer

    def add_finding(
        self, code: str, severity: Severity, message: str, effect: Verdict | None = None, advice: str | None = None
    ) -> None:
        """Adds a finding on the action. `effect` is the verdict that it forces, and `advice` is for this very case."""
        self.findings.append(Finding(code, severity, message, (self.entry.number,), effect, advice=advice))
        self.state.changed.add(self.player)

    def warn(self, message: str, code: str = "wrong-sum") -> None:
        """Adds a warning that leaves the verdict as it is."""
        self.add_finding(code, "warning", message)

    def violation(self, message: str, sure: bool = True, code: str = "needs-unmet", advice: str | None = None) -> None:
        """Makes the action invalid. If that is not `sure`, or the line's reading was a guess, the GM decides."""
        if not self.awaits_name:
            self.findings.append(replace(refusal(code, message, self.entry, sure), advice=advice))
            self.state.changed.add(self.player)

    def require(
        self,
        holds: bool | None,
        condition: str,
        sure: bool = True,
        message: str | None = None,
        *,
        fact: str = "",
        advice: str | None = None,
    ) -> bool:
        """Adds a violation if a condition is false, lists it as unchecked if it is None, and returns if it may hold.

        `condition` follows "only if" and "whether", as in "the region is the realm's own". `fact` follows "By the
        tables," and says what is so instead, as in "region 3 belongs to Birch".
        """
        if holds is None:
            self.unchecked.append(f"whether {condition}")
        elif not holds:
            usual = unmet(self.entry.rule.name, condition, fact)
            self.violation(usual if message is None else message, sure, advice=advice)
        return holds is not False

    def leave_to_gm(self, message: str) -> None:
        """Leaves the verdict to the GM, with no fault of the player's."""
        self.add_finding("value-needed", "info", message, Verdict.GM_DECIDES)

    def set_target_number(self, tn: int | None, great: int | None = None) -> None:
        self.entry = replace(self.entry, targets=(tn, great))
        self.state.changed.add(self.player)

    def needs_total(self, total: int) -> None:
        """Notes the total that a defender or a rival calls for, to tell whether a bonus decides the contest."""
        self.roll = replace(self.roll, needs=max(total, self.roll.needs or total))
        self.state.changed.add(self.player)

    def decide(self, verdict: Verdict, waits_for: str | None = None) -> None:
        """Sets the outcome, in place of the one that its total would earn."""
        self.outcome = Outcome(verdict, waits_for)
        self.state.changed.add(self.player)

    def wait(self, for_what: str) -> None:
        """Makes the action pending."""
        self.decide(Verdict.PENDING, for_what)
