"""The organizations' requests. Only the GM's word meets one, or brings its penalty on a realm."""

from collections.abc import Iterator

from engine.findings import Finding
from engine.ledger.ledger import Row
from engine.ledger.organizations import NO, REQUESTS, YES, YES_AND_OPEN, request_key
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.holdings import SEATED_RANK, TOP_RANK
from engine.packs.mw_alpha.orders import Deal, Goal, Stakes
from engine.packs.mw_alpha.shared.effects import add_to_list, change_rank
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import UNDECIDED
from engine.rules.table_schema import ORGANIZATIONS, REALMS, REGIONS
from engine.rulings import line_key
from grammar.inflection import counted, listed
from grammar.reading import Mention


def _in_words(kind: str, amount: int) -> str:
    return f"{abs(amount)} treasure" if kind == "treasure" else counted(abs(amount), kind.removesuffix("s"))


class _Request:
    """One open request in one round."""

    def __init__(self, state: State, row: Row) -> None:
        self.state, self.row, (self.organization, self.title) = state, row, row.key
        self.writer, self.name = state.writer(f"the request “{self.title}”"), state.opening.realm_name
        self.described = f"the request of {self.organization}, “{self.title}”"
        self.asked_of = row.items("asked_of")
        realms = (each.name for each in state.opening.sorted_rows(REALMS) if not state.holdings.organization(each.name))
        self.realms = [player for player in realms if player not in row.items("met_by")]
        goal = row.text("goal") or self.title
        self.goal = state.pack.read_cell(Goal, goal)
        self.actions = self.goal.actions or state.pack.read_cell(Goal, self.title).actions
        named = (each for each in state.names.find(Mention(goal), REGIONS) if each.is_clear)
        self.regions = {*self.goal.regions, *(region.name for each in named for region in each.rows.values())}

    def _stakes(self, column: str) -> Stakes:
        """Returns the reward or the penalty. A penalty is a loss however it is worded."""
        stakes = self.state.pack.read_cell(Stakes, self.row.text(column) or "")
        return Stakes(tuple((k, -abs(n)) for k, n in stakes.amounts), stakes.rest) if column == "penalty" else stakes

    def _what_yes_does(self, column: str) -> str:
        stakes = self._stakes(column)
        moves = []
        for verb, sign in (("pays", 1), ("takes", -1)):
            things = [_in_words(kind, amount) for kind, amount in stakes.amounts if amount * sign > 0]
            moves += [f"{verb} {listed(things)}"] if things else []
        moves += [f"leaves “{stakes.rest}” for you to enter"] if stakes.rest else []
        return f" A yes {listed(moves)}." if moves else ""

    def _is_named_in(self, text: str) -> bool:
        return f" {line_key(self.title)} " in f" {line_key(text)} "

    def _fits(self, handler: MwAlphaHandler) -> bool:
        """Returns whether an action does what the goal says, or its lines say that it is for the request."""
        text = " ".join((handler.action.text, *handler.action.more))
        if self._is_named_in(text):
            return True
        if self.actions:
            # Explorers set out from the region that a goal names, and end in another.
            explores = handler.entry.rule.target == "direction"
            is_there = explores or not self.regions or handler.region in (None, *self.regions)
            return handler.action.id in self.actions and is_there
        names_it = self.organization in handler.names.organizations(Mention(text))
        return handler.region in self.regions or (names_it and not handler.entry.rule.tn_by_rank)

    def _signs(self, player: str) -> Iterator[str]:
        """Yields the lines of a realm that seem to meet the request. A secret one gets a note for the GM instead."""
        for handler in (each for each in self.state.handlers(MwAlphaHandler, player) if each.won and self._fits(each)):
            if handler.entry.is_hidden:
                message = f"This seems to meet {self.described}. If you record that, the closer names the realm."
                self.state.add_note(player, Finding("secret-shows", "info", message, (handler.entry.number,)))
            else:
                yield handler.action.own_text
        turn = self.state.turns.get(player)
        for order in (order for reading in (turn.readings if turn else ()) for order in reading.non_actions):
            names_it = self.state.names.find(Mention(order.text), ORGANIZATIONS)
            is_gift = any(isinstance(terms, Deal) for terms in order.orders) and any(
                self.organization in each.rows for each in names_it
            )
            if self._is_named_in(order.text) or (is_gift and self.goal.is_gift):
                yield order.text

    def _add(self, player: str, kind: str, amount: int) -> bool:
        """Adds to a realm's treasure, favors or rank. Returns False if the tables cannot take that."""
        holdings = self.state.closing_holdings
        row = holdings.realm(player) if kind == "treasure" else holdings.reputation(player, self.organization)
        if kind == "rank":
            rank = holdings.rank(player, self.organization)
            if rank is None or (
                amount > 0 and rank + amount >= SEATED_RANK and not self._has_seat(player, rank + amount)
            ):
                return False
            change_rank(self.writer, holdings, player, self.organization, amount)
        elif kind == "favors" and kind not in row.facts:
            self.writer.set(row, kind, amount)
        elif row.number(kind) is None:
            return False
        else:
            self.writer.add(row, kind, amount)
        return True

    def _has_seat(self, player: str, rank: int) -> bool:
        holdings = self.state.closing_holdings
        is_free = rank <= TOP_RANK and holdings.free_seats(self.organization, rank) > 0
        return is_free and not holdings.is_seated_elsewhere(player, self.organization)

    def _pay(self, player: str, column: str, news: str) -> None:
        stakes = self._stakes(column)
        left = [_in_words(kind, amount) for kind, amount in stakes.amounts if not self._add(player, kind, amount)]
        if left := [*left, *filter(None, [stakes.rest])]:
            message = (
                f"Of the {column} of {self.name(player)} for {self.described}, "
                f"this is not in the tables, so enter it if it belongs there: {listed(left)}."
            )
            self.state.findings.append(Finding("value-needed", "warning", message))
        self._tell(news, column, realm=self.name(player))

    def _tell(self, news: str, column: str = "", **values: str) -> None:
        self.state.add_news(news, (), organization=self.organization, request=self.title, **values)
        stakes, deadline = self._stakes(column), self.row.number("deadline")
        text = [str(self.row.text(column))] if stakes.amounts or stakes.rest else []
        self.state.add_asides(stakes=text, until=[str(deadline)] if deadline and not values else [])

    def _answer_on(self, player: str) -> str | None:
        """Returns whether a realm has met the request, by the GM's word. None while that, or its action, is open."""
        requests, key = self.state.gm_requests, request_key(self.row, player, is_penalty=False)
        if answer := requests.answer_to(key):
            return answer
        if self.asked_of and player not in self.asked_of:
            return NO
        if not (lines := list(self._signs(player))):
            undecided = (each for each in self.state.handlers(MwAlphaHandler, player) if each.verdict in UNDECIDED)
            return None if any(not each.entry.is_hidden and self._fits(each) for each in undecided) else NO
        question = f"{self.name(player)} seems to meet {self.described}, with “{lines[0].strip()}”. Is it met?"
        options = (YES, NO) if self.asked_of else (YES, YES_AND_OPEN, NO)
        return requests.ask(key, question + self._what_yes_does("reward"), *options)

    def _bears_penalty(self, player: str, is_due: bool) -> bool | None:
        requests, key = self.state.gm_requests, request_key(self.row, player, is_penalty=True)
        if (answer := requests.answer_to(key)) or not (is_due and player in self.asked_of):
            return answer == YES
        effect = self._what_yes_does("penalty")
        question = f"{self.name(player)} has not met {self.described}, in time. Does it bear the penalty?{effect}"
        return requests.confirm(key, question) if effect else False

    def settle(self) -> None:
        answers = {player: self._answer_on(player) for player in self.realms}
        met = [player for player, answer in answers.items() if answer in (YES, YES_AND_OPEN)]
        for player in met:
            add_to_list(self.writer, self.row, "met_by", player)
            self._pay(player, "reward", "request-met")
        all_met = self.writer.current(self.row).items("met_by")
        is_done = set(self.asked_of) <= set(all_met) if self.asked_of else YES in answers.values()
        is_due = self.state.closed and (self.row.number("deadline") or self.state.round + 1) <= self.state.round
        failed = {player: self._bears_penalty(player, is_due) for player, answer in answers.items() if answer == NO}
        for player in (player for player, bears in failed.items() if bears):
            self._pay(player, "penalty", "request-failed")
        if is_done or (is_due and all_met):
            self.writer.set(self.row, "status", "met")
        elif not is_due:
            if None not in answers.values():
                self._tell("request-open", "reward")
        elif None not in answers.values():
            self.writer.set(self.row, "status", "lapsed")
            self._tell("request-lapses")
            if not self.asked_of and self._what_yes_does("penalty") and not any(failed.values()):
                message = f"Nobody has met {self.described}. If a realm bears its penalty, record that."
                self.state.findings.append(Finding("value-needed", "info", message))


def settle_requests(state: State) -> None:
    """Pays for the requests that the GM says are met, asks about those that seem to be, and ends the overdue."""
    for row in state.opening.sorted_rows(REQUESTS):
        if row.is_one_of("status", "open") is not False:
            _Request(state, row).settle()
