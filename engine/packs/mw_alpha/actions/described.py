"""Actions that are described as data, by a house rule or in `pack.toml`: conditions, a cost, effects and a contest."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row, bare_name
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.actions.holder_orders import HolderOrders
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.facts import described_cell, name_of
from engine.packs.mw_alpha.lookups.holdings import is_hidden
from engine.packs.mw_alpha.lookups.modifiers import RollContext
from engine.packs.mw_alpha.lookups.stances import row_id
from engine.packs.mw_alpha.orders import Position
from engine.packs.mw_alpha.shared.effects import transfer_region
from engine.resolve.handler import UNDECIDED
from engine.rules.effects import ACTOR, CHOSEN, TARGET, Condition, Effect, condition_text, party_meant
from engine.rules.table_schema import REALMS, REGIONS, Column, Value
from engine.turns.standing_orders import StandingOrder
from grammar.inflection import listed

_OWN_REGION = Condition("owner", "is", ACTOR)
_VERDICTS = {
    "success": (Verdict.SUCCESS, Verdict.GREAT_SUCCESS),
    "great success": (Verdict.GREAT_SUCCESS,),
    "failure": (Verdict.FAILURE,),
}


def _target_of(handler: MwAlphaHandler) -> Row | None:
    """Returns the row that an action is aimed at, once that is known."""
    table = handler.entry.rule.target_table
    if table == REGIONS:
        return handler.place if handler.region else None
    if table == REALMS:
        return handler.holdings.realm(handler.other_player) if handler.other_player else None
    return handler.names.needed_row(handler.mention, table) if table else None


class DescribedAction(MwAlphaHandler):
    """An action with no code of its own. `choice` is the one of its rule's `choices` that the line means."""

    choice: str | None = None

    def prepare(self) -> None:
        if self.entry.rule.at_home:
            self.infer_region(list(filter(DescribedRules(self).suits, self.holdings.regions(self.player))))
        if self.entry.rule.choices:
            self.choice = self._choice_meant()
            if self.choice:
                self.details["thing"] = self._column_name(self.choice)
                self.entry = replace(self.entry, rule=self.entry.rule.for_choice(self.choice))

    def _column_name(self, column: str) -> str:
        return self.pack.tables[str(self.entry.rule.target_table)].columns[column].name

    def _choice_meant(self) -> str | None:
        """Returns the choice that the line names, or else the only one of its tag's attribute, or else the GM's."""
        choices = self.entry.rule.choices
        by_tag = [column for column, attribute in choices.items() if attribute and attribute == self.action.attribute]
        if self.action.thing or len(by_tag) == 1:
            return self.action.thing or by_tag[0]
        options = {self._column_name(column): column for column in choices}
        question = f"Which does {self.realm_name} mean by “{self.action.own_text}”?"
        if self.entry.counted and (answer := self.ask("choice", question, *options)):
            return options[answer]
        self.mark_unclear(f"which one of {listed(options)} it is for")
        return None

    @property
    def needs_other_player(self) -> bool:
        return self.entry.rule.target_table == REALMS and self.entry.rule.uses_tables

    @property
    def public_name(self) -> str:
        name = f"{super().public_name} ({self.details['row']})" if "row" in self.details else super().public_name
        return f"{name}, for the {self._column_name(self.choice)}" if self.choice else name

    @property
    def roll_context(self) -> RollContext:
        row = row_id(self.target) if self.entry.rule.table and self.target else None
        return replace(super().roll_context, column=self.choice, row=row)

    @property
    def _holder_column(self) -> str:
        return str(self.choice if self.entry.rule.resisted_by == CHOSEN else self.entry.rule.resisted_by)

    def order_of(self, player: str | None) -> StandingOrder[Position] | None:
        order = super().order_of(player)
        if self.awaits_name or not (player and self.target):
            return order
        rows = self.opening.rows(self.target.table) if self._holder_column != TARGET else ()
        held = sum(row.text(self._holder_column) == player for row in rows)
        return HolderOrders(self, player, holds_several=held > 1).settle(order)

    @cached_property
    def target(self) -> Row | None:
        return _target_of(self)

    @property
    def contested_target(self) -> Hashable | None:
        """The cell that it takes, so that different actions are rivals for one cell. With none, its whole target."""
        rule = self.entry.rule
        if not (rule.contested and self.target) or (rule.choices and not self.choice):
            return None
        taken = (effect.column for effect in rule.effects if effect.of == TARGET and effect.does != "add to")
        return self.target.table, self.target.key, self.choice or next(taken, rule.id)

    def check(self) -> None:
        table = self.entry.rule.target_table
        if table and table != REGIONS and self.target:
            self.details["other" if table == REALMS else "row"] = name_of(self.opening, self.target)
        elif self.needs_other_player or table not in (None, REGIONS, REALMS):
            self.mark_unclear("its target")

    def contest(self) -> None:
        rule = self.entry.rule
        if not (rule.resisted_by and self.target) or self.is_unclear:
            return
        column = self._holder_column
        holder = self.target.name if column == TARGET else self.target.text(column)
        attribute, hidden = str(rule.resisted_with or self.entry.attribute), is_hidden(self.target, column)
        if holder == self.player:
            if rule.roll == "opposed" and self.roll.total is not None:
                self.decide(Verdict.SUCCESS)
        elif rule.roll == "opposed":
            self.oppose(holder, attribute, hidden=hidden)
        elif holder is None:
            self.unchecked.append(f"whether another realm holds {self._column_name(column)} there, and resists")
        elif holder and self.find_defender(holder):
            resisted = self.is_resisted_by(holder, hidden)
            if self.awaits_name:
                return
            if resisted is None:
                self.wait("the answer of the holder")
            elif resisted:
                self.decide_against(self.resisting_roll(holder, attribute, hidden=hidden))


class DescribedRules:
    """Checks and writes what a rule gives as data. An action with code of its own may have such rules too."""

    def __init__(self, handler: MwAlphaHandler) -> None:
        self.handler, self.rule, self.ledger = handler, handler.entry.rule, handler.opening
        self.choice = handler.choice if isinstance(handler, DescribedAction) else None

    def _row(self, party: str) -> Row | None:
        """Returns a party's row, or None if it is unknown or no realm owns the target."""
        if party == ACTOR:
            return self.handler.realm
        target = _target_of(self.handler)
        if target is None or party == TARGET:
            return target
        column = self.ledger.tables[target.table].owner_column
        owner = self.ledger.row(REALMS, target.text(column.id) if column else None)
        return owner if self.ledger.has(owner) else None

    def _columns(self, part: Condition | Effect) -> list[Column]:
        """Returns the column that is meant, or all that may be while the choice is open."""
        columns = self.ledger.tables[self.rule.table_of(part.of)].columns
        names = [part.column] if part.column != CHOSEN else [self.choice] if self.choice else self.rule.choices
        return [columns[name] for name in names]

    def _value(self, value: Value | None, column: Column) -> Value | None:
        if party := party_meant(value, column):
            return row.name if (row := self._row(party)) else None
        if column.type == "realm" and isinstance(value, str):
            return self.ledger.players_by_name().get(bare_name(value), value)
        return value

    def _holds(self, condition: Condition, row: Row, column: Column) -> bool | None:
        held, wanted = row.value(column.id), self._value(condition.value, column)
        if held is None or wanted is None:
            return None
        if condition.test in ("at least", "at most"):
            if not (isinstance(held, int) and isinstance(wanted, int)):
                return None
            return held >= wanted if condition.test == "at least" else held <= wanted
        if column.many and wanted:
            fits = row.has_item(column.id, str(wanted))
        elif column.many:
            fits = False if row.items(column.id) else row.knows_all_items(column.id) or None
        else:
            fits = bare_name(str(held)) == bare_name(str(wanted))
        return fits if condition.test == "is" else negated(fits)

    def suits(self, target: Row) -> bool:
        """Whether a row surely meets the conditions on the target."""
        on_target = (each for each in self.rule.conditions if each.of == TARGET)
        return all(self._holds(each, target, column) for each in on_target for column in self._columns(each))

    def _fact(self, row: Row, column: Column) -> str:
        if column.private or self.ledger.tables[row.table].private:
            return ""
        return described_cell(self.ledger, row, column)

    def check(self) -> None:
        """Checks the conditions, and reserves the cost unless the action is invalid."""
        handler, spending = self.handler, self.handler.state.spending
        for condition in self.rule.conditions:
            row, (column, *others) = self._row(condition.of), self._columns(condition)
            if row and (row.table, replace(condition, words="")) == (REGIONS, _OWN_REGION):
                handler.require_own_region()
            elif not others:
                holds, fact = (self._holds(condition, row, column), self._fact(row, column)) if row else (None, "")
                handler.require(holds, condition_text(condition, column), fact=fact)
        for name, amount in self.rule.cost.items():
            column = self.ledger.tables[REALMS].columns[name]
            fact = "" if column.private else f"it has {spending.left(handler.player, name)} left"
            enough = spending.has(handler.player, name, amount)
            handler.require(enough, f"the realm has {amount} {column.name} to spend", fact=fact)
        if handler.entry.counted and not handler.is_barred:
            for name, amount in self.rule.cost.items():
                spending.draw(handler.player, name, amount)

    def pay(self) -> None:
        """Pays the cost, whatever the result."""
        for name, amount in self.rule.cost.items() if self.handler.verdict is not Verdict.INVALID else ():
            replace(self.handler.writer(), sure=True).add(self.handler.realm, name, -amount)

    def apply(self) -> None:
        """Writes the effects that the verdict brings. While that is open, what any of them would change is unknown."""
        verdict = self.handler.verdict
        for effect in self.rule.effects if verdict is not Verdict.INVALID else ():
            is_due = effect.when == "always" or verdict in (*_VERDICTS[effect.when], *UNDECIDED)
            if is_due and (row := self._row(effect.of)):
                writer, columns = self.handler.writer(), self._columns(effect)
                is_sure = writer.sure or effect.when == "always"
                for column in columns:
                    self._write(replace(writer, sure=is_sure and len(columns) == 1), effect, row, column)

    def _write(self, writer: LedgerWriter, effect: Effect, row: Row, column: Column) -> None:
        value = self._value(effect.value, column)
        if column.id not in writer.current(row).facts and column.starts_as is not None:
            replace(writer, sure=True).set(row, column.id, column.starts_as)
        if effect.does == "hand over" and isinstance(value, int):
            self._move(writer, effect, row, column, value)
        elif effect.does == "add to" and isinstance(value, int):
            writer.add(row, column.id, value)
        elif column.many and effect.value is not None:
            if value:
                (writer.add_item if effect.does == "add to" else writer.remove_item)(row, column.id, str(value))
        else:
            value = {"hand over": self.handler.player, "clear": column.nothing}.get(effect.does, value)
            if (row.table, column.id) == (REGIONS, "owner") and isinstance(value, str):
                transfer_region(writer, row, value)
            else:
                writer.set(row, column.id, value)

    def _move(self, writer: LedgerWriter, effect: Effect, giver: Row, column: Column, amount: int) -> None:
        """Moves an amount between two realms, or as much of it as the giver has left."""
        other = "target" if self.rule.target_table == REALMS else "owner"
        if taker := self._row(other if effect.of == ACTOR else ACTOR):
            held = writer.current(giver).number(column.id)
            moved = amount if held is None else min(amount, held - column.low)
            writer.add(giver, column.id, -moved)
            writer.add(taker, column.id, moved)
