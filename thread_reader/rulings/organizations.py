"""Shows the organizations, and finds the request that a GM means."""

from typing import Any, Literal

from engine.ledger.ledger import Row
from engine.ledger.organizations import REQUESTS
from engine.rules.pack import Pack
from engine.rules.table_schema import ORGANIZATIONS
from reports.gm.organizations import organizations_report
from thread_reader.errors import UserError
from thread_reader.game_folder import Snapshot
from thread_reader.rulings.lookup import RoundLookup, option_meant

RequestOutcome = Literal["met", "met-and-open", "failed", "withdrawn"]


def _require_organizations(pack: Pack) -> None:
    if ORGANIZATIONS not in pack.tables:
        raise UserError(f"The {pack.name} rules have no organizations; a realm that you play has the Player “NPC”.")


def show_organizations(snapshot: Snapshot, number: int | None) -> dict[str, Any]:
    number = snapshot.round(number).number
    _require_organizations(pack := snapshot.game.setup.pack_for(number))
    return organizations_report(snapshot.judged(number), pack)


def open_request(lookup: RoundLookup, words: str) -> Row:
    """Returns the one open request that has these words in its “organization: name”."""
    _require_organizations(lookup.game.setup.pack_for(lookup.number))
    rows = (row for row in lookup.judged.opening.sorted_rows(REQUESTS) if row.is_one_of("status", "open") is not False)
    if not (by_label := {": ".join(row.key): row for row in rows}):
        raise UserError(f"No request is open in round {lookup.number}; post one, or add it to the Requests table.")
    return by_label[option_meant(words, list(by_label), "Give words that fit just")]
