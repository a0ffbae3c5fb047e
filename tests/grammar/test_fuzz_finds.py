"""Damaged pages and posts that once ended in a traceback, or took far too long."""

import pytest

from engine.packs.kingmaker.reading.step_facts import StepFacts
from tests.support.forum import ACTIONS
from thread_reader import check_post
from thread_reader.forums.detect import read_page
from thread_reader.forums.page import Clock


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [('<base href="https://', '<base href="https://['), ('"canonical" href="', '"canonical" href="//[')],
)
def test_a_page_whose_own_address_is_damaged_still_gives_its_posts(forum, sound, damaged):
    forum.post("Ann", "Hail")
    page = read_page(forum.page(ACTIONS, 1).replace(sound, damaged), Clock(forum.now))
    assert [post.author for post in page.posts] == ["Ann"]


def test_a_gms_damaged_link_to_a_new_thread_is_passed_over(table, forum):
    table.open(1)
    forum.post(
        "Gm", "The game continues in a [url=https://forums.example.org\uff1a/showthread.php?73-t]new thread[/url]."
    )
    table.save()
    assert table.summary(1)["round"] == 1


@pytest.mark.parametrize(
    ("start", "figure", "most"),
    [
        ("Withdrawals: 1 BP = 1", ",000 gp for ", 100),
        ("Income\nEconomy: 1d20 + 25 ⇒ (20) + 25 = 45 ", "(5 Wealth\n", 300),
        ("Build a Farm in hex 0710 for 5 BP", ", 4 Labor", 100),
    ],
)
def test_a_kingdoms_figures_are_not_searched_again_for_each_figure(monkeypatch, start, figure, most):
    searches, named = [], StepFacts.named
    monkeypatch.setattr(StepFacts, "named", lambda facts, *names: searches.append(names) or named(facts, *names))
    check_post(start + figure * 200, "kingmaker")
    assert 0 < len(searches) < most
