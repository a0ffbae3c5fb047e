"""Works out one round for all realms at once, so that the order of posting does not matter."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from importlib import import_module

from engine.crashes import failed, make_unknown, written_by
from engine.deed import UNDECIDED, Deed
from engine.dice.throws import RoundDice
from engine.directory import Directory
from engine.findings import Finding, Verdict
from engine.judged import JudgedAction, JudgedTurn, News
from engine.ledger import Ledger, Source
from engine.orders import Order, best_order, orders_of
from engine.outcome import Throw
from engine.overruling import settled
from engine.owed import Owed, Sum
from engine.pack import Pack
from engine.pen import Pen
from engine.realm import record
from engine.realms import after_round
from engine.rivals import settle_rivals
from engine.rulings import Ruling
from engine.struck_lines import unless_struck
from engine.tables import REALMS
from engine.turn import Entry, Turn
from engine.verdicts import judge_turn, left_to_gm


class Sitting:
    """Every check reads `ledger`, the tables as the round opened; every effect is written to `closing`.

    A pack's procedure subclasses this, and overrides `deed`, `contests`, `land` and `upkeep` as it needs.
    """

    def __init__(
        self, pack: Pack, ledger: Ledger, turns: Sequence[Turn], dice: RoundDice, rulings: Sequence[Ruling]
    ) -> None:
        self.pack, self.ledger, self.dice, self.rulings = pack, ledger, dice, rulings
        self.round = dice.round.number
        self.closed = dice.timeline.is_closed(dice.round) and all(turn.closed for turn in turns)
        self.turns = {turn.realm.player: turn for turn in turns}
        self.closing, self.directory = ledger.copy(), Directory(ledger)
        earlier = (ruling for ruling in dice.timeline.setup.rulings if ruling.round < self.round)
        self.owed = Owed(self.round, self.closed, rulings, dice.by_gms(), earlier)
        self.news: list[News] = []
        self.findings: list[Finding] = []
        self.changed = set(self.turns)
        self.judged: dict[str, JudgedTurn] = {}
        self._notes: defaultdict[str, list[Finding]] = defaultdict(list)
        self.orders = {player: self._orders_of(turn) for player, turn in self.turns.items()}
        self.deeds_of = {p: [self._new_deed(turn, entry) for entry in turn.entries] for p, turn in self.turns.items()}
        self.deeds = [deed for deeds in self.deeds_of.values() for deed in deeds]

    def deed(self, turn: Turn, entry: Entry) -> Deed:
        return Deed(self, turn, entry)

    def check(self, deed: Deed) -> None:
        deed.check()

    def contests(self) -> None:
        """What needs all the deeds at once."""
        settle_rivals(self.deeds)

    def land(self) -> None:
        self.each(self.deeds, self.land_deed)

    def upkeep(self) -> None:
        """What happens between this round and the next."""

    def follow(self, true: "Sitting", deeds: Sequence[Deed], rest: bool) -> None:
        """Takes from the true round what `upkeep` needs of results that are now public, and that no table holds.

        It is called on the round as the players know it. `deeds` are public, and with `rest` so are the other results.
        """

    def posted_at(self, post: str) -> datetime:
        return self.dice.timeline.posts[post].posted_at

    def score(self, player: str, attribute: str) -> int | None:
        turn = self.turns.get(player)
        return turn.score(attribute)[0] if turn else self.ledger.row(REALMS, player).number(attribute)

    def named_in(self, order: Order) -> list[str]:
        return self.directory.all_players(order.terms.text, order.player)

    def order_on(self, deed: Deed, player: str | None, slot: int | None = None) -> Order | None:
        """A realm's standing order on another's deed."""
        orders = [(order, self.named_in(order)) for order in self.orders.get(player or "", ()) if order.stance]
        return best_order(orders, deed.action.id, deed.player, deed.action.region, slot)

    def note(self, player: str, finding: Finding) -> None:
        """A finding on a turn that changes no verdict."""
        if finding not in self._notes[player]:
            self._notes[player].append(finding)

    def report(self, what: str, sums: Iterable[Sum] = (), **values: object) -> None:
        news = self.pack.news[what]
        words = {name: str(value) for name, value in values.items()}
        self.news.append(News(news["event"], news["text"], words, tuple(sums), news.get("without_sums")))

    def pen(self, what: str, post: str | None = None) -> Pen:
        return Pen(self.closing, Source("post" if post else "upkeep", self.round, post or "", what))

    def land_deed(self, deed: Deed) -> None:
        pen = deed.pen()
        try:
            if deed.stands:
                deed.land(pen)
            if deed.verdict in (Verdict.FAILURE, *UNDECIDED):
                deed.fall(pen)
        except Exception:
            self._leave_unknown(deed)
            raise
        if deed.entry.is_hidden and deed.is_noticed:
            # Only the place and the victim: no other detail is safe from naming the author.
            public = {name: deed.details.get(name, "") for name in ("where", "other", "thing")}
            self.news.append(News(deed.entry.rule.event, deed.entry.rule.tells["secret"], public))

    def _leave_unknown(self, deed: Deed) -> None:
        """Makes unknown what an action that broke has written, and what it would most likely have."""
        target = [self.closing.row("regions", deed.action.region)] if "regions" in self.closing.tables else []
        make_unknown(deed.pen(), [deed.realm, *target, *written_by(deed.pen())])

    def _new_deed(self, turn: Turn, entry: Entry) -> Deed:
        try:
            return self.deed(turn, entry)
        except Exception as error:
            deed = Deed(self, turn, entry)
            deed.findings.append(failed(entry.rule.name, error, (entry.number,)))
            self._leave_unknown(deed)
            return deed

    def _orders_of(self, turn: Turn) -> list[Order]:
        try:
            return list(orders_of(turn))
        except Exception as error:
            self.note(turn.realm.player, failed("non-action", error))
            return []

    def each(self, deeds: Iterable[Deed], step: Callable[[Deed], object]) -> None:
        for deed in list(deeds):
            first, own = len(self.news), list(deed.news)
            try:
                step(deed)
            except Exception as error:
                deed.findings.append(failed(deed.entry.rule.name, error, (deed.entry.number,)))
                self.changed.add(deed.player)
            deed.news = own + self.news[first:]

    def guard(self, what: str, step: Callable[[], object], player: str | None = None) -> None:
        """Runs a step for one realm or for all. If it breaks, the figures of those realms become unknown."""
        try:
            step()
        except Exception as error:
            self.findings.append(failed(what, error))
            realms = [self.closing.row(REALMS, each) for each in ([player] if player else self.turns)]
            make_unknown(self.pen(f"the {what} check broke"), realms)

    def judge(self) -> None:
        for player in sorted(self.changed):
            deeds = self.deeds_of[player]
            turn = replace(self.turns[player], entries=[deed.entry for deed in deeds])
            try:
                judged = judge_turn(
                    turn,
                    {deed.entry.number: deed.throw for deed in deeds},
                    [finding for deed in deeds for finding in deed.findings],
                    {deed.entry.number: deed.outcome for deed in deeds if deed.outcome},
                )
            except Exception as error:
                judged = left_to_gm(turn, error)
            self.judged[player] = judged
            for deed, action in zip(deeds, judged.actions, strict=True):
                deed.verdict, deed.ruled = action.verdict, action.ruling is not None
        self.changed.clear()

    def _throw(self, deed: Deed) -> None:
        account, entry = deed.account(), deed.entry
        deed.throw = self.dice.throw(entry, deed.turn, account)
        self.changed.add(deed.player)
        if entry.veil and entry.rule.rolled and deed.throw.total is None:
            label, parts = f"{deed.name}, secret {entry.rule.name}", account.certain
            lacks = account.base_name if account.base is None else None
            if made := self.owed.roll(
                ("secret", *deed.key), label, self.pack.settings.dice, parts, private=True, lacks=lacks
            ):
                deed.throw = Throw(made.total, "ruled", made.dice or None, parts=made.parts)

    def run(self) -> list[JudgedTurn]:
        self.resolve()
        return self.finish()

    def resolve(self) -> None:
        """Judges the actions, and writes their results."""
        if helpers := [deed for deed in self.deeds if deed.helps]:
            self.each(helpers, self._throw)
            self.judge()
        self.each((deed for deed in self.deeds if not deed.helps), self._throw)
        self.each(self.deeds, self.check)
        self.judge()
        self.each((deed for deed in self.deeds if deed.stands and not deed.ruled), lambda deed: deed.contest())
        self.judge()
        self.guard("contest", self.contests)
        self.judge()
        self.guard("result", self.land)
        self.judge()

    def finish(self) -> list[JudgedTurn]:
        """Carries the realms over to the next round, and returns the turns."""
        for judged in self.judged.values():
            self.carry_over(judged)
        self.guard("upkeep", self.upkeep)
        return [self._finished(self.judged[player]) for player in self.turns]

    def carry_over(self, judged: JudgedTurn) -> None:
        pen = self.pen("the turn", next((post.id for post in judged.turn.posts), None))
        self.guard("turn", lambda: record(after_round(judged), pen, self.pack), judged.player)

    def _finished(self, judged: JudgedTurn) -> JudgedTurn:
        told = list(judged.actions)
        for index, deed in enumerate(self.deeds_of[judged.player]):
            try:
                told[index] = self._told(deed, told[index])
            except Exception as error:
                self.note(judged.player, failed(deed.entry.rule.name, error))
        notes = [*self._notes[judged.player], *self.dice.other_findings(judged.player)]
        notes = unless_struck([settled(finding, judged.turn) for finding in notes], judged.turn)
        return replace(judged, actions=told, findings=[*judged.findings, *notes])

    def _told(self, deed: Deed, action: JudgedAction) -> JudgedAction:
        player, names, text = deed.player, deed.entry.rule.names, deed.action.deed
        realms = [self.ledger.realm_name(p) for p in self.directory.players(text, player)] if names == "realm" else []
        faiths = self.directory.faiths(text) if names == "faith" else []
        if len(tied := sorted(realms or faiths)) > 1:
            message = f"The name could mean {' or '.join(tied)}."
            self.note(player, Finding("name-unclear", "info", message, (deed.entry.number,)))
        unchecked = dict.fromkeys((*action.unchecked, *deed.unchecked)) if deed.stands and not deed.ruled else {}
        return replace(
            action,
            unchecked=tuple(unchecked),
            target_realm=realms[0] if len(realms) == 1 else None,
            faith=faiths[0] if len(faiths) == 1 else None,
            sums=tuple(deed.sums),
            tell=deed.tell,
            details=dict(deed.details),
        )


def sitting_for(pack: Pack) -> type[Sitting]:
    procedures: Mapping[str, type[Sitting]] = vars(import_module(f"engine.packs.{pack.procedure}"))
    return procedures["SITTING"]
