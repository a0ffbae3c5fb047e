"""Judges a player's draft, and gives each realm's outlook, from nothing but what the players know."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from engine.dice.modifiers import ModifierBreakdown
from engine.dice.odds import Chances, DueCheck, chances, check_chances
from engine.findings import Finding, Verdict
from engine.fronts import FrontAsRead
from engine.gm_requests import GmRequests, Parts, RequestedRoll, short_code, sum_parts
from engine.ledger.borders import region_finder
from engine.ledger.fog import EXPLORED, is_unexplored
from engine.ledger.ledger import Fact, Ledger, Source
from engine.ledger.realm import realm_of, write_realm
from engine.ledger.writer import LedgerWriter
from engine.pack_loading import resolver_for
from engine.resolve.handler import ActionHandler
from engine.resolve.inputs import round_inputs
from engine.resolve.outlook import Outlook
from engine.resolve.realm_carryover import realm_with_posts
from engine.resolve.resolver import RoundResolver
from engine.rounds.rounds import Round
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, REGIONS
from engine.rulings import Ruling
from engine.setup import Setup
from engine.single_post import OwnDice, empty_dice_log
from engine.turns.merge_posts import make_turn
from engine.turns.outcome import AuditedRoll, needs_roll, target_numbers
from engine.turns.turn import Entry, Turn, TurnPost
from engine.verdicts.results import JudgedTurn
from grammar.reading import Reading


@dataclass(frozen=True)
class ExtraBonus:
    """A bonus that a roll may have besides, with the roll's chances if it does."""

    name: str
    value: int
    chances: Chances | None


@dataclass(frozen=True)
class RollToMake:
    """What a player is to roll for an action. `modifier` and `chances` are None where they are not known.

    `tn` and `great` are the totals that it needs, and `defence` is the roll that it must beat. If the defender may
    let it pass, `chances` are for that case.
    """

    dice: str
    modifier: int | None
    parts: Parts
    tn: int | None
    great: int | None = None
    defence: RequestedRoll | None = None
    is_defence_optional: bool = False
    chances: Chances | None = None
    if_resisted: Chances | None = None
    extras: Sequence[ExtraBonus] = ()


@dataclass(frozen=True)
class JudgedDraft:
    """A draft as a turn, with the roll for each action that may be rolled for, by the action's number."""

    turn: JudgedTurn
    rolls: Mapping[int, RollToMake]
    fronts: Sequence[FrontAsRead]


class _DraftDice(OwnDice):
    """Finds no fault with a roll that is yet to be made, and keeps each action's modifier in `breakdowns`."""

    @cached_property
    def breakdowns(self) -> dict[int, ModifierBreakdown]:
        return {}

    def audit_roll(self, entry: Entry, turn: Turn, breakdown: ModifierBreakdown) -> AuditedRoll:
        self.breakdowns[entry.number], roll = breakdown, super().audit_roll(entry, turn, breakdown)
        findings = tuple(finding for finding in roll.findings if finding.code != "roll-missing")
        return replace(roll, findings=findings, unchecked=roll.unchecked if roll.source else ())


def _check_to_make(check: DueCheck, dice: str) -> RollToMake:
    if check.parts is None:
        return RollToMake(dice, None, (), check.dc)
    modifier = sum_parts(check.parts)
    return RollToMake(dice, modifier, check.parts, check.dc, chances=check_chances(check, dice, modifier))


def _roll_to_make(handler: ActionHandler, breakdown: ModifierBreakdown) -> RollToMake:
    entry, settings, state = handler.entry, handler.pack.settings, handler.state
    claimed = {*breakdown.claimed, *(bonus.source or bonus.text for bonus in entry.action.bonuses)}
    parts = (*breakdown.certain, *(part for part in breakdown.bonuses if part[0] in claimed))
    modifier = None if breakdown.base is None or breakdown.is_roller_unknown else sum_parts(parts)
    dice = settings.improved_dice if breakdown.improved else settings.dice
    defence = state.gm_requests.rolls.get(short_code(state.round, *handler.resist_key))
    is_optional = handler.may_go_unresisted and entry.rule.roll == "target"

    def odds(extra: int = 0, against: RequestedRoll | None = None if is_optional else defence) -> Chances | None:
        # A hidden target number gives none, nor does a defender who is not known.
        is_known = entry.rule.roll == "target" or (entry.rule.roll == "opposed" and against)
        return chances(entry, dice, modifier + extra, against) if is_known and modifier is not None else None

    others = ((name, value) for name, value in breakdown.bonuses if name not in claimed and value > 0)
    return RollToMake(
        dice,
        modifier,
        parts[1:] if modifier is None else parts,
        *((None, None) if entry.rule.roll == "hidden" else target_numbers(entry)),
        defence=defence,
        is_defence_optional=is_optional,
        chances=odds(),
        if_resisted=odds(against=defence) if is_optional and defence else None,
        extras=[ExtraBonus(name, value, odds(value)) for name, value in others],
    )


def _rolls_to_make(resolver: RoundResolver, dice: _DraftDice) -> Iterator[tuple[int, RollToMake]]:
    for handler in resolver.all_handlers:
        if handler.verdict is Verdict.INVALID or handler.entry.secret:
            continue
        if handler.due_check:
            yield handler.entry.number, _check_to_make(handler.due_check, handler.pack.settings.dice)
        elif needs_roll(handler.entry) and (breakdown := dice.breakdowns.get(handler.entry.number)):
            yield handler.entry.number, _roll_to_make(handler, breakdown)


def _mark_unexplored(ledger: Ledger, reading: Reading, number: int) -> set[str]:
    """Marks as unexplored the regions that a draft aims at and the players do not know, whether or not they exist."""
    if REGIONS not in ledger.tables or EXPLORED not in ledger.tables[REGIONS].hidden_while:
        return set()
    rows = map(region_finder(ledger), {action.region for action in reading.actions if action.region})
    unexplored = [row for row in rows if not ledger.has(row) and is_unexplored(ledger, row)]
    for row in unexplored:
        ledger.put(row, {EXPLORED: Fact(False, False, Source("sheet", number))})
    return {row.name for row in unexplored}


def _without_guesses(turn: JudgedTurn, unexplored: set[str]) -> list[Finding]:
    """Returns the findings, with one unmet condition for an action on an unexplored region. The rest are not known."""
    aimed = {action.entry.number for action in turn.actions if action.entry.action.region in unexplored}
    unmet = [finding for finding in turn.findings if finding.code == "needs-unmet" and finding.action in aimed]
    first = {finding.action: finding for finding in reversed(unmet)}
    return [finding for finding in turn.findings if finding not in unmet or finding is first[finding.action]]


@dataclass(frozen=True)
class KnownOpening:
    """A round as it opens for the players, before anyone has posted. It holds no secret and no post, and never changes.

    `rulings` are the GM's modifiers and extra actions for the round.
    """

    pack: Pack
    round: int
    ledger: Ledger
    rulings: Sequence[Ruling]

    @property
    def players(self) -> list[str]:
        return [row.name for row in self.ledger.sorted_rows(REALMS) if not row.flag("retired")]

    def _turn(self, ledger: Ledger, player: str, posts: Sequence[TurnPost]) -> Turn:
        realm = realm_with_posts(realm_of(ledger, player, self.pack), [post.reading for post in posts], self.round)
        write_realm(realm, LedgerWriter(ledger, Source("post", self.round)), self.pack)
        rulings = [ruling for ruling in self.rulings if ruling.player == player]
        return make_turn(self.pack, realm, self.round, False, posts, rulings)

    def _resolver(self, ledger: Ledger, turn: Turn) -> tuple[RoundResolver, _DraftDice]:
        log, round_ = empty_dice_log(Setup(self.pack, rulings=self.rulings)), Round(self.round)
        # As after the close, these requests list the rolls that the defenders would make.
        dice, requests = _DraftDice(log, round_, None), GmRequests(self.round, True, (), (), ())
        inputs = replace(round_inputs(log, round_, None, ledger, [turn]), dice=dice, gm_requests=requests)
        return resolver_for(self.pack)(replace(inputs, is_draft=True)), dice

    def judge_draft(self, player: str, reading: Reading, faults: tuple[Finding, ...] = ()) -> JudgedDraft:
        """Resolves the round with a draft as its only post."""
        ledger = self.ledger.copy()
        unexplored = _mark_unexplored(ledger, reading, self.round)
        turn = self._turn(ledger, player, [TurnPost("", reading, faults=faults)])
        resolver, dice = self._resolver(ledger, turn)
        (judged,) = resolver.run()
        findings = [*_without_guesses(judged, unexplored), *resolver.state.findings]
        return JudgedDraft(
            replace(judged, findings=findings), dict(_rolls_to_make(resolver, dice)), resolver.state.fronts
        )

    def outlook(self, player: str) -> tuple[Turn, Outlook]:
        """Returns a realm's empty turn, and what the realm can count on."""
        ledger = self.ledger.copy()
        turn = self._turn(ledger, player, ())
        return turn, self._resolver(ledger, turn)[0].outlook(player)
