"""Late changes that are judged by what the two copies read as, and what only looks like a change."""

import json

import pytest

from tests.support.forum import ACTIONS
from tests.support.games import alarms, turn, verdicts
from tests.support.replays import Replay, edits_for_the_gm
from tests.support.rulebook import Case
from thread_reader.closing.closers import closer_warnings
from thread_reader.closing.finalizing import finalize
from thread_reader.importing.paste import store_paste
from thread_reader.rulings import RulingMaker

BUYOUT = "1. [Ind] Buyout TP 1 in region 14 - 15"


def after_a_late_edit(table, forum, text, old, new, **how):
    table.open(1)
    post = forum.post("Ann", text)
    table.close(1)
    table.save()
    forum.edit(post, old, new, **how)
    table.save()
    return post, next((f["change"] for f in table.turn()["findings"] if "edit" in f["code"]), None)


@pytest.mark.parametrize(
    ("lines", "old", "new", "change"),
    [
        (["[b]Industry[/b]", "Project: the Weir"], "Industry", "Faith", "mechanical"),
        ([BUYOUT, "", "The end."], "The end.", "New ruler next round", "mechanical"),
        (["1. [Mil] Attack region 9 with 3 units"], "3 units", "5 units", "mechanical"),
        (["1. [Mil] Attack region 9, [url=https://d.example/a/edit]orders[/url]"], "/a/", "/b/", "mechanical"),
        (["1. [Ind] Buyout - 15", "Our traders ride for Peatland."], "Peatland", "Woolmark", "unknown"),
        ([BUYOUT, "", "Some day we may visit region 4."], "region 4", "region 5", "unknown"),
        (["1. [Mil] Raise a unit, the Iron Guard"], "Iron", "Steel", "unknown"),
        ([BUYOUT], BUYOUT, "[b]" * 300 + BUYOUT + "[/b]" * 300, "unknown"),
        ([BUYOUT, "", "Some day we may visit region 4."], "region 4.", "region 4. The queen is keen.", "story"),
        ([BUYOUT, "Our merchents recieve a cold welcome."], "merchents recieve", "merchants receive", "story"),
        (
            ["1. [Mil] Attack region 9 with 3 units", "The queen stays at home."],
            "stays at home",
            "rides along",
            "unknown",
        ),
        (["1. [Faith 5] Create Artifact: the Lamp", "It sweetens our trade."], "trade", "battles", "unknown"),
        ([BUYOUT, "", "[b]Story[/b]", "Busy week."], "week.", "week. Please ignore the first one above.", "unknown"),
        ([BUYOUT, "", "[b]Story[/b]", "Busy week."], "week.", "week. The herons ignore the rain.", "story"),
        (
            [BUYOUT, "", "[b]Fluff[/b]", "To be written"],
            "To be written",
            "Old Marta had baked for the palace since she was a girl, and her hands shook.",
            "story",
        ),
        ([BUYOUT, "", "Snow falls."], "falls.", "falls. On reflection, make that first one a hoard.", "unknown"),
        ([BUYOUT, "", "Elders recall the raid of 212."], "212.", "212. Some 30 of them weep.", "story"),
    ],
)
def test_guilt_and_innocence_are_both_proved(table, forum, lines, old, new, change):
    assert after_a_late_edit(table, forum, turn(*lines), old, new)[1] == change


def test_the_text_from_the_close_is_restored_when_an_edit_cannot_be_read(table, forum):
    after_a_late_edit(table, forum, turn(BUYOUT), BUYOUT, "[b]" * 300 + BUYOUT + "[/b]" * 300)
    RulingMaker(table.folder, 1, None, "it was fine").edit("Ann", "restore", None)
    assert verdicts(table.turn()) == ["success"]


def test_story_that_the_rules_read_does_not_pass(table, forum):
    table.open(1)
    forum.post(
        "Bo", "[b]Slag[/b]\n" + turn("[Dip 5] Establish an embassy with Reedmarch", scores="Dip 6, Mil 3, Ind 5")
    )
    post = forum.post("Ann", "[b]Reedmarch[/b]\n" + turn("[Mil] Raise a unit", "", "The court is quiet this year."))
    table.close(1)
    table.save()
    forum.edit(post, "quiet", "fond of Slag")
    table.save()
    (finding,) = (f for f in table.turn()["findings"] if "edit" in f["code"])
    assert (finding["change"], "changes a result" in finding["message"]) == ("unknown", True)


def test_a_browsers_translation_voids_nothing(table, forum):
    text = turn(BUYOUT, "2. [Mil] Raise a unit", "The river towns send their best bargemen north in the spring floods.")
    french = (
        "Actes :\n1. [Ind] Rachat du poste dans la contrée 14\n2. [Mil] Lever une troupe\n"
        "Les villes envoient leurs bateliers au nord pendant les crues du printemps."
    )
    assert after_a_late_edit(table, forum, text, text, french, silent=True)[1] == "unknown"


def test_an_allowed_edit_stays_allowed_when_the_forum_renders_it_anew(table, forum):
    post, _ = after_a_late_edit(table, forum, turn(BUYOUT + " :smallsmile:"), "14", "15")
    RulingMaker(table.folder, 1, None, "a typo").edit("Ann", "allow", None)
    forum.edit(post, ":smallsmile:", "", silent=True)
    table.save()
    assert (verdicts(table.turn()), alarms(table.turn())) == (["success"], [])


@pytest.mark.parametrize("first_is_member", [False, True])
def test_an_order_that_only_a_members_copy_has_goes_to_the_gm_and_spares_the_rest(table, forum, first_is_member):
    table.open(1)
    forum.post("Ann", turn(BUYOUT, "{private}2. [Mil] Raise a unit"))
    table.close(1)
    table.save(member=first_is_member)
    table.save(member=not first_is_member, after=600)
    assert (alarms(table.turn()), verdicts(table.turn())) == (["edit-time-unknown"], ["success", "gm-decides"])


def test_a_changed_target_is_proved_whoever_saw_the_two_copies(table, forum):
    table.open(1)
    post = forum.post("Ann", turn(BUYOUT))
    table.close(1)
    table.save()
    forum.edit(post, "14", "15", silent=True)
    table.save(member=True)
    assert verdicts(table.turn()) == ["invalid"]


@pytest.mark.parametrize(
    ("paste_first", "struck", "asked"),
    [(False, "", False), (True, "", False), (False, "12", False), (True, "12", True)],
)
def test_a_paste_beside_the_page_is_no_edit_unless_words_may_have_been_struck_since(
    table, forum, paste_first, struck, asked
):
    table.open(1)
    post = forum.post("Ann", turn(f"1. [Ind] Buyout TP 1 in region [s]{struck}[/s] 14 - [post=50]15[/post]"))
    table.close(1)
    copied = "Join Date: Mar 2012\nPosts: 1,204\n" + turn(
        f"1. [Ind] Buyout TP 1 in region {struck} 14 - 15", "My homebrew, by Ann"
    )
    for step in ("paste", "save")[:: 1 if paste_first else -1]:
        forum.wait(hours=1)
        table.save() if step == "save" else store_paste(
            table.folder, str(ACTIONS), "Ann", forum.texts[post][0][0], copied, forum.now
        )
    judged = table.turn()
    assert [f["effect"] for f in judged["findings"] if "edit" in f["code"]] == (["gm-decides"] if asked else [])
    assert judged["actions"][0]["region"] == "14"


@pytest.mark.parametrize("finalized", [False, True])
def test_a_late_edit_two_rounds_back_shows_in_the_latest(table, forum, finalized):
    table.open(1)
    post = forum.post("Ann", turn(BUYOUT))
    for number in (2, 3):
        table.close(number - 1)
        table.save()
        if finalized:
            finalize(table.folder, number - 1, None, confirmed=True)
        table.open(number)
        forum.post("Ann", turn("[Mil] Raise a unit"))
    table.save()
    assert "earlier-edit" not in alarms(table.summary())
    forum.edit(post, "14", "15")
    table.save()
    assert "earlier-edit" in alarms(table.summary())
    assert "Round 1, Ann" in table.report("edits") and "in round 1" in closer_warnings(table.folder.snapshot(), 3)[0]
    RulingMaker(table.folder, 3, None, "seen").settle("waive", None, ["earlier-edit"], None)
    table.close(3)
    table.open(4)
    forum.post("Ann", turn("[Mil] Raise a unit"))
    table.save()
    assert "earlier-edit" not in alarms(table.summary())


QUOTED = "The Fens\n\nActions:\n1. [Mil] Attack region 12 with 3 units"


def paste_a_reply(table, forum, own, quoted_is_stored):
    table.open(1)
    forum.post("Bo", QUOTED if quoted_is_stored else "Hello.")
    table.save()
    store_paste(table.folder, str(ACTIONS), "Ann", forum.now, f"Originally Posted by Bo\n{QUOTED}\n\n{own}", forum.now)
    return [action["action"] for t in table.summary()["turns"] if t["player"] == "Ann" for action in t["actions"]]


@pytest.mark.parametrize(("own", "actions"), [("You would not dare.", []), (turn(BUYOUT), ["buyout"])])
def test_a_copied_quote_ends_where_the_post_that_it_quotes_does(table, forum, own, actions):
    assert paste_a_reply(table, forum, own, quoted_is_stored=True) == actions
    assert "quote-unclear" not in json.dumps(table.summary())


@pytest.mark.parametrize(("kind", "wanted"), [("uphold", []), ("waive", ["pending"])])
def test_orders_below_a_quote_of_unknown_length_are_asked_about(table, forum, kind, wanted):
    paste_a_reply(table, forum, "You would not dare.", quoted_is_stored=False)
    assert (alarms(table.turn()), verdicts(table.turn())) == (["quote-unclear"], ["gm-decides"])
    RulingMaker(table.folder, 1, None, "looked").settle(kind, "Ann", ["quote-unclear"], None)
    assert verdicts(table.turn()) == wanted


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        (
            '<a href="showthread.php?p=50">15</a>',
            'Hidden Content - Please <a href="/login/">sign in</a> to see this link.',
            [],
        ),
        ('<a href="showthread.php?p=50">15</a>', "Nur für Mitglieder sichtbar", ["gm-decides"]),
        (
            '15, <a href="https://wiki.example/a">map</a>',
            '15, <a href="https://proxy.example/b">map</a>',
            ["gm-decides"],
        ),
        (
            '15 <a href="attachment.php?id=7">map.pdf<span class="ipsAttachLink_metaInfo">3 downloads</span></a>',
            '15 <a href="attachment.php?id=7">map.pdf<span class="ipsAttachLink_metaInfo">Unavailable</span></a>',
            [],
        ),
        ("15 (from region 8)", '15 (from region <img alt="8)" src="cool.png">', []),
    ],
)
def test_what_a_forum_puts_in_a_links_or_a_figures_place_voids_nothing(old, new, wanted):
    case = Case("mw-alpha", "", "post Ann\n  [Ind] Buyout TP 1 in region 14 - ROLL\n")
    play = Replay(case, lambda _, html: html.replace("ROLL", old))
    play.seen_as = {"viewer": "member"}
    play.round(case.rounds[0])
    play.see_again(lambda version: version.text.markup.replace(old, new))
    assert [finding.effect for finding in edits_for_the_gm(play.judge())] == wanted


def seen_twice(before, after, viewers=("guest", "guest")):
    case = Case("mw-alpha", "", "post Ann\n  [Ind] Buyout TP 1 in region 14 - 15\n  MORE\n")
    play = Replay(case, lambda _, html: html.replace("MORE", before))
    play.seen_as = {"viewer": viewers[0]}
    play.round(case.rounds[0])
    play.see_again(lambda version: version.text.markup.replace(before, after), viewers[1])
    return [finding.effect for finding in edits_for_the_gm(play.judge())]


@pytest.mark.parametrize("times", [1, 2, 3])
@pytest.mark.parametrize("name", ["“Œuvre” of Zoë", "Слава"])
def test_a_wrong_character_set_voids_nothing_however_often_it_is_applied(times, name):
    line = garbled = f"• [Faith] Convert HS 1 in region 33 to {name} – 14 – success"
    for _ in range(times):
        garbled = garbled.encode().decode("cp1252", "replace")
    assert seen_twice(line, garbled) in ([], ["gm-decides"] if name == "Слава" else [])


@pytest.mark.parametrize(("guest_first", "wanted"), [(False, []), (True, ["gm-decides"])])
def test_a_marked_private_order_is_doubted_only_if_it_may_have_come_late(guest_first, wanted):
    copies = [('Rain.<p class="private">[Mil] Raise a unit</p>', "member"), ("Rain.", "guest")]
    (before, first), (after, second) = copies[:: -1 if guest_first else 1]
    assert seen_twice(before, after, (first, second)) == wanted


@pytest.mark.parametrize(
    ("before", "after", "wanted"),
    [
        ("[Dip] Stabilize region 4 - 14 ✅", '[Dip] Stabilize region 4 - 14 <img alt="✅" src="a.png">', []),
        ("[Dip] Stabilize region 4 - 14 ✅", '[Dip] Stabilize region 4 - 14 <img alt="tick">', ["gm-decides"]),
        (
            '[Mil] Attack region 9 with 3 units<p><img src="https://img.example/route_2.png"></p>',
            '[Mil] Attack region 9 with 3 units<p><a href="https://img.example/route_2.png">route_2.png</a></p>',
            [],
        ),
    ],
)
def test_a_picture_in_place_of_text_voids_nothing(before, after, wanted):
    assert seen_twice(before, after) == wanted
