"""Turns what a GM says into a ruling, anchored to its line or action so that it survives later edits."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from random import Random, SystemRandom

from engine.findings import Finding, Verdict
from engine.gm_requests import short_code
from engine.judging.asked_again import repeats_of
from engine.ledger.organizations import REQUESTS, YES, YES_AND_OPEN, organizations_by_name, request_key
from engine.rules.roll_names import names_any_roll
from engine.rules.table_schema import REALMS, REGIONS, region_name
from engine.rulings import EDIT_CODES, NO_ACTION, Anchor, Ruling, RulingKind, line_key, ruled_deadline
from engine.turns.apply_rulings import (
    action_anchor,
    actions_in,
    finding_anchor,
    order_name,
    passage_anchors,
    ways_to_settle,
)
from engine.turns.place_rulings import orders_on
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import JudgedTurn
from grammar.reading import Roll
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.rulings.armies import checked_terms, find_army
from thread_reader.rulings.cells import CellReader
from thread_reader.rulings.dice import thrown_roll, typed_roll
from thread_reader.rulings.lookup import RoundLookup, option_meant
from thread_reader.rulings.organizations import RequestOutcome, open_request
from thread_reader.rulings.record import FinalizedError, record, ruling_gm
from thread_reader.rulings.secret_orders import PASTED_ORDER, order_in, sender_of

MAX_BONUS = 30
MAX_MODIFIER = 20
MAX_TEXT = 2000
TYPED, ROLLED = "Rolled by the GM and typed in.", "Rolled by Thread Reader."


def _clean(text: str, what: str) -> str:
    if len(text) > MAX_TEXT:
        raise UsageError(f"{what} is longer than {MAX_TEXT} characters; shorten it.")
    # A console in the wrong encoding can hand over half characters, which the database refuses.
    return " ".join(text.encode(errors="replace").decode().split())


def _clause_of(entry: Entry) -> str | None:
    """Returns the bare words of an action's clause, if its line has several."""
    clauses = {action.clause for action in entry.post.reading.actions if action.place == entry.action.place}
    return line_key(entry.action.own_text) if len(clauses) > 1 else None


def _is_on(entry: Entry, line: Anchor, clause: str | None) -> bool:
    anchors = passage_anchors(entry.post.reading, entry.post.id)
    is_on_line = any(passage.place == entry.action.place and anchor.is_same_line(line) for passage, anchor in anchors)
    return is_on_line and clause in (None, line_key(entry.action.own_text))


def _verdicts_on(entries: Sequence[tuple[Entry, Turn]]) -> tuple[int, ...]:
    """Returns the numbers of the verdicts that the GM has given on some actions."""
    return tuple(
        ruling.id
        for entry, turn in entries
        for ruling in turn.rulings
        if ruling.kind == "verdict" and ruling.anchor.is_same_line(action_anchor(entry, turn))
    )


class RulingMaker:
    """One GM, ruling on one round for one reason. Each method stores a ruling and returns it.

    All that it points at is looked up in `snapshot`, which is taken now unless one is given. An action is named by its
    number or by its key in the summary. It overrules no ruling that is later than `last_seen`.
    """

    def __init__(
        self,
        folder: GameFolder,
        round_: int | None,
        gm: str | None,
        reason: str,
        snapshot: Snapshot | None = None,
        last_seen: int | None = None,
    ) -> None:
        if not reason.strip():
            raise UsageError("A ruling needs a reason; give it with --reason.")
        self.folder, self.gm, self.reason = folder, ruling_gm(folder, gm), _clean(reason, "The reason")
        self.lookup = RoundLookup(snapshot or folder.snapshot(), round_)
        self.game, self.number = self.lookup.game, self.lookup.number
        self.pack = self.game.setup.pack_for(self.number)
        self._known = {each.id for each in self.game.setup.rulings if last_seen is None or each.id <= last_seen}
        self._example = f"write it like “{self.pack.example}”"
        if self.number in self.game.setup.frozen:
            raise FinalizedError(self.number)

    def _store(
        self,
        kind: RulingKind,
        player: str | None,
        anchor: Anchor | None = None,
        code: str | None = None,
        value: str | Mapping[str, object] = "",
        read_as: tuple[str, ...] | None = None,
        meant: str | None = None,
        amends: bool = False,
        replaces: tuple[int, ...] = (),
    ) -> Ruling:
        text = value if isinstance(value, str) else json.dumps(value)
        means = None if meant is None else tuple(map(order_name, actions_in(meant, self.pack)))
        ruling = Ruling(0, self.number, kind, self.gm, self.reason, player, anchor or Anchor(), code, text)
        ruling = replace(ruling, read_as=read_as, means=means, amends=amends, replaces=replaces)
        stored = record(self.folder, ruling, self._known)
        self._known.add(stored.id)
        return stored

    def _store_on_action(
        self,
        kind: RulingKind,
        entry: Entry,
        turn: Turn,
        value: str | Mapping[str, object],
        code: str | None = None,
        meant: str | None = None,
    ) -> Ruling:
        anchor = action_anchor(entry, turn)
        return self._store(kind, turn.realm.player, anchor, code, value, orders_on(anchor, turn), meant)

    def _player_or_all(self, name: str | None) -> str | None:
        return None if name is None else self.lookup.player(name)

    def verdict(self, name: str, which: int | str, verdict: Verdict) -> Ruling:
        turn = self.lookup.turn(name)
        return self._store_on_action("verdict", self.lookup.action(turn, which).entry, turn.turn, verdict)

    def _store_reading(self, player: str, line: Anchor, meant: str, clause: str | None, amends: bool) -> Ruling:
        """Stores a correction. One with a total of the GM's own replaces any verdict that the GM gave on the line."""
        meant = _clean(meant, "The line")
        typed = actions_in(meant, self.pack)
        if meant.casefold() != NO_ACTION and not typed:
            raise UsageError(f"“{meant}” cannot be read as an action either; {self._example}, or “{NO_ACTION}”.")
        entries = [
            (entry, turn.turn)
            for turn in self.lookup.judged.turns
            for entry in turn.turn.entries
            if turn.player == player and _is_on(entry, line, clause)
        ]
        claims = {entry.action.claimed_total for entry, _ in entries if amends}
        settles = not typed or any(action.claimed_total not in (None, *claims) for action in typed)
        replaces = _verdicts_on(entries) if settles else ()
        return self._store("reading", player, line, clause, meant, meant=meant, amends=amends, replaces=replaces)

    def reading(self, name: str, which: str, meant: str) -> Ruling:
        """Corrects how a line is read. `which` is an action's number, or some words of the line."""
        if which.isdecimal():
            return self.action_reading(name, int(which), meant)
        return self.line_reading(name, which, meant)

    def line_reading(self, name: str, words: str, meant: str, amends: bool = False, post: str | None = None) -> Ruling:
        """Corrects how the line with those words is read, in any of a member's posts of the round or in one."""
        player = self.lookup.player(name)
        return self._store_reading(player, self.lookup.line_with(player, words, post), meant, None, amends)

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

    def _settle(self, kind: RulingKind, judged: JudgedTurn | None, finding: Finding, only: str = "") -> Ruling:
        turn = judged.turn if judged else None
        if kind not in ways_to_settle(finding, turn):
            refusals = {
                "waive": f"That {finding.code} is only a note, and changes nothing; "
                "to change a result, use `ruling verdict`.",
                "restore": "No earlier text of that post is stored, so there is nothing to go back to; "
                "allow the edit or void the post.",
            }
            raise UserError(refusals.get(kind, "That finding cannot be settled so; waive it, or mend its cause."))
        player, value = judged.player if judged else None, finding.subject or only
        if turn and finding.actions and not (finding.post or finding.subject):
            return self._store_on_action(kind, turn.entries[finding.actions[0] - 1], turn, value, finding.code)
        return self._store(kind, player, finding_anchor(finding, turn), finding.code, value, read_as=())

    def settle(self, kind: RulingKind, name: str | None, codes: Sequence[str], which: str | None) -> Ruling:
        """Settles a finding on a player's turn or, with no name, on the round as a whole."""
        turn = None if name is None else self.lookup.turn(name)
        return self._settle(kind, turn, self.lookup.finding(turn, codes, which))

    def settle_item(self, key: str, kind: RulingKind) -> Ruling:
        """Settles the one item of the summary's queue that has this key, unless it has changed since."""
        judged, finding = self.lookup.keyed_finding(key)
        turn = judged.turn if judged else None
        alike = {
            other.message
            for other in self.lookup.findings(judged)
            if other.code == finding.code and finding_anchor(other, turn) == finding_anchor(finding, turn)
        }
        return self._settle(kind, judged, finding, finding.message if len(alike) > 1 else "")

    def edit(self, name: str, choice: str, which: str | None) -> Ruling:
        kinds: dict[str, RulingKind] = {"allow": "waive", "void": "uphold", "restore": "restore"}
        return self.settle(kinds[choice], name, (*EDIT_CODES, "post-deleted"), which)

    def excuse(self, name: str) -> Ruling:
        return self._store("waive", self.lookup.player(name), code="no-post")

    def bonus(self, name: str, actions: int) -> Ruling:
        if not 1 <= actions <= MAX_BONUS:
            raise UsageError(f"Give from 1 to {MAX_BONUS} bonus actions.")
        return self._store("bonus", self.lookup.player(name), value=str(actions))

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
        member = self.game.members.named(_clean(member, "The name"))
        realm = ledger.find(REALMS, (player,))
        if not member:
            raise UsageError("Give the forum name of the member who takes the realm over.")
        if not ledger.has(realm):
            raise UserError(f"{player} has no realm as round {self.number} opens; ", remedies.NAME_ROUND, ".")
        if ledger.has(own := ledger.find(REALMS, (member,))) and not (own.key == realm.key and own.flag("retired")):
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

    def secret(self, name: str, meant: str, which: int | str | None = None) -> Ruling:
        """Enters what a secret action is, from its line or a whole message. `which` picks among several in the turn."""
        turn = self.lookup.turn(name)
        actions = turn.actions if which is None else [self.lookup.action(turn, which)]
        stubs = [action.entry for action in actions if action.entry.secret]
        if not stubs:
            raise UserError(
                f"{turn.player} has posted no secret action {'in this round' if which is None else 'there'}; "
                "if a line was misread, ",
                remedies.CORRECT_READING,
                ".",
            )
        if len(stubs) > 1:
            raise UserError(f"{turn.player} has {len(stubs)} secret actions; add --on with the action's number.")
        line, sender = _clean(order_in(meant, self.pack), "The line"), self.lookup.player_called(sender_of(meant))
        if sender not in (None, turn.player, *self.game.members.gms):
            raise UserError(f"That message is from {sender}, and not from {turn.player}; nothing was entered.")
        anchor, replaces = action_anchor(stubs[0], turn.turn), _verdicts_on([(stubs[0], turn.turn)])
        ruling = self._store(
            "secret", turn.player, anchor, None, line, orders_on(anchor, turn.turn), line, replaces=replaces
        )
        if line != " ".join(meant.split()):
            self.folder.notes.put(
                f"{PASTED_ORDER}{ruling.id}", self.folder.clock(), meant.encode(errors="replace").decode()
            )
        return ruling

    def modifier(
        self, title: str, value: int, on: str = "all", region: str | None = None, name: str | None = None
    ) -> Ruling:
        title, on = _clean(title, "The name"), _clean(on, "What it applies to")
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

    def found(
        self, name: str, which: int | str, region: str, values: Mapping[str, str], text: str = "", new: bool = False
    ) -> Ruling:
        """Enters what an exploration found. `values` are cells of the regions table, by their headings."""
        turn = self.lookup.turn(name)
        action = self.lookup.action(turn, which)
        if action.entry.rule.target != "direction":
            raise UserError(f"That action is {action.entry.rule.name}, which explores nothing; check its number.")
        if action.verdict in (Verdict.FAILURE, Verdict.INVALID):
            raise UserError(
                f"That action's verdict is “{action.verdict}”, so it finds nothing; ", remedies.OVERRULE, "."
            )
        table = CellReader(self.lookup, self.lookup.judged.opening, REGIONS, new)
        cells = {
            column.id: value
            for heading, typed in values.items()
            if (value := table.value(column := table.column(heading), _clean(typed, "The value"))) is not None
        }
        terms = {"region": table.key([region])[0], "cells": cells, "text": _clean(text, "The text")}
        return self._store_on_action("found", action.entry, turn.turn, terms)

    def ledger(
        self,
        table: str,
        key: Sequence[str],
        column: str,
        value: str | int | None,
        after: bool = False,
        new: bool = False,
    ) -> Ruling:
        """Changes a cell of the ledger: text sets the value, a number is added to it, and None makes it unknown.

        To set the key of a hero, a faith or the like is to rename it.
        """
        ledger = self.lookup.judged.closing if after and not self.lookup.ahead else self.lookup.opening
        cells = CellReader(self.lookup, ledger, table, new)
        key = [_clean(part, "The row's name") for part in key]
        if cells.is_name(column):
            return self._rename(cells, key, value, after)
        row, shape = cells.row(key), cells.column(column)
        if isinstance(value, int):
            cells.check_addition(row, shape, value)
        read = cells.value(shape, _clean(value, "The value")) if isinstance(value, str) else value
        if shape is cells.table.name_column and read and isinstance(read, str):
            cells.check_name_is_free(row, read)
        terms = {"table": row.table, "key": row.key, "column": shape.id, "value": read}
        return self._store("ledger", None, value=terms | {"add": isinstance(value, int), "after": after})

    def _rename(self, cells: CellReader, key: Sequence[str], name: str | int | None, after: bool) -> Ruling:
        if after:
            raise UserError(
                "A new name takes effect as a round opens; ", remedies.IN_OTHER_ROUND.format(round=self.number + 1), "."
            )
        row, column = cells.row(key), cells.table.name_column
        terms = {"table": row.table, "key": row.key, "column": column.id, "add": False, "after": False}
        typed = _clean(name, "The name") if isinstance(name, str) else ""
        return self._store("ledger", None, value=terms | {"value": cells.new_name(row, typed)})

    def request(self, words: str, outcome: RequestOutcome, name: str | None = None) -> Ruling:
        """Says that a realm has met an organization's request or bears its penalty, or withdraws the request."""
        row = open_request(self.lookup, words)
        if outcome == "withdrawn":
            return self.ledger(REQUESTS, row.key, "status", outcome)
        if name is None:
            raise UsageError("Say which realm has met or failed the request.")
        player, ledger, is_penalty = self.lookup.player(name), self.lookup.judged.opening, outcome == "failed"
        if not ledger.has(ledger.row(REALMS, player)) or player in organizations_by_name(ledger).values():
            raise UserError(f"{player} has no realm in round {self.number}; name a realm.")
        if player in self.lookup.judged.closing.row(REQUESTS, *row.key).items("met_by"):
            raise UserError(f"{ledger.realm_name(player)} has met that request already.")
        what = "Does {} bear the penalty of" if is_penalty else "Has {} met"
        asked = Anchor(line=f"{what.format(ledger.realm_name(player))} the request of {row.name}, “{row.key[1]}”?")
        code = short_code(self.number, *request_key(row, player, is_penalty))
        return self._store("answer", None, asked, code, YES_AND_OPEN if outcome == "met-and-open" else YES)

    def answer(self, code: str, option: str) -> Ruling:
        """Answers a question. `option` may be any part of an option that no other has."""
        question = self.lookup.question(code)
        meant = option_meant(option, question.options, "Answer with")
        return self._store("answer", None, Anchor(line=question.text), question.code, meant)

    def army(self, name: str, region: str, values: Mapping[str, str], which: int | str | None = None) -> Ruling:
        """Corrects terms of a player's army in a region. `which` is its action, if several have one there."""
        turn, judged = self.lookup.turn(name), self.lookup.judged
        number = None if which is None else self.lookup.action(turn, which).entry.number
        region, army = find_army(judged, turn.player, _clean(region, "The region"), number)
        terms = checked_terms(army, {term: _clean(value, "The value") for term, value in values.items()}, judged)
        entry = self.lookup.action(turn, army.action or 0).entry
        return self._store_on_action("army", entry, turn.turn, {"region": region, "set": terms})

    def _store_roll(self, code: str, roll: Roll) -> Ruling:
        return self._store("roll", None, code=code, value=asdict(roll))

    def enter_roll(
        self, code: str, dice: int | None = None, total: int | None = None, score: int | None = None
    ) -> Ruling:
        """Stores a roll that the GM made. `dice` is what the dice alone showed; `score` is what the roll lacks."""
        wanted = self.lookup.roll(code)
        return self._store_roll(wanted.code, typed_roll(wanted, dice, total, score))

    def roll(self, code: str, score: int | None = None, chance: Random | None = None) -> Ruling:
        wanted = self.lookup.roll(code)
        return self._store_roll(wanted.code, thrown_roll(wanted, score, chance or SystemRandom()))

    def roll_all(self, chance: Random | None = None) -> list[Ruling]:
        """Makes every owed roll, and those that follow from them, until only rolls that lack a score are left."""
        made: list[Ruling] = []
        while True:
            self.lookup = RoundLookup(self.folder.snapshot(), self.number)
            if not (due := [roll.code for roll in self.lookup.judged.rolls_owed if not roll.lacks]):
                return made
            made += [self.roll(code, chance=chance) for code in due]
