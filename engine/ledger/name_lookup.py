"""Finds the rows of the ledger that a player's words name, and says how sure that is."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from engine.ledger.ledger import Ledger, Row, bare_name
from engine.rules.table_schema import ORGANIZATIONS, REALMS, REGIONS
from grammar.lexer.cues import cues_of, stem
from grammar.lexer.fuzzy_names import Match, game_words, is_game_word, is_generic, is_pointer, shared_names, tokens
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import lexicon
from grammar.reading import Mention

# The kind of name that a realm's ruler has. Every other kind is a table's id.
RULERS = "rulers"
_PROPER = (REALMS, REGIONS, RULERS, "heroes")
_WITH_PEOPLES = (REALMS, "faiths", ORGANIZATIONS)


def name_finder(aliases: Mapping[str, Iterable[str]]) -> Callable[[str], list[str]]:
    """Returns a function from a cell's text to the names that it gives completely."""
    return shared_names({name: (name, *others) for name, others in aliases.items()}).find


def named_row(text: str, rows: Iterable[Row]) -> Row | None:
    """Returns the one row that a text names completely, by its name or an alias."""
    by_name = {row.name: row for row in rows}
    found = name_finder({name: row.items("aliases") for name, row in by_name.items()})(text)
    return by_name[found[0]] if len(found) == 1 else None


def row_by_name(text: str, by_name: Mapping[str, Row]) -> Row | None:
    """Returns the one row that a text names completely, where rows go by other names than their own."""
    found = name_finder(dict.fromkeys(by_name, ()))(text)
    return by_name[found[0]] if len(found) == 1 else None


def row_spelt_out(text: str, rows: Iterable[Row]) -> Row | None:
    """Returns the row with the longest last key that a text has letter for letter."""
    found = (row for row in rows if re.search(rf"(?i)(?<!\w){re.escape(row.key[-1])}(?!\w)", text))
    return max(found, key=lambda row: len(row.key[-1]), default=None)


def named_rows(text: str, rows: Iterable[Row]) -> list[Row]:
    """Returns every row that a text names completely."""
    return [row for row in rows if named_row(text, [row])]


def rows_as_named(text: str, rows: Iterable[Row]) -> list[Row]:
    """Returns the rows whose last key a text has, in the singular or the plural, in the order of the text."""
    matches = ((re.search(rf"(?i)\b{re.escape(row.key[-1].removesuffix('s'))}s?\b", text), row) for row in rows)
    found = [(match.start(), row) for match, row in matches if match]
    return [row for _, row in sorted(found, key=lambda pair: pair[0])]


def kinds_of_name(name: str, vocabulary: Vocabulary) -> list[str]:
    """Returns the keys of the pack's `[orders]` that a name in the ledger falls under, as "Oak" does under `wood`."""
    return list(dict.fromkeys(hit.meaning for hit in cues_of(vocabulary).find(lexicon(vocabulary).words(name))))


def stems_of_name(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in re.findall(r"[^\W\d_]{2,}", name.casefold()))


@dataclass(frozen=True)
class Naming:
    """Some `words` of a mention, and the rows that they may mean, by what the GM calls each. The likeliest is first."""

    words: str
    rows: Mapping[str, Row]
    is_clear: bool


class NameLookup:
    """The names of all of a game's tables, so that the words of one name are never taken for part of another.

    `unlisted` are the rows of things that only a cell names, such as a realm's technology.
    """

    def __init__(self, ledger: Ledger, vocabulary: Vocabulary, unlisted: Iterable[Row] = ()) -> None:
        self._ledger, self._known = ledger, game_words(vocabulary)
        keyed = (table.id for table in ledger.tables.values() if len(table.key_columns) == 1)
        self._rows = {kind: {row.name: row for row in ledger.rows(kind)} for kind in keyed}
        for row in unlisted:
            self._rows[row.table][row.name] = row
        # An organization may have a row among the realms for what it holds, but is named as an organization.
        self._rows[REALMS] = {
            n: row for n, row in self._rows[REALMS].items() if n not in self._rows.get(ORGANIZATIONS, ())
        }
        self._rows[RULERS] = {name: row for name, row in self._rows[REALMS].items() if row.text("ruler")}
        self._former = cache(ledger.rows_by_former_name)
        self._names = cache(
            lambda kind: shared_names(
                {name: self._called(kind, row) for name, row in self._rows[kind].items()},
                kind in _PROPER,
                kind in _WITH_PEOPLES,
            )
        )

    def _called(self, kind: str, row: Row) -> tuple[str, ...]:
        if kind in (RULERS, REGIONS):
            return (row.text("ruler" if kind == RULERS else "name") or "",)
        # A realm's name that a post gave, and the GM corrected, may have been misread.
        former = (str(fact.value) for fact in self._ledger.former_names(row) if fact.source.by_gm or kind != REALMS)
        free = (name for name in former if bare_name(name) in self._former(row.table))
        return (self.label(kind, row), row.name, *row.items("aliases"), *free)

    def label(self, kind: str, row: Row) -> str:
        """Returns what the GM and the players are shown for a row."""
        if kind == REGIONS:
            return f"{row.text('name')} (region {row.name})" if row.text("name") else f"region {row.name}"
        if kind == RULERS:
            return f"{row.text('ruler')} of {self._ledger.realm_name(row.name)}"
        return self._ledger.realm_name(row.name) if kind == REALMS else row.name

    def row_named(self, table: str, name: str) -> Row:
        """Returns the row with exactly that name, which is empty if the table has none."""
        return self._ledger.row(table, name)

    def all_of(self, kind: str) -> dict[str, Row]:
        return dict(sorted(((self.label(kind, row), row) for row in self._rows[kind].values()), key=lambda p: p[0]))

    def _matches(self, mention: Mention, kinds: Iterable[str]) -> list[tuple[str, Match]]:
        found = ((kind, self._names(kind).search(mention.text, self._known, mention.is_name)) for kind in kinds)
        return [(kind, match) for kind, matches in found for match in matches]

    def _standing(self, mention: Mention, kind: str, match: Match) -> Match | None:
        """Returns a match as the names of the other tables leave it: as it is, in doubt or gone."""
        for other_kind, other in self._matches(mention, (each for each in self._rows if each != kind)):
            if not (other.covers(match) and other.is_clear):
                continue
            if not match.covers(other):
                return None
            if (kind, other_kind) == (REGIONS, REALMS):
                match = replace(match, is_clear=match.is_clear and self._is_place(mention, match, other.name))
            elif (kind, other_kind) != (REALMS, REGIONS) and not match.is_whole:
                # "Fenwick" is the realm before it is "Queen Ilsa of Fenwick".
                if other.beats(match) or (other_kind == REALMS and not mention.is_name):
                    return None
                match = replace(match, is_clear=match.is_clear and other_kind != REALMS)
        return match

    def _is_place(self, mention: Mention, match: Match, player: str) -> bool:
        """Whether a word that names both a region and a realm stands for the region, or comes to the same."""
        before = tokens(mention.text)[max(0, match.start - 2) : match.start]
        is_located = any(token.key in ("in", "at", "region") for token in before)
        return is_located or [row.name for row in self._ledger.where(REGIONS, "owner", player)] == [match.name]

    def find(self, mention: Mention, *kinds: str, among: Collection[Row] | None = None) -> list[Naming]:
        """Returns the namings of things of those kinds in a mention, in its order. Only those `among` count."""
        keys = None if among is None else {(row.table, row.key) for row in among}
        found = []
        for kind, weighed in self._matches(mention, filter(self._rows.__contains__, kinds)):
            row = self._rows[kind][weighed.name]
            if (keys is None or (row.table, row.key) in keys) and (match := self._standing(mention, kind, weighed)):
                found.append((match, self.label(kind, row), row))
        return list(_namings(mention, found))

    def find_among(self, mention: Mention, rows: Mapping[str, Row]) -> list[Naming]:
        """Returns the namings in a mention of rows that go by other names than their first key, as a town does.

        Part of a name counts only where nothing but a name can stand.
        """
        matches = shared_names({name: [name] for name in rows}).search(mention.text, is_name=True)
        found = [(match, match.name, rows[match.name]) for match in matches if match.is_complete or mention.is_name]
        return list(_namings(mention, found))

    def find_title(self, mention: Mention, rows: Mapping[str, Row]) -> list[tuple[Row, bool, bool]]:
        """Returns the rows whose title shares a word with a mention that is a title itself.

        With each comes whether the title has all the mention's words, and whether the mention has all the title's.
        """
        wanted, found = _telling_words(mention.text), []
        for title, row in rows.items():
            words = _telling_words(title)
            is_alike = any(m.is_complete for m in shared_names({title: [title]}).search(mention.text, is_name=True))
            if wanted & words or is_alike or wanted == words:
                found.append((row, wanted <= words, words <= wanted))
        return found

    def unknown_name(self, mention: Mention) -> str | None:
        """Returns words that look like a name but are in no table, by choice those after "from", "to" or the like."""
        words = tokens(mention.text)
        matches = [match for _, match in self._matches(mention, self._rows)]

        def looks_proper(at: int) -> bool:
            word = words[at]
            if is_game_word(word, self._known):
                return word.is_capitalized and word.joined and not word.opens and not is_pointer(word.key)
            return mention.is_name or (word.is_capitalized and not word.opens)

        def is_known(run: list[int]) -> bool:
            """Whether the words have a sure name in them, are all one likely name, or are the game's own."""
            within = (match for match in matches if match.start <= run[-1] and run[0] < match.end)
            is_named = any(match.is_clear or match.end - match.start >= len(run) for match in within)
            return is_named or all(is_game_word(words[at], self._known) for at in run)

        def follows_pointer(run: list[int]) -> bool:
            return any(is_pointer(word.key) for word in words[max(0, run[0] - 2) : run[0]])

        runs = (list(run) for is_proper, run in groupby(range(len(words)), looks_proper) if is_proper)
        unknown = [run for run in runs if not is_known(run)]
        return " ".join(words[at].text for at in max(unknown, key=follows_pointer)) if unknown else None

    def with_aliases(self, words: Mention) -> Mention:
        """Returns the words with "to the synod" spelt as the sheet has that alias, so that it counts as a name."""
        text = words.text
        for alias in (alias for row in self._ledger.rows(REALMS) for alias in row.items("aliases")):
            pattern = rf"(\b(?:to|with|from) (?:the )?){re.escape(alias.lower())}\b"
            text = re.sub(pattern, r"\g<1>" + alias.replace("\\", r"\\"), text)
        return replace(words, text=text)

    def all_players(self, text: str, but: str | None = None) -> list[str]:
        """Returns the players whose realms a text may name."""
        return sorted({row.name for each in self.find(Mention(text), REALMS) for row in each.rows.values()} - {but})


def _telling_words(title: str) -> set[str]:
    return {token.key.removesuffix("s") for token in tokens(title) if token.key.isdigit() or not is_generic(token.key)}


def _namings(mention: Mention, found: Sequence[tuple[Match, str, Row]]) -> Iterator[Naming]:
    """Yields one naming for the matches of each run of words. Several matches are a tie."""
    best = [each for each in found if not any(other.beats(each[0]) for other, _, _ in found)]
    best.sort(key=lambda each: (each[0].start, each[0].end))
    for (start, end), run in groupby(best, lambda each: (each[0].start, each[0].end)):
        matches = list(run)
        rows, words = {label: row for _, label, row in matches}, tokens(mention.text)[start:end]
        yield Naming(" ".join(word.text for word in words), rows, len(rows) == 1 and matches[0][0].is_clear)
