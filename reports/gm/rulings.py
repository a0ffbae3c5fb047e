"""The GM's rulings in words. For GMs only: they give secret actions and private rolls away."""

from datetime import datetime
from typing import Any

from engine.ledger.sheets import as_value
from engine.rules.table_schema import REGIONS
from engine.rulings import EDIT_CODES, NO_ACTION, UNPLACED, Ruling
from engine.setup import Setup
from grammar.reading import Roll


def _cell(table: str, column: str, value: object, setup: Setup) -> tuple[str, str]:
    """Returns a column's name and a value in it, as text. The game's rules may have lost the column since."""
    shape = setup.pack.tables[table].columns.get(column) if table in setup.pack.tables else None
    return (shape.name, shape.write(as_value(value))) if shape else (column, str(value))


def _entry_text(ruling: Ruling, setup: Setup) -> str:
    terms = ruling.terms
    column, value = _cell(terms["table"], terms["column"], terms["value"], setup)
    becomes = "is unknown" if terms["value"] is None else f"is {value}"
    change = f"changes by {int(value):+}" if terms["add"] else becomes
    when = "after the results" if terms["after"] else "as the round opens"
    table = setup.pack.tables.get(terms["table"])
    if table and terms["column"] == table.key_columns[0].id:
        return f"in {table.name}, {terms['key'][0]} is called {value} from round {ruling.round} on."
    return f"in {table.name if table else terms['table']}, {column} of {', '.join(terms['key'])} {change} {when}."


def _terms_text(ruling: Ruling, setup: Setup) -> str:
    who, terms = ruling.player or "everyone", ruling.terms
    if ruling.kind == "modifier":
        where = f" in region {terms['region']}" if terms["region"] else ""
        return f"{who} has {terms['value']:+} ({terms['name']}) on: {terms['on']}{where}."
    if ruling.kind == "found":
        cells = "; ".join(": ".join(_cell(REGIONS, name, value, setup)) for name, value in terms["cells"].items())
        values = f" ({cells})" if cells else ""
        words = f": “{terms['text']}”" if terms.get("text") else ""
        return f"{who}'s “{ruling.anchor.line}” finds region {terms['region']}{values}{words}."
    if ruling.kind == "army":
        values = "; ".join(f"{name}: {value or 'the shortest'}" for name, value in terms["set"].items())
        return f"{who}'s army for region {terms['region']} has {values}."
    roll = Roll(**terms)
    faces = f" (dice {', '.join(map(str, roll.faces))})" if roll.faces else ""
    return f"{roll.label or 'roll'} ({ruling.code}): {roll} = {roll.total}{faces}."


def _finding_text(ruling: Ruling) -> str:
    who, line = ruling.player or "the round", ruling.anchor.line
    if ruling.code in EDIT_CODES:
        outcomes = {"waive": "is allowed", "uphold": "voids the post"}
        return f"{who}'s edit {outcomes.get(ruling.kind, 'is set aside, and the earlier text counts')}."
    if ruling.code == UNPLACED:
        return f"ruling {ruling.value} no longer applies."
    upheld = ruling.kind == "uphold"
    if ruling.code == "no-post":
        return f"{who}'s absence {'counts' if upheld else 'is excused'}."
    if ruling.code == "modifier-unexplained" and ruling.value.startswith("{"):
        answer = "refused" if upheld else "allowed"
        return f"{who}'s bonus of {ruling.terms['bonus']:+} on “{line}”, and on later rolls of its kind, is {answer}."
    finding = f"the finding “{str(ruling.code).replace('-', ' ')}”"
    subject = f"{who}’s “{line}”" if line else who
    return f"{finding} on {subject} is {'upheld' if upheld else 'waived'}."


def ruling_text(ruling: Ruling, setup: Setup) -> str:
    who, line, value = ruling.player or "everyone", ruling.anchor.line, ruling.value
    if ruling.kind in ("deadline", "war-deadline"):
        what = "the round closes" if ruling.kind == "deadline" else "war orders are due"
        return f"{what} for {who} at {setup.when(datetime.fromisoformat(value))}."
    if ruling.kind == "ledger":
        return _entry_text(ruling, setup.in_round(ruling.round))
    if ruling.kind in ("modifier", "found", "army", "roll"):
        return _terms_text(ruling, setup)
    read_as = "no action" if value.casefold() == NO_ACTION else f"“{value}”"
    order = f" ({ruling.read_as[ruling.anchor.nth]})" if ruling.read_as else ""
    texts = {
        "verdict": f"{who}'s “{line}”{order if len(set(ruling.read_as or ())) > 1 else ''} is ruled: {value}.",
        "reading": f"{who}'s “{ruling.code or line}” is read as {read_as}.",
        "bonus": f"bonus actions for {who}: {value}.",
        "hand-over": f"{who}'s realm is played by {value} from round {ruling.round} on.",
        "retire": f"{who}'s realm is out of play from round {ruling.round} on.",
        "secret": f"{who}'s secret action is “{value}”.",
        "confirm": f"ruling {ruling.code} is confirmed for {who}'s “{value or line}”{order}.",
        "answer": f"“{line or ruling.code}” is answered: {value}.",
    }
    replaced = "".join(f" It takes the place of ruling {number}'s verdict." for number in ruling.replaces)
    return (texts.get(ruling.kind) or _finding_text(ruling)) + replaced


def rulings_of(number: int, setup: Setup) -> list[dict[str, Any]]:
    return [
        {
            "id": str(r.id),
            "kind": r.kind,
            "player": r.player,
            "gm": r.gm,
            "reason": r.reason,
            "text": ruling_text(r, setup),
        }
        for r in setup.rulings
        if r.round == number
    ]
