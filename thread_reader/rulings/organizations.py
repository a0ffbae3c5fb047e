"""Shows the organizations, and rules on their requests."""

from typing import Any, Literal

from engine.gm_requests import short_code
from engine.ledger.ledger import Row
from engine.ledger.organizations import REQUESTS, YES, YES_AND_OPEN, organizations_by_name, request_key
from engine.rules.pack import Pack
from engine.rules.table_schema import ORGANIZATIONS, REALMS
from engine.rulings import Anchor, Ruling
from reports.gm.organizations import organizations_report
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import Snapshot
from thread_reader.rulings.cells import LedgerRulings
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


class RequestRulings(LedgerRulings):
    def request(self, words: str, outcome: RequestOutcome, name: str | None = None) -> Ruling:
        """Says that a realm has met an organization's request or bears its penalty, or withdraws the request."""
        row = open_request(self.lookup, words)
        if outcome == "withdrawn":
            return self.ledger(REQUESTS, row.key, "status", outcome)
        if name is None:
            raise UsageError("Say which realm has met or failed the request.")
        player, ledger, is_penalty = self.lookup.player(name), self.lookup.judged.opening, outcome == "failed"
        if not ledger.has(ledger.row(REALMS, player)) or player in organizations_by_name(ledger).values():
            raise UserError(f"{player} has no realm in round {self.number}; name a realm.")
        if player in self.lookup.judged.closing.row(REQUESTS, *row.key).items("met_by"):
            raise UserError(f"{ledger.realm_name(player)} has met that request already.")
        what = "Does {} bear the penalty of" if is_penalty else "Has {} met"
        asked = Anchor(line=f"{what.format(ledger.realm_name(player))} the request of {row.name}, “{row.key[1]}”?")
        code = short_code(self.number, *request_key(row, player, is_penalty))
        return self._store("answer", None, asked, code, YES_AND_OPEN if outcome == "met-and-open" else YES)
