"""The case book of the rules: tests/data/rulebook/PACK/*.txt. See the whole of a case with

    python -m tests.support.rulebook "words of its title"

A case starts with `== ` and a title that names the rules it covers. What stands above a file's first case is part of
each of its cases. A block starts at the margin and its lines are indented; `#` at the margin starts a comment.

    world three-realms                  the blocks of three-realms.world, beside the file
    rules: collision = "first-post"     a setting, as in the config
    before regions                      rows of a table as the round opens; later blocks add to earlier ones
      Region | Owner | TP 1
      14     | Ann   | open
    centres                             the middle of each region on the GM's map, as pixels from the top left
      14: 100 50
    post Ann                            a post in the action thread, in BBCode
      [Industry] Buyout TP 14.1 - 12
    dice Ann                            a post in the dice thread; with none, totals are taken as reported
    edit Ann                            the new text of that player's last post
    due 2025-01-06T02:30Z               the announced close; round 1 opens at 01:00, and each post takes an hour
    close                               the GM's notice, if posts or edits follow it
    gm
      roll Slag resists = 7             what the dice show, for the first roll owed whose label holds these words
      answer which post = 2             likewise for a question
      bonus Ann = 1                     any other ruling: its kind, the player or `all`, an action's number, its value
      secret Ann 2 = Raid TP 14.1 - 15
      uphold Ann 1 = over-cap           a ruling on a finding, by its code
      found Ann 1 = 14                  the region that an exploration found
      modifier all = Buyout +2
    still open                          the round is judged before its close
    verdicts
      Ann: success, failure
    findings
      Ann: lost-contest, -over-cap      these are there, or with a minus not; no other error or warning is, for anyone
    totals
      Ann: 12, -
    after
      regions 14: TP 1 = Ann; Unrest = ?          a key of two parts is written `Ann / Guild`
    shown                               like `after`, but what the players are told
    closer                              words in a sentence of the closer
    noted                               words in a player's note, or in its advice
    untold                              words in no closer, player's note or public roll
    news                                words in a result that is no single action's, or in the sum of any roll
    owed                                words in a roll or a question that is still open; otherwise none may be
    ignored                             words in the questions that may stay open, in any round
    unchecked                           words in what some action leaves unchecked, or with a minus in none
    next round

test_no_tables.py plays each faultless case of the three realms again, with no tables.
"""

import json
import re
import sys
import tomllib
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from engine.evidence.copies import Evidence, PageCopy, Text, Thread, Version
from engine.game import Game
from engine.ledger.sheets import Sheet, player_finder, row_for
from engine.pack_loading import load_pack
from engine.rules.pack import with_choices
from engine.rulings import Anchor, Ruling
from engine.setup import RoundTimes, Setup
from engine.turns.apply_rulings import action_anchor
from engine.turns.place_rulings import orders_on
from reports.closer.draft import draft_closer
from reports.closer.narration import narrated
from reports.context import Context
from reports.gm.rolls import rolls_to_make
from reports.public import public_view
from reports.sentences import plain_text
from tests.support.paths import DATA
from thread_reader.forums.addresses import address
from thread_reader.forums.markup import as_html, body_of

BOOK = DATA / "rulebook"
START = datetime(2025, 1, 6, tzinfo=UTC)


@dataclass
class Case:
    pack: str
    title: str
    text: str

    @property
    def rounds(self):
        """For each round its blocks, as (first word, rest of the heading, lines)."""
        rounds = [[]]
        for heading, body in re.findall(r"(?m)^([^\s#].*)\n((?:(?: .*|#.*)?\n)*)", self.text + "\n"):
            kind, _, rest = heading.strip().partition(" ")
            lines = [line[2:] for line in body.rstrip().splitlines() if not line.startswith("#")]
            if kind == "next":
                rounds.append([block for block in rounds[0] if block[0] == "ignored"])
            else:
                rounds[-1].append((kind.rstrip(":"), rest, lines))
        return rounds


def _world(path, found):
    return path.with_name(f"{found[1]}.world").read_text("utf-8")


def cases():
    for path in sorted(BOOK.glob("*/*.txt")):
        common, *parts = re.split(r"(?m)^== (.*)\n", path.read_text("utf-8"))
        common = re.sub(r"(?m)^world (.*)\n", partial(_world, path), common)
        for title, text in zip(parts[::2], parts[1::2], strict=True):
            yield Case(path.parent.name, title, common + text)


def sheet_of(table, lines, number):
    headings, *rows = ([cell.strip() for cell in line.split("|")] for line in lines if line.strip())
    columns = [table.column(heading) for heading in headings]
    assert all(columns), f"{table.name} lacks one of {headings}"
    read = ({c.id: c.read(text) for c, text in zip(columns, row, strict=True)} for row in rows)
    return Sheet(number, "case", table.id, [{k: v for k, v in row.items() if v is not None} for row in read])


class Play:
    def __init__(self, case):
        blocks = [block for blocks in case.rounds for block in blocks]
        chosen = tomllib.loads("\n".join(rest for kind, rest, _ in blocks if kind == "rules"))
        self.pack = with_choices(load_pack(case.pack), tuple(chosen.items()))
        self.posts = {"actions": []} | ({"dice": []} if any(kind == "dice" for kind, _, _ in blocks) else {})
        self.sheets, self.rulings, self.now, self.number = [], [], START, 0
        self.earlier_copies, self.times, self.centres = [], [], {}

    def post(self, author, text, thread="actions"):
        self.now += timedelta(hours=1)
        post = str(1 + sum(map(len, self.posts.values())))
        self.posts[thread].append(Version(post, author, author, self.now, Text(as_html(text), body_of)))

    def edit(self, author, text):
        self.earlier_copies += self.copies()
        self.now += timedelta(hours=1)
        posts = self.posts["actions"]
        last = max(index for index, version in enumerate(posts) if version.author == author)
        posts[last] = replace(posts[last], text=Text(as_html(text), body_of), edited=True, edited_at=self.now)

    def copies(self):
        seen = self.now + timedelta(minutes=30)
        return [
            PageCopy(thread, 1, 1, tuple(v.post for v in versions), tuple(versions), [seen], timedelta(0))
            for thread, versions in self.posts.items()
            if versions
        ]

    def judge(self):
        seen, copies = self.now + timedelta(minutes=30), self.earlier_copies + self.copies()
        evidence = Evidence([Thread(role, role) for role in self.posts], copies, address)
        setup = Setup(self.pack, gms=["Gm"], sheets=self.sheets, rulings=self.rulings, times=self.times)
        return Game(evidence, replace(setup, region_centres=self.centres), seen).judge(self.number)

    def rule(self, line, judged=None):
        about, _, value = (part.strip() for part in line.partition(" = "))
        kind, _, words = about.partition(" ")
        judged = judged or self.judge()
        ruling = Ruling(len(self.rulings) + 1, self.number, kind, "Gm", "a case", value=value)
        if kind == "roll":
            owed = next((roll for roll in judged.rolls_owed if words in roll.label), None)
            assert owed, f"No roll for “{words}” is owed:\n{describe(judged)}"
            made = {"dice": owed.dice, "modifier": owed.modifier, "total": int(value) + owed.modifier}
            ruling = replace(ruling, code=owed.code, value=json.dumps(made))
        elif kind == "answer":
            asked = next((question for question in judged.questions if words in question.text), None)
            assert asked, f"Nothing is asked about “{words}”:\n{describe(judged)}"
            ruling = replace(ruling, code=asked.code)
        elif words != "all":
            player, _, action = words.partition(" ")
            turn = next(turn.turn for turn in judged.turns if turn.player == player)
            anchor = action_anchor(turn.entries[int(action) - 1], turn) if action else Anchor()
            ruling = replace(ruling, player=player, anchor=anchor, read_as=orders_on(anchor, turn))
            if kind in ("uphold", "waive"):
                ruling = replace(ruling, code=value, value="")
        if kind == "found":
            ruling = replace(ruling, value=json.dumps({"region": value, "cells": {}}))
        elif kind == "modifier":
            on, _, amount = value.rpartition(" ")
            ruling = replace(ruling, value=json.dumps({"name": "the opener", "value": int(amount), "on": on}))
        self.rulings.append(ruling)

    def round(self, blocks):
        self.number += 1
        self.post("Gm", f"[b]Round {self.number}: Begin![/b]")
        for kind, rest, lines in blocks:
            if kind == "before":
                self.sheets.append(sheet_of(self.pack.in_round(self.number).tables[rest], lines, self.number))
            elif kind in ("post", "dice"):
                self.post(rest, "\n".join(lines), "actions" if kind == "post" else kind)
            elif kind == "centres":
                self.centres |= {name[:-1]: (int(x), int(y)) for name, x, y in map(str.split, filter(None, lines))}
            elif kind == "edit":
                self.edit(rest, "\n".join(lines))
            elif kind == "due":
                self.times.append(RoundTimes(self.number, due=datetime.fromisoformat(rest)))
            elif kind == "close":
                self.post("Gm", f"End of Round {self.number}")
        if not any(kind in ("still", "close") for kind, _, _ in blocks):
            self.post("Gm", f"End of Round {self.number}")
        for line in (line for kind, _, lines in blocks if kind == "gm" for line in lines):
            self.rule(line)
        return self.judge()


def _sum(made):
    return f"{made.label}: {made.total} = {made.natural} " + ", ".join(
        f"{name} {value:+}" for name, value in made.parts
    )


def told(judged):
    lines = [re.sub(r"\{(\w+)\}", lambda field, n=news: n.values[field[1]], news.pattern) for news in judged.news]
    sources = (*judged.news, *(action for turn in judged.turns for action in turn.actions))
    return lines + [_sum(made) for source in sources for made in source.sums]


def still_owed(judged):
    rolls = [f"{roll.label}: {roll.dice}{roll.modifier:+}" for roll in judged.rolls_owed]
    return rolls + [f"{question.text} {' / '.join(question.options)}" for question in judged.questions]


def closer_lines(judged):
    draft = narrated(draft_closer(public_view(judged), Context("", Setup(judged.turns[0].turn.pack), str)), {})
    lines = [text for part in draft.parts for line in part.lines for text in (plain_text(line.sentence), *line.sums)]
    return lines + [" | ".join(row) for table in draft.tables for row in table.rows]


def noted(judged):
    return [f"{note.message} {note.mend}" for turn in public_view(judged).turns for note in turn.notes]


def in_public(judged):
    notes = [note.message for turn in public_view(judged).turns for note in turn.notes]
    return closer_lines(judged) + notes + [roll.label for roll in rolls_to_make(judged) if not roll.private]


def describe(judged):
    lines = [f"round: {finding.code}: {finding.message}" for finding in judged.findings if finding.needs_gm]
    for turn in judged.turns:
        for a in turn.actions:
            action = a.entry.action
            lines.append(f"{turn.player} {action.id}: {a.verdict} {a.roll.total} {a.roll.parts} {a.waits_for or ''}")
            lines += [f"    unchecked: {text}" for text in a.unchecked]
        quiet = ("no-post", "unused-actions")
        lines += [f"  {turn.player} {f.severity} {f.code}: {f.message}" for f in turn.findings if f.code not in quiet]
    for change in judged.closing.changes_since(judged.opening):
        lines.append(f"{change.table} {' / '.join(change.key)}: {change.column} = {change.after.value!r}")
    return "\n".join((*lines, *told(judged), *(f"owed: {line}" for line in still_owed(judged))))


def _cells(ledger, line, shown):
    where, _, cells = line.partition(": ")
    name, _, key = where.partition(" ")
    table = ledger.tables[name]
    row = row_for(ledger, table, tuple(key.split(" / ")), player_finder(ledger, str))
    for heading, _, wanted in (cell.partition(" = ") for cell in cells.split("; ")):
        column = table.column(heading)
        fact = row.facts.get(column.id)
        got = column.write(fact and (fact.shown if shown else fact.value))
        if got != wanted:
            yield f"{where}: {heading} is {got}, not {wanted}"


def _by_player(blocks, wanted):
    lines = (line.partition(":") for kind, _, lines in blocks if kind == wanted for line in lines)
    return [(player, [item.strip() for item in items.split(",") if item.strip()]) for player, _, items in lines]


def _turn_misses(judged, blocks):
    turns = {turn.player: turn for turn in judged.turns}
    readers = {"verdicts": lambda a: a.verdict, "totals": lambda a: str(a.roll.total or "-")}
    for kind, read in readers.items():
        for player, wanted in _by_player(blocks, kind):
            if (got := list(map(read, turns[player].actions))) != wanted:
                yield f"{player}'s {kind} are {', '.join(got)}, not {', '.join(wanted)}"
    expected = {(player, code) for player, codes in _by_player(blocks, "findings") for code in codes}
    found = {(turn.player, finding.code) for turn in judged.turns for finding in turn.findings}
    for player, code in expected:
        if ((player, code.lstrip("-")) in found) == code.startswith("-"):
            yield f"{player}'s findings do not fit {code}"
    for turn in judged.turns:
        for finding in turn.findings:
            if finding.severity != "info" and finding.code != "no-post" and (turn.player, finding.code) not in expected:
                yield f"{turn.player} has an unexpected {finding.code}"
    yield from (finding.message for finding in judged.findings if finding.code == "check-failed")


def misses(judged, blocks):
    def lines(wanted):
        return [line for kind, _, lines in blocks if kind == wanted for line in lines if line.strip()]

    known = {"rules", "before", "post", "dice", "gm", "still", "verdicts", "findings", "totals", "after", "shown"}
    others = {"edit", "close", "news", "closer", "owed", "noted", "untold", "due", "unchecked", "ignored", "centres"}
    yield from (f"no such block: {kind}" for kind, _, _ in blocks if kind not in {*known, *others})
    yield from _turn_misses(judged, blocks)
    for kind in ("after", "shown"):
        yield from (miss for line in lines(kind) for miss in _cells(judged.closing, line, kind == "shown"))
    for kind, read in (("news", told), ("closer", closer_lines), ("noted", noted), ("owed", still_owed)):
        yield from (f"no {kind} like “{words}”" for words in lines(kind) if words not in "\n".join(read(judged)))
    unchecked = "\n".join(text for turn in judged.turns for action in turn.actions for text in action.unchecked)
    for words in lines("unchecked"):
        if (words.removeprefix("-") in unchecked) == words.startswith("-"):
            yield f"unchecked: {words}"
    yield from (f"told in public: {line}" for words in lines("untold") for line in in_public(judged) if words in line)
    owed = (line for line in still_owed(judged) if not any(words in line for words in lines("ignored")))
    yield from (f"still owed: {line}" for line in owed if not lines("owed"))


if __name__ == "__main__":
    for case in (case for case in cases() if sys.argv[1] in case.title):
        play = Play(case)
        for blocks in case.rounds:
            judged = play.round(blocks)
            print(f"== {case.title}, round {play.number}", describe(judged), sep="\n")
            print(*(f"closer: {line}" for line in closer_lines(judged)), *misses(judged, blocks), sep="\n")
