from datetime import UTC, datetime

import pytest

from thread_reader.importing.copied_page import split_page

HEADS = [
    "{0}\nAdvanced Member\n\n{0}\nMembers\n1.2k\nAuthor\nPopular Post\nPosted {1} (edited)",
    "{0}\nPosted {1}\n{0}\nMembers\n120 posts\nPosted {1}",
    "{0}\nMembers\n120\n{1}{1}",
]


@pytest.mark.parametrize("head", HEADS)
def test_a_copied_page_of_invision_gives_each_post_once(head):
    posts = [("Ann", "2025-01-06 13:00 UTC", "[Mil] Raise a unit"), ("Bo", "2025-01-07 09:00 UTC", "[Ind] Hoard")]
    text = "\n".join(f"{head.format(author, at)}\n{words}\nQuote" for author, at, words in posts)
    found = split_page(text, [], UTC, datetime(2025, 2, 1, tzinfo=UTC))
    assert [(post.author, post.posted_at.hour, post.text.split("\n")[0]) for post in found] == [
        ("Ann", 13, "[Mil] Raise a unit"),
        ("Bo", 9, "[Ind] Hoard"),
    ]
