"""Every effect that the closer tells is in the tables, and every change in the tables is told, in generated games.

tests/data/generated/PACK.txt has a game's first tables, in the blocks of the case book, and these besides:

    orders Ann 3            three of these lines make each of her posts; `<a|b>` is either, and `//` starts a new line
    effects                 by action or news, what its sentence promises; `build.town` is one sentence of an action
      stabilize: regions.unrest=stable realms.treasure?
    untold                  the cells that are bookkeeping, and no news

`table.column` must have been written in a row that the sentence is about. With `=word` the round must end with that
value, and with `=told` with one that the sentence gives. With `?` it may change, anywhere in the realm, and
`|` joins columns of which one must. Set DRAWS=100 for more games.
"""

import json
import os
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from itertools import takewhile
from random import Random

import pytest

from engine.resolve.handler import UNDECIDED, WON
from engine.rules.table_schema import UNSURE
from engine.rulings import Ruling
from engine.setup import Setup
from reports.closer.draft import draft_closer
from reports.closer.narration import narrated
from reports.context import Context
from reports.public import public_view
from reports.sentences import plain_text
from tests.support.paths import DATA
from tests.support.replays import PACKS
from tests.support.rulebook import Case, Play, closer_lines, describe

SEEDS = range(int(os.environ.get("DRAWS", "8")))
ROUNDS = 2


@dataclass(frozen=True)
class Told:
    """A result with the closer's words for it. `names` are its keys in `effects`, the most exact first."""

    names: tuple[str, ...]
    text: str
    is_won: bool = True


class GeneratedGame:
    def __init__(self, pack, seed):
        case = Case(pack, "", (DATA / "generated" / f"{pack}.txt").read_text("utf-8"))
        self.play, self.dice, self.blocks = Play(case), Random(f"{pack} {seed}"), case.rounds[0]
        self.pack, self.untold = self.play.pack, " ".join(self._lines("untold")).split()
        entries = (line.split(":") for line in self._lines("effects"))
        self.effects = {name: cells.split() for names, cells in entries for name in names.split()}

    def _lines(self, wanted):
        return [line for kind, _, lines in self.blocks if kind == wanted for line in lines if line.strip()]

    def _posts(self):
        for heading, lines in ((rest, lines) for kind, rest, lines in self.blocks if kind == "orders"):
            player, count = heading.split()
            chosen = "\n".join(sorted(self.dice.sample(lines, int(count)), key=lines.index))
            text = re.sub(r"<(.*?)>", lambda found: self.dice.choice(found[1].split("|")), chosen)
            yield "post", player, re.split(r"\n| // ", text)

    def _add_ruling(self, kind, code, value):
        rulings = self.play.rulings
        rulings.append(Ruling(len(rulings) + 1, self.play.number, kind, "Gm", "a test", code=code, value=value))

    def _settle(self, judged):
        """Makes the rolls and answers that are owed, or else gives the open verdicts. Returns whether any were."""
        for question in judged.questions:
            self._add_ruling("answer", question.code, self.dice.choice(question.options))
        for roll in judged.rolls_owed:
            count, sides = map(int, roll.dice.split("d"))
            total = sum(self.dice.randint(1, sides) for _ in range(count)) + roll.modifier
            self._add_ruling(
                "roll", roll.code, json.dumps({"dice": roll.dice, "modifier": roll.modifier, "total": total})
            )
        if judged.questions or judged.rolls_owed:
            return True
        waiting = [(turn, a.entry) for turn in judged.turns for a in turn.actions if a.verdict in UNDECIDED]
        for turn, entry in waiting:
            is_faulty = any(entry.number in f.actions and f.severity != "info" for f in turn.findings)
            verdicts = ["success", "success", "invalid", *(["failure"] if "failure" in entry.rule.sentences else [])]
            verdict = "invalid" if is_faulty else self.dice.choice(verdicts)
            self.play.rule(f"verdict {turn.player} {entry.number} = {verdict}", judged)
        return bool(waiting)

    def rounds(self):
        """Yields each round once the GM has settled all of it."""
        for number in range(ROUNDS):
            judged = self.play.round([*(() if number else self.blocks), *self._posts()])
            for _ in range(20):
                if not self._settle(judged):
                    break
                judged = self.play.judge()
            else:
                pytest.fail(f"The round cannot be settled:\n{describe(judged)}")
            yield judged

    def _sentences(self, view):
        draft = narrated(draft_closer(view, Context("", Setup(self.pack), str)), {})
        return [plain_text(line.sentence) for part in draft.parts for line in part.lines]

    def _names_of_news(self, news):
        for name, entry in self.pack.news.items():
            if news.pattern in entry.values():
                return (name,), True
        patterns = ((rule.id, *each) for rule in self.pack.actions.values() for each in rule.sentences.items())
        name, key = next((name, key) for name, key, pattern in patterns if pattern == news.pattern)
        return (f"{name}.{key}", name), key != "failure"

    def _without_each_result(self, view):
        for news in view.news:
            yield *self._names_of_news(news), replace(view, news=[other for other in view.news if other is not news])
        for turn in view.turns:
            others = [other for other in view.turns if other is not turn]
            yield ("increases",), True, replace(view, turns=[*others, replace(turn, growth={}, new_ruler=False)])
            for action in (action for action in turn.actions if action.verdict != "invalid"):
                rest = replace(turn, actions=[other for other in turn.actions if other is not action])
                names = f"{action.action}.{action.tell or action.verdict}", action.action
                yield names, action.verdict in WON, replace(view, turns=[*others, rest])

    def told(self, view):
        """Yields each result that the closer tells. Its words are what the closer loses without it."""
        whole = self._sentences(view)
        for names, is_won, without in self._without_each_result(view):
            lost = list(whole)
            for sentence in self._sentences(without):
                if sentence in lost:
                    lost.remove(sentence)
            if lost:
                yield Told(names, " ".join(lost), is_won)

    def promises(self, told):
        """Returns a result's effects. A failure with none of its own may have those of a success that carry `?`."""
        name = next((name for name in told.names if name in self.effects), None)
        effects = self.effects.get(name, [])
        return effects if told.is_won or name == told.names[0] else [each for each in effects if each.endswith("?")]


def _says(text, words):
    return re.search(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", text.replace(",", "")) is not None


def _is_about(text, row, view, loosely=False):
    """Whether a sentence names the row's region, or else its realm or a place of that realm's.

    One that names other regions is about the rest of its realm's only `loosely`.
    """
    if row.table in ("regions", "resources"):
        named = re.findall(r"(?i)regions? (\d+)", text)
        if row.name in named or (named and not loosely):
            return row.name in named
        players = [ledger.row("regions", row.name).text("owner") for ledger in (view.opening, view.closing)]
        players.append(row.text("won_by"))
        return any(_says(text, view.closing.realm_name(player)) for player in players if player)
    if view.closing.tables[row.table].key_columns[0].type != "realm":
        return True
    towns = view.closing.rows_of("towns", row.name) if "towns" in view.closing.tables else []
    regions = view.opening.where("regions", "owner", row.name) if loosely and "regions" in view.opening.tables else []
    places = (*row.key[1:], *(town.key[1] for town in towns), *(f"region {region.name}" for region in regions))
    return any(_says(text, name) for name in (view.closing.realm_name(row.name), *places))


def _names(promise, cell):
    return any(fnmatch(cell, pattern) for pattern in re.split("[=?]", promise)[0].split("|"))


def _keeps(promise, told, view):
    pattern, _, wanted = promise.partition("=")
    rows = (row for name in view.closing.tables if f"{name}." in pattern for row in view.closing.rows(name))
    for row in (row for row in rows if _is_about(told.text, row, view)):
        table = view.closing.tables[row.table]
        for name, fact in ((name, fact) for name, fact in row.facts.items() if _names(pattern, f"{table.id}.{name}")):
            old = view.opening.row(table.id, *row.key).facts.get(name)
            written = takewhile(lambda past, old=old: not old or past.source != old.source, fact.history)
            items = view.closing.cell_text(fact.value, table.columns[name]).split(", ")
            if wanted == "told":
                singulars = [found[1] for item in items if (found := re.fullmatch(r"\d+ (.*)s", item))]
                kept = any(_says(told.text, re.sub(r"^\d+ | \d+$| \(.*", "", item)) for item in (*items, *singulars))
            else:
                kept = wanted in items if wanted else any(past.value is not None for past in written)
            if kept or (old and old.value is None and fact.value is None):
                return True
    return False


def _is_known(value):
    return value is not None and not (isinstance(value, tuple) and UNSURE in value)


def mismatches(game, judged):
    view = public_view(judged)
    promises = [(told, promise) for told in game.told(view) for promise in game.promises(told)]
    findings = (*judged.findings, *(finding for turn in judged.turns for finding in turn.findings))
    yield from (finding.message for finding in findings if finding.code == "check-failed")
    for told, promise in promises:
        if not promise.endswith("?") and not _keeps(promise, told, view):
            yield f"Told, but not in the tables: {promise} for {told.names[0]}, “{told.text}”"
    for change in view.closing.changes_since(view.opening):
        cell, row = f"{change.table}.{change.column}", view.closing.row(change.table, *change.key)
        causes = ((told, promise.endswith("?")) for told, promise in promises if _names(promise, cell))
        is_news = _is_known(change.after.value) and not any(fnmatch(cell, pattern) for pattern in game.untold)
        if is_news and not any(_is_about(told.text, row, view, loosely) for told, loosely in causes):
            yield f"In the tables, but not told: {cell} of {' / '.join(change.key)}, by {change.after.source.what}"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pack", PACKS)
def test_the_closer_and_the_tables_tell_of_the_same_effects(pack, seed):
    game = GeneratedGame(pack, seed)
    for judged in game.rounds():
        found = list(mismatches(game, judged))
        assert not found, "\n".join((*found, describe(judged), *closer_lines(judged)))
