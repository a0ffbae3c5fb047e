"""A round that has not opened yet, and the forms that change who plays."""

from flask import Blueprint, render_template, url_for
from werkzeug import Response

from engine.ledger.ledger import bare_name
from engine.rules.table_schema import REALMS
from reports.gm.rulings import rulings_of
from thread_reader.errors import UserError, did_you_mean
from thread_reader.spreadsheets.importing import stored_sheets
from thread_reader.watcher.schedule import round_closes
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, ruled, ruling_maker, text, ticked

pages = Blueprint("coming", __name__)


def coming_page(number: int) -> str:
    snapshot = desk().snapshot
    game, ledger = snapshot.game, snapshot.game.ledger_at(number)
    return render_template(
        "coming.html",
        realms=ledger.sorted_rows(REALMS),
        retired=game.retired(ledger),
        rulings=rulings_of(number, game.setup),
        sheets=[each for each in stored_sheets(desk().folder) if each.sheet.round == number],
        tables=ledger.tables,
        due=round_closes(snapshot).get(number),
        last_stored=game.rounds[-1].number if game.histories and not game.judged_rounds else None,
    )


@pages.app_template_global()
def takeovers(number: int) -> dict[str, list[tuple[str, str, bool]]]:
    """Returns, for each member who posts a first turn, the realms whose players have posted none in the round.

    Each is its player, its name and whether the newcomer posts under that name.
    """
    opening, judged = desk().snapshot.game.ledger_at(number), desk().snapshot.judged(number)
    taken = {turn.player for turn in judged.turns if turn.actions or turn.turn.realm.played_by_gm}
    idle = {row.name: opening.realm_name(row.name) for row in opening.sorted_rows(REALMS) if row.name not in taken}
    return {
        turn.player: [
            (player, realm, bare_name(realm) == bare_name(turn.turn.realm.known_as)) for player, realm in idle.items()
        ]
        for turn in judged.players_turns
        if idle and turn.actions and not opening.has(opening.find(REALMS, (turn.player,)))
    }


@pages.post("/round/<int:number>/start")
def start_from(number: int) -> Response:
    desk().change_config(lambda document: document["game"].update(first_round=number))
    return done(f"You now start from round {number}.", to=url_for("queue.round_", number=number))


def _check_member(name: str) -> None:
    game = desk().snapshot.game
    if name and not (ticked("unseen") or game.members.has_posted(name)):
        members = {author.casefold(): author for author in map(game.author, game.histories)}
        hint = did_you_mean(name, members, "check how the forum spells it.")
        raise UserError(f"No stored post is by {name}; {hint} If the name is right, tick “They have not posted yet”.")


@pages.post("/round/<int:number>/player")
def change_player(number: int) -> Response:
    """Hands a realm over, retires it or brings it back. The player may then have no page, so it leads to the round."""
    number += ticked("next")
    maker, player, how = ruling_maker(number), text("player"), text("how")
    if how == "hand-over":
        with about("member"):
            _check_member(text("member"))
            ruling = maker.hand_over(player, text("member"))
    else:
        ruling = maker.retire(player) if how == "retire" else maker.hand_over(player, player)
    return ruled(ruling, to=url_for("queue.round_", number=number))
