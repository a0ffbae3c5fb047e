import json
import os
import re
import tomllib

import pytest

from engine.findings import KINDS
from tests.support.commands import cli
from tests.support.demos import check_two_screens, unwrapped
from tests.support.forum import ACTIONS, FAULTS
from tests.support.games import turn
from tests.support.paths import ROOT
from thread_reader import UserError
from thread_reader.closing.round_reports import round_report
from thread_reader.config.settings import load_config
from thread_reader.demo import play
from thread_reader.game_folder import GameFolder

GOOD = '[game]\nname = "Zoë"\ngms = ["Gm"]\ntimezone = "Europe/Paris"\n[[threads]]\nurl = "https://forums.example.org/showthread.php?71"\n'


def test_the_demo_plays_three_rounds_to_finalized_tables_and_can_be_kept(tmp_path):
    env = {**os.environ, "PYTHONIOENCODING": "ascii", "COLUMNS": "100"}
    done = cli("demo", "--keep", "my game", cwd=tmp_path, env=env)
    check_two_screens(done.stdout)
    assert "demo --desk" in done.stderr and '--config "my game"' in done.stderr
    for words in ("Create Artifact needs Faith 5", "Needs you (2)", "Brassneck (Duchy of Slag): void"):
        assert words in unwrapped(done.stdout)
    snapshot = GameFolder.open(tmp_path / "my game/config.toml").snapshot()
    second, third = (round_report(snapshot, "closer", number, "text") for number in (2, 3))
    assert "The Duchy of Slag buys out trading post 1 in region 14" in second
    assert "(2d10)" in third and "defeats Reedmarch in the battle of region 52" in third
    assert "The new ruler has Diplomacy 3, Military 1, Industry 3, Faith 6, Intrigue 3" in third
    summary = json.loads(cli("--config", "my game", "summary", "--format", "json", cwd=tmp_path).stdout)
    assert (summary["round"], bool(summary["finalized"]), summary["needs_gm"]) == (3, True, [])
    export = cli("ledger", "export", "--round", 4, "--config", "my game/config.toml", cwd=tmp_path).stdout
    assert "Pennywhistle,The Ferry Towns,none,3,2,9,2,3,FER," in export


def test_a_demo_that_is_not_kept_stops_with_its_last_report_and_fits_a_narrow_window(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = "".join(play(tmp_path, to_the_end=False))
    assert "calms the unrest in region 52" in unwrapped(printed) and max(map(len, printed.splitlines())) < 80
    assert not GameFolder.open(tmp_path / "config.toml").snapshot().finals


def mid_game(table):
    for number in (11, 12):
        table.open(number)
        for name in ("Ann", "Bo", "Cy")[: 14 - number]:
            table.forum.post(name, turn("[Mil] Raise a unit"))
        table.close(number)
    home = table.home / "new"
    home.mkdir()
    return home


@pytest.mark.parametrize("source", ["address", "pages"])
def test_init_takes_a_gm_into_the_middle_of_a_game(live, forum, source):
    home = mid_game(live)
    given = f"{forum.url(ACTIONS)}/page2" if source == "address" else live.write_pages()
    assert (
        cli(
            "init",
            given,
            cwd=home,
            stdin="\n\nMars\nchicago\n\n" + "\n" * (source == "pages") + "twelve\n\ncy\nDi\n",
        ).returncode
        == 0
    )
    config = tomllib.loads((home / "config.toml").read_text())
    assert config["game"] == {
        "name": "Lakes",
        "rules": "mw-alpha",
        "gms": ["Gm"],
        "timezone": "America/Chicago",
        "first_round": 12,
        "players": ["Ann", "Bo", "Di"],
    }
    summary = json.loads(cli("summary", "--format", "json", cwd=home).stdout)
    assert [(turn["player"], len(turn["actions"])) for turn in summary["turns"]] == [("Ann", 1), ("Bo", 1), ("Di", 0)]
    assert cli("init", given, cwd=home).returncode == 2


def test_init_on_a_blocked_forum_still_writes_the_config(live, forum):
    home = mid_game(live)
    forum.fault = FAULTS["bot check"]
    done = cli("init", forum.url(ACTIONS), "--gm", "Gm", "--timezone", "UTC", "--first-round", 12, cwd=home)
    assert (done.returncode, "bot check" in done.stderr, load_config(home / "config.toml").game.first_round) == (
        0,
        True,
        12,
    )
    assert forum.url(ACTIONS) in cli("checklist", "--no-wait", "--no-open", cwd=home).stdout


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["summary", "--config", "absent.toml"], 2, "thread-reader init"),
        (["summary"], 1, "No posts are stored"),
        (["import", "absent.html"], 1, "There is no file absent.html"),
        (["import", "config.toml", "--seen-at", "03/04/2025 10:00"], 2, "either way round"),
        (["import", "config.toml", "--seen-at", "2099-01-01 10:00"], 2, "in the future"),
        (["read", "config.toml"], 1, "No posts were found"),
        (["check", "config.toml", "--rules", "chess"], 2, "no rule pack"),
        (["check", "."], 1, "is a folder"),
    ],
)
def test_a_failure_is_one_plain_line(table, words, status, message):
    done = cli(*words, cwd=table.home)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    "data",
    [
        GOOD.encode("utf-16"),
        GOOD.encode("cp1252"),
        re.sub('"(.*?)"', r"“\1”", GOOD).encode("utf-8-sig"),
        GOOD.replace("Europe", "europe").replace("gms", "GMs").encode(),
    ],
)
def test_a_config_as_people_save_it(tmp_path, data):
    (tmp_path / "c.toml").write_bytes(data)
    game = load_config(tmp_path / "c.toml").game
    assert (game.name, game.gms, game.timezone) == ("Zoë", ["Gm"], "Europe/Paris")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("timezone", "timzone", "did you mean `timezone`"),
        ("Europe/Paris", "Pariss", "like “Europe/Paris”"),
        ('gms = ["Gm"]\n', "", "game gms: it is missing"),
        ('"Zoë"', "Zoë", "line 2"),
        ("showthread.php?71", "showsinglepost.php?p=9", "a single post's"),
        ("[[threads]]", "[[rounds]]\nnumber = 1\ncloses = 2025-01-01\n[[threads]]", "a date and a time"),
        ("[[threads]]", '[forum]\npost = "div["\n[[threads]]', "not a CSS selector"),
    ],
)
def test_a_wrong_config_names_the_cause(tmp_path, old, new, message):
    (tmp_path / "c.toml").write_text(GOOD.replace(old, new), "utf-8")
    with pytest.raises(UserError, match=re.escape(message)):
        load_config(tmp_path / "c.toml")


def test_the_example_config_is_valid_with_every_option_switched_on(tmp_path):
    text = re.sub(r"(?m)^# (?=\[|\S+ = |\"[\w ]+\" = )", "", (ROOT / "config.example.toml").read_text("utf-8"))
    (tmp_path / "c.toml").write_text(text, "utf-8")
    assert load_config(tmp_path / "c.toml").selectors and not load_config(ROOT / "config.example.toml").selectors


def test_the_docs_explain_every_finding():
    assert set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/findings.md").read_text("utf-8"))) >= set(KINDS)


def test_output_never_replaces_the_game_or_a_draft(table, forum):
    table.open(1)
    table.save()
    assert cli("summary", "--output", "game.sqlite", cwd=table.home).returncode == 2
    assert [
        cli("closer", "--output", "c.html", *more, cwd=table.home).returncode for more in ((), (), ("--force",))
    ] == [0, 1, 0]
    assert (table.home / "c.html").read_text("utf-8").startswith("<!DOCTYPE html>")


def test_unpaste_lists_and_takes_back(table):
    (post := table.home / "post.txt").write_text("[Mil] Raise a unit", "utf-8")
    config = "--config", table.home / "config.toml"
    cli("paste", post, "--author", "Anne", "--posted-at", "2025-01-07 10:00", *config)
    assert cli("unpaste", *config).stdout == "1. Anne, 2025-01-07 10:00: “[Mil] Raise a unit”\n"
    assert "Took back Anne" in cli("unpaste", 1, *config).stderr
    assert "No pasted post has the number 1" in cli("unpaste", 1, *config).stderr
    assert not table.folder.snapshot().game.histories


def test_init_with_no_thread_sets_up_a_game_of_pastes(tmp_path):
    done = cli("init", "--gm", "Gm", "--timezone", "UTC", cwd=tmp_path)
    assert (done.returncode, "Next: thread-reader paste" in done.stderr) == (0, True)
    assert (
        cli("paste", "-", "--author", "Gm", "--posted-at", "now", stdin="Round 1: Begin!", cwd=tmp_path).returncode == 0
    )
