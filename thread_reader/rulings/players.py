"""Rulings on who plays: handing a realm over, and retiring it."""

from engine.rules.table_schema import REALMS
from engine.rulings import Ruling
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings.base import RulingBase, one_line


class PlayerRulings(RulingBase):
    def _departing_player(self, name: str) -> str:
        player = self.lookup.player(name)
        if not self.lookup.ahead and any(t.player == player and t.actions for t in self.lookup.judged.turns):
            raise UserError(
                f"{player} has posted a turn in round {self.number}, and this takes effect as a round opens; ",
                remedies.IN_OTHER_ROUND.format(round=self.number + 1),
                ".",
            )
        return player

    def hand_over(self, name: str, member: str) -> Ruling:
        """Hands a realm to another member. Handing a retired realm to its own player brings it back."""
        player, ledger = self._departing_player(name), self.lookup.opening
        member = self.game.members.named(one_line(member, "The name"))
        realm = ledger.find(REALMS, (player,))
        if not member:
            raise UsageError("Give the forum name of the member who takes the realm over.")
        if not ledger.has(realm):
            raise UserError(f"{player} has no realm as round {self.number} opens; ", remedies.NAME_ROUND, ".")
        if ledger.has(own := ledger.find(REALMS, (member,))) and not (own.key == realm.key and own.flag("retired")):
            handed = (r for r in reversed(self.game.setup.rulings) if r.kind == "hand-over" and r.round == self.number)
            if given := next((r for r in handed if self.game.members.named(r.value) == member != r.player), None):
                raise UserError(
                    f"{member} has {given.player}'s realm by ruling {given.id}, and a member can have only one. "
                    "If that was a mistake, undo that ruling first."
                )
            first = min(fact.source.round for latest in own.facts.values() for fact in latest.history)
            raise UserError(
                f"{member} has had a realm since round {first}, and a member can have only one. "
                f"If it is this one, hand it over as round {first} opens",
                remedies.HAND_OVER_THEN,
                ".",
            )
        return self._store("hand-over", player, value=member)

    def retire(self, name: str) -> Ruling:
        return self._store("retire", self._departing_player(name))
