"""A season of Birthright: income, each regent's orders in turn, then upkeep."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from engine.catalogue import added, spell
from engine.deed import Deed
from engine.dice.throws import RoundDice
from engine.findings import Verdict
from engine.ledger import Ledger, Row, Source
from engine.pack import Pack
from engine.packs.birthright import army, magic, review, ruling, trade, works
from engine.packs.birthright.deed import RegentStep
from engine.packs.birthright.domain import Domain
from engine.pen import Pen
from engine.rulings import Ruling
from engine.stated import is_the_gms
from engine.steps import StepSitting, gain, held, hold
from engine.tables import REALMS, Column, Value
from engine.turn import Entry, Turn
from grammar.reading import Money, Stated

_DEEDS: dict[str, type[RegentStep]] = {
    **dict.fromkeys(("research", "contest", "spy"), ruling.Rolled),
    **dict.fromkeys(("rule_holding", "create_holding"), ruling.RuleHolding),
    "agitate": ruling.Agitate,
    "build": works.Build,
    "ship": works.Ship,
    "augment": magic.Augment,
    "enchant": magic.Enchant,
    "rent": magic.Rent,
    "cast": magic.Cast,
    "rule": ruling.Rule,
    "specialize": ruling.Specialize,
    "revert": ruling.Revert,
    "espionage": ruling.Espionage,
    "appoint": ruling.Appoint,
    "train": ruling.Train,
    "ambassador": ruling.Ambassador,
    "host": ruling.Host,
    "muster": army.Muster,
    "reserve": army.Reserve,
    "levy_lost": army.LevyLost,
    "scout": army.Scout,
    "desertion": army.Desertion,
    "trap": army.Trap,
    "finances": trade.Finances,
    "lend": trade.Lend,
    "route": trade.Route,
    "route_income": trade.RouteIncome,
    "upkeep": trade.Upkeep,
}
# What a post says that holds for its own season only.
_PASSING = {
    REALMS: (
        "lacks",
        "listed",
        "works",
        "spent_gb",
        "spent_rp",
        "province_levels",
        "guild_levels",
        "income_gb",
        "income_rp",
    ),
    "provinces": ("ruled_ago", "magic_lost"),
}


class Season(StepSitting):
    def __init__(
        self, pack: Pack, ledger: Ledger, turns: Sequence[Turn], dice: RoundDice, rulings: Sequence[Ruling]
    ) -> None:
        self.cashed: defaultdict[str, Fraction] = defaultdict(Fraction)
        self._slots: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
        # For each player, the kinds of order that may take an action, with the key of the question on each.
        self.unlabelled: defaultdict[str, dict[str, str]] = defaultdict(dict)
        super().__init__(pack, ledger, turns, dice, rulings)
        self.openings = {player: Domain(ledger, player, pack) for player in self.turns}

    def deed(self, turn: Turn, entry: Entry) -> Deed:
        return _DEEDS.get(entry.action.id, ruling.Other)(self, turn, entry)

    def steps(self, player: str) -> list[RegentStep]:
        return [deed for deed in self.deeds_of[player] if isinstance(deed, RegentStep)]

    def taken(self, player: str, slot: str) -> int:
        return len(self._slots[player, slot])

    def take(self, step: RegentStep, slot: str) -> int:
        """How many of such slots are taken, with this one. The orders under one "Action:" share it."""
        taken = self._slots[step.player, slot]
        taken.add((step.entry.post.id, step.order.line) if step.order.slot == "action" else step.entry.number)
        return len(taken)

    def count_up(self, pen: Pen, row: Row, column: str, count: int) -> None:
        """Troops are mustered on the player's word while their price waits for the GM."""
        replace(pen, sure=True).add(row, column, count)

    def stated(self, turn: Turn) -> Sequence[Stated]:
        """A post's list of buildings is seldom whole, so it adds to the ledger's."""
        facts, domain = super().stated(turn), Domain(self.ledger, turn.realm.player, self.pack)
        return [self._with_standing(f, domain) if f.column == "works" and f.key else f for f in facts]

    def _with_standing(self, fact: Stated, domain: Domain) -> Stated:
        items = domain.place(fact.key[0]).items("works")
        kept = {work.thing.name for work in domain.works_in(domain.place(fact.key[0]))}
        new = [item for item in fact.text.split(", ") if not any(name in item for name in kept)]
        return replace(fact, text=", ".join((*items, *new)))

    def same(self, column: Column, stated: Value, known: Value) -> bool:
        if isinstance(stated, tuple) and isinstance(known, tuple):
            return set(map(str.casefold, stated)) <= set(map(str.casefold, known))
        return column.internal or super().same(column, stated, known)

    def complete(self, turn: Turn) -> None:
        """The season's income is in the treasury before the orders."""
        row, pen = (
            self.ledger.row(REALMS, turn.realm.player),
            Pen(self.ledger, Source("upkeep", self.round, "", "income")),
        )
        for key in self.pack.currencies:
            has, income = held(row, key), held(row, f"income_{key}")
            left = held(row, f"left_{key}")
            # A player's own figure may already hold the income that the GM has entered.
            theirs = has is None or (is_the_gms(row, f"income_{key}") and not row.facts[key].source.by_gm)
            start = left if theirs and left is not None else has
            if start is not None and income is not None:
                hold(pen, row, key, start + income)
                pen.set(row, f"income_{key}", None)

    def review(self) -> None:
        for player in self.turns:
            for finding in review.faults(self, player):
                self.note(player, finding)

    def spent(self, player: str) -> Money:
        return added(step.cost or {} for step in self.steps(player) if step.verdict is not Verdict.INVALID)

    def _treasury(self, domain: Domain, pen: Pen) -> None:
        name, currencies = self.ledger.realm_name(domain.player), self.pack.currencies
        if upkeep := self.openings[domain.player].upkeep:
            gain(pen, domain.row, upkeep, -1)
            self.report("upkeep", realm=name, upkeep=spell(upkeep, currencies))
        left = {key: has for key in currencies if (has := held(pen.now(domain.row), key)) is not None}
        if left:
            self.report(
                "spent", realm=name, spent=spell(self.spent(domain.player), currencies), left=spell(left, currencies)
            )
        for key in currencies:
            if key in domain.row.facts:
                hold(pen, domain.row, f"left_{key}", left.get(key))
                pen.set(domain.row, key, None)
        thirds = sum(
            (work.level or 0) // third for work, _ in domain.works if (third := work.trait("levels_a_holding"))
        )
        if count := thirds + sum(work.trait("holdings") or 0 for work, _ in domain.works if not work.trait("secret")):
            self.report("holdings", realm=name, count=count)

    def _wear_and_ranks(self, domain: Domain, pen: Pen) -> None:
        most = self.pack.figures["devastation"]
        for row in domain.places:
            if (row.number("devastation") or 0) >= most:
                pen.add(row, "devastation", -most)
                pen.add(row, "magic", -1)
                self.report("devastation", place=row.key[1])
        for row in (row for row in self.closing.rows("units") if row.name == domain.player):
            rank = review.rank_at(row.number("xp"), self.pack)
            if rank and is_the_gms(row, "xp") and row.text("rank") != rank.name:
                pen.set(row, "rank", rank.name)
                self.report("rank", realm=self.ledger.realm_name(row.name), unit=row.key[1], rank=rank.name)

    def upkeep(self) -> None:
        pen = self.pen("the season's end")
        for player in self.turns:
            domain = Domain(self.closing, player, self.pack)
            self._treasury(domain, pen)
            self._wear_and_ranks(domain, pen)
            for row in (domain.row, *domain.places):
                for column in (column for column in _PASSING[row.table] if column in row.facts):
                    pen.set(row, column, None)
