"""What the tables say, in words for a note to a player."""

from engine.ledger.ledger import Ledger, Row
from engine.ledger.unknowns import CountRange
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.rules.table_schema import NOBODY, REALMS, REGIONS, Column
from grammar.inflection import counted

# For each column, the words for a value and for none.
_WORDS = {
    "owner": ("belongs to {}", "belongs to nobody"),
    "kind": ("is {}", ""),
    "unrest": ("is in {}", "is stable"),
    "city": ("has a {} city", "has no city"),
    "holy_site": ("has a holy site of {}", "has an open holy site"),
    "holy_order": ("has a holy order of {}", "has no holy order"),
    "base": ("has a base of {}", "has no base"),
    "rebels": ("has {} rebel units", "has no rebels"),
    "title": ("has the title of {}", "has no title"),
    "liege": ("is a vassal of {}", "has no liege"),
    "embassies": ("has embassies with {}", "has no embassy"),
    "claims": ("has claims on {}", "has no claim"),
    "state_faith": ("follows {}", "follows no faith"),
    "technologies": ("knows {}", "knows no technology"),
    "treasure": ("has {} treasure", "has no treasure"),
    "head": ("is headed by {}", "has no head"),
    "realm": ("is with {}", "is with no realm"),
    "status": ("is {}", ""),
}


def name_of(ledger: Ledger, row: Row) -> str:
    if row.table == REGIONS:
        return f"region {row.name}"
    return ledger.realm_name(row.name) if row.table == REALMS else row.name


def described(ledger: Ledger, row: Row, *columns: str) -> str:
    """Returns the known ones of a row's cells as a clause, like "region 3 is wilderness and belongs to nobody"."""
    parts = []
    for column in (column for column in columns if row.value(column) is not None):
        value, (some, none) = row.value(column), _WORDS[column]
        text = ledger.cell_text(value, ledger.tables[row.table].columns[column])
        is_nothing = value in (NOBODY, (), 0, "stable") or text == "none"
        parts.append(none if is_nothing else some.format(value if column == "city" else text))
    return f"{name_of(ledger, row)} {' and '.join(filter(None, parts))}" if any(parts) else ""


def described_cell(ledger: Ledger, row: Row, column: Column) -> str:
    """Returns any cell as a clause: in the game's words where a region's column has some, and else by its heading."""
    if row.table == REGIONS and column.id in _WORDS:
        return described(ledger, row, column.id)
    name, value = name_of(ledger, row), row.value(column.id)
    if isinstance(value, bool):
        return f"{name} is {'' if value else 'not '}marked {column.name}"
    return f"the {column.name} of {name} is {ledger.cell_text(value, column)}"


def standing_in_faith(holdings: Holdings, player: str, faith: str | None) -> str:
    """Returns why a realm does not follow an organized faith, or "" if it may."""
    if holdings.is_cast_out(player, faith):
        return f"the realm is cast out of {faith}"
    return f"{faith or 'its faith'} is not organized" if holdings.is_organized(faith) is False else ""


def sites_held(holdings: Holdings, faith: str | None) -> str:
    return f"{faith} has {in_figures(holdings.site_count(faith), 'holy site')}"


def in_figures(count: CountRange, noun: str) -> str:
    """Returns a count that falls short, like "4 holy sites" or "at most 4 holy sites"."""
    return ("" if count.least == count.most else "at most ") + counted(count.most, noun)


def unit_noun(column: str) -> str:
    """Returns what one of a column's units is called, like "naval unit"."""
    return column.replace("_", " ").removesuffix("s")
