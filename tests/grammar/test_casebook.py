import re

import pytest

from engine.pack_loading import load_pack
from grammar.notices.reader import read_notices
from tests.support.casebook import describe, posts
from tests.support.paths import DATA
from thread_reader.forums.markup import as_html, body_of

_, *PARTS = re.split(r"(?m)^@@ (.*)\n", (DATA / "notices.txt").read_text("utf-8"))


@pytest.mark.parametrize("post", posts(), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_post_reads_as_its_case_says(post):
    wanted = post.with_suffix(".reading").read_text("utf-8").splitlines()
    assert describe(post.read_text("utf-8"), wanted) == wanted


@pytest.mark.parametrize(
    ("wanted", "text"), list(zip(PARTS[::2], PARTS[1::2], strict=True)), ids=lambda text: text[:30]
)
def test_a_notice_reads_as_its_case_says(wanted, text):
    notices = read_notices(body_of(as_html(text)), load_pack("mw-alpha").vocabulary)
    events = {
        "opens" if notice.event == "titled" else "closes" if notice.ends else notice.event: notice.round
        for notice in reversed(notices)
    }
    found = [f"{event}={events[event] or 'current'}" for event in ("opens", "closes") if event in events]
    assert (" ".join(found) or "nothing") == wanted
