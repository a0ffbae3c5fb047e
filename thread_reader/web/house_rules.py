"""House rules as forms, and the places on other pages that lead to them."""

import re
from collections.abc import Callable
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from markupsafe import Markup
from werkzeug import Response

from engine.remedies import for_desk
from engine.rules.effects import CHOSEN
from engine.rules.house_rules.actions import takes_new_actions
from engine.rules.house_rules.change import CHANGE_KINDS, KEYS
from engine.rules.house_rules.settings import settings_of
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, in_use
from grammar.lexer.vocabulary import OTHER
from reports.formats.render import render
from reports.gm.rules import change_data, rules_report
from thread_reader.closing.agenda import current_round
from thread_reader.errors import UsageError, UserError
from thread_reader.files import write_bytes
from thread_reader.house_rules.editing import RulesDraft, with_change, without_change
from thread_reader.house_rules.habits import Habit, decline, habits_to_ask_about
from thread_reader.new_game import names_in
from thread_reader.web.desk import desk
from thread_reader.web.forms import done, text, ticked

pages = Blueprint("house_rules", __name__)


def _cells(pack: Pack) -> dict[str, list[tuple[str, str]]]:
    """Returns the columns that a condition or an effect may be about, in groups, each as a form's value and a name."""

    def columns(party: str, table: str) -> list[tuple[str, str]]:
        added_first = sorted(pack.tables[table].value_columns, key=lambda column: not column.added)
        return [(f"{party}: {column.name}", column.name) for column in added_first]

    rules = [rule for rule in pack.actions.values() if not rule.removed]
    cells = {"Of its target": [(CHOSEN, "The choice that the player names")]} if any(r.choices for r in rules) else {}
    for table in sorted({rule.target_table for rule in rules if rule.target_table}, reverse=True):
        cells[f"Of the {pack.tables[table].name_column.name.lower()} that it is aimed at"] = columns("target", table)
    return cells | {
        "Of the realm that acts": columns("actor", REALMS),
        "Of the realm that owns its target": columns("owner", REALMS),
    }


@pages.get("/rules")
def house_rules() -> str:
    """Shows the house rules. The address may hold the keys of a change, to fill its form in."""
    config = desk().folder.config
    number = max(1, request.args.get("from_round", type=int) or current_round(desk().snapshot) or 1)
    # The forms offer what later changes add, too.
    pack, sources = config.pack.in_round(KEYS["from_round"].high), config.rules.sources
    # The report gives the settings by their names in a file, so the page lists those itself.
    report = {**rules_report(config.pack.in_round(number), number=number), "settings": ()}
    return render_template(
        "house_rules.html",
        pack=pack,
        number=number,
        sources=sources,
        changes=[(source, each.key, change_data(each.change, pack)) for source in sources for each in source.written],
        actions=sorted(rule.name for rule in pack.actions.values() if rule.id != OTHER and not rule.removed),
        can_add=takes_new_actions(pack),
        tables=in_use(pack.tables),
        cells=_cells(pack),
        settings=list(settings_of(config.pack.in_round(number)).values()),
        keys=KEYS,
        given=request.args,
        in_effect=Markup(render("rules", report, "html", as_page=False).partition("</p>")[2]),
    )


def _save(draft: RulesDraft) -> Callable[[], None]:
    """Saves the rules, and returns what undoes that."""
    own = draft.rules.sources[-1]
    before = own.path.read_bytes() if own.path.exists() else None
    draft.save()
    desk().config_changed()

    def undo() -> None:
        if own.path.read_bytes() != own.text.encode():
            raise UserError("The house rules have changed again since, so nothing was undone.")
        if before is None:
            without_change(desk().folder.config, own.written[-1].key).save()
        else:
            write_bytes(own.path, before)
        desk().config_changed()

    return undo


def _described(what: str, draft: RulesDraft) -> list[str]:
    change = change_data(draft.change, draft.pack)
    return [f"{what} {change['about']}{'' if change['about'].endswith('?') else '.'}", *change["terms"]]


def _typed(key: str) -> Any:
    """Returns a box's value as a GM would have written it in the file."""
    typed = text(key)
    if key in ("list", "private"):
        return ticked(key)
    if key in KEYS and KEYS[key].type == "names":
        return names_in(typed)
    return int(typed) if key in KEYS and typed.isascii() and typed.isdecimal() and len(typed) < 10 else typed


def _with_labels(message: str, setting: str) -> str:
    """Puts the label of its box in place of each `key` that a mistake's message names, and hides a setting's name."""
    message = re.sub(rf"(?i)(?<=: ){re.escape(setting)}(?= (?:takes|holds) )", "That setting", message)
    return re.sub(r"`(\w+)`", lambda key: f"“{KEYS[key[1]].label}”" if key[1] in KEYS else key[0], message)


@pages.post("/rules/add/<kind>")
def add(kind: str) -> Response:
    if kind not in CHANGE_KINDS:
        abort(404)
    if not text(kind):
        raise UsageError("Choose what to change.")
    entry = {key: _typed(key) for key in (kind, *CHANGE_KINDS[kind], "from_round") if text(key)}
    if kind == "item":
        entry["kind"], _, entry["item"] = text(kind).partition(": ")
    if kind == "remove_column":
        entry["table"], _, entry[kind] = text(kind).partition(": ")
    if ": " in text("column"):
        entry["of"], _, entry["column"] = text("column").partition(": ")
    if kind == "setting" and ": " in text(kind):
        entry["setting"], _, entry["value"] = text(kind).partition(": ")
    try:
        draft = with_change(desk().folder.config, entry)
    except UsageError as error:
        raise UsageError(_with_labels(for_desk(error.message), entry.get("setting", ""))) from None
    first, finals = draft.change.from_round, desk().snapshot.finals
    undo = _save(draft)
    lines = _described(f"Saved, from round {first} on.", draft)
    if any(final >= first for final in finals):
        lines.append("Finalized rounds stay as they are, unless you reopen them.")
    return done(*lines, to=url_for("house_rules.house_rules"), undo=undo)


@pages.post("/rules/take-back")
def take_back() -> Response:
    draft = without_change(desk().folder.config, text("key"))
    undo = _save(draft)
    return done(*_described("Taken back.", draft), undo=undo)


@pages.post("/rules/decline")
def no_house_rule() -> Response:
    decline(desk().folder, text("key")[:200])
    return done("That is no house rule, and you will not be asked again.")


@pages.app_template_global()
def habits(number: int) -> list[Habit]:
    snapshot = desk().snapshot
    return [] if number in snapshot.finals else habits_to_ask_about(desk().folder, snapshot.judged(number))
