"""Cuts a turn into passages, one for each step. A clause that names no step goes with the one before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from engine.packs.kingmaker.reading.figures import (
    MONEY,
    figure_names,
    figures_in,
    hex_in,
    place_in,
    proper_name,
    site_in,
)
from engine.packs.kingmaker.reading.step_facts import step_words
from grammar.lexer.cues import cues_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, bracket_depths, has_kind, kinds_of, letter_words, skip_kinds
from grammar.limits import limit_figures
from grammar.prose.sentences import Sentence

WORKS = ("build", "road", "develop")
CHECKS = ("stability", "tax", "tax-unrest")
EXCHANGES = ("deposit", "withdrawal", "sale")
StepAndThing = tuple[str, str | None]
_LEADS = ("FILLER", "MARK", "QUANTITY", "BUILD", "MORE", "PAY", "AND", "PLUS")
_SHORT = 9
_OPENING = 8


@dataclass(frozen=True)
class _Summary:
    """What some parts of a passage hold: the classes of their words, the names of their figures, and their site."""

    kinds: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    hex: str | None = None
    place: str | None = None

    def with_part(self, words: Words) -> "_Summary":
        return _Summary(
            self.kinds | kinds_of(words),
            self.names | figure_names(words),
            self.hex or hex_in(words),
            self.place or place_in(words, opening=not self.kinds),
        )


@dataclass(eq=False)
class StepPassage:
    """The words of one step. `thing` is what is built, or the leader who acts. `phase` is the heading above it."""

    step: str
    thing: str | None
    month: int = 0
    phase: str | None = None
    parts: dict[Sentence, list[Word]] = field(default_factory=dict, init=False)
    opening: list[Word] = field(default_factory=list, init=False)
    _figures: int = field(default=0, init=False)
    _earlier: _Summary = field(default=_Summary(), init=False)

    def add(self, sentence: Sentence, words: Words) -> "StepPassage":
        if self.parts and sentence is not self.last:
            self._earlier = self._summary
        self.parts.setdefault(sentence, []).extend(words)
        self._figures += sum("QUANTITY" in word.kinds or "DICE" in word.kinds for word in words)
        limit_figures(self._figures)
        self.opening += words[: _OPENING - len(self.opening)]
        self.__dict__.pop("_summary", None)
        return self

    @cached_property
    def _summary(self) -> _Summary:
        return self._earlier.with_part(self.parts[self.last]) if self.parts else self._earlier

    @property
    def words(self) -> list[Word]:
        """Its words as `fill_order` takes them. The first word of a listed sentence is a LIST_ITEM."""
        return step_words(
            [part[0].classed_as((*part[0].kinds, "LIST_ITEM")), *part[1:]] if part and sentence.is_listed else part
            for sentence, part in self.parts.items()
        )

    @property
    def last(self) -> Sentence:
        return next(reversed(self.parts))

    @property
    def site(self) -> str | None:
        return self._summary.hex or self._summary.place

    @property
    def is_rolled(self) -> bool:
        return self.has("DICE", "PASSED", "FAILED")

    def has(self, *kinds: str) -> bool:
        return not self._summary.kinds.isdisjoint(kinds)

    def has_figure(self, *names: str) -> bool:
        return not self._summary.names.isdisjoint(names)


def unbracketed(words: Words) -> list[Word]:
    return [word for word, depth in zip(words, bracket_depths(words), strict=True) if depth <= 0] or list(words)


def clauses(words: Words) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each clause. The "and" of "2 Wealth and 1 Labor" starts none."""
    start = 0
    for index, (word, depth) in enumerate(zip(words, bracket_depths(words), strict=True)):
        joint = word.is_a("COMMA") or word.key in ("and", "then", "but", "so", "|")
        if not joint or depth > 0:
            continue
        sums = [w for w in (*words[index - 1 : index], *words[index + 2 : index + 3]) if w.is_a("CURRENCY")]
        if len(sums) < 2 and letter_words(words[start:index]):
            yield start, index
            start = index
    yield start, len(words)


def leader_in(words: Words) -> str | None:
    """Returns the name or office that a sentence about a leader starts with."""
    for word, following in pairwise(words[:9]):
        if word.is_a("ACTIVITY", "DICE", "PERSONAL", "STAT"):
            break
        plain = word.kinds == ("WORD",) and word.text[0].isupper() and not word.key.endswith("ing")
        acts = following.is_mark or following.key.endswith(("s", "ed", "will")) or following.is_a("THE")
        if following.is_a("ACTION_WORD", "STEP") and not word.key.endswith("'s"):
            continue
        if plain and (acts or following.text[0].isupper()) and (not following.is_a("THE") or _office(words)):
            return word.text.removesuffix("'s").removesuffix("’s")
    return _office(words[:3])


def _office(words: Words) -> str | None:
    return next((word.text.title() for word in words if word.is_a("OFFICE")), None)


def _improvement(words: Words, rest: Words, phase: str | None) -> StepAndThing | None:
    """Returns the step and the thing, if a clause orders a building or a work. `rest` runs to the sentence's end."""
    if not has_kind(words, "BUILDING", "WORK", "RESHAPE"):
        return None
    paid = figure_names(rest) & {"wealth", "labor", "bp"}
    things = (n for n, word in enumerate(words) if word.is_a("BUILDING", "WORK"))
    named = (n for n in things if not has_kind(words[n + 1 : n + 2], "ACTION_WORD", "ALLOWED"))
    index = next((n for n in named if not has_kind(words[max(0, n - 5) : n][:3], "INSTEAD")), None)
    if index is None:
        terrains = [word for word in words if word.is_a("TERRAIN")]
        reshapes = has_kind(words, "RESHAPE") and (len(terrains) > 1 or (terrains and paid))
        return ("develop", "terraforming") if reshapes else None
    lead = words[:index]
    label = max((n + 1 for n, word in enumerate(lead) if word.is_a("COLON", "PAUSE")), default=0)
    before = kinds_of([word for word in lead[label:] if not word.is_a("INSTEAD")])
    if before & {"HAVE", "DENIES", "SKIP"} or (not paid and has_kind(words[index:], "HAVE")):
        return None
    # "That leaves 8 Wealth for the farm."
    if "LEFT" in before and not before & {"BUILD", "PAY"} and has_kind(lead[-2:], "THE"):
        return None
    terse = all(word.is_a(*_LEADS) for word in lead[label:]) and not before & {"THE", "OUR"}
    placed = terse and (phase == "improvement" or site_in(words) is not None) and len(letter_words(words)) < _SHORT
    if not (placed or "BUILD" in before or paid):
        return None
    thing = words[index].means("BUILDING", "WORK")
    return ("build" if words[index].is_a("BUILDING") else "road" if thing == "road" else "develop"), thing


def unlisted_building(words: Words) -> str | None:
    """Returns the name in "Build a Bathhouse in Ash" or "Bathhouse in Ash", which the catalogue lacks."""
    start = skip_kinds(words, *_LEADS)
    rest = words[start:]
    if not rest or rest[0].kinds != ("WORD",):
        return None
    if has_kind(words[:start], "BUILD"):
        return proper_name(rest) or rest[0].text.title()
    name = proper_name(rest)
    following = rest[len(name.split()) :][:1] if name else ()
    return name if has_kind(following, "PLACED", "OPEN") else None


def step_of(words: Words, rest: Words, phase: str | None, vocabulary: Vocabulary) -> StepAndThing | None:
    """Returns the step that a clause names, and what it builds."""
    words = unbracketed(words)
    cues, kinds = cues_in(words, vocabulary), kinds_of(rest)
    if "modifier" in cues and "labor" in figure_names(words):
        cues -= {"modifier"}
    stats = sum(word.is_a("STAT") for word in words)
    figures = figures_in(words) if stats else ()
    only_effects = stats and stats == sum(f.name == "effect" and f.about is not None for f in figures)
    if only_effects and "DICE" not in kinds and not has_kind(words, "TAX"):
        cues -= {*CHECKS}
    if "waiver" in cues and not has_kind(words, "UNREST"):
        cues -= {"tax-unrest", "festival"}
    if not kinds & {"TAX", "STAT", "DICE"}:
        cues -= {"tax-unrest"}
    if "edict" in cues:
        cues -= {"festival", "waiver"}
    if "PERCENT" in kinds and cues.isdisjoint(("sale", "fine", "shoddy", "event", "edict")):
        fades = kinds & {"PENALTY", "BONUS_WORD", "LASTING"} and not kinds & {"TAX", "CURRENCY", "BUILDING"}
        if fades:
            cues |= {"modifier"}
        elif {"TAX", "PERCENT"} <= kinds_of(words) and "DICE" not in kinds:
            cues |= {"sale"}
    step = next((name for name in vocabulary.orders if name in cues and name in vocabulary.actions), None)
    work = _improvement(words, rest, phase)
    if work and step in (None, "tax", "stability", "festival", "event", "consumption", "items"):
        first = next(word for word in words if word.is_a("BUILDING", "WORK", "TERRAIN", "CONSUMPTION", "DICE"))
        if first.is_a("BUILDING", "WORK", "TERRAIN"):
            return work
    return (step, None) if step else None


def _is_same_order(current: StepPassage, thing: str | None, sentence: Sentence, clause: Words, rest: Words) -> bool:
    """Returns whether a second mention of a step is of the same order."""
    step, kinds = current.step, kinds_of(clause)
    same_sentence, same_line = current.last is sentence, current.last.place.line == sentence.place.line
    if step in WORKS:
        again = thing == current.thing and ("THE" in kinds or not current.has_figure(*MONEY, "site"))
        sites = {site_in(clause), current.site} - {None}
        begun = has_kind(clause[:4], "BUILD", "A") or has_kind(clause[:2], "WORK", "BUILDING")
        return (again and len(sites) < 2) or (same_sentence and not begun)
    if step in (*EXCHANGES, "claim"):
        complete = current.has_figure("bp", "wealth") or (
            step != "sale" and not same_line and current.has_figure("gp", "site")
        )
        fresh = any(f.name == "site" or (f.name == "gp" and not f.near("CARRY", "STALE")) for f in figures_in(rest))
        return not (complete and fresh and not (same_sentence and step == "claim"))
    if step == "modifier":
        whole = current.has_figure("percent") and current.has_figure("effect")
        return "effect" not in figure_names(clause) or (same_line and not whole)
    return not (current.is_rolled and has_kind(rest, "DICE")) or step in ("event", "festival")


def absorbs(current: StepPassage, found: StepAndThing, sentence: Sentence, clause: Words, rest: Words) -> bool:
    """Returns whether a clause that names a step only says more of the passage before it."""
    step, thing = found
    if step == current.step or {step, current.step} <= {*WORKS}:
        return _is_same_order(current, thing, sentence, clause, rest)
    kinds, later, names = kinds_of(clause), kinds_of(rest), figure_names(rest)
    same_line = current.last.place.line == sentence.place.line
    rolls = "DICE" in later or any(f.name == "number" and f.value > 9 for f in figures_in(rest))
    taxes, pays = "TAX" in kinds, "CURRENCY" in later
    match current.step, step:
        case "leader", _:
            named = taxes or step not in (*CHECKS, "modifier", "festival", *WORKS)
            costs = step in (*WORKS, "festival") and pays
            return not (named or costs or (step == "modifier" and "PERCENT" in later and not same_line))
        case "event", _:
            return step != "modifier" and not taxes and (same_line or step in (*CHECKS, "hex-loss") or not pays)
        case "modifier", _:
            return current.last is sentence or (same_line and not rolls and not pays)
        case "festival", "stability":
            return not current.is_rolled
        case "sale", "tax":
            waits = same_line or not current.has_figure("gp", "bp") or "DC" in later
            its_rate = not rolls and (current.last is sentence or (same_line and "BOOK" in kinds))
            return "labor" not in names and (its_rate or (not taxes and not current.is_rolled and waits))
        case "tax-unrest", "sale" | "tax" | "deposit" | "festival":
            return not rolls and not names & {"gp", "labor"} and (same_line or step != "festival")
        case "sale" | "withdrawal", "tax-unrest":
            return (same_line and not rolls) or (current.step == "withdrawal" and not taxes)
        case "festival", "modifier":
            return same_line and not later & {"PERCENT", "DICE"}
        case "build" | "develop", "modifier":
            return same_line and not later & {"PERCENT", "DICE"} and "DENIES" in later
        case "edict" | "waiver" | "leadership" | "build" | "road" | "develop", "stability" | "tax" | "tax-unrest":
            return same_line and not rolls and not pays and "UNREST" not in kinds
        case "edict" | "leadership", "assassin" | "festival" | "waiver" | "consumption":
            return same_line
    return False
