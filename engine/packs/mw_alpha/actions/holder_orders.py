"""Finds whether the holder of a described action's target allows or resists it, and asks where a line may do either."""

from collections.abc import Iterator
from dataclasses import replace

from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.stances import row_id
from engine.packs.mw_alpha.orders import Position, PossiblePosition, Stance, bare_position
from engine.rules.table_schema import REALMS
from engine.rulings import line_key
from engine.turns.standing_orders import StandingOrder
from grammar.reading import Mention, Role

_WITH_NO_ORDER = (Role.STORY, Role.UNREAD, Role.BOOKKEEPING)


class HolderOrders:
    """What one realm's posts say of an action against something that it holds. It `holds_several` such things."""

    def __init__(self, handler: MwAlphaHandler, holder: str, holds_several: bool) -> None:
        self.handler, self.state, self.holder, self.holds_several = handler, handler.state, holder, holds_several
        self.roll = handler.roll_context
        self.target = self.roll.row or self.roll.region

    def settle(self, read: StandingOrder[Position] | None) -> StandingOrder[Position] | None:
        """Returns the order that counts, given the one `read` as fitting best. A line in doubt is put to the GM."""
        if read and self._is_unsure(read):
            read = self._ask(read)
        elif read and self.target in self.state.targets_of(read):
            return read
        for order, is_sure in self._possible(has_order=read is not None):
            if self.handler.awaits_name:
                break
            if answered := order if is_sure else self._ask(order):
                return answered
        return read

    def _is_unsure(self, order: StandingOrder[Position]) -> bool:
        """Whether an order that fits may be meant for another target or realm, or only on some condition."""
        terms, parties, targets = order.terms, self.state.parties(order), self.state.targets_of(order)
        if terms.has_exception:
            return bool(parties and targets) or bool(self.state.names.unknown_name(terms.targets))
        if len(targets) > 1 and (len(parties) > 1 or terms.total is not None):
            return True
        if not (parties and targets) and self.state.names.unknown_name(terms.targets):
            return True
        if terms.stance == "resist":
            return terms.is_qualified and len(targets) > 1
        if self.handler.entry.rule.target_table == REALMS and self.handler.other_player in (self.holder, *parties):
            return terms.is_qualified
        return terms.is_qualified or (self.holds_several and not (targets or terms.covers_all or terms.columns))

    def _named(self, mention: Mention) -> dict[str, bool]:
        """Returns the targets that some words may name, each with whether that is clear."""
        return {row_id(row): each.is_clear for each in self.state.targets_named(mention) for row in each.rows.values()}

    def _possible(self, has_order: bool) -> Iterator[tuple[StandingOrder[Position], bool]]:
        """Yields the lines that give no position but may be about the action, each with whether it surely is."""
        roll, names = self.roll, self.state.names
        for order in self.state.standing(PossiblePosition, self.holder):
            line, terms = order.terms, order.terms.position
            targets = self._named(terms.clause) | dict.fromkeys(terms.regions.numbers, True)
            parties = names.all_players(terms.clause.text, self.holder)
            is_here, is_theirs, is_of_kind = self.target in targets, roll.player in parties, roll.kind in terms.actions
            is_here &= bool(roll.row) or is_theirs or not line.has_other_sense
            is_elsewhere = bool(targets) or (bool(parties) and not is_theirs) or line.has_other_sense
            is_hinted = is_of_kind or (not terms.actions and (is_theirs or terms.total is not None))
            if is_here or (is_hinted and not is_elsewhere) or (is_theirs and is_of_kind and not targets):
                # To defend a region may be to send an army there.
                is_exact = targets == {self.target: True} and bool(is_of_kind or (roll.row and not terms.actions))
                is_for_them = parties == [roll.player] or (not parties and terms.stance == "resist")
                is_sure = line.is_plain and is_exact and is_for_them and not roll.column
                if is_here or is_theirs or not has_order:
                    yield StandingOrder(order.player, order.post, terms), is_sure
        for other in self.state.standing(Position, self.holder) if roll.row else ():
            # "Allow Orm to raid the Lamp" has the word of an action that no such row can be the target of.
            tables = {self.state.pack.actions[action].table for action in other.terms.actions}
            if (
                tables
                and self.handler.entry.rule.table not in tables
                and self.target in self._named(other.terms.clause)
            ):
                yield other, False
        turn = self.state.turns.get(self.holder)
        for post in (post for post in turn.posts if not post.late) if turn else ():
            for text in (passage.text for passage in post.reading.passages if passage.role in _WITH_NO_ORDER):
                if self.target in self._named(Mention(text)) and (roll.row or roll.player in names.all_players(text)):
                    yield StandingOrder(self.holder, post.id, bare_position(text)), False

    def _ask(self, order: StandingOrder[Position]) -> StandingOrder[Position] | None:
        """Returns an order as the GM reads it for this action. The action waits for the answer."""
        handler, terms = self.handler, order.terms
        options: dict[str, tuple[Stance, int | None]] = {"allows": ("allow", None), "resists": ("resist", None)}
        if terms.total is not None:
            options[f"resists with {terms.total}"] = "resist", terms.total
        elif handler.entry.rule.roll == "opposed":
            # The defender rolls whatever the line means.
            return order
        name, line = handler.opening.realm_name(self.holder), " ".join(terms.line.split())
        question = f"{name} wrote “{line}”. Does that allow or resist {handler.public_name}?"
        answer = handler.ask(f"position {line_key(terms.clause.text)}", question, *options, "neither")
        if answer is None:
            handler.wait_for_name("It is not clear whether the holder allows or resists this, so the GM is asked.")
            handler.wait("the GM's answer on whether it is resisted")
        if answer not in options:
            return None
        stance, total = options[answer]
        return replace(order, terms=replace(terms, stance=stance, total=total))
