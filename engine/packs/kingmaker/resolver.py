"""Resolves a month of the kingdom, put together from everyone's posts and worked through in the rules' order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from engine.findings import Verdict
from engine.ledger.stated_facts import last_of_each
from engine.packs.kingmaker.actions import gold, improvements, leaders, modifiers, other, taxes, upkeep
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import ActionId
from engine.packs.kingmaker.phases import balances, month, sequence
from engine.packs.kingmaker.state import RUNNING_TOTALS, MonthTally, State
from engine.resolve.handler import ActionHandler
from engine.resolve.sequential import SequentialResolver
from engine.resolve.state import RoundState
from engine.turns.turn import Turn
from engine.verdicts.results import TOLD_AS_NEWS, News
from grammar.reading import Stated


class Resolver(SequentialResolver):
    state: State
    state_type = State
    handler_types: ClassVar[Mapping[str, type[ActionHandler]]] = {
        "stability": upkeep.StabilityCheck,
        "consumption": upkeep.Consumption,
        "items": upkeep.UpkeepStep,
        "hex-loss": upkeep.HexLoss,
        "assassin": upkeep.Assassin,
        "leader": leaders.LeaderActions,
        "claim": improvements.ClaimHex,
        "build": improvements.BuildInCity,
        **dict.fromkeys(("road", "develop"), improvements.DevelopHex),
        **dict.fromkeys(("leadership", "edict"), other.Edict),
        "deposit": gold.Deposit,
        "withdrawal": gold.Withdrawal,
        "sale": gold.ItemSale,
        "waiver": taxes.TaxWaiver,
        "tax": taxes.EconomyCheck,
        "festival": taxes.Festival,
        "tax-unrest": taxes.TaxUnrestCheck,
        "event": other.KingdomEvent,
        "modifier": modifiers.ModifierExpiry,
        "keep-labor": other.KeepLabor,
        "skip": other.SkipStep,
    }

    def stated_facts(self, turn: Turn) -> Sequence[Stated]:
        """Returns the opening figures. Only the month's first post can know the running totals."""
        facts = [
            replace(fact, key=(self.state.kingdom_name,)) if fact.table == "kingdom" else fact
            for post in reversed(turn.posts)
            for fact in post.reading.stated
            if not fact.after and (self.state.post_ids[:1] in ([], [post.id]) or fact.column not in RUNNING_TOTALS)
        ]
        return last_of_each(facts)

    def in_order(self) -> Iterator[ActionHandler]:
        """Yields the steps month by month in the rules' order, whoever posted first."""
        state, hex_loss = self.state, sequence.rank(ActionId.HEX_LOSS, self.pack) or 0
        for index, number in enumerate(sorted({step.month for step in state.handlers(KingmakerHandler)}) or [0]):
            if index:
                month.end_month(state)
                state.tally = MonthTally()
            steps = state.steps_in(number, KingmakerHandler)
            ranks = {step: sequence.rank(step.step_id, self.pack) or 0 for step in steps}
            for step in sorted(steps, key=ranks.__getitem__):
                if ranks[step] >= hex_loss:
                    month.settle_upkeep(state, steps)
                sequence.mark_if_repeat(step)
                yield step
            month.settle_upkeep(state, steps)
            sequence.review_posts(state, steps)
            month.ask_for_tax_unrest(state, number)

    def check(self, handler: ActionHandler) -> None:
        if not (isinstance(handler, KingmakerHandler) and handler.is_repeat):
            handler.check()

    def apply_result(self, handler: ActionHandler) -> None:
        """Applies a step, and reports it as news, so that the closer has the month's order and not the posters'."""
        assert isinstance(handler, KingmakerHandler)
        if handler.verdict is Verdict.INVALID:
            self.state.uncertain.update(RUNNING_TOTALS)
        if not handler.is_repeat:
            super().apply_result(handler)
            if handler.verdict is not Verdict.INVALID:
                self.state.tally.done.append(handler)
            balances.compare_wealth_left(handler)
        pattern = handler.entry.rule.sentences.get(handler.sentence_key or handler.verdict)
        handler.details["kingdom"] = self.state.kingdom_name
        if handler.verdict in (Verdict.SUCCESS, Verdict.FAILURE) or (pattern and handler.verdict is Verdict.PENDING):
            if pattern and not handler.is_repeat:
                self.state.news.append(News(handler.entry.rule.event, pattern, dict(handler.details)))
                if isinstance(handler, leaders.LeaderActions) and handler.count == 1 and not handler.entry.is_hidden:
                    self.state.add_asides(deed=[handler.mention.text])
            handler.sentence_key = TOLD_AS_NEWS

    def review(self) -> None:
        balances.compare_closing_figures(self.state)

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        if any(step.verdict is Verdict.GM_DECIDES for step in self.state.handlers(taxes.EconomyCheck)):
            self.state.tally.labor = None
        elif isinstance(true, State) and (rest or any(handler.action.id == ActionId.TAX for handler in handlers)):
            self.state.tally.labor = true.tally.labor

    def upkeep(self) -> None:
        if self.state.handlers(KingmakerHandler) or self.state.closing.has(self.state.kingdom):
            month.end_round(self.state)
