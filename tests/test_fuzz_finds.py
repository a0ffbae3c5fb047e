"""Damaged pages and posts that once ended in a traceback."""

import pytest

from tests.forum import ACTIONS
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
