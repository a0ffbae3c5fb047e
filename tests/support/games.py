"""A GM's folder beside a test forum, and short ways to write turns and read results."""

import json
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.forum import ACTIONS, DICE
from thread_reader.closing.round_reports import round_report
from thread_reader.config.settings import load_config
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.store.database import Database

SCORES = "Dip 4, Mil 3, Ind 5, Fai 2, Int 3"
UNIT, RAID = "[Mil] Raise a unit", "[Int] Raid 9.1 - 11"


def turn(*lines, scores=SCORES):
    return "\n".join((scores, "Actions:", *lines))


@cache
def _empty_database():
    """Making its tables anew for every test would take longer than many tests."""
    with TemporaryDirectory() as folder:
        return Database(Path(folder) / "game.sqlite").path.read_bytes()


def alarms(judged):
    return [finding["code"] for finding in judged["findings"] if finding["severity"] != "info"]


def codes(judged):
    return [finding["code"] for finding in judged["findings"]]


def verdicts(judged):
    return [action["verdict"] for action in judged["actions"]]


class Table:
    """A GM's folder beside a forum, on the forum's clock."""

    def __init__(self, home, forum):
        self.home, self.forum, self.saves = home, forum, 0
        if not (database := home / "game.sqlite").exists():
            database.write_bytes(_empty_database())
        self.configure()

    def configure(self, game="", more="", dice=False, polling=""):
        threads = [(ACTIONS, "actions")] + [(DICE, "dice")] * dice
        text = (
            f'[game]\nname = "Lakes"\ngms = ["Gm"]\ntimezone = "UTC"\n{game}\n[polling]\ndelay_seconds = 0\n{polling}\n'
        )
        text += "".join(f'[[threads]]\nurl = "{self.forum.url(thread)}"\nrole = "{role}"\n' for thread, role in threads)
        (self.home / "config.toml").write_text(text + more, "utf-8")
        self.folder = GameFolder(load_config(self.home / "config.toml"), lambda: self.forum.now)

    def write_pages(self, skip=(), member=False):
        self.saves += 1
        saved = self.home / f"saved {self.saves}"
        saved.mkdir()
        for thread in self.forum.threads:
            for number in range(1, self.forum.pages(thread) + 1):
                if (thread, number) not in skip:
                    (saved / f"{thread}-{number}.html").write_text(self.forum.page(thread, number, member), "utf-8")
        return saved

    def save(self, dated=True, after=20, **options):
        """Waits out the guest cache, saves the pages and imports them."""
        self.forum.wait(minutes=after)
        saved = self.write_pages(**options)
        for path in saved.iterdir() if not dated else ():
            stamp = self.forum.now.timestamp() + 5000
            os.utime(path, (stamp, stamp))
        result = import_pages(self.folder, [saved], self.forum.now if dated else None)
        assert not result.refused
        return saved

    def open(self, number):
        self.forum.wait(days=1)
        return self.forum.post("Gm", f"[b]Round {number}: Begin![/b]")

    def close(self, number):
        self.forum.wait(days=2)
        return self.forum.post("Gm", f"End of Round {number}")

    def report(self, name, form="text", number=None):
        return round_report(self.folder.snapshot(), name, number, form)

    def summary(self, number=None):
        return json.loads(self.report("summary", "json", number))

    def turn(self, player="Ann", number=None):
        return next(turn for turn in self.summary(number)["turns"] if turn["player"] == player)


def play(table, *lines):
    table.open(1)
    post = table.forum.post("Ann", turn(*lines))
    table.save()
    return post


def queue(table):
    return [item["code"] for item in table.summary()["needs_gm"]]
