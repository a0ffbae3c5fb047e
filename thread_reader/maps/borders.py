"""The game's borders, as the map and the ledger give them together, and the GM's changes to them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection

from engine.ledger.borders import (
    BORDERS,
    MapBorders,
    Pair,
    border_item,
    border_kind,
    border_kinds,
    in_order,
    neighbour_in,
    pair_of,
    rows_with_own_borders,
    standing_borders,
)
from engine.rules.pack import Pack
from engine.rules.table_schema import REGIONS, UNSURE
from engine.rulings import Ruling
from reports.wording import some_of
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.maps.pictures import read_colour
from thread_reader.maps.points import read_region
from thread_reader.maps.survey import Survey
from thread_reader.rulings import RulingMaker
from thread_reader.spreadsheets.grids import squeezed
from thread_reader.spreadsheets.views import shown_round
from thread_reader.store.finals import finalized_rounds
from thread_reader.store.maps import StoredMap, load_map_borders, load_stored_map, store_details, with_borders

PLAIN, NO_BORDER = "plain", "no border"


def read_kind(text: str) -> str:
    """Returns a kind of border as it is stored. A plain border's is empty."""
    kind = squeezed(text).casefold()
    if not re.fullmatch(r"(?:[^\W\d_]|[ '-]){0,30}", kind):
        raise UsageError(f"“{text[:40]}” is no kind of border; write a word or two, like river or deep water.")
    return "" if kind in (PLAIN, "none") else kind


def read_border(text: str) -> str | None:
    """Like `read_kind`, and returns None for the word that means no border at all."""
    return None if squeezed(text).casefold() in (NO_BORDER, "none") else read_kind(text)


def read_legend(kinds: list[tuple[str, str]]) -> dict[str, str]:
    """Returns the kind of each colour, from the two as the GM typed them."""
    legend: dict[str, str] = {}
    for colour, kind in kinds:
        if legend.setdefault(read_colour(colour), read_kind(kind)) != read_kind(kind):
            raise UsageError(f"The colour {colour} is given two kinds; keep one.")
    return legend


def kind_text(kind: str | None) -> str:
    return NO_BORDER if kind is None else kind or PLAIN


def unknown_kinds(kinds: Iterable[str | None], pack: Pack) -> str:
    """Returns a sentence on those kinds of border that the rules do not know, if there are any."""
    unknown = sorted({kind for kind in kinds if kind and not border_kind(kind, pack)})
    known = f" They know: {', '.join(border_kinds(pack))}." if border_kinds(pack) else ""
    return f"The rules count these kinds of border as plain: {some_of(unknown)}.{known}" if unknown else ""


def settled_text(kinds: Mapping[Pair, str | None], pack: Pack) -> str:
    settled = [f"{' and '.join(pair)}: {kind_text(kind)}" for pair, kind in kinds.items()]
    return f"Settled {some_of(settled)}. {unknown_kinds(kinds.values(), pack)}".strip()


def the_map(connection: Connection) -> StoredMap:
    """Returns the game's map, and refuses to go on without one."""
    if (stored := load_stored_map(connection)) is None:
        raise UserError("This game has no map yet; ", remedies.BRING_MAP_IN, ".")
    return stored


def survey_of(stored: StoredMap) -> Survey:
    return Survey.model_validate(stored.details["survey"])


def details_for(connection: Connection, name: str, survey: Survey) -> dict[str, object]:
    """Returns what is stored with a map. Its borders hold from the first round that is not finalized."""
    first = max(finalized_rounds(connection), default=0) + 1
    earlier = [each for each in load_map_borders(connection) if each.round < first]
    now = MapBorders(first, name, tuple(survey.points), survey.borders)
    return with_borders({"survey": survey.model_dump(mode="json")}, [*earlier, now])


def _change_survey(folder: GameFolder, change: Callable[[Survey], Survey]) -> None:
    with folder.database.writing() as connection:
        stored = the_map(connection)
        store_details(connection, stored, details_for(connection, stored.name, change(survey_of(stored))))


def name_colours(folder: GameFolder, legend: Mapping[str, str]) -> None:
    """Says what kind of border each colour of line is, in place of what was said before."""
    _change_survey(folder, lambda survey: survey.changed(legend=legend))


def restore_answers(folder: GameFolder, earlier: Survey) -> None:
    """Puts the named colours and the corrections back as they were."""
    _change_survey(folder, lambda survey: survey.with_answers_of(earlier))


@dataclass(frozen=True)
class Difference:
    """A border on which the GM's ledger and the map disagree. Each has a kind, or None for no border."""

    regions: Pair
    ledger: str | None
    map: str | None

    def __str__(self) -> str:
        return f"{' and '.join(self.regions)}: {kind_text(self.ledger)} in the ledger, {kind_text(self.map)} on the map"


class GameBorders:
    """The borders in the latest round that is not finalized. A game with no map has those of its ledger."""

    def __init__(self, folder: GameFolder, snapshot: Snapshot | None = None) -> None:
        self._folder, snapshot = folder, snapshot or folder.snapshot()
        self.round = max(shown_round(snapshot)[0], max(snapshot.finals, default=0) + 1)
        self.setup, self.ledger = snapshot.game.setup, snapshot.game.ledger_at(self.round)
        self.pack = self.setup.pack_for(self.round)
        self.stored = folder.database.read(load_stored_map)

    @cached_property
    def survey(self) -> Survey:
        return survey_of(self.stored or self._folder.database.read(the_map))

    @cached_property
    def standing(self) -> dict[Pair, str]:
        borders = standing_borders(self.ledger, self.survey.borders if self.stored else {}, self.pack)
        return {pair: borders[pair] for pair in in_order(borders)}

    @property
    def differences(self) -> list[Difference]:
        on_map = (pair for pair in self.standing | self.survey.borders if self.survey.points.keys() >= set(pair))
        both = (Difference(pair, self.standing.get(pair), self.survey.borders.get(pair)) for pair in in_order(on_map))
        return [each for each in both if each.ledger != each.map]

    def region(self, typed: str) -> str:
        wanted = read_region(typed, self.pack).casefold()
        if found := next((name for name in self.survey.points if name.casefold() == wanted), None):
            return found
        raise UserError(f"The map has no region “{typed[:40]}”; check the number, or give that region a point.")

    def pair(self, one: str, other: str) -> Pair:
        """Returns two regions of the map, from what the GM typed."""
        if len(set(pair := pair_of(self.region(one), self.region(other)))) == 1:
            raise UsageError("A border lies between two regions; give two different ones.")
        return pair

    def _changed_cells(self, kinds: Mapping[Pair, str | None]) -> Iterator[tuple[str, list[str]]]:
        """Yields each Borders cell of the GM's own that says otherwise, as it should be."""
        for region, row in rows_with_own_borders(self.ledger).items():
            items = row.items(BORDERS)
            for pair, kind in ((pair, kind) for pair, kind in kinds.items() if region in pair):
                other, old = pair[pair[0] == region], self.standing.get(pair)
                if None in (kind, old) or border_kind(kind or "", self.pack) != border_kind(old or "", self.pack):
                    items = [item for item in items if neighbour_in(item) != other]
                    items += [] if kind is None else [border_item(other, kind, self.pack)]
            if items != row.items(BORDERS):
                yield row.name, items if row.knows_all_items(BORDERS) else [*items, UNSURE]

    def settle(self, kinds: Mapping[Pair, str | None], maker: Callable[[int], RulingMaker]) -> list[Ruling]:
        """Adds, retypes or, with None, removes borders.

        A cell that the GM wrote is changed by a ruling, which `maker` is asked to make for a round. Returns those.
        """
        cells = dict(self._changed_cells(kinds))
        rulings = []
        if cells:
            rule = maker(self.round)
            rulings = [rule.ledger(REGIONS, [key], BORDERS, "; ".join(items) or "none") for key, items in cells.items()]
        _change_survey(self._folder, lambda survey: survey.corrected(kinds))
        return rulings
