import json
from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest

from tests.support.forum import ACTIONS, edit_history_page
from tests.support.games import Table, alarms, codes, turn, verdicts
from thread_reader.importing.pages import import_pages
from thread_reader.importing.paste import store_paste

TEXT = turn(
    "1. [Ind] Buyout 7.1 [post=50]13[/post]",
    "The smelters sulk.",
    "2. [Mil] Raise a unit",
    "Non-actions:",
    "Resist all raids",
    "[spoiler=Ledger]Units: 2[/spoiler]",
)
MECHANICS, STORY = ("Raise a unit", "Attack region 9"), ("sulk", "rejoice")


@pytest.fixture(params=["vbulletin", "invision"])
def post(request, table, forum):
    forum.software = request.param
    table.configure()
    table.open(1)
    return forum.post("Ann", TEXT)


def finding(table):
    judged = table.turn()
    found = [(f["code"], f["change"]) for f in judged["findings"] if "edit" in f["code"] or "deleted" in f["code"]]
    return (*found[0], verdicts(judged)[0]) if found else None


@pytest.mark.parametrize("silent", [False, True])
@pytest.mark.parametrize(
    ("edit", "change", "verdict"),
    [
        (MECHANICS, "mechanical", "invalid"),
        (("post=50", "post=51"), "mechanical", "invalid"),
        (("Ind 5", "Ind 6"), "mechanical", "invalid"),
        (("all raids", "nothing"), "mechanical", "invalid"),
        (("2. [Mil] Raise a unit", "[s]2. [Mil] Raise a unit[/s]"), "mechanical", "invalid"),
        (("Non-actions", "3. Shuffle things about\nNon-actions"), "unknown", "gm-decides"),
        (STORY, "story", "success"),
        (("Units: 2", "Units: 3"), "story", "success"),
    ],
)
def test_a_change_from_the_baseline(table, forum, post, edit, change, verdict, silent):
    table.close(1)
    table.save()
    forum.edit(post, *edit, silent=silent)
    table.save()
    assert finding(table) == ("edited-after-close", change, verdict)


def test_a_change_that_is_changed_back_still_voids(table, forum, post):
    table.close(1)
    table.save()
    for edit in (MECHANICS, MECHANICS[::-1]):
        forum.edit(post, *edit, silent=True)
        table.save()
    assert finding(table) == ("edited-after-close", "mechanical", "invalid")


@pytest.mark.parametrize(("edit", "wanted"), [(STORY, ("story", "success")), (MECHANICS, ("unknown", "gm-decides"))])
def test_a_late_marker_with_only_an_earlier_copy(table, forum, post, edit, wanted):
    table.save()
    table.close(1)
    forum.edit(post, *edit)
    table.save()
    assert finding(table) == ("edited-after-close", *wanted)
    assert "2 days before the close" in table.report("edits")


def test_a_late_marker_with_no_other_copy(table, forum, post):
    table.close(1)
    forum.edit(post, *STORY)
    table.save()
    assert finding(table) == ("edited-after-close", "unknown", "gm-decides")


@pytest.mark.parametrize(("silent", "wanted"), [(True, ("edit-time-unknown", None, "gm-decides")), (False, None)])
def test_a_change_between_copies_either_side_of_the_close(table, forum, post, silent, wanted):
    table.save()
    forum.edit(post, *MECHANICS, silent=silent)
    table.close(1)
    table.save()
    assert finding(table) == wanted


def test_a_copy_within_the_guest_cache_of_the_close_is_no_baseline(table, forum, post):
    table.close(1)
    table.save(after=5)
    forum.edit(post, *MECHANICS, silent=True)
    table.save()
    assert finding(table) == ("edit-time-unknown", None, "gm-decides")


def test_new_session_ids_relative_dates_and_formatting_are_no_edit(table, forum, post):
    table.close(1)
    table.save()
    forum.wait(days=3)
    assert import_pages(table.folder, [table.write_pages()], forum.now).new_versions == 0
    forum.edit(post, "Raise a unit", "[b]RAISE a unit![/b]", silent=True)
    table.save()
    assert finding(table) is None


def test_a_daylight_saving_shift_is_no_edit(table, forum, post):
    forum.wait(days=2)
    forum.edit(post, *MECHANICS)
    forum.post("Gm", "End of Round 1")
    table.save()
    hour = timedelta(hours=1)
    forum.wait(days=3)
    forum.threads[ACTIONS] = [
        replace(p, at=p.at + hour, edited_at=p.edited_at and p.edited_at + hour) for p in forum.threads[ACTIONS]
    ]
    table.save()
    assert finding(table) is None


def test_a_moderators_edit_is_shown_as_such_and_voids_nothing(table, forum, post):
    table.close(1)
    table.save()
    forum.edit(post, *MECHANICS, editor="Mod")
    table.save()
    assert finding(table) == ("edited-after-close", "mechanical", "gm-decides")
    assert json.loads(table.report("edits", "json"))["edits"][0]["editor"] == "Mod"


def test_an_undated_copy_voids_nothing_until_it_is_dated(table, forum, post):
    table.close(1)
    table.save()
    forum.wait(days=3)
    forum.edit(post, *MECHANICS, silent=True)
    saved = table.save(dated=False)
    assert finding(table) == ("edit-time-unknown", None, "gm-decides")
    assert "pages set-time" in table.report("summary")
    import_pages(table.folder, [saved], forum.now)
    assert finding(table) == ("edited-after-close", "mechanical", "invalid")


def test_a_wrong_time_can_be_taken_back(table, forum, post):
    forum.wait(days=3)
    early, at = table.write_pages(), forum.now
    forum.edit(post, *MECHANICS)
    table.close(1)
    table.save()
    import_pages(table.folder, [early], forum.now)
    assert finding(table) is None and "setup-doubtful" in codes(table.summary())
    import_pages(table.folder, [early], at, redate=True)
    assert finding(table) is None and "setup-doubtful" not in codes(table.summary())


def test_guest_member_and_pasted_copies_raise_no_false_edit(table, forum, post):
    forum.edit(post, "Resist all raids", "Resist all raids\n{private}Support buyouts by Slag")
    table.close(1)
    table.save()
    table.save(member=True, after=2)
    table.save(after=2)
    store_paste(
        table.folder, str(ACTIONS), "ann", forum.texts[post][0][0], TEXT.replace("[post=50]13[/post]", "13"), forum.now
    )
    assert (finding(table), len(table.turn()["actions"])) == (None, 2)


@pytest.mark.parametrize(("edit", "wanted"), [(STORY, ("story", "success")), (MECHANICS, ("mechanical", "invalid"))])
def test_a_saved_edit_history_recovers_the_text_at_the_close(table, forum, post, edit, wanted):
    forum.edit(post, "7.1", "7.2")
    table.close(1)
    forum.edit(post, *edit)
    table.save()
    (table.home / "history.html").write_text(edit_history_page("Ann", forum.texts[post]))
    import_pages(table.folder, [table.home / "history.html"])
    assert finding(table) == ("edited-after-close", *wanted)


def test_the_order_of_imports_does_not_matter(table, forum, post, tmp_path):
    saves = [(table.save(), forum.now)]
    table.close(1)
    saves.append((table.save(), forum.now))
    forum.edit(post, *MECHANICS, silent=True)
    saves.append((table.save(), forum.now))
    for number, order in enumerate(permutations(saves)):
        (tmp_path / str(number)).mkdir()
        other = Table(tmp_path / str(number), forum)
        for saved, at in (*order, order[0]):
            import_pages(other.folder, [saved], at)
        assert [other.report(name) for name in ("summary", "edits")] == [
            table.report(name) for name in ("summary", "edits")
        ]


@pytest.mark.parametrize("chatter", [0, 2, 3, 4])
def test_a_deleted_post_is_seen_wherever_it_stood_on_its_page(table, forum, post, chatter):
    for _ in range(chatter):
        forum.post("Cy", "Hello.")
    doomed = forum.post("Bo", turn("[Mil] Raise a unit"))
    table.close(1)
    table.save()
    forum.delete(doomed)
    table.save(dated=False)
    assert not alarms(table.turn("Bo"))
    table.save()
    assert (alarms(table.turn("Bo")), verdicts(table.turn("Bo")), alarms(table.turn())) == (
        ["post-deleted"],
        ["gm-decides"],
        [],
    )


def test_a_post_that_slips_between_two_pages_is_not_deleted(table, forum, post):
    chatter = [forum.post("Cy", "Hello.") for _ in range(3)]
    forum.post("Bo", turn("[Mil] Raise a unit"))
    table.close(1)
    table.save()
    table.save(skip=[(ACTIONS, 2)])
    forum.delete(chatter[0])
    table.save(skip=[(ACTIONS, 1)], after=1)
    assert not alarms(table.turn("Bo"))


def test_a_post_withdrawn_in_time_and_replaced_is_no_fault(table, forum, post):
    table.save()
    forum.delete(post)
    forum.post("Ann", turn("[Ind] Hoard treasure"))
    table.save()
    table.close(1)
    table.save()
    judged = table.turn()
    assert ("post-deleted" in codes(judged), alarms(judged), len(judged["actions"])) == (True, [], 1)


def test_the_report_shows_the_words_the_times_and_a_link(table, forum, post):
    table.close(1)
    table.save()
    forum.edit(post, "7.1", "8.1")
    table.save()
    report = table.report("edits")
    assert "Mechanics: 1. [Ind] Buyout [-7.1-] {+8.1+} 13" in report
    assert "Before: as seen Thu 9 Jan 2025, 12:23 UTC" in report and f"={post}" in report


def test_the_report_does_not_call_posts_unchanged_that_it_has_not_seen_since(table, post):
    table.close(1)
    table.save(after=2)
    assert "no dated copy from after the close of the posts by Ann" in table.report("edits")


def test_two_member_copies_prove_what_a_guest_copy_hides(table, forum, post):
    table.close(1)
    table.save()
    table.save(member=True)
    forum.edit(post, "Non-actions", "3. [Ind] Hoard treasure\nNon-actions", silent=True)
    table.save(member=True)
    assert finding(table) == ("edited-after-close", "mechanical", "invalid")


def test_a_loose_line_of_war_orders_is_not_called_story(table, forum, post):
    forum.edit(post, "Raise a unit", "Attack region 9\nUsing the Skirmishing doctrine")
    table.close(1)
    table.save()
    forum.edit(post, "Skirmishing", "Reckless")
    table.save()
    assert finding(table) == ("edited-after-close", "unknown", "gm-decides")


def test_two_copies_within_the_cache_that_differ(table, forum, post):
    table.close(1)
    table.save(after=1)
    forum.edit(post, *MECHANICS, silent=True)
    table.save(after=2)
    assert finding(table) == ("edit-time-unknown", None, "gm-decides")


def test_a_late_edit_does_not_bring_back_a_superseded_post(table, forum, post):
    second = forum.post("Ann", TEXT)
    table.close(1)
    table.save()
    forum.edit(post, *MECHANICS)
    table.save()
    assert not alarms(table.turn()) and "not affected" in table.report("edits")
    forum.edit(second, TEXT, "Never mind.")
    table.save()
    assert (alarms(table.turn()), verdicts(table.turn())) == (["edited-after-close"], [])


def test_an_old_save_given_too_late_a_time_voids_nothing(table, forum, post):
    forum.wait(days=3)
    old = table.write_pages()
    forum.edit(post, *MECHANICS)
    table.close(1)
    given = forum.now + timedelta(minutes=30)
    table.save(after=60)
    import_pages(table.folder, [old], given)
    assert finding(table) is None and "setup-doubtful" in [found["code"] for found in table.summary()["findings"]]
