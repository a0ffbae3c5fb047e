import subprocess
import sys
from datetime import timedelta

import pytest

from tests.support.games import turn
from thread_reader.times import utc_now


@pytest.mark.parametrize("software", ["vbulletin", "invision"])
def test_the_bookmarklet_saves_dated_pages_and_the_checklist_ticks_them_off(live, forum, tab, software):
    forum.software, forum.now = software, utc_now().replace(second=0) - timedelta(days=9)
    live.configure()
    live.open(1)
    for player in range(4):
        forum.post(f"Zoë {player}", turn("[Mil] Raise a unit"))
    live.close(1)
    live.save(after=1)
    forum.now, downloads = utc_now(), live.home / "Downloads"
    downloads.mkdir()
    command = [sys.executable, "-m", "thread_reader", "checklist", "--no-open", "--downloads", downloads]
    with subprocess.Popen(
        command, cwd=live.home, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as waiting:
        try:
            assert any("Waiting for pages" in line for line in waiting.stderr)
            checklist = (live.home / "checklist.html").as_uri()
            tab.goto(checklist)
            assert tab.inner_text("h2") == "2 left to save"
            button, links = (
                tab.get_attribute(".button", "href"),
                tab.eval_on_selector_all("ul a", "all => all.map(a => a.href)"),
            )
            for link in links:
                tab.goto(link)
                with tab.expect_download() as download:
                    tab.evaluate("address => { location.href = address }", button)
                download.value.save_as(downloads / download.value.suggested_filename)
            assert waiting.wait(60) == 0
        finally:
            waiting.kill()
    tab.goto(checklist)
    assert tab.inner_text("h2") == "All saved"
    summary = live.summary()
    assert (len(summary["turns"]), summary["needs_gm"]) == (4, [])
    assert "show no change after the close" in live.report("edits")


def test_the_bookmarklet_refuses_a_page_that_turned_in_place(live, forum, tab):
    from thread_reader.importing.checklist import bookmarklet

    live.open(1)
    tab.goto(forum.url(71))
    tab.evaluate("history.pushState(null, '', '?71-t/page2')")
    with tab.expect_event("dialog") as dialog:
        tab.evaluate("address => { setTimeout(() => { location.href = address }) }", bookmarklet())
    assert "reload this page" in dialog.value.message
