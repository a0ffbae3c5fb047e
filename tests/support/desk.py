"""Drives the desk, through Flask's test client or as a real server."""

import re
import subprocess
import sys
from contextlib import contextmanager

from bs4 import BeautifulSoup

from thread_reader.sharing.team import Team
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

ADDRESS = "https://game.example.org"
HOSTILE = '<img src=x onerror=alert(1)>"><script>x</script>'


@contextmanager
def served(home, *words):
    command = [sys.executable, "-m", "thread_reader", *words, "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE, text=True) as desk:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", desk.stderr.readline())[0]
            desk.terminate()
            assert desk.wait(60) == 0
            assert "Traceback" not in desk.stderr.read()
        finally:
            desk.kill()


def shared_app(table, address=ADDRESS):
    """Returns a shared desk on the forum's clock. Its test clients ask at that address."""
    config, clock = table.home / "config.toml", table.folder.clock
    app = create_app(Desk(config, clock=clock, team=Team(config, address, clock)))
    app.config |= {"SERVER_NAME": address.removeprefix("https://"), "PREFERRED_URL_SCHEME": "https"}
    return app


def stop_workers(app):
    app.extensions["public work"].files.stop()
    app.extensions["public work"].drafts.stop()


class Tab:
    """Fills in the forms that a page really has."""

    def __init__(self, app):
        self.client = app.test_client()

    def _shown(self, reply):
        assert reply.status_code < 500, reply.text
        self.reply, self.page = reply, BeautifulSoup(reply.text, "lxml")
        return self

    def open(self, path="/"):
        return self._shown(self.client.get(path, follow_redirects=True))

    def text(self, selector="main"):
        return " ".join(" ".join(each.get_text(" ") for each in self.page.select(selector)).split())

    def form(self, label, nth=0):
        button = [b for b in self.page.select("form button") if b.get_text(" ").strip().endswith(label)][nth]
        form, data = button.find_parent("form"), {}
        for field in form.select("input[name], textarea[name], select[name]"):
            option = field.select_one("option[selected]") or field.select_one("option")
            value = option.get("value", option.text) if option else field.get("value", field.text or "")
            if field.get("type") != "file" and (
                field.get("type") not in ("checkbox", "radio") or field.has_attr("checked")
            ):
                data.setdefault(field["name"], []).append(value)
        return form["action"], data | ({button["name"]: button["value"]} if button.get("name") else {})

    def press(self, label, nth=0, typed=None, **more):
        action, data = self.form(label, nth)
        return self._shown(self.client.post(action, data=data | (typed or {}) | more, follow_redirects=True))
