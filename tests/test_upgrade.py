"""Each folder of `releases` holds a game as a release stored it, and is named for that release's last migration."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from thread_reader.game_folder import GameFolder
from thread_reader.ledger.exporting import export_tables
from thread_reader.ledger.importing import plan_import, remove_sheet, store_plan, stored_sheets
from thread_reader.ledger.recognising import Offer
from thread_reader.round_reports import round_report

RELEASE = Path(__file__).with_name("releases") / "0001"


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        names = ("versions", "pages", "sightings", "captures", "rulings")
        return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}


@pytest.fixture
def home(tmp_path):
    shutil.copy(RELEASE / "config.toml", tmp_path)
    with closing(sqlite3.connect(tmp_path / "game.sqlite")) as connection:
        connection.executescript((RELEASE / "game.sql").read_text("utf-8"))
    return tmp_path


def test_an_older_game_keeps_its_posts_and_rulings_and_is_backed_up(home):
    before = contents(home / "game.sqlite")
    snapshot = GameFolder.open(home / "config.toml").snapshot()
    assert all(before.values())
    assert [contents(path) for path in sorted(home.glob("game*.sqlite"))] == [before, before]
    turns = {turn["player"]: turn for turn in json.loads(round_report(snapshot, "summary", 1, "json"))["turns"]}
    assert sorted(turns) == ["Brassneck", "Marginalia", "Pennywhistle", "Teasel", "old_gannet"]
    assert (turns["Teasel"]["posts"], turns["Teasel"]["actions"][0]["verdict"]) == (["5013"], "failure")
    assert [(ruling.kind, ruling.player, ruling.reason) for ruling in snapshot.game.setup.rulings] == [
        ("verdict", "Teasel", "the first roll counts"),
        ("bonus", "Marginalia", "wrote up a region"),
    ]


def test_the_last_of_its_sheets_for_a_round_holds(home):
    lines = export_tables(GameFolder.open(home / "config.toml"), number=1).parts[0].lines
    assert ["|".join(line[:10]) for line in lines[1:]] == [
        "Pennywhistle|The Ferry Towns|none|3|2|5|2|3|FER, the Ferrymen|Still Water / STW",
        "Teasel|Reedmarch|Great Kingdom|||||||",
    ]


def test_its_sheet_is_what_a_later_import_is_compared_with_and_can_replace(home):
    folder = GameFolder.open(home / "config.toml")
    offer = Offer(b"Player,Industry\nPennywhistle,5\n", "new.csv")
    assert [(cell.ledger, cell.sheet) for cell in plan_import(folder, offer, 2).behind] == [("6", "5")]
    [number] = store_plan(folder, plan_import(folder, offer, 1))
    assert [stored.sheet.name for stored in stored_sheets(folder)] == ["new.csv"]
    remove_sheet(folder, number)
    assert [stored.sheet.name for stored in stored_sheets(folder)] == ["second.csv"]
