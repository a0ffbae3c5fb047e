"""Finds what a GM points at in one round: a player, an action, a line, a finding, a roll or a question."""

from collections.abc import Sequence
from functools import cached_property

from engine.evidence.readings import reading_of
from engine.findings import Finding
from engine.game import Game
from engine.gm_requests import Question, RequestedRoll
from engine.judging.time_questions import question_on_time
from engine.ledger.ledger import Ledger, bare_name
from engine.ledger.organizations import organizations_by_name
from engine.remedies import GmMessage, Remedy
from engine.rounds.notice_questions import question_on_notice
from engine.rulings import UNPLACED, Anchor, Ruling, as_confirmed, line_key
from engine.secrecy.private_text import PRIVATE_TEXT_QUESTION
from engine.turns.apply_rulings import action_key, finding_anchor, finding_key, passage_anchors
from engine.verdicts.results import JudgedAction, JudgedRound, JudgedTurn
from reports.gm.rolls import rolls_ahead, rolls_to_make
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError, did_you_mean
from thread_reader.game_folder import Snapshot
from thread_reader.rulings.record import OvertakenError
from thread_reader.spreadsheets.views import shown_round

MAX_ROUND = 9999
_CHANGED = GmMessage("has changed or gone since it was shown, so nothing was ruled; ", remedies.LOOK_AGAIN, ".")


def option_meant(typed: str, options: Sequence[str], ask: str) -> str:
    """Returns the option that was typed, whole or by any part that no other has. `ask` starts the error."""
    typed = typed.strip().casefold()
    fitting = [each for each in options if each.casefold() == typed]
    fitting = fitting or [each for each in options if typed in each.casefold()]
    if len(fitting) != 1:
        raise UsageError(f"{ask} one of: {'; '.join(options)}.")
    return fitting[0]


def later_rolls(game: Game, number: int) -> list[RequestedRoll]:
    """Returns the rolls of a war's later stages, which can be made together with those that are owed now."""
    judged = game.judge(number)
    return rolls_ahead(judged, game.look_ahead(number)) if judged.fronts and judged.rolls_owed else []


class RoundLookup:
    """Looks things up in one round, or raises an error for the GM. A round that is `ahead` has no stored post yet."""

    def __init__(self, snapshot: Snapshot, number: int | None) -> None:
        self.game = game = snapshot.game
        self.ahead = not game.histories or number in snapshot.coming_rounds
        if not self.ahead:
            number = snapshot.round(number).number
        self.number = shown_round(snapshot)[0] if number is None else number
        if self.ahead and not 1 <= self.number <= MAX_ROUND:
            raise UsageError(f"Give a round from 1 to {MAX_ROUND}.")

    @property
    def judged(self) -> JudgedRound:
        if self.ahead:
            raise UserError(
                f"No post of round {self.number} is stored; only an absence, a bonus, a modifier, "
                "a value in the ledger, a hand-over or a retirement can be given ahead."
            )
        return self.game.judge(self.number)

    @cached_property
    def opening(self) -> Ledger:
        """Returns the ledger as the round opens, without what the round's own posts say."""
        return self.game.ledger_at(self.number)

    @cached_property
    def players(self) -> dict[str, str]:
        """Returns the players by forum name and by realm. Someone who has posted but has no turn yet counts too."""
        game = self.game
        members = (*game.setup.players, *map(game.author, game.histories))
        names = {bare_name(member): game.members.named(member) for member in members}
        ledger = self.opening if self.ahead else self.judged.opening
        return organizations_by_name(ledger) | names | ledger.players_by_name()

    def player_called(self, name: str) -> str | None:
        return self.players.get(bare_name(self.game.members.named(name.strip())))

    def player(self, name: str) -> str:
        if found := self.player_called(name):
            return found
        hint = did_you_mean(name, self.players, GmMessage(remedies.SEE_PLAYERS, "."))
        raise UserError(f"Nobody called {name} is in round {self.number}; ", hint)

    def turn(self, name: str) -> JudgedTurn:
        turns, player = self.judged.turns, self.player(name)
        turn = next((turn for turn in turns if turn.player == player), None)
        if turn is None:
            raise UserError(f"{player} has no turn in round {self.number}; ", remedies.NAME_ROUND, ".")
        return turn

    @staticmethod
    def action(turn: JudgedTurn, which: int | str) -> JudgedAction:
        """Returns an action by its number, or by the key that the summary gives it."""
        if isinstance(which, str):
            found = next((action for action in turn.actions if action_key(action.entry, turn.turn) == which), None)
            if found is None:
                raise UserError(f"That action of {turn.player}'s ", _CHANGED)
            return found
        if not 1 <= which <= len(turn.actions):
            raise UserError(
                f"{turn.player} has {len(turn.actions)} actions, "
                f"so there is no action {which}; the summary numbers them."
            )
        return turn.actions[which - 1]

    def line_of(self, player: str, which: int | str) -> Anchor:
        """Returns the line that an action stands on."""
        entry = self.action(self.turn(player), which).entry
        anchors = passage_anchors(entry.post.reading, entry.post.id)
        anchor = next((anchor for passage, anchor in anchors if passage.place == entry.action.place), None)
        if anchor is None:
            raise UserError("That action has no line to itself; give some words of the line instead.")
        return anchor

    def line_with(self, player: str, words: str, in_post: str | None = None) -> Anchor:
        game = self.game
        # A turn's post may have been ruled back to its text at the close.
        as_ruled = {
            post.id: post.reading for turn in self.judged.turns if turn.player == player for post in turn.turn.posts
        }
        own = (post for post in game.posts_in(self.judged.round) if game.author(post) == player)
        posts = [post for post in dict.fromkeys((*own, *(game.posts[each] for each in as_ruled))) if not post.gone]
        pack = game.setup.pack_for(self.number)
        lines = [
            anchor
            for post in posts
            if in_post in (None, post.post)
            if (reading := as_ruled.get(post.post) or reading_of(post.latest.version.text, pack))
            for passage, anchor in passage_anchors(reading, post.post)
            if line_key(words) in line_key(passage.text)
        ]
        lines = [line for line in lines if (line.line or "").strip() == words] or lines
        if len(lines) != 1:
            raise UserError(
                f"{len(lines)} of {player}'s lines in this round hold “{words}”; give words that only the one line has."
            )
        return lines[0]

    def findings(self, turn: JudgedTurn | None) -> Sequence[Finding]:
        """Returns a turn's findings or, with no turn, those about the round as a whole."""
        return turn.findings if turn else self.judged.findings

    def finding(self, turn: JudgedTurn | None, codes: Sequence[str], which: str | None) -> Finding:
        def fits(finding: Finding) -> bool:
            if which is None or (which.isdecimal() and (int(which) in finding.actions or which == finding.post)):
                return True
            return line_key(which) in line_key(finding.line or ("" if turn else finding.message))

        who, findings = turn.player if turn else "The round", self.findings(turn)
        found = [finding for finding in findings if finding.code in codes and fits(finding)]
        found = [finding for finding in found if finding.ruling is None] or found
        found = [finding for finding in found if finding.needs_gm] or found
        if not found:
            others = ", ".join(dict.fromkeys(finding.code for finding in findings)) or "none"
            raise UserError(f"{who} has no such finding in round {self.number}; the findings there are: {others}.")
        if len({finding_anchor(finding, turn.turn if turn else None) for finding in found}) > 1:
            by = "the action's number, the post's, or words of the line" if turn else "words of the one that you mean"
            raise UserError(f"{who} has {len(found)} such findings; add --on with {by}.")
        return found[0]

    def keyed_finding(self, key: str) -> tuple[JudgedTurn | None, Finding]:
        for turn in (None, *self.judged.turns):
            for finding in self.findings(turn):
                if finding_key(finding, turn.turn if turn else None, self.number) == key:
                    if finding.ruling:
                        raise OvertakenError(finding.ruling)
                    return turn, finding
        raise UserError("That finding ", _CHANGED)

    def unplaced(self, number: int) -> tuple[JudgedTurn | None, Finding, Ruling]:
        """Returns a ruling that waits to be confirmed, with its turn and the finding that says so."""
        rulings = {str(ruling.id): ruling for ruling in as_confirmed(self.game.setup.rulings)}
        asked = rulings.get(str(number))
        for turn in (None, *self.judged.turns) if asked else ():
            for finding in (each for each in self.findings(turn) if each.code == UNPLACED):
                ruling = rulings[finding.subject]
                if ruling is asked or (turn and asked and ruling.target == asked.target):
                    return turn, finding, ruling
        raise UserError(
            f"No ruling {number} waits to be confirmed in round {self.number}; the summary names any that do."
        )

    def _unknown_code(self, what: str, code: str, codes: Sequence[str], command: str) -> UserError:
        if made := [r for r in self.game.setup.rulings if (r.round, r.code) == (self.number, code)]:
            return OvertakenError(made[-1])
        listed = f"`thread-reader {command}` lists them, and --round names another round."
        hint = did_you_mean(code, {other.casefold(): other for other in codes}, listed)
        return UserError(f"Round {self.number} waits for no {what} {code}; ", Remedy(hint, "look at the page again."))

    def roll(self, code: str) -> RequestedRoll:
        code, rolls = code.strip().upper(), {roll.code: roll for roll in rolls_to_make(self.judged)}
        if found := rolls.get(code) or next((r for r in later_rolls(self.game, self.number) if r.code == code), None):
            return found
        raise self._unknown_code("roll", code, list(rolls), "rolls")

    def question(self, code: str) -> Question:
        """Returns a question by its code. One on a notice, a doubted time or private text need not have been asked."""
        code = code.strip().upper()
        if notice := next((each for each in self.game.notices if each.code == code), None):
            if notice.answer:
                raise OvertakenError(notice.answer)
            return question_on_notice(notice, self.game.setup)
        if doubt := next((each for each in self.game.unanswered_times if each.code == code), None):
            return question_on_time(doubt, self.game)
        questions = {question.code: question for question in (PRIVATE_TEXT_QUESTION, *self.judged.questions)}
        if found := questions.get(code):
            return found
        raise self._unknown_code("question", code, list(questions), "summary")
