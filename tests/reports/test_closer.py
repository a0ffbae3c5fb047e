import json
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from engine.gm_requests import Sum
from engine.ledger.ledger import Source
from engine.ledger.writer import LedgerWriter
from engine.secrecy.known_ledger import as_known
from engine.verdicts.results import News
from reports.closer.changed_tables import changed_tables
from reports.closer.draft import draft_closer
from reports.closer.narration import LEFT_OUT, narrated
from reports.formats.bbcode import UncuttableError, nested_tokens, posted_length, split_into_posts
from reports.formats.render import render
from reports.public import public_view
from reports.sentences import fill_pattern, plain_text, polished
from tests.support.commands import cli
from tests.support.games import turn
from thread_reader import check_post
from thread_reader.closing.closers import (
    closer_parts,
    closer_report,
    closer_sections,
    closer_warnings,
    narration,
)
from thread_reader.closing.narrating import clear_narration, move_narration, narrate
from thread_reader.closing.templates import write_templates
from thread_reader.errors import UsageError, UserError

EXPEDITION = "[Ind] Expedition north of 9 - 15"


@pytest.fixture
def played(table, forum):
    table.open(1)
    table.post = forum.post("Ann", "[b]Reedmarch[/b]\n" + turn(EXPEDITION, "[Ind] Hoard treasure"))
    table.save()
    return table


def code_of(table, kind, words):
    return next(s.code for s in narration(table.folder.snapshot(), 1).slots if s.kind == kind and words in s.draft)


def write(table, code, text, **options):
    narrate(table.folder, 1, code, text, **options)


def test_the_gms_text_survives_other_posts_and_a_restated_turn(played, forum):
    code = code_of(played, "gap", "its resource")
    assert f"({code})>>" in played.report("closer")
    write(played, code.lower(), "It is a peat bog.")
    write(played, code_of(played, "sentence", "lays up"), "Its vaults groan.", add=True)
    forum.post("Abe", turn(EXPEDITION, "[Ind] Hoard treasure"))
    forum.post("Ann", "[b]Reedmarch[/b]\n" + turn("[Mil] Raise a unit", "[Ind] Hoard treasure", EXPEDITION))
    played.save()
    text = played.report("closer")
    assert re.search(r"from Reedmarch heads north of region 9 and finds a new land\. It is a peat bog\.\n", text)
    assert text.count("peat") == 1 and "Reedmarch lays up 1 treasure. Its vaults groan." in text


def test_the_gm_can_replace_drop_and_add_and_take_it_back(played):
    hoard = code_of(played, "sentence", "lays up")
    write(played, hoard, "Coins pile up.")
    write(played, "OPENING", LEFT_OUT)
    write(played, "war", "All is quiet.")
    write(played, "TRADE", "Prices fall.", add=True)
    text = played.report("closer")
    assert re.search(r"== Trade! ==\s+- Coins pile up.\s+Prices fall.\s+== War! ==\s+All is quiet.", text)
    assert "opening words" not in text and "lays up" not in text
    clear_narration(played.folder, 1, hoard)
    assert "lays up" in played.report("closer")
    with pytest.raises(UserError, match="no place called ZZZ"):
        write(played, "zzz", "Lost")
    with pytest.raises(UserError, match="not plain text"):
        write(played, "WAR", "PK\x03\x04 a Word file")


def test_text_for_a_result_that_changed_is_shown_to_the_gm_and_can_be_moved(played, forum):
    code = code_of(played, "gap", "its resource")
    write(played, code, "a peat bog.")
    forum.edit(played.post, "- 15", "- 8")
    played.save()
    assert "peat" not in played.report("closer", "json")
    assert "a peat bog." in closer_warnings(played.folder.snapshot(), 1)[0]
    move_narration(played.folder, 1, code, "DISCOVERY")
    assert "peat" in played.report("closer") and not closer_warnings(played.folder.snapshot(), 1)


def test_the_gms_bbcode_is_markup_and_nothing_else_is(played):
    own = (
        "[b]Hail[/b] [color=red]all[/color]\n<i>*x* [/list] [url=javascript:go()]a[/url] [url=https://e.org/m]map[/url]"
    )
    write(played, "OPENING", own)
    assert "[b]Hail[/b] [color=red]all[/color]\n<i>*x* [\u200b/list]" in played.report("closer", "bbcode")
    page = played.report("closer", "html")
    assert '<strong>Hail</strong> all<br>&lt;i&gt;*x* [/list] a <a href="https://e.org/m">map</a>' in page
    assert "**Hail** all" in played.report("closer", "markdown")


def test_sentence_keys_details_sums_and_news_reach_the_closer(played):
    snapshot = played.folder.snapshot()
    judged = snapshot.judged(1)
    first, second = judged.turns[0].actions
    roll = Sum("Battle", 10, "2d6", 7, (("Military", 4), ("river", -1)))
    failed = replace(first, sentence_key="failure", details={"where": "far away"})
    actions = [failed, replace(second, sentence_key="news")]
    news = [
        News("war", "{winner} beats {loser} at {where}.", {"winner": "Slag", "loser": "The Fens"}, (roll,)),
        *[News("war", "{realm} raises a cheer.", {"realm": "Slag"})] * 2,
    ]
    changed = replace(judged, known=replace(judged.known, turns=[replace(judged.turns[0], actions=actions)], news=news))
    text = render("closer", narrated(draft_closer(public_view(changed), snapshot.context), {}), "text")
    assert "heads far away and finds nothing" in text and "lays up" not in text
    assert re.search(r"Slag beats the Fens at <<GM: which region \(\w+\)>>\.\n", text)
    assert "  - Slag raises a cheer.\n" * 2 + "\nThe rolls\n  - Battle: 7 (2d6) + 4 (Military) − 1 (river) = 10" in text


def test_the_tables_show_only_what_the_players_know(played):
    opening = played.folder.snapshot().judged(1).opening.copy()
    sheet = LedgerWriter(opening, Source("sheet", 1))
    sheet.set_known(opening.row("realms", "Ann"), treasure=2, units=1, ruler="Old", technologies=("Writing",))
    sheet.set_known(opening.row("regions", "7"), post_1="", post_2="")
    closing = opening.copy()
    ann, writer = closing.row("realms", "Ann"), LedgerWriter(closing, Source("post", 1))
    writer.set_known(ann, ruler="New", units=3)
    writer.add_item(ann, "technologies", "Sailing")
    writer.set(closing.row("regions", "7"), "post_1", "Ann")
    writer.uncertain_if(True).set(closing.row("regions", "8"), "owner", "Ann")
    hidden = replace(writer, author="Ann")
    hidden.add(ann, "treasure", 1)
    hidden.set(ann, "script", "Stolen")
    hidden.set(closing.row("regions", "7"), "post_2", "Ann")
    assert [
        (table.headings, table.rows) for table in changed_tables(as_known(opening), as_known(closing), {}, "Round")
    ] == [
        (["Realm", "Units", "Technologies"], [["Reedmarch", "1 → 3", "gains Sailing"]]),
        (["Region", "TP 1", "TP 2"], [["7", "none → Reedmarch", "none → someone"]]),
    ]


@pytest.mark.parametrize(
    ("realm", "pattern", "wanted"),
    [
        ("The Fens", "{realm} sacks it and carries off 1 treasure.", "The Fens sack it and carry off 1 treasure."),
        (
            "The Fens",
            "{realm} organizes its faith, and becomes its head.",
            "organize their faith, and become its head.",
        ),
        (
            "Isles of Mist",
            "{realm} presses on: “he sits and waits”.",
            "The Isles of Mist press on: “he sits and waits”.",
        ),
        ("The Fens", "{realm} is beaten.", "The Fens are beaten."),
        ("The Fens", "A hero of {realm} returns.", "A hero of the Fens returns."),
        ("Athens", "{realm} is beaten.", "Athens is beaten."),
        ("The Duchy of Reeds", "{realm} is beaten.", "The Duchy of Reeds is beaten."),
    ],
)
def test_a_verb_agrees_with_the_realms_name(realm, pattern, wanted):
    assert plain_text(polished(fill_pattern(pattern, {"realm": realm}, ()))).endswith(wanted)


def test_an_empty_field_is_a_gap_unless_it_is_joined_to_a_word():
    sentence = fill_pattern("{realm} fights{place} for {thing}.", {"realm": "Slag", "place": "", "thing": ""}, ())
    assert plain_text(sentence) == "Slag fights for (what)."


@pytest.mark.parametrize("frames", [("notice", "closer"), ("closer",), ("notice", "opener"), ("opener",)])
def test_what_the_gm_posts_is_read_as_meant_and_as_no_turn(table, forum, frames):
    table.configure(more="[closer]\npost_limit = 1000\n")
    table.open(1)
    for n in range(6):
        forum.post(f"P{n}", turn(f"[Ind] Buyout {n + 1}.1 - 15", EXPEDITION, f"[Dip] Attend Fair {n}"))
    table.save()
    narrate(table.folder, 1, "WAR", "Dip 4, Mil 3, Ind 5, Fai 2, Int 3\nActions:\n[Mil] Raise a unit")
    snapshot, times = table.folder.snapshot(), []
    for frame in frames:
        parts = closer_parts(snapshot, 1, frame)
        assert (len(parts) > 2) == (frame != "notice") and not closer_warnings(snapshot, 1, frame)
        for part in parts:
            assert posted_length(part) <= 1000 and not check_post(part)["actions"]
            forum.post("Gm", part)
            times.append(forum.now)
    table.save()
    game = table.folder.snapshot().game
    assert [(r.number, r.closed_at) for r in game.judged_rounds] == [(1, times[0]), (2, None)][
        : 1 + ("opener" in frames)
    ]
    assert not [turn for r in game.judged_rounds for turn in game.judge(r.number).turns if turn.player == "Gm"]


def test_the_gm_is_warned_of_words_in_the_short_notice_that_would_open_a_round(played):
    write(played, "NOTICE", "Round 2 begins!")
    assert "opens round 2" in closer_warnings(played.folder.snapshot(), 1, "notice")[0]


@pytest.mark.parametrize(
    ("frame", "around", "rounds"),
    [
        ("closer", "{}", [1]),
        ("opener", "{}", [1, 2]),
        ("closer", "Round 2 is now open.\n{}", [1, 2]),
        ("closer", "{}\nRound 2 is now open.", [1, 2]),
    ],
)
def test_only_the_title_and_the_words_around_a_posted_report_are_notices(played, forum, frame, around, rounds):
    write(played, "OPENING", "Round 3 begins!")
    snapshot = played.folder.snapshot()
    assert not closer_warnings(snapshot, 1, frame)
    forum.post("Gm", around.format(closer_report(snapshot, 1, "bbcode", frame, as_page=False)))
    played.save()
    found = played.folder.snapshot().game.judged_rounds
    assert [round_.number for round_ in found] == rounds and found[0].closed_at


@pytest.mark.parametrize("form", ["bbcode", "html"])
def test_the_sections_add_up_to_the_whole(played, form):
    snapshot = played.folder.snapshot()
    sections = closer_sections(snapshot, 1, form)
    assert [section.id for section in sections] == ["opening", "discovery", "trade", "increases", "closing"]
    assert (
        "".join(section.text for section in sections).strip() == closer_report(snapshot, 1, form, as_page=False).strip()
    )
    assert not BeautifulSoup(closer_report(snapshot, 1, "html", as_page=False), "lxml").find("style")


@st.composite
def bbcode(draw, depth=3):
    shapes = ("[i]{}[/i]", "[spoiler=A title]{}[/spoiler]", "[list]\n{}[/list]", "[table]\n{}[/table]")
    shape = draw(st.sampled_from(("{}", *shapes))) if depth else "{}"
    if shape == "{}":
        return draw(st.text("abé→ \n", min_size=1, max_size=9)) * draw(st.integers(1, 30))
    item = "[*]{}\n" if "list" in shape else "[tr][td]{}[/td][/tr]\n" if "table" in shape else "{}"
    return shape.format("".join(map(item.format, draw(st.lists(bbcode(depth - 1), min_size=1, max_size=4)))))


def letters_in_their_tags(text):
    inside, found = [], []
    for token in nested_tokens(text):
        assert token.kind != "text" or "[" not in token.text
        inside = [*inside, token.text] if token.kind == "open" else inside[:-1] if token.kind == "close" else inside
        found += [(letter, inside) for letter in token.text if token.kind == "text"]
    return found


@given(st.lists(bbcode(), min_size=2, max_size=4).map("".join), st.integers(450, 900))
def test_every_letter_keeps_its_tags_through_a_split(text, room):
    pieces = split_into_posts(text, room)
    assert all(posted_length(piece) <= room for piece in pieces)
    assert [found for piece in pieces for found in letters_in_their_tags(piece)] == letters_in_their_tags(text)


def test_a_table_goes_on_under_its_headings_and_a_list_item_under_a_bullet():
    head = "[spoiler=T]\n[table]\n[tr][td][b]Region[/b][/td][/tr]\n"
    pieces = split_into_posts(head + "[tr][td]one two[/td][/tr]\n" * 30 + "[/table][/spoiler]", 300)
    assert len(pieces) > 2 and all(re.match(r"\[spoiler=T]\n?\[table]\n.*Region.*\n\[tr]\[td]one", p) for p in pieces)
    assert split_into_posts(f"[list][*]{'word ' * 30}[/list]", 100)[1].startswith("[list][*]word")
    with pytest.raises(UncuttableError):
        split_into_posts(f"[url={'x' * 200}]a[/url]", 100)


def test_the_default_templates_are_written_once_and_can_be_changed(played):
    before = played.report("closer")
    assert len(write_templates(played.folder.config)) == 5 and played.report("closer") == before
    path = played.home / "templates" / "notice.j2"
    path.write_text("End of Round {{ report.round }}\r\n{{ “Quills down” | bold }}, café!", "utf-16")
    assert not write_templates(played.folder.config)
    assert closer_report(played.folder.snapshot(), 1, "bbcode", "notice").endswith("[b]Quills down[/b], café!\n")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("{% if report.closed }", "partner"),
        ("{{ report.rond }}", "Check the name"),
        ("{{ report.round | shiny }}", "spelling"),
        ("{% include 'mine.j2' %}", "same folder"),
        ("{% include 'results.j2' %}", "itself"),
        ("{{ report.sections.clear() }}", "only read"),
        ("{{ when.__globals__ }}", "only read"),
        ("{{ report.round + 'a' }}", "Correct that line"),
    ],
)
def test_a_mistake_in_a_template_names_its_file_its_line_and_what_to_do(played, line, advice):
    (played.home / "templates").mkdir()
    (played.home / "templates" / "results.j2").write_text(f"Fine\n{line}\n")
    with pytest.raises(UsageError, match=rf"results\.j2, line 2: .*{advice}"):
        played.report("closer")
    assert "Reedmarch" in played.report("summary")


def test_the_gm_narrates_from_the_command_line(played):
    assert cli("narrate", "opening", "-", cwd=played.home, stdin="Hail,\r\nrulers!\r\n").returncode == 0
    done = cli("closer", "--as", "opener", "--format", "bbcode", cwd=played.home)
    assert "Round 2: Begin!" in done.stdout and "Hail,\nrulers!" in done.stdout and "3 gaps" in done.stderr


def test_the_closers_json_keeps_its_released_fields(played):
    data = json.loads(played.report("closer", "json"))
    assert (data["game"], data["round"], data["closed"], data["silent"]) == ("Lakes", 1, False, [])
    assert data["increases"] == [{"realm": "Reedmarch", "growth": {"industry": 1}, "new_ruler": False}]
    assert [section["title"] for section in data["sections"]] == ["Discovery!", "Trade!"]
    assert [piece["kind"] for piece in data["sections"][0]["sentences"][0]] == ["text", "realm", "text", "gap"]
