"""What becomes of a dice post between copies, and what only looks like a change."""

from dataclasses import replace
from random import Random

import pytest

from tests.support.forum import DICE
from tests.support.games import alarms, turn, verdicts
from thread_reader.importing.paste import store_paste
from thread_reader.rulings import RulingMaker

FAILED, PASSED = "(2d6+5)[8]", "(2d6+5)[13]"


@pytest.fixture(autouse=True)
def dice_thread(table, forum):
    table.configure(dice=True)
    forum.roll("Gm", "Roll here.")
    table.open(1)


def queue(table):
    return [(item["code"], item["severity"]) for item in table.summary()["needs_gm"] if item["player"] == "Ann"]


def show_as(forum, post, text):
    """The forum shows other text, with the marker as it was."""
    forum.threads[DICE] = [replace(each, bbcode=text) if each.id == post else each for each in forum.threads[DICE]]


def paste(table, post, text):
    store_paste(table.folder, str(DICE), "Ann", table.forum.texts[post][0][0], text, table.forum.now)


@pytest.mark.parametrize(("first", "second"), [(False, True), (True, False)])
@pytest.mark.parametrize("silent", [False, True])
def test_a_changed_roll_is_reported_whoever_saw_the_copies(table, forum, first, second, silent):
    post = forum.roll("Ann", f"Buyout 7: {FAILED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save(member=first)
    forum.edit(post, "[8]", "[13]", silent=silent)
    table.save(member=second)
    assert (queue(table), verdicts(table.turn())) == ([("roll-tampered", "error")], ["gm-decides"])


@pytest.mark.parametrize(("first", "second"), [(False, True), (True, False)])
def test_a_roll_that_only_members_see_goes_to_the_gm_and_accuses_nobody(table, forum, first, second):
    forum.roll("Ann", f"My rolls\n{{private}}Buyout 7: {PASSED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save(member=first)
    table.save(member=second)
    assert queue(table) == [("roll-tampered", "warning")]
    assert "guest" not in table.report("notes")
    RulingMaker(table.folder, None, None, "It is in a private box.").settle("waive", "Ann", ("roll-tampered",), None)
    assert (queue(table), verdicts(table.turn())) == ([], ["success"])


def test_a_guests_copy_between_two_of_a_member_raises_nothing(table, forum):
    forum.roll("Ann", f"My rolls\n{{private}}Buyout 7: {PASSED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    for member in (True, False, True):
        table.save(member=member)
    assert (queue(table), verdicts(table.turn())) == ([], ["success"])


def test_a_roll_that_a_guest_saw_and_a_member_does_not_was_taken_out(table, forum):
    post = forum.roll("Ann", f"Buyout 7: {FAILED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save()
    forum.edit(post, FAILED, "later", silent=True)
    table.save(member=True)
    assert queue(table) == [("roll-tampered", "error")]


@pytest.mark.parametrize("route", ["paste", "undated"])
def test_a_pasted_or_undated_copy_that_differs_is_a_question(table, forum, route):
    post = forum.roll("Ann", f"Buyout 7: {FAILED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    paste(table, post, f"Buyout 7: {FAILED}") if route == "paste" else table.save(dated=False)
    forum.edit(post, "[8]", "[13]", silent=True)
    table.save()
    assert queue(table) == [("roll-tampered", "warning")]


def test_the_edit_marker_says_which_copy_is_the_older(table, forum):
    post = forum.roll("Ann", f"Buyout 7: {FAILED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    before = list(forum.threads[DICE])
    forum.edit(post, "[8]", "[13]")
    table.save()
    forum.threads[DICE] = before
    table.save()
    assert "when first seen it was 2d6+5 = 8" in table.report("summary")


def test_a_waiver_covers_one_change_and_not_the_next(table, forum):
    post = forum.roll("Ann", f"Buyout 7: {FAILED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save()
    forum.edit(post, "[8]", "[9]")
    table.save()
    RulingMaker(table.folder, None, None, "A slip.").settle("waive", "Ann", ("roll-tampered",), None)
    forum.edit(post, "[9]", "[13]")
    table.save()
    assert queue(table) == [("roll-tampered", "error")]


WITHDRAWALS = [
    f"Just a test: {FAILED}",
    f"Buyout (practice, ignore): {FAILED}",
    f"Buyout 7.2: {FAILED}",
    f"Buyout 9: {FAILED}",
    f"Convert 9: {FAILED}",
    f"Resist buyout: {FAILED}",
    f"Round 2 buyout: {FAILED}",
    FAILED,
    f"Buyout: [s]{FAILED}[/s]",
    f"[s]Buyout: {FAILED}[/s]",
    f"[quote]Buyout: {FAILED}[/quote]",
    "Wrong thread, sorry.",
    None,
]


@pytest.mark.parametrize("instead", WITHDRAWALS)
def test_a_failed_roll_that_is_withdrawn_and_made_again(table, forum, instead):
    post = forum.roll("Ann", text := f"Buyout: {FAILED}")
    table.save()
    forum.edit(post, text, instead) if instead else forum.delete(post)
    again = forum.roll("Ann", f"Buyout: {PASSED}")
    forum.post("Ann", turn(f"[Ind] Buyout 7.1 [post={again}]13[/post]"))
    table.save()
    assert (verdicts(table.turn()), "rerolled" in alarms(table.turn())) == (["gm-decides"], True)


@pytest.mark.parametrize("instead", [f"Test: {FAILED}", f"Buyout: [s]{FAILED}[/s]", f"[s]{FAILED}[/s]"])
def test_a_roll_that_was_withdrawn_before_any_copy_was_made(table, forum, instead):
    forum.edit(forum.roll("Ann", text := f"Buyout: {FAILED}"), text, instead)
    again = forum.roll("Ann", f"Buyout: {PASSED}")
    forum.post("Ann", turn(f"[Ind] Buyout 7.1 [post={again}]13[/post]"))
    table.save()
    assert [code for code, _ in queue(table)] == ["rerolled"]


@pytest.mark.parametrize(
    ("first", "second", "cited", "asked"),
    [
        (f"Buyout: {PASSED}", f"Buyout: {FAILED}", 0, []),
        (f"Test: {FAILED}\nBuyout: {FAILED}", f"Buyout: {PASSED}", 1, ["rerolled"]),
    ],
)
def test_rolls_of_one_minute_are_in_the_order_of_their_posts(table, forum, first, second, cited, asked):
    posts = [forum.roll("Ann", first)]
    forum.wait(minutes=-1)
    posts.append(forum.roll("Ann", second))
    forum.post("Ann", turn(f"[Ind] Buyout 7.1 [post={posts[cited]}]13[/post]"))
    table.save()
    assert [code for code, _ in queue(table)] == asked


def test_a_test_roll_that_was_always_one_raises_nothing(table, forum):
    forum.roll("Ann", f"Test: {FAILED}")
    again = forum.roll("Ann", f"Buyout: {PASSED}")
    forum.post("Ann", turn(f"[Ind] Buyout 7.1 [post={again}]13[/post]"))
    table.save()
    assert queue(table) == []


@pytest.mark.parametrize("instead", ["Test: (2d6+3)[5]", "Resist raid: (2d6+3)[5]", "Resist theft: (2d6+3)[15]", "No."])
def test_a_changed_roll_to_resist_reaches_the_gm(table, forum, instead):
    post = forum.roll("Ann", text := "Resist theft: (2d6+3)[5]")
    forum.post("Ann", turn("[Mil] Raise a unit"))
    table.save()
    forum.edit(post, text, instead)
    table.save()
    assert queue(table) == [("roll-tampered", "error")]


def test_a_dice_post_with_absurdly_many_rolls_goes_to_the_gm(table, forum):
    forum.roll("Ann", f"{PASSED} " * 1001)
    forum.post("Ann", turn("[Mil] Raise a unit"))
    table.save()
    assert (queue(table), verdicts(table.turn())) == ([("post-unreadable", "warning")], ["success"])


ORDERS = ("[Ind] Buyout 7.1", "[Ind] Buyout 8.1", "[Faith] Convert 9")
LABELS = (("Buyout 7", "Buyout 8", "Convert 9"), ("1:", "2:", "3:"), ("Industry", "Industry", "Faith"), ("", "", ""))
ASIDES = ("", " against @Bo", " :smallsmile:", " for the damn guild", " ask ann@isle.example")
RENDERINGS = (
    ("@Bo", "[url=https://forums.example.org/member.php?2-Bo]Bo[/url]"),
    (":smallsmile:", "[img]https://forums.example.org/smile.png[/img]"),
    ("damn", "****"),
    ("ann@isle.example", "[email protected]"),
    ("\n", " "),
    ("\n", ""),
)


def seeded_rolls(random):
    labels = [f"{label}{random.choice(ASIDES)}" for label in random.choice(LABELS)]
    totals = random.sample(range(7, 12), 2) + random.sample(range(12, 15), 1)
    random.shuffle(totals)
    return [[label, f"(2d6+{score})[{total}]"] for label, score, total in zip(labels, (5, 5, 2), totals, strict=True)]


def written(rolls, layout):
    return "\n".join(layout.format(*roll) for roll in rolls)


def begin(table, random):
    rolls, layout = seeded_rolls(random), random.choice(("{0} {1}", "{0}\n{1}", "{1} {0}"))
    post = table.forum.roll("Ann", written(rolls, layout))
    table.forum.post("Ann", turn(*ORDERS, random.choice(("", f"[post={post}]rolls[/post]"))))
    table.save(member=random.random() < 0.5)
    return post, rolls, layout


@pytest.mark.parametrize("seed", [*range(15), 53])
def test_rendering_an_untouched_dice_post_anew_changes_no_verdict(table, forum, seed):
    post, rolls, layout = begin(table, random := Random(seed))
    before, text = (verdicts(table.turn()), queue(table)), written(rolls, layout)
    for old, new in random.sample(RENDERINGS, random.randint(2, 6)):
        text = text.replace(old, new)
    if random.random() < 0.3:
        paste(table, post, text)
    else:
        show_as(forum, post, text)
        table.save(member=random.random() < 0.5, dated=random.random() < 0.8)
    assert (verdicts(table.turn()), queue(table)) == before


@pytest.mark.parametrize("seed", range(16))
def test_a_change_to_a_dice_post_that_alters_a_result_reaches_the_gm(table, forum, seed):
    post, rolls, layout = begin(table, random := Random(seed))
    before, text, waiting = verdicts(table.turn()), written(rolls, layout), queue(table)
    one, other = random.sample(rolls, 2)
    match seed % 4:
        case 0:
            one[1] = f"{one[1].partition('[')[0]}[{14 if int(one[1].partition('[')[2][:-1]) < 12 else 7}]"
        case 1:
            one[1], other[1] = other[1], one[1]
        case 2:
            one[0], other[0] = "a test", one[0]
        case _:
            one[1] = random.choice(("[s]{}[/s]", "[quote]{}[/quote]", "")).format(one[1])
    forum.edit(post, text, written(rolls, layout), silent=random.random() < 0.5)
    table.save(member=random.random() < 0.5)
    assert queue(table) != waiting or (seed % 4 in (1, 2) and verdicts(table.turn()) == before)


@pytest.mark.parametrize(("new", "severity"), [(PASSED, "error"), ("later", "warning")])
def test_pages_that_do_not_say_who_saw_them(table, forum, monkeypatch, new, severity):
    monkeypatch.setattr("thread_reader.forums.adapters.vbulletin.viewer_of", lambda *_: "unknown")
    post = forum.roll("Ann", f"Buyout 7: {FAILED}")
    forum.post("Ann", turn("[Ind] Buyout 7.1"))
    table.save()
    forum.edit(post, FAILED, new, silent=True)
    table.save()
    assert queue(table) == [("roll-tampered", severity)]
