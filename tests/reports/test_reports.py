import json
import re

import pytest
from bs4 import BeautifulSoup

from engine.pack_loading import load_pack
from tests.support.games import turn
from thread_reader import check_post
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

FORMATS = ("text", "json", "bbcode", "html", "markdown")

NASTY = "<script>x</script> [noparse][/list] *a* @everyone {realm}"


@pytest.fixture
def played(table, forum):
    table.configure(dice=True)
    table.open(1)
    forum.roll("Ann", "Buyout 7: (2d6+5)[13]\nConvert 9: (2d6+2)[11]")
    forum.post(
        "Ann",
        "The Ferry Towns\n"
        + turn(
            "[Ind] Buyout 7.1",
            "[Faith] Convert 9 - success",
            "[Ind] Hoard treasure",
            "[Int] Secret action: poison Bo's well",
            f"[Dip] Attend {NASTY}",
        ),
    )
    forum.roll("Bo", "Buyout 8: (2d6+5)[8]")
    forum.post("Bo", turn("[Ind] Buyout 8.1 - 15, success", "[Faith] Create an artifact"))
    late = forum.post("Cy", turn("[Mil] Raise a unit"))
    table.save()
    table.open_notes = table.report("notes")
    table.close(1)
    table.save()
    forum.edit(late, "Raise a unit", "Raise a unit x2")
    table.save()
    return table


def test_the_summary_opens_with_what_needs_the_gm_worst_first(played):
    assert [(item["player"], item["code"]) for item in played.summary()["needs_gm"]] == [
        ("Bo", "score-too-low"),
        ("Cy", "edited-after-close"),
        ("Ann", "false-claim"),
        ("Bo", "total-mismatch"),
    ]
    text = played.report("summary")
    assert text.index("Needs you (4)") < text.index("The Ferry Towns (Ann)")


def test_the_closer_tells_results_by_kind_and_marks_its_gaps(played):
    text = played.report("closer")
    assert re.search(
        r"== Trade! ==\n\n.*“Buyout” order of Bo.*<<GM: ruling needed, for Buyout.* \(\w{5}\)>>\n"
        r".*The Ferry Towns buy out trading post 1 in region 7\.",
        text,
    )
    assert "The Ferry Towns: +1 Industry" in text and "Cy: <<GM: rule on this whole turn" in text


def test_a_note_gives_the_line_the_section_and_the_advice(played):
    assert re.search(
        r"“\[Faith\] Create an artifact”\n.*needs Faith 5.*section 8\.\) Choose another action", played.open_notes
    )


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["closer", "notes"])
def test_public_reports_hold_no_secret_and_no_doubt_about_honesty(played, name, form):
    text = played.report(name, form)
    assert "Cy" in text
    assert not re.search(r"poison|edited|mismatch|roll shows|void", text)


@pytest.mark.parametrize("name", ["summary", "closer", "notes"])
def test_a_players_text_stays_text(played, name):
    # The closer quotes no order, but it does give the names that players have chosen.
    sheet = f"Realms\nPlayer,Realm\nBo,{NASTY}\n"
    store_plan(played.folder, plan_import(played.folder, SheetInput(sheet.encode(), "realms.csv"), 1))
    assert not BeautifulSoup(played.report(name, "html"), "lxml").find("script")
    bbcode, markdown = played.report(name, "bbcode"), played.report(name, "markdown")
    assert "noparse" in bbcode and "[noparse" not in bbcode and bbcode.count("[list]") == bbcode.count("[/list]")
    assert "\\<script\\>" in markdown and "\\*a\\*" in markdown and "@everyone" not in bbcode + markdown
    assert NASTY[:18] in json.dumps(json.loads(played.report(name, "json")))


@pytest.mark.parametrize("form", ["text", "bbcode", "html", "markdown"])
@pytest.mark.parametrize("name", ["summary", "edits", "closer", "notes"])
def test_our_own_reports_pasted_back_are_no_turn(played, name, form):
    judged = check_post(played.report(name, form) + "\nActions:\n[Mil] Raise a unit")
    assert [action["action"] for action in judged["actions"]] == ["recruit-unit"]


def test_every_action_and_outcome_has_its_sentence(table, forum):
    table.open(1)
    rules = [rule for rule in load_pack("mw-alpha").actions.values() if rule.cues and not rule.secret]
    for n, rule in enumerate(rules):
        lines = (
            f"[{rule.attribute or 'Faith'}] {rule.name} in region {100 * k + n} - {total}"
            for k, total in enumerate((4, 15, 22), 1)
        )
        forum.post(f"P{n:02}", turn(*lines, scores="Dip 10 Mil 10 Ind 10 Fai 10 Int 10"))
    table.save()
    text = table.report("closer")
    assert all(f"P{n:02}" in text.partition("== Increases")[0] for n in range(len(rules)))
    assert not re.search(r"[{}]|None", text)


def test_the_closer_merges_realms_that_do_the_same(table, forum):
    table.open(1)
    for name, realm in (("Ann", "Duchy of Slag"), ("Bo", "Reedmarch"), ("Cy", "The Ferry Towns")):
        units = "[Mil] Raise a unit x2" if name == "Bo" else ""
        forum.post(name, f"[b]{realm}[/b]\n" + turn("[Dip] Attend the Thaw Fair", units))
    table.save()
    text = table.report("closer")
    assert "The Duchy of Slag, the Ferry Towns and Reedmarch attend the Thaw Fair." in text
    assert "Reedmarch raises 2 units." in text
