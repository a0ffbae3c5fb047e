"""Notes for the players: the post for the out-of-character thread, beside the messages."""

from flask import Blueprint, render_template

from engine.setup import PRIVATE_TEXT_CODE
from thread_reader.closing.before_posting import before_posting
from thread_reader.closing.round_reports import round_report
from thread_reader.messages import outbox
from thread_reader.web.desk import desk

pages = Blueprint("players", __name__)


@pages.get("/round/<int:number>/players")
def players(number: int) -> str:
    folder, snapshot = desk().folder, desk().snapshot
    return render_template(
        "players.html",
        bbcode=round_report(snapshot, "notes", number, "bbcode", as_page=False),
        html=round_report(snapshot, "notes", number, "html", as_page=False),
        players=[turn.player for turn in snapshot.judged(number).players_turns],
        warnings=list(before_posting(snapshot, number)),
        private_text=(PRIVATE_TEXT_CODE, snapshot.game.setup.has_private_text),
        settings=folder.config.settings.messages,
        preview=outbox.preview(folder, snapshot),
        log=outbox.message_log(folder, number)[::-1],
    )
