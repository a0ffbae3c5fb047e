"""Inventing and taking technologies, and the opposed roll."""

import re
from functools import cached_property

from engine.findings import Verdict
from engine.gm_requests import Sum
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import named_row, named_rows
from engine.ledger.unknowns import negated
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.lookups.realm_view import RESOURCES
from engine.packs.norbayne.reading.parsed_line import wording
from engine.rules.table_schema import REALMS
from grammar.phrases.order_terms import given_name

TECHNOLOGIES = "technologies"


class Technology(NorbayneHandler):
    @cached_property
    def row(self) -> Row | None:
        name = given_name(self.action.wording, self.pack.vocabulary)
        rows = self.opening.rows(TECHNOLOGIES)
        return named_row(name or self.action.wording, rows) or (self.opening.row(TECHNOLOGIES, name) if name else None)

    def check(self) -> None:
        held, row = self.held, self.row
        for name in row.items("requires") if row else ():
            self.require_stated(held.realm.lists("technologies", name), f"the realm has {name}", "it does not")
        minor = {r.key[1] for r in held.resources if r.holds("grade", "minor")}
        goods = [name.casefold() for name in held.goods if name not in minor]
        for name in row.items("resources") if row else ():
            has = name.casefold() in goods or (False if RESOURCES in self.opening.kept else None)
            self.require_stated(has, f"the realm has {name}, Good or by trade", "it does not")
        if not (row and self.opening.has(row)):
            self.unchecked.append("what the technology builds on")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.row:
            writer.include(self.realm, "technologies", self.row.name)


class Opposed(NorbayneHandler):
    """An action with a roll of 2d6 that must beat another's."""

    def check(self) -> None:
        """A post that is checked alone may give both totals."""
        if not (self.is_single_post and self.line.totals) or self.roll.total not in (None, self.line.totals[0]):
            return
        (ours, theirs), claim = self.line.totals, self.action.claimed_result
        self.decide(Verdict.SUCCESS if ours > theirs else Verdict.FAILURE)
        tail = wording(self.line.text.rpartition(str(theirs))[2], self.pack.vocabulary)
        wins = tail.says("acquires") and not tail.has("FAILURE") and "they" not in tail.text.casefold()
        if ours <= theirs and (claim != "failure" if claim else wins):
            self.add_finding("false-claim", "warning", f"It takes the higher roll, and {ours} does not beat {theirs}.")

    def check_of(self, player: str, what: str, total: int | None = None) -> Sum | None:
        """A realm's own total, or else the roll that the GM owes for it."""
        attribute, name = str(self.entry.rule.attribute), f"{what}: {self.opening.realm_name(player)}"
        score = self.state.score(player, attribute)
        if total is not None:
            return Sum(name, total)
        lacks = self.pack.attribute_name(attribute) if score is None else None
        parts = ((self.pack.attribute_name(attribute), score or 0),)
        return self.state.gm_requests.roll((*self.key, player), name, self.pack.settings.dice, parts, lacks=lacks)


class TakeTechnology(Opposed):
    @cached_property
    def wanted(self) -> list[str]:
        names = {name for row in self.opening.rows(REALMS) for name in row.items("technologies")}
        rows = {row.name: row for row in (self.opening.find(TECHNOLOGIES, (name,)) for name in sorted(names))}
        return [row.name for row in named_rows(self.action.wording, rows.values())]

    def check(self) -> None:
        super().check()
        two = re.search(
            r"(?i)\bboth\b|\b(?:two|2) tech|(?-i:[A-Z]\w+ (?:and|&) (?:[A-Z]\w+ ?)+)(?:tech\w* )?from",
            self.action.wording,
        )
        if len(self.wanted) > 1 or two:
            self.violation("One action takes one technology.", False, code="over-limit")
        elif self.other_player and self.wanted:
            has = self.opening.row(REALMS, self.other_player).lists("technologies", self.wanted[0])
            self.require_stated(
                has, f"{self.opening.realm_name(self.other_player)} has {self.wanted[0]}", "it does not"
            )
            self.require_stated(
                negated(self.realm.lists("technologies", self.wanted[0])), "the realm lacks it", "it has it", False
            )

    def _is_given(self) -> bool:
        orders = self.state.orders.get(self.other_player or "", ())
        gifts = (o for o in orders if o.says("gift"))
        return any(
            self.player in self.state.named_in(o) and all(w.casefold() in o.line.casefold() for w in self.wanted)
            for o in gifts
        )

    def contest(self) -> None:
        if self.is_single_post:
            return
        if self.other_player is None:
            self.leave_to_gm("The line names no player's realm, so the GM must say whether the technology is had.")
        elif self._is_given():
            self.decide(Verdict.SUCCESS)
        else:
            what = f"{self.realm_name} seeks {next(iter(self.wanted), 'a technology')}"
            ours, theirs = self.check_of(self.player, what, self.roll.total), self.check_of(self.other_player, what)
            if ours and theirs:
                self.sums += [ours, theirs]
                self.needs_total(theirs.total + 1)
                self.decide(Verdict.SUCCESS if ours.total > theirs.total else Verdict.FAILURE)
            else:
                self.wait("the opposed roll, or the other realm's consent")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.wanted and self.other_player:
            writer.include(self.realm, "technologies", self.wanted[0])
            self.sentence_key = "learned" if self.won else None
            self.details |= {"thing": self.wanted[0], "other": self.opening.realm_name(self.other_player)}
