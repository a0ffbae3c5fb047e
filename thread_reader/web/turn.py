"""A turn: the post beside its reading."""

from dataclasses import dataclass
from itertools import groupby

from flask import Blueprint, render_template, request

from engine.rules.table_schema import REGIONS
from engine.turns.apply_rulings import finding_key, ways_to_settle
from engine.turns.turn import TurnPost
from engine.verdicts.results import JudgedTurn
from grammar.reading import Role
from reports.gm.rulings import rulings_of
from reports.gm.summary import turn_data
from thread_reader.rulings.lookup import RoundLookup
from thread_reader.web.desk import desk

pages = Blueprint("turn", __name__)


@dataclass(frozen=True)
class LinePart:
    """Part of a line of the post. `actions` are the numbers of those that were read from it."""

    text: str
    role: Role
    actions: list[int]


def _lines(post: TurnPost, turn: JudgedTurn) -> list[list[LinePart]]:
    entries = [action.entry for action in turn.actions if action.entry.post.id == post.id]
    passages = sorted(post.reading.passages, key=lambda passage: (passage.place.line, passage.place.start))
    return [
        [LinePart(p.text, p.role, [entry.number for entry in entries if entry.action.place == p.place]) for p in line]
        for _, line in groupby(passages, lambda passage: passage.place.line)
    ]


@pages.get("/round/<int:number>/turn")
def turn(number: int) -> str:
    snapshot = desk().snapshot
    lookup, game = RoundLookup(snapshot, number), snapshot.game
    judged, players = lookup.turn(request.args.get("player", "")), [each.player for each in lookup.judged.turns]
    data, index = turn_data(judged), players.index(judged.player)
    for finding, shown in zip(judged.findings, data["findings"], strict=True):
        unsettled = finding.ruling is None and (finding.needs_gm or bool(finding.effect or finding.subject))
        shown |= {
            "player": judged.player,
            "key": finding_key(finding, judged.turn, number),
            "settle": ways_to_settle(finding, judged.turn) if unsettled else [],
        }
    regions = judged.turn.pack.tables.get(REGIONS)
    return render_template(
        "turn.html",
        player=judged.player,
        turn=data,
        attribute_names=judged.turn.pack.attribute_names,
        rules=[action.entry.rule for action in judged.actions],
        posts=[(game.posts[post.id], snapshot.post_url(post.id), _lines(post, judged)) for post in judged.turn.posts],
        rulings=[ruling for ruling in rulings_of(number, game.setup) if ruling["player"] == judged.player],
        reread={r.anchor.line: r.value for r in judged.turn.rulings if r.kind == "reading"},
        neighbours=(players[index - 1], players[(index + 1) % len(players)]),
        found_columns=[regions.columns[name] for name in regions.found] if regions else None,
        post_url=snapshot.post_url,
    )
