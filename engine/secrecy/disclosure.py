"""Decides what the players are told of a round that has secrets.

The round is resolved a second time, from only what the players know. That round has no secret action, private text or
secret value, so none can show in a sum, a note or a table. Where the true round comes out differently, the players get
nothing until the GM has seen what it gives away.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.checks.growth import describe_increases, earned_increases
from engine.findings import Finding, Verdict
from engine.ledger.cells import Cell
from engine.ledger.ledger import Ledger
from engine.pairing import pair_up
from engine.resolve.handler import UNDECIDED, ActionHandler
from engine.resolve.resolver import RoundResolver
from engine.rules.table_schema import REALMS
from engine.secrecy.known_ledger import holds_secrets
from engine.secrecy.private_text import pair_actions
from engine.secrecy.two_ledgers import TwoLedgers
from engine.turns.outcome import AuditedRoll
from engine.verdicts.results import JudgedTurn, KnownRound, News

PUBLISH, KEEP_BACK = "publish", "keep back"
_MOST_LISTED = 12
_IN_WORDS = {
    Verdict.SUCCESS: "a success",
    Verdict.GREAT_SUCCESS: "a great success",
    Verdict.FAILURE: "a failure",
    Verdict.INVALID: "invalid",
}
# The post exists, whatever of it is private.
_NO_POST_CODES = ("no-post", "page-missing")
# A note that sets a post's own figure against the players' would give away the difference that a secret makes.
_OF_SUMS = ("wrong-sum", "cannot-pay", "bookkeeping-differs")


@dataclass(frozen=True)
class ResolvedRound:
    """A finished round. `results` and `news` are as they stood before its upkeep."""

    resolver: RoundResolver
    results: Ledger
    news: Sequence[News]
    turns: Sequence[JudgedTurn]


def resolve_round(resolver: RoundResolver) -> ResolvedRound:
    resolver.resolve()
    results, news = resolver.state.closing.copy(), list(resolver.state.news)
    return ResolvedRound(resolver, results, news, resolver.finish())


def _pair_news(true: Sequence[News], known: Sequence[News]) -> dict[int, News]:
    """Returns, by the id of a true piece of news, the players' piece that says the same."""
    pairs = pair_up(true, known, lambda news: (news.event, news.bare.pattern, tuple(sorted(news.bare.values.items()))))
    return {id(true[one]): known[other] for one, other in pairs.items()}


def _first_few(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_LISTED} more" if items[_MOST_LISTED:] else ""
    return "; ".join(items[:_MOST_LISTED]) + more


def _is_doubted(turn: JudgedTurn, number: int) -> bool:
    return any(number in f.actions and f.needs_gm and f.kind.advice is None for f in turn.findings)


def _has_fought(handler: ActionHandler) -> bool:
    return handler.entry.rule.roll == "battle" and handler.verdict not in (Verdict.INVALID, *UNDECIDED)


def _name(handler: ActionHandler) -> str:
    return handler.entry.rule.name + (f" in region {handler.action.region}" if handler.action.region else "")


def _result(handler: ActionHandler) -> str:
    return f"{_name(handler)} by {handler.realm_name} is {_IN_WORDS[handler.verdict]}"


class _MatchedNews(NamedTuple):
    """The true news beside the players', apart from that of differing actions. Pieces are named by their `id`."""

    public: set[int]  # Of noticed secrets, and of results that the GM has released.
    twins: dict[int, News]
    only_true: list[News]
    is_missed: bool  # Whether the players expect news that is not true.


class Disclosure:
    """Compares the `true` round with the one `known` to the players, and corrects the latter where it may.

    `known` has not been resolved yet. With `may_ask` false, differences are held back with no question. Throughout,
    `seen` is an action in the players' round, and its `twin` is the same action in the true one.
    """

    def __init__(self, true: ResolvedRound, known: RoundResolver, may_ask: bool) -> None:
        known.resolve()
        self.true, self.known, self._may_ask = true, known, may_ask
        self.ledgers = TwoLedgers(true.resolver.state, true.results, known.state)
        self.notes: defaultdict[str, list[Finding]] = defaultdict(list)
        self._true_turns = {turn.player: turn for turn in true.turns}
        secrets = (each for each in true.resolver.all_handlers if each.entry.secret_cover and not each.entry.private)
        self._noticed = [handler for handler in secrets if handler.news and handler.is_noticed]
        self._twins = dict(self._pair_handlers())
        self._differing = {seen: twin for seen, twin in self._twins.items() if self._differs(seen, twin)}
        twins = {seen: twin for seen, twin in self._differing.items() if twin}
        # The armies of a battle are asked about with its news.
        self._battles = {seen: twin for seen, twin in twins.items() if _has_fought(twin)}
        others = {seen: twin for seen, twin in twins.items() if seen not in self._battles}
        self._released = {seen: twin for seen, twin in others.items() if self._ask_about_action(seen, twin)}
        self._withheld_growth: set[str] = set()
        self._untrue_upkeep: list[News] = []

    def _pair_handlers(self) -> Iterator[tuple[ActionHandler, ActionHandler | None]]:
        """Yields each action that the players can read, with the true one that it is."""
        for player, handlers in self.known.handlers_of.items():
            for post in dict.fromkeys(handler.entry.post.id for handler in handlers):
                seen = [handler for handler in handlers if handler.entry.post.id == post and not handler.entry.secret]
                own = (handler for handler in self.true.resolver.handlers_of[player] if handler.entry.post.id == post)
                real = [handler for handler in own if not (handler.entry.secret or handler.entry.private)]
                pairs = pair_actions([handler.action for handler in seen], [handler.action for handler in real])
                yield from ((handler, real[pairs[n]] if n in pairs else None) for n, handler in enumerate(seen))

    def _differs(self, seen: ActionHandler, twin: ActionHandler | None) -> bool:
        if twin is None:
            return seen.verdict not in UNDECIDED
        if (seen.verdict, seen.sentence_key, seen.details) != (twin.verdict, twin.sentence_key, twin.details):
            return True
        # The GM never sees the players' findings, so could never clear a doubt that only they have.
        doubted = _is_doubted(self.known.state.judged[seen.player], seen.entry.number)
        return doubted and not _is_doubted(self._true_turns[twin.player], twin.entry.number)

    def _may_publish(self, key: Sequence[object], text: str) -> bool:
        return self._may_ask and self.true.resolver.state.gm_requests.ask(key, text, PUBLISH, KEEP_BACK) == PUBLISH

    def _ask_about_action(self, seen: ActionHandler, twin: ActionHandler) -> bool:
        """Asks the GM whether to publish the true result of an open action, and returns whether they have agreed."""
        if twin.verdict in UNDECIDED or _is_doubted(self._true_turns[twin.player], twin.entry.number):
            return False
        fact = _result(twin)
        if seen.verdict in UNDECIDED or seen.verdict is twin.verdict:
            fact += ", in a way that rests on a secret."
        else:
            fact += f" because of a secret. By what the players know, it is {_IN_WORDS[seen.verdict]}."
        closer = "".join(f" The closer would say: {news.text}" for news in twin.news)
        text = f"{fact} Publish the result? It gets no sum or reason, but may show that something is hidden.{closer}"
        key = ("disclose", *twin.key, twin.verdict, twin.sentence_key, sorted(twin.details.items()))
        released = self._may_publish(key, text)
        outcome = "The players get the result, with no sum or reason." if released else "The players get no result."
        self.notes[twin.player].append(Finding("secret-shows", "info", f"{fact} {outcome}", (twin.entry.number,)))
        return released

    def _note_noticed_secret(self, handler: ActionHandler, cells: Sequence[Cell]) -> None:
        facts = [news.text.rstrip(".") for news in handler.news]
        facts += self.ledgers.describe_results(cells)
        alone = sum(seen.entry.secret for seen in self.known.all_handlers) == 1
        message = f"The closer gives this away: {_first_few(facts)}."
        if alone:
            message += " It is the round's only secret action, so players can tell whose it is."
        self.notes[handler.player].append(Finding("secret-shows", "info", message, (handler.entry.number,)))

    def _note_open_actions(self) -> None:
        for seen, twin in self._twins.items():
            if twin is None and seen in self._differing:
                message = f"Private text changes or replaces {_name(seen)}, so the players get no result for it."
                self.notes[seen.player].append(Finding("secret-shows", "info", message))
            elif twin and seen not in self._differing and seen.roll.total not in (None, twin.roll.total):
                message = (
                    f"The players are told a total of {seen.roll.total}, and not {twin.roll.total}, "
                    "which rests on a secret. The result is the same."
                )
                self.notes[twin.player].append(Finding("secret-shows", "info", message, (twin.entry.number,)))

    def _withheld_outside_battles(self) -> list[ActionHandler]:
        """Returns the withheld actions that are no part of a battle."""
        return [seen for seen in self._differing if seen not in self._released and seen not in self._battles]

    def _settle_action_cells(self) -> list[Cell]:
        """Writes the cells of noticed secrets and of differing actions, and returns the others."""
        noticed = {handler.source for handler in self._noticed}
        released = {handler.source for pair in self._released.items() for handler in pair}
        withheld = self._withheld_outside_battles()
        held = {handler.source for seen in withheld for handler in (seen, self._differing[seen]) if handler}
        ledgers, rest, by_source = self.ledgers, [], defaultdict[tuple[str, str], list[Cell]](list)
        for cell in ledgers.differing():
            sources, true = ledgers.sources(cell), ledgers.true_result(cell)
            if self._differing and ledgers.as_known(cell) is None and true == ledgers.at_opening(cell):
                # It is as the players knew it, and only their round was left in doubt.
                ledgers.write(cell, true)
            elif sources & held:
                ledgers.withhold(cell)
            elif sources & noticed:
                ledgers.write(cell, true)
                for source in sources:
                    by_source[source].append(cell)
            elif sources & released:
                ledgers.write(cell, ledgers.to_publish(cell))
            else:
                rest.append(cell)
        for handler in self._noticed:
            self._note_noticed_secret(handler, by_source[handler.source])
        return rest

    def _settle_actions(self, handlers: Iterable[ActionHandler]) -> None:
        """Gives each differing action its true result or none, and takes its sum away."""
        for seen in handlers:
            twin = self._released.get(seen)
            seen.verdict, seen.sums = twin.verdict if twin else Verdict.GM_DECIDES, []
            seen.sentence_key, seen.details = (twin.sentence_key, dict(twin.details)) if twin else (None, {})
            judged, index = self.known.state.judged[seen.player], seen.entry.number - 1
            actions = list(judged.actions)
            actions[index] = replace(actions[index], verdict=seen.verdict, roll=AuditedRoll(), tn=None, waits_for=None)
            verdicts = [action.verdict for action in actions]
            growth = earned_increases(judged.turn, verdicts) if "growth" in judged.turn.pack.checks else {}
            self.known.state.judged[seen.player] = replace(judged, actions=actions, growth=growth)

    def _differing_growth(self) -> list[str]:
        """Returns the players whose true increases are settled and are not those that their open actions earn."""
        true = (turn for turn in self.true.turns if turn.growth_is_settled)
        return [turn.player for turn in true if turn.growth != self.known.state.judged[turn.player].growth]

    def _ask_about_the_rest(self, news: Sequence[News], cells: Sequence[Cell], growing: Sequence[str]) -> bool:
        names, ledger = self.known.pack.attribute_names, self.known.state.closing
        facts = [each.bare.text.rstrip(".") for each in news] or list(map(_result, self._battles.values()))
        facts += self.ledgers.describe_public({cell: self.ledgers.to_publish(cell) for cell in cells})
        for player in growing:
            increases = describe_increases(self._true_turns[player].growth, names)
            facts.append(f"{ledger.realm_name(player)}'s increases: {increases}")
        text = "Publish these results? They come of secrets or private text, and may give them away"
        return bool(facts) and self._may_publish(("disclose", *facts), f"{text}: {_first_few(facts)}.")

    def _match_news(self) -> _MatchedNews:
        handlers = (handler for pair in self._differing.items() for handler in pair if handler)
        of_differing = {id(news) for handler in handlers for news in handler.news}
        public = {id(news) for handler in (*self._noticed, *self._released.values()) for news in handler.news}
        known = [news for news in self.known.state.news if id(news) not in of_differing]
        true = [news for news in self.true.news if id(news) not in of_differing | public]
        twins = _pair_news(true, known)
        only_true = [news for news in true if id(news) not in twins]
        return _MatchedNews(public, twins, only_true, is_missed=len(twins) < len(known) or bool(self._battles))

    def _settle_news(self, matched: _MatchedNews, released: bool) -> None:
        public = {*matched.public, *matched.twins, *map(id, matched.only_true if released else ())}
        true = (news for news in self.true.news if id(news) in public)
        self.known.state.news[:] = [matched.twins.get(id(news)) or (news.bare if news.sums else news) for news in true]

    def _settle_the_rest(self, cells: Sequence[Cell], news: _MatchedNews) -> bool:
        """Settles battles, news, increases and some cells by one question. Returns whether they are published."""
        hidden = {handler.source for handler in self.true.resolver.all_handlers if handler.entry.is_hidden}
        cells = [c for c in cells if news.only_true or news.is_missed or self.ledgers.true_sources(c) & hidden]
        withholding = {seen.player for seen in self._withheld_outside_battles()}
        growing = [player for player in self._differing_growth() if player not in withholding]
        released = self._ask_about_the_rest(news.only_true, cells, growing)
        for cell in cells:
            if released:
                self.ledgers.write(cell, self.ledgers.to_publish(cell))
            elif news.is_missed:
                self.ledgers.withhold(cell)
        if released:
            self._released |= self._battles
        self._settle_actions(self._battles)
        self._settle_growth(growing, withholding, released)
        self._settle_news(news, released)
        return released

    def _settle_growth(self, growing: Iterable[str], withholding: Iterable[str], released: bool) -> None:
        self._withheld_growth = set(withholding)
        for player in growing:
            judged, true = self.known.state.judged[player], self._true_turns[player].growth
            if released:
                self.known.state.judged[player] = replace(judged, growth=true)
            elif any(gain > true.get(name, 0) for name, gain in judged.growth.items()):
                self._withheld_growth.add(player)

    def _settle_scores(self) -> None:
        """Gives the players the true scores only where they are told the true increases."""
        for player, judged in self.known.state.judged.items():
            true = self._true_turns[player]
            is_held = player in self._withheld_growth and judged.growth != true.growth
            for name in self.known.pack.attributes if is_held or judged.growth != judged.sure_growth else ():
                score = self.true.resolver.state.closing.row(REALMS, player).number(name)
                if judged.growth.get(name, 0) != true.growth.get(name, 0):
                    self.ledgers.write((REALMS, (player,), name), None)
                elif not is_held and true.growth_is_settled:
                    self.ledgers.write((REALMS, (player,), name), score)

    def _without_false_notes(self, turn: JudgedTurn) -> JudgedTurn:
        """Returns a turn without the faults that a secret excuses, and without the notes on its differing actions."""
        differing = {seen.entry.number for seen in self._differing if seen.player == turn.player}
        true_turn = self._true_turns[turn.player]
        true, messages = {f.code for f in true_turn.findings}, {f.message for f in true_turn.findings}
        has_secret_orders = any(entry.private or entry.secret for entry in true_turn.turn.entries)
        may_hide_a_sum = has_secret_orders or holds_secrets(self.true.resolver.state.opening)

        def stands(finding: Finding) -> bool:
            accuses = finding.severity != "info" or finding.code in _NO_POST_CODES
            of_growth = finding.code == "growth-mismatch" and turn.player in self._withheld_growth
            own = bool(differing.intersection(finding.actions)) and not finding.post
            if may_hide_a_sum and finding.code in _OF_SUMS and not finding.actions and finding.message not in messages:
                return False
            return not (own or of_growth or (accuses and not finding.actions and finding.code not in true))

        return replace(turn, findings=list(filter(stands, turn.findings)))

    def known_round(self) -> KnownRound:
        """Finishes the players' round, and returns it."""
        self._note_open_actions()
        rest = self._settle_action_cells()
        self._settle_actions(seen for seen in self._differing if seen not in self._battles)
        news = self._match_news()
        released = self._settle_the_rest(rest, news)
        self.known.copy_public_results(self.true.resolver.state, [*self._noticed, *self._released.values()], released)
        before_upkeep = len(self.known.state.news)
        turns = list(map(self._without_false_notes, self.known.finish()))
        upkeep = self.known.state.news[before_upkeep:]
        true = _pair_news(upkeep, self.true.resolver.state.news)
        self._untrue_upkeep = [each for each in upkeep if id(each) not in true]
        self._settle_scores()
        if any(post.withheld for turn in self.true.turns for post in turn.turn.posts):
            # Players may well know what that post did, so a value that lacks it is not just behind.
            self.ledgers.forget_differences()
        return KnownRound(
            turns,
            self.known.state.news,
            self.known.state.opening,
            self.known.state.closing,
            list(self.known.state.gm_requests.rolls.values()),
            self.known.state.fronts,
            withheld=frozenset((s.player, s.entry.number) for s in self._differing if s not in self._released),
            growth_withheld=frozenset(self._withheld_growth),
            news_withheld=news.is_missed and not released,
            has_untrue_news=bool(self._untrue_upkeep),
        )

    def unpublished_changes(self) -> Iterator[Finding]:
        """Yields notes for the GM on what the players are not told, or are told wrongly. It follows `known_round`."""
        hidden, upkeep = list(self.ledgers.describe_unpublished()), self.true.resolver.state.news[len(self.true.news) :]
        twins = _pair_news(upkeep, self.known.state.news)
        hidden += [news.text.rstrip(".") for news in upkeep if id(news) not in twins]
        if hidden and self._may_ask:
            yield Finding("secret-shows", "info", f"The players are not told this: {_first_few(hidden)}.")
        if self._untrue_upkeep and self._may_ask:
            untrue = _first_few([news.text.rstrip(".") for news in self._untrue_upkeep])
            message = (
                f"The closer says this by what the players know, but a secret changes it or leaves it open: {untrue}."
            )
            yield Finding("secret-shows", "info", message)
