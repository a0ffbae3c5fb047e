"""Works a round out a second time, from only what the players know, and settles what they are told of the difference.

The second working has no secret action, private text or secret value, so none can show in a sum, a note or a table.
Where the true round comes out differently, the players get nothing until the GM has seen what it gives away.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.checks.growth import earned, spell_out
from engine.findings import Finding, Verdict
from engine.ledger.ledger import Ledger
from engine.resolve.handler import UNDECIDED, ActionHandler
from engine.resolve.resolver import RoundResolver
from engine.rules.table_schema import REALMS
from engine.secrecy.known_ledger import Cell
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
_OF_SILENCE = ("no-post", "page-missing")


@dataclass(frozen=True)
class Resolved:
    """The true round, finished. `results` and `news` are as they stood before its upkeep."""

    resolver: RoundResolver
    results: Ledger
    news: Sequence[News]
    turns: Sequence[JudgedTurn]


def resolved(resolver: RoundResolver) -> Resolved:
    resolver.resolve()
    results, news = resolver.state.closing.copy(), list(resolver.state.news)
    return Resolved(resolver, results, news, resolver.finish())


def _key(news: News) -> Hashable:
    return news.event, news.bare.pattern, tuple(sorted(news.bare.values.items()))


def _twins(true: Iterable[News], known: Iterable[News]) -> dict[int, News]:
    """Returns, by the id of a true piece of news, the players' piece that says the same."""
    waiting = defaultdict[Hashable, deque[News]](deque)
    for news in known:
        waiting[_key(news)].append(news)
    return {id(news): waiting[_key(news)].popleft() for news in true if waiting[_key(news)]}


def _listed(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_LISTED} more" if items[_MOST_LISTED:] else ""
    return "; ".join(items[:_MOST_LISTED]) + more


def _is_doubted(turn: JudgedTurn, number: int) -> bool:
    return any(number in f.actions and f.needs_gm and f.kind.advice is None for f in turn.findings)


def _has_fought(handler: ActionHandler) -> bool:
    return handler.entry.rule.roll == "battle" and handler.verdict not in (Verdict.INVALID, *UNDECIDED)


def _name(handler: ActionHandler) -> str:
    return handler.entry.rule.name + (f" in region {handler.action.region}" if handler.action.region else "")


class Disclosure:
    """`known` has not been resolved yet. With `may_ask` false, differences are held back with no question."""

    def __init__(self, true: Resolved, known: RoundResolver, may_ask: bool) -> None:
        known.resolve()
        self.true, self.known, self._may_ask = true, known, may_ask
        self.ledgers = TwoLedgers(true.resolver.state, true.results, known.state)
        self.notes: defaultdict[str, list[Finding]] = defaultdict(list)
        self._turns = {turn.player: turn for turn in true.turns}
        self._noticed = [
            handler
            for handler in true.resolver.all_handlers
            if handler.entry.secret_cover and not handler.entry.private
        ]
        self._noticed = [handler for handler in self._noticed if handler.news and handler.is_noticed]
        self._twins = dict(self._paired())
        self._differing = {seen: twin for seen, twin in self._twins.items() if self._differs(seen, twin)}
        twins = {seen: twin for seen, twin in self._differing.items() if twin}
        # The armies of a battle are asked about with its news.
        self._fought = {seen: twin for seen, twin in twins.items() if _has_fought(twin)}
        self._released = {s: twin for s, twin in twins.items() if s not in self._fought and self._ask(s, twin)}
        self._held_growth: set[str] = set()

    def _paired(self) -> Iterator[tuple[ActionHandler, ActionHandler | None]]:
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
        return doubted and not _is_doubted(self._turns[twin.player], twin.entry.number)

    def _answer(self, key: Sequence[object], text: str) -> bool:
        return self._may_ask and self.true.resolver.state.gm_requests.ask(key, text, PUBLISH, KEEP_BACK) == PUBLISH

    def _ask(self, seen: ActionHandler, twin: ActionHandler) -> bool:
        """Whether the GM has let the true result of an open action be told."""
        if twin.verdict in UNDECIDED or _is_doubted(self._turns[twin.player], twin.entry.number):
            return False
        fact = f"{_name(twin)} by {twin.realm_name} is {_IN_WORDS[twin.verdict]}"
        if seen.verdict in UNDECIDED or seen.verdict is twin.verdict:
            fact += ", in a way that rests on a secret."
        else:
            fact += f" because of a secret. By what the players know, it is {_IN_WORDS[seen.verdict]}."
        told = "".join(f" The closer would say: {news.text}" for news in twin.news)
        text = f"{fact} Publish the result? It gets no sum or reason, but may show that something is hidden.{told}"
        released = self._answer(
            ("disclose", *twin.key, twin.verdict, twin.sentence_key, sorted(twin.details.items())), text
        )
        outcome = "The players get the result, with no sum or reason." if released else "The players get no result."
        self.notes[twin.player].append(Finding("secret-shows", "info", f"{fact} {outcome}", (twin.entry.number,)))
        return released

    def _tell_gm_of(self, handler: ActionHandler, cells: Sequence[Cell]) -> None:
        told = [news.text.rstrip(".") for news in handler.news]
        told += self.ledgers.as_told({cell: self.ledgers.true_result(cell) for cell in cells})
        alone = sum(seen.entry.secret for seen in self.known.all_handlers) == 1
        message = f"The closer gives this away: {_listed(told)}."
        if alone:
            message += " It is the round's only secret action, so players can tell whose it is."
        self.notes[handler.player].append(Finding("secret-shows", "info", message, (handler.entry.number,)))

    def _tell_gm_of_open_actions(self) -> None:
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

    def _held_alone(self) -> list[ActionHandler]:
        """Returns the withheld actions that are no part of a battle."""
        return [seen for seen in self._differing if seen not in self._released and seen not in self._fought]

    def _settle_deeds(self) -> list[Cell]:
        """Writes the cells of noticed secrets and of differing actions, and returns the others."""
        noticed = {handler.source for handler in self._noticed}
        released = {handler.source for pair in self._released.items() for handler in pair}
        held = {handler.source for seen in self._held_alone() for handler in (seen, self._differing[seen]) if handler}
        ledgers, rest, by_source = self.ledgers, [], defaultdict[tuple[str, str], list[Cell]](list)
        for cell in ledgers.differing():
            sources, true = ledgers.sources(cell), ledgers.true_result(cell)
            if self._differing and ledgers.as_known(cell) is None and true == ledgers.at_opening(cell):
                # It is as the players knew it, and only their working was left in doubt.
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
            self._tell_gm_of(handler, by_source[handler.source])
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
            growth = earned(judged.turn, verdicts) if "growth" in judged.turn.pack.checks else {}
            self.known.state.judged[seen.player] = replace(judged, actions=actions, growth=growth)

    def _differing_growth(self) -> list[str]:
        """Returns the players whose true increases are settled and are not those that their open actions earn."""
        true = (turn for turn in self.true.turns if turn.growth_is_settled)
        return [turn.player for turn in true if turn.growth != self.known.state.judged[turn.player].growth]

    def _ask_about_the_rest(self, news: Sequence[News], cells: Sequence[Cell], growing: Sequence[str]) -> bool:
        names, ledger = self.known.pack.attribute_names, self.known.state.closing
        told = [each.bare.text.rstrip(".") for each in news]
        told += [
            f"{_name(twin)} by {twin.realm_name} is {_IN_WORDS[twin.verdict]}"
            for twin in self._fought.values()
            if not news
        ]
        told += self.ledgers.as_told({cell: self.ledgers.to_publish(cell) for cell in cells})
        told += [f"{ledger.realm_name(p)}'s increases: {spell_out(self._turns[p].growth, names)}" for p in growing]
        text = f"Publish these results? They come of secrets or private text, and may give them away: {_listed(told)}."
        return bool(told) and self._answer(("disclose", *told), text)

    def _settle_the_rest(self, cells: Sequence[Cell]) -> tuple[bool, bool]:
        """Settles news, increases and some cells. Returns whether they are public, and whether any is missed."""
        of_deeds = {
            id(news) for pair in self._differing.items() for handler in pair if handler for news in handler.news
        }
        public = {id(news) for handler in (*self._noticed, *self._released.values()) for news in handler.news}
        known = [news for news in self.known.state.news if id(news) not in of_deeds]
        true = [news for news in self.true.news if id(news) not in of_deeds | public]
        twins = _twins(true, known)
        only_true, is_missed = [news for news in true if id(news) not in twins], len(twins) < len(known)
        is_missed |= bool(self._fought)
        hidden = {handler.source for handler in self.true.resolver.all_handlers if handler.entry.is_hidden}
        cells = [c for c in cells if only_true or is_missed or self.ledgers.true_sources(c) & hidden]
        withholding = {seen.player for seen in self._held_alone()}
        growing = [player for player in self._differing_growth() if player not in withholding]
        released = self._ask_about_the_rest(only_true, cells, growing)
        for cell in cells:
            if released:
                self.ledgers.write(cell, self.ledgers.to_publish(cell))
            elif is_missed:
                self.ledgers.withhold(cell)
        self._released |= self._fought if released else {}
        self._settle_actions(self._fought)
        self._settle_growth(growing, withholding, released)
        public |= {*twins, *map(id, only_true if released else ())}
        self.known.state.news[:] = [
            twins.get(id(news)) or (news.bare if news.sums else news) for news in self.true.news if id(news) in public
        ]
        return released, is_missed and not released

    def _settle_growth(self, growing: Iterable[str], withholding: Iterable[str], released: bool) -> None:
        self._held_growth = set(withholding)
        for player in growing:
            judged, true = self.known.state.judged[player], self._turns[player].growth
            if released:
                self.known.state.judged[player] = replace(judged, growth=true)
            elif any(gain > true.get(name, 0) for name, gain in judged.growth.items()):
                self._held_growth.add(player)

    def _settle_scores(self) -> None:
        """The players' scores follow the true ones only where they are told the true increases."""
        for player, judged in self.known.state.judged.items():
            true, is_held = (
                self._turns[player],
                player in self._held_growth and judged.growth != self._turns[player].growth,
            )
            for name in self.known.pack.attributes if is_held or judged.growth != judged.sure_growth else ():
                score = self.true.resolver.state.closing.row(REALMS, player).number(name)
                if judged.growth.get(name, 0) != true.growth.get(name, 0):
                    self.ledgers.write((REALMS, (player,), name), None)
                elif not is_held and true.growth_is_settled:
                    self.ledgers.write((REALMS, (player,), name), score)

    def _without_false_notes(self, turn: JudgedTurn) -> JudgedTurn:
        """A fault that a secret excuses is not held against the player, and a differing action has no notes."""
        differing = {seen.entry.number for seen in self._differing if seen.player == turn.player}
        true = {finding.code for finding in self._turns[turn.player].findings}

        def stands(finding: Finding) -> bool:
            accuses = finding.severity != "info" or finding.code in _OF_SILENCE
            of_growth = finding.code == "growth-mismatch" and turn.player in self._held_growth
            own = bool(differing.intersection(finding.actions)) and not finding.post
            return not (own or of_growth or (accuses and not finding.actions and finding.code not in true))

        return replace(turn, findings=list(filter(stands, turn.findings)))

    def known_round(self) -> KnownRound:
        """Finishes the players' working, and returns it."""
        self._tell_gm_of_open_actions()
        rest = self._settle_deeds()
        self._settle_actions(seen for seen in self._differing if seen not in self._fought)
        released, is_missed = self._settle_the_rest(rest)
        self.known.copy_public_results(self.true.resolver.state, [*self._noticed, *self._released.values()], released)
        turns = list(map(self._without_false_notes, self.known.finish()))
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
            withheld=frozenset((d.player, d.entry.number) for d in self._differing if d not in self._released),
            growth_withheld=frozenset(self._held_growth),
            news_withheld=is_missed,
        )

    def kept_from_players(self) -> Iterator[Finding]:
        """Yields a note on what the round has changed that the players are not told. Ask once it is finished."""
        hidden, upkeep = list(self.ledgers.untold()), self.true.resolver.state.news[len(self.true.news) :]
        twins = _twins(upkeep, self.known.state.news)
        hidden += [news.text.rstrip(".") for news in upkeep if id(news) not in twins]
        if hidden and self._may_ask:
            yield Finding("secret-shows", "info", f"The players are not told this: {_listed(hidden)}.")
