"""Each folder of `releases` holds a game as a release stored it, and is named for that release's last migration.

The name of a second game of one format also has its rules.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.paths import DATA
from thread_reader.closing.round_reports import round_report
from thread_reader.game_folder import GameFolder
from thread_reader.maps.borders import GameBorders
from thread_reader.maps.game_map import load_map
from thread_reader.spreadsheets.exporting import export_tables
from thread_reader.spreadsheets.importing import plan_import, remove_sheet, store_plan, stored_sheets
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.store.messages import load_attempts
from thread_reader.store.proofs import load_proof, proof_names
from thread_reader.stored_pages.changing import CopySelection, put_back, set_time, take_back
from thread_reader.stored_pages.listing import by_batch, listed_copies

RELEASES = DATA / "releases"


def contents(path, names=("versions", "pages", "sightings", "captures", "rulings")):
    with closing(sqlite3.connect(path)) as connection:
        columns = {"captures": "page_id, at, dated, source"}
        return {name: connection.execute(f"SELECT {columns.get(name, '*')} FROM {name}").fetchall() for name in names}


def stored_by(release, home):
    for path in (RELEASES / release).glob("*.toml"):
        shutil.copy(path, home)
    with closing(sqlite3.connect(home / "game.sqlite")) as connection:
        connection.executescript((RELEASES / release / "game.sql").read_text("utf-8"))
    return home


@pytest.fixture
def home(tmp_path):
    return stored_by("0001", tmp_path)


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
    offer = SheetInput(b"Player,Industry\nPennywhistle,5\n", "new.csv")
    assert [(cell.ledger, cell.sheet) for cell in plan_import(folder, offer, 2).behind] == [("6", "5")]
    [number] = store_plan(folder, plan_import(folder, offer, 1))
    assert [stored.sheet.name for stored in stored_sheets(folder)] == ["new.csv"]
    remove_sheet(folder, number)
    assert [stored.sheet.name for stored in stored_sheets(folder)] == ["second.csv"]


def test_a_game_of_format_0002_keeps_its_tables_rulings_closers_proofs_and_messages(tmp_path):
    folder = GameFolder.open(stored_by("0002", tmp_path) / "config.toml")
    snapshot = folder.snapshot()
    assert sorted(snapshot.finals) == [1, 2] and len(snapshot.game.setup.rulings) == 15
    assert "The Ferry Towns buy out trading post 1 in region 14." in round_report(snapshot, "closer", 1, "text")
    assert sum(map(len, snapshot.narration.values())) == 5
    assert [stored.sheet.table for stored in stored_sheets(folder)].count("realms") == 1
    with folder.database.reading() as connection:
        disputed = next(ruling.anchor.post for ruling in snapshot.game.setup.rulings if ruling.id == 7)
        assert load_proof(connection, proof_names(connection)[disputed][0][0]) == (
            "draft.txt",
            b"What I had on Friday.",
        )
        assert [(sent.player, sent.outcome) for sent in load_attempts(connection)] == [("Teasel", "delivered")]


def test_the_rulings_and_house_rules_of_format_0002_still_take_effect(tmp_path):
    snapshot = GameFolder.open(stored_by("0002", tmp_path) / "config.toml").snapshot()
    turns = {turn["player"]: turn for turn in json.loads(round_report(snapshot, "summary", 3, "json"))["turns"]}
    seen = {player: [f"{a['action']} {a['verdict']}" for a in turn["actions"]] for player, turn in turns.items()}
    assert seen["Brassneck"][0] == "attack success" and seen["Teasel"][:2] == ["defend failure", "recruit-unit failure"]
    assert seen["Marginalia"][1:4:2] == ["convert success", "investigate gm-decides"]
    assert seen["old_gannet"] == ["recruit-unit success"] * 2 + ["hoard-treasure success"] * 3
    assert turns["Pennywhistle"]["actions"][0]["total"] == 13
    assert snapshot.game.ledger_after(3).row("realms", "Brassneck").number("treasure") == 2


@pytest.mark.parametrize("release", ["0001", "0002"])
def test_the_pages_of_an_older_game_can_be_listed_taken_back_and_put_back(tmp_path, release):
    folder = GameFolder.open(stored_by(release, tmp_path) / "config.toml")
    copies, before = listed_copies(folder, folder.snapshot()), folder.snapshot().game.evidence.copies
    assert sum(copy.loads for copy in copies) == len(contents(tmp_path / "game.sqlite")["captures"])
    assert all(len({copy.seen_at for copy in own}) == 1 for batch, own in by_batch(copies).items() if batch)
    everything = CopySelection([int(copy.id) for copy in copies])
    take_back(folder, everything)
    assert not folder.snapshot().game.histories
    put_back(folder, everything)

    def described(copies):
        return [vars(copy) | {"versions": [version.digest for version in copy.versions]} for copy in copies]

    assert described(folder.snapshot().game.evidence.copies) == described(before)


def test_a_game_of_format_0003_keeps_its_copies_and_the_answers_on_times_and_notices(tmp_path):
    folder = GameFolder.open(stored_by("0003", tmp_path) / "config.toml")
    snapshot = folder.snapshot()
    copies = listed_copies(folder, snapshot)
    assert [(c.batch, c.taken_back, c.doubt and c.doubt.confirmed) for c in copies if c.page == 1] == [
        ("3", True, None),
        ("2", False, True),
        ("1", False, None),
    ]
    assert [(notice.round, notice.standing) for notice in snapshot.game.notices if notice.answer] == [(2, "sure")]
    assert set_time(folder, CopySelection(batch=2), snapshot.game.histories[-1].posted_at)[0].startswith("Dated")


def test_a_game_of_format_0004_keeps_its_map_and_the_corrections_to_it(tmp_path):
    folder = GameFolder.open(stored_by("0004", tmp_path) / "config.toml")
    game_map, borders = folder.database.read(load_map), GameBorders(folder)
    assert game_map.image().size == (400, 460) and game_map.shapes[150, 350] == 8
    assert borders.ledger.row("regions", "1").items("borders") == ["2 river", "5 mountain", "8 deep"]
    assert ("2", "3") not in borders.survey.borders and not borders.differences
