"""The kingdom's figures as a post gives them, before its steps or after them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.packs.kingmaker.reading.figures import Figure, figures_in, site_in
from engine.packs.kingmaker.reading.passages import clauses
from engine.packs.kingmaker.reading.step_facts import Told
from engine.rules.catalogue import figure as written
from grammar.lexer.words import Word, Words, kinds_of, spoken

_COLUMNS = {"hexes": "size", "treasury": "wealth", "bp": "wealth"}
_PLAIN = ("size", "dc", "unrest", "consumption", "wealth", "labor")
_ALLOWANCES = {"WORK": "develop", "WORKS": "develop", "BUILDINGS": "build", "CLAIMS": "claim"}
_YEAR = 12


def month_in(told: Told) -> int | None:
    """The kingdom's own count. "Month 3 of 4712" says nothing of its age."""
    dated = [f for f in told.named("month", "year", "nth") if not f.has("DEED", "WEEKS")]
    months = [f for f in dated if f.has("ROUND") and not f.follows("FROM", "SINCE", "PAST")] or [
        f for f in dated if f.has("ROUND") and not f.follows("FROM", "PAST")
    ]
    year = next((int(f.value) for f in dated if f.has("YEAR")), 1)
    if not months:
        return 1 if "first_month" in told.says else None
    month = int(months[0].value)
    return month if month > _YEAR else month + _YEAR * (year - 1) if 0 < year < 100 else None


def _column(figure: Figure) -> str | None:
    name = _COLUMNS.get(figure.name, figure.name)
    if figure.name in ("treasury", "moved") and figure.about in ("labor", "gp", "wealth"):
        name = figure.about
    if name == "gp":
        return name if figure.value < 1000 else None
    if name == "effect" or (name == "number" and figure.follows("STAT")):
        lasting = not figure.near("LASTING", "PENALTY", "BONUS_WORD") and figure.value > 4
        return figure.about if lasting and figure.about != "defense" else None
    if figure.name == "bp" and figure.precedes("CONSUMPTION"):
        return "consumption"
    return name if name in _PLAIN and not (name == "size" and figure.near("ALLOWED", "CLAIMS")) else None


def kingdom_facts(told: Told) -> dict[str, str]:
    """The first figure for each column holds, but a named Wealth beats a bare sum of BP."""
    facts: dict[str, str] = {}
    for figure in sorted(told.figures, key=lambda f: f.name == "bp" or (f.name == "treasury" and f.about != "wealth")):
        lost = figure.name == "labor" and figure.precedes("LOST")
        if (column := _column(figure)) and not lost:
            facts.setdefault(column, written(figure.value))
    for index, word in enumerate(told.words[:-1]):
        if word.means("STAT") in ("stability", "economy", "loyalty") and told.words[index + 1].is_a("NUMBER"):
            facts.setdefault(str(word.means("STAT")), told.words[index + 1].key)
    return facts


def allowances(words: Words) -> Iterator[tuple[str, int]]:
    """From a sentence like "Table 2-1 allows us 1 building and 2 farms"."""
    monthly = any(
        (a.is_a("WORK", "WORKS") and b.is_a("DEED")) or (a.is_a("PER", "A") and b.is_a("ROUND"))
        for a, b in pairwise(words)
    )
    if "ALLOWED" not in kinds_of(words) and not (monthly and "CURRENCY" not in kinds_of(words)):
        return
    numbers = [f for f in figures_in(words) if f.name in ("number", "hexes") and "DASH" not in _around(words, f.at)]
    for figure in numbers:
        nearest = (*words[figure.at + 1 : figure.at + 4], *reversed(words[max(0, figure.at - 5) : figure.at]))
        noun = next((word for word in nearest if word.is_a(*_ALLOWANCES)), None)
        if noun and not (figure.name == "hexes" and not figure.precedes("WORKS", "CLAIMS")):
            kind = next(column for kind, column in _ALLOWANCES.items() if noun.is_a(kind))
            outside = kind == "build" and any(word.key == "non" for word in nearest)
            yield "road" if noun.means("WORK") == "road" else "develop" if outside else kind, int(figure.value)


def _around(words: Words, index: int) -> frozenset[str]:
    glued = [
        w for w in words[max(0, index - 1) : index + 2] if words[index].start == w.end or words[index].end == w.start
    ]
    return kinds_of(glued)


def _is_bare(clause: Words) -> bool:
    return all(word.is_a("AND", "PLACED", "HEX", "SQUARE") for word in spoken(clause))


def standing_works(words: Words) -> Iterator[tuple[str, Word]]:
    """Each hex with the work on it, from "Farms in F12 and F13" or "0614 (mine)"."""
    works: Sequence[Word] = ()
    for start, end in clauses(words):
        clause = words[start:end]
        works = [word for word in clause if word.is_a("WORK")] or (works if _is_bare(clause) else ())
        sites = [f.about for f in figures_in(clause) if f.name == "site"] or [site_in(clause)]
        if not kinds_of(clause) & {"DENIES", "SKIP", "ALLOWED"}:
            yield from ((site, work) for site in sites for work in works if site)


def hoards_labor(told: Told, opening: bool, month: int | None) -> bool:
    """Whether a sentence counts on Labor that an earlier month left unused."""
    labor = [figure for figure in told.named("labor") if figure.value]
    if not labor or told.has("LOST", "DENIES"):
        return False
    old = any(month and f.follows("FROM") and f.value < month - 1 for f in told.named("month"))
    old = old or any(f.value > 1 and f.follows("FROM") for f in told.named("months"))
    stale = any(figure.near("STALE") for figure in labor)
    return old or (
        stale and (len(labor) > 1 if opening else told.has("KEEP") and not told.has("PAY", "BUILDING", "WORK"))
    )
