"""The game as the players know it today. Nothing of a round's results is in it until they can have been told."""

from dataclasses import replace

from engine.draft import KnownOpening
from engine.ledger.borders import region_finder
from engine.ledger.fog import is_unexplored
from engine.ledger.frozen import from_frozen
from engine.ledger.ledger import Ledger
from engine.rounds.rounds import Round
from engine.rulings import Ruling
from engine.secrecy.explored_ledger import without_unexplored
from engine.secrecy.known_ledger import as_known
from thread_reader.game_folder import Snapshot


def latest_round(snapshot: Snapshot) -> Round | None:
    """Returns the last round to have opened, unless it is finalized."""
    game = snapshot.game
    rounds = game.judged_rounds if game.histories else []
    opened = [round_ for round_ in rounds if round_.opened_at is None or round_.opened_at <= game.now]
    return opened[-1] if opened and opened[-1].number not in snapshot.finals else None


def known_opening(snapshot: Snapshot) -> KnownOpening:
    """Returns the opening of the round that the players are in: the latest or, once that is finalized, the next."""
    game, latest = snapshot.game, latest_round(snapshot)
    number = latest.number if latest else max(max(snapshot.finals, default=0) + 1, game.setup.first_round or 1)
    ledger = without_unexplored(as_known(game.ledger_at(number)))

    def is_known(ruling: Ruling) -> bool:
        if ruling.kind == "modifier" and (region := ruling.terms.get("region")):
            return not is_unexplored(ledger, region_finder(ledger)(region))
        return ruling.kind in ("modifier", "bonus")

    rulings = [
        replace(ruling, player=ruling.player and game.members.named(ruling.player), reason="")
        for ruling in game.setup.rulings
        if ruling.round == number and is_known(ruling)
    ]
    return KnownOpening(game.setup.pack_for(number), number, ledger, rulings)


def known_closing(snapshot: Snapshot, number: int) -> Ledger:
    """Returns the tables that a finalized round ended with, as players may be shown them."""
    frozen = from_frozen(snapshot.finals[number].ledger, Ledger(snapshot.game.setup.pack_for(number).tables))
    return without_unexplored(as_known(frozen))
