"""The powers that the GM plays: the rows of the organizations table, and the realms that have no player."""

import re
from collections.abc import Callable

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.realm import Realm
from engine.rules.pack import PLAIN_REALM, Pack
from engine.rules.table_schema import NOBODY, ORGANIZATIONS, REALMS
from engine.rulings import line_key

REQUESTS = "requests"
# The GM's answers on whether a realm has met a request, or bears its penalty.
YES, YES_AND_OPEN, NO = "yes", "yes, and it stays open to others", "no"


def organization_rows(ledger: Ledger) -> list[Row]:
    """Returns the organizations of the table, and those that only a rank or a base names."""
    if ORGANIZATIONS not in ledger.tables:
        return []
    names = {row.key[1] for row in ledger.rows("reputations")}
    names |= {name for row in ledger.rows("regions") if (name := row.text("base"))}
    named = (ledger.find(ORGANIZATIONS, (name,)) for name in sorted(names))
    return list({bare_name(row.name): row for row in (*named, *ledger.rows(ORGANIZATIONS))}.values())


def organizations_by_name(ledger: Ledger) -> dict[str, str]:
    """Returns the organization behind each name, alias and former name, as `bare_name` gives them."""
    rows = organization_rows(ledger)
    names = {bare_name(name): row.name for row in rows for name in (*row.items("aliases"), row.name)}
    return ledger.rows_by_former_name(ORGANIZATIONS) | names if rows else {}


def gm_powers(ledger: Ledger, has_posted: Callable[[str], bool]) -> set[str]:
    """Returns the organizations, and each realm whose Player is "NPC" or the like, or the realm's own name."""
    realms = (
        row.name
        for row in ledger.rows(REALMS)
        if re.match(r"(?i)(?:npc|gm)\b", row.name)
        or (row.text("realm") == row.name and row.facts["realm"].source.by_gm)
    )
    return {name for name in (*realms, *(row.name for row in organization_rows(ledger))) if not has_posted(name)}


def has_hindered_headquarters(organization: Row) -> bool:
    return bool(organization.number("damage") or organization.is_one_of("headquarters", NOBODY))


def as_realm(organization: Row, pack: Pack, round_: int) -> Realm:
    """Returns an organization as the checks see a realm. Its specialties are modifiers on top of these scores."""
    figures, name = pack.figures["organizations"], organization.name
    if organization.flag("dissolved"):
        allowance = 0, "the organization is dissolved"
    elif organization.is_one_of("headquarters", NOBODY):
        actions = figures["actions_without_headquarters"]
        allowance = actions, f"an organization with no headquarters has {actions}"
    else:
        allowance = figures["actions"], f"an organization has {figures['actions']}"
    scores = dict.fromkeys(pack.attributes, figures["score"])
    return Realm(name, name, True, title=PLAIN_REALM, scores=scores, scores_from=round_, allowance=allowance)


def request_key(request: Row, player: str, is_penalty: bool) -> tuple[str, ...]:
    """Returns the key of the GM's answer on one realm and a request. Its code is stored, so it must not change."""
    return "penalty" if is_penalty else "request", *map(line_key, request.key), player
