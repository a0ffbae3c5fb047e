"""Gifts and trades between two realms. Both must post them, at an event or through an embassy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.directory import named_rows
from engine.findings import Finding, Severity
from engine.orders import Order
from engine.packs.mw_alpha.act import hand_region
from engine.pen import Pen
from engine.tables import NOBODY
from engine.unknowns import any_of
from grammar.orders import read_terms

if TYPE_CHECKING:
    from engine.packs.mw_alpha.round import Round

_IN_RETURN = re.compile(r"(?i)\b(?:in (?:exchange|return) for|for|and (?:receive|get|accept)s?)\b")
_COUNTED = {"treasure": "treasure", "units": "unit", "naval_units": "naval unit"}


@dataclass(frozen=True)
class Good:
    """`kind` is a counted column of the realms table, or the table in which `name` is a row."""

    kind: str
    name: str = ""
    count: int = 0

    def __str__(self) -> str:
        if self.kind in _COUNTED:
            return f"{self.count} {_COUNTED[self.kind]}{'s' * (self.count != 1 and self.kind != 'treasure')}"
        return f"region {self.name}" if self.kind == "regions" else self.name


@dataclass(frozen=True)
class Offer:
    order: Order
    other: str
    gives: tuple[Good, ...]
    gets: tuple[Good, ...]


def _goods(sitting: "Round", text: str) -> tuple[Good, ...]:
    terms, ledger = read_terms(text, sitting.pack.vocabulary), sitting.ledger
    goods = [
        Good(table, row.name) for table in ("technologies", "artifacts") for row in named_rows(text, ledger.rows(table))
    ]
    for amount in (amount for amount in terms.amounts if amount.count):
        kinds = {
            "treasure": ("treasure", "treasures"),
            "naval_units": ("naval", "navy"),
            "units": ("unit", "units", "land"),
        }
        goods += [Good(kind, count=amount.count or 0) for kind, words in kinds.items() if amount.words & set(words)][:1]
    ceded = (
        re.search(r"(?i)\bregions?\b", text)
        and not terms.slots
        and not re.search(r"(?i)\b(?:tp|post|in region)\b", text)
    )
    return (*goods, *(Good("regions", region) for region in terms.regions if ceded))


def _offers(sitting: "Round", player: str) -> Iterator[Offer]:
    for order in sitting.orders[player]:
        named = sitting.named_in(order)
        if len(named) == 1 and order.says("give", "receive") and order.stance in (None, "allow"):
            first, *rest = _IN_RETURN.split(order.terms.text, 1)
            sides = _goods(sitting, first), _goods(sitting, " ".join(rest))
            opening = read_terms(" ".join(first.split()[:3]), sitting.pack.vocabulary).says
            gives, gets = (
                sides[::-1]
                if "receive" in opening or "give" not in read_terms(first, sitting.pack.vocabulary).says
                else sides
            )
            yield Offer(order, named[0], gives, gets)


class Deals:
    def __init__(self, sitting: "Round") -> None:
        self.sitting, self.held, self.name = sitting, sitting.held, sitting.ledger.realm_name
        self.offers = [offer for player in sitting.turns for offer in _offers(sitting, player)]

    def _note(self, offer: Offer, code: str, message: str) -> None:
        severity: Severity = "warning" if code == "needs-unmet" else "info"
        self.sitting.note(offer.order.player, Finding(code, severity, message, line=offer.order.line))

    def _is_answered(self, offer: Offer) -> bool:
        giver, taker = offer.order.player, offer.other
        answers = [other for other in self.offers if (other.order.player, other.other) == (taker, giver)]
        given = {good for answer in answers for good in answer.gives}
        wanted = {good for answer in answers for good in answer.gets}
        accepting = (
            order
            for order in self.sitting.orders.get(taker, ())
            if order.says("receive", "allow") and not order.terms.actions
        )
        welcome = any(order.stance != "resist" and self.sitting.named_in(order) in ([], [giver]) for order in accepting)
        return (
            set(offer.gets) <= given
            and (wanted <= {g for o in self.offers if o.order.player == giver for g in o.gives})
            and (bool(answers) or welcome)
        )

    def _holds(self, giver: str, good: Good) -> bool | None:
        if good.kind in _COUNTED:
            return self.sitting.purse.has(giver, good.kind, good.count)
        if good.kind == "technologies":
            return self.held.realm(giver).lists(good.kind, good.name)
        return self.sitting.ledger.row(good.kind, good.name).holds(
            "owner" if good.kind == "regions" else "realm", giver
        )

    def _move(self, pen: Pen, giver: str, taker: str, good: Good) -> None:
        if good.kind in _COUNTED:
            self.sitting.purse.draw(giver, good.kind, good.count)
            pen.add(self.held.realm(giver), good.kind, -good.count)
            pen.add(self.held.realm(taker), good.kind, good.count)
        elif good.kind == "technologies":
            pen.include(self.held.realm(taker), good.kind, good.name)
            if good.name == "Writing":
                pen.fill(self.held.realm(taker), script=self.held.realm(giver).text("script"))
        elif good.kind == "regions":
            hand_region(pen, self.held.region(good.name), taker)
        else:
            row = self.sitting.ledger.row(good.kind, good.name)
            pen.fill(row, realm=taker, **{column: NOBODY for column in ("hero", "order") if row.text(column)})

    def _stands(self, offer: Offer) -> bool | None:
        """None for a deal that is still open."""
        sitting, giver, taker = self.sitting, offer.order.player, offer.other
        goods = " and ".join(map(str, offer.gives))
        if lacking := next((good for good in offer.gives if self._holds(giver, good) is False), None):
            self._note(offer, "needs-unmet", f"By the tables, the realm does not have {lacking} to give.")
            return False
        if any(self._holds(taker, good) is False for good in offer.gets):
            self._note(offer, "deal-unconfirmed", f"{self.name(taker)} cannot give its side of this deal.")
            return False
        if sitting.have_venue(giver, taker) is False:
            self._note(
                offer,
                "deal-unconfirmed",
                f"A deal with {self.name(taker)} needs an embassy, or both realms at an event.",
            )
            return False
        if self._is_answered(offer):
            return True
        self._note(offer, "deal-unconfirmed", f"{self.name(taker)} has not confirmed the deal for {goods}.")
        if not sitting.closed:
            sitting.note(
                taker,
                Finding(
                    "unanswered", "info", f"{self.name(giver)} offers you {goods}. To take it, say so in your post."
                ),
            )
        if any_of(self._holds(giver, good) for good in offer.gives) is None:
            return False
        question = (
            f"{self.name(giver)} gives {goods} to {self.name(taker)}, which has not confirmed it. Does it go through?"
        )
        answer = sitting.owed.ask(("deal", giver, taker, goods), question, "yes", "no")
        return None if answer is None else answer == "yes"

    def settle(self) -> None:
        """Every deal is weighed before any goods move, so that neither half of a trade depends on the other."""
        weighed = [(offer, self._stands(offer)) for offer in self.offers if offer.gives]
        for offer, stands in (pair for pair in weighed if pair[1] is not False):
            giver = offer.order.player
            if any(self._holds(giver, good) is False for good in offer.gives):
                self._note(offer, "needs-unmet", "The realm has promised these goods twice over.")
                continue
            for good in offer.gives:
                self._move(self.sitting.pen("a deal", offer.order.post).unless(not stands), giver, offer.other, good)
            if stands:
                self.sitting.report(
                    "deal",
                    realm=self.name(giver),
                    other=self.name(offer.other),
                    goods=" and ".join(map(str, offer.gives)),
                )
