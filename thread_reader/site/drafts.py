"""Checks a player's draft against their realm, as the players know it. Nothing is stored."""

from collections.abc import Iterator
from typing import Any

from engine.draft import RollToMake
from engine.ledger.ledger import bare_name
from engine.turns.turn_posts import unclear_quotes
from grammar.inflection import listed
from grammar.reading import Roll
from reports.fronts import orders_of
from reports.gm.summary import turn_data
from reports.wording import clipped
from thread_reader.check import read_pasted, render_check, stated_facts
from thread_reader.errors import UserError
from thread_reader.game_folder import Snapshot
from thread_reader.site.known import known_opening, latest_round


def _roll_data(roll: RollToMake) -> dict[str, Any]:
    chances, defence = roll.chances, roll.defence
    return {
        "text": str(Roll(roll.dice, roll.modifier or 0, None)),
        "dice": roll.dice,
        "modifier": roll.modifier,
        "parts": [{"name": name, "value": value} for name, value in roll.parts],
        "tn": roll.tn,
        "great": roll.great,
        "defence": defence and ("roll" if defence.lacks else str(Roll(defence.dice, defence.modifier, None))),
        "defence_optional": roll.is_defence_optional,
        "chance_if_resisted": roll.if_resisted and roll.if_resisted.success,
        "chance": chances and chances.success,
        "great_chance": chances and chances.great,
        "extras": [{"name": e.name, "value": e.value, "chance": e.chances and e.chances.success} for e in roll.extras],
    }


def _other_names(snapshot: Snapshot) -> Iterator[str]:
    """Yields the names under which someone may play who has no row in the tables yet."""
    game = snapshot.game
    yield from (*game.setup.players, *game.setup.characters)
    yield from (game.author(post) for post in game.action_posts)


class DraftChecker:
    """Checks drafts against the game as it stood in one snapshot.

    Once made, it needs neither the snapshot nor the database, and several threads may use it at once.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        game, latest = snapshot.game, latest_round(snapshot)
        self.opening = known_opening(snapshot)
        self._is_closed = latest is not None and game.is_closed(latest)
        others = {bare_name(name): game.members.named(name) for name in _other_names(snapshot)}
        self._players = others | self.opening.ledger.players_by_name()

    def player_called(self, name: str) -> str:
        """Returns the player behind a member's name, or a realm's name or code."""
        if player := self._players.get(bare_name(" ".join(name.split()))):
            return player
        known = listed(self.opening.players, "or")
        remedy = f"use one of: {known}" if known else "give the name under which the player posts"
        raise UserError(f"No player or realm of this game is called “{clipped(name, 60)}”; {remedy}.")

    def report(self, name: str, text: str) -> dict[str, Any]:
        """Returns the data of a draft's check. Raises `UserError`, in words for a player, if it cannot be checked."""
        player, pack = self.player_called(name), self.opening.pack
        body, reading = read_pasted(text, pack)
        draft = self.opening.judge_draft(player, reading, tuple(unclear_quotes("", body, reading)))
        data, turn = turn_data(draft.turn), draft.turn.turn
        for number, action in enumerate(data["actions"], 1):
            action["to_roll"] = _roll_data(draft.rolls[number]) if number in draft.rolls else None
            action["orders"] = orders_of(draft.fronts, player, number)
        scores = {name: score for name in pack.attributes if (score := turn.score(name)[0]) is not None}
        about = {"player": player, "round": self.opening.round, "closed": self._is_closed, "scores": scores}
        return data | about | stated_facts(reading, pack)

    def check(self, name: str, text: str, form: str) -> str:
        """Renders a draft's check as `text`, as `json`, or as `html` with no page around it."""
        return render_check(self.report(name, text), self.opening.pack, form)
