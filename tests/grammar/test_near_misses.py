"""Kinds of line that are easily read as something else, each beside a line that is that something else."""

import pytest

from engine.pack_loading import load_pack
from grammar.tagged.reader import read_post
from thread_reader import check_post
from thread_reader.forums.markup import as_html, body_of

RECRUIT = "1. [Military] Recruit a unit"
SCORES = {"diplomacy": 4, "military": 3, "faith": 2}


def read(text, pack="mw-alpha", quotable=()):
    return read_post(body_of(as_html(text, quotable)), load_pack(pack).vocabulary)


def ids(reading):
    return [action.id for action in reading.actions]


def alarms(text):
    return [finding["code"] for finding in check_post(text)["findings"] if finding["severity"] != "info"]


@pytest.mark.parametrize(
    "block",
    [
        "Diplomacy 4\nLuck 9\nMilitary 3\nMagic 8\nFaith 2",
        "Diplomacy 4\nMilitary 3\nCunning 9\nFaith 2",
        "Dip 4, Mil 3, Curiosity 9, Faith 2, Luck 8",
        "4 Dip 3 Mil 9 Curiosity 2 Faith 8 Luck",
        "Dip | Mil | Curiosity | Faith | Luck\n4 | 3 | 9 | 2 | 8",
    ],
)
def test_a_score_of_another_edition_is_passed_over(block):
    reading = read(f"{block}\n\n{RECRUIT}")
    assert (reading.scores, ids(reading), reading.unread) == (SCORES, ["recruit-unit"], [])


def test_two_scores_of_ours_are_a_block_among_those_of_another_edition():
    reading = read(f"Diplomacy: 4\nMilitary: 3\nEconomy: 5\nFaith: 2\nIntrigue: 1\n\n{RECRUIT}", "norbayne")
    assert reading.scores == {"diplomacy": 4, "military": 3}


def test_a_list_of_past_rulers_gives_no_scores():
    assert read(f"{RECRUIT}\n\nFormer Monarchs\nAda the Brief\nDip 6, Mil 6, Faith 6").scores == {}


def test_a_list_of_past_rulers_hides_no_action():
    assert ids(read(f"Former Monarchs\nAda the Brief\nBram the Long\n\n{RECRUIT}")) == ["recruit-unit"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Attribute\tCurrent\tGain\tNext round\nDiplomacy\t4\t\t4\nMilitary\t3\t1\t4\nFaith\t2\t0\t2",
        "\tNow\tNext round\nDiplomacy\t4\t4\nMilitary\t3\t4\nLuck\t7\t8\nFaith\t2\t2",
        "Stat | Last round | Current | Change\nDip | 3 | 4 | -\nMil | 3 | 3 | +1\nFaith | 1 | 2 | -",
        "\tDip\tMil\tFaith\nCurrent\t4\t3\t2\nGain\t0\t1\t0\nNext round\t4\t4\t2",
    ],
)
def test_a_spreadsheet_gives_the_present_scores_and_the_gains(sheet):
    reading = read(f"{sheet}\n{RECRUIT}")
    assert (reading.scores, reading.growth, ids(reading)) == (SCORES, {"military": 1}, ["recruit-unit"])


@pytest.mark.parametrize(
    ("claim", "result"),
    [
        ("Success but the rival's roll makes it a failure", "failure"),
        ("success, though Bo rolled higher, which means we fail", "failure"),
        ("Failure, but the treasure that I spend means success", "success"),
        ("Success, but the feast afterwards was a failure", "success"),
        ("Success, but another such year means failure for the old mill", "success"),
    ],
)
def test_a_result_can_be_taken_back_in_words(claim, result):
    assert read(f"[Industry] Buyout TP 7.2 - 13. {claim}").actions[0].claimed_result == result


@pytest.mark.parametrize(
    ("pack", "text", "action"),
    [
        ("mw-alpha", "[Industry 10] Wind Pumps\nPrerequisites: Timber", "technology"),
        ("mw-alpha", "[Industry 10] Wind Pumps (requires Timber; +1 to buyouts)", "technology"),
        ("norbayne", "[Curiosity 10] Wind Pumps\nRequires timber and sailcloth", "technology"),
        ("mw-alpha", "[Industry 5] Wind Pumps\nPrerequisites: Timber", "other"),
        ("mw-alpha", "[Industry 10] Wind Pumps", "other"),
    ],
)
def test_a_special_that_names_only_its_product_is_known_by_its_details(pack, text, action):
    (found,) = read(text, pack).actions
    assert found.id == action and found.guess


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("Complete the claim on region 8", []),
        ("Continue pressing our claim to region 8", []),
        ("Press claim on region 8 (second step)", []),
        ("Press claim on region 8, and finish the claim next round", ["roll-missing"]),
    ],
)
def test_finishing_a_pressed_claim_needs_no_roll(line, wanted):
    assert alarms(f"[Diplomacy] {line}") == wanted


def test_a_doctrine_is_a_generals_unless_it_is_set_like_an_action():
    hero, doctrine = "[Military 5] Recruit a hero, Ysolde", "Tactical Doctrine: Slow Anvil"
    reading = read(f"Actions\n{hero}\nShe is tall.\n\n{doctrine}")
    assert (ids(reading), reading.unread) == (["recruit-hero"], [])
    assert ids(read(f"Actions\n{hero}\n[Military 5] {doctrine}")) == ["recruit-hero", "tactical-doctrine"]


@pytest.mark.parametrize(
    ("pack", "line"),
    [
        ("mw-alpha", "[Industry] Sway the merchants of region 6, offering TP 3 - 15"),
        ("mw-alpha", "[Diplomacy] Curry favour with the Bell Founders"),
        ("norbayne", "[Curiosity] Buyout trading post 2 in region 6"),
    ],
)
def test_an_action_of_another_edition_is_other_and_the_player_is_told(pack, line):
    report = check_post(line, pack)
    assert [action["action"] for action in report["actions"]] == ["other"]
    assert any("another edition" in finding["message"] for finding in report["findings"])


@pytest.mark.parametrize(
    ("words", "action"),
    [
        ("After years at the wheel the potters develop a new technology, Glaze", "technology"),
        ("Quarrel with the potters about how to develop a technology", "other"),
    ],
)
def test_a_special_that_is_given_as_a_deed_is_meant_whatever_the_score(words, action):
    assert ids(read(f"Dip 2, Mil 2, Cur 4, Mag 2, Luck 2\n1. [Curiosity] {words}", "norbayne")) == [action]


@pytest.mark.parametrize("targets", ["TP 4.1 and 5.1", "TP 1 in region 4 and region 5", "TP 1 and 2 in region 4"])
def test_a_second_target_with_no_roll_of_its_own_is_asked_about_even_in_a_full_turn(targets):
    report = check_post("[Military] Recruit a unit\n" * 4 + f"[Industry] Buyout {targets} - 14")
    assert [f["severity"] for f in report["findings"] if "several targets" in f["message"]] == ["warning"]


@pytest.mark.parametrize(
    ("text", "actions", "wanted"),
    [
        ("Actions:\n> Recruit a unit\n> Hoard treasure", ["recruit-unit", "hoard-treasure"], []),
        ("== Military ==\n> Recruit a unit", ["recruit-unit"], []),
        ("Bo wrote:\n> [Industry] Hoard treasure\n\nHow dull.", [], []),
        (f"> 1. [Industry] Hoard treasure\n\nHow dull.\n\n{RECRUIT}", ["recruit-unit"], []),
        (f"> The harvest was thin.\n\nOurs too.\n\n{RECRUIT}", ["recruit-unit"], []),
        ("Well now.\n\n> [Industry] Hoard treasure", ["hoard-treasure"], ["quote-unclear"]),
    ],
)
def test_a_line_after_an_arrow_is_the_authors_a_quote_or_asked_about(text, actions, wanted):
    assert (ids(read(text)), alarms(text)) == (actions, wanted)


def test_lines_after_arrows_that_repeat_a_stored_post_are_a_quote():
    line = "[Industry] Buyout TP 2 in region 17 - 15"
    assert ids(read(f"> {line}\n\nWell rolled.", quotable=[f"The Marsh\n{line}"])) == []
    assert ids(read(f"> {line}\n\nAgain.", quotable=[f"The Marsh\n> {line}"])) == ["buyout"]
