"""The rules in effect as a report, and the reference pages that are made of it."""

from pathlib import Path

from engine.pack_loading import pack_names
from engine.rules.pack import Pack
from reports.formats.render import render
from reports.gm.rules import rules_report
from thread_reader.config.rules_loading import Rules, load_rules
from thread_reader.files import write_bytes


def rules_text(rules: Rules, pack: Pack, number: int | None, form: str) -> str:
    """Renders the rules in a round or, with no round, once every change has started."""
    if number is None and pack.later:
        number = max(pack.later)
    return render("rules", rules_report(pack.in_round(number or 1), rules.changes, number), form)


def reference(name: str) -> str:
    rules = load_rules(name)
    return rules_text(rules, rules.pack(), None, "markdown")


def write_reference(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    pages = {folder / f"{name}.md": reference(name) for name in pack_names()}
    for path, text in pages.items():
        write_bytes(path, text.encode())
    return list(pages)
