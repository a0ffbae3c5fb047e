"""Puts to the GM what the posts change outside their orders, and enters it as the GM answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from engine.findings import Finding
from engine.ledger.ledger import bare_name
from engine.packs.birthright.ids import LEVY, TITLES
from engine.packs.birthright.lookups.domain import Domain
from engine.packs.birthright.orders import Change, Changes, LandChange, MoneyChange, RulerChange, TroopChange
from engine.packs.birthright.state import State
from engine.resolve.priced import add_money, balance
from engine.rules.catalogue import format_price, money
from engine.rules.table_schema import REALMS
from engine.rulings import line_key
from grammar.inflection import counted, listed

Kind = TypeVar("Kind", bound=Change)
_BY_HAND, _NO_CHANGE = "by hand", "no change"
# The columns that describe the regent, and not the domain.
_OF_REGENT = ("alignment", "calling", "charisma", "bloodline", "caster_level", "feats", "spells")
_OF_NAMESAKES = ("ii", "iii", "iv", "v", "vi", "vii", "younger", "jr", "junior")


def _changes(state: State, player: str, kind: type[Kind]) -> list[Kind]:
    remarks = (post.reading.remarks for post in state.turns[player].posts)
    found = (change for each in remarks if isinstance(each, Changes) for change in each.changes)
    return list(dict.fromkeys(change for change in found if isinstance(change, kind)))


def _says(state: State, player: str, changes: Sequence[Change]) -> str:
    lines = dict.fromkeys(f"“{change.line}”" for change in changes)
    return f"{state.opening.realm_name(player)} writes {listed(lines)}."


def _key(what: str, player: str, changes: Sequence[Change]) -> tuple[str, ...]:
    return what, player, *(line_key(change.line) for change in changes)


@dataclass
class _Payment:
    """A sum that one post moves. `named` are all the players in its words, and `echoes` quote the other party's."""

    player: str
    party: str | None
    change: MoneyChange
    named: Sequence[str]
    echoes: list[str] = field(default_factory=list)

    @property
    def rank(self) -> tuple[bool, ...]:
        """Sorts first the one of two accounts that says most of who pays whom."""
        return not (self.change.is_charged or self.change.is_gift or self.change.is_loan), self.party is None

    def is_echoed_by(self, other: "_Payment") -> bool:
        is_named = other.party == self.player or (other.party is None and other.player in (self.party, *self.named))
        is_reply = is_named and self.party in (other.player, None) and not other.change.is_gift
        return is_reply and other.change.amounts == self.change.amounts


def _payments(state: State) -> list[_Payment]:
    """Returns each payment once, though both parties tell of it."""
    told = [
        _Payment(p, state.party_in(p, c.clause), c, state.parties_in(p, c.clause))
        for p in sorted(state.turns)
        for c in _changes(state, p, MoneyChange)
    ]
    found: list[_Payment] = []
    for payment in sorted(told, key=lambda each: each.rank):
        if first := next((each for each in found if each.is_echoed_by(payment) and not each.echoes), None):
            first.echoes.append(_says(state, payment.player, [payment.change]))
            first.party = payment.player
        elif payment.party or not payment.change.needs_party:
            found.append(payment)
    return found


def _settle_payment(state: State, payment: _Payment) -> None:
    player, party, change, name = payment.player, payment.party, payment.change, state.opening.realm_name
    is_covered = change.is_charged or bool(change.is_loan and state.domains[player].works_of("bank"))
    amounts = money(dict(change.amounts))
    price = format_price(amounts, state.pack.currencies)
    key = (*_key("payment", player, [change]), price, party)
    says = " ".join((_says(state, player, [change]), *payment.echoes))
    if party and is_covered:
        answer = state.gm_requests.ask(key, f"{says} Does {name(party)} receive {price}?", "yes", "no")
    elif not party and (change.is_gift or change.is_loan):
        others = {name(row.name): row.name for row in state.opening.rows(REALMS) if row.name != player}
        text = f"{says} To whom does it pay {price}?"
        payee = state.gm_requests.ask(key, text, *others, "someone else", "nobody")
        party, answer = others.get(payee or ""), payee and ("neither" if payee == "nobody" else "pay")
    else:
        to, source = (f" to {name(party)}", " from them") if party else ("", "")
        text = f"{says} Apart from its orders, does {name(player)} pay {price}{to}, or gain that{source}?"
        answer = state.gm_requests.ask(key, text, "pay", "gain", "neither")
    if answer is None:
        state.unsettled.update(filter(None, (player, party)))
    elif answer in ("yes", "pay", "gain") and (party or not is_covered):
        payer, payee = (party, player) if answer == "gain" else (player, party)
        writer = state.writer("a payment")
        if payer and not is_covered:
            add_money(writer, state.closing.row(REALMS, payer), amounts, -1)
            if any((balance(state.closing.row(REALMS, payer), currency) or 0) < 0 for currency in amounts):
                state.add_note(payer, Finding("cannot-pay", "warning", f"The treasury cannot cover a sum of {price}."))
        if payee:
            add_money(writer, state.closing.row(REALMS, payee), amounts)
        what = "payment" if party else "outlay" if payer else "windfall"
        if change.is_loan and payer == player:
            what = "bank_loan" if is_covered else "loan" if party else "loan_abroad"
        state.add_news(what, realm=name(payer or player), other=name(payee or player), price=price)


def _lose_troops(state: State, player: str, change: TroopChange) -> bool:
    """Asks whether the domain loses the troops that a line names. Returns False if the tables cannot count them."""
    domain, troops = Domain(state.closing, player, state.pack), state.pack.catalogue["troop"]
    homes = [row for row in domain.places_in(change.possible_places) or domain.places if row.number("levies")]
    if not change.troops or (len(homes) != 1 and any(each.kind == LEVY for each in change.troops)):
        return False
    kinds = (f" of {troops[each.kind].name}" if each.kind in troops else "" for each in change.troops)
    units = listed(counted(each.count, "unit") + kind for each, kind in zip(change.troops, kinds, strict=True))
    name = state.opening.realm_name(player)
    text = f"{_says(state, player, [change])} Shall {units} be taken off its army? Enter anything else in the ledger."
    answer = state.gm_requests.confirm(_key("troops", player, [change]), text)
    if answer is None:
        state.unsettled.add(player)
    elif answer:
        writer = state.writer("troops lost or disbanded")
        for each in change.troops:
            if each.kind != LEVY:
                writer.add(domain.row, "units", -each.count)
            if each.kind in troops and (column := troops[each.kind].traits.get("column")):
                writer.add(homes[0] if each.kind == LEVY else domain.row, column, -each.count)
        state.add_news("fewer_troops", realm=name, units=units)
    return True


def _moved_land(state: State, player: str) -> Iterator[LandChange]:
    for change in _changes(state, player, LandChange):
        if change.names_holding or state.domains[player].places_in(change.possible_places, anyones=True):
            yield change


def _name_words(name: str | None) -> set[str]:
    """Returns the words of a name, without its titles."""
    return set(bare_name(name or "").split()).difference(TITLES)


def _is_same_person(name: str | None, other: str | None) -> bool:
    """Returns whether one name is a shorter form of the other. Kin who share a surname are two people."""
    short, long = sorted((_name_words(name), _name_words(other)), key=len)
    return bool(short) and short <= long and (long - short).isdisjoint(_OF_NAMESAKES)


def settle_succession(state: State, player: str) -> None:
    """Asks who rules after a post tells of a succession, or heads itself with another regent."""
    row, told = state.opening.row(REALMS, player), _changes(state, player, RulerChange)
    fact, headed = row.facts.get("ruler"), row.text("ruler")
    earlier = (str(past.value) for past in fact.history if past.value and past is not fact) if fact else iter(())
    is_new_heading = fact and not fact.source.by_gm and fact.source.what == "the heading"
    old = (next(earlier, headed) if fact and is_new_heading and fact.source.round == state.round else headed) or ""
    was = _name_words(old)
    is_renamed = bool(was and _name_words(headed)) and not _is_same_person(old, headed)
    says_so = (each.is_succession or any(was & _name_words(name) for name in each.names) for each in told)
    if not (is_renamed or any(says_so)):
        return
    named = [name for change in told for name in (*change.names, *change.later_names)]
    named = [headed, *named] if is_renamed and headed else named
    places = {bare_name(place.key[1]) for place in state.opening.rows("provinces")}
    places |= {bare_name(state.opening.realm_name(each.name)) for each in state.opening.rows(REALMS)}
    heirs: list[str] = []
    for name in sorted(named, key=len, reverse=True):
        is_person = _name_words(name) and bare_name(name) not in places
        if is_person and not any(_is_same_person(name, other) for other in (old, *heirs)):
            heirs.append(name)
    realm = state.opening.realm_name(player)
    says = _says(state, player, told) if told else f"The post of {realm} is headed “{headed}”."
    text = (
        f"{says} Has it a new regent{f' in place of {old}' if old else ''}, and who? A new regent's alignment, class, "
        "modifiers and magic are unknown until you enter them in the Domains table."
    )
    answer = state.gm_requests.ask(_key("ruler", player, told), text, *heirs, "someone else", _NO_CHANGE)
    writer = state.writer("the succession")
    if answer == _NO_CHANGE and is_renamed:
        writer.set(row, "ruler", old)
    elif answer not in (None, _NO_CHANGE):
        writer.set(row, "ruler", answer if answer in heirs else None)
        for column in _OF_REGENT:
            if column in row.facts and row.facts[column].source.round < state.round:
                writer.set(row, column, None)
        if is_renamed:
            # The heading has already put its name in the tables, so the closer cannot look the predecessor up.
            state.add_news("headed_succession", realm=realm, heir=answer if answer in heirs else "an heir", old=old)
        else:
            state.add_news("succession", realm=realm, heir=answer if answer in heirs else "A new regent")


def _tell_of_land(state: State, player: str, change: LandChange) -> None:
    """Adds a line to the closer for land that the GM changes by hand. Unless it is ceded, they say what happened."""
    domain, name = state.domains[player], state.opening.realm_name
    own = [row for row in domain.places_in(change.possible_places) if row in domain.provinces]
    if change.is_cession and len(own) == 1 and (party := state.party_in(player, change.clause)):
        state.add_news("cession", realm=name(player), place=own[0].key[1], other=name(party))
    else:
        state.add_news("land", realm=name(player))


def settle_before_orders(state: State) -> None:
    """Settles payments and losses, on which the orders may count. What the tables cannot follow is one question."""
    for payment in _payments(state):
        _settle_payment(state, payment)
    for player in state.turns:
        rest: list[Change] = [c for c in _changes(state, player, TroopChange) if not _lose_troops(state, player, c)]
        if rest := [*rest, *_moved_land(state, player)]:
            text = f"{_says(state, player, rest)} The tables do not follow that. Will you change them by hand?"
            if state.gm_requests.ask(_key("not followed", player, rest), text, _BY_HAND, _NO_CHANGE) == _BY_HAND:
                for change in _moved_land(state, player):
                    _tell_of_land(state, player, change)
