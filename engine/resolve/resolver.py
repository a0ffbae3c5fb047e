"""Resolves one round for all realms at once, so that the order of posting does not matter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from engine.crashes import crash_finding, make_unknown, rows_written_by
from engine.findings import Verdict
from engine.ledger.realm import write_realm
from engine.ledger.reshaping import fill_first_values
from engine.resolve.handler import UNDECIDED, ActionHandler
from engine.resolve.inputs import RoundInputs
from engine.resolve.outlook import Outlook
from engine.resolve.realm_carryover import realm_after_round
from engine.resolve.rivals import settle_rivals
from engine.resolve.state import RoundState
from engine.rules.table_schema import REALMS, REGIONS
from engine.turns.apply_rulings import finding_as_ruled
from engine.turns.outcome import AuditedRoll, needs_roll
from engine.turns.standing_orders import StandingOrder, orders_of
from engine.turns.struck_lines import with_strike_question
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import JudgedAction, JudgedTurn, News
from engine.verdicts.verdicts import judge_turn, left_to_gm
from grammar.reading import SideOrder


class RoundResolver:
    """Takes the actions of a round through rolls, checks, contests, results and upkeep.

    A pack's subclass names its `state_type` and, by action id, its `handler_types`. It overrides the steps that its
    rules need. Handlers never see the resolver, only its `state`.
    """

    state_type: type[RoundState] = RoundState
    handler_types: ClassVar[Mapping[str, type[ActionHandler]]] = {}
    default_handler: type[ActionHandler] = ActionHandler

    def __init__(self, inputs: RoundInputs) -> None:
        self.pack, self.state = inputs.pack, self.state_type(inputs)
        fill_first_values(inputs.opening, [self.pack.tables[REALMS]], inputs.round or 1)
        self.complete_opening()
        self.state.begin()
        turns = self.state.turns
        self.state.orders = {player: self._orders_of(turn) for player, turn in turns.items()}
        self.handlers_of = {p: [self._new_handler(turn, entry) for entry in turn.entries] for p, turn in turns.items()}
        self.all_handlers = [handler for own in self.handlers_of.values() for handler in own]
        self.state.set_handlers(self.handlers_of)

    def complete_opening(self) -> None:
        """Adds to the opening ledger what the posts or the rules give, before any handler reads it."""

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        return self.handler_types.get(entry.action.id, self.default_handler)

    def check(self, handler: ActionHandler) -> None:
        """Checks one action. A pack adds here what holds for all of its actions."""
        handler.check()

    def settle_contests(self) -> None:
        """Settles what depends on several realms' actions."""
        settle_rivals(self.all_handlers)

    def apply_results(self) -> None:
        self.for_each(self.all_handlers, self.apply_result)

    def upkeep(self) -> None:
        """Writes what happens between this round and the next."""

    def outlook(self, player: str) -> Outlook:
        """Returns what a realm can count on as the round opens, for its page on the players' site."""
        return Outlook()

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        """Takes from the true round what `upkeep` needs of results that are now public, and that no table holds.

        It is called on the round as the players know it. `handlers` are public, and with `rest` so are other results.
        """

    def apply_result(self, handler: ActionHandler) -> None:
        writer = handler.writer()
        try:
            if handler.verdict is not Verdict.INVALID:
                handler.on_attempt(replace(writer, sure=True))
            if handler.may_succeed:
                handler.on_success(writer)
            if handler.verdict in (Verdict.FAILURE, *UNDECIDED):
                handler.on_failure(writer)
        except Exception:
            self._leave_unknown(handler)
            raise
        if handler.entry.is_hidden and handler.is_noticed:
            # Only the place and the victim: no other detail is safe from naming the author.
            public = {name: handler.details.get(name, "") for name in ("where", "other", "thing")}
            self.state.news.append(News(handler.entry.rule.event, handler.entry.rule.sentences["secret"], public))

    def _leave_unknown(self, handler: ActionHandler) -> None:
        """Makes unknown what an action that broke has written, and what it would most likely have."""
        closing = self.state.closing
        target = [closing.row(REGIONS, handler.action.region)] if REGIONS in closing.tables else []
        make_unknown(handler.writer(), [handler.realm, *target, *rows_written_by(handler.writer())])

    def _new_handler(self, turn: Turn, entry: Entry) -> ActionHandler:
        try:
            return self.handler_type(turn, entry)(self.state, turn, entry)
        except Exception as error:
            handler = ActionHandler(self.state, turn, entry)
            handler.findings.append(crash_finding(entry.rule.name, error, (entry.number,)))
            self._leave_unknown(handler)
            return handler

    def _orders_of(self, turn: Turn) -> list[StandingOrder[SideOrder]]:
        try:
            return list(orders_of(turn))
        except Exception as error:
            self.state.add_note(turn.realm.player, crash_finding("non-action", error))
            return []

    def for_each(self, handlers: Iterable[ActionHandler], step: Callable[[ActionHandler], object]) -> None:
        """Runs a step on each handler. A crash becomes a finding on that action, and the rest go on."""
        for handler in list(handlers):
            first, own = len(self.state.news), list(handler.news)
            try:
                step(handler)
            except Exception as error:
                handler.findings.append(crash_finding(handler.entry.rule.name, error, (handler.entry.number,)))
                self.state.changed.add(handler.player)
            handler.news = own + self.state.news[first:]

    def guard(self, what: str, step: Callable[[], object], player: str | None = None) -> None:
        """Runs a step for one realm or for all. If it breaks, the figures of those realms become unknown."""
        try:
            step()
        except Exception as error:
            self.state.findings.append(crash_finding(what, error))
            realms = [self.state.closing.row(REALMS, each) for each in ([player] if player else self.state.turns)]
            make_unknown(self.state.writer(f"the {what} check broke"), realms)

    def judge(self) -> None:
        """Brings up to date the verdicts of each turn whose handlers have changed something."""
        for player in sorted(self.state.changed):
            handlers = self.handlers_of[player]
            turn = replace(self.state.turns[player], entries=[handler.entry for handler in handlers])
            rolls = {handler.entry.number: handler.roll for handler in handlers}
            findings = [finding for handler in handlers for finding in handler.findings]
            outcomes = {handler.entry.number: handler.outcome for handler in handlers if handler.outcome}
            try:
                judged = judge_turn(turn, rolls, findings, outcomes)
            except Exception as error:
                judged = left_to_gm(turn, error)
            self.state.judged[player] = judged
            for handler, action in zip(handlers, judged.actions, strict=True):
                handler.verdict, handler.ruled = action.verdict, action.ruling is not None
        self.state.changed.clear()

    def _roll(self, handler: ActionHandler) -> None:
        breakdown, entry = handler.modifier_breakdown(), handler.entry
        handler.roll = self.state.dice.audit_roll(entry, handler.turn, breakdown)
        self.state.changed.add(handler.player)
        is_secret = bool(entry.secret_cover and entry.rule.rolled and handler.roll.total is None)
        if is_secret or (handler.turn.realm.played_by_gm and needs_roll(entry) and handler.roll.source is None):
            target = f" (region {entry.action.region})" if entry.action.region else ""
            name = f"secret {entry.rule.name}" if is_secret else entry.rule.name + target
            label, parts = f"{handler.realm_name}, {name}", breakdown.certain
            lacks = breakdown.base_name if breakdown.base is None else None
            key, dice = ("secret" if is_secret else "power", *handler.key), self.pack.settings.dice
            if made := self.state.gm_requests.request_roll(
                key, label, dice, parts, private=entry.is_hidden, lacks=lacks
            ):
                handler.roll = AuditedRoll(made.total, "ruled", made.dice or None, parts=made.parts)

    def run(self) -> list[JudgedTurn]:
        self.resolve()
        return self.finish()

    def resolve(self) -> None:
        """Judges the actions, and writes their results."""
        if first := [handler for handler in self.all_handlers if handler.modifies_other_rolls]:
            self.for_each(first, self._roll)
            self.judge()
        self.for_each((handler for handler in self.all_handlers if not handler.modifies_other_rolls), self._roll)
        self.for_each(self.all_handlers, lambda handler: handler.name_meant())
        self.for_each(self.all_handlers, self.check)
        self.judge()
        open_to_contest = (h for h in self.all_handlers if h.may_succeed and not (h.ruled or h.awaits_name))
        self.for_each(open_to_contest, lambda handler: handler.contest())
        self.judge()
        self.guard("contest", self.settle_contests)
        self.judge()
        self.guard("result", self.apply_results)
        self.judge()

    def finish(self) -> list[JudgedTurn]:
        """Carries the realms over to the next round, and returns the turns."""
        for judged in self.state.judged.values():
            if not judged.turn.realm.is_organization:
                self.carry_over(judged)
        self.guard("upkeep", self.upkeep)
        return [self._finished(self.state.judged[player]) for player in self.state.turns]

    def carry_over(self, judged: JudgedTurn) -> None:
        """Writes a realm's new scores and spent specials in the closing ledger."""
        writer = self.state.writer("the turn", next((post.id for post in judged.turn.posts), None))
        before, now = (ledger.row(REALMS, judged.player) for ledger in (self.state.opening, self.state.closing))

        def write() -> None:
            realm = realm_after_round(judged)
            if now.facts.get("title") is not before.facts.get("title") and realm.title == judged.turn.realm.title:
                # An action's effect has set it.
                realm = replace(realm, title=now.text("title"))
            write_realm(realm, writer, self.pack)

        self.guard("turn", write, judged.player)

    def _finished(self, judged: JudgedTurn) -> JudgedTurn:
        actions = list(judged.actions)
        for index, handler in enumerate(self.handlers_of[judged.player]):
            try:
                actions[index] = self._described(handler, actions[index])
            except Exception as error:
                self.state.add_note(judged.player, crash_finding(handler.entry.rule.name, error))
        notes = [*self.state.notes[judged.player], *self.state.dice.other_findings(judged.player)]
        notes = with_strike_question([finding_as_ruled(finding, judged.turn) for finding in notes], judged.turn)
        findings = [finding.advised(self.pack.advice) for finding in (*judged.findings, *notes)]
        return replace(judged, actions=actions, findings=findings)

    def _described(self, handler: ActionHandler, action: JudgedAction) -> JudgedAction:
        """Returns the judged action with what its handler has for the reports."""
        meant, kind = handler.name_meant(), handler.entry.rule.names
        unchecked = (*action.unchecked, *handler.unchecked) if handler.may_succeed and not handler.ruled else ()
        is_announced = handler.entry.secret_cover and not handler.entry.private and handler.is_noticed
        return replace(
            action,
            unchecked=tuple(dict.fromkeys(unchecked)),
            named={kind: meant} if kind and meant else {},
            sums=tuple(handler.sums),
            sentence_key=handler.sentence_key,
            details=dict(handler.details),
            defences=tuple(handler.defences),
            announced=tuple(news.bare.text for news in handler.news) if is_announced else (),
        )
