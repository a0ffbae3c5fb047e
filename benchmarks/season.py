"""Plays a seeded game of mw-alpha: the players post, and a GM works each round through with the product."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Any

import tomlkit

from benchmarks.forum import ACTIONS, DICE, Forum
from benchmarks.players import IN_THE_DICE, IN_THE_POST, plan_turn, plant, roll_for, with_growth
from benchmarks.world import ATTRIBUTES, Player, first_tables, invented_names, seat_players
from benchmarks.writing import TYPO, Order, story, turn_post
from engine.ledger.ledger import Ledger
from grammar.reading import Roll
from reports.gm.summary import summary_report
from thread_reader.closing.finalizing import finalize
from thread_reader.closing.round_reports import round_report
from thread_reader.config.settings import load_config
from thread_reader.demo.forum import BASE
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.rulings import RulingMaker
from thread_reader.rulings.dice import thrown_roll
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

GM = "Lamplighter"
_FAULTS = (*IN_THE_DICE, *IN_THE_POST, "posted-after-close", "edited-after-close", "no-post")
_FAULTY_TURNS = 0.08


@dataclass(frozen=True)
class Size:
    """`length` multiplies the story in a post."""

    players: int = 40
    rounds: int = 30
    length: int = 1
    seed: int = 1


@dataclass(frozen=True)
class Fault:
    round: int
    player: str
    code: str


def new_game(home: Path, forum: Forum, base: str = BASE) -> GameFolder:
    threads = {ACTIONS: "actions", DICE: "dice"}
    config = {
        "game": {"name": "The Long Season", "gms": [GM], "timezone": "America/New_York"},
        "threads": [{"url": f"{base}showthread.php?{thread}-thread", "role": role} for thread, role in threads.items()],
        "polling": {"delay_seconds": 0},
    }
    home.mkdir(parents=True)
    (home / "config.toml").write_text(tomlkit.dumps(config), "utf-8")
    return GameFolder(load_config(home / "config.toml"), lambda: forum.now)


class Season:
    """`summaries` are the rounds as the GM first saw them, before any ruling. The last round is left at that point."""

    def __init__(self, home: Path, size: Size) -> None:
        self.home, self.size, self.chance, self.forum = home, size, Random(size.seed), Forum()
        self.faults: list[Fault] = []
        self.summaries: list[dict[str, Any]] = []
        self._names = invented_names(self.chance)
        self.players = seat_players(size.players, self._names, self.chance)
        self._leaving: dict[str, int] = {}
        self.folder = new_game(home / "game", self.forum)
        tables = SheetInput(first_tables(self.players, self.chance).encode(), "tables.csv")
        store_plan(self.folder, plan_import(self.folder, tables, 1))

    def play(self) -> Iterator[int]:
        """Yields each round's number when it is done."""
        for number in range(1, self.size.rounds + 1):
            self.forum.wait(days=2)
            opened = self.forum.now
            self.forum.post(ACTIONS, GM, f"[b]Round {number}: Begin![/b]\n{story(self.chance, 6)}")
            self._players_post(number, opened)
            snapshot = self.folder.snapshot()
            self.summaries.append(summary_report(snapshot.judged(number), snapshot.context))
            if number < self.size.rounds:
                self._resolve(number)
            yield number

    def bring_in(self, since: datetime, only: int | None = None) -> None:
        self.forum.wait(minutes=20)
        saved = self.forum.save(self.home / "saved" / f"{self.forum.now:%Y-%m-%d %H%M}", since, only)
        for refused in import_pages(self.folder, [saved], self.forum.now).refused:
            raise refused.error

    def _wars(self, ledger: Ledger) -> dict[str, Order]:
        """About one realm in twenty attacks the capital's side of its neighbour, who defends."""
        orders: dict[str, Order] = {}
        for attacker, defender in zip(self.players, self.players[1:], strict=False):
            units = [ledger.row("realms", side.name).number("units") for side in (attacker, defender)]
            fronts = (ledger.row("regions", str(number)) for number in (defender.capital - 1, defender.capital))
            neighbours = [row.text("owner") for row in fronts] == [attacker.name, defender.name]
            free = not {attacker.name, defender.name} & {*orders, *self._leaving}
            if self.chance.random() < 0.06 and neighbours and free and all(units):
                orders[attacker.name] = Order("military", f"Attack region {defender.capital} with {units[0]} units")
                orders[defender.name] = Order("military", f"Defend region {defender.capital} with {units[1]} units")
        return orders

    def _turn(self, player: Player, number: int, ledger: Ledger, war: Order | None, fault: str | None) -> int:
        chance, row = self.chance, ledger.row("realms", player.name)
        if row.flag("interregnum"):
            player.ruler = f"King {next(self._names)}"
        player.scores = {name: row.number(name) or chance.randint(2, 4) for name in ATTRIBUTES}
        plan = plan_turn(player, ledger, war, chance)
        plan.steps_down = not fault and chance.random() < sum(player.scores.values()) / 300
        plan = with_growth(plan, player)
        if fault := plant(roll_for(player, plan, fault, self.forum, chance), player, plan, self.forum, chance):
            self.faults.append(Fault(number, player.name, fault))
        return self.forum.post(ACTIONS, player.name, turn_post(player, number, plan, chance, self.size.length))

    def _players_post(self, number: int, opened: datetime) -> None:
        chance, forum, ledger = self.chance, self.forum, self.folder.snapshot().game.ledger_at(number)
        if chance.random() < len(self.players) / 200:
            self._leaving.setdefault(chance.choice(self.players).name, number + 1)
        wars, posts = self._wars(ledger), {}
        faults = {
            player.name: chance.choice(_FAULTS)
            for player in self.players
            if chance.random() < _FAULTY_TURNS and player.name not in wars
        } | dict.fromkeys(self._leaving, "no-post")
        for player in chance.sample(self.players, len(self.players)):
            forum.wait(hours=3)
            if (fault := faults.get(player.name)) == "no-post":
                self.faults.append(Fault(number, player.name, fault))
            elif fault != "posted-after-close":
                posts[player.name] = self._turn(player, number, ledger, wars.get(player.name), fault)
        for post in (post for post in posts.values() if chance.random() < 0.3):
            forum.edit(post, "News and rumours", "News")
        forum.post(ACTIONS, GM, f"[b]End of Round {number}[/b]\nNo more edits, please.")
        self.bring_in(opened, ACTIONS)
        for player in self.players:
            if (fault := faults.get(player.name)) == "posted-after-close":
                self._turn(player, number, ledger, None, fault)
            elif fault == "edited-after-close":
                added = "[Military] Recruit a unit"
                forum.edit(posts[player.name], "Actions[/b]", f"Actions[/b]\n{added}", silent=chance.random() < 0.5)
            elif player.name in posts and chance.random() < 0.05:
                forum.edit(posts[player.name], TYPO, "Weird times.")
        self.bring_in(opened)

    def _bench(self, number: int) -> RulingMaker:
        return RulingMaker(self.folder, number, None, "As the rules have it.")

    def _resolve(self, number: int) -> None:
        bench = self._bench(number)
        for item in (item for item in self.summaries[-1]["needs_gm"] if "uphold" in item["settle"]):
            bench.settle_item(item["key"], "uphold")
        while (judged := (bench := self._bench(number)).lookup.judged).rolls_owed or judged.questions:
            for question in judged.questions:
                bench.answer(question.code, question.options[-1])
            lines = []
            for owed in judged.rolls_owed:
                made = thrown_roll(owed, 3 if owed.lacks else None, self.chance)
                lines.append(
                    f"{owed.label} ({owed.code}): ({Roll(made.dice, made.modifier, None)})[[b]{made.total}[/b]]"
                )
            if lines:
                since = self.forum.now
                self.forum.post(DICE, GM, "\n".join(lines))
                self.bring_in(since, DICE)
        finalize(self.folder, number, None, confirmed=True, seen=(seen := self.folder.snapshot()))
        self.forum.post(ACTIONS, GM, round_report(seen, "closer", number, "bbcode"))
        for player in (player for player in self.players if self._leaving.get(player.name) == number):
            del self._leaving[player.name]
            self._bench(number + 1).hand_over(player.name, heir := next(self._names))
            player.name = heir
