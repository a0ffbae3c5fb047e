"""The players' side of a shared desk: the live site, the draft's form and its limits."""

import os
from contextlib import ExitStack

import pytest

from tests.support.desk import HOSTILE, Tab, shared_app, stop_workers
from tests.support.games import turn
from thread_reader.sharing.worker import BusyError, Worker, WorkerError
from thread_reader.site.pages import Site
from thread_reader.web import public_site

DRAFT = {"player": "Ann", "draft": turn("[Mil] Raise a unit", f"[Dip] Host {HOSTILE}")}


@pytest.fixture
def app(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 14 - 15"))
    table.save()
    yield (app := shared_app(table))
    stop_workers(app)


def test_the_site_is_the_published_one_and_follows_the_game(app, table, forum):
    client = app.test_client()
    # Anything that took the GMs' lock would fail.
    app.extensions["desk"].lock = None
    for name, content in Site(table.folder, table.folder.snapshot(), has_form=True).items():
        assert client.get(f"/public/{name}").data == content, name
    assert "Bo" not in (front := client.get("/public", follow_redirects=True)).text
    assert client.get("/public/", headers={"If-None-Match": front.headers["ETag"]}).status_code == 304
    forum.post("Bo", turn("[Mil] Raise a unit"))
    table.save()
    assert "Bo" in client.get("/public/").text
    for name in ("config.toml", "game.sqlite", "..", "%00"):
        assert client.get(f"/public/{name}").status_code == 404
    (table.home / "config.toml").write_text("[game")
    broken = client.get("/public/")
    assert broken.status_code == 500 and "config" not in broken.text


def test_a_draft_is_checked_with_no_account_and_a_refusal_keeps_what_was_typed(app, table, monkeypatch):
    stored = table.folder.database.path.read_bytes()
    tab = Tab(app).open("/public/check")

    def check(**typed):
        reply = tab._shown(tab.client.post("/public/check", data=DRAFT | typed)).reply
        assert tab.text("textarea") == " ".join((DRAFT | typed)["draft"].split()) and not tab.page.select("main img")
        return reply.status_code

    assert check() == 200 and "Raise a unit" in tab.text("#answer")
    assert check(player="Zed") == 422 and "Zed" in tab.text("[role=alert]")
    assert check(draft="é " * 15_001) == 413 and "30,000" in tab.text("[role=alert]")
    assert tab.client.post("/public/check", data=DRAFT | {"draft": "x" * 500_000}).status_code == 413
    with monkeypatch.context() as patch:
        patch.setattr(public_site, "DRAFT_SECONDS", 0)
        late = tab.client.post("/public/check", data=DRAFT | {"draft": "We march north. " * 1500})
    assert late.status_code == 503 and "took too long" in late.text and "We march north." in late.text
    assert check() == 200
    assert table.folder.database.path.read_bytes() == stored


def test_a_full_queue_or_too_many_drafts_are_refused_and_the_gms_go_on(app, monkeypatch):
    monkeypatch.setattr(public_site, "REFUSAL_SECONDS", 0)
    work, gm, player = app.extensions["public work"], Tab(app), app.test_client()
    gm.client.post(app.extensions["desk"].team.invite("Gm"))
    work.drafts = Worker(dict, places=0)
    replies = [player.post("/public/check", data=DRAFT, headers={"X-Forwarded-For": f"10.0.0.{n}"}) for n in range(121)]
    assert [reply.status_code for reply in replies] == [503] * 120 + [429]
    assert all("Raise a unit" in reply.text and HOSTILE not in reply.text for reply in replies[-2:])
    assert [work.admits_draft("one browser") for _ in range(21)] == [True] * 20 + [False]
    assert sum(work.admits_draft(f"browser {n}") for n in range(200)) == 300 - 120 - 20
    assert "Ann" in gm.open("/round/1").text()


def pid(_):
    return os.getpid()


def hang(_):
    while True:
        pass


def die(_):
    os._exit(1)


def test_a_worker_outlives_a_faulty_job_and_is_replaced_after_a_slow_or_deadly_one():
    worker = Worker(dict, places=1)
    with ExitStack() as stack:
        stack.callback(worker.stop)
        stack.enter_context(worker.turn())
        with pytest.raises(BusyError):
            stack.enter_context(worker.turn())
        pids = [worker.run(pid, 600)]
        for job, seconds, error in ((dict.popitem, 600, WorkerError), (hang, 0, TimeoutError), (die, 600, WorkerError)):
            with pytest.raises(error):
                worker.run(job, seconds)
            pids.append(worker.run(pid, 600))
    assert pids[0] == pids[1] and len({os.getpid(), *pids}) == 4
