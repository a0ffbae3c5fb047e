"""Rulings that grant an exception: bonus actions, a modifier or another deadline."""

from datetime import datetime

from engine.rules.roll_names import names_any_roll
from engine.rules.table_schema import region_name
from engine.rulings import Ruling, ruled_deadline
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings.base import RulingBase, one_line

MAX_BONUS = 30
MAX_MODIFIER = 20


class GrantRulings(RulingBase):
    def bonus(self, name: str, actions: int) -> Ruling:
        if not 1 <= actions <= MAX_BONUS:
            raise UsageError(f"Give from 1 to {MAX_BONUS} bonus actions.")
        return self._store("bonus", self.lookup.player(name), value=str(actions))

    def modifier(
        self, title: str, value: int, on: str = "all", region: str | None = None, name: str | None = None
    ) -> Ruling:
        title, on = one_line(title, "The name"), one_line(on, "What it applies to")
        if not self.pack.takes_modifiers:
            raise UserError(
                f"The {self.pack.name} rules add no round's modifier to their rolls; "
                "overrule the verdict that it changes, or add it to a roll that you enter."
            )
        if not title:
            raise UsageError("Give the modifier a name; it is shown in the sums.")
        if not 0 < abs(value) <= MAX_MODIFIER:
            raise UsageError(f"Give a modifier from -{MAX_MODIFIER} to {MAX_MODIFIER}, other than 0.")
        if not on or not names_any_roll(on, self.pack):
            raise UsageError(
                f"“{on}” takes in no roll; write “all”, an attribute, an action that is rolled for, "
                "“resist” and such an action, “battle”, “maneuvering” or “duel”."
            )
        where = None if region is None else region_name(region)
        if region is not None and where is None:
            raise UsageError(f"“{region}” is no region; write its number, like 14.")
        return self._store(
            "modifier", self._player_or_all(name), value={"name": title, "value": value, "on": on, "region": where}
        )

    def deadline(self, name: str | None, at: datetime, war: bool = False) -> Ruling:
        round_, when = self.lookup.judged.round, self.game.setup.when
        if (round_.opened_at and at <= round_.opened_at) or (round_.until and at > round_.until):
            raise UsageError(
                f"{when(at)} is outside round {round_.number}; give a time between its opener and the next."
            )
        return self._store("war-deadline" if war else "deadline", self._player_or_all(name), value=at.isoformat())

    def present_deadline(self, name: str | None, war: bool = False) -> datetime | None:
        """Returns the close or the war deadline that holds now, for one player or for all."""
        round_, player = self.lookup.judged.round, self._player_or_all(name)
        if war:
            rulings = [*self.game.rulings(round_, None), *self.game.rulings(round_, player)]
            return ruled_deadline(rulings, "war-deadline") or round_.war_deadline
        planned = next(
            (times.closes or times.due for times in self.game.setup.times if times.number == self.number), None
        )
        return (self.game.round_for_player(round_, player) if player else round_).closed_at or planned

    def end_later_deadlines(self) -> list[Ruling]:
        """Closes the round now for each player for whom it is still open."""
        now = self.folder.clock().isoformat()
        return [self._store("deadline", player, value=now) for player in self.lookup.judged.open_for]
