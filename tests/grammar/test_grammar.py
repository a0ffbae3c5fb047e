from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.pack_loading import load_pack
from grammar.dice_posts.rolls import read_rolls
from grammar.markup.bbcode import bbcode_to_html
from grammar.phrases.order_terms import given_name
from grammar.phrases.scanner import Grammar
from grammar.tagged.reader import read_post
from tests.support.cases import CASES
from tests.support.games import codes, turn
from thread_reader import UserError, check_post
from thread_reader.forums.markup import as_html, body_of

VOCABULARY = load_pack("mw-alpha").vocabulary
LINES = [
    "[Industry] Buyout TP 2 in region 64 - 14, success",
    "Faith: Convert 30.1 (9, failure)",
    "Raise a unit (Military)",
    "Diplomacy - Diplomatic Mission north of 12 [18] great success",
    "[Intrigue] Raid TP 1 in 52B, rolled 11",
    "[Diplomacy 5] Create Embassy with Slag",
    "[Industry] Build the pier (2/3)",
]
STORIES = [
    "The 12 envoys thought the raid a great success, and said so for 3 days.",
    "Faith is a slow crop, the abbot says, and he has 14 fields of it.",
    "Nobody could convert the goat. Military opinion was divided.",
    "A buyout of the brewery was proposed, at some length, and then forgotten.",
]
WORDS = sorted({word for case in CASES[::20] for word in case.text.split(" ")})


def read(text):
    return read_post(body_of(as_html(text)), VOCABULARY)


def gist(text):
    return [(a.attribute, a.id, a.region, a.slot, a.claimed_total, a.claimed_result) for a in read(text).actions]


@pytest.mark.parametrize(
    "name", [path.name[:-5] for path in files("grammar.phrases").iterdir() if path.name.endswith(".lark")]
)
def test_no_grammar_has_a_conflict(name):
    assert Grammar(name, strict=True)._parser.rules


@given(st.one_of(st.text(), st.lists(st.sampled_from([*WORDS, "\n"]), max_size=60).map(" ".join)))
def test_any_text_is_read_and_each_action_keeps_its_place(text):
    body = body_of(as_html(text))
    for action in read_post(body, VOCABULARY).actions:
        assert body.lines[action.place.line].text[action.place.start : action.place.end].strip() == action.text
    assert all(roll.total is not None for roll in read_rolls(body, VOCABULARY).rolls)


@given(
    st.lists(st.sampled_from(LINES), min_size=1, max_size=5),
    st.sampled_from(
        ["{}", "[b]{}[/b]", "[color=red][i]{}[/i][/color]", "• {}", "{n}) {}", "⚔ {} ⚔", "[spoiler]{}[/spoiler]"]
    ),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from(["", *STORIES]),
)
def test_decoration_letter_case_and_story_change_nothing(lines, dress, case, story):
    dressed = [f"{dress.format(line, n=n)}\n{story}" for n, line in enumerate(lines, 1)]
    plain = gist(turn(*lines))
    assert len(plain) == len(lines)
    assert gist(case(f"{story}\n{turn(*dressed)}")) == plain


def test_html_bbcode_and_pasted_text_read_alike():
    bbcode = (
        "[quote=Bo][Faith] Convert 9[/quote]\n[spoiler=Home][list=1][*][b]Industry[/b] Buyout TP 1 in 7 [url=x]13[/url]"
        "[*][s]Hoard treasure[/s] [Mil] Raise a unit[/list][/spoiler]"
    )
    pasted = (
        "Originally Posted by Bo\n[Faith] Convert 9\n\nSpoiler: "
        "Home\nShow\n1. Industry Buyout TP 1 in 7 13\n2. [Mil] Raise a unit"
    )
    wanted = [("industry", "buyout", "7", 1, 13, None), ("military", "recruit-unit", None, None, None, None)]
    assert gist(bbcode) == gist(bbcode_to_html(bbcode)) == gist(pasted) == wanted


@pytest.mark.parametrize(
    "junk",
    ["[b]" * 3000, "1. " * 3000, "(" * 9000, "2d6+" * 2000, "[Mil] " * 2000, "a." * 9000, "+1 " * 3000],
    ids=lambda junk: junk[:6],
)
def test_long_runs_of_one_thing_are_read_to_the_end(junk):
    assert gist(f"{junk}\n\nActions:\n[Industry] Hoard treasure")[-1][1] == "hoard-treasure"


@pytest.mark.parametrize("text", ["x " * 300_000, "<div>" * 400 + "deep</div>"], ids=["long", "deep"])
def test_a_post_past_the_limits_is_refused(text):
    with pytest.raises(UserError, match="cannot be read, because"):
        check_post(text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Buyout: (2d6+4)[[b]11[/b]]", [("2d6+4", 11, "Buyout")]),
        ("Quest (3d6)[4][2][5](11)", [("3d6", 11, "Quest")]),
        ("(2d6+4)[3][5](12) convert", [("2d6+4", 12, "convert")]),
        ("Raid\n(2d6-1)[6]", [("2d6-1", 6, "Raid")]),
        ("a (1d20+)[7] b (2d8+2)[9]", [("1d20", 7, "a"), ("2d8+2", 9, "b")]),
        ("Stability: 1d20 + 5 ⇒ (11) + 5 = 16", [("1d20+5", 16, "Stability")]),
        ("Convert 2d6 (3, 5) + 4 + 1 = 13", [("2d6+5", 13, "Convert")]),
        ("Sack 2d6+4 (Mil) +1 treasure = 12", [("2d6+5", 12, "Sack")]),
        ("Buyout 9\nDice Roll: 2d6+4\nd6 Results: 3, 4 (Total = 11)", [("2d6+4", 11, "Buyout 9")]),
        ("[quote]Raid (2d6)[12][/quote]I get 2d8 on buyouts", []),
    ],
)
def test_rolls(text, wanted):
    assert [(str(r), r.total, r.label) for r in read_rolls(body_of(as_html(text)), VOCABULARY).rolls] == wanted


def test_tags_that_were_never_rolled_are_no_rolls():
    post = read_rolls(body_of(as_html("Raid: [roll0]\nSack: [roll]2d6+3[/roll]")), VOCABULARY)
    assert (post.rolls, post.unrolled) == ((), ("Raid", "Sack"))


@pytest.mark.parametrize(
    ("line", "growth"),
    [
        ("+2M", {"military": 2}),
        ("Expected: Dip: +1 | Mil: 0 | Ind: 0 | Fai: +1", {"diplomacy": 1, "faith": 1}),
        ("Faith 2 -> 3", {"faith": 1}),
        ("+1 to Faith and Industry", {"faith": 1, "industry": 1}),
        ("Raising Military by 1.", {"military": 1}),
        ("No increases this round.", {}),
        ("no increases for me, faith is at the top", {}),
        ("His Faith and his Industry both go up by one.", {"faith": 1, "industry": 1}),
        ("Faith and Diplomacy each rise by 1.", {"faith": 1, "diplomacy": 1}),
        ("The chalice gives +1 Faith rolls", None),
    ],
)
def test_declared_increases(line, growth):
    assert read(turn(LINES[0], "", line)).growth == growth


@pytest.mark.parametrize("line", ["2. Shuffle the ministers about", "[Intirgeu!] Shuffle the ministers about"])
def test_a_line_in_the_list_that_is_not_understood_is_reported(line):
    found = check_post(turn("1. [Mil] Raise a unit", line))["findings"]
    assert [(finding["code"], finding["line"]) for finding in found] == [("unread-line", line)]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Raise no unit, my dears.\nSack no city, ring no bell.", []),
        ("Actions:\nHoard no roll needed\nRecruit unit", ["hoard-treasure", "recruit-unit"]),
        ("[Military] Recruit UnitNon-Actions: resist everything", ["recruit-unit"]),
        ("[Military] Recruit Unit\nYear 40: Attack on the mill, long ago.", ["recruit-unit"]),
    ],
)
def test_denials_dates_and_fused_headings_add_no_action(text, ids):
    assert [action.id for action in read(text).actions] == ids


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("[Dip] raise rep with GOT 0->1 (10)", [("raise-reputation", 10)]),
        ("[Ind] Stockpile gold", [("hoard-treasure", None)]),
        ("[Mil] Attack region 2 (units x4)", [("attack", None)]),
        ("[Mil] Attack region 2\nUnits: 5\n[Ind] Hoard treasure", [("attack", None), ("hoard-treasure", None)]),
        ("Diplomacy – Fair at Orm\nGift Slag Sailing\nEconomy – Buyout 3.1", [("other", None), ("buyout", None)]),
    ],
)
def test_codes_counts_and_sub_actions_neither_add_nor_hide_an_action(text, read):
    actions = check_post(f"Dip 4, Mil 3, Ind 5, Fai 2, Int 3\n{text}")["actions"]
    assert [(action["action"], action["claimed_total"]) for action in actions] == read


@pytest.mark.parametrize(
    "line",
    [
        "[Industry] Buyuot TP 1 in 82 - 14",
        "[Military] Attack regions 4 and 5 with 3 units",
        "[Diplomacy] Stabilize 12 & 13",
        "[Industry 10] The Grand Canal",
        "[Industry] Same as last round",
    ],
)
def test_a_guess_is_called_one(line):
    assert "reading-guessed" in codes(check_post(line))


@pytest.mark.parametrize(
    ("line", "aims"),
    [
        ("[Faith] Convert region 2 and 3 - 14, 12", [("2", None, 14), ("3", None, 12)]),
        ("[Industry] Buyout TP 1 and 2 in region 14 - 13, 9", [("14", 1, 13), ("14", 2, 9)]),
        ("[Faith] Convert 4 and 5 x2 (12, 15)", [("4", None, 12), ("5", None, 15)]),
        ("[Diplomacy] Stabilize 12 & 13", [("12", None, None)]),
        ("[Diplomacy] Stabilize region 4 and 3 cheers for the king - 14", [("4", None, 14)]),
    ],
)
def test_a_second_target_is_no_total_slot_or_count(line, aims):
    assert [(action.region, action.slot, action.claimed_total) for action in read(line).actions] == aims


def test_a_greeting_names_no_realm():
    assert read("Hi all\nThe Tin Shires\n[Military] Recruit a unit").realm == "The Tin Shires"


def test_the_roll_that_an_invention_helps_names_neither_the_action_nor_the_thing():
    read = check_post("[Industry 10] Star Charts (+1 to Buyouts)")["actions"]
    assert [action["action"] for action in read] == ["technology"]
    assert given_name("Star Charts (+1 to Buyouts)", load_pack("mw-alpha").vocabulary) == "Star Charts"
