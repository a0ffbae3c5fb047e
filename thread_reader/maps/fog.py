"""Marks regions as explored or unexplored."""

from engine.ledger.borders import region_finder
from engine.ledger.fog import EXPLORED, hiding_columns
from engine.rules.table_schema import REGIONS
from engine.rulings import Ruling
from grammar.inflection import listed
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.maps.views import RoundMap, map_round
from thread_reader.rulings import RulingMaker
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput


def round_to_change(snapshot: Snapshot, number: int | None) -> tuple[int, bool]:
    """Returns where a change to a round's map goes: a round that is not finalized, and whether after its results."""
    number, after = map_round(snapshot, number)
    return (max(snapshot.finals) + 1, False) if number <= max(snapshot.finals, default=0) else (number, after)


def mark_explored(maker: RulingMaker, regions: list[str], is_explored: bool, after: bool) -> list[Ruling]:
    """Marks regions as explored or not. One whose kind was "unexplored" is left with an unknown kind."""
    ledger = maker.lookup.judged.closing if after else maker.lookup.opening
    on_map = maker.lookup.game.setup.region_centres
    rows = list(map(region_finder(ledger), regions))
    if unknown := [row.name for row in rows if not (ledger.has(row) or row.name in on_map)]:
        raise UsageError(f"Neither the map nor the Regions table has region {listed(unknown, 'or')}; check the number.")
    rulings = []
    for row in rows:
        rulings.append(maker.ledger(REGIONS, row.key, EXPLORED, "yes" if is_explored else "no", after, new=True))
        if is_explored and "kind" in hiding_columns(ledger, row):
            rulings.append(maker.ledger(REGIONS, row.key, "kind", None, after))
    return rulings


def show_unlisted(folder: GameFolder, snapshot: Snapshot, drawn: RoundMap) -> int:
    """Stores a sheet that marks the unlisted regions of a map as explored, and returns the round that it is for."""
    if not drawn.unlisted:
        raise UserError("The Regions table leaves out no region of the map, so nothing has changed.")
    cells = "Regions\nRegion,Explored\n" + "".join(f"{name},yes\n" for name in drawn.unlisted)
    number = round_to_change(snapshot, drawn.round)[0]
    store_plan(folder, plan_import(folder, SheetInput(cells, "Explored on the map", REGIONS, {}, "part"), number))
    return number
