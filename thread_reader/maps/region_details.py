"""All that the GM may want to know of one region of the map. It holds what is private."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from engine.ledger.borders import region_finder
from engine.rules.table_schema import REGIONS
from engine.verdicts.results import JudgedAction, JudgedRound
from reports.gm.ledger import CellSource, ColumnHistory, column_history
from reports.wording import true_label
from thread_reader.game_folder import Snapshot
from thread_reader.maps.views import RoundMap
from thread_reader.spreadsheets.views import round_ledger


@dataclass(frozen=True)
class AimedAction:
    player: str
    realm: str
    label: str
    verdict: str
    is_secret: bool


@dataclass(frozen=True)
class Change:
    column: str
    before: str
    after: str
    source: CellSource


@dataclass(frozen=True)
class RegionDetails:
    """A region's cells, each with the values that it has had, and the round's actions that are aimed at it."""

    region: str
    columns: list[ColumnHistory]
    actions: list[AimedAction]

    @property
    def changes(self) -> list[Change]:
        """What has changed since a sheet or the map first gave the region, newest first."""
        changes = [
            Change(column.name, old.text if old else "", new.text, new.source)
            for column in self.columns
            for old, new in pairwise((None, *column.values))
            if new and (old.text != new.text if old else new.source.kind not in ("sheet", "map"))
        ]
        return sorted(changes, key=lambda change: change.source.round)[::-1]


def _aimed_at(judged: JudgedRound, region: str) -> Iterator[AimedAction]:
    armies = {(army.player, army.action) for front in judged.fronts if front.region == region for army in front.armies}

    def is_aimed(player: str, action: JudgedAction) -> bool:
        targets = action.entry.action.region, action.details.get("found_region")
        is_inferred = action.details.get("where", "").endswith(f"region {region}")
        return region in targets or is_inferred or (player, action.entry.number) in armies

    for turn in judged.turns:
        for action in (action for action in turn.actions if is_aimed(turn.player, action)):
            yield AimedAction(turn.player, turn.name, true_label(action), action.verdict, action.entry.is_hidden)


def region_details(snapshot: Snapshot, drawn: RoundMap, region: str) -> RegionDetails:
    game, spelling = snapshot.game, round_ledger(snapshot, drawn.round, drawn.after)[1]
    table, row = spelling.ledger.tables[REGIONS], region_finder(spelling.ledger)(region)
    filled = (column for column in table.value_columns if column.id in row.facts)
    columns = [
        column_history(c, row.facts[c.id], spelling, snapshot.post_url_if_stored, game.setup.rulings) for c in filled
    ]
    actions = list(_aimed_at(game.judge(drawn.round), region)) if drawn.round in snapshot.judged_numbers else []
    return RegionDetails(region, columns, actions)
