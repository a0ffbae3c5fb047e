"""The docs name only files that are there."""

import re

import pytest

from tests.support.paths import ROOT


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.stem)
def test_the_paths_in_a_page_exist(page):
    paths = re.findall(r"`((?:grammar|engine|reports|thread_reader|tests)/[\w./-]*)`", page.read_text("utf-8"))
    assert [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []
