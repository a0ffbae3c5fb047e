"""The terrains and formulas of war that several rules use."""

from functools import cache

from engine.packs.norbayne.reading.parsed_line import parse_line
from engine.rules.pack import Pack
from grammar.lexer.cues import Cues


@cache
def _terrain_cues(pack: Pack) -> Cues[str]:
    return Cues.of(pack.figures["terrains"])


def terrains_in(text: str | None, pack: Pack) -> list[str]:
    hits = _terrain_cues(pack).find(parse_line(text or "", pack.vocabulary).words)
    return list(dict.fromkeys(hit.meaning for hit in hits))


def half_score(pack: Pack, score: int) -> int:
    return (score + 1) // 2 if pack.chosen("half_rounding") == "up" else score // 2


def units_lost_in_defeat(margin: int) -> int:
    return (margin + 1) // 2


def units_lost_to_decay(pack: Pack, military: int, at_war: bool) -> int:
    figures = pack.figures["decay"]
    return int(max(0, figures["base"] - half_score(pack, military) - (figures["at_war"] if at_war else 0)))
