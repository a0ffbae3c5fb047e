"""Works a round out a second time, from only what the players know, and settles what they are told of the difference.

The second working has no secret action, private text or secret value, so none can show in a sum, a note or a table.
Where the true round comes out differently, the players get nothing until the GM has seen what it gives away.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.checks.growth import earned, spell_out
from engine.deed import UNDECIDED, Deed
from engine.findings import Finding, Verdict
from engine.judged import JudgedTurn, KnownRound, News
from engine.known_ledger import Cell
from engine.ledger import Ledger
from engine.outcome import Throw
from engine.private_text import pair_actions
from engine.sitting import Sitting
from engine.tables import REALMS
from engine.two_ledgers import TwoLedgers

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

    sitting: Sitting
    results: Ledger
    news: Sequence[News]
    turns: Sequence[JudgedTurn]


def resolved(sitting: Sitting) -> Resolved:
    sitting.resolve()
    results, news = sitting.closing.copy(), list(sitting.news)
    return Resolved(sitting, results, news, sitting.finish())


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
    return any(number in f.actions and f.needs_gm and f.kind.mend is None for f in turn.findings)


def _has_fought(deed: Deed) -> bool:
    return deed.entry.rule.roll == "battle" and deed.verdict not in (Verdict.INVALID, *UNDECIDED)


def _name(deed: Deed) -> str:
    return deed.entry.rule.name + (f" in region {deed.action.region}" if deed.action.region else "")


class Disclosure:
    """`known` has not been resolved yet. With `may_ask` false, differences are held back with no question."""

    def __init__(self, true: Resolved, known: Sitting, may_ask: bool) -> None:
        known.resolve()
        self.true, self.known, self._may_ask = true, known, may_ask
        self.ledgers = TwoLedgers(true.sitting, true.results, known)
        self.notes: defaultdict[str, list[Finding]] = defaultdict(list)
        self._turns = {turn.player: turn for turn in true.turns}
        self._noticed = [deed for deed in true.sitting.deeds if deed.entry.veil and not deed.entry.private]
        self._noticed = [deed for deed in self._noticed if deed.news and deed.is_noticed]
        self._twins = dict(self._paired())
        self._differing = {seen: twin for seen, twin in self._twins.items() if self._differs(seen, twin)}
        twins = {seen: twin for seen, twin in self._differing.items() if twin}
        # The armies of a battle are asked about with its news.
        self._fought = {seen: twin for seen, twin in twins.items() if _has_fought(twin)}
        self._released = {s: twin for s, twin in twins.items() if s not in self._fought and self._ask(s, twin)}
        self._held_growth: set[str] = set()

    def _paired(self) -> Iterator[tuple[Deed, Deed | None]]:
        """Yields each action that the players can read, with the true one that it is."""
        for player, deeds in self.known.deeds_of.items():
            for post in dict.fromkeys(deed.entry.post.id for deed in deeds):
                seen = [deed for deed in deeds if deed.entry.post.id == post and not deed.entry.secret]
                own = (deed for deed in self.true.sitting.deeds_of[player] if deed.entry.post.id == post)
                real = [deed for deed in own if not (deed.entry.secret or deed.entry.private)]
                pairs = pair_actions([deed.action for deed in seen], [deed.action for deed in real])
                yield from ((deed, real[pairs[n]] if n in pairs else None) for n, deed in enumerate(seen))

    def _differs(self, seen: Deed, twin: Deed | None) -> bool:
        if twin is None:
            return seen.verdict not in UNDECIDED
        if (seen.verdict, seen.tell, seen.details) != (twin.verdict, twin.tell, twin.details):
            return True
        # The GM never sees the players' findings, so could never clear a doubt that only they have.
        doubted = _is_doubted(self.known.judged[seen.player], seen.entry.number)
        return doubted and not _is_doubted(self._turns[twin.player], twin.entry.number)

    def _answer(self, key: Sequence[object], text: str) -> bool:
        return self._may_ask and self.true.sitting.owed.ask(key, text, PUBLISH, KEEP_BACK) == PUBLISH

    def _ask(self, seen: Deed, twin: Deed) -> bool:
        """Whether the GM has let the true result of an open action be told."""
        if twin.verdict in UNDECIDED or _is_doubted(self._turns[twin.player], twin.entry.number):
            return False
        fact = f"{_name(twin)} by {twin.name} is {_IN_WORDS[twin.verdict]}"
        if seen.verdict in UNDECIDED or seen.verdict is twin.verdict:
            fact += ", in a way that rests on a secret."
        else:
            fact += f" because of a secret. By what the players know, it is {_IN_WORDS[seen.verdict]}."
        told = "".join(f" The closer would say: {news.text}" for news in twin.news)
        text = f"{fact} Publish the result? It gets no sum or reason, but may show that something is hidden.{told}"
        released = self._answer(("disclose", *twin.key, twin.verdict, twin.tell, sorted(twin.details.items())), text)
        outcome = "The players get the result, with no sum or reason." if released else "The players get no result."
        self.notes[twin.player].append(Finding("secret-shows", "info", f"{fact} {outcome}", (twin.entry.number,)))
        return released

    def _tell_gm_of(self, deed: Deed, cells: Sequence[Cell]) -> None:
        told = [news.text.rstrip(".") for news in deed.news]
        told += self.ledgers.as_told({cell: self.ledgers.true_result(cell) for cell in cells})
        alone = sum(seen.entry.secret for seen in self.known.deeds) == 1
        message = f"The closer gives this away: {_listed(told)}."
        if alone:
            message += " It is the round's only secret action, so players can tell whose it is."
        self.notes[deed.player].append(Finding("secret-shows", "info", message, (deed.entry.number,)))

    def _tell_gm_of_open_actions(self) -> None:
        for seen, twin in self._twins.items():
            if twin is None and seen in self._differing:
                message = f"Private text changes or replaces {_name(seen)}, so the players get no result for it."
                self.notes[seen.player].append(Finding("secret-shows", "info", message))
            elif twin and seen not in self._differing and seen.throw.total not in (None, twin.throw.total):
                message = (
                    f"The players are told a total of {seen.throw.total}, and not {twin.throw.total}, "
                    "which rests on a secret. The result is the same."
                )
                self.notes[twin.player].append(Finding("secret-shows", "info", message, (twin.entry.number,)))

    def _held_alone(self) -> list[Deed]:
        """Returns the withheld actions that are no part of a battle."""
        return [seen for seen in self._differing if seen not in self._released and seen not in self._fought]

    def _settle_deeds(self) -> list[Cell]:
        """Writes the cells of noticed secrets and of differing actions, and returns the others."""
        noticed = {deed.source for deed in self._noticed}
        released = {deed.source for pair in self._released.items() for deed in pair}
        held = {deed.source for seen in self._held_alone() for deed in (seen, self._differing[seen]) if deed}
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
        for deed in self._noticed:
            self._tell_gm_of(deed, by_source[deed.source])
        return rest

    def _settle_actions(self, deeds: Iterable[Deed]) -> None:
        """Gives each differing action its true result or none, and takes its sum away."""
        for seen in deeds:
            twin = self._released.get(seen)
            seen.verdict, seen.sums = twin.verdict if twin else Verdict.GM_DECIDES, []
            seen.tell, seen.details = (twin.tell, dict(twin.details)) if twin else (None, {})
            judged, index = self.known.judged[seen.player], seen.entry.number - 1
            actions = list(judged.actions)
            actions[index] = replace(actions[index], verdict=seen.verdict, throw=Throw(), tn=None, waits_for=None)
            verdicts = [action.verdict for action in actions]
            growth = earned(judged.turn, verdicts) if "growth" in judged.turn.pack.checks else {}
            self.known.judged[seen.player] = replace(judged, actions=actions, growth=growth)

    def _differing_growth(self) -> list[str]:
        """Returns the players whose true increases are settled and are not those that their open actions earn."""
        true = (turn for turn in self.true.turns if turn.growth_is_settled)
        return [turn.player for turn in true if turn.growth != self.known.judged[turn.player].growth]

    def _ask_about_the_rest(self, news: Sequence[News], cells: Sequence[Cell], growing: Sequence[str]) -> bool:
        names, ledger = self.known.pack.attribute_names, self.known.closing
        told = [each.bare.text.rstrip(".") for each in news]
        told += [
            f"{_name(twin)} by {twin.name} is {_IN_WORDS[twin.verdict]}" for twin in self._fought.values() if not news
        ]
        told += self.ledgers.as_told({cell: self.ledgers.to_publish(cell) for cell in cells})
        told += [f"{ledger.realm_name(p)}'s increases: {spell_out(self._turns[p].growth, names)}" for p in growing]
        text = f"Publish these results? They come of secrets or private text, and may give them away: {_listed(told)}."
        return bool(told) and self._answer(("disclose", *told), text)

    def _settle_the_rest(self, cells: Sequence[Cell]) -> tuple[bool, bool]:
        """Settles news, increases and some cells. Returns whether they are public, and whether any is missed."""
        of_deeds = {id(news) for pair in self._differing.items() for deed in pair if deed for news in deed.news}
        public = {id(news) for deed in (*self._noticed, *self._released.values()) for news in deed.news}
        known = [news for news in self.known.news if id(news) not in of_deeds]
        true = [news for news in self.true.news if id(news) not in of_deeds | public]
        twins = _twins(true, known)
        only_true, is_missed = [news for news in true if id(news) not in twins], len(twins) < len(known)
        is_missed |= bool(self._fought)
        hidden = {deed.source for deed in self.true.sitting.deeds if deed.entry.is_hidden}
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
        self.known.news[:] = [
            twins.get(id(news)) or (news.bare if news.sums else news) for news in self.true.news if id(news) in public
        ]
        return released, is_missed and not released

    def _settle_growth(self, growing: Iterable[str], withholding: Iterable[str], released: bool) -> None:
        self._held_growth = set(withholding)
        for player in growing:
            judged, true = self.known.judged[player], self._turns[player].growth
            if released:
                self.known.judged[player] = replace(judged, growth=true)
            elif any(gain > true.get(name, 0) for name, gain in judged.growth.items()):
                self._held_growth.add(player)

    def _settle_scores(self) -> None:
        """The players' scores follow the true ones only where they are told the true increases."""
        for player, judged in self.known.judged.items():
            true, is_held = (
                self._turns[player],
                player in self._held_growth and judged.growth != self._turns[player].growth,
            )
            for name in self.known.pack.attributes if is_held or judged.growth != judged.sure_growth else ():
                score = self.true.sitting.closing.row(REALMS, player).number(name)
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
        self.known.follow(self.true.sitting, [*self._noticed, *self._released.values()], released)
        turns = list(map(self._without_false_notes, self.known.finish()))
        self._settle_scores()
        if any(post.withheld for turn in self.true.turns for post in turn.turn.posts):
            # Players may well know what that post did, so a value that lacks it is not just behind.
            self.ledgers.forget_differences()
        return KnownRound(
            turns,
            self.known.news,
            self.known.ledger,
            self.known.closing,
            list(self.known.owed.rolls.values()),
            withheld=frozenset((d.player, d.entry.number) for d in self._differing if d not in self._released),
            growth_withheld=frozenset(self._held_growth),
            news_withheld=is_missed,
        )

    def kept_from_players(self) -> Iterator[Finding]:
        """Yields a note on what the round has changed that the players are not told. Ask once it is finished."""
        hidden, upkeep = list(self.ledgers.untold()), self.true.sitting.news[len(self.true.news) :]
        twins = _twins(upkeep, self.known.news)
        hidden += [news.text.rstrip(".") for news in upkeep if id(news) not in twins]
        if hidden and self._may_ask:
            yield Finding("secret-shows", "info", f"The players are not told this: {_listed(hidden)}.")
