"""A turn: the post beside its reading. Also the posts in which nothing was read."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from engine.evidence.history import History
from engine.evidence.readings import reading_of
from engine.rules.table_schema import REGIONS
from engine.rulings import Anchor, Ruling, line_key
from engine.turns.apply_rulings import finding_key, ways_to_settle
from engine.turns.turn import Entry, TurnPost
from engine.verdicts.results import JudgedTurn
from grammar.reading import Passage, Role
from reports.fronts import fronts_data
from reports.gm.rules import gives_text, needs_text
from reports.gm.rulings import rulings_of
from reports.gm.summary import turn_data
from thread_reader.rulings.lookup import RoundLookup
from thread_reader.store.proofs import proof_names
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

    def part(passage: Passage) -> LinePart:
        numbers = [entry.number for entry in entries if entry.action.place == passage.place]
        # The badge gives the action's number, so the player's own is left out where it is the same.
        text = re.sub(rf"^{numbers[0]}[.)]\s+", "", passage.text) if numbers else passage.text
        return LinePart(text, passage.role, numbers)

    return [list(map(part, line)) for _, line in groupby(passages, lambda passage: passage.place.line)]


def _correction(entry: Entry, turn: JudgedTurn) -> Ruling | None:
    """Returns the latest ruling on how an action's line, or its clause, is read."""
    line, clauses = Anchor(entry.post.id, entry.action.text), (None, line_key(entry.action.own_text))
    readings = (r for r in reversed(turn.turn.rulings) if r.kind == "reading" and entry.action.by_gm)
    return next((ruling for ruling in readings if ruling.anchor.has_words_of(line) and ruling.code in clauses), None)


@pages.app_template_global()
def unread_posts(number: int) -> dict[str, list[History]]:
    """Returns, by member, the posts of a round that are part of no turn and give no action. A GM's are left out."""
    snapshot, found = desk().snapshot, defaultdict(list)
    game, judged = snapshot.game, snapshot.judged(number)
    in_turns = {post.id for turn in judged.turns for post in turn.turn.posts}
    for post in game.posts_in(judged.round):
        if not (post.post in in_turns or post.gone or game.author(post) in game.members.gms):
            reading = reading_of(post.latest.version.text, game.setup.pack_for(number))
            if not (reading and reading.actions):
                found[game.author(post)].append(post)
    return dict(found)


@pages.get("/round/<int:number>/unread")
def unread(number: int) -> str:
    snapshot, posts = desk().snapshot, []
    for member, own in unread_posts(number).items():
        for post in own if request.args.get("player") in (None, member) else ():
            reading = reading_of(post.latest.version.text, snapshot.game.setup.pack_for(number))
            posts.append((member, post, [passage.text for passage in reading.passages] if reading else []))
    return render_template("unread.html", posts=posts, post_url=snapshot.post_url)


@pages.get("/round/<int:number>/turn")
def turn(number: int) -> Response | str:
    snapshot = desk().snapshot
    lookup, game = RoundLookup(snapshot, number), snapshot.game
    name, players = request.args.get("player", ""), [each.player for each in lookup.judged.turns]
    if "said" in request.args and lookup.player_called(name) not in players:
        # The form that was sent from this page has taken the player out of the round.
        return redirect(url_for("queue.round_", number=number, said=request.args["said"]))
    judged = lookup.turn(name)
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
        fronts=fronts_data(lookup.judged),
        closed=judged.turn.closed,
        attribute_names=judged.turn.pack.attribute_names,
        rules=[action.entry.rule for action in judged.actions],
        needs_text=partial(needs_text, pack=judged.turn.pack),
        gives_text=partial(gives_text, pack=judged.turn.pack),
        posts=[(game.posts[post.id], snapshot.post_url(post.id), _lines(post, judged)) for post in judged.turn.posts],
        rulings=[ruling for ruling in rulings_of(number, game.setup) if ruling["player"] == judged.player],
        corrections=[_correction(action.entry, judged) for action in judged.actions],
        proofs=desk().folder.database.read(proof_names),
        neighbours=(players[index - 1], players[(index + 1) % len(players)]),
        found_columns=[regions.columns[name] for name in regions.found] if regions else None,
        post_url=snapshot.post_url,
    )
