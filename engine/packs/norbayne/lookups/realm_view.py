"""What one realm holds as the round opens: by the GM's tables, and where they are silent by its own post."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from engine.ledger.ledger import Ledger, Row, Source, bare_name
from engine.ledger.stated_facts import Cell, cells_of, differences, fill_gaps
from engine.ledger.unknowns import UNCOUNTED, Count, any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.reading.parsed_line import ARMS, Name, Wording, region_key, wording
from engine.packs.norbayne.reading.stated_resources import UNNAMED, WHOLE_REALM
from engine.packs.norbayne.reading.succession_table import Succession, succession_in
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, Column, Value
from engine.turns.turn import Turn
from grammar.reading import Role, Stated

REGIONS, RESOURCES = "regions", "resources"


def find_region(ledger: Ledger, text: str | None) -> Row:
    """The row that a region's number or name means."""
    key = bare_name(region_key(text or ""))
    rows = (
        r for r in ledger.rows(REGIONS) if key in (bare_name(region_key(r.name)), bare_name(r.text("name") or r.name))
    )
    return next(rows, None) or ledger.row(REGIONS, region_key(text or ""))


def label(region: Row) -> str:
    return region.text("name") or (f"region {region.name}" if region.name[:1].isdigit() else region.name)


def kind_of(region: Row) -> str | None:
    key = region_key(region.name)
    return region.text("kind") or ("underground" if key[:1].isdigit() and key.endswith("B") else None)


def units_in(region: Row) -> int | None:
    """A table with no column for ships or flyers has none."""
    unknown = region.number("land") is None or any(map(region.is_undecided, ARMS))
    return None if unknown else sum(region.number(arm) or 0 for arm in ARMS)


def touch(one: Row, other: Row) -> bool | None:
    """An underground region touches only its own kind and the region above it."""
    keys = [region_key(region.name) for region in (one, other)]
    numbered = all(key[:1].isdigit() for key in keys)
    if numbered and keys[0].endswith("B") != keys[1].endswith("B"):
        return keys[0].removesuffix("B") == keys[1].removesuffix("B")
    for region, beside in ((one, other), (other, one)):
        if {region_key(beside.name), beside.text("name")} & set(map(region_key, region.items("borders"))):
            return True
    return False if one.is_whole("borders") or other.is_whole("borders") else None


def largest_block(regions: Sequence[Row]) -> Count:
    """How many of the regions hang together."""

    def largest(*joined: bool | None) -> int:
        left, best = list(regions), 0
        while left:
            block = [left.pop()]
            for region in block:
                block += (near := [other for other in left if touch(region, other) in joined])
                left = [other for other in left if other not in near]
            best = max(best, len(block))
        return best

    return Count(largest(True), largest(True, None))


def half(pack: Pack, score: int) -> int:
    return (score + (pack.chosen("half_rounding") == "up")) // 2


def owned(ledger: Ledger, player: str) -> list[Row]:
    return ledger.where(REGIONS, "owner", player)


def _same(_: Column, stated: Value, known: Value) -> bool:
    return isinstance(stated, tuple) or str(stated).casefold() == str(known).casefold()


class Holdings:
    """`known` is the realm's own view of the ledger, so what one player states never touches another."""

    def __init__(self, ledger: Ledger, turn: Turn) -> None:
        self.turn, self.pack, self.player = turn, turn.pack, turn.realm.player
        self.ledger, self.known = ledger, ledger.copy()
        self.known.kept |= {REGIONS, RESOURCES}
        self.has_map = "regions.owner" in ledger.kept
        stated = [self._placed(fact) for reading in turn.readings for fact in reading.stated]
        self.cells: list[Cell] = list(cells_of(stated, self.player, ledger))
        self.drift = differences((cell for cell in self.cells if cell.is_the_gms), _same)
        fill_gaps(self.cells, LedgerWriter(self.known, Source("post", turn.round or 0)))
        self.realm = self.known.row(REALMS, self.player)
        self.drawn: Counter[tuple[str, str]] = Counter()

    def _placed(self, fact: Stated) -> Stated:
        """Gives a stated region the key that the GM's table has for it."""

        def key(text: str) -> str:
            capital = self.ledger.row(REALMS, self.player).text("capital") if text == UNNAMED else None
            return find_region(self.ledger, capital or text).name

        if fact.table in (REGIONS, RESOURCES):
            return Stated(fact.table, (key(fact.key[0]), *fact.key[1:]), fact.column, fact.text)
        return Stated(fact.table, fact.key, fact.column, key(fact.text)) if fact.column == "capital" else fact

    @cached_property
    def lines(self) -> list[Wording]:
        """The lines of the turn that are no action's."""
        passages = (p for reading in self.turn.readings for p in reading.passages)
        return [wording(p.text, self.pack.vocabulary) for p in passages if p.role not in (Role.ACTION, Role.DETAIL)]

    @cached_property
    def all_lines(self) -> list[Wording]:
        return [wording(p.text, self.pack.vocabulary) for reading in self.turn.readings for p in reading.passages]

    @cached_property
    def succession(self) -> Succession:
        return succession_in([p for reading in self.turn.readings for p in reading.passages], self.pack.vocabulary)

    def says(self, *cues: str) -> bool:
        return any(line.says(*cues) for line in self.all_lines)

    def denies(self, *cues: str) -> bool:
        return any(line.denies(*cues) for line in self.all_lines)

    def owns(self, region: Row) -> bool | None:
        owner = region.text("owner")
        return region.flag("held") if owner is None else owner == self.player != ""

    @cached_property
    def regions(self) -> list[Row]:
        return [region for region in self.known.sorted_rows(REGIONS) if self.owns(region)]

    @cached_property
    def count(self) -> Count:
        """A post that lists more than its capital is taken to list all."""
        held, stated = len(self.regions), self.realm.number("region_count")
        if self.has_map:
            return Count(held, held + sum(row.is_undecided("owner") for row in self.known.rows(REGIONS)))
        if stated is not None:
            return Count(stated, max(held, stated))
        return Count(held, held if held > 1 else UNCOUNTED.most)

    @property
    def is_counted(self) -> bool:
        """Whether `count` is more than a guess from the regions that a post happens to list."""
        return self.has_map or self.realm.number("region_count") is not None

    @property
    def count_with_vassals(self) -> Count:
        if self.has_map:
            vassals = sum(len(owned(self.ledger, row.name)) for row in self.ledger.where(REALMS, "liege", self.player))
            return self.count + Count(vassals, vassals if "realms.liege" in self.ledger.kept else UNCOUNTED.most)
        stated = self.realm.number("vassal_regions")
        if stated is None and not self.says("vassal"):
            return self.count
        return self.count + (UNCOUNTED if stated is None else Count(stated, stated))

    @cached_property
    def capital(self) -> Row | None:
        if named := self.realm.text("capital"):
            return self._region(named)
        return self.regions[0] if len(self.regions) == 1 and not self.says("not-capital") else None

    def is_capital(self, region: Row) -> bool | None:
        return None if self.capital is None else region.key == self.capital.key

    @cached_property
    def _by_name(self) -> dict[str, Row]:
        rows = self.known.rows(REGIONS)
        return {bare_name(region_key(name)): row for row in rows for name in (row.text("name") or row.name, row.name)}

    def _region(self, text: str) -> Row:
        return self._by_name.get(bare_name(region_key(text))) or self.known.row(REGIONS, region_key(text))

    def mentions(self, line: Wording) -> list[tuple[Name, Row]]:
        """The regions in a line, in order. A name with its number is one mention."""
        found = [(place, self._region(place.text)) for place in line.places]
        for name in line.names:
            words = name.text.removesuffix("'s").removesuffix("’s").split()
            rows = (self._region(" ".join(words[n:])) for n in range(len(words)))
            if (row := next((row for row in rows if self.known.has(row)), None)) and row.name != UNNAMED:
                found.append((name, row))
        if self.capital:
            found += [(Name(hit.start, hit.end, ""), self.capital) for hit in line.hits if hit.meaning == "capital"]
        found.sort(key=lambda pair: pair[0].at)
        return [
            (name, row)
            for (name, row), before in zip(found, (None, *found), strict=False)
            if not (
                before
                and name.at - before[0].end < 4
                and (before[1].key == row.key or self._renames(line, before[0], name))
            )
        ]

    @staticmethod
    def _renames(line: Wording, name: Name, number: Name) -> bool:
        return number in line.places and name not in line.places and line.words[name.end].is_a("OPEN")

    def resources_of(self, region: Row) -> list[Row]:
        return [row for row in self.known.sorted_rows(RESOURCES) if region_key(row.name) == region_key(region.name)]

    @cached_property
    def resources(self) -> list[Row]:
        unplaced = [row for row in self.known.sorted_rows(RESOURCES) if row.name == WHOLE_REALM]
        placed = [row for region in self.regions for row in self.resources_of(region)]
        names = {row.key[1].casefold() for row in placed}
        return placed + [row for row in unplaced if row.key[1].casefold() not in names]

    @property
    def goods(self) -> list[str]:
        """Its own resources and its imports."""
        bought = (row.key[1] for row in self.known.rows(RESOURCES) if self.player in row.items("partners"))
        return [*(row.key[1] for row in self.resources), *bought, *self.realm.items("imports")]

    def is_a(self, name: str, cue: str) -> bool:
        return wording(name, self.pack.vocabulary).says(cue) or (cue == "wood" and name.casefold().endswith("wood"))

    def has_any(self, cue: str, names: Iterable[str]) -> bool:
        return any(self.is_a(name, cue) for name in names)

    def is_resource(self, row: Row, what: str) -> bool:
        """Whether it is `food` or `people`."""
        flag = row.flag(what)
        return self.is_a(row.key[1], what) if flag is None else flag

    @property
    def agents(self) -> bool | None:
        told = self.realm.text("agents")
        return any_of(
            (None if told is None else bool(told), told is None and any(x.says("agents") for x in self.lines))
        )

    def militia_of(self, region: Row, invaded: bool) -> int | None:
        people, units, figures = region.number("population"), units_in(region), self.pack.figures
        if people is None or units is None:
            return None
        troops, percent = units * figures["unit_size"], figures["militia"]["percent"]
        of_rest = self.pack.chosen("militia_formula") == "share-of-rest"
        militia = (people - troops) * percent // 100 if of_rest else people * percent // 100 - troops
        return int(max(0, militia) // (1 + invaded))
