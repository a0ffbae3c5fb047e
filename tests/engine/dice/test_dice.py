import pytest

from tests.support.forum import DICE
from tests.support.games import alarms, codes, turn, verdicts

HOST = "forums.example.org"


@pytest.fixture(autouse=True)
def dice_thread(table, forum):
    table.configure(dice=True)
    forum.roll("Gm", "Roll here.")
    table.open(1)


def play(table, rolls, *lines):
    post = table.forum.roll("Ann", rolls)
    table.forum.post("Ann", turn(*(line.replace("#", str(post)) for line in lines)))
    table.save()
    return table.turn()


def totals(judged):
    return [action["total"] for action in judged["actions"]]


@pytest.mark.parametrize(
    "citation",
    [
        f"[url=https://{HOST}/showsinglepost.php?p=#&postcount=2]roll[/url]",
        "[url=http://www.example.org/forums/showthread.php?72-t=&p=#&viewfull=1]roll[/url]",
        f"{HOST}/showthread.php?72-t&p=#",
        f"\n{HOST}/index.php?/topic/72-t/&do=findComment&comment=#",
        f"\n\nSpoiler: rolls\n1 {HOST}/threads/t.72/post-#",
        "\n\nMy rolls are in post 2 of the dice thread.",
    ],
)
def test_every_way_of_citing_a_roll(table, citation):
    judged = play(table, "(2d6+5)[13]", f"[Ind] Buyout 7.1 {citation}")
    assert (totals(judged), judged["actions"][0]["roll"]["source"], alarms(judged)) == ([13], "linked", [])


@pytest.mark.parametrize(
    ("rolls", "wanted"),
    [
        ("convert (2d6+2)[9]\nbuyout 8 (2d6+5)[14]\nbuyout 7 (2d6+5)[10]", [10, 14, 9]),
        ("(2d6+2)[9] (2d6+5)[14] (2d6+5)[10]", [14, 10, 9]),
        ("Buyouts\n(2d6+5)[14]\n(2d6+5)[10]\nFaith\n(2d6+2)[9]", [14, 10, 9]),
    ],
)
@pytest.mark.parametrize("link", ["[post=#]rolls[/post]", ""])
def test_rolls_are_matched_by_label_modifier_and_order(table, rolls, wanted, link):
    judged = play(table, rolls, "[Ind] Buyout 7.1", "[Ind] Buyout 8.1", "[Faith] Convert 9", link)
    assert (totals(judged), alarms(judged)) == (wanted, [])


@pytest.mark.parametrize(
    ("rolls", "claim", "raised", "verdict"),
    [
        ("(2d6+5)[10]", "13, success", ["total-mismatch"], "failure"),
        ("(3d6+5)[13]", "13", ["wrong-dice"], "gm-decides"),
        ("(2d8+5)[20]", "20", [], "success"),
        ("(2d6+5)[18]", "18", ["roll-tampered"], "gm-decides"),
        ("(2d6+5)[13][hr]* post roll count doesn't match database", "13", ["roll-tampered"], "gm-decides"),
        ("(2d6+7)[14]", "14", [], "success"),
        ("(2d6+8)[13]", "13", ["modifier-unexplained"], "gm-decides"),
        ("(2d6+8)[13]", "13 (with support from Slag, +1 treasure)", [], "success"),
        ("(2d6)[8]", "13", [], "success"),
        ("(2d6+5)[11]", "12 (spent a treasure)", [], "success"),
        ("(2d6+5)[11]", "12 (I forgot Pottery, so it is really 12)", [], "gm-decides"),
        ("(2d6+5)[11]\nforgot my +1 from Pottery, so 12", "12", [], "gm-decides"),
        ("[roll0]", "13", ["roll-missing"], "pending"),
        ("Buyout 7: (2d6+5)[9]\nBuyout 7: (2d6+5)[13]", "13", ["rerolled"], "gm-decides"),
        ("Buyout 7: (2d6+5)[13]\nBuyout 7: (2d6+5)[9]", "13", [], "success"),
        ("Buyout 8: (2d6+5)[9]\nBuyout 7: (2d6+5)[13]", "13", [], "success"),
    ],
)
def test_the_audit_of_one_roll(table, rolls, claim, raised, verdict):
    judged = play(table, rolls, f"[Ind] Buyout 7.1 [post=#]roll[/post]: {claim}")
    assert (alarms(judged), verdicts(judged)) == (raised, [verdict])


def test_the_modifier_is_accounted_for_part_by_part(table, forum):
    forum.post("Bo", turn("[Mil] Raise a unit", "Non-actions:", "Support buyouts by Ann"))
    judged = play(
        table,
        "aid (2d6+2)[12]\nbuyout (2d6+10)[13]",
        "[Faith] Seek Aid for the buyout",
        "[Ind] Buyout 7.1 (+1 Pottery)",
        "Spend treasure on the buyout.",
    )
    parts = {part["name"]: part["value"] for part in judged["actions"][1]["roll"]["modifier"]}
    assert parts == {"Industry": 5, "technology": 1, "treasure": 1, "aid": 1, "support": 2}


def test_a_quest_rolls_the_heros_score(table):
    assert not alarms(play(table, "quest (2d6+9)[14]", "[Mil] Errant quest in region 4 [post=#]14[/post]"))


def test_one_roll_for_two_actions(table):
    judged = play(
        table, "Buyout 8: (2d6+5)[13]", "[Ind] Buyout 7.1 [post=#]13[/post]", "[Ind] Buyout 8.1 [post=#]13[/post]"
    )
    assert (alarms(judged), verdicts(judged)) == (["roll-reused"], ["gm-decides", "success"])


@pytest.mark.parametrize(("own", "raised"), [("nothing here", ["roll-not-yours"]), ("Buyout 7: (2d6+5)[13]", [])])
def test_a_link_to_somebody_elses_roll(table, forum, own, raised):
    other = forum.roll("Bo", "Buyout: (2d6+5)[13]")
    assert alarms(play(table, own, f"[Ind] Buyout 7.1 [post={other}]13[/post]")) == raised


def test_a_roll_from_an_earlier_round(table, forum):
    old = forum.roll("Ann", "Buyout: (2d6+5)[13]")
    forum.post("Ann", turn(f"[Ind] Buyout 7.1 [post={old}]13[/post]"))
    table.close(1)
    table.open(2)
    forum.post("Ann", turn(f"[Ind] Buyout 8.1 [post={old}]13[/post]"))
    table.save()
    assert (alarms(table.turn(number=1)), alarms(table.turn())) == ([], ["roll-reused"])


@pytest.mark.parametrize(
    ("edit", "raised"),
    [
        (("Buyout 8", "Buyout 7"), True),
        (("[12]", "[13]"), True),
        (None, True),
        (("Buyout 8", "Buyout 8, wish me luck"), False),
    ],
)
def test_a_roll_that_is_relabelled_changed_or_deleted(table, forum, edit, raised):
    roll = forum.roll("Ann", "Buyout 8: (2d6+5)[12]")
    table.save()
    forum.edit(roll, *edit) if edit else forum.delete(roll)
    forum.post("Ann", turn(f"[Ind] Buyout {7 if edit and '7' in edit[1] else 8}.1 [post={roll}]roll[/post]"))
    table.save()
    assert alarms(table.turn()) == ["roll-tampered"] * raised


def test_a_bad_roll_that_is_deleted_and_made_again(table, forum):
    bad = forum.roll("Ann", "Buyout 7: (2d6+5)[8]")
    table.save()
    forum.delete(bad)
    assert alarms(play(table, "Buyout 7: (2d6+5)[13]", "[Ind] Buyout 7.1 [post=#]13[/post]")) == [
        "rerolled",
        "roll-tampered",
    ]


def test_a_link_into_a_page_not_stored_names_the_page(table, forum):
    rolls = [forum.roll("Ann", "Buyout 7: (2d6+5)[13]" * (n == 5) or "Hello.") for n in range(11)]
    forum.post("Ann", turn(f"[Ind] Buyout 7.1 [post={rolls[5]}]13[/post]"))
    table.save(skip=[(DICE, 2)])
    judged = table.turn()
    assert not alarms(judged)
    assert "page 2 of the dice thread" in next(f["message"] for f in judged["findings"] if f["code"] == "page-missing")


def test_where_dice_cannot_be_read_the_summary_says_so_once(table, forum):
    forum.software = "invision"
    table.configure(dice=True)
    judged = play(table, "Rolling!", "[Ind] Buyout 7.1 [post=#]13[/post]", "[Ind] Buyout 8.1 - 9")
    assert (verdicts(judged), alarms(judged), "self-reported" in codes(judged)) == (["success", "failure"], [], False)
    assert table.report("summary").count("as the players report them") == 1


def test_a_roll_to_resist_is_not_the_players_own_attempt(table):
    judged = play(
        table, "Resisting Bo's buyout in 7: (2d6+5)[9]\nBuyout 7: (2d6+5)[13]", "[Ind] Buyout 7.1", "[Ind] Buyout 7.2"
    )
    assert (totals(judged), alarms(judged)) == ([13, None], ["roll-missing"])


def test_a_typed_sum_is_checked_against_the_dice_thread(table):
    assert alarms(play(table, "Buyout 7: (2d6+5)[8]", "[Ind] Buyout 7.1 2d6+5 = 13, success")) == ["total-mismatch"]


def test_bare_dice_get_the_score_and_the_named_bonus(table):
    judged = play(table, "Buyout 7: (2d6)[6]", "[Ind] Buyout 7.1 (spend a treasure) Success")
    assert (totals(judged), alarms(judged)) == ([12], [])


def test_copying_a_roll_into_an_open_turn_is_no_tampering(table, forum):
    post = forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save()
    forum.roll("Ann", "Buyout 7: (2d6+5)[13]")
    forum.edit(post, "7.1", "7.1 (2d6+5)[13]")
    table.save()
    assert (totals(table.turn()), alarms(table.turn())) == ([13], [])


def test_a_roll_labelled_for_the_next_round_is_kept_for_it(table, forum):
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.close(1)
    forum.roll("Ann", "Round 2 buyout: (2d6+5)[13]")
    table.open(2)
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save()
    assert (alarms(table.turn(number=1)), totals(table.turn()), alarms(table.turn())) == (["roll-missing"], [13], [])


def test_a_roll_for_last_rounds_late_turn_is_no_first_try_in_this_one(table, forum):
    table.configure(dice=True)
    table.open(1)
    table.close(1)
    forum.roll("Ann", "Buyout 7.1 (2d6+5)[9]")
    forum.post("Ann", turn("[Ind] Buyout 7.1 - 9"))
    table.open(2)
    forum.roll("Ann", "Buyout 7.1 (2d6+5)[14]")
    forum.post("Ann", turn("[Ind] Buyout 7.1 - 14"))
    table.save()
    assert (alarms(table.turn(number=2)), verdicts(table.turn(number=2))) == ([], ["success"])
