"""One month of the kingdom, put together from everyone's posts and worked through in the rules' order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from engine.dice.answers import answers_by
from engine.findings import Finding, Verdict
from engine.ledger.ledger import Ledger, Row
from engine.ledger.stated_facts import last_of_each
from engine.packs.kingmaker import gold, leaders, modifiers, sequence, taxes, upkeep, works
from engine.packs.kingmaker.bonuses import in_force
from engine.packs.kingmaker.handler import KingmakerHandler, Tally
from engine.packs.kingmaker.reader import KINGDOM
from engine.resolve.handler import ActionHandler
from engine.resolve.inputs import RoundInputs
from engine.resolve.priced import balance, set_balance
from engine.resolve.sequential import SequentialResolver
from engine.resolve.state import RoundState
from engine.resolve.unsplit import Unsplit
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


def _kingdom_key(ledger: Ledger) -> tuple[str, ...]:
    """The GM's row, if posts have made one too."""
    rows = sorted(ledger.rows("kingdom"), key=lambda row: row.name == KINGDOM)
    return rows[0].key if rows else (KINGDOM,)


class Resolver(SequentialResolver, Unsplit):
    """`doubts` are the kingdom's columns that something has changed in a way that was not worked out."""

    def __init__(self, inputs: RoundInputs) -> None:
        ledger, turns = inputs.opening, inputs.turns
        self.key, self.tally, self.doubts = _kingdom_key(ledger), Tally(), set[str]()
        if self.key != (KINGDOM,):
            ledger.drop(ledger.row("kingdom", KINGDOM))
        posts = [post.id for turn in turns for post in turn.posts if post.reading.actions]
        self._posts = sorted(posts, key=inputs.posts.posted_at) if len(posts) > 1 else posts
        # Whoever rolls for the kingdom, the GM's answer on a bonus holds for all.
        self.answers = answers_by(inputs.rulings_so_far, inputs.round, lambda _: KINGDOM).get(KINGDOM, {})
        super().__init__(inputs)
        self.steps = [handler for handler in self.all_handlers if isinstance(handler, KingmakerHandler)]

    @property
    def kingdom(self) -> Row:
        return self.closing.row("kingdom", *self.key)

    @property
    def without_upkeep(self) -> str | None:
        if self.kingdom.number("month") == 1:
            return "in the kingdom's first month"
        return (
            "while the kingdom has no hexes" if self.kingdom.number("size") == 0 and not self.tally.loses_hex else None
        )

    @property
    def owes_tax_unrest(self) -> bool | None:
        if self.pack.chosen("tax_unrest_basis") == "any" and any(self.tally.gained.values()):
            return not self.tally.steps("waiver")
        return None if self.tally.taxed is None else self.tally.taxed > 0

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        return _STEPS[entry.action.id]

    def stated(self, turn: Turn) -> Sequence[Stated]:
        """Only the month's first post can know how the treasury opened. Closing figures are for `review`."""
        facts = [
            replace(fact, key=self.key) if fact.table == "kingdom" else fact
            for post in reversed(turn.posts)
            for fact in post.reading.stated
            if not fact.after and (self._posts[:1] in ([], [post.id]) or fact.column not in _MOVING)
        ]
        return last_of_each(facts)

    def written(self, step: KingmakerHandler) -> tuple[int, int]:
        post = step.entry.post.id
        return self._posts.index(post) if post in self._posts else len(self._posts), step.entry.number

    def handlers_in(self, month: int) -> list[KingmakerHandler]:
        return sorted((step for step in self.steps if step.month == month), key=self.written)

    def has_other_modifiers(self, step: KingmakerHandler) -> bool:
        """Whether anything but the taxes may bear on a Loyalty check."""
        peers = [
            other.told for other in self.handlers_in(step.month) if other is not step and other.action.id != "sale"
        ]
        effects = [f for told in (*peers, step.action.terms["opening"]) for f in told.named("effect")]
        listed = any(row.text("stat") == "loyalty" for row in in_force(self.closing, "modifiers", self.round))
        return (
            listed
            or "other_modifiers" in step.told.says
            or any(f.about == "loyalty" and abs(f.value) < 5 for f in effects)
        )

    def with_secrets(self, step: KingmakerHandler, stat: str, total: int, result: Callable[[int], object]) -> int:
        """The total that counts. The open one stands until the GM, who alone is asked, says otherwise."""
        rows = [row for row in in_force(self.opening, "secrets", self.round) if row.text("stat") == stat]
        true = total + sum(row.number("value") or 0 for row in rows)
        if result(true) == result(total):
            return total
        what = f"{step.realm_name}'s {step.entry.rule.name}"
        text = f"Secret modifiers take {what} from {total} to {true}. Which total counts?"
        if self.gm_requests.ask(("secret total", *step.key), text, "secret", "open") != "secret":
            return total
        self.doubts |= {"wealth", "labor", "unrest"}
        return true

    def _look_at_unrest(self) -> None:
        """Step 4 of Upkeep needs no order."""
        unrest, self.tally.unrest_looked_at = self.kingdom.number("unrest"), True
        in_play = any(step.entry.rule.event == "upkeep" for step in self.steps) or self.closed
        if unrest is not None and in_play and not self.without_upkeep:
            self.tally.loses_hex = unrest >= self.pack.figures["unrest"]["loses_hex"]
        if self.tally.loses_hex:
            self.writer("Unrest").add(self.kingdom, "size", -1)
            self.add_news("hex_lost", kingdom=KINGDOM.lower() if self.key[0] == KINGDOM else self.key[0], level=unrest)

    def _original(self, step: KingmakerHandler) -> KingmakerHandler | None:
        """The step of another post that this one only restates."""

        def gist(each: KingmakerHandler) -> object:
            sums = [(f.name, f.value, f.about) for f in each.told.named("wealth", "labor", "gp", "site")]
            rolls = [check.roll.total for check in each.told.checks]
            return each.action.thing, rolls or (each.action.id == "consumption") or sums or each.action.wording

        others = (other for other in self.tally.steps(step.action.id) if other.entry.post is not step.entry.post)
        return next((other for other in others if gist(other) == gist(step)), None)

    def _admit(self, step: KingmakerHandler) -> None:
        if self._original(step):
            step.repeats = True
            step.add_finding("repeat-target", "info", "Another post has this step already, so it counts once.")
        elif step.action.id in self.pack.figures["once"] and (earlier := self.tally.steps(step.action.id)):
            step.repeats = True
            if step.told.checks or step.entry.post is not earlier[0].entry.post:
                step.violation(f"This month's {step.entry.rule.name} is made already.", sure=False, code="over-limit")

    def in_order(self) -> Iterator[ActionHandler]:
        """By the rules' order, whoever posted first."""
        unrest_step = next(n for n, names in enumerate(self.pack.figures["order"]) if "hex-loss" in names)
        for index, month in enumerate(sorted({step.month for step in self.steps}) or [0]):
            if index:
                self._turn_over()
                self.tally = Tally()
            for step in sorted(self.handlers_in(month), key=lambda step: sequence.rank(step) or 0):
                if (sequence.rank(step) or 0) >= unrest_step and not self.tally.unrest_looked_at:
                    self._look_at_unrest()
                self._admit(step)
                yield step
            if not self.tally.unrest_looked_at:
                self._look_at_unrest()
            self._review_posts(month)
            self._ask_for_tax_unrest(month)

    def check(self, handler: ActionHandler) -> None:
        if not (isinstance(handler, KingmakerHandler) and handler.repeats):
            handler.check()

    def _compare_balance(self, step: KingmakerHandler) -> None:
        """Only where the post's own opening figure and its own steps, in their order, are all that made it."""
        posted, due, post = step.told.wealth_left, balance(self.kingdom, "wealth"), step.entry.post
        opening = self.opening.row("kingdom", *self.key)
        # The base game gives a calm kingdom a Build Point, which a post may count without a word.
        calm = self.pack.figures["presets"]["calm_bp"] * (
            not opening.number("unrest") and bool(self.tally.steps("stability"))
        )
        if posted is None or due is None or posted <= due + calm or "wealth" in self.doubts:
            return
        opened = [exact(fact.text) for fact in post.reading.stated if fact.column == "wealth" and not fact.after]
        earlier = [other for other in self.handlers_in(step.month) if self.written(other) <= self.written(step)]
        clean = all(other.entry.post is post and not other.findings for other in earlier)
        if clean and {*earlier} == {*self.tally.done} and opened == [balance(opening, "wealth")]:
            step.misstates(f"That leaves {figure(due)} Wealth, but the post says {figure(posted)}.")

    def apply_result(self, handler: ActionHandler) -> None:
        """Results are told as news, so that the closer has them in the month's order and not by poster."""
        assert isinstance(handler, KingmakerHandler)
        if handler.verdict is Verdict.INVALID:
            self.doubts |= {*_MOVING}
        if not handler.repeats:
            super().apply_result(handler)
            self.tally.done += [handler] * (handler.verdict is not Verdict.INVALID)
            self._compare_balance(handler)
        pattern = handler.entry.rule.sentences.get(handler.sentence_key or handler.verdict)
        handler.details["kingdom"] = self.key[0]
        if handler.verdict in (Verdict.SUCCESS, Verdict.FAILURE) or (pattern and handler.verdict is Verdict.PENDING):
            if pattern and not handler.repeats:
                self.news.append(News(handler.entry.rule.event, pattern, dict(handler.details)))
            handler.sentence_key = TOLD_AS_NEWS

    def _review_posts(self, month: int) -> None:
        everyone = self.handlers_in(month)
        for _, group in groupby(everyone, key=lambda step: step.entry.post.id):
            steps = list(group)
            ends = any(fact.after for fact in steps[0].entry.post.reading.stated)
            if fault := sequence.out_of_order(steps, self.pack):
                self.add_note(steps[0].player, fault)
            due = None if self.without_upkeep else self.kingdom.number("consumption")
            for message in sequence.left_out(steps, everyone, self.tally, due, bool(self.owes_tax_unrest), ends):
                self.add_note(steps[0].player, Finding("needs-unmet", "warning", message))

    def _ask_for_tax_unrest(self, month: int) -> None:
        """Anyone may post the check, so it is nobody's fault that none has."""
        steps = self.handlers_in(month)
        named = {step.action.id for step in steps}
        told = any(f.column == "unrest" and f.after for step in steps for f in step.entry.post.reading.stated)
        if not self.closed or not self.owes_tax_unrest or "tax-unrest" in named or told:
            return
        text = "The treasury gained Wealth, and nobody made the Tax Unrest check. Does the kingdom pass it?"
        answer, writer = self.gm_requests.ask(("tax unrest", month), text, "yes", "no"), self.writer("Tax Unrest")
        if answer != "yes":
            writer.uncertain_if(answer is None).add(self.kingdom, "unrest", self.pack.figures["unrest"]["tax"])

    def review(self) -> None:
        """Only the last post's closing figures are the month's. They also fill in what is not known."""
        last = max(self.steps, key=self.written, default=None)
        for fact in last.entry.post.reading.stated if last else ():
            if last is None or not fact.after or fact.column not in _MOVING:
                continue
            due = self.tally.labor if fact.column == "labor" else balance(self.kingdom, fact.column)
            column = self.pack.tables["kingdom"].columns[fact.column]
            if due is None:
                if fact.column not in self.kingdom.facts and fact.column != "labor":
                    set_balance(
                        self.writer("as stated", last.entry.post.id), self.kingdom, fact.column, Fraction(fact.text)
                    )
                continue
            faulted = any(f.severity != "info" for step in self.steps for f in step.findings)
            if faulted:
                return
            sure = fact.column not in self.doubts or (fact.column == "labor" and not self.tally.steps("event"))
            if finding := sequence.compare_ending(fact.column, column.name, fact.text, due, sure):
                self.add_note(last.player, finding)

    def _turn_over(self) -> None:
        writer = self.writer("the end of the month")
        if unused := balance(self.kingdom, "labor"):
            self.add_news("lapsed", labor=figure(unused))
        set_balance(writer, self.kingdom, "labor", self.tally.labor)
        writer.add(self.kingdom, "month", 1)

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        if any(step.action.id == "tax" and step.verdict is Verdict.GM_DECIDES for step in self.steps):
            self.tally.labor = None
        elif isinstance(true, Resolver) and (rest or any(handler.action.id == "tax" for handler in handlers)):
            self.tally.labor = true.tally.labor

    def upkeep(self) -> None:
        if not self.steps and not self.closing.has(self.kingdom):
            return
        self._turn_over()
        writer = self.writer("terraforming")
        for row in self.closing.where("hexes", "ready", self.round + 1):
            writer.set(row, "terrain", row.text("becomes"))
            writer.set(row, "becomes", "")
            writer.exclude(row, "works", self.pack.catalogue["work"]["camp"].name)
            self.add_news("terraformed", hex=row.name)
        for table in ("modifiers", "secrets"):
            modifiers.roll_for_expiry(self, table)
        columns = self.pack.tables["kingdom"].columns
        known = [(columns[name].name, balance(self.kingdom, name)) for name in ("size", "unrest", "wealth", "labor")]
        if figures := ", ".join(f"{name} {figure(value)}" for name, value in known if value is not None):
            self.add_news("state", kingdom=self.key[0], figures=figures)
