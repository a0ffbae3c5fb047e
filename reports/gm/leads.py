"""What really happened, for the GM who answers an investigation: the secrets and hidden values near its words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.findings import Verdict
from engine.ledger.fog import hiding_columns
from engine.ledger.ledger import Ledger, Row
from engine.ledger.name_lookup import RULERS, NameLookup, stems_of_name
from engine.resolve.handler import UNDECIDED
from engine.rules.table_schema import REALMS, REGIONS, region_name
from engine.verdicts.results import JudgedAction, JudgedRound, JudgedTurn
from grammar.lexer.fuzzy_names import is_generic
from grammar.reading import Mention
from reports.gm.private_answers import is_concealed, order_text, result_text

_MOST_VALUES = 20
_REGION = re.compile(r"(?i)\b(?:regions?|in|at|near|around|of|from) #?([a-z]?\d+[a-z]?)\b|\b(\d+)\.\d\b")
# Words that any investigation or plot may have, and that so link none to another.
_COMMON = stems_of_name(
    "investigate investigation secret action who what why how whether behind happened find out look into last round "
    "region unknown have has been our my was were did does this that with from into about there here intrigue"
)


@dataclass(frozen=True)
class Lead:
    """A secret action, with who did it and how it went. `shares` is what it has in common with the investigation."""

    round: int
    player: str
    text: str
    shares: list[str]


@dataclass(frozen=True)
class Truth:
    """The secret actions that share something with an investigation, the `others`, and the hidden `values` near it."""

    leads: list[Lead]
    others: list[Lead]
    values: list[str]


def _linking_words(text: str) -> dict[str, str]:
    """Returns, by their stems, the words that may link two texts."""
    words = (word for word in re.findall(r"[^\W\d_]{3,}", text.casefold()) if not is_generic(word))
    return {stem: word for word in words for stem in stems_of_name(word) - _COMMON}


def _result(judged: JudgedAction, turn: JudgedTurn) -> str:
    if judged.entry.rule.secret:
        return (
            "a secret action that was not carried out."
            if judged.verdict is Verdict.INVALID
            else "a secret action whose order you have not entered."
        )
    total = "" if judged.roll.total is None else f", with {judged.roll.total}"
    against = "".join(f" against {defence.player}'s {defence.roll.total}" for defence in judged.defences)
    is_open = "not decided" if judged.verdict is Verdict.PENDING else "yours to tell"
    verdict = is_open if judged.verdict in UNDECIDED else judged.verdict.replace("-", " ")
    return f"{order_text(judged)}{total}{against}: {verdict}. {result_text(judged, turn) or ''}".strip()


class Inquiry:
    """What one investigation asks about: the rows that it names, and its other words."""

    def __init__(self, judged: JudgedAction, turn: JudgedTurn, ledger: Ledger) -> None:
        action, self._judged, self._player, self._ledger = judged.entry.action, judged, turn.player, ledger
        self._names = NameLookup(ledger, turn.turn.pack.vocabulary)
        text = " ".join((action.wording if judged.entry.secret else action.own_text, *action.more))
        self._rows, self._words = self._named(text, action.region), _linking_words(text)

    def _named(self, text: str, *regions: str | None) -> dict[str, Row]:
        """Returns the rows that a text may name, by what the GM calls them."""
        tables = self._ledger.tables
        kinds = [table.id for table in tables.values() if table.keys == 1]
        namings = self._names.find(Mention(text), *kinds, *([RULERS] if REALMS in tables else []))
        rows = [row for naming in namings for row in naming.rows.values()]
        numbers = (*regions, *(region_name(one or other) for one, other in _REGION.findall(text)))
        rows += [self._ledger.row(REGIONS, number) for number in numbers if number and REGIONS in tables]
        return {self._names.label(row.table, row): row for row in rows}

    def _shared(self, text: str, region: str | None = None, players: Iterable[str] = ()) -> list[str]:
        named = {*self._named(text, region), *map(self._ledger.realm_name, players)} & self._rows.keys()
        words = _linking_words(text).keys() - _linking_words(" ".join(named)).keys()
        return [*sorted(named), *(f"“{word}”" for stem, word in self._words.items() if stem in words)]

    def may_concern(self, player: str, order: str) -> bool:
        """Whether a player's secret order, by its words alone, shares anything with the investigation."""
        return bool(self._shared(order, players=[player]))

    def _leads(self, round_: JudgedRound) -> Iterator[Lead]:
        for turn in round_.turns:
            for judged in (each for each in turn.actions if is_concealed(each) and each is not self._judged):
                entry, victims = judged.entry, [defence.player for defence in judged.defences]
                text = "" if entry.rule.secret else " ".join((entry.rule.name, entry.action.wording, *judged.announced))
                shares = self._shared(text, entry.action.region, [turn.player, *victims])
                shares += ["it was aimed at the investigator"] if self._player in victims else []
                who = turn.player if turn.name == turn.player else f"{turn.player} ({turn.name})"
                yield Lead(round_.round.number, turn.player, f"{who}: {_result(judged, turn)}", shares)

    def _hidden_values(self, row: Row) -> Iterator[str]:
        """Yields what the players do not know of a row, if the investigation names it or a note on it has its words."""
        ledger, table = self._ledger, self._ledger.tables[row.table]
        is_named = table.private or any((row.table, row.key) == (each.table, each.key) for each in self._rows.values())
        is_unseen = table.private or bool(hiding_columns(ledger, row))
        for column in table.value_columns:
            if (fact := row.facts.get(column.id)) and fact.value not in (None, "", ()):
                is_note = column.secret and bool(self._words.keys() & _linking_words(str(fact.value)).keys())
                is_hidden = column.secret or (is_unseen and column.id not in table.in_plain_sight)
                if is_note or (is_named and is_hidden):
                    yield f"{column.name}: {ledger.cell_text(fact.value, column)}"
                elif is_named and fact.shown != fact.value:
                    shown = ledger.cell_text(fact.shown, column) if fact.shown is not None else "nothing"
                    yield f"{column.name}: {ledger.cell_text(fact.value, column)} (the players see {shown})"

    def truth(self, rounds: Iterable[JudgedRound]) -> Truth:
        """Returns what the rounds and the tables hold that the investigation could bring to light, likeliest first."""
        leads = [lead for round_ in rounds for lead in self._leads(round_)]
        leads.sort(key=lambda lead: (-len(lead.shares), -lead.round))
        values = [
            f"{table.name}, {self._names.label(table.id, row)}. {'; '.join(cells)}"
            for table in self._ledger.tables.values()
            for row in self._ledger.sorted_rows(table.id)
            if (cells := list(self._hidden_values(row)))
        ]
        if len(values) > _MOST_VALUES:
            values[_MOST_VALUES:] = [f"The ledger has {len(values) - _MOST_VALUES} more."]
        return Truth([each for each in leads if each.shares], [each for each in leads if not each.shares], values)
