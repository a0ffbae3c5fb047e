import pytest

from tests.support.forum import ACTIONS
from tests.support.games import alarms, codes, turn, verdicts
from thread_reader import UserError

UNIT, HOARD = "[Mil] Raise a unit", "[Ind] Hoard treasure"
LIST = ["1. [Ind] Buyout 7.1 - 13", "2. [Ind] Buyout 8.1 - 13", "3. [Mil] Raise a unit"]


def test_a_post_belongs_to_a_round_by_its_time(table, forum):
    table.open(3)
    forum.post("Gm", "A reminder that round 3 closes on Friday.")
    forum.post("Bo", "End of Round 3")
    forum.post("Gm", "[quote]End of Round 3[/quote]Not yet, Bo.")
    forum.post("Ann", "Round 2\n" + turn(UNIT))
    table.close(3)
    closed = forum.now
    forum.post("Cy", turn(UNIT))
    table.open(4)
    table.save()
    summary = table.summary()
    assert (summary["round"], summary["closed_at"]) == (3, f"{closed:%Y-%m-%dT%H:%M:%SZ}")
    assert [turn["player"] for turn in summary["turns"]] == ["Ann", "Cy"]
    assert "stale-heading" in codes(table.turn()) and not alarms(table.turn())
    assert (alarms(table.turn("Cy")), verdicts(table.turn("Cy"))) == (["posted-after-close"], ["invalid"])


def test_times_in_the_config_win(table, forum):
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.configure(more=f"[[rounds]]\nnumber = 1\ncloses = {forum.now:%Y-%m-%d %H:%M:%S}\n")
    forum.post("Bo", turn(UNIT))
    table.close(1)
    table.save()
    assert (alarms(table.turn()), alarms(table.turn("Bo"))) == ([], ["posted-after-close"])


def test_a_close_in_the_config_that_is_still_to_come_leaves_the_round_open(table, forum):
    table.configure('players = ["Ann", "Bo"]', "[[rounds]]\nnumber = 1\ncloses = 2030-01-01 18:00:00\n")
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.save()
    assert (table.summary()["closed"], codes(table.turn("Bo")), alarms(table.turn("Bo"))) == (False, ["no-post"], [])


@pytest.mark.parametrize("key", ["due", "closes"])
def test_rounds_listed_ahead_of_time_take_no_posts(table, forum, key):
    table.configure(more="".join(f"[[rounds]]\nnumber = {n}\n{key} = 203{n}-01-01 18:00:00\n" for n in (2, 3)))
    table.open(1)
    table.close(1)
    forum.post("Ann", turn(UNIT))
    table.save()
    assert (table.summary()["round"], alarms(table.turn())) == (1, ["posted-after-close"])


def test_a_reopened_round_takes_posts_again(table, forum):
    table.open(1)
    table.close(1)
    forum.post("Gm", "Round 1 is reopened, my mistake.")
    forum.post("Ann", turn(UNIT))
    table.close(1)
    table.save()
    assert not alarms(table.turn())


def test_with_no_notices_the_gm_is_told(table, forum):
    forum.post("Gm", "Hello.")
    forum.post("Ann", "Round 12\n" + turn(UNIT))
    table.save()
    assert (table.summary()["round"], alarms(table.summary())) == (12, ["round-unclear"])


def test_a_gm_may_play_a_realm_but_organizations_do_not(table, forum):
    table.open(1)
    forum.post("Gm", "The Guild\n[Diplomacy] Court the towns\n[Industry] Buyout 9.1")
    forum.post("Helper", "NPC Actions\n[Industry] Buyout 9.2")
    own = forum.post("Gm", turn(HOARD))
    table.save()
    assert [(turn["player"], turn["posts"]) for turn in table.summary()["turns"]] == [("Gm", [str(own)])]


@pytest.mark.parametrize(
    ("second", "count", "code"),
    [
        (["4. " + HOARD, "5. " + UNIT], 5, None),
        ([UNIT], 4, None),
        ([*LIST[:2], "3. " + HOARD, "4. " + HOARD], 4, "post-superseded"),
        (["2. [Ind] Buyout 9.1 - 13"], 4, "posts-unclear"),
    ],
)
def test_a_second_post_adds_replaces_or_goes_to_the_gm(table, forum, second, count, code):
    table.open(1)
    forum.post("Ann", turn(*LIST))
    forum.post("Ann", "\n".join(second))
    table.save()
    judged = table.turn()
    assert len(judged["actions"]) == count
    assert [c for c in codes(judged) if c.startswith("post")] == ([code] if code else [])


def test_a_late_post_supersedes_nothing(table, forum):
    table.open(1)
    forum.post("Ann", turn(*LIST))
    table.close(1)
    forum.post("Ann", turn(*LIST))
    table.save()
    assert (verdicts(table.turn()), alarms(table.turn())) == (["success"] * 3 + ["invalid"] * 3, ["posted-after-close"])


def two_rounds(table, forum):
    table.open(1)
    for name in ("Ann", "Bo"):
        forum.post(name, turn("[Faith] Create an artifact"))
    table.close(1)
    table.open(2)
    for _ in range(6):
        forum.post("Cy", "What a lovely lake.")
    forum.post("Ann", turn(UNIT))
    table.close(2)


def test_a_silent_player_is_flagged_unless_retired(table, forum):
    two_rounds(table, forum)
    table.save()
    assert alarms(table.turn("Bo")) == ["no-post"]
    table.configure('retired = ["bo"]')
    assert [turn["player"] for turn in table.summary()["turns"]] == ["Ann"]


def test_a_missing_page_never_means_a_silent_player(table, forum):
    two_rounds(table, forum)
    table.save(skip=[(ACTIONS, 2)])
    assert not alarms(table.turn("Bo"))
    assert "page 2 of the actions thread" in table.summary()["needs_gm"][0]["message"]


def test_rounds_before_the_first_raise_nothing(table, forum):
    table.configure('first_round = 2\nplayers = ["Ann"]')
    two_rounds(table, forum)
    table.save()
    assert not table.summary()["needs_gm"]
    with pytest.raises(UserError, match="Round 1 is not among"):
        table.summary(1)


def test_a_renamed_member_and_a_character_stay_one_player(table, forum):
    table.configure('players = ["Ann"]', '[characters]\n"Queen Ada" = "Ann"\n')
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.save()
    forum.rename("Ann", "Annika")
    forum.rename("Gm", "Grand Moff")
    forum.post("Queen Ada", HOARD)
    forum.post("Grand Moff", "Round 1 is closed.")
    table.save()
    summary = table.summary()
    assert [(turn["player"], len(turn["actions"])) for turn in summary["turns"]] == [("Annika", 2)]
    assert summary["closed"] and not summary["needs_gm"]


@pytest.mark.parametrize(
    "remark",
    [
        "Recruitment is closed.",
        "Applications closed.",
        "The dice thread is closed, use the new one.",
        "No more edits to the map, please.",
        "Posts are locked.",
    ],
)
def test_a_remark_does_not_beat_the_real_close(table, forum, remark):
    table.open(1)
    forum.post("Gm", remark)
    forum.post("Ann", turn(UNIT))
    table.close(1)
    table.save()
    assert (alarms(table.turn()), alarms(table.summary())) == ([], [])
    assert len(table.summary()["questions"]) == ("locked" in remark)


def test_an_extension_takes_the_close_back(table, forum):
    table.open(1)
    table.close(1)
    forum.post("Gm", "I am extending round 1 by two days.")
    forum.post("Ann", turn(UNIT))
    table.close(1)
    table.save()
    assert not table.summary()["needs_gm"]


@pytest.mark.parametrize(("opens", "closes"), [(2, 1), (2, 3), (22, 2), (1, 2)])
def test_a_wrong_number_in_a_notice_is_queried_and_accuses_nobody(table, forum, opens, closes):
    for opening, closing in ((1, 1), (opens, closes), (3, 3)):
        table.open(opening)
        forum.post("Ann", turn(UNIT))
        table.close(closing)
    table.save()
    assert [verdicts(table.turn(number=number)) for number in (1, 2, 3)] == [["success"]] * 3
    assert [alarms(table.summary(number)) for number in (1, 2, 3)] == [[], ["round-unclear"], []]


@pytest.mark.parametrize("seen_before", [True, False])
def test_a_close_edited_into_the_opener_counts_from_the_edit(table, forum, seen_before):
    opener = table.open(1)
    forum.post("Ann", turn(UNIT))
    if seen_before:
        table.save()
    forum.edit(opener, "[/b]", "[/b]\nEDIT: Round 1 is now closed.")
    forum.post("Bo", turn(UNIT))
    table.save()
    assert (alarms(table.turn()), alarms(table.turn("Bo"))) == ([], ["posted-after-close"])


def test_a_notice_above_the_gms_own_turn_counts(table, forum):
    table.open(1)
    table.close(1)
    forum.post("Gm", "Round 2: Begin!\n" + turn(UNIT))
    table.save()
    assert (table.summary()["round"], verdicts(table.turn("Gm"))) == (2, ["success"])


def test_a_missing_opener_makes_nobody_late(table, forum):
    table.open(1)
    for _ in range(3):
        forum.post("Cy", "Hello.")
    table.close(1)
    table.open(2)
    for _ in range(4):
        forum.post("Cy", "Hello.")
    forum.post("Ann", turn(UNIT))
    table.save(skip=[(ACTIONS, 2)])
    assert alarms(table.turn()) == ["page-missing"]


def test_an_old_copy_of_the_first_thread_makes_nobody_silent(table, forum):
    table.configure('players = ["Ann"]', f'[[threads]]\nurl = "{forum.url(73)}"\n')
    table.open(1)
    table.save()
    forum.post("Ann", turn(UNIT))
    forum.post("Gm", "End of Round 1", 73)
    table.save(skip=[(ACTIONS, 1)])
    assert [item["code"] for item in table.summary()["needs_gm"]] == ["page-missing"]
    table.save()
    assert not table.summary()["needs_gm"]


def test_a_cancellation_or_a_late_standing_order_is_not_lost(table, forum):
    table.open(1)
    forum.post("Ann", turn(*LIST))
    forum.post("Ann", "Please cancel my Buyout 8.1.")
    table.close(1)
    forum.post("Ann", "Resist all raids")
    table.save()
    assert sorted(alarms(table.turn())) == ["order-taken-back", "posted-after-close", "unread-line"]


def test_a_missing_page_with_the_close_and_the_opener_makes_nobody_silent(table, forum):
    table.open(1)
    for name in ("Ann", "Bo", "Cy", "Di"):
        forum.post(name, turn(UNIT))
    table.close(1)
    table.open(2)
    for name in ("Ann", "Bo", "Cy", "Di"):
        forum.post(name, turn(UNIT))
    table.close(2)
    table.save(skip=[(ACTIONS, 2)])
    assert [item["code"] for item in table.summary(2)["needs_gm"]] == ["page-missing"]
    assert not table.summary(1)["close_sure"]


def test_a_close_in_the_config_from_before_the_opener_is_queried(table, forum):
    table.configure(more="[[rounds]]\nnumber = 1\ncloses = 2024-01-20 18:00\n")
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.save()
    assert [item["code"] for item in table.summary()["needs_gm"]] == ["round-unclear"]


def test_whoever_played_the_round_before_the_first_still_plays(table, forum):
    table.configure("first_round = 2")
    two_rounds(table, forum)
    table.save()
    assert alarms(table.turn("Bo")) == ["no-post"]
