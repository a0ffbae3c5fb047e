"""Non-actions and sub-actions: what a realm resists, supports, consents to or hands over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from engine.findings import Verdict
from engine.overruling import settled
from engine.pack import Pack
from engine.turn import Entry, Turn
from grammar.orders import Terms, clauses, read_terms

Stance = Literal["resist", "support", "allow"]


@dataclass(frozen=True)
class Order:
    """`line` is the whole line, of which `terms` may be one clause. A sub-action stands `under` an action."""

    player: str
    post: str
    line: str
    terms: Terms
    under: Entry | None = None

    def says(self, *cues: str) -> bool:
        return not self.terms.says.isdisjoint(cues)

    @property
    def stance(self) -> Stance | None:
        if self.says("allow") or (self.says("resist") and self.says("not")):
            return "resist" if self.says("allow") and self.says("not") else "allow"
        return "resist" if self.says("resist") else "support" if self.says("support") and not self.says("not") else None

    @property
    def is_general(self) -> bool:
        """Whether it could be about any action. "Accept Pottery from Slag" names none, but is not."""
        about_else = self.under or self.says("allow", "give", "receive", "passage", "duel")
        return not self.terms.actions and not about_else


def orders_of(turn: Turn) -> Iterator[Order]:
    """Those of a late or void post do not count."""
    vocabulary = turn.pack.vocabulary
    void = {f.post for f in turn.findings if f.post and settled(f, turn).effect is Verdict.INVALID}
    for post in (post for post in turn.posts if not post.late and post.id not in void):
        lines: list[tuple[str, Entry | None]] = [(order.text, None) for order in post.reading.non_actions]
        lines += [(line, entry) for entry in turn.entries if entry.post is post for line in entry.action.sub_actions]
        for line, under in lines:
            for clause in clauses(line, vocabulary):
                yield Order(turn.realm.player, post.id, line, read_terms(clause, vocabulary), under)


def best_order(
    orders: Sequence[tuple[Order, Sequence[str]]], action: str, player: str, region: str | None, slot: int | None
) -> Order | None:
    """The standing order that fits an action most closely. Each order comes with the players that it names."""
    fits = []
    for index, (order, named) in enumerate(orders):
        terms, excepts = order.terms, order.says("except")
        general = order.is_general and bool(order.says("everything") or named or terms.regions)
        aimed_elsewhere = (terms.regions and region not in terms.regions) or (
            slot and terms.slots and slot not in terms.slots
        )
        if order.stance is None or not (action in terms.actions or general) or (aimed_elsewhere and not excepts):
            continue
        if named and (player in named) == excepts:
            continue
        if excepts and region in terms.regions:
            continue
        fits.append(((bool(named) + bool(terms.regions)) * (not excepts), not general, index, order))
    return max(fits, key=lambda fit: fit[:3])[3] if fits else None


def covers(text: str, roll: str, attribute: str | None, resisting: bool, pack: Pack) -> bool:
    """Whether words like "Buyouts", "resist raids" or "Diplomacy" take in a roll: an action's id, or "battle"."""
    terms = read_terms(text, pack.vocabulary)
    if text.casefold() in ("all", "all rolls"):
        return True
    if terms.attribute and len(text.split()) <= 2 and not terms.actions:
        return terms.attribute == attribute
    if roll not in pack.actions:
        return roll in terms.says
    named = roll in terms.actions or roll in text.casefold().split()
    return named and resisting == ("resisting" in terms.says)
