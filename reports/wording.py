"""The few phrases that all the reports share."""

import re
from datetime import datetime

from engine.findings import Finding
from engine.judged import JudgedAction, JudgedTurn, News
from engine.owed import Sum
from engine.rulings import EDIT_CODES, NO_ACTION, Ruling
from engine.setup import Setup
from engine.sheets import as_value
from grammar.reading import Roll


def place(judged: JudgedAction) -> str | None:
    """Such as "trading post 2 in region 14", or "north of region 9"."""
    action, site = judged.entry.action, judged.entry.rule.site
    if action.region is None:
        return action.direction
    if site is None:
        return f"region {action.region}"
    if action.slot:
        return f"{site} {action.slot} in region {action.region}"
    harder = judged.entry.rule.harder.get("word")
    return (
        f"the {harder} in region {action.region}"
        if harder and harder in action.deed.casefold()
        else f"a {site} in region {action.region}"
    )


def label(judged: JudgedAction) -> str:
    """An action as anyone may see it."""
    return judged.entry.veil.name if judged.entry.veil else true_label(judged)


def true_label(judged: JudgedAction) -> str:
    """An action in a few words: its name and target, or else the player's own. It gives a secret action away."""
    rule, action = judged.entry.rule, judged.entry.action
    if rule.secret:
        return rule.name
    if rule.target != "none" and (where := place(judged)):
        return f"{rule.name}, {where}"
    deed = action.deed if len(action.deed) <= 80 else f"{action.deed[:79]}…"
    if rule.attribute is None:
        return deed or rule.name
    return f"{rule.name} (“{deed}”)" if len(deed.split()) > 3 else rule.name


def section(finding: Finding, turn: JudgedTurn) -> str | None:
    """The rulebook's section behind a finding: the action's own where its target number is the point."""
    if finding.action and finding.code in ("target-missed", "false-claim", "roll-missing"):
        entry = turn.actions[finding.action - 1].entry
        return (entry.veil or entry.rule).section
    return turn.turn.pack.sections.get(finding.code)


def line(finding: Finding, turn: JudgedTurn) -> str | None:
    if finding.line or finding.post or not finding.actions:
        return finding.line
    return turn.actions[finding.actions[0] - 1].entry.action.text


def sum_text(made: Sum) -> str:
    """Such as "Harrow: 7 on 2d6, Military +3, units +4 = 14"."""
    terms = [f"{made.natural} on {made.dice or 'the dice'}"] * (made.natural is not None)
    terms += [f"{name} {value:+}" for name, value in made.parts]
    if made.natural is None and made.dice and terms:
        terms.insert(0, made.dice)
    return f"{made.label}: {', '.join(terms)}{' = ' * bool(terms)}{made.total}"


def news_text(news: News) -> str:
    """The bare facts. What the closer leaves to the GM stands in brackets."""

    def filled(field: re.Match[str]) -> str:
        return f"[{field[2]}]" if field[1] else news.values.get(field[2], "")

    return " ".join(re.sub(r"\{(gm:)?([^{}]*)\}", filled, news.pattern).split())


def _cell(table: str, column: str, value: object, setup: Setup) -> tuple[str, str]:
    """A column's name and a value in it. The game's rules may have lost the column since."""
    shape = setup.pack.tables[table].columns.get(column) if table in setup.pack.tables else None
    return (shape.name, shape.write(as_value(value))) if shape else (column, str(value))


def _entry_text(ruling: Ruling, setup: Setup) -> str:
    terms = ruling.terms
    column, value = _cell(terms["table"], terms["column"], terms["value"], setup)
    change = "is unknown" if terms["value"] is None else f"is {value}"
    return (
        f"in {terms['table']}, {column} of {', '.join(terms['key'])} "
        f"{f'changes by {int(value):+}' if terms['add'] else change} "
        f"{'after the results' if terms['after'] else 'as the round opens'}."
    )


def _terms_text(ruling: Ruling, setup: Setup) -> str:
    who, terms = ruling.player or "everyone", ruling.terms
    if ruling.kind == "modifier":
        where = f" in region {terms['region']}" * bool(terms["region"])
        return f"{who} has {terms['value']:+} ({terms['name']}) on: {terms['on']}{where}."
    if ruling.kind == "found":
        cells = "; ".join(": ".join(_cell("regions", name, value, setup)) for name, value in terms["cells"].items())
        more = f" ({cells})" * bool(cells) + f": “{terms.get('text')}”" * bool(terms.get("text"))
        return f"{who}'s “{ruling.anchor.line}” finds region {terms['region']}{more}."
    roll = Roll(**terms)
    faces = f" (dice {', '.join(map(str, roll.faces))})" * bool(roll.faces)
    return f"{roll.label or 'roll'} ({ruling.code}): {roll} = {roll.total}{faces}."


def _finding_text(ruling: Ruling) -> str:
    who, on = ruling.player or "the round", ruling.anchor.line
    if ruling.code in EDIT_CODES:
        outcomes = {"waive": "is allowed", "uphold": "voids the post"}
        return f"{who}'s edit {outcomes.get(ruling.kind, 'is set aside, and the earlier text counts')}."
    upheld = ruling.kind == "uphold"
    if ruling.code == "no-post":
        return f"{who}'s absence {'counts' if upheld else 'is excused'}."
    finding = f"the finding “{str(ruling.code).replace('-', ' ')}”"
    return f"{finding} on {who}{f'’s “{on}”' * bool(on)} is {'upheld' if upheld else 'waived'}."


def ruling_text(ruling: Ruling, setup: Setup) -> str:
    """For GMs only: it gives secret actions and private rolls away."""
    who, on, value = ruling.player or "everyone", ruling.anchor.line, ruling.value
    if ruling.kind in ("deadline", "war-deadline"):
        what = "the round closes" if ruling.kind == "deadline" else "war orders are due"
        return f"{what} for {who} at {setup.when(datetime.fromisoformat(value))}."
    if ruling.kind == "ledger":
        return _entry_text(ruling, setup.in_round(ruling.round))
    if ruling.kind in ("modifier", "found", "roll"):
        return _terms_text(ruling, setup)
    texts = {
        "verdict": f"{who}'s “{on}” is ruled: {value}.",
        "reading": f"{who}'s “{on}” is read as {'no action' if value.casefold() == NO_ACTION else f'“{value}”'}.",
        "bonus": f"bonus actions for {who}: {value}.",
        "hand-over": f"{who}'s realm is played by {value} from this round on.",
        "retire": f"{who}'s realm is out of play from this round on.",
        "secret": f"{who}'s secret action is “{value}”.",
        "answer": f"“{on or ruling.code}” is answered: {value}.",
    }
    return texts.get(ruling.kind) or _finding_text(ruling)
