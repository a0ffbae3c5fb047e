"""The map of a round, as the players know it or as the GM does."""

from collections.abc import Collection
from dataclasses import dataclass

from engine.game import Game
from engine.ledger.borders import Borders, border_kind, region_finder, region_of, standing_borders
from engine.ledger.fog import hiding_columns, is_unlisted, lists_known_regions
from engine.ledger.ledger import Ledger
from engine.remedies import GmMessage
from engine.rules.house_rules.change import id_for
from engine.rules.table_schema import REGIONS, region_name
from engine.secrecy.known_ledger import as_known
from engine.verdicts.results import News
from reports.maps import MapState, MapView, Theme, map_view, themes_of
from reports.public import public_view
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.game_folder import Snapshot
from thread_reader.spreadsheets.views import shown_round


@dataclass(frozen=True)
class RoundMap:
    """A round's map. It is `after` the results once the round has closed, and until then as the round opened.

    `unlisted` are the regions that are under fog only because the table says nothing of them.
    """

    view: MapView
    game: str
    round: int
    after: bool
    is_private: bool
    unlisted: list[str]

    @property
    def title(self) -> str:
        moment = f"after round {self.round}" if self.after else f"as round {self.round} opens"
        theme = self.view.theme
        return f"{theme.name}{'' if theme.column or theme.id == 'unrest' else 's'} {moment}"

    @property
    def why_empty(self) -> str | None:
        if self.view.regions:
            return None
        if self.view.has_fog:
            return GmMessage("No region is explored yet, so all is fog; ", remedies.MARK_EXPLORED, ".")
        return GmMessage("There are no regions to draw yet; ", remedies.BRING_REGIONS_IN, ".")

    @property
    def file_name(self) -> str:
        return f"round {self.round} {self.view.theme.name.lower()}{' (GM only)' if self.is_private else ''}.png"


def map_round(snapshot: Snapshot, number: int | None) -> tuple[int, bool]:
    """Returns a round, by default the latest with turns, and whether its results are in."""
    game = snapshot.game
    if REGIONS not in game.setup.pack.tables:
        raise UserError("These rules keep no table of regions, so there is no map to draw.")
    if snapshot.judged_numbers and (number is None or number <= game.rounds[-1].number):
        round_ = snapshot.round(number)
        return round_.number, game.is_closed(round_)
    return shown_round(snapshot, number)[0], False


def _tables(game: Game, number: int, after: bool, is_private: bool) -> tuple[Ledger, Ledger, list[News]]:
    """Returns the ledger that changes are measured from, the one to draw, and the round's news."""
    if not after:
        ledger = game.ledger_at(number) if is_private else as_known(game.ledger_at(number))
        return ledger, ledger, []
    # Unlike the judged round's own, this ledger is the frozen one if the round is finalized.
    judged, closing = game.judge(number), game.ledger_after(number)
    if is_private:
        return judged.opening, closing, list(judged.news)
    public = public_view(judged)
    return public.opening, as_known(closing), public.news


def _explored(game: Game, number: int, ledger: Ledger, regions: Collection[str]) -> set[str]:
    """Returns the explored ones of some regions. A round before the first table of them has that table's fog."""
    later = sorted({sheet.round for sheet in game.setup.sheets if sheet.table == REGIONS and sheet.round > number})
    ledgers = (as_known(game.ledger_at(each)) if each > number else ledger for each in (number, *later))
    if (listing := next(filter(lists_known_regions, ledgers), None)) is None:
        return set(regions)
    rows = zip(regions, map(region_finder(listing), regions), strict=True)
    return {name for name, row in rows if not (hiding_columns(listing, row) or is_unlisted(listing, row))}


def _borders(game: Game, number: int, ledger: Ledger) -> Borders:
    """Returns each border's kind, by the rules' name for it if they know it."""
    pack, maps = game.setup.pack_for(number), game.setup.maps
    standing = standing_borders(ledger, maps[-1].borders if maps else {}, pack)
    return {pair: border_kind(kind, pack) or kind for pair, kind in standing.items()}


def map_themes(snapshot: Snapshot, number: int) -> dict[str, Theme]:
    """Returns, by id, what a round's map can be coloured by."""
    return themes_of(snapshot.game.setup.pack_for(number).tables[REGIONS])


def round_map(snapshot: Snapshot, number: int | None, by: str = "owner", is_private: bool = False) -> RoundMap:
    """Returns a round's map, with its results once it has closed."""
    return map_at(snapshot, *map_round(snapshot, number), by, is_private)


def map_at(snapshot: Snapshot, number: int, after: bool, by: str, is_private: bool = False) -> RoundMap:
    """Returns the map of one moment, of the regions in the GM's picture or, without one, of those in the table."""
    game, themes = snapshot.game, map_themes(snapshot, number)
    if (theme := themes.get(id_for(by))) is None:
        names = ", ".join(each.name.lower() for each in themes.values())
        raise UsageError(f"The map of round {number} cannot be coloured by “{by}”; use one of: {names}.")
    opening, closing, news = _tables(game, number, after, is_private)
    borders, row_of = _borders(game, number, closing), region_finder(closing)
    neighbours = (name for pair in borders for name in pair if name == region_name(name))
    regions = list(game.setup.region_centres or dict.fromkeys((*map(region_of, closing.rows(REGIONS)), *neighbours)))
    before, now = (MapState(ledger, _explored(game, number, ledger, regions)) for ledger in (opening, closing))
    shown = regions if is_private else now.explored
    view = map_view(theme, before, now, news, shown, len(shown) < len(regions), borders)
    is_listing = lists_known_regions(closing)
    unlisted = [n for n in regions if is_listing and n not in now.explored and not hiding_columns(closing, row_of(n))]
    return RoundMap(view, snapshot.config.game.name, number, after, is_private, unlisted)


def map_for_closer(snapshot: Snapshot, number: int | None) -> RoundMap | None:
    """Returns the players' map that goes with a round's closer, if there is one to draw."""
    drawn = round_map(snapshot, number) if REGIONS in snapshot.config.pack.tables else None
    return drawn if drawn and drawn.after and drawn.view.regions else None
