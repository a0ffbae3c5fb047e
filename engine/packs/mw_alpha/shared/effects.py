"""Changes to the ledger that have several causes."""

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.lookups.holdings import LOWEST_RANK, Holdings, post_holder, slots
from engine.rules.table_schema import NOBODY, REALMS


def add_to_list(writer: LedgerWriter, row: Row, column: str, item: str) -> None:
    """Adds to a list that only play fills. Unlike `writer.add_item`, it takes a blank list to be empty, not unknown."""
    writer.set(row, column, tuple(dict.fromkeys((*writer.current(row).items(column), item))))


def transfer_region(writer: LedgerWriter, region: Row, player: str) -> None:
    former = writer.ledger.row(REALMS, writer.current(region).text("owner"))
    if region.is_one_of("owner", NOBODY) and not region.flag("written_up"):
        # A region that a player has held before has its write-up already.
        writer.set(region, "written_up", False)
    writer.set(region, "owner", player)
    if writer.ledger.has(former) and former.name != player:
        add_to_list(writer, former, "lost_regions", region.name)
        if former.is_one_of("capital", region.name):
            writer.set(former, "capital", "")


def transfer_artifact(writer: LedgerWriter, artifact: Row, player: str) -> None:
    """Gives an artifact to a realm, and takes it from any hero or holy order that kept it."""
    keepers = {column: NOBODY for column in ("hero", "order") if artifact.text(column)}
    writer.set_known(artifact, realm=player, **keepers)


def cause_unrest(writer: LedgerWriter, region: Row) -> None:
    """Puts a region into unrest. A second cause of unrest never makes a rebellion."""
    if region.name and not writer.current(region).is_one_of("unrest", "rebellion"):
        writer.set(region, "unrest", "unrest")


def destroy_post(writer: LedgerWriter, region: Row, slot: int) -> None:
    """Removes a trading post. The later ones move up, so that a region's posts are always numbered from 1."""
    region = writer.current(region)
    if not writer.sure:
        for later in (other for other in slots(region) if other >= slot):
            writer.set(region, f"post_{later}", None)
        return
    left = [post_holder(region, other) for other in slots(region) if other != slot]
    for number in range(slot, len(left) + 2):
        writer.set(region, f"post_{number}", left[number - 1] if number <= len(left) else None)
    if region.number("posts") or slots(region):
        writer.set(region, "posts", len(left))


def change_rank(writer: LedgerWriter, holdings: Holdings, player: str, organization: str, ranks: int) -> None:
    row = holdings.reputation(player, organization)
    if "rank" not in writer.current(row).facts and holdings.rank(player, organization) == 0:
        writer.set(row, "rank", max(LOWEST_RANK, ranks))
    else:
        writer.add(row, "rank", ranks)


def leave_headship(writer: LedgerWriter, holdings: Holdings, player: str) -> None:
    for row in holdings.ledger.where("faiths", "head", player):
        if writer.current(row).is_one_of("head", player):
            writer.set(row, "head", NOBODY)
