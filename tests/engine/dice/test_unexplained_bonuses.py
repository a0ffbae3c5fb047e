import pytest

from tests.support.games import alarms, turn, verdicts
from tests.support.sheets import paste
from thread_reader.rulings import RulingMaker
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

CODE = "modifier-unexplained"


@pytest.fixture(autouse=True)
def dice_thread(table, forum):
    table.configure(dice=True)
    forum.roll("Gm", "Roll here.")
    table.open(1)


def play(table, rolls, *lines, player="Ann"):
    post = table.forum.roll(player, rolls)
    table.forum.post(player, turn(*(f"{line} [post={post}]roll[/post]" for line in lines)))
    table.save()
    return table.turn(player)


def asked(table):
    return [item for item in table.summary()["needs_gm"] if item["code"] == CODE]


def answer(table, kind, player="Ann"):
    RulingMaker(table.folder, None, None, "So it is.").settle(kind, player, (CODE,), None)


def results(judged):
    return [(action["total"], action["verdict"]) for action in judged["actions"]]


def next_round(table, number):
    table.close(number - 1)
    table.open(number)


@pytest.mark.parametrize(
    ("rolls", "line", "verdict"),
    [
        ("(2d6+7)[12]", "[Ind] Buyout 7.1", "gm-decides"),
        ("(2d6)[6]", "[Ind] Buyout 7.1 - 12, success", "gm-decides"),
        ("(2d6+6)[12]", "[Ind] Buyout 7.1 (+1)", "gm-decides"),
        ("(2d6+6)[18]", "[Dip] New capital in region 7", "gm-decides"),
        ("(2d6+7)[14]", "[Ind] Buyout 7.1", "success"),
        ("(2d6+7)[11]", "[Ind] Buyout 7.1", "failure"),
        ("(2d6+6)[12]", "[Ind] Buyout 7.1 (+1 Pottery)", "success"),
        ("Buyout, +1 from Pottery: (2d6+6)[12]", "[Ind] Buyout 7.1", "success"),
        ("Buyout, +1 pots: (2d6+7)[12]", "[Ind] Buyout 7.1 (+1 kilns)", "gm-decides"),
    ],
)
def test_a_bonus_is_asked_about_only_where_it_is_unexplained_and_decides(table, rolls, line, verdict):
    judged = play(table, rolls, line)
    assert (verdicts(judged), alarms(judged), len(asked(table))) == ([verdict], [], verdict == "gm-decides")


@pytest.mark.parametrize(("kind", "result"), [("waive", (12, "success")), ("uphold", (10, "failure"))])
def test_the_answer_holds_for_the_realms_later_rolls_of_that_kind(table, kind, result):
    play(table, "(2d6+7)[12]", "[Ind] Buyout 7.1")
    answer(table, kind)
    assert (results(table.turn()), asked(table)) == ([result], [])
    for number in (2, 3):
        next_round(table, number)
        assert (results(play(table, "(2d6+7)[12]", f"[Ind] Buyout {number}.1")), asked(table)) == ([result], [])
    next_round(table, 4)
    play(table, "(2d6+4)[12]", "[Faith] Convert 9")
    play(table, "(2d6+7)[12]", "[Ind] Buyout 9.1", player="Bo")
    assert [item["player"] for item in asked(table)] == ["Ann", "Bo"]


def test_a_larger_bonus_is_asked_about_anew_and_keeps_what_was_allowed(table):
    play(table, "(2d6+6)[12]", "[Ind] Buyout 7.1")
    answer(table, "waive")
    next_round(table, 2)
    assert verdicts(play(table, "(2d6+7)[12]", "[Ind] Buyout 8.1")) == ["gm-decides"]
    answer(table, "uphold")
    assert results(table.turn()) == [(11, "failure")]


def test_the_answer_goes_with_a_realm_that_changes_hands(table):
    play(table, "(2d6+7)[12]", "[Ind] Buyout 7.1")
    answer(table, "waive")
    next_round(table, 2)
    play(table, "(2d6+7)[12]", "[Ind] Buyout 8.1", player="Cy")
    RulingMaker(table.folder, 2, None, "Ann has left.").hand_over("Ann", "Cy")
    assert verdicts(table.turn("Cy")) == ["success"]


def test_rolls_of_one_kind_make_one_question(table):
    play(table, "Buyout 7: (2d6+7)[12]\nBuyout 8: (2d6+7)[13]", "[Ind] Buyout 7.1", "[Ind] Buyout 8.1")
    assert [item["actions"] for item in asked(table)] == [[1, 2]]
    answer(table, "uphold")
    assert results(table.turn()) == [(10, "failure"), (11, "failure")]


def test_a_large_bonus_that_is_refused_is_left_out_too(table):
    assert alarms(play(table, "(2d6+9)[17]", "[Ind] Buyout 7.1")) == [CODE]
    answer(table, "uphold")
    assert (results(table.turn()), asked(table)) == ([(13, "success")], [])


def test_players_hear_of_it_only_once_it_is_refused(table):
    play(table, "(2d6+7)[12]", "[Ind] Buyout 7.1")
    table.close(1)
    table.save()
    assert "account" not in table.report("notes") + table.report("closer")
    answer(table, "uphold")
    assert "The GM refused that" in table.report("notes")


@pytest.mark.parametrize(
    ("ours", "theirs", "before", "refused"),
    [
        (15, 14, ["gm-decides", "pending"], ["failure", "success"]),
        (17, 14, ["success", "failure"], None),
        (12, 14, ["failure", "success"], None),
    ],
)
def test_a_bonus_that_decides_between_rivals(table, ours, theirs, before, refused):
    play(table, f"(2d6+7)[{ours}]", "[Ind] Buyout 7.1")
    play(table, f"(2d6+5)[{theirs}]", "[Ind] Buyout 7.1", player="Bo")
    assert verdicts(table.turn()) + verdicts(table.turn("Bo")) == before
    assert len(table.summary()["needs_gm"]) == bool(refused)
    if refused:
        answer(table, "uphold")
        assert verdicts(table.turn()) + verdicts(table.turn("Bo")) == refused


@pytest.mark.parametrize(("defence", "verdict"), [(12, "success"), (13, "gm-decides"), (15, "failure")])
def test_a_bonus_that_decides_against_a_defender(table, forum, defence, verdict):
    forum.post("Bo", turn("[Mil] Raise a unit", "Non-actions:", "Resist all thefts"))
    forum.roll("Bo", f"Resist theft: (2d6+3)[{defence}]")
    play(table, "(2d6+5)[15]", "[Int] Theft of a treasure from Bo")
    assert (verdicts(table.turn()), len(asked(table))) == ([verdict], verdict == "gm-decides")


def test_on_the_desk_the_gm_answers_and_may_answer_otherwise_in_a_later_round(table):
    def click(number, how):
        page = client.get(f"/round/{number}/turn?player=Ann").text
        assert "Allow the bonus" in page
        assert "Refuse the bonus" in page
        key = page.split('name="key" value="')[1].split('"')[0]
        client.post(f"/round/{number}/settle", data={"token": desk.token, "key": key, "how": how, "reason": "So."})

    play(table, "(2d6+7)[12]", "[Ind] Buyout 7.1")
    client = create_app(desk := Desk(table.folder.config.path, clock=table.folder.clock)).test_client()
    click(1, "uphold")
    next_round(table, 2)
    assert results(play(table, "(2d6+7)[12]", "[Ind] Buyout 8.1")) == [(10, "failure")]
    click(2, "waive")
    assert results(table.turn(number=1)) + results(table.turn()) == [(10, "failure"), (12, "success")]


@pytest.mark.parametrize(("theirs", "verdict"), [(3, "success"), (9, "gm-decides"), (12, "failure")])
def test_a_bonus_that_decides_an_opposed_roll_of_norbayne(table, forum, theirs, verdict):
    scores = "Diplomacy 5, Military 6, Curiosity 3, Magic 1, Luck 2"
    table.configure('rules = "norbayne"', dice=True)
    forum.post("Bo", turn("[Military] Raise 100 land troops", scores=scores))
    post = forum.roll("Ann", "(2d6+5)[13]")
    forum.post("Ann", turn(f"[Curiosity] Steal the technology Masonry from Bo [post={post}]13[/post]", scores=scores))
    table.close(1)
    table.save()
    (owed,) = table.summary()["rolls_owed"]
    forum.roll("Gm", f"{owed['code']}: (2d6)[{theirs}]")
    table.save()
    assert verdicts(table.turn()) == [verdict]


@pytest.mark.parametrize(("kind", "verdict", "total"), [("waive", "success", 28), ("uphold", "failure", 25)])
def test_an_answer_on_the_kingdoms_bonus_holds_for_whoever_rolls_next(table, forum, kind, verdict, total):
    table.configure('rules = "kingmaker"', dice=True)
    paste(table, "Kingdom|Month|Size|Control DC|Unrest|Consumption|Stability\nVarn|14|6|26|1|0|13")
    for number, player in ((1, "Ann"), (2, "Bo")):
        forum.post(player, "Stability check: 1d20 + 16 = 28, success")
        table.close(number)
        table.save()
        assert len(asked(table)) == (number == 1)
        if number == 1:
            answer(table, kind)
        (action,) = table.turn(player)["actions"]
        assert (action["verdict"], action["total"], alarms(table.turn(player))) == (verdict, total, [])
        table.open(number + 1)
