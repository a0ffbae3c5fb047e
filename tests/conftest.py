import gc
import os
import shutil
from functools import partial
from unittest.mock import patch

import pytest
from flask import Flask
from hypothesis import settings
from jinja2 import FileSystemBytecodeCache

from tests.support.forum import Forum, serve_forum
from tests.support.games import Table

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compile_the_desks_templates_once(tmp_path_factory):
    """Most tests make a desk of their own, and each would compile every page anew."""
    cache = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with patch.object(Flask, "jinja_environment", partial(Flask.jinja_environment, bytecode_cache=cache)):
        yield


@pytest.fixture
def forum():
    return Forum()


@pytest.fixture
def table(tmp_path, forum):
    return Table(tmp_path, forum)


@pytest.fixture
def live(tmp_path, forum):
    """A table whose forum answers on loopback."""
    server = serve_forum(forum)
    yield Table(tmp_path, forum)
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*quiet, "--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    """A page in Chromium that may use the clipboard."""
    yield browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    for context in browser.contexts:
        context.close()


def pytest_collection_finish():
    # As in a command, looking often for cycles among so many objects that stay would find nothing.
    gc.freeze()
    gc.set_threshold(100_000)
