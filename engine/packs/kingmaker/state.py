"""What Kingmaker's handlers share within a round: the one kingdom, and its month so far."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeVar

from engine.dice.answers import bonus_answers
from engine.ledger.ledger import Row
from engine.ledger.stated_facts import is_from_gm
from engine.packs.kingmaker.ids import KINGDOM, ActionId
from engine.packs.kingmaker.orders import Step
from engine.resolve.handler import ActionHandler
from engine.resolve.inputs import RoundInputs
from engine.resolve.state import RoundState

Handler = TypeVar("Handler", bound=ActionHandler)
# The kingdom's columns that change from step to step.
RUNNING_TOTALS = ("size", "unrest", "wealth", "labor", "gp")


@dataclass
class MonthTally:
    """What the steps of one month have done so far.

    `done` are the steps that count. By action id, `used` is how much of an allowance is used up, and `gained` the BP
    got for gold. `taxed` is the Wealth from taxes by the open roll, with no secret modifier. `labor` is for next month.
    `penalties` are the rows of Modifiers that end with the month.
    """

    done: list[ActionHandler] = field(default_factory=list)
    used: Counter[str] = field(default_factory=Counter)
    gained: defaultdict[str, Fraction] = field(default_factory=lambda: defaultdict(Fraction))
    penalties: list[Row] = field(default_factory=list)
    taxed: int | None = None
    labor: Fraction | None = None
    item_rate: int | None = None
    loses_hex: bool | None = None
    upkeep_settled: bool = False

    def has_done(self, *actions: str) -> bool:
        return any(step.action.id in actions for step in self.done)

    def done_of(self, kind: type[Handler]) -> list[Handler]:
        return [step for step in self.done if isinstance(step, kind)]


class State(RoundState):
    """Holds the kingdom that all the players share.

    `uncertain` are the kingdom's columns that something has changed in a way that was not worked out. `post_ids` are
    those of the posts that have steps, oldest first.
    """

    def __init__(self, inputs: RoundInputs) -> None:
        super().__init__(inputs)
        self.tally, self.uncertain = MonthTally(), set[str]()
        # The GM's row is the kingdom, even if posts have made one too.
        self.kingdom_name = next((row.name for row in self.opening.rows("kingdom") if row.name != KINGDOM), KINGDOM)
        if self.kingdom_name != KINGDOM:
            self.opening.drop(self.opening.row("kingdom", KINGDOM))
        posts = [post.id for turn in inputs.turns for post in turn.posts if post.reading.actions]
        self.post_ids = sorted(posts, key=self.posts.posted_at) if len(posts) > 1 else posts
        # Whoever rolls for the kingdom, the GM's answer on a bonus holds for all.
        self.bonus_answers = bonus_answers(inputs.rulings_so_far, self.round, lambda _: KINGDOM).get(KINGDOM, {})

    @property
    def kingdom(self) -> Row:
        """The kingdom as the steps so far have left it."""
        return self.closing.row("kingdom", self.kingdom_name)

    @property
    def opening_kingdom(self) -> Row:
        return self.opening.row("kingdom", self.kingdom_name)

    @property
    def has_assassin(self) -> bool | None:
        """Whether there is a Royal Assassin: by the kingdom's own column, or failing that by the leaders' offices."""
        offices = ((row.text("office") or "").casefold() for row in self.closing.rows("leaders") if is_from_gm(row))
        is_listed = any(office in ("assassin", "royal assassin") for office in offices)
        flag = self.kingdom.flag("assassin")
        return True if flag is None and is_listed else flag

    @property
    def no_upkeep_reason(self) -> str | None:
        """Why this month has no Upkeep phase, or None if it has one."""
        if self.kingdom.number("month") == 1:
            return "in the kingdom's first month"
        if self.kingdom.number("size") == 0 and not self.tally.loses_hex:
            return "while the kingdom has no hexes"
        return None

    @property
    def is_tax_unrest_due(self) -> bool | None:
        if self.pack.chosen("tax_unrest_basis") == "any" and any(self.tally.gained.values()):
            return not self.tally.has_done(ActionId.WAIVER)
        return None if self.tally.taxed is None else self.tally.taxed > 0

    def posted_order(self, step: ActionHandler) -> tuple[int, int]:
        """Returns a key that sorts steps as they were posted."""
        post = step.entry.post.id
        return self.post_ids.index(post) if post in self.post_ids else len(self.post_ids), step.entry.number

    def steps_in(self, month: int, kind: type[Handler]) -> list[Handler]:
        """Returns everyone's steps of a class in one month, as they were posted."""
        orders = ((step, step.action.order) for step in self.handlers(kind))
        steps = (step for step, order in orders if isinstance(order, Step) and order.position.month == month)
        return sorted(steps, key=self.posted_order)
