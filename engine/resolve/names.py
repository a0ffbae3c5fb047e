"""Resolves one player's mentions against the game. A clear match is taken, and the GM is asked about any other."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from engine.gm_requests import GmRequests
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import RULERS, NameLookup, Naming
from engine.rules.table_schema import ORGANIZATIONS, REALMS
from engine.rulings import line_key
from grammar.reading import Mention

NONE_OF_THESE = "none of these"


class PlayerNames:
    """Looks up the names in one action or standing order.

    A name that waits for the GM gives no row. It goes into `doubts`, and `on_doubt` gets a sentence about it for the
    player. With no `requests`, as for a late post, nobody is asked.
    """

    def __init__(
        self,
        lookup: NameLookup,
        requests: GmRequests | None,
        player: str,
        realm: str,
        line: str,
        on_doubt: Callable[[str], None],
    ) -> None:
        self._lookup, self._requests, self._on_doubt = lookup, requests, on_doubt
        self._player, self._realm, self._line = player, realm, " ".join(line.split())
        self.doubts: list[Naming] = []

    def _ask(self, naming: Naming, hint: str, key: tuple[str, ...], other: str = NONE_OF_THESE) -> Row | None:
        if self._requests is None:
            return None
        question = f"What does {self._realm} mean by “{naming.words}”? {hint} The line is “{self._line}”."
        key = ("name", self._player, line_key(naming.words), *key)
        answer = self._requests.ask_once(key, question, *naming.rows, other)
        if answer is None and naming not in self.doubts:
            self.doubts.append(naming)
            self._on_doubt(f"It is not clear what “{naming.words}” means, so the GM is asked. {hint}")
        return naming.rows.get(answer or "")

    def choose(self, words: str, rows: Mapping[str, Row], other: str = NONE_OF_THESE) -> Row | None:
        """Returns the row that the GM says some words mean. `rows` has the likeliest first."""
        hint = f"The likeliest is {next(iter(rows))}." if len(rows) == 1 else f"It fits {' and '.join(rows)}."
        return self._ask(Naming(words, rows, False), hint, tuple(sorted(rows)), other)

    def _meant(self, naming: Naming) -> Row | None:
        return next(iter(naming.rows.values())) if naming.is_clear else self.choose(naming.words, naming.rows)

    def settled(self, namings: list[Naming]) -> dict[str, Row]:
        """Returns the rows that are meant, by label. A doubt about a row that is also named clearly is none."""
        clear = {label for naming in namings if naming.is_clear for label in naming.rows}
        meant = ((naming, self._meant(naming)) for naming in namings if naming.is_clear or not clear & {*naming.rows})
        return {label: row for naming, chosen in meant for label, row in naming.rows.items() if row is chosen}

    def _one(self, mention: Mention, rows: Mapping[str, Row], asks: bool) -> Row | None:
        if len(rows) > 1 and asks and not self.doubts:
            return self.choose(" ".join(mention.text.split()), rows)
        return next(iter(rows.values())) if len(rows) == 1 else None

    def _unknown(self, mention: Mention, kind: str, rows: Mapping[str, Row]) -> dict[str, Row]:
        """Asks which of some rows is meant by a name in the mention that no table has, if there is such a name.

        A GM need not list the organizations, so such a name may also be one of its own.
        """
        words = self._lookup.unknown_name(mention) if rows or kind == ORGANIZATIONS else None
        if words and kind == ORGANIZATIONS:
            rows = {**rows, f"an organization called {words}": self._lookup.row_named(kind, words)}
        row = self._ask(Naming(words, rows, False), "No table has that name.", (kind,)) if words else None
        return {self._lookup.label(kind, row): row} if row else {}

    def rows(self, mention: Mention, *kinds: str, among: Collection[Row] | None = None) -> list[Row]:
        """Returns the rows that a mention names, in its order. `kinds` are tables, or `RULERS` for realms by ruler."""
        return list(self.settled(self._lookup.find(mention, *kinds, among=among)).values())

    def row(self, mention: Mention, *kinds: str, among: Collection[Row] | None = None) -> Row | None:
        """Returns the one row that a mention is about. If it names several, the GM is asked which."""
        return self._one(mention, self.settled(self._lookup.find(mention, *kinds, among=among)), asks=True)

    def row_among(self, mention: Mention, rows: Mapping[str, Row]) -> Row | None:
        """Like `row`, for rows that go by the given names. Of several that it names, the first counts."""
        return next(iter(self.settled(self._lookup.find_among(mention, rows)).values()), None)

    def needed_row(self, mention: Mention, kind: str) -> Row | None:
        """Like `row`, for an order that is void without one. The GM is also asked about a name that fits none."""
        if namings := self._lookup.find(mention, kind):
            # The order must name one, so a lone word that fits needs no capital to count as its name.
            as_name = self._lookup.find(replace(mention, is_name=True), kind)
            is_lone = len(namings) == len(as_name) == 1 and namings[0].rows == as_name[0].rows
            return self._one(mention, self.settled(as_name if is_lone and as_name[0].is_clear else namings), asks=True)
        return self._one(mention, self._unknown(mention, kind, self._lookup.all_of(kind)), asks=False)

    def organizations(self, mention: Mention) -> dict[str, Row]:
        """Returns the other organizations that a mention names beyond doubt, by name."""
        clear = (naming for naming in self._lookup.find(mention, ORGANIZATIONS) if naming.is_clear)
        return {name: row for naming in clear for name, row in naming.rows.items() if name != self._player}

    def _realms(self, mention: Mention, party: Mention | None) -> dict[str, Row]:
        others = {label: row for label, row in self._lookup.all_of(REALMS).items() if row.name != self._player}
        for kind in (REALMS, RULERS):
            if namings := self._lookup.find(mention, kind, among=others.values()):
                return self.settled(namings)
        if organizations := self.organizations(mention):
            return organizations
        # While some realm has no name yet, an unknown one is most likely its.
        are_named = all(row.text("realm") for row in others.values())
        return self._unknown(party, REALMS, others) if party and are_named else {}

    def players(self, mention: Mention, party: Mention | None = None) -> list[str]:
        """Returns the other players whom a mention names, by realm or else by ruler, or else organizations.

        If it names none, and the words that stand for the `party` are a name that no table has, the GM is asked.
        """
        return sorted({row.name for row in self._realms(mention, party).values()})

    def player(self, mention: Mention, needed: bool = False) -> str | None:
        """Returns the one other player whom a mention names. If one is `needed`, none or several are a question."""
        row = self._one(mention, self._realms(mention, mention if needed else None), needed)
        return row.name if row else None

    def maybe(self, table: str) -> list[str]:
        """Returns the names of the rows of a table that the open doubts may turn out to be."""
        return [row.name for naming in self.doubts for row in naming.rows.values() if row.table == table]
