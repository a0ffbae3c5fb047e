"""A season of Birthright: income, each regent's orders in turn, then upkeep."""

from collections.abc import Sequence
from dataclasses import replace

from engine.findings import Verdict
from engine.ledger.ledger import Source
from engine.ledger.stated_facts import is_the_gms
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions import army, magic, trade, works
from engine.packs.birthright.actions import provinces as ruling
from engine.packs.birthright.actions.rolled import Difficulty
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Domain
from engine.packs.birthright.phases import review
from engine.packs.birthright.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.priced import add_money, balance, set_balance
from engine.resolve.sequential import SequentialResolver
from engine.rules.catalogue import added, spell
from engine.rules.table_schema import REALMS, Column, Value
from engine.turns.turn import Turn
from grammar.reading import Money, Stated

HANDLERS: dict[str, type[BirthrightHandler]] = {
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


class Resolver(SequentialResolver):
    state: State
    state_type = State
    handler_types = HANDLERS
    default_handler = ruling.Other

    def check(self, handler: ActionHandler) -> None:
        handler.check()
        if isinstance(handler, BirthrightHandler) and handler.rolled:
            handler.roll_against(Difficulty(handler).checked(), f"the base DC of {handler.entry.rule.name}")

    def stated(self, turn: Turn) -> Sequence[Stated]:
        """A post's list of buildings is seldom whole, so it adds to the ledger's."""
        facts, domain = super().stated(turn), Domain(self.state.opening, turn.realm.player, self.pack)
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
        row, writer = (
            self.state.opening.row(REALMS, turn.realm.player),
            LedgerWriter(self.state.opening, Source("upkeep", self.state.round, "", "income")),
        )
        for key in self.pack.currencies:
            has, income = balance(row, key), balance(row, f"income_{key}")
            left = balance(row, f"left_{key}")
            # A player's own figure may already hold the income that the GM has entered.
            theirs = has is None or (is_the_gms(row, f"income_{key}") and not row.facts[key].source.by_gm)
            start = left if theirs and left is not None else has
            if start is not None and income is not None:
                set_balance(writer, row, key, start + income)
                writer.set(row, f"income_{key}", None)

    def review(self) -> None:
        for player in self.state.turns:
            for finding in review.faults(self.state, player, self.stated(self.state.turns[player])):
                self.state.add_note(player, finding)

    def spent(self, player: str) -> Money:
        return added(
            step.cost or {}
            for step in self.state.handlers(BirthrightHandler, player)
            if step.verdict is not Verdict.INVALID
        )

    def _treasury(self, domain: Domain, writer: LedgerWriter) -> None:
        name, currencies = self.state.opening.realm_name(domain.player), self.pack.currencies
        if upkeep := self.state.domains[domain.player].upkeep:
            add_money(writer, domain.row, upkeep, -1)
            self.state.add_news("upkeep", realm=name, upkeep=spell(upkeep, currencies))
        left = {key: has for key in currencies if (has := balance(writer.current(domain.row), key)) is not None}
        if left:
            self.state.add_news(
                "spent", realm=name, spent=spell(self.spent(domain.player), currencies), left=spell(left, currencies)
            )
        for key in currencies:
            if key in domain.row.facts:
                set_balance(writer, domain.row, f"left_{key}", left.get(key))
                writer.set(domain.row, key, None)
        thirds = sum(
            (work.level or 0) // third for work, _ in domain.works if (third := work.trait("levels_a_holding"))
        )
        if count := thirds + sum(work.trait("holdings") or 0 for work, _ in domain.works if not work.trait("secret")):
            self.state.add_news("holdings", realm=name, count=count)

    def _wear_and_ranks(self, domain: Domain, writer: LedgerWriter) -> None:
        most = self.pack.figures["devastation"]
        for row in domain.places:
            if (row.number("devastation") or 0) >= most:
                writer.add(row, "devastation", -most)
                writer.add(row, "magic", -1)
                self.state.add_news("devastation", place=row.key[1])
        for row in (row for row in self.state.closing.rows("units") if row.name == domain.player):
            rank = review.rank_at(row.number("xp"), self.pack)
            if rank and is_the_gms(row, "xp") and row.text("rank") != rank.name:
                writer.set(row, "rank", rank.name)
                self.state.add_news(
                    "rank", realm=self.state.opening.realm_name(row.name), unit=row.key[1], rank=rank.name
                )

    def upkeep(self) -> None:
        writer = self.state.writer("the season's end")
        for player in self.state.turns:
            domain = Domain(self.state.closing, player, self.pack)
            self._treasury(domain, writer)
            self._wear_and_ranks(domain, writer)
            for row in (domain.row, *domain.places):
                for column in (column for column in _PASSING[row.table] if column in row.facts):
                    writer.set(row, column, None)
