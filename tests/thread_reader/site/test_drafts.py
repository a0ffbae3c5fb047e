import pytest

from engine.dice.odds import distribution
from tests.support.commands import cli
from tests.support.desk import HOSTILE
from tests.support.forum import Forum
from tests.support.games import Table, alarms, verdicts
from tests.support.known_world import bring_world, checker_of, finalized, play_round
from tests.support.sheets import bring
from thread_reader.errors import UserError
from thread_reader.rulings import RulingMaker
from thread_reader.store.state import fingerprint


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    bring_world(table := Table(tmp_path_factory.mktemp("game"), Forum()))
    return checker_of(table)


def roll_for(checker, *lines, player="Ann"):
    report = checker.report(player, "\n".join(lines))
    assert not alarms(report)
    return report["actions"][0]["to_roll"]


@pytest.mark.parametrize(
    ("player", "line", "code"),
    [
        ("Ann", "[Military] Attack region 3 with 9 units", "needs-unmet"),
        ("Ann", "[Industry] Buyout TP 1 in region 1", "needs-unmet"),
        ("Ann", "[Diplomacy] Colonize region 10", "needs-unmet"),
        ("Ann", "[Diplomacy] Create an embassy with Birch", "score-too-low"),
        ("Bo", "[Diplomacy] Create an embassy with Amber", "special-used"),
    ],
)
def test_what_the_tables_forbid_is_found_and_has_no_roll(checker, player, line, code):
    report = checker.report(player, line)
    assert code in alarms(report)
    assert report["actions"][0]["to_roll"] is None


@pytest.mark.parametrize(
    ("player", "lines", "text", "chance"),
    [
        ("Ann", ["[Industry] Buyout TP 1 in region 2"], "2d6+6", 26 / 36),
        ("AMB", ["[Industry] Buyout TP 1 in region 2, spending 1 treasure"], "2d6+7", 30 / 36),
        ("amber", ["[Industry] Buyout TP 1 in region 2", "Spend 1 treasure on the buyout"], "2d6+7", 30 / 36),
        ("Bo", ["[Faith] Convert region 10"], "2d8+2", 28 / 64),
        ("Bo", ["[Industry] Buyout TP 2 in region 3"], "2d6+1", 3 / 36),
    ],
)
def test_a_roll_has_the_dice_the_modifier_and_the_chance_that_the_tables_give(checker, player, lines, text, chance):
    roll = roll_for(checker, *lines, player=player)
    assert (roll["text"], roll["chance"]) == (text, pytest.approx(chance, abs=1e-6))


def test_an_army_is_repeated_as_it_was_read(checker):
    assert "Units: 3; commander: the ruler; score: 6; route: direct (distance 1); border: river" in checker.check(
        "Ann", "[Mil] Attack region 3 with 3 units", "text"
    )


def test_a_defender_takes_a_tie(checker):
    roll = roll_for(checker, "[Intrigue] Steal Pottery from Amber", player="Bo")
    # 2d6+8 against 2d6+2 fails when the defender's dice are six or more ahead: 70 ways in 1,296.
    assert (roll["defence"], roll["chance"]) == ("2d6+2", pytest.approx(1 - 70 / 1296, abs=1e-6))


def test_a_roll_that_may_be_resisted_has_both_chances(checker):
    roll = roll_for(checker, "[Industry] Buyout TP 1 in region 3")
    assert roll["chance"] == pytest.approx(26 / 36, abs=1e-6)
    assert 0.5 < roll["chance_if_resisted"] < roll["chance"]


def test_aid_that_is_yet_to_be_rolled_for_is_counted_apart(checker):
    roll = roll_for(checker, "[Faith] Convert region 10", "[Faith] Seek Aid for the conversion")
    assert (roll["modifier"], roll["extras"]) == (3, [{"name": "aid", "value": 1, "chance": round(15 / 36, 6)}])


def test_a_hidden_target_gives_no_chance_and_a_posted_total_is_judged(checker):
    assert roll_for(checker, "[Intrigue] Investigate the lights")["chance"] is None
    assert verdicts(checker.report("Ann", "[Industry] Buyout TP 1 in region 2 - 11")) == ["failure"]


@pytest.mark.parametrize("line", ["[Dip] Colonize region {}", "[Ind] Expedition to region {}", "[Ind] Buyout TP {}.1"])
def test_an_unexplored_region_is_answered_like_one_that_does_not_exist(checker, line):
    hidden, absent = (checker.check("Ann", line.format(region), "text") for region in (77, 88))
    assert hidden.replace("77", "88") == absent
    assert hidden.count("Please check") == ("Expedition" not in line)


def test_an_unknown_player_is_told_the_names_and_text_stays_text(checker):
    with pytest.raises(UserError, match="use one of: Ann or Bo"):
        checker.report("Zed", "[Industry] Hoard treasure")
    answer = checker.check("Ann", f"[b]Actions[/b]\n[Industry] Hoard treasure {HOSTILE}", "html")
    assert "Hoard" in answer
    assert "<script" not in answer
    assert "<img" not in answer


def test_the_gms_modifiers_and_extra_actions_count(table):
    bring_world(table)
    table.open(1)
    table.save()
    maker = RulingMaker(table.folder, 1, "Gm", "so")
    maker.bonus("Ann", 1)
    maker.modifier("Hard winter", -2, "Buyout")
    report = checker_of(table).report("Ann", "[Industry] Buyout TP 1 in region 2\n" + "[Dip] Attend the fair\n" * 5)
    assert (alarms(report), report["actions"][0]["to_roll"]["text"]) == ([], "2d6+4")


def test_results_count_only_once_their_round_is_finalized(table):
    bring_world(table)
    play_round(table, 1, Ann=["[Industry] Buyout TP 1 in region 2 - 15"])
    before = checker_of(table).report("Ann", "[Industry] Buyout TP 1 in region 2")
    finalized(table, 1)
    after = checker_of(table).report("Ann", "[Industry] Buyout TP 1 in region 2")
    assert [(each["round"], each["closed"], alarms(each)) for each in (before, after)] == [
        (1, True, []),
        (2, False, ["needs-unmet"]),
    ]


def test_a_check_against_a_dc_has_its_chance(table):
    table.configure('rules = "kingmaker"\nplayers = ["Ann"]')
    bring(table, "Kingdom\nKingdom,Stability,Control DC\nThe kingdom,30,22\n")
    roll = checker_of(table).report("Ann", "Stability check")["actions"][0]["to_roll"]
    assert (roll["text"], roll["tn"], roll["chance"]) == ("1d20+30", 22, 0.95)


def test_the_best_of_several_dice_are_kept():
    assert distribution("3d6b2")[12] == pytest.approx(16 / 216)
    assert sum(distribution("4d10").values()) == pytest.approx(1)


def test_the_command_stores_nothing(table):
    bring_world(table)
    before = table.folder.database.read(fingerprint)
    done = cli("check", "-", "--player", "Ann", cwd=table.home, stdin="[Industry] Buyout TP 1 in region 2")
    assert "Roll 2d6+6 (Industry +5, Pottery +1). It needs 12.\n    Chance of success: 72%." in done.stdout
    assert table.folder.database.read(fingerprint) == before
