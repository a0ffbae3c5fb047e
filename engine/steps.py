"""Games whose orders have prices and take effect one after another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from engine.catalogue import Thing, exact, figure, money, spell
from engine.deed import Deed
from engine.dice.throws import RoundDice
from engine.dice.unaccounted import unaccounted_bonuses
from engine.findings import Finding, Verdict
from engine.judged import JudgedTurn
from engine.ledger import Ledger, Row, Source
from engine.outcome import Throw
from engine.overruling import settled
from engine.pack import Pack
from engine.pen import Pen
from engine.rulings import Ruling
from engine.sitting import Sitting
from engine.stated import Cell, cells_of, differences, fill_gaps, last_of_each
from engine.struck_lines import unless_struck
from engine.tables import REALMS, Column, Value
from engine.turn import Turn
from engine.verdicts import judge_action
from grammar.reading import Money, Roll, Stated

PRICES = "prices"


def held(row: Row, column: str) -> Fraction | None:
    """A sum of money is kept in a number column, or in a text column if it can have a fraction."""
    return exact(row.value(column))


def hold(pen: Pen, row: Row, column: str, value: Fraction | int | None) -> None:
    whole = pen.ledger.tables[row.table].columns[column].type == "number"
    pen.set(row, column, None if value is None else int(value) if whole else figure(value))


def gain(pen: Pen, row: Row, amounts: Money, sign: int = 1) -> None:
    """Each currency has the column of its own id. An unknown sum stays unknown."""
    for currency, amount in amounts.items():
        if (has := held(pen.now(row), currency)) is not None:
            hold(pen, row, currency, has + sign * amount)


class Step(Deed):
    """`check` sees `ledger` as the round opened, and `sitting.closing` as the earlier steps have left it.

    One that `pays_to_try` is paid for however its roll turns out.
    """

    sitting: "StepSitting"
    cost: Money | None = None
    pays_to_try = False

    @property
    def purse(self) -> Row:
        """The row that pays, as it stands now."""
        return self.sitting.closing.row(REALMS, self.player)

    @property
    def used(self) -> Counter[object]:
        """What the realm's earlier steps have used up in this round."""
        return self.sitting.used[self.player]

    def needs_value(self, what: str, where: str) -> None:
        """Asks the GM for something by name."""
        self.leave_to_gm(f"The rules do not give {what}. Enter it {where}.")

    def entered(self, name: str) -> Money | None:
        """The price in the GM's `prices` table, if the pack has one."""
        row = self.ledger.find(PRICES, (name,)) if PRICES in self.ledger.tables else None
        given = {key: row.value(key) for key in self.pack.currencies if row and row.value(key) is not None}
        return money(given) if given else None

    def price_of(self, thing: Thing) -> Money | None:
        """The GM's, or else the catalogue's. Asks for one that neither has."""
        if (entered := self.entered(thing.name)) is not None:
            return entered
        if thing.price is None:
            self.needs_value(f"the price of {thing.name}", "in the ledger's Prices table")
        return thing.price

    def spell(self, price: Money) -> str:
        return spell(price, self.pack.currencies)

    def compare_price(self, what: str, price: Money) -> None:
        if self.action.price and money(self.action.price) != money(price):
            message = f"{what} costs {self.spell(price)}, but the post says {self.spell(money(self.action.price))}."
            self.find("wrong-price", "warning", message)

    def charge(self, what: str, price: Money) -> None:
        """Checks that the purse can pay. `land` pays."""
        self.cost = price
        for currency, amount in price.items():
            name, left = self.pack.currencies[currency].name, held(self.purse, currency)
            if left is None:
                self.unchecked.append(f"whether there is {figure(amount)} {name} to pay with")
            elif left < amount:
                self.breach("cannot-pay", f"{what} costs {figure(amount)} {name}, but {figure(left)} is left by then.")

    def add_up(self, roll: Roll) -> int | None:
        """The total of a roll that is typed in the post, by its own faces where it shows them."""
        count, _, sides = roll.dice.partition("d")
        total = sum(roll.faces) + roll.modifier if roll.faces else roll.total
        if total is None:
            return None
        if sides.isdigit() and not int(count) <= total - roll.modifier <= int(count) * int(sides):
            self.breach("wrong-sum", f"{roll} cannot come to {total}.", sure=False)
        elif roll.total not in (None, total):
            self.find("wrong-sum", "warning", f"The roll adds up to {total}, but the post says {roll.total}.")
        self.throw = Throw(total, "inline", str(roll))
        return total

    def land(self, pen: Pen) -> None:
        if not self.pays_to_try:
            gain(pen, self.purse, self.cost or {}, -1)


class StepSitting(Sitting):
    """Takes what the posts state into the ledger, then checks and lands each deed before the next."""

    def __init__(
        self, pack: Pack, ledger: Ledger, turns: Sequence[Turn], dice: RoundDice, rulings: Sequence[Ruling]
    ) -> None:
        self.pack, self.ledger, self.round = pack, ledger, dice.round.number
        self.used: defaultdict[str, Counter[object]] = defaultdict(Counter)
        drift = {turn.realm.player: self._take_in(turn) for turn in turns}
        super().__init__(pack, ledger, turns, dice, rulings)
        for player, differing in drift.items():
            self._note_drift(player, "Before the orders", differing)

    def stated(self, turn: Turn) -> Sequence[Stated]:
        """Of several posts, the first to state a thing before its orders holds, and the last to state it after."""
        facts = [fact for reading in turn.readings for fact in reading.stated]
        return last_of_each([fact for fact in reversed(facts) if not fact.after] + [f for f in facts if f.after])

    def same(self, column: Column, stated: Value, known: Value) -> bool:
        """Whether a post's value says what the ledger's does."""
        if isinstance(stated, tuple) and isinstance(known, tuple):
            return set(map(str.casefold, stated)) == set(map(str.casefold, known))
        return str(stated).casefold() == str(known).casefold() or None is not exact(stated) == exact(known)

    def complete(self, turn: Turn) -> None:
        """Writes in `ledger` what the rules give where neither the GM nor the post has."""

    def in_order(self) -> Iterable[Deed]:
        """Each deed has landed before the next is drawn, so a generator can act between them."""
        return self.deeds

    def land_deed(self, deed: Deed) -> None:
        if isinstance(deed, Step) and deed.pays_to_try and deed.verdict is not Verdict.INVALID:
            gain(replace(deed.pen(), sure=True), deed.purse, deed.cost or {}, -1)
        super().land_deed(deed)

    def _cells(self, turn: Turn, ledger: Ledger, after: bool) -> list[Cell]:
        return list(cells_of([fact for fact in self.stated(turn) if fact.after == after], turn.realm.player, ledger))

    def _take_in(self, turn: Turn) -> list[str]:
        cells = self._cells(turn, self.ledger, after=False)
        differing = differences(cells, self.same)
        fill_gaps(
            cells, Pen(self.ledger, Source("post", self.round, turn.posts[0].id if turn.posts else "", "as stated"))
        )
        self.complete(turn)
        return differing

    def _note_drift(self, player: str, when: str, differing: Sequence[str]) -> None:
        if differing:
            self.note(player, Finding("bookkeeping-differs", "info", f"{when}, the post gives {'; '.join(differing)}."))

    def _take(self, deed: Deed, before: Mapping[str, JudgedTurn]) -> None:
        if "dice" in self.pack.checks:
            deed.throw = self.dice.throw(deed.entry, deed.turn, deed.account())
        void = before[deed.player].actions[deed.entry.number - 1].verdict is Verdict.INVALID
        if not void:
            self.each([deed], self.check)
        found = (*deed.findings, *deed.throw.findings, *unaccounted_bonuses(deed.turn, [(deed.entry, deed.throw)]))
        own = unless_struck([settled(finding, deed.turn) for finding in found], deed.turn)
        action = judge_action(deed.entry, deed.turn, deed.throw, [*before[deed.player].findings, *own], deed.outcome)
        deed.verdict, deed.ruled = action.verdict, action.ruling is not None
        self.land_deed(deed)

    def _take_all(self, before: Mapping[str, JudgedTurn]) -> None:
        for deed in self.in_order():
            self.each([deed], lambda step: self._take(step, before))

    def resolve(self) -> None:
        self.judge()
        before = dict(self.judged)
        self.guard("result", lambda: self._take_all(before))
        self.guard("result", self.review)
        self.changed.update(self.turns)
        self.judge()

    def finish(self) -> list[JudgedTurn]:
        ended = self.closing.copy()
        self.guard("upkeep", self.upkeep)
        for judged in self.judged.values():
            self.carry_over(judged)
            self.guard("bookkeeping", partial(self._compare_ending, judged.turn, ended), judged.player)
        return [self._advised(self._finished(self.judged[player])) for player in self.turns]

    def review(self) -> None:
        """Checks of a whole turn, once its steps have landed and before `upkeep`."""

    def _compare_ending(self, turn: Turn, ended: Ledger) -> None:
        """A player may give the closing figures with or without what happens between rounds."""
        pairs = zip(self._cells(turn, ended, True), self._cells(turn, self.closing, True), strict=True)
        cells = [cell for cell, later in pairs if differences([later], self.same)]
        self._note_drift(turn.realm.player, "After the orders", differences(cells, self.same))

    def _advised(self, judged: JudgedTurn) -> JudgedTurn:
        return replace(judged, findings=[replace(f, mend=self.pack.mends.get(f.code)) for f in judged.findings])
