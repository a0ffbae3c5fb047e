import pytest

from engine.evidence.coverage import deleted_posts, gaps
from tests.support.forum import ACTIONS
from thread_reader.demo.forum import vbulletin_page
from thread_reader.importing.pages import import_pages


def save(table, *numbers):
    forum = table.forum
    forum.wait(hours=1)
    for number in numbers:
        path = table.home / f"{number}.html"
        path.write_text(vbulletin_page(ACTIONS, "Lakes", forum.threads[ACTIONS][::-1], number, 5, forum.now), "utf-8")
        assert import_pages(table.folder, [path], forum.now).pages == 1


def post(forum, count):
    return [forum.post("Ann", "Hello") for _ in range(count)]


def seen(table):
    """Returns the missing pages, the pages that new posts will reach, and the deleted posts."""
    copies = table.folder.snapshot().game.evidence.copies
    *missing, end = gaps(str(ACTIONS), copies)
    return [gap.pages for gap in missing], end.pages, list(deleted_posts(copies))


@pytest.mark.parametrize("count", [4, 6, 10, 11, 13])
def test_a_thread_saved_newest_first_lacks_nothing(table, forum, count):
    post(forum, count)
    for _ in range(2):
        save(table, *range(1, forum.pages(ACTIONS) + 1))
        assert seen(table) == ([], (1,), [])


@pytest.mark.parametrize(
    ("saved", "missing", "end"), [((1, 3), [(2,)], (1,)), ((1,), [(2, 3)], (1,)), ((3,), [], (1, 2))]
)
def test_a_page_that_is_really_missing_is_named(table, forum, saved, missing, end):
    post(forum, 13)
    save(table, *saved)
    assert seen(table) == (missing, end, [])


def test_posts_pushed_to_a_page_that_was_saved_earlier_are_missing(table, forum):
    post(forum, 8)
    save(table, 2)
    post(forum, 2)
    save(table, 1)
    assert seen(table) == ([(2,)], (1,), [])


@pytest.mark.parametrize("index", [0, 5, 7, 10])
def test_a_deletion_shows_across_both_orders(table, forum, index):
    gone = post(forum, 11)[index]
    table.save()
    forum.delete(gone)
    save(table, 1, 2)
    assert seen(table)[::2] == ([], [str(gone)])
