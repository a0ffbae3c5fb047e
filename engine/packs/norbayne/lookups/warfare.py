"""The terrains and formulas of war that several rules use."""

from engine.ledger.name_lookup import kinds_of_name
from engine.packs.norbayne.orders import TERRAIN
from engine.rules.pack import Pack


def terrains_in(cell: str | None, pack: Pack) -> list[str]:
    """Returns the terrains that a cell of the ledger names."""
    kinds = kinds_of_name(cell or "", pack.vocabulary)
    return [kind.removeprefix(TERRAIN) for kind in kinds if kind.startswith(TERRAIN)]


def half_score(pack: Pack, score: int) -> int:
    return (score + 1) // 2 if pack.chosen("half_rounding") == "up" else score // 2


def units_lost_in_defeat(margin: int) -> int:
    return (margin + 1) // 2


def units_lost_to_decay(pack: Pack, military: int, at_war: bool) -> int:
    figures = pack.figures["decay"]
    return int(max(0, figures["base"] - half_score(pack, military) - (figures["at_war"] if at_war else 0)))
