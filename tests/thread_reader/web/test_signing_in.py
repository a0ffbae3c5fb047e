"""A shared desk: who gets in, under what name, and what a form may not reach."""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.commands import cli
from tests.support.desk import ADDRESS, Tab, shared_app
from tests.support.games import turn
from thread_reader.errors import UsageError
from thread_reader.sharing.team import Team, shared_address
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

PUBLIC = {"static", "team.sign_in"}
PUBLIC |= {f"public_site.{name}" for name in ("without_slash", "file", "draft_form", "check_draft")}
CLAIMS = {
    "X-Forwarded-For": "127.0.0.1",
    "X-Forwarded-Host": "localhost",
    "X-Forwarded-User": "Gm",
    "X-Real-IP": "127.0.0.1",
    "Forwarded": "for=127.0.0.1",
    "Remote-User": "Gm",
}


@pytest.fixture
def app(table, forum):
    config = table.home / "config.toml"
    config.write_text(config.read_text().replace('["Gm"]', '["Gm", "Hal", "Ivy"]'))
    table.open(1)
    forum.post("Ann", turn(*["[Mil] Raise a unit"] * 7))
    table.close(1)
    table.save()
    return shared_app(table)


@pytest.fixture
def team(app):
    return app.extensions["desk"].team


def using(app, link):
    tab = Tab(app)
    tab.client.post(link, headers={"Origin": ADDRESS})
    return tab


@pytest.fixture
def gm(app, team):
    return using(app, team.invite("Gm"))


def is_in(tab):
    return {tab.client.get(path).status_code for path in ("/progress", "/team")} == {200}


def link_from(tab, name):
    return re.search(r"https://\S+", tab.open("/team").press(f"Invite {name}").text(".said"))[0]


def test_every_route_is_closed_unless_it_is_listed_here(app, table):
    app.add_url_rule("/added-later", "added_later", lambda: "Lakes")
    client, urls, walked = app.test_client(), app.url_map.bind(""), set()
    client.set_cookie("gm", "0", domain="game.example.org")
    for rule in (rule for rule in app.url_map.iter_rules() if rule.endpoint not in PUBLIC):
        values = {name: min(getattr(kind, "items", [1])) for name, kind in rule._converters.items()}
        for method in rule.methods:
            path = urls.build(rule.endpoint, values, method)
            for host in ("game.example.org", "127.0.0.1:8642"):
                form = {"token": app.extensions["desk"].token}
                reply = client.open(path, method=method, headers=CLAIMS | {"Host": host}, data=form)
                assert (reply.status_code, "Lakes" in reply.text) == (403, False), (method, path)
        walked.add(rule.endpoint)
    assert walked | PUBLIC == set(app.view_functions)
    for path in ("/nothing", "/static/../settings", "/static/%2e%2e/app.py", "/public/../team", "/public/..%2fteam"):
        assert client.get(path).status_code in (403, 404), path
    assert client.get("/", headers={"Host": "other.example.org"}).status_code == 421


def test_a_link_outlasts_previews_and_works_once(app, team):
    link = team.invite("hal")
    preview = Tab(app).open(link)
    assert preview.text("button") == "Sign in as Hal" and not is_in(preview)
    assert preview.client.post(link, headers={"Origin": "https://other.example.org"}).status_code == 400
    cookie = preview.client.post(link).headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and all(flag in cookie for flag in ("Secure", "HttpOnly", "SameSite=Lax"))
    assert is_in(preview) and "Signed in as Hal" in preview.open(link).text("header")
    assert not is_in(using(app, link))
    assert "no longer works" in Tab(app).open(link).text()


def test_links_expire_or_are_replaced_and_a_browser_stays_in_while_it_visits(app, team, gm, table, forum):
    replaced, expired = team.invite("Hal"), team.invite("Hal")
    assert not is_in(using(app, replaced))
    forum.wait(days=2, minutes=1)
    assert not is_in(using(app, expired))
    gm.client.application = shared_app(table)
    for days, stays in ((27, True), (29, True), (31, False)):
        forum.wait(days=days)
        assert is_in(gm) == stays


def test_rulings_carry_the_signed_in_name(app, gm, table):
    hal = using(app, link_from(gm, "Hal"))
    hal.client.set_cookie("gm", "2", domain="game.example.org")
    hal.open("/round/1").press("Allow it", gm="Ivy")
    assert [ruling["gm"] for ruling in table.summary()["rulings"]] == ["Hal"]


def test_a_form_needs_its_own_browsers_token_and_the_shared_origin(app, gm):
    hal = using(app, link_from(gm, "Hal"))
    action, data = hal.open("/team").form("Invite Ivy")
    assert gm.client.post(action, data=data).status_code == 400
    assert hal.client.post(action, data=data, headers={"Origin": "http://game.example.org"}).status_code == 400
    assert hal.client.post(action, data=data, headers={"Origin": ADDRESS}).status_code == 303


def test_revoking_ends_a_gms_browsers_and_the_links_that_they_made(app, gm):
    hal = using(app, link_from(gm, "Hal"))
    ivy, spare = using(app, link_from(hal, "Ivy")), link_from(hal, "Gm")
    assert "Still signed in by a link from Hal: Ivy" in gm.open("/team").press("Revoke Hal").text(".said")
    assert [is_in(tab) for tab in (gm, hal, ivy, using(app, spare))] == [True, False, True, False]


def test_a_copy_of_the_cookie_is_useless_after_signing_out(app, gm):
    copy = Tab(app)
    cookie = gm.client.get_cookie("__Host-desk", "game.example.org")
    copy.client.set_cookie(cookie.key, cookie.value, domain=cookie.domain)
    assert is_in(copy)
    assert "signed out" in gm.open("/team").press("Sign out").text()
    assert not is_in(copy)


def test_a_gm_taken_off_the_list_is_out_for_good(app, gm):
    hal = using(app, link_from(gm, "Hal"))
    assert "must stay among the GMs" in gm.open("/settings").press("Save", gms="Hal").text(".said")
    gm.open("/settings").press("Save", gms="Gm").press("Undo")
    assert "Hal" in gm.open("/team").text() and not is_in(hal)


def test_no_file_holds_a_link_and_a_backup_holds_nothing_of_signing_in(app, team, gm, table, tmp_path_factory):
    secret = link_from(gm, "Hal").rpartition("/")[2].encode()
    assert not [path for path in table.home.glob("game.*") if secret in path.read_bytes()]
    action, data = gm.open("/settings").form("Download a backup")
    backup = gm.client.post(action, data=data).data
    with closing(sqlite3.connect(team.sign_ins.path)) as kept:
        hidden = [team.sign_ins.setting("cookie key"), *(row[0] for row in kept.execute("SELECT digest FROM sign_ins"))]
    assert len(hidden) == 3 and not any(each.encode() in backup for each in hidden)
    home = tmp_path_factory.mktemp("restored")
    (home / "game.sqlite").write_bytes(backup)
    with closing(sqlite3.connect(home / "game.sqlite")) as restored:
        assert restored.execute("SELECT count(*) FROM copies").fetchone()[0] > 0
    gm.client.post("/settings/backup", data=data)
    assert not (table.home / "backups").exists()


def test_no_form_reaches_the_machines_files_or_network(gm, table, forum):
    config, note = table.home / "config.toml", table.home / "note.json"
    before = config.read_text()
    for button, typed in (
        ("Save these", {"polling.drop_folder": str(table.home)}),
        ("Save", {"dice": "https://other.example.org/showthread.php?9-Dice"}),
        ("Add the address", {"url": f"discord://123456789012345678/abcdefghijklmnopqrstuvwxyz?template={note}"}),
        ("Add the address", {"url": f"mailtos://ann:pw@example.org?to=a@example.org;%70gpkey={note}"}),
        ("Add the address", {"url": "mailtos://ann:pw@example.org?smtp=localhost"}),
        ("Add the address", {"url": "https://localhost/hook"}),
        ("Add the address", {"url": "https://hooks.example.org/a json://localhost/hook"}),
    ):
        assert "On a shared desk" in gm.open("/settings").press(button, typed=typed).text(".said"), typed
    assert config.read_text() == before
    for button, typed in (
        ("Save these", {"polling.interval_minutes": "20"}),
        ("Save", {"dice": forum.url("9")}),
        ("Add the address", {"url": "https://discord.com/api/webhooks/123456789012345678/abcdefghij?thread_id=12"}),
        ("Add the address", {"url": "mailtos://ann:pw@example.org?to=bo@example.org"}),
    ):
        assert "are saved" in gm.open("/settings").press(button, typed=typed).text(".said"), typed


def test_a_desk_that_is_not_shared_has_no_sign_in(table):
    client = create_app(Desk(table.home / "config.toml")).test_client()
    assert [client.get(path).status_code for path in ("/sign-in/x", "/team", "/public/")] == [404] * 3
    assert client.get("/", headers={"Host": "game.example.org"}).status_code == 421


@pytest.mark.parametrize(
    "typed",
    ["http://a.example", "a.example", "", "https://", "https://a.example/game", "https://u@a.example", "https://a:b"],
)
def test_only_a_bare_https_address_is_shared(typed):
    with pytest.raises(UsageError, match=r"like https://game\.example\.org"):
        shared_address(typed)


def test_an_address_is_kept_as_browsers_write_it():
    assert shared_address(" HTTPS://Game.Example.org:443/ ") == ADDRESS
    assert shared_address("https://spél.example:8443") == "https://xn--spl-cma.example:8443"


def test_the_terminal_invites_lists_and_revokes_while_the_desk_runs(table):
    team = Team(table.home / "config.toml", ADDRESS)
    tab = Tab(create_app(Desk(table.home / "config.toml", team=team)))
    tab.client.post(cli("team", "invite", "gm", cwd=table.home).stdout.strip())
    assert tab.client.get(f"{ADDRESS}/team").status_code == 200
    assert "Gm: A browser signed in by a link from the terminal" in cli("team", "list", cwd=table.home).stdout
    cli("team", "revoke", "Gm", cwd=table.home)
    assert tab.client.get(f"{ADDRESS}/team").status_code == 403
