import json
import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.game import Game
from engine.pack_loading import load_pack
from engine.rulings import Ruling
from engine.turns.apply_rulings import action_anchor
from reports.public import public_view
from tests.support.forum import Forum
from tests.support.games import Table, turn
from thread_reader.closing.closers import closer_parts, closer_report
from thread_reader.closing.finalizing import finalize
from thread_reader.closing.round_reports import round_report
from thread_reader.store.rulings import store_ruling

FORMATS = ("text", "json", "bbcode", "html", "markdown")
# A title is borne in public, however it was gained.
RULES = [rule for rule in load_pack("mw-alpha").actions.values() if rule.cues and not (rule.secret or rule.title)]


def play(table):
    forum = table.forum
    table.configure(dice=True)
    table.open(1)
    forum.post("Ann", "[b]Reedmarch[/b]\n" + turn("[Dip] Attend the fair", "[Int] Secret action"))
    forum.roll("Bo", "Buyout 8: (2d6+5)[8]")
    forum.post("Bo", "[b]Slag[/b]\n" + turn("[Ind] Buyout 8.1 - 15, success", "[Mil] Raise a unit"))
    table.close(1)
    table.save()
    return table.folder.snapshot()


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return play(Table(tmp_path_factory.mktemp("game"), Forum()))


def on_the_secret(snapshot, number, kind, value):
    ann = snapshot.judged(1).turns[0].turn
    return Ruling(number, 1, kind, "Gm", "qqreason", "Ann", action_anchor(ann.entries[1], ann), value=value)


def ruled(snapshot, rulings):
    game = snapshot.game
    return replace(snapshot, game=Game(game.evidence, replace(game.setup, rulings=rulings), game.now))


def public_outputs(snapshot):
    return [
        *(round_report(snapshot, "notes", 1, form) for form in FORMATS),
        *(closer_report(snapshot, 1, form, frame) for form in FORMATS for frame in ("closer", "opener", "notice")),
        *closer_parts(snapshot, 1),
    ]


def about_the_author(snapshot):
    """Ann's note, and whatever the closer says that names her realm, but for the increases."""
    data = json.loads(closer_report(snapshot, 1, "json"))
    lines = [line for section in data["sections"] for line in section["lines"]]
    rows = [row for table in data["tables"] for row in table["rows"]]
    return (
        replace(public_view(snapshot.judged(1)).turns[0], growth=None),
        [found for found in (*lines, *rows) if re.search(r"Reedmarch|\bAnn\b", str(found))],
    )


@settings(max_examples=40)
@example(load_pack("mw-alpha").actions["colonize"], "", "success")
@example(load_pack("mw-alpha").actions["artifact"], "", "success")
@given(
    st.sampled_from(RULES),
    st.sampled_from(["", " - 3", " - 15, success", " - 25"]),
    st.sampled_from([None, "success", "great-success", "failure", "invalid"]),
)
def test_no_private_text_reaches_any_public_output(snapshot, rule, roll, verdict):
    content = f"[{rule.attribute or 'Faith'}] {rule.name} in region 31, qqsecret{roll}"
    rulings = [on_the_secret(snapshot, 1, "secret", content)]
    rulings += [on_the_secret(snapshot, 2, "verdict", verdict)] if verdict else []
    revealed = ruled(snapshot, rulings)
    private = round_report(revealed, "summary", 1, "json")
    assert (
        "qqreason" in private
        and "total-mismatch" in private
        and revealed.judged(1).turns[0].actions[1].entry.secret_cover
    )
    doubts = [f.message for t in revealed.judged(1).turns for f in t.findings if f.kind.advice is None]
    for text in public_outputs(revealed):
        assert not [word for word in ("qqsecret", "qqreason", "mismatch", *doubts) if word in text]
    assert about_the_author(revealed) == about_the_author(snapshot)


def test_a_finalized_round_keeps_its_secrets_too(table):
    ruling = on_the_secret(play(table), 0, "secret", "[Int] Foment unrest in region 31, qqsecret - 18")
    with table.folder.database.writing() as connection:
        store_ruling(connection, ruling, table.forum.now)
    finalize(table.folder, 1, None, confirmed=True)
    assert "qqreason" in table.report("summary")
    assert not [text for text in public_outputs(table.folder.snapshot()) if "qq" in text]


def test_a_second_secret_is_told_as_invalid(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Int] Secret action: one plot", "[Int] Secret action: another plot"))
    table.save()
    note = json.loads(table.report("notes", "json"))["turns"][0]
    assert [action["verdict"] for action in note["actions"]] == ["gm-decides", "invalid"] and "plot" not in str(note)
