"""Rulings on an action or its line: a verdict, a corrected reading, and the confirming of one."""

import re

from engine.findings import Verdict
from engine.judging.asked_again import repeats_of
from engine.rulings import ADDED, NO_ACTION, Anchor, Ruling, line_key
from engine.turns.apply_rulings import actions_in, passage_anchors
from engine.turns.turn import Entry
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings.base import RulingBase, one_line, verdicts_on

_BETWEEN_ORDERS = re.compile(r"(?<=[\w)\]]{3}[.!?;]) +|(?<=[\d)][.!?;]) +(?=[A-Z])|, (?=(?:and|while|then) )")


def _clause_of(entry: Entry) -> str | None:
    """Returns the bare words of an action's clause, if its line has several."""
    clauses = {action.clause for action in entry.post.reading.actions if action.place == entry.action.place}
    return line_key(entry.action.own_text) if len(clauses) > 1 else None


def _is_on(entry: Entry, line: Anchor, clause: str | None) -> bool:
    anchors = passage_anchors(entry.post.reading, entry.post.id)
    is_on_line = any(passage.place == entry.action.place and anchor.is_same_line(line) for passage, anchor in anchors)
    return is_on_line and clause in (None, line_key(entry.action.own_text))


class ActionRulings(RulingBase):
    def verdict(self, name: str, which: int | str, verdict: Verdict) -> Ruling:
        turn = self.lookup.turn(name)
        return self._store_on_action("verdict", self.lookup.action(turn, which).entry, turn.turn, verdict)

    def _store_reading(self, player: str, line: Anchor, meant: str, clause: str | None, amends: bool) -> Ruling:
        """Stores a correction. One with a total of the GM's own replaces any verdict that the GM gave on the line."""
        meant = one_line(meant, "The line")
        typed = actions_in(meant, self.pack)
        if meant.casefold() != NO_ACTION and not typed:
            advice = f"write it like “{self.pack.example}”, or “{NO_ACTION}”"
            raise UsageError(f"“{meant}” cannot be read as an action either; {advice}.")
        entries = [
            (entry, turn.turn)
            for turn in self.lookup.judged.turns
            for entry in turn.turn.entries
            if turn.player == player and _is_on(entry, line, clause)
        ]
        claims = {entry.action.claimed_total for entry, _ in entries if amends}
        settles = not typed or any(action.claimed_total not in (None, *claims) for action in typed)
        replaces = verdicts_on(entries) if settles else ()
        return self._store("reading", player, line, clause, meant, meant=meant, amends=amends, replaces=replaces)

    def reading(self, name: str, which: str, meant: str) -> Ruling:
        """Corrects how a line is read. `which` is an action's number, or some words of the line."""
        if which.isdecimal():
            return self.action_reading(name, int(which), meant)
        return self.line_reading(name, which, meant)

    def line_reading(self, name: str, words: str, meant: str, amends: bool = False, post: str | None = None) -> Ruling:
        """Corrects how the line with those words is read, in any of a member's posts of the round or in one.

        The line's other orders stay, unless the words are the whole line.
        """
        player = self.lookup.player(name)
        line = self.lookup.line_with(player, words, post)
        is_whole = line_key(words) == line_key(line.line or "")
        clause = None if is_whole else self._clause_with(player, line, words, meant)
        return self._store_reading(player, line, meant, clause, amends)

    def _clause_with(self, player: str, line: Anchor, words: str, meant: str) -> str | None:
        """Returns the code of a correction of some words: that of their action's clause, or one that adds an action."""
        turns = (turn.turn for turn in self.lookup.judged.turns if turn.player == player)
        entries = [entry for turn in turns for entry in turn.entries if _is_on(entry, line, None)]
        own = [entry for entry in entries if line_key(words) in line_key(entry.action.own_text)]
        parts = _BETWEEN_ORDERS.split(own[-1].action.own_text if own else line.line or "")
        part = next((part for part in parts if line_key(words) in line_key(part)), None)
        typed = {action.id for action in actions_in(one_line(meant, "The line"), self.pack)}
        if own and part and typed and (kind := own[-1].action.id) not in typed:
            # An action's clause runs on over the story after it, where a missed order may stand.
            naming = [each for each in parts if any(action.id == kind for action in actions_in(each, self.pack))]
            own = own if part in naming or not naming else []
        clauses = {_clause_of(entry) for entry in own}
        if not entries or len(clauses) == 1:
            return next(iter(clauses), None)
        if part and typed and not own:
            return ADDED + part
        raise UsageError(f"“{words}” are not the words of just one action; give the action's number instead.")

    def action_reading(self, name: str, which: int | str, meant: str, amends: bool = False) -> Ruling:
        """Corrects how an action is read. In a line of several orders, the others stay as they are.

        If it `amends` the player's words, all that `meant` repeats of them stays as it was, the roll included.
        """
        clause = _clause_of(self.lookup.action(self.lookup.turn(name), which).entry)
        return self._store_reading(self.lookup.player(name), self.lookup.line_of(name, which), meant, clause, amends)

    def confirm(self, number: int, which: int | str | None = None) -> Ruling:
        """Confirms a ruling that could not be placed. `which` is its action, where it could be on several."""
        judged, finding, ruling = self.lookup.unplaced(number)
        choices = dict(finding.choices)
        if not choices:
            raise UserError(f"{finding.message} So it cannot be confirmed; rule again, or undo it.")
        if judged is None:
            [code] = repeats_of(ruling, self.lookup.judged.rolls_owed, self.lookup.judged.questions)
            return self._store(ruling.kind, None, ruling.anchor, code, ruling.value)
        meant = ruling.value if ruling.kind in ("reading", "secret") else None
        if 0 in choices:
            return self._store("confirm", judged.player, ruling.anchor, str(ruling.id), meant=meant)
        if which is None and len(choices) > 1:
            raise UsageError(f"Add the number of the action that it is on: {' or '.join(map(str, choices))}.")
        entry = self.lookup.action(judged, min(choices) if which is None else which).entry
        if entry.number not in choices:
            raise UsageError(f"Action {entry.number} is not on that line; give {' or '.join(map(str, choices))}.")
        if ruling.is_on_reading:
            line = self.lookup.line_of(judged.player, entry.number)
            return self._store("confirm", judged.player, line, str(ruling.id), _clause_of(entry) or "", meant=meant)
        return self._store_on_action("confirm", entry, judged.turn, "", str(ruling.id), meant)
