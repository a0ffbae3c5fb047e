"""Writes house rules for a test."""

import pytest

from thread_reader import UserError
from thread_reader.config.rules_loading import load_rules

SWAY = 'add_action = "Sway"\nbelongs_to = "Diplomacy"\naimed_at = "region"\ntarget_number = 12'


def written(home, *changes, extends="mw-alpha", name="Our Rules.toml"):
    path = home / name
    path.write_text(f'extends = "{extends}"\n' + "".join(f"[[change]]\n{change}\n" for change in changes), "utf-8")
    return str(path)


def play_by(table, *changes, **options):
    written(table.home, *changes)
    table.configure('rules = "Our Rules.toml"', **options)


def refusal(path):
    with pytest.raises(UserError) as refused:
        load_rules(str(path)).pack()
    return str(refused.value)
