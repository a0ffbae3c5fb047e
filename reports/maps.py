"""What a map of one round shows: the regions that may be seen, what colours each, and the borders between them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from engine.ledger.borders import Borders, region_finder
from engine.ledger.ledger import Ledger, Row, bare_name, natural_order
from engine.rules.table_schema import REALMS, REGIONS, UNSURE, Column, Table, region_name
from engine.verdicts.results import News

_THEMES = ("owner", "faith", "resource", "unrest")
UNREST, REBELLION, UNDECIDED = "Unrest", "Rebellion", "Undecided"


@dataclass(frozen=True)
class Theme:
    """What gives the regions their colours. Themes with one `palette` give a value the same colour."""

    id: str
    name: str
    palette: str
    column: Column | None = None


def themes_of(regions: Table) -> dict[str, Theme]:
    """Returns the themes by id: the usual ones, and one for each public column that a house rule adds."""
    added = (column for column in regions.value_columns if column.added and not column.private)
    usual = {key: Theme(key, key.capitalize(), key) for key in _THEMES}
    return usual | {c.id: Theme(c.id, c.name, "owner" if c.type == "realm" else c.id, c) for c in added}


@dataclass(frozen=True)
class MapRegion:
    """A region as it is drawn. `values` are its owner, faith, resources or unrest; the first gives it its colour.

    `is_water` is None if its kind is not known. Only the GM's own map has a region that `is_hidden`.
    """

    values: tuple[str, ...]
    is_water: bool | None
    is_capital: bool
    has_city: bool
    is_changed: bool
    has_battle: bool
    is_hidden: bool


@dataclass(frozen=True)
class MapView:
    """All that is drawn of a round. `borders` gives the kind of each, and "" for a plain one.

    `players` gives the player behind each realm's name, and `former_names` the one behind each name that is given up.
    With `has_fog`, what lies outside `regions` is unknown.
    """

    theme: Theme
    regions: Mapping[str, MapRegion]
    borders: Borders
    players: Mapping[str, str]
    has_fog: bool
    former_names: Mapping[str, str]


@dataclass(frozen=True)
class MapState:
    """The tables at one moment, with the regions that are explored then."""

    ledger: Ledger
    explored: Collection[str]


def _text(row: Row, column: str) -> str:
    """Returns a cell's text as the closer has it, whether or not a sheet confirms it."""
    fact = row.facts.get(column)
    return fact.value if fact and isinstance(fact.value, str) else ""


def _state_faith(realm: Row) -> list[str]:
    return [name.strip() for name in _text(realm, "state_faith").split("/")]


def _faith_reader(ledger: Ledger) -> Callable[[Row], list[str]]:
    """Returns what gives a region's faith by its main name: that of its holy site, in a game that has them."""
    if "holy_site" not in ledger.tables[REGIONS].columns:
        return lambda region: _state_faith(ledger.row(REALMS, _text(region, "owner")))[:1]
    faiths = [_state_faith(realm) for realm in ledger.rows(REALMS)]
    faiths += [[row.name, *row.items("aliases")] for row in ledger.rows("faiths")]
    main = {bare_name(name): names[0] for names in faiths for name in names}
    return lambda region: [main.get(bare_name(site := _text(region, "holy_site")), site)]


def _resources(ledger: Ledger, region: Row) -> list[str]:
    if "resources" in ledger.tables:
        return [row.key[1] for row in ledger.rows_of("resources", region.name)]
    return [_text(region, "resource")]


def _unrest(region: Row) -> list[str]:
    state = "unrest" if region.flag("stable") is False else _text(region, "unrest")
    return [{"unrest": UNREST, "rebellion": REBELLION}.get(state, "")]


def _cell_values(ledger: Ledger, region: Row, column: Column) -> list[str]:
    value = fact.value if (fact := region.facts.get(column.id)) else None
    items = value if isinstance(value, tuple) else (value,)
    shown = (item for item in items if (item or (item == 0 and column.type == "number")) and item != UNSURE)
    return [column.name if item is True else ledger.cell_text(item, column) for item in shown]


def _value_reader(ledger: Ledger, theme: Theme) -> Callable[[str], tuple[str, ...]]:
    """Returns what gives a region's values in a theme. One that waits for a roll or a ruling is undecided."""
    readers: dict[str, tuple[str, Callable[[Row], list[str]]]] = {
        "owner": ("owner", lambda region: [ledger.realm_name(_text(region, "owner"))]),
        "faith": ("holy_site", _faith_reader(ledger)),
        "resource": ("resource", lambda region: _resources(ledger, region)),
        "unrest": ("unrest", _unrest),
    }
    if added := theme.column:
        readers[theme.id] = added.id, lambda region: _cell_values(ledger, region, added)
    (column, read), row_of = readers[theme.id], region_finder(ledger)

    def values(name: str) -> tuple[str, ...]:
        region = row_of(name)
        is_open = region.is_undecided(column) and not region.facts[column].source.by_gm
        return (UNDECIDED,) if is_open else tuple(filter(None, read(region)))

    return values


def _is_fought_over(region: Row, places: Collection[str | None]) -> bool:
    return any(name in places for name in (f"region {region.name}", region.name, _text(region, "name") or region.name))


def map_view(
    theme: Theme,
    before: MapState,
    now: MapState,
    news: Iterable[News],
    shown: Collection[str],
    has_fog: bool,
    borders: Borders,
) -> MapView:
    """Returns the map of the `shown` regions. For the players, all that it is given must be from the public view."""
    ledger, was, values = now.ledger, _value_reader(before.ledger, theme), _value_reader(now.ledger, theme)
    places = {each.front or each.values.get("where") for each in news if each.front or each.event == "war"}
    capitals = {region_name(text := _text(realm, "capital")) or text for realm in ledger.rows(REALMS)}
    spellings, row_of = dict[str, str](), region_finder(ledger)

    def drawn(name: str) -> MapRegion:
        kind = _text(region := row_of(name), "kind")
        is_found = name in now.explored and name not in before.explored
        return MapRegion(
            values=tuple(spellings.setdefault(bare_name(value), value) for value in values(name)),
            is_water=None if kind in ("", "unexplored") else kind == "ocean",
            is_capital=not capitals.isdisjoint((name, region.text("name") or name)),
            has_city=bool(_text(region, "city")),
            is_changed=is_found or values(name) not in (was(name), (UNDECIDED,)),
            has_battle=_is_fought_over(region, places),
            is_hidden=name not in now.explored,
        )

    regions = {name: drawn(name) for name in sorted(shown, key=lambda name: natural_order((name,)))}
    players = {ledger.realm_name(realm.name): realm.name for realm in ledger.rows(REALMS)}
    among = {pair: borders[pair] for pair in sorted(borders) if pair[0] in regions and pair[1] in regions}
    return MapView(theme, regions, among, players, has_fog, ledger.rows_by_former_name(REALMS))
