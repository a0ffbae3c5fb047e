"""The kingdom's figures as a post gives them, before its steps or after them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.packs.kingmaker.ids import STATISTICS
from engine.packs.kingmaker.reading.figures import StepFigure, figures_in, site_in
from engine.packs.kingmaker.reading.step_facts import StepFacts
from engine.rules.catalogue import format_number as as_text
from grammar.lexer.span import WordSpan, words_before
from grammar.lexer.words import Word, Words, has_kind, has_word, letter_words

_COLUMNS = {"hexes": "size", "treasury": "wealth", "bp": "wealth"}
_PLAIN = ("size", "dc", "unrest", "consumption", "wealth", "labor")
_ALLOWANCES = {"WORK": "develop", "WORKS": "develop", "BUILDINGS": "build", "CLAIMS": "claim"}
_YEAR = 12


def month_in(facts: StepFacts) -> int | None:
    """Returns the month by the kingdom's own count. "Month 3 of 4712" says nothing of its age."""
    dated = [f for f in facts.named("month", "year", "nth") if not f.has("ACTION_WORD", "WEEKS")]
    months = [f for f in dated if f.has("ROUND") and not f.follows("FROM", "PAST")]
    months = [f for f in months if not f.follows("SINCE")] or months
    year = next((int(f.value) for f in dated if f.has("YEAR")), 1)
    if not months:
        return 1 if "first_month" in facts.cues else None
    month = int(months[0].value)
    return month if month > _YEAR else month + _YEAR * (year - 1) if 0 < year < 100 else None


def _column(figure: StepFigure) -> str | None:
    name = _COLUMNS.get(figure.name, figure.name)
    if figure.name in ("treasury", "moved") and figure.about in ("labor", "gp", "wealth"):
        name = figure.about
    if name == "gp":
        return name if figure.value < 1000 else None
    if name == "effect" or (name == "number" and figure.follows("STAT")):
        is_statistic = not figure.near("LASTING", "PENALTY", "BONUS_WORD") and figure.value > 4
        return figure.about if is_statistic and figure.about != "defense" else None
    if figure.name == "bp" and figure.precedes("CONSUMPTION"):
        return "consumption"
    return name if name in _PLAIN and not (name == "size" and figure.near("ALLOWED", "CLAIMS")) else None


def kingdom_facts(facts: StepFacts) -> dict[str, str]:
    """Returns the kingdom's figures by column. The first for each holds, but a named Wealth beats a bare sum of BP."""
    found: dict[str, str] = {}
    for figure in sorted(facts.figures, key=lambda f: f.name == "bp" or (f.name == "treasury" and f.about != "wealth")):
        lost = figure.name == "labor" and figure.precedes("LOST")
        if (column := _column(figure)) and not lost:
            found.setdefault(column, as_text(figure.value))
    for index, word in enumerate(facts.words[:-1]):
        if word.means("STAT") in STATISTICS and facts.words[index + 1].is_a("NUMBER"):
            found.setdefault(str(word.means("STAT")), facts.words[index + 1].key)
    return found


def allowances(words: Words) -> Iterator[tuple[str, int]]:
    """Yields each column and its allowance, from a sentence like "Table 2-1 allows us 1 building and 2 farms"."""
    monthly = any(a.is_a("WORK", "WORKS") and b.is_a("ACTION_WORD") for a, b in pairwise(words))
    monthly = monthly or any(a.is_a("PER", "A") and b.is_a("ROUND") for a, b in pairwise(words))
    if not has_kind(words, "ALLOWED") and not (monthly and not has_kind(words, "CURRENCY")):
        return
    numbers = [f for f in figures_in(words) if f.name in ("number", "hexes") and not _touches_dash(words, f.start)]
    for figure in numbers:
        nearest = (*words[figure.start + 1 : figure.start + 4], *reversed(words_before(words, figure.start, 5)))
        noun = next((word for word in nearest if word.is_a(*_ALLOWANCES)), None)
        if noun and not (figure.name == "hexes" and not figure.precedes("WORKS", "CLAIMS")):
            kind = next(column for kind, column in _ALLOWANCES.items() if noun.is_a(kind))
            outside = kind == "build" and has_word(nearest, "non")
            yield "road" if noun.means("WORK") == "road" else "develop" if outside else kind, int(figure.value)


def _touches_dash(words: Words, index: int) -> bool:
    word, near = words[index], words[max(0, index - 1) : index + 2]
    return any(other.is_a("DASH") and (word.start == other.end or word.end == other.start) for other in near)


def _is_bare(clause: Words) -> bool:
    return all(word.is_a("AND", "PLACED", "HEX", "SQUARE") for word in letter_words(clause))


def standing_works(words: Words) -> Iterator[tuple[str, str]]:
    """Yields each hex with the work on it, from "Farms in F12 and F13" or "0614 (mine)"."""
    works: Sequence[Word] = ()
    for start, end in pairwise((0, *WordSpan(words).outside_brackets("COMMA", "AND"), len(words))):
        clause = words[start:end]
        works = [word for word in clause if word.is_a("WORK")] or (works if _is_bare(clause) else ())
        sites = [f.about for f in figures_in(clause) if f.name == "site"] or [site_in(clause)]
        if not has_kind(clause, "DENIES", "SKIP", "ALLOWED"):
            yield from ((site, str(work.means("WORK"))) for site in sites for work in works if site)


def hoards_labor(facts: StepFacts, opening: bool, month: int | None) -> bool:
    """Returns whether a sentence counts on Labor that an earlier month left unused."""
    labor = [figure for figure in facts.named("labor") if figure.value]
    if not labor or facts.has("LOST", "DENIES"):
        return False
    old = any(month and f.follows("FROM") and f.value < month - 1 for f in facts.named("month"))
    old = old or any(f.value > 1 and f.follows("FROM") for f in facts.named("months"))
    stale = any(figure.near("STALE") for figure in labor)
    is_kept = len(labor) > 1 if opening else facts.has("KEEP") and not facts.has("PAY", "BUILDING", "WORK")
    return old or (stale and is_kept)
