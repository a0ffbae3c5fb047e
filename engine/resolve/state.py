"""The view of a round that an action's handler has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from engine.findings import Finding
from engine.fronts import FrontAsRead
from engine.gm_requests import Sum
from engine.ledger.ledger import Row, Source
from engine.ledger.name_lookup import NameLookup
from engine.ledger.writer import LedgerWriter
from engine.resolve.inputs import RoundInputs
from engine.resolve.names import PlayerNames
from engine.rules.table_schema import REALMS
from engine.turns.standing_orders import StandingOrder
from engine.verdicts.results import JudgedTurn, News
from grammar.reading import Mention, SideOrder

Handler = TypeVar("Handler")
Terms = TypeVar("Terms", bound=SideOrder)


class RoundState:
    """The ledgers, turns, orders and results of a round that is being resolved.

    Every check reads `opening`, the tables as the round opened, and every effect is written to `closing`. `changed`
    holds the players whose verdicts are out of date, and `used` counts what each has used up of things that no table
    holds. News that is added while `front` names a place is told as part of the war for it. A pack's `state.py` adds
    what its own handlers share. The GM is told of the values that a round makes unknown, except those that its
    `clearing_step` empties as a matter of course.
    """

    clearing_step: str | None = None

    def __init__(self, inputs: RoundInputs) -> None:
        self.pack, self.round, self.closed, self.opening = inputs.pack, inputs.round, inputs.closed, inputs.opening
        self.rulings, self.posts, self.dice = inputs.rulings, inputs.posts, inputs.dice
        self.gm_requests, self.region_centres = inputs.gm_requests, inputs.region_centres
        self.uncovered, self.is_draft = inputs.uncovered, inputs.is_draft
        self.turns = {turn.realm.player: turn for turn in inputs.turns}
        self.orders: dict[str, list[StandingOrder[SideOrder]]] = {}
        self.judged: dict[str, JudgedTurn] = {}
        self.changed = set(self.turns)
        self.news: list[News] = []
        self.front: str | None = None
        self.fronts: list[FrontAsRead] = []
        self.findings: list[Finding] = []
        self.notes: defaultdict[str, list[Finding]] = defaultdict(list)
        self.used: defaultdict[str, Counter[object]] = defaultdict(Counter)
        self._names_in: dict[tuple[str, SideOrder], PlayerNames] = {}
        self._found: dict[tuple[type, str | None], list[Any]] = {}

    def begin(self) -> None:
        """Starts `closing` and `names` from the opening ledger, which must now be complete."""
        self.closing = self.opening.copy()
        self.names = NameLookup(self.opening, self.pack.vocabulary, self.unlisted_rows())

    def unlisted_rows(self) -> Iterable[Row]:
        """Returns the things that players may name though only a cell has them, as rows of their tables."""
        return ()

    def is_blank_by_rule(self, row: Row, column: str) -> bool:
        """Returns whether a cell is for something that does not exist, and so has no value to lose."""
        return False

    def set_handlers(self, by_player: Mapping[str, Sequence[object]]) -> None:
        self._handlers = by_player

    def handlers(self, kind: type[Handler], player: str | None = None) -> list[Handler]:
        """Returns the handlers of a class, of one player or of all, in the order of the turns and their actions."""
        if (kind, player) not in self._found:
            turns = self._handlers.values() if player is None else [self._handlers.get(player, ())]
            self._found[kind, player] = [handler for turn in turns for handler in turn if isinstance(handler, kind)]
        return self._found[kind, player]

    def score(self, player: str, attribute: str) -> int | None:
        turn, attribute = self.turns.get(player), self.pack.replaced.get(attribute, attribute)
        return turn.score(attribute)[0] if turn else self.opening.row(REALMS, player).number(attribute)

    def standing(self, kind: type[Terms], player: str | None) -> list[StandingOrder[Terms]]:
        """Returns a player's standing orders of one kind."""
        orders: list[Any] = self.orders.get(player or "", [])
        return [order for order in orders if isinstance(order.terms, kind)]

    def all_standing(self, kind: type[Terms]) -> list[StandingOrder[Terms]]:
        return [order for player in self.orders for order in self.standing(kind, player)]

    def names_in(self, order: StandingOrder[SideOrder]) -> PlayerNames:
        """Returns what looks up the names of a standing order, and keeps its doubts."""
        player, line = order.player, order.terms.line

        def note(message: str) -> None:
            self.add_note(player, Finding("name-unclear", "info", message, line=line))

        if (key := (player, order.terms)) not in self._names_in:
            realm = self.opening.realm_name(player)
            self._names_in[key] = PlayerNames(self.names, self.gm_requests, player, realm, line, note)
        return self._names_in[key]

    def named_in(self, order: StandingOrder[SideOrder], party: Mention | None = None) -> list[str]:
        """Returns the other players whom a standing order names, or may name while the GM has yet to say."""
        names = self.names_in(order)
        return sorted({*names.players(order.terms.clause, party), *names.maybe(REALMS)})

    def add_note(self, player: str, finding: Finding) -> None:
        """Adds to a turn a finding that changes no verdict."""
        if finding not in self.notes[player]:
            self.notes[player].append(finding)

    def add_news(self, what: str, sums: Iterable[Sum] = (), **values: object) -> None:
        """Adds a result for the closer, in the words of the pack's `[news]` entry `what`."""
        news = self.pack.news[what]
        words = {name: str(value) for name, value in values.items()}
        self.news.append(News(news["event"], news["text"], words, tuple(sums), news.get("without_sums"), self.front))

    def add_asides(self, **asides: Sequence[str]) -> None:
        """Adds to the latest news what the closer says after it, each by the sentence of that name in its entry."""
        self.news[-1] = replace(self.news[-1], asides=asides)

    def writer(self, what: str, post: str | None = None) -> LedgerWriter:
        """Returns a writer on the closing ledger. `what` and `post` go into the history of each value."""
        return LedgerWriter(self.closing, Source("post" if post else "upkeep", self.round, post or "", what))
