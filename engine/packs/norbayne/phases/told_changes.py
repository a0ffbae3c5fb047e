"""Asks the GM about each sentence that tells of a change to the tables, and from which nothing came."""

from collections.abc import Iterator
from functools import cached_property

from engine.ledger.ledger import Row, bare_name
from engine.ledger.name_lookup import rows_as_named
from engine.packs.norbayne.actions.resources import count_partners, goods_of, partner_excess
from engine.packs.norbayne.lookups.realm_view import PROJECTS, RealmView
from engine.packs.norbayne.orders import Change
from engine.packs.norbayne.state import State
from engine.rules.table_schema import REALMS
from grammar.inflection import listed

_LONGEST_QUOTE = 240


class _Sentence:
    """One such sentence. `others` are the other players that it names."""

    def __init__(self, state: State, view: RealmView, change: Change) -> None:
        self.state, self.view, self.change, self.player = state, view, change, view.player
        self.text, self.cues, self.name_of = change.sentence.text, change.cues, state.opening.realm_name
        self.others = state.players_in(change.sentence, but=self.player)
        self.key = ("told change", self.player, self.text)
        self.quote = f"{self.name_of(self.player)} writes “{self.text[:_LONGEST_QUOTE]}”."

    @cached_property
    def _exports(self) -> list[tuple[str, Row, str]]:
        """The trades in force that it may end, each as its seller, resource and buyer."""
        state = self.state
        trades = [
            (seller, row, buyer)
            for seller in (self.player, *self.others)
            for row in goods_of(state.closing, seller)
            for buyer in row.items("partners")
            if self.player in (seller, buyer) and (not self.others or {seller, buyer} & {*self.others})
        ]
        goods = [row for seller in (self.player, *self.others) for row in goods_of(state.closing, seller)]
        if named := rows_as_named(self.text, goods):
            return [trade for trade in trades if trade[1] in named]
        return trades if self.others and "commerce" in self.cues else []

    def _end_trades(self) -> None:
        trades = listed(f"{row.key[1]} from {self.name_of(a)} to {self.name_of(b)}" for a, row, b in self._exports)
        if self.state.gm_requests.confirm(self.key, f"{self.quote} Does that end the trade of {trades}?"):
            for seller, row, buyer in self._exports:
                self.state.writer("the end of a trade").remove_item(row, "partners", buyer)
                realm, other = self.name_of(seller), self.name_of(buyer)
                self.state.add_news("export-ends", realm=realm, thing=row.key[1], other=other)

    def _end_alliance(self) -> None:
        others = listed(map(self.name_of, self.others))
        if self.state.gm_requests.confirm((*self.key, "pact"), f"{self.quote} Does it end its pact with {others}?"):
            self.state.add_news("pact-ends", realm=self.name_of(self.player), other=others)

    def _things(self) -> Iterator[str]:
        """Yields what it may give away, give up or move, and the round has left as it was."""
        view, closing, cues = self.view, self.state.closing, self.cues
        gives = "hands-over" in cues and bool(self.others)
        drops = "discards" in cues or ("breaks-off" in cues and self.change.is_order and not self.others)
        goods = rows_as_named(self.text, goods_of(closing, self.player))
        for row in goods if (gives and "breaks-off" not in cues) or "discards" in cues else ():
            is_full = partner_excess(view, row, count_partners(row) + 1) and not self.change.is_order
            if not gives or (set(self.others).isdisjoint(row.items("partners")) and not is_full):
                yield row.key[1]
        regions = [row for _, row in view.regions_at(self.change.sites) if view.owns(row)]
        kept = [row for row in regions if closing.row(row.table, row.name).text("owner") == self.player]
        if (gives and not goods and "permits" not in cues) or "discards" in cues:
            yield from (row.text("name") or f"region {row.name}" for row in kept if self._is_about(row))
        if self.change.has_troops and ("discards" in cues or (self.change.is_order and (gives or "relocates" in cues))):
            yield "its troops"
        if "relocates" in cues and "capital" in cues and any(not view.is_capital(row) for row in kept):
            yield "its capital"
        if drops:
            works = (row.key[1] for row in closing.rows_of(PROJECTS, self.player))
            yield from (name for name in works if bare_name(name) in self.text.casefold())
            yield from (f"its {name}" for name in ("agents", "tactic") if name in cues)
        lieges = (closing.row(REALMS, each).text("liege") for each in (self.player, *self.others))
        is_bound = any(liege in (self.player, *self.others) for liege in lieges)
        if "vassal" in cues and self.others and is_bound != cues.isdisjoint(("breaks-off", "discards")):
            yield "vassalage"

    def _is_about(self, region: Row) -> bool:
        """Returns whether a region is more than the scene of a story, or its realm's name."""
        is_realm = (region.text("name") or region.name) in self.name_of(self.player)
        return "cedes" in self.cues or (self.change.is_order and not (is_realm or self.change.has_troops))

    def ask(self) -> None:
        if "breaks-off" in self.cues and "pact" in self.cues and self.others:
            self._end_alliance()
        if "breaks-off" in self.cues and self._exports:
            self._end_trades()
        elif things := list(dict.fromkeys(self._things())):
            text = (
                f"{self.quote} That has changed nothing about {listed(things)}. If it should, enter it in the tables."
            )
            self.state.gm_requests.ask(self.key, text, "nothing changes", "entered")


def ask_about_told_changes(state: State, view: RealmView) -> None:
    for change in view.remarks.changes if view.has_map else ():
        _Sentence(state, view, change).ask()
