"""Resolves a season of Birthright: income, each regent's orders in turn, then upkeep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from engine.ledger.ledger import bare_name
from engine.ledger.stated_facts import is_from_gm
from engine.packs.birthright.actions import army, court, magic, provinces, rolled, trade, upkeep, works
from engine.packs.birthright.ids import HOLDINGS, UNNAMED
from engine.packs.birthright.lookups.domain import Domain
from engine.packs.birthright.phases.changes import settle_before_orders, settle_succession
from engine.packs.birthright.phases.review import review_turn
from engine.packs.birthright.phases.season import add_income, end_season
from engine.packs.birthright.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.outlook import Cap, Outlook
from engine.resolve.priced import PRICES
from engine.resolve.sequential import SequentialResolver
from engine.rules.table_schema import Column, Value
from engine.turns.turn import Turn
from engine.verdicts.results import JudgedTurn
from grammar.reading import Stated

# The columns by which a post says that a row is its domain's.
_CLAIMS = ("own", *HOLDINGS, "castle", "works", "levies", "xp")


def _with_known_works(fact: Stated, domain: Domain) -> Stated:
    row = domain.place(fact.key[0])
    known = {work.thing.name for work in domain.works_in(row)}
    new = [item for item in fact.text.split(", ") if not any(name in item for name in known)]
    return replace(fact, text=", ".join((*row.items("works"), *new)))


class Resolver(SequentialResolver):
    state: State
    state_type = State
    default_handler = rolled.OtherAction
    handler_types: ClassVar[Mapping[str, type[ActionHandler]]] = {
        **dict.fromkeys(("research", "spy"), rolled.RolledAction),
        "contest": provinces.Contest,
        **dict.fromkeys(("rule_holding", "create_holding"), provinces.RuleHolding),
        "agitate": provinces.Agitate,
        "rule": provinces.RuleProvince,
        "specialize": provinces.Specialize,
        "revert": provinces.Revert,
        "build": works.BuildWork,
        "ship": works.BuildShip,
        "augment": magic.Augment,
        "enchant": magic.Enchant,
        "rent": magic.RentLaboratory,
        "cast": magic.CastSpell,
        "espionage": court.Espionage,
        "appoint": court.AppointLieutenant,
        "train": court.TrainLieutenant,
        "ambassador": court.SendAmbassador,
        "host": court.HostAmbassador,
        "muster": army.MusterTroops,
        "reserve": army.Reserve,
        "levy_lost": army.LevyLost,
        "scout": army.Scout,
        "desertion": army.Desertion,
        "trap": army.Trap,
        "finances": trade.Finances,
        "lend": trade.Lend,
        "route": trade.TradeRoute,
        "route_income": trade.RouteIncome,
        "upkeep": upkeep.DeclaredUpkeep,
    }

    def _has_row(self, domain: Domain, fact: Stated, stated: Sequence[Stated]) -> bool:
        """Returns whether a fact has a row to go into. Only the GM's answer adds one to a table that they keep.

        They are asked if the post claims the row's land, holding or unit, and not if it only describes a place.
        """
        ledger = domain.ledger
        if (
            not fact.key
            or fact.table not in ledger.kept
            or ledger.has(ledger.find(fact.table, (domain.player, *fact.key)))
        ):
            return True
        name, table = fact.key[0], ledger.tables[fact.table].name
        is_claimed = any(each.column in _CLAIMS for each in stated if (each.table, each.key) == (fact.table, fact.key))
        if name.startswith(UNNAMED) or not is_claimed:
            return False
        realm = ledger.realm_name(domain.player)
        text = f"The post of {realm} gives figures for {name}, and your {table} table has no such row for it. Add one?"
        return bool(self.state.gm_requests.confirm(("new row", domain.player, fact.table, bare_name(name)), text))

    def stated_facts(self, turn: Turn) -> Sequence[Stated]:
        """Returns the posts' facts. A post's list of buildings is seldom whole, so it adds to the ledger's.

        The prices that a post quotes stay out of the ledger, where they would hold for every regent. So does a
        building in no named province, where the GM lists those of every province.
        """
        domain = Domain(self.state.opening, turn.realm.player, self.pack)
        stated = [fact for fact in super().stated_facts(turn) if fact.table != PRICES]
        facts = (fact for fact in stated if self._has_row(domain, fact, stated))
        if domain.provinces and all(is_from_gm(row, "works") for row in domain.provinces):
            facts = (fact for fact in facts if fact.column != "works" or fact.key)
        return [_with_known_works(fact, domain) if fact.column == "works" and fact.key else fact for fact in facts]

    def is_same_value(self, column: Column, stated: Value, known: Value) -> bool:
        if isinstance(stated, tuple) and isinstance(known, tuple):
            return set(map(str.casefold, stated)) <= set(map(str.casefold, known))
        return column.internal or super().is_same_value(column, stated, known)

    def fill_defaults(self, turn: Turn) -> None:
        add_income(self.state, turn.realm.player)

    def in_order(self) -> Iterable[ActionHandler]:
        settle_before_orders(self.state)
        return super().in_order()

    def review(self) -> None:
        for player, turn in self.state.turns.items():
            review_turn(self.state, player, self.stated_facts(turn))

    def upkeep(self) -> None:
        for player in self.state.turns:
            end_season(self.state, player)

    def carry_over(self, judged: JudgedTurn) -> None:
        super().carry_over(judged)
        self.guard("succession", partial(settle_succession, self.state, judged.player), judged.player)

    def outlook(self, player: str) -> Outlook:
        domain = self.state.domains[player]
        caps = {
            "Units": domain.unit_cap,
            "Knights": domain.knight_cap,
            "Temple knights": domain.temple_knight_cap,
            "Lieutenants": domain.lieutenant_cap,
        }
        return Outlook([Cap(name, most) for name, most in caps.items() if most is not None])
