"""Turns what a GM points at (a player, an action's number, a finding) into a ruling that will keep its aim."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches

from engine.findings import Finding, Verdict
from engine.judged import JudgedTurn
from engine.overruling import action_anchor, actions_in, finding_anchor, passage_anchor
from engine.readings import reading_of
from engine.rulings import EDIT_CODES, NO_ACTION, Anchor, Kind, Ruling, line_key
from engine.turn import Entry
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import GameFolder
from thread_reader.store.rulings import store_ruling

MAX_BONUS = 30


def ruling_gm(folder: GameFolder, name: str | None) -> str:
    gms = folder.config.game.gms
    gm = (
        next((gm for gm in gms if gm.casefold() == name.casefold()), None)
        if name
        else gms[0]
        if len(gms) == 1
        else None
    )
    if gm is None:
        raise UsageError(f"Say which GM rules, with --gm and one of: {', '.join(gms)}.")
    return gm


class Bench:
    """One GM, ruling on one round for one reason. Each method stores a ruling and returns it."""

    def __init__(self, folder: GameFolder, round_: int | None, gm: str | None, reason: str) -> None:
        if not reason.strip():
            raise UsageError("A ruling needs a reason; give it with --reason.")
        self.folder, self.gm, self.reason = folder, ruling_gm(folder, gm), reason.strip()
        snapshot = folder.snapshot()
        self.game = snapshot.game
        self.ahead = round_ == self.game.rounds[-1].number + 1
        self.round = snapshot.round(self.game.rounds[-1].number if self.ahead else round_)

    def _store(
        self, kind: Kind, player: str | None, anchor: Anchor | None = None, code: str | None = None, value: str = ""
    ) -> Ruling:
        if self.ahead and kind != "bonus" and code != "no-post":
            raise UserError(
                f"Round {self.round.number + 1} has not opened; only an absence or a bonus can be given ahead."
            )
        ruling = Ruling(
            0, self.round.number + self.ahead, kind, self.gm, self.reason, player, anchor or Anchor(), code, value
        )
        with self.folder.database.writing() as connection:
            return replace(ruling, id=store_ruling(connection, ruling, self.folder.clock()))

    def _player(self, name: str) -> str:
        """By forum name or by realm. Someone who has posted but has no turn yet counts too."""
        turns = self.game.judge(self.round.number).turns
        names = {self.game.author(post).casefold(): self.game.author(post) for post in self.game.histories}
        names |= {label.casefold(): turn.player for turn in turns for label in (turn.name, turn.player)}
        if found := names.get(self.game.members.named(name).casefold()):
            return found
        near = get_close_matches(name.casefold(), names, 1)
        raise UserError(
            f"Nobody called {name} is in round {self.round.number}; "
            + (f"did you mean {names[near[0]]}?" if near else "the summary lists the players.")
        )

    def _turn(self, name: str) -> JudgedTurn:
        player = self._player(name)
        turn = next((turn for turn in self.game.judge(self.round.number).turns if turn.player == player), None)
        if turn is None:
            raise UserError(f"{player} has no turn in round {self.round.number}; name another round with --round.")
        return turn

    @staticmethod
    def _entry(turn: JudgedTurn, number: int) -> Entry:
        if not 1 <= number <= len(turn.actions):
            raise UserError(
                f"{turn.player} has {len(turn.actions)} actions, "
                f"so there is no action {number}; the summary numbers them."
            )
        return turn.actions[number - 1].entry

    def verdict(self, name: str, number: int, verdict: Verdict) -> Ruling:
        turn = self._turn(name)
        return self._store("verdict", turn.player, action_anchor(self._entry(turn, number), turn.turn), value=verdict)

    def _lines(self, player: str, which: str) -> list[Anchor]:
        if which.isdecimal():
            entry = self._entry(self._turn(player), int(which))
            own = entry.post.reading
            return [passage_anchor(p, own, entry.post.id) for p in own.passages if p.place == entry.action.place][:1]
        posts = [post for post in self.game.posts_in(self.round) if self.game.author(post) == player and not post.gone]
        readings = [
            (post.post, reading)
            for post in posts
            if (reading := reading_of(post.latest.version.body, self.game.setup.pack))
        ]
        return [
            passage_anchor(p, reading, post)
            for post, reading in readings
            for p in reading.passages
            if line_key(which) in line_key(p.text)
        ]

    def reading(self, name: str, which: str, meant: str) -> Ruling:
        """`which` is an action's number, or some words of the line."""
        player = self._player(name)
        if meant.casefold() != NO_ACTION and not actions_in(meant, self.game.setup.pack):
            raise UsageError(
                f"“{meant}” cannot be read as an action either; "
                f"write it like “[Industry] Buyout TP 1 in region 12 - 14”, or “{NO_ACTION}”."
            )
        lines = self._lines(player, which)
        if len(lines) != 1:
            raise UserError(
                f"{len(lines)} of {player}'s lines in this round hold “{which}”; give words that only the one line has."
            )
        return self._store("reading", player, lines[0], value=meant)

    def _finding(self, turn: JudgedTurn, codes: Sequence[str], which: str | None) -> Finding:
        def fits(finding: Finding) -> bool:
            by_number = (
                which is not None and which.isdecimal() and (int(which) in finding.actions or which == finding.post)
            )
            return which is None or by_number or line_key(which) in line_key(finding.line or "")

        found = [finding for finding in turn.findings if finding.code in codes and fits(finding)]
        found = [finding for finding in found if finding.ruling is None] or found
        if not found:
            others = ", ".join(dict.fromkeys(finding.code for finding in turn.findings)) or "none"
            raise UserError(
                f"{turn.player} has no such finding in round {self.round.number}; the findings there are: {others}."
            )
        if len({finding_anchor(finding, turn.turn) for finding in found}) > 1:
            raise UserError(
                f"{turn.player} has {len(found)} such findings; "
                "add --on with the action's number, the post's, or words of the line."
            )
        return found[0]

    def settle(self, kind: Kind, name: str, codes: Sequence[str], which: str | None) -> Ruling:
        turn = self._turn(name)
        finding = self._finding(turn, codes, which)
        if kind == "waive" and finding.severity == "info" and finding.effect is None and finding.ruling is None:
            raise UserError(
                f"That {finding.code} is only a note, and changes nothing; to change a result, use `ruling verdict`."
            )
        if kind == "restore" and not any(post.before_edit for post in turn.turn.posts if post.id == finding.post):
            raise UserError(
                "No earlier text of that post is stored, so there is nothing to go back to; "
                "allow the edit or void the post."
            )
        return self._store(kind, turn.player, finding_anchor(finding, turn.turn), finding.code)

    def edit(self, name: str, choice: str, which: str | None) -> Ruling:
        kinds: dict[str, Kind] = {"allow": "waive", "void": "uphold", "restore": "restore"}
        return self.settle(kinds[choice], name, (*EDIT_CODES, "post-deleted"), which)

    def excuse(self, name: str) -> Ruling:
        return self._store("waive", self._player(name), code="no-post")

    def bonus(self, name: str, actions: int) -> Ruling:
        if not 1 <= actions <= MAX_BONUS:
            raise UsageError(f"Give from 1 to {MAX_BONUS} bonus actions.")
        return self._store("bonus", self._player(name), value=str(actions))

    def deadline(self, name: str | None, at: datetime) -> Ruling:
        round_, when = self.round, self.game.setup.when
        if (round_.opened_at and at <= round_.opened_at) or (round_.until and at > round_.until):
            raise UsageError(
                f"{when(at)} is outside round {round_.number}; give a time between its opener and the next."
            )
        return self._store("deadline", self._player(name) if name else None, value=at.isoformat())
