"""Turns of Norbayne in varied wording, checked with no ledger. See twins.py for the format."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.fronts import DEFENDS, RULER, ArmyAsRead, FrontAsRead, Term
from engine.pack_loading import load_pack
from engine.packs.norbayne import orders
from engine.packs.norbayne.lookups.regions import region_key
from engine.packs.norbayne.phases.fronts import under_leader
from engine.turns.apply_rulings import actions_in
from tests.support.twins import Twins, TwinTests, alarms
from thread_reader import check_post
from thread_reader.demo.script import Script
from thread_reader.rulings.secret_orders import order_in

POSTS = Twins("norbayne")


class TestNorbayne(TwinTests):
    posts = POSTS
    grammars = ("figures",)

    def named(self, actions):
        return [action.id for action in actions]


@given(
    st.lists(
        st.sampled_from(POSTS.lines) | st.lists(st.sampled_from(POSTS.pieces), max_size=12).map("".join), max_size=10
    ).map("\n".join)
)
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(text))


def test_the_demo_plays_a_war_of_two_rounds_through_to_a_closer(tmp_path):
    printed, closers = POSTS.demo(tmp_path)
    assert "A project takes one action a round" in printed
    assert "needs one more win in Otter Ford" in closers[1] and "takes Otter Ford" in closers[2]


@pytest.mark.parametrize(("voids", "other_post"), [("post", "success"), ("turn", "invalid")])
def test_a_late_edit_voids_its_post_or_the_whole_turn(tmp_path, voids, other_post):
    def day(number):
        return datetime(2025, 4, number, 12, tzinfo=UTC)

    texts = ["Round 1: Begin!", "1. [Magic] Study the stars", "2. [Military] Raise a land unit", "End of Round 1"]
    posts = [
        {"thread": 410, "id": n, "author": "Ann" if "[" in text else "Gm", "at": day(n), "text": text}
        for n, text in enumerate(texts, 1)
    ]
    posts[2]["edits"] = [{"at": day(6), "old": "Raise a land unit", "new": "Train militia"}]
    game = {"name": "Test", "gm": "Gm", "posts": posts, "steps": [], "config": {"rules": {"late_edit_voids": voids}}}
    script = Script(tmp_path, "norbayne", game)
    for number in (5, 7):
        script.save({"save": day(number)})
    (turn,) = script.folder.snapshot().judged(1).turns
    assert [action.verdict for action in turn.actions] == [other_post, "invalid"]


@pytest.mark.parametrize(
    ("line", "action"),
    [
        ("[Curiosity] Learn Sailing from Ossery, 2d6+4 = 11", "take-technology"),
        ("[Curiosity] Learn the technology of sailing from our neighbours", "take-technology"),
        ("[Curiosity] Learn what we can from the ruins", "other"),
        ("[Military] March on Saltmouth with 5 land units", "attack"),
        ("[Military] March 5 land units against region 4", "attack"),
        ("[Military] March on to region 3 with 5 land units", "move"),
    ],
)
def test_learning_from_a_realm_and_marching_on_a_town(line, action):
    assert [each.id for each in POSTS.read(line).actions] == [action]


def test_a_title_is_not_refused_on_a_count_that_only_a_list_of_regions_gives():
    post = (
        "Queen Ida: Diplomacy 10, Military 6, Curiosity 3, Magic 1, Luck 2\n"
        "Regions: Highperch (region 1, capital), Lowfen (region 2)\n\n1. [Diplomacy 10] Form a Great Kingdom"
    )
    (action,) = check_post(post, rules="norbayne")["actions"]
    assert action["verdict"] == "gm-decides"


def test_a_march_is_read_into_its_own_troops_and_its_places():
    line = "[Military] Attack region 12 from Ash with 3 land units against their 5 units, in the hills"
    order = POSTS.read(line).actions[0].order
    assert [(troops.units, troops.arm) for troops in order.troops] == [(3, "land")]
    places = (site for site in order.sites if site.at and site.given is not orders.Given.AS_WORD)
    assert [(site.name, site.is_origin) for site in places] == [("12", False), ("Ash", True)]
    assert order.terrains == ("hills",)


def test_a_vague_action_holds_the_order_that_its_words_give():
    (action,) = POSTS.read("[Diplomacy] Form an alliance, and sell Tin to Hask in return for Wine").actions
    assert (action.id, type(action.order), action.order.buyers) == ("alliance", orders.Export, ("Hask",))
    assert "Wine" not in action.order.offer.text


@pytest.mark.parametrize(
    ("text", "key"), [("Region 014 (below)", "14B"), ("14.0", "14"), ("7b", "7B"), ("3 Oaks", "3 Oaks"), ("", "")]
)
def test_a_region_has_one_key_however_it_is_written(text, key):
    assert region_key(text) == key


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("[Curiosity 5] New resource in Ashby: Tin", "Tin"),
        ("[Curiosity 5] New resource in Ashby (region 3) - Tin", "Tin"),
        ("[Curiosity 5] New resource: Tin in Ashby", "Tin"),
        ("[Magic 5] Introduce Seers as a magical resource in Ashby", "Seers"),
        ("[Curiosity 5] Introduce a new resource in Ashby", ""),
        ("[Curiosity 5] Introduce a new resource in Ashby (Good)", ""),
        ("[Curiosity 10] Invent a technology in Ashby: Star Charts", "Star Charts"),
        ("[Curiosity 10] Invent a technology for Ashby", None),
    ],
)
def test_a_place_is_never_taken_for_the_name_of_a_new_thing(line, name):
    assert POSTS.read(line).actions[0].order.name == name


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("Lay the first stone of a Great Project, the Moon Gate (1/5)", "Moon Gate"),
        ("build a rune circle, project 1/2", "rune circle"),
        ("We begin project of the Lighthouse (1/3).", "Lighthouse"),
        ("The queen orders work to start on a Hall of Envoys, 1/3", "Hall of Envoys"),
        ("Begin the Great Wall of Thorns (Great Project 1/5)", "Great Wall of Thorns"),
        ("start a 3-round project to drain the fens", "drain the fens"),
    ],
)
def test_a_project_is_named_without_the_sentence_around_it(line, title):
    (action,) = POSTS.read(f"[Magic] {line}").actions
    assert action.order.title == title


@pytest.mark.parametrize(
    ("line", "region"),
    [
        ("[Military] Attack Ashby with 7 land units (5 from Elmstead, 2 from Oakham)", None),
        ("[Military] Defend Ashby with 4 land units (the 1 there plus 3 from Oakham)", None),
        ("[Military] recruit 100 griffon riders (aerial) in Ashby", None),
        ("[Military] Attack 12 from Oakham with 3 land units", "12"),
    ],
)
def test_a_share_of_an_army_is_not_its_target(line, region):
    assert POSTS.read(line).actions[0].region == region


def test_a_label_closes_the_bracket_that_held_its_roll():
    (action,) = POSTS.read("1. Investigate the old well (Curiosity, rolled 9)").actions
    assert action.wording in ("Investigate the old well", "Investigate the old well (Curiosity)")


@pytest.mark.parametrize(
    "message",
    [
        "From: Ann\nHey! For my secret action I steal Masonry from Birch.\nRoll: 2d6+4 = 15",
        "Secret action: my Scouts will steal Masonry from Birch, 2d6+4 = 15",
    ],
)
def test_a_secret_theft_is_found_in_a_private_message(message):
    pack = load_pack("norbayne")
    (action,) = actions_in(order_in(message, pack), pack)
    assert (action.id, action.claimed_total) == ("take-technology", 15)


def test_an_army_under_an_allys_command_shows_no_score_of_its_own():
    terms = (Term("commander", RULER, RULER), Term("score", "", "5"))
    armies = tuple(ArmyAsRead(name, DEFENDS, terms) for name in ("Birch", "Cedar"))
    front = under_leader(FrontAsRead("2", "Fenwick", "Birch", armies), ["Cedar"], "Birch")
    assert [[term.shown for term in army.terms] for army in front.armies] == [[RULER, "5"], ["that of Birch"]]
