"""The posts that open and close the rounds."""

from flask import Blueprint, render_template

from thread_reader.closing.notices import listed_notices, round_to_rule_in
from thread_reader.web.desk import desk

pages = Blueprint("notices", __name__)


@pages.get("/notices")
def notices() -> str:
    snapshot = desk().snapshot
    return render_template("notices.html", notices=listed_notices(snapshot), rule_in=round_to_rule_in(snapshot))
