"""One month of the kingdom, put together from everyone's posts and worked through in the rules' order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from engine.findings import Finding, Verdict
from engine.ledger.stated_facts import last_of_each
from engine.packs.kingmaker.actions import gold, leaders, modifiers, taxes, upkeep
from engine.packs.kingmaker.actions import improvements as works
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.ids import KINGDOM
from engine.packs.kingmaker.phases import sequence
from engine.packs.kingmaker.state import MonthTally, State
from engine.resolve.handler import ActionHandler
from engine.resolve.priced import balance, set_balance
from engine.resolve.sequential import SequentialResolver
from engine.resolve.state import RoundState
from engine.rules.catalogue import exact, figure
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import TOLD_AS_NEWS, News
from grammar.reading import Stated

_STEPS: dict[str, type[KingmakerHandler]] = {
    "stability": upkeep.Stability,
    "consumption": upkeep.Consumption,
    "items": upkeep.UpkeepStep,
    "hex-loss": upkeep.HexLoss,
    "assassin": upkeep.Assassin,
    "leader": leaders.Leader,
    "leadership": upkeep.Edict,
    "claim": works.Claim,
    "build": works.Build,
    "road": works.Develop,
    "develop": works.Develop,
    "edict": upkeep.Edict,
    "deposit": gold.Deposit,
    "withdrawal": gold.Withdrawal,
    "sale": gold.Sale,
    "waiver": taxes.Waiver,
    "tax": taxes.Tax,
    "festival": taxes.Festival,
    "tax-unrest": taxes.TaxUnrest,
    "event": upkeep.Event,
    "modifier": modifiers.Expiry,
    "keep-labor": upkeep.KeepLabor,
    "skip": upkeep.Skip,
}
_MOVING = ("size", "unrest", "wealth", "labor", "gp")


class Resolver(SequentialResolver):
    state: State
    state_type = State
    handler_types = _STEPS

    @property
    def steps(self) -> list[KingmakerHandler]:
        return self.state.handlers(KingmakerHandler)

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        return _STEPS[entry.action.id]

    def stated(self, turn: Turn) -> Sequence[Stated]:
        """Only the month's first post can know how the treasury opened. Closing figures are for `review`."""
        facts = [
            replace(fact, key=(self.state.kingdom_name,)) if fact.table == "kingdom" else fact
            for post in reversed(turn.posts)
            for fact in post.reading.stated
            if not fact.after and (self.state.post_ids[:1] in ([], [post.id]) or fact.column not in _MOVING)
        ]
        return last_of_each(facts)

    def _look_at_unrest(self) -> None:
        """Step 4 of Upkeep needs no order."""
        unrest, self.state.tally.hex_loss_settled = self.state.kingdom.number("unrest"), True
        in_play = any(step.entry.rule.event == "upkeep" for step in self.steps) or self.state.closed
        if unrest is not None and in_play and not self.state.no_upkeep_reason:
            self.state.tally.loses_hex = unrest >= self.pack.figures["unrest"]["loses_hex"]
        if self.state.tally.loses_hex:
            self.state.writer("Unrest").add(self.state.kingdom, "size", -1)
            self.state.add_news(
                "hex_lost",
                kingdom=KINGDOM.lower() if self.state.kingdom_name == KINGDOM else self.state.kingdom_name,
                level=unrest,
            )

    def _original(self, step: KingmakerHandler) -> KingmakerHandler | None:
        """The step of another post that this one only restates."""

        def gist(each: KingmakerHandler) -> object:
            sums = [(f.name, f.value, f.about) for f in each.told.named("wealth", "labor", "gp", "site")]
            rolls = [check.roll.total for check in each.told.checks]
            return each.action.thing, rolls or (each.action.id == "consumption") or sums or each.action.wording

        others = (
            other
            for other in [s for s in self.state.tally.done_of(KingmakerHandler) if s.action.id == step.action.id]
            if other.entry.post is not step.entry.post
        )
        return next((other for other in others if gist(other) == gist(step)), None)

    def _admit(self, step: KingmakerHandler) -> None:
        if self._original(step):
            step.repeats = True
            step.add_finding("repeat-target", "info", "Another post has this step already, so it counts once.")
        elif step.action.id in self.pack.figures["once"] and (
            earlier := [s for s in self.state.tally.done_of(KingmakerHandler) if s.action.id == step.action.id]
        ):
            step.repeats = True
            if step.told.checks or step.entry.post is not earlier[0].entry.post:
                step.violation(f"This month's {step.entry.rule.name} is made already.", sure=False, code="over-limit")

    def in_order(self) -> Iterator[ActionHandler]:
        """By the rules' order, whoever posted first."""
        unrest_step = next(n for n, names in enumerate(self.pack.figures["order"]) if "hex-loss" in names)
        for index, month in enumerate(sorted({step.month for step in self.steps}) or [0]):
            if index:
                self._turn_over()
                self.state.tally = MonthTally()
            for step in sorted(self.state.steps_in(month, KingmakerHandler), key=lambda step: sequence.rank(step) or 0):
                if (sequence.rank(step) or 0) >= unrest_step and not self.state.tally.hex_loss_settled:
                    self._look_at_unrest()
                self._admit(step)
                yield step
            if not self.state.tally.hex_loss_settled:
                self._look_at_unrest()
            self._review_posts(month)
            self._ask_for_tax_unrest(month)

    def check(self, handler: ActionHandler) -> None:
        if not (isinstance(handler, KingmakerHandler) and handler.repeats):
            handler.check()

    def _compare_balance(self, step: KingmakerHandler) -> None:
        """Only where the post's own opening figure and its own steps, in their order, are all that made it."""
        posted, due, post = step.told.wealth_left, balance(self.state.kingdom, "wealth"), step.entry.post
        opening = self.state.opening_kingdom
        # The base game gives a calm kingdom a Build Point, which a post may count without a word.
        calm = self.pack.figures["presets"]["calm_bp"] * (
            not opening.number("unrest") and bool(self.state.tally.has_done("stability"))
        )
        if posted is None or due is None or posted <= due + calm or "wealth" in self.state.uncertain:
            return
        opened = [exact(fact.text) for fact in post.reading.stated if fact.column == "wealth" and not fact.after]
        earlier = [
            other
            for other in self.state.steps_in(step.month, KingmakerHandler)
            if self.state.posted_order(other) <= self.state.posted_order(step)
        ]
        clean = all(other.entry.post is post and not other.findings for other in earlier)
        if clean and {*earlier} == {*self.state.tally.done} and opened == [balance(opening, "wealth")]:
            step.misstates(f"That leaves {figure(due)} Wealth, but the post says {figure(posted)}.")

    def apply_result(self, handler: ActionHandler) -> None:
        """Results are told as news, so that the closer has them in the month's order and not by poster."""
        assert isinstance(handler, KingmakerHandler)
        if handler.verdict is Verdict.INVALID:
            self.state.uncertain |= {*_MOVING}
        if not handler.repeats:
            super().apply_result(handler)
            self.state.tally.done += [handler] * (handler.verdict is not Verdict.INVALID)
            self._compare_balance(handler)
        pattern = handler.entry.rule.sentences.get(handler.sentence_key or handler.verdict)
        handler.details["kingdom"] = self.state.kingdom_name
        if handler.verdict in (Verdict.SUCCESS, Verdict.FAILURE) or (pattern and handler.verdict is Verdict.PENDING):
            if pattern and not handler.repeats:
                self.state.news.append(News(handler.entry.rule.event, pattern, dict(handler.details)))
            handler.sentence_key = TOLD_AS_NEWS

    def _review_posts(self, month: int) -> None:
        everyone = self.state.steps_in(month, KingmakerHandler)
        for _, group in groupby(everyone, key=lambda step: step.entry.post.id):
            steps = list(group)
            ends = any(fact.after for fact in steps[0].entry.post.reading.stated)
            if fault := sequence.out_of_order(steps, self.pack):
                self.state.add_note(steps[0].player, fault)
            due = None if self.state.no_upkeep_reason else self.state.kingdom.number("consumption")
            for message in sequence.left_out(
                steps, everyone, self.state.tally, due, bool(self.state.is_tax_unrest_due), ends
            ):
                self.state.add_note(steps[0].player, Finding("needs-unmet", "warning", message))

    def _ask_for_tax_unrest(self, month: int) -> None:
        """Anyone may post the check, so it is nobody's fault that none has."""
        steps = self.state.steps_in(month, KingmakerHandler)
        named = {step.action.id for step in steps}
        told = any(f.column == "unrest" and f.after for step in steps for f in step.entry.post.reading.stated)
        if not self.state.closed or not self.state.is_tax_unrest_due or "tax-unrest" in named or told:
            return
        text = "The treasury gained Wealth, and nobody made the Tax Unrest check. Does the kingdom pass it?"
        answer, writer = (
            self.state.gm_requests.ask(("tax unrest", month), text, "yes", "no"),
            self.state.writer("Tax Unrest"),
        )
        if answer != "yes":
            writer.uncertain_if(answer is None).add(self.state.kingdom, "unrest", self.pack.figures["unrest"]["tax"])

    def review(self) -> None:
        """Only the last post's closing figures are the month's. They also fill in what is not known."""
        last = max(self.steps, key=self.state.posted_order, default=None)
        for fact in last.entry.post.reading.stated if last else ():
            if last is None or not fact.after or fact.column not in _MOVING:
                continue
            due = self.state.tally.labor if fact.column == "labor" else balance(self.state.kingdom, fact.column)
            column = self.pack.tables["kingdom"].columns[fact.column]
            if due is None:
                if fact.column not in self.state.kingdom.facts and fact.column != "labor":
                    set_balance(
                        self.state.writer("as stated", last.entry.post.id),
                        self.state.kingdom,
                        fact.column,
                        Fraction(fact.text),
                    )
                continue
            faulted = any(f.severity != "info" for step in self.steps for f in step.findings)
            if faulted:
                return
            sure = fact.column not in self.state.uncertain or (
                fact.column == "labor" and not self.state.tally.has_done("event")
            )
            if finding := sequence.compare_ending(fact.column, column.name, fact.text, due, sure):
                self.state.add_note(last.player, finding)

    def _turn_over(self) -> None:
        writer = self.state.writer("the end of the month")
        if unused := balance(self.state.kingdom, "labor"):
            self.state.add_news("lapsed", labor=figure(unused))
        set_balance(writer, self.state.kingdom, "labor", self.state.tally.labor)
        writer.add(self.state.kingdom, "month", 1)

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        if any(step.action.id == "tax" and step.verdict is Verdict.GM_DECIDES for step in self.steps):
            self.state.tally.labor = None
        elif isinstance(true, State) and (rest or any(handler.action.id == "tax" for handler in handlers)):
            self.state.tally.labor = true.tally.labor

    def upkeep(self) -> None:
        if not self.steps and not self.state.closing.has(self.state.kingdom):
            return
        self._turn_over()
        writer = self.state.writer("terraforming")
        for row in self.state.closing.where("hexes", "ready", self.state.round + 1):
            writer.set(row, "terrain", row.text("becomes"))
            writer.set(row, "becomes", "")
            writer.exclude(row, "works", self.pack.catalogue["work"]["camp"].name)
            self.state.add_news("terraformed", hex=row.name)
        for table in ("modifiers", "secrets"):
            modifiers.roll_for_expiry(self.state, table)
        columns = self.pack.tables["kingdom"].columns
        known = [
            (columns[name].name, balance(self.state.kingdom, name)) for name in ("size", "unrest", "wealth", "labor")
        ]
        if figures := ", ".join(f"{name} {figure(value)}" for name, value in known if value is not None):
            self.state.add_news("state", kingdom=self.state.kingdom_name, figures=figures)
