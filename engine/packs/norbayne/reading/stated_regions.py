"""Reads what a post states of its regions: how many, their kinds, people and troops."""

import re
from collections.abc import Iterator, Sequence

from engine.packs.norbayne.orders import ARMS, Site, Troops
from engine.packs.norbayne.reading.parsed_line import (
    ParsedLine,
    parse_line,
    split_clauses,
    split_items,
    units_by_arm,
)
from engine.packs.norbayne.reading.stated_resources import ResourceReader, StatedRegion
from engine.rules.table_schema import REALMS
from grammar.lexer.vocabulary import Vocabulary
from grammar.reading import Stated

_SHORT, _MOST_REGIONS = 16, 60
_COUNT = re.compile(
    r"(?i)\W*(?:\w+ )?regions(?: \w+){0,3}: (\d|1[0-3])(?: ?\((?![^()]*(?:capital|pop))[^()]*\)| direct.*)?"
)


class RegionReader:
    """Gathers a post's regions line by line. A fact with no region of its own belongs to the last one named."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._regions: list[StatedRegion] = []
        self._resources = ResourceReader(vocabulary)
        self._realm: dict[str, str] = {}
        self._current: StatedRegion | None = None
        self._capital: StatedRegion | None = None
        self._listing: str | None = None

    def read(self, line: ParsedLine) -> None:
        heading = next(filter(line.has_cue, ("resources", "holds", "vassal", "imports", "trade")), None)
        if heading and len(line.words) < 5 and not line.names and not line.has("QUANTITY"):
            self._listing = heading
            return
        if not line.words[0].is_a("BULLET", "INDEX") and not line.has("OPEN"):
            self._listing = None
        listing = self._listing
        for clause in split_clauses(line.text, self._vocabulary):
            label = parse_line(clause.text.partition(":")[0], self._vocabulary) if ":" in clause.text else clause
            listing = next(filter(label.has_cue, ("vassal", "imports", "resources", "trade", "holds")), listing)
            self._read_counts(clause, listing)
            if listing in ("vassal", "imports") or clause.has_cue("decay") or _COUNT.fullmatch(clause.text):
                continue
            named = listing not in ("resources", "trade") and self._read_regions(clause, listing == "holds")
            labels = [region for region in self._regions if region.name and region.name in label.text != clause.text]
            if listing == "resources" and labels:
                self._current, named = labels[0], True
            self._resources.read(clause, listing, self._current, named)

    def _read_counts(self, clause: ParsedLine, listing: str | None) -> None:
        counts, vassals = clause.figures("regions"), clause.figure("vassal_regions")
        if clause.has_cue("aspires", "foreign", "necessity"):
            return
        if not counts and (bare := _COUNT.fullmatch(clause.text)):
            counts = [int(bare[1])]
        if vassals is None and clause.has_cue("vassal") and counts:
            if clause.has_cue("including") and len(counts) == 1 and listing == "vassal":
                self._realm["all_regions"] = str(counts.pop())
            else:
                direct = [counts.pop(0)] if len(counts) > 1 and not clause.words[0].is_a("VASSAL") else []
                vassals, counts = sum(counts) + int(self._realm.get("vassal_regions", 0)), direct
        if vassals is not None or clause.denies("vassal"):
            self._realm["vassal_regions"] = str(vassals or 0)
        if counts and (clause.has("HELD") or listing == "holds" or len(clause.words) < _SHORT):
            self._realm["region_count"] = str(counts[0])

    def _read_regions(self, clause: ParsedLine, held: bool) -> bool:
        """Reads each region of "Ash (1, pop 9,000), Birch (2)", and returns whether the clause names any."""
        pieces: list[str] = []
        for item in split_items(clause.text, self._vocabulary):
            opens = item.names and item.names[0].at <= 1 and (held or item.has("OPEN")) and not item.has("GRADE")
            numbered = item.places and (not pieces or parse_line(pieces[-1], self._vocabulary).places)
            if pieces and not (opens or numbered):
                pieces[-1] += f", {item.text}"
            else:
                pieces.append(item.text)
        plain = clause.places[1:] and not clause.names and held and len(pieces) < len(clause.places)
        pieces = [f"region {place.name}" for place in clause.places] if plain else pieces
        found = [self._read_region(parse_line(piece, self._vocabulary), held) for piece in pieces]
        return any(found)

    def _name_in(self, piece: ParsedLine) -> Site | None:
        """Returns the name beside a region's number, or else a known one, or else the first."""
        stop = next((n for n, word in enumerate(piece.words) if word.is_a("GRADE") or word.key == "resources"), 999)
        names = [name for name in piece.names if name.end < stop and not piece.words[name.at].is_a("TITLE", "POLITY")]
        known = [name for name in names if any(region.name == name.name for region in self._regions)]
        beside = [name for name in names for place in piece.places[:1] if 0 <= place.at - name.end <= 3]
        return next(iter(beside or known or names), None)

    def _read_region(self, piece: ParsedLine, held: bool) -> bool:
        """Reads what a piece of a clause states of one region, and returns whether it names the region."""
        name, number = self._name_in(piece), next((place.name for place in piece.places), None)
        capital = piece.has_cue("capital") and not piece.has_cue("not-capital")
        terse = len(piece.words) <= _SHORT
        known = name is not None and any(region.name == name.name for region in self._regions)
        labelled = piece.has("COLON", "OPEN") and terse
        present = terse and not name and piece.has_cue("standing") and not piece.has_cue("foreign", "aspires")
        counted = piece.population or (piece.troops and (labelled or known or capital or present))
        named = name and (held or known or (labelled and (capital or piece.has("REGION"))))
        if counted or named or (number and (terse or held)):
            if not (name or number or capital or piece.population) and self._are_units_the_realms():
                self._realm.setdefault("units", str(sum(troops.units for troops in piece.troops)))
                return False
            region = self._select_region(name.name if name else None, number, capital)
            region.cells.setdefault("held", "no" if piece.has_cue("foreign") else "yes")
            self._describe(region, piece, piece.troops)
            return bool(name or number)
        if self._current and terse and piece.has("COLON") and not name:
            self._describe(self._current, piece, ())
        return False

    def _are_units_the_realms(self) -> bool:
        """Returns whether a bare "Units: 7" is not the last region's: it has its own, or the others have none."""
        if self._current is None or len(self._regions) == 1:
            return self._current is None
        return "land" in self._current.cells or not any("land" in region.cells for region in self._regions)

    def _select_region(self, name: str | None, number: str | None, capital: bool) -> StatedRegion:
        """Returns the region that is meant, which may be a new one, and makes it the current one."""
        same = (r for r in self._regions if (r.number == number if number and r.number else name and r.name == name))
        region = next(same, None)
        if region is None and not (name or number):
            region = (self._capital if capital else None) or self._current
        if region is None:
            region = StatedRegion()
            if len(self._regions) < _MOST_REGIONS:
                self._regions.append(region)
        region.name, region.number = region.name or name, region.number or number
        self._current, self._capital = region, self._capital or (region if capital else None)
        return region

    def _describe(self, region: StatedRegion, piece: ParsedLine, troops: Sequence[Troops]) -> None:
        kind = next(filter(piece.has_cue, ("underground", "polar", "island", "land")), None)
        cells = {"kind": kind} if kind else {}
        cells |= {"coastal": "yes"} if piece.has_cue("coastal") else {}
        cells |= {"coastal": "no"} if piece.has_cue("inland") or piece.denies("coastal") else {}
        cells |= {"stable": "yes"} if piece.has_cue("stable") else {}
        cells |= {"stable": "no"} if piece.has_cue("unstable") or piece.denies("stable") else {}
        cells |= {"population": str(piece.population)} if piece.population else {}
        cells |= {"militia": str(piece.militia[0])} if piece.militia else {}
        if troops and not piece.has_cue("aspires"):
            cells |= {"land": "0"} | {arm: str(count) for arm, count in units_by_arm(troops).items()}
        if "land" in cells and region.cells.get("land") == "0" and any(arm in region.cells for arm in ARMS[1:]):
            del region.cells["land"]
        # The first statement holds: what a post repeats below its actions may be as they leave it.
        region.cells = cells | region.cells

    def read_aside(self, line: ParsedLine, recruits: bool) -> None:
        """Takes the facts in "Raise a unit in Ash (population 4,200, 4 units already)"."""
        for aside in re.findall(r"\(([^()]*)\)|((?:which|currently|already)\b[^()]*)", line.text):
            piece, before = parse_line("".join(aside), self._vocabulary), line.text.partition("".join(aside))[0]
            if piece.population or (piece.troops and piece.has_cue("standing")):
                head = parse_line(before, self._vocabulary)
                name = next((name.name for name in reversed(head.names) if name.at), None)
                number = next((place.name for place in (*head.places, *piece.places)), None)
                region = self._select_region(name, number, line.has_cue("capital") and not line.has_cue("not-capital"))
                region.cells.setdefault("held", "yes")
                self._describe(region, piece, () if recruits and piece.has("REACHING", "ARROW") else piece.troops[:1])

    @property
    def _held(self) -> list[StatedRegion]:
        return [region for region in self._regions if region.cells.get("held") == "yes"]

    def stated(self) -> Iterator[Stated]:
        realm = dict(self._realm)
        if "all_regions" in realm:
            direct = int(realm.get("region_count", len(self._held)))
            realm["vassal_regions"] = str(max(0, int(realm.pop("all_regions")) - direct))
        if self._capital:
            realm["capital"] = self._capital.key
        yield from Stated.row(REALMS, (), realm)
        for region in self._regions:
            cells = region.cells | ({"name": region.name} if region.name else {})
            yield from Stated.row("regions", (region.key,), cells)
        held = self._held
        alone = held[0] if len(held) == 1 and realm.get("region_count", "1") == "1" else None
        yield from self._resources.stated(alone, self._regions[-1] if self._regions else None)
