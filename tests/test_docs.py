"""The docs name only files and headings that are there, and the reference pages leave nothing out."""

import re
from urllib.parse import unquote

import pytest
from pydantic import BaseModel
from typer.main import get_command

from tests.support.paths import ROOT
from thread_reader.cli import app
from thread_reader.config import schema

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def code_spans(name):
    return re.findall(r"`([^`]+)`", prose(ROOT / "docs" / name))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(group, names=()):
    for name, command in getattr(group, "commands", {}).items():
        yield " ".join((*names, name)), command
        yield from commands(command, (*names, name))


def options(command):
    return {name for each in command.params for name in (*each.opts, *each.secondary_opts) if name.startswith("--")}


@every_page
def test_the_paths_in_a_page_exist(page):
    paths = re.findall(r"`((?:grammar|engine|reports|thread_reader|tests)/[\w./-]*)`", page.read_text("utf-8"))
    assert [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []


@every_page
def test_the_links_in_a_page_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / unquote(path) if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_reference_has_every_command():
    spans = code_spans("commands.md")
    names = dict(commands(get_command(app)))
    assert "ruling verdict" in names
    assert [name for name in names if not any(f"{span} ".startswith(f"{name} ") for span in spans)] == []


def test_the_reference_has_every_option_beside_its_command_and_no_other():
    common, *sections = re.split(r"(?m)^## ", prose(ROOT / "docs/commands.md"))
    root, missing = get_command(app), {}
    for name, command in commands(root):
        text = common + "".join(section for section in sections if re.search(f"`{name}[ `]", section))
        if absent := options(command) - set(re.findall(r"--\w[\w-]*", text)):
            missing[name] = absent
    assert missing == {}
    real = options(root).union({"--help"}, *(options(command) for _, command in commands(root)))
    assert set(re.findall(r"--\w[\w-]*", " ".join(code_spans("commands.md")))) == real


def test_the_reference_has_every_key_of_the_config():
    tables = [each for each in vars(schema).values() if isinstance(each, type) and issubclass(each, BaseModel)]
    keys = {key for table in tables if table not in (BaseModel, schema.ConfigFile) for key in table.model_fields}
    assert "post_limit" in keys
    assert keys - set(re.findall(r"\w+", " ".join(code_spans("config.md")))) == set()
