import pytest

from engine.findings import Verdict
from tests.support.commands import cli
from tests.support.games import turn, verdicts
from thread_reader.closing.finalizing import finalize, reopen, undecided
from thread_reader.closing.narrating import narrate
from thread_reader.errors import UserError
from thread_reader.importing.pages_needed import watched_rounds
from thread_reader.rulings import RulingMaker

FORMATS = ("text", "json", "bbcode", "html", "markdown")


def play(table, number, *lines):
    table.open(number)
    post = table.forum.post("Ann", turn(*lines or ("[Ind] Buyout 7.1 - 15", "[Ind] Hoard treasure")))
    table.close(number)
    table.save()
    return post


def freeze(table, number=None):
    return finalize(table.folder, number, None, confirmed=True)


def test_what_is_undecided_is_listed_and_needs_confirmation(table):
    play(table, 1, "[Faith] Create an artifact", "[Int] Secret action")
    found = undecided(table.folder.snapshot(), 1)
    assert {item.kind for item in found} >= {"finding", "action", "gap"}
    assert {"score-too-low", "OPENING"} <= {item.code for item in found}
    refused = cli("finalize", cwd=table.home)
    assert refused.returncode == 1 and "score-too-low" in refused.stdout and table.summary()["finalized"] is None
    assert cli("finalize", cwd=table.home, stdin="y\n").returncode == 0
    assert table.summary()["finalized"]["gm"] == "Gm"


def test_a_round_with_nothing_undecided_needs_no_confirmation(table):
    play(table, 1, "[Dip] Attend the fair")
    narrate(table.folder, 1, "OPENING", "Hail!")
    assert finalize(table.folder, None, None) == 1


def test_finalizing_changes_no_public_report_and_narration_goes_on(table):
    play(table, 1)
    before = [table.report(name, form) for name in ("closer", "notes") for form in FORMATS]
    freeze(table)
    assert [table.report(name, form) for name in ("closer", "notes") for form in FORMATS] == before
    assert table.summary()["corrections"] == [] and "Finalized " in table.report("summary")
    narrate(table.folder, 1, "OPENING", "Hail!")
    assert "Hail!" in table.report("closer")


def test_a_later_edit_is_offered_as_a_correction_and_not_applied(table, forum):
    post = play(table, 1)
    freeze(table)
    closer = table.report("closer")
    forum.edit(post, "7.1", "8.1")
    table.save()
    assert verdicts(table.turn()) == ["success", "success"] and table.report("closer") == closer
    assert table.folder.snapshot().game.ledger_at(2).row("realms", "Ann").number("industry") == 6
    offered = {(found["about"], found["subject"]) for found in table.summary()["corrections"]}
    assert {("finding", "edited-after-close"), ("table", "Realms, Ann, Industry")} <= offered
    assert "Ann, Increases: was +1 Industry, now no increase." in table.report("summary")
    assert "edited" not in table.report("notes")
    assert reopen(table.folder, None, None) == 1
    assert verdicts(table.turn()) == ["invalid", "invalid"] and table.summary()["corrections"] == []
    RulingMaker(table.folder, 1, None, "a slip").verdict("Ann", 1, Verdict.SUCCESS)
    freeze(table)
    assert verdicts(table.turn()) == ["success", "invalid"]


def test_rounds_are_finalized_and_reopened_in_order(table, forum):
    for number in (1, 2, 3):
        play(table, number)
    table.open(4)
    table.save()
    with pytest.raises(UserError, match="Round 4 is still open"):
        freeze(table, 4)
    with pytest.raises(UserError, match="none to reopen"):
        reopen(table.folder, 1, None)
    freeze(table, 1)
    with pytest.raises(UserError, match="finalize --round 2"):
        freeze(table, 3)
    with pytest.raises(UserError, match="already finalized"):
        freeze(table, 1)
    assert freeze(table) == 2
    with pytest.raises(UserError, match="reopen --round 2"):
        reopen(table.folder, 1, None)


def test_two_gms_cannot_both_finalize_a_round(table):
    play(table, 1)
    seen = table.folder.snapshot()
    freeze(table)
    with pytest.raises(UserError, match="already finalized"):
        finalize(table.folder, 1, None, True, seen)


def test_a_closed_round_is_watched_until_it_is_finalized(table):
    def watched():
        return [round_.number for round_ in watched_rounds(table.folder.snapshot().game)]

    for number in (1, 2, 3):
        play(table, number)
    table.open(4)
    table.save()
    freeze(table, 1)
    assert watched() == [2, 3, 4]
    freeze(table, 2)
    freeze(table, 3)
    assert watched() == [4]
