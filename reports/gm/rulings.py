"""The GM's rulings in words. For GMs only: they give secret actions and private rolls away."""

import re
from datetime import datetime
from typing import Any

from engine.findings import KINDS
from engine.ledger.sheets import as_value
from engine.rules.table_schema import REGIONS
from engine.rulings import EDIT_CODES, NO_ACTION, UNPLACED, Ruling
from engine.setup import Setup
from engine.turns.apply_rulings import order_name
from grammar.inflection import listed
from grammar.markup.body import Body, Line
from grammar.reading import Roll
from grammar.tagged.reader import read_post

# What settling a question means, by its code and the kind of ruling.
_OUTCOMES = {
    ("strike-unclear", "waive"): "nothing is struck out in {who} orders.",
    ("quote-unclear", "waive"): "the orders in {who} post are their own.",
    ("quote-unclear", "uphold"): "the orders in {who} post are only quoted.",
    ("private-text", "waive"): "all players can see {who} post.",
    ("private-text", "uphold"): "the text in {who} post that may be private is kept from the players.",
    ("posted-after-close", "waive"): "{who} late post counts.",
    ("posted-after-close", "uphold"): "{who} post is too late.",
    ("post-deleted", "waive"): "{who} deleted post counts.",
    ("post-deleted", "uphold"): "{who} deleted post is withdrawn.",
    ("unread-line", "waive"): "{who} “{line}” is no action.",
    ("reading-guessed", "waive"): "{who} “{line}” is read rightly.",
}


def verdict_words(text: str) -> str:
    """Returns a text with the verdicts in it as a GM would say them."""
    return text.replace("gm-decides", "yours to decide").replace("great-success", "great success")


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
    if table and terms["value"] == []:
        return f"{table.name} lists {', '.join(terms['key'])}, with nothing under {column}, {when}."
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
    shown = "the dice showed" if roll.faces[1:] else "the die showed"
    faces = f" ({shown} {listed(map(str, roll.faces))})" if roll.faces and [*roll.faces] != [roll.total] else ""
    return f"{roll.label or f'roll {ruling.code}'}: {roll} = {roll.total}{faces}."


def _words_ruled_on(ruling: Ruling, setup: Setup) -> str | None:
    """Returns a ruling's line or, of a paragraph with several orders, the words of the one that it is about."""
    line, nth, read_as = ruling.anchor.line, ruling.anchor.nth, tuple(ruling.read_as or ())
    if not line or len(read_as) < 2 or ruling.kind == "reading":
        return line
    actions = read_post(Body((Line(line),)), setup.pack_for(ruling.round).vocabulary).actions
    return actions[nth].own_text if tuple(map(order_name, actions)) == read_as else line


def _finding_text(ruling: Ruling, line: str | None) -> str:
    who = ruling.player or "the round"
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
    if words := _OUTCOMES.get((str(ruling.code), ruling.kind)):
        return words.format(who=f"{who}'s", line=line)
    if ruling.player is None and line:
        return f"you have taken note of “{line}”"
    subject = f"{who}'s “{line}”" if line else f"{who}'s turn"
    meaning = kind.meaning if (kind := KINDS.get(str(ruling.code))) else ruling.code
    if upheld:
        return f"the objection to {subject} stands. It was: {meaning}"
    return f"{subject} may stand, and you have noted this: {meaning}"


def _question_in(text: str) -> str:
    """Returns a question without the hints that follow it, or what holds only until it is answered."""
    found = re.match(r"(?:“[^”]*”|[^“?])*\?", text)
    return re.sub(r"Until you answer, [^.]*\. |They do not count until you answer\. ", "", found[0] if found else text)


def ruling_text(ruling: Ruling, setup: Setup) -> str:
    who, line, value = ruling.player or "everyone", _words_ruled_on(ruling, setup), ruling.value
    if ruling.kind in ("deadline", "war-deadline"):
        what = "the round closes" if ruling.kind == "deadline" else "war orders are due"
        return f"{what} for {who} at {setup.when(datetime.fromisoformat(value))}."
    if ruling.kind == "ledger":
        return _entry_text(ruling, setup.in_round(ruling.round))
    if ruling.kind in ("modifier", "found", "army", "roll"):
        return _terms_text(ruling, setup)
    read_as = "no action" if value.casefold() == NO_ACTION else f"“{value}”"
    order = f" ({ruling.read_as[ruling.anchor.nth]})" if ruling.read_as else ""
    which = order if len(set(ruling.read_as or ())) > 1 else ""
    texts = {
        "verdict": f"{who}'s “{line}”{which} is ruled: {verdict_words(value)}.",
        "reading": f"{who}'s “{ruling.added_words or ruling.code or line}” is read as {read_as}.",
        "bonus": f"bonus actions for {who}: {value}.",
        "hand-over": f"{who}'s realm is played by {value} from round {ruling.round} on.",
        "retire": f"{who}'s realm is out of play from round {ruling.round} on.",
        "secret": f"{who}'s secret action is “{value}”.",
        "confirm": f"ruling {ruling.code} is confirmed for {who}'s “{value or line}”{order}.",
        "answer": f"{_question_in(line or str(ruling.code))} The answer is: {value}.",
    }
    replaced = "".join(f" It takes the place of ruling {number}'s verdict." for number in ruling.replaces)
    return (texts.get(ruling.kind) or _finding_text(ruling, line)) + replaced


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
