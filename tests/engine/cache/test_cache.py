"""The cache never changes a result. Each test sets what a command says with it against what it says without."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from engine.cache import carried
from engine.evidence import readings
from engine.evidence.copies import Text
from engine.game import Game
from engine.memo import using
from engine.pack_loading import load_pack, pack_names
from tests.support.cases import CASES
from tests.support.forum import ACTIONS, DICE
from tests.support.games import turn
from tests.support.twins import Twins
from thread_reader.closing.finalizing import finalize, reopen
from thread_reader.closing.round_reports import REPORTS, round_report
from thread_reader.forums.markup import as_html, body_if_readable
from thread_reader.game_folder import GameFolder
from thread_reader.rulings import RulingMaker, undo
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.store import cache

TABLES = """Realms
Player,Realm,Title,Diplomacy,Military,Industry,Faith,Intrigue,Capital,Treasure,Units
Ann,Amber,none,4,3,5,2,3,1,0,3
Bo,Birch,none,4,3,5,2,3,2,0,3

Regions
Region,Owner,Kind,Posts,TP 1,TP 2,TP 3,Unrest,Borders,Natives
1,Amber,populated,3,open,open,open,unrest,2,0
2,Birch,populated,3,open,open,open,stable,1,0
"""
LAST = 4


def sheet(table, text, number):
    store_plan(table.folder, plan_import(table.folder, SheetInput(text.encode(), "tables.csv"), number))


@pytest.fixture
def game(table, forum):
    """Four rounds. The GM owes the rolls of a battle in the first, where Bo also links a post that is yet to come."""
    table.configure(dice=True)
    sheet(table, TABLES, 1)
    table.posts, table.rolls = {}, {}
    forum.roll("Gm", "Roll here.")
    for number in range(1, LAST + 1):
        table.open(number)
        target = f"{1 + number % 2}.{1 + number // 3}"
        roll = table.rolls[number] = forum.roll("Ann", f"Buyout {target}: (2d6+5)[15]")
        lines = [f"[Industry] Buyout TP {target} - [post={roll}]15[/post]", "[Industry] Hoard treasure"]
        if number == 1:
            lines.append("[Military] Attack region 2 with 2 units")
        table.posts[number] = forum.post("Ann", turn(*lines))
        first = "[Military] Defend region 2 with 1 unit", "[Industry] Buyout TP 2.3 - [post=2000]15[/post]"
        forum.post("Bo", turn(*first) if number == 1 else turn("[Military] Recruit a unit"))
        table.close(number)
        table.save(skip=[(ACTIONS, 1)] if number > 2 else [])
    return table


def as_a_new_command():
    for each in (readings.reading_of, readings.rolls_if_readable, readings.notices_if_readable, carried.from_text):
        each.cache_clear()


def outputs(table, cached=True, folder=None):
    """The last round's reports, and its tables with each value's history, in the order of their rows."""
    as_a_new_command()
    snapshot = (folder or GameFolder(table.folder.config, table.folder.clock)).snapshot()
    if not cached:
        snapshot = replace(snapshot, game=Game(snapshot.game.evidence, snapshot.game.setup, snapshot.game.now))
    ledger = snapshot.game.ledger_after(LAST)
    reports = [round_report(snapshot, name, LAST, "json") for name in REPORTS]
    return reports, ledger.kept, [ledger.rows(name) for name in ledger.tables]


@pytest.fixture
def judged(monkeypatch):
    numbers, judge = [], Game._judge
    monkeypatch.setattr(Game, "_judge", lambda game, round_: numbers.append(round_.number) or judge(game, round_))
    return numbers


def save_the_end(table, thread):
    pages = [(each, n) for each in (ACTIONS, DICE) for n in range(1, table.forum.pages(each) + 1)]
    table.save(skip=set(pages) - {(thread, table.forum.pages(thread))})


def ruling_maker(table, number):
    return RulingMaker(table.folder, number, None, "A test.")


def new_post(table):
    table.forum.post("Bo", turn("[Industry] Hoard treasure"))
    save_the_end(table, ACTIONS)


def late_edit_of_an_old_post(table):
    table.forum.edit(table.posts[2], "Hoard treasure", "Buyout TP 1.3 - 14")
    table.save()


def deletion_of_an_old_post(table):
    table.forum.delete(table.posts[2])
    table.save()


def edit_of_an_old_roll(table):
    table.forum.edit(table.rolls[2], "[15]", "[9]")
    table.save()


def new_name(table):
    table.forum.rename("Bo", "Beau")
    table.forum.post("Beau", "A new name.")
    save_the_end(table, ACTIONS)


def roll_on_a_new_page(table, author, text):
    """No older post gets a new copy, so only what the old round looked up can show the change."""
    table.forum.roll(author, text)
    save_the_end(table, DICE)


def arrival_of_a_linked_post(table):
    table.forum.last_id = 1999
    roll_on_a_new_page(table, "Bo", "Buyout 2.3: (2d6+5)[9]")


def gm_rolls_for_an_old_round(table):
    owed = table.folder.snapshot().judged(1).rolls_owed
    roll_on_a_new_page(
        table, "Gm", "\n".join(f"{roll.code}: ({roll.dice})[{5 + 2 * n}]" for n, roll in enumerate(owed))
    )


def ruling(table):
    return ruling_maker(table, 2).verdict("Ann", 1, "failure")


def new_sheet(table):
    sheet(table, "Player,Technologies\nAnn,Pottery\nBo,Writing\n", 2)


def new_config(table):
    table.configure(dice=True, more=f"[[rounds]]\nnumber = 2\ncloses = {table.forum.texts[table.rolls[2]][0][0]}\n")


def house_rule(table):
    (table.home / "house.toml").write_text(
        'extends = "mw-alpha"\n[[change]]\naction = "Buyout"\ntarget_number = 16\nfrom_round = 2\n', "utf-8"
    )
    table.configure(game='rules = "house.toml"', dice=True)


@pytest.mark.parametrize(
    "change",
    [
        new_post,
        late_edit_of_an_old_post,
        deletion_of_an_old_post,
        edit_of_an_old_roll,
        new_name,
        arrival_of_a_linked_post,
        gm_rolls_for_an_old_round,
        ruling,
        new_sheet,
        new_config,
        house_rule,
    ],
)
def test_a_change_shows_through_the_cache(game, change):
    before = outputs(game, folder=game.folder)
    change(game)
    assert outputs(game) == outputs(game, folder=game.folder) == outputs(game, cached=False) != before


def test_an_undo_shows_through_the_cache(game):
    before, made = outputs(game), ruling(game)
    assert outputs(game) != before
    undo(game.folder, made.id, None)
    assert outputs(game) == before


def test_finalizing_and_reopening_show_through_the_cache(game):
    finalize(game.folder, 2, None, confirmed=True)
    late_edit_of_an_old_post(game)
    frozen = outputs(game)
    assert frozen == outputs(game) == outputs(game, cached=False)
    reopen(game.folder, 2, None)
    assert outputs(game) == outputs(game, cached=False) != frozen


def test_a_round_whose_deadline_is_yet_to_pass_is_judged_again(game, forum, judged):
    ruling_maker(game, 2).deadline("Bo", forum.texts[game.posts[3]][0][0].replace(minute=0, hour=0))
    before, forum.now = outputs(game), forum.texts[game.posts[2]][0][0]
    judged.clear()
    early = outputs(game)
    assert judged == [2, 3, LAST] and early == outputs(game, cached=False)
    forum.wait(days=100)
    assert outputs(game) == before


@pytest.mark.parametrize("change", [new_post, lambda table: roll_on_a_new_page(table, "Gm", "Weather: (2d6)[7]")])
def test_after_a_new_post_earlier_rounds_are_not_judged_again(game, judged, change):
    outputs(game)
    change(game)
    judged.clear()
    outputs(game)
    assert judged == [LAST]


def test_when_the_same_pages_come_in_again_only_a_round_with_an_edit_is_judged_again(game, judged):
    game.save()
    outputs(game)
    game.save()
    judged.clear()
    outputs(game)
    assert judged == [LAST]
    game.forum.edit(game.posts[2], "Hoard treasure", "Hoard treasure\nThe winter was long.")
    game.save()
    judged.clear()
    after = outputs(game)
    assert judged == [2, LAST] and after == outputs(game, cached=False)
    judged.clear()
    assert outputs(game) == after and judged == [LAST]


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_and_copies_shows_through_the_cache(game, seed):
    chance = Random(seed)
    outputs(game)
    for step in range(5):
        post, silent = game.posts[chance.randint(1, LAST - 1)], chance.random() < 0.5
        if added := chance.choice(["", "", f"Year {step} was long.", "[Military] Recruit a unit"]):
            game.forum.edit(post, "Hoard treasure", f"Hoard treasure\n{added}", silent)
        game.save(dated=chance.random() < 0.8, after=chance.choice([1, 20, 200]), member=chance.random() < 0.3)
        assert outputs(game) == outputs(game, cached=False)


def test_new_weights_count_as_other_code(tmp_path, monkeypatch):
    (tmp_path / "__init__.py").touch()
    monkeypatch.setattr(cache, "_package_folder", lambda _: tmp_path)
    before = cache.code_digest.__wrapped__()
    (tmp_path / "weights.json").write_text("{}", "utf-8")
    assert cache.code_digest.__wrapped__() != before


def test_other_code_trusts_nothing_in_the_cache(game, judged, monkeypatch):
    outputs(game)
    monkeypatch.setattr(cache, "code_digest", lambda: b"another release")
    judged.clear()
    outputs(game)
    assert judged == [1, 2, 3, LAST]


def swap_values(path):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("UPDATE derived SET value = (SELECT value FROM derived WHERE slot = 'round 1')")


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"not a database " * 500),
        lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
        lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\7")),
        swap_values,
    ],
)
def test_a_lost_or_damaged_cache_is_made_again(game, judged, harm):
    before = outputs(game)
    harm(game.folder.cache_path)
    assert outputs(game) == before
    judged.clear()
    assert outputs(game) == before and judged == [LAST]


def test_a_cache_that_cannot_be_used_is_done_without(game, monkeypatch):
    monkeypatch.setattr(cache, "_WAIT_SECONDS", 0.01)
    before = outputs(game)
    with closing(sqlite3.connect(game.folder.cache_path, isolation_level=None)) as another_command:
        another_command.execute("BEGIN EXCLUSIVE")
        assert outputs(game) == before
    game.folder.cache_path.unlink()
    game.folder.cache_path.mkdir()
    assert outputs(game) == before


def test_all_that_is_kept_comes_back_as_it_was(tmp_path, monkeypatch):
    kept, keep = {}, cache.Cache.keep

    def noting(self, slot, value):
        kept[slot] = type(value), repr(value)
        keep(self, slot, value)

    monkeypatch.setattr(cache.Cache, "keep", noting)
    as_a_new_command()
    file = cache.Cache(tmp_path / "cache")
    with using(file):
        for path in (case.path for case in CASES[::8]):
            text, pack = Text(as_html(path.read_text("utf-8")), body_if_readable), load_pack("mw-alpha")
            for read in (readings.reading_of, readings.rolls_if_readable, readings.notices_if_readable):
                read(text, pack)
    assert len(kept) > 300
    with file.opened():
        assert {slot: (kind, repr(file.recall(slot, kind))) for slot, (kind, _) in kept.items()} == kept


@pytest.mark.parametrize("name", pack_names())
def test_a_reading_of_each_pack_comes_back_equal(name, tmp_path, monkeypatch):
    pack, file = load_pack(name), cache.Cache(tmp_path / "cache")
    posts = [case.text for case in CASES if case.pack == name][:100]
    posts += [each.values[1] for each in Twins(name).legal] if pack.has_own_reader else []
    texts = [Text(as_html(post), body_if_readable) for post in posts]
    as_a_new_command()
    with using(file):
        first = [readings.reading_of(text, pack) for text in texts]
    assert all(first) and any(action.order for reading in first for action in reading.actions)
    as_a_new_command()
    monkeypatch.setattr(readings, "read_post", lambda *_: pytest.fail("The post was read again."))
    with using(file):
        assert [readings.reading_of(text, pack) for text in texts] == first


def test_text_that_json_cannot_hold_is_not_kept(tmp_path):
    file = cache.Cache(tmp_path / "cache")
    with file.opened():
        file.keep("half", "\ud83d")
        file.keep("whole", "\U0001f600")
    with file.opened():
        assert [file.recall(slot, str) for slot in ("half", "whole")] == [None, "\U0001f600"]
