"""Money in the ledger, and the base class for actions that have a price."""

from collections import Counter
from fractions import Fraction

from engine.ledger.ledger import Row, bare_name, thing_named
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.writer import LedgerWriter
from engine.resolve.handler import ActionHandler
from engine.rules.catalogue import Thing, format_number, format_price, money, parse_fraction
from engine.rules.table_schema import REALMS
from engine.turns.outcome import AuditedRoll
from grammar.reading import Money, Roll

PRICES = "prices"


def balance(row: Row, column: str) -> Fraction | None:
    """Returns a sum of money. It is kept in a number column, or in a text column if it can have a fraction."""
    return parse_fraction(row.value(column))


def set_balance(writer: LedgerWriter, row: Row, column: str, value: Fraction | int | None) -> None:
    whole = writer.ledger.tables[row.table].columns[column].type == "number"
    writer.set(row, column, None if value is None else int(value) if whole else format_number(value))


def add_money(writer: LedgerWriter, row: Row, amounts: Money, sign: int = 1) -> None:
    """Adds each amount to the column with its currency's id. An unknown sum stays unknown."""
    for currency, amount in amounts.items():
        if (has := balance(writer.current(row), currency)) is not None:
            set_balance(writer, row, currency, has + sign * amount)


class PricedHandler(ActionHandler):
    """Handles an action that is paid for, in a game whose actions take effect one after another.

    In `check`, `state.closing` is as the earlier actions have left it. With `pays_to_try`, the price is paid however
    the roll turns out.
    """

    cost: Money | None = None
    pays_to_try = False

    @property
    def paying_row(self) -> Row:
        """The row that pays, as it stands now."""
        return self.state.closing.row(REALMS, self.player)

    @property
    def used(self) -> Counter[object]:
        """What the realm's earlier actions have used up in this round."""
        return self.state.used[self.player]

    def needs_value(self, what: str, where: str) -> None:
        """Asks the GM to enter a value that the rules do not give."""
        self.leave_to_gm(f"The rules do not give {what}. Enter it {where}.")

    def prices_row(self, name: str) -> Row:
        """Returns the GM's row for a thing or an action. It may go by an alias, or be like "Create Trade Route"."""
        if self.opening.has(row := self.opening.find(PRICES, (name,))) and is_from_gm(row):
            return row
        things = (thing for kind in self.pack.catalogue.values() for thing in kind.values() if thing.name == name)
        names = {bare_name(each) for each in (name, *(alias for thing in things for alias in thing.aliases))}
        rows = (each for each in self.opening.rows(PRICES) if is_from_gm(each))
        return next((each for each in rows if thing_named(each.name) in names), row)

    def entered_price(self, name: str) -> Money | None:
        """Returns the price in the GM's `prices` table, if the pack has one."""
        row = self.prices_row(name) if PRICES in self.opening.tables else None
        given = {key: row.value(key) for key in self.pack.currencies if row and row.value(key) is not None}
        return money(given) if given else None

    def price_of(self, thing: Thing) -> Money | None:
        """Returns the GM's price, or else the catalogue's. Asks for one that neither has."""
        if (entered := self.entered_price(thing.name)) is not None:
            return entered
        if thing.price is None:
            self.needs_value(f"the price of {thing.name}", "in the ledger's Prices table")
        return thing.price

    def format_price(self, price: Money) -> str:
        return format_price(price, self.pack.currencies)

    def compare_price(self, what: str, price: Money) -> None:
        """Warns if the post gives another price."""
        if self.action.price and money(self.action.price) != money(price):
            posted = self.format_price(money(self.action.price))
            self.warn(f"{what} costs {self.format_price(price)}, but the post says {posted}.", "wrong-price")

    def charge(self, what: str, price: Money) -> None:
        """Sets the cost and checks that it can be paid. `on_success` pays it."""
        self.cost = price
        for currency, amount in price.items():
            name, left = self.pack.currencies[currency].name, balance(self.paying_row, currency)
            if left is None:
                self.unchecked.append(f"whether there is {format_number(amount)} {name} to pay with")
            elif left < amount:
                message = f"{what} costs {format_number(amount)} {name}, but {format_number(left)} is left by then."
                self.violation(message, code="cannot-pay")

    def typed_total(self, roll: Roll) -> int | None:
        """Returns the total of a roll that is typed in the post, by its own faces where it shows them."""
        count, _, sides = roll.dice.partition("d")
        total = sum(roll.faces) + roll.modifier if roll.faces else roll.total
        if total is None:
            return None
        if sides.isdigit() and not int(count) <= total - roll.modifier <= int(count) * int(sides):
            self.violation(f"{roll} cannot come to {total}.", sure=False, code="wrong-sum")
        elif roll.total not in (None, total):
            self.warn(f"The roll adds up to {total}, but the post says {roll.total}.")
        self.roll = AuditedRoll(total, "inline", str(roll))
        return total

    def on_attempt(self, writer: LedgerWriter) -> None:
        if self.pays_to_try:
            add_money(writer, self.paying_row, self.cost or {}, -1)

    def on_success(self, writer: LedgerWriter) -> None:
        if not self.pays_to_try:
            add_money(writer, self.paying_row, self.cost or {}, -1)
