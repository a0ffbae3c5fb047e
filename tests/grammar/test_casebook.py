import re

import pytest

from engine.pack_loading import load_pack
from grammar.notices.reader import read_notices
from tests.support.cases import CASES
from tests.support.paths import DATA
from thread_reader import check_post
from thread_reader.forums.markup import as_html, body_of
from training.score import misses

_, *PARTS = re.split(r"(?m)^@@ (.*)\n", (DATA / "notices.txt").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_post_reads_as_its_case_says(case):
    report = check_post(case.text, case.pack)
    found = list(misses(case, report["actions"]))
    if case.is_misread:
        assert found, "It is read right now, so take “misread” out of its .reading file."
    else:
        assert found == []
    assert case.scores in (None, report["scores"])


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
